//! The cells from which labels are read: bins of a numeric label, or the corrections and decisions in an earlier export.

use std::collections::HashSet;

use super::category::{CategoricalColumn, MISSING};
use super::schema::Schema;
use super::unit::Unit;
use crate::math::sort_by_f64_key;
use crate::table::{ADDED_PREFIX, Role, Table, is_missing, normalize_category};

/// The verdicts of an export that record the user's decisions.
pub const KEPT_VERDICT: &str = "kept by you";
pub const REMOVED_VERDICT: &str = "removed by you";
pub const RELABELED_VERDICT: &str = "relabelled by you";
/// Corrections belong to a label column if at least this percentage of the other labeled rows agree with it.
const MIN_UNCHANGED_LABEL_PERCENT: usize = 45;

/// A decision that an earlier export records for one row.
pub enum FileDecision<'a> {
    Keep,
    Remove,
    /// The name of the new class.
    Relabel(&'a str),
}

/// Returns the added column called `name`, unless the user has assigned it a role.
fn find_added_column(table: &Table, schema: &Schema, name: &str) -> Option<usize> {
    let column = table.find_column(&format!("{ADDED_PREFIX}{name}")).ok()?;
    schema.ignore_reasons[column].is_some().then_some(column)
}

/// The columns of an earlier export that change the labels of the label column.
pub(super) struct Corrections<'a> {
    table: &'a Table,
    label_column: usize,
    corrected_column: usize,
    /// Whether each row's correction is a decision by the user. Such a row keeps its original label in the dataset.
    is_decision: Vec<bool>,
}

impl<'a> Corrections<'a> {
    /// Returns `None` if `table` has no corrected labels, or they are those of another column.
    pub fn find(table: &'a Table, schema: &Schema) -> Option<Self> {
        let label_column = schema.find_column(Role::Label)?;
        let corrected_column = find_added_column(table, schema, "label")?;
        let verdict_column = find_added_column(table, schema, "verdict");
        let get_key = |row: usize, column: usize| normalize_category(table.cell(row, column), false);
        let mut is_decision = Vec::from_iter(
            (0..table.row_count())
                .map(|row| verdict_column.is_some_and(|column| table.cell(row, column) == RELABELED_VERDICT)),
        );
        if schema.label_bin_count.is_some() {
            return is_decision.contains(&true).then_some(Self {
                table,
                label_column,
                corrected_column,
                is_decision,
            });
        }
        let classes: HashSet<_> = (0..table.row_count()).map(|row| get_key(row, label_column)).collect();
        let mut labeled_count = 0;
        let mut unchanged_count = 0;
        for (row, is_decision) in is_decision.iter_mut().enumerate() {
            // A decision can only name a class of the dataset.
            *is_decision &= classes.contains(&get_key(row, corrected_column));
            if !*is_decision && !is_missing(table.cell(row, label_column)) {
                labeled_count += 1;
                unchanged_count += usize::from(get_key(row, label_column) == get_key(row, corrected_column));
            }
        }
        (unchanged_count * 100 >= labeled_count * MIN_UNCHANGED_LABEL_PERCENT).then_some(Self {
            table,
            label_column,
            corrected_column,
            is_decision,
        })
    }

    /// Yields each row's label before the user's decisions.
    pub fn iter_labels(&self) -> impl Iterator<Item = &'a str> {
        let columns = self.is_decision.iter().map(|&is_decision| {
            if is_decision {
                self.label_column
            } else {
                self.corrected_column
            }
        });
        columns.enumerate().map(|(row, column)| self.table.cell(row, column))
    }
}

/// Returns the decisions that an earlier export records, with their rows.
pub fn read_file_decisions<'a>(table: &'a Table, schema: &Schema) -> Vec<(usize, FileDecision<'a>)> {
    let Some(verdict_column) = find_added_column(table, schema, "verdict") else {
        return Vec::new();
    };
    let corrections = Corrections::find(table, schema);
    let decisions = table.column(verdict_column).enumerate().filter_map(|(row, verdict)| {
        let decision = match verdict {
            KEPT_VERDICT => FileDecision::Keep,
            REMOVED_VERDICT => FileDecision::Remove,
            RELABELED_VERDICT => FileDecision::Relabel(table.cell(row, corrections.as_ref()?.corrected_column)),
            _ => return None,
        };
        Some((row, decision))
    });
    decisions.collect()
}

/// Cuts `values` into at most `bin_count` classes of about equal size, named by their ranges. Equal values share a class.
pub(super) fn bin_values(values: &[f64], bin_count: usize, unit: &Unit) -> CategoricalColumn {
    let mut sorted = Vec::from_iter(values.iter().copied().filter(|value| !value.is_nan()));
    sort_by_f64_key(&mut sorted, |&value| value);
    let mut levels = Vec::new();
    let mut upper_bounds = Vec::new();
    let mut remaining = &sorted[..];
    while let Some(&min) = remaining.first() {
        let max = remaining[remaining.len().div_ceil(bin_count - levels.len()) - 1];
        let [min_text, max_text] = [min, max].map(|value| unit.format_exact(value));
        levels.push(if min == max {
            min_text
        } else {
            format!("{min_text} to {max_text}")
        });
        upper_bounds.push(max);
        remaining = &remaining[remaining.partition_point(|&value| value <= max)..];
    }
    let find_bin = |&value: &f64| {
        if value.is_nan() {
            MISSING
        } else {
            upper_bounds.partition_point(|&bound| bound < value) as u16
        }
    };
    CategoricalColumn {
        levels,
        codes: values.iter().map(find_bin).collect(),
    }
}
