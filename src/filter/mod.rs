//! Label noise filter after Sommer & Golz: trains an ensemble of LVQ1 runs and weights each row by the fraction of its
//! Voronoi cell that has the same label.
//!
//! The `paper` preset implements the published method. The `auto` preset makes it more robust:
//! - cell counts are leave-one-out, so the only row in a cell does not confirm its own label;
//! - runs differ in their prototype count and feature subspace, and large codebooks are trained hierarchically;
//! - a final pass repeats the configurations with the best validation scores in a search pass, with lower sample
//!   weights for the rows that the search pass scored low;
//! - copies of a row are trained on and counted once;
//! - a noise model combines the cell counts with boosted trees, and gives each row's weight and error probability, the
//!   noise rate and the default threshold.

mod boosting;
mod cell_counts;
mod data;
mod ensemble;
mod hierarchical_lvq;
mod lda;
mod lvq;
mod lvq_run;
mod noise;
mod planning;
mod row_overrides;
mod row_status;
mod row_weights;
mod settings;
mod stepper;
mod subsample;
mod subspace;
mod tail_compressor;
mod votes;

pub use ensemble::weigh;
pub use noise::{NoiseEstimate, NoiseFinding, RateInterval};
pub use row_weights::RowWeights;
pub use settings::{FilterParams, FilterSettings};

#[doc(hidden)]
pub use boosting::BoostingLearner;
#[doc(hidden)]
pub use data::FilterData;
#[doc(hidden)]
pub use lvq_run::{LvqLearner, LvqParams, VoronoiAssignment};
#[doc(hidden)]
pub use noise::NoiseLearner;
#[doc(hidden)]
pub use row_overrides::RowAction;
#[doc(hidden)]
pub use row_status::{RowStatus, RowStatuses};
#[doc(hidden)]
pub use subsample::SubsampleLearner;

pub(crate) use lvq::Lvq;
pub(crate) use row_overrides::RowOverrides;
#[cfg(feature = "archives")]
pub(crate) use settings::PAPER_THRESHOLD;
pub(crate) use stepper::FilterStepper;
