//! The summary of a table in the Data section.

use serde::{Deserialize, Serialize};

use super::column_bins::ColumnBins;
use crate::dataset::{ColumnData, FeatureColumn, Role, count_codes};
use crate::experiment::Opened;
use crate::math::{ColumnStats, gather};
use crate::table::SheetList;
use crate::text::{format_count, format_integer, join_list, quote_text, truncate_text};

/// A longer bound of a column's range is rounded.
const MAX_EXACT_LENGTH: usize = 7;
const MAX_SKIPPED_LINES: usize = 10_000;
const PREVIEW_CELL_COUNT: usize = 4;
const MAX_PREVIEW_CELL_LENGTH: usize = 60;

/// The summary of one column.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct ColumnOverview {
    /// The column's name.
    pub name: String,
    /// The column's role.
    pub role: Role,
    /// The range or level count and the missing count, or the reason why the column is ignored.
    pub summary: String,
    /// The fraction of the rows in each bar.
    pub histogram: Vec<f32>,
    /// The first few cells.
    pub preview_cells: Vec<String>,
}

/// The summary of a table.
#[derive(Clone, Debug, Serialize, Deserialize, tsify::Tsify)]
pub struct Overview {
    /// The table's size in one sentence.
    pub summary: String,
    /// The number of rows.
    pub row_count: usize,
    /// Each column's summary.
    pub columns: Vec<ColumnOverview>,
    /// The column names of the file itself, which differ from `columns` for recordings.
    pub source_columns: Vec<String>,
    /// The feature names after one-hot encoding.
    pub features: Vec<String>,
    /// The class names.
    pub classes: Vec<String>,
    /// The number of rows in each class.
    pub class_sizes: Vec<usize>,
    /// What was assumed or skipped while reading the table.
    pub warnings: Vec<String>,
    /// If the label, or the lack of one, is a guess: the next most likely label columns.
    pub label_alternatives: Option<Vec<String>>,
    /// The number of classes into which a numeric label is cut.
    pub label_bin_count: Option<usize>,
    /// The lines that are not read as data, each with its number.
    pub skipped_lines: Vec<String>,
    /// The sheets of the file, if it is a workbook.
    pub sheet_list: Option<SheetList>,
}

impl Overview {
    /// Summarizes `opened`.
    pub fn new(opened: &Opened) -> Self {
        let data = &opened.data;
        let class_sizes = count_codes(&data.labels, data.classes.len());

        let skipped_lines = opened.table.iter_skipped_lines().take(MAX_SKIPPED_LINES);
        Self {
            summary: describe_size(opened),
            row_count: data.row_count(),
            columns: summarize_columns(opened),
            source_columns: opened.source_columns.clone(),
            features: opened.encoder.feature_names.clone(),
            classes: data.classes.clone(),
            class_sizes,
            warnings: opened.warnings.clone(),
            label_alternatives: opened
                .schema
                .label_alternatives
                .as_ref()
                .map(|columns| gather(opened.table.column_names(), columns)),
            label_bin_count: opened.schema.label_bin_count,
            skipped_lines: skipped_lines
                .map(|(number, text)| format!("{number}: {}", truncate_text(&text, MAX_PREVIEW_CELL_LENGTH)))
                .collect(),
            sheet_list: opened.sheet_list.clone(),
        }
    }

    /// States that the label is a guess, for the command line; `None` if it is not.
    pub fn describe_label_guess(&self) -> Option<String> {
        let names = Vec::from_iter(self.label_alternatives.as_ref()?.iter().map(|name| quote_text(name)));
        let guess = if self.classes.is_empty() {
            "No column looks like a label"
        } else {
            "The label is a guess"
        };
        let alternatives = if names.is_empty() {
            String::new()
        } else {
            format!("; it could be {}", join_list(names, "or"))
        };
        Some(format!("{guess}{alternatives}. Set it with --label or --no-label."))
    }
}

fn describe_size(
    Opened {
        table, schema, data, ..
    }: &Opened,
) -> String {
    let size = format!(
        "{} with {}",
        format_count(table.row_count(), "row"),
        format_count(data.columns.len(), "feature")
    );
    match schema.find_column(Role::Label) {
        Some(column) => format!(
            "{size}, in {} by {}.",
            format_count(data.classes.len(), "class"),
            quote_text(&table.column_names()[column])
        ),
        None => format!("{size}, and no label."),
    }
}

fn summarize_columns(opened: &Opened) -> Vec<ColumnOverview> {
    let Opened {
        table,
        schema,
        data,
        encoder,
        ..
    } = opened;
    let mut feature_columns = data.columns.iter();
    let mut numeric_stats = encoder.column_stats.iter();
    let bins = ColumnBins::list_for_table(opened, &data.labels);
    let all_rows = Vec::from_iter(0..data.row_count());
    let mut overviews = Vec::new();
    for (index, (name, &role)) in table.column_names().iter().zip(&schema.roles).enumerate() {
        let summary = match role {
            Role::Label => format_count(data.classes.len(), "class"),
            Role::Number | Role::Category => {
                let column = feature_columns
                    .next()
                    .expect("the dataset has a column for each feature role");
                summarize_feature(column, &mut numeric_stats)
            }
            Role::Group => {
                let group_count = data.groups.iter().max().map_or(0, |&last| last as usize + 1);
                format_count(group_count, "group")
            }
            Role::Ignored => schema.ignore_reasons[index].unwrap_or("ignored").to_owned(),
        };

        let preview_cells = table.column(index).take(PREVIEW_CELL_COUNT);
        overviews.push(ColumnOverview {
            name: name.clone(),
            role,
            summary,
            histogram: bins[index].compute_fractions(&all_rows),
            preview_cells: preview_cells
                .map(|cell| truncate_text(cell, MAX_PREVIEW_CELL_LENGTH))
                .collect(),
        });
    }
    overviews
}

/// A numeric column consumes the next of `numeric_stats`.
fn summarize_feature(column: &FeatureColumn, numeric_stats: &mut std::slice::Iter<ColumnStats>) -> String {
    match &column.values {
        ColumnData::Categorical(categorical) => append_missing_count(
            format_count(categorical.levels.len(), "value"),
            column.values.count_missing(),
        ),
        ColumnData::Numeric(numbers) => {
            let stats = numeric_stats
                .next()
                .expect("the encoder has statistics for each numeric column");
            let [min, max] = stats.min_max;
            let [min_text, max_text] = [min, max].map(|bound| {
                let exact = column.unit.format_exact(bound);
                if exact.len() <= MAX_EXACT_LENGTH {
                    exact
                } else {
                    column.unit.format_rounded(bound, max - min)
                }
            });
            append_missing_count(format!("{min_text} to {max_text}"), numbers.len() - stats.count)
        }
    }
}

fn append_missing_count(summary: String, missing_count: usize) -> String {
    if missing_count == 0 {
        summary
    } else {
        format!("{summary}, {} missing", format_integer(missing_count))
    }
}
