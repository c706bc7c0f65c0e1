//! Cross-validation results with their sentences.

use serde::{Deserialize, Serialize};

use crate::evaluate::{
    AccuracyGain, ClassificationReport, ClassifierScores, Comparison, Conclusion, CrossValidator, CvScore,
};
use crate::math::compute_wilson_interval;
use crate::text::{format_count, format_integer, format_percent};

/// The held-out score of the rules.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ScoreReport {
    /// How the accuracy was measured, and its interval.
    #[serde(rename = "sentence")]
    pub summary: String,
    /// The network's test results.
    #[serde(rename = "confusion")]
    pub metrics: ClassificationReport,
    /// The accuracy of always predicting the majority class.
    #[serde(rename = "baseline")]
    pub baseline_accuracy: f64,
    /// See [`CvScore::relative_imputation_error`].
    #[serde(rename = "recall_error")]
    pub relative_imputation_error: Option<f64>,
}

impl ScoreReport {
    pub(super) fn new(score: &CvScore, labeled_row_count: usize) -> Self {
        let metrics = &score.metrics;
        let row_count = metrics.row_count();
        let correct_count = (metrics.accuracy * row_count as f64).round() as usize;
        let [low, high] = compute_wilson_interval(correct_count.min(row_count), row_count.max(1));
        let mut method = format_count(metrics.fold_accuracies.len(), "fold");
        if labeled_row_count > CrossValidator::MAX_ROWS {
            method += &format!(" of a sample of {}", format_integer(CrossValidator::MAX_ROWS));
        }
        Self {
            summary: format!(
                "Cross-validation tested {} in {method}. The 95% interval of the accuracy is {} to {}.",
                format_count(row_count, "row"),
                format_percent(low),
                format_percent(high)
            ),
            metrics: metrics.clone(),
            baseline_accuracy: score.baseline_accuracy,
            relative_imputation_error: score.relative_imputation_error,
        }
    }
}

/// The answer to "Did filtering help?", with the scores behind it.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ComparisonReport {
    /// The answer in one sentence, which starts with "Yes", "No" or "Cannot tell".
    #[serde(rename = "verdict")]
    pub summary: String,
    /// One entry for each classifier.
    #[serde(rename = "contests")]
    pub classifiers: Vec<ClassifierScores>,
    /// The results of always predicting the majority class.
    pub baseline: ClassificationReport,
}

impl ComparisonReport {
    pub(super) fn new(comparison: Comparison) -> Self {
        Self {
            summary: describe_gain(comparison.compute_gain()),
            classifiers: comparison.classifiers,
            baseline: comparison.baseline,
        }
    }
}

fn describe_gain(gain: AccuracyGain) -> String {
    let verb = if gain.mean < 0.0 { "lowered" } else { "raised" };
    let change = format!(
        "filtering {verb} the three classifiers' mean held-out accuracy by {:.1} ± {:.1} points",
        gain.mean.abs(),
        gain.margin
    );
    match gain.conclusion() {
        Conclusion::Better => format!("Yes: {change}."),
        Conclusion::Worse => format!("No: {change}."),
        Conclusion::Negligible => format!("No: {change}, so any gain is under one point."),
        Conclusion::Inconclusive => format!("Cannot tell: {change}, which may be chance."),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn summary_states_conclusion_and_interval() {
        assert_eq!(
            describe_gain(AccuracyGain {
                mean: 5.0,
                margin: 1.32
            }),
            "Yes: filtering raised the three classifiers' mean held-out accuracy by 5.0 ± 1.3 points."
        );
        assert!(
            describe_gain(AccuracyGain {
                mean: -5.0,
                margin: 1.0
            })
            .starts_with("No: filtering lowered")
        );
        assert!(describe_gain(AccuracyGain { mean: 0.1, margin: 0.2 }).ends_with("under one point."));
        assert!(describe_gain(AccuracyGain { mean: 1.0, margin: 3.0 }).starts_with("Cannot tell"));
    }
}
