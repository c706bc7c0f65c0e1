//! The operations of a Minkowski norm, `(Σ |offset|^norm)^(1/norm)`, and their derivatives.

use crate::math::simd::{F32x4, exp, ln, splat};

/// Lower bound on `|offset|` before its logarithm is taken.
const MIN_OFFSET: f32 = 1e-9;
/// Added to the base of a power, because the derivative of a root is infinite at zero.
const BASE_EPSILON: f32 = 1e-8;

/// `base^exponent` and its partial derivatives.
pub(super) struct Power {
    pub value: F32x4,
    pub d_base: F32x4,
    pub d_exponent: F32x4,
}

impl Power {
    /// `base` must not be negative.
    #[inline(always)]
    pub fn new(base: F32x4, exponent: f32) -> Self {
        let base = base + BASE_EPSILON;
        let log_base = ln(base);
        let value = if exponent == 0.5 {
            base.sqrt()
        } else {
            exp(log_base * exponent)
        };
        Self {
            value,
            d_base: value * exponent / base,
            d_exponent: value * log_base,
        }
    }
}

/// Returns `|offset|^norm`.
#[inline(always)]
pub(super) fn compute_abs_power(offset: F32x4, norm: f32) -> F32x4 {
    if norm == 2.0 {
        offset * offset
    } else {
        exp(ln(offset.abs().fast_max(splat(MIN_OFFSET))) * norm)
    }
}

/// Returns the derivative of `|offset|^norm` with respect to `offset`.
#[inline(always)]
pub(super) fn differentiate_abs_power(offset: F32x4, norm: f32) -> F32x4 {
    if norm == 2.0 {
        offset + offset
    } else {
        compute_abs_power(offset, norm - 1.0) * offset.signum() * norm
    }
}
