//! The single conditions that best tell one set of rows from another.

use crate::dataset::{ColumnData, Dataset, MISSING};
use crate::math::{gather, sample_systematically, sort_by_f64_key};
use crate::text::{get_decimal_exponent, round_to_exponent};

/// The number of rows of each set on which conditions are compared, and the bound on those rows times the feature count.
const MAX_SAMPLE_SIZE: usize = 1500;
const MAX_SAMPLED_VALUES: usize = 200_000;
/// The smallest difference between the two fractions that is reported.
const MIN_DIFFERENCE: f64 = 0.1;
/// The smallest difference in standard errors. It is high, because the best of many conditions is taken.
const MIN_Z_SCORE: f64 = 3.3;

/// Two conditions that disagree on a smaller fraction of the rows say the same.
const MIN_DISAGREEMENT: f64 = 0.02;

/// A bound is rounded to one of these numbers of digits, if that lowers the difference by at most [`MAX_ROUNDING_LOSS`].
const ROUNDED_DIGIT_COUNTS: [i32; 2] = [2, 3];
const MAX_ROUNDING_LOSS: f64 = 0.01;

/// A test of one feature's value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    AtMost(f64),
    AtLeast(f64),
    Level(u16),
    Missing,
}

impl Condition {
    fn compute_fraction(self, values: &ColumnData, rows: &[usize]) -> f64 {
        rows.iter().filter(|&&row| self.is_satisfied(values, row)).count() as f64 / rows.len() as f64
    }

    /// Whether the value of `row` in `values` satisfies this condition.
    pub fn is_satisfied(self, values: &ColumnData, row: usize) -> bool {
        match (self, values) {
            (Self::AtMost(bound), ColumnData::Numeric(numbers)) => numbers[row] <= bound,
            (Self::AtLeast(bound), ColumnData::Numeric(numbers)) => numbers[row] >= bound,
            (Self::Level(level), ColumnData::Categorical(column)) => column.codes[row] == level,
            _ => values.is_missing(row),
        }
    }
}

/// A condition that is more frequent in a set of rows than in a reference set.
#[derive(Clone, Copy, Debug)]
pub struct Contrast {
    pub feature: usize,
    pub condition: Condition,
    /// The fraction of the rows that satisfy the condition.
    pub fraction: f64,
    /// The same fraction in the reference set.
    pub reference_fraction: f64,
}

impl Contrast {
    fn difference(&self) -> f64 {
        self.fraction - self.reference_fraction
    }

    fn is_significant(&self, row_count: usize, reference_count: usize) -> bool {
        let [size, reference_size] = [row_count, reference_count].map(|count| count as f64);
        let pooled = (self.fraction * size + self.reference_fraction * reference_size) / (size + reference_size);
        let standard_error = (pooled * (1.0 - pooled) * (1.0 / size + 1.0 / reference_size)).sqrt();
        self.difference() >= MIN_DIFFERENCE.max(MIN_Z_SCORE * standard_error)
    }
}

/// Returns up to `max_count` contrasts between `rows` and `reference_rows`, on different features, the strongest first. Their
/// fractions are over all of those rows. With an `example_row`, only conditions that it satisfies are considered.
pub fn rank_contrasts(
    data: &Dataset,
    rows: &[usize],
    reference_rows: &[usize],
    example_row: Option<usize>,
    max_count: usize,
) -> Vec<Contrast> {
    if rows.is_empty() || reference_rows.is_empty() {
        return Vec::new();
    }
    let sample_size = MAX_SAMPLE_SIZE.min(MAX_SAMPLED_VALUES / data.columns.len());
    let samples = [rows, reference_rows]
        .map(|rows| Vec::from_iter(sample_systematically(rows.len(), sample_size).map(|index| rows[index])));
    let mut contrasts = Vec::new();
    for (feature, column) in data.columns.iter().enumerate() {
        let mut best: Option<Contrast> = None;
        visit_conditions(&column.values, &samples, &mut |condition, [count, reference_count]| {
            let contrast = Contrast {
                feature,
                condition,
                fraction: count as f64 / samples[0].len() as f64,
                reference_fraction: reference_count as f64 / samples[1].len() as f64,
            };
            if best.is_none_or(|best| contrast.difference() > best.difference())
                && example_row.is_none_or(|row| condition.is_satisfied(&column.values, row))
            {
                best = Some(contrast);
            }
        });
        contrasts.extend(best.filter(|contrast| contrast.is_significant(samples[0].len(), samples[1].len())));
    }
    sort_by_f64_key(&mut contrasts, |contrast| -contrast.difference());
    let mut contrasts = select_distinct(data, contrasts, &samples.concat(), max_count);
    for contrast in &mut contrasts {
        let values = &data.columns[contrast.feature].values;
        contrast.condition = round_bound(contrast, values, &samples);
        let condition = contrast.condition;

        contrast.fraction = condition.compute_fraction(values, rows);
        contrast.reference_fraction = condition.compute_fraction(values, reference_rows);
    }
    sort_by_f64_key(&mut contrasts, |contrast| -contrast.difference());
    contrasts
}

/// Widens the bound of `contrast` to the fewest significant digits that tell the `samples` apart about as well.
fn round_bound(contrast: &Contrast, values: &ColumnData, samples: &[Vec<usize>; 2]) -> Condition {
    let (bound, direction, create_condition): (f64, f64, fn(f64) -> Condition) = match contrast.condition {
        Condition::AtMost(bound) => (bound, 1.0, Condition::AtMost),
        Condition::AtLeast(bound) => (bound, -1.0, Condition::AtLeast),
        other => return other,
    };
    let mut candidates = ROUNDED_DIGIT_COUNTS.into_iter().map(|digit_count| {
        let exponent = get_decimal_exponent(bound) + 1 - digit_count;
        let nearest = round_to_exponent(bound, exponent);
        let step = if direction * (nearest - bound) < 0.0 {
            libm::exp10(exponent.into())
        } else {
            0.0
        };
        create_condition(round_to_exponent(nearest + direction * step, exponent))
    });
    let is_close = |condition: &Condition| {
        let [fraction, reference_fraction] = samples.each_ref().map(|rows| condition.compute_fraction(values, rows));
        fraction - reference_fraction >= contrast.difference() - MAX_ROUNDING_LOSS
    };
    candidates.find(is_close).unwrap_or(contrast.condition)
}

/// Returns the first `max_count` of `contrasts` that do not select nearly the same `rows` as an earlier one.
fn select_distinct(data: &Dataset, contrasts: Vec<Contrast>, rows: &[usize], max_count: usize) -> Vec<Contrast> {
    let is_satisfied = |contrast: &Contrast, row: usize| {
        contrast
            .condition
            .is_satisfied(&data.columns[contrast.feature].values, row)
    };
    let mut selected: Vec<Contrast> = Vec::new();
    for contrast in contrasts {
        let is_redundant = selected.iter().any(|other| {
            let disagreements = rows
                .iter()
                .filter(|&&row| is_satisfied(other, row) != is_satisfied(&contrast, row));
            (disagreements.count() as f64) < MIN_DISAGREEMENT * rows.len() as f64
        });
        if !is_redundant {
            selected.push(contrast);
        }
        if selected.len() == max_count {
            break;
        }
    }
    selected
}

/// Calls `on_condition` with each condition on `values`, and the number of rows in each of `samples` that satisfy it.
fn visit_conditions(
    values: &ColumnData,
    samples: &[Vec<usize>; 2],
    on_condition: &mut dyn FnMut(Condition, [usize; 2]),
) {
    match values {
        ColumnData::Categorical(column) => {
            let mut counts = vec![[0; 2]; column.levels.len()];
            for (side, sample) in samples.iter().enumerate() {
                for code in gather(&column.codes, sample)
                    .into_iter()
                    .filter(|&code| code != MISSING)
                {
                    counts[usize::from(code)][side] += 1;
                }
            }
            for (level, level_counts) in (0..).zip(counts) {
                on_condition(Condition::Level(level), level_counts);
            }
        }
        ColumnData::Numeric(numbers) => {
            let mut sorted = Vec::new();
            let mut totals = [0; 2];
            for (side, sample) in samples.iter().enumerate() {
                for value in gather(numbers, sample).into_iter().filter(|value| !value.is_nan()) {
                    sorted.push((value, side));
                    totals[side] += 1;
                }
            }
            sort_by_f64_key(&mut sorted, |&(value, _)| value);
            let mut counts = [0; 2];
            for group in sorted.chunk_by(|left, right| left.0 == right.0) {
                let (value, _) = group[0];
                on_condition(
                    Condition::AtLeast(value),
                    [totals[0] - counts[0], totals[1] - counts[1]],
                );
                for &(_, side) in group {
                    counts[side] += 1;
                }
                on_condition(Condition::AtMost(value), counts);
            }
        }
    }
    let missing_counts = samples
        .each_ref()
        .map(|sample| sample.iter().filter(|&&row| values.is_missing(row)).count());
    on_condition(Condition::Missing, missing_counts);
}
