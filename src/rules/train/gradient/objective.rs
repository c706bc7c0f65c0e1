//! The training loss of smooth nodes: the negative log-likelihood of the labels plus a regularization penalty. A node's
//! vote is the exponential of its logit, and a class's probability is its fraction of all votes.

use super::regularization::compute_penalty;
use crate::math::Evaluation;
use crate::math::simd::{F32x4, exp, horizontal_sum, ln, pack_lanes, sigmoid, splat, unpack_lanes};
use crate::rules::model::{ForwardCache, InputBatch, LOG_ZERO, Node, RuleSet};
use crate::rules::train::lanes::get_lane;
use crate::rules::train::training_set::TrainingSet;

/// Each label's probability is at least this value divided by the class count. Bounds the loss of a mislabeled row.
const LABEL_SMOOTHING: f32 = 0.02;

/// For a chunk of rows, one value for each row's own class and one for all other classes.
#[derive(Clone, Copy)]
struct OneVsRest {
    label_logits: F32x4,
    other_class_logits: F32x4,
}

/// The logarithms of the vote totals of the default rule and of nodes that are not being trained.
#[derive(Clone)]
pub(super) struct FixedLogits(Vec<OneVsRest>);

impl FixedLogits {
    /// Returns the greater of the two logits of each row.
    pub fn compute_max_logits(&self) -> Vec<F32x4> {
        self.0
            .iter()
            .map(|logits| logits.label_logits.fast_max(logits.other_class_logits))
            .collect()
    }

    /// Returns each row's total probability of the classes other than its label.
    pub fn compute_error_probabilities(&self) -> Vec<F32x4> {
        self.0
            .iter()
            .map(|logits| sigmoid(logits.other_class_logits - logits.label_logits))
            .collect()
    }

    pub fn select_rows(&self, rows: &[usize]) -> Self {
        let label_logits = self.gather_lanes(rows, |logits| logits.label_logits);
        let other_class_logits = self.gather_lanes(rows, |logits| logits.other_class_logits);
        Self(
            label_logits
                .into_iter()
                .zip(other_class_logits)
                .map(|(label_logits, other_class_logits)| OneVsRest {
                    label_logits,
                    other_class_logits,
                })
                .collect(),
        )
    }

    fn gather_lanes(&self, rows: &[usize], get_field: impl Fn(&OneVsRest) -> F32x4) -> Vec<F32x4> {
        let chunks: Vec<F32x4> = self.0.iter().map(get_field).collect();
        pack_lanes(rows.iter().map(|&row| get_lane(&chunks, row)), 0.0)
    }
}

/// Rows with their labels and sample weights, in SIMD chunks. Padding lanes have zero weight.
pub(super) struct LabeledBatch {
    pub inputs: InputBatch,
    labels: Vec<F32x4>,
    sample_weights: Vec<F32x4>,
    /// Lower bound on the probability of a label.
    min_probability: f32,
}

impl LabeledBatch {
    /// Selects `rows`, weighted so that their loss estimates the loss of the whole `training_set`.
    pub fn new(training_set: &TrainingSet, rows: &[usize]) -> Self {
        let weight = training_set.row_count() as f32 / rows.len() as f32;
        Self::with_weights(training_set, rows, std::iter::repeat(weight))
    }

    /// Selects `rows`. Each row's sample weight is its item of `weights` times its class weight.
    pub fn with_weights(training_set: &TrainingSet, rows: &[usize], weights: impl IntoIterator<Item = f32>) -> Self {
        let labels = rows.iter().map(|&row| training_set.labels()[row]);
        let sample_weights = labels
            .clone()
            .zip(weights)
            .map(|(label, weight)| weight * training_set.class_weights[usize::from(label)]);
        Self {
            inputs: training_set.to_batch(rows),
            labels: pack_lanes(labels.map(f32::from), 0.0),
            sample_weights: pack_lanes(sample_weights, 0.0),
            min_probability: LABEL_SMOOTHING / training_set.class_count() as f32,
        }
    }

    /// Returns the mask of the rows in chunk `chunk_index` whose label is `class`.
    #[inline]
    pub fn compute_class_mask(&self, chunk_index: usize, class: u16) -> F32x4 {
        self.labels[chunk_index].simd_eq(splat(class.into()))
    }

    /// Returns the logits of a network that has only the default rule.
    pub fn compute_default_logits(&self, default_class: u16) -> FixedLogits {
        let logits = (0..self.labels.len()).map(|chunk_index| {
            let class_mask = self.compute_class_mask(chunk_index, default_class);
            OneVsRest {
                label_logits: class_mask.select(F32x4::ZERO, splat(LOG_ZERO)),
                other_class_logits: class_mask.select(splat(LOG_ZERO), F32x4::ZERO),
            }
        });
        FixedLogits(logits.collect())
    }

    /// Returns the logits of each of `nodes` on each row.
    pub fn compute_node_logits(&self, nodes: &[Node]) -> Vec<Vec<F32x4>> {
        nodes.iter().map(|node| node.compute_logits(&self.inputs)).collect()
    }

    /// Returns the logits of the default rule and the nodes at `node_indices`. `node_logits` covers all nodes.
    pub fn combine_logits(
        &self,
        rule_set: &RuleSet,
        node_logits: &[Vec<F32x4>],
        node_indices: impl IntoIterator<Item = usize>,
    ) -> FixedLogits {
        let mut logits = self.compute_default_logits(rule_set.default_class);
        for index in node_indices {
            self.add_node_logits(&mut logits, rule_set.nodes[index].class, &node_logits[index]);
        }
        logits
    }

    /// Adds the votes of a node for `class` to `fixed_logits`, by log-sum-exp.
    pub fn add_node_logits(&self, fixed_logits: &mut FixedLogits, class: u16, node_logits: &[F32x4]) {
        for (chunk_index, (logits, &node_logit)) in fixed_logits.0.iter_mut().zip(node_logits).enumerate() {
            let class_mask = self.compute_class_mask(chunk_index, class);
            let old_logit = class_mask.select(logits.label_logits, logits.other_class_logits);
            let new_logit = old_logit.fast_max(node_logit) + ln(exp(-(old_logit - node_logit).abs()) + 1.0);
            logits.label_logits = class_mask.select(new_logit, logits.label_logits);
            logits.other_class_logits = class_mask.select(logits.other_class_logits, new_logit);
        }
    }

    /// Returns each row's weighted negative log-likelihood.
    pub fn compute_row_losses(&self, fixed_logits: &FixedLogits) -> Vec<F32x4> {
        fixed_logits
            .0
            .iter()
            .zip(&self.sample_weights)
            .map(|(logits, &weight)| {
                -weight * ln(self.smooth_probability(sigmoid(logits.label_logits - logits.other_class_logits)))
            })
            .collect()
    }

    pub fn compute_total_loss(&self, fixed_logits: &FixedLogits) -> f32 {
        unpack_lanes(&self.compute_row_losses(fixed_logits)).sum()
    }

    /// Returns the votes of `node`, divided by the exponential of `max_logits`, and adds them to `vote_sums`.
    #[inline(never)]
    fn accumulate_votes(
        &self,
        node: &Node,
        log_activations: &[F32x4],
        max_logits: &[F32x4],
        vote_sums: &mut [OneVsRest],
    ) -> Vec<F32x4> {
        let log_weight = splat(node.log_weight);
        let class = splat(node.class.into());
        let votes: Vec<F32x4> = log_activations
            .iter()
            .zip(max_logits)
            .map(|(&log_activation, &max_logit)| exp(log_activation + log_weight - max_logit))
            .collect();
        for ((sums, &vote), label) in vote_sums.iter_mut().zip(&votes).zip(&self.labels) {
            let own_vote = vote & label.simd_eq(class);
            sums.label_logits += own_vote;
            sums.other_class_logits += vote - own_vote;
        }
        votes
    }

    /// Returns the negative log-likelihood, and replaces `vote_sums` with its gradient with respect to them.
    #[inline]
    fn backprop_loss(&self, vote_sums: &mut [OneVsRest]) -> f32 {
        let mut loss = F32x4::ZERO;
        for (sums, &weight) in vote_sums.iter_mut().zip(&self.sample_weights) {
            let inverse_total = F32x4::ONE / (sums.label_logits + sums.other_class_logits);
            let own_probability = sums.label_logits * inverse_total;
            let rest_probability = sums.other_class_logits * inverse_total;
            let likelihood = self.smooth_probability(own_probability);
            loss -= weight * ln(likelihood);
            let scale = weight * (1.0 - self.min_probability) * inverse_total / likelihood;
            sums.label_logits = -scale * rest_probability;
            sums.other_class_logits = scale * own_probability;
        }
        horizontal_sum(loss)
    }

    /// Replaces the `votes` of `node` with the gradient with respect to its logits. Returns their sum, which is the
    /// derivative with respect to the log-weight.
    #[inline(never)]
    fn backprop_votes(&self, node: &Node, vote_gradients: &[OneVsRest], votes: &mut [F32x4]) -> f32 {
        let class = splat(node.class.into());
        let mut sum = F32x4::ZERO;
        for ((vote, gradient), label) in votes.iter_mut().zip(vote_gradients).zip(&self.labels) {
            *vote *= label
                .simd_eq(class)
                .select(gradient.label_logits, gradient.other_class_logits);
            sum += *vote;
        }
        horizontal_sum(sum)
    }

    #[inline(always)]
    fn smooth_probability(&self, probability: F32x4) -> F32x4 {
        probability * (1.0 - self.min_probability) + self.min_probability
    }
}

/// The loss as a function of the trainable nodes, with the logits of all other nodes fixed.
pub(super) struct Objective<'a> {
    batch: &'a LabeledBatch,
    fixed_logits: &'a FixedLogits,
    /// The log-activations of each rectangular node, which training does not change; empty for a smooth node.
    crisp_log_activations: Vec<Vec<F32x4>>,
}

impl<'a> Objective<'a> {
    pub fn new(batch: &'a LabeledBatch, fixed_logits: &'a FixedLogits, nodes: &[Node]) -> Self {
        let crisp_log_activations = nodes.iter().map(|node| match node.transfer_function() {
            Some(_) => Vec::new(),
            None => node.compute_log_activations(&batch.inputs),
        });
        Self {
            batch,
            fixed_logits,
            crisp_log_activations: crisp_log_activations.collect(),
        }
    }

    /// Returns the loss, including the penalty of `nodes`, and its gradient.
    pub fn evaluate(&self, nodes: &[Node]) -> Evaluation {
        let batch = self.batch;
        let caches: Vec<Option<ForwardCache>> = nodes
            .iter()
            .map(|node| Some(node.transfer_function()?.forward(node, &batch.inputs)))
            .collect();
        let get_log_activations = |index: usize| match &caches[index] {
            Some(cache) => &cache.log_activations,
            None => &self.crisp_log_activations[index],
        };

        // Subtracting each row's maximum logit keeps the exponentials finite.
        let mut max_logits = self.fixed_logits.compute_max_logits();
        for (index, node) in nodes.iter().enumerate() {
            update_max_logits(&mut max_logits, get_log_activations(index), node.log_weight);
        }
        let mut vote_sums: Vec<OneVsRest> = self
            .fixed_logits
            .0
            .iter()
            .zip(&max_logits)
            .map(|(logits, &max_logit)| OneVsRest {
                label_logits: exp(logits.label_logits - max_logit),
                other_class_logits: exp(logits.other_class_logits - max_logit),
            })
            .collect();
        let mut node_votes = Vec::with_capacity(nodes.len());
        for (index, node) in nodes.iter().enumerate() {
            node_votes.push(batch.accumulate_votes(node, get_log_activations(index), &max_logits, &mut vote_sums));
        }

        let mut loss = batch.backprop_loss(&mut vote_sums);
        let vote_gradients = vote_sums;
        let mut gradient = Vec::new();
        for ((node, cache), mut votes) in nodes.iter().zip(&caches).zip(node_votes) {
            let node_offset = gradient.len();
            gradient.push(batch.backprop_votes(node, &vote_gradients, &mut votes));
            let logit_gradients = votes;
            if let Some(transfer_function) = node.transfer_function()
                && let Some(cache) = cache
            {
                transfer_function.backward(node, &batch.inputs, cache, &logit_gradients, &mut gradient);
            }
            loss += compute_penalty(node, |index, derivative| gradient[node_offset + index] += derivative);
        }
        Evaluation { loss, gradient }
    }
}

#[inline(never)]
fn update_max_logits(max_logits: &mut [F32x4], log_activations: &[F32x4], log_weight: f32) {
    for (max_logit, &log_activation) in max_logits.iter_mut().zip(log_activations) {
        *max_logit = max_logit.fast_max(log_activation + log_weight);
    }
}
