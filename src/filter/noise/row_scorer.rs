//! Scores one row from the noise model's class distributions.

use super::mixture::NoiseMixture;
use crate::dataset::MISSING;
use crate::math::{Matrix, argmax};

/// A class has an anchor region if that is at least this fraction as pure as the noise rate allows.
const MIN_RELATIVE_PURITY: f32 = 0.6;
/// A label can be a chance outcome among the rows of a class that is at least this many times the size of its own class.
const MIN_CHANCE_SIZE_RATIO: f32 = 2.0;
/// The transition probability at which a one-way transition is a chance outcome as probably as an error.
const CHANCE_RATE_MIDPOINT: f32 = 0.03;
/// The odds of an error against a chance outcome grow with this power of the transition probability.
const CHANCE_RATE_EXPONENT: f32 = 6.0;
/// A missed error costs more if its label's class is more than this many times the size of its true class.
const MIN_COSTLY_SIZE_RATIO: f32 = 2.0;
/// The largest cost of a missed error, relative to that of removing a correct row.
const MAX_ERROR_COST: f32 = 6.0;
/// Multiplies the odds of an error. The likelihood bounds the noise rate from above only, so its average is too low.
const ERROR_ODDS_FACTOR: f32 = 1.3;
/// The odds of an error are also multiplied by `1 + odds` to this power, because averaging shrinks high probabilities most.
const ERROR_ODDS_EXPONENT: f32 = 0.3;
/// Keeps the recalibrated odds finite.
const MAX_ERROR_ODDS: f32 = 1e4;
/// A uniform noise rate that the weights assume in addition, so that they rank overlapping rows when there is no noise.
const BACKGROUND_NOISE_RATE: f32 = 0.02;
/// In the weights, a rare class counts as if the largest class were at most this many times its size.
const MAX_IMBALANCE_RATIO: f32 = 3.0;
/// Keeps odds finite.
const MIN_PROBABILITY: f32 = 1e-20;

#[derive(Clone, Default)]
pub(super) struct RowScore {
    pub weight: f32,
    pub error_probability: f32,
    /// The error probability with its odds multiplied by the cost of missing the error. A rare class loses a larger
    /// fraction of its rows to each error.
    pub cost_weighted_probability: f32,
    /// The probability that the label is a chance outcome, which the features cannot tell from an error.
    pub chance_probability: f32,
    /// The most probable true class other than the label.
    pub alternative_label: u16,
}

pub(super) struct RowScorer {
    pub is_anchored: Vec<bool>,
    /// The fraction of the transitions from each class (column) to each label (row) that are chance outcomes.
    chance_fractions: Matrix,
    /// The cost of missing an error from each class (column) to each label (row).
    error_costs: Matrix,
    /// The odds that a row of one class is given a certain other label, under the estimated rate.
    noise_odds: f32,
    /// The same under [`BACKGROUND_NOISE_RATE`].
    background_odds: f32,
    /// How many times a class's rows count in the weights.
    imbalance_factors: Vec<f32>,
}

impl RowScorer {
    pub fn new(mixture: &NoiseMixture, class_sizes: &[f32], anchor_purities: &[f32]) -> Self {
        let class_count = class_sizes.len();
        let max_class_size = class_sizes.iter().copied().fold(0.0, f32::max);
        let compute_pair_odds = |rate: f32| rate / (1.0 - rate) / (class_count - 1) as f32;
        let min_purity = MIN_RELATIVE_PURITY * (1.0 - mixture.error_rate());
        let chance_fractions = Matrix::from_fn(class_count, class_count, |label, class| {
            if class_sizes[class] < MIN_CHANCE_SIZE_RATIO * class_sizes[label] {
                return 0.0;
            }
            let forward_probability = mixture.compute_transition_probability(class, label);
            let reverse_probability = mixture.compute_transition_probability(label, class);
            compute_chance_fraction(forward_probability, reverse_probability)
        });
        let error_costs = Matrix::from_fn(class_count, class_count, |label, class| {
            let size_ratio = class_sizes[label] / class_sizes[class].max(1.0);
            (size_ratio / MIN_COSTLY_SIZE_RATIO).clamp(1.0, MAX_ERROR_COST)
        });
        Self {
            is_anchored: anchor_purities.iter().map(|&purity| purity >= min_purity).collect(),
            chance_fractions,
            error_costs,
            noise_odds: ERROR_ODDS_FACTOR * compute_pair_odds(mixture.error_rate()),
            background_odds: compute_pair_odds(BACKGROUND_NOISE_RATE),
            imbalance_factors: class_sizes
                .iter()
                .map(|size| (max_class_size / (MAX_IMBALANCE_RATIO * size)).max(1.0))
                .collect(),
        }
    }

    /// The weight's odds are those of the label being right, divided by the odds that the noise rate alone gives. Under
    /// uniform noise and balanced classes, the weight is thus the label's entry of `priors`.
    pub fn score_row(&self, label: u16, priors: &[f32], posteriors: &[f32]) -> RowScore {
        if label == MISSING {
            return RowScore {
                weight: f32::NAN,
                alternative_label: argmax(priors) as u16,
                ..RowScore::default()
            };
        }
        let label = usize::from(label);
        let mut anchored_prior = 0.0;
        let mut unanchored_prior = 0.0;
        let mut error_posterior = 0.0;
        let mut expected_cost = 0.0;
        let mut chance_posterior = 0.0;
        let mut correct_posterior = posteriors[label];
        for class in (0..priors.len()).filter(|&class| class != label) {
            if self.is_anchored[class] && self.is_anchored[label] {
                anchored_prior += priors[class];
                let chance_fraction = self.chance_fractions.row(label)[class];
                chance_posterior += chance_fraction * posteriors[class];
                let class_error_posterior = (1.0 - chance_fraction) * posteriors[class];
                error_posterior += class_error_posterior;
                expected_cost += self.error_costs.row(label)[class] * class_error_posterior;
            } else {
                unanchored_prior += priors[class];
                correct_posterior += posteriors[class];
            }
        }
        let odds_scale = ERROR_ODDS_FACTOR / (correct_posterior + chance_posterior).max(MIN_PROBABILITY);
        let error_odds = odds_scale * error_posterior;
        let cost_weighted_odds = odds_scale * expected_cost;
        let label_prior = self.imbalance_factors[label] * priors[label].max(MIN_PROBABILITY);
        let background_error_odds = self.background_odds * anchored_prior / label_prior;
        let anchored_odds = (cost_weighted_odds + background_error_odds) / (self.noise_odds + self.background_odds);
        let odds_against = anchored_odds + unanchored_prior / label_prior;
        let alternative_scores = (0..priors.len()).map(|class| {
            if class == label {
                -1.0
            } else {
                posteriors[class] + self.background_odds * priors[class]
            }
        });
        RowScore {
            weight: 1.0 / (1.0 + odds_against),
            error_probability: to_calibrated_probability(error_odds),
            cost_weighted_probability: to_calibrated_probability(cost_weighted_odds),
            chance_probability: chance_posterior,
            alternative_label: argmax(alternative_scores) as u16,
        }
    }
}

fn to_calibrated_probability(error_odds: f32) -> f32 {
    let bounded_odds = error_odds.min(MAX_ERROR_ODDS);
    let odds = bounded_odds * libm::powf(1.0 + bounded_odds, ERROR_ODDS_EXPONENT);
    odds / (1.0 + odds)
}

/// Returns the fraction of the transitions from a common class to a rare label that are not errors. A rare event, such as
/// churn, has a small base rate everywhere. That has the likelihood of one-way noise, so only this prior separates them.
fn compute_chance_fraction(forward_probability: f32, reverse_probability: f32) -> f32 {
    let one_way_probability = (forward_probability - reverse_probability).max(0.0);
    let error_odds = libm::powf(forward_probability / CHANCE_RATE_MIDPOINT, CHANCE_RATE_EXPONENT);
    one_way_probability / forward_probability / (1.0 + error_odds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_small_one_way_transitions_are_chance_outcomes() {
        assert_eq!(compute_chance_fraction(0.03, 0.03), 0.0);
        // Two thirds of the transitions are one-way, and half of those are chance outcomes.
        assert!((compute_chance_fraction(0.03, 0.01) - 1.0 / 3.0).abs() < 1e-4);
        assert!(compute_chance_fraction(0.2, 0.0) < 1e-4);
    }
}
