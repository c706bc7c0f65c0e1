//! A table of source cells, stored as text so that an export reproduces them unchanged.

use super::cell_fix::{CellEdit, CellFix};
use super::normalize::normalize_category;
use super::number::DecimalSeparator;
use super::read::arff::ArffFile;
use super::read::file_format::DecodedText;
use super::read::region::TableRegion;
use super::read::{arff, csv_reader, dialect, file_format};
use super::record_batch::{ColumnReader, RecordBatch};
use super::record_index::{CellType, RecordIndex, RecordIndexBuilder};
use super::role::Role;
use super::settings::{DataSettings, Separator};
use super::sheet::{Sheet, SheetList};
use super::write::added_column::ADDED_PREFIX;
use crate::error::{Error, Result};
use crate::limits;
use crate::math::{find_true_indices, gather, sample_systematically};
use crate::text::{join_truncated, quote_text};

/// Approximate number of cells sampled to infer the decimal separator of a table.
const DECIMAL_SAMPLE_CELLS: usize = 20_000;
/// Number of cells in a [`RecordBatch`], chosen to fit the L1 cache.
const BATCH_CELLS: usize = 1024;
/// Minimum number of rows in a [`RecordBatch`], which amortizes the call to each column's reader in a wide table.
const MIN_BATCH_ROWS: usize = 32;
/// Ctrl-Z, with which DOS programs end a file.
const DOS_END_OF_FILE: char = '\x1a';

/// Named columns of text cells.
#[derive(Debug)]
pub struct Table {
    records: RecordIndex,
    region: TableRegion,
    /// The field separator of the source; a comma if the source is not delimited text.
    pub separator: Separator,
    /// The decimal separator of most unambiguous numbers; `None` if there is no majority.
    pub decimal_separator: Option<DecimalSeparator>,
    /// The sheet names, if the source is a workbook.
    pub sheet_list: Option<SheetList>,
    /// Whether the source is ARFF, whose nominal values are case-sensitive and whose last attribute is the class.
    pub(crate) is_arff: bool,
    /// Whether the source is a workbook with formulas that have no stored value.
    pub(crate) has_uncached_formulas: bool,
    /// The number format of each field of a worksheet; empty for the general format.
    number_formats: Vec<String>,
}

impl Table {
    /// Reads a workbook, or delimited text or ARFF in any encoding.
    ///
    /// # Errors
    /// If `bytes` is in another format, is malformed, has no data rows or exceeds one of the [`limits`].
    pub fn read(bytes: impl Into<Vec<u8>>, settings: &DataSettings) -> Result<Self> {
        let bytes = bytes.into();
        limits::FILE_BYTES.check(bytes.len() as u64)?;
        #[cfg(feature = "archives")]
        if file_format::is_archive(&bytes) {
            return Self::from_sheet(Sheet::read(&bytes, settings.sheet.as_deref())?, settings);
        }
        let DecodedText { text, warning } = file_format::decode_table_text(bytes, settings.encoding.as_deref())?;
        let mut table = match arff::read_file(&text)? {
            Some(file) => Self::from_arff(file)?,
            None => Self::from_text(text, settings)?,
        };
        table.region.warnings.extend(warning);
        Ok(table)
    }

    fn from_arff(ArffFile { records, roles }: ArffFile) -> Result<Self> {
        let region = TableRegion::from_declaration(&records, 1, roles)?;
        Ok(Self {
            decimal_separator: Some(DecimalSeparator::Point),
            is_arff: true,
            ..Self::from_region(records, region, Separator::Comma)
        })
    }

    /// Parses delimited text.
    ///
    /// # Errors
    /// If `text` is malformed, has no data rows or exceeds one of the [`limits`].
    pub fn from_text(mut text: String, settings: &DataSettings) -> Result<Self> {
        text.truncate(text.trim_end_matches(DOS_END_OF_FILE).len());
        let separator = settings.separator.unwrap_or_else(|| dialect::detect_separator(&text));
        let records = csv_reader::read_records(text, separator)?;
        Self::from_records(records, separator, settings)
    }

    /// Detects the table on `sheet`.
    ///
    /// # Errors
    /// If `sheet` has no data rows or exceeds one of the [`limits`].
    pub fn from_sheet(sheet: Sheet, settings: &DataSettings) -> Result<Self> {
        let mut table = Self::from_records(sheet.records, Separator::Comma, settings)?;
        let sheet_count = sheet.sheet_list.names.len();
        if sheet_count > 1 && settings.sheet.is_none() {
            let name = quote_text(&sheet.sheet_list.selected);
            let warning = format!("Of the workbook's {sheet_count} sheets, the largest is read: {name}.");
            table.region.warnings.insert(0, warning);
        }
        table.sheet_list = Some(sheet.sheet_list);
        table.region.warnings.extend(sheet.warnings);
        table.has_uncached_formulas = sheet.has_uncached_formulas;
        table.number_formats = sheet.number_formats;
        Ok(table)
    }

    /// Creates a table from `rows`, the first of which is the header.
    ///
    /// # Errors
    /// If `rows` exceeds one of the [`limits`].
    ///
    /// # Panics
    /// If `rows` has no non-blank row.
    pub fn from_rows(rows: impl IntoIterator<Item = Vec<String>>) -> Result<Self> {
        let mut builder = RecordIndexBuilder::new(Vec::new());
        for (line_number, cells) in (1..).zip(rows) {
            builder.push(line_number, &cells)?;
        }
        let records = builder.build();
        let region = TableRegion::with_header(&records);
        Ok(Self {
            decimal_separator: Some(DecimalSeparator::Point),
            ..Self::from_region(records, region, Separator::Comma)
        })
    }

    /// Returns a copy with `edits`, which must be in ascending order of row.
    pub(crate) fn with_edits(&self, edits: &[CellEdit]) -> Result<Self> {
        let field_edits = edits.iter().map(|edit| {
            (
                self.to_record_index(edit.row),
                self.region.field_of_column[edit.column],
                edit.text.as_str(),
            )
        });
        Ok(Self {
            records: self.records.with_edits(field_edits)?,
            region: self.region.clone(),
            sheet_list: self.sheet_list.clone(),
            number_formats: self.number_formats.clone(),
            ..*self
        })
    }

    /// Returns a copy with `fixes` applied, or `None` if they change no cell.
    pub(crate) fn with_fixes(
        &self,
        fixes: &[CellFix],
        decimal_override: Option<DecimalSeparator>,
    ) -> Result<Option<Self>> {
        let edits = self.find_edits(fixes, decimal_override);
        (!edits.is_empty()).then(|| self.with_edits(&edits)).transpose()
    }

    /// Returns this table without the columns that an earlier export added.
    pub(crate) fn without_added_columns(mut self) -> Self {
        let columns = find_true_indices(self.column_names().iter().map(|name| !name.starts_with(ADDED_PREFIX)));
        self.region.column_names = gather(&self.region.column_names, &columns);
        self.region.field_of_column = gather(&self.region.field_of_column, &columns);
        self
    }

    fn from_region(records: RecordIndex, region: TableRegion, separator: Separator) -> Self {
        Self {
            records,
            region,
            separator,
            decimal_separator: None,
            sheet_list: None,
            is_arff: false,
            has_uncached_formulas: false,
            number_formats: Vec::new(),
        }
    }

    fn from_records(records: RecordIndex, separator: Separator, settings: &DataSettings) -> Result<Self> {
        let region = TableRegion::detect(&records, settings)?;
        let mut table = Self::from_region(records, region, separator);
        let sampled_rows = sample_systematically(table.row_count(), 1 + DECIMAL_SAMPLE_CELLS / table.column_count());
        table.decimal_separator = DecimalSeparator::infer(sampled_rows.flat_map(|row| table.row(row)));
        Ok(table)
    }

    /// The unique name of each column.
    pub fn column_names(&self) -> &[String] {
        &self.region.column_names
    }

    /// The text above `column` as the source has it; empty without a header.
    pub(crate) fn source_heading(&self, column: usize) -> &str {
        let field = self.region.field_of_column[column];
        self.region
            .header_record
            .map_or("", |record| self.records.field(record, field))
    }

    /// The role that the file declares for `column`.
    pub(crate) fn declared_role(&self, column: usize) -> Option<Role> {
        *self.region.declared_roles.get(column)?
    }

    /// The workbook's number format for `column`; empty for the general format and for a text file.
    pub(super) fn number_format(&self, column: usize) -> &str {
        self.number_formats
            .get(self.region.field_of_column[column])
            .map_or("", String::as_str)
    }

    /// Yields the line number and the text of each line that is neither a row nor the column names.
    pub(crate) fn iter_skipped_lines(&self) -> impl Iterator<Item = (u32, String)> {
        self.region.skipped_records.iter().map(|&record| {
            (
                self.records.line_number(record),
                Vec::from_iter(self.records.stored_fields(record))
                    .join(" ")
                    .trim()
                    .to_owned(),
            )
        })
    }

    /// Messages about the lines that were skipped and the assumptions that were made in parsing.
    pub fn warnings(&self) -> &[String] {
        &self.region.warnings
    }

    /// The number of data rows.
    pub fn row_count(&self) -> usize {
        self.region.record_of_row.len()
    }

    /// The number of columns.
    pub fn column_count(&self) -> usize {
        self.region.field_of_column.len()
    }

    /// The 1-based source line on which `row` starts.
    pub fn line_number(&self, row: usize) -> u32 {
        self.records.line_number(self.to_record_index(row))
    }

    /// The [`Self::line_number`] of each row.
    #[inline(never)]
    pub fn line_numbers(&self) -> Vec<u32> {
        (0..self.row_count()).map(|row| self.line_number(row)).collect()
    }

    /// The source text of the cell at `row` and `column`.
    #[inline]
    pub fn cell(&self, row: usize, column: usize) -> &str {
        self.records
            .field(self.to_record_index(row), self.region.field_of_column[column])
    }

    /// The type of the cell at `row` and `column`; `None` for a text file.
    #[inline]
    pub fn cell_type(&self, row: usize, column: usize) -> Option<CellType> {
        self.records
            .cell_type(self.to_record_index(row), self.region.field_of_column[column])
    }

    /// The source text of each cell in `row`.
    pub fn row(&self, row: usize) -> impl Iterator<Item = &str> {
        let mut fields = self.records.stored_fields(self.to_record_index(row));
        let mut next_index = 0;
        self.region.field_of_column.iter().map(move |&field_index| {
            let skipped_count = field_index - next_index;
            next_index = field_index + 1;
            fields.nth(skipped_count).unwrap_or_default()
        })
    }

    /// The source text of each cell in `column`.
    pub fn column(&self, column: usize) -> impl Iterator<Item = &str> + Clone {
        (0..self.row_count()).map(move |row| self.cell(row, column))
    }

    /// Returns the index of the column called `name` or, if there is none, of the only column whose normalized name is
    /// equal (see [`normalize_category`]).
    ///
    /// # Errors
    /// [`Error::UnknownName`] if there is no such column.
    pub fn find_column(&self, name: &str) -> Result<usize> {
        let names = self.column_names();
        if let Some(column) = names.iter().position(|candidate| candidate == name) {
            return Ok(column);
        }
        let key = normalize_category(name, false);
        match find_true_indices(
            names
                .iter()
                .map(|candidate| normalize_category(candidate, false) == key),
        )[..]
        {
            [column] => Ok(column),
            _ => Err(Error::UnknownName {
                kind: "column",
                name: name.to_owned(),
                known: join_truncated(names.iter().map(|candidate| quote_text(candidate)).collect()),
            }),
        }
    }

    /// Passes columns to their readers in a single pass over the rows. `readers` pairs each column index with its
    /// reader.
    pub(crate) fn scan_columns<'a>(&'a self, readers: &mut [(usize, &mut dyn ColumnReader<'a>)]) {
        let mut batch = RecordBatch::new(&self.records, self.region.required_field_count());
        let batch_row_count = (BATCH_CELLS / self.column_count()).max(MIN_BATCH_ROWS);
        for records in self.region.record_of_row.chunks(batch_row_count) {
            batch.load_records(records);
            for (column, reader) in readers.iter_mut() {
                reader.read_batch(&batch, self.region.field_of_column[*column]);
            }
        }
    }

    #[inline]
    fn to_record_index(&self, row: usize) -> usize {
        self.region.record_of_row[row] as usize
    }
}
