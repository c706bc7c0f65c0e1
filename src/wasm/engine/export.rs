//! Exports, which are passed to JavaScript in chunks so that WASM memory never holds a whole file.

use std::io::{self, Write};

use js_sys::{Function, Uint8Array};
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::experiment::Engine;
use crate::error::{Error, Result};
use crate::experiment::Settings;
use crate::formats::Export;
use crate::table::TypedRow;
use crate::wasm::{JsResult, serialize};

#[wasm_bindgen]
impl Engine {
    /// Calls `write_chunk` with each chunk of the text file of `export_type`.
    #[wasm_bindgen(js_name = exportText)]
    pub fn export_text(
        &self,
        export_type: Ts<Export>,
        settings: Ts<Settings>,
        #[wasm_bindgen(unchecked_param_type = "(chunk: Uint8Array) => void")] write_chunk: &Function,
    ) -> JsResult<()> {
        Ok(export_type
            .to_rust()?
            .write(&self.experiment(), &settings.to_rust()?, JsCallbackWriter(write_chunk))?)
    }

    /// Calls `write_rows` with each serialized batch of the rows of `export_type`, for a `WorkbookWriter`.
    #[wasm_bindgen(js_name = exportTypedRows)]
    pub fn export_typed_rows(
        &self,
        export_type: Ts<Export>,
        settings: Ts<Settings>,
        #[wasm_bindgen(unchecked_param_type = "(rows: Uint8Array) => void")] write_rows: &Function,
    ) -> JsResult<()> {
        let write_batch = |rows: &[TypedRow]| JsCallbackWriter(write_rows).send_bytes(&serialize(&rows));
        Ok(export_type
            .to_rust()?
            .write_typed_rows(&self.experiment(), &settings.to_rust()?, write_batch)?)
    }
}

/// Passes bytes to a JavaScript function.
struct JsCallbackWriter<'a>(&'a Function);

impl JsCallbackWriter<'_> {
    /// Returns [`Error::Aborted`] with the exception's message if the function throws.
    fn send_bytes(&self, bytes: &[u8]) -> Result<()> {
        match self.0.call1(&JsValue::NULL, &Uint8Array::from(bytes)) {
            Ok(_) => Ok(()),
            Err(exception) => Err(Error::Aborted(
                exception.unchecked_into::<js_sys::Error>().message().into(),
            )),
        }
    }
}

impl Write for JsCallbackWriter<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send_bytes(bytes).map_err(io::Error::other)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
