//! Constructors and block-wise operations that [`FixedBitSet`] lacks. No result depends on the block size.

use std::ops::Range;

use fixedbitset::{Block, FixedBitSet};

const BLOCK_BITS: usize = Block::BITS as usize;

/// Returns the set of the indices below `length` that satisfy `predicate`. Builds each block without branches.
pub(crate) fn bitset_from_fn(length: usize, predicate: impl Fn(usize) -> bool) -> FixedBitSet {
    let blocks = (0..length).step_by(BLOCK_BITS).map(|start| {
        let indices = start..length.min(start + BLOCK_BITS);
        indices.rfold(0, |block, index| block << 1 | Block::from(predicate(index)))
    });
    FixedBitSet::with_capacity_and_blocks(length, blocks)
}

/// Returns a set of `length` bits that contains the indices in `range`.
pub(crate) fn bitset_from_range(length: usize, range: Range<usize>) -> FixedBitSet {
    let mut bitset = FixedBitSet::with_capacity(length);
    bitset.insert_range(range);
    bitset
}

/// Copies the bits that `mask` selects from `source` to `target`. All three sets have the same length.
pub(crate) fn copy_masked_bits(target: &mut FixedBitSet, source: &FixedBitSet, mask: &FixedBitSet) {
    let masked_source = source.as_slice().iter().zip(mask.as_slice());
    for (target_block, (source_block, mask_block)) in target.as_mut_slice().iter_mut().zip(masked_source) {
        *target_block = *target_block & !mask_block | source_block & mask_block;
    }
}

/// Returns the intersection of `first` and all `others`.
pub(crate) fn intersect_all<'a>(first: &FixedBitSet, others: impl IntoIterator<Item = &'a FixedBitSet>) -> FixedBitSet {
    let mut intersection = first.clone();
    for other in others {
        intersection.intersect_with(other);
    }
    intersection
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indices_and_range_counts_match_iterator_filter() {
        let bitset = bitset_from_fn(192, |index| index % 3 == 0);
        assert_eq!(Vec::from_iter(bitset.ones()), Vec::from_iter((0..192).step_by(3)));
        for range in [0..192, 5..6, 6..7, 60..130, 64..128, 192..192] {
            let expected = range.clone().filter(|index| index % 3 == 0).count();
            assert_eq!(bitset.count_ones(range.clone()), expected, "range {range:?}");
        }
    }

    #[test]
    fn masked_copy_matches_per_bit_selection_at_block_boundaries() {
        for length in [0, 1, 31, 32, 33, 63, 64, 65, 130] {
            let mut actual = bitset_from_fn(length, |index| index % 2 == 0);
            let source = bitset_from_fn(length, |index| index % 3 == 0);
            copy_masked_bits(&mut actual, &source, &bitset_from_range(length, length / 2..length));
            let expected = (0..length).filter(|&index| index % if index < length / 2 { 2 } else { 3 } == 0);
            assert_eq!(
                Vec::from_iter(actual.ones()),
                Vec::from_iter(expected),
                "length {length}"
            );
        }
    }
}
