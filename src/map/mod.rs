//! Self-organizing maps (SOMs), which show the class structure of all rows and of the kept rows.
//!
//! A row's best-matching unit (BMU) is the unit with the nearest codebook vector.

mod batch;
mod clusters;
mod labeling;
mod lattice;
mod learner;
mod online;
mod settings;
mod som;

pub use lattice::Lattice;
pub use settings::MapSettings;
pub use som::Som;

#[doc(hidden)]
pub use clusters::MapClusters;
#[doc(hidden)]
pub use learner::{SomLearner, fit_maps};

pub(crate) use labeling::{MapQuality, SomLabeling};
pub(crate) use lattice::Topology;
pub(crate) use settings::{SomAlgorithm, SomInit, SomParams};
