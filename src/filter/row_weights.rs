//! The filter's output.

use serde::{Deserialize, Serialize};

use super::noise::NoiseEstimate;
use crate::math::gather;

/// The filter's output for each row, with the threshold that follows from it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RowWeights {
    /// How well the other rows support the row's label, from 0 to 1; NaN for an unlabeled row.
    pub weights: Vec<f32>,
    /// The most probable class according to the other rows.
    pub suggested_labels: Vec<u16>,
    /// Whether the row's label is probably wrong.
    pub is_likely_mislabeled: Vec<bool>,
    /// The minimum weight of a kept row if the `threshold` setting is unset.
    pub default_threshold: f64,
    /// The estimated label noise; `None` under the `paper` preset, and in a project that was saved without it.
    pub noise: Option<NoiseEstimate>,
}

impl RowWeights {
    /// Returns the provisional weights of `rows`, without a noise estimate.
    pub(super) fn select_rows(&self, rows: &[usize]) -> Self {
        Self {
            weights: gather(&self.weights, rows),
            suggested_labels: gather(&self.suggested_labels, rows),
            is_likely_mislabeled: gather(&self.is_likely_mislabeled, rows),
            default_threshold: self.default_threshold,
            noise: None,
        }
    }

    /// The probability that the label of `row` is wrong; `None` if the row is unlabeled or there is no noise estimate.
    pub fn get_error_probability(&self, row: usize) -> Option<f32> {
        let noise = self.noise.as_ref()?;
        (!self.weights[row].is_nan()).then(|| noise.error_probabilities[row])
    }

    /// Whether the weight of `row` is below `threshold`. An unlabeled row's never is.
    pub fn is_below(&self, row: usize, threshold: f64) -> bool {
        self.weights[row] < threshold as f32
    }
}
