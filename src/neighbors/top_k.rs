//! SIMD accumulators for the one or two prototypes with the lowest scores.
//!
//! A score is a positive `i32` reinterpreted as an `f32`, which preserves its order.

use crate::math::simd::{F32x4, LANE_COUNT, splat};

/// 2²³. A prototype index is stored as the float `INDEX_BIAS + index`, whose low bits are the index.
pub(super) const INDEX_BIAS: f32 = 8_388_608.0;

/// A prototype and its score for one query.
#[derive(Clone, Copy)]
pub(super) struct Neighbor {
    pub score: u32,
    pub index: u16,
}

/// Tracks the `K` lowest scores in each lane.
pub(super) trait TopK<const K: usize>: Copy {
    /// The state before the first push.
    const EMPTY: Self;

    /// Adds one candidate per lane. `indices` are biased by [`INDEX_BIAS`] and must increase from call to call.
    fn push(&mut self, scores: F32x4, indices: F32x4);

    /// Merges the lanes and returns the `K` nearest neighbors, sorted by score and then by index. If there were fewer
    /// than `K` candidates, the remaining entries have index 0 and a score above any valid score.
    fn into_sorted(self) -> [Neighbor; K];
}

/// The lowest score in each lane, and its biased index.
#[derive(Clone, Copy)]
pub(super) struct Top1 {
    scores: F32x4,
    indices: F32x4,
}

impl Top1 {
    /// Merges the lanes and returns the nearest neighbor.
    #[inline(always)]
    pub fn into_nearest(self) -> Neighbor {
        let min_score = horizontal_min(self.scores);
        let tied_indices = self.scores.simd_eq(min_score).select(self.indices, splat(f32::MAX));
        let min_index = horizontal_min(tied_indices);
        Neighbor {
            score: min_score.to_array()[0].to_bits(),
            index: min_index.to_array()[0].to_bits() as u16,
        }
    }
}

impl TopK<1> for Top1 {
    const EMPTY: Self = Self {
        scores: F32x4::from_array([f32::INFINITY; LANE_COUNT]),
        indices: F32x4::ZERO,
    };

    #[inline(always)]
    fn push(&mut self, scores: F32x4, indices: F32x4) {
        // Indices increase, so a masked maximum is equivalent to a select.
        self.indices = self.indices.fast_max(scores.simd_lt(self.scores) & indices);
        self.scores = self.scores.fast_min(scores);
    }

    #[inline(always)]
    fn into_sorted(self) -> [Neighbor; 1] {
        [self.into_nearest()]
    }
}

/// The two lowest scores in each lane, and their biased indices.
#[derive(Clone, Copy)]
pub(super) struct Top2 {
    first: Top1,
    second: Top1,
}

impl TopK<2> for Top2 {
    const EMPTY: Self = Self {
        first: Top1::EMPTY,
        second: Top1::EMPTY,
    };

    #[inline(always)]
    fn push(&mut self, scores: F32x4, indices: F32x4) {
        let Self { first, second } = self;
        let runner_up_indices = scores.simd_lt(first.scores).select(first.indices, indices);
        second.indices = scores.simd_lt(second.scores).select(runner_up_indices, second.indices);
        second.scores = second.scores.fast_min(scores.fast_max(first.scores));
        first.push(scores, indices);
    }

    #[inline(always)]
    fn into_sorted(self) -> [Neighbor; 2] {
        let Self { first, second } = self;
        let nearest = first.into_nearest();
        let nearest_mask = first.indices.simd_eq(splat(INDEX_BIAS + f32::from(nearest.index)));
        let remaining = Top1 {
            scores: nearest_mask.select(second.scores, first.scores),
            indices: nearest_mask.select(second.indices, first.indices),
        };
        [nearest, remaining.into_nearest()]
    }
}

/// Returns the minimum of up to 32 `scores`, and the index of the first lane that equals it.
#[inline(always)]
pub(super) fn find_min_lane<const VECTOR_COUNT: usize>(scores: [F32x4; VECTOR_COUNT]) -> (u32, usize) {
    let lane_minima = scores[1..].iter().fold(scores[0], |a, &b| a.fast_min(b));
    let min_score = horizontal_min(lane_minima);
    let tie_mask = (0..VECTOR_COUNT).fold(0, |mask, vector| {
        mask | scores[vector].simd_eq(min_score).to_bitmask() << (LANE_COUNT * vector)
    });
    (min_score.to_array()[0].to_bits(), tie_mask.trailing_zeros() as usize)
}

/// Returns the minimum of `lanes`, broadcast to every lane.
#[inline(always)]
fn horizontal_min(lanes: F32x4) -> F32x4 {
    let [a, b, c, d] = lanes.to_array();
    let pair_minima = lanes.fast_min(F32x4::from_array([c, d, a, b]));
    let [a, b, c, d] = pair_minima.to_array();
    pair_minima.fast_min(F32x4::from_array([b, a, d, c]))
}
