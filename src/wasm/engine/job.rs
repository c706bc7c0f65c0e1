//! A pool worker's side of the worker pool.

use std::sync::Arc;

use js_sys::{Function, Uint8Array};
use wasm_bindgen::prelude::*;

use super::js_buffer::deserialize_from;
use super::throttle::Throttle;
use crate::filter::{BoostingLearner, LvqLearner, NoiseLearner, SubsampleLearner};
use crate::map::SomLearner;
use crate::math::Learner;
use crate::rules::{FoldLearner, NetworkLearner};
use crate::wasm::{deserialize, serialize};

/// Minimum time between two progress reports of one task.
const PROGRESS_INTERVAL_MS: f64 = 80.0;
/// Minimum time between two reports that include the learner's state, which takes longer to format.
const STATE_INTERVAL_MS: f64 = 200.0;

/// Maps serialized parameters and a progress callback to a serialized model.
type FitFunction = dyn Fn(&[u8], &Function) -> Vec<u8>;

/// A learner with the training data that all tasks of one job share.
#[wasm_bindgen]
pub struct Job(Box<FitFunction>);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(learner_name: &str, data: Uint8Array) -> Self {
        match learner_name {
            LvqLearner::NAME => Self::from_data::<LvqLearner>(data),
            SubsampleLearner::NAME => Self::from_data::<SubsampleLearner>(data),
            BoostingLearner::NAME => Self::from_data::<BoostingLearner>(data),
            NoiseLearner::NAME => Self::from_data::<NoiseLearner>(data),
            SomLearner::NAME => Self::from_data::<SomLearner>(data),
            NetworkLearner::NAME => Self::from_data::<NetworkLearner>(data),
            FoldLearner::NAME => Self::from_data::<FoldLearner>(data),
            _ => unreachable!("`learner_name` must be the name of a `Learner`, but is {learner_name}"),
        }
    }

    /// Fits a model with the serialized `params`, and returns it serialized. `on_progress` receives values from 0 to 1,
    /// at times with the model so far as text.
    #[wasm_bindgen(js_name = fitModel)]
    pub fn fit_model(
        &self,
        params: &[u8],
        #[wasm_bindgen(unchecked_param_type = "(progress: number, state?: string) => void")] on_progress: &Function,
    ) -> Vec<u8> {
        self.0(params, on_progress)
    }
}

impl Job {
    fn from_data<L: Learner>(data: Uint8Array) -> Self {
        let data: Arc<L::Data> = Arc::new(deserialize_from(data));
        Self(Box::new(move |params, on_progress| {
            let mut throttle = Throttle::new(PROGRESS_INTERVAL_MS);
            let mut state_throttle = Throttle::new(STATE_INTERVAL_MS);
            let model = L::fit(data.clone(), deserialize(params), |learner, progress| {
                if throttle.try_acquire() {
                    let state = state_throttle.try_acquire().then(|| learner.format_state()).flatten();
                    // A failed progress report does not affect the model.
                    let _ = on_progress.call2(&JsValue::NULL, &progress.into(), &state.into());
                }
            });
            serialize(&model)
        }))
    }
}
