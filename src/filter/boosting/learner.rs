//! Newton boosting of oblivious trees under the multinomial log loss.
//!
//! Each tree has one output for each class. Its splits are chosen on a three-dimensional random projection of the
//! gradients, so that a histogram entry is one SIMD vector for any class count.

use std::sync::Arc;

use bytemuck::{cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use super::binned_sample::{BinnedSample, MAX_BIN_COUNT};
use super::trees::{BoostedTrees, LEAF_COUNT, ObliviousTree, Split, TREE_DEPTH, apply_softmax};
use crate::dataset::count_codes;
use crate::math::random::{Rng, Seed};
use crate::math::simd::{F32x4, LANE_COUNT, horizontal_sum, pack_lanes};
use crate::math::{Learner, Matrix, argmax, gather};

/// The number of cross-fitting folds. Row `index` of the sample is in fold `index % FOLD_COUNT`.
pub(super) const FOLD_COUNT: usize = 4;
const TREE_COUNT: usize = 40;
const LEARNING_RATE: f32 = 0.3;
/// The number of features drawn as candidates for each split.
const CANDIDATE_FEATURE_COUNT: usize = 10;
/// The L2 penalty on leaf values in the gain of a split.
const SPLIT_L2_PENALTY: f32 = 5.0;
/// The L2 penalty on leaf values in the Newton step.
const LEAF_L2_PENALTY: f32 = 2.0;
/// Bounds a leaf's logit. The Newton step overshoots for a class whose probability is near 0.
const MAX_LEAF_LOGIT: f32 = 1.5;
/// Added to each class's row count, so that a class without training rows has a finite intercept.
const INTERCEPT_PSEUDOCOUNT: f32 = 0.5;
/// The logit of the SIMD lanes beyond the last class.
const PADDING_LOGIT: f32 = -1e4;
/// The dimension of the gradient projection. The remaining lane holds the Hessian.
const PROJECTION_SIZE: usize = LANE_COUNT - 1;

/// The parameters of one fold's model.
#[derive(Serialize, Deserialize)]
pub struct BoostingParams {
    /// The fold that is excluded from training.
    pub(super) held_out_fold: usize,
    pub(super) seed: Seed,
}

/// Fits the model of one fold, one tree in each step.
pub struct BoostingLearner {
    sample: Arc<BinnedSample>,
    /// The training rows' bins, indexed by feature and then by row.
    bins: Vec<Vec<u8>>,
    labels: Vec<u16>,
    /// The number of SIMD vectors that hold one value for each class.
    vector_count: usize,
    /// `vector_count` vectors for each training row.
    logits: Vec<F32x4>,
    /// The softmax of `logits` at the start of the step.
    probabilities: Vec<F32x4>,
    model: BoostedTrees,
    rng: Rng,
}

impl Learner for BoostingLearner {
    const NAME: &'static str = "boosting";
    type Data = BinnedSample;
    type Params = BoostingParams;
    type Model = BoostedTrees;

    fn new(sample: Arc<BinnedSample>, params: BoostingParams) -> Self {
        let rows = Vec::from_iter((0..sample.labels.len()).filter(|row| row % FOLD_COUNT != params.held_out_fold));
        let labels = gather(&sample.labels, &rows);
        let class_sizes = count_codes(&labels, sample.class_count);
        let log_sizes = class_sizes
            .into_iter()
            .map(|size| libm::logf(size as f32 + INTERCEPT_PSEUDOCOUNT));
        let intercepts = pack_lanes(log_sizes, PADDING_LOGIT);
        Self {
            bins: sample
                .features
                .iter()
                .map(|feature| gather(&feature.bin_of_row, &rows))
                .collect(),
            labels,
            vector_count: intercepts.len(),
            logits: intercepts.repeat(rows.len()),
            probabilities: Vec::new(),
            model: BoostedTrees {
                intercepts: cast_slice(&intercepts).to_vec(),
                trees: Vec::new(),
            },
            rng: params.seed.to_rng(),
            sample,
        }
    }

    fn step(&mut self) -> f32 {
        let gradients = self.compute_projected_gradients();
        let mut leaf_of_row = vec![0; self.labels.len()];
        let mut splits = [Split::default(); TREE_DEPTH];
        for (level, split) in splits.iter_mut().enumerate() {
            let (feature, bin) = self.find_best_split(&gradients, &leaf_of_row, 1 << level);
            for (leaf, &row_bin) in leaf_of_row.iter_mut().zip(&self.bins[feature]) {
                *leaf = 2 * *leaf + u8::from(row_bin > bin);
            }
            *split = Split {
                feature,
                threshold: self.sample.features[feature].edges[usize::from(bin)],
            };
        }
        let leaf_logits = self.fit_leaves(&leaf_of_row);
        self.add_leaf_logits(&leaf_logits, &leaf_of_row);
        let leaf_logits = Matrix::new(self.model.intercepts.len(), cast_slice(&leaf_logits).to_vec());
        self.model.trees.push(ObliviousTree { splits, leaf_logits });
        self.model.trees.len() as f32 / TREE_COUNT as f32
    }

    fn finish(self) -> BoostedTrees {
        self.model
    }
}

impl BoostingLearner {
    /// Returns the rows of the gradient projection: the identity for few classes, and Gaussian otherwise.
    fn sample_projection(&mut self) -> [Vec<F32x4>; PROJECTION_SIZE] {
        let class_count = self.sample.class_count;
        std::array::from_fn(|axis| {
            let weights = (0..class_count).map(|class| {
                if class_count <= PROJECTION_SIZE {
                    f32::from(class == axis)
                } else {
                    self.rng.sample_standard_normal() as f32
                }
            });
            pack_lanes(weights, 0.0)
        })
    }

    /// Updates `probabilities`. Returns each row's projected negative gradient, with half the Hessian's trace in the last lane.
    #[inline(never)]
    fn compute_projected_gradients(&mut self) -> Vec<F32x4> {
        let projection = self.sample_projection();
        self.probabilities.clone_from(&self.logits);
        let rows = self.probabilities.chunks_exact_mut(self.vector_count).zip(&self.labels);
        let gradients = rows.map(|(probabilities, &label)| {
            apply_softmax(probabilities);
            let project =
                |axis: &[F32x4]| cast_slice::<_, f32>(axis)[usize::from(label)] - dot_vectors(axis, probabilities);
            let hessian = 0.5 * (1.0 - dot_vectors(probabilities, probabilities));
            F32x4::from_array([
                project(&projection[0]),
                project(&projection[1]),
                project(&projection[2]),
                hessian,
            ])
        });
        gradients.collect()
    }

    /// Returns the feature and the last bin of the lower side of the split with the largest gain over all leaves.
    fn find_best_split(&mut self, gradients: &[F32x4], leaf_of_row: &[u8], leaf_count: usize) -> (usize, u8) {
        let mut feature_weights = self.sample.feature_weights.clone();
        let mut best_gain = f32::MIN;
        let mut best_split = (0, 0);
        for _ in 0..CANDIDATE_FEATURE_COUNT.min(feature_weights.len()) {
            let feature = self.rng.sample_weighted_index(&feature_weights);
            feature_weights[feature] = 0.0;
            let edge_count = self.sample.features[feature].edges.len();
            let gains = compute_split_gains(&self.bins[feature], edge_count, gradients, leaf_of_row, leaf_count);
            let bin = argmax(&gains[..edge_count]);
            if gains[bin] > best_gain {
                best_gain = gains[bin];
                best_split = (feature, bin as u8);
            }
        }
        best_split
    }

    /// Returns `vector_count` vectors for each leaf: one damped Newton step with a diagonal Hessian.
    #[inline(never)]
    fn fit_leaves(&self, leaf_of_row: &[u8]) -> Vec<F32x4> {
        let mut gradient_sums = vec![F32x4::ZERO; LEAF_COUNT * self.vector_count];
        let mut hessian_sums = gradient_sums.clone();
        let rows = self.probabilities.chunks_exact(self.vector_count).zip(&self.labels);
        for ((probabilities, &label), &leaf) in rows.zip(leaf_of_row) {
            let start = usize::from(leaf) * self.vector_count;
            for (index, &probability) in (start..).zip(probabilities) {
                gradient_sums[index] -= probability;
                hessian_sums[index] += probability * (F32x4::ONE - probability);
            }
            cast_slice_mut::<_, f32>(&mut gradient_sums[start..])[usize::from(label)] += 1.0;
        }
        // Friedman's factor, which corrects for updating all classes at once.
        let class_count = self.sample.class_count as f32;
        let step_size = LEARNING_RATE * (class_count - 1.0) / class_count;
        let steps = gradient_sums.into_iter().zip(hessian_sums).map(|(gradient, hessian)| {
            let step = gradient * step_size / (hessian + LEAF_L2_PENALTY);
            step.fast_max(F32x4::splat(-MAX_LEAF_LOGIT))
                .fast_min(F32x4::splat(MAX_LEAF_LOGIT))
        });
        steps.collect()
    }

    #[inline(never)]
    fn add_leaf_logits(&mut self, leaf_logits: &[F32x4], leaf_of_row: &[u8]) {
        for (logits, &leaf) in self.logits.chunks_exact_mut(self.vector_count).zip(leaf_of_row) {
            for (logit, &step) in logits
                .iter_mut()
                .zip(&leaf_logits[usize::from(leaf) * self.vector_count..])
            {
                *logit += step;
            }
        }
    }
}

#[inline(always)]
fn dot_vectors(left: &[F32x4], right: &[F32x4]) -> f32 {
    horizontal_sum(
        left.iter()
            .zip(right)
            .fold(F32x4::ZERO, |sum, (&left, &right)| sum + left * right),
    )
}

/// Returns the gain of splitting all of the first `leaf_count` leaves after each of a feature's first `edge_count` bins.
#[inline(never)]
fn compute_split_gains(
    bin_of_row: &[u8],
    edge_count: usize,
    gradients: &[F32x4],
    leaf_of_row: &[u8],
    leaf_count: usize,
) -> [f32; MAX_BIN_COUNT] {
    const MAX_PARENT_COUNT: usize = LEAF_COUNT / 2;
    let mut histograms = [[F32x4::ZERO; MAX_BIN_COUNT]; MAX_PARENT_COUNT];
    for ((&leaf, &bin), &gradient) in leaf_of_row.iter().zip(bin_of_row).zip(gradients) {
        // The remainders change no index, and remove the bounds checks.
        histograms[usize::from(leaf) % MAX_PARENT_COUNT][usize::from(bin) % MAX_BIN_COUNT] += gradient;
    }
    let mut gains = [0.0; MAX_BIN_COUNT];
    for histogram in &histograms[..leaf_count] {
        let total = histogram[..=edge_count]
            .iter()
            .fold(F32x4::ZERO, |sum, &entry| sum + entry);
        let mut lower_sum = F32x4::ZERO;
        for (gain, &entry) in gains.iter_mut().zip(&histogram[..edge_count]) {
            lower_sum += entry;
            *gain += compute_leaf_gain(lower_sum) + compute_leaf_gain(total - lower_sum);
        }
    }
    gains
}

/// Returns the second-order estimate of the loss reduction of a leaf with the projected gradient and Hessian `sums`.
#[inline(always)]
fn compute_leaf_gain(sums: F32x4) -> f32 {
    let [x, y, z, hessian] = sums.to_array();
    (x * x + y * y + z * z) / (hessian + SPLIT_L2_PENALTY)
}
