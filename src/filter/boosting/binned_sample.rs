//! The training rows of the boosted trees, with each feature cut into quantile bins.

use serde::{Deserialize, Serialize};

use crate::filter::data::FilterData;
use crate::math::{gather, sample_systematically};

/// The largest number of bins of a feature.
pub(super) const MAX_BIN_COUNT: usize = 32;
/// The number of rows from which the bin edges are estimated.
const MAX_EDGE_ROWS: usize = 1000;

/// One feature of a [`BinnedSample`].
#[derive(Serialize, Deserialize)]
pub(super) struct BinnedFeature {
    /// The inclusive upper edge of each bin but the last, in ascending order.
    pub edges: Vec<f32>,
    #[serde(with = "crate::math::serde_pod_vec")]
    pub bin_of_row: Vec<u8>,
}

impl BinnedFeature {
    #[inline(never)]
    fn new(values: &[f32]) -> Self {
        let mut sorted = Vec::from_iter(sample_systematically(values.len(), MAX_EDGE_ROWS).map(|row| values[row]));
        sorted.sort_unstable_by(f32::total_cmp);
        let max_value = sorted[sorted.len() - 1];
        let mut edges = Vec::from_iter((1..MAX_BIN_COUNT).map(|bin| sorted[bin * sorted.len() / MAX_BIN_COUNT]));
        edges.dedup();
        // An edge at the maximum separates no rows. If it is the only one, the minimum separates the rare lower values.
        edges.retain(|&edge| edge < max_value);
        if edges.is_empty() {
            edges.push(sorted[0]);
        }
        let bins = values
            .iter()
            .map(|&value| edges.partition_point(|&edge| edge < value) as u8);
        Self {
            bin_of_row: bins.collect(),
            edges,
        }
    }
}

/// Labeled rows in random order, stored by feature.
#[derive(Serialize, Deserialize)]
pub struct BinnedSample {
    pub(super) features: Vec<BinnedFeature>,
    /// The weight with which each feature is drawn as a split candidate.
    pub(super) feature_weights: Vec<f32>,
    #[serde(with = "crate::math::serde_pod_vec")]
    pub(super) labels: Vec<u16>,
    pub(super) class_count: usize,
}

impl BinnedSample {
    /// `rows` must be labeled and must not be empty.
    pub(super) fn new(data: &FilterData, rows: &[usize]) -> Self {
        let points = data.features.select_rows(rows.iter().copied());
        let features =
            (0..points.column_count()).map(|feature| BinnedFeature::new(&Vec::from_iter(points.column(feature))));
        Self {
            features: features.collect(),
            // The square root gives features that matter only in interactions a fair chance.
            feature_weights: data
                .feature_importances
                .iter()
                .map(|importance| importance.sqrt())
                .collect(),
            labels: gather(&data.labels, rows),
            class_count: data.class_count,
        }
    }
}
