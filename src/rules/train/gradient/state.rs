//! The data of the gradient optimizer. Its methods are in `optimizer`, `insertion`, `training` and `pruning`.

use std::cell::Cell;
use std::sync::Arc;

use super::objective::{FixedLogits, LabeledBatch};
use super::regularization::compute_complexity_cost;
use crate::math::random::Rng;
use crate::math::sample_systematically;
use crate::rules::model::{RuleSet, Shape};
use crate::rules::settings::RuleParams;
use crate::rules::train::boxes::BinnedData;
use crate::rules::train::node_seed::{Cluster, NodeSeed};
use crate::rules::train::optimizer::RestartParams;
use crate::rules::train::training_set::TrainingSet;

/// Rows per class in the sample for approximate comparisons.
const SAMPLE_ROWS_PER_CLASS: usize = 200;
/// Lower bound on the size of that sample, if the training set has as many rows.
const MIN_SAMPLE_ROWS: usize = 2000;
/// Row count from which a training set counts as large, and is split into mini-batches.
const MIN_LARGE_ROW_COUNT: usize = 3000;
/// Approximate number of rows in a mini-batch.
const MINI_BATCH_SIZE: usize = 400;

/// A network with its training loss.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub(super) rule_set: RuleSet,
    /// Negative log-likelihood plus the regularization penalty.
    pub(super) loss: f32,
    /// Added to the cost: the weighted excess of the initial nodes' cross-validation cost over their training cost.
    pub(super) cv_correction: f32,
}

impl Candidate {
    pub(super) fn compute_cost(&self) -> f32 {
        self.loss + self.cv_correction + self.rule_set.nodes.iter().map(compute_complexity_cost).sum::<f32>()
    }

    /// Returns `self` on a tie.
    pub(super) fn min_by_cost(self, other: Self) -> Self {
        if other.compute_cost() < self.compute_cost() {
            other
        } else {
            self
        }
    }
}

/// The data that all candidates for one new node share.
pub(super) struct InsertionTarget {
    /// The rows that initialize the new node.
    pub cluster: Cluster,
    /// The logits of all existing nodes.
    pub network_logits: FixedLogits,
    /// The existing nodes with the highest votes on the cluster. They are retrained with each candidate.
    pub neighbor_indices: Vec<usize>,
    /// The logits of the other nodes, which are frozen.
    pub frozen_logits: FixedLogits,
    /// The regularization penalty of the frozen nodes.
    pub frozen_penalty: f32,
    /// `None` unless the training set is large.
    pub importance_sample: Option<ImportanceSample>,
}

/// A weighted sample of rows that favors those with a large gradient for the new node and its neighbors.
pub(super) struct ImportanceSample {
    pub batch: LabeledBatch,
    /// The logits of the frozen nodes on `batch`.
    pub frozen_logits: FixedLogits,
    /// The lowest cost on `batch` of any candidate so far.
    pub best_cost: Cell<f32>,
}

/// The current round of growth.
pub(super) struct Round {
    pub target: InsertionTarget,
    /// The network before the insertion.
    pub baseline: Candidate,
}

/// The optimizer for networks with smooth nodes.
pub(crate) struct GradientOptimizer {
    pub(super) training_set: Arc<TrainingSet>,
    pub(super) params: RuleParams,
    pub(super) restart_index: usize,
    pub(super) full_batch: LabeledBatch,
    /// A systematic sample of the rows, for approximate comparisons.
    pub(super) sample_batch: LabeledBatch,
    /// A partition of the rows; empty unless the training set is large.
    pub(super) mini_batches: Vec<LabeledBatch>,
    /// `None` unless rectangular nodes are allowed.
    pub(super) binned: Option<BinnedData>,
    /// A seed for each whole class, in descending order of class weight.
    pub(super) class_seeds: Vec<NodeSeed>,
    /// `None` while the network has no nodes.
    pub(super) round: Option<Round>,
    /// For each class, the number of insertions that did not reduce the cost significantly.
    pub(super) failure_counts: Vec<u32>,
    /// The first round's candidate of each shape.
    pub(super) initial_candidates: Vec<(Shape, Candidate)>,
    pub(super) rounds_since_retraining: usize,
    pub(super) rng: Rng,
}

impl GradientOptimizer {
    pub fn new(training_set: Arc<TrainingSet>, restart: &RestartParams) -> Self {
        let mut rng = restart.seed.to_rng();
        let row_count = training_set.row_count();
        let full_batch = LabeledBatch::new(&training_set, &Vec::from_iter(0..row_count));
        let sample_size = (SAMPLE_ROWS_PER_CLASS * training_set.class_count()).max(MIN_SAMPLE_ROWS);
        let sample_rows = Vec::from_iter(sample_systematically(row_count, sample_size));
        let has_rectangles = restart.params.shapes.contains(&Shape::Rectangular);
        let binned = has_rectangles.then(|| BinnedData::new(&training_set, &full_batch.inputs, 1, 0.0, &mut rng));
        let sample_weights = Vec::from_iter(training_set.sample_weights());
        let class_seeds = training_set
            .rank_classes_by_weight()
            .into_iter()
            .map(|class| {
                Cluster::from_losses(&training_set, &full_batch.inputs, class, &sample_weights, 1, &mut rng).seed
            })
            .collect();
        Self {
            params: restart.params.clone(),
            restart_index: restart.index,
            full_batch,
            sample_batch: LabeledBatch::new(&training_set, &sample_rows),
            mini_batches: create_mini_batches(&training_set),
            binned,
            class_seeds,
            round: None,
            failure_counts: vec![0; training_set.class_count()],
            initial_candidates: Vec::new(),
            rounds_since_retraining: 0,
            rng,
            training_set,
        }
    }

    /// Whether there are too many rows to train every candidate on all of them until convergence.
    pub(super) fn uses_mini_batches(&self) -> bool {
        !self.mini_batches.is_empty()
    }
}

/// Partitions a large `training_set` by stride, which stratifies the batches because the rows are sorted by class.
fn create_mini_batches(training_set: &TrainingSet) -> Vec<LabeledBatch> {
    let row_count = training_set.row_count();
    if row_count < MIN_LARGE_ROW_COUNT {
        return Vec::new();
    }
    let batch_count = row_count / MINI_BATCH_SIZE;
    (0..batch_count)
        .map(|first_row| {
            LabeledBatch::new(
                training_set,
                &Vec::from_iter((first_row..row_count).step_by(batch_count)),
            )
        })
        .collect()
}
