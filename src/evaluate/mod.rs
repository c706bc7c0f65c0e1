//! Cross-validation without leakage. Rows are split first: scaling, imputation, the filter and the choice of network size
//! see training rows only. Test rows are never filtered and keep their original labels.

mod comparison;
mod cross_validation;
mod explanation;
mod folds;
mod imputation_error;
mod metrics;
mod rule_checks;
mod size_selection;
mod sweep;
mod validation_curve;

pub use comparison::{AccuracyGain, ClassifierScores, Comparison, Conclusion, compare_filtering};
pub use cross_validation::{CvScore, ValidatedNetwork, fit_validated_network};
pub use folds::{CrossValidator, FOLD_COUNT};
pub use metrics::ClassificationReport;
pub use rule_checks::RuleCheck;
pub use sweep::{SweepPoint, sweep_prototype_count};
pub use validation_curve::GrowthPoint;
