//! The typed feature columns and labels on which models are trained.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::category::{CategoricalColumn, MISSING};
use super::copies::find_copied_features;
use super::unit::Unit;
use crate::math::random::Seed;
use crate::math::{ColumnStats, find_true_indices, gather};

/// The values of a feature column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ColumnData {
    /// One number per row; NaN if it is missing.
    Numeric(Vec<f64>),
    /// One level per row.
    Categorical(CategoricalColumn),
}

impl ColumnData {
    /// The number of rows.
    pub fn row_count(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len(),
            Self::Categorical(column) => column.codes.len(),
        }
    }

    /// Whether the value of `row` is missing.
    pub fn is_missing(&self, row: usize) -> bool {
        match self {
            Self::Numeric(values) => values[row].is_nan(),
            Self::Categorical(column) => column.codes[row] == MISSING,
        }
    }

    /// Marks the value of `row` as missing.
    pub fn set_missing(&mut self, row: usize) {
        match self {
            Self::Numeric(values) => values[row] = f64::NAN,
            Self::Categorical(column) => column.codes[row] = MISSING,
        }
    }

    /// Counts the missing values.
    pub fn count_missing(&self) -> usize {
        match self {
            Self::Numeric(values) => values.len() - ColumnStats::from_values(values).count,
            Self::Categorical(column) => column.codes.iter().filter(|&&code| code == MISSING).count(),
        }
    }

    /// Returns a copy with only `rows`, in that order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        match self {
            Self::Numeric(values) => Self::Numeric(gather(values, rows)),
            Self::Categorical(column) => Self::Categorical(CategoricalColumn {
                levels: column.levels.clone(),
                codes: gather(&column.codes, rows),
            }),
        }
    }

    /// Whether the column has at most one distinct value. A missing value counts as a value only in a categorical
    /// column.
    pub(super) fn is_constant(&self) -> bool {
        match self {
            Self::Numeric(values) => are_all_equal(values.iter().filter(|value| !value.is_nan())),
            Self::Categorical(column) => are_all_equal(column.codes.iter()),
        }
    }

    /// Returns a bit pattern of the value of `row` that is equal for equal values, including all NaNs and both zeros.
    pub(crate) fn to_canonical_bits(&self, row: usize) -> u64 {
        match self {
            Self::Numeric(values) if values[row].is_nan() => u64::MAX,
            Self::Numeric(values) => (values[row] + 0.0).to_bits(),
            Self::Categorical(column) => column.codes[row].into(),
        }
    }
}

/// A named feature column.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeatureColumn {
    /// The name of the column in the table.
    pub name: String,
    /// One value per row.
    pub values: ColumnData,
    /// The unit of numeric values.
    pub unit: Unit,
}

/// The features, labels and groups of a table's rows.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dataset {
    /// The feature columns; at least one.
    pub columns: Vec<FeatureColumn>,
    /// The class names; empty if the table has no label column.
    pub classes: Vec<String>,
    /// For each row, an index into `classes` or [`MISSING`].
    pub labels: Vec<u16>,
    /// The group ID of each row; empty if the table has no group column.
    pub groups: Vec<u32>,
}

impl Dataset {
    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.labels.len()
    }

    /// The values of each feature column.
    pub fn column_data(&self) -> Vec<&ColumnData> {
        self.columns.iter().map(|column| &column.values).collect()
    }

    /// Returns the indices of the rows that have a label.
    pub fn find_labeled_rows(&self) -> Vec<usize> {
        find_true_indices(self.labels.iter().map(|&label| label != MISSING))
    }

    /// Returns a copy with only `rows`, in that order.
    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let columns = self
            .columns
            .iter()
            .map(|column| FeatureColumn {
                name: column.name.clone(),
                values: column.values.select_rows(rows),
                unit: column.unit.clone(),
            })
            .collect();
        Self {
            columns,
            classes: self.classes.clone(),
            labels: gather(&self.labels, rows),
            groups: if self.groups.is_empty() {
                Vec::new()
            } else {
                gather(&self.groups, rows)
            },
        }
    }

    /// Returns a hash of the features of each row.
    pub(super) fn hash_rows(&self) -> Vec<u64> {
        let mut row_hashes = vec![0_u64; self.row_count()];
        for column in &self.columns {
            for (row, hash) in row_hashes.iter_mut().enumerate() {
                *hash = xxh3_64_with_seed(&column.values.to_canonical_bits(row).to_le_bytes(), *hash);
            }
        }
        row_hashes
    }

    /// Returns an ID for each row such that rows with equal IDs must be in the same fold. Copies and rows of the
    /// same group are connected; the ID is the smallest row index in the connected component.
    pub fn compute_split_groups(&self) -> Vec<u32> {
        let row_count = self.row_count() as u32;
        let mut components = UnionFind::new(row_count);
        components.merge_equal_keys(find_copied_features(self).into_iter().map(|row| row as u64));
        components.merge_equal_keys(self.groups.iter().map(|&group| group.into()));
        (0..row_count).map(|row| components.find_root(row)).collect()
    }

    /// Assigns a different, uniformly random class to `fraction` of the labeled rows. Returns those rows in ascending
    /// order.
    pub fn flip_labels(&mut self, fraction: f64, seed: Seed) -> Vec<usize> {
        let mut rng = seed.to_rng();
        let labeled_rows = self.find_labeled_rows();
        let flip_count = (fraction * labeled_rows.len() as f64).round() as usize;
        let mut flipped_rows = rng.sample_without_replacement(labeled_rows, flip_count);
        flipped_rows.sort_unstable();
        let class_count = self.classes.len();
        for &row in &flipped_rows {
            let class_offset = 1 + rng.sample_uniform_index(class_count - 1);
            self.labels[row] = ((usize::from(self.labels[row]) + class_offset) % class_count) as u16;
        }
        flipped_rows
    }
}

fn are_all_equal<T: PartialEq>(mut values: impl Iterator<Item = T>) -> bool {
    values.next().is_none_or(|first| values.all(|value| value == first))
}

/// Disjoint sets of rows, each rooted at its smallest row index.
struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    fn new(row_count: u32) -> Self {
        Self {
            parents: (0..row_count).collect(),
        }
    }

    /// Returns the root of the set of `row`, with path halving.
    fn find_root(&mut self, mut row: u32) -> u32 {
        while self.parents[row as usize] != row {
            let grandparent = self.parents[self.parents[row as usize] as usize];
            self.parents[row as usize] = grandparent;
            row = grandparent;
        }
        row
    }

    /// Merges the sets of all rows with equal keys. `row_keys` has one key per row.
    fn merge_equal_keys(&mut self, row_keys: impl IntoIterator<Item = u64>) {
        let mut keyed_rows: Vec<(u64, u32)> = row_keys.into_iter().zip(0..).collect();
        keyed_rows.sort_unstable();
        for &[(key, row), (next_key, next_row)] in keyed_rows.array_windows() {
            if key == next_key {
                let root = self.find_root(row);
                let next_root = self.find_root(next_row);
                self.parents[root.max(next_root) as usize] = root.min(next_root);
            }
        }
    }
}
