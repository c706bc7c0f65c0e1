//! Stratified, grouped cross-validation folds, each with its own filter.

use super::metrics::LabelPairs;
use crate::dataset::{Dataset, Encoder, count_codes};
use crate::error::{Error, Result};
use crate::filter::{FilterParams, RowStatuses, weigh};
use crate::math::random::Seed;
use crate::math::{Pool, argmax, assign_stratified_folds, find_true_indices, gather};
use crate::rules::OneVsRest;

/// The number of folds.
pub const FOLD_COUNT: usize = 5;

/// The labeled rows to evaluate on, and the fold of each.
pub struct CrossValidator {
    /// The labels are the test labels.
    pub(super) data: Dataset,
    /// The labels that the filter sees.
    filter_labels: Vec<u16>,
    /// The number of classes that the filter sees.
    class_count: usize,
    /// The user's overrides, which apply to training rows only.
    statuses: RowStatuses,
    /// The index in the table of each row of `data`.
    rows: Vec<usize>,
    fold_of_row: Vec<usize>,
    seed: Seed,
}

/// One split into training and test rows.
pub(super) struct Fold {
    /// All rows of the cross-validation. Training rows have the user's labels; test rows have the original ones.
    pub data: Dataset,
    pub training_rows: Vec<usize>,
    pub test_rows: Vec<usize>,
    pub seed: Seed,
}

impl CrossValidator {
    /// A table with more labeled rows is evaluated on a random sample of this size.
    pub const MAX_ROWS: usize = 25_000;

    /// Assigns the folds. Copies of a row, and rows of one group, share a fold. `statuses` must hold the user's overrides
    /// only, without the filter's threshold applied.
    ///
    /// # Errors
    ///
    /// [`Error::TooFewRowsToSplit`] if all rows fall into one fold.
    pub fn new(data: &Dataset, statuses: &RowStatuses, seed: Seed) -> Result<Self> {
        let mut rows = seed
            .to_rng()
            .sample_without_replacement(data.find_labeled_rows(), Self::MAX_ROWS);
        rows.sort_unstable();
        let data = data.select_rows(&rows);
        let groups = data.compute_split_groups();
        let fold_of_row = assign_stratified_folds(&data.labels, &groups, FOLD_COUNT, seed.derive_named("folds"));
        if fold_of_row.iter().all(|&fold| fold == fold_of_row[0]) {
            return Err(Error::TooFewRowsToSplit);
        }
        Ok(Self {
            filter_labels: data.labels.clone(),
            class_count: data.classes.len(),
            data,
            rows: rows.clone(),
            statuses: statuses.select_rows(&rows),
            fold_of_row,
            seed,
        })
    }

    /// Replaces the test labels with `labels`, which has one for each row of the table.
    pub fn with_test_labels(mut self, labels: &[u16]) -> Self {
        self.data.labels = gather(labels, &self.rows);
        self
    }

    /// Merges the classes for the rules. The filter still sees all classes.
    pub(crate) fn with_merged_classes(mut self, problem: OneVsRest) -> Self {
        problem.merge_classes(&mut self.data);
        problem.merge_labels(&mut self.statuses.labels);
        self
    }

    /// Returns all rows with the user's labels.
    pub(super) fn to_relabeled_data(&self) -> Dataset {
        Dataset {
            labels: self.statuses.labels.clone(),
            ..self.data.clone()
        }
    }

    /// Iterates over the first `max_count` non-empty folds.
    pub(super) fn iter_folds(&self, max_count: usize) -> impl ExactSizeIterator<Item = Fold> {
        let non_empty = (0..FOLD_COUNT).filter(|fold| self.fold_of_row.contains(fold));
        let indices: Vec<usize> = non_empty.take(max_count).collect();
        indices.into_iter().map(|index| self.create_fold(index))
    }

    fn create_fold(&self, index: usize) -> Fold {
        let training_rows = find_true_indices(self.fold_of_row.iter().map(|&fold| fold != index));
        let test_rows = find_true_indices(self.fold_of_row.iter().map(|&fold| fold == index));
        let mut data = self.data.clone();
        for &row in &training_rows {
            data.labels[row] = self.statuses.labels[row];
        }
        Fold {
            data,
            training_rows,
            test_rows,
            seed: self.seed.derive_indexed(index),
        }
    }

    /// Returns the fold's training rows that the user, and a `filter` that is fitted to them, keep. Returns all training rows
    /// if none is kept.
    pub(super) async fn filter_training_rows(
        &self,
        pool: &impl Pool,
        fold: &Fold,
        filter: Option<&FilterParams>,
    ) -> Result<Vec<usize>> {
        let mut statuses = self.statuses.select_rows(&fold.training_rows);
        if let Some(filter) = filter {
            let mut data = self.data.select_rows(&fold.training_rows);
            data.labels = gather(&self.filter_labels, &fold.training_rows);
            data.classes.truncate(self.class_count);
            let weights = weigh(pool, &data, &Encoder::fit(&data), filter, fold.seed, |_| {}).await?;
            statuses = statuses.apply_threshold(&weights, filter.threshold);
        }
        let kept_indices = find_true_indices(statuses.to_kept_mask());
        if kept_indices.is_empty() {
            return Ok(fold.training_rows.clone());
        }
        Ok(gather(&fold.training_rows, &kept_indices))
    }
}

impl Fold {
    /// Pairs each test row's label with `predict(row)`.
    pub fn predict_test_rows(&self, predict: impl Fn(usize) -> u16) -> LabelPairs {
        self.test_rows
            .iter()
            .map(|&row| (self.data.labels[row], predict(row)))
            .collect()
    }

    /// Predicts the training rows' majority class for every test row.
    pub fn predict_majority_class(&self) -> LabelPairs {
        let training_labels = gather(&self.data.labels, &self.training_rows);
        let majority_class = argmax(count_codes(&training_labels, self.data.classes.len())) as u16;
        self.predict_test_rows(|_| majority_class)
    }
}
