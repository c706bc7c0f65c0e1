//! Evaluation of a decision list with bit sets of rows.

use std::ops::Range;

use fixedbitset::FixedBitSet;

use crate::rules::train::boxes::{bitset_from_range, copy_masked_bits};
use crate::rules::train::training_set::TrainingSet;

/// The class of a rule and the rows that satisfy its conditions.
pub(super) struct RuleCoverage<'a> {
    pub class: u16,
    pub rows: &'a FixedBitSet,
}

/// The rows of one class, which are contiguous.
struct ClassRows {
    range: Range<usize>,
    /// The rows in `range`.
    bitset: FixedBitSet,
    sample_weight: f32,
}

/// The labels and weights of the training rows, indexed by class.
pub(super) struct LabelIndex {
    pub all_rows: FixedBitSet,
    pub labels: Vec<u16>,
    classes: Vec<ClassRows>,
}

impl LabelIndex {
    /// Indexes `copy_count` consecutive copies of each training row. The copies divide the row's weight equally.
    pub fn new(training_set: &TrainingSet, copy_count: usize) -> Self {
        let labels: Vec<u16> = training_set
            .labels()
            .iter()
            .flat_map(|&label| std::iter::repeat_n(label, copy_count))
            .collect();
        let mut classes = Vec::new();
        for (class, weight) in (0..).zip(&training_set.class_weights) {
            let start = labels.partition_point(|&label| label < class);
            let end = labels.partition_point(|&label| label <= class);
            classes.push(ClassRows {
                range: start..end,
                bitset: bitset_from_range(labels.len(), start..end),
                sample_weight: weight / copy_count as f32,
            });
        }
        Self {
            all_rows: bitset_from_range(labels.len(), 0..labels.len()),
            labels,
            classes,
        }
    }

    fn get_class_rows(&self, class: u16) -> &FixedBitSet {
        &self.classes[usize::from(class)].bitset
    }

    /// Returns the rows that `rules` and `default_class` classify correctly.
    pub fn find_correct_rows(&self, rules: &[RuleCoverage], default_class: u16) -> FixedBitSet {
        let mut correct_rows = self.get_class_rows(default_class).clone();
        for rule in rules.iter().rev() {
            copy_masked_bits(&mut correct_rows, self.get_class_rows(rule.class), rule.rows);
        }
        correct_rows
    }

    /// Returns the total weight of the rows that are not in `correct_rows`.
    pub fn compute_weighted_errors(&self, correct_rows: &FixedBitSet) -> f32 {
        self.classes
            .iter()
            .map(|class| class.sample_weight * correct_rows.count_zeroes(class.range.clone()) as f32)
            .sum()
    }

    /// Returns the rows whose correctness depends on whether the rule at `rule_index` covers them.
    pub fn find_affected_rows(&self, rules: &[RuleCoverage], default_class: u16, rule_index: usize) -> FixedBitSet {
        let mut rows = self.find_correct_rows(&rules[rule_index + 1..], default_class);
        rows.symmetric_difference_with(self.get_class_rows(rules[rule_index].class));
        for earlier_rule in &rules[..rule_index] {
            rows.difference_with(earlier_rule.rows);
        }
        rows
    }

    /// Returns each row's gain from a rule for `rule_class` that covers it. Valid only for that rule's affected rows.
    pub fn compute_gains(&self, rule_class: u16) -> Vec<f32> {
        let mut gains = Vec::with_capacity(self.labels.len());
        for (class, rows) in (0..).zip(&self.classes) {
            let gain = if class == rule_class {
                rows.sample_weight
            } else {
                -rows.sample_weight
            };
            gains.resize(rows.range.end, gain);
        }
        gains
    }
}
