//! Turns the noise model's distributions into each row's weight, error probability and suggested label, and chooses the
//! default threshold.

use super::density_gap::has_density_gap;
use super::estimate::{NoiseEstimate, NoiseFinding};
use super::mixture::NoiseMixture;
use super::model::ClassifierOutputs;
use super::row_scorer::{RowScore, RowScorer};
use crate::dataset::MISSING;
use crate::error::Result;
use crate::filter::boosting::CrossFittedTrees;
use crate::filter::data::FilterData;
use crate::filter::row_weights::RowWeights;
use crate::math::random::Seed;
use crate::math::{Matrix, Pool, argmax, gather, sort_by_f64_key};
use crate::text::round_to_exponent;

/// The noise models are fitted to at most this many rows, and to at most [`MAX_FIT_VALUES`] rows × classes.
const MAX_FIT_ROWS: usize = 12_000;
const MAX_FIT_VALUES: usize = 120_000;
/// The number of rows that are scored at a time.
const SCORING_BATCH_SIZE: usize = 4096;
/// The fraction of the rows that the default threshold removes at most under [`NoiseFinding::HeavyOverlap`].
const MAX_HEAVY_OVERLAP_REMOVAL: f32 = 0.04;

/// What the noise is estimated from.
pub struct NoiseInputs<'a> {
    pub data: &'a FilterData,
    /// The LVQ ensemble's leave-one-out class probabilities of each row.
    pub lvq_probabilities: Matrix,
    pub trees: CrossFittedTrees,
    /// The result of [`compute_anchor_purities`](super::compute_anchor_purities).
    pub anchor_purities: Vec<f32>,
}

impl NoiseInputs<'_> {
    fn select_outputs(&self, rows: &[usize]) -> ClassifierOutputs {
        ClassifierOutputs {
            probabilities: [
                self.lvq_probabilities.select_rows(rows.iter().copied()),
                self.trees.predict_rows(self.data, rows),
            ],
            labels: gather(&self.data.labels, rows),
        }
    }
}

/// Fits the noise model and scores the rows of the table. `source_of_row` maps each of those to its row of `inputs.data`.
pub async fn score_rows(
    pool: &impl Pool,
    inputs: &NoiseInputs<'_>,
    source_of_row: &[usize],
    seed: Seed,
) -> Result<RowWeights> {
    let data = inputs.data;
    let fit_rows = data.sample_labeled_rows(MAX_FIT_ROWS.min(MAX_FIT_VALUES / data.class_count), &mut seed.to_rng());
    let mixture = NoiseMixture::fit(pool, inputs.select_outputs(&fit_rows)).await?;
    let scorer = RowScorer::new(&mixture, &data.class_sizes, &inputs.anchor_purities);
    let mut source_scores = Vec::with_capacity(data.labels.len());
    for rows in Vec::from_iter(0..data.labels.len()).chunks(SCORING_BATCH_SIZE) {
        let distributions = mixture.predict_rows(&inputs.select_outputs(rows));
        for (index, &row) in rows.iter().enumerate() {
            let priors = distributions.priors.row(index);
            source_scores.push(scorer.score_row(data.labels[row], priors, distributions.posteriors.row(index)));
        }
    }
    let scores = gather(&source_scores, source_of_row);
    let labels = gather(&data.labels, source_of_row);
    let mut noise = summarize_noise(&mixture, &scorer, &scores, &labels, has_density_gap(data, &fit_rows));
    if noise.to_finding() != NoiseFinding::Noise {
        // Every other finding admits that no label is wrong.
        noise.rate.low = 0.0;
    }
    Ok(create_row_weights(&scores, &labels, noise))
}

fn summarize_noise(
    mixture: &NoiseMixture,
    scorer: &RowScorer,
    scores: &[RowScore],
    labels: &[u16],
    has_density_gap: bool,
) -> NoiseEstimate {
    let classes = labels
        .iter()
        .filter(|&&label| label != MISSING)
        .map(|&label| usize::from(label));
    let labeled_count = classes.clone().count() as f64;
    let unchecked_count = classes.filter(|&class| !scorer.is_anchored[class]).count() as f64;
    let chance_count: f64 = scores.iter().map(|score| f64::from(score.chance_probability)).sum();
    let unanchored_classes = (0..).zip(&scorer.is_anchored).filter(|&(_, &is_anchored)| !is_anchored);
    NoiseEstimate {
        error_probabilities: scores.iter().map(|score| score.error_probability).collect(),
        rate: mixture.compute_interval(
            sum_error_probabilities(scores) / labeled_count,
            (unchecked_count + chance_count) / labeled_count,
        ),
        chance_rate: chance_count / labeled_count,
        overlap_rate: mixture.overlap_rate().into(),
        has_density_gap,
        unanchored_classes: unanchored_classes.map(|(class, _)| class).collect(),
        anchored_class_count: scorer.is_anchored.iter().filter(|&&is_anchored| is_anchored).count(),
    }
}

fn sum_error_probabilities(scores: &[RowScore]) -> f64 {
    scores.iter().map(|score| f64::from(score.error_probability)).sum()
}

fn create_row_weights(scores: &[RowScore], labels: &[u16], noise: NoiseEstimate) -> RowWeights {
    let finding = noise.to_finding();
    let default_threshold = match finding {
        NoiseFinding::Noise | NoiseFinding::Inconclusive => select_threshold(scores, 1.0),
        NoiseFinding::HeavyOverlap => select_threshold(scores, MAX_HEAVY_OVERLAP_REMOVAL),
        NoiseFinding::Clean | NoiseFinding::Overlap | NoiseFinding::ChanceOutcomes | NoiseFinding::Unidentifiable => {
            0.0
        }
    };
    let mut weights = Vec::with_capacity(scores.len());
    let mut suggested_labels = Vec::with_capacity(scores.len());
    for (score, &label) in scores.iter().zip(labels) {
        let is_possible_error = score.cost_weighted_probability >= NoiseEstimate::POSSIBLE_ERROR;
        let is_below_threshold = score.weight < default_threshold as f32;
        // A row without evidence of an error, such as one of a class without anchors, must pass the default threshold.
        let weight = if is_below_threshold && !is_possible_error {
            default_threshold as f32
        } else {
            score.weight
        };
        let is_label_favored = weight >= 0.5 && weight >= default_threshold as f32;
        weights.push(weight);
        suggested_labels.push(if is_label_favored {
            label
        } else {
            score.alternative_label
        });
    }
    RowWeights {
        weights,
        suggested_labels,
        is_likely_mislabeled: scores
            .iter()
            .map(|score| finding == NoiseFinding::Noise && score.error_probability >= NoiseEstimate::PROBABLE_ERROR)
            .collect(),
        default_threshold,
        noise: Some(noise),
    }
}

/// Returns the threshold that maximizes the expected, cost-weighted F1 score of removing the possible errors below it, rounded up to two
/// decimals, or to three below 0.1. Before rounding, it removes at most `max_fraction` of the rows. Returns 0 if no row
/// is a possible error.
fn select_threshold(scores: &[RowScore], max_fraction: f32) -> f64 {
    let expected_error_count = sum_error_probabilities(scores);
    let mut candidates = Vec::from_iter(
        scores
            .iter()
            .filter(|score| score.cost_weighted_probability >= NoiseEstimate::POSSIBLE_ERROR),
    );
    sort_by_f64_key(&mut candidates, |score| score.weight.into());
    candidates.truncate((max_fraction * scores.len() as f32) as usize);
    if candidates.is_empty() {
        return 0.0;
    }
    let mut expected_true_positives = 0.0;
    let f1_scores = candidates.iter().zip(1..).map(|(score, removed_count)| {
        expected_true_positives += f64::from(score.cost_weighted_probability);
        2.0 * expected_true_positives / (f64::from(removed_count) + expected_error_count)
    });
    let max_removed_weight = f64::from(candidates[argmax(f1_scores)].weight);
    let exponent = if max_removed_weight < 0.1 { -3 } else { -2 };
    // Adding more than half a unit before rounding gives a value strictly above the weight.
    round_to_exponent(max_removed_weight + 0.51 * libm::exp10(exponent.into()), exponent).min(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_scores(weights_and_probabilities: &[(f32, f32)]) -> Vec<RowScore> {
        let scores = weights_and_probabilities.iter();
        scores
            .map(|&(weight, error_probability)| RowScore {
                weight,
                error_probability,
                cost_weighted_probability: error_probability,
                ..RowScore::default()
            })
            .collect()
    }

    #[test]
    fn threshold_maximizes_expected_f1_score() {
        // 2.3 errors are expected. Removing 1 to 4 rows gives F1 scores of 0.55, 0.79, 0.75 and 0.70.
        let scores = create_scores(&[(0.3, 0.3), (0.01, 0.9), (0.9, 0.1), (0.0234, 0.8), (0.4, 0.2)]);
        assert_eq!(select_threshold(&scores, 1.0), 0.024);
        assert_eq!(select_threshold(&scores, 0.2), 0.011);
    }

    #[test]
    fn threshold_is_zero_without_possible_errors() {
        assert_eq!(select_threshold(&create_scores(&[(0.01, 0.1), (0.9, 0.0)]), 1.0), 0.0);
    }
}
