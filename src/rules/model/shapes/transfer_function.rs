//! The interface that each smooth shape implements. A name `d_x` is a derivative with respect to `x`.

use super::half_max_interval::HalfMaxInterval;
use crate::math::simd::{F32x4, ln, splat};

/// The finite substitute for the logarithm of a zero activation.
pub(crate) const LOG_ZERO: f32 = -1e4;
/// The largest number of parameters, and of gradient sums, that a term of any shape has.
pub(super) const MAX_TERM_PARAMS: usize = 5;
/// The largest number of shared parameters that any shape has.
pub(super) const MAX_SHARED_PARAMS: usize = 2;
/// Lower bound on a product of memberships. Avoids slow subnormal arithmetic.
const MIN_PRODUCT: f32 = 1e-18;
/// The default initial width factor, divided by the square root of the input count.
const DEFAULT_WIDTH_SCALE: f32 = 0.7;

/// A term's parameters, each broadcast to all lanes. Unused entries are zero.
pub(super) type TermParams = [F32x4; MAX_TERM_PARAMS];
/// Each row's contribution to the sums from which a term's gradient is computed.
pub(super) type GradientSummands = [F32x4; MAX_TERM_PARAMS];
/// The running sums or products over a node's numeric terms.
pub(super) type Accumulators = [F32x4; 2];

/// A differentiable transfer function. It reduces a row's numeric inputs to one or two accumulators, and computes the
/// log-activation from those and from `category_logit`, the sum of the row's category weights.
pub(super) trait TransferFunction: Sync {
    /// The model file's names of a term's parameters.
    const TERM_PARAM_NAMES: &[&str];
    /// The model file's names of the shared parameters.
    const SHARED_PARAM_NAMES: &[&str] = &[];
    const REGULARIZATION: Regularization;
    /// The number of entries of [`Self::compute_gradient_summands`] that are used.
    const GRADIENT_SUM_COUNT: usize = Self::TERM_PARAM_NAMES.len();
    /// The initial value of each accumulator that is used.
    const INITIAL_ACCUMULATORS: &[f32];
    /// Whether the activation is a product of one membership for each input.
    const IS_SEPARABLE: bool = true;

    /// Returns the shared parameters and each term's parameters for a node that approximately covers `intervals`.
    fn compute_initial_params(intervals: &[HalfMaxInterval]) -> (Vec<f32>, Vec<Vec<f32>>);

    /// Returns the initial width of a node, in standard deviations of its cluster. It grows with `input_count`, because
    /// each input lowers the activation of the cluster's rows.
    fn compute_initial_width_factor(input_count: f32) -> f32 {
        DEFAULT_WIDTH_SCALE * input_count.sqrt()
    }

    /// Returns `accumulators` updated with one term, whose standardized input is `x`.
    fn accumulate_term(accumulators: Accumulators, x: F32x4, params: TermParams, norm: f32) -> Accumulators;

    /// Returns each row's contribution to one term's gradient sums, given the loss gradient `d_accumulators`.
    fn compute_gradient_summands(
        x: F32x4,
        params: TermParams,
        d_accumulators: Accumulators,
        norm: f32,
    ) -> GradientSummands;

    /// Returns a term's gradient from its gradient sums, by applying any factors that are constant across rows.
    fn finalize_gradient(sums: [f32; MAX_TERM_PARAMS], _params: &[f32]) -> [f32; MAX_TERM_PARAMS] {
        sums
    }

    /// Returns the log-activation and its derivatives after all terms have been accumulated.
    fn compute_output(
        accumulators: Accumulators,
        category_logit: F32x4,
        shared_params: &[f32],
        norm: f32,
    ) -> NodeOutput;
}

/// A node's log-activation and its partial derivatives.
pub(super) struct NodeOutput {
    pub log_activation: F32x4,
    pub d_accumulators: Accumulators,
    pub d_category_logit: F32x4,
    pub d_shared_params: [F32x4; MAX_SHARED_PARAMS],
}

impl NodeOutput {
    /// The output of a separable node. Its gradient summands must differentiate the logarithm of each membership.
    #[inline(always)]
    pub fn from_log_product(log_product: F32x4, category_logit: F32x4) -> Self {
        Self {
            log_activation: log_product + category_logit,
            d_accumulators: [F32x4::ONE, F32x4::ZERO],
            d_category_logit: F32x4::ONE,
            d_shared_params: [F32x4::ZERO; MAX_SHARED_PARAMS],
        }
    }

    /// Like [`Self::from_log_product`], for a `product` from [`multiply_membership`].
    #[inline(always)]
    pub fn from_product(product: F32x4, category_logit: F32x4) -> Self {
        let log_product = product.simd_gt(splat(MIN_PRODUCT)).select(ln(product), splat(LOG_ZERO));
        Self::from_log_product(log_product, category_logit)
    }
}

/// A shape's regularization hyperparameters.
#[derive(Clone, Copy, Default)]
pub(crate) struct Regularization {
    /// Indices of the term parameters that are shrunk to zero, at which the term has no effect and can be pruned.
    pub penalized_indices: &'static [usize],
    /// Factor on the squares of those parameters, which makes the penalty comparable across shapes.
    pub penalty_scale: f32,
    /// Indices of the term parameters that are coordinates in the feature space.
    pub center_indices: &'static [usize],
    /// Gaussian priors on shared parameters, as `(index, mean, penalty_weight)`.
    pub shared_param_priors: &'static [(usize, f32, f32)],
}

/// Returns `product × membership`, but at least [`MIN_PRODUCT`].
#[inline(always)]
pub(super) fn multiply_membership(product: F32x4, membership: F32x4) -> F32x4 {
    (product * membership).fast_max(splat(MIN_PRODUCT))
}

/// Returns the first `N` of `params` as an array, for destructuring.
#[inline(always)]
pub(super) fn unpack_params<const N: usize>(params: &[f32]) -> [f32; N] {
    *params
        .first_chunk()
        .expect("`params` has a value for each parameter name")
}
