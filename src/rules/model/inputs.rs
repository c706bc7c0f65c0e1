//! A network's input columns, and batches of rows in the layout that its nodes evaluate.

use serde::{Deserialize, Serialize};

use crate::dataset::{CategoricalColumn, ColumnData, FeatureColumn, MISSING, Scale, Unit};
use crate::math::sample_systematically;
use crate::math::simd::{F32x4, pack_lanes};

/// Number of rows in one SIMD chunk.
pub(super) const LANE_COUNT: usize = 4;
/// Maximum number of values from which a column's median is estimated.
const MAX_MEDIAN_SAMPLE_SIZE: usize = 20_000;

/// The name and training statistics of an input column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// The column's name.
    pub name: String,
    /// Whether any training row had a missing value in this column.
    #[serde(rename = "has_gaps")]
    pub has_missing: bool,
    /// Whether the training values are 0 and 1 only.
    #[serde(default)]
    pub is_binary: bool,
    /// The unit of a numeric column.
    #[serde(default)]
    pub unit: Unit,
    /// The column's type and values.
    pub domain: Domain,
}

/// The values that an input takes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Domain {
    /// A numeric input.
    Number {
        /// Standardizes the values for smooth nodes.
        scale: Scale,
        /// Replaces a missing value, unless a condition specifies whether missing values match.
        median: f64,
        /// The minimum and maximum in the training rows.
        range: [f64; 2],
    },
    /// A categorical input with these levels. Any other value is treated as missing.
    Category(Vec<String>),
}

impl Input {
    /// Computes the statistics of a training column.
    pub fn fit(column: &FeatureColumn) -> Self {
        let domain = match &column.values {
            ColumnData::Categorical(categorical) => Domain::Category(categorical.levels.clone()),
            ColumnData::Numeric(values) => fit_numeric_domain(values),
        };
        Self {
            name: column.name.clone(),
            unit: column.unit.clone(),
            has_missing: column.values.count_missing() > 0,
            is_binary: matches!(&column.values, ColumnData::Numeric(values) if values.iter().all(|value| value.is_nan() || [0.0, 1.0].contains(value))),
            domain,
        }
    }

    /// The levels of a categorical input; empty for a numeric input.
    pub fn levels(&self) -> &[String] {
        match &self.domain {
            Domain::Category(levels) => levels,
            Domain::Number { .. } => &[],
        }
    }

    /// Returns a column of this input's type with `row_count` missing values.
    pub fn create_missing_column(&self, row_count: usize) -> ColumnData {
        match &self.domain {
            Domain::Number { .. } => ColumnData::Numeric(vec![f64::NAN; row_count]),
            Domain::Category(levels) => ColumnData::Categorical(CategoricalColumn {
                levels: levels.clone(),
                codes: vec![MISSING; row_count],
            }),
        }
    }
}

fn fit_numeric_domain(values: &[f64]) -> Domain {
    let observed_values: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let median = estimate_median(&observed_values);
    let range = observed_values
        .iter()
        .fold([median; 2], |[min, max], &value| [min.min(value), max.max(value)]);
    Domain::Number {
        scale: Scale::fit(values),
        median,
        range,
    }
}

/// Returns the upper median of a systematic sample of `values`, or zero if `values` is empty.
fn estimate_median(values: &[f64]) -> f64 {
    if values.is_empty() {
        return 0.0;
    }
    let mut sample: Vec<f64> = sample_systematically(values.len(), MAX_MEDIAN_SAMPLE_SIZE)
        .map(|index| values[index])
        .collect();
    let median_index = sample.len() / 2;
    *sample.select_nth_unstable_by(median_index, f64::total_cmp).1
}

/// The values of one input in a batch.
#[derive(Clone, Debug)]
pub(crate) enum InputColumn {
    Number {
        /// In the column's own units; NaN if missing.
        raw: Vec<f64>,
        median: f64,
        /// Standardized, with missing values replaced by `median`.
        standardized: Vec<F32x4>,
    },
    Category {
        /// Each row's level index. The code after the last level denotes a missing value.
        codes: Vec<u16>,
        /// The number of levels plus one.
        count: usize,
    },
}

impl InputColumn {
    /// # Panics
    ///
    /// If the type of `column` differs from that of `input.domain`.
    pub fn new(input: &Input, column: ColumnData) -> Self {
        match (&input.domain, column) {
            (&Domain::Number { scale, median, .. }, ColumnData::Numeric(raw)) => {
                let imputed_values = raw.iter().map(|&value| if value.is_nan() { median } else { value });
                let standardized = pack_lanes(imputed_values.map(|value| scale.standardize(value)), 0.0);
                Self::Number {
                    raw,
                    median,
                    standardized,
                }
            }
            (Domain::Category(levels), ColumnData::Categorical(categorical)) => {
                let missing_code = levels.len() as u16;
                Self::Category {
                    codes: categorical.codes.iter().map(|&code| code.min(missing_code)).collect(),
                    count: levels.len() + 1,
                }
            }
            _ => unreachable!("the column type must match the domain of input {}", input.name),
        }
    }

    /// The standardized values; empty for a categorical input.
    pub fn standardized(&self) -> &[F32x4] {
        match self {
            Self::Number { standardized, .. } => standardized,
            Self::Category { .. } => &[],
        }
    }

    /// The level codes; empty for a numeric input.
    pub fn codes(&self) -> &[u16] {
        match self {
            Self::Category { codes, .. } => codes,
            Self::Number { .. } => &[],
        }
    }
}

/// Rows to evaluate a network on, with one column for each input.
#[derive(Clone, Debug)]
pub(crate) struct InputBatch {
    pub columns: Vec<InputColumn>,
    pub row_count: usize,
}

impl InputBatch {
    /// Selects `rows` of `columns`, which has one column for each of `inputs`.
    pub fn new(inputs: &[Input], columns: &[&ColumnData], rows: &[usize]) -> Self {
        Self::from_used_inputs(inputs, columns, rows, |_| true)
    }

    /// Like [`Self::new`], but leaves a column empty unless `is_input_used` is true for its index.
    pub(super) fn from_used_inputs(
        inputs: &[Input],
        columns: &[&ColumnData],
        rows: &[usize],
        is_input_used: impl Fn(usize) -> bool,
    ) -> Self {
        let columns = inputs.iter().zip(columns).enumerate().map(|(index, (input, column))| {
            let selected_rows = if is_input_used(index) { rows } else { &[] };
            InputColumn::new(input, column.select_rows(selected_rows))
        });
        Self {
            columns: columns.collect(),
            row_count: rows.len(),
        }
    }

    /// The number of SIMD chunks, of which the last may be padded.
    pub fn chunk_count(&self) -> usize {
        self.row_count.div_ceil(LANE_COUNT)
    }
}
