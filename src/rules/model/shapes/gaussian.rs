//! `exp(−(sharpness × (x − center))²)` for each input. The sharpness is 1/σ, so regularization can shrink it to zero,
//! where the input has no effect.

use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, GradientSummands, MAX_TERM_PARAMS, NodeOutput, Regularization, TermParams, TransferFunction,
    unpack_params,
};
use crate::math::simd::F32x4;

/// The half width at half maximum of a Gaussian with sharpness 1: √ln 2.
pub(super) const HALF_WIDTH: f32 = 0.832_554_6;

pub(super) struct Gaussian;

impl TransferFunction for Gaussian {
    const TERM_PARAM_NAMES: &[&str] = &["centre", "sharpness"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[1],
        penalty_scale: 0.6,
        center_indices: &[0],
        shared_param_priors: &[],
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[0.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let term_params = intervals
            .iter()
            .map(|&HalfMaxInterval { low, high, .. }| vec![0.5 * (low + high), 2.0 * HALF_WIDTH / (high - low)]);
        (Vec::new(), term_params.collect())
    }

    #[inline(always)]
    fn accumulate_term([log_product, unused]: Accumulators, x: F32x4, params: TermParams, _: f32) -> Accumulators {
        let [center, sharpness, ..] = params;
        let scaled_offset = sharpness * (x - center);
        [log_product - scaled_offset * scaled_offset, unused]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        [d_log_product, _]: Accumulators,
        _: f32,
    ) -> GradientSummands {
        let [center, _, unused, ..] = params;
        let first_moment = d_log_product * (x - center);
        [first_moment, first_moment * (x - center), unused, unused, unused]
    }

    fn finalize_gradient(sums: [f32; MAX_TERM_PARAMS], params: &[f32]) -> [f32; MAX_TERM_PARAMS] {
        let [first_moment, second_moment, ..] = sums;
        let [_, sharpness] = unpack_params(params);
        let d_center = 2.0 * sharpness * sharpness * first_moment;
        let d_sharpness = -2.0 * sharpness * second_moment;
        [d_center, d_sharpness, 0.0, 0.0, 0.0]
    }

    #[inline(always)]
    fn compute_output([log_product, _]: Accumulators, category_logit: F32x4, _: &[f32], _: f32) -> NodeOutput {
        NodeOutput::from_log_product(log_product, category_logit)
    }
}
