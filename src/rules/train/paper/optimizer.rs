//! Insertion, training and pruning of prototypes. Step numbers refer to the parent module's documentation.

use std::f32::consts::LN_2;
use std::sync::Arc;

use super::prototype::{Bounds, Prototype};
use crate::math::random::Rng;
use crate::math::simd::{F32x4, unpack_lanes};
use crate::math::{gather, sort_by_f64_key};
use crate::rules::model::{InputBatch, Prediction, RuleSet, Shape};
use crate::rules::settings::RuleParams;
use crate::rules::train::boxes::{bitset_from_range, refine_thresholds};
use crate::rules::train::node_seed::Cluster;
use crate::rules::train::optimizer::{MAX_DEFAULT_CLASS_CANDIDATES, Optimizer, RestartParams};
use crate::rules::train::training_set::TrainingSet;

/// Upper bound on the rows in an epoch.
const MAX_EPOCH_ROWS: usize = 4000;
/// Rows that are predicted together before their updates are applied sequentially.
const BATCH_SIZE: usize = 32;
/// Training of the initial nodes for each candidate default class.
const DEFAULT_CLASS_SCHEDULE: Schedule = Schedule {
    epoch_count: 3,
    initial_learning_rate: 0.05,
};
/// Training after a node is inserted.
const INSERTION_SCHEDULE: Schedule = Schedule {
    epoch_count: 10,
    initial_learning_rate: 0.08,
};
/// Training of a round's best candidate.
const RETRAINING_SCHEDULE: Schedule = Schedule {
    epoch_count: 10,
    initial_learning_rate: 0.03,
};
/// Upper bound on the learning rate after it is multiplied by the class weight.
const MAX_LEARNING_RATE: f32 = 0.5;
/// Log-weight added per insertion index, so that the newer of two overlapping rectangles decides.
const RECTANGLE_PRIORITY_STEP: f32 = 0.01;
/// Fraction of its cluster's weight on which a new node's activation must exceed 0.5.
const MIN_CLUSTER_COVERAGE: f32 = 0.9;
/// Ratio of successive widths in the search for that coverage.
const WIDTH_GROWTH_FACTOR: f32 = 1.25;
/// Upper bound on the widths in that search.
const MAX_WIDTH_TRIALS: usize = 20;
/// Activation above which a node covers a row, when the next node's rows are selected.
const COVERAGE_ACTIVATION_THRESHOLD: f32 = 0.2;
/// Relative loss of a misclassified row that a node of its class already covers.
const COVERED_ROW_LOSS_FACTOR: f32 = 0.3;
/// Upper bound on the clusters that a class is split into to initialize a node.
const MAX_CLUSTERS: usize = 4;
/// Number of newest nodes whose bounds are pruned in each round. Older nodes were pruned in earlier rounds.
const PRUNED_NODE_COUNT: usize = 3;
/// Cost of a parameter, in errors: small, so that it mainly breaks ties.
const PARAM_COST: f32 = 0.1;

#[derive(Clone, Copy)]
struct Schedule {
    epoch_count: usize,
    /// Decays linearly to 0.
    initial_learning_rate: f32,
}

struct MiniBatch {
    inputs: InputBatch,
    labels: Vec<u16>,
}

/// The state of a [`PaperOptimizer`].
#[derive(Clone)]
pub(crate) struct PrototypeNetwork {
    /// In order of insertion, which is the reverse of the node order in a [`RuleSet`].
    prototypes: Vec<Prototype>,
    default_class: u16,
    /// As of the last evaluation.
    weighted_errors: f32,
}

impl PrototypeNetwork {
    fn new(prototypes: Vec<Prototype>, default_class: u16) -> Self {
        Self {
            prototypes,
            default_class,
            weighted_errors: 0.0,
        }
    }

    /// Steps 5 and 6 for `row` of `batch`.
    fn apply_update(&mut self, batch: &MiniBatch, row: usize, prediction: &Prediction, learning_rate: f32) {
        let inputs = &batch.inputs;
        let label = batch.labels[row];
        if let Some(deciding) = self.prototypes.iter_mut().nth_back(prediction.node.into()) {
            if prediction.class == label {
                deciding.update_peak(inputs, row);
            } else {
                deciding.update_width(inputs, row, -learning_rate);
            }
        }
        if prediction.class == label {
            return;
        }
        let same_class = self
            .prototypes
            .iter_mut()
            .filter(|prototype| prototype.seed.class == label);
        let nearest = same_class.min_by(|left, right| {
            let left_distance = left.compute_normalized_distance(inputs, row);
            left_distance.total_cmp(&right.compute_normalized_distance(inputs, row))
        });
        if let Some(nearest) = nearest {
            nearest.update_width(inputs, row, learning_rate);
        }
    }
}

/// The [`Optimizer`] of the paper preset.
pub(crate) struct PaperOptimizer {
    training_set: Arc<TrainingSet>,
    params: RuleParams,
    restart_index: usize,
    full_batch: InputBatch,
    /// The rows of an epoch, shuffled.
    mini_batches: Vec<MiniBatch>,
    /// The cluster that initializes the next node.
    target: Option<Cluster>,
    rng: Rng,
}

impl PaperOptimizer {
    pub fn new(training_set: Arc<TrainingSet>, restart: &RestartParams) -> Self {
        let mut rng = restart.seed.to_rng();
        let shuffled_rows = rng.sample_without_replacement((0..training_set.row_count()).collect(), MAX_EPOCH_ROWS);
        let mini_batches = shuffled_rows
            .chunks(BATCH_SIZE)
            .map(|rows| MiniBatch {
                inputs: training_set.to_batch(rows),
                labels: gather(training_set.labels(), rows),
            })
            .collect();
        Self {
            full_batch: training_set.to_full_batch(),
            training_set,
            params: restart.params.clone(),
            restart_index: restart.index,
            mini_batches,
            target: None,
            rng,
        }
    }

    /// Converts `network` without rounding its thresholds. The newest node comes first.
    fn build_rule_set(&self, network: &PrototypeNetwork) -> RuleSet {
        let mut nodes = Vec::with_capacity(network.prototypes.len());
        for (index, prototype) in network.prototypes.iter().enumerate().rev() {
            let mut node = prototype
                .seed
                .to_node(prototype.shape, &self.params, &self.training_set);
            if prototype.shape == Shape::Rectangular {
                node.log_weight += RECTANGLE_PRIORITY_STEP * index as f32;
            }
            nodes.push(node);
        }
        if nodes.iter().all(|node| node.shape == Shape::Rectangular) {
            return RuleSet::from_decision_list(nodes, network.default_class);
        }
        RuleSet {
            nodes,
            default_class: network.default_class,
        }
    }

    fn compute_weighted_errors(&self, predictions: &[Prediction]) -> f32 {
        let error_rate = 1.0 - self.training_set.compute_accuracy(predictions);
        (error_rate * self.training_set.row_count() as f64) as f32
    }

    /// Updates the weighted errors of `network`.
    fn evaluate_network(&self, network: &mut PrototypeNetwork) {
        let predictions = self.build_rule_set(network).predict(&self.full_batch);
        network.weighted_errors = self.compute_weighted_errors(&predictions);
    }

    /// Steps 2, 5 and 6. Returns the network of the last epoch with the fewest errors.
    fn train_network(&self, mut network: PrototypeNetwork, schedule: Schedule) -> PrototypeNetwork {
        self.evaluate_network(&mut network);
        let mut best = network.clone();
        for epoch in 0..schedule.epoch_count {
            let learning_rate = schedule.initial_learning_rate * (1.0 - epoch as f32 / schedule.epoch_count as f32);
            for batch in &self.mini_batches {
                let predictions = self.build_rule_set(&network).predict(&batch.inputs);
                for (row, (prediction, &label)) in predictions.iter().zip(&batch.labels).enumerate() {
                    let sample_weight = self.training_set.class_weights[usize::from(label)];
                    let row_learning_rate = (learning_rate * sample_weight).min(MAX_LEARNING_RATE);
                    network.apply_update(batch, row, prediction, row_learning_rate);
                }
            }
            self.evaluate_network(&mut network);
            if network.weighted_errors <= best.weighted_errors {
                best = network.clone();
            }
        }
        best
    }

    /// Step 1. Keeps the width of `cluster` if no width reaches [`MIN_CLUSTER_COVERAGE`].
    fn init_prototype(&self, cluster: &Cluster, shape: Shape) -> Prototype {
        let min_covered_weight = MIN_CLUSTER_COVERAGE * cluster.row_weights.iter().sum::<f32>();
        let mut seed = cluster.seed.clone();
        for _ in 0..MAX_WIDTH_TRIALS {
            let node = seed.to_node(shape, &self.params, &self.training_set);
            let covered_weight: f32 = unpack_lanes(&node.compute_log_activations(&self.full_batch))
                .zip(&cluster.row_weights)
                .filter(|&(log_activation, _)| log_activation > -LN_2)
                .map(|(_, weight)| weight)
                .sum();
            if covered_weight >= min_covered_weight {
                return Prototype::new(shape, seed);
            }
            seed = seed.scale_width(WIDTH_GROWTH_FACTOR);
        }
        Prototype::new(shape, cluster.seed.clone())
    }

    fn find_cluster(&mut self, class: u16, row_losses: &[f32], cluster_count: usize) -> Cluster {
        Cluster::from_losses(
            &self.training_set,
            &self.full_batch,
            class,
            row_losses,
            cluster_count,
            &mut self.rng,
        )
    }

    /// Returns each row's loss for step 4: zero if `rule_set` classifies the row correctly.
    fn compute_row_losses(&self, rule_set: &RuleSet) -> Vec<f32> {
        let labels = self.training_set.labels();
        let min_log_activation = libm::logf(COVERAGE_ACTIVATION_THRESHOLD);
        let mut loss_factors = vec![1.0; labels.len()];
        for node in &rule_set.nodes {
            let log_activations = node.compute_log_activations(&self.full_batch);
            for (row, (log_activation, &label)) in unpack_lanes(&log_activations).zip(labels).enumerate() {
                if label == node.class && log_activation > min_log_activation {
                    loss_factors[row] = COVERED_ROW_LOSS_FACTOR;
                }
            }
        }
        let predictions = rule_set.predict(&self.full_batch);
        self.training_set
            .sample_weights()
            .enumerate()
            .map(|(row, weight)| {
                if predictions[row].class == labels[row] {
                    0.0
                } else {
                    weight * loss_factors[row]
                }
            })
            .collect()
    }

    /// Removes each term or bound of the newest nodes if that adds no errors.
    fn prune_bounds(&self, network: &mut PrototypeNetwork) {
        let node_count = network.prototypes.len();
        let nodes = self.build_rule_set(network).nodes;
        let mut logits: Vec<Vec<F32x4>> = nodes.iter().map(|node| node.compute_logits(&self.full_batch)).collect();
        for prototype_index in node_count.saturating_sub(PRUNED_NODE_COUNT)..node_count {
            let node_index = node_count - 1 - prototype_index;
            for term_index in (0..network.prototypes[prototype_index].seed.profiles.len()).rev() {
                for bounds in [Bounds::Both, Bounds::Lower, Bounds::Upper] {
                    let mut candidate = network.clone();
                    if !candidate.prototypes[prototype_index].remove_bounds(term_index, bounds) {
                        continue;
                    }
                    let rule_set = self.build_rule_set(&candidate);
                    let new_logits = rule_set.nodes[node_index].compute_logits(&self.full_batch);
                    let old_logits = std::mem::replace(&mut logits[node_index], new_logits);
                    let predictions = rule_set.predict_from_logits(&logits, self.full_batch.row_count);
                    candidate.weighted_errors = self.compute_weighted_errors(&predictions);
                    if candidate.weighted_errors <= network.weighted_errors {
                        *network = candidate;
                        break;
                    }
                    logits[node_index] = old_logits;
                }
            }
        }
    }

    /// Removes each node, newest first, if that adds no errors.
    fn prune_nodes(&self, network: &mut PrototypeNetwork) {
        for index in (0..network.prototypes.len()).rev() {
            let mut candidate = network.clone();
            candidate.prototypes.remove(index);
            self.evaluate_network(&mut candidate);
            if candidate.weighted_errors <= network.weighted_errors {
                *network = candidate;
            }
        }
    }
}

impl Optimizer for PaperOptimizer {
    type State = PrototypeNetwork;

    /// Ranks the candidate default classes by training one node for each other class. Restart `i` uses rank `i`.
    fn init_state(&mut self) -> PrototypeNetwork {
        let classes = self.training_set.rank_classes_by_weight();
        let uniform_losses = vec![1.0; self.training_set.row_count()];
        let mut class_prototypes = Vec::new();
        for &class in &classes {
            let cluster = self.find_cluster(class, &uniform_losses, 1);
            class_prototypes.push(self.init_prototype(&cluster, self.params.shapes[0]));
        }
        let mut candidates = Vec::new();
        for &default_class in classes.iter().take(MAX_DEFAULT_CLASS_CANDIDATES) {
            let mut prototypes = class_prototypes.clone();
            prototypes.retain(|prototype| prototype.seed.class != default_class);
            let network = PrototypeNetwork::new(prototypes, default_class);
            candidates.push(self.train_network(network, DEFAULT_CLASS_SCHEDULE));
        }
        sort_by_f64_key(&mut candidates, |candidate| candidate.weighted_errors.into());
        let default_class = candidates[self.restart_index % candidates.len()].default_class;
        let mut network = PrototypeNetwork::new(Vec::new(), default_class);
        self.evaluate_network(&mut network);
        network
    }

    /// Step 4. The first node of a class other than the default class is initialized from the whole class.
    fn select_target(&mut self, network: &PrototypeNetwork) {
        let row_losses = self.compute_row_losses(&self.build_rule_set(network));
        let class = self.training_set.labels()[self.rng.sample_weighted_index(&row_losses)];
        let has_node = network.prototypes.iter().any(|prototype| prototype.seed.class == class);
        let cluster_count = if has_node || class == network.default_class {
            1 + self.rng.sample_uniform_index(MAX_CLUSTERS)
        } else {
            1
        };
        self.target = Some(self.find_cluster(class, &row_losses, cluster_count));
    }

    fn add_node(&mut self, network: &PrototypeNetwork, shape: Shape) -> PrototypeNetwork {
        let mut candidate = network.clone();
        if let Some(cluster) = &self.target {
            candidate.prototypes.push(self.init_prototype(cluster, shape));
        }
        self.train_network(candidate, INSERTION_SCHEDULE)
    }

    fn retrain_and_prune(&mut self, network: PrototypeNetwork) -> PrototypeNetwork {
        let mut network = self.train_network(network, RETRAINING_SCHEDULE);
        self.prune_bounds(&mut network);
        if self.params.node_count.is_none() {
            self.prune_nodes(&mut network);
        }
        network
    }

    /// The paper has no fine-tuning step.
    fn fine_tune(&mut self, network: PrototypeNetwork) -> PrototypeNetwork {
        network
    }

    fn count_nodes(&self, network: &PrototypeNetwork) -> usize {
        network.prototypes.len()
    }

    fn compute_cost(&self, network: &PrototypeNetwork) -> f32 {
        let param_counts = network
            .prototypes
            .iter()
            .map(|prototype| prototype.count_params(self.params.rotate));
        network.weighted_errors + PARAM_COST * param_counts.sum::<usize>() as f32
    }

    /// Also rounds the thresholds of rectangles, without changing which training rows they cover.
    fn to_rule_set(&self, network: &PrototypeNetwork) -> RuleSet {
        let row_count = self.full_batch.row_count;
        let all_rows = bitset_from_range(row_count, 0..row_count);
        let gains = vec![1.0; row_count];
        // No gain is significant at this threshold, and its product with a standard error stays finite.
        let z_threshold = f32::MAX.sqrt();
        let mut rule_set = self.build_rule_set(network);
        for node in rule_set
            .nodes
            .iter_mut()
            .filter(|node| node.shape == Shape::Rectangular)
        {
            refine_thresholds(node, &self.full_batch, &all_rows, &gains, z_threshold);
        }
        rule_set
    }
}
