//! The table with the user's fixes in place, and the list of those changes.

use crate::dataset::Role;
use crate::error::Result;
use crate::experiment::{Opened, Settings};
use crate::filter::RowStatus;
use crate::math::{find_true_indices, sort_by_f64_key};
use crate::table::{CellEdit, Table};

const CHANGE_HEADINGS: [&str; 6] = ["row", "line", "change", "column", "old", "new"];

/// The user's changes to a table. Rows that only the threshold sets aside are not among them.
pub(super) struct Corrections<'a> {
    source: &'a Table,
    /// In ascending order of row, without the cells of removed rows.
    edits: Vec<CellEdit>,
    statuses: Vec<RowStatus>,
    label_column: Option<usize>,
    /// Whether the classes are ranges of the label column's amounts.
    is_label_binned: bool,
}

impl<'a> Corrections<'a> {
    pub fn new(opened: &'a Opened, settings: &Settings) -> Result<Self> {
        let overrides = opened.apply_overrides(settings)?;
        let statuses = overrides.statuses;
        let label_column = opened.schema.find_column(Role::Label);
        let mut edits = opened.table.find_edits(&opened.cell_fixes, opened.decimal_override);
        edits.retain(|edit| match statuses[edit.row] {
            RowStatus::RemovedByUser => false,
            RowStatus::Relabeled => Some(edit.column) != label_column,
            _ => true,
        });
        if let Some(column) = label_column {
            for row in find_true_indices(statuses.iter().map(|&status| status == RowStatus::Relabeled)) {
                let text = opened.data.classes[usize::from(overrides.labels[row])].clone();
                edits.push(CellEdit { row, column, text });
            }
        }
        sort_by_f64_key(&mut edits, |edit| edit.row as f64);
        Ok(Self {
            source: &opened.table,
            edits,
            statuses,
            label_column,
            is_label_binned: opened.schema.label_bin_count.is_some(),
        })
    }

    /// Returns the edited table, which still has the removed rows.
    pub fn create_table(&self) -> Result<Table> {
        let mut edits = self.edits.clone();
        // The name of a range cannot replace a measured amount, so such a relabel is only listed.
        edits.retain(|edit| !(self.is_label_binned && self.is_relabel(edit)));
        self.source.with_edits(&edits)
    }

    fn is_relabel(&self, edit: &CellEdit) -> bool {
        self.statuses[edit.row] == RowStatus::Relabeled && Some(edit.column) == self.label_column
    }

    /// Returns the rows that the user has not removed.
    pub fn find_remaining_rows(&self) -> Vec<usize> {
        find_true_indices(self.statuses.iter().map(|&status| status != RowStatus::RemovedByUser))
    }

    /// Returns a table with a row for each changed cell and each removed row.
    pub fn tabulate_changes(&self) -> Result<Table> {
        let mut records = vec![CHANGE_HEADINGS.map(str::to_owned).to_vec()];
        let mut edits = self.edits.iter().peekable();
        for (row, &status) in self.statuses.iter().enumerate() {
            let mut push_record = |cells: [&str; 4]| {
                let position = [(row + 1).to_string(), self.source.line_number(row).to_string()];
                records.push(position.into_iter().chain(cells.map(str::to_owned)).collect());
            };
            if status == RowStatus::RemovedByUser {
                push_record(["removed", "", "", ""]);
            }
            while let Some(edit) = edits.next_if(|edit| edit.row == row) {
                let change = match edit.text.as_str() {
                    _ if self.is_relabel(edit) && self.is_label_binned => "relabelled; amount unchanged",
                    _ if self.is_relabel(edit) => "relabelled",
                    "" => "set to missing",
                    _ => "replaced",
                };
                push_record([
                    change,
                    &self.source.column_names()[edit.column],
                    self.source.cell(row, edit.column),
                    &edit.text,
                ]);
            }
        }
        Table::from_rows(records)
    }
}
