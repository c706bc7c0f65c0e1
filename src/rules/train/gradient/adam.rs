//! Adam (Kingma & Ba). On many rows, its mini-batch steps make more progress per epoch than L-BFGS.

use super::objective::{LabeledBatch, Objective};
use crate::math::simd::dot;
use crate::rules::model::{Node, RuleSet};

// The betas are `f64` so that `1 - beta` is rounded to `f32` only once.
/// Decay rate of the first moment, which has no bias correction.
const BETA_1: f64 = 0.9;
/// Decay rate of the second moment. For the first `1 / (1 - BETA_2)` steps, a plain mean avoids the bias toward zero.
const BETA_2: f64 = 0.99;
/// Added to the root of the second moment. Large, so that parameters with a small gradient take small steps.
const EPSILON: f32 = 0.1;
/// Lower bound on the penalty scale that divides a node's learning rate.
const MIN_PENALTY_SCALE: f32 = 0.6;
/// Upper bound on the penalty scale that divides a node's learning rate.
const MAX_PENALTY_SCALE: f32 = 2.0;

/// The optimizer's state for one parameter.
struct ParamState {
    learning_rate: f32,
    first_moment: f32,
    second_moment: f32,
}

/// Takes one step per batch for `epoch_count` epochs, or until a gradient overflows. `learning_rate` decays to 0.
pub(super) fn run_adam(rule_set: &mut RuleSet, batches: &[LabeledBatch], epoch_count: usize, learning_rate: f32) {
    let default_logits = Vec::from_iter(
        batches
            .iter()
            .map(|batch| batch.compute_default_logits(rule_set.default_class)),
    );
    let nodes = &mut rule_set.nodes;
    let objectives: Vec<Objective> = batches
        .iter()
        .zip(&default_logits)
        .map(|(batch, logits)| Objective::new(batch, logits, nodes))
        .collect();
    let mut states = init_param_states(nodes, learning_rate);
    let step_count = epoch_count * batches.len();
    for (step, objective) in objectives.iter().cycle().take(step_count).enumerate() {
        let gradient = objective.evaluate(nodes).gradient;
        if !dot(&gradient, &gradient).is_finite() {
            return;
        }
        let first_moment_rate = (1.0 - BETA_1) as f32;
        let second_moment_rate = (1.0 / (step + 1) as f32).max((1.0 - BETA_2) as f32);
        let decay = 1.0 - step as f32 / step_count as f32;
        let params = nodes.iter_mut().flat_map(Node::params_mut);
        for ((param, derivative), state) in params.zip(gradient).zip(&mut states) {
            state.first_moment += first_moment_rate * (derivative - state.first_moment);
            state.second_moment += second_moment_rate * (derivative * derivative - state.second_moment);
            *param -= decay * state.learning_rate * state.first_moment / (state.second_moment.sqrt() + EPSILON);
        }
    }
}

/// Divides `learning_rate` by each node's penalty scale, because a step changes the logits more if that scale is high.
fn init_param_states(nodes: &mut [Node], learning_rate: f32) -> Vec<ParamState> {
    let mut states = Vec::new();
    for node in nodes {
        let penalty_scale = node.transfer_function().map_or(1.0, |transfer_function| {
            transfer_function.regularization().penalty_scale
        });
        let node_learning_rate = learning_rate / penalty_scale.clamp(MIN_PENALTY_SCALE, MAX_PENALTY_SCALE);
        states.extend(node.params_mut().map(|_| ParamState {
            learning_rate: node_learning_rate,
            first_moment: 0.0,
            second_moment: 0.0,
        }));
    }
    states
}
