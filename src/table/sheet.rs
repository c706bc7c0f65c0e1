//! A parsed worksheet. It is serializable because the web app reads workbooks in a separate WASM module.

use serde::{Deserialize, Serialize};

use super::record_index::RecordIndex;

/// The records of one sheet of a workbook.
#[derive(Serialize, Deserialize)]
pub struct Sheet {
    pub(super) records: RecordIndex,
    /// The names of this sheet and of the other sheets in its workbook.
    pub sheet_list: SheetList,
    /// The number format of each field; empty for the general format.
    pub(super) number_formats: Vec<String>,
    pub(super) has_uncached_formulas: bool,
    pub(super) warnings: Vec<String>,
}

/// The sheet names of a workbook.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct SheetList {
    /// All worksheet names, in workbook order.
    pub names: Vec<String>,
    /// The name of the sheet that was read.
    #[serde(rename = "chosen")]
    pub selected: String,
}
