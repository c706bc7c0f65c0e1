//! Bayesian model averaging of the fitted noise models.
//!
//! The likelihood bounds the noise rate from above, since noise would show among the most typical rows of each class. It
//! hardly bounds it from below, since a flatter `q` explains the same labels as overlap. A prior that favors little
//! overlap decides between the two: it prefers noise where that leaves the classes well separated.

use std::sync::Arc;

use super::estimate::RateInterval;
use super::learner::{Candidate, NoiseFamily, NoiseLearner};
use super::model::{ClassifierOutputs, OutputBatch};
use crate::error::Result;
use crate::math::{Matrix, Pool};

/// The prior density of a model is `(overlap rate + OVERLAP_PRIOR_OFFSET)` to the power of minus this value.
const OVERLAP_PRIOR_EXPONENT: f32 = 3.0;
const OVERLAP_PRIOR_OFFSET: f32 = 0.01;
/// The log-odds against the class-dependent family, beyond the cost of its parameters.
const CLASS_DEPENDENT_PENALTY: f32 = 1.0;
/// Log-likelihoods are divided by `√(1 + rows / TEMPERING_ROW_COUNT)`. In a large table, the model's misspecification
/// outweighs sampling error.
const TEMPERING_ROW_COUNT: f32 = 1000.0;
/// A model whose log-posterior is further below the maximum is dropped from the average.
const MAX_LOG_POSTERIOR_DROP: f32 = 4.0;
/// The interval covers the models whose log-posterior is within this distance of the maximum.
const INTERVAL_LOG_POSTERIOR_DROP: f32 = 2.0;
/// The interval also covers this many Poisson standard errors around the estimate.
const INTERVAL_STANDARD_ERRORS: f64 = 2.0;
/// Factors on the interval's ends for the estimate's bias, which is downward: errors where classes overlap leave no trace.
const LOW_BIAS_FACTOR: f64 = 0.9;
const HIGH_BIAS_FACTOR: f64 = 1.2;
/// A lower end below this rate cannot be told from 0, because the models' rates start near it.
const MIN_RESOLVED_RATE: f64 = 0.002;
/// The largest noise rate that the models can represent.
const MAX_RATE: f64 = 0.5;

struct Component {
    candidate: Candidate,
    /// The log-posterior relative to the best component's.
    log_posterior: f32,
    /// The posterior probability.
    weight: f32,
}

/// The class distributions of some rows, with one matrix row for each.
pub(super) struct ClassDistributions {
    /// The distribution of the true class given the features.
    pub priors: Matrix,
    /// The distribution of the true class given the features and the label.
    pub posteriors: Matrix,
}

/// The plausible noise models with their posterior probabilities.
pub(super) struct NoiseMixture {
    components: Vec<Component>,
    /// The number of rows that the models were fitted to.
    row_count: usize,
}

impl NoiseMixture {
    /// Fits both families to `outputs`, whose rows must be labeled.
    pub async fn fit(pool: &impl Pool, outputs: ClassifierOutputs) -> Result<Self> {
        let row_count = outputs.labels.len();
        let families = vec![NoiseFamily::Uniform, NoiseFamily::ClassDependent];
        let candidates = pool
            .fit_all::<NoiseLearner>(Arc::new(outputs), families)
            .await?
            .into_iter()
            .flatten();
        let mut components = Vec::from_iter(candidates.map(|candidate| Component {
            log_posterior: compute_log_posterior(&candidate, row_count),
            candidate,
            weight: 0.0,
        }));
        let max_log_posterior = components
            .iter()
            .map(|component| component.log_posterior)
            .fold(f32::MIN, f32::max);
        for component in &mut components {
            component.log_posterior -= max_log_posterior;
        }
        components.retain(|component| component.log_posterior > -MAX_LOG_POSTERIOR_DROP);
        let total: f32 = components
            .iter()
            .map(|component| libm::expf(component.log_posterior))
            .sum();
        for component in &mut components {
            component.weight = libm::expf(component.log_posterior) / total;
        }
        Ok(Self { components, row_count })
    }

    /// The mean error probability of the fitted rows.
    pub fn error_rate(&self) -> f32 {
        self.components
            .iter()
            .map(|component| component.weight * component.candidate.error_rate)
            .sum()
    }

    /// The Bayes error of the true classes.
    pub fn overlap_rate(&self) -> f32 {
        self.components
            .iter()
            .map(|component| component.weight * component.candidate.overlap_rate)
            .sum()
    }

    /// Returns the averaged probability that a row of `class` is given `label`.
    pub fn compute_transition_probability(&self, class: usize, label: usize) -> f32 {
        let mut probability = 0.0;
        for Component { candidate, weight, .. } in &self.components {
            probability += weight * candidate.model.transition.get_likelihood(class, label as u16);
        }
        probability
    }

    /// Returns the interval around `estimate`, the mean error probability of all labeled rows. A further `unverifiable_rate`
    /// of the labels may be wrong without evidence.
    pub fn compute_interval(&self, estimate: f64, unverifiable_rate: f64) -> RateInterval {
        let row_count = self.row_count as f64;
        let margin = INTERVAL_STANDARD_ERRORS * (estimate / row_count).sqrt();
        let mut low = estimate - margin;
        // With no error observed, one row's worth is still plausible.
        let mut high = estimate + margin.max(1.0 / row_count);
        for component in &self.components {
            if component.log_posterior > -INTERVAL_LOG_POSTERIOR_DROP {
                let rate =
                    estimate * f64::from(component.candidate.error_rate / self.error_rate().max(f32::MIN_POSITIVE));
                low = low.min(rate);
                high = high.max(rate);
            }
        }
        RateInterval {
            estimate,
            low: if low < MIN_RESOLVED_RATE {
                0.0
            } else {
                LOW_BIAS_FACTOR * low
            },
            high: (HIGH_BIAS_FACTOR * high + unverifiable_rate)
                .min(MAX_RATE)
                .max(estimate),
        }
    }

    /// Returns the averaged distributions of the rows of `outputs`.
    #[inline(never)]
    pub fn predict_rows(&self, outputs: &ClassifierOutputs) -> ClassDistributions {
        let batch = OutputBatch::new(outputs);
        let mut priors = Matrix::zeros(batch.row_count, batch.class_count);
        let mut posteriors = priors.clone();
        for Component { candidate, weight, .. } in &self.components {
            candidate.model.for_each_chunk(&batch, |chunk| {
                for (lane, row) in (chunk.first_row..batch.row_count).take(chunk.labels.len()).enumerate() {
                    for (sum, prior) in priors.row_mut(row).iter_mut().zip(chunk.priors) {
                        *sum += weight * prior.as_array()[lane];
                    }
                    for (sum, posterior) in posteriors.row_mut(row).iter_mut().zip(chunk.posteriors) {
                        *sum += weight * posterior.as_array()[lane];
                    }
                }
            });
        }
        ClassDistributions { priors, posteriors }
    }
}

/// Returns the unnormalized log-posterior of `candidate`, with Akaike's penalty for its transition parameters.
fn compute_log_posterior(candidate: &Candidate, row_count: usize) -> f32 {
    let temperature = (1.0 + row_count as f32 / TEMPERING_ROW_COUNT).sqrt();
    let family_penalty = match candidate.family {
        NoiseFamily::Uniform => 0.0,
        NoiseFamily::ClassDependent => CLASS_DEPENDENT_PENALTY,
    };
    (candidate.log_likelihood - candidate.parameter_count as f32) / temperature
        - family_penalty
        - OVERLAP_PRIOR_EXPONENT * libm::logf(candidate.overlap_rate + OVERLAP_PRIOR_OFFSET)
}
