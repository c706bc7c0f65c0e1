//! SOM settings, their validation and their defaults.

use serde::{Deserialize, Serialize};

use super::clusters::MapClusters;
use super::lattice::{Lattice, Topology};
use crate::error::{Result, check_range};
use crate::limits;
use crate::math::Pca2d;
use crate::math::random::Seed;
use crate::preset::Preset;

/// The lattice of [`Preset::Paper`].
const PAPER_LATTICE: Lattice = Lattice {
    topology: Topology::Rectangular,
    width: 20,
    height: 30,
};
/// The automatic unit count is this factor times the square root of the row count (Vesanto's heuristic).
const AUTO_UNIT_COUNT_FACTOR: f32 = 5.0;
/// The maximum automatic unit count, before the sides are rounded. Keeps each cell legible in a plot.
const MAX_AUTO_UNIT_COUNT: f32 = 600.0;
/// The maximum automatic ratio of width to height.
const MAX_AUTO_ASPECT_RATIO: f32 = 1.5;
/// The minimum automatic width and height.
const MIN_AUTO_SIDE: f32 = 2.0;
/// The smallest `radius`, at which only the BMU moves.
const MIN_RADIUS: f64 = 0.1;
const MAX_EPOCHS: usize = 1000;
/// Prevents division by zero in the aspect ratio if the data has rank 1 or 0.
const MIN_STD_DEV: f32 = 1e-9;

impl Lattice {
    /// The maximum width and height. Every unit index then fits in a `u16`.
    pub const MAX_SIDE: usize = 200;
}

/// The SOM training algorithm.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SomAlgorithm {
    /// All units at once, from the rows that they win
    Batch,
    /// Kohonen's rule, one row at a time
    Online,
}

/// The initialization of a SOM's codebook.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum SomInit {
    /// A flat grid along the first two principal components
    Pca,
    /// Rows drawn at random
    Random,
}

/// Unvalidated SOM settings. An unset field takes the preset's default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Map")]
pub struct MapSettings {
    /// Units across [default: by the table; paper: 20]
    #[arg(long)]
    pub width: Option<usize>,
    /// Units down [default: by the table; paper: 30]
    #[arg(long)]
    pub height: Option<usize>,
    /// The shape of the cells [default: hexagonal; paper: rectangular]
    #[arg(long)]
    pub lattice: Option<Topology>,
    /// How the map is trained [default: batch; paper: online]
    #[arg(long)]
    pub training: Option<SomAlgorithm>,
    /// The initial learning rate of online training [default: 0.51]
    #[arg(id = "map_learning_rate", long = "map-learning-rate", value_name = "RATE")]
    pub learning_rate: Option<f64>,
    /// The initial neighborhood radius, in cells [default: by the map's size]
    #[arg(long)]
    pub radius: Option<f64>,
    /// Batch iterations, or online passes over the rows [default: 24, or by the map's size]
    #[arg(id = "map_epochs", long = "map-epochs", value_name = "N")]
    pub epochs: Option<usize>,
    /// Where the units start [default: pca]
    #[arg(long)]
    pub init: Option<SomInit>,
    /// The number of clusters of units [default: chosen by silhouette]
    #[arg(long, value_name = "N")]
    pub clusters: Option<usize>,
}

/// Validated SOM hyperparameters.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SomParams {
    /// The size and topology of the map.
    pub lattice: Lattice,
    /// The training algorithm.
    pub algorithm: SomAlgorithm,
    /// The initialization.
    pub init: SomInit,
    /// Replaces the default initial learning rate of online training.
    pub learning_rate: Option<f32>,
    /// Replaces the default initial radius.
    pub radius: Option<f32>,
    /// Replaces the default training length.
    pub epoch_count: Option<usize>,
    /// Seeds the sampling of training rows.
    pub seed: Seed,
}

impl MapSettings {
    /// Returns `training`, or the default of `preset`.
    pub(crate) fn resolve_algorithm(&self, preset: Preset) -> SomAlgorithm {
        self.training.unwrap_or(match preset {
            Preset::Auto => SomAlgorithm::Batch,
            Preset::Paper => SomAlgorithm::Online,
        })
    }

    /// Validates the settings that do not depend on the table, and returns `[width, height]`.
    ///
    /// # Errors
    ///
    /// If a setting is out of range.
    pub fn check_dimensions(&self) -> Result<[Option<usize>; 2]> {
        check_range("map.learning-rate", self.learning_rate, 0.0, 1.0)?;
        check_range("radius", self.radius, MIN_RADIUS, Lattice::MAX_SIDE as f64)?;
        check_range("map.epochs", self.epochs, 1, MAX_EPOCHS)?;
        check_range("clusters", self.clusters, 1, MapClusters::MAX_COUNT)?;
        Ok([
            check_range("width", self.width, 1, Lattice::MAX_SIDE)?,
            check_range("height", self.height, 1, Lattice::MAX_SIDE)?,
        ])
    }

    /// Validates the settings and fills in the defaults of `preset` for a table with `row_count` rows and this `pca`.
    ///
    /// # Errors
    ///
    /// If a dimension is out of range, or the codebook would exceed [`limits::CODEBOOK_VALUES`].
    pub fn resolve_params(&self, preset: Preset, row_count: usize, pca: &Pca2d, seed: Seed) -> Result<SomParams> {
        let default_lattice = match preset {
            Preset::Auto => select_auto_lattice(row_count, pca),
            Preset::Paper => PAPER_LATTICE,
        };

        let [width, height] = self.check_dimensions()?;
        let lattice = Lattice {
            topology: self.lattice.unwrap_or(default_lattice.topology),
            width: width.unwrap_or(default_lattice.width),
            height: height.unwrap_or(default_lattice.height),
        };
        let feature_count = pca.mean.len();
        limits::CODEBOOK_VALUES.check(lattice.unit_count() as u64 * feature_count as u64)?;
        Ok(SomParams {
            lattice,
            algorithm: self.resolve_algorithm(preset),
            init: self.init.unwrap_or(SomInit::Pca),
            learning_rate: self.learning_rate.map(|rate| rate as f32),
            radius: self.radius.map(|radius| radius as f32),
            epoch_count: self.epochs,
            seed,
        })
    }
}

/// Returns a hexagonal lattice whose size follows `row_count` and whose aspect ratio follows the standard deviations
/// along the principal components.
fn select_auto_lattice(row_count: usize, pca: &Pca2d) -> Lattice {
    let unit_count = (AUTO_UNIT_COUNT_FACTOR * (row_count as f32).sqrt()).min(MAX_AUTO_UNIT_COUNT);
    let aspect_ratio = (pca.std_devs[0] / pca.std_devs[1].max(MIN_STD_DEV)).clamp(1.0, MAX_AUTO_ASPECT_RATIO);
    let round_side = |side: f32| side.round().max(MIN_AUTO_SIDE) as usize;
    Lattice {
        topology: Topology::Hexagonal,
        width: round_side((unit_count * aspect_ratio).sqrt()),
        height: round_side((unit_count / aspect_ratio).sqrt()),
    }
}
