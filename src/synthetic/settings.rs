//! The settings of synthetic datasets and their valid ranges.

use serde::{Deserialize, Serialize};

use crate::error::{Result, check_range};

/// Smallest valid `rows`.
const MIN_ROWS: usize = 20;
/// Largest valid `rows`.
const MAX_ROWS: usize = 100_000;
/// Smallest valid `features`.
const MIN_FEATURES: usize = 2;
/// Largest valid `features`.
const MAX_FEATURES: usize = 100;

/// The settings of a synthetic dataset before validation. `None` selects the dataset's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(default)]
pub struct GeneratorSettings {
    /// The number of rows.
    pub rows: Option<usize>,
    /// The amount of class overlap, from 0 to 1.
    pub overlap: Option<f64>,
    /// The number of features. Those beyond the dataset's informative features are Gaussian noise.
    pub features: Option<usize>,
    /// The encoded points of a [`Painting`](super::Painting).
    pub points: Option<String>,
}

/// Validated generator settings.
#[derive(Clone, Copy, Debug, Serialize, tsify::Tsify)]
pub struct GeneratorParams {
    /// The number of rows.
    pub row_count: usize,
    /// The amount of class overlap, from 0 to 1.
    pub overlap: f64,
    /// The number of features, including noise features.
    pub feature_count: usize,
}

impl GeneratorSettings {
    /// Validates the settings and takes the unset ones from `defaults`.
    ///
    /// # Errors
    ///
    /// Fails if a setting is out of range.
    pub fn resolve_params(&self, defaults: GeneratorParams) -> Result<GeneratorParams> {
        let row_count = check_range("make.rows", self.rows, MIN_ROWS, MAX_ROWS)?;
        let overlap = check_range("make.overlap", self.overlap, 0.0, 1.0)?;
        let feature_count = check_range("make.features", self.features, MIN_FEATURES, MAX_FEATURES)?;
        Ok(GeneratorParams {
            row_count: row_count.unwrap_or(defaults.row_count),
            overlap: overlap.unwrap_or(defaults.overlap),
            feature_count: feature_count.unwrap_or(defaults.feature_count),
        })
    }
}
