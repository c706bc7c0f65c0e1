//! Evaluates a crisp or smooth node on a batch of rows.

use super::inputs::InputBatch;
use super::node::Node;
use super::shapes::LOG_ZERO;
use crate::math::simd::{F32x4, pack_lanes, splat};

impl Node {
    /// Returns the log-activation of each row, which is at most 0 in a fitted network.
    pub(crate) fn compute_log_activations(&self, batch: &InputBatch) -> Vec<F32x4> {
        match self.transfer_function() {
            Some(transfer_function) => transfer_function.forward(self, batch).log_activations,
            None => pack_lanes(
                (0..batch.row_count).map(|row| if self.covers_row(batch, row) { 0.0 } else { LOG_ZERO }),
                LOG_ZERO,
            ),
        }
    }

    /// Returns the logit of each row: its log-activation plus `log_weight`.
    pub(crate) fn compute_logits(&self, batch: &InputBatch) -> Vec<F32x4> {
        let mut logits = self.compute_log_activations(batch);
        for logit in &mut logits {
            *logit += splat(self.log_weight);
        }
        logits
    }
}
