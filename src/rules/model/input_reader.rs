//! Parses a network's inputs from a table other than the training table.

use super::inputs::{Domain, Input};
use super::network::Network;
use crate::dataset::{CategoricalColumn, ColumnData, NumericColumn};
use crate::error::{Error, Result};
use crate::table::{DecimalSeparator, Table};
use crate::text::{format_count, quote_text, select_plural};

/// A network's inputs, as read from a table.
pub struct InputColumns {
    /// One column for each input.
    pub columns: Vec<ColumnData>,
    /// The input and the row of each cell that has a value unlike any in training. It is missing in `columns`.
    pub invalid_cells: Vec<(usize, usize)>,
}

impl Network {
    /// Finds each input's column in `table` by name and parses it with the input's training type and levels.
    ///
    /// An absent column is returned as missing values. `warnings` receives only those about inputs that a node uses.
    ///
    /// # Errors
    ///
    /// [`Error::MissingInput`] if a column that a node uses is absent, unless `allow_absent_columns` is set and
    /// another input is present.
    pub fn read_inputs(
        &self,
        table: &Table,
        decimal_separator: Option<DecimalSeparator>,
        allow_absent_columns: bool,
        warnings: &mut Vec<String>,
    ) -> Result<InputColumns> {
        let column_of_input = self.find_input_columns(table, allow_absent_columns)?;
        if column_of_input.iter().all(Option::is_none) && !self.rule_set.nodes.is_empty() {
            self.find_input_columns(table, false)?;
        }
        let mut numeric_indices = Vec::new();
        let mut categorical_indices = Vec::new();
        for (input, &column_index) in self.inputs.iter().zip(&column_of_input) {
            match (column_index, &input.domain) {
                (Some(index), Domain::Number { .. }) => numeric_indices.push(index),
                (Some(index), Domain::Category(_)) => categorical_indices.push(index),
                (None, _) => {}
            }
        }
        let (numeric_columns, interners) =
            NumericColumn::read_with_categories(table, &numeric_indices, decimal_separator, &categorical_indices);
        let mut numeric_columns = numeric_columns.into_iter();
        let mut interners = interners.into_iter();

        let mut columns = Vec::with_capacity(self.inputs.len());
        let mut invalid_cells = Vec::new();
        for (input_index, input) in self.inputs.iter().enumerate() {
            let Some(column_index) = column_of_input[input_index] else {
                columns.push(input.create_missing_column(table.row_count()));
                continue;
            };
            let is_used = self.rule_set.uses_input(input_index);
            let invalid_rows = match &input.domain {
                &Domain::Number { range, .. } => {
                    let mut column = numeric_columns
                        .next()
                        .expect("`numeric_columns` has an entry for each numeric input");
                    let conversion = column.convert_to_unit(table, column_index, &input.unit, range);
                    if is_used {
                        conversion?;
                        warnings.extend(column.warnings);
                    }
                    columns.push(ColumnData::Numeric(column.values));
                    column.unparsed_rows
                }
                Domain::Category(levels) => {
                    let interner = interners
                        .next()
                        .expect("`interners` has an entry for each categorical input");
                    let (column, unseen_level_rows) = CategoricalColumn::with_known_levels(levels, interner);
                    columns.push(ColumnData::Categorical(column));
                    unseen_level_rows
                }
            };
            invalid_cells.extend(invalid_rows.iter().map(|&row| (input_index, row)));
            if is_used && !invalid_rows.is_empty() {
                warnings.push(format_invalid_cells_warning(table, input, column_index, &invalid_rows));
            }
        }
        Ok(InputColumns { columns, invalid_cells })
    }

    /// Whether any input has a name other than the `column N` that is generated for a table without a header.
    pub fn has_named_inputs(&self) -> bool {
        self.inputs.iter().any(|input| {
            input
                .name
                .strip_prefix("column ")
                .is_none_or(|suffix| suffix.parse::<usize>().is_err())
        })
    }

    /// Returns the index of the column of `input` in `table`. The match ignores case, unless the column has the exact
    /// name of another input.
    ///
    /// # Errors
    ///
    /// [`Error::MissingInput`] if no column matches.
    pub fn find_input_column(&self, table: &Table, input: &Input) -> Result<usize> {
        if let Ok(column_index) = table.find_column(&input.name) {
            let column_name = &table.column_names()[column_index];
            if *column_name == input.name || self.inputs.iter().all(|other| other.name != *column_name) {
                return Ok(column_index);
            }
        }
        Err(Error::MissingInput(input.name.clone()))
    }

    /// Returns each input's column index in `table`, or `None` for an absent column that is not required.
    fn find_input_columns(&self, table: &Table, allow_absent_columns: bool) -> Result<Vec<Option<usize>>> {
        self.inputs
            .iter()
            .enumerate()
            .map(|(input_index, input)| match self.find_input_column(table, input) {
                Ok(column_index) => Ok(Some(column_index)),
                Err(_) if allow_absent_columns || !self.rule_set.uses_input(input_index) => Ok(None),
                Err(error) => Err(error),
            })
            .collect()
    }
}

/// Reports that the cells in `invalid_rows`, which must not be empty, are treated as missing.
fn format_invalid_cells_warning(table: &Table, input: &Input, column_index: usize, invalid_rows: &[usize]) -> String {
    let name = quote_text(&input.name);
    let cell_count = format_count(invalid_rows.len(), "cell");
    let verb_phrase = select_plural(invalid_rows.len(), "counts as missing", "count as missing");
    let example = quote_text(table.cell(invalid_rows[0], column_index));
    let line_number = table.line_number(invalid_rows[0]);
    format!("In {name}, {cell_count} unlike any in training {verb_phrase}, such as {example} on line {line_number}.")
}
