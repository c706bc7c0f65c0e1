//! Training and validation accuracy against the number of nodes.

use serde::{Deserialize, Serialize};

use super::cross_validation::GrownFold;

use super::size_selection::CandidateId;
use crate::math::sort_by_f64_key;
use crate::rules::{NetworkSnapshot, Shape};

/// The network at one size.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct GrowthPoint {
    /// The number of nodes, without ELSE.
    #[serde(rename = "nodes")]
    pub node_count: usize,
    /// The number of terms in all nodes.
    #[serde(rename = "terms")]
    pub term_count: usize,
    /// The accuracy on the rows that the network was fitted to.
    #[serde(rename = "training")]
    pub training_accuracy: f64,
    /// The accuracy on the test rows. Both accuracies are balanced if the classes are.
    #[serde(rename = "validation")]
    pub validation_accuracy: f64,
    /// The shapes that were tried for the newest node, best first.
    #[serde(rename = "tried")]
    pub tried_shapes: Vec<Shape>,
}

/// Returns the means over `folds` at each step of the growth that gave the `selected` candidate, one for each node count.
pub(super) fn compute_validation_curve(folds: &[GrownFold], selected: CandidateId) -> Vec<GrowthPoint> {
    let paths = Vec::from_iter(folds.iter().map(|fold| {
        let networks = &fold.restarts[selected.restart];
        if networks.rounds.is_empty() {
            &networks.candidates
        } else {
            &networks.rounds
        }
    }));
    let step_count = paths.iter().map(|path| path.len()).max().unwrap_or(0);
    // Several steps can have one node count. The stable sort keeps the first: the selected step, or else the latest.
    let is_path = folds[0].restarts[selected.restart].rounds.is_empty();
    let steps = is_path
        .then_some(selected.index)
        .into_iter()
        .chain((0..step_count).rev());
    let mut points = Vec::from_iter(steps.map(|step| {
        let snapshots = paths.iter().map(|path| &path[step.min(path.len() - 1)]);
        average_snapshots(folds, &Vec::from_iter(snapshots))
    }));
    sort_by_f64_key(&mut points, |point| point.node_count as f64);
    points.dedup_by_key(|point| point.node_count);
    points
}

/// `snapshots` has one network for each of `folds`.
fn average_snapshots(folds: &[GrownFold], snapshots: &[&NetworkSnapshot]) -> GrowthPoint {
    let compute_mean = |get_value: fn(&NetworkSnapshot) -> f64| {
        snapshots.iter().map(|snapshot| get_value(snapshot)).sum::<f64>() / folds.len() as f64
    };
    let test_pairs = folds
        .iter()
        .zip(snapshots)
        .flat_map(|(fold, snapshot)| fold.predict_test_rows(&snapshot.rule_set));
    GrowthPoint {
        node_count: compute_mean(|snapshot| snapshot.rule_set.nodes.len() as f64).round() as usize,
        term_count: compute_mean(|snapshot| snapshot.rule_set.term_count() as f64).round() as usize,
        training_accuracy: compute_mean(|snapshot| snapshot.accuracy),
        validation_accuracy: folds[0].training_set.compute_weighted_accuracy(test_pairs),
        tried_shapes: snapshots[0].tried_shapes.clone(),
    }
}
