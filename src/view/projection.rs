//! The rows' two-dimensional projection for scatter plots.

use serde::{Deserialize, Serialize};

use crate::dataset::{ColumnData, FeatureColumn, MISSING, Scale};
use crate::experiment::Opened;
use crate::math::random::{Rng, Seed};
use crate::math::simd::add_scaled;
use crate::math::{find_min_max, sample_systematically};
use crate::text::format_with_scale;

/// The padding at each end of a numeric axis, as a fraction of the data's range.
const AXIS_PADDING: f64 = 0.04;
/// The padding of a constant column relative to its value, where that exceeds 1.
const CONSTANT_AXIS_PADDING: f64 = 1e-6;
/// Rows of one level are jittered by up to this much to each side; levels are 1 apart.
const LEVEL_JITTER: f64 = 0.33;
/// The jitter along the second axis of a one-feature table, whose range is 1.
const SINGLE_FEATURE_JITTER: f64 = 0.4;
/// Outliers are drawn this far inside the plot area, as a fraction of the axis.
const MIN_POSITION: f32 = 0.01;
const MAX_POSITION: f32 = 0.99;
/// The number of rows from which the scale of a principal component is estimated.
const SCALE_SAMPLE_SIZE: usize = 20_000;
/// Values are scanned in short calls, so that a browser can switch to optimized code between them.
const SCAN_CHUNK_SIZE: usize = 4096;

/// One axis of a plot.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Axis {
    /// The axis title.
    pub title: String,
    /// The minimum and maximum, in the table's units.
    pub range: [f64; 2],
    /// For a categorical axis, the names at the values 0, 1, 2 and so on; otherwise empty.
    pub category_names: Vec<String>,
}

impl Axis {
    /// A categorical axis with one unit for each name.
    pub(super) fn from_categories(title: String, category_names: Vec<String>) -> Self {
        Self {
            title,
            range: [-0.5, category_names.len() as f64 - 0.5],
            category_names,
        }
    }

    /// A numeric axis that covers `values` with some padding, apart from outliers under `scale`.
    fn from_values<T: Copy + Into<f64>>(title: String, values: &[T], Scale { mean, std_dev }: Scale) -> Self {
        let is_inlier = |value: &f64| (value - mean).abs() <= Scale::MAX_Z_SCORE * std_dev;
        let mut min_max = [mean; 2];
        for chunk in values.chunks(SCAN_CHUNK_SIZE) {
            min_max = find_min_max(chunk.iter().map(|&value| value.into()).filter(is_inlier).chain(min_max));
        }
        let [min, max] = min_max;
        let padding = if max > min {
            AXIS_PADDING * (max - min)
        } else {
            (mean.abs() * CONSTANT_AXIS_PADDING).max(1.0)
        };
        Self {
            title,
            range: [min - padding, max + padding],
            category_names: Vec::new(),
        }
    }

    /// Converts a position from 0 to 1 along the axis to a value.
    pub fn denormalize(&self, position: f32) -> f64 {
        self.range[0] + f64::from(position) * (self.range[1] - self.range[0])
    }

    /// Converts a value to a position from 0 to 1 along the axis.
    pub fn normalize(&self, value: f64) -> f32 {
        ((value - self.range[0]) / (self.range[1] - self.range[0])) as f32
    }

    /// Formats `value` as the nearest category's name, or as a number with a precision derived from the range.
    pub fn format_value(&self, value: f64) -> String {
        match self
            .category_names
            .get((value + 0.5) as usize)
            .or(self.category_names.last())
        {
            Some(name) => name.clone(),
            None => format_with_scale(value, self.range[1] - self.range[0]),
        }
    }
}

/// An axis with each row's value on it.
struct Coordinates<T> {
    axis: Axis,
    values: Vec<T>,
}

impl Coordinates<f64> {
    /// A missing number is drawn at the mean. Categorical values are jittered, and missing ones get their own level.
    fn from_column(FeatureColumn { name, values, unit }: &FeatureColumn, rng: &mut Rng) -> Self {
        match values {
            ColumnData::Numeric(numbers) => {
                let scale = Scale::fit(numbers);
                Self {
                    axis: Axis::from_values(unit.format_title(name), numbers, scale),
                    values: numbers
                        .iter()
                        .map(|&value| if value.is_nan() { scale.mean } else { value })
                        .collect(),
                }
            }
            ColumnData::Categorical(categorical) => {
                let mut names = categorical.levels.clone();
                if categorical.codes.contains(&MISSING) {
                    names.push("missing".to_owned());
                }
                let missing_code = categorical.levels.len() as u16;
                let values = categorical.codes.iter().map(|&code| {
                    f64::from(code.min(missing_code)) + rng.sample_uniform_range(-LEVEL_JITTER, LEVEL_JITTER)
                });
                Self {
                    axis: Axis::from_categories(name.clone(), names),
                    values: values.collect(),
                }
            }
        }
    }

    /// Random values, which separate the rows of a one-feature table.
    fn from_jitter(row_count: usize, rng: &mut Rng) -> Self {
        Self {
            axis: Axis::from_categories("spread at random".to_owned(), vec![String::new()]),
            values: (0..row_count)
                .map(|_| rng.sample_uniform_range(-SINGLE_FEATURE_JITTER, SINGLE_FEATURE_JITTER))
                .collect(),
        }
    }
}

impl Coordinates<f32> {
    fn from_principal_component(opened: &Opened, component: usize, values: Vec<f32>) -> Self {
        let percent = 100.0 * opened.pca.explained_variance_ratio[component];
        let title = format!("component {} ({percent:.0}% of variance)", component + 1);
        let sample_rows = sample_systematically(values.len(), SCALE_SAMPLE_SIZE);
        let sample = Vec::from_iter(sample_rows.map(|row| f64::from(values[row])));
        Self {
            axis: Axis::from_values(title, &values, Scale::fit(&sample)),
            values,
        }
    }
}

/// Two axes, and each row's position on them.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Projection {
    /// The x axis and the y axis.
    pub axes: [Axis; 2],
    /// Each row's normalized position, from 0 to 1.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub points: Vec<[f32; 2]>,
}

impl Projection {
    fn new<T: Copy + Into<f64>>(x: Coordinates<T>, y: Coordinates<T>) -> Self {
        let to_position = |axis: &Axis, value: T| axis.normalize(value.into()).clamp(MIN_POSITION, MAX_POSITION);
        let values = x.values.iter().zip(&y.values);
        let points = values.map(|(&x_value, &y_value)| [to_position(&x.axis, x_value), to_position(&y.axis, y_value)]);
        Self {
            points: points.collect(),
            axes: [x.axis, y.axis],
        }
    }

    /// Plots `x_column` against `y_column`, or against jitter if that is `None`.
    pub(super) fn from_columns(x_column: &FeatureColumn, y_column: Option<&FeatureColumn>) -> Self {
        let mut rng = Seed::new(0).to_rng();
        let x = Coordinates::from_column(x_column, &mut rng);
        let y = match y_column {
            Some(column) => Coordinates::from_column(column, &mut rng),
            None => Coordinates::from_jitter(x.values.len(), &mut rng),
        };
        Self::new(x, y)
    }

    /// Plots the feature columns if there are at most two, and the first two principal components otherwise.
    pub(super) fn from_table(opened: &Opened) -> Self {
        let Opened { data, encoder, pca, .. } = opened;
        if !uses_pca(opened) {
            return Self::from_columns(&data.columns[0], data.columns.get(1));
        }
        let [x_values, y_values] = encoder.project(data, &pca.mean, &pca.components);
        Self::new(
            Coordinates::from_principal_component(opened, 0, x_values),
            Coordinates::from_principal_component(opened, 1, y_values),
        )
    }
}

fn uses_pca(opened: &Opened) -> bool {
    opened.data.columns.len() > 2
}

/// Converts between encoded feature vectors and positions in [`Projection::from_table`].
pub(super) struct PlaneTransform {
    axes: [Axis; 2],
}

impl PlaneTransform {
    pub fn new(opened: &Opened) -> Self {
        Self {
            axes: Projection::from_table(opened).axes,
        }
    }

    /// Returns the normalized position of `features`. A mixture of levels lies at their weighted mean.
    pub fn project(&self, opened: &Opened, features: &[f32]) -> [f32; 2] {
        let mut values = [0.0; 2];
        if uses_pca(opened) {
            values = opened.pca.project(features).map(f64::from);
        } else {
            let scaled = features.iter().zip(&opened.encoder.scales);
            let mut unscaled = scaled.map(|(&value, scale)| scale.unstandardize(value));
            for (value, column) in values.iter_mut().zip(&opened.data.columns) {
                *value = match &column.values {
                    ColumnData::Numeric(_) => unscaled.next().unwrap_or(0.0),
                    ColumnData::Categorical(categorical) => {
                        let level_weights = (0..categorical.levels.len()).zip(&mut unscaled);
                        level_weights.map(|(level, weight)| level as f64 * weight).sum()
                    }
                };
            }
        }
        std::array::from_fn(|axis| self.axes[axis].normalize(values[axis]).clamp(0.0, 1.0))
    }

    /// Returns the feature vector in the plotted plane at the normalized `position`.
    pub fn unproject(&self, opened: &Opened, position: [f32; 2]) -> Vec<f32> {
        let values: [f64; 2] = std::array::from_fn(|axis| self.axes[axis].denormalize(position[axis]));
        if uses_pca(opened) {
            let mut features = opened.pca.mean.clone();
            for (component, value) in opened.pca.components.iter().zip(values) {
                add_scaled(&mut features, component, value as f32);
            }
            return features;
        }
        let mut unscaled = Vec::new();
        for (column, value) in opened.data.columns.iter().zip(values) {
            match &column.values {
                ColumnData::Numeric(_) => unscaled.push(value),
                ColumnData::Categorical(categorical) => {
                    let nearest_level = (value + 0.5) as usize;
                    unscaled.extend((0..categorical.levels.len()).map(|level| f64::from(level == nearest_level)));
                }
            }
        }
        unscaled
            .into_iter()
            .zip(&opened.encoder.scales)
            .map(|(value, scale)| scale.standardize(value))
            .collect()
    }
}

/// Replaces the rows of `column` with `axis_values`. A categorical column takes the nearest level, or is missing beyond the
/// last.
pub(super) fn set_axis_values(column: &mut ColumnData, axis_values: impl Iterator<Item = f64>) {
    match column {
        ColumnData::Numeric(numbers) => *numbers = axis_values.collect(),
        ColumnData::Categorical(categorical) => {
            let level_count = categorical.levels.len();
            let codes = axis_values.map(|value| (value + 0.5) as u16);
            categorical.codes = codes
                .map(|code| if usize::from(code) < level_count { code } else { MISSING })
                .collect();
        }
    }
}
