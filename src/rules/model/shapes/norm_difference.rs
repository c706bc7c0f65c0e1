//! Eq. 3 of Duch et al.: `σ(‖W + X‖^β − ‖W − X‖^β + bias)`, with their α as the node's norm. At α = β = 2 it equals
//! `σ(4 W·X + bias)`. The paper has no bias; without it, every decision boundary passes through the mean row.

use super::half_max_interval::HalfMaxInterval;
use super::minkowski::{Power, compute_abs_power, differentiate_abs_power};
use super::transfer_function::{
    Accumulators, GradientSummands, NodeOutput, Regularization, TermParams, TransferFunction, unpack_params,
};
use crate::math::simd::{F32x4, ln_sigmoid, sigmoid};

/// The initial log-odds at the peak of the intervals, and their negative at the mean row.
const INITIAL_PEAK_LOGIT: f32 = 2.0;
/// Lower bound on the peak's squared norm, by which the initial weights are divided.
const MIN_SQUARED_PEAK_NORM: f32 = 0.5;
/// The β that gives a planar boundary under the Euclidean norm. It is the initial value and the prior mean.
const PLANAR_BETA: f32 = 2.0;
/// Weight of the penalty on `(β − PLANAR_BETA)²`.
const BETA_PENALTY_WEIGHT: f32 = 20.0;

pub(super) struct NormDifference;

impl TransferFunction for NormDifference {
    const TERM_PARAM_NAMES: &[&str] = &["weight"];
    const SHARED_PARAM_NAMES: &[&str] = &["bias", "beta"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[0],
        penalty_scale: 4.0,
        center_indices: &[],
        shared_param_priors: &[(1, PLANAR_BETA, BETA_PENALTY_WEIGHT)],
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[0.0, 0.0];
    const IS_SEPARABLE: bool = false;

    /// Initializes the perpendicular bisector of the mean row and the peak of `intervals`.
    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let squared_peak_norm: f32 = intervals.iter().map(|interval| interval.peak * interval.peak).sum();
        // Without numeric terms there is no plane, and the category weights subtract from the bias.
        let bias = if intervals.is_empty() {
            INITIAL_PEAK_LOGIT
        } else {
            -INITIAL_PEAK_LOGIT
        };
        let term_params = intervals
            .iter()
            .map(|interval| vec![interval.peak / squared_peak_norm.max(MIN_SQUARED_PEAK_NORM)]);
        (vec![bias, PLANAR_BETA], term_params.collect())
    }

    #[inline(always)]
    fn accumulate_term(
        [plus_sum, minus_sum]: Accumulators,
        x: F32x4,
        [weight, ..]: TermParams,
        norm: f32,
    ) -> Accumulators {
        [
            plus_sum + compute_abs_power(weight + x, norm),
            minus_sum + compute_abs_power(weight - x, norm),
        ]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        d_accumulators: Accumulators,
        norm: f32,
    ) -> GradientSummands {
        let [weight, unused, ..] = params;
        let [d_plus_sum, d_minus_sum] = d_accumulators;
        let d_weight = d_plus_sum * differentiate_abs_power(weight + x, norm)
            + d_minus_sum * differentiate_abs_power(weight - x, norm);
        [d_weight, unused, unused, unused, unused]
    }

    #[inline(always)]
    fn compute_output(
        accumulators: Accumulators,
        category_logit: F32x4,
        shared_params: &[f32],
        norm: f32,
    ) -> NodeOutput {
        let [plus_sum, minus_sum] = accumulators;
        let [bias, beta] = unpack_params(shared_params);
        let plus_power = Power::new(plus_sum, beta / norm);
        let minus_power = Power::new(minus_sum, beta / norm);
        let logit = plus_power.value - minus_power.value + bias + category_logit;
        let d_logit = sigmoid(-logit);
        let d_beta = d_logit * (plus_power.d_exponent - minus_power.d_exponent) / norm;
        NodeOutput {
            log_activation: ln_sigmoid(logit),
            d_accumulators: [d_logit * plus_power.d_base, -d_logit * minus_power.d_base],
            d_category_logit: d_logit,
            d_shared_params: [d_logit, d_beta],
        }
    }
}
