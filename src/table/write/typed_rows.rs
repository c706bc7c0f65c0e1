//! Assigns a type to each exported cell, for workbooks.

use super::added_column::{ADDED_PREFIX, AddedColumn, ExportHeader};
use crate::table::cell_table::Table;
use crate::table::normalize::strip_formula_guard;
use crate::table::number::{DecimalSeparator, MAX_EXACT_DIGITS, UNIT_SYMBOLS, has_leading_zero};
use crate::table::number_format::NumberFormat;
use crate::table::record_index::CellType;
use crate::table::role::Role;
use crate::text::format_shortest;

/// The type and the text of each cell in a row.
pub type TypedRow = Vec<(CellType, String)>;

/// Returns the header, a row of number formats, and then the `rows` of `table`, followed by `added_columns`. A workbook's cells keep their types.
/// A text file's cell becomes a number only if the conversion is lossless; `decimal_override` replaces the inferred
/// decimal separator.
pub fn to_typed_rows<'a>(
    table: &'a Table,
    roles: &'a [Role],
    decimal_override: Option<DecimalSeparator>,
    rows: Vec<usize>,
    added_columns: &'a [AddedColumn],
) -> impl Iterator<Item = TypedRow> {
    let ExportHeader { source_mask, names } = ExportHeader::new(table, added_columns);
    let decimal_separators: Vec<DecimalSeparator> = (0..table.column_count())
        .map(|column| NumberFormat::infer(table, column, decimal_override).decimal_separator)
        .collect();
    let header_row = names.into_iter().map(|name| (CellType::Text, name)).collect();
    let source_columns = (0..table.column_count()).filter(|&column| source_mask[column]);
    let format_row = source_columns
        .map(|column| (CellType::NumberFormat, table.number_format(column).to_owned()))
        .collect();
    // The apostrophes that guard formulas in an earlier CSV export are not data.
    let is_csv_export = table.column_names().iter().any(|name| name.starts_with(ADDED_PREFIX));
    let data_rows = rows.into_iter().map(move |row| {
        let mut typed_row = TypedRow::with_capacity(source_mask.len() + added_columns.len());
        for (column, cell) in table.row(row).enumerate().filter(|&(column, _)| source_mask[column]) {
            if let Some(cell_type) = table.cell_type(row, column) {
                typed_row.push((cell_type, cell.to_owned()));
            } else if let Some(number) = convert_to_number(cell, decimal_separators[column], roles[column]) {
                typed_row.push((CellType::Number, number));
            } else {
                let text = if is_csv_export { strip_formula_guard(cell) } else { cell };
                typed_row.push((CellType::Text, text.to_owned()));
            }
        }
        for column in added_columns {
            let cell_type = if column.is_numeric {
                CellType::Number
            } else {
                CellType::Text
            };
            typed_row.push((cell_type, (column.cell)(row).into_owned()));
        }
        typed_row
    });
    [header_row, format_row].into_iter().chain(data_rows)
}

/// Returns `cell` as a number with a decimal point, or `None` if it must remain text. Unless `role` is
/// [`Role::Number`], the text must not change.
fn convert_to_number(cell: &str, decimal_separator: DecimalSeparator, role: Role) -> Option<String> {
    let value = decimal_separator.parse(cell)?;
    if is_identifier(cell.trim()) || cell.contains(UNIT_SYMBOLS) {
        return None;
    }
    let number = format_shortest(value);
    if role != Role::Number {
        return (number == cell).then_some(number);
    }
    // Trailing zeros are kept, so that 1.10 still differs from 1.1.
    let literal = cell.trim().replace(',', ".");
    Some(if literal.parse() == Ok(value) && !literal.contains(['e', 'E']) {
        literal
    } else {
        number
    })
}

/// Whether the numeric `cell` may be an identifier: `007`, `12E1`, or more digits than a spreadsheet preserves.
fn is_identifier(cell: &str) -> bool {
    let is_long = cell.len() > MAX_EXACT_DIGITS && cell.bytes().all(|byte| byte.is_ascii_digit());
    let is_alphanumeric = cell.contains(['e', 'E']) && cell.bytes().all(|byte| byte.is_ascii_alphanumeric());
    is_long || is_alphanumeric || has_leading_zero(cell)
}
