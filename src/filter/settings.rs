//! The filter's settings, their valid ranges and their defaults.

use serde::{Deserialize, Serialize};

use super::lvq_run::LvqParams;
use crate::error::{Result, check_range};
use crate::preset::Preset;

/// Largest valid `prototypes`.
const MAX_PROTOTYPES: usize = 5000;
/// Largest valid `runs`.
const MAX_RUNS: usize = 10_000;
/// Largest valid `epochs`.
const MAX_EPOCHS: usize = 1000;

/// Default `prototypes` of the `paper` preset.
const PAPER_PROTOTYPE_COUNT: usize = 20;
/// Default `runs` of the `paper` preset.
const PAPER_RUN_COUNT: usize = 100;
/// Default `epochs` of the `paper` preset.
const PAPER_EPOCH_COUNT: usize = 10;
/// Default `threshold` of the `paper` preset: a row's class must make up half of its cells.
pub const PAPER_THRESHOLD: f64 = 0.5;

/// The filter's settings before validation. `None` selects the preset's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Filter")]
pub struct FilterSettings {
    /// Prototypes in each run [default: varied; paper: 20]
    #[arg(long)]
    pub prototypes: Option<usize>,
    /// How often LVQ1 is trained [default: 100, or 60 beyond 3,000 labelled rows; paper: 100]
    #[arg(long)]
    pub runs: Option<usize>,
    /// Passes over the rows in each run [default: by the prototypes; paper: 10]
    #[arg(long)]
    pub epochs: Option<usize>,
    /// The initial LVQ1 learning rate, which decays linearly to 0 [default: 0.3; paper: 0.03]
    #[arg(long, value_name = "RATE")]
    pub learning_rate: Option<f64>,
    /// Keep the rows whose weight reaches this [default: from the estimated label noise; paper: 0.5]
    #[arg(long)]
    pub threshold: Option<f64>,
}

impl FilterSettings {
    /// Validates the settings and applies the defaults of `preset`.
    ///
    /// # Errors
    ///
    /// Fails if a setting is out of range.
    pub fn check(&self, preset: Preset) -> Result<FilterParams> {
        let mut params = FilterParams {
            preset,
            prototype_count: check_range("prototypes", self.prototypes, 1, MAX_PROTOTYPES)?,
            run_count: check_range("runs", self.runs, 1, MAX_RUNS)?,
            epoch_count: check_range("epochs", self.epochs, 1, MAX_EPOCHS)?,
            learning_rate: check_range("learning-rate", self.learning_rate, 0.0, 1.0)?,
            threshold: self.check_threshold()?,
        };
        if preset == Preset::Paper {
            let paper_params = params.to_paper_params();
            params.prototype_count = Some(paper_params.prototype_count);
            params.run_count = Some(paper_params.run_count);
            params.epoch_count = Some(paper_params.epoch_count);
            params.learning_rate = Some(paper_params.learning_rate);
        }
        Ok(params)
    }

    /// Returns `threshold`, which can be applied without retraining.
    ///
    /// # Errors
    ///
    /// Fails if `threshold` is not from 0 to 1.
    pub fn check_threshold(&self) -> Result<Option<f64>> {
        check_range("threshold", self.threshold, 0.0, 1.0)
    }
}

/// Validated filter settings.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct FilterParams {
    /// Selects the algorithm.
    pub preset: Preset,
    /// The number of prototypes in each run. If `None`, the `auto` preset varies it between runs.
    pub prototype_count: Option<usize>,
    /// The number of runs. If `None`, the `auto` preset derives it from the row count.
    pub run_count: Option<usize>,
    /// The number of epochs in each run. If `None`, the `auto` preset derives it from the prototype count.
    pub epoch_count: Option<usize>,
    /// The initial learning rate. If `None`, it is the preset's.
    pub learning_rate: Option<f64>,
    /// The minimum weight of a kept row. If `None`, it is the result's [`default_threshold`](super::RowWeights).
    pub threshold: Option<f64>,
}

/// The hyperparameters of the `paper` preset, none of which depends on the data.
pub(super) struct PaperParams {
    pub prototype_count: usize,
    pub run_count: usize,
    pub epoch_count: usize,
    pub learning_rate: f64,
}

impl FilterParams {
    /// A threshold that also removes the rows where classes overlap, as in the paper's first example.
    pub const OVERLAP_THRESHOLD: f64 = 0.65;

    /// Replaces each value that is `None` with the default of the `paper` preset.
    pub(super) fn to_paper_params(&self) -> PaperParams {
        PaperParams {
            prototype_count: self.prototype_count.unwrap_or(PAPER_PROTOTYPE_COUNT),
            run_count: self.run_count.unwrap_or(PAPER_RUN_COUNT),
            epoch_count: self.epoch_count.unwrap_or(PAPER_EPOCH_COUNT),
            learning_rate: self.learning_rate.unwrap_or(LvqParams::PAPER_LEARNING_RATE),
        }
    }
}
