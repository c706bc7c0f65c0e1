//! Findings about a table's contents, and the conditions in which some rows differ from others.

mod contrast;
mod duplicates;
mod far_rows;
mod finding;
mod leaks;
mod missing_codes;
mod outliers;
mod spellings;

pub(crate) use contrast::{Condition, Contrast, rank_contrasts};
pub(crate) use far_rows::find_far_rows;
pub(crate) use finding::Finding;

use crate::dataset::{ColumnData, Dataset, Encoder};

/// Returns the findings that need no training. `encoder` must have been fitted to `data`.
pub(crate) fn audit_dataset(data: &Dataset, encoder: &Encoder) -> Vec<Finding> {
    let mut findings = leaks::find_leaks(data);
    findings.extend(duplicates::find_duplicates(data));
    findings.extend(missing_codes::find_in_levels(None, &data.classes, &data.labels));
    findings.extend(spellings::find_misspellings(None, &data.classes, &data.labels));
    let mut column_stats = encoder.column_stats.iter();
    for (feature, column) in data.columns.iter().enumerate() {
        match &column.values {
            ColumnData::Numeric(values) => {
                let min_max = column_stats
                    .next()
                    .expect("the encoder has statistics for each numeric column")
                    .min_max;
                let codes = missing_codes::find_in_numbers(values, min_max);
                findings.extend(outliers::find_outliers(feature, values, min_max, &codes));
                findings.extend(
                    codes
                        .into_iter()
                        .map(|code| missing_codes::create_finding(feature, values, code)),
                );
            }
            ColumnData::Categorical(column) => {
                findings.extend(missing_codes::find_in_levels(
                    Some(feature),
                    &column.levels,
                    &column.codes,
                ));
                findings.extend(spellings::find_misspellings(
                    Some(feature),
                    &column.levels,
                    &column.codes,
                ));
            }
        }
    }
    findings
}
