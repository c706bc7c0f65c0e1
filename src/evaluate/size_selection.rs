//! Selects the smallest network whose test accuracy is within noise of the best.

use super::cross_validation::GrownFold;
use super::metrics::LabelPairs;
use crate::math::argmax;
use crate::rules::MIN_GAIN_PER_TERM;

/// A smaller network is selected if its score is within this many standard errors of the best one.
const SIZE_TOLERANCE: f64 = 0.4;
/// Standard errors by which the restart without jitter must beat the one with jitter, which overfits less, unless it is
/// shorter and no less accurate.
const RESTART_Z_THRESHOLD: f64 = 2.0;
/// Standard errors by which a network must beat the one without nodes. It is high, because the best of several is tested.
const MIN_SIGNAL_Z_SCORE: f64 = 2.5;
/// Nested selection divides the test rows of each fold into this many parts.
const PARTS_PER_FOLD: usize = 2;

/// Identifies one network in each fold.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct CandidateId {
    pub restart: usize,
    pub index: usize,
}

struct TestRow {
    fold: usize,
    /// The part of all test rows that nested selection leaves out together.
    part: usize,
    label: u16,
    weight: f64,
}

struct Candidate {
    /// The predicted class of each test row.
    predictions: Vec<u16>,
    /// The mean over the folds.
    term_count: f64,
}

/// The test predictions of all candidates.
pub(super) struct TestResults {
    rows: Vec<TestRow>,
    /// Indexed by restart, then by size.
    candidates: Vec<Vec<Candidate>>,
}

/// The paired difference in weighted accuracy between two candidates.
struct Difference {
    mean: f64,
    standard_error: f64,
}

impl TestResults {
    pub fn new(folds: &[GrownFold]) -> Self {
        let mut rows = Vec::new();
        for (index, GrownFold { fold, training_set, .. }) in folds.iter().enumerate() {
            rows.extend(fold.test_rows.iter().enumerate().map(|(offset, &row)| TestRow {
                fold: index,
                part: index * PARTS_PER_FOLD + offset % PARTS_PER_FOLD,
                label: fold.data.labels[row],
                weight: training_set.get_class_weight(fold.data.labels[row]).into(),
            }));
        }
        let candidates = (0..folds[0].restarts.len()).map(|restart| {
            let candidate_count = folds.iter().map(|fold| fold.restarts[restart].candidates.len()).max();
            let ids = (0..candidate_count.unwrap_or(0)).map(|index| CandidateId { restart, index });
            ids.map(|id| test_candidate(folds, id)).collect()
        });
        Self {
            rows,
            candidates: candidates.collect(),
        }
    }

    /// Whether `id` is the network without nodes, which is the first of several candidates.
    pub fn is_empty_candidate(&self, id: CandidateId) -> bool {
        id.index == 0 && self.candidates[0].len() > 1
    }

    /// Selects a candidate on all test rows.
    pub fn select_candidate(&self) -> CandidateId {
        let selected = self.select_on_parts(None);
        let first = CandidateId { restart: 0, index: 0 };
        let gain = self.compare_candidates(selected, first, None);
        if gain.mean > MIN_SIGNAL_Z_SCORE * gain.standard_error {
            selected
        } else {
            first
        }
    }

    /// Returns each fold's test predictions. Those of each part come from the candidate that the other parts select, so that
    /// the selection does not inflate the accuracy.
    pub fn predict_with_nested_selection(&self, selected: CandidateId) -> Vec<LabelPairs> {
        let part_count = self.rows.iter().map(|row| row.part + 1).max().unwrap_or(0);
        let ids = Vec::from_iter((0..part_count).map(|part| {
            if self.is_empty_candidate(selected) {
                selected
            } else {
                self.select_on_parts(Some(part))
            }
        }));
        let mut folds = vec![LabelPairs::new(); part_count.div_ceil(PARTS_PER_FOLD)];
        for (index, row) in self.rows.iter().enumerate() {
            folds[row.fold].push((row.label, self.get_candidate(ids[row.part]).predictions[index]));
        }
        folds
    }

    fn get_candidate(&self, id: CandidateId) -> &Candidate {
        &self.candidates[id.restart][id.index]
    }

    /// Selects among the candidates with nodes, on the rows outside `excluded_part`.
    fn select_on_parts(&self, excluded_part: Option<usize>) -> CandidateId {
        let first = self.select_size(0, excluded_part);
        let last = self.select_size(self.candidates.len() - 1, excluded_part);
        let gain = self.compare_candidates(last, first, excluded_part);
        let is_shorter = self.get_candidate(last).term_count < self.get_candidate(first).term_count;
        let is_better = gain.mean > RESTART_Z_THRESHOLD * gain.standard_error || (gain.mean >= 0.0 && is_shorter);
        if is_better { last } else { first }
    }

    fn select_size(&self, restart: usize, excluded_part: Option<usize>) -> CandidateId {
        let count = self.candidates[restart].len();
        let ids = Vec::from_iter((1.min(count - 1)..count).map(|index| CandidateId { restart, index }));
        let raw_scores = Vec::from_iter(ids.iter().map(|&id| {
            self.compare_candidates(id, ids[0], excluded_part).mean
                - MIN_GAIN_PER_TERM * self.get_candidate(id).term_count
        }));
        let scores = compute_moving_average(&raw_scores);
        let best = argmax(&scores);
        let is_within_noise = |&index: &usize| {
            let standard_error = self
                .compare_candidates(ids[best], ids[index], excluded_part)
                .standard_error;
            scores[best] - scores[index] <= SIZE_TOLERANCE * standard_error
        };
        ids[(0..best).find(is_within_noise).unwrap_or(best)]
    }

    /// Returns the accuracy of `first` less that of `second`, with McNemar's standard error.
    fn compare_candidates(&self, first: CandidateId, second: CandidateId, excluded_part: Option<usize>) -> Difference {
        let mut total_weight = 0.0;
        let mut sum = 0.0;
        let mut sum_of_squares = 0.0;
        let predictions = self
            .get_candidate(first)
            .predictions
            .iter()
            .zip(&self.get_candidate(second).predictions);
        for (row, (&first, &second)) in self.rows.iter().zip(predictions) {
            if Some(row.part) != excluded_part {
                let difference = row.weight * (f64::from(first == row.label) - f64::from(second == row.label));
                total_weight += row.weight;
                sum += difference;
                sum_of_squares += difference * difference;
            }
        }
        Difference {
            mean: sum / total_weight,
            standard_error: sum_of_squares.sqrt() / total_weight,
        }
    }
}

/// Averages each of `values` with its two neighbors, repeating the ends. Adjacent sizes differ mostly by chance.
fn compute_moving_average(values: &[f64]) -> Vec<f64> {
    let last_index = values.len() - 1;
    let averages = (0..values.len())
        .map(|index| (values[index.saturating_sub(1)] + values[index] + values[last_index.min(index + 1)]) / 3.0);
    averages.collect()
}

fn test_candidate(folds: &[GrownFold], id: CandidateId) -> Candidate {
    let mut predictions = Vec::new();
    let mut total_term_count = 0;
    for grown in folds {
        let rule_set = &grown.get_candidate(id).rule_set;
        predictions.extend(
            grown
                .predict_test_rows(rule_set)
                .into_iter()
                .map(|(_, predicted)| predicted),
        );
        total_term_count += rule_set.term_count();
    }
    Candidate {
        predictions,
        term_count: total_term_count as f64 / folds.len() as f64,
    }
}
