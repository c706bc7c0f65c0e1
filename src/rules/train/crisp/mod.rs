//! The optimizer for crisp rules: a decision list that minimizes weighted errors plus a cost per term.
//!
//! Each rule is fitted with the others fixed. Simulated annealing over rule replacement, rule order and the default
//! class escapes local minima. On a small table, it trains on jittered copies of the rows, so that thresholds lie where
//! the class densities cross and depend less on single rows.

mod annealer;
mod cost_path;
mod decision_list;
mod label_index;

pub(super) use annealer::{Annealer, compute_term_cost, uses_jitter};
pub(super) use cost_path::{COST_FACTORS, CostPath};
