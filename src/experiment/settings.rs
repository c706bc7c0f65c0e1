//! All settings of an experiment.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::display_settings::DisplaySettings;
use crate::dataset::SignalSettings;
use crate::error::Result;
use crate::filter::{FilterSettings, RowOverrides};
use crate::map::{MapClusters, MapSettings, Som, SomParams};
use crate::math::Pca2d;
use crate::math::random::Seed;
use crate::preset::Preset;
use crate::rules::{RuleSettings, TrainingRows};
use crate::synthetic::GeneratorSettings;
use crate::table::DataSettings;

/// Everything that defines an experiment except its table. The command's flags, a link's keys and the page's types are
/// derived from these fields.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, tsify::Tsify, clap::Args)]
#[serde(default)]
#[allow(missing_docs)]
pub struct Settings {
    /// The seed of all random numbers [default: 1]
    #[arg(long)]
    pub seed: Option<u32>,
    /// The defaults for settings that are not given [default: auto]
    #[arg(long)]
    pub preset: Option<Preset>,
    #[command(flatten)]
    pub table: DataSettings,
    #[command(flatten)]
    pub signals: SignalSettings,
    #[command(flatten)]
    pub filter: FilterSettings,
    #[command(flatten)]
    pub map: MapSettings,
    #[command(flatten)]
    pub rules: RuleSettings,
    #[arg(skip)]
    #[serde(rename = "rows")]
    pub overrides: RowOverrides,
    #[arg(skip)]
    #[serde(rename = "make")]
    pub generator: GeneratorSettings,
    #[arg(skip)]
    #[serde(rename = "page")]
    pub display: DisplaySettings,
}

impl Settings {
    /// The value of `seed` if it is unset.
    pub const DEFAULT_SEED: u32 = 1;

    /// The seed of the random stream called `stream_name`.
    pub fn seed(&self, stream_name: &str) -> Seed {
        Seed::new(self.seed.unwrap_or(Self::DEFAULT_SEED)).derive_named(stream_name)
    }

    /// The preset, or the default one if it is unset.
    pub fn preset(&self) -> Preset {
        self.preset.unwrap_or_default()
    }

    /// Checks the ranges that do not depend on the table, so that an error is reported before the table is read.
    pub fn validate(&self) -> Result<()> {
        self.filter.check(self.preset())?;
        self.map.check_dimensions()?;
        self.rules.resolve_params(self.preset())?;
        Ok(())
    }

    /// Returns the map's parameters for a table with `row_count` rows and the principal components `pca`.
    pub fn resolve_map_params(&self, row_count: usize, pca: &Pca2d) -> Result<SomParams> {
        self.map.resolve_params(self.preset(), row_count, pca, self.seed("map"))
    }

    /// Groups the units of `som` into clusters.
    pub fn cluster_map(&self, som: &Som) -> MapClusters {
        MapClusters::fit(som, self.map.clusters, self.seed("clusters"))
    }

    /// Whether the rules are fitted to the kept rows only.
    pub fn uses_filter_for_rules(&self) -> bool {
        self.rules.rows != Some(TrainingRows::All)
    }

    /// Whether changing to `other` can renumber the rows or rename the classes that the overrides refer to.
    pub fn invalidates_overrides(&self, other: &Self) -> bool {
        self.signals != other.signals
            || self.table.label != other.table.label
            || self.table.no_label != other.table.no_label
            || self.table.bins != other.table.bins
            || self.table.encoding != other.table.encoding
            || self.table.header != other.table.header
            || self.table.separator != other.table.separator
            || self.table.match_case != other.table.match_case
            || self.table.sheet != other.table.sheet
            || self.table.keep_totals != other.table.keep_totals
    }

    /// Returns these settings with every value that is set in `other` replaced.
    pub fn merge(&self, other: &Self) -> Self {
        let unset = Self::default().to_json();
        let mut merged = self.to_json();
        for (pointer, value) in flatten_json(&other.to_json()) {
            if unset.pointer(&pointer) != Some(value) {
                set_json_value(&mut merged, &pointer, value.clone());
            }
        }
        serde_json::from_value(merged).expect("each merged value comes from a field of the same type")
    }

    pub(crate) fn to_json(&self) -> Value {
        serde_json::to_value(self).expect("settings have string keys only")
    }
}

/// Returns each non-object value within `value`, with its JSON pointer.
pub(crate) fn flatten_json(value: &Value) -> Vec<(String, &Value)> {
    let Some(fields) = value.as_object() else {
        return vec![(String::new(), value)];
    };
    let mut leaves = Vec::new();
    for (name, field) in fields {
        for (pointer, leaf) in flatten_json(field) {
            leaves.push((format!("/{name}{pointer}"), leaf));
        }
    }
    leaves
}

/// Replaces the value at `pointer`, which must come from [`flatten_json`] on serialized settings.
pub(crate) fn set_json_value(settings: &mut Value, pointer: &str, value: Value) {
    *settings
        .pointer_mut(pointer)
        .expect("all serialized settings have the same fields") = value;
}
