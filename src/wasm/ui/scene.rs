//! The main thread's scene: the results, their reports and the selection.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use crate::experiment::Settings;
use crate::filter::RowAction;
use crate::view::{FilterReport, FindingList, LabelSummary, Overview, Report, ResultTable, Scene, SelectionPreset};
use crate::wasm::{JsResult, deserialize, to_js};

/// The [`Scene`] of one opened table.
#[wasm_bindgen]
pub struct SceneHandle {
    pub(super) scene: Scene,
}

#[wasm_bindgen]
impl SceneHandle {
    /// `table_view` is the result of `Engine.getTableView`.
    #[wasm_bindgen(constructor)]
    pub fn new(table_view: &[u8]) -> Self {
        Self {
            scene: Scene::new(deserialize(table_view)),
        }
    }

    /// Stores a serialized `update` from the engine, then applies `settings`.
    #[wasm_bindgen(js_name = applyUpdate)]
    pub fn apply_update(&mut self, update: &[u8], settings: Ts<Settings>) -> JsResult<()> {
        Ok(self.scene.apply(deserialize(update), &settings.to_rust()?)?)
    }

    /// Applies the threshold and the row overrides, and returns the new filter report, if there are weights.
    #[wasm_bindgen(js_name = applySettings)]
    pub fn apply_settings(&mut self, settings: Ts<Settings>) -> JsResult<Option<Ts<FilterReport>>> {
        self.scene.apply_settings(&settings.to_rust()?)?;
        self.scene.create_filter_report().as_ref().map(to_js).transpose()
    }

    #[wasm_bindgen(js_name = getOverview)]
    pub fn get_overview(&self) -> JsResult<Ts<Overview>> {
        to_js(&self.scene.table.overview)
    }

    #[wasm_bindgen(js_name = summarizeLabels)]
    pub fn summarize_labels(&self) -> JsResult<Ts<LabelSummary>> {
        to_js(&self.scene.summarize_labels())
    }

    #[wasm_bindgen(js_name = getReport)]
    pub fn get_report(&self) -> JsResult<Ts<Report>> {
        to_js(&self.scene.create_report())
    }

    #[wasm_bindgen(js_name = getRemovalTable)]
    pub fn get_removal_table(&self) -> JsResult<Option<Ts<ResultTable>>> {
        let report = self.scene.create_filter_report();
        report
            .map(|report| to_js(&ResultTable::from_removals(&report, self.scene.classes())))
            .transpose()
    }

    #[wasm_bindgen(js_name = getMapQualityTable)]
    pub fn get_map_quality_table(&self) -> JsResult<Option<Ts<ResultTable>>> {
        let report = self.scene.create_report().map;
        report
            .map(|report| to_js(&ResultTable::from_map_quality(&report, self.scene.is_labeled())))
            .transpose()
    }

    #[wasm_bindgen(js_name = getComparisonTable)]
    pub fn get_comparison_table(&self) -> JsResult<Option<Ts<ResultTable>>> {
        let report = self.scene.comparison.as_ref();
        report
            .map(|report| to_js(&ResultTable::from_comparison(report)))
            .transpose()
    }

    /// Replaces the selection with the rows of `preset`.
    #[wasm_bindgen(js_name = selectRows)]
    pub fn select_rows(&mut self, preset: Ts<SelectionPreset>) -> JsResult<()> {
        self.scene.select_rows(preset.to_rust()?);
        Ok(())
    }

    /// Replaces the selection with `rows`, which must be in ascending order.
    #[wasm_bindgen(js_name = setSelection)]
    pub fn set_selection(&mut self, mut rows: Vec<u32>) {
        rows.retain(|&row| (row as usize) < self.scene.row_count());
        self.scene.selection = rows;
    }

    #[wasm_bindgen(js_name = listFindings)]
    pub fn list_findings(&self, settings: Ts<Settings>) -> JsResult<Ts<FindingList>> {
        to_js(&self.scene.list_findings(&settings.to_rust()?))
    }

    /// Returns `settings` with the fix of the finding at `index` applied or, if its rows are already removed, undone.
    #[wasm_bindgen(js_name = toggleFix)]
    pub fn toggle_fix(&self, settings: Ts<Settings>, index: usize) -> JsResult<Ts<Settings>> {
        let mut settings = settings.to_rust()?;
        self.scene.toggle_fix(&mut settings, index);
        to_js(&settings)
    }

    /// Returns the selected rows, in ascending order.
    #[wasm_bindgen(js_name = getSelection)]
    pub fn get_selection(&self) -> Vec<u32> {
        self.scene.selection.clone()
    }

    /// Returns `settings` with the overrides that result from applying `action` to `rows`.
    #[wasm_bindgen(js_name = applyRowAction)]
    pub fn apply_row_action(
        &self,
        settings: Ts<Settings>,
        action: Ts<RowAction>,
        rows: &[u32],
    ) -> JsResult<Ts<Settings>> {
        let mut settings = settings.to_rust()?;
        self.scene.apply_row_action(&mut settings, &action.to_rust()?, rows);
        to_js(&settings)
    }
}
