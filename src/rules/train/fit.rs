//! Entry points that fit a network to a dataset.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::crisp::{COST_FACTORS, compute_term_cost, uses_jitter};
use super::growth::{NetworkLearner, NetworkSnapshot};
use super::optimizer::{RestartParams, WarmStart};
use super::training_set::TrainingSet;
use crate::dataset::Dataset;
use crate::error::Result;
use crate::math::Pool;
use crate::math::random::Seed;
use crate::preset::Preset;
use crate::rules::model::{Calibration, Imputer, Network, Prediction, RuleSet};
use crate::rules::settings::RuleParams;

const RESTART_COUNT: usize = 2;
/// Standard errors by which a restart without jitter must reduce the error count to replace a restart with jitter.
const RESTART_Z_THRESHOLD: f32 = 3.0;
/// Errors that each additional term of that restart must save, on top of the term cost.
const RESTART_EXTRA_TERM_COST: f32 = 2.0;

/// A trained network with its predictions and training accuracy.
#[derive(Clone, Serialize, Deserialize)]
pub struct FittedNetwork {
    /// The trained network.
    pub network: Network,
    /// The prediction for every row of the dataset, including the rows not used in training.
    #[serde(skip)]
    pub predictions: Vec<Prediction>,
    /// Weighted accuracy on the training set.
    pub accuracy: f64,
}

impl FittedNetwork {
    /// Completes `snapshot`, which was trained on `training_set`, with support counts over all labeled rows of `data`, an
    /// imputer and predictions.
    pub fn new(
        snapshot: NetworkSnapshot,
        training_set: &TrainingSet,
        data: &Dataset,
        params: &RuleParams,
        seed: Seed,
    ) -> Self {
        let NetworkSnapshot { rule_set, accuracy, .. } = snapshot;
        let all_rows = Vec::from_iter(0..data.row_count());
        let mut predictions = rule_set.predict_rows(&training_set.inputs, &data.column_data(), &all_rows);
        let network = Network {
            inputs: training_set.inputs.clone(),
            classes: data.classes.clone(),
            // Balanced weights shift the votes away from the classes' frequencies.
            votes_are_probabilities: params.preset == Preset::Auto && !rule_set.is_crisp() && !params.balance,
            calibration: Calibration::default(),
            imputer: Imputer::new(training_set, &rule_set, seed.derive_named("memory")),
            support: count_support(&rule_set, &predictions, data),
            explained_class: training_set.explained_class,
            outlines: Vec::new(),
            cell_fixes: Vec::new(),
            rule_set,
        };
        network.calibrate_predictions(&data.column_data(), &mut predictions);
        Self {
            network,
            predictions,
            accuracy,
        }
    }
}

/// Counts the labeled rows by deciding node (the default rule last) and by class.
fn count_support(rule_set: &RuleSet, predictions: &[Prediction], data: &Dataset) -> Vec<Vec<u32>> {
    let mut support = vec![vec![0; data.classes.len()]; rule_set.nodes.len() + 1];
    for (prediction, &label) in predictions.iter().zip(&data.labels) {
        let class_counts = &mut support[usize::from(prediction.node)];
        if let Some(count) = class_counts.get_mut(usize::from(label)) {
            *count += 1;
        }
    }
    support
}

/// How the size of a network is determined.
pub enum SizeChoice {
    /// By the settings, or else by the cost on the training rows.
    Training,
    /// The network has no nodes.
    Empty,
    /// Validation selected a candidate of the regularization path.
    Path {
        /// The index of the candidate, where 0 is the network without nodes.
        candidate_index: usize,
        /// The restart whose path it is on.
        restart_index: usize,
        /// That candidate in each fold.
        rule_sets: Vec<RuleSet>,
    },
}

/// Fits a network to the labeled rows among `rows`. Runs two restarts and returns the better result.
///
/// # Errors
///
/// Fails if none of `rows` has a label, or if `pool` is aborted.
pub async fn fit_network(
    pool: &impl Pool,
    data: &Dataset,
    rows: &[usize],
    params: &RuleParams,
    size: SizeChoice,
    seed: Seed,
) -> Result<FittedNetwork> {
    let training_set = Arc::new(TrainingSet::new(data, rows, params, seed)?);
    let snapshot = match size {
        SizeChoice::Training => {
            let restarts = vec![RestartParams::new(params, 0, seed), RestartParams::new(params, 1, seed)];
            let [first, second] = grow_restarts(pool, &training_set, restarts).await?;
            if is_second_better(&first, &second, params, &training_set) {
                second
            } else {
                first
            }
        }
        SizeChoice::Empty => {
            let rule_set = training_set.create_empty_rule_set();
            let accuracy = training_set.compute_accuracy(&rule_set.predict(&training_set.to_full_batch()));
            NetworkSnapshot {
                rule_set,
                accuracy,
                cost: 0.0,
                tried_shapes: Vec::new(),
            }
        }
        SizeChoice::Path {
            candidate_index,
            restart_index,
            rule_sets,
        } => {
            let cost_factor = COST_FACTORS[candidate_index - 1];
            let restarts = rule_sets
                .into_iter()
                .zip(0..RESTART_COUNT)
                .map(|(rule_set, fold)| RestartParams {
                    warm_start: Some(WarmStart { rule_set, cost_factor }),
                    ..RestartParams::new(params, restart_index, seed.derive_indexed(fold))
                });
            let [first, second] = grow_restarts(pool, &training_set, restarts.collect()).await?;
            if second.cost < first.cost { second } else { first }
        }
    };
    Ok(FittedNetwork::new(snapshot, &training_set, data, params, seed))
}

/// Returns the selected network of each of [`RESTART_COUNT`] `restarts`.
async fn grow_restarts(
    pool: &impl Pool,
    training_set: &Arc<TrainingSet>,
    restarts: Vec<RestartParams>,
) -> Result<[NetworkSnapshot; RESTART_COUNT]> {
    let mut results = pool.fit_all::<NetworkLearner>(training_set.clone(), restarts).await?;
    Ok(std::array::from_fn(|_| results.remove(0).selected))
}

/// Compares the results of restarts 0 and 1.
fn is_second_better(
    first: &NetworkSnapshot,
    second: &NetworkSnapshot,
    params: &RuleParams,
    training_set: &TrainingSet,
) -> bool {
    let row_count = training_set.row_count();
    if let Some(target_accuracy) = params.target_accuracy {
        let first_accuracy = first.accuracy.min(target_accuracy);
        let second_accuracy = second.accuracy.min(target_accuracy);
        if first_accuracy != second_accuracy {
            return second_accuracy > first_accuracy;
        }
        if first.rule_set.nodes.len() != second.rule_set.nodes.len() {
            return second.rule_set.nodes.len() < first.rule_set.nodes.len();
        }
    }
    if params.preset == Preset::Auto && params.is_crisp() && uses_jitter(0, &training_set.data, row_count) {
        // Without jitter, the second restart overfits more, so its gain in training accuracy must be significant.
        let first_errors = (1.0 - first.accuracy as f32) * row_count as f32;
        let second_errors = (1.0 - second.accuracy as f32) * row_count as f32;
        let noise_margin = RESTART_Z_THRESHOLD * (first_errors + second_errors).sqrt();
        let extra_term_count = second.rule_set.term_count() as f32 - first.rule_set.term_count() as f32;
        let complexity_margin = (RESTART_EXTRA_TERM_COST + compute_term_cost(training_set)) * extra_term_count;
        return first_errors - second_errors > noise_margin + complexity_margin;
    }
    second.cost < first.cost
}
