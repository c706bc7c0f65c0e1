//! The runs of the `auto` preset. Each trains on a random half of the labeled rows, in a random subspace.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cell_counts::CellClassCounts;
use super::data::FilterData;
use super::hierarchical_lvq::HierarchicalLvq;
use super::subspace::SubspaceKind;
use crate::math::Learner;
use crate::math::random::{Rng, Seed};
use crate::neighbors::QuantizedMatrix;

/// Maximum number of rows in both halves together.
const MAX_SAMPLE_ROWS: usize = 12_000;
/// A row is used for training if its sample weight exceeds this value.
const CONFIDENCE_THRESHOLD: f32 = 0.2;
/// Weight of the uniform distribution in each label's probability. Bounds the loss of a mislabeled row.
const LABEL_SMOOTHING: f32 = 0.2;

/// The hyperparameters of one task, which consists of one or two runs.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SubsampleParams {
    pub(super) subspace: SubspaceKind,
    /// The approximate number of prototypes; limited by the number of training rows.
    pub(super) prototype_count: usize,
    /// If `None`, derived from `prototype_count`.
    pub(super) epoch_count: Option<usize>,
    /// `None` selects the default.
    pub(super) learning_rate: Option<f64>,
    /// If true, the second half trains another run, which reuses the projection. Otherwise it validates the first run.
    pub(super) trains_both_halves: bool,
    /// Seeds the split into halves.
    pub(super) split_seed: Seed,
    /// Seeds the projection, the initial prototypes and the order of training rows.
    pub(super) seed: Seed,
}

/// The output of one task.
#[derive(Serialize, Deserialize)]
pub struct SubsampleResult {
    /// The cell index of every row, concatenated over the runs.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub(super) cell_indices: Vec<u16>,
    /// The mean log-likelihood of the validation labels, or `None` if both halves were used for training.
    pub(super) validation_score: Option<f32>,
}

/// Executes one task, training one run in each step.
pub struct SubsampleLearner {
    data: Arc<FilterData>,
    params: SubsampleParams,
    /// All rows, projected into the task's subspace.
    projected_points: QuantizedMatrix,
    /// A stack with the training rows of each pending run.
    pending_runs: Vec<Vec<usize>>,
    validation_rows: Option<Vec<usize>>,
    /// The cell index of every row, concatenated over the finished runs.
    cell_indices: Vec<u16>,
}

impl Learner for SubsampleLearner {
    const NAME: &'static str = "subsample";
    type Data = FilterData;
    type Params = SubsampleParams;
    type Model = SubsampleResult;

    fn new(data: Arc<FilterData>, params: SubsampleParams) -> Self {
        let mut first_half = data.sample_labeled_rows(MAX_SAMPLE_ROWS, &mut params.split_seed.to_rng());
        let second_half = first_half.split_off(first_half.len().div_ceil(2));

        let mut rng = params.seed.to_rng();
        let training_rows = select_confident_rows(&data, first_half, &mut rng);
        let projection = params.subspace.sample_projection(&data, &training_rows, &mut rng);
        let projected_points = projection.transform_quantized(&data.features);

        let mut pending_runs = Vec::new();
        let mut validation_rows = None;
        if params.trains_both_halves {
            pending_runs.push(select_confident_rows(&data, second_half, &mut rng));
        } else {
            validation_rows = Some(second_half);
        }
        pending_runs.push(training_rows);
        Self {
            data,
            params,
            projected_points,
            pending_runs,
            validation_rows,
            cell_indices: Vec::new(),
        }
    }

    fn step(&mut self) -> f32 {
        if let Some(training_rows) = self.pending_runs.pop() {
            let learner = HierarchicalLvq {
                data: &self.data,
                points: &self.projected_points,
                epoch_count: self.params.epoch_count,
                learning_rate: self.params.learning_rate,
            };
            self.cell_indices
                .extend(learner.fit_assign_cells(&training_rows, self.params.prototype_count));
        }
        if self.pending_runs.is_empty() { 1.0 } else { 0.5 }
    }

    fn finish(self) -> SubsampleResult {
        SubsampleResult {
            validation_score: self
                .validation_rows
                .map(|rows| compute_validation_score(&self.data, &self.cell_indices, &rows)),
            cell_indices: self.cell_indices,
        }
    }
}

/// Returns the `rows` whose sample weight exceeds [`CONFIDENCE_THRESHOLD`], or all `rows` if none does, shuffled.
fn select_confident_rows(data: &FilterData, mut rows: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
    let is_confident = |&row: &usize| data.sample_weights[row] > CONFIDENCE_THRESHOLD;
    if rows.iter().any(is_confident) {
        rows.retain(is_confident);
    }
    rng.sample_without_replacement(rows, usize::MAX)
}

/// Returns the mean log-likelihood of the labels of `validation_rows` under leave-one-out cell counts.
#[inline(never)]
fn compute_validation_score(data: &FilterData, cell_of_row: &[u16], validation_rows: &[usize]) -> f32 {
    let counts = CellClassCounts::leave_one_out(data, cell_of_row);
    let uniform_probability = LABEL_SMOOTHING / data.class_count as f32;
    let log_likelihood: f32 = validation_rows
        .iter()
        .map(|&row| libm::logf((1.0 - LABEL_SMOOTHING) * counts.compute_label_probability(row) + uniform_probability))
        .sum();
    log_likelihood / validation_rows.len().max(1) as f32
}
