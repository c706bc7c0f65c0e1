//! The constructive loop of Duch, Adamczak & Diercksen. Each round adds a candidate node of each shape, keeps the best,
//! retrains and prunes. An [`Optimizer`] inserts and trains the nodes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::crisp::Annealer;
use super::gradient::GradientOptimizer;
use super::optimizer::{Optimizer, RestartParams};
use super::paper::PaperOptimizer;
use super::training_set::TrainingSet;
use crate::math::{Learner, sort_by_f64_key};
use crate::preset::Preset;
use crate::rules::model::{InputBatch, RuleSet, Shape};
use crate::rules::settings::RuleParams;

/// Rounds without improvement before early stopping. More than one, because nodes may help only in pairs, as in XOR.
const EARLY_STOPPING_ROUNDS: usize = 2;
/// Replaces [`EARLY_STOPPING_ROUNDS`] when there is a target accuracy.
const EARLY_STOPPING_ROUNDS_WITH_TARGET: usize = 5;
/// Replaces the whole allowance after a warm start, which has about the right size already.
const WARM_START_EARLY_STOPPING_ROUNDS: usize = 1;
/// Early stopping allows one extra round per this many completed rounds.
const ROUNDS_PER_EXTRA_ROUND: usize = 12;
/// Early stopping allows one extra round per this many rows, since a large table has more regions that need a node.
const ROWS_PER_EXTRA_ROUND: usize = 1500;
/// Upper bound on the extra rounds from [`ROWS_PER_EXTRA_ROUND`].
const MAX_EXTRA_ROUNDS_FOR_ROWS: usize = 3;
/// Node limit per class when there is a target accuracy. A target that needs more nodes is met by overfitting.
const TARGET_NODE_LIMIT_PER_CLASS: usize = 4;
/// Lower bound on the node limit when there is a target accuracy.
const MIN_TARGET_NODE_LIMIT: usize = 40;
/// Progress reaches one half when the round count exceeds the class count by this number.
const HALF_PROGRESS_ROUND_OFFSET: usize = 2;

/// The network after one round of growth.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NetworkSnapshot {
    /// The nodes and the default class.
    pub rule_set: RuleSet,
    /// Weighted accuracy on the training set.
    pub accuracy: f64,
    /// Training loss plus complexity cost.
    pub cost: f32,
    /// The candidate shapes for the newest node, in ascending order of cost.
    pub tried_shapes: Vec<Shape>,
}

/// The result of one restart.
#[derive(Serialize, Deserialize)]
pub struct GrowthResult {
    /// The selected network, after fine-tuning.
    pub selected: NetworkSnapshot,
    /// A snapshot for each round, or empty if the restart does not keep its path.
    pub path: Vec<NetworkSnapshot>,
}

/// The [`Learner`] that grows one network.
pub struct NetworkLearner(Box<dyn DynGrower>);

impl NetworkLearner {
    /// Returns the network from the last step and, if that network is only a candidate, the shape of its newest node.
    pub fn create_snapshot(&self) -> (NetworkSnapshot, Option<Shape>) {
        self.0.create_snapshot()
    }
}

impl Learner for NetworkLearner {
    const NAME: &'static str = "rules";
    type Data = TrainingSet;
    type Params = RestartParams;
    type Model = GrowthResult;

    fn new(training_set: Arc<TrainingSet>, restart: RestartParams) -> Self {
        match restart.params.preset {
            Preset::Paper => {
                let optimizer = PaperOptimizer::new(training_set.clone(), &restart);
                Self(Box::new(Grower::new(optimizer, training_set, restart)))
            }
            Preset::Auto if restart.params.is_crisp() => {
                let optimizer = Annealer::new(training_set.clone(), &restart);
                Self(Box::new(Grower::new(optimizer, training_set, restart)))
            }
            Preset::Auto => {
                let optimizer = GradientOptimizer::new(training_set.clone(), &restart);
                Self(Box::new(Grower::new(optimizer, training_set, restart)))
            }
        }
    }

    fn step(&mut self) -> f32 {
        self.0.step()
    }

    fn format_state(&self) -> Option<String> {
        Some(self.0.format_state())
    }

    fn finish(self) -> GrowthResult {
        self.0.finish()
    }
}

/// A [`Grower`] with the optimizer's type erased.
trait DynGrower {
    fn create_snapshot(&self) -> (NetworkSnapshot, Option<Shape>);
    fn format_state(&self) -> String;
    fn step(&mut self) -> f32;
    fn finish(self: Box<Self>) -> GrowthResult;
}

/// The optimizer's state after one round.
struct Checkpoint<State> {
    state: State,
    cost: f32,
    /// Zero unless there is a target accuracy.
    accuracy: f64,
    tried_shapes: Vec<Shape>,
}

struct Grower<O: Optimizer> {
    optimizer: O,
    training_set: Arc<TrainingSet>,
    batch: InputBatch,
    restart: RestartParams,
    /// Indexed by round. Round 0 has no nodes.
    checkpoints: Vec<Checkpoint<O::State>>,
    /// The candidates of the current round, each with the shape of its newest node.
    candidates: Vec<(Shape, O::State)>,
}

impl<O: Optimizer> Grower<O> {
    fn new(mut optimizer: O, training_set: Arc<TrainingSet>, restart: RestartParams) -> Self {
        let initial_state = optimizer.init_state();
        let mut grower = Self {
            optimizer,
            batch: training_set.to_full_batch(),
            training_set,
            restart,
            checkpoints: Vec::new(),
            candidates: Vec::new(),
        };
        grower.push_checkpoint(initial_state, Vec::new());
        grower
    }

    /// The number of completed rounds, which is also the index of the last checkpoint.
    fn round_count(&self) -> usize {
        self.checkpoints.len() - 1
    }

    fn create_snapshot(&self, state: &O::State, tried_shapes: &[Shape]) -> NetworkSnapshot {
        let rule_set = self.optimizer.to_rule_set(state);
        NetworkSnapshot {
            accuracy: self.training_set.compute_accuracy(&rule_set.predict(&self.batch)),
            rule_set,
            cost: self.optimizer.compute_cost(state),
            tried_shapes: tried_shapes.to_vec(),
        }
    }

    fn push_checkpoint(&mut self, state: O::State, tried_shapes: Vec<Shape>) {
        let accuracy = match self.restart.params.target_accuracy {
            Some(_) => self.create_snapshot(&state, &[]).accuracy,
            None => 0.0,
        };
        self.checkpoints.push(Checkpoint {
            cost: self.optimizer.compute_cost(&state),
            state,
            accuracy,
            tried_shapes,
        });
    }

    /// Returns the round with the highest accuracy if there is a target accuracy, and otherwise with the lowest cost.
    /// A later round must reduce the best cost by more than both the relative tolerance and `min_improvement`.
    fn find_best_round(&self, min_improvement: impl Fn(f32) -> f32) -> usize {
        let mut best_round = 0;
        for (round, checkpoint) in self.checkpoints.iter().enumerate() {
            let best = &self.checkpoints[best_round];
            let is_better = if self.restart.params.target_accuracy.is_some() {
                checkpoint.accuracy > best.accuracy
            } else {
                let margin = (best.cost * O::RELATIVE_TOLERANCE).max(min_improvement(best.cost));
                f64::from(checkpoint.cost) < f64::from(best.cost) - f64::from(margin)
            };
            if is_better {
                best_round = round;
            }
        }
        best_round
    }

    fn should_stop_early(&self) -> bool {
        if self.restart.params.node_count.is_some() {
            return false;
        }
        let mut max_rounds_without_improvement = match self.restart.params.target_accuracy {
            Some(_) => EARLY_STOPPING_ROUNDS_WITH_TARGET,
            None => EARLY_STOPPING_ROUNDS,
        };
        max_rounds_without_improvement += self.round_count() / ROUNDS_PER_EXTRA_ROUND;
        max_rounds_without_improvement +=
            (self.training_set.row_count() / ROWS_PER_EXTRA_ROUND).min(MAX_EXTRA_ROUNDS_FOR_ROWS);

        if self.restart.warm_start.is_some() {
            max_rounds_without_improvement = WARM_START_EARLY_STOPPING_ROUNDS;
        }
        let best_round = self.find_best_round(|cost| self.optimizer.compute_min_improvement(cost));
        self.round_count() >= best_round + max_rounds_without_improvement
    }

    /// The upper bound on both the node count and the round count.
    fn node_limit(&self) -> usize {
        let params = &self.restart.params;
        match params.node_count {
            Some(node_count) => node_count.min(params.compute_max_node_count(self.training_set.row_count())),
            None if params.target_accuracy.is_some() => (TARGET_NODE_LIMIT_PER_CLASS * self.training_set.class_count())
                .clamp(MIN_TARGET_NODE_LIMIT, RuleParams::MAX_NODES),
            None => RuleParams::MAX_NODES,
        }
    }

    fn is_done(&self) -> bool {
        let last = &self.checkpoints[self.round_count()];
        let node_count = self.optimizer.count_nodes(&last.state);
        let target_accuracy = self.restart.params.target_accuracy;
        self.should_stop_early()
            || self.round_count().max(node_count) >= self.node_limit()
            || target_accuracy.is_some_and(|target| last.accuracy >= target)
    }

    fn add_candidate(&mut self, shape: Shape) {
        let state = &self.checkpoints[self.round_count()].state;
        if self.candidates.is_empty() {
            self.optimizer.select_target(state);
        }
        let candidate = self.optimizer.add_node(state, shape);
        self.candidates.push((shape, candidate));
    }

    fn finish_round(&mut self) {
        sort_by_f64_key(&mut self.candidates, |(_, state)| {
            self.optimizer.compute_cost(state).into()
        });
        let (tried_shapes, mut states): (Vec<_>, Vec<_>) = self.candidates.drain(..).unzip();
        let state = self.optimizer.retrain_and_prune(states.swap_remove(0));
        self.push_checkpoint(state, tried_shapes);
    }
}

impl<O: Optimizer> DynGrower for Grower<O> {
    fn create_snapshot(&self) -> (NetworkSnapshot, Option<Shape>) {
        let last = &self.checkpoints[self.round_count()];
        match self.candidates.last() {
            Some((shape, state)) => (self.create_snapshot(state, &[]), Some(*shape)),
            None => (self.create_snapshot(&last.state, &last.tried_shapes), None),
        }
    }

    fn format_state(&self) -> String {
        let state = &self.checkpoints[self.round_count()].state;
        self.training_set.format_rule_set(&self.optimizer.to_rule_set(state))
    }

    fn step(&mut self) -> f32 {
        if self.is_done() {
            return 1.0;
        }
        let round_count = self.round_count();
        match self.restart.params.shapes.get(self.candidates.len()) {
            Some(&shape) => self.add_candidate(shape),
            None => self.finish_round(),
        }
        // The final size is unknown, so progress approaches 1 asymptotically.
        round_count as f32 / (round_count + self.training_set.class_count() + HALF_PROGRESS_ROUND_OFFSET) as f32
    }

    fn finish(mut self: Box<Self>) -> GrowthResult {
        let target_accuracy = self.restart.params.target_accuracy;
        let round = if self.restart.params.node_count.is_some() && target_accuracy.is_none() {
            self.round_count()
        } else {
            self.find_best_round(|_| 0.0)
        };
        let checkpoint = &self.checkpoints[round];
        let fine_tuned = self.optimizer.fine_tune(checkpoint.state.clone());
        let mut selected = self.create_snapshot(&fine_tuned, &checkpoint.tried_shapes);
        // Fine-tuning minimizes the cost, which may lower the accuracy below the target.
        if target_accuracy.is_some_and(|target| selected.accuracy < checkpoint.accuracy.min(target)) {
            selected = self.create_snapshot(&checkpoint.state, &checkpoint.tried_shapes);
        }
        selected.rule_set.remove_idle_nodes(&self.batch);
        let mut path = Vec::new();
        if self.restart.keep_path {
            for checkpoint in &self.checkpoints {
                path.push(self.create_snapshot(&checkpoint.state, &checkpoint.tried_shapes));
            }
        }
        GrowthResult { selected, path }
    }
}
