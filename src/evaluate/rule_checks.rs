//! What the folds show about single inputs and single rules.

use serde::{Deserialize, Serialize};

use super::cross_validation::GrownFold;
use crate::dataset::{ColumnData, Dataset};
use crate::math::{argmax, sample_systematically};
use crate::rules::{Network, Node, TestSet};

/// A fold's rule matches a final rule if the Jaccard index of their rows is at least this.
const MIN_JACCARD_INDEX: f64 = 0.5;
/// The number of test rows in each fold on which inputs are shuffled.
const MAX_SHUFFLED_ROWS: usize = 1000;

/// The test results of the folds' rules that match one final rule.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RuleCheck {
    /// The number of folds that found a matching rule.
    pub fold_count: usize,
    /// The test rows that satisfy those rules.
    pub row_count: usize,
    /// Those of them that have the rule's class.
    pub match_count: usize,
}

/// Returns a check of each rule of `network` if it explains a class. Rules are matched by their rows in `data`.
pub(super) fn check_rules(network: &Network, data: &Dataset, test_sets: &[TestSet]) -> Vec<RuleCheck> {
    if network.explained_class.is_none() {
        return Vec::new();
    }
    let columns = data.column_data();
    let check_rule = |rule: &Node| {
        let coverage = network.compute_coverage(rule, &columns);
        let mut check = RuleCheck::default();
        for test_set in test_sets {
            let fold_rules = &test_set.network.rule_set.nodes;
            let similarities = Vec::from_iter(fold_rules.iter().map(|fold_rule| {
                compute_jaccard_index(&coverage, &test_set.network.compute_coverage(fold_rule, &columns))
            }));
            if !similarities.iter().any(|&similarity| similarity >= MIN_JACCARD_INDEX) {
                continue;
            }
            let test_coverage = test_set
                .network
                .compute_coverage(&fold_rules[argmax(&similarities)], &Vec::from_iter(&test_set.columns));
            check.fold_count += 1;
            for (&label, is_covered) in test_set.labels.iter().zip(test_coverage) {
                check.row_count += usize::from(is_covered);
                check.match_count += usize::from(is_covered && label == rule.class);
            }
        }
        check
    };
    network.rule_set.nodes.iter().map(check_rule).collect()
}

fn compute_jaccard_index(first: &[bool], second: &[bool]) -> f64 {
    let pairs = first.iter().zip(second);
    let intersection_size = pairs.clone().filter(|&(&first, &second)| first && second).count();
    let union_size = pairs.filter(|&(&first, &second)| first || second).count();
    intersection_size as f64 / union_size.max(1) as f64
}

/// Returns, for each input, the mean loss of weighted test accuracy when its values are shuffled among the test rows.
pub(super) fn compute_permutation_importances(folds: &[GrownFold], test_sets: &[TestSet]) -> Vec<f64> {
    let mut importances = vec![0.0; test_sets[0].columns.len()];
    for (
        GrownFold { fold, training_set, .. },
        TestSet {
            network,
            columns,
            labels,
        },
    ) in folds.iter().zip(test_sets)
    {
        let rows = Vec::from_iter(sample_systematically(labels.len(), MAX_SHUFFLED_ROWS));
        let compute_accuracy = |columns: &[&ColumnData]| {
            let predictions = network.rule_set.predict_rows(&network.inputs, columns, &rows);
            let pairs = rows
                .iter()
                .zip(predictions)
                .map(|(&row, prediction)| (labels[row], prediction.class));
            training_set.compute_weighted_accuracy(pairs)
        };
        let accuracy = compute_accuracy(&Vec::from_iter(columns));
        let mut permutation = Vec::from_iter(0..labels.len());
        fold.seed.to_rng().shuffle(&mut permutation);
        for input in (0..columns.len()).filter(|&input| network.rule_set.uses_input(input)) {
            let shuffled_column = columns[input].select_rows(&permutation);
            let mut shuffled_columns = Vec::from_iter(columns);
            shuffled_columns[input] = &shuffled_column;
            importances[input] += (accuracy - compute_accuracy(&shuffled_columns)) / folds.len() as f64;
        }
    }
    importances
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn jaccard_index_matches_hand_computed_value() {
        assert_eq!(
            compute_jaccard_index(&[true, true, true, false, false], &[false, true, true, true, false]),
            0.5
        );
    }
}
