//! Classification metrics over cross-validation folds.

use serde::{Deserialize, Serialize};

use crate::math::compute_mean_and_std;

/// The true and the predicted class of each test row of one fold.
pub(super) type LabelPairs = Vec<(u16, u16)>;

/// One classifier's test results over all folds.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ClassificationReport {
    /// The confusion matrix, indexed by true class and then by predicted class.
    pub counts: Vec<Vec<usize>>,
    /// The fraction of all test rows that were classified correctly.
    pub accuracy: f64,
    /// The sample standard deviation of `fold_accuracies`.
    #[serde(rename = "spread")]
    pub accuracy_std: f64,
    /// Each class's recall; `None` for a class without test rows.
    pub recalls: Vec<Option<f64>>,
    /// Each fold's accuracy.
    #[serde(rename = "folds")]
    pub fold_accuracies: Vec<f64>,
}

impl ClassificationReport {
    pub(super) fn new(class_count: usize, folds: &[LabelPairs]) -> Self {
        let all_pairs = folds.concat();
        let mut counts = vec![vec![0; class_count]; class_count];
        for &(actual, predicted) in &all_pairs {
            counts[usize::from(actual)][usize::from(predicted)] += 1;
        }
        let recalls = counts.iter().enumerate().map(|(class, predicted_counts)| {
            let support: usize = predicted_counts.iter().sum();
            (support > 0).then(|| predicted_counts[class] as f64 / support as f64)
        });
        let fold_accuracies: Vec<f64> = folds.iter().map(compute_accuracy).collect();
        Self {
            accuracy: compute_accuracy(&all_pairs),
            accuracy_std: compute_sample_std(&fold_accuracies),
            recalls: recalls.collect(),
            fold_accuracies,
            counts,
        }
    }

    /// Whether the confusion matrix and the recalls have `class_count` classes. A stored report may not.
    pub fn has_class_count(&self, class_count: usize) -> bool {
        let mut lengths = self
            .counts
            .iter()
            .map(Vec::len)
            .chain([self.counts.len(), self.recalls.len()]);
        lengths.all(|length| length == class_count)
    }

    /// The number of test rows.
    pub fn row_count(&self) -> usize {
        self.counts.iter().flatten().sum()
    }
}

fn compute_accuracy(pairs: &LabelPairs) -> f64 {
    let correct_count = pairs.iter().filter(|(actual, predicted)| actual == predicted).count();
    correct_count as f64 / pairs.len() as f64
}

/// Returns the standard deviation with Bessel's correction, or 0 for a single value.
pub(super) fn compute_sample_std(values: &[f64]) -> f64 {
    let (_, population_std) = compute_mean_and_std(values.iter().copied());
    let count = values.len() as f64;
    population_std * (count / (count - 1.0).max(1.0)).sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn metrics_match_hand_computed_values() {
        let report = ClassificationReport::new(3, &[vec![(0, 0), (1, 0)], vec![(0, 0), (1, 1)]]);
        assert_eq!(report.counts, [[2, 0, 0], [1, 1, 0], [0, 0, 0]]);
        assert_eq!(report.accuracy, 0.75);
        assert_eq!(report.recalls, [Some(1.0), Some(0.5), None]);
        assert!((report.accuracy_std - 0.125_f64.sqrt()).abs() < 1e-12);
    }
}
