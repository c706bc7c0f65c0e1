//! Cross-fitted gradient boosting, the noise model's second input. Its axis-aligned cells capture the categories and sharp
//! thresholds that Voronoi cells capture poorly.

mod binned_sample;
mod cross_fit;
mod learner;
mod trees;

pub(super) use cross_fit::CrossFittedTrees;
pub use learner::BoostingLearner;
