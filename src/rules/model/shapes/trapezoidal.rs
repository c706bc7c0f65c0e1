//! A membership of 1 on the plateau `from..=to` that decreases linearly to 0 on each side.

use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, GradientSummands, NodeOutput, Regularization, TermParams, TransferFunction, multiply_membership,
};
use crate::math::simd::{F32x4, splat};

/// The fraction of the half-maximum interval that the initial plateau covers.
const INITIAL_PLATEAU_FRACTION: f32 = 0.25;
/// The initial width factor is `1 + WIDTH_SCALE × input_count^(3/4)`.
const WIDTH_SCALE: f32 = 0.3;
/// Lower bound on the membership that the gradient of its logarithm divides by.
const MIN_MEMBERSHIP: f32 = 1e-3;

pub(super) struct Trapezoidal;

impl TransferFunction for Trapezoidal {
    const TERM_PARAM_NAMES: &[&str] = &["from", "to", "slope-below", "slope-above"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[2, 3],
        penalty_scale: 2.0,
        center_indices: &[0, 1],
        shared_param_priors: &[],
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[1.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let term_params = intervals.iter().map(|&HalfMaxInterval { low, peak, high }| {
            let width_below = peak - low;
            let width_above = high - peak;
            vec![
                peak - INITIAL_PLATEAU_FRACTION * width_below,
                peak + INITIAL_PLATEAU_FRACTION * width_above,
                0.5 / ((1.0 - INITIAL_PLATEAU_FRACTION) * width_below),
                0.5 / ((1.0 - INITIAL_PLATEAU_FRACTION) * width_above),
            ]
        });
        (Vec::new(), term_params.collect())
    }

    fn compute_initial_width_factor(input_count: f32) -> f32 {
        1.0 + WIDTH_SCALE * input_count.sqrt() * input_count.sqrt().sqrt()
    }

    #[inline(always)]
    fn accumulate_term([product, unused]: Accumulators, x: F32x4, params: TermParams, _: f32) -> Accumulators {
        let [from, to, slope_below, slope_above, _] = params;
        let distance_below = (from - x).fast_max(F32x4::ZERO);
        let distance_above = (x - to).fast_max(F32x4::ZERO);
        let membership = F32x4::ONE - (slope_below.abs() * distance_below + slope_above.abs() * distance_above);
        [multiply_membership(product, membership), unused]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        [d_log_product, _]: Accumulators,
        _: f32,
    ) -> GradientSummands {
        let [from, to, slope_below, slope_above, unused] = params;
        let distance_below = (from - x).fast_max(F32x4::ZERO);
        let distance_above = (x - to).fast_max(F32x4::ZERO);
        let membership = F32x4::ONE - slope_below.abs() * distance_below - slope_above.abs() * distance_above;
        // `d_log_product` is zero wherever the membership is zero.
        let d_membership = d_log_product / membership.fast_max(splat(MIN_MEMBERSHIP));
        [
            (d_membership * -slope_below.abs()) & x.simd_lt(from),
            (d_membership * slope_above.abs()) & x.simd_gt(to),
            d_membership * distance_below * -slope_below.signum(),
            d_membership * distance_above * -slope_above.signum(),
            unused,
        ]
    }

    #[inline(always)]
    fn compute_output([product, _]: Accumulators, category_logit: F32x4, _: &[f32], _: f32) -> NodeOutput {
        NodeOutput::from_product(product, category_logit)
    }
}
