//! Locates the table among the records of a file, excluding titles, notes and blank columns.

use std::ops::Range;

use super::header::{Header, count_used_fields, deduplicate_names};
use super::orange;
use super::record_classifier::{COMMENT_PREFIX, RecordClassifier, is_blank};
use crate::error::{Error, Result};
use crate::limits;
use crate::math::find_true_indices;
use crate::table::record_index::RecordIndex;
use crate::table::role::Role;
use crate::table::settings::DataSettings;
use crate::text::{format_count, join_truncated, select_plural};

/// The records and fields of a [`RecordIndex`] that form the table.
#[derive(Clone, Debug)]
pub(in crate::table) struct TableRegion {
    pub column_names: Vec<String>,
    /// The record index of the header, if there is one.
    pub header_record: Option<usize>,
    /// The record index of each row, in ascending order.
    pub record_of_row: Vec<u32>,
    /// The field index of each column, in ascending order.
    pub field_of_column: Vec<usize>,
    /// The role that the file declares for each column, if any; empty if it declares none.
    pub declared_roles: Vec<Option<Role>>,
    /// The records that are neither a row nor the first line of the header.
    pub skipped_records: Vec<usize>,
    pub warnings: Vec<String>,
}

impl TableRegion {
    /// Returns the region of all `records`, the first of which is the header.
    pub fn with_header(records: &RecordIndex) -> Self {
        let headings: Vec<String> = records.fields(0).map(str::to_owned).collect();
        Self {
            column_names: deduplicate_names(&headings),
            header_record: Some(0),
            record_of_row: (1..records.record_count() as u32).collect(),
            field_of_column: (0..headings.len()).collect(),
            declared_roles: Vec::new(),
            skipped_records: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Returns the region of a file that declares `roles` in its first `header_record_count` records, so that nothing is inferred.
    ///
    /// # Errors
    /// If there is no data row, a row has more fields than the header, or a limit is exceeded.
    pub fn from_declaration(
        records: &RecordIndex,
        header_record_count: usize,
        roles: Vec<Option<Role>>,
    ) -> Result<Self> {
        if records.record_count() <= header_record_count {
            return Err(Error::NoRows);
        }
        let mut region = Self {
            declared_roles: roles,
            ..Self::with_header(records)
        };
        region.record_of_row.drain(..header_record_count - 1);
        limits::ROWS.check(region.record_of_row.len() as u64)?;
        limits::SOURCE_CELLS.check(region.record_of_row.len() as u64 * region.column_names.len() as u64)?;
        check_field_counts(records, &region.record_of_row, region.column_names.len())?;
        Ok(region)
    }

    /// Detects the table in `records`.
    ///
    /// # Errors
    /// If there is no data row, a row has more fields than the header, or a limit is exceeded.
    pub fn detect(records: &RecordIndex, settings: &DataSettings) -> Result<Self> {
        if records.record_count() == 0 {
            return Err(Error::EmptyFile);
        }
        if settings.header != Some(false)
            && !settings.version_1
            && let Some(roles) = orange::read_roles(records)
        {
            return Self::from_declaration(records, orange::HEADER_RECORD_COUNT, roles);
        }
        let classifier = RecordClassifier::new(records, settings);
        let first_record = classifier.find_first_record();
        let mut header = Header::detect(records, first_record, settings);
        let body = header.as_ref().map_or(first_record, Header::end_record)..classifier.find_end_record(first_record);
        let record_of_row = select_data_records(records, body, header.as_ref(), &classifier);
        if record_of_row.is_empty() {
            return Err(if records.field_count(first_record) < 2 {
                Error::OneColumn
            } else {
                Error::NoRows
            });
        }
        limits::ROWS.check(record_of_row.len() as u64)?;

        let mut field_count = classifier.median_field_count;
        if let Some(header) = &mut header {
            header.detect_row_names(records, &record_of_row);
            field_count = header.row_field_count(records);
        }
        check_field_counts(records, &record_of_row, field_count)?;
        let field_of_column = select_used_fields(records, &record_of_row, header.as_ref(), field_count);
        limits::SOURCE_CELLS.check(record_of_row.len() as u64 * field_of_column.len() as u64)?;
        let headings = match &header {
            Some(header) => header.build_names(records, &field_of_column),
            None => vec![String::new(); field_of_column.len()],
        };
        let mut region = Self {
            column_names: deduplicate_names(&headings),
            header_record: header.as_ref().map(|header| header.record),
            record_of_row,
            field_of_column,
            declared_roles: Vec::new(),
            skipped_records: Vec::new(),
            warnings: Vec::new(),
        };
        region.warn_of_skipped_records(records, header.as_ref());
        if header.is_none() {
            region
                .warnings
                .push("The first line is read as a row, since it does not look like column names.".to_owned());
        }
        region.warn_of_short_rows(records);
        Ok(region)
    }

    /// The number of fields that a record needs to have a value in every column.
    pub fn required_field_count(&self) -> usize {
        self.field_of_column.last().map_or(0, |last_index| last_index + 1)
    }

    /// Adds a warning that lists the records that are neither a row nor the first line of `header`.
    fn warn_of_skipped_records(&mut self, records: &RecordIndex, header: Option<&Header>) {
        let header_record = header.map(|header| header.record);
        let mut data_records = self.record_of_row.iter().peekable();
        let mut skipped_records = Vec::new();
        for record in 0..records.record_count() {
            let is_data = data_records.next_if_eq(&&(record as u32)).is_some();
            if !is_data && Some(record) != header_record {
                skipped_records.push(record);
            }
        }
        if skipped_records.is_empty() {
            return;
        }
        let subject = select_plural(skipped_records.len(), "Line", "Lines");
        let verb = select_plural(skipped_records.len(), "is", "are");
        let lines = format_line_numbers(records, &skipped_records);
        self.warnings.push(format!(
            "{subject} {lines} {verb} not read as data: a title, note, total or further header."
        ));
        self.skipped_records = skipped_records;
    }

    /// Adds a warning that lists the rows that end before the last column.
    fn warn_of_short_rows(&mut self, records: &RecordIndex) {
        let required_count = self.required_field_count();
        let short_records: Vec<usize> = self
            .record_of_row
            .iter()
            .map(|&record| record as usize)
            .filter(|&record| records.field_count(record) < required_count)
            .collect();
        if short_records.is_empty() {
            return;
        }
        let subject = format_count(short_records.len(), "row");
        let verb = select_plural(short_records.len(), "ends", "end");
        let lines = format_line_numbers(records, &short_records);
        self.warnings.push(format!(
            "{subject} {verb} early (line {lines}); the missing cells are read as missing values."
        ));
    }
}

/// Returns the records in `body` that are neither a comment, a subtotal nor a repetition of `header`.
#[inline(never)]
fn select_data_records(
    records: &RecordIndex,
    body: Range<usize>,
    header: Option<&Header>,
    classifier: &RecordClassifier,
) -> Vec<u32> {
    let mut data_records = Vec::with_capacity(body.len());
    for record in body {
        // The first byte rules out most records without access to their text.
        let first_byte = records.first_byte(record);
        let is_comment = first_byte == Some(COMMENT_PREFIX) && classifier.is_comment(record);
        let is_repeated_header = header.is_some_and(|header| {
            first_byte == records.first_byte(header.record) && records.fields(record).eq(records.fields(header.record))
        });
        if !is_comment && !is_repeated_header && !classifier.is_subtotal(record) {
            data_records.push(record as u32);
        }
    }
    data_records
}

/// Checks that none of `data_records` has a non-blank field beyond the first `expected_count`.
#[inline(never)]
fn check_field_counts(records: &RecordIndex, data_records: &[u32], expected_count: usize) -> Result<()> {
    for &record in data_records {
        let record = record as usize;
        if records.field_count(record) <= expected_count {
            continue;
        }
        let actual_count = count_used_fields(records, record);
        if actual_count > expected_count {
            return Err(Error::TooManyFields {
                line: records.line_number(record),
                found: actual_count,
                expected: expected_count,
            });
        }
    }
    Ok(())
}

/// Returns the field indices below `field_count` that have a heading or a non-blank value in one of `data_records`.
fn select_used_fields(
    records: &RecordIndex,
    data_records: &[u32],
    header: Option<&Header>,
    field_count: usize,
) -> Vec<usize> {
    let has_heading = |field_index| header.is_some_and(|header| !header.heading(records, field_index).is_empty());
    let mut is_used = Vec::from_iter((0..field_count).map(has_heading));
    if is_used.contains(&false) {
        for &record in data_records {
            for (is_used, field) in is_used.iter_mut().zip(records.stored_fields(record as usize)) {
                *is_used = *is_used || !is_blank(field);
            }
        }
    }
    find_true_indices(is_used)
}

fn format_line_numbers(records: &RecordIndex, record_indices: &[usize]) -> String {
    join_truncated(
        record_indices
            .iter()
            .map(|&record| records.line_number(record).to_string())
            .collect(),
    )
}
