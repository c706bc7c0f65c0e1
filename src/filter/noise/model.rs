//! One noise model: a calibration of the classifiers' probabilities, and a transition matrix. Rows lie in SIMD lanes.

use serde::{Deserialize, Serialize};

use super::transition::TransitionMatrix;
use crate::dataset::MISSING;
use crate::math::simd::{F32x4, LANE_COUNT, exp, horizontal_sum, ln, splat};
use crate::math::{Evaluation, Matrix, StoppingCriteria, run_lbfgs};

/// The number of classifiers: the LVQ ensemble and the boosted trees.
pub(super) const CLASSIFIER_COUNT: usize = 2;
/// The sum over the classes of `δ`, which is added to each probability before its logarithm is taken. Bounds the influence
/// of a confident classifier.
const TOTAL_PROBABILITY_OFFSET: f32 = 0.02;
/// The median of the log-normal prior on each classifier's coefficient.
const PRIOR_COEFFICIENTS: [f32; CLASSIFIER_COUNT] = [1.5, 0.5];
/// The precision of the normal prior on the logarithm of each coefficient.
const COEFFICIENT_PRECISION: f32 = 1.0;
/// The precision of the zero-mean normal prior on each class's intercept.
const INTERCEPT_PRECISION: f32 = 0.5;

/// Some rows' labels, with each classifier's out-of-sample class probabilities.
#[derive(Serialize, Deserialize)]
pub struct ClassifierOutputs {
    pub(super) probabilities: [Matrix; CLASSIFIER_COUNT],
    pub(super) labels: Vec<u16>,
}

/// [`ClassifierOutputs`] in chunks of [`LANE_COUNT`] rows. The last chunk is padded with unlabeled rows.
pub(super) struct OutputBatch {
    /// Each classifier's log-probability, indexed by chunk and then by class.
    log_probabilities: Vec<[F32x4; CLASSIFIER_COUNT]>,
    labels: Vec<[u16; LANE_COUNT]>,
    pub class_count: usize,
    pub row_count: usize,
}

impl OutputBatch {
    #[inline(never)]
    pub fn new(outputs: &ClassifierOutputs) -> Self {
        let row_count = outputs.labels.len();
        let class_count = outputs.probabilities[0].column_count();
        let mut log_probabilities = Vec::with_capacity(row_count.div_ceil(LANE_COUNT) * class_count);
        let mut labels = Vec::new();
        let offset = TOTAL_PROBABILITY_OFFSET / class_count as f32;
        for start in (0..row_count).step_by(LANE_COUNT) {
            labels.push(std::array::from_fn(|lane| {
                outputs.labels.get(start + lane).copied().unwrap_or(MISSING)
            }));
            let rows: [usize; LANE_COUNT] = std::array::from_fn(|lane| (start + lane).min(row_count - 1));
            for class in 0..class_count {
                log_probabilities.push(
                    outputs
                        .probabilities
                        .each_ref()
                        .map(|matrix| ln(F32x4::from_array(rows.map(|row| matrix.row(row)[class])) + offset)),
                );
            }
        }
        Self {
            log_probabilities,
            labels,
            class_count,
            row_count,
        }
    }
}

/// A model's distributions for one chunk of rows, each with one vector for each class.
pub(super) struct ChunkPrediction<'a> {
    /// The index in the batch of the row in the first lane.
    pub first_row: usize,
    pub labels: [u16; LANE_COUNT],
    /// `q`, the distribution of the true class given the features.
    pub priors: &'a [F32x4],
    /// The distribution of the true class given the features and the label.
    pub posteriors: &'a [F32x4],
    /// The probability of the label given the features.
    likelihood: F32x4,
    log_probabilities: &'a [[F32x4; CLASSIFIER_COUNT]],
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct NoiseModel {
    /// The logarithm of each classifier's coefficient, then each class's intercept.
    params: Vec<f32>,
    pub transition: TransitionMatrix,
}

impl NoiseModel {
    /// A model with the prior's calibration and uniform noise at `rate`.
    pub fn new(class_count: usize, rate: f32) -> Self {
        let mut params = PRIOR_COEFFICIENTS.map(libm::logf).to_vec();
        params.resize(CLASSIFIER_COUNT + class_count, 0.0);
        Self {
            params,
            transition: TransitionMatrix::from_uniform_rate(class_count, rate),
        }
    }

    /// Fits the calibration from its current value, with the transition matrix fixed. Returns the penalized log-likelihood.
    pub fn fit_calibration(&mut self, batch: &OutputBatch, max_evaluations: usize) -> f32 {
        let criteria = StoppingCriteria::from_max_evaluations(max_evaluations);
        let solution = run_lbfgs(self.params.clone(), criteria, |params| {
            self.params.copy_from_slice(params);
            self.evaluate_loss(batch)
        });
        self.params = solution.params;
        -solution.loss
    }

    fn compute_coefficients(&self) -> [f32; CLASSIFIER_COUNT] {
        std::array::from_fn(|classifier| libm::expf(self.params[classifier]))
    }

    /// Calls `visit` with the prediction for each chunk of `batch`, in order.
    #[inline(always)]
    pub fn for_each_chunk(&self, batch: &OutputBatch, mut visit: impl FnMut(ChunkPrediction)) {
        let [lvq_coefficient, tree_coefficient] = self.compute_coefficients().map(splat);
        let intercepts = &self.params[CLASSIFIER_COUNT..];
        let mut priors = vec![F32x4::ZERO; batch.class_count];
        let mut posteriors = priors.clone();
        let chunks = batch
            .log_probabilities
            .chunks_exact(batch.class_count)
            .zip(&batch.labels);
        for (chunk_index, (log_probabilities, &labels)) in chunks.enumerate() {
            let mut max_logit = splat(f32::MIN);
            for ((logit, &[lvq, trees]), &intercept) in priors.iter_mut().zip(log_probabilities).zip(intercepts) {
                *logit = lvq_coefficient * lvq + tree_coefficient * trees + intercept;
                max_logit = max_logit.fast_max(*logit);
            }
            let mut prior_sum = F32x4::ZERO;
            let mut posterior_sum = F32x4::ZERO;
            for (class, (prior, posterior)) in priors.iter_mut().zip(&mut posteriors).enumerate() {
                *prior = exp(*prior - max_logit);
                *posterior =
                    *prior * F32x4::from_array(labels.map(|label| self.transition.get_likelihood(class, label)));
                prior_sum += *prior;
                posterior_sum += *posterior;
            }
            let prior_normalizer = F32x4::ONE / prior_sum;
            let posterior_normalizer = F32x4::ONE / posterior_sum;
            for (prior, posterior) in priors.iter_mut().zip(&mut posteriors) {
                *prior *= prior_normalizer;
                *posterior *= posterior_normalizer;
            }
            visit(ChunkPrediction {
                first_row: chunk_index * LANE_COUNT,
                labels,
                priors: &priors,
                posteriors: &posteriors,
                likelihood: posterior_sum * prior_normalizer,
                log_probabilities,
            });
        }
    }

    /// Returns the negative penalized log-likelihood of the labels, and its gradient with respect to `params`.
    #[inline(never)]
    fn evaluate_loss(&self, batch: &OutputBatch) -> Evaluation {
        let mut log_likelihood = F32x4::ZERO;
        let mut d_coefficients = [F32x4::ZERO; CLASSIFIER_COUNT];
        let mut d_intercepts = vec![F32x4::ZERO; batch.class_count];
        self.for_each_chunk(batch, |chunk| {
            log_likelihood += ln(chunk.likelihood);
            let classes = chunk.priors.iter().zip(chunk.posteriors).zip(chunk.log_probabilities);
            for (((&prior, &posterior), &[lvq, trees]), d_intercept) in classes.zip(&mut d_intercepts) {
                let d_logit = prior - posterior;
                *d_intercept += d_logit;
                d_coefficients[0] += d_logit * lvq;
                d_coefficients[1] += d_logit * trees;
            }
        });
        let mut loss = -horizontal_sum(log_likelihood);
        let mut gradient = Vec::with_capacity(self.params.len());
        for (classifier, coefficient) in self.compute_coefficients().into_iter().enumerate() {
            let deviation = self.params[classifier] - libm::logf(PRIOR_COEFFICIENTS[classifier]);
            loss += 0.5 * COEFFICIENT_PRECISION * deviation * deviation;
            gradient.push(coefficient * horizontal_sum(d_coefficients[classifier]) + COEFFICIENT_PRECISION * deviation);
        }
        for (&intercept, d_intercept) in self.params[CLASSIFIER_COUNT..].iter().zip(d_intercepts) {
            loss += 0.5 * INTERCEPT_PRECISION * intercept * intercept;
            gradient.push(horizontal_sum(d_intercept) + INTERCEPT_PRECISION * intercept);
        }
        Evaluation { loss, gradient }
    }

    /// The E step of EM: returns the expected number of labeled rows with each true class (row) and label (column).
    #[inline(never)]
    pub fn compute_expected_counts(&self, batch: &OutputBatch) -> Matrix {
        let mut counts = Matrix::zeros(batch.class_count, batch.class_count);
        self.for_each_chunk(batch, |chunk| {
            for (class_counts, posterior) in counts.rows_mut().zip(chunk.posteriors) {
                for (label, probability) in chunk.labels.into_iter().zip(posterior.to_array()) {
                    if let Some(count) = class_counts.get_mut(usize::from(label)) {
                        *count += probability;
                    }
                }
            }
        });
        counts
    }

    /// Returns the Bayes error of `q`: the mean probability that a row's true class is not its most probable one.
    #[inline(never)]
    pub fn compute_overlap_rate(&self, batch: &OutputBatch) -> f32 {
        let mut total = 0.0;
        self.for_each_chunk(batch, |chunk| {
            let max_priors = chunk.priors.iter().fold(F32x4::ZERO, |max, &prior| max.fast_max(prior));
            total += max_priors
                .to_array()
                .iter()
                .take(batch.row_count - chunk.first_row)
                .sum::<f32>();
        });
        (1.0 - total / batch.row_count as f32).max(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_batch() -> OutputBatch {
        let lvq = Matrix::new(2, vec![0.89, 0.09, 0.49, 0.49, 0.19, 0.79, 0.6, 0.4, 0.1, 0.9]);
        let trees = Matrix::new(2, vec![0.49, 0.49, 0.3, 0.7, 0.49, 0.49, 0.8, 0.2, 0.3, 0.7]);
        OutputBatch::new(&ClassifierOutputs {
            probabilities: [lvq, trees],
            labels: vec![1, 0, 1, 0, MISSING],
        })
    }

    #[test]
    fn posterior_follows_bayes_rule() {
        // Row 0 has prior odds of (0.9 / 0.1)^1.5 = 27 for class 0, and its label 1 has a likelihood ratio of 0.1 / 0.9.
        let mut posteriors = Vec::new();
        NoiseModel::new(2, 0.1).for_each_chunk(&create_batch(), |chunk| {
            posteriors.push(chunk.posteriors[0].to_array()[0])
        });
        assert!((posteriors[0] - 0.75).abs() < 1e-4, "posterior is {}", posteriors[0]);
    }

    #[test]
    fn gradient_matches_finite_differences() {
        let batch = create_batch();
        let mut model = NoiseModel::new(2, 0.15);
        model.params = vec![0.2, -0.3, 0.4, -0.1];
        for (index, actual) in model.evaluate_loss(&batch).gradient.into_iter().enumerate() {
            let compute_shifted_loss = |shift: f32| {
                let mut shifted = model.clone();
                shifted.params[index] += shift;
                shifted.evaluate_loss(&batch).loss
            };
            let expected = (compute_shifted_loss(0.01) - compute_shifted_loss(-0.01)) / 0.02;
            assert!(
                (actual - expected).abs() < 2e-3,
                "parameter {index}: expected {expected}, got {actual}"
            );
        }
    }
}
