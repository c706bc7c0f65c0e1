//! Estimates the label noise from the out-of-sample class probabilities of two classifiers.
//!
//! A row's true class has the distribution `q = softmax(Σ aⱼ log(pⱼ + δ) + b)`, where `pⱼ` are the classifiers'
//! probabilities. Its label has the distribution `q · T`, where `T` is the transition matrix. Models with uniform and with
//! class-dependent `T` are fitted over a range of noise rates, and averaged by their posterior probabilities.

mod anchors;
mod density_gap;
mod estimate;
mod learner;
mod mixture;
mod model;
mod row_scorer;
mod scoring;
mod transition;

pub(super) use anchors::compute_anchor_purities;
pub use estimate::{NoiseEstimate, NoiseFinding, RateInterval};
pub use learner::NoiseLearner;
pub(super) use scoring::{NoiseInputs, score_rows};
