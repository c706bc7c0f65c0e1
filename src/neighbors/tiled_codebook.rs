//! The brute-force nearest-prototype kernel, which dominates the run time of LVQ and SOM training.
//!
//! The prototype `w` nearest to a query `x` has the lowest score `‖w‖²/2 − x·w`. On a [`QuantizedMatrix`], one
//! multiplication and one subtraction process two features of four prototypes. Each SIMD lane holds one prototype, so
//! there are no horizontal sums. Searching for several queries at once reuses each loaded weight.

use std::array::from_fn;
use std::hint::select_unpredictable;

use bytemuck::{cast, cast_slice, cast_slice_mut};
use wide::{i16x8, i32x4};

use super::quantized::{FEATURES_PER_CHUNK, QuantizedMatrix};
use super::top_k::{INDEX_BIAS, TopK, find_min_lane};
use crate::math::simd::{F32x4, LANE_COUNT, splat};

/// Added to every score to make it positive. Positive integers have the same order as the floats with the same bits,
/// and every CPU has SIMD float comparisons.
pub(super) const SCORE_BIAS: i32 = 1 << 29;
/// Queries that a batch search scores together.
pub(super) const QUERIES_PER_BLOCK: usize = 4;
/// Pairs of `i16` features in one chunk of a quantized row.
const PAIRS_PER_CHUNK: usize = FEATURES_PER_CHUNK / 2;

/// Quantized prototypes, transposed into tiles of `VECTOR_COUNT` SIMD vectors with one prototype in each lane.
///
/// The default `VECTOR_COUNT` suits batch searches. A single query needs wider tiles to fill the CPU pipeline.
#[derive(Clone, Debug)]
pub(super) struct TiledCodebook<const VECTOR_COUNT: usize = 2> {
    feature_count: usize,
    /// For each tile, one row of biased half squared norms, then one row for each pair of features.
    tile_rows: Vec<[i32x4; VECTOR_COUNT]>,
}

impl TiledCodebook {
    /// Creates a codebook of the `prototypes` at `indices`.
    #[inline(never)]
    pub fn from_prototypes(prototypes: &QuantizedMatrix, indices: impl ExactSizeIterator<Item = usize>) -> Self {
        let mut codebook = Self::new(indices.len(), prototypes.feature_count());
        for (local_index, index) in indices.enumerate() {
            codebook.set_prototype(local_index, prototypes.row(index).iter().copied());
        }
        codebook
    }
}

impl<const VECTOR_COUNT: usize> TiledCodebook<VECTOR_COUNT> {
    const PROTOTYPES_PER_TILE: usize = LANE_COUNT * VECTOR_COUNT;

    /// Creates a codebook of unset prototypes, whose scores are infinite.
    pub fn new(prototype_count: usize, feature_count: usize) -> Self {
        let rows_per_tile = 1 + PAIRS_PER_CHUNK * feature_count.div_ceil(FEATURES_PER_CHUNK);
        let tile_count = prototype_count.div_ceil(Self::PROTOTYPES_PER_TILE);
        let mut tile_rows = vec![[i32x4::ZERO; VECTOR_COUNT]; tile_count * rows_per_tile];
        for norm_row in tile_rows.iter_mut().step_by(rows_per_tile) {
            *norm_row = [cast(splat(f32::INFINITY)); VECTOR_COUNT];
        }
        Self {
            feature_count,
            tile_rows,
        }
    }

    /// Overwrites the prototype at `index` with `chunks` and returns its squared norm.
    #[inline(always)]
    pub fn set_prototype(&mut self, index: usize, chunks: impl ExactSizeIterator<Item = i16x8>) -> i32 {
        let rows_per_tile = 1 + PAIRS_PER_CHUNK * chunks.len();
        let tile_start = index / Self::PROTOTYPES_PER_TILE * rows_per_tile;
        let (norm_rows, weight_rows) = self.tile_rows[tile_start..].split_at_mut(1);
        let lane = index % Self::PROTOTYPES_PER_TILE;
        let mut squares = i32x4::ZERO;
        for (chunk, chunk_rows) in chunks.zip(weight_rows.as_chunks_mut::<PAIRS_PER_CHUNK>().0) {
            squares += chunk.dot(chunk);
            let pairs: [i32; PAIRS_PER_CHUNK] = cast(chunk);
            for (weight_row, pair) in chunk_rows.iter_mut().zip(pairs) {
                cast_slice_mut(weight_row)[lane] = pair;
            }
        }
        let squared_norm = squares.reduce_add();
        cast_slice_mut(&mut norm_rows[0])[lane] = (squared_norm >> 1) + SCORE_BIAS;
        squared_norm
    }

    /// Returns an accumulator of the `K` nearest prototypes for each of `queries`.
    #[inline(never)]
    pub fn find_top_k<const K: usize, T: TopK<K>>(
        &self,
        queries: [&[i16x8]; QUERIES_PER_BLOCK],
    ) -> [T; QUERIES_PER_BLOCK] {
        let mut accumulators = [T::EMPTY; QUERIES_PER_BLOCK];
        self.for_each_score(queries, |query_index, scores, indices| {
            accumulators[query_index].push(cast(scores), indices);
        });
        accumulators
    }

    /// Returns the index of the prototype nearest to `query`; the lowest index on a tie.
    ///
    /// Online training is bound by this function's latency, so it has a shorter dependency chain than
    /// [`Self::find_top_k`].
    #[inline(always)]
    pub fn find_nearest(&self, query: &[i16x8]) -> usize {
        let mut tile_start = 0;
        // The score and the index, in one tuple so that they share a conditional move.
        let mut nearest = (u32::MAX, 0);
        self.for_each_tile([query], |[scores]| {
            let (score, lane) = find_min_lane(scores.map(cast));
            nearest = select_unpredictable(score < nearest.0, (score, tile_start + lane), nearest);
            tile_start += Self::PROTOTYPES_PER_TILE;
        });
        nearest.1
    }

    /// Calls `visit(query_index, scores, biased_indices)` for each vector of four prototypes in ascending order, and
    /// within that for each of `queries`.
    #[inline(always)]
    pub fn for_each_score(&self, queries: [&[i16x8]; QUERIES_PER_BLOCK], mut visit: impl FnMut(usize, i32x4, F32x4)) {
        let mut biased_indices = F32x4::from_array([0.0, 1.0, 2.0, 3.0]) + INDEX_BIAS;
        self.for_each_tile(queries, |tile_scores| {
            for vector in 0..VECTOR_COUNT {
                for (query_index, scores) in tile_scores.iter().enumerate() {
                    visit(query_index, scores[vector], biased_indices);
                }
                biased_indices += splat(LANE_COUNT as f32);
            }
        });
    }

    /// Calls `visit` with the scores of `queries` for each tile in ascending order.
    #[inline(always)]
    fn for_each_tile<const QUERY_COUNT: usize>(
        &self,
        queries: [&[i16x8]; QUERY_COUNT],
        mut visit: impl FnMut([[i32x4; VECTOR_COUNT]; QUERY_COUNT]),
    ) {
        let pair_count = self.feature_count.div_ceil(2);
        let rows_per_tile = 1 + PAIRS_PER_CHUNK * queries[0].len();
        let queries: [&[i32]; QUERY_COUNT] = from_fn(|index| &cast_slice(queries[index])[..pair_count]);
        let mut remaining_rows = self.tile_rows.as_slice();
        while let Some(([norm_row, weight_rows @ ..], next_rows)) = remaining_rows.split_at_checked(rows_per_tile) {
            let mut tile_scores = [*norm_row; QUERY_COUNT];
            for (pair, weights) in (0..pair_count).zip(&weight_rows[..pair_count]) {
                for (scores, query) in tile_scores.iter_mut().zip(queries) {
                    *scores = from_fn(|vector| {
                        let features: i16x8 = cast(i32x4::splat(query[pair]));
                        scores[vector] - features.dot(cast(weights[vector]))
                    });
                }
            }
            visit(tile_scores);
            remaining_rows = next_rows;
        }
    }
}
