//! The state from which figures are drawn and reports are written.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster_report::ClusterReport;
use super::decision_grid::DecisionGrid;
use super::evaluation_report::{ComparisonReport, ScoreReport};
use super::filter_report::{FilterOutcome, FilterReport};
use super::finding_report::FindingReport;
use super::label_summary::LabelSummary;
use super::map_report::MapReport;
use super::membership::Membership;
use super::noise_summary::ErrorPair;
use super::rules_report::RulesReport;
use super::scene_update::{SceneUpdate, TableView};
use super::training_frame::TrainingFrame;
use crate::error::Result;
use crate::evaluate::{GrowthPoint, SweepPoint};
use crate::experiment::Settings;
use crate::filter::{RowAction, RowStatuses, RowWeights};
use crate::map::{Som, SomLabeling};
use crate::math::{find_true_indices, sort_by_f64_key};

/// The number of rows of each class in [`SelectionPreset::Surprising`].
const SURPRISING_ROWS_PER_CLASS: usize = 5;

/// The latest results and the user's selection.
#[allow(missing_docs)]
pub struct Scene {
    pub table: TableView,
    pub weights: Option<Arc<RowWeights>>,
    /// The rows below the default threshold, by pair of classes.
    pub error_pairs: Vec<ErrorPair>,
    /// The `threshold` setting, or the default threshold of `weights`.
    pub threshold: f64,
    pub statuses: RowStatuses,
    pub maps: Arc<Vec<Som>>,
    /// The class counts of each of `maps`.
    pub labelings: Vec<SomLabeling>,
    pub clusters: Option<ClusterReport>,
    /// The rows far from every unit that no other finding explains.
    pub far_rows: Option<FindingReport>,
    pub rules: Option<RulesReport>,
    /// The rows of each rule, and then of ELSE.
    pub rule_rows: Vec<Vec<usize>>,
    /// Indexed by rule, then by term.
    pub memberships: Vec<Vec<Membership>>,
    pub decision_grid: Option<DecisionGrid>,
    pub score: Option<ScoreReport>,
    pub growth: Vec<GrowthPoint>,
    pub comparison: Option<ComparisonReport>,
    pub sweep: Vec<SweepPoint>,
    /// The latest frame of a stepped training.
    pub training_frame: Option<TrainingFrame>,
    /// The selected rows, in ascending order.
    pub selection: Vec<u32>,
}

/// A named set of rows to select.
#[derive(Clone, Copy, Debug, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum SelectionPreset {
    /// No rows.
    Empty,
    /// The rows that are not kept.
    Removed,
    /// The rows with the lowest weights in each class.
    Surprising,
    /// The rows whose labels the `flip` setting changed.
    Flipped,
    /// The rows of a class.
    Class(u16),
    /// The rows that a rule classifies.
    Rule(u16),
    /// The rows of a cluster of the map.
    Cluster(u16),
    /// The rows of a finding.
    Finding(usize),
}

/// Every result as text and numbers. `siftmap run` prints it as JSON.
#[derive(Serialize, tsify::Tsify)]
#[allow(missing_docs)]
pub struct Report {
    /// The lines of the file that are not read as data.
    pub skipped_lines: Vec<String>,
    pub filter: Option<FilterReport>,
    pub map: Option<MapReport>,
    pub rules: Option<RulesReport>,
    /// The two inputs of the decision grid.
    #[serde(rename = "regions")]
    pub grid_inputs: Option<[usize; 2]>,
    pub score: Option<ScoreReport>,
    pub growth: Vec<GrowthPoint>,
    pub comparison: Option<ComparisonReport>,
    pub sweep: Vec<SweepPoint>,
}

impl Scene {
    /// A scene without results.
    pub fn new(table: TableView) -> Self {
        Self {
            statuses: RowStatuses::from_labels(&table.labels),
            table,
            weights: None,
            error_pairs: Vec::new(),
            threshold: 0.0,
            maps: Arc::default(),
            labelings: Vec::new(),
            clusters: None,
            far_rows: None,
            rules: None,
            rule_rows: Vec::new(),
            memberships: Vec::new(),
            decision_grid: None,
            score: None,
            growth: Vec::new(),
            comparison: None,
            sweep: Vec::new(),
            training_frame: None,
            selection: Vec::new(),
        }
    }

    /// Stores `update`, then applies `settings`.
    ///
    /// # Errors
    ///
    /// As for [`Scene::apply_settings`]. The update is stored even then.
    pub fn apply(&mut self, update: SceneUpdate, settings: &Settings) -> Result<()> {
        let has_new_maps = matches!(update, SceneUpdate::Maps { .. });
        match update {
            SceneUpdate::Unchanged => {}
            SceneUpdate::Weights(weights) => {
                self.error_pairs = weights
                    .as_ref()
                    .map_or_default(|weights| ErrorPair::group_rows(weights, &self.table.labels));
                self.weights = weights;
            }
            SceneUpdate::Maps {
                maps,
                clusters,
                far_rows,
            } => {
                self.maps = maps;
                self.clusters = Some(clusters);
                self.far_rows = far_rows.and_then(|finding| self.exclude_explained_rows(finding.rows));
            }
            SceneUpdate::Rules {
                report,
                rule_rows,
                score,
                growth,
                memberships,
            } => {
                self.rules = Some(*report);
                self.rule_rows = rule_rows;
                self.memberships = memberships;
                self.decision_grid = None;
                self.score = score;
                self.growth = growth;
            }
            SceneUpdate::DecisionGrid(grid) => self.decision_grid = Some(grid),

            SceneUpdate::Comparison(comparison) => self.comparison = Some(comparison),
            SceneUpdate::Sweep(points) => self.sweep = points,
            SceneUpdate::TrainingFrame(frame) => self.training_frame = Some(*frame),
        }
        let result = self.apply_settings(settings);
        if has_new_maps {
            let class_count = self.classes().len();
            let labelings = self
                .maps
                .iter()
                .map(|som| SomLabeling::new(som, &self.statuses.labels, class_count));
            self.labelings = labelings.collect();
        }
        result
    }

    /// Applies the threshold and the row overrides, which need no training.
    ///
    /// # Errors
    ///
    /// If the threshold is out of range, or an override names an unknown row or class.
    pub fn apply_settings(&mut self, settings: &Settings) -> Result<()> {
        let threshold = settings.filter.check_threshold()?;
        self.threshold = threshold
            .or(self.weights.as_ref().map(|weights| weights.default_threshold))
            .unwrap_or(0.0);
        let overrides = settings.overrides.merge_onto(&self.table.file_overrides);
        let statuses = RowStatuses::new(&self.table.labels, self.classes(), &overrides)?;
        self.statuses = match &self.weights {
            Some(weights) => statuses.apply_threshold(weights, threshold),
            None => statuses,
        };
        Ok(())
    }

    /// Replaces the selection with the rows of `preset`.
    pub fn select_rows(&mut self, preset: SelectionPreset) {
        let rows = match preset {
            SelectionPreset::Empty => Vec::new(),
            SelectionPreset::Removed => {
                find_true_indices(self.statuses.statuses.iter().map(|status| !status.is_kept()))
            }
            SelectionPreset::Surprising => self.find_surprising_rows(),
            SelectionPreset::Flipped => self.table.flipped_rows.clone(),
            SelectionPreset::Class(class) => {
                find_true_indices(self.statuses.labels.iter().map(|&label| label == class))
            }
            SelectionPreset::Cluster(cluster) => self.clusters.as_ref().map_or_default(|report| {
                find_true_indices(
                    report
                        .partition
                        .assign_rows(&self.maps[0])
                        .into_iter()
                        .map(|other| other == cluster),
                )
            }),
            SelectionPreset::Finding(index) => self
                .iter_findings()
                .nth(index)
                .map_or_default(|finding| finding.rows.clone()),
            SelectionPreset::Rule(rule) => self.rule_rows.get(usize::from(rule)).cloned().unwrap_or_default(),
        };
        self.selection = rows.into_iter().map(|row| row as u32).collect();
    }

    /// Returns the [`SURPRISING_ROWS_PER_CLASS`] rows with the lowest weights in each class, in ascending order.
    fn find_surprising_rows(&self) -> Vec<usize> {
        let Some(weights) = &self.weights else {
            return Vec::new();
        };
        let labels = &self.table.labels;
        let mut rows = find_true_indices(weights.weights.iter().map(|weight| !weight.is_nan()));
        sort_by_f64_key(&mut rows, |&row| weights.weights[row].into());
        let mut class_counts = vec![0; self.classes().len()];
        rows.retain(|&row| {
            let count = &mut class_counts[usize::from(labels[row])];
            *count += 1;
            *count <= SURPRISING_ROWS_PER_CLASS
        });
        sort_by_f64_key(&mut rows, |&row| row as f64);
        rows
    }

    /// The class names.
    pub fn classes(&self) -> &[String] {
        &self.table.overview.classes
    }

    /// Whether the table has a label column.
    pub fn is_labeled(&self) -> bool {
        !self.classes().is_empty()
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.table.labels.len()
    }

    /// Applies `action` to the 0-based `rows` in `settings`.
    pub fn apply_row_action(&self, settings: &mut Settings, action: &RowAction, rows: &[u32]) {
        let get_suggested_class = |row: usize| {
            let label = self.weights.as_ref()?.suggested_labels[row];
            self.classes().get(usize::from(label)).cloned()
        };
        settings
            .overrides
            .apply(action, rows, &self.table.file_overrides, get_suggested_class);
    }

    /// The class sizes and the notes on labels, after the user's corrections.
    pub fn summarize_labels(&self) -> LabelSummary {
        LabelSummary::new(&self.statuses.labels, self.classes())
    }

    /// The filter's part of the [`Report`], which changes with the threshold.
    pub fn create_filter_report(&self) -> Option<FilterReport> {
        Some(FilterReport::new(&FilterOutcome {
            weights: self.weights.as_ref()?,
            threshold: self.threshold,
            statuses: &self.statuses,
            error_pairs: &self.error_pairs,
            table: &self.table,
        }))
    }

    /// Every result as text and numbers.
    pub fn create_report(&self) -> Report {
        Report {
            skipped_lines: self.table.overview.skipped_lines.clone(),
            filter: self.create_filter_report(),
            map: self
                .clusters
                .as_ref()
                .map(|clusters| MapReport::new(&self.maps, &self.labelings, clusters)),
            rules: self.rules.clone(),
            grid_inputs: self.decision_grid.as_ref().map(|grid| grid.inputs),
            score: self.score.clone(),
            growth: self.growth.clone(),
            comparison: self.comparison.clone(),
            sweep: self.sweep.clone(),
        }
    }
}
