//! Trains the runs of the `paper` preset sequentially and incrementally, for animation.

use std::sync::Arc;

use super::data::FilterData;
use super::lvq_run::{LvqParams, LvqRun};
use super::planning::plan_paper_runs;
use super::row_weights::RowWeights;
use super::settings::FilterParams;
use super::votes::VoteAccumulator;
use crate::math::random::Seed;
use crate::preset::Preset;

/// Computes the same weights as [`weigh`](super::weigh) with the `paper` preset, for any step size.
pub struct FilterStepper {
    data: Arc<FilterData>,
    run_params: Vec<LvqParams>,
    votes: VoteAccumulator,
    /// The run in progress, or the most recently finished run.
    pub current_run: LvqRun,
    /// The number of runs whose votes have been accumulated.
    pub finished_run_count: usize,
}

impl FilterStepper {
    /// Initializes the first run. `params` must have the `paper` preset.
    ///
    /// # Panics
    ///
    /// Panics if `params.run_count` is zero.
    pub fn new(data: FilterData, params: &FilterParams, seed: Seed) -> Self {
        let data = Arc::new(data);
        let run_params = plan_paper_runs(params, seed);
        Self {
            current_run: LvqRun::new(data.clone(), run_params[0]),
            votes: VoteAccumulator::new(data.clone(), Preset::Paper),
            data,
            run_params,
            finished_run_count: 0,
        }
    }

    /// The total number of runs.
    pub fn run_count(&self) -> usize {
        self.run_params.len()
    }

    /// Trains one run on at most `max_rows` rows, and accumulates its votes if it finishes. Returns the index of the
    /// last row and of its BMU, or `None` if no row was trained on.
    pub fn step(&mut self, max_rows: usize) -> Option<(usize, usize)> {
        if self.current_run.is_finished() {
            let next_params = *self.run_params.get(self.finished_run_count)?;
            self.current_run = LvqRun::new(self.data.clone(), next_params);
        }
        let last_step = self.current_run.train_steps(max_rows);
        if self.current_run.is_finished() {
            let assignment = self.current_run.clone().into_assignment();
            self.votes.add_run(&assignment.cell_of_row, 1.0);
            self.finished_run_count += 1;
        }
        last_step.map(|step| (step.row, step.bmu))
    }

    /// Returns the weights averaged over the finished runs, or `None` if no run has finished.
    pub fn compute_weights(&self) -> Option<RowWeights> {
        (self.finished_run_count > 0).then(|| self.votes.compute_weights())
    }
}
