//! Finds a column, or a set of one-hot siblings, from which alone the label can be read.

use super::finding::Finding;
use crate::dataset::{ColumnData, Dataset};
use crate::math::{argmax, group_by_key, sample_systematically, sort_by_f64_key};

/// The approximate number of sampled rows, divided equally among the classes.
const SAMPLE_SIZE: usize = 2000;
/// Smaller classes are left out.
const MIN_CLASS_SIZE: usize = 5;
/// With fewer rows outside the largest class, a clean separation may be chance.
const MIN_MINORITY_ROWS: usize = 25;
/// Errors are balanced error rates, relative to that of guessing. A candidate with at most this error is a leak.
const MAX_EXACT_ERROR: f64 = 0.01;
/// A candidate with at most this error is a leak if its error is also [`MIN_ERROR_RATIO`] times smaller than the rest's.
const MAX_NEAR_ERROR: f64 = 0.12;
const MIN_ERROR_RATIO: f64 = 3.5;
/// If more candidates than this predict the label, its classes merely lie far apart.
const MAX_LEAK_COUNT: usize = 3;

/// A sampled row: its value of a candidate, and its class.
#[derive(Clone, Copy)]
struct Observation {
    value: f64,
    class: usize,
}

/// Rows of each class, in equal numbers as far as possible.
struct BalancedSample(Vec<Vec<usize>>);

pub(super) fn find_leaks(data: &Dataset) -> Vec<Finding> {
    let Some(sample) = BalancedSample::new(data) else {
        return Vec::new();
    };
    let mut candidates = Vec::new();
    for (feature, column) in data.columns.iter().enumerate() {
        let observations = sample.observe(|row| get_value(&column.values, row));
        let mut error = sample.compute_lookup_error(&observations);
        if matches!(column.values, ColumnData::Numeric(_)) {
            error = error.min(sample.compute_threshold_error(&observations));
        }
        candidates.push((vec![feature], error));
    }
    for siblings in find_one_hot_siblings(data, &sample) {
        let find_set_feature = |row| {
            siblings
                .iter()
                .position(|&feature| get_value(&data.columns[feature].values, row) == 1.0)
        };
        let error = sample
            .compute_lookup_error(&sample.observe(|row| find_set_feature(row).map_or(-1.0, |index| index as f64)));
        let has_exact_member = candidates
            .iter()
            .any(|(features, error)| siblings.contains(&features[0]) && *error <= MAX_EXACT_ERROR);
        if error <= MAX_NEAR_ERROR && !has_exact_member {
            candidates.retain(|(features, _)| !siblings.contains(&features[0]));
            candidates.push((siblings, error));
        }
    }
    sort_by_f64_key(&mut candidates, |&(_, error)| error);
    let near_count = candidates.partition_point(|&(_, error)| error <= MAX_NEAR_ERROR);
    let is_outstanding = |error: f64| {
        near_count == 1
            && candidates
                .get(1)
                .is_some_and(|&(_, next)| next >= MIN_ERROR_RATIO * error)
    };
    let leaks = candidates
        .iter()
        .filter(|&&(_, error)| error <= MAX_EXACT_ERROR || (error <= MAX_NEAR_ERROR && is_outstanding(error)));
    let findings = Vec::from_iter(leaks.map(|(features, error)| Finding::Leak {
        features: features.clone(),
        balanced_accuracy: 1.0 - error * sample.get_chance_error(),
    }));
    if findings.len() > MAX_LEAK_COUNT {
        Vec::new()
    } else {
        findings
    }
}

/// A missing value sorts after all others.
fn get_value(values: &ColumnData, row: usize) -> f64 {
    match values {
        _ if values.is_missing(row) => f64::INFINITY,
        ColumnData::Numeric(numbers) => numbers[row],
        ColumnData::Categorical(column) => column.codes[row].into(),
    }
}

/// Returns each run of two or more adjacent binary features of which no sampled row has two set.
fn find_one_hot_siblings(data: &Dataset, sample: &BalancedSample) -> Vec<Vec<usize>> {
    let rows = sample.0.concat();
    let mut runs = vec![Vec::new()];
    let mut is_set = vec![false; rows.len()];
    for (feature, column) in data.columns.iter().enumerate() {
        let values = Vec::from_iter(rows.iter().map(|&row| get_value(&column.values, row)));
        let is_binary = values.iter().all(|value| [0.0, 1.0, f64::INFINITY].contains(value));
        if !is_binary
            || values
                .iter()
                .zip(&is_set)
                .any(|(&value, &is_set)| value == 1.0 && is_set)
        {
            runs.push(Vec::new());
            is_set.fill(false);
        }
        if is_binary && let Some(run) = runs.last_mut() {
            run.push(feature);
            for (is_set, value) in is_set.iter_mut().zip(values) {
                *is_set |= value == 1.0;
            }
        }
    }
    runs.retain(|run| run.len() > 1);
    runs
}

impl BalancedSample {
    /// Returns `None` if `data` has too few labeled rows.
    fn new(data: &Dataset) -> Option<Self> {
        let mut rows_by_class = group_by_key(&data.find_labeled_rows(), &data.labels, data.classes.len());
        rows_by_class.retain(|rows| rows.len() >= MIN_CLASS_SIZE);
        let sizes = rows_by_class.iter().map(Vec::len);
        if sizes.clone().sum::<usize>() - sizes.max()? < MIN_MINORITY_ROWS {
            return None;
        }
        let class_size = SAMPLE_SIZE / rows_by_class.len();
        let samples = rows_by_class.iter().map(|rows| {
            sample_systematically(rows.len(), class_size)
                .map(|index| rows[index])
                .collect()
        });
        Some(Self(samples.collect()))
    }

    fn get_chance_error(&self) -> f64 {
        1.0 - 1.0 / self.0.len() as f64
    }

    /// The weight of a row of `class`, such that each class has a total weight of 1.
    fn get_weight(&self, class: usize) -> f64 {
        1.0 / self.0[class].len() as f64
    }

    fn to_relative_error(&self, correct_weight: f64) -> f64 {
        (1.0 - correct_weight / self.0.len() as f64).max(0.0) / self.get_chance_error()
    }

    /// Returns the sampled rows' observations, in ascending order of value.
    fn observe(&self, get_value: impl Fn(usize) -> f64) -> Vec<Observation> {
        let mut observations = Vec::new();
        for (class, rows) in self.0.iter().enumerate() {
            observations.extend(rows.iter().map(|&row| Observation {
                value: get_value(row),
                class,
            }));
        }
        sort_by_f64_key(&mut observations, |observation| observation.value);
        observations
    }

    /// Returns the leave-one-out error of predicting the heaviest class among the rows with an equal value.
    fn compute_lookup_error(&self, observations: &[Observation]) -> f64 {
        let mut correct_weight = 0.0;
        for group in observations
            .chunk_by(|left, right| left.value == right.value)
            .filter(|group| group.len() > 1)
        {
            let mut weights = vec![0.0; self.0.len()];
            for observation in group {
                weights[observation.class] += self.get_weight(observation.class);
            }
            let class = argmax(&weights);
            let class_weight = std::mem::take(&mut weights[class]);
            if weights
                .iter()
                .all(|&other| other < class_weight - self.get_weight(class))
            {
                correct_weight += class_weight;
            }
        }
        self.to_relative_error(correct_weight)
    }

    /// Returns the error of the best partition of the values into one interval for each class, in the order of their medians.
    fn compute_threshold_error(&self, observations: &[Observation]) -> f64 {
        let mut seen_counts = vec![0; self.0.len()];
        let mut rank_of_class = vec![0; self.0.len()];
        let mut next_rank = 0;
        for &Observation { class, .. } in observations {
            seen_counts[class] += 1;
            if seen_counts[class] == self.0[class].len().div_ceil(2) {
                rank_of_class[class] = next_rank;
                next_rank += 1;
            }
        }
        // `best_weights[rank]` is the largest correct weight so far, if the latest interval is that of the class at `rank`.
        let mut best_weights = vec![0.0_f64; self.0.len()];
        for group in observations.chunk_by(|left, right| left.value == right.value) {
            for rank in 1..best_weights.len() {
                best_weights[rank] = best_weights[rank].max(best_weights[rank - 1]);
            }
            for observation in group {
                best_weights[rank_of_class[observation.class]] += self.get_weight(observation.class);
            }
        }
        self.to_relative_error(best_weights.into_iter().fold(0.0, f64::max))
    }
}
