//! The frames of a growing FSM network.

use std::sync::Arc;

use super::Stepper;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::evaluate::ValidatedNetwork;
use crate::experiment::{Experiment, Settings};
use crate::math::Learner;
use crate::math::random::Seed;
use crate::rules::{FittedNetwork, NetworkLearner, NetworkSnapshot, RestartParams, RuleParams, Shape, TrainingSet};
use crate::text::{format_count, format_percent, join_list};
use crate::view::decision_grid::DecisionGrid;
use crate::view::rules_report::RulesReport;
use crate::view::training_frame::{ErrorCurve, FrameData, TrainingFrame};

const VOTE_RULE: &str = "vote of a node = strength · f₁(x₁) · f₂(x₂) · …; vote of ELSE = 1";
/// The initial length of the error curve's x axis.
const MIN_CURVE_STEPS: f64 = 5.0;

/// A growing network, with what is needed to turn each snapshot into a full model.
pub(super) struct NetworkStepper {
    /// `None` after the last step.
    learner: Option<NetworkLearner>,
    training_set: Arc<TrainingSet>,
    data: Dataset,
    params: RuleParams,
    seed: Seed,
    is_labeled: bool,
    /// One line for each candidate for the next node.
    candidates: Vec<String>,
    errors: ErrorCurve,
}

impl NetworkStepper {
    pub fn new(experiment: &Experiment, settings: &Settings) -> Result<Self> {
        let params = settings.rules.resolve_params(settings.preset())?;
        let seed = settings.seed("rules");
        let (data, rows) = experiment.select_rule_training_data(settings)?;
        let training_set = Arc::new(TrainingSet::new(&data, &rows, &params, seed)?);
        let learner = NetworkLearner::new(training_set.clone(), RestartParams::new(&params, 0, seed));
        Ok(Self {
            learner: Some(learner),
            training_set,
            data: data.into_owned(),
            params,
            seed,
            is_labeled: experiment.opened.is_labeled(),
            candidates: Vec::new(),
            errors: ErrorCurve::new("step", "training error (%)", MIN_CURVE_STEPS),
        })
    }
}

impl Stepper for NetworkStepper {
    fn step(&mut self, row_count: usize) -> Option<TrainingFrame> {
        let is_last = row_count > 0 && self.learner.as_mut()?.step() >= 1.0;
        let (snapshot, candidate_shape) = if is_last {
            (self.learner.take()?.finish().selected, None)
        } else {
            self.learner.as_ref()?.create_snapshot()
        };
        let caption = describe_network_step(&snapshot, candidate_shape, is_last);
        if let Some(shape) = candidate_shape {
            let terms = format_count(snapshot.rule_set.term_count(), "condition");
            self.candidates.push(format!(
                "candidate: {}, {} right with {terms}",
                shape.name(),
                format_percent(snapshot.accuracy)
            ));
        } else {
            self.errors
                .push(self.errors.points.len() as f64, 100.0 * (1.0 - snapshot.accuracy));
        }
        let update_rule = format!("{VOTE_RULE}\n{}", self.candidates.join("\n"));
        if candidate_shape.is_none() {
            self.candidates.clear();
        }
        let mut fitted = FittedNetwork::new(snapshot, &self.training_set, &self.data, &self.params, self.seed);
        fitted.fit_outlines(&self.data).ok()?;
        let validated = ValidatedNetwork {
            fitted,
            score: None,
            growth: Vec::new(),
        };
        let network = &validated.fitted.network;
        Some(TrainingFrame {
            caption,
            update_rule,
            curves: vec![self.errors.clone()],
            rules: Some(network.text()),
            is_last,
            data: FrameData::Network {
                regions: DecisionGrid::new(network, &self.data, None).into(),
                rules: RulesReport::new(&validated, network.describe_rules(), &self.params, self.is_labeled),
            },
        })
    }
}

/// `candidate_shape` is the shape of the newest node, if that node is still a candidate.
fn describe_network_step(snapshot: &NetworkSnapshot, candidate_shape: Option<Shape>, is_last: bool) -> String {
    let event = match (candidate_shape, &snapshot.tried_shapes[..]) {
        _ if is_last => "More nodes no longer pay, so the best size is taken and polished".to_owned(),
        (Some(shape), _) => format!("Trying one more node, {}", shape.name()),
        (None, []) => "The network starts with ELSE alone".to_owned(),
        (None, [_]) => "The node is kept; all are retrained and widened, and needless conditions go".to_owned(),
        (None, [best, others @ ..]) => format!(
            "The {} node does more for its size than {}; all are retrained and widened",
            best.name(),
            join_list(others.iter().map(|shape| shape.name()), "and")
        ),
    };
    let nodes = format_count(snapshot.rule_set.nodes.len(), "node");
    format!(
        "{event}: {} of the training rows right with {nodes}.",
        format_percent(snapshot.accuracy)
    )
}
