//! Fits one family of noise models over a range of noise rates, each from the previous one's calibration.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::model::{ClassifierOutputs, NoiseModel, OutputBatch};
use super::transition::TransitionMatrix;
use crate::math::Learner;

/// The noise rates of the uniform family.
const UNIFORM_RATES: [f32; 20] = [
    0.001, 0.003, 0.007, 0.013, 0.02, 0.03, 0.045, 0.06, 0.08, 0.1, 0.125, 0.15, 0.18, 0.21, 0.25, 0.29, 0.33, 0.37,
    0.41, 0.45,
];
/// Higher uniform rates are skipped once the log-likelihood is this far below its maximum.
const MAX_LOG_LIKELIHOOD_DROP: f32 = 15.0;
/// EM starts from uniform noise at this rate. From a low rate it would not leave the likelihood's plateau near 0.
const EM_INITIAL_RATE: f32 = 0.2;
const EM_ITERATION_COUNT: usize = 20;
/// The factors on the error probabilities that EM finds. They span the class-dependent family's interval.
const ERROR_SCALES: [f32; 6] = [1.45, 1.2, 1.0, 0.8, 0.6, 0.4];
/// The loss evaluations for the first calibration, for each later one, and for each iteration of EM.
const INITIAL_EVALUATION_COUNT: usize = 25;
const REFIT_EVALUATION_COUNT: usize = 12;
const EM_EVALUATION_COUNT: usize = 5;

/// A family of transition matrices.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum NoiseFamily {
    /// Every class is mislabeled equally often, as any other class alike.
    Uniform,
    /// Each pair of classes has its own error probability.
    ClassDependent,
}

/// A fitted model with the statistics by which it is compared with others.
#[derive(Serialize, Deserialize)]
pub struct Candidate {
    pub(super) family: NoiseFamily,
    pub(super) model: NoiseModel,
    pub(super) log_likelihood: f32,
    /// The number of fitted entries of the transition matrix.
    pub(super) parameter_count: usize,
    /// The mean error probability of the fitted rows.
    pub(super) error_rate: f32,
    pub(super) overlap_rate: f32,
}

/// Fits the candidates of one family: one iteration of EM or one candidate in each step.
pub struct NoiseLearner {
    batch: OutputBatch,
    family: NoiseFamily,
    model: NoiseModel,
    /// The result of the latest iteration of EM.
    em_transition: TransitionMatrix,
    parameter_count: usize,
    completed_step_count: usize,
    candidates: Vec<Candidate>,
}

impl Learner for NoiseLearner {
    const NAME: &'static str = "noise";
    type Data = ClassifierOutputs;
    type Params = NoiseFamily;
    type Model = Vec<Candidate>;

    fn new(outputs: Arc<ClassifierOutputs>, family: NoiseFamily) -> Self {
        let batch = OutputBatch::new(&outputs);
        let initial_rate = match family {
            NoiseFamily::Uniform => UNIFORM_RATES[0],
            NoiseFamily::ClassDependent => EM_INITIAL_RATE,
        };
        let mut model = NoiseModel::new(batch.class_count, initial_rate);
        model.fit_calibration(&batch, INITIAL_EVALUATION_COUNT);
        Self {
            batch,
            family,
            em_transition: model.transition.clone(),
            model,
            parameter_count: 0,
            completed_step_count: 0,
            candidates: Vec::new(),
        }
    }

    fn step(&mut self) -> f32 {
        let step = self.completed_step_count;
        self.completed_step_count += 1;
        match self.family {
            NoiseFamily::Uniform => {
                let log_likelihood = self.fit_candidate(TransitionMatrix::from_uniform_rate(
                    self.batch.class_count,
                    UNIFORM_RATES[step],
                ));
                let is_past_maximum = self
                    .candidates
                    .iter()
                    .any(|other| other.log_likelihood > log_likelihood + MAX_LOG_LIKELIHOOD_DROP);
                if is_past_maximum {
                    1.0
                } else {
                    self.completed_step_count as f32 / UNIFORM_RATES.len() as f32
                }
            }
            NoiseFamily::ClassDependent => {
                match step.checked_sub(EM_ITERATION_COUNT) {
                    None => self.run_em_iteration(),
                    Some(index) => _ = self.fit_candidate(self.em_transition.scale_errors(ERROR_SCALES[index])),
                }
                self.completed_step_count as f32 / (EM_ITERATION_COUNT + ERROR_SCALES.len()) as f32
            }
        }
    }

    fn finish(self) -> Vec<Candidate> {
        self.candidates
    }
}

impl NoiseLearner {
    fn run_em_iteration(&mut self) {
        let (transition, parameter_count) =
            TransitionMatrix::from_expected_counts(&self.model.compute_expected_counts(&self.batch));
        self.parameter_count = parameter_count;
        self.em_transition = transition.clone();
        self.model.transition = transition;
        self.model.fit_calibration(&self.batch, EM_EVALUATION_COUNT);
    }

    /// Adds the candidate with `transition`, and returns its log-likelihood.
    fn fit_candidate(&mut self, transition: TransitionMatrix) -> f32 {
        self.model.transition = transition;
        let log_likelihood = self.model.fit_calibration(&self.batch, REFIT_EVALUATION_COUNT);

        let counts = self.model.compute_expected_counts(&self.batch);
        let correct_count: f32 = counts.rows().enumerate().map(|(class, row)| row[class]).sum();
        self.candidates.push(Candidate {
            family: self.family,
            model: self.model.clone(),
            log_likelihood,
            parameter_count: self.parameter_count,
            error_rate: (1.0 - correct_count / self.batch.row_count as f32).max(0.0),
            overlap_rate: self.model.compute_overlap_rate(&self.batch),
        });
        log_likelihood
    }
}
