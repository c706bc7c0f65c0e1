//! An experiment is a value: a table, settings, a seed and the user's row overrides. Its results are a pure function of
//! those, in the web app and the CLI, on any number of workers.

mod display_settings;
mod hash;
mod opened;
mod phase;
mod phase_result;
mod pipeline;
mod rules_phase;
mod samples;
mod settings;

pub use opened::Opened;
pub use phase::Phase;
pub use phase_result::PhaseResult;
pub use pipeline::Experiment;
pub use samples::Sample;
pub use settings::Settings;

#[doc(hidden)]
pub use phase::{PhaseKind, PhaseNode, TableTraits};
#[doc(hidden)]
pub use samples::SAMPLES;

pub(crate) use hash::format_short_hash;
pub(crate) use settings::{flatten_json, set_json_value};
