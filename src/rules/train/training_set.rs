//! The labeled rows that a network is trained on.

use serde::{Deserialize, Serialize};

use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::math::random::Seed;
use crate::math::sort_by_f64_key;
use crate::rules::model::{Input, InputBatch, Prediction, RuleSet};
use crate::rules::settings::RuleParams;

/// Approximate upper bound on the size of a [`TrainingSet`]. Larger inputs are subsampled by class.
pub const MAX_TRAINING_ROWS: usize = 20_000;
/// Subsampling leaves each class at least `MAX_TRAINING_ROWS / class_count` rows divided by this number.
const MIN_CLASS_SIZE_DIVISOR: usize = 4;

/// Labeled rows, sorted by class, with class weights.
#[derive(Clone, Serialize, Deserialize)]
pub struct TrainingSet {
    pub(in crate::rules) inputs: Vec<Input>,
    pub(in crate::rules) data: Dataset,
    /// The sample weight of a row of each class. The mean over all rows is 1.
    pub(in crate::rules) class_weights: Vec<f32>,
    /// The only class that may have nodes, if there is one.
    pub(super) explained_class: Option<u16>,
}

impl TrainingSet {
    /// Selects the labeled rows among `rows`, subsampling large classes if there are more than [`MAX_TRAINING_ROWS`].
    /// The class weights compensate for the subsampling or, with `params.balance`, give all classes equal total weight.
    ///
    /// # Errors
    ///
    /// Fails if none of `rows` has a label.
    pub fn new(data: &Dataset, rows: &[usize], params: &RuleParams, seed: Seed) -> Result<Self> {
        let mut rows_by_class = vec![Vec::new(); data.classes.len()];
        for &row in rows {
            if let Some(class_rows) = rows_by_class.get_mut(usize::from(data.labels[row])) {
                class_rows.push(row);
            }
        }
        let labeled_count: usize = rows_by_class.iter().map(Vec::len).sum();
        if labeled_count == 0 {
            return Err(Error::NoRowsKept);
        }

        let min_class_size = MAX_TRAINING_ROWS / (MIN_CLASS_SIZE_DIVISOR * rows_by_class.len());
        let mut rng = seed.to_rng();
        let mut sampled_rows = Vec::new();
        let mut class_weights = Vec::new();
        for class_rows in rows_by_class {
            let class_size = class_rows.len();
            // The product can overflow a 32-bit `usize`.
            let proportional_size = (class_size as u64 * MAX_TRAINING_ROWS as u64 / labeled_count as u64) as usize;
            let sample = rng.sample_without_replacement(class_rows, proportional_size.max(min_class_size));
            let total_weight = if params.balance { 1.0 } else { class_size.max(1) as f32 };
            class_weights.push(total_weight / sample.len().max(1) as f32);
            sampled_rows.extend(sample);
        }

        let data = data.select_rows(&sampled_rows);
        let explained_class = data
            .classes
            .iter()
            .position(|name| Some(name) == params.explained_class.as_ref());
        let mut training_set = Self {
            explained_class: explained_class.map(|class| class as u16),
            inputs: data.columns.iter().map(Input::fit).collect(),
            data,
            class_weights,
        };
        let mean_weight = training_set.sample_weights().map(f64::from).sum::<f64>() / sampled_rows.len() as f64;
        for weight in &mut training_set.class_weights {
            *weight /= mean_weight as f32;
        }
        Ok(training_set)
    }

    pub(super) fn format_rule_set(&self, rule_set: &RuleSet) -> String {
        rule_set.format_draft(&self.inputs, &self.data.classes)
    }

    pub(crate) fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// The sample weight of a row of `class`.
    pub(crate) fn get_class_weight(&self, class: u16) -> f32 {
        self.class_weights[usize::from(class)]
    }

    pub(in crate::rules) fn row_count(&self) -> usize {
        self.data.row_count()
    }

    pub(in crate::rules) fn class_count(&self) -> usize {
        self.class_weights.len()
    }

    pub(super) fn labels(&self) -> &[u16] {
        &self.data.labels
    }

    /// The weight of each row.
    pub(super) fn sample_weights(&self) -> impl Iterator<Item = f32> {
        self.labels()
            .iter()
            .map(|&label| self.class_weights[usize::from(label)])
    }

    /// Returns the sum of the squared sample weights, to which the variance of a weighted error count is proportional.
    pub(super) fn sum_squared_weights(&self) -> f32 {
        self.sample_weights().map(|weight| weight * weight).sum()
    }

    /// Returns the non-empty classes in descending order of total weight.
    pub(super) fn rank_classes_by_weight(&self) -> Vec<u16> {
        let mut total_weights = vec![0.0_f32; self.class_count()];
        for (&label, weight) in self.labels().iter().zip(self.sample_weights()) {
            total_weights[usize::from(label)] += weight;
        }
        let mut classes: Vec<u16> = (0..self.class_count() as u16)
            .filter(|&class| total_weights[usize::from(class)] > 0.0)
            .collect();
        sort_by_f64_key(&mut classes, |&class| -f64::from(total_weights[usize::from(class)]));
        classes
    }

    /// Returns the rules that always predict the class of highest weight, apart from an explained class.
    pub(super) fn create_empty_rule_set(&self) -> RuleSet {
        let classes = self.rank_classes_by_weight();
        let default_class = classes.iter().find(|&&class| Some(class) != self.explained_class);
        RuleSet {
            nodes: Vec::new(),
            default_class: *default_class.unwrap_or(&classes[0]),
        }
    }

    pub(in crate::rules) fn to_batch(&self, rows: &[usize]) -> InputBatch {
        InputBatch::new(&self.inputs, &self.data.column_data(), rows)
    }

    pub(super) fn to_full_batch(&self) -> InputBatch {
        self.to_batch(&Vec::from_iter(0..self.row_count()))
    }

    /// Returns the weighted accuracy of `predictions`, which has one item per row.
    pub(super) fn compute_accuracy(&self, predictions: &[Prediction]) -> f64 {
        self.compute_weighted_accuracy(
            self.labels()
                .iter()
                .zip(predictions)
                .map(|(&label, prediction)| (label, prediction.class)),
        )
    }

    /// Returns the accuracy of `rule_set` on `rows` of `data` under the class weights.
    pub(super) fn score_rows(&self, rule_set: &RuleSet, data: &Dataset, rows: &[usize]) -> f64 {
        let predictions = rule_set.predict_rows(&self.inputs, &data.column_data(), rows);
        self.compute_weighted_accuracy(
            rows.iter()
                .zip(predictions)
                .map(|(&row, prediction)| (data.labels[row], prediction.class)),
        )
    }

    /// Returns the accuracy of `pairs` of a label and a predicted class under the class weights.
    pub(crate) fn compute_weighted_accuracy(&self, pairs: impl Iterator<Item = (u16, u16)>) -> f64 {
        let mut correct_weight = 0.0;
        let mut total_weight = 0.0;
        for (label, predicted_class) in pairs {
            let weight = f64::from(self.get_class_weight(label));
            correct_weight += if predicted_class == label { weight } else { 0.0 };
            total_weight += weight;
        }
        correct_weight / total_weight
    }
}
