//! Combines nodes into a classifier. Each node votes `exp(log_weight) × activation` for its class, ELSE votes 1 for the
//! default class, and the class with the largest sum is predicted.

use serde::{Deserialize, Serialize};

use super::inputs::{Input, InputBatch, LANE_COUNT};
use super::node::Node;
use super::shape::Shape;
use crate::dataset::ColumnData;
use crate::math::simd::{F32x4, exp, splat};
use crate::math::{argmax, find_true_indices, gather};

/// Difference in `log_weight` between consecutive rules of a decision list. It makes a rule's vote exceed the sum of
/// all later votes, so the first matching rule determines the class.
const DECISION_LIST_LOG_WEIGHT_STEP: f32 = 2.0;
/// Number of rows that are predicted at once. Bounds the memory for the nodes' logits.
pub(super) const PREDICTION_BATCH_SIZE: usize = 4096;
/// A prediction with a lower probability is low-confidence.
const CONFIDENCE_THRESHOLD: f32 = 0.6;

/// Nodes and a default class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleSet {
    /// The nodes. Crisp rules are in evaluation order.
    pub nodes: Vec<Node>,
    /// Index of the ELSE class.
    pub default_class: u16,
}

/// A network's output for one row.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prediction {
    /// Index of the predicted class.
    pub class: u16,
    /// Index of the node with the largest vote for `class`. An index equal to the node count denotes ELSE.
    pub node: u16,
    /// The estimated probability of `class`.
    pub probability: f32,
}

impl Prediction {
    /// Whether `probability` is below the confidence threshold.
    pub fn is_low_confidence(&self) -> bool {
        self.probability < CONFIDENCE_THRESHOLD
    }
}

/// The votes for one class on one SIMD chunk of rows.
#[derive(Clone, Copy)]
struct ClassVotes {
    sum: F32x4,
    max_logit: F32x4,
    /// Index of the node with `max_logit`.
    best_node: F32x4,
}

impl RuleSet {
    /// Weights crisp `nodes` so that the first one that matches a row determines its class.
    pub(crate) fn from_decision_list(mut nodes: Vec<Node>, default_class: u16) -> Self {
        for (node, priority) in nodes.iter_mut().rev().zip(1_u16..) {
            node.log_weight = DECISION_LIST_LOG_WEIGHT_STEP * f32::from(priority);
        }
        Self { nodes, default_class }
    }

    /// Removes the nodes that decide no row of `batch`.
    pub(crate) fn remove_idle_nodes(&mut self, batch: &InputBatch) {
        let mut is_deciding = vec![false; self.nodes.len() + 1];
        for prediction in self.predict(batch) {
            is_deciding[usize::from(prediction.node)] = true;
        }
        self.nodes = gather(&self.nodes, &find_true_indices(is_deciding.drain(..self.nodes.len())));
    }

    /// Whether every node is rectangular.
    pub fn is_crisp(&self) -> bool {
        self.nodes.iter().all(|node| node.shape == Shape::Rectangular)
    }

    /// The total number of terms in all nodes.
    pub fn term_count(&self) -> usize {
        self.nodes.iter().map(|node| node.terms.len()).sum()
    }

    /// The class of the node at `node_index`, or the default class if the index is past the last node.
    pub fn node_class(&self, node_index: usize) -> u16 {
        self.nodes.get(node_index).map_or(self.default_class, |node| node.class)
    }

    /// Whether any node has a term for the input at `input_index`.
    pub fn uses_input(&self, input_index: usize) -> bool {
        self.nodes.iter().any(|node| node.uses_input(input_index))
    }

    /// Returns [`Self::uses_input`] for each of `input_count` inputs.
    pub(super) fn to_input_mask(&self, input_count: usize) -> Vec<bool> {
        (0..input_count).map(|index| self.uses_input(index)).collect()
    }

    /// Predicts `rows` of `columns`, which has one column for each of `inputs`.
    pub fn predict_rows(&self, inputs: &[Input], columns: &[&ColumnData], rows: &[usize]) -> Vec<Prediction> {
        let is_input_used = self.to_input_mask(inputs.len());
        rows.chunks(PREDICTION_BATCH_SIZE)
            .map(|batch_rows| InputBatch::from_used_inputs(inputs, columns, batch_rows, |index| is_input_used[index]))
            .flat_map(|batch| self.predict(&batch))
            .collect()
    }

    pub(crate) fn predict(&self, batch: &InputBatch) -> Vec<Prediction> {
        let node_logits: Vec<Vec<F32x4>> = self.nodes.iter().map(|node| node.compute_logits(batch)).collect();
        self.predict_from_logits(&node_logits, batch.row_count)
    }

    /// Predicts `row_count` rows from each node's logits. A probability is the class's fraction of the votes.
    pub(crate) fn predict_from_logits(&self, node_logits: &[Vec<F32x4>], row_count: usize) -> Vec<Prediction> {
        let max_class = self
            .nodes
            .iter()
            .map(|node| node.class)
            .fold(self.default_class, u16::max);
        let initial_votes = ClassVotes {
            sum: F32x4::ZERO,
            max_logit: splat(f32::MIN),
            best_node: F32x4::ZERO,
        };
        let mut class_votes = vec![initial_votes; usize::from(max_class) + 1];
        let mut predictions = Vec::with_capacity(row_count.next_multiple_of(LANE_COUNT));
        for chunk_index in 0..row_count.div_ceil(LANE_COUNT) {
            // ELSE follows the nodes, with logit 0.
            let logits = node_logits
                .iter()
                .map(|logits| logits[chunk_index])
                .chain([F32x4::ZERO]);
            let max_logit = logits.clone().fold(F32x4::ZERO, F32x4::fast_max);
            class_votes.fill(initial_votes);
            for (node_index, logit) in logits.enumerate() {
                let votes = &mut class_votes[usize::from(self.node_class(node_index))];
                votes.sum += exp(logit - max_logit);
                votes.best_node = logit
                    .simd_gt(votes.max_logit)
                    .select(splat(node_index as f32), votes.best_node);
                votes.max_logit = votes.max_logit.fast_max(logit);
            }
            let total = class_votes.iter().fold(F32x4::ZERO, |total, votes| total + votes.sum);
            predictions.extend((0..LANE_COUNT).map(|lane| {
                let class = argmax(class_votes.iter().map(|votes| votes.sum.as_array()[lane]));
                let votes = &class_votes[class];
                Prediction {
                    class: class as u16,
                    node: votes.best_node.as_array()[lane] as u16,
                    probability: votes.sum.as_array()[lane] / total.as_array()[lane],
                }
            }));
        }
        predictions.truncate(row_count);
        predictions
    }
}
