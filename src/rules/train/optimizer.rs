//! The interface between the growth loop and the optimizers.

use serde::{Deserialize, Serialize};

use crate::math::random::Seed;
use crate::rules::model::{RuleSet, Shape};
use crate::rules::settings::RuleParams;

/// Number of classes, in descending order of weight, that are evaluated as the default class.
pub(super) const MAX_DEFAULT_CLASS_CANDIDATES: usize = 8;

/// A method of inserting and training nodes.
pub(super) trait Optimizer {
    /// The optimizer's representation of a network.
    type State: Clone;

    /// Relative cost reduction that further training alone can explain, and that does not justify a larger network.
    const RELATIVE_TOLERANCE: f32 = 0.0;

    /// Returns the smallest reduction of `cost` that counts as an improvement for early stopping.
    fn compute_min_improvement(&self, _cost: f32) -> f32 {
        0.0
    }

    /// Returns a network with a default class and no nodes.
    fn init_state(&mut self) -> Self::State;

    /// Selects where the next node is inserted. Called once per round, before [`Self::add_node`].
    fn select_target(&mut self, _state: &Self::State) {}

    /// Returns `state` with a briefly trained node of `shape` added. The first round may add one node per class.
    fn add_node(&mut self, state: &Self::State, shape: Shape) -> Self::State;

    /// Retrains all nodes of the round's best candidate and removes redundant nodes and terms.
    fn retrain_and_prune(&mut self, state: Self::State) -> Self::State;

    /// Runs the final, longer training of the selected network.
    fn fine_tune(&mut self, state: Self::State) -> Self::State;

    /// Returns the number of nodes in `state`.
    fn count_nodes(&self, state: &Self::State) -> usize;

    /// Returns the training loss of `state` plus its complexity cost.
    fn compute_cost(&self, state: &Self::State) -> f32;

    /// Converts `state` to the model's representation.
    fn to_rule_set(&self, state: &Self::State) -> RuleSet;
}

/// Parameters of one of several training runs on the same rows, which differ in seed and initialization.
#[derive(Clone, Serialize, Deserialize)]
pub struct RestartParams {
    pub(super) params: RuleParams,
    pub(super) index: usize,
    pub(super) seed: Seed,
    /// Whether the result includes a snapshot for each round.
    pub(super) keep_path: bool,
    /// The start of a crisp network that continues from cross-validation.
    pub(super) warm_start: Option<WarmStart>,
}

/// A decision list that was fitted to a part of the training rows, with the cost of a term that validation selected.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct WarmStart {
    pub rule_set: RuleSet,
    /// The multiplier of the default term cost.
    pub cost_factor: f32,
}

impl RestartParams {
    /// Returns the parameters of restart `index`, with a seed derived from `seed`.
    pub fn new(params: &RuleParams, index: usize, seed: Seed) -> Self {
        Self {
            params: params.clone(),
            index,
            seed: seed.derive_indexed(index),
            keep_path: false,
            warm_start: None,
        }
    }
}
