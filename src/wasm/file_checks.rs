//! Checks of a file before it is read. Both the main thread and the engine worker call them.

use wasm_bindgen::prelude::*;

use super::JsResult;
use crate::{limits, table};

/// Throws if `byte_count` exceeds the limit on a table file.
#[wasm_bindgen(js_name = checkFileSize)]
pub fn check_file_size(byte_count: f64) -> JsResult<()> {
    Ok(limits::FILE_BYTES.check(byte_count as u64)?)
}

/// Whether a file that starts with `signature` is a workbook or a project.
#[wasm_bindgen(js_name = isArchive)]
pub fn is_archive(signature: &[u8]) -> bool {
    table::is_archive(signature)
}
