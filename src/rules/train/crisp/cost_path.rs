//! A regularization path: decision lists for a decreasing cost per term, each fitted from the previous one.

use std::sync::Arc;

use super::annealer::{Annealer, compute_term_cost};
use super::decision_list::DecisionList;
use crate::rules::model::{RuleSet, Shape};
use crate::rules::settings::RuleParams;
use crate::rules::train::optimizer::{Optimizer, RestartParams};
use crate::rules::train::training_set::TrainingSet;

/// The multipliers of the default term cost along the path.
pub(crate) const COST_FACTORS: [f32; 8] = [4.0, 2.6, 1.7, 1.15, 0.8, 0.55, 0.38, 0.26];
/// Annealing moves at each cost: a fixed number, more for each rule, and an upper bound.
const BASE_MOVE_COUNT: usize = 20;
const MOVES_PER_RULE: usize = 20;
const MAX_MOVE_COUNT: usize = 250;

pub(crate) struct CostPath {
    annealer: Annealer,
    default_term_cost: f32,
    list: DecisionList,
}

impl CostPath {
    pub fn new(training_set: Arc<TrainingSet>, restart: &RestartParams) -> Self {
        let default_term_cost = compute_term_cost(&training_set);
        let mut annealer = Annealer::new(training_set, restart);

        Self {
            list: annealer.init_state(),
            annealer,
            default_term_cost,
        }
    }

    /// Adds rules for as long as they pay for their terms under `cost_factor`, anneals the list, and returns it.
    pub fn fit_next_list(&mut self, cost_factor: f32) -> RuleSet {
        let mut list = self
            .annealer
            .set_term_cost(self.list.clone(), cost_factor * self.default_term_cost);
        while list.rules.len() < RuleParams::MAX_NODES {
            let longer_list = self.annealer.add_node(&list, Shape::Rectangular);
            if longer_list.cost >= list.cost {
                break;
            }
            list = longer_list;
        }
        let move_count = (BASE_MOVE_COUNT + MOVES_PER_RULE * list.rules.len()).min(MAX_MOVE_COUNT);
        self.list = self.annealer.anneal_list(list, move_count);
        self.annealer.to_rule_set(&self.list)
    }
}
