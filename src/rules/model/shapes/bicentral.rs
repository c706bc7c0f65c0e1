//! A soft window for each input: `σ(slope_below × x + offset_below) × σ(offset_above − slope_above × x)`.
//!
//! Duch et al. mention rotated bicentral functions without defining them. Here a rotated node has one more window, on a
//! weighted sum of its inputs, which adds a pair of slanted boundaries for one parameter per input.

use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, GradientSummands, NodeOutput, Regularization, TermParams, TransferFunction, multiply_membership,
    unpack_params,
};
use crate::math::simd::{F32x4, exp, ln_sigmoid, sigmoid, splat};

/// The initial argument of both sigmoids at the peak; σ(4) ≈ 0.98.
const INITIAL_PEAK_LOGIT: f32 = 4.0;
/// The initial width factor is `1 + WIDTH_SCALE × √input_count`.
const WIDTH_SCALE: f32 = 0.3;
/// Lower bound on a membership, so that its product with the accumulator is never subnormal.
const MIN_MEMBERSHIP: f32 = 1e-19;
/// The initial bounds of the slanted window. If they were symmetric about zero, the slants would have zero gradient.
const INITIAL_SLANT_BOUNDS: [f32; 2] = [-1.0, 4.0];
/// Index of `slant` in a rotated term's parameters.
const SLANT_INDEX: usize = 4;

pub(super) struct Bicentral;

impl TransferFunction for Bicentral {
    const TERM_PARAM_NAMES: &[&str] = &["slope-below", "offset-below", "slope-above", "offset-above"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[0, 2],
        penalty_scale: 0.25,
        center_indices: &[],
        shared_param_priors: &[],
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[1.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let term_params = intervals.iter().map(|&HalfMaxInterval { low, peak, high }| {
            let slope_below = INITIAL_PEAK_LOGIT / (peak - low);
            let slope_above = INITIAL_PEAK_LOGIT / (high - peak);
            vec![slope_below, -slope_below * low, slope_above, slope_above * high]
        });
        (Vec::new(), term_params.collect())
    }

    fn compute_initial_width_factor(input_count: f32) -> f32 {
        1.0 + WIDTH_SCALE * input_count.sqrt()
    }

    #[inline(always)]
    fn accumulate_term([product, projection]: Accumulators, x: F32x4, params: TermParams, _: f32) -> Accumulators {
        let [slope_below, offset_below, slope_above, offset_above, _] = params;
        let denominator =
            (exp(-(slope_below.abs() * x + offset_below)) + 1.0) * (exp(slope_above.abs() * x - offset_above) + 1.0);
        let membership = (F32x4::ONE / denominator).fast_max(splat(MIN_MEMBERSHIP));
        [multiply_membership(product, membership), projection]
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        [d_log_product, _]: Accumulators,
        _: f32,
    ) -> GradientSummands {
        let [slope_below, offset_below, slope_above, offset_above, unused] = params;
        let d_offset_below = d_log_product * sigmoid(-(slope_below.abs() * x + offset_below));
        let d_offset_above = d_log_product * sigmoid(slope_above.abs() * x - offset_above);
        [
            d_offset_below * x * slope_below.signum(),
            d_offset_below,
            d_offset_above * x * -slope_above.signum(),
            d_offset_above,
            unused,
        ]
    }

    #[inline(always)]
    fn compute_output([product, _]: Accumulators, category_logit: F32x4, _: &[f32], _: f32) -> NodeOutput {
        NodeOutput::from_product(product, category_logit)
    }
}

/// A bicentral function with a window on the projection `Σ slant × x`.
pub(super) struct RotatedBicentral;

impl TransferFunction for RotatedBicentral {
    const TERM_PARAM_NAMES: &[&str] = &["slope-below", "offset-below", "slope-above", "offset-above", "slant"];
    const SHARED_PARAM_NAMES: &[&str] = &["slant-from", "slant-to"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[0, 2, SLANT_INDEX],
        ..Bicentral::REGULARIZATION
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[1.0, 0.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let (_, mut term_params) = Bicentral::compute_initial_params(intervals);
        for params in &mut term_params {
            params.push(0.0);
        }
        (INITIAL_SLANT_BOUNDS.to_vec(), term_params)
    }

    fn compute_initial_width_factor(input_count: f32) -> f32 {
        Bicentral::compute_initial_width_factor(input_count)
    }

    #[inline(always)]
    fn accumulate_term([product, projection]: Accumulators, x: F32x4, params: TermParams, norm: f32) -> Accumulators {
        Bicentral::accumulate_term([product, projection + params[SLANT_INDEX] * x], x, params, norm)
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        d_accumulators: Accumulators,
        norm: f32,
    ) -> GradientSummands {
        let [_, d_projection] = d_accumulators;
        let mut summands = Bicentral::compute_gradient_summands(x, params, d_accumulators, norm);
        summands[SLANT_INDEX] = d_projection * x;
        summands
    }

    #[inline(always)]
    fn compute_output(
        [product, projection]: Accumulators,
        category_logit: F32x4,
        shared_params: &[f32],
        _: f32,
    ) -> NodeOutput {
        let [slant_from, slant_to] = unpack_params(shared_params);
        let lower_margin = projection - slant_from;
        let upper_margin = splat(slant_to) - projection;
        let d_lower_margin = sigmoid(-lower_margin);
        let d_upper_margin = sigmoid(-upper_margin);
        let log_factor = category_logit + ln_sigmoid(lower_margin) + ln_sigmoid(upper_margin);
        NodeOutput {
            d_accumulators: [F32x4::ONE, d_lower_margin - d_upper_margin],
            d_shared_params: [-d_lower_margin, d_upper_margin],
            ..NodeOutput::from_product(product, log_factor)
        }
    }
}
