//! Tells copied rows from rows that are equal by chance.

use std::hash::Hash;

use foldhash::HashMap;

use super::columns::Dataset;
use crate::math::{find_true_indices, gather, sample_systematically};

/// Equal rows are copies if fewer than this many rows would have their values, were the columns independent.
const MAX_CHANCE_COUNT: f64 = 0.05;
/// Features that occur more than this many times as often as the median distinct row are a common pattern, such as all zeros.
const MAX_RELATIVE_MULTIPLICITY: usize = 10;
/// The number of distinct rows from which the frequencies of values are estimated.
const MAX_FREQUENCY_ROWS: usize = 5000;

/// The rows of a dataset without their copies.
pub struct Originals {
    /// The rows that are not copies of an earlier row, in ascending order.
    pub rows: Vec<usize>,
    /// For each row of the dataset, the index in `rows` of its original.
    pub index_of_row: Vec<usize>,
}

impl Originals {
    /// A row is a copy if it equals an earlier row in all features and the label, and its features are not a common pattern.
    pub fn find(data: &Dataset) -> Self {
        let row_hashes = data.hash_rows();
        let first_equal_rows = find_first_occurrences(row_hashes.iter().zip(&data.labels));
        let has_rare_pattern = find_rare_patterns(data, &find_first_occurrences(row_hashes.iter()));
        let mut rows = Vec::new();
        let mut index_of_row = Vec::with_capacity(data.row_count());
        for row in 0..data.row_count() {
            if first_equal_rows[row] != row && has_rare_pattern[row] {
                index_of_row.push(index_of_row[first_equal_rows[row]]);
            } else {
                index_of_row.push(rows.len());
                rows.push(row);
            }
        }
        Self { rows, index_of_row }
    }
}

/// Returns, for each row, the first row with the same features if those are a rare pattern, and otherwise the row itself.
pub fn find_copied_features(data: &Dataset) -> Vec<usize> {
    let first_equal_rows = find_first_occurrences(data.hash_rows().into_iter());
    let has_rare_pattern = find_rare_patterns(data, &first_equal_rows);
    (0..data.row_count())
        .map(|row| {
            if has_rare_pattern[row] {
                first_equal_rows[row]
            } else {
                row
            }
        })
        .collect()
}

/// Returns, for each of `keys`, the index of its first occurrence.
fn find_first_occurrences<K: Hash + Eq>(keys: impl ExactSizeIterator<Item = K>) -> Vec<usize> {
    let mut first_index_of_key = HashMap::default();
    first_index_of_key.reserve(keys.len());
    keys.enumerate()
        .map(|(index, key)| *first_index_of_key.entry(key).or_insert(index))
        .collect()
}

/// Returns whether each row's features are repeated, yet neither by chance nor as a common pattern.
fn find_rare_patterns(data: &Dataset, first_equal_rows: &[usize]) -> Vec<bool> {
    let mut multiplicities = vec![0; data.row_count()];
    for &row in first_equal_rows {
        multiplicities[row] += 1;
    }
    let distinct_rows = find_true_indices(multiplicities.iter().map(|&count| count > 0));
    let repeated_rows = find_true_indices(multiplicities.iter().map(|&count| count > 1));
    let mut is_rare = vec![false; data.row_count()];
    if repeated_rows.is_empty() {
        return is_rare;
    }
    let mut distinct_multiplicities = gather(&multiplicities, &distinct_rows);
    let (_, &mut median_multiplicity, _) = distinct_multiplicities.select_nth_unstable(distinct_rows.len() / 2);
    let chance_counts = estimate_chance_counts(data, &distinct_rows, &repeated_rows);
    for (row, chance_count) in repeated_rows.into_iter().zip(chance_counts) {
        let is_common = multiplicities[row] > MAX_RELATIVE_MULTIPLICITY * median_multiplicity;
        is_rare[row] = chance_count < MAX_CHANCE_COUNT && !is_common;
    }
    gather(&is_rare, first_equal_rows)
}

/// Returns, for each of `rows`, how many of `distinct_rows` would have its values if the columns were independent.
fn estimate_chance_counts(data: &Dataset, distinct_rows: &[usize], rows: &[usize]) -> Vec<f64> {
    let mut chance_counts = vec![distinct_rows.len() as f64; rows.len()];

    let sample = sample_systematically(distinct_rows.len(), MAX_FREQUENCY_ROWS).map(|index| distinct_rows[index]);
    for column in &data.columns {
        let mut value_counts: HashMap<u64, f64> = HashMap::default();
        for row in sample.clone() {
            *value_counts.entry(column.values.to_canonical_bits(row)).or_default() += 1.0;
        }
        for (chance_count, &row) in chance_counts.iter_mut().zip(rows) {
            let value_count = value_counts.get(&column.values.to_canonical_bits(row)).unwrap_or(&1.0);
            *chance_count *= value_count / sample.len() as f64;
        }
    }
    chance_counts
}
