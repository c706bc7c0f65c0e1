//! The scores of a student's link, and the export of a table of them.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::experiment::Engine;
use crate::experiment::Settings;
use crate::table::CsvTarget;
use crate::view::{HandInScores, ResultTable};
use crate::wasm::{JsResult, to_js};

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(js_name = getHandInScores)]
    pub fn get_hand_in_scores(&self, settings: Ts<Settings>) -> JsResult<Ts<HandInScores>> {
        to_js(&HandInScores::new(&self.experiment(), &settings.to_rust()?))
    }
}

/// Returns `table` as CSV for a spreadsheet.
#[wasm_bindgen(js_name = exportResultTable)]
pub fn export_result_table(table: Ts<ResultTable>) -> JsResult<Vec<u8>> {
    let mut csv = Vec::new();
    table.to_rust()?.write_csv(CsvTarget::Spreadsheet, &mut csv)?;
    Ok(csv)
}
