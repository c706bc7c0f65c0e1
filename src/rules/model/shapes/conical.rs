//! Eq. 2 of Duch et al.: `σ(W·(X − R) + β‖X − R‖ + bias)`, with their α absorbed into `W`. The decision boundary is a
//! plane at β = 0 and a sphere at W = 0. The paper has no bias; without it, the boundary passes through the center `R`
//! and cannot enclose a region.

use super::half_max_interval::HalfMaxInterval;
use super::minkowski::{Power, compute_abs_power, differentiate_abs_power};
use super::transfer_function::{
    Accumulators, GradientSummands, NodeOutput, Regularization, TermParams, TransferFunction, unpack_params,
};
use crate::math::simd::{F32x4, ln_sigmoid, sigmoid};

/// The initial log-odds at the center.
const INITIAL_BIAS: f32 = 2.0;
/// Lower bound on the radius of the initial sphere, in standard deviations.
const MIN_INITIAL_RADIUS: f32 = 0.1;
/// Weight of the penalty on β², which favors a planar boundary.
const BETA_PENALTY_WEIGHT: f32 = 0.05;
/// Index of `R` in a term's parameters.
const CENTER_INDEX: usize = 0;
/// Index of `W` in a term's parameters.
const WEIGHT_INDEX: usize = 1;

pub(super) struct Conical;

impl TransferFunction for Conical {
    const TERM_PARAM_NAMES: &[&str] = &["centre", "weight"];
    const SHARED_PARAM_NAMES: &[&str] = &["bias", "beta"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[WEIGHT_INDEX],
        penalty_scale: 0.5,
        center_indices: &[CENTER_INDEX],
        shared_param_priors: &[(1, 0.0, BETA_PENALTY_WEIGHT)],
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[0.0, 0.0];
    const IS_SEPARABLE: bool = false;

    /// Initializes a sphere whose radius is the mean half width of `intervals`.
    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let half_widths = intervals.iter().map(|interval| 0.5 * (interval.high - interval.low));
        let radius = half_widths.sum::<f32>() / intervals.len().max(1) as f32;
        let beta = -INITIAL_BIAS / radius.max(MIN_INITIAL_RADIUS);
        let term_params = intervals.iter().map(|interval| vec![interval.peak, 0.0]);
        (vec![INITIAL_BIAS, beta], term_params.collect())
    }

    fn compute_initial_width_factor(input_count: f32) -> f32 {
        input_count.sqrt()
    }

    #[inline(always)]
    fn accumulate_term(
        [dot_product, power_sum]: Accumulators,
        x: F32x4,
        params: TermParams,
        norm: f32,
    ) -> Accumulators {
        let [center, weight, ..] = params;
        let offset = x - center;
        [
            dot_product + weight * offset,
            power_sum + compute_abs_power(offset, norm),
        ]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        d_accumulators: Accumulators,
        norm: f32,
    ) -> GradientSummands {
        let [center, weight, unused, ..] = params;
        let [d_dot_product, d_power_sum] = d_accumulators;
        let offset = x - center;
        let d_center = -(d_dot_product * weight + d_power_sum * differentiate_abs_power(offset, norm));
        let d_weight = d_dot_product * offset;
        [d_center, d_weight, unused, unused, unused]
    }

    #[inline(always)]
    fn compute_output(
        accumulators: Accumulators,
        category_logit: F32x4,
        shared_params: &[f32],
        norm: f32,
    ) -> NodeOutput {
        let [dot_product, power_sum] = accumulators;
        let [bias, beta] = unpack_params(shared_params);
        let distance = Power::new(power_sum, 1.0 / norm);
        let logit = dot_product + distance.value * beta + bias + category_logit;
        let d_logit = sigmoid(-logit);
        NodeOutput {
            log_activation: ln_sigmoid(logit),
            d_accumulators: [d_logit, d_logit * distance.d_base * beta],
            d_category_logit: d_logit,
            d_shared_params: [d_logit, d_logit * distance.value],
        }
    }
}
