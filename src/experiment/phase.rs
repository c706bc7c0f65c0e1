//! The phases of an experiment: their order, their dependencies, and the settings that each one reads.

use serde::{Deserialize, Serialize};

use super::hash::hash_value;
use super::settings::Settings;

/// A unit of work that gives one result.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    /// Read the table.
    Open,
    /// Compute the row weights.
    Filter,
    /// Fit the maps of all rows and of the kept rows.
    Map,
    /// Cross-validate the rule settings, and fit the network.
    Rules,
    /// Cross-validate classifiers with and without the filter.
    Compare,
    /// Run the filter with different prototype counts.
    Sweep,
}

/// When a phase runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum PhaseKind {
    /// For every table.
    Primary,
    /// When the user requests it.
    OnDemand,
}

/// One phase of the dependency graph under given settings.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct PhaseNode {
    /// The phase.
    pub phase: Phase,
    /// The phase's [`Settings::cache_key`].
    pub key: String,
    /// The phase whose result must be up to date first, apart from [`Phase::Open`].
    pub dependency: Option<Phase>,
    /// When the phase runs.
    pub kind: PhaseKind,
}

/// The properties of a table that determine which settings a phase reads.
#[derive(Clone, Copy, Debug)]
pub struct TableTraits {
    /// Whether its rows depend on the seed.
    pub is_generated: bool,
    /// Whether it has a label column.
    pub is_labeled: bool,
}

impl Phase {
    /// All phases, each after its dependency, in order of priority.
    pub const ALL: [Self; 6] = [
        Self::Open,
        Self::Filter,
        Self::Map,
        Self::Rules,
        Self::Compare,
        Self::Sweep,
    ];

    /// When the phase runs.
    pub fn kind(self) -> PhaseKind {
        match self {
            Self::Open | Self::Filter | Self::Map | Self::Rules => PhaseKind::Primary,
            Self::Compare | Self::Sweep => PhaseKind::OnDemand,
        }
    }

    /// The phase whose result must be up to date before this one runs, apart from [`Phase::Open`].
    pub fn dependency(self, settings: &Settings) -> Option<Self> {
        match self {
            Self::Map => Some(Self::Filter),
            Self::Rules => settings.uses_filter_for_rules().then_some(Self::Filter),

            Self::Open | Self::Filter | Self::Compare | Self::Sweep => None,
        }
    }
}

impl Settings {
    /// Returns the dependency graph in the order of [`Phase::ALL`].
    pub fn describe_phases(&self, table: TableTraits) -> Vec<PhaseNode> {
        let nodes = Phase::ALL.into_iter().map(|phase| PhaseNode {
            phase,
            key: self.cache_key(phase, table),
            dependency: phase.dependency(self),
            kind: phase.kind(),
        });
        nodes.collect()
    }

    /// Hashes the settings that `phase` reads: on one table, equal keys mean equal results.
    pub fn cache_key(&self, phase: Phase, table: TableTraits) -> String {
        let mut inputs = Self {
            seed: self.seed,
            preset: self.preset,
            table: self.table.clone(),
            signals: self.signals.clone(),
            generator: self.generator.clone(),
            ..Self::default()
        };
        // Without a label, the rules describe the map's clusters.
        if matches!(phase, Phase::Map | Phase::Compare) || (phase == Phase::Rules && !table.is_labeled) {
            inputs.map = self.map.clone();
        }
        let fits_rules = phase == Phase::Rules;
        if fits_rules || phase == Phase::Compare {
            inputs.rules = self.rules.clone();
        }
        if !matches!(phase, Phase::Open | Phase::Filter | Phase::Sweep) {
            inputs.overrides = self.overrides.clone();
        }
        if phase != Phase::Open && (!fits_rules || self.uses_filter_for_rules()) {
            inputs.filter = self.filter.clone();
        }
        match phase {
            Phase::Open => {
                inputs.seed = self.seed.filter(|_| table.is_generated || self.table.flip.is_some());
                inputs.preset = None;
            }
            Phase::Filter => inputs.filter.threshold = None,
            Phase::Sweep => inputs.filter.prototypes = None,
            Phase::Compare => inputs.rules.explain = None,
            Phase::Map | Phase::Rules => {}
        }
        hash_value(&inputs)
    }
}

#[cfg(test)]
mod tests {
    use super::Phase::*;
    use super::*;
    use crate::rules::TrainingRows;

    fn find_invalidated_phases(settings: &Settings, change: impl Fn(&mut Settings)) -> Vec<Phase> {
        let mut changed = settings.clone();
        change(&mut changed);
        let table = TableTraits {
            is_generated: false,
            is_labeled: true,
        };
        let is_invalidated = |&phase: &Phase| settings.cache_key(phase, table) != changed.cache_key(phase, table);
        Phase::ALL.into_iter().filter(is_invalidated).collect()
    }

    #[test]
    fn setting_invalidates_only_the_phases_that_read_it() {
        let mut settings = Settings::default();
        let actual = find_invalidated_phases(&settings, |settings| settings.map.width = Some(3));
        assert_eq!(actual, [Map, Compare]);
        let actual = find_invalidated_phases(&settings, |settings| settings.rules.nodes = Some(3));
        assert_eq!(actual, [Rules, Compare]);
        let actual = find_invalidated_phases(&settings, |settings| settings.overrides.keep = vec![1]);
        assert_eq!(actual, [Map, Rules, Compare]);
        assert_eq!(
            find_invalidated_phases(&settings, |settings| settings.display.projector = true),
            []
        );

        settings.rules.rows = Some(TrainingRows::All);
        let actual = find_invalidated_phases(&settings, |settings| settings.filter.threshold = Some(0.9));
        assert_eq!(actual, [Map, Compare, Sweep]);
    }
}
