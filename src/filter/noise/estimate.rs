//! The output of the noise model.

use serde::{Deserialize, Serialize};

/// If no row is probably mislabeled and the interval ends below this rate, there is no sign of wrong labels.
const MAX_NEGLIGIBLE_RATE: f64 = 0.035;
/// From this Bayes error on, the classes are said to overlap.
const MIN_OVERLAP_RATE: f64 = 0.04;
/// From this Bayes error on, an inconclusive estimate rests on the prior more than on the table.
const MIN_HEAVY_OVERLAP_RATE: f64 = 0.19;
/// From this rate of chance outcomes on, wrong labels cannot be ruled out.
const MIN_INCONCLUSIVE_CHANCE_RATE: f64 = 0.01;

/// The fraction of the labeled rows whose label is wrong.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
pub struct RateInterval {
    /// The mean error probability.
    pub estimate: f64,
    /// The lower end of the plausible range; 0 if the table is consistent with having no wrong label.
    pub low: f64,
    /// The upper end of the plausible range.
    pub high: f64,
}

/// How many labels are wrong, and which.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NoiseEstimate {
    /// The probability that each row's label is wrong; 0 for an unlabeled row.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub error_probabilities: Vec<f32>,
    /// The noise rate.
    pub rate: RateInterval,
    /// The estimated fraction of rows that lie where another class than their true one is more probable.
    pub overlap_rate: f64,
    /// Whether the rows of the two largest classes form separate clusters.
    pub has_density_gap: bool,
    /// The estimated fraction of rows with a rare label that is a chance outcome rather than an error.
    pub chance_rate: f64,
    /// The number of classes that dominate some region.
    pub anchored_class_count: usize,
    /// The classes that dominate no region. Their labels cannot be checked, and have an error probability of 0.
    pub unanchored_classes: Vec<u16>,
}

/// What a [`NoiseEstimate`] shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoiseFinding {
    /// Some labels are wrong.
    Noise,
    /// There is no sign of wrong labels, and the classes are separated.
    Clean,
    /// There is no sign of wrong labels, and the classes overlap.
    Overlap,
    /// Wrong labels and overlap explain the table about equally well.
    Inconclusive,
    /// As `Inconclusive`, and the features predict the labels so weakly that the plausible rates span a wide range.
    HeavyOverlap,
    /// A rare label occurs at a low rate throughout a common class, as both a chance outcome and one-way noise would.
    ChanceOutcomes,
    /// Fewer than two classes have an anchor region, so the table holds no evidence on its labels.
    Unidentifiable,
}

impl NoiseEstimate {
    /// The error probability from which a row is probably mislabeled.
    pub const PROBABLE_ERROR: f32 = 0.5;
    /// The cost-weighted error probability from which a row is possibly mislabeled. The default threshold keeps all rows below it.
    pub const POSSIBLE_ERROR: f32 = 0.2;

    /// Classifies the estimate.
    pub fn to_finding(&self) -> NoiseFinding {
        let mut probabilities = self.error_probabilities.iter();
        let has_probable_error = probabilities.any(|&probability| probability >= Self::PROBABLE_ERROR);
        let has_chance_outcomes = self.chance_rate >= MIN_INCONCLUSIVE_CHANCE_RATE;
        let has_overlap = self.overlap_rate >= MIN_OVERLAP_RATE || !self.unanchored_classes.is_empty();
        let is_negligible = self.rate.high < MAX_NEGLIGIBLE_RATE;
        let is_ambiguous = has_chance_outcomes || (has_overlap && !is_negligible);
        // A weak trend in correct labels resembles a sharp border under noise near the error rate of guessing.
        let guessing_error_rate = 1.0 - 1.0 / self.anchored_class_count as f64;
        let is_near_guessing = self.rate.estimate + self.overlap_rate > guessing_error_rate;
        let is_noise = has_probable_error && (self.rate.low > 0.0 || !is_ambiguous);
        let has_heavy_overlap =
            is_near_guessing || (is_ambiguous && !is_noise && self.overlap_rate >= MIN_HEAVY_OVERLAP_RATE);
        if self.anchored_class_count < 2 {
            NoiseFinding::Unidentifiable
        } else if has_heavy_overlap && !self.has_density_gap {
            NoiseFinding::HeavyOverlap
        } else if is_noise {
            NoiseFinding::Noise
        } else if has_chance_outcomes {
            NoiseFinding::ChanceOutcomes
        } else if is_ambiguous {
            NoiseFinding::Inconclusive
        } else if has_overlap {
            NoiseFinding::Overlap
        } else {
            NoiseFinding::Clean
        }
    }
}
