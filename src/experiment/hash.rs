//! Short hashes that are the same on every platform.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

/// Hashes the postcard encoding of `value`, which depends on the order of fields and variants but not on their names.
pub(super) fn hash_value(value: &impl Serialize) -> String {
    let bytes = postcard::to_allocvec(value).expect("hashed values have no sequence of unknown length");
    format_short_hash(xxh3_64(&bytes))
}

/// Formats the high 48 bits of `hash` as 12 hexadecimal digits.
pub(crate) fn format_short_hash(hash: u64) -> String {
    format!("{:012x}", hash >> 16)
}
