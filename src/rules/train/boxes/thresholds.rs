//! Refinement of a rule's thresholds: from bin edges to the best split of the raw values, then to a short decimal.

use fixedbitset::FixedBitSet;

use super::bitset::{bitset_from_fn, intersect_all};
use crate::math::sort_by_f64_key;
use crate::rules::model::{Condition, InputBatch, InputColumn, Node, Term};
use crate::text::{get_decimal_exponent, round_to_exponent};

/// Score that a split must exceed, so that rounding errors do not move a threshold.
const MIN_SPLIT_SCORE: f32 = 1e-3;
/// Significant digits of a threshold that has rows on one side only.
const FALLBACK_SIGNIFICANT_DIGITS: i32 = 6;
/// Significant digits that identify any `f64`.
const MAX_SIGNIFICANT_DIGITS: i32 = 17;
/// Upper bound on the rounding error of a threshold, as a fraction of the distance between the adjacent values.
const MAX_ROUNDING_FRACTION: f64 = 0.25;
/// Two round values are consecutive if they differ by less than this many units of their last digit.
const MAX_CONSECUTIVE_DISTANCE: f64 = 1.5;

/// A row's value on one input, and the gain from covering the row.
struct ValueGain {
    value: f64,
    gain: f32,
}

/// One end of an interval.
#[derive(Clone, Copy)]
enum Bound {
    Lower,
    Upper,
}

/// Moves each finite threshold of `node` to the split with the highest total of `gains` over `affected_rows`, if the
/// improvement exceeds `z_threshold` standard errors. A threshold that excludes no loss becomes infinite, and a term
/// that then matches every row is removed.
pub(crate) fn refine_thresholds(
    node: &mut Node,
    batch: &InputBatch,
    affected_rows: &FixedBitSet,
    gains: &[f32],
    z_threshold: f32,
) {
    let mut coverages: Vec<FixedBitSet> = node
        .terms
        .iter()
        .map(|term| compute_term_coverage(term, batch))
        .collect();
    for (index, term) in node.terms.iter_mut().enumerate() {
        let Condition::Interval {
            above: lower,
            up_to: upper,
            ..
        } = &mut term.condition
        else {
            continue;
        };
        let InputColumn::Number { raw, .. } = &batch.columns[term.input] else {
            continue;
        };
        let other_coverages = coverages[..index].iter().chain(&coverages[index + 1..]);
        let mut rows: Vec<ValueGain> = intersect_all(affected_rows, other_coverages)
            .ones()
            .map(|row| ValueGain {
                value: raw[row],
                gain: gains[row],
            })
            .filter(|row| !row.value.is_nan())
            .collect();
        sort_by_f64_key(&mut rows, |row| row.value);
        if upper.is_finite() {
            let start = rows.partition_point(|row| row.value <= *lower);
            *upper = find_best_threshold(&rows[start..], *upper, Bound::Upper, z_threshold);
        }
        if lower.is_finite() {
            let end = rows.partition_point(|row| row.value <= *upper);
            *lower = find_best_threshold(&rows[..end], *lower, Bound::Lower, z_threshold);
        }
        coverages[index] = compute_term_coverage(term, batch);
    }
    node.terms.retain(|term| !is_unbounded(&term.condition));
}

/// Returns the rows of `batch` that satisfy the crisp `term`.
fn compute_term_coverage(term: &Term, batch: &InputBatch) -> FixedBitSet {
    bitset_from_fn(batch.row_count, |row| {
        term.condition.matches(&batch.columns[term.input], row)
    })
}

/// Whether `condition` is an interval that matches every row.
fn is_unbounded(condition: &Condition) -> bool {
    matches!(
        *condition,
        Condition::Interval {
            above: f64::NEG_INFINITY,
            up_to: f64::INFINITY,
            matches_missing: None | Some(true)
        }
    )
}

/// Returns the refined value of `threshold`. `rows` is sorted by value.
fn find_best_threshold(rows: &[ValueGain], threshold: f64, bound: Bound, z_threshold: f32) -> f64 {
    let current_split = rows.partition_point(|row| row.value <= threshold);
    let split = find_best_split(rows, current_split, bound, z_threshold);
    match bound {
        Bound::Lower if split == 0 => return f64::NEG_INFINITY,
        Bound::Upper if split == rows.len() => return f64::INFINITY,
        _ => {}
    }
    if split == 0 || split == rows.len() {
        let exponent = get_decimal_exponent(threshold) - (FALLBACK_SIGNIFICANT_DIGITS - 1);
        return round_to_exponent(threshold, exponent);
    }
    let lower = rows[split - 1].value;
    let upper = rows[split].value;
    let target = if split == current_split && z_threshold > 0.0 {
        threshold
    } else {
        0.5 * (lower + upper)
    };
    find_shortest_decimal(lower, upper, target)
}

/// Sums over the rows below a split.
#[derive(Clone, Copy, Default)]
struct PrefixSums {
    /// The gain of the split, up to a constant.
    gain: f32,
    /// The sum of squared gains, which estimates the variance of `gain`.
    squared_gain: f32,
}

/// Returns the number of `rows` below the best split, or `current_split` if no split is significantly better.
fn find_best_split(rows: &[ValueGain], current_split: usize, bound: Bound, z_threshold: f32) -> usize {
    let mut sums = PrefixSums::default();
    let mut prefix_sums = vec![sums];
    for row in rows {
        match bound {
            Bound::Lower => sums.gain -= row.gain,
            Bound::Upper => sums.gain += row.gain,
        }
        sums.squared_gain += row.gain * row.gain;
        prefix_sums.push(sums);
    }
    let unbounded_split = match bound {
        Bound::Lower => 0,
        Bound::Upper => rows.len(),
    };
    let current = prefix_sums[current_split];
    let mut best_split: Option<usize> = None;
    for (split, sums) in prefix_sums.iter().enumerate() {
        let standard_error = (sums.squared_gain - current.squared_gain).abs().sqrt();
        let score = sums.gain - current.gain - z_threshold * standard_error;
        let is_candidate = if split == unbounded_split {
            score >= 0.0
        } else {
            score > MIN_SPLIT_SCORE && (1..rows.len()).contains(&split) && rows[split - 1].value < rows[split].value
        };
        if is_candidate && best_split.is_none_or(|best| sums.gain > prefix_sums[best].gain) {
            best_split = Some(split);
        }
    }
    best_split.unwrap_or(current_split)
}

/// Returns the number with the fewest digits in `lower..upper` that is close to `target`. Returns `lower` if the two
/// are consecutive at their own precision, such as 3 and 4.
fn find_shortest_decimal(lower: f64, upper: f64, target: f64) -> f64 {
    let distance = upper - lower;
    let max_exponent = get_decimal_exponent(lower.abs().max(upper.abs())) + 1;
    for exponent in (max_exponent - MAX_SIGNIFICANT_DIGITS..=max_exponent).rev() {
        let are_consecutive = round_to_exponent(lower, exponent) == lower
            && round_to_exponent(upper, exponent) == upper
            && distance < MAX_CONSECUTIVE_DISTANCE * libm::exp10(exponent.into());
        if are_consecutive {
            return lower;
        }
        let rounded = round_to_exponent(target, exponent);
        if (lower..upper).contains(&rounded) && (rounded - target).abs() <= MAX_ROUNDING_FRACTION * distance {
            return rounded;
        }
    }
    lower
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns rows with the values 1, 2, 3 and so on.
    fn create_rows(gains: &[f32]) -> Vec<ValueGain> {
        (1..)
            .map(f64::from)
            .zip(gains)
            .map(|(value, &gain)| ValueGain { value, gain })
            .collect()
    }

    #[test]
    fn shortest_decimal_separates_adjacent_values() {
        assert_eq!(find_shortest_decimal(3.0, 4.0, 3.5), 3.0);
        assert_eq!(find_shortest_decimal(1.7, 1.8, 1.75), 1.7);
        assert_eq!(find_shortest_decimal(1.9, 3.0, 2.46), 2.5);
        assert_eq!(find_shortest_decimal(-0.0131, 0.0152, 0.00105), 0.0);
        assert_eq!(find_shortest_decimal(1e9 + 0.123, 1e9 + 0.871, 1e9 + 0.497), 1e9 + 0.5);
    }

    #[test]
    fn threshold_moves_only_for_significant_gain() {
        let small_gain_rows = create_rows(&[1.0, 1.0, -1.0, -1.0]);
        assert_eq!(find_best_threshold(&small_gain_rows, 1.5, Bound::Upper, 0.0), 2.0);
        assert_eq!(find_best_threshold(&small_gain_rows, 1.5, Bound::Upper, 2.0), 1.0);
        let large_gain_rows = create_rows(&[1.0, 1.0, 1.0, 1.0, 1.0, 1.0, -1.0]);
        assert_eq!(find_best_threshold(&large_gain_rows, 1.5, Bound::Upper, 2.0), 6.0);
    }

    #[test]
    fn threshold_that_excludes_no_rows_becomes_infinite() {
        let actual = find_best_threshold(&create_rows(&[1.0, 1.0]), 0.5, Bound::Lower, 2.0);
        assert_eq!(actual, f64::NEG_INFINITY);
    }
}
