//! The error of a network's imputation on test rows.

use super::folds::Fold;
use crate::dataset::ColumnData;
use crate::math::{argmax, compute_mean_and_std, sample_systematically};
use crate::rules::Network;

/// The number of test rows per fold on which imputation is scored.
const MAX_IMPUTED_ROWS: usize = 1000;

/// Sums of imputation errors: the squared error in standard deviations for a number, and 1 for a wrong category.
#[derive(Default)]
pub(super) struct ImputationErrors {
    network: f64,
    /// The error of the training rows' mean or mode.
    baseline: f64,
}

impl ImputationErrors {
    /// Returns the network's error divided by the baseline's, or `None` if the baseline has no error.
    pub fn to_ratio(&self) -> Option<f64> {
        (self.baseline > 0.0).then(|| self.network / self.baseline)
    }

    /// Masks one value in each sampled test row, cycling through the columns, and imputes it without the row's label.
    pub fn add_fold(&mut self, network: &Network, fold: &Fold) {
        let sample = sample_systematically(fold.test_rows.len(), MAX_IMPUTED_ROWS);
        let rows: Vec<usize> = sample.map(|index| fold.test_rows[index]).collect();
        let columns = fold.data.column_data();
        let actual: Vec<ColumnData> = columns.iter().map(|column| column.select_rows(&rows)).collect();
        let mut imputed = actual.clone();
        for row in 0..rows.len() {
            imputed[row % columns.len()].set_missing(row);
        }
        network.impute(&mut imputed, &[]);
        for (index, column) in columns.iter().enumerate().take(rows.len()) {
            let masked_rows = (index..rows.len()).step_by(columns.len());
            let scored_rows = masked_rows.filter(|&row| !actual[index].is_missing(row));
            let training = column.select_rows(&fold.training_rows);
            self.add_column(&training, &actual[index], &imputed[index], scored_rows);
        }
    }

    fn add_column(
        &mut self,
        training: &ColumnData,
        actual: &ColumnData,
        imputed: &ColumnData,
        rows: impl Iterator<Item = usize>,
    ) {
        match (training, actual, imputed) {
            (ColumnData::Numeric(training), ColumnData::Numeric(actual), ColumnData::Numeric(imputed)) => {
                let (mean, std_dev) = compute_mean_and_std(training.iter().copied().filter(|value| !value.is_nan()));
                if std_dev > 0.0 {
                    for row in rows {
                        let network_error = (imputed[row] - actual[row]) / std_dev;
                        let baseline_error = (mean - actual[row]) / std_dev;
                        self.network += network_error * network_error;
                        self.baseline += baseline_error * baseline_error;
                    }
                }
            }
            (ColumnData::Categorical(training), ColumnData::Categorical(actual), ColumnData::Categorical(imputed)) => {
                let mode = argmax(training.count_levels()) as u16;
                for row in rows {
                    self.network += f64::from(imputed.codes[row] != actual.codes[row]);
                    self.baseline += f64::from(mode != actual.codes[row]);
                }
            }
            _ => unreachable!("selecting rows and imputing preserve a column's type"),
        }
    }
}
