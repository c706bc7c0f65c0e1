//! The training data shared by all runs of one pass.

use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::tail_compressor::TailCompressor;
use crate::dataset::{Dataset, Encoder, MISSING, count_codes};
use crate::math::random::Rng;
use crate::math::simd::dot;
use crate::math::{Matrix, find_true_indices, sample_systematically};
use crate::neighbors::QuantizedMatrix;

/// Feature count from which the norm of each row is appended as an extra feature.
const MIN_FEATURES_FOR_NORM: usize = 4;
/// Maximum number of rows to which each [`TailCompressor`] is fitted.
const MAX_COMPRESSOR_ROWS: usize = 1000;

/// Row weight at which the linear ramp from row weights to sample weights is 0.
const SAMPLE_WEIGHT_RAMP_START: f32 = 0.05;
/// Increase in row weight over which that ramp rises to 1.
const SAMPLE_WEIGHT_RAMP_WIDTH: f32 = 0.35;
/// Lower bound on the sample weight of a labeled row.
const MIN_SAMPLE_WEIGHT: f32 = 0.05;

/// Maximum number of rows from which mutual information is estimated.
const MAX_IMPORTANCE_ROWS: usize = 2000;
/// Added to each feature's mutual information, so that features that matter only in interactions can be sampled.
const IMPORTANCE_OFFSET: f32 = 0.001;
/// Maximum number of rows from which the bin edges of a feature are estimated.
const MAX_BIN_EDGE_ROWS: usize = 300;
/// The bin count is the square root of the row count divided by this value.
const BIN_COUNT_DIVISOR: f32 = 3.0;
/// Lower bound on the bin count.
const MIN_BIN_COUNT: f32 = 3.0;
/// Upper bound on the bin count.
const MAX_BIN_COUNT: f32 = 12.0;

/// Features and labels, with sample weights and feature importances.
#[derive(Clone, Serialize, Deserialize)]
pub struct FilterData {
    pub(super) features: Matrix,
    /// The class of each row, or [`MISSING`].
    #[serde(with = "crate::math::serde_pod_vec")]
    pub(super) labels: Vec<u16>,
    pub(super) class_count: usize,
    /// The indices of the rows that have a label.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub(super) labeled_rows: Vec<u32>,
    /// The row count of each class.
    pub(super) class_sizes: Vec<f32>,
    /// The training weight of each row, at most 1; 0 for an unlabeled row.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub(super) sample_weights: Vec<f32>,
    /// The mutual information of each feature and the label, scaled to a maximum of 1.
    pub(super) feature_importances: Vec<f32>,
    #[serde(skip)]
    quantized_features: OnceLock<QuantizedMatrix>,
}

impl FilterData {
    /// Uses `features` unchanged, with uniform sample weights and feature importances.
    ///
    /// # Panics
    ///
    /// Panics if a label other than [`MISSING`] is not less than `class_count`.
    pub fn new(features: Matrix, labels: &[u16], class_count: usize) -> Self {
        let labeled_rows = find_true_indices(labels.iter().map(|&label| label != MISSING));
        let class_sizes = count_codes(labels, class_count);
        Self {
            labels: labels.to_vec(),
            class_count,
            labeled_rows: labeled_rows.into_iter().map(|row| row as u32).collect(),
            class_sizes: class_sizes.into_iter().map(|size| size as f32).collect(),
            sample_weights: labels
                .iter()
                .map(|&label| if label == MISSING { 0.0 } else { 1.0 })
                .collect(),
            feature_importances: vec![1.0; features.column_count()],
            features,
            quantized_features: OnceLock::new(),
        }
    }

    /// Encodes `dataset`, appends the norm of each row as a feature, and compresses the tails of all features.
    ///
    /// In high dimensions, the norm separates a compact class from a class scattered around it, while nearest-neighbor
    /// distances do not.
    pub(super) fn with_robust_features(dataset: &Dataset, encoder: &Encoder) -> Self {
        let encoded_count = encoder.scales.len();
        let mut features = if encoded_count >= MIN_FEATURES_FOR_NORM {
            encode_with_norm(dataset, encoder)
        } else {
            encoder.encode(dataset)
        };

        let sample = features.select_rows(sample_systematically(features.row_count(), MAX_COMPRESSOR_ROWS));
        let compressors = Vec::from_iter((0..features.column_count()).map(|feature| {
            let is_norm = feature == encoded_count;
            TailCompressor::fit(sample.column(feature).collect(), is_norm.then_some(1.0))
        }));
        for point in features.rows_mut() {
            for (value, compressor) in point.iter_mut().zip(&compressors) {
                *value = compressor.transform(*value);
            }
        }
        Self::new(features, &dataset.labels, dataset.classes.len()).with_feature_importances()
    }

    /// Derives the sample weights from the `row_weights` of an earlier pass and recomputes the feature importances.
    pub(super) fn with_sample_weights(mut self, row_weights: &[f32]) -> Self {
        self.sample_weights = row_weights.iter().copied().map(to_sample_weight).collect();
        self.with_feature_importances()
    }

    /// Returns at most `max_count` labeled rows in random order.
    pub(super) fn sample_labeled_rows(&self, max_count: usize, rng: &mut Rng) -> Vec<usize> {
        rng.sample_without_replacement(self.labeled_rows.iter().map(|&row| row as usize).collect(), max_count)
    }

    /// The features as LVQ1 reads them, quantized on first use.
    pub(super) fn quantized_features(&self) -> &QuantizedMatrix {
        self.quantized_features
            .get_or_init(|| QuantizedMatrix::new(&self.features))
    }

    fn with_feature_importances(mut self) -> Self {
        let rows: Vec<usize> = sample_systematically(self.labeled_rows.len(), MAX_IMPORTANCE_ROWS)
            .map(|index| self.labeled_rows[index] as usize)
            .collect();
        self.feature_importances = (0..self.features.column_count())
            .map(|feature| self.estimate_mutual_information(feature, &rows) + IMPORTANCE_OFFSET)
            .collect();
        let max_importance = self.feature_importances.iter().copied().fold(0.0, f32::max);
        for importance in &mut self.feature_importances {
            *importance /= max_importance;
        }
        self
    }

    /// Estimates the mutual information of the label and the quantile-binned `feature` from `rows`, with the
    /// Miller-Madow bias correction.
    #[inline(never)]
    fn estimate_mutual_information(&self, feature: usize, rows: &[usize]) -> f32 {
        let bin_edges = self.compute_bin_edges(feature, rows);
        let mut joint_counts = Matrix::zeros(bin_edges.len() + 1, self.class_count);
        for &row in rows {
            let value = self.features.row(row)[feature];
            let bin = bin_edges.iter().filter(|&&edge| edge < value).count();
            joint_counts.row_mut(bin)[usize::from(self.labels[row])] += self.sample_weights[row];
        }

        let bin_totals: Vec<f32> = joint_counts
            .rows()
            .map(|counts| counts.iter().sum())
            .filter(|&bin_total| bin_total > 0.0)
            .collect();
        let class_totals: Vec<f32> = (0..self.class_count)
            .map(|class| joint_counts.column(class).sum())
            .collect();
        let total: f32 = class_totals.iter().sum();
        let joint_entropy: f32 = joint_counts.rows().map(|counts| compute_entropy(counts, total)).sum();
        let bias = ((bin_totals.len() - 1) * (self.class_count - 1)) as f32 / (2.0 * total);
        (compute_entropy(&bin_totals, total) + compute_entropy(&class_totals, total) - joint_entropy - bias).max(0.0)
    }

    /// Returns distinct, evenly spaced quantiles of `feature` over `rows`, in ascending order.
    fn compute_bin_edges(&self, feature: usize, rows: &[usize]) -> Vec<f32> {
        let mut values: Vec<f32> = sample_systematically(rows.len(), MAX_BIN_EDGE_ROWS)
            .map(|index| self.features.row(rows[index])[feature])
            .collect();
        values.sort_unstable_by(f32::total_cmp);
        let bin_count = ((rows.len() as f32).sqrt() / BIN_COUNT_DIVISOR).clamp(MIN_BIN_COUNT, MAX_BIN_COUNT) as usize;
        let mut edges: Vec<f32> = (0..bin_count)
            .map(|bin| values[bin * values.len() / bin_count])
            .collect();
        edges.dedup();
        edges
    }
}

/// Encodes `dataset` with the Euclidean norm of each encoded row as an extra last column.
fn encode_with_norm(dataset: &Dataset, encoder: &Encoder) -> Matrix {
    let norm_column = encoder.scales.len();
    let mut features = encoder.encode_with_padding(dataset, 1);
    for padded_point in features.rows_mut() {
        let point = &padded_point[..norm_column];
        padded_point[norm_column] = dot(point, point).sqrt();
    }
    features
}

/// Maps a row weight to a sample weight. NaN, the weight of an unlabeled row, maps to 0.
fn to_sample_weight(row_weight: f32) -> f32 {
    if row_weight.is_nan() {
        return 0.0;
    }
    ((row_weight - SAMPLE_WEIGHT_RAMP_START) / SAMPLE_WEIGHT_RAMP_WIDTH).clamp(MIN_SAMPLE_WEIGHT, 1.0)
}

/// Returns the sum of `-p ln p` over the probabilities `p = count / total`.
fn compute_entropy(counts: &[f32], total: f32) -> f32 {
    counts
        .iter()
        .filter(|&&count| count > 0.0)
        .map(|count| -count / total * libm::logf(count / total))
        .sum()
}
