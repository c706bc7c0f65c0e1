//! Serialization of large values directly to and from JavaScript arrays. WASM memory never shrinks, so a temporary copy in it
//! would stay allocated.

use std::io::{self, BufReader, BufWriter, Read, Write};

use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Limit on postcard's scratch buffer, which must hold one block of numbers or the longest column, class or category name.
const MAX_SCRATCH_BYTES: usize = 1 << 22;

/// Reads or writes a JavaScript array sequentially.
struct JsBufferCursor {
    remaining: Uint8Array,
}

impl JsBufferCursor {
    /// Returns a view of up to `max_len` bytes, and advances past them.
    fn take_chunk(&mut self, max_len: usize) -> Uint8Array {
        let chunk = self.remaining.subarray(0, max_len as u32);
        self.remaining = self.remaining.subarray(chunk.length(), self.remaining.length());
        chunk
    }
}

impl Write for JsBufferCursor {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.take_chunk(bytes.len()).copy_from(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for JsBufferCursor {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        let chunk = self.take_chunk(bytes.len());
        let chunk_len = chunk.length() as usize;
        chunk.copy_to(&mut bytes[..chunk_len]);
        Ok(chunk_len)
    }
}

/// Serializes `value` into `buffer`, whose length must be `compute_serialized_size(value)`.
pub(super) fn serialize_into(value: &impl Serialize, buffer: &Uint8Array) {
    let writer = BufWriter::new(JsBufferCursor {
        remaining: buffer.clone(),
    });
    postcard::to_io(value, writer).expect("`buffer` has the serialized size of `value`");
}

pub(super) fn deserialize_from<T: DeserializeOwned>(buffer: Uint8Array) -> T {
    let mut scratch = vec![0; (buffer.length() as usize).min(MAX_SCRATCH_BYTES)];
    let reader = BufReader::new(JsBufferCursor { remaining: buffer });
    let (value, _) = postcard::from_io((reader, &mut scratch[..])).expect("`buffer` is a serialized `T`");
    value
}
