//! Scalar quantization to `i16`. SIMD products of `i16` are exact and have twice the throughput of `f32` products.

use std::array::from_fn;

use bytemuck::cast;
use wide::{i16x8, i32x4};

use crate::math::simd::{F32x4, LANE_COUNT, ROUNDING_BIAS, dot, load_constant};
use crate::math::{Matrix, find_min_max};

/// Features in one `i16x8` or [`FloatChunk`].
pub(super) const FEATURES_PER_CHUNK: usize = 8;
/// The norm to which the longest row is scaled. Leaves headroom for prototypes that move beyond the rows.
const MAX_ROW_NORM: f32 = 14_000.0;
/// The bound on a scaled prototype's norm, which prevents overflow of the scores. Without it, LVQ1 diverges where most
/// rows near a prototype belong to other classes.
pub(super) const MAX_PROTOTYPE_NORM: f32 = 1.4 * MAX_ROW_NORM;
/// When the scale is estimated from a sample, the headroom for rows that are longer than any in the sample.
const SAMPLE_HEADROOM_FACTOR: f32 = 3.0;
/// Keeps the scale finite if all rows are zero.
const MIN_SQUARED_NORM: f64 = 1e-20;

/// Eight scaled features, deinterleaved: one vector for the even indices and one for the odd indices.
pub(super) type FloatChunk = [F32x4; 2];

/// A matrix whose values are multiplied by a common scale and rounded to `i16`.
#[derive(Clone, Debug)]
pub struct QuantizedMatrix {
    scale: f32,
    feature_count: usize,
    chunks_per_row: usize,
    chunks: Vec<i16x8>,
}

impl QuantizedMatrix {
    /// Quantizes `points` at a scale determined by the largest row norm.
    pub fn new(points: &Matrix) -> Self {
        Self::with_shared_scale(points, &Matrix::zeros(0, 1))
    }

    /// Quantizes `row_count` rows that arrive in `batches`, at a scale estimated from `sample`. The norm of an outlier
    /// is clamped like that of a prototype.
    pub fn from_chunks(sample: &Matrix, row_count: usize, batches: impl Iterator<Item = Matrix>) -> Self {
        let quantized_sample = Self::new(sample);
        let mut quantized = Self {
            scale: quantized_sample.scale / SAMPLE_HEADROOM_FACTOR,
            chunks: Vec::with_capacity(row_count * quantized_sample.chunks_per_row),
            ..quantized_sample
        };
        for batch in batches {
            let quantized_batch = quantized.quantize_prototypes(&batch);
            quantized.chunks.extend(quantized_batch.chunks);
        }
        quantized
    }

    /// Quantizes `points` at a scale that also fits the rows of `prototypes`.
    #[inline(never)]
    pub(super) fn with_shared_scale(points: &Matrix, prototypes: &Matrix) -> Self {
        let squared_norms = points.rows().chain(prototypes.rows()).map(|row| dot(row, row).into());
        let [_, max_squared_norm] = find_min_max(squared_norms);
        let max_norm = max_squared_norm.max(MIN_SQUARED_NORM).sqrt() as f32;
        Self::with_scale(MAX_ROW_NORM / max_norm, points, |_| 1.0)
    }

    /// Quantizes `prototypes` at the scale of this matrix, clamping their norms.
    #[inline(never)]
    pub(super) fn quantize_prototypes(&self, prototypes: &Matrix) -> Self {
        Self::with_scale(self.scale, prototypes, |prototype| {
            compute_clamp_factor(dot(prototype, prototype).sqrt() * self.scale)
        })
    }

    /// Quantizes `points`, multiplying each row by `scale × get_row_factor(row)`.
    #[inline(always)]
    fn with_scale(scale: f32, points: &Matrix, get_row_factor: impl Fn(&[f32]) -> f32) -> Self {
        let chunks_per_row = points.column_count().div_ceil(FEATURES_PER_CHUNK);
        let mut chunks = vec![i16x8::ZERO; points.row_count() * chunks_per_row];
        for (row_chunks, row) in chunks.chunks_exact_mut(chunks_per_row).zip(points.rows()) {
            scale_row_into(row_chunks, row, scale * get_row_factor(row), quantize_chunk);
        }
        Self {
            scale,
            feature_count: points.column_count(),
            chunks_per_row,
            chunks,
        }
    }

    /// The factor from original values to quantized values.
    pub(super) fn scale(&self) -> f32 {
        self.scale
    }

    /// The number of features, without padding.
    pub(super) fn feature_count(&self) -> usize {
        self.feature_count
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.chunks.len() / self.chunks_per_row
    }

    /// The row at `index`, padded with zeros to a multiple of eight features.
    #[inline]
    pub fn row(&self, index: usize) -> &[i16x8] {
        &self.chunks[index * self.chunks_per_row..][..self.chunks_per_row]
    }

    /// Loads the rows at `row_indices` into the CPU cache, so that their cache misses overlap. WASM has no prefetch
    /// instruction, so this reads the first and last chunk of each row.
    #[inline]
    pub fn prefetch(&self, row_indices: &[usize]) {
        let checksum = row_indices
            .iter()
            .map(|&index| self.row(index))
            .fold(i16x8::ZERO, |checksum, row| checksum ^ (row[0] ^ row[row.len() - 1]));
        std::hint::black_box(checksum);
    }
}

/// Returns the factor that clamps a prototype whose scaled norm is `norm`. The target is well below
/// [`MAX_PROTOTYPE_NORM`], so that the next update does not exceed the bound again.
pub(super) fn compute_clamp_factor(norm: f32) -> f32 {
    if norm > MAX_PROTOTYPE_NORM {
        MAX_ROW_NORM / norm
    } else {
        1.0
    }
}

/// Returns the dot product of two quantized rows.
#[inline(always)]
pub(super) fn dot_i16(a: &[i16x8], b: &[i16x8]) -> i32 {
    a.iter()
        .zip(b)
        .fold(i32x4::ZERO, |sums, (&a, &b)| sums + a.dot(b))
        .reduce_add()
}

/// Multiplies `row` by `scale`, pads it with zeros, and writes `convert(chunk)` to `output` for each chunk.
#[inline(always)]
pub(super) fn scale_row_into<T>(output: &mut [T], row: &[f32], scale: f32, convert: impl Fn(FloatChunk) -> T) {
    let scale_chunk = |[a, b, c, d, e, f, g, h]: [f32; FEATURES_PER_CHUNK]| {
        [[a, c, e, g], [b, d, f, h]].map(|lanes| F32x4::from_array(lanes) * scale)
    };
    let (chunks, remainder) = row.as_chunks();
    for (output_chunk, &chunk) in output.iter_mut().zip(chunks) {
        *output_chunk = convert(scale_chunk(chunk));
    }
    if let Some(output_chunk) = output.get_mut(chunks.len()) {
        let padded_chunk = from_fn(|index| remainder.get(index).copied().unwrap_or(0.0));
        *output_chunk = convert(scale_chunk(padded_chunk));
    }
}

/// Rounds a chunk to the nearest integers, which must fit in `i16`, and interleaves them.
#[inline(always)]
pub(super) fn quantize_chunk([even, odd]: FloatChunk) -> i16x8 {
    static BIAS: F32x4 = F32x4::from_array([ROUNDING_BIAS; LANE_COUNT]);
    let bias = *load_constant(&BIAS);
    let even: [i16; FEATURES_PER_CHUNK] = cast(even + bias);
    let odd: [i16; FEATURES_PER_CHUNK] = cast(cast::<_, i32x4>(odd + bias) << 16);
    i16x8::from_array(from_fn(|lane| if lane % 2 == 0 { even[lane] } else { odd[lane] }))
}

/// Converts a quantized chunk to floats at the same scale: the inverse of [`quantize_chunk`].
#[inline(always)]
pub(super) fn dequantize_chunk(chunk: i16x8) -> FloatChunk {
    let pairs: i32x4 = cast(chunk);
    [F32x4::from_i32x4(pairs << 16 >> 16), F32x4::from_i32x4(pairs >> 16)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_chunks_clamps_outlier_norm_and_preserves_direction() {
        let sample = Matrix::new(2, vec![3.0, 0.0]);
        let batches = [sample.clone(), Matrix::new(2, vec![0.0, -9.0, 3e6, -4e6])];
        let quantized = QuantizedMatrix::from_chunks(&sample, 3, batches.into_iter());
        for (index, expected) in [[4667, 0], [0, -14_000], [8400, -11_200]].into_iter().enumerate() {
            assert_eq!(quantized.row(index)[0].to_array()[..2], expected, "row {index}");
        }
    }
}
