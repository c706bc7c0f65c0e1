//! Numerical primitives and the parallel executor. Results are bit-identical on every platform.

mod column_stats;
mod indices;
mod lbfgs;
mod matrix;
mod parallel;
mod pca;
pub mod random;
pub(crate) mod serde_pod_vec;
pub(crate) mod simd;
mod sorting;
mod statistics;
mod stratified_kfold;

pub use matrix::Matrix;
pub use parallel::pool::Pool;
#[cfg(not(target_arch = "wasm32"))]
pub use parallel::threads::Threads;

#[doc(hidden)]
pub use indices::find_true_indices;
#[doc(hidden)]
pub use parallel::learner::Learner;
#[doc(hidden)]
pub use parallel::pool::ProgressRange;
#[doc(hidden)]
pub use statistics::argmax;
#[doc(hidden)]
pub use stratified_kfold::assign_stratified_folds;

pub(crate) use column_stats::ColumnStats;
pub(crate) use indices::{gather, group_by_key, pad_to_four, sample_systematically, split_index_range};
pub(crate) use lbfgs::{Evaluation, StoppingCriteria, run_lbfgs};
pub(crate) use pca::Pca2d;
pub(crate) use sorting::{sort_by_f64_key, to_total_order_key};
pub(crate) use statistics::{compute_mean_and_std, compute_wilson_interval, find_min_max, find_weighted_quantile};
