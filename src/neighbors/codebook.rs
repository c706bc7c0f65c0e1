//! A codebook for online learning: the prototypes of LVQ, or the units of an online SOM.

use std::array::from_fn;

use bytemuck::cast_slice;
use wide::i16x8;

use super::quantized::{
    FEATURES_PER_CHUNK, FloatChunk, MAX_PROTOTYPE_NORM, QuantizedMatrix, compute_clamp_factor, dequantize_chunk,
    quantize_chunk, scale_row_into,
};
use super::tiled_codebook::TiledCodebook;
use crate::math::Matrix;
use crate::math::simd::{F32x4, dot, splat};

/// SIMD vectors per tile. Single-query searches need this many independent sums to fill the CPU pipeline.
const VECTORS_PER_TILE: usize = 5;
/// The squared norm above which an updated prototype is clamped.
const MAX_SQUARED_NORM: i32 = (MAX_PROTOTYPE_NORM * MAX_PROTOTYPE_NORM) as i32;

/// Mutable prototypes with a nearest-prototype search that reflects every update immediately.
#[derive(Clone, Debug)]
pub struct Codebook {
    feature_count: usize,
    /// The quantization scale of the training rows.
    scale: f32,
    /// The scaled prototypes in full precision, so that updates smaller than a quantization step accumulate.
    weights: Vec<FloatChunk>,
    /// The quantized copy of `weights` that searches use.
    tiles: TiledCodebook<VECTORS_PER_TILE>,
}

impl Codebook {
    /// Creates a codebook of `prototypes` at the quantization scale of `points`.
    pub fn new(prototypes: &Matrix, points: &QuantizedMatrix) -> Self {
        let chunk_count = prototypes.column_count().div_ceil(FEATURES_PER_CHUNK);
        let mut weights = vec![[F32x4::ZERO; 2]; prototypes.row_count() * chunk_count];
        for (chunks, prototype) in weights.chunks_exact_mut(chunk_count).zip(prototypes.rows()) {
            scale_row_into(chunks, prototype, points.scale(), |chunk| chunk);
        }
        Self::from_scaled(weights, points)
    }

    /// Creates a codebook whose prototypes are the rows of `points` at `row_indices`.
    pub fn from_rows(points: &QuantizedMatrix, row_indices: &[usize]) -> Self {
        let chunk_count = points.feature_count().div_ceil(FEATURES_PER_CHUNK);
        let mut weights = Vec::with_capacity(row_indices.len() * chunk_count);
        for &index in row_indices {
            weights.extend(points.row(index).iter().copied().map(dequantize_chunk));
        }
        Self::from_scaled(weights, points)
    }

    /// Creates a codebook from `weights` that already have the scale of `points`.
    #[inline(never)]
    fn from_scaled(weights: Vec<FloatChunk>, points: &QuantizedMatrix) -> Self {
        let feature_count = points.feature_count();
        let prototype_count = weights.len() / feature_count.div_ceil(FEATURES_PER_CHUNK);
        let mut codebook = Self {
            feature_count,
            scale: points.scale(),
            weights,
            tiles: TiledCodebook::new(prototype_count, feature_count),
        };
        for index in 0..prototype_count {
            codebook.clamp_norm(index);
        }
        codebook
    }

    /// Returns the unscaled prototypes, one per row.
    pub fn to_matrix(&self) -> Matrix {
        let chunk_count = self.feature_count.div_ceil(FEATURES_PER_CHUNK);
        let mut prototypes = Matrix::zeros(self.weights.len() / chunk_count, self.feature_count);
        for (prototype, chunks) in prototypes.rows_mut().zip(self.weights.chunks_exact(chunk_count)) {
            for (values, chunk) in prototype.chunks_mut(FEATURES_PER_CHUNK).zip(chunks) {
                let [[a, c, e, g], [b, d, f, h]] = chunk.map(|lanes| (lanes / self.scale).to_array());
                for (value, unscaled) in values.iter_mut().zip([a, b, c, d, e, f, g, h]) {
                    *value = unscaled;
                }
            }
        }
        prototypes
    }

    /// Returns the index of the prototype nearest to `query`; the lowest index on a tie.
    #[inline(always)]
    pub fn find_nearest(&self, query: &[i16x8]) -> usize {
        self.tiles.find_nearest(query)
    }

    /// Updates the prototype `w` at `index` by `w += learning_rate × (target − w)`.
    ///
    /// A negative `learning_rate` repels the prototype. It must be at least −1/3, or the result may overflow `i16`.
    #[inline(always)]
    pub fn move_toward(&mut self, index: usize, target: &[i16x8], learning_rate: f32) {
        let updates = target.iter().map(|&chunk| {
            move |weights: FloatChunk| {
                from_fn(|half| weights[half] + splat(learning_rate) * (dequantize_chunk(chunk)[half] - weights[half]))
            }
        });
        let squared_norm = self.update_prototype(index, updates);
        if squared_norm > MAX_SQUARED_NORM {
            self.clamp_norm(index);
        }
    }

    /// Shrinks the prototype at `index` if its norm exceeds [`MAX_PROTOTYPE_NORM`], and writes it to the tiles in
    /// either case.
    #[cold]
    fn clamp_norm(&mut self, index: usize) {
        let chunk_count = self.feature_count.div_ceil(FEATURES_PER_CHUNK);
        let prototype = cast_slice(&self.weights[index * chunk_count..][..chunk_count]);
        let factor = compute_clamp_factor(dot(prototype, prototype).sqrt());
        let updates = (0..chunk_count).map(|_| |weights: FloatChunk| weights.map(|lanes| lanes * factor));
        self.update_prototype(index, updates);
    }

    /// Applies one of `updates` to each chunk of the prototype at `index`, and returns its new squared norm.
    #[inline(always)]
    fn update_prototype(
        &mut self,
        index: usize,
        updates: impl ExactSizeIterator<Item = impl Fn(FloatChunk) -> FloatChunk>,
    ) -> i32 {
        let chunk_count = updates.len();
        let chunks = &mut self.weights[index * chunk_count..][..chunk_count];
        // The iterator is lazy, so that updating, quantizing and tiling fuse into one loop.
        let quantized_chunks = updates.zip(chunks).map(|(update, chunk)| {
            *chunk = update(*chunk);
            quantize_chunk(*chunk)
        });
        self.tiles.set_prototype(index, quantized_chunks)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn update_moves_one_prototype_and_affects_next_search() {
        let points = QuantizedMatrix::new(&Matrix::new(2, vec![3.0, 1.0, 0.0, 4.0, 14.0, 0.0]));
        let mut codebook = Codebook::new(&Matrix::new(2, vec![0.0, 0.0, 8.0, 0.0, 0.0, 8.0]), &points);
        assert_eq!(codebook.find_nearest(points.row(0)), 0);
        codebook.move_toward(1, points.row(1), 0.5);
        assert_eq!(codebook.to_matrix(), Matrix::new(2, vec![0.0, 0.0, 4.0, 2.0, 0.0, 8.0]));
        assert_eq!(codebook.find_nearest(points.row(0)), 1);
    }

    #[test]
    fn norm_stays_bounded_under_repeated_repulsion() {
        let points = QuantizedMatrix::new(&Matrix::new(1, vec![-10.0, 9.0]));
        let mut codebook = Codebook::new(&Matrix::new(1, vec![0.0, 1.0]), &points);
        for _ in 0..1000 {
            codebook.move_toward(1, points.row(0), -0.3);
        }
        let position = codebook.to_matrix().row(1)[0];
        assert!((10.0..14.1).contains(&position), "position is {position}");
        assert_eq!(codebook.find_nearest(points.row(0)), 0);
        assert_eq!(codebook.find_nearest(points.row(1)), 1);
    }
}
