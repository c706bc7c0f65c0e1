//! Table files: reading them, generating those of simulated samples, and embedding them in links.

use serde::Serialize;
use tsify::{Ts, Tsify};
use wasm_bindgen::prelude::*;
use xxhash_rust::xxh3::Xxh3Default;

use super::experiment::Engine;
use crate::error::Result;
use crate::experiment::{Opened, Sample, Settings};
use crate::formats::{self, TableRef};
use crate::table::{CsvTarget, DataSettings, Sheet, SheetList, Table};
use crate::wasm::{JsResult, deserialize, to_js};
use crate::{limits, view};

/// The names in a file that could not be opened, from which the user can choose other parse options.
#[derive(Serialize, Tsify)]
pub struct FilePreview {
    /// Empty if the file cannot be parsed as a table.
    column_names: Vec<String>,
    /// `None` unless the file is a workbook.
    sheet_list: Option<SheetList>,
}

/// A table with its predictions.
#[wasm_bindgen(getter_with_clone)]
pub struct Predictions {
    /// The rows and their predictions, escaped for a spreadsheet.
    pub csv: Vec<u8>,
    pub summary: String,
    pub warnings: Vec<String>,
}

/// A file and its hash. It is filled in chunks, so that JavaScript never holds a second copy.
///
/// If the file is a workbook, the `sheet` parameter of its methods must be the result of `readSheet`.
#[wasm_bindgen]
pub struct FileBuffer {
    bytes: Vec<u8>,
    hasher: Xxh3Default,
}

#[wasm_bindgen]
impl FileBuffer {
    #[wasm_bindgen(constructor)]
    pub fn new(capacity: usize) -> Self {
        Self {
            bytes: Vec::with_capacity(capacity),
            hasher: Xxh3Default::new(),
        }
    }

    #[wasm_bindgen(js_name = appendChunk)]
    pub fn append_chunk(&mut self, chunk: &[u8]) {
        self.hasher.update(chunk);
        self.bytes.extend_from_slice(chunk);
    }

    /// Returns the file's identifier in links.
    #[wasm_bindgen(js_name = getReference)]
    pub fn get_reference(&self) -> JsResult<Ts<TableRef>> {
        to_js(&TableRef::from_hash(self.hasher.digest()))
    }

    #[wasm_bindgen(js_name = openTable)]
    pub fn open_table(self, sheet: Option<Vec<u8>>, settings: Ts<Settings>) -> JsResult<Engine> {
        let settings = settings.to_rust()?;
        let table = self.read_table(sheet, &settings.table)?;
        Ok(Engine::new(Opened::new(table, &settings)?))
    }

    #[wasm_bindgen(js_name = previewTable)]
    pub fn preview_table(self, sheet: Option<Vec<u8>>, settings: Ts<Settings>) -> JsResult<Ts<FilePreview>> {
        let sheet_list = sheet.as_ref().map(|sheet| deserialize::<Sheet>(sheet).sheet_list);
        let table = self.read_table(sheet, &settings.to_rust()?.table);
        let column_names = table.map(|table| table.column_names().to_vec()).unwrap_or_default();
        to_js(&FilePreview {
            column_names,
            sheet_list,
        })
    }

    /// Predicts the class of each row with the network of `engine`. With `should_impute`, missing values are filled in.
    #[wasm_bindgen(js_name = predictTable)]
    pub fn predict_table(self, sheet: Option<Vec<u8>>, engine: &Engine, should_impute: bool) -> JsResult<Predictions> {
        let experiment = engine.experiment();
        let network = &experiment.learned()?.network;
        let mut csv = Vec::new();
        let summary = formats::predict_table(
            network,
            |data_settings| self.read_table(sheet, data_settings),
            &DataSettings::default(),
            should_impute,
            CsvTarget::Spreadsheet,
            &mut csv,
        )?;
        Ok(Predictions {
            csv,
            summary: view::describe_predictions(&summary, &network.classes),
            warnings: summary.warnings,
        })
    }

    fn read_table(self, sheet: Option<Vec<u8>>, settings: &DataSettings) -> Result<Table> {
        match sheet {
            Some(sheet) => Table::from_sheet(deserialize(&sheet), settings),
            None => Table::read(self.bytes, settings),
        }
    }
}

/// Returns the CSV file of the simulated sample `sample_name`.
#[wasm_bindgen(js_name = generateSampleCsv)]
pub fn generate_sample_csv(sample_name: &str, settings: Ts<Settings>) -> JsResult<Vec<u8>> {
    Ok(Sample::find(sample_name)?.bytes(&settings.to_rust()?)?)
}

/// Throws if a file of `byte_count` bytes is too large to embed in a link.
#[wasm_bindgen(js_name = checkLinkTableSize)]
pub fn check_link_table_size(byte_count: f64) -> JsResult<()> {
    Ok(limits::LINK_TABLE_BYTES.check(byte_count as u64)?)
}

/// Encodes `file` as the value of a link's `data` key.
#[wasm_bindgen(js_name = compressTable)]
pub fn compress_table(file: &[u8]) -> JsResult<String> {
    Ok(TableRef::compress(file)?)
}

/// Reverses [`compress_table`].
#[wasm_bindgen(js_name = decompressTable)]
pub fn decompress_table(text: &str) -> JsResult<Vec<u8>> {
    Ok(TableRef::decompress(text)?)
}
