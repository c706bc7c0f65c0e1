//! A compact index of the fields in a concatenated text: 1.25 bytes per field, where plain `u32` offsets take 4.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// Number of fields between two stored offsets. A random access sums fewer lengths than this.
const CHECKPOINT_INTERVAL: usize = 16;
/// Entry of `FieldOffsets::lengths` for a field of this many bytes or more.
const OVERFLOW_MARKER: u8 = u8::MAX;

/// The byte ranges of consecutive fields, delta-encoded.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct FieldOffsets {
    /// The length of each field in bytes, or [`OVERFLOW_MARKER`].
    #[serde(with = "crate::math::serde_pod_vec")]
    lengths: Vec<u8>,
    /// The start offset of every [`CHECKPOINT_INTERVAL`]th field.
    #[serde(with = "crate::math::serde_pod_vec")]
    checkpoints: Vec<u32>,
    /// The fields that are marked with [`OVERFLOW_MARKER`], in ascending order.
    long_fields: Vec<LongField>,
    text_length: usize,
}

#[derive(Debug, Serialize, Deserialize)]
struct LongField {
    field_index: u32,
    length: u32,
}

impl FieldOffsets {
    pub fn field_count(&self) -> usize {
        self.lengths.len()
    }

    /// The sum of all field lengths in bytes.
    pub fn text_length(&self) -> usize {
        self.text_length
    }

    /// Reserves capacity for `additional_count` more fields.
    pub fn reserve(&mut self, additional_count: usize) {
        self.lengths.reserve(additional_count);
        self.checkpoints.reserve(additional_count.div_ceil(CHECKPOINT_INTERVAL));
    }

    /// Appends fields that start at the end of the text. `field_ends` are their end offsets, relative to that start.
    #[inline]
    pub fn extend(&mut self, field_ends: &[usize]) {
        let first_index = self.lengths.len();
        self.lengths.resize(first_index + field_ends.len(), OVERFLOW_MARKER);
        let mut start = 0;
        for (stored_length, (field_index, &end)) in self.lengths[first_index..]
            .iter_mut()
            .zip((first_index..).zip(field_ends))
        {
            if field_index.is_multiple_of(CHECKPOINT_INTERVAL) {
                self.checkpoints.push((self.text_length + start) as u32);
            }
            let length = end - start;
            if length < usize::from(OVERFLOW_MARKER) {
                *stored_length = length as u8;
            } else {
                self.long_fields.push(LongField {
                    field_index: field_index as u32,
                    length: length as u32,
                });
            }
            start = end;
        }
        self.text_length += start;
    }

    /// Returns the byte offset at which field `field_index` starts.
    #[inline]
    pub fn compute_start(&self, field_index: usize) -> usize {
        let checkpoint = field_index / CHECKPOINT_INTERVAL;
        let preceding_length: usize = self.iter_lengths(checkpoint * CHECKPOINT_INTERVAL..field_index).sum();
        self.checkpoints[checkpoint] as usize + preceding_length
    }

    /// Iterates over the lengths in bytes of the fields in `field_indices`.
    #[inline]
    pub fn iter_lengths(&self, field_indices: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        field_indices.map(|field_index| self.length(field_index))
    }

    /// The length in bytes of field `field_index`.
    #[inline]
    pub fn length(&self, field_index: usize) -> usize {
        match self.lengths[field_index] {
            OVERFLOW_MARKER => self.find_long_field_length(field_index),
            length => length.into(),
        }
    }

    #[cold]
    fn find_long_field_length(&self, field_index: usize) -> usize {
        let index = self
            .long_fields
            .partition_point(|field| (field.field_index as usize) < field_index);
        self.long_fields[index].length as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn offsets_match_prefix_sums_across_checkpoints_and_long_fields() {
        let lengths = [0, 1, 254, 255, 256, 70_000, 3].repeat(CHECKPOINT_INTERVAL);
        let mut offsets = FieldOffsets::default();
        for pair in lengths.chunks(2) {
            offsets.extend(&[pair[0], pair[0] + pair[1]]);
        }
        let mut expected_start = 0;
        for (field_index, &expected_length) in lengths.iter().enumerate() {
            assert_eq!(
                offsets.compute_start(field_index),
                expected_start,
                "field {field_index}"
            );
            assert_eq!(offsets.length(field_index), expected_length, "field {field_index}");
            expected_start += expected_length;
        }
        assert_eq!(offsets.text_length(), expected_start);
    }
}
