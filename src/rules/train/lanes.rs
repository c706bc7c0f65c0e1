//! Access to single rows of values that are packed into SIMD chunks.

use crate::math::simd::F32x4;

/// Number of rows in a SIMD chunk.
const LANE_COUNT: usize = 4;

/// Returns the value of `row` in `chunks`.
#[inline]
pub(super) fn get_lane(chunks: &[F32x4], row: usize) -> f32 {
    chunks[row / LANE_COUNT].as_array()[row % LANE_COUNT]
}
