//! The costs of a node, in units of log-likelihood. The *penalty* is part of the training loss and keeps terms smooth.
//! The *complexity cost* is used only to compare networks of different sizes and shapes.

use crate::rules::model::{Condition, Node, Regularization, Term};

/// Complexity cost of a node without terms. It accounts for selecting the node's position from many candidates.
pub(super) const NODE_COST: f32 = 8.0;
/// Complexity cost of a crisp condition. Its threshold comes from an exhaustive search, so it overfits more.
pub(super) const CONDITION_COST: f32 = 9.0;
/// Complexity cost of a parameter of a smooth term with a large norm.
const PARAM_COST: f32 = 0.5;
/// Complexity cost of a smooth term with a norm of zero.
const MIN_TERM_COST: f32 = 0.02;
/// Squared norm at which a term's parameters cost half of [`PARAM_COST`].
const HALF_COST_SQUARED_NORM: f32 = 0.05;
/// Added to the squared norm of a term in a distance, which depends on the input even if the term's norm is zero.
const DISTANCE_TERM_SQUARED_NORM: f32 = 0.02;
/// Weights of a categorical term that have no cost: the weight for missing values, and one for the common offset.
const FREE_CATEGORY_WEIGHT_COUNT: usize = 2;

/// Coefficient of the L2 penalty on a term's parameters, which keeps boundaries smooth.
const L2_COEFFICIENT: f32 = 0.25;
/// Coefficient of the group lasso penalty on a term's parameters, which shrinks uninformative terms to zero.
const GROUP_LASSO_COEFFICIENT: f32 = 0.5;
/// The group lasso uses `sqrt(norm² + ε²) - ε` with this ε, which is differentiable at zero for the line search.
const NORM_EPSILON: f32 = 0.05;
/// The square of [`NORM_EPSILON`]. A literal, because the `f32` product rounds differently.
const NORM_EPSILON_SQUARED: f32 = 0.0025;
/// Coefficient of the L2 penalty on a node's log-weight.
const LOG_WEIGHT_L2_COEFFICIENT: f32 = 0.005;
/// Coefficient of the L2 penalty on centers. A center far from all rows would give a steep term for a small penalty.
const CENTER_L2_COEFFICIENT: f32 = 0.05;

fn get_regularization(node: &Node) -> Regularization {
    node.transfer_function()
        .map(|transfer_function| transfer_function.regularization())
        .unwrap_or_default()
}

/// Returns the indices of the parameters in the norm of `term`, and the factor on their squares.
#[inline]
fn get_penalized_params(regularization: &Regularization, term: &Term) -> (impl Iterator<Item = usize>, f32) {
    match &term.condition {
        Condition::CategoryWeights(weights) => ((0..weights.len()).chain([].iter().copied()), 1.0),
        _ => (
            (0..0).chain(regularization.penalized_indices.iter().copied()),
            regularization.penalty_scale,
        ),
    }
}

#[inline]
fn compute_squared_norm(regularization: &Regularization, term: &Term) -> f32 {
    let (indices, scale) = get_penalized_params(regularization, term);
    let params = term.condition.params();
    scale * indices.map(|index| params[index] * params[index]).sum::<f32>()
}

/// Returns the scaled squared norm of the penalized parameters of `term`, which is zero if the term is constant.
pub(super) fn compute_term_squared_norm(node: &Node, term: &Term) -> f32 {
    compute_squared_norm(&get_regularization(node), term)
}

/// Returns the penalty of `node`: an L2 part and a group lasso part, as in an elastic net. Calls `add_gradient` with
/// the index of a parameter in the node and a contribution to its derivative.
#[inline(never)]
pub(super) fn compute_penalty(node: &Node, mut add_gradient: impl FnMut(usize, f32)) -> f32 {
    let regularization = get_regularization(node);
    add_gradient(0, 2.0 * LOG_WEIGHT_L2_COEFFICIENT * node.log_weight);
    let mut penalty = LOG_WEIGHT_L2_COEFFICIENT * node.log_weight * node.log_weight;
    for &(index, prior_mean, coefficient) in regularization.shared_param_priors {
        let deviation = node.shared_params[index] - prior_mean;
        add_gradient(1 + index, 2.0 * coefficient * deviation);
        penalty += coefficient * deviation * deviation;
    }
    let mut term_offset = 1 + node.shared_params.len();
    for term in &node.terms {
        let params = term.condition.params();
        let squared_norm = compute_squared_norm(&regularization, term);
        let smoothed_norm = (squared_norm + NORM_EPSILON_SQUARED).sqrt();
        penalty += L2_COEFFICIENT * squared_norm + GROUP_LASSO_COEFFICIENT * (smoothed_norm - NORM_EPSILON);
        let (indices, scale) = get_penalized_params(&regularization, term);
        let coefficient = (L2_COEFFICIENT + 0.5 * GROUP_LASSO_COEFFICIENT / smoothed_norm) * scale;
        for index in indices {
            add_gradient(term_offset + index, 2.0 * coefficient * params[index]);
        }
        if matches!(term.condition, Condition::Smooth(_)) {
            for &index in regularization.center_indices {
                add_gradient(term_offset + index, 2.0 * CENTER_L2_COEFFICIENT * params[index]);
                penalty += CENTER_L2_COEFFICIENT * params[index] * params[index];
            }
        }
        term_offset += params.len();
    }
    penalty
}

/// Returns [`NODE_COST`] plus the cost of each term of `node`.
pub(super) fn compute_complexity_cost(node: &Node) -> f32 {
    NODE_COST + node.terms.iter().map(|term| compute_term_cost(node, term)).sum::<f32>()
}

/// Returns the complexity cost of `term`. For a smooth term, it increases with the norm and saturates.
fn compute_term_cost(node: &Node, term: &Term) -> f32 {
    let param_count = match &term.condition {
        Condition::Smooth(params) => params.len(),
        Condition::CategoryWeights(weights) => weights.len().saturating_sub(FREE_CATEGORY_WEIGHT_COUNT).max(1),
        Condition::Interval { .. } | Condition::OneOf(_) => return CONDITION_COST,
    };
    let uses_distance = node.transfer_function().is_some_and(|transfer_function| {
        !transfer_function.is_separable() && !transfer_function.regularization().center_indices.is_empty()
    });
    let mut squared_norm = compute_term_squared_norm(node, term);
    if uses_distance {
        squared_norm += DISTANCE_TERM_SQUARED_NORM;
    }
    PARAM_COST * param_count as f32 * squared_norm / (squared_norm + HALF_COST_SQUARED_NORM) + MIN_TERM_COST
}
