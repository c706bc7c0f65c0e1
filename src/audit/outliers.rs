//! Finds values that a wide gap separates from the rest of their column.

use super::finding::Finding;
use crate::math::{find_min_max, find_true_indices, sample_systematically, sort_by_f64_key};

/// Outliers are among this fraction of the values at either end.
const TAIL_FRACTION: f64 = 0.1;
/// The gap is at least this multiple of the range of the other values.
const MIN_RELATIVE_GAP: f64 = 3.0;
/// In a positive column, a value is also an outlier if all others exceed it by this factor and by their own max/min ratio.
const MIN_LOW_RATIO: f64 = 20.0;
/// The minimum number of distinct values inside the range.
const MIN_LEVEL_COUNT: usize = 5;
const MIN_VALUE_COUNT: usize = 20;
/// The number of rows from which the quantiles are estimated.
const SAMPLE_SIZE: usize = 2000;
/// The powers of ten by which units commonly differ, as exponents of the correction.
const UNIT_EXPONENTS: [i32; 4] = [-3, 3, -2, 2];
/// A corrected value may lie this fraction of the range outside it.
const RANGE_TOLERANCE: f64 = 0.25;

/// Returns the outliers among `values`, whose range is `min_max`, apart from the `missing_codes`.
pub(super) fn find_outliers(
    feature: usize,
    values: &[f64],
    min_max: [f64; 2],
    missing_codes: &[f64],
) -> Option<Finding> {
    let is_value = |value: &f64| !value.is_nan() && !missing_codes.contains(value);
    let sample = sample_systematically(values.len(), SAMPLE_SIZE).map(|row| values[row]);
    let mut sample = Vec::from_iter(sample.filter(is_value));
    if sample.len() < MIN_VALUE_COUNT {
        return None;
    }
    sort_by_f64_key(&mut sample, |&value| value);
    let tail_size = (TAIL_FRACTION * sample.len() as f64) as usize;
    let low = sample[tail_size];
    let high = sample[sample.len() - 1 - tail_size];
    let min_gap = MIN_RELATIVE_GAP * (high - low);
    let [min, max] = min_max;
    // Most columns end here, without a pass over their values.
    if max - high <= min_gap && low - min <= min_gap && !(min > 0.0 && low > MIN_LOW_RATIO * min) {
        return None;
    }
    sample.dedup();
    let count_levels = |min: f64, max: f64| {
        sample.partition_point(|&value| value <= max) - sample.partition_point(|&value| value < min)
    };
    let is_wide_gap = |gap: f64, min: f64, max: f64| {
        gap > MIN_RELATIVE_GAP * (max - min) && count_levels(min, max) >= MIN_LEVEL_COUNT
    };

    let upper_tail = sort_tail(values, |value| is_value(value) && *value >= high, 1.0);
    let upper_gap = upper_tail
        .array_windows()
        .find(|&&[inner, outer]| is_wide_gap(outer - inner, low, inner));
    let upper_bound = upper_gap.map_or(upper_tail[upper_tail.len() - 1], |&[inner, _]| inner);
    let lower_tail = sort_tail(values, |value| is_value(value) && *value <= low, -1.0);
    let lower_gap = lower_tail.array_windows().find(|&&[inner, outer]| {
        let is_smaller_unit = outer > 0.0 && inner / outer > MIN_LOW_RATIO.max(high / inner);
        is_wide_gap(inner - outer, inner, high) || (is_smaller_unit && count_levels(inner, high) >= MIN_LEVEL_COUNT)
    });
    let lower_bound = lower_gap.map_or(lower_tail[lower_tail.len() - 1], |&[inner, _]| inner);

    let range = [lower_bound, upper_bound];
    let rows = find_true_indices(
        values
            .iter()
            .map(|value| is_value(value) && !(lower_bound..=upper_bound).contains(value)),
    );
    let outlier_range = find_min_max(rows.iter().map(|&row| values[row]));
    // A single outlier suggests another unit only if its corrected value lies between `low` and `high`.
    let exponent = find_unit_exponent(outlier_range, if rows.len() == 1 { [low, high] } else { range });
    (!rows.is_empty()).then_some(Finding::Outliers {
        feature,
        rows,
        range,
        exponent,
    })
}

/// Returns the `values` that satisfy `is_in_tail`, from the center outward. `direction` is 1 for the upper tail and -1 for the lower.
fn sort_tail(values: &[f64], is_in_tail: impl Fn(&f64) -> bool, direction: f64) -> Vec<f64> {
    let mut tail = Vec::from_iter(values.iter().copied().filter(is_in_tail));
    sort_by_f64_key(&mut tail, |&value| direction * value);
    tail
}

/// Returns the exponent of the only power of ten that brings `outlier_range` into the range from `min` to `max`.
fn find_unit_exponent(outlier_range: [f64; 2], [min, max]: [f64; 2]) -> Option<i32> {
    let tolerance = RANGE_TOLERANCE * (max - min);
    let tolerated_range = (min - tolerance).max(min / 2.0)..=max + tolerance;
    let mut exponents = UNIT_EXPONENTS.into_iter().filter(|&exponent| {
        let factor = libm::exp10(exponent.into());
        outlier_range
            .iter()
            .all(|bound| tolerated_range.contains(&(bound * factor)))
    });
    exponents.next().filter(|_| min > 0.0 && exponents.next().is_none())
}
