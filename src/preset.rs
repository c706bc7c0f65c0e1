//! Named sets of default hyperparameters.

use serde::{Deserialize, Serialize};

/// Selects the default values of unset settings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    /// Fitted to the table
    #[default]
    Auto,
    /// As in the two papers
    Paper,
}
