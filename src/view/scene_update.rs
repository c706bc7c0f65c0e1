//! The messages that carry results to a [`Scene`](super::Scene), possibly from a worker to the main thread.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::cluster_report::ClusterReport;
use super::decision_grid::DecisionGrid;
use super::evaluation_report::{ComparisonReport, ScoreReport};
use super::finding_report::FindingReport;
use super::membership::Membership;
use super::overview::Overview;
use super::projection::Projection;
use super::rules_report::RulesReport;
use super::training_frame::TrainingFrame;
use crate::audit::find_far_rows;
use crate::dataset::Scale;
use crate::error::Result;
use crate::evaluate::{GrowthPoint, SweepPoint, ValidatedNetwork};
use crate::experiment::{Experiment, Opened, PhaseResult, Settings};
use crate::filter::{RowOverrides, RowWeights};
use crate::map::Som;

/// What the figures need of the table. A scene is created from it.
#[derive(Serialize, Deserialize)]
pub struct TableView {
    /// The table's summary.
    pub overview: Overview,
    /// Each row's position in the scatter plot.
    pub projection: Projection,
    /// Each row's class before the user's overrides.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub labels: Vec<u16>,
    /// Each row's line number in the source file.
    #[serde(with = "crate::math::serde_pod_vec")]
    pub line_numbers: Vec<u32>,
    /// Each encoded feature's scale.
    pub scales: Vec<Scale>,
    /// The rows whose labels the `flip` setting changed.
    pub flipped_rows: Vec<usize>,
    /// The decisions that the file records.
    pub file_overrides: RowOverrides,
    /// The findings that need no training.
    pub findings: Vec<FindingReport>,
}

impl TableView {
    /// Summarizes and projects `opened`.
    pub fn new(opened: &Opened) -> Self {
        Self {
            overview: Overview::new(opened),
            projection: Projection::from_table(opened),
            labels: opened.data.labels.clone(),
            line_numbers: opened.table.line_numbers(),
            scales: opened.encoder.scales.clone(),
            flipped_rows: opened.flipped_rows.clone(),
            file_overrides: opened.file_overrides.clone(),
            findings: FindingReport::list_for_table(opened),
        }
    }
}

/// A change to a scene.
#[derive(Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum SceneUpdate {
    /// The phase does not apply to the table.
    Unchanged,
    /// `None` clears the weights of a canceled preview.
    Weights(Option<Arc<RowWeights>>),
    Maps {
        maps: Arc<Vec<Som>>,
        clusters: ClusterReport,
        far_rows: Option<FindingReport>,
    },
    Rules {
        report: Box<RulesReport>,
        /// The rows of each rule, and then of ELSE.
        rule_rows: Vec<Vec<usize>>,
        score: Option<ScoreReport>,
        growth: Vec<GrowthPoint>,
        memberships: Vec<Vec<Membership>>,
    },
    DecisionGrid(DecisionGrid),

    Comparison(ComparisonReport),
    Sweep(Vec<SweepPoint>),
    TrainingFrame(Box<TrainingFrame>),
}

impl SceneUpdate {
    /// The update that shows what [`Experiment::run`] returned for the table `opened` under `settings`.
    pub fn from_result(result: Option<PhaseResult>, opened: &Opened, settings: &Settings) -> Result<Self> {
        let Some(result) = result else {
            return Ok(Self::Unchanged);
        };
        Ok(match result {
            PhaseResult::Weights(weights) => Self::Weights(Some(weights)),
            PhaseResult::Maps(maps) => Self::from_maps(maps, opened, settings)?,
            PhaseResult::Rules(validated) => Self::from_network(&validated, opened, settings)?,
            PhaseResult::Comparison(comparison) => Self::Comparison(ComparisonReport::new(comparison)),
            PhaseResult::Sweep(points) => Self::Sweep(points),
        })
    }

    /// The update that shows `maps`, with the clusters and the far rows of the first.
    pub fn from_maps(maps: Arc<Vec<Som>>, opened: &Opened, settings: &Settings) -> Result<Self> {
        let som = &maps[0];
        let labels = opened.apply_overrides(settings)?.labels;
        Ok(Self::Maps {
            clusters: ClusterReport::new(&opened.data, &labels, som, settings.cluster_map(som)),
            far_rows: find_far_rows(&opened.data, &opened.encoder, som)
                .map(|finding| FindingReport::new(finding, opened)),
            maps,
        })
    }

    fn from_network(validated: &ValidatedNetwork, opened: &Opened, settings: &Settings) -> Result<Self> {
        let params = settings.rules.resolve_params(settings.preset())?;
        let labels = opened.resolve_labels(settings)?;
        let rule_rows = validated.find_rule_rows(&opened.data, &labels);
        let rules = validated.describe_rules(&rule_rows, &labels);
        let labeled_count = opened.data.find_labeled_rows().len();
        Ok(Self::Rules {
            report: RulesReport::new(validated, rules, &params, opened.is_labeled()).into(),
            rule_rows,
            score: validated
                .score
                .as_ref()
                .map(|score| ScoreReport::new(score, labeled_count)),
            growth: validated.growth.clone(),
            memberships: Membership::compute_for_network(&validated.fitted.network),
        })
    }

    /// The update that shows the network's decision regions over two `inputs`; by default, the two most important.
    pub fn from_decision_grid(experiment: &Experiment, inputs: Option<[usize; 2]>) -> Result<Self> {
        Ok(Self::DecisionGrid(DecisionGrid::new(
            &experiment.learned()?.network,
            &experiment.opened.data,
            inputs,
        )))
    }
}
