//! An ordered list of rules on binned features.

use std::rc::Rc;

use fixedbitset::FixedBitSet;

use super::label_index::RuleCoverage;
use crate::rules::train::boxes::BinCondition;

/// A conjunction of conditions that predicts `class`.
#[derive(Clone)]
pub(super) struct Rule {
    pub class: u16,
    pub conditions: Vec<BinCondition>,
    /// The rows that satisfy all conditions.
    pub coverage: Rc<FixedBitSet>,
}

/// The first matching rule predicts a row's class; `default_class` applies if no rule matches.
#[derive(Clone)]
pub(crate) struct DecisionList {
    pub(super) rules: Vec<Rule>,
    pub(super) default_class: u16,
    /// Weighted errors plus term costs, as of the last evaluation.
    pub(super) cost: f32,
}

impl DecisionList {
    pub(super) fn to_coverages(&self) -> Vec<RuleCoverage<'_>> {
        self.rules
            .iter()
            .map(|rule| RuleCoverage {
                class: rule.class,
                rows: &rule.coverage,
            })
            .collect()
    }

    /// Returns the total complexity of all conditions.
    pub(super) fn compute_complexity(&self) -> f32 {
        let conditions = self.rules.iter().flat_map(|rule| &rule.conditions);
        conditions.map(|condition| condition.complexity).sum()
    }

    /// Makes the first rule without conditions the default rule, and removes the unreachable rules after it.
    pub(super) fn remove_unreachable_rules(&mut self) {
        if let Some(index) = self.rules.iter().position(|rule| rule.conditions.is_empty()) {
            self.default_class = self.rules[index].class;
            self.rules.truncate(index);
        }
    }

    /// Returns `self` on a tie.
    pub(super) fn min_by_cost(self, other: Self) -> Self {
        if other.cost < self.cost { other } else { self }
    }
}
