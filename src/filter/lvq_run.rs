//! The runs of the `paper` preset: single-level LVQ1 on all labeled rows. Each training step uses one random row.

use std::array::from_fn;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::data::FilterData;
use super::lvq::{LearningRateSchedule, Lvq};
use crate::math::Learner;
use crate::math::random::{Rng, Seed};
use crate::neighbors::QuantizedMatrix;

/// Training steps of each run between two progress reports.
const STEPS_PER_PROGRESS_REPORT: usize = 16_384;
/// Rows that are sampled and prefetched together; small enough for the L1 cache.
const BATCH_SIZE: usize = 64;

/// Upper bound on the progress of an unfinished run, which could otherwise round to 1 and signal completion.
const MAX_UNFINISHED_PROGRESS: f32 = 0.999;

/// The hyperparameters of one run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct LvqParams {
    /// The maximum number of prototypes.
    pub prototype_count: usize,
    /// The number of training steps for each labeled row.
    pub epoch_count: usize,
    /// The initial learning rate; it decays linearly to 0.
    pub learning_rate: f64,
    /// Seeds the initial prototypes and the order of training rows.
    pub seed: Seed,
}

impl LvqParams {
    /// The default `learning_rate`.
    pub const PAPER_LEARNING_RATE: f64 = 0.03;
}

/// The Voronoi cells of a finished run.
#[derive(Serialize, Deserialize)]
pub struct VoronoiAssignment {
    /// The cell index of each row.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub cell_of_row: Vec<u16>,
    /// The class of each cell's prototype.
    pub cell_classes: Vec<u16>,
}

/// Trains one or two runs. Each step depends on the previous step of its run, so interleaving two runs gives the CPU
/// instruction-level parallelism and is much faster than training them in sequence.
pub struct LvqLearner {
    runs: Vec<LvqRun>,
}

impl Learner for LvqLearner {
    const NAME: &'static str = "lvq";
    type Data = FilterData;
    type Params = Vec<LvqParams>;
    type Model = Vec<VoronoiAssignment>;

    fn new(data: Arc<FilterData>, run_params: Vec<LvqParams>) -> Self {
        Self {
            runs: run_params
                .into_iter()
                .map(|params| LvqRun::new(data.clone(), params))
                .collect(),
        }
    }

    fn step(&mut self) -> f32 {
        match &mut self.runs[..] {
            [first, second] if !first.is_finished() && !second.is_finished() => {
                train_interleaved([first, second], STEPS_PER_PROGRESS_REPORT);
            }
            runs => {
                for run in runs {
                    run.train_steps(STEPS_PER_PROGRESS_REPORT);
                }
            }
        }
        let remaining_step_count: u64 = self.runs.iter().map(LvqRun::remaining_step_count).sum();
        if remaining_step_count == 0 {
            return 1.0;
        }
        let step_count: u64 = self.runs.iter().map(LvqRun::step_count).sum();
        (1.0 - remaining_step_count as f32 / step_count as f32).min(MAX_UNFINISHED_PROGRESS)
    }

    fn finish(self) -> Vec<VoronoiAssignment> {
        self.runs.into_iter().map(LvqRun::into_assignment).collect()
    }
}

/// The row of one training step and the prototype that it updated.
pub(super) struct TrainingStep {
    pub row: usize,
    pub bmu: usize,
}

/// The inputs of the next training steps of one run.
#[derive(Clone, Copy)]
struct Batch {
    rows: [usize; BATCH_SIZE],
    labels: [u16; BATCH_SIZE],
    learning_rates: [f32; BATCH_SIZE],
}

impl Batch {
    const ZEROED: Self = Self {
        rows: [0; BATCH_SIZE],
        labels: [0; BATCH_SIZE],
        learning_rates: [0.0; BATCH_SIZE],
    };
}

/// The training state of one run.
#[derive(Clone)]
pub struct LvqRun {
    data: Arc<FilterData>,
    /// The current prototypes.
    pub lvq: Lvq,
    initial_learning_rate: f32,
    step_count: u64,
    completed_step_count: u64,
    rng: Rng,
}

impl LvqRun {
    pub(super) fn new(data: Arc<FilterData>, params: LvqParams) -> Self {
        let mut rng = params.seed.to_rng();
        let shuffled_rows = data.sample_labeled_rows(usize::MAX, &mut rng);
        let lvq = Lvq::from_rows(
            data.quantized_features(),
            &data.labels,
            &shuffled_rows,
            params.prototype_count,
        );
        Self {
            data,
            lvq,
            initial_learning_rate: params.learning_rate as f32,
            step_count: params.epoch_count as u64 * shuffled_rows.len() as u64,
            completed_step_count: 0,
            rng,
        }
    }

    /// The number of completed training steps.
    pub fn completed_step_count(&self) -> u64 {
        self.completed_step_count
    }

    /// The total number of training steps.
    pub fn step_count(&self) -> u64 {
        self.step_count
    }

    /// Returns the learning rate of the latest step or, before the first, of that one.
    pub fn get_learning_rate(&self) -> f32 {
        let remaining_step_count = (self.remaining_step_count() + 1).min(self.step_count);
        LearningRateSchedule::new(self.initial_learning_rate, self.step_count)
            .get_learning_rate(remaining_step_count as i64)
    }

    fn remaining_step_count(&self) -> u64 {
        self.step_count - self.completed_step_count
    }

    pub(super) fn is_finished(&self) -> bool {
        self.remaining_step_count() == 0
    }

    /// Trains for at most `max_steps` steps and returns the last one, or `None` if no step was taken.
    pub(super) fn train_steps(&mut self, max_steps: usize) -> Option<TrainingStep> {
        train_interleaved([self], max_steps).map(|[last_step]| last_step)
    }

    /// Assigns every row to its cell and removes the dead prototypes.
    pub(super) fn into_assignment(self) -> VoronoiAssignment {
        let mut cell_of_row = self.lvq.assign_cells_quantized(self.data.quantized_features());
        let cell_classes = self.lvq.remove_dead_prototypes(&mut cell_of_row);
        VoronoiAssignment {
            cell_of_row,
            cell_classes,
        }
    }

    /// Fills the first `batch_size` entries of `batch`, sampling rows with replacement, and advances `completed_step_count`.
    #[inline(never)]
    fn sample_batch(&mut self, batch: &mut Batch, batch_size: usize) {
        let data = &*self.data;
        // A local copy of the generator can stay in registers.
        let mut rng = self.rng.clone();
        let schedule = LearningRateSchedule::new(self.initial_learning_rate, self.step_count);
        let remaining_step_count = self.remaining_step_count() as i64;
        for step in 0..batch_size.min(BATCH_SIZE) {
            let row = rng.choose(&data.labeled_rows) as usize;
            batch.rows[step] = row;
            batch.labels[step] = data.labels[row];
            batch.learning_rates[step] = schedule.get_learning_rate(remaining_step_count - step as i64);
        }
        data.quantized_features().prefetch(&batch.rows[..batch_size]);
        self.rng = rng;
        self.completed_step_count += batch_size as u64;
    }
}

/// Trains all `runs` for `max_steps` steps, or until one of them finishes. Returns the last step of each run, or `None`
/// if no step was taken.
fn train_interleaved<const RUN_COUNT: usize>(
    mut runs: [&mut LvqRun; RUN_COUNT],
    max_steps: usize,
) -> Option<[TrainingStep; RUN_COUNT]> {
    let step_count = runs
        .iter()
        .map(|run| run.remaining_step_count())
        .fold(max_steps as u64, u64::min) as usize;
    let data = runs[0].data.clone();
    let mut batches = [Batch::ZEROED; RUN_COUNT];
    let mut last_steps = None;
    for first_step in (0..step_count).step_by(BATCH_SIZE) {
        let batch_size = BATCH_SIZE.min(step_count - first_step);
        for (run, batch) in runs.iter_mut().zip(&mut batches) {
            run.sample_batch(batch, batch_size);
        }
        let models = runs.each_mut().map(|run| &mut run.lvq);
        let bmus = train_batches(models, data.quantized_features(), &batches, batch_size);
        last_steps = Some(from_fn(|run| TrainingStep {
            row: batches[run].rows[batch_size - 1],
            bmu: bmus[run],
        }));
    }
    last_steps
}

/// Trains each of `models` on the first `batch_size` rows of its batch and returns the BMUs of the last step.
#[inline(never)]
fn train_batches<const RUN_COUNT: usize>(
    models: [&mut Lvq; RUN_COUNT],
    features: &QuantizedMatrix,
    batches: &[Batch; RUN_COUNT],
    batch_size: usize,
) -> [usize; RUN_COUNT] {
    let mut bmus = [0; RUN_COUNT];
    // `min` lets the compiler remove the bounds checks on the batch arrays.
    for step in 0..batch_size.min(BATCH_SIZE) {
        let points: [_; RUN_COUNT] = from_fn(|run| features.row(batches[run].rows[step]));
        for run in 0..RUN_COUNT {
            bmus[run] = models[run].find_bmu(points[run]);
        }
        for run in 0..RUN_COUNT {
            let batch = &batches[run];
            models[run].update_prototype(bmus[run], points[run], batch.labels[step], batch.learning_rates[step]);
        }
    }
    bmus
}
