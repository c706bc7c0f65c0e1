//! Eq. 1 of Duch et al.: a Gaussian with one sharpness (1/σ) below its center and another above.

use super::gaussian::{Gaussian, HALF_WIDTH};
use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, GradientSummands, MAX_TERM_PARAMS, NodeOutput, Regularization, TermParams, TransferFunction,
    unpack_params,
};
use crate::math::simd::F32x4;

pub(super) struct AsymmetricGaussian;

impl TransferFunction for AsymmetricGaussian {
    const TERM_PARAM_NAMES: &[&str] = &["centre", "sharpness-below", "sharpness-above"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[1, 2],
        ..Gaussian::REGULARIZATION
    };
    /// The first and second moments on each side of the center.
    const GRADIENT_SUM_COUNT: usize = 4;
    const INITIAL_ACCUMULATORS: &[f32] = &[0.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let term_params = intervals.iter().map(|&HalfMaxInterval { low, peak, high }| {
            vec![peak, HALF_WIDTH / (peak - low), HALF_WIDTH / (high - peak)]
        });
        (Vec::new(), term_params.collect())
    }

    #[inline(always)]
    fn accumulate_term([log_product, unused]: Accumulators, x: F32x4, params: TermParams, _: f32) -> Accumulators {
        let [center, sharpness_below, sharpness_above, ..] = params;
        let offset = x - center;
        let scaled_offset = (offset * -sharpness_below.abs()).fast_max(offset * sharpness_above.abs());
        [log_product - scaled_offset * scaled_offset, unused]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        [d_log_product, _]: Accumulators,
        _: f32,
    ) -> GradientSummands {
        let [center, _, _, unused, _] = params;
        let offset_below = x.fast_min(center) - center;
        let offset_above = x.fast_max(center) - center;
        [
            d_log_product * offset_below,
            d_log_product * offset_above,
            d_log_product * offset_below * offset_below,
            d_log_product * offset_above * offset_above,
            unused,
        ]
    }

    fn finalize_gradient(sums: [f32; MAX_TERM_PARAMS], params: &[f32]) -> [f32; MAX_TERM_PARAMS] {
        let [
            first_moment_below,
            first_moment_above,
            second_moment_below,
            second_moment_above,
            _,
        ] = sums;
        let [_, sharpness_below, sharpness_above] = unpack_params(params);
        let d_center = 2.0
            * (sharpness_below * sharpness_below * first_moment_below
                + sharpness_above * sharpness_above * first_moment_above);
        let d_sharpness_below = -2.0 * sharpness_below * second_moment_below;
        let d_sharpness_above = -2.0 * sharpness_above * second_moment_above;
        [d_center, d_sharpness_below, d_sharpness_above, 0.0, 0.0]
    }

    #[inline(always)]
    fn compute_output([log_product, _]: Accumulators, category_logit: F32x4, _: &[f32], _: f32) -> NodeOutput {
        NodeOutput::from_log_product(log_product, category_logit)
    }
}
