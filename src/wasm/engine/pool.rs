//! The engine worker's side of the worker pool. JavaScript only transports the serialized data, parameters and models.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::sync::Arc;

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::js_buffer::serialize_into;
use crate::error::{Error, Result};
use crate::math::{Learner, Pool, ProgressRange};
use crate::wasm::{compute_serialized_size, deserialize, serialize};

#[wasm_bindgen(typescript_custom_section)]
const WORKER_TRANSPORT_TYPE: &str = "
/** Sends tasks to the pool workers. An error that it throws or rejects with is rethrown by `Engine.runPhase`. */
export interface WorkerTransport {
  /** Returns a buffer for a job's data. */
  allocateBuffer(byteLength: number): Uint8Array<ArrayBuffer>;
  /** Starts a job that covers the given range of the phase's progress. Returns how many tasks may be in flight. */
  startJob(learnerName: string, data: Uint8Array<ArrayBuffer>, taskCount: number, progressStart: number, progressEnd: number): number;
  /** Fits one model of the current job. */
  runTask(params: Uint8Array): Promise<Uint8Array>;
  /** Sends the scene update of a partial result to the main thread. */
  postPreview(update: Uint8Array): void;
}";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "WorkerTransport")]
    #[derive(Clone)]
    pub type WorkerTransport;

    #[wasm_bindgen(method, catch, js_name = allocateBuffer)]
    fn allocate_buffer(this: &WorkerTransport, byte_length: usize) -> Result<Uint8Array, JsValue>;

    #[wasm_bindgen(method, catch, js_name = startJob)]
    fn start_job(
        this: &WorkerTransport,
        learner_name: &str,
        data: Uint8Array,
        task_count: usize,
        progress_start: f32,
        progress_end: f32,
    ) -> Result<usize, JsValue>;

    #[wasm_bindgen(method, js_name = runTask)]
    fn run_task(this: &WorkerTransport, params: Vec<u8>) -> Promise;

    #[wasm_bindgen(method, js_name = postPreview)]
    pub fn post_preview(this: &WorkerTransport, update: Vec<u8>);
}

/// A [`Pool`] of Web Workers.
#[derive(Clone)]
pub(super) struct WebWorkerPool {
    transport: WorkerTransport,
    progress_range: ProgressRange,
    /// The value that `transport` threw. The scheduler needs its type to distinguish an abort or a crash from other errors.
    exception: Rc<Cell<Option<JsValue>>>,
}

impl WebWorkerPool {
    pub fn new(transport: WorkerTransport) -> Self {
        Self {
            transport,
            progress_range: ProgressRange::FULL,
            exception: Rc::default(),
        }
    }

    /// Returns the JavaScript exception that caused `error` or, if there was none, `error` itself.
    pub fn take_exception(&self, error: Error) -> JsValue {
        self.exception.take().unwrap_or_else(|| JsError::from(error).into())
    }

    async fn run_job<L: Learner>(
        &self,
        data: &L::Data,
        task_params: &[L::Params],
        mut merge: impl FnMut(L::Model),
    ) -> Result<(), JsValue> {
        let buffer = self.transport.allocate_buffer(compute_serialized_size(data))?;
        serialize_into(data, &buffer);
        let progress_start = self.progress_range.interpolate(0.0);
        let progress_end = self.progress_range.interpolate(1.0);
        let max_in_flight =
            self.transport
                .start_job(L::NAME, buffer, task_params.len(), progress_start, progress_end)?;

        let mut unsent_params = task_params.iter();
        let mut in_flight = VecDeque::new();
        loop {
            for params in unsent_params.by_ref().take(max_in_flight - in_flight.len()) {
                in_flight.push_back(JsFuture::from(self.transport.run_task(serialize(params))));
            }
            // Merging in task order makes the result independent of the worker count.
            let Some(oldest_task) = in_flight.pop_front() else {
                return Ok(());
            };
            let model_bytes = oldest_task.await?.unchecked_into::<Uint8Array>().to_vec();
            merge(deserialize(&model_bytes));
        }
    }
}

impl Pool for WebWorkerPool {
    async fn run<L: Learner>(
        &self,
        data: Arc<L::Data>,
        task_params: Vec<L::Params>,
        merge: impl FnMut(L::Model),
    ) -> Result<()> {
        self.run_job::<L>(&data, &task_params, merge)
            .await
            .map_err(|exception| {
                self.exception.set(Some(exception));
                Error::Aborted(format!("The worker pool did not finish the `{}` job.", L::NAME))
            })
    }

    fn slice_progress(&self, index: usize, slice_count: usize) -> Self {
        Self {
            progress_range: self.progress_range.slice(index, slice_count),
            ..self.clone()
        }
    }
}
