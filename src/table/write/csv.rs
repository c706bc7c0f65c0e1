//! Writes source rows and added columns as CSV.

use std::io::Write;

use csv::ByteRecord;

use super::added_column::{AddedColumn, ExportHeader};
use crate::table::cell_table::Table;
use crate::table::normalize::has_formula_prefix;
use crate::table::number::{DecimalSeparator, is_number};
use crate::table::settings::Separator;

/// Size of the output buffer in bytes.
const BUFFER_CAPACITY: usize = 1 << 18;
/// Spreadsheets need it to detect UTF-8.
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// The consumer of a CSV file, which determines its dialect.
#[derive(Clone, Copy, PartialEq)]
pub enum CsvTarget {
    /// Comma-separated, with every source cell unchanged.
    Standard,
    /// Comma-separated, with formulas escaped.
    Escaped,
    /// With the source's decimal separator and a comma or semicolon to match, a byte order mark, and formulas escaped.
    Spreadsheet,
}

/// Writes a header and the `rows` of `table`, followed by `added_columns`, to `output`.
///
/// # Errors
/// If writing to `output` fails.
pub fn write_csv(
    table: &Table,
    rows: impl IntoIterator<Item = usize>,
    added_columns: &[AddedColumn],
    target: CsvTarget,
    mut output: impl Write,
) -> std::io::Result<()> {
    if target == CsvTarget::Spreadsheet {
        output.write_all(BYTE_ORDER_MARK.as_bytes())?;
    }
    let mut formatter = RecordFormatter::new(table, target);
    let mut writer = csv::WriterBuilder::new()
        .delimiter(formatter.separator.to_byte())
        .buffer_capacity(BUFFER_CAPACITY)
        .from_writer(output);
    let header = ExportHeader::new(table, added_columns);
    for name in &header.names {
        formatter.push_field(name);
    }
    writer.write_byte_record(&formatter.record).map_err(to_io_error)?;
    for row in rows {
        formatter.format_row(table, row, &header.source_mask, added_columns);
        writer.write_byte_record(&formatter.record).map_err(to_io_error)?;
    }
    writer.flush()
}

/// Keeps the kind of an I/O error, such as a closed pipe, which the csv crate's own conversion drops.
fn to_io_error(error: csv::Error) -> std::io::Error {
    let kind = match error.kind() {
        csv::ErrorKind::Io(cause) => cause.kind(),
        _ => std::io::ErrorKind::Other,
    };
    std::io::Error::new(kind, error)
}

/// Formats one record at a time in the dialect of a [`CsvTarget`].
struct RecordFormatter {
    record: ByteRecord,
    separator: Separator,
    /// Applies to added columns only; source cells are not reformatted.
    decimal_separator: DecimalSeparator,
    escapes_formulas: bool,
}

impl RecordFormatter {
    fn new(table: &Table, target: CsvTarget) -> Self {
        let is_spreadsheet = target == CsvTarget::Spreadsheet;
        // A spreadsheet splits a .csv file at commas or semicolons only.
        let needs_semicolon = table.separator == Separator::Semicolon
            || (table.separator != Separator::Comma && table.decimal_separator == Some(DecimalSeparator::Comma));
        let separator = if is_spreadsheet && needs_semicolon {
            Separator::Semicolon
        } else {
            Separator::Comma
        };
        let decimal_separator = match table.decimal_separator {
            Some(decimal_separator) if is_spreadsheet => decimal_separator,
            None if separator == Separator::Semicolon => DecimalSeparator::Comma,
            _ => DecimalSeparator::Point,
        };
        Self {
            record: ByteRecord::new(),
            separator,
            decimal_separator,
            escapes_formulas: target != CsvTarget::Standard,
        }
    }

    /// Replaces `record` with the cells of `row` that `source_mask` selects, followed by those of `added_columns`.
    #[inline(never)]
    fn format_row(&mut self, table: &Table, row: usize, source_mask: &[bool], added_columns: &[AddedColumn]) {
        self.record.clear();
        for (cell, &is_exported) in table.row(row).zip(source_mask) {
            if is_exported {
                self.push_field(cell);
            }
        }
        for column in added_columns {
            let cell = (column.cell)(row);
            if column.is_numeric && self.decimal_separator == DecimalSeparator::Comma {
                self.push_field(&cell.replace('.', ","));
            } else {
                self.push_field(&cell);
            }
        }
    }

    #[inline]
    fn push_field(&mut self, cell: &str) {
        if self.escapes_formulas && is_formula(cell) {
            self.record.push_field(format!("'{cell}").as_bytes());
        } else {
            self.record.push_field(cell.as_bytes());
        }
    }
}

/// Whether a spreadsheet would evaluate `cell` as a formula unless an apostrophe precedes it.
#[inline]
fn is_formula(cell: &str) -> bool {
    // The test of the first byte rules out most cells without trimming them.
    !cell.as_bytes().first().is_some_and(u8::is_ascii_alphanumeric)
        && has_formula_prefix(cell)
        && cell.trim().len() > 1
        && !is_number(cell)
}
