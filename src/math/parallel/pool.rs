//! The executor interface. Each phase is an async function that is generic over a [`Pool`]: threads in the CLI, Web
//! Workers in the web app.

use std::sync::Arc;

use super::learner::Learner;
use crate::error::Result;

/// Runs the independent tasks of a job in parallel.
#[allow(async_fn_in_trait)] // The futures need not be `Send`.
pub trait Pool: Sized {
    /// Fits one learner for each of `task_params`. Passes the models to `on_model` in task order, so the result does
    /// not depend on the number of workers.
    ///
    /// # Errors
    ///
    /// If the job is aborted or a worker crashes.
    async fn run<L: Learner>(
        &self,
        data: Arc<L::Data>,
        task_params: Vec<L::Params>,
        on_model: impl FnMut(L::Model),
    ) -> Result<()>;

    /// Returns a pool that reports its progress in slice `index` of `slice_count` equal slices of this pool's range.
    fn slice_progress(&self, index: usize, slice_count: usize) -> Self;

    /// Fits one learner for each of `task_params` and returns the models in task order.
    ///
    /// # Errors
    ///
    /// If the job is aborted or a worker crashes.
    async fn fit_all<L: Learner>(&self, data: Arc<L::Data>, task_params: Vec<L::Params>) -> Result<Vec<L::Model>> {
        let mut models = Vec::new();
        self.run::<L>(data, task_params, |model| models.push(model)).await?;
        Ok(models)
    }
}

/// A subrange of the overall progress from 0 to 1.
#[derive(Clone, Copy)]
pub struct ProgressRange {
    start: f32,
    length: f32,
}

impl ProgressRange {
    /// The range from 0 to 1.
    pub const FULL: Self = Self {
        start: 0.0,
        length: 1.0,
    };

    /// Returns slice `index` of `slice_count` equal slices of this range.
    pub fn slice(self, index: usize, slice_count: usize) -> Self {
        Self {
            start: self.interpolate(index as f32 / slice_count as f32),
            length: self.length / slice_count as f32,
        }
    }

    /// Returns the overall progress when `fraction` of this range is complete.
    pub fn interpolate(self, fraction: f32) -> f32 {
        self.start + fraction * self.length
    }
}
