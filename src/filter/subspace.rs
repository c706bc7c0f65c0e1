//! The random subspace in which one run measures distances.

use serde::{Deserialize, Serialize};

use super::data::FilterData;
use super::lda::fit_lda;
use crate::math::random::Rng;
use crate::math::{Matrix, gather, sample_systematically};
use crate::neighbors::QuantizedMatrix;

/// Minimum number of sampled features, if the data has that many.
const MIN_FEATURES: usize = 2;
/// Maximum number of features in [`SubspaceKind::RandomHalf`].
const MAX_RANDOM_HALF_FEATURES: usize = 64;
/// Percentage of the features that is sampled as the input of LDA.
const LDA_FEATURE_PERCENT: usize = 90;
/// Maximum number of input features of LDA.
const MAX_LDA_FEATURES: usize = 48;
/// LDA is fitted to at most this many rows for each class, or [`MIN_LDA_ROW_LIMIT`] rows if that is more.
const LDA_ROWS_PER_CLASS: usize = 40;
/// Lower bound on the row limit of LDA.
const MIN_LDA_ROW_LIMIT: usize = 800;
/// Smallest random subclass count in [`SubspaceKind::SubclassLda`].
const MIN_SUBCLASSES: usize = 2;
/// Largest random subclass count in [`SubspaceKind::SubclassLda`].
const MAX_SUBCLASSES: usize = 6;
/// Rows that are projected at a time, so that no `f32` copy of the whole projection is allocated.
const ROWS_PER_CHUNK: usize = 1024;
/// Maximum number of rows from which the quantization scale is estimated.
const MAX_QUANTIZATION_SAMPLE_ROWS: usize = 256;

/// A method of sampling a subspace. No method suits every table, and mixing them decorrelates the errors of the runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum SubspaceKind {
    /// About half of the features, each scaled by the fourth root of its importance.
    RandomHalf,
    /// The square root of the feature count, as in a random forest, sampled by importance.
    SqrtFeatures,
    /// The linear discriminants of the classes.
    Lda,
    /// The linear discriminants of several k-means subclasses in each class.
    SubclassLda,
}

impl SubspaceKind {
    /// All kinds, in the order in which the search pass uses them.
    pub const ALL: [Self; 4] = [Self::SubclassLda, Self::SqrtFeatures, Self::Lda, Self::RandomHalf];

    /// Samples a projection of this kind. LDA is fitted to `training_rows` only.
    pub fn sample_projection(self, data: &FilterData, training_rows: &[usize], rng: &mut Rng) -> FeatureProjection {
        let feature_count = data.features.column_count();
        let importances = &data.feature_importances;
        match self {
            Self::RandomHalf => {
                let sample_size = (feature_count.div_ceil(2) + 1).min(MAX_RANDOM_HALF_FEATURES);
                let sampling_weights = importances.iter().copied().map(f32::sqrt).collect();
                let scaled_features = sample_features(sampling_weights, sample_size, rng)
                    .into_iter()
                    .map(|index| ScaledFeature {
                        index,
                        scale: importances[index].sqrt().sqrt(),
                    })
                    .collect();
                FeatureProjection::Scaled(scaled_features)
            }
            Self::SqrtFeatures => {
                let sample_size = (feature_count - 1).isqrt() + 1;
                FeatureProjection::from_features(&sample_features(importances.clone(), sample_size, rng))
            }
            Self::Lda | Self::SubclassLda => {
                let sample_size = (feature_count * LDA_FEATURE_PERCENT)
                    .div_ceil(100)
                    .min(MAX_LDA_FEATURES);
                let features = sample_features(importances.clone(), sample_size, rng);
                let max_subclass_count = match self {
                    Self::SubclassLda => MIN_SUBCLASSES + rng.sample_uniform_index(MAX_SUBCLASSES - MIN_SUBCLASSES + 1),
                    _ => 1,
                };
                fit_lda_projection(data, training_rows, features, max_subclass_count, rng)
            }
        }
    }
}

/// Samples feature indices without replacement, in proportion to `sampling_weights`. `sample_size` is raised to
/// [`MIN_FEATURES`] and limited to the feature count.
fn sample_features(mut sampling_weights: Vec<f32>, sample_size: usize, rng: &mut Rng) -> Vec<usize> {
    let sample_size = sample_size.max(MIN_FEATURES).min(sampling_weights.len());
    let mut features = Vec::with_capacity(sample_size);
    for _ in 0..sample_size {
        let feature = rng.sample_weighted_index(&sampling_weights);
        sampling_weights[feature] = 0.0;
        features.push(feature);
    }
    features
}

/// Fits LDA to the given `features` of a prefix of the shuffled `training_rows`.
fn fit_lda_projection(
    data: &FilterData,
    training_rows: &[usize],
    features: Vec<usize>,
    max_subclass_count: usize,
    rng: &mut Rng,
) -> FeatureProjection {
    let max_rows = MIN_LDA_ROW_LIMIT.max(LDA_ROWS_PER_CLASS * data.class_count);
    let rows = &training_rows[..training_rows.len().min(max_rows)];
    let points = FeatureProjection::from_features(&features).transform_rows(&data.features, rows);
    let labels = gather(&data.labels, rows);
    let sample_weights = gather(&data.sample_weights, rows);
    let components = fit_lda(points, &labels, &sample_weights, max_subclass_count, rng);
    FeatureProjection::Linear { features, components }
}

/// The index of a selected feature and the factor that is applied to it.
pub(super) struct ScaledFeature {
    index: usize,
    scale: f32,
}

/// A linear map from the feature space into a run's subspace.
pub(super) enum FeatureProjection {
    /// Selects features and scales each one.
    Scaled(Vec<ScaledFeature>),
    /// Selects `features` and projects them onto the rows of `components`.
    Linear { features: Vec<usize>, components: Matrix },
}

impl FeatureProjection {
    /// Selects `features` without scaling them.
    fn from_features(features: &[usize]) -> Self {
        Self::Scaled(
            features
                .iter()
                .map(|&index| ScaledFeature { index, scale: 1.0 })
                .collect(),
        )
    }

    /// Projects and quantizes all rows of `points`.
    pub fn transform_quantized(&self, points: &Matrix) -> QuantizedMatrix {
        let row_count = points.row_count();
        let sample_rows = Vec::from_iter(sample_systematically(row_count, MAX_QUANTIZATION_SAMPLE_ROWS));
        let sample = self.transform_rows(points, &sample_rows);
        let chunks = (0..row_count).step_by(ROWS_PER_CHUNK).map(|first_row| {
            let rows = Vec::from_iter(first_row..row_count.min(first_row + ROWS_PER_CHUNK));
            self.transform_rows(points, &rows)
        });
        QuantizedMatrix::from_chunks(&sample, row_count, chunks)
    }

    #[inline(never)]
    fn transform_rows(&self, points: &Matrix, rows: &[usize]) -> Matrix {
        match self {
            Self::Scaled(features) => {
                let mut projected_points = Matrix::zeros(rows.len(), features.len());
                for (projected_point, &row) in projected_points.rows_mut().zip(rows) {
                    let point = points.row(row);
                    for (value, feature) in projected_point.iter_mut().zip(features) {
                        *value = feature.scale * point[feature.index];
                    }
                }
                projected_points
            }
            Self::Linear { features, components } => points.project(rows, features, components),
        }
    }
}
