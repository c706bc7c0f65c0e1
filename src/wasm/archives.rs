//! The bindings of the `archives` module: workbooks and projects.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard};

use wasm_bindgen::prelude::*;

use super::{JsResult, deserialize, serialize};
use crate::formats::{Link, Project};
use crate::table::{Sheet, TypedRow, XlsxWriter};

/// Returns the serialized sheet `sheet_name` of `workbook`, or its default sheet.
#[wasm_bindgen(js_name = readSheet)]
pub fn read_sheet(workbook: &[u8], sheet_name: Option<String>) -> JsResult<Vec<u8>> {
    Ok(serialize(&Sheet::read(workbook, sheet_name.as_deref())?))
}

/// The contents of a project file.
#[wasm_bindgen(getter_with_clone)]
pub struct ProjectContents {
    /// The table's file name.
    pub name: String,
    /// The link, as a URL fragment.
    pub fragment: String,
    /// The table's file.
    pub table: Vec<u8>,
    /// The serialized results, for `Engine.restoreResults`.
    pub results: Vec<u8>,
}

/// Returns `None` if `archive` is not a project.
#[wasm_bindgen(js_name = readProject)]
pub fn read_project(archive: &[u8]) -> JsResult<Option<ProjectContents>> {
    let Some(project) = Project::read(archive)? else {
        return Ok(None);
    };
    Ok(Some(ProjectContents {
        name: project.name,
        fragment: project.link.encode()?,
        table: project.table,
        results: serialize(&project.results),
    }))
}

/// Returns a project file. The parameters are the fields of [`ProjectContents`].
#[wasm_bindgen(js_name = writeProject)]
pub fn write_project(name: String, fragment: &str, table: Vec<u8>, results: &[u8]) -> JsResult<Vec<u8>> {
    let project = Project {
        name,
        link: Link::decode_stored(fragment)?,
        table,
        results: deserialize(results),
    };
    Ok(project.write()?)
}

/// An output buffer that can be drained while an [`XlsxWriter`] owns a clone of it.
#[derive(Clone, Default)]
struct SharedBuffer(Arc<Mutex<Vec<u8>>>);

impl SharedBuffer {
    fn lock(&self) -> MutexGuard<'_, Vec<u8>> {
        self.0
            .lock()
            .expect("a panic aborts in WASM, so the mutex is never poisoned")
    }

    fn take_bytes(&self) -> Vec<u8> {
        std::mem::take(&mut self.lock())
    }
}

impl Write for SharedBuffer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Writes an XLSX file in chunks.
#[wasm_bindgen]
pub struct WorkbookWriter {
    writer: XlsxWriter,
    output: SharedBuffer,
}

#[wasm_bindgen]
impl WorkbookWriter {
    #[wasm_bindgen(constructor)]
    pub fn new() -> JsResult<Self> {
        let output = SharedBuffer::default();
        Ok(Self {
            writer: XlsxWriter::new(output.clone())?,
            output,
        })
    }

    /// Appends the serialized `rows` from `Engine.exportTypedRows`, and returns the next chunk of the file.
    #[wasm_bindgen(js_name = writeRows)]
    pub fn write_rows(&mut self, rows: &[u8]) -> JsResult<Vec<u8>> {
        self.writer.write_rows(&deserialize::<Vec<TypedRow>>(rows))?;
        Ok(self.output.take_bytes())
    }

    /// Returns the last chunk of the file.
    pub fn finish(self) -> JsResult<Vec<u8>> {
        self.writer.finish()?;
        Ok(self.output.take_bytes())
    }
}
