//! An additive model of oblivious trees: all nodes on one level of a tree share a split.

use serde::{Deserialize, Serialize};

use crate::math::Matrix;
use crate::math::simd::{F32x4, add_scaled, exp, horizontal_sum, splat};

/// The number of splits in a tree.
pub(super) const TREE_DEPTH: usize = 5;
/// The number of leaves in a tree.
pub(super) const LEAF_COUNT: usize = 1 << TREE_DEPTH;

/// The test `point[feature] > threshold`.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Split {
    pub feature: usize,
    pub threshold: f32,
}

#[derive(Serialize, Deserialize)]
pub(super) struct ObliviousTree {
    /// The outcomes of the splits are the bits of the leaf index, most significant first.
    pub splits: [Split; TREE_DEPTH],
    /// One row for each leaf, as wide as [`BoostedTrees::intercepts`].
    pub leaf_logits: Matrix,
}

/// A multinomial logistic model whose logits are sums over trees.
#[derive(Serialize, Deserialize)]
pub struct BoostedTrees {
    /// The initial logit of each class, padded to whole SIMD vectors with logits of probability 0.
    pub(super) intercepts: Vec<f32>,
    pub(super) trees: Vec<ObliviousTree>,
}

impl BoostedTrees {
    /// Writes the class probabilities of `point` to `probabilities`, which must be as long as `intercepts`.
    #[inline(never)]
    pub(super) fn predict_probabilities(&self, point: &[f32], probabilities: &mut [F32x4]) {
        let logits: &mut [f32] = bytemuck::cast_slice_mut(probabilities);
        logits.copy_from_slice(&self.intercepts);
        for tree in &self.trees {
            let mut leaf = 0;
            for split in &tree.splits {
                leaf = 2 * leaf + usize::from(point[split.feature] > split.threshold);
            }
            add_scaled(logits, tree.leaf_logits.row(leaf), 1.0);
        }
        apply_softmax(probabilities);
    }
}

/// Replaces the logits of one row with probabilities.
#[inline(always)]
pub(super) fn apply_softmax(values: &mut [F32x4]) {
    let [a, b, c, d] = values
        .iter()
        .fold(splat(f32::MIN), |max, &value| max.fast_max(value))
        .to_array();
    let max = splat(a).fast_max(splat(b)).fast_max(splat(c).fast_max(splat(d)));
    let mut sum = F32x4::ZERO;
    for value in values.iter_mut() {
        *value = exp(*value - max);
        sum += *value;
    }
    let normalizer = splat(1.0 / horizontal_sum(sum));
    for value in values {
        *value *= normalizer;
    }
}
