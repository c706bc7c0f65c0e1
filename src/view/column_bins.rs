//! The bars of a column's histogram, which column cards and selection descriptions share.

use crate::dataset::{ColumnData, MISSING, Role};
use crate::experiment::Opened;
use crate::math::{find_true_indices, sample_systematically};

/// The number of rows from which a histogram is counted.
const SAMPLE_SIZE: usize = 5000;
const BIN_COUNT: usize = 16;
/// An integer column with a smaller range gets one bin for each integer.
const MAX_INTEGER_RANGE: f64 = 24.0;
/// The number of bars that fit on a column card. Further levels are not shown.
const MAX_BAR_COUNT: usize = 26;

/// Assigns the rows of one column to bars.
pub enum ColumnBins<'a> {
    /// An ignored column or a group column.
    Empty,
    /// One bar for each level or class.
    Levels {
        /// The level of each row.
        codes: &'a [u16],
        /// The number of levels.
        level_count: usize,
    },
    /// Bars of equal width.
    Intervals {
        /// The value of each row.
        values: &'a [f64],
        /// The range of `values`.
        min_max: [f64; 2],
        /// The number of bars.
        bin_count: usize,
    },
}

impl<'a> ColumnBins<'a> {
    /// Returns the bins of each column of the table. `labels` has the class of each row.
    pub fn list_for_table(opened: &'a Opened, labels: &'a [u16]) -> Vec<Self> {
        let mut features = opened.data.columns.iter().map(|column| &column.values);
        let mut column_stats = opened.encoder.column_stats.iter();
        let bins = opened.schema.roles.iter().map(|role| match role {
            Role::Label => Self::Levels {
                codes: labels,
                level_count: opened.data.classes.len(),
            },
            Role::Group | Role::Ignored => Self::Empty,
            Role::Number | Role::Category => {
                match features.next().expect("the dataset has a column for each feature role") {
                    ColumnData::Categorical(column) => Self::Levels {
                        codes: &column.codes,
                        level_count: column.levels.len(),
                    },
                    ColumnData::Numeric(values) => {
                        let stats = column_stats
                            .next()
                            .expect("the encoder has statistics for each numeric column");
                        Self::from_numbers(values, stats.min_max)
                    }
                }
            }
        });
        bins.collect()
    }

    fn from_numbers(values: &'a [f64], [min, max]: [f64; 2]) -> Self {
        let mut sample = sample_systematically(values.len(), SAMPLE_SIZE).map(|row| values[row]);
        let has_few_integers =
            max - min < MAX_INTEGER_RANGE && sample.all(|value| value.is_nan() || value.fract() == 0.0);
        let bin_count = if has_few_integers {
            (max - min) as usize + 1
        } else {
            BIN_COUNT
        };
        Self::Intervals {
            values,
            min_max: [min, max],
            bin_count,
        }
    }

    fn bar_count(&self) -> usize {
        match *self {
            Self::Empty => 0,
            Self::Levels { level_count, .. } => level_count.min(MAX_BAR_COUNT),
            Self::Intervals { bin_count, .. } => bin_count,
        }
    }

    /// Returns `None` if the value of `row` is missing or has no bar.
    fn find_bar(&self, row: usize) -> Option<usize> {
        match *self {
            Self::Levels { codes, .. } if codes[row] != MISSING => {
                Some(usize::from(codes[row])).filter(|&bar| bar < MAX_BAR_COUNT)
            }
            Self::Intervals {
                values,
                min_max: [min, max],
                bin_count,
            } if !values[row].is_nan() => {
                Some((((values[row] - min) / (max - min) * bin_count as f64) as usize).min(bin_count - 1))
            }
            _ => None,
        }
    }

    /// Returns the rows in `bar`, out of `row_count`.
    pub fn find_rows(&self, bar: usize, row_count: usize) -> Vec<usize> {
        find_true_indices((0..row_count).map(|row| self.find_bar(row) == Some(bar)))
    }

    /// Returns the fraction of `rows` in each bar, estimated from a sample.
    pub(super) fn compute_fractions(&self, rows: &[usize]) -> Vec<f32> {
        let sample = sample_systematically(rows.len(), SAMPLE_SIZE);
        let weight = 1.0 / sample.len() as f32;
        let mut fractions = vec![0.0; self.bar_count()];
        for bar in sample.filter_map(|index| self.find_bar(rows[index])) {
            fractions[bar] += weight;
        }
        fractions
    }
}
