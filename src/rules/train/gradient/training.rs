//! The choice of solver and of its budget for training nodes.

use super::adam::run_adam;
use super::objective::{FixedLogits, LabeledBatch, Objective};
use super::regularization::{NODE_COST, compute_complexity_cost};
use super::state::{Candidate, GradientOptimizer};
use crate::math::{StoppingCriteria, run_lbfgs};
use crate::rules::model::Node;

/// Compute budget for training a whole network, in rows × terms × evaluations.
const TRAINING_BUDGET: f32 = 4e7;
/// The work of computing a node's vote, in terms.
const VOTE_WORK: usize = 8;
/// Lower bound on the L-BFGS evaluations without Adam, before the stage's budget factor.
const MIN_EVALUATIONS: f32 = 25.0;
/// Upper bound on the L-BFGS evaluations, before the stage's budget factor.
const MAX_EVALUATIONS: f32 = 200.0;
/// If the budget allows fewer evaluations than this on a large training set, Adam runs before L-BFGS.
const ADAM_EVALUATION_THRESHOLD: f32 = 20.0;
/// Budget factor after pruning, where the other parameters are already near their optimum.
const AFTER_PRUNE_BUDGET_FACTOR: f32 = 0.4;
/// Budget factor for fine-tuning.
const FINE_TUNE_BUDGET_FACTOR: f32 = 3.0;
/// Adam steps for the initial nodes.
const INITIAL_ADAM_STEPS: f32 = 300.0;
/// Adam steps after an insertion or pruning, before the stage's budget factor.
const RETRAINING_ADAM_STEPS: f32 = 150.0;
/// Adam steps for fine-tuning.
const FINE_TUNE_ADAM_STEPS: f32 = 1000.0;
/// Adam's learning rate for the initial nodes.
const INITIAL_LEARNING_RATE: f32 = 0.08;
/// Adam's learning rate in all later stages.
const RETRAINING_LEARNING_RATE: f32 = 0.03;

/// The reason for training a whole network. The result is discarded unless its cost is below `target_cost`.
#[derive(Clone, Copy)]
pub(super) enum TrainingStage {
    /// The nodes are untrained.
    Initial { target_cost: f32 },
    /// A node was inserted.
    AfterInsert,
    /// A node or terms were removed.
    AfterPrune { target_cost: f32 },
    /// The network is the final selection.
    FineTune,
}

impl TrainingStage {
    fn target_cost(self) -> f32 {
        match self {
            Self::Initial { target_cost } | Self::AfterPrune { target_cost } => target_cost,
            Self::AfterInsert | Self::FineTune => f32::INFINITY,
        }
    }

    fn budget_factor(self) -> f32 {
        match self {
            Self::Initial { .. } | Self::AfterInsert => 1.0,
            Self::AfterPrune { .. } => AFTER_PRUNE_BUDGET_FACTOR,
            Self::FineTune => FINE_TUNE_BUDGET_FACTOR,
        }
    }

    fn adam_step_count(self) -> f32 {
        match self {
            Self::Initial { .. } => INITIAL_ADAM_STEPS,
            Self::AfterInsert | Self::AfterPrune { .. } => RETRAINING_ADAM_STEPS * self.budget_factor(),
            Self::FineTune => FINE_TUNE_ADAM_STEPS,
        }
    }

    fn learning_rate(self) -> f32 {
        match self {
            Self::Initial { .. } => INITIAL_LEARNING_RATE,
            _ => RETRAINING_LEARNING_RATE,
        }
    }
}

impl GradientOptimizer {
    /// Trains all nodes of `candidate` jointly and updates its loss. A larger network gets fewer evaluations.
    pub(super) fn retrain_network(&self, mut candidate: Candidate, stage: TrainingStage) -> Candidate {
        let rule_set = &mut candidate.rule_set;
        let affordable_evaluations = TRAINING_BUDGET / self.estimate_evaluation_work(&rule_set.nodes) as f32;
        let evaluation_count = if self.uses_mini_batches() && affordable_evaluations < ADAM_EVALUATION_THRESHOLD {
            // L-BFGS makes little progress in so few evaluations, so it only removes Adam's mini-batch noise.
            let epoch_count = (stage.adam_step_count() / self.mini_batches.len() as f32).ceil() as usize;
            run_adam(rule_set, &self.mini_batches, epoch_count, stage.learning_rate());
            match stage {
                TrainingStage::FineTune => MIN_EVALUATIONS,
                _ => affordable_evaluations,
            }
        } else {
            affordable_evaluations.clamp(MIN_EVALUATIONS, MAX_EVALUATIONS)
        };
        let max_evaluations = (stage.budget_factor() * evaluation_count).ceil() as usize;
        let criteria = self.create_stopping_criteria(max_evaluations, stage.target_cost(), &rule_set.nodes);
        let default_logits = self.full_batch.compute_default_logits(rule_set.default_class);
        candidate.loss = train_nodes(&self.full_batch, &mut rule_set.nodes, &default_logits, criteria);
        candidate
    }

    /// Returns the work of one objective evaluation of `nodes` on all rows, in rows × terms.
    pub(super) fn estimate_evaluation_work(&self, nodes: &[Node]) -> usize {
        let work_per_row: usize = nodes.iter().map(|node| node.terms.len() + VOTE_WORK).sum();
        work_per_row * self.full_batch.inputs.row_count
    }

    /// Returns criteria that, on a large training set, also stop once `nodes` are unlikely to reach `target_cost`.
    pub(super) fn create_stopping_criteria(
        &self,
        max_evaluations: usize,
        target_cost: f32,
        nodes: &[Node],
    ) -> StoppingCriteria {
        let mut criteria = StoppingCriteria::from_max_evaluations(max_evaluations);
        if self.uses_mini_batches() {
            // Training can shrink terms, so the estimate is the mean of the minimum and the current complexity cost.
            let complexity_costs = nodes
                .iter()
                .map(|node| 0.5 * (NODE_COST + compute_complexity_cost(node)));
            criteria.target_loss = target_cost - complexity_costs.sum::<f32>();
        }
        criteria
    }
}

/// Trains `nodes` with L-BFGS while `fixed_logits` stay constant. Returns the loss, including the penalty of `nodes`.
pub(super) fn train_nodes(
    batch: &LabeledBatch,
    nodes: &mut [Node],
    fixed_logits: &FixedLogits,
    criteria: StoppingCriteria,
) -> f32 {
    let objective = Objective::new(batch, fixed_logits, nodes);
    let initial_params = nodes
        .iter_mut()
        .flat_map(Node::params_mut)
        .map(|param| *param)
        .collect();
    let solution = run_lbfgs(initial_params, criteria, |params| {
        set_params(nodes, params);
        objective.evaluate(nodes)
    });
    set_params(nodes, &solution.params);
    solution.loss
}

fn set_params(nodes: &mut [Node], values: &[f32]) {
    for (param, &value) in nodes.iter_mut().flat_map(Node::params_mut).zip(values) {
        *param = value;
    }
}
