//! Tests whether filtering the training rows improves held-out accuracy, as Sommer & Golz suggest that it may, by
//! cross-validating three classifiers with and without the filter.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::folds::{CrossValidator, FOLD_COUNT, Fold};
use super::metrics::{ClassificationReport, LabelPairs, compute_sample_std};
use crate::dataset::{Encoder, MISSING};
use crate::error::Result;
use crate::filter::{FilterData, FilterParams, LvqLearner, LvqParams};
use crate::map::{self, SomLabeling, SomParams};
use crate::math::{Matrix, Pca2d, Pool};
use crate::rules::{self, RuleParams, SizeChoice};

const CLASSIFIER_NAMES: [&str; 3] = ["LVQ", "SOM", "FSM"];
/// By default the LVQ classifier has this many prototypes times the square root of the training row count.
const LVQ_PROTOTYPES_PER_SQRT_ROWS: usize = 2;
const LVQ_MIN_PROTOTYPES_PER_CLASS: usize = 3;
const LVQ_EPOCH_COUNT: usize = 10;
/// Two-sided 95% critical values of Student's t, for 1 to 4 degrees of freedom.
const T_CRITICAL_95: [f64; FOLD_COUNT - 1] = [12.706, 4.303, 3.182, 2.776];
/// An accuracy gain of fewer percentage points is of no practical use.
const MIN_USEFUL_GAIN: f64 = 1.0;

/// One classifier's test results with and without the filter.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ClassifierScores {
    /// "LVQ", "SOM" or "FSM".
    pub classifier: String,
    /// The results when fitted to all training rows.
    #[serde(rename = "all")]
    pub unfiltered: ClassificationReport,
    /// The results when fitted to the training rows that the filter keeps.
    #[serde(rename = "kept")]
    pub filtered: ClassificationReport,
}

/// The test results of all classifiers with and without the filter.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// One entry for each classifier.
    #[serde(rename = "contests")]
    pub classifiers: Vec<ClassifierScores>,
    /// The results of always predicting the majority class.
    pub baseline: ClassificationReport,
}

/// The change in the classifiers' mean accuracy due to filtering, in percentage points.
#[derive(Clone, Copy, Debug)]
pub struct AccuracyGain {
    /// The mean over the folds.
    pub mean: f64,
    /// The half-width of the 95% confidence interval.
    pub margin: f64,
}

/// What the confidence interval of an [`AccuracyGain`] shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Conclusion {
    /// The interval lies above 0.
    Better,
    /// The interval lies below 0.
    Worse,
    /// The interval contains 0 and excludes any useful gain.
    Negligible,
    /// The interval contains both 0 and useful gains.
    Inconclusive,
}

impl AccuracyGain {
    /// Uses Nadeau and Bengio's corrected variance, because the folds' training sets overlap.
    fn from_fold_gains(gains: &[f64]) -> Self {
        let fold_count = gains.len() as f64;
        let correction = (1.0 / fold_count + 1.0 / (fold_count - 1.0)).sqrt();
        Self {
            mean: 100.0 * gains.iter().sum::<f64>() / fold_count,
            margin: 100.0 * T_CRITICAL_95[gains.len() - 2] * compute_sample_std(gains) * correction,
        }
    }

    /// What the interval shows.
    pub fn conclusion(self) -> Conclusion {
        if self.mean - self.margin > 0.0 {
            Conclusion::Better
        } else if self.mean + self.margin < 0.0 {
            Conclusion::Worse
        } else if self.mean + self.margin < MIN_USEFUL_GAIN {
            Conclusion::Negligible
        } else {
            Conclusion::Inconclusive
        }
    }
}

impl Comparison {
    /// Whether all classifiers have results for the same valid number of folds. A stored comparison may not.
    pub fn is_consistent(&self) -> bool {
        let fold_count = self.baseline.fold_accuracies.len();
        let mut reports = self
            .classifiers
            .iter()
            .flat_map(|scores| [&scores.unfiltered, &scores.filtered]);
        (2..=FOLD_COUNT).contains(&fold_count) && reports.all(|report| report.fold_accuracies.len() == fold_count)
    }

    /// Returns the gain from filtering, averaged over the classifiers.
    pub fn compute_gain(&self) -> AccuracyGain {
        let fold_gains = (0..self.baseline.fold_accuracies.len()).map(|fold| {
            let gains = self
                .classifiers
                .iter()
                .map(|scores| scores.filtered.fold_accuracies[fold] - scores.unfiltered.fold_accuracies[fold]);
            gains.sum::<f64>() / self.classifiers.len() as f64
        });
        AccuracyGain::from_fold_gains(&Vec::from_iter(fold_gains))
    }
}

/// Cross-validates LVQ, a labeled map and a network, on all training rows and on the kept ones. `resolve_map_params`
/// receives a fold's training row count and principal components.
pub async fn compare_filtering(
    pool: &impl Pool,
    validator: &CrossValidator,
    filter: &FilterParams,
    resolve_map_params: impl Fn(usize, &Pca2d) -> Result<SomParams>,
    rule_params: &RuleParams,
) -> Result<Comparison> {
    let class_count = validator.data.classes.len();
    let mut unfiltered = Vec::new();
    let mut filtered = Vec::new();
    let mut baseline = Vec::new();
    let folds = validator.iter_folds(FOLD_COUNT);
    let fold_count = folds.len();
    for (index, fold) in folds.enumerate() {
        let pool = pool.slice_progress(index, fold_count);
        let classifiers = FoldClassifiers::new(&fold, filter, &resolve_map_params, rule_params)?;
        let kept_rows = validator
            .filter_training_rows(&pool.slice_progress(0, 3), &fold, Some(filter))
            .await?;
        unfiltered.push(
            classifiers
                .fit_predict(&pool.slice_progress(1, 3), &fold.training_rows)
                .await?,
        );
        filtered.push(classifiers.fit_predict(&pool.slice_progress(2, 3), &kept_rows).await?);
        baseline.push(fold.predict_majority_class());
    }
    let create_report = |folds: &[[LabelPairs; 3]], classifier: usize| {
        ClassificationReport::new(
            class_count,
            &Vec::from_iter(folds.iter().map(|fold| fold[classifier].clone())),
        )
    };
    let classifiers = CLASSIFIER_NAMES
        .into_iter()
        .enumerate()
        .map(|(index, name)| ClassifierScores {
            classifier: name.to_owned(),
            unfiltered: create_report(&unfiltered, index),
            filtered: create_report(&filtered, index),
        });
    Ok(Comparison {
        classifiers: classifiers.collect(),
        baseline: ClassificationReport::new(class_count, &baseline),
    })
}

/// The features and parameters of the three classifiers in one fold.
struct FoldClassifiers<'a> {
    fold: &'a Fold,
    features: Arc<Matrix>,
    pca: Pca2d,
    lvq_params: LvqParams,
    map_params: SomParams,
    rule_params: &'a RuleParams,
}

impl<'a> FoldClassifiers<'a> {
    fn new(
        fold: &'a Fold,
        filter: &FilterParams,
        resolve_map_params: impl Fn(usize, &Pca2d) -> Result<SomParams>,
        rule_params: &'a RuleParams,
    ) -> Result<Self> {
        let encoder = Encoder::fit(&fold.data.select_rows(&fold.training_rows));
        let features = Arc::new(encoder.encode(&fold.data));
        let pca = Pca2d::fit(&features.select_rows(fold.training_rows.iter().copied()));
        let map_params = resolve_map_params(fold.training_rows.len(), &pca)?;
        let default_prototype_count = (LVQ_PROTOTYPES_PER_SQRT_ROWS * fold.training_rows.len().isqrt())
            .max(LVQ_MIN_PROTOTYPES_PER_CLASS * fold.data.classes.len());
        let lvq_params = LvqParams {
            learning_rate: LvqParams::PAPER_LEARNING_RATE,
            prototype_count: filter.prototype_count.unwrap_or(default_prototype_count),
            epoch_count: LVQ_EPOCH_COUNT,
            seed: fold.seed,
        };
        Ok(Self {
            fold,
            features,
            pca,
            lvq_params,
            map_params,
            rule_params,
        })
    }

    /// Fits the classifiers to `rows` and returns their test predictions in the order of [`CLASSIFIER_NAMES`].
    async fn fit_predict(&self, pool: &impl Pool, rows: &[usize]) -> Result<[LabelPairs; 3]> {
        let fold = self.fold;
        let mut masked_labels = vec![MISSING; fold.data.row_count()];
        for &row in rows {
            masked_labels[row] = fold.data.labels[row];
        }
        let lvq = self.fit_predict_lvq(&pool.slice_progress(0, 6), &masked_labels).await?;
        let som = self.fit_predict_som(&pool.slice_progress(1, 6), &masked_labels).await?;
        let rules_pool = pool.slice_progress(1, 2);
        let fitted = rules::fit_network(
            &rules_pool,
            &fold.data,
            rows,
            self.rule_params,
            SizeChoice::Training,
            fold.seed,
        )
        .await?;
        Ok([lvq, som, fold.predict_test_rows(|row| fitted.predictions[row].class)])
    }

    async fn fit_predict_lvq(&self, pool: &impl Pool, labels: &[u16]) -> Result<LabelPairs> {
        let data = FilterData::new((*self.features).clone(), labels, self.fold.data.classes.len());
        let models = pool
            .fit_all::<LvqLearner>(Arc::new(data), vec![vec![self.lvq_params]])
            .await?;
        let assignment = &models[0][0];
        Ok(self
            .fold
            .predict_test_rows(|row| assignment.cell_classes[usize::from(assignment.cell_of_row[row])]))
    }

    async fn fit_predict_som(&self, pool: &impl Pool, labels: &[u16]) -> Result<LabelPairs> {
        let training_mask = labels.iter().map(|&label| label != MISSING).collect();
        let maps = map::fit_maps(
            pool,
            self.features.clone(),
            &self.pca,
            &self.map_params,
            vec![training_mask],
        )
        .await?;
        let som = &maps[0];
        let labeling = SomLabeling::new(som, labels, self.fold.data.classes.len());
        Ok(self
            .fold
            .predict_test_rows(|row| labeling.unit_classes[usize::from(som.bmu_of_row[row])]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn margin_matches_hand_computed_value() {
        // 2.776 × √0.5 × √(1/5 + 1/4) = 1.317
        let gain = AccuracyGain::from_fold_gains(&[0.04, 0.05, 0.06, 0.05, 0.05]);
        assert!((gain.mean - 5.0).abs() < 1e-9);
        assert!((gain.margin - 1.317).abs() < 1e-3);
    }

    #[test]
    fn conclusion_follows_confidence_interval() {
        let cases = [
            ([0.04, 0.05, 0.06, 0.05, 0.05], Conclusion::Better),
            ([-0.04, -0.05, -0.06, -0.05, -0.05], Conclusion::Worse),
            ([0.001, 0.0, -0.001, 0.0, 0.001], Conclusion::Negligible),
            ([0.05, -0.03, 0.04, 0.0, 0.02], Conclusion::Inconclusive),
        ];
        for (gains, expected) in cases {
            assert_eq!(AccuracyGain::from_fold_gains(&gains).conclusion(), expected);
        }
    }
}
