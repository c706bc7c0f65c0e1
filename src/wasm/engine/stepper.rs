//! Step-by-step training, for the lab.

use tsify::Ts;
use wasm_bindgen::prelude::*;

use super::experiment::Engine;
use crate::experiment::{Phase, Settings};
use crate::view::{SceneUpdate, TrainingStepper};
use crate::wasm::{JsResult, serialize};

/// The text of a [`TrainingFrame`](crate::view::TrainingFrame), and the scene update that draws it.
#[wasm_bindgen(getter_with_clone)]
pub struct StepResult {
    pub caption: String,
    #[wasm_bindgen(js_name = updateRule)]
    pub update_rule: String,
    pub rules: Option<String>,
    #[wasm_bindgen(js_name = isLast)]
    pub is_last: bool,
    pub update: Vec<u8>,
}

/// A training run of one phase. It does not change the engine's results.
#[wasm_bindgen]
pub struct StepperHandle(TrainingStepper);

#[wasm_bindgen]
impl StepperHandle {
    #[wasm_bindgen(constructor)]
    pub fn new(engine: &Engine, phase: Ts<Phase>, settings: Ts<Settings>) -> JsResult<Self> {
        Ok(Self(TrainingStepper::new(
            &engine.experiment(),
            phase.to_rust()?,
            &settings.to_rust()?,
        )?))
    }

    /// Trains on `row_count` more rows. Returns `None` if training has finished.
    #[wasm_bindgen(js_name = stepTraining)]
    pub fn step_training(&mut self, row_count: usize) -> Option<StepResult> {
        let frame = self.0.step(row_count)?;
        Some(StepResult {
            caption: frame.caption.clone(),
            update_rule: frame.update_rule.clone(),
            rules: frame.rules.clone(),
            is_last: frame.is_last,
            update: serialize(&SceneUpdate::TrainingFrame(Box::new(frame))),
        })
    }
}
