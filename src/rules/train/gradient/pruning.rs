//! Removal of terms and nodes. A removal is kept only if it lowers the cost after retraining.

use super::regularization::compute_term_squared_norm;
use super::state::{Candidate, GradientOptimizer};
use super::training::TrainingStage;
use crate::math::simd::unpack_lanes;
use crate::math::{argmax, compute_mean_and_std, sample_systematically};
use crate::rules::model::Node;

/// Squared norms below which terms are removed. The second is used if the first does not lower the cost.
const SQUARED_NORM_THRESHOLDS: [f32; 2] = [0.03, 0.002];
/// Logit above which a row counts when a node's log-weight is corrected for removed terms.
const MIN_ACTIVE_LOGIT: f32 = -2.0;
/// Upper bound on the nodes that are evaluated for removal.
const MAX_REMOVAL_CANDIDATES: usize = 12;

impl GradientOptimizer {
    /// Removes the terms with a small norm, whose memberships are nearly constant over their input's range.
    pub(super) fn prune_terms(&self, candidate: Candidate) -> Candidate {
        let target_cost = candidate.compute_cost();
        for threshold in SQUARED_NORM_THRESHOLDS {
            let mut pruned = candidate.clone();
            for node in pruned
                .rule_set
                .nodes
                .iter_mut()
                .filter(|node| node.transfer_function().is_some())
            {
                self.remove_small_terms(node, threshold);
            }
            if pruned.rule_set.term_count() == candidate.rule_set.term_count() {
                break;
            }
            let pruned = self.retrain_network(pruned, TrainingStage::AfterPrune { target_cost });
            if pruned.compute_cost() < target_cost {
                return pruned;
            }
        }
        candidate
    }

    /// Removes the terms of `node` whose squared norm is below `threshold`, except the largest.
    fn remove_small_terms(&self, node: &mut Node, threshold: f32) {
        let old_log_activations = node.compute_log_activations(&self.sample_batch.inputs);
        let squared_norms: Vec<f32> = node
            .terms
            .iter()
            .map(|term| compute_term_squared_norm(node, term))
            .collect();
        let largest_index = argmax(&squared_norms);
        node.terms = (0..squared_norms.len())
            .filter(|&index| squared_norms[index] >= threshold || index == largest_index)
            .map(|index| node.terms[index].clone())
            .collect();
        // The removed terms were a nearly constant factor, which moves into the log-weight.
        let new_log_activations = node.compute_log_activations(&self.sample_batch.inputs);
        let differences = unpack_lanes(&old_log_activations)
            .zip(unpack_lanes(&new_log_activations))
            .filter(|(old_value, _)| old_value + node.log_weight > MIN_ACTIVE_LOGIT)
            .map(|(old_value, new_value)| f64::from(old_value - new_value));
        let (mean_difference, _) = compute_mean_and_std(differences);
        node.log_weight += mean_difference as f32;
    }

    /// Removes the node whose removal increases the loss least. With retraining, this also merges overlapping nodes.
    pub(super) fn prune_node(&self, candidate: Candidate) -> Candidate {
        let node_count = candidate.rule_set.nodes.len();
        if node_count < 2 || self.params.node_count.is_some() {
            return candidate;
        }
        let batch = &self.sample_batch;
        let node_logits = batch.compute_node_logits(&candidate.rule_set.nodes);
        // The last node is excluded because it was just inserted.
        let removable_indices: Vec<usize> = sample_systematically(node_count - 1, MAX_REMOVAL_CANDIDATES).collect();
        let log_likelihoods = removable_indices.iter().map(|&removed_index| {
            let remaining_indices = (0..node_count).filter(|&index| index != removed_index);
            -batch.compute_total_loss(&batch.combine_logits(&candidate.rule_set, &node_logits, remaining_indices))
        });
        let mut pruned = candidate.clone();
        pruned.rule_set.nodes.remove(removable_indices[argmax(log_likelihoods)]);
        let target_cost = candidate.compute_cost();
        candidate.min_by_cost(self.retrain_network(pruned, TrainingStage::AfterPrune { target_cost }))
    }
}
