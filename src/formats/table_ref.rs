//! How a link identifies its table.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};
use crate::experiment::{Sample, Settings, format_short_hash};
use crate::limits::LINK_TABLE_BYTES;

/// Files below this size get the best compression, because their links may fit in a message.
const SMALL_FILE_BYTES: usize = 100_000;
const BEST_COMPRESSION_LEVEL: u8 = 9;
const FAST_COMPRESSION_LEVEL: u8 = 3;

/// A reference to a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum TableRef {
    /// The name of a built-in sample.
    Sample(String),
    /// The hash of a file that the receiver must provide.
    File(String),
    /// The URL of a hosted file.
    Url(String),
    /// The file itself, as [`TableRef::compress`] encodes it.
    Data(String),
}

impl TableRef {
    /// The reference to a file with the contents `bytes`.
    pub fn from_file(bytes: &[u8]) -> Self {
        Self::from_hash(xxh3_64(bytes))
    }

    /// The reference to a file whose contents have the XXH3 hash `hash`.
    pub fn from_hash(hash: u64) -> Self {
        Self::File(format_short_hash(hash))
    }

    /// Returns [`Error::FileHashMismatch`] unless `actual`, the reference of the file `file_name`, equals this one.
    pub fn check_file(&self, actual: &Self, file_name: &str) -> Result<()> {
        if self == actual {
            Ok(())
        } else {
            Err(Error::FileHashMismatch(file_name.to_owned()))
        }
    }

    /// Encodes a file as the text of a [`TableRef::Data`]: zlib, then URL-safe Base64.
    pub fn compress(bytes: &[u8]) -> Result<String> {
        LINK_TABLE_BYTES.check(bytes.len() as u64)?;
        let level = if bytes.len() < SMALL_FILE_BYTES {
            BEST_COMPRESSION_LEVEL
        } else {
            FAST_COMPRESSION_LEVEL
        };
        Ok(URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(bytes, level)))
    }

    /// Reverses [`TableRef::compress`].
    ///
    /// # Errors
    ///
    /// If `text` is corrupt, or decompresses to more than [`LINK_TABLE_BYTES`].
    pub fn decompress(text: &str) -> Result<Vec<u8>> {
        let create_corrupt_error =
            || Error::Link("the table in it is damaged or cut short. Ask for the whole link again".to_owned());
        let compressed = URL_SAFE_NO_PAD.decode(text).map_err(|_| create_corrupt_error())?;
        let bytes = match decompress_to_vec_zlib_with_limit(&compressed, LINK_TABLE_BYTES.max + 1) {
            Ok(bytes) => bytes,
            // The partial output is one byte over the limit, so the check below rejects it.
            Err(error) if error.status == TINFLStatus::HasMoreOutput => error.output,
            Err(_) => return Err(create_corrupt_error()),
        };
        LINK_TABLE_BYTES.check(bytes.len() as u64)?;
        Ok(bytes)
    }

    /// The settings that the table opens with.
    pub fn default_settings(&self) -> Result<Settings> {
        match self {
            Self::Sample(name) => Ok(Sample::find(name)?.settings()),
            _ => Ok(Settings::default()),
        }
    }
}
