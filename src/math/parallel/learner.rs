//! The interface of all training algorithms.

use std::sync::Arc;

use serde::{Serialize, de::DeserializeOwned};

/// A training algorithm that runs in short steps.
///
/// The model is a pure function of the data and the parameters, so a task can run on any thread or worker. The state
/// of the learner can be inspected between steps.
pub trait Learner: Sized + 'static {
    /// Identifies the learner type in messages to a worker.
    const NAME: &'static str;
    /// The training data, shared by all tasks of a job.
    type Data: Serialize + DeserializeOwned + Send + Sync;
    /// The validated hyperparameters and the seed of one task.
    type Params: Serialize + DeserializeOwned + Send;
    /// The result of training.
    type Model: Serialize + DeserializeOwned + Send;

    /// Creates the learner in its initial state.
    fn new(data: Arc<Self::Data>, params: Self::Params) -> Self;

    /// Runs one training step and returns the progress from 0 to 1, where 1 means that training is complete.
    fn step(&mut self) -> f32;

    /// Returns the model so far as text, if that is worth showing during training.
    fn format_state(&self) -> Option<String> {
        None
    }

    /// Returns the fitted model.
    fn finish(self) -> Self::Model;

    /// Trains to completion, calling `on_step` with the learner and its progress after each step.
    fn fit(data: Arc<Self::Data>, params: Self::Params, mut on_step: impl FnMut(&Self, f32)) -> Self::Model {
        let mut learner = Self::new(data, params);
        loop {
            let progress = learner.step();
            on_step(&learner, progress);
            if progress >= 1.0 {
                return learner.finish();
            }
        }
    }
}
