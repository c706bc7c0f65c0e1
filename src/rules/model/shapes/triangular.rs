//! A membership of 1 at the center that decreases linearly to 0 on each side: a trapezoid whose plateau has zero width.

use super::half_max_interval::HalfMaxInterval;
use super::transfer_function::{
    Accumulators, GradientSummands, NodeOutput, Regularization, TermParams, TransferFunction,
};
use super::trapezoidal::Trapezoidal;
use crate::math::simd::F32x4;

pub(super) struct Triangular;

impl TransferFunction for Triangular {
    const TERM_PARAM_NAMES: &[&str] = &["centre", "slope-below", "slope-above"];
    const REGULARIZATION: Regularization = Regularization {
        penalized_indices: &[1, 2],
        center_indices: &[0],
        ..Trapezoidal::REGULARIZATION
    };
    const INITIAL_ACCUMULATORS: &[f32] = &[1.0];

    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>) {
        let term_params = intervals
            .iter()
            .map(|&HalfMaxInterval { low, peak, high }| vec![peak, 0.5 / (peak - low), 0.5 / (high - peak)]);
        (Vec::new(), term_params.collect())
    }

    fn compute_initial_width_factor(input_count: f32) -> f32 {
        Trapezoidal::compute_initial_width_factor(input_count)
    }

    #[inline(always)]
    fn accumulate_term(accumulators: Accumulators, x: F32x4, params: TermParams, norm: f32) -> Accumulators {
        Trapezoidal::accumulate_term(accumulators, x, to_trapezoid_params(params), norm)
    }

    #[inline(always)]
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        d_accumulators: Accumulators,
        norm: f32,
    ) -> GradientSummands {
        let [d_from, d_to, d_slope_below, d_slope_above, unused] =
            Trapezoidal::compute_gradient_summands(x, to_trapezoid_params(params), d_accumulators, norm);
        [d_from + d_to, d_slope_below, d_slope_above, unused, unused]
    }

    #[inline(always)]
    fn compute_output([product, _]: Accumulators, category_logit: F32x4, _: &[f32], _: f32) -> NodeOutput {
        NodeOutput::from_product(product, category_logit)
    }
}

#[inline(always)]
fn to_trapezoid_params([center, slope_below, slope_above, unused, _]: TermParams) -> TermParams {
    [center, center, slope_below, slope_above, unused]
}
