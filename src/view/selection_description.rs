//! How some rows differ from others, in words and as paired histograms.

use serde::Serialize;

use super::column_bins::ColumnBins;
use crate::audit::{Condition, Contrast, rank_contrasts};
use crate::dataset::{ColumnData, Dataset, count_codes};
use crate::experiment::Opened;
use crate::math::{find_true_indices, gather, sort_by_f64_key};
use crate::text::{format_whole_percent, join_truncated, truncate_text};

/// The number of columns that describe a selection.
const MAX_DIFFERENCE_COUNT: usize = 4;
/// The number of leading columns whose cards follow the selection.
const MAX_CARD_COUNT: usize = 260;
/// Longer names of columns, levels and classes are truncated.
const MAX_NAME_LENGTH: usize = 40;

/// How the selected rows differ from the rest.
#[derive(Serialize, tsify::Tsify)]
pub struct SelectionDescription {
    /// The shares of the classes; empty if the table has no label.
    pub class_mix: String,
    /// The columns that differ most.
    pub differences: Vec<ColumnDifference>,
    /// For each column, the fraction of the selected rows in each bar of its histogram.
    pub histograms: Vec<Vec<f32>>,
}

/// How one column differs between the selected rows and the rest.
#[derive(Serialize, tsify::Tsify)]
pub struct ColumnDifference {
    /// The difference in one sentence.
    pub sentence: String,
    /// The fraction of the selected rows in each bar.
    pub selected: Vec<f32>,
    /// The fraction of the other rows in each bar.
    pub rest: Vec<f32>,
}

impl SelectionDescription {
    /// Describes `selection`. `labels` has the class of each row, after the user's corrections.
    pub fn new(opened: &Opened, labels: &[u16], selection: &[u32]) -> Self {
        let data = &opened.data;
        let mut is_selected = vec![false; data.row_count()];
        for &row in selection.iter().filter(|&&row| (row as usize) < data.row_count()) {
            is_selected[row as usize] = true;
        }
        let rows = find_true_indices(is_selected.iter().copied());
        let other_rows = find_true_indices(is_selected.iter().map(|is_selected| !is_selected));
        let bins = ColumnBins::list_for_table(opened, labels);
        let contrasts = rank_contrasts(data, &rows, &other_rows, None, MAX_DIFFERENCE_COUNT);
        let differences = contrasts.iter().map(|contrast| {
            let column_bins = &bins[opened.find_feature_column(contrast.feature)];
            ColumnDifference {
                sentence: format!(
                    "{} in {} of these rows, and in {} of the rest.",
                    format_condition(data, contrast),
                    format_whole_percent(contrast.fraction),
                    format_whole_percent(contrast.reference_fraction)
                ),
                selected: column_bins.compute_fractions(&rows),
                rest: column_bins.compute_fractions(&other_rows),
            }
        });
        Self {
            class_mix: format_class_mix(&count_codes(&gather(labels, &rows), data.classes.len()), &data.classes),
            differences: differences.collect(),
            histograms: bins
                .iter()
                .take(MAX_CARD_COUNT)
                .map(|column_bins| column_bins.compute_fractions(&rows))
                .collect(),
        }
    }
}

/// Formats the condition of `contrast`, as in "age ≥ 60".
pub(super) fn format_condition(data: &Dataset, contrast: &Contrast) -> String {
    let column = &data.columns[contrast.feature];
    let test = match (contrast.condition, &column.values) {
        (Condition::AtMost(bound), _) => format!("≤ {}", column.unit.format_exact(bound)),
        (Condition::AtLeast(bound), _) => format!("≥ {}", column.unit.format_exact(bound)),
        (Condition::Level(level), ColumnData::Categorical(categorical)) => {
            format!("is {}", truncate_name(&categorical.levels[usize::from(level)]))
        }
        _ => "is missing".to_owned(),
    };
    format!("{} {test}", truncate_name(&column.name))
}

/// Formats the shares of the classes in descending order, as in "62% yes and 38% no".
pub(super) fn format_class_mix(class_counts: &[usize], classes: &[String]) -> String {
    let total: usize = class_counts.iter().sum();
    let mut present_classes = find_true_indices(class_counts.iter().map(|&count| count > 0));
    sort_by_f64_key(&mut present_classes, |&class| -(class_counts[class] as f64));
    let shares = present_classes.into_iter().map(|class| {
        format!(
            "{} {}",
            format_whole_percent(class_counts[class] as f64 / total as f64),
            truncate_name(&classes[class])
        )
    });
    join_truncated(shares.collect())
}

pub(super) fn truncate_name(name: &str) -> String {
    truncate_text(name, MAX_NAME_LENGTH)
}
