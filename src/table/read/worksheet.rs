//! Reads one worksheet into records.

use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;

use calamine::{Data, DataRef, Dimensions, Reader, Sheets, Xlsx, XlsxError};

use super::cell_text::format_cell;
use super::workbook::to_workbook_error;
use crate::error::Result;
use crate::limits;
use crate::table::record_index::{CellType, RecordIndex, RecordIndexBuilder};

/// In a wider XLSX sheet, a first pass finds the used columns, so that the empty ones take no memory.
const MAX_UNCOMPACTED_COLUMNS: u32 = 1000;
/// The number of leading cells that are searched for formulas without a stored value.
const FORMULA_SAMPLE_SIZE: usize = 20_000;
/// Fewer such formulas are taken for totals, which are not data.
const MIN_UNCACHED_FORMULAS: usize = 5;
const GENERAL_FORMAT: &str = "General";

pub(super) type Workbook<'a> = Sheets<Cursor<&'a [u8]>>;
type XlsxWorkbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub(super) struct Worksheet {
    pub records: RecordIndex,
    pub non_blank_count: usize,
    /// For each field, the first number format other than the general one.
    pub number_formats: Vec<String>,
    pub has_uncached_formulas: bool,
}

pub(super) fn read_worksheet(workbook: &mut Workbook, name: &str) -> Result<Worksheet> {
    let merged_ranges = match workbook {
        Sheets::Xlsx(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(to_workbook_error)?,
        Sheets::Xlsb(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(to_workbook_error)?,
        Sheets::Xls(workbook) => workbook.merge_cells_by_sheet_name(name).map_err(to_workbook_error)?,
        _ => Vec::new(),
    };
    let mut collector = RowCollector::new(&merged_ranges);
    let mut has_uncached_formulas = false;
    if let Sheets::Xlsx(workbook) = workbook {
        has_uncached_formulas =
            count_uncached_formulas(workbook, name).map_err(to_workbook_error)? >= MIN_UNCACHED_FORMULAS;
        collector.used_columns = find_used_columns(workbook, name).map_err(to_workbook_error)?;
        stream_cells(workbook, name, &mut collector)?;
    } else {
        let range = workbook.worksheet_range(name).map_err(to_workbook_error)?;
        let (first_row, first_column) = range.start().unwrap_or_default();
        for (row, column, value) in range.used_cells() {
            collector.add_cell((first_row + row as u32, first_column + column as u32), value, "")?;
        }
    }
    collector.flush_row()?;
    Ok(Worksheet {
        records: collector.builder.build(),
        non_blank_count: collector.non_blank_count,
        number_formats: collector.number_formats,
        has_uncached_formulas,
    })
}

/// Streams the cells, since a `Range` also allocates the empty ones.
fn stream_cells(workbook: &mut XlsxWorkbook, name: &str, collector: &mut RowCollector) -> Result<()> {
    let mut reader = workbook.worksheet_cells_reader(name).map_err(to_workbook_error)?;
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let format_codes = Vec::from_iter(formats.map(|format| format.map_or_default(|format| format.format_code.clone())));
    while let Some((cell, style_id)) = reader.next_cell_with_style_id().map_err(to_workbook_error)? {
        let format_code = format_codes.get(style_id).map_or("", String::as_str);
        collector.add_cell(cell.get_position(), &cell.get_value().clone().into(), format_code)?;
    }
    Ok(())
}

fn count_uncached_formulas(workbook: &mut XlsxWorkbook, name: &str) -> Result<usize, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let mut count = 0;
    for _ in 0..FORMULA_SAMPLE_SIZE {
        let Some(cell) = reader.next_cell_with_formula()? else {
            break;
        };
        count += usize::from(cell.formula.is_some() && cell.value == DataRef::Empty);
    }
    Ok(count)
}

/// Returns the columns that have a value, in ascending order, or `None` if the sheet is narrow.
fn find_used_columns(workbook: &mut XlsxWorkbook, name: &str) -> Result<Option<Vec<u32>>, XlsxError> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    if reader.dimensions().end.1 < MAX_UNCOMPACTED_COLUMNS {
        return Ok(None);
    }
    let mut columns = BTreeSet::new();
    while let Some(cell) = reader.next_cell()? {
        if *cell.get_value() != DataRef::Empty {
            columns.insert(cell.get_position().1);
        }
    }
    Ok(Some(columns.into_iter().collect()))
}

/// The value of a range that is merged over several rows.
struct MergedValue {
    last_row: u32,
    field_index: usize,
    cell_type: CellType,
    text: String,
}

/// Collects cells, which arrive in row-major order, into records.
struct RowCollector {
    builder: RecordIndexBuilder,
    /// The worksheet column of each field, if empty columns are dropped.
    used_columns: Option<Vec<u32>>,
    /// The last row of each merged range, by its first cell.
    last_row_of_range: HashMap<(u32, u32), u32>,
    /// The merged values that reach `current_row`.
    merged_values: Vec<MergedValue>,
    /// The 0-based worksheet row of `fields`.
    current_row: u32,
    fields: Vec<String>,
    cell_types: Vec<CellType>,
    non_blank_count: usize,
    number_formats: Vec<String>,
}

impl RowCollector {
    fn new(merged_ranges: &[Dimensions]) -> Self {
        Self {
            builder: RecordIndexBuilder::new(Vec::new()),
            used_columns: None,
            last_row_of_range: merged_ranges.iter().map(|range| (range.start, range.end.0)).collect(),
            merged_values: Vec::new(),
            current_row: 0,
            fields: Vec::new(),
            cell_types: Vec::new(),
            non_blank_count: 0,
            number_formats: Vec::new(),
        }
    }

    fn add_cell(&mut self, position @ (row, column): (u32, u32), value: &Data, format_code: &str) -> Result<()> {
        let Some((cell_type, text)) = format_cell(value, format_code) else {
            return Ok(());
        };
        if row != self.current_row {
            self.flush_row()?;
            self.current_row = row;
        }
        let field_index = self.used_columns.as_ref().map_or(column as usize, |columns| {
            columns.partition_point(|&used| used < column)
        });
        limits::COLUMNS.check(field_index as u64)?;
        if cell_type == CellType::Number && !["", GENERAL_FORMAT].contains(&format_code) {
            self.record_number_format(field_index, format_code);
        }
        // A heading that is merged across columns stays in the first, where the header detection expects it.
        if let Some(&last_row) = self.last_row_of_range.get(&position) {
            self.merged_values.push(MergedValue {
                last_row,
                field_index,
                cell_type,
                text: text.clone(),
            });
        }
        self.non_blank_count += usize::from(!text.trim().is_empty());
        self.set_field(field_index, cell_type, text);
        Ok(())
    }

    fn record_number_format(&mut self, field_index: usize, format_code: &str) {
        if field_index >= self.number_formats.len() {
            self.number_formats.resize(field_index + 1, String::new());
        }
        if self.number_formats[field_index].is_empty() {
            self.number_formats[field_index] = format_code.to_owned();
        }
    }

    fn set_field(&mut self, field_index: usize, cell_type: CellType, text: String) {
        if field_index >= self.fields.len() {
            self.fields.resize(field_index + 1, String::new());
            self.cell_types.resize(field_index + 1, CellType::Text);
        }
        self.fields[field_index] = text;
        self.cell_types[field_index] = cell_type;
    }

    fn flush_row(&mut self) -> Result<()> {
        let mut merged_values = std::mem::take(&mut self.merged_values);
        merged_values.retain(|merged| merged.last_row >= self.current_row);
        for merged in &merged_values {
            self.set_field(merged.field_index, merged.cell_type, merged.text.clone());
        }
        self.merged_values = merged_values;
        self.builder
            .push_typed(self.current_row.saturating_add(1), &self.fields, &self.cell_types)?;
        self.fields.clear();
        self.cell_types.clear();
        Ok(())
    }
}
