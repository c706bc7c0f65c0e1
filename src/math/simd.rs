//! Four-lane SIMD arithmetic that is bit-identical on every platform.
//!
//! It uses only `+ − × ÷`. The `wide` crate's `exp`, `ln` and horizontal sums fuse or reorder operations on some CPUs,
//! which changes the low bits of their results.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use wide::{f32x4, i32x4, u32x4};

/// A SIMD vector of four `f32` lanes.
pub type F32x4 = f32x4;

/// The number of lanes in an [`F32x4`].
pub(crate) const LANE_COUNT: usize = 4;
/// 1.5 × 2²³. Adding it to an `f32` leaves the nearest integer in the low bits of the mantissa.
pub(crate) const ROUNDING_BIAS: f32 = 12_582_912.0;
/// The number of explicit mantissa bits of an `f32`.
const MANTISSA_BITS: u32 = 23;
/// Selects the mantissa bits of an `f32`.
const MANTISSA_MASK: u32 = (1 << MANTISSA_BITS) - 1;
/// The bound on the magnitude of the argument of [`exp`]. It keeps products out of the slow subnormal range.
const MAX_EXP_ARGUMENT: f32 = 40.0;

/// Returns a vector with `value` in every lane.
#[inline(always)]
pub fn splat(value: f32) -> F32x4 {
    F32x4::splat(value)
}

/// Returns the sum of the lanes, added in a fixed order.
#[inline(always)]
pub fn horizontal_sum(lanes: F32x4) -> f32 {
    let [a, b, c, d] = lanes.to_array();
    (a + b) + (c + d)
}

/// Packs `values` into vectors and fills the unused lanes of the last one with `padding`.
pub fn pack_lanes(values: impl IntoIterator<Item = f32>, padding: f32) -> Vec<F32x4> {
    let mut values: Vec<f32> = values.into_iter().collect();
    values.resize(values.len().next_multiple_of(LANE_COUNT), padding);
    let (chunks, _) = values.as_chunks();
    chunks.iter().map(|&chunk| F32x4::from_array(chunk)).collect()
}

/// Iterates over all lanes of `vectors`, including any padding from [`pack_lanes`].
pub fn unpack_lanes(vectors: &[F32x4]) -> impl Iterator<Item = f32> + Clone {
    bytemuck::cast_slice::<_, f32>(vectors).iter().copied()
}

/// Sums `compute_term` over the corresponding elements of `a` and `b`.
#[inline(always)]
fn sum_terms(a: &[f32], b: &[f32], compute_term: impl Fn(F32x4, F32x4) -> F32x4) -> f32 {
    let (a_chunks, a_remainder) = a.as_chunks();
    let (b_chunks, b_remainder) = b.as_chunks();
    let lane_sums = a_chunks.iter().zip(b_chunks).fold(F32x4::ZERO, |sums, (&a, &b)| {
        sums + compute_term(F32x4::from_array(a), F32x4::from_array(b))
    });
    let remainders = a_remainder.iter().zip(b_remainder);
    remainders.fold(horizontal_sum(lane_sums), |sum, (&a, &b)| {
        sum + compute_term(splat(a), splat(b)).to_array()[0]
    })
}

/// Returns the dot product of `a` and `b`.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_terms(a, b, |a, b| a * b)
}

/// Returns the squared Euclidean distance between `a` and `b`.
#[inline]
pub fn compute_squared_distance(a: &[f32], b: &[f32]) -> f32 {
    sum_terms(a, b, |a, b| (a - b) * (a - b))
}

/// Computes `sums += factor × values` elementwise.
#[inline]
pub fn add_scaled(sums: &mut [f32], values: &[f32], factor: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += factor * value;
    }
}

/// Applies [`splat`] to each of `values` at compile time.
const fn splat_all<const N: usize>(values: [f32; N]) -> [F32x4; N] {
    let mut vectors = [F32x4::ZERO; N];
    let mut index = 0;
    while index < N {
        vectors[index] = F32x4::from_array([values[index]; LANE_COUNT]);
        index += 1;
    }
    vectors
}

/// Forces `constant` to be loaded from memory in WASM. V8 rematerializes an inline vector constant at each use, which
/// takes three instructions; a load takes one.
#[inline(always)]
pub fn load_constant<T>(constant: &T) -> &T {
    if cfg!(target_arch = "wasm32") {
        std::hint::black_box(constant)
    } else {
        constant
    }
}

/// Returns `eˣ`, with `x` clamped to ±40.
#[inline(always)]
pub fn exp(x: F32x4) -> F32x4 {
    static CONSTANTS: [F32x4; 10] = splat_all([
        -MAX_EXP_ARGUMENT,
        MAX_EXP_ARGUMENT,
        LOG2_E,
        ROUNDING_BIAS,
        LN_2,
        // The Taylor coefficients 1/5! to 1/1!.
        1.0 / 120.0,
        1.0 / 24.0,
        1.0 / 6.0,
        0.5,
        1.0,
    ]);
    let &[min, max, log2_e, rounding_bias, ln_2, c5, c4, c3, c2, one] = load_constant(&CONSTANTS);
    // Range reduction: x = k ln 2 + r for an integer k, so eˣ = 2ᵏ eʳ.
    let x = x.fast_max(min).fast_min(max);
    let biased_exponent = x * log2_e + rounding_bias;
    let r = x - (biased_exponent - rounding_bias) * ln_2;
    let series = ((((r * c5 + c4) * r + c3) * r + c2) * r + one) * r + one;
    F32x4::from_bits(series.to_bits() + (biased_exponent.to_bits() << MANTISSA_BITS))
}

/// Returns the natural logarithm of `x`, which must be positive and normal.
#[inline(always)]
pub fn ln(x: F32x4) -> F32x4 {
    // x = m × 2ᵏ with the mantissa m between √½ and √2.
    let sqrt_half_bits = u32x4::splat(FRAC_1_SQRT_2.to_bits());
    let offset_bits = x.to_bits() - sqrt_half_bits;
    let exponent = F32x4::from_i32x4(bytemuck::cast::<_, i32x4>(offset_bits) >> MANTISSA_BITS);
    let mantissa = F32x4::from_bits((offset_bits & u32x4::splat(MANTISSA_MASK)) + sqrt_half_bits);
    // ln m = 2 artanh s ≈ 2s + 2s³/3 + 2s⁵/5 + 2s⁷/7.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let s_squared = s * s;
    let series = ((s_squared * (2.0 / 7.0) + 2.0 / 5.0) * s_squared + 2.0 / 3.0) * s_squared + 2.0;
    exponent * LN_2 + s * series
}

/// Returns the logistic function `1 / (1 + e⁻ˣ)`.
#[inline(always)]
pub fn sigmoid(x: F32x4) -> F32x4 {
    F32x4::ONE / (exp(-x) + 1.0)
}

/// Returns the logarithm of [`sigmoid`]. Numerically stable for any magnitude of `x`.
#[inline(always)]
pub fn ln_sigmoid(x: F32x4) -> F32x4 {
    x.fast_min(F32x4::ZERO) - ln(exp(-x.abs()) + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_match_libm() {
        for x in (-390..390).map(|step| step as f32 * 0.1013) {
            let power = libm::expf(x);
            let exp_error = exp(splat(x)).to_array()[0] / power - 1.0;
            assert!(exp_error.abs() < 1e-5, "exp({x}) has relative error {exp_error}");
            let ln_error = ln(splat(power)).to_array()[0] - x;
            assert!(ln_error.abs() < 1e-5, "ln({power}) has error {ln_error}");
        }
    }

    #[test]
    fn ln_sigmoid_does_not_saturate() {
        assert_eq!(ln_sigmoid(splat(-500.0)).to_array()[0], -500.0);
    }

    #[test]
    fn reductions_include_remainder_elements() {
        let a = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
        let b = [1.0, 1.0, 1.0, 1.0, 2.0, 3.0];
        assert_eq!(dot(&a, &b), 38.0);
        assert_eq!(compute_squared_distance(&a, &b), 32.0);
    }
}
