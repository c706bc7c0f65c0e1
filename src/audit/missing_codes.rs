//! Finds values that stand for "missing", such as -999, or 99 on a scale of 1 to 5.

use super::finding::Finding;
use crate::math::{find_min_max, find_true_indices, sample_systematically, sort_by_f64_key};

/// Customary sentinel values.
const NUMERIC_CODES: [f64; 26] = [
    -999_999.0, -99_999.0, -9999.0, -999.9, -999.0, -99.9, -99.0, -88.0, -9.0, -8.0, -1.0, 999_999.0, 99_999.0, 9999.0,
    999.9, 999.0, 998.0, 888.0, 777.0, 99.0, 98.0, 97.0, 88.0, 77.0, 9.0, 0.0,
];
/// Lowercase levels that denote a missing value.
const LEVEL_CODES: [&str; 10] = [
    "na", "n/a", "nan", "null", "missing", "-9999", "-999", "-99", "999", "9999",
];
/// A code lies at least this fraction of the range of the other values outside it.
const MIN_RELATIVE_GAP: f64 = 0.75;
/// The same for zero in a column of positive measurements, in which at most [`MAX_ZERO_FRACTION`] of the values are zero.
const MIN_RELATIVE_ZERO_GAP: f64 = 0.2;
const MAX_ZERO_FRACTION: f64 = 0.1;
/// The number of other distinct values from which a column is a scale, and from which it is a measurement.
const MIN_SCALE_LEVELS: usize = 3;
const MIN_MEASUREMENT_LEVELS: usize = 20;
/// The number of rows in which distinct values are counted.
const SAMPLE_SIZE: usize = 2000;
/// The maximum number of codes at one end of a range, as in 97, 98 and 99.
const MAX_CODE_COUNT: usize = 3;

/// Returns the codes among `values`, whose range is `min_max`.
pub(super) fn find_in_numbers(values: &[f64], min_max: [f64; 2]) -> Vec<f64> {
    let mut codes = Vec::new();
    for (side, extreme) in min_max.into_iter().enumerate() {
        let mut candidates = Vec::new();
        let mut next_extreme = extreme;
        while NUMERIC_CODES.contains(&next_extreme) && candidates.len() < MAX_CODE_COUNT {
            candidates.push(next_extreme);
            let is_other = |value: &f64| !codes.contains(value) && !candidates.contains(value);
            let other_range = find_min_max(values.iter().copied().filter(is_other));
            if is_code(next_extreme, values, other_range) {
                codes.append(&mut candidates);
            }
            next_extreme = other_range[side];
        }
    }
    codes
}

/// Whether `candidate` lies apart from the other `values`, which range from `min` to `max`.
fn is_code(candidate: f64, values: &[f64], [min, max]: [f64; 2]) -> bool {
    let sample = sample_systematically(values.len(), SAMPLE_SIZE).map(|row| values[row]);
    let mut levels = Vec::from_iter(sample.filter(|value| (min..=max).contains(value)));
    sort_by_f64_key(&mut levels, |&value| value);
    levels.dedup();
    let relative_gap = (candidate - max).max(min - candidate) / (max - min);
    let count = values.iter().filter(|&&value| value == candidate).count();
    if candidate == 0.0 {
        let is_rare = (count as f64) < MAX_ZERO_FRACTION * values.len() as f64;
        return min > 0.0
            && count > 1
            && is_rare
            && levels.len() >= MIN_MEASUREMENT_LEVELS
            && relative_gap >= MIN_RELATIVE_ZERO_GAP;
    }
    let is_only_negative = candidate < 0.0 && min >= 0.0 && count > 1 && levels.len() > MIN_SCALE_LEVELS;
    is_only_negative || (levels.len() >= MIN_SCALE_LEVELS - 1 && relative_gap >= MIN_RELATIVE_GAP && candidate != -1.0)
}

pub(super) fn create_finding(feature: usize, values: &[f64], code: f64) -> Finding {
    Finding::MissingCode {
        feature: Some(feature),
        rows: find_true_indices(values.iter().map(|&value| value == code)),
    }
}

/// Returns a finding for each of `levels` that is a code. `codes` has the level of each row.
pub(super) fn find_in_levels(feature: Option<usize>, levels: &[String], codes: &[u16]) -> Vec<Finding> {
    let missing_levels = find_true_indices(
        levels
            .iter()
            .map(|level| LEVEL_CODES.contains(&level.to_lowercase().as_str())),
    );
    let findings = missing_levels.into_iter().map(|level| Finding::MissingCode {
        feature,
        rows: find_true_indices(codes.iter().map(|&code| usize::from(code) == level)),
    });
    findings.collect()
}
