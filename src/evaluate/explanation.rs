//! The figures of stand-alone rules for one class.

use super::cross_validation::{CvScore, ValidatedNetwork};
use crate::dataset::{Dataset, MISSING};
use crate::math::find_true_indices;
use crate::rules::{RuleDescription, format_support};
use crate::text::{format_percent, quote_text};

impl ValidatedNetwork {
    /// Returns the labeled rows of each rule, and then of ELSE. A stand-alone rule has all rows that satisfy it; any other
    /// rule has those that it decides. `labels` is empty if the table has no label column.
    pub fn find_rule_rows(&self, data: &Dataset, labels: &[u16]) -> Vec<Vec<usize>> {
        let network = &self.fitted.network;
        let is_counted = |row: usize| labels.get(row) != Some(&MISSING);
        let mut rule_rows = vec![Vec::new(); network.support.len()];
        for (row, prediction) in self
            .fitted
            .predictions
            .iter()
            .enumerate()
            .filter(|&(row, _)| is_counted(row))
        {
            rule_rows[usize::from(prediction.node)].push(row);
        }
        if network.explained_class.is_some() {
            for (rows, node) in rule_rows.iter_mut().zip(&network.rule_set.nodes) {
                *rows = find_true_indices(network.compute_coverage(node, &data.column_data()));
                rows.retain(|&row| is_counted(row));
            }
        }
        rule_rows
    }

    /// Describes each rule, and then ELSE. Stand-alone rules get the class's rate in their `rule_rows`, the fraction of the
    /// class that they catch, and their check on test rows.
    pub fn describe_rules(&self, rule_rows: &[Vec<usize>], labels: &[u16]) -> Vec<RuleDescription> {
        let network = &self.fitted.network;
        let mut rules = network.describe_rules();
        let Some(class) = network.explained_class else {
            return rules;
        };
        let class_name = quote_text(&network.classes[usize::from(class)]);
        let class_size = labels.iter().filter(|&&label| label == class).count().max(1) as f64;
        let labeled_count = labels.iter().filter(|&&label| label != MISSING).count() as f64;
        for (index, (rule, rows)) in rules.iter_mut().zip(rule_rows).enumerate() {
            let match_count = rows.iter().filter(|&&row| labels[row] == class).count();
            rule.coverage = rows.len() as f64 / labeled_count;
            rule.support_text = format!(
                "{} against {} overall; {} of that class",
                format_support(rows.len(), match_count, &class_name),
                format_percent(class_size / labeled_count),
                format_percent(match_count as f64 / class_size)
            );
            if let Some(check) = self.score.as_ref().and_then(|score| describe_check(score, index)) {
                rule.support_text += &check;
            }
        }
        rules
    }
}

fn describe_check(score: &CvScore, rule_index: usize) -> Option<String> {
    let check = score.rule_checks.get(rule_index)?;
    let fold_count = score.metrics.fold_accuracies.len();
    if check.row_count == 0 {
        return Some(format!(
            "; found in {} of {fold_count} folds, so it may be chance",
            check.fold_count
        ));
    }
    let rate = format_percent(check.match_count as f64 / check.row_count as f64);
    Some(format!(
        "; recurs in {} of {fold_count} folds, at a held-out rate of {rate}",
        check.fold_count
    ))
}
