//! Finds copied rows, as opposed to rows that are equal by chance.

use foldhash::{HashMap, HashSet};

use super::finding::Finding;
use crate::dataset::{ColumnData, Dataset, MISSING, find_copied_features};
use crate::math::{find_true_indices, sample_systematically, sort_by_f64_key};

/// If more than this fraction of the repeated patterns have a near match, the table's repeats are mostly chance.
const MAX_NEAR_MATCH_FRACTION: f64 = 0.5;
/// A value is common if this fraction of [`SAMPLE_SIZE`] sampled rows have it.
const MIN_COMMON_FRACTION: f64 = 0.01;
const SAMPLE_SIZE: usize = 2000;
/// Odd multiplier that spreads the bits of a value over its hash.
const HASH_MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Returns the copies, and the copies with conflicting labels, if there are any.
pub(super) fn find_duplicates(data: &Dataset) -> Vec<Finding> {
    let original_of_row = find_copied_features(data);
    let mut is_repeated = vec![false; data.row_count()];
    for (row, &original) in original_of_row.iter().enumerate() {
        is_repeated[original] |= original != row;
    }
    let is_copied = exclude_chance_repeats(data, is_repeated);
    let mut rows_by_original: Vec<usize> =
        find_true_indices(original_of_row.iter().map(|&original| is_copied[original]));
    sort_by_f64_key(&mut rows_by_original, |&row| original_of_row[row] as f64);

    let mut copies = Vec::new();
    let mut originals = Vec::new();
    let mut conflicting_rows = Vec::new();
    for group in rows_by_original.chunk_by(|&left, &right| original_of_row[left] == original_of_row[right]) {
        // A labeled row is the one to keep.
        let original = *group
            .iter()
            .find(|&&row| data.labels[row] != MISSING)
            .unwrap_or(&group[0]);
        if group
            .iter()
            .all(|&row| [data.labels[original], MISSING].contains(&data.labels[row]))
        {
            originals.resize(originals.len() + group.len() - 1, original);
            copies.extend(group.iter().filter(|&&row| row != original));
        } else {
            conflicting_rows.extend(group);
        }
    }
    let mut findings = Vec::new();
    if !conflicting_rows.is_empty() {
        findings.push(Finding::ConflictingDuplicates { rows: conflicting_rows });
    }
    if !copies.is_empty() {
        findings.push(Finding::Duplicates { copies, originals });
    }
    findings
}

/// Clears `is_repeated` for each row that another row matches in all features but one with a common value. Where rows
/// come that close by chance, they also coincide by chance; the test of independent columns misses this if the columns are correlated.
fn exclude_chance_repeats(data: &Dataset, mut is_repeated: Vec<bool>) -> Vec<bool> {
    let repeated_rows = find_true_indices(is_repeated.iter().copied());
    if repeated_rows.is_empty() {
        return is_repeated;
    }
    // The hashes are sums, so that one feature can be left out by subtraction.
    let mut row_hashes = vec![0_u64; data.row_count()];
    for (feature, column) in data.columns.iter().enumerate() {
        for (row, hash) in row_hashes.iter_mut().enumerate() {
            *hash = hash.wrapping_add(hash_cell(&column.values, feature, row));
        }
    }
    for (feature, column) in data.columns.iter().enumerate() {
        let hash_other_features = |row: usize| row_hashes[row].wrapping_sub(hash_cell(&column.values, feature, row));
        let mut repeated_row_of_hash = HashMap::default();
        let common_values = find_common_values(&column.values);
        for &row in repeated_rows
            .iter()
            .filter(|&&row| common_values.contains(&column.values.to_canonical_bits(row)))
        {
            repeated_row_of_hash.insert(hash_other_features(row), row);
        }
        for row in 0..data.row_count() {
            if let Some(&repeated_row) = repeated_row_of_hash.get(&hash_other_features(row))
                && row_hashes[repeated_row] != row_hashes[row]
            {
                is_repeated[repeated_row] = false;
                is_repeated[row] = false;
            }
        }
    }
    let near_match_count = repeated_rows.iter().filter(|&&row| !is_repeated[row]).count();
    if near_match_count as f64 > MAX_NEAR_MATCH_FRACTION * repeated_rows.len() as f64
        && has_only_discrete_features(data)
    {
        is_repeated.fill(false);
    }
    is_repeated
}

/// Returns the canonical bits of the values that at least [`MIN_COMMON_FRACTION`] of the rows have.
fn find_common_values(values: &ColumnData) -> HashSet<u64> {
    let sample = sample_systematically(values.row_count(), SAMPLE_SIZE);
    let min_count = MIN_COMMON_FRACTION * sample.len() as f64;
    let mut counts: HashMap<u64, f64> = HashMap::default();
    for row in sample {
        *counts.entry(values.to_canonical_bits(row)).or_default() += 1.0;
    }
    counts
        .into_iter()
        .filter(|&(_, count)| count >= min_count)
        .map(|(bits, _)| bits)
        .collect()
}

fn hash_cell(values: &ColumnData, feature: usize, row: usize) -> u64 {
    let seed = (feature as u64 + 1).wrapping_mul(HASH_MULTIPLIER);
    let product = u128::from(values.to_canonical_bits(row) ^ seed) * u128::from(HASH_MULTIPLIER);
    ((product >> u64::BITS) as u64 ^ product as u64).wrapping_mul(seed | 1)
}

fn has_only_discrete_features(data: &Dataset) -> bool {
    data.columns.iter().all(|column| match &column.values {
        ColumnData::Numeric(values) => values.iter().all(|value| value.is_nan() || value.fract() == 0.0),
        ColumnData::Categorical(_) => true,
    })
}
