//! Initialization and first training of new nodes.

use std::cell::Cell;

use super::objective::{FixedLogits, LabeledBatch};
use super::regularization::{CONDITION_COST, NODE_COST, compute_complexity_cost, compute_penalty};
use super::state::{Candidate, GradientOptimizer, ImportanceSample, InsertionTarget};
use super::training::{TrainingStage, train_nodes};
use crate::math::StoppingCriteria;
use crate::math::simd::{F32x4, exp, splat, unpack_lanes};
use crate::math::{gather, sort_by_f64_key};
use crate::rules::model::{Node, RuleSet, Shape};
use crate::rules::train::boxes::{RuleObjective, bitset_from_fn, convert_to_terms, refine_thresholds};
use crate::rules::train::node_seed::{Cluster, NodeSeed};

/// Folds in the cross-validation of the initial nodes.
const FOLD_COUNT: usize = 4;
/// Row counts for which the initial nodes are cross-validated: at least 5 rows per fold, and few enough to overfit.
const CV_ROW_COUNTS: std::ops::Range<usize> = 5 * FOLD_COUNT..1500;
/// Objective evaluations per fold.
const CV_EVALUATIONS: usize = 80;
/// Weight of the cross-validation correction. Below 1, because that estimate is noisy too.
const CV_CORRECTION_WEIGHT: f32 = 0.7;

/// Lower bound on a row's contribution to the loss of its class, so that an empty class is never selected.
const MIN_ROW_LOSS: f32 = 1e-9;
/// Existing nodes that are retrained together with a new node.
const NEIGHBOR_COUNT: usize = 2;
/// A row's inclusion probability in the importance sample is this value plus `IMPORTANCE_FACTOR * sqrt(importance)`.
const MIN_INCLUSION_PROBABILITY: f32 = 0.04;
/// See [`MIN_INCLUSION_PROBABILITY`].
const IMPORTANCE_FACTOR: f32 = 1.5;
/// Objective evaluations of a new node on the importance sample.
const IMPORTANCE_SAMPLE_EVALUATIONS: usize = 30;
/// Compute budget for training a new node on all rows, in rows × terms × evaluations.
const INSERTION_BUDGET: usize = 3_000_000;
/// Lower bound on the evaluations from [`INSERTION_BUDGET`].
const MIN_INSERTION_EVALUATIONS: usize = 12;
/// Upper bound on the evaluations from [`INSERTION_BUDGET`].
const MAX_INSERTION_EVALUATIONS: usize = 50;

/// Log-weight of a smooth node in the first round.
const INITIAL_SMOOTH_LOG_WEIGHT: f32 = 2.0;
/// Margin by which a new rectangle's log-weight exceeds the existing logits.
const RECTANGLE_LOG_WEIGHT_MARGIN: f32 = 3.0;
/// Log-weight of a rectangle without conditions. It disables the node, so that any other candidate is preferred.
const DISABLED_LOG_WEIGHT: f32 = -30.0;
/// Margin by which a new node's median logit on its cluster is below the existing logits.
const INITIAL_LOGIT_MARGIN: f32 = 0.5;
/// Lower bound on the log-activations in that median.
const MIN_LOG_ACTIVATION: f32 = -8.0;
/// Weight in the cluster above which a row counts in that median.
const MIN_CLUSTER_ROW_WEIGHT: f32 = 0.05;
/// Width factor of a new node on a large training set, where a cluster's estimated width is more precise.
const LARGE_SET_WIDTH_FACTOR: f32 = 0.7;
/// Absolute gain above which a row counts in the search for a rectangle.
const MIN_ROW_GAIN: f32 = 0.01;
/// Multiplier of positive gains in the warm start of that search.
const WARM_START_GAIN_FACTOR: f32 = 3.0;

impl GradientOptimizer {
    /// Node count up to which each shape also extends its own initial candidate.
    pub(super) const MAX_NODES_TO_EXTEND_INITIAL: usize = 2;

    /// Returns an untrained node of `shape` for each class except `default_class`, up to the fixed node count.
    pub(super) fn create_initial_nodes(&self, default_class: u16, shape: Shape) -> Vec<Node> {
        let seeds = self.class_seeds.iter().filter(|seed| seed.class != default_class);
        let seeds = seeds.take(self.params.node_count.unwrap_or(usize::MAX));
        if shape != Shape::Rectangular {
            return seeds.map(|seed| self.create_smooth_node(seed, shape)).collect();
        }
        let mut logits = self.full_batch.compute_default_logits(default_class);
        let mut nodes = Vec::new();
        for seed in seeds {
            let node = self.fit_rectangle(seed.class, RECTANGLE_LOG_WEIGHT_MARGIN, &logits);
            let node_logits = node.compute_logits(&self.full_batch.inputs);
            self.full_batch.add_node_logits(&mut logits, node.class, &node_logits);
            nodes.push(node);
        }
        nodes
    }

    /// Trains the initial nodes of `shape`. A small training set rarely gets more nodes, and its training loss is an
    /// unreliable criterion for the shape and the default class, so cross-validation corrects the cost.
    pub(super) fn fit_initial_candidate(&self, default_class: u16, shape: Shape) -> Candidate {
        let untrained = RuleSet {
            nodes: self.create_initial_nodes(default_class, shape),
            default_class,
        };
        // A candidate that will be extended must be trained fully, even if another shape has a lower cost.
        let target_cost = if untrained.nodes.len() > Self::MAX_NODES_TO_EXTEND_INITIAL {
            let costs = self
                .initial_candidates
                .iter()
                .map(|(_, candidate)| candidate.compute_cost());
            costs.fold(f32::INFINITY, f32::min)
        } else {
            f32::INFINITY
        };
        let candidate = Candidate {
            rule_set: untrained.clone(),
            loss: 0.0,
            cv_correction: 0.0,
        };
        let mut candidate = self.retrain_network(candidate, TrainingStage::Initial { target_cost });
        if CV_ROW_COUNTS.contains(&self.training_set.row_count()) && shape != Shape::Rectangular {
            let cv_loss: f32 = (0..FOLD_COUNT)
                .map(|fold| self.compute_fold_loss(untrained.clone(), fold))
                .sum();
            let cv_cost = cv_loss + NODE_COST * untrained.nodes.len() as f32;
            candidate.cv_correction = CV_CORRECTION_WEIGHT * (cv_cost - candidate.compute_cost());
        }
        candidate
    }

    /// Trains `rule_set` on the rows outside `fold`, and returns its loss on the rows in `fold`.
    fn compute_fold_loss(&self, mut rule_set: RuleSet, fold: usize) -> f32 {
        let (test_rows, training_rows): (Vec<usize>, Vec<usize>) =
            (0..self.training_set.row_count()).partition(|row| row % FOLD_COUNT == fold);
        let training_batch = LabeledBatch::new(&self.training_set, &training_rows);
        let default_logits = training_batch.compute_default_logits(rule_set.default_class);
        let criteria = StoppingCriteria::from_max_evaluations(CV_EVALUATIONS);
        train_nodes(&training_batch, &mut rule_set.nodes, &default_logits, criteria);

        let test_batch = LabeledBatch::new(&self.training_set, &test_rows);
        let node_logits = test_batch.compute_node_logits(&rule_set.nodes);
        let logits = test_batch.combine_logits(&rule_set, &node_logits, 0..node_logits.len());
        // The batch is weighted to represent all folds.
        test_batch.compute_total_loss(&logits) / FOLD_COUNT as f32
    }

    /// Splits a class into `cluster_count` clusters and targets the one with the highest loss under `rule_set`.
    /// `select_class` returns that class, given the total loss of each class.
    pub(super) fn create_target(
        &mut self,
        rule_set: &RuleSet,
        cluster_count: usize,
        select_class: impl FnOnce(&[f32]) -> usize,
    ) -> InsertionTarget {
        let batch = &self.full_batch;
        let node_logits = batch.compute_node_logits(&rule_set.nodes);
        let network_logits = batch.combine_logits(rule_set, &node_logits, 0..node_logits.len());
        let row_losses: Vec<f32> = unpack_lanes(&batch.compute_row_losses(&network_logits)).collect();
        let mut class_losses = vec![0.0; self.training_set.class_count()];
        for (&label, loss) in self.training_set.labels().iter().zip(&row_losses) {
            class_losses[usize::from(label)] += loss.max(MIN_ROW_LOSS);
        }
        let class = select_class(&class_losses) as u16;
        let cluster = Cluster::from_losses(
            &self.training_set,
            &batch.inputs,
            class,
            &row_losses,
            cluster_count,
            &mut self.rng,
        );

        let ranking = rank_nodes_by_vote(&node_logits, &network_logits, &cluster);
        let (neighbor_indices, frozen_indices) = ranking.split_at(ranking.len().min(NEIGHBOR_COUNT));
        let frozen_penalties = frozen_indices
            .iter()
            .map(|&index| compute_penalty(&rule_set.nodes[index], |_, _| {}));
        let mut target = InsertionTarget {
            cluster,
            network_logits,
            neighbor_indices: neighbor_indices.to_vec(),
            frozen_logits: batch.combine_logits(rule_set, &node_logits, frozen_indices.iter().copied()),
            frozen_penalty: frozen_penalties.sum(),
            importance_sample: None,
        };
        if self.uses_mini_batches() {
            target.importance_sample = Some(self.draw_importance_sample(&target, &node_logits));
        }
        target
    }

    /// Estimates the magnitude of each row's gradient for a new node at `target` and for its neighbors.
    fn compute_row_importances(&self, target: &InsertionTarget, node_logits: &[Vec<F32x4>]) -> Vec<F32x4> {
        let new_node_logits = self
            .create_node(target, Shape::Gaussian)
            .compute_logits(&self.full_batch.inputs);
        let max_logits = target.network_logits.compute_max_logits();
        let mut importances = target.network_logits.compute_error_probabilities();
        for (chunk_index, (importance, &max_logit)) in importances.iter_mut().zip(&max_logits).enumerate() {
            let error_probability = *importance;
            let mut neighbor_votes = F32x4::ZERO;
            for &node_index in &target.neighbor_indices {
                neighbor_votes += exp(node_logits[node_index][chunk_index] - max_logit);
            }
            let new_node_vote = exp(new_node_logits[chunk_index] - max_logit);
            let class_mask = self
                .full_batch
                .compute_class_mask(chunk_index, target.cluster.seed.class);
            *importance = class_mask.select(
                error_probability,
                new_node_vote + error_probability.fast_min(neighbor_votes),
            );
        }
        importances
    }

    /// Samples rows systematically, with inclusion probabilities that increase with importance and inverse weights.
    fn draw_importance_sample(&mut self, target: &InsertionTarget, node_logits: &[Vec<F32x4>]) -> ImportanceSample {
        let importances = self.compute_row_importances(target, node_logits);
        let mut rows = Vec::new();
        let mut weights = Vec::new();
        let mut cumulative_probability = self.rng.sample_uniform() as f32;
        for (row, importance) in unpack_lanes(&importances)
            .take(self.training_set.row_count())
            .enumerate()
        {
            let probability = (MIN_INCLUSION_PROBABILITY + IMPORTANCE_FACTOR * importance.sqrt()).min(1.0);
            cumulative_probability += probability;
            if cumulative_probability >= 1.0 {
                cumulative_probability -= 1.0;
                rows.push(row);
                weights.push(1.0 / probability);
            }
        }
        ImportanceSample {
            batch: LabeledBatch::with_weights(&self.training_set, &rows, weights),
            frozen_logits: target.frozen_logits.select_rows(&rows),
            best_cost: Cell::new(f32::INFINITY),
        }
    }

    /// Returns `baseline` with a new node of `shape` at `target`, briefly trained together with its neighbors.
    pub(super) fn insert_node(&self, baseline: &Candidate, target: &InsertionTarget, shape: Shape) -> Candidate {
        let mut trainable_nodes = gather(&baseline.rule_set.nodes, &target.neighbor_indices);
        trainable_nodes.push(self.create_node(target, shape));
        let max_evaluations = if let Some(sample) = &target.importance_sample {
            let best_cost = sample.best_cost.get();
            let criteria = self.create_stopping_criteria(IMPORTANCE_SAMPLE_EVALUATIONS, best_cost, &trainable_nodes);
            let loss = train_nodes(&sample.batch, &mut trainable_nodes, &sample.frozen_logits, criteria);
            let cost = loss + trainable_nodes.iter().map(compute_complexity_cost).sum::<f32>();
            sample.best_cost.set(cost.min(best_cost));
            // One evaluation computes the loss on all rows without changing the nodes.
            1
        } else {
            let affordable_evaluations = INSERTION_BUDGET / self.estimate_evaluation_work(&trainable_nodes);
            affordable_evaluations.clamp(MIN_INSERTION_EVALUATIONS, MAX_INSERTION_EVALUATIONS)
        };
        let criteria = StoppingCriteria::from_max_evaluations(max_evaluations);
        let loss = train_nodes(&self.full_batch, &mut trainable_nodes, &target.frozen_logits, criteria);

        let mut candidate = baseline.clone();
        candidate.loss = loss + target.frozen_penalty;
        let nodes = &mut candidate.rule_set.nodes;
        nodes.extend(trainable_nodes.drain(target.neighbor_indices.len()..));
        for (&index, neighbor) in target.neighbor_indices.iter().zip(trainable_nodes) {
            nodes[index] = neighbor;
        }
        candidate
    }

    /// Returns an untrained node of `shape` for the cluster of `target`.
    fn create_node(&self, target: &InsertionTarget, shape: Shape) -> Node {
        let inputs = &self.full_batch.inputs;
        let seed = &target.cluster.seed;
        if shape == Shape::Rectangular {
            let log_activations = vec![F32x4::ZERO; inputs.chunk_count()];
            let log_weight = RECTANGLE_LOG_WEIGHT_MARGIN + compute_initial_log_weight(target, &log_activations);
            return self.fit_rectangle(seed.class, log_weight, &target.network_logits);
        }
        let width_factor = if self.uses_mini_batches() {
            LARGE_SET_WIDTH_FACTOR
        } else {
            1.0
        };
        let mut node = self.create_smooth_node(&seed.clone().scale_width(width_factor), shape);
        node.log_weight = compute_initial_log_weight(target, &node.compute_log_activations(inputs));
        node
    }

    fn create_smooth_node(&self, seed: &NodeSeed, shape: Shape) -> Node {
        let width_factor = match shape.transfer_function(self.params.rotate) {
            Some(transfer_function) => transfer_function.compute_width_factor(seed.profiles.len() as f32),
            None => 1.0,
        };
        let mut node = seed
            .clone()
            .scale_width(width_factor)
            .to_node(shape, &self.params, &self.training_set);
        node.log_weight = INITIAL_SMOOTH_LOG_WEIGHT;
        node
    }

    /// Fits the conditions of a rectangle with `class` and `log_weight` to reduce the loss of `fixed_logits`.
    fn fit_rectangle(&self, class: u16, log_weight: f32, fixed_logits: &FixedLogits) -> Node {
        let binned = self
            .binned
            .as_ref()
            .expect("`binned` must be set when `shapes` contains `Rectangular`");
        let batch = &self.full_batch;
        let mut covered_logits = fixed_logits.clone();
        batch.add_node_logits(
            &mut covered_logits,
            class,
            &vec![splat(log_weight); batch.inputs.chunk_count()],
        );
        let gains: Vec<f32> = unpack_lanes(&batch.compute_row_losses(fixed_logits))
            .zip(unpack_lanes(&batch.compute_row_losses(&covered_logits)))
            .map(|(uncovered_loss, covered_loss)| uncovered_loss - covered_loss)
            .collect();
        let affected_rows = bitset_from_fn(binned.row_count, |row| gains[row].abs() > MIN_ROW_GAIN);

        let mut conditions = Vec::new();
        let objective = RuleObjective::new(binned, &affected_rows, &gains, CONDITION_COST);
        objective.fit_with_warm_start(&mut conditions, WARM_START_GAIN_FACTOR);
        let mut node = Node::from_crisp_terms(class, convert_to_terms(binned, &conditions));
        refine_thresholds(&mut node, &batch.inputs, &affected_rows, &gains, 0.0);
        node.log_weight = if node.terms.is_empty() {
            DISABLED_LOG_WEIGHT
        } else {
            log_weight
        };
        node
    }
}

/// Returns the node indices in descending order of their total relative vote on `cluster`.
fn rank_nodes_by_vote(node_logits: &[Vec<F32x4>], network_logits: &FixedLogits, cluster: &Cluster) -> Vec<usize> {
    let max_logits = network_logits.compute_max_logits();
    let mut total_votes: Vec<f32> = Vec::new();
    for logits in node_logits {
        let votes = Vec::from_iter(
            logits
                .iter()
                .zip(&max_logits)
                .map(|(&logit, &max_logit)| exp(logit - max_logit)),
        );
        total_votes.push(
            unpack_lanes(&votes)
                .zip(&cluster.row_weights)
                .map(|(vote, weight)| vote * weight)
                .sum(),
        );
    }
    let mut ranking = Vec::from_iter(0..node_logits.len());
    sort_by_f64_key(&mut ranking, |&index| -f64::from(total_votes[index]));
    ranking
}

/// Returns the log-weight at which a node with `log_activations` about matches the existing logits on the cluster of
/// `target`. With a lower weight its gradient vanishes; with a higher weight, training disables the node.
fn compute_initial_log_weight(target: &InsertionTarget, log_activations: &[F32x4]) -> f32 {
    let mut differences: Vec<f32> = unpack_lanes(&target.network_logits.compute_max_logits())
        .zip(unpack_lanes(log_activations))
        .zip(&target.cluster.row_weights)
        .filter(|&(_, &weight)| weight > MIN_CLUSTER_ROW_WEIGHT)
        .map(|((max_logit, log_activation), _)| max_logit - log_activation.max(MIN_LOG_ACTIVATION))
        .collect();
    sort_by_f64_key(&mut differences, |&difference| difference.into());
    differences
        .get(differences.len() / 2)
        .map_or(0.0, |median| median - INITIAL_LOGIT_MARGIN)
}
