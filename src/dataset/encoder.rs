//! Encodes typed columns as features: numeric columns are standardized, categorical columns are one-hot encoded and
//! centered, and missing values are imputed with the mean.

use std::ops::RangeInclusive;

use bytemuck::cast;
use serde::{Deserialize, Serialize};
use wide::f64x2;

use super::category::MISSING;
use super::columns::{ColumnData, Dataset, FeatureColumn};
use crate::math::simd::{F32x4, add_scaled, dot, splat};
use crate::math::{ColumnStats, Matrix, sample_systematically};

/// The range that contains every finite value.
const FINITE_RANGE: RangeInclusive<f64> = f64::MIN..=f64::MAX;
/// Maximum number of values from which the quantiles of a column are estimated.
const MAX_QUANTILE_SAMPLE_SIZE: usize = 2000;
/// Minimum sample size for outlier detection.
const MIN_OUTLIER_SAMPLE_SIZE: usize = 8;
/// One in this many values, and at least one, is trimmed from each tail to get the central range.
const TRIM_DIVISOR: usize = 50;
/// An outlier lies outside the central range by more than this multiple of the range's width.
const OUTLIER_MARGIN_FACTOR: f64 = 6.0;
/// A column is constant up to rounding errors unless its standard deviation exceeds this fraction of its mean.
const MIN_RELATIVE_STD_DEV: f64 = 1e-14;
/// Target number of encoded values in one block of rows, so that the block's output stays in the CPU cache.
const VALUES_PER_BLOCK: usize = 32_768;
/// Minimum number of rows in a block.
const MIN_ROWS_PER_BLOCK: usize = 64;

/// The parameters that standardize one feature.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// The value that maps to 0.
    pub mean: f64,
    /// The difference from `mean` that maps to 1.
    #[serde(rename = "deviation")]
    pub std_dev: f64,
}

impl Scale {
    /// Bound on the magnitude of z-scores, so that an outlier cannot dominate a principal component or overflow.
    pub const MAX_Z_SCORE: f64 = 30.0;

    /// Estimates the mean and standard deviation of `values`. Ignores NaN, and extreme outliers, which would inflate the
    /// standard deviation. A constant column gets a standard deviation of 1.
    pub fn fit(values: &[f64]) -> Self {
        Self::fit_with_stats(values).0
    }

    /// Returns the result of [`Scale::fit`] and the statistics of `values` including outliers.
    fn fit_with_stats(values: &[f64]) -> (Self, ColumnStats) {
        let mut sample: Vec<f64> = sample_systematically(values.len(), MAX_QUANTILE_SAMPLE_SIZE)
            .map(|row| values[row])
            .filter(|value| !value.is_nan())
            .collect();
        let inlier_range = estimate_inlier_range(&mut sample);
        // Summing differences from a typical value avoids catastrophic cancellation in the variance.
        let origin = match sample.len() {
            0 => values.iter().copied().find(|value| !value.is_nan()).unwrap_or(0.0),
            sample_size => select_order_statistic(&mut sample, sample_size / 2),
        };

        let stats = ColumnStats::from_values_in_range(values, FINITE_RANGE, origin);
        let has_outliers = stats.min_max.iter().any(|bound| !inlier_range.contains(bound));
        let ColumnStats { mean, std_dev, .. } = if has_outliers {
            ColumnStats::from_values_in_range(values, inlier_range, origin)
        } else {
            stats
        };
        let std_dev = if std_dev > mean.abs() * MIN_RELATIVE_STD_DEV {
            std_dev
        } else {
            1.0
        };
        (Self { mean, std_dev }, stats)
    }

    /// Returns the clamped z-score of `value`, or 0 for NaN. Subtracts in `f64` to preserve small differences.
    #[inline]
    pub fn standardize(&self, value: f64) -> f32 {
        let z_score = ((value - self.mean) / self.std_dev) as f32;
        if z_score.is_nan() {
            0.0
        } else {
            z_score.clamp(-Self::MAX_Z_SCORE as f32, Self::MAX_Z_SCORE as f32)
        }
    }

    /// Applies [`Scale::standardize`] to `values` with SIMD. `output` must have the same length.
    #[inline]
    fn standardize_slice(&self, values: &[f64], output: &mut [f32]) {
        let (input_chunks, input_remainder) = values.as_chunks::<4>();
        let (output_chunks, output_remainder) = output.as_chunks_mut::<4>();
        for (&input_chunk, output_chunk) in input_chunks.iter().zip(output_chunks) {
            let [low_half, high_half] = cast::<_, [f64x2; 2]>(input_chunk).map(|pair| {
                let [first, second] = ((pair - self.mean) / self.std_dev).to_array();
                F32x4::from_array([first as f32, second as f32, 0.0, 0.0]).to_array()
            });
            let z_scores = F32x4::from_array([low_half[0], low_half[1], high_half[0], high_half[1]]);
            let clamped = z_scores
                .fast_max(splat(-Self::MAX_Z_SCORE as f32))
                .fast_min(splat(Self::MAX_Z_SCORE as f32));
            let not_nan_mask = z_scores.simd_eq(z_scores);
            *output_chunk = (clamped & not_nan_mask).to_array();
        }
        for (z_score, &value) in output_remainder.iter_mut().zip(input_remainder) {
            *z_score = self.standardize(value);
        }
    }

    /// Converts `z_score` to the feature's original unit.
    pub fn unstandardize(&self, z_score: f32) -> f64 {
        self.mean + f64::from(z_score) * self.std_dev
    }
}

/// Returns the range outside which a value counts as an outlier. Reorders `sample`.
fn estimate_inlier_range(sample: &mut [f64]) -> RangeInclusive<f64> {
    let sample_size = sample.len();
    if sample_size < MIN_OUTLIER_SAMPLE_SIZE {
        return FINITE_RANGE;
    }
    let trim_count = (sample_size / TRIM_DIVISOR).max(1);
    let low = select_order_statistic(sample, trim_count);
    let high = select_order_statistic(sample, sample_size - 1 - trim_count);
    if high > low {
        let margin = OUTLIER_MARGIN_FACTOR * (high - low);
        low - margin..=high + margin
    } else {
        FINITE_RANGE
    }
}

/// Returns the value at the 0-based `rank` in ascending order. Reorders `values`.
fn select_order_statistic(values: &mut [f64], rank: usize) -> f64 {
    *values.select_nth_unstable_by(rank, f64::total_cmp).1
}

/// Transforms rows into feature vectors. It is fitted to training rows and applies to any rows with the same columns.
#[derive(Clone, Debug)]
pub struct Encoder {
    /// The column name for a numeric feature, or `column=level` for a one-hot feature.
    pub feature_names: Vec<String>,
    /// The scale of each feature.
    pub scales: Vec<Scale>,
    /// The statistics of each numeric column.
    pub column_stats: Vec<ColumnStats>,
}

impl Encoder {
    /// Estimates the scale of each feature from `dataset`.
    pub fn fit(dataset: &Dataset) -> Self {
        let mut feature_names = Vec::new();
        let mut scales = Vec::new();
        let mut column_stats = Vec::new();
        for FeatureColumn { name, values, .. } in &dataset.columns {
            match values {
                ColumnData::Numeric(numbers) => {
                    let (scale, stats) = Scale::fit_with_stats(numbers);
                    feature_names.push(name.clone());
                    scales.push(scale);
                    column_stats.push(stats);
                }
                ColumnData::Categorical(column) => {
                    let level_counts = column.count_levels();
                    let non_missing_count = level_counts.iter().sum::<usize>().max(1);
                    for (level, level_count) in column.levels.iter().zip(level_counts) {
                        feature_names.push(format!("{name}={level}"));
                        // Unscaled one-hot vectors are √2 apart, which is the RMS distance between two z-scores.
                        scales.push(Scale {
                            mean: level_count as f64 / non_missing_count as f64,
                            std_dev: 1.0,
                        });
                    }
                }
            }
        }
        Self {
            feature_names,
            scales,
            column_stats,
        }
    }

    /// Returns the feature vector of each row.
    pub fn encode(&self, dataset: &Dataset) -> Matrix {
        self.encode_with_padding(dataset, 0)
    }

    /// Returns the feature vector of each row, followed by `padding_count` zeros.
    pub fn encode_with_padding(&self, dataset: &Dataset, padding_count: usize) -> Matrix {
        let mut features = Matrix::zeros(dataset.row_count(), self.scales.len() + padding_count);
        self.visit_blocks(dataset, &mut |first_row, feature, values| {
            features.set_column(first_row, feature, values);
        });
        features
    }

    /// Returns, for each of `axes`, the dot product of that axis with each row's feature vector minus `origin`.
    pub fn project<const AXIS_COUNT: usize>(
        &self,
        dataset: &Dataset,
        origin: &[f32],
        axes: &[Vec<f32>; AXIS_COUNT],
    ) -> [Vec<f32>; AXIS_COUNT] {
        let mut projections = axes
            .each_ref()
            .map(|axis| vec![-dot(axis, origin); dataset.row_count()]);
        self.visit_blocks(dataset, &mut |first_row, feature, values| {
            for (coordinates, axis) in projections.iter_mut().zip(axes) {
                add_scaled(&mut coordinates[first_row..], values, axis[feature]);
            }
        });
        projections
    }

    /// Returns the squared Euclidean distance from `query` to each row's feature vector.
    pub fn compute_squared_distances(&self, dataset: &Dataset, query: &[f32]) -> Vec<f32> {
        let mut squared_distances = vec![0.0; dataset.row_count()];
        self.visit_blocks(dataset, &mut |first_row, feature, values| {
            let query_value = query[feature];
            for (squared_distance, value) in squared_distances[first_row..].iter_mut().zip(values) {
                let difference = value - query_value;
                *squared_distance += difference * difference;
            }
        });
        squared_distances
    }

    /// Returns the squared distance from each row's feature vector to its row of `codebook`, which `code_of_row` names.
    pub(crate) fn compute_quantization_errors(
        &self,
        dataset: &Dataset,
        codebook: &Matrix,
        code_of_row: &[u16],
    ) -> Vec<f32> {
        let mut squared_distances = vec![0.0; dataset.row_count()];
        self.visit_blocks(dataset, &mut |first_row, feature, values| {
            for (row, value) in (first_row..).zip(values) {
                let difference = value - codebook.row(code_of_row[row].into())[feature];
                squared_distances[row] += difference * difference;
            }
        });
        squared_distances
    }

    /// Calls `on_block(first_row, feature, values)` for every feature of one block of rows, then for the next block.
    /// This order keeps the caller's output for a block in the CPU cache.
    #[inline(never)]
    fn visit_blocks(&self, dataset: &Dataset, on_block: &mut dyn FnMut(usize, usize, &[f32])) {
        let rows_per_block = (VALUES_PER_BLOCK / self.scales.len()).max(MIN_ROWS_PER_BLOCK);
        let mut block = vec![0.0; rows_per_block];
        for first_row in (0..dataset.row_count()).step_by(rows_per_block) {
            block.truncate(dataset.row_count() - first_row);
            let mut scales = self.scales.iter().enumerate();
            for FeatureColumn { values, .. } in &dataset.columns {
                let feature_count = match values {
                    ColumnData::Numeric(_) => 1,
                    ColumnData::Categorical(column) => column.levels.len(),
                };
                for (level_code, (feature, &scale)) in (0..).zip(scales.by_ref().take(feature_count)) {
                    encode_block(values, first_row, level_code, scale, &mut block);
                    on_block(first_row, feature, &block);
                }
            }
        }
    }
}

/// Fills `block` with one feature, starting at `first_row`. For a categorical column, `level_code` selects the one-hot
/// feature.
#[inline(never)]
fn encode_block(values: &ColumnData, first_row: usize, level_code: u16, scale: Scale, block: &mut [f32]) {
    match values {
        ColumnData::Numeric(numbers) => scale.standardize_slice(&numbers[first_row..][..block.len()], block),
        ColumnData::Categorical(column) => {
            let mean = scale.mean as f32;
            for (value, &code) in block.iter_mut().zip(&column.codes[first_row..]) {
                let indicator = if code == level_code { 1.0 } else { 0.0 };
                *value = if code == MISSING { 0.0 } else { indicator - mean };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::category::CategoricalColumn;

    /// Creates an unlabeled dataset with one numeric column and one categorical column with two levels.
    fn create_mixed_dataset(row_count: usize) -> Dataset {
        let numeric = ColumnData::Numeric((0..row_count).map(|row| (row % 7) as f64).collect());
        let categorical = ColumnData::Categorical(CategoricalColumn {
            levels: vec!["a".into(), "b".into()],
            codes: (0..row_count).map(|row| [0, 1, 1, MISSING, 0][row % 5]).collect(),
        });
        Dataset {
            columns: [numeric, categorical]
                .map(|values| FeatureColumn {
                    unit: Default::default(),
                    name: String::new(),
                    values,
                })
                .into(),
            classes: Vec::new(),
            labels: vec![MISSING; row_count],
            groups: Vec::new(),
        }
    }

    #[test]
    fn standardization_preserves_small_differences_between_large_values() {
        let values = [1e9 - 1.0, 1e9 + 1.0, f64::NAN];
        let scale = Scale::fit(&values);
        assert_eq!(values.map(|value| scale.standardize(value)), [-1.0, 1.0, 0.0]);
    }

    #[test]
    fn projections_and_distances_match_the_encoded_features() {
        // The rows span more than one block.
        let dataset = create_mixed_dataset(20_000);
        let encoder = Encoder::fit(&dataset);
        let origin = [1.0, 0.0, -1.0];
        let features = encoder.encode(&dataset);
        let squared_distances = encoder.compute_squared_distances(&dataset, &origin);
        let [coordinates] = encoder.project(&dataset, &origin, &[vec![0.5, 2.0, -1.0]]);

        assert_eq!(features.row(19_996)[1..], [-0.5, 0.5]);
        assert_eq!(features.row(19_998)[1..], [0.0, 0.0]);
        for (row, point) in features.rows().enumerate() {
            let [x, y, z] = std::array::from_fn(|feature| point[feature] - origin[feature]);
            assert!((point[0] - (row % 7) as f32 / 2.0 + 1.5).abs() < 1e-3, "row {row}");
            assert!((coordinates[row] - (0.5 * x + 2.0 * y - z)).abs() < 1e-5, "row {row}");
            assert!(
                (squared_distances[row] - (x * x + y * y + z * z)).abs() < 1e-5,
                "row {row}"
            );
        }
    }

    #[test]
    fn outlier_is_excluded_from_the_scale_and_clamped() {
        let mut values = [1.0, 3.0].repeat(10);
        values.push(1e12);
        let scale = Scale::fit(&values);
        assert_eq!(scale.mean, 2.0);
        assert_eq!(scale.std_dev, 1.0);
        assert_eq!(scale.standardize(1e12), 30.0);
    }
}
