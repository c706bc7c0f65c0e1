//! The rules phase: its rows, its labels and its cross-validation.

use std::borrow::Cow;

use super::pipeline::Experiment;
use super::settings::Settings;
use crate::dataset::Dataset;
use crate::error::{Error, Result};
use crate::evaluate::{CrossValidator, ValidatedNetwork, fit_validated_network};
use crate::filter::RowStatus;
use crate::math::{Pool, find_true_indices};
use crate::rules::{self, OneVsRest, SizeChoice};

impl Experiment {
    /// Fits the network. It is cross-validated if the table has a label and can be split.
    pub(super) async fn fit_rules(&self, settings: &Settings, pool: &impl Pool) -> Result<ValidatedNetwork> {
        let params = settings.rules.resolve_params(settings.preset())?;
        let seed = settings.seed("rules");
        let (data, rows) = self.select_rule_training_data(settings)?;
        let mut validated = if let Some(validator) = self.create_rule_validator(settings)? {
            // A filter that removes no row has no part in the method that is validated.
            let filter = settings.filter.check(settings.preset())?;
            let filter = (settings.uses_filter_for_rules() && self.has_filtered_rows(settings)?).then_some(&filter);
            fit_validated_network(pool, &validator, filter, (&data, &rows), &params, seed).await?
        } else {
            let fitted = rules::fit_network(pool, &data, &rows, &params, SizeChoice::Training, seed).await?;
            ValidatedNetwork {
                fitted,
                score: None,
                growth: Vec::new(),
            }
        };
        validated.fitted.fit_outlines(&data)?;
        validated.fitted.network.cell_fixes.clone_from(&self.opened.cell_fixes);
        Ok(validated)
    }

    /// Returns the rules as text, with their figures.
    pub(crate) fn format_rules(&self, settings: &Settings) -> Result<String> {
        let validated = self.validated_network()?;
        let labels = self.opened.resolve_labels(settings)?;
        let rule_rows = validated.find_rule_rows(&self.opened.data, &labels);
        Ok(validated
            .fitted
            .network
            .format_rules(&validated.describe_rules(&rule_rows, &labels)))
    }

    fn has_filtered_rows(&self, settings: &Settings) -> Result<bool> {
        let statuses = self.compute_row_statuses(settings)?.statuses;
        Ok(statuses
            .iter()
            .any(|&status| !status.is_kept() && status != RowStatus::RemovedByUser))
    }

    /// Returns `None` if the table has no label or cannot be split.
    fn create_rule_validator(&self, settings: &Settings) -> Result<Option<CrossValidator>> {
        if !self.opened.is_labeled() {
            return Ok(None);
        }
        let validator = match self.create_validator(settings) {
            Err(Error::TooFewRowsToSplit) => return Ok(None),
            result => result?,
        };
        Ok(Some(match &settings.rules.explain {
            Some(class_name) => validator.with_merged_classes(OneVsRest::new(&self.opened.data.classes, class_name)?),
            None => validator,
        }))
    }

    pub(super) fn create_validator(&self, settings: &Settings) -> Result<CrossValidator> {
        let overrides = self.opened.apply_overrides(settings)?;
        CrossValidator::new(&self.opened.data, &overrides, settings.seed("trial"))
    }

    /// Returns the data and the row indices that the rules are fitted to. The labels include the user's corrections; a table
    /// without a label column is labeled by the map's clusters.
    pub(crate) fn select_rule_training_data(&self, settings: &Settings) -> Result<(Cow<'_, Dataset>, Vec<usize>)> {
        let statuses = if settings.uses_filter_for_rules() {
            self.compute_row_statuses(settings)?
        } else {
            self.opened.apply_overrides(settings)?
        };
        let rows = find_true_indices(statuses.to_kept_mask());
        let mut data = Cow::Borrowed(&self.opened.data);
        if !self.opened.is_labeled() {
            let som = self.maps.first().ok_or(Error::PhaseNotRun("map"))?;
            let clusters = settings.cluster_map(som);
            data.to_mut().labels = clusters.assign_rows(som);
            data.to_mut().classes = (1..=clusters.cluster_count)
                .map(|number| format!("cluster {number}"))
                .collect();
        } else if statuses.labels != data.labels {
            data.to_mut().labels = statuses.labels;
        }
        if let Some(class_name) = &settings.rules.explain {
            self.opened.require_label("Explaining a class")?;
            OneVsRest::new(&data.classes, class_name)?.merge_classes(data.to_mut());
        }
        Ok((data, rows))
    }
}
