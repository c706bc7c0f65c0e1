//! Siftmap finds the mislabeled rows of a table ([`filter`]), maps its classes with self-organizing maps ([`map`]) and fits
//! the few rules that separate them ([`rules`]). An [`experiment`] runs all three.
//!
//! ```
//! use siftmap::experiment::{Experiment, Opened, Phase, Sample};
//! use siftmap::{math::Threads, table::Table};
//!
//! let iris = Sample::find("iris")?;
//! let settings = iris.settings();
//! let table = Table::read(iris.bytes(&settings)?, &settings.table)?;
//! let mut experiment = Experiment::new(Opened::new(table, &settings)?);
//! for phase in [Phase::Filter, Phase::Rules] {
//!     pollster::block_on(experiment.run(phase, &settings, &Threads::QUIET, |_| {}))?;
//! }
//! assert!(experiment.learned()?.network.text().contains("petal"));
//! # Ok::<(), siftmap::Error>(())
//! ```
//!
//! The public API is what this documentation shows. Hidden items serve the `siftmap` command and the integration tests, and
//! can change in any release.

#![warn(missing_docs)]

// Each module uses only the modules above it.
mod text;

mod error;

#[doc(hidden)]
pub mod limits;
mod preset;

pub mod math;

mod neighbors;

pub mod table;

pub mod dataset;

#[doc(hidden)]
pub mod synthetic;

pub mod filter;
pub mod map;
pub mod rules;

mod audit;

#[doc(hidden)]
pub mod evaluate;

pub mod experiment;

#[doc(hidden)]
pub mod formats;

#[doc(hidden)]
pub mod view;

#[doc(hidden)]
pub mod plot;

#[cfg(target_arch = "wasm32")]
mod wasm;

pub use error::{Error, Result};
pub use preset::Preset;
