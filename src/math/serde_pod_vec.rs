//! A `#[serde(with)]` adapter for large vectors of plain old data (POD).
//!
//! Binary formats get a sequence of byte chunks, which are copied in bulk. Human-readable formats get an array.

use std::fmt::Formatter;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde::de::{DeserializeSeed, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Values per byte chunk, which bounds the buffer of a streaming deserializer. Fingerprints depend on it.
const VALUES_PER_CHUNK: usize = 1 << 14;

pub(crate) fn serialize<T, S>(values: &[T], serializer: S) -> Result<S::Ok, S::Error>
where
    T: Pod + Serialize,
    S: Serializer,
{
    if serializer.is_human_readable() {
        return values.serialize(serializer);
    }
    serializer.collect_seq(
        values
            .chunks(VALUES_PER_CHUNK)
            .map(|chunk| ByteChunk(cast_slice(chunk))),
    )
}

pub(crate) fn deserialize<'de, T, D>(deserializer: D) -> Result<Vec<T>, D::Error>
where
    T: Pod + Deserialize<'de>,
    D: Deserializer<'de>,
{
    if deserializer.is_human_readable() {
        return Vec::deserialize(deserializer);
    }
    let mut values = Vec::new();
    deserializer.deserialize_seq(PodVecVisitor(&mut values))?;
    Ok(values)
}

/// Serializes as a byte string rather than as a sequence of `u8`.
struct ByteChunk<'a>(&'a [u8]);

impl Serialize for ByteChunk<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

/// Appends one byte chunk, or a sequence of byte chunks, to a vector.
struct PodVecVisitor<'a, T>(&'a mut Vec<T>);

impl<'de, T: Pod> DeserializeSeed<'de> for PodVecVisitor<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_byte_buf(self)
    }
}

impl<'de, T: Pod> Visitor<'de> for PodVecVisitor<'_, T> {
    type Value = ();

    fn expecting(&self, formatter: &mut Formatter) -> std::fmt::Result {
        formatter.write_str("a sequence of byte chunks")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut chunks: A) -> Result<(), A::Error> {
        // A single chunk may be much shorter than `VALUES_PER_CHUNK`, so `visit_bytes` allocates it.
        if let Some(chunk_count @ 2..) = chunks.size_hint() {
            self.0.reserve(VALUES_PER_CHUNK * chunk_count);
        }
        while chunks.next_element_seed(PodVecVisitor(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<(), E> {
        let start = self.0.len();
        self.0.resize(start + bytes.len() / size_of::<T>(), T::zeroed());
        cast_slice_mut(&mut self.0[start..]).copy_from_slice(bytes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::VALUES_PER_CHUNK;
    use crate::math::matrix::Matrix;

    #[test]
    fn matrix_round_trips_at_any_size() {
        for row_count in [0, 1, VALUES_PER_CHUNK, 20_001] {
            let expected = Matrix::from_fn(row_count, 3, |row, column| (7 * row + column) as f32);
            let bytes = postcard::to_allocvec(&expected).unwrap();
            let actual: Matrix = postcard::from_bytes(&bytes).unwrap();
            assert_eq!(actual, expected);
        }
    }
}
