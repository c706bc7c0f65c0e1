//! Runs the phases and holds their latest results.

use std::sync::Arc;

use super::hash::hash_value;
use super::opened::Opened;
use super::phase::{Phase, PhaseKind, TableTraits};
use super::phase_result::PhaseResult;
use super::settings::Settings;

use crate::error::{Error, Result};
use crate::evaluate::{self, ValidatedNetwork};
use crate::filter::{self, RowStatuses, RowWeights};
use crate::map::{self, Som};
use crate::math::{Pca2d, Pool};
use crate::rules::{FittedNetwork, RuleSettings};

/// A result with the [`Settings::cache_key`] that it was computed under.
#[derive(Clone)]
struct CacheEntry {
    key: String,
    result: PhaseResult,
    /// Whether the result comes from a project.
    is_restored: bool,
}

/// An opened table and the results computed from it. Cloning is cheap, so a caller can run a phase on a clone and keep
/// the original if the phase fails.
#[derive(Clone)]
pub struct Experiment {
    /// The table.
    pub opened: Arc<Opened>,
    /// The filter's result.
    pub weights: Option<Arc<RowWeights>>,
    /// The map of all rows and then that of the kept rows; without a label, only the latter.
    pub maps: Arc<Vec<Som>>,
    rules: Option<Arc<ValidatedNetwork>>,
    /// The latest result of each phase.
    results: Vec<CacheEntry>,
    /// Results loaded from a project. Each replaces its phase's next run if the key matches.
    restored_results: Vec<CacheEntry>,
}

impl Experiment {
    /// An experiment without results.
    pub fn new(opened: Opened) -> Self {
        Self {
            opened: Arc::new(opened),
            weights: None,
            maps: Arc::default(),
            rules: None,
            results: Vec::new(),
            restored_results: Vec::new(),
        }
    }

    /// Runs `phase` on `pool` and returns its result, or `None` if the phase does not apply to the table. While the filter
    /// runs, `preview` receives a function that computes the weights so far.
    ///
    /// # Errors
    ///
    /// If a setting is invalid, a phase that `phase` reads has not been run, or the pool is aborted.
    pub async fn run(
        &mut self,
        phase: Phase,
        settings: &Settings,
        pool: &impl Pool,
        mut preview: impl FnMut(&dyn Fn() -> RowWeights),
    ) -> Result<Option<PhaseResult>> {
        if phase == Phase::Open || (phase == Phase::Filter && !self.opened.is_labeled()) {
            return Ok(None);
        }
        // Without a label, the rules describe the map's clusters.
        if phase == Phase::Rules && !self.opened.is_labeled() && !self.is_current(Phase::Map, settings) {
            self.update_result(Phase::Map, settings, pool, &mut preview).await?;
        }
        Ok(Some(self.update_result(phase, settings, pool, &mut preview).await?))
    }

    async fn update_result(
        &mut self,
        phase: Phase,
        settings: &Settings,
        pool: &impl Pool,
        preview: &mut impl FnMut(&dyn Fn() -> RowWeights),
    ) -> Result<PhaseResult> {
        let key = self.get_cache_key(phase, settings);
        let restored_result = self.take_restored_result(phase, &key);
        let is_restored = restored_result.is_some();
        let result = match restored_result {
            Some(result) => result,
            None => self.compute_result(phase, settings, pool, preview).await?,
        };
        self.store_result(CacheEntry {
            key,
            result: result.clone(),
            is_restored,
        });
        Ok(result)
    }

    fn get_cache_key(&self, phase: Phase, settings: &Settings) -> String {
        settings.cache_key(
            phase,
            TableTraits {
                is_generated: false,
                is_labeled: self.opened.is_labeled(),
            },
        )
    }

    fn is_current(&self, phase: Phase, settings: &Settings) -> bool {
        self.results
            .iter()
            .any(|entry| entry.result.phase() == phase && entry.key == self.get_cache_key(phase, settings))
    }

    /// Uses a project's `results` in place of the next run of their phases. If any is incompatible with the table, all are
    /// ignored and computed again.
    pub fn restore(&mut self, results: Vec<PhaseResult>, settings: &Settings) {
        if !results.iter().all(|result| result.is_compatible(&self.opened)) {
            return;
        }
        for result in results {
            self.restored_results.push(CacheEntry {
                key: self.get_cache_key(result.phase(), settings),
                result: result.with_predictions(&self.opened.data),
                is_restored: true,
            });
        }
    }

    fn take_restored_result(&mut self, phase: Phase, key: &str) -> Option<PhaseResult> {
        let index = self
            .restored_results
            .iter()
            .position(|entry| entry.result.phase() == phase)?;
        let entry = self.restored_results.remove(index);
        (entry.key == key).then_some(entry.result)
    }

    fn store_result(&mut self, entry: CacheEntry) {
        match &entry.result {
            PhaseResult::Weights(weights) => self.weights = Some(weights.clone()),
            PhaseResult::Maps(maps) => self.maps = maps.clone(),
            PhaseResult::Rules(rules) => self.rules = Some(rules.clone()),
            _ => {}
        }
        self.results
            .retain(|other| other.result.phase() != entry.result.phase());
        self.results.push(entry);
    }

    /// Whether a result in the fingerprint comes from a project, and so perhaps from another release.
    pub fn has_restored_results(&self) -> bool {
        self.results
            .iter()
            .any(|entry| entry.is_restored && entry.result.phase().kind() == PhaseKind::Primary)
    }

    /// Returns the results that are up to date under `settings`.
    pub fn get_current_results(&self, settings: &Settings) -> Vec<PhaseResult> {
        let current = self
            .results
            .iter()
            .filter(|entry| self.is_current(entry.result.phase(), settings));
        current.map(|entry| entry.result.clone()).collect()
    }

    async fn compute_result(
        &self,
        phase: Phase,
        settings: &Settings,
        pool: &impl Pool,
        preview: impl FnMut(&dyn Fn() -> RowWeights),
    ) -> Result<PhaseResult> {
        let Opened { data, encoder, .. } = &*self.opened;
        let preset = settings.preset();
        match phase {
            Phase::Open => unreachable!("`run` returns early for `Phase::Open`"),
            Phase::Filter => {
                let params = settings.filter.check(preset)?;
                let weights = filter::weigh(pool, data, encoder, &params, settings.seed("filter"), preview).await?;
                Ok(PhaseResult::Weights(weights.into()))
            }
            Phase::Map => {
                let mut training_masks = vec![self.compute_row_statuses(settings)?.to_kept_mask()];
                if self.opened.is_labeled() {
                    training_masks.insert(0, vec![true; data.row_count()]);
                }
                Ok(PhaseResult::Maps(
                    self.fit_maps(settings, pool, training_masks).await?.into(),
                ))
            }
            Phase::Rules => Ok(PhaseResult::Rules(self.fit_rules(settings, pool).await?.into())),
            Phase::Compare => {
                self.opened.require_label("A comparison")?;
                let validator = self
                    .create_validator(settings)?
                    .with_test_labels(&self.opened.unflipped_labels);
                let filter = settings.filter.check(preset)?;
                let params = RuleSettings {
                    explain: None,
                    ..settings.rules.clone()
                }
                .resolve_params(preset)?;
                let resolve_map_params = |row_count, pca: &Pca2d| settings.resolve_map_params(row_count, pca);
                let comparison =
                    evaluate::compare_filtering(pool, &validator, &filter, resolve_map_params, &params).await?;
                Ok(PhaseResult::Comparison(comparison))
            }
            Phase::Sweep => {
                self.opened.require_label("The filter")?;
                let params = settings.filter.check(preset)?;
                let points =
                    evaluate::sweep_prototype_count(pool, data, encoder, &params, settings.seed("filter")).await?;
                Ok(PhaseResult::Sweep(points))
            }
        }
    }

    /// Fits one map for each of `training_masks`, on the rows where that mask is true.
    pub async fn fit_maps(
        &self,
        settings: &Settings,
        pool: &impl Pool,
        training_masks: Vec<Vec<bool>>,
    ) -> Result<Vec<Som>> {
        let Opened { data, pca, .. } = &*self.opened;
        let params = settings.resolve_map_params(data.row_count(), pca)?;
        map::fit_maps(pool, self.opened.encode_features().into(), pca, &params, training_masks).await
    }

    /// Returns each row's status and label under the threshold and the overrides in `settings`.
    ///
    /// # Errors
    ///
    /// [`Error::PhaseNotRun`] if the table has a label and the filter has not been run.
    pub fn compute_row_statuses(&self, settings: &Settings) -> Result<RowStatuses> {
        let statuses = self.opened.apply_overrides(settings)?;
        match &self.weights {
            Some(weights) => Ok(statuses.apply_threshold(weights, settings.filter.check_threshold()?)),
            None if self.opened.is_labeled() => Err(Error::PhaseNotRun("filter")),
            None => Ok(statuses),
        }
    }

    /// The fitted network.
    ///
    /// # Errors
    ///
    /// [`Error::PhaseNotRun`] if the rules phase has not been run.
    pub fn learned(&self) -> Result<&FittedNetwork> {
        Ok(&self.validated_network()?.fitted)
    }

    pub(crate) fn validated_network(&self) -> Result<&ValidatedNetwork> {
        self.rules.as_deref().ok_or(Error::PhaseNotRun("rules"))
    }

    /// A short hash of the weights, the maps and the network.
    pub fn fingerprint(&self) -> String {
        let network = self.rules.as_ref().map(|rules| &rules.fitted.network);
        // The noise estimate is left out: the weights depend on it, and a project that lacks it keeps its fingerprint.
        let weights = self
            .weights
            .as_ref()
            .map(|rows| (&rows.weights, &rows.suggested_labels, &rows.is_likely_mislabeled));
        hash_value(&(weights, &self.maps, network))
    }
}
