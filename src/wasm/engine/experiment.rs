//! The engine worker's experiment: phases, row queries and predictions.

use std::cell::{Ref, RefCell};
use std::sync::Arc;

use js_sys::Uint8Array;
use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::js_buffer::serialize_into;
use super::pool::{WebWorkerPool, WorkerTransport};
use super::throttle::Throttle;
use crate::experiment::{Experiment, Opened, Phase, PhaseResult, Settings};
use crate::filter::{RowStatuses, RowWeights};
use crate::view::{
    ColumnBins, RowDetail, RowPage, RowQuery, SceneUpdate, SelectionDescription, SinglePrediction, TableView,
};
use crate::wasm::{JsResult, compute_serialized_size, deserialize, serialize, to_js};

/// Minimum time between two previews of the filter.
const MIN_PREVIEW_INTERVAL_MS: f64 = 700.0;
/// The interval grows by 1 ms for this many rows, because the cost of a preview is proportional to the row count.
const ROWS_PER_PREVIEW_INTERVAL_MS: f64 = 500.0;

/// The result of the latest row query.
struct QueryResult {
    /// The matching rows, in display order.
    rows: Vec<u32>,
    statuses: RowStatuses,
}

/// An opened table and its results. All methods take `&self`, so that they can be called while a phase awaits the pool.
#[wasm_bindgen]
pub struct Engine {
    experiment: RefCell<Experiment>,
    query_result: RefCell<QueryResult>,
}

impl Engine {
    pub(super) fn new(opened: Opened) -> Self {
        let query_result = QueryResult {
            rows: Vec::new(),
            statuses: RowStatuses::from_labels(&[]),
        };
        Self {
            experiment: RefCell::new(Experiment::new(opened)),
            query_result: RefCell::new(query_result),
        }
    }

    pub(super) fn experiment(&self) -> Ref<'_, Experiment> {
        self.experiment.borrow()
    }
}

#[wasm_bindgen]
impl Engine {
    /// Returns the serialized argument of the `SceneHandle` constructor.
    #[wasm_bindgen(js_name = getTableView)]
    pub fn get_table_view(&self) -> Uint8Array {
        let table_view = TableView::new(&self.experiment().opened);
        let buffer = Uint8Array::new_with_length(compute_serialized_size(&table_view) as u32);
        serialize_into(&table_view, &buffer);
        buffer
    }

    /// Runs `phase` and returns its serialized scene update. If it fails or is aborted, the results are unchanged.
    #[wasm_bindgen(js_name = runPhase)]
    pub async fn run_phase(
        &self,
        phase: Ts<Phase>,
        settings: Ts<Settings>,
        transport: WorkerTransport,
    ) -> Result<Vec<u8>, JsValue> {
        let phase = phase.to_rust().map_err(JsError::from)?;
        let settings = settings.to_rust().map_err(JsError::from)?;
        let mut experiment = self.experiment().clone();
        let pool = WebWorkerPool::new(transport.clone());

        let row_count = experiment.opened.data.row_count() as f64;
        let mut throttle = Throttle::new(MIN_PREVIEW_INTERVAL_MS + row_count / ROWS_PER_PREVIEW_INTERVAL_MS);
        let post_preview = |compute_weights: &dyn Fn() -> RowWeights| {
            if throttle.try_acquire() {
                transport.post_preview(serialize(&SceneUpdate::Weights(Some(Arc::new(compute_weights())))));
            }
        };

        let result = experiment.run(phase, &settings, &pool, post_preview).await;
        let result = result.map_err(|error| pool.take_exception(error))?;
        let update = SceneUpdate::from_result(result, &experiment.opened, &settings).map_err(JsError::from)?;
        self.experiment.replace(experiment);
        Ok(serialize(&update))
    }

    /// Returns the scene update with the weights of the last finished filter, which replaces an abandoned preview.
    #[wasm_bindgen(js_name = getWeightsUpdate)]
    pub fn get_weights_update(&self) -> Vec<u8> {
        serialize(&SceneUpdate::Weights(self.experiment().weights.clone()))
    }

    /// Returns the hash of the filter, map and rules results.
    #[wasm_bindgen(js_name = getFingerprint)]
    pub fn get_fingerprint(&self) -> String {
        self.experiment().fingerprint()
    }

    /// Returns whether a result in the fingerprint comes from a project.
    #[wasm_bindgen(js_name = hasRestoredResults)]
    pub fn has_restored_results(&self) -> bool {
        self.experiment().has_restored_results()
    }

    /// Returns the scene update with the decision regions over two `input_indices` or, if empty, the two most important inputs.
    #[wasm_bindgen(js_name = computeDecisionGrid)]
    pub fn compute_decision_grid(&self, input_indices: Vec<usize>) -> JsResult<Vec<u8>> {
        Ok(serialize(&SceneUpdate::from_decision_grid(
            &self.experiment(),
            input_indices.try_into().ok(),
        )?))
    }

    /// Returns the results that are up to date under `settings`, for a project.
    #[wasm_bindgen(js_name = serializeResults)]
    pub fn serialize_results(&self, settings: Ts<Settings>) -> JsResult<Vec<u8>> {
        Ok(serialize(&self.experiment().get_current_results(&settings.to_rust()?)))
    }

    /// Uses a project's serialized `results` in place of the next run of their phases, and returns those phases.
    #[wasm_bindgen(js_name = restoreResults)]
    pub fn restore_results(&self, results: &[u8], settings: Ts<Settings>) -> JsResult<Vec<Ts<Phase>>> {
        let results: Vec<PhaseResult> = deserialize(results);
        let phases = results.iter().map(|result| to_js(&result.phase())).collect();
        self.experiment.borrow_mut().restore(results, &settings.to_rust()?);
        phases
    }

    /// Returns the rows of `selected_rows` that match `query`, in its order, and stores them for the two methods below.
    #[wasm_bindgen(js_name = queryRows)]
    pub fn query_rows(&self, selected_rows: &[u32], query: Ts<RowQuery>, settings: Ts<Settings>) -> JsResult<Vec<u32>> {
        let experiment = self.experiment();
        let settings = settings.to_rust()?;
        // Until the filter has run, only the overrides apply.
        let statuses = experiment
            .compute_row_statuses(&settings)
            .or_else(|_| experiment.opened.apply_overrides(&settings))?;
        let rows = query.to_rust()?.execute(&experiment, selected_rows);
        self.query_result.replace(QueryResult {
            rows: rows.clone(),
            statuses,
        });
        Ok(rows)
    }

    /// Returns up to `row_count` rows of the latest query, starting at `offset`.
    #[wasm_bindgen(js_name = getRowPage)]
    pub fn get_row_page(&self, offset: usize, row_count: usize) -> JsResult<Ts<RowPage>> {
        let QueryResult { rows, statuses } = &*self.query_result.borrow();
        let end = (offset + row_count).min(rows.len());
        to_js(&RowPage::new(&self.experiment(), statuses, &rows[offset.min(end)..end]))
    }

    /// Returns the row at `offset` in the latest query, with its nearest neighbors; `None` if `offset` is out of range.
    #[wasm_bindgen(js_name = getRowDetail)]
    pub fn get_row_detail(&self, offset: usize) -> JsResult<Option<Ts<RowDetail>>> {
        let QueryResult { rows, statuses } = &*self.query_result.borrow();
        let Some(&row) = rows.get(offset) else {
            return Ok(None);
        };
        Ok(Some(to_js(&RowDetail::new(
            &self.experiment(),
            statuses,
            row as usize,
        ))?))
    }

    /// Returns how `selected_rows` differ from the rest.
    #[wasm_bindgen(js_name = describeSelection)]
    pub fn describe_selection(
        &self,
        selected_rows: &[u32],
        settings: Ts<Settings>,
    ) -> JsResult<Ts<SelectionDescription>> {
        let opened = &self.experiment().opened;
        let labels = opened.apply_overrides(&settings.to_rust()?)?.labels;
        to_js(&SelectionDescription::new(opened, &labels, selected_rows))
    }

    /// Returns the rows in one `bar` of the histogram of `column`.
    #[wasm_bindgen(js_name = findRowsInBar)]
    pub fn find_rows_in_bar(&self, column: usize, bar: usize) -> Vec<usize> {
        let opened = &self.experiment().opened;
        let bins = ColumnBins::list_for_table(opened, &opened.data.labels);
        bins.get(column)
            .map_or_default(|bins| bins.find_rows(bar, opened.data.row_count()))
    }

    /// Predicts the class of a row with one of `cells` for each input. Missing values are imputed, given `known_class`.
    #[wasm_bindgen(js_name = predictRow)]
    pub fn predict_row(&self, cells: Vec<String>, known_class: Option<usize>) -> JsResult<Ts<SinglePrediction>> {
        let experiment = self.experiment();
        let network = &experiment.learned()?.network;
        to_js(&SinglePrediction::new(
            network,
            &cells,
            known_class,
            experiment.opened.decimal_separator,
        )?)
    }
}
