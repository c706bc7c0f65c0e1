//! One cross-validation that selects a network's size, scores it, draws its validation curve and calibrates it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folds::{CrossValidator, FOLD_COUNT, Fold};
use super::imputation_error::ImputationErrors;
use super::metrics::{ClassificationReport, LabelPairs};
use super::rule_checks::{RuleCheck, check_rules, compute_permutation_importances};
use super::size_selection::{CandidateId, TestResults};
use super::validation_curve::{GrowthPoint, compute_validation_curve};
use crate::dataset::Dataset;
use crate::error::Result;
use crate::filter::FilterParams;
use crate::math::random::Seed;
use crate::math::{Pool, gather};
use crate::rules::{
    self, Calibration, FittedNetwork, FoldLearner, FoldNetworks, FoldParams, NetworkSnapshot, RuleParams, RuleSet,
    SizeChoice, TestSet, TrainingSet,
};

/// A table with more rows is tested on [`LARGE_TABLE_FOLD_COUNT`] folds, which then have enough rows.
const MAX_ROWS_FOR_ALL_FOLDS: usize = 3000;
const LARGE_TABLE_FOLD_COUNT: usize = 2;
/// The stages for progress reports: the folds' filters, their growth, and the final fit.
const STAGE_COUNT: usize = 3;

/// The cross-validated score of the rule settings.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CvScore {
    /// The network's test results.
    #[serde(rename = "confusion")]
    pub metrics: ClassificationReport,
    /// The accuracy of always predicting the majority class.
    #[serde(rename = "baseline")]
    pub baseline_accuracy: f64,
    /// The network's error in imputing a masked value, divided by the error of the column's mean or mode.
    #[serde(rename = "recall_error")]
    pub relative_imputation_error: Option<f64>,
    /// For each input, the accuracy that is lost when its test values are shuffled.
    #[serde(default)]
    pub importances: Vec<f64>,
    /// One entry for each rule of an explained class.
    #[serde(default)]
    pub rule_checks: Vec<RuleCheck>,
}

/// A network with the results of its cross-validation.
#[derive(Clone, Serialize, Deserialize)]
pub struct ValidatedNetwork {
    /// The network of all training rows.
    pub fitted: FittedNetwork,
    /// `None` if the table has no label, or cannot be split.
    pub score: Option<CvScore>,
    /// The validation curve, in ascending order of size.
    pub growth: Vec<GrowthPoint>,
}

/// One fold with the networks that were grown on it.
pub(super) struct GrownFold {
    pub fold: Fold,
    pub training_set: TrainingSet,
    /// One entry for each restart.
    pub restarts: Vec<FoldNetworks>,
}

impl GrownFold {
    /// A path that stopped early is continued by its last network.
    pub fn get_candidate(&self, id: CandidateId) -> &NetworkSnapshot {
        let candidates = &self.restarts[id.restart].candidates;
        &candidates[id.index.min(candidates.len() - 1)]
    }

    /// Pairs each test row's label with its class under `rule_set`.
    pub fn predict_test_rows(&self, rule_set: &RuleSet) -> LabelPairs {
        let Fold { data, test_rows, .. } = &self.fold;
        let predictions = rule_set.predict_rows(self.training_set.inputs(), &data.column_data(), test_rows);
        test_rows
            .iter()
            .zip(predictions)
            .map(|(&row, prediction)| (data.labels[row], prediction.class))
            .collect()
    }

    /// Completes a candidate with the support of all the fold's training rows.
    fn create_network(&self, id: CandidateId, params: &RuleParams) -> rules::Network {
        let data = self.fold.data.select_rows(&self.fold.training_rows);
        FittedNetwork::new(
            self.get_candidate(id).clone(),
            &self.training_set,
            &data,
            params,
            self.fold.seed,
        )
        .network
    }
}

/// Cross-validates `params`, then fits a network of the selected size to `rows` of `data`. With a `filter`, each fold's
/// networks are fitted to the training rows that it keeps.
pub async fn fit_validated_network(
    pool: &impl Pool,
    validator: &CrossValidator,
    filter: Option<&FilterParams>,
    (data, rows): (&Dataset, &[usize]),
    params: &RuleParams,
    seed: Seed,
) -> Result<ValidatedNetwork> {
    let folds = grow_folds(pool, validator, filter, params).await?;
    let results = TestResults::new(&folds);
    let selected = results.select_candidate();
    let size = if results.is_empty_candidate(selected) {
        SizeChoice::Empty
    } else if params.has_tuned_term_cost() {
        SizeChoice::Path {
            candidate_index: selected.index,
            restart_index: selected.restart,
            rule_sets: folds
                .iter()
                .map(|fold| fold.get_candidate(selected).rule_set.clone())
                .collect(),
        }
    } else {
        SizeChoice::Training
    };
    let mut fitted = rules::fit_network(&pool.slice_progress(2, STAGE_COUNT), data, rows, params, size, seed).await?;

    let networks = Vec::from_iter(folds.iter().map(|fold| fold.create_network(selected, params)));
    let test_sets = Vec::from_iter(folds.iter().zip(&networks).map(|(GrownFold { fold, .. }, network)| {
        TestSet {
            network,
            columns: fold
                .data
                .select_rows(&fold.test_rows)
                .columns
                .into_iter()
                .map(|column| column.values)
                .collect(),
            labels: gather(&fold.data.labels, &fold.test_rows),
        }
    }));
    fitted.network.calibration = Calibration::fit(&test_sets);
    fitted
        .network
        .calibrate_predictions(&data.column_data(), &mut fitted.predictions);

    let mut imputation_errors = ImputationErrors::default();
    for (GrownFold { fold, .. }, network) in folds.iter().zip(&networks) {
        imputation_errors.add_fold(network, fold);
    }
    let class_count = data.classes.len();
    let baseline_predictions = Vec::from_iter(folds.iter().map(|grown| grown.fold.predict_majority_class()));
    let score = CvScore {
        metrics: ClassificationReport::new(class_count, &results.predict_with_nested_selection(selected)),
        baseline_accuracy: ClassificationReport::new(class_count, &baseline_predictions).accuracy,
        relative_imputation_error: imputation_errors.to_ratio(),
        importances: compute_permutation_importances(&folds, &test_sets),
        rule_checks: check_rules(&fitted.network, &validator.data, &test_sets),
    };
    let growth = compute_validation_curve(&folds, selected);
    Ok(ValidatedNetwork {
        fitted,
        score: Some(score),
        growth,
    })
}

/// Filters each fold's training rows, then grows all folds side by side.
async fn grow_folds(
    pool: &impl Pool,
    validator: &CrossValidator,
    filter: Option<&FilterParams>,
    params: &RuleParams,
) -> Result<Vec<GrownFold>> {
    // An explained class is often rare, so it needs all its rows as test rows.
    let is_large = validator.data.row_count() > MAX_ROWS_FOR_ALL_FOLDS && params.explained_class.is_none();
    let folds = validator.iter_folds(if is_large { LARGE_TABLE_FOLD_COUNT } else { FOLD_COUNT });
    let fold_count = folds.len();
    let restart_count = FoldParams::count_restarts(&validator.data, params);
    let mut grown_folds = Vec::new();
    let mut tasks = Vec::new();
    for (index, fold) in folds.enumerate() {
        let filter_pool = pool.slice_progress(0, STAGE_COUNT).slice_progress(index, fold_count);
        let rows = validator.filter_training_rows(&filter_pool, &fold, filter).await?;
        tasks.extend(
            (0..restart_count).map(|restart| FoldParams::new(&rows, &fold.test_rows, params, restart, fold.seed)),
        );
        let training_set = TrainingSet::new(&fold.data, &rows, params, fold.seed)?;
        grown_folds.push(GrownFold {
            fold,
            training_set,
            restarts: Vec::new(),
        });
    }
    let data = Arc::new(validator.to_relabeled_data());
    let mut networks = pool
        .slice_progress(1, STAGE_COUNT)
        .fit_all::<FoldLearner>(data, tasks)
        .await?;
    for fold in &mut grown_folds {
        fold.restarts = networks.drain(..restart_count).collect();
    }
    Ok(grown_folds)
}
