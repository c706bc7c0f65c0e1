//! Streams rows into a workbook, so that only the compressed file is in memory.

use std::io::Write;
use std::ops::Range;

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::typed_rows::TypedRow;
use crate::error::{Error, Result};
use crate::table::record_index::CellType;

/// Deflate level, from 0 to 9. A low level favors speed.
const COMPRESSION_LEVEL: u8 = 2;
/// Minimum column width in characters. A date and time in a narrower column is displayed as `####`.
const MIN_COLUMN_WIDTH: f64 = 19.0;
/// Maximum column width in characters.
const MAX_COLUMN_WIDTH: f64 = 40.0;
/// Column width beyond the length of the heading, in characters.
const COLUMN_PADDING: f64 = 2.0;
/// Magnitudes of the integers that get an explicit format. Excel would display a long identifier as `1.23E+11`.
const LONG_INTEGER_RANGE: Range<f64> = 1e10..1e15;
/// The most decimals that an Excel number format can have.
const MAX_DECIMAL_COUNT: usize = 30;

/// Writes a workbook with one sheet, whose first row is the header.
pub struct XlsxWriter {
    workbook: Workbook,
    row_count: u32,
    /// The source's number format of each column; empty for the general format.
    number_formats: Vec<String>,
}

impl XlsxWriter {
    /// Starts an empty workbook in `output`.
    ///
    /// # Errors
    /// [`Error::XlsxExport`] if writing to `output` fails.
    pub fn new(output: impl Write + Send + 'static) -> Result<Self> {
        let mut workbook = Workbook::new();
        workbook.set_zip_compression_level(COMPRESSION_LEVEL);
        workbook.save_to_writer_start(output).map_err(to_export_error)?;
        let sheet = workbook.add_worksheet_with_streaming().map_err(to_export_error)?;
        sheet.set_name("Rows").map_err(to_export_error)?;
        sheet.set_freeze_panes(1, 0).map_err(to_export_error)?;
        Ok(Self {
            workbook,
            row_count: 0,
            number_formats: Vec::new(),
        })
    }

    /// Appends `rows` to the sheet.
    ///
    /// # Errors
    /// [`Error::XlsxExport`] if a cell or the sheet exceeds Excel's limits, or writing fails.
    pub fn write_rows(&mut self, rows: &[TypedRow]) -> Result<()> {
        let sheet = self.workbook.worksheet_from_index(0).map_err(to_export_error)?;
        for cells in rows {
            if let [(CellType::NumberFormat, _), ..] = cells[..] {
                self.number_formats = cells.iter().map(|(_, format)| format.clone()).collect();
                continue;
            }
            write_row(sheet, self.row_count, cells, &self.number_formats).map_err(to_export_error)?;
            self.row_count += 1;
        }
        Ok(())
    }

    /// Writes the remainder of the file.
    ///
    /// # Errors
    /// [`Error::XlsxExport`] if writing fails.
    pub fn finish(mut self) -> Result<()> {
        self.workbook.save_to_writer_finish().map_err(to_export_error)
    }
}

fn to_export_error(error: XlsxError) -> Error {
    Error::XlsxExport(match error {
        XlsxError::MaxStringLengthExceeded => "a cell holds more than 32,767 characters".to_owned(),
        XlsxError::RowColumnLimitError => "a sheet holds at most 1,048,576 rows and 16,384 columns".to_owned(),
        XlsxError::IoError(error) => return error.into(),
        XlsxError::ZipError(error) => return std::io::Error::other(error).into(),
        _ => error.to_string(),
    })
}

fn write_row(sheet: &mut Worksheet, row: u32, cells: &TypedRow, number_formats: &[String]) -> Result<(), XlsxError> {
    for (column, (cell_type, text)) in (0..).zip(cells) {
        if text.is_empty() {
            continue;
        }
        if row == 0 {
            write_heading(sheet, column, text)?;
        } else {
            let number_format = number_formats.get(usize::from(column)).map_or("", String::as_str);
            write_cell(sheet, (row, column), *cell_type, text, number_format)?;
        }
    }
    Ok(())
}

fn write_heading(sheet: &mut Worksheet, column: u16, heading: &str) -> Result<(), XlsxError> {
    let width = heading.chars().count() as f64 + COLUMN_PADDING;
    sheet.set_column_width(column, width.clamp(MIN_COLUMN_WIDTH, MAX_COLUMN_WIDTH))?;
    sheet.write_string_with_format(0, column, heading, &Format::new().set_bold())?;
    Ok(())
}

/// Writes `text` as a value of `cell_type`, or as a string if it does not parse.
fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    cell_type: CellType,
    text: &str,
    source_format: &str,
) -> Result<(), XlsxError> {
    if cell_type == CellType::Number
        && let Ok(number) = text.parse::<f64>()
    {
        match select_number_format(number, text, source_format) {
            Some(format) => {
                sheet.write_number_with_format(row, column, number, &Format::new().set_num_format(format))?
            }
            None => sheet.write_number(row, column, number)?,
        };
    } else if cell_type == CellType::Date
        && let Ok(date_time) = ExcelDateTime::parse_from_str(text)
    {
        let format = Format::new().set_num_format(select_date_format(text));
        sheet.write_datetime_with_format(row, column, date_time, &format)?;
    } else if cell_type == CellType::Boolean {
        sheet.write_boolean(row, column, text.eq_ignore_ascii_case("true"))?;
    } else {
        sheet.write_string(row, column, text)?;
    }
    Ok(())
}

/// Returns the Excel number format that shows `number` as its source did, or `None` for the general format.
fn select_number_format(number: f64, text: &str, source_format: &str) -> Option<String> {
    let decimals = text.split_once('.').map_or("", |(_, decimals)| decimals);
    if decimals.ends_with('0') && !decimals.contains('e') {
        Some(format!("0.{}", "0".repeat(decimals.len().min(MAX_DECIMAL_COUNT))))
    }
    // A format of zeros alone is already in the text of the cells that have it.
    else if source_format.contains(|character| !"0.".contains(character)) {
        Some(source_format.to_owned())
    } else {
        (number.fract() == 0.0 && LONG_INTEGER_RANGE.contains(&number.abs())).then(|| "0".to_owned())
    }
}

/// Returns the Excel number format for `text`, which is a date, a time or both.
fn select_date_format(text: &str) -> &'static str {
    match (text.contains('-'), text.contains(':'), text.contains('.')) {
        (false, _, false) => "[hh]:mm:ss",
        (false, _, true) => "[hh]:mm:ss.000",
        (true, false, _) => "yyyy-mm-dd",
        (true, true, false) => "yyyy-mm-dd hh:mm:ss",
        (true, true, true) => "yyyy-mm-dd hh:mm:ss.000",
    }
}
