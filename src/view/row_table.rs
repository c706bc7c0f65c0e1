//! The row table: searching, sorting, paging, and a row's nearest neighbors.

use serde::{Deserialize, Serialize};

use super::selection_description::{format_condition, truncate_name};
use crate::audit::{Condition, rank_contrasts};
use crate::experiment::{Experiment, Opened};
use crate::filter::RowStatuses;
use crate::math::{find_true_indices, sort_by_f64_key, to_total_order_key};
use crate::table::{DecimalSeparator, Table};
use crate::text::{format_whole_percent, truncate_text};

/// The number of neighbors shown from each of the two classes.
const NEIGHBOR_COUNT: usize = 3;
/// The number of columns that explain a doubtful row.
const REASON_COUNT: usize = 2;
/// The number of source columns that the row table shows.
const MAX_COLUMNS: usize = 200;
/// A longer cell is truncated.
const MAX_CELL_LENGTH: usize = 200;

/// Which rows to list, and in what order.
#[derive(Clone, Debug, Deserialize, tsify::Tsify)]
pub struct RowQuery {
    /// If not empty, lists only rows with a cell that contains this text, ignoring case.
    pub search: String,
    /// What to sort by.
    pub sort_key: SortKey,
    /// Whether to reverse the order.
    pub descending: bool,
}

/// What rows can be sorted by.
#[derive(Clone, Copy, Debug, Deserialize, tsify::Tsify)]
#[serde(rename_all = "kebab-case")]
pub enum SortKey {
    /// The line number in the source file.
    Line,
    /// The filter's weight; unlabeled rows come last.
    Weight,
    /// A source column: numbers, then text, then empty cells.
    Column(usize),
}

impl RowQuery {
    /// Returns the rows of `selection` that match, sorted. An empty `selection` means all rows.
    pub fn execute(&self, experiment: &Experiment, selection: &[u32]) -> Vec<u32> {
        let table = &experiment.opened.table;
        let row_count = table.row_count() as u32;
        let mut rows = if selection.is_empty() {
            (0..row_count).collect()
        } else {
            selection.to_vec()
        };
        rows.retain(|&row| row < row_count);
        let needle = self.search.trim().to_lowercase();
        if !needle.is_empty() {
            rows.retain(|&row| {
                table
                    .row(row as usize)
                    .any(|cell| contains_ignoring_case(cell, &needle))
            });
        }
        match (self.sort_key, &experiment.weights) {
            // The bits of non-negative floats sort as the floats do, with NaN last.
            (SortKey::Weight, Some(weights)) => {
                sort_by_f64_key(&mut rows, |&row| weights.weights[row as usize].to_bits().into());
            }
            (SortKey::Column(column), _) if column < table.column_count() => sort_by_column(&mut rows, table, column),
            _ => {}
        }
        if self.descending {
            rows.reverse();
        }
        rows
    }
}

/// `needle` must be lowercase. Most cells need no conversion, which saves an allocation each.
fn contains_ignoring_case(cell: &str, needle: &str) -> bool {
    let may_have_uppercase = cell.bytes().any(|byte| byte.is_ascii_uppercase() || !byte.is_ascii());
    if may_have_uppercase {
        cell.to_lowercase().contains(needle)
    } else {
        cell.contains(needle)
    }
}

fn sort_by_column(rows: &mut [u32], table: &Table, column: usize) {
    let decimal_separator = table.decimal_separator.unwrap_or(DecimalSeparator::Point);
    rows.sort_by_cached_key(|&row| {
        let cell = table.cell(row as usize, column).trim();
        match decimal_separator.parse(cell) {
            Some(number) => (false, to_total_order_key(number), String::new()),
            None => (cell.is_empty(), u64::MAX, cell.to_lowercase()),
        }
    });
}

/// One row as the row table shows it.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct RowView {
    /// The row's index in the table.
    pub row: u32,
    /// The row's line number in the source file.
    pub line_number: u32,
    /// The row's class after the user's overrides.
    pub class: Option<usize>,
    /// The filter's weight.
    pub weight: Option<f32>,
    /// The probability that the label in the file is wrong.
    pub error_probability: Option<f32>,
    /// Whether the row is kept, and why, in words.
    pub status: &'static str,
    /// Whether the row is kept.
    pub is_kept: bool,
    /// The class that the filter suggests, if it differs from `class`.
    pub suggested_class: Option<usize>,
    /// The source cells.
    pub cells: Vec<String>,
}

impl RowView {
    fn new(experiment: &Experiment, statuses: &RowStatuses, row: usize) -> Self {
        let table = &experiment.opened.table;
        let class_count = experiment.opened.data.classes.len();
        let to_class = |label: u16| Some(usize::from(label)).filter(|&class| class < class_count);
        let weights = experiment.weights.as_deref();
        let label = statuses.labels[row];
        let suggested_label = weights.map(|weights| weights.suggested_labels[row]);
        Self {
            row: row as u32,
            line_number: table.line_number(row),
            class: to_class(label),
            weight: weights
                .map(|weights| weights.weights[row])
                .filter(|weight| !weight.is_nan()),
            error_probability: weights.and_then(|weights| weights.get_error_probability(row)),
            status: statuses.statuses[row].description(),
            is_kept: statuses.statuses[row].is_kept(),
            suggested_class: suggested_label
                .filter(|&suggested| suggested != label)
                .and_then(to_class),
            cells: table
                .row(row)
                .take(MAX_COLUMNS)
                .map(|cell| truncate_text(cell, MAX_CELL_LENGTH))
                .collect(),
        }
    }
}

/// Consecutive rows of the row table.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct RowPage(pub Vec<RowView>);

impl RowPage {
    /// The views of `rows`.
    pub fn new(experiment: &Experiment, statuses: &RowStatuses, rows: &[u32]) -> Self {
        Self(
            rows.iter()
                .map(|&row| RowView::new(experiment, statuses, row as usize))
                .collect(),
        )
    }
}

/// A row with its nearest neighbors.
#[derive(Clone, Debug, Serialize, tsify::Tsify)]
pub struct RowDetail {
    /// The row itself.
    pub row: RowView,
    /// The nearest rows of the same class, then of the suggested class or else of any other class, each with its distance
    /// in standard deviations.
    pub neighbors: Vec<(RowView, f32)>,
    /// If the filter suggests another class: how the row resembles that class, in a sentence for each of `deciding_columns`.
    pub reasons: Vec<String>,
    /// The columns in which the row resembles the suggested class and not its own, the most discriminative first.
    pub deciding_columns: Vec<usize>,
}

impl RowDetail {
    /// Finds the neighbors of `row`.
    pub fn new(experiment: &Experiment, statuses: &RowStatuses, row: usize) -> Self {
        let opened = &experiment.opened;
        let labels = &statuses.labels;
        let view = RowView::new(experiment, statuses, row);
        let squared_distances = opened
            .encoder
            .compute_squared_distances(&opened.data, opened.encode_rows(&[row]).row(0));
        let other_rows = (0..labels.len()).filter(|&other| other != row);
        let same_class_rows = other_rows.clone().filter(|&other| labels[other] == labels[row]);
        let other_class_rows = other_rows.filter(|&other| match view.suggested_class {
            Some(class) => usize::from(labels[other]) == class,
            None => labels[other] != labels[row],
        });
        let mut neighbors = find_nearest_rows(same_class_rows, &squared_distances);
        neighbors.extend(find_nearest_rows(other_class_rows, &squared_distances));
        let neighbors = neighbors.into_iter().map(|other| {
            (
                RowView::new(experiment, statuses, other),
                squared_distances[other].sqrt(),
            )
        });
        let (deciding_columns, reasons) = view
            .suggested_class
            .map_or_default(|class| explain_suggestion(opened, labels, row, class))
            .into_iter()
            .unzip();
        Self {
            neighbors: neighbors.collect(),
            row: view,
            reasons,
            deciding_columns,
        }
    }
}

/// Returns the columns in which `row` is typical of `suggested_class` rather than of its label, each with a sentence.
fn explain_suggestion(opened: &Opened, labels: &[u16], row: usize, suggested_class: usize) -> Vec<(usize, String)> {
    let data = &opened.data;
    let own_class = usize::from(labels[row]);
    let Some(own_name) = data.classes.get(own_class) else {
        return Vec::new();
    };
    let [suggested_rows, own_rows] = [suggested_class, own_class]
        .map(|class| find_true_indices(labels.iter().map(|&label| usize::from(label) == class)));
    let contrasts = rank_contrasts(data, &suggested_rows, &own_rows, Some(row), REASON_COUNT);
    let reasons = contrasts.iter().map(|contrast| {
        let column = opened.find_feature_column(contrast.feature);
        let value = match contrast.condition {
            Condition::AtMost(_) | Condition::AtLeast(_) => {
                format!(" (here {})", truncate_name(opened.table.cell(row, column).trim()))
            }
            Condition::Level(_) | Condition::Missing => String::new(),
        };
        let sentence = format!(
            "{}{value}, as in {} of {} rows but {} of {} rows.",
            format_condition(data, contrast),
            format_whole_percent(contrast.fraction),
            truncate_name(&data.classes[suggested_class]),
            format_whole_percent(contrast.reference_fraction),
            truncate_name(own_name)
        );
        (column, sentence)
    });
    reasons.collect()
}

/// Returns the [`NEIGHBOR_COUNT`] candidates with the smallest distances, nearest first.
fn find_nearest_rows(candidates: impl Iterator<Item = usize>, distances: &[f32]) -> Vec<usize> {
    let mut nearest: Vec<usize> = Vec::new();
    for row in candidates {
        if nearest
            .get(NEIGHBOR_COUNT - 1)
            .is_none_or(|&farthest| distances[row] < distances[farthest])
        {
            let rank = nearest.partition_point(|&other| distances[other] <= distances[row]);
            nearest.insert(rank, row);
            nearest.truncate(NEIGHBOR_COUNT);
        }
    }
    nearest
}
