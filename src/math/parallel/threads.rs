//! The native thread pool.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use super::learner::Learner;
use super::pool::{Pool, ProgressRange};
use crate::error::Result;

/// The resolution of a task's progress, which is summed over threads as an atomic integer.
const TICKS_PER_TASK: f32 = 1000.0;
/// Tasks per thread in one batch. Bounds the number of models in memory at a time.
const BATCH_TASKS_PER_THREAD: usize = 12;

/// Runs learners on Rayon's global thread pool.
#[derive(Clone, Copy)]
pub struct Threads<'a> {
    on_progress: &'a (dyn Fn(f32) + Sync),
    progress_range: ProgressRange,
}

impl<'a> Threads<'a> {
    /// A pool that does not report progress.
    pub const QUIET: Self = Self::new(&|_| {});

    /// Creates a pool that calls `on_progress` with values from 0 to 1.
    pub const fn new(on_progress: &'a (dyn Fn(f32) + Sync)) -> Self {
        Self {
            on_progress,
            progress_range: ProgressRange::FULL,
        }
    }
}

impl Pool for Threads<'_> {
    async fn run<L: Learner>(
        &self,
        data: Arc<L::Data>,
        task_params: Vec<L::Params>,
        mut on_model: impl FnMut(L::Model),
    ) -> Result<()> {
        let total_ticks = TICKS_PER_TASK * task_params.len() as f32;
        let completed_ticks = AtomicU64::new(0);
        let run_task = |params| {
            let mut task_ticks = 0;
            L::fit(data.clone(), params, |_, task_progress| {
                let increment = ((TICKS_PER_TASK * task_progress) as u64).saturating_sub(task_ticks);
                task_ticks += increment;
                let job_ticks = completed_ticks.fetch_add(increment, Ordering::Relaxed) + increment;
                (self.on_progress)(self.progress_range.interpolate(job_ticks as f32 / total_ticks));
            })
        };
        let batch_size = BATCH_TASKS_PER_THREAD * rayon::current_num_threads();
        let mut pending_params = task_params.into_iter().peekable();
        while pending_params.peek().is_some() {
            let batch: Vec<L::Params> = pending_params.by_ref().take(batch_size).collect();
            let models: Vec<L::Model> = batch.into_par_iter().with_max_len(1).map(run_task).collect();
            for model in models {
                on_model(model);
            }
        }
        Ok(())
    }

    fn slice_progress(&self, index: usize, slice_count: usize) -> Self {
        Self {
            progress_range: self.progress_range.slice(index, slice_count),
            ..*self
        }
    }
}
