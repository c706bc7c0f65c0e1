//! Combines the cells of many runs into one weight for each row.

use std::sync::Arc;

use super::cell_counts::CellClassCounts;
use super::data::FilterData;
use super::row_weights::RowWeights;
use super::settings::PAPER_THRESHOLD;
use crate::math::{Matrix, argmax};
use crate::preset::Preset;

/// Under the `paper` preset, a row is probably mislabeled if its odds against the runner-up class are below 1 to 3.
const MISLABELED_PROBABILITY: f32 = 0.25;
/// Lower bound on a vote sum. Keeps the odds positive and finite.
const MIN_VOTE: f32 = 1e-9;
/// The odds of a rare class are scaled as if the largest class were at most this many times its size.
const MAX_IMBALANCE_RATIO: f32 = 3.0;
/// The top rows of a class are the one in this many with the highest odds.
const TOP_ROW_DIVISOR: usize = 10;
/// Minimum number of top rows, if the class has that many rows.
const MIN_TOP_ROWS: usize = 4;
/// Lower bound on the balanced odds of a top row; slightly above 1, so that rounding cannot change the suggested label.
const MIN_TOP_ROW_ODDS: f32 = 1.001;

/// The weighted sum over runs of each row's class probabilities.
pub(super) struct VoteAccumulator {
    data: Arc<FilterData>,
    preset: Preset,
    /// One row for each data row and one column for each class.
    votes: Matrix,
    total_run_weight: f32,
}

impl VoteAccumulator {
    pub fn new(data: Arc<FilterData>, preset: Preset) -> Self {
        Self {
            votes: Matrix::zeros(data.labels.len(), data.class_count),
            data,
            preset,
            total_run_weight: 0.0,
        }
    }

    /// Adds the class probabilities of the run with the cells `cell_of_row`, multiplied by `run_weight`.
    pub fn add_run(&mut self, cell_of_row: &[u16], run_weight: f32) {
        let counts = match self.preset {
            Preset::Auto => CellClassCounts::leave_one_out(&self.data, cell_of_row),
            Preset::Paper => CellClassCounts::with_all_rows(&self.data, cell_of_row),
        };
        counts.accumulate_votes(&mut self.votes, run_weight);
        self.total_run_weight += run_weight;
    }

    /// Returns each row's class probabilities, averaged over the runs.
    pub fn into_probabilities(mut self) -> Matrix {
        for vote in self.votes.rows_mut().flatten() {
            *vote = vote.max(0.0) / self.total_run_weight;
        }
        self.votes
    }

    /// Computes the weights from the runs added so far. Under the `auto` preset they are provisional: they serve previews and
    /// the final pass, and call no row mislabeled.
    pub fn compute_weights(&self) -> RowWeights {
        let runner_ups = self.find_runner_ups();
        let balance_factors = match self.preset {
            Preset::Auto => self.compute_balance_factors(&runner_ups),
            Preset::Paper => vec![1.0; self.data.class_count],
        };
        let is_paper = self.preset == Preset::Paper;

        // These initial values are final for unlabeled rows.
        let mut result = RowWeights {
            weights: vec![f32::NAN; runner_ups.len()],
            is_likely_mislabeled: vec![false; runner_ups.len()],
            suggested_labels: runner_ups.clone(),
            default_threshold: if is_paper { PAPER_THRESHOLD } else { 0.0 },
            noise: None,
        };
        for row in self.data.labeled_rows.iter().map(|&row| row as usize) {
            let label = self.data.labels[row];
            let odds = self.compute_label_odds(row, runner_ups[row]) * balance_factors[usize::from(label)];
            let pairwise_probability = odds / (odds + 1.0);
            result.weights[row] = match self.preset {
                Preset::Auto => pairwise_probability,
                Preset::Paper => (self.get_vote(row, label) / self.total_run_weight).min(1.0),
            };
            result.is_likely_mislabeled[row] = is_paper && pairwise_probability < MISLABELED_PROBABILITY;
            if pairwise_probability >= 0.5 {
                result.suggested_labels[row] = label;
            }
        }
        result
    }

    /// Returns, for each row, the class with the largest vote other than the row's label.
    fn find_runner_ups(&self) -> Vec<u16> {
        self.votes
            .rows()
            .zip(&self.data.labels)
            .map(|(row_votes, &label)| {
                let masked_votes = (0..)
                    .zip(row_votes)
                    .map(|(class, &vote)| if class == label { -1.0 } else { vote });
                argmax(masked_votes) as u16
            })
            .collect()
    }

    fn get_vote(&self, row: usize, class: u16) -> f32 {
        self.votes.row(row)[usize::from(class)].max(MIN_VOTE)
    }

    /// Returns the odds of the label of `row`, which must be labeled, against the class `runner_up`.
    fn compute_label_odds(&self, row: usize, runner_up: u16) -> f32 {
        self.get_vote(row, self.data.labels[row]) / self.get_vote(row, runner_up)
    }

    /// Returns the factor by which the label odds of each class are multiplied.
    fn compute_balance_factors(&self, runner_ups: &[u16]) -> Vec<f32> {
        let mut odds_by_class = vec![Vec::new(); self.data.class_count];
        for row in self.data.labeled_rows.iter().map(|&row| row as usize) {
            let odds = self.compute_label_odds(row, runner_ups[row]);
            odds_by_class[usize::from(self.data.labels[row])].push(f64::from(odds));
        }
        let max_class_size = self.data.class_sizes.iter().copied().fold(0.0, f32::max);
        odds_by_class
            .into_iter()
            .map(|class_odds| compute_balance_factor(class_odds, max_class_size))
            .collect()
    }
}

/// Returns the odds factor, at least 1, for a class whose rows have the label odds `class_odds`.
///
/// It corrects two biases. A rare class is outnumbered wherever it overlaps a large one. And if even the top rows of a
/// class have odds below 1, the features do not separate that class, which is no evidence of label noise.
fn compute_balance_factor(mut class_odds: Vec<f64>, max_class_size: f32) -> f32 {
    let class_size = class_odds.len();
    if class_size == 0 {
        return 1.0;
    }
    let imbalance_factor = max_class_size / (MAX_IMBALANCE_RATIO * class_size as f32);
    let top_row_count = (class_size / TOP_ROW_DIVISOR).max(MIN_TOP_ROWS).min(class_size);
    let (_, lowest_top_odds, _) = class_odds.select_nth_unstable_by(class_size - top_row_count, f64::total_cmp);
    let separability_factor = MIN_TOP_ROW_ODDS / *lowest_top_odds as f32;
    imbalance_factor.max(separability_factor).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::dataset::MISSING;

    /// The paper's Figure 1 has one cell with 8 rows of one class and 2 of another. This test adds an unlabeled row.
    #[test]
    fn paper_preset_reproduces_the_weights_of_figure_1() {
        let labels = [[0; 8].as_slice(), &[1, 1, MISSING]].concat();
        let data = FilterData::new(Matrix::zeros(11, 1), &labels, 2);
        let mut votes = VoteAccumulator::new(data.into(), Preset::Paper);
        votes.add_run(&[0; 11], 1.0);
        let actual = votes.compute_weights();
        assert_eq!(actual.weights[0], 0.8);
        assert_eq!(actual.weights[8], 0.2);
        assert!(actual.weights[10].is_nan());
        assert_eq!(actual.suggested_labels, [0; 11]);

        // After a second run that separates the classes, the weights are the mean of both runs.
        votes.add_run(&Vec::from_iter(labels.iter().map(|&label| label.min(1))), 1.0);
        assert_eq!(votes.compute_weights().weights[7..9], [0.9, 0.6]);
    }
}
