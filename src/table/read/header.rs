//! Detects the header of a table and derives unique column names from it.

use std::collections::HashSet;

use super::record_classifier::{is_blank, is_numeric_column};
use crate::math::sample_systematically;
use crate::table::missing::is_missing_number;
use crate::table::normalize::normalize_category;
use crate::table::number::is_number;
use crate::table::record_index::RecordIndex;
use crate::table::settings::DataSettings;

/// Number of records sampled to decide whether the first record is a header.
const HEADER_SAMPLE_SIZE: usize = 500;
/// Minimum mean number of occurrences per distinct value in a categorical column.
const MIN_ROWS_PER_LEVEL: usize = 3;
/// Minimum number of evenly spaced numbers that are taken for column names.
const MIN_SEQUENCE_LENGTH: usize = 4;
/// Number of records below a subheader candidate that are compared with it.
const SUBHEADER_LOOKAHEAD_RECORDS: usize = 200;
/// Maximum number of header lines below the column names.
const MAX_SUBHEADER_COUNT: usize = 3;
/// Minimum number of records below a subheader.
const MIN_RECORDS_BELOW_SUBHEADER: usize = 3;
/// Number of leading rows that are tested for a row-name field.
const ROW_NAME_SAMPLE_SIZE: usize = 20;

/// The records that hold the column names.
pub(super) struct Header {
    pub record: usize,
    /// The number of further header lines: units, descriptions, or the names under merged headings.
    pub subheader_count: usize,
    /// The number of leading fields without a heading: 1 for the row names that R writes, otherwise 0.
    pub row_name_field_count: usize,
}

impl Header {
    /// Returns the header at `record`, or `None` if that record is a data row. `settings.header` replaces the
    /// detection.
    pub fn detect(records: &RecordIndex, record: usize, settings: &DataSettings) -> Option<Self> {
        let has_header = settings.header.unwrap_or_else(|| is_header(records, record));
        let max_subheader_count = if settings.version_1 { 1 } else { MAX_SUBHEADER_COUNT };
        has_header.then(|| Self {
            record,
            subheader_count: (1..=max_subheader_count)
                .take_while(|offset| is_subheader(records, record + offset))
                .count(),
            row_name_field_count: 0,
        })
    }

    /// The first record after the header.
    pub fn end_record(&self) -> usize {
        self.record + 1 + self.subheader_count
    }

    /// The number of fields in a row under this header.
    pub fn row_field_count(&self, records: &RecordIndex) -> usize {
        records.field_count(self.record) + self.row_name_field_count
    }

    /// Sets `row_name_field_count` to 1 if most of the leading `data_records` have one field more than the header.
    pub fn detect_row_names(&mut self, records: &RecordIndex, data_records: &[u32]) {
        let sample = &data_records[..data_records.len().min(ROW_NAME_SAMPLE_SIZE)];
        let field_count_with_row_name = records.field_count(self.record) + 1;
        let match_count = sample
            .iter()
            .filter(|&&record| count_used_fields(records, record as usize) == field_count_with_row_name)
            .count();
        if match_count * 2 > sample.len() {
            self.row_name_field_count = 1;
        }
    }

    /// The trimmed heading above field `field_index` of a row; empty above row names.
    pub fn heading<'a>(&self, records: &'a RecordIndex, field_index: usize) -> &'a str {
        match field_index.checked_sub(self.row_name_field_count) {
            Some(header_index) => records.field(self.record, header_index).trim(),
            None => "",
        }
    }

    /// Returns the name of each field in `field_indices`, which may be empty or repeated. A heading that is merged over
    /// several columns leaves blank fields; it is then joined with each name under it.
    pub fn build_names(&self, records: &RecordIndex, field_indices: &[usize]) -> Vec<String> {
        let get_subheading = |field_index| records.field(self.record + 1, field_index).trim();
        let has_merged_headings = self.subheader_count > 0
            && field_indices.iter().any(|&field_index| {
                self.heading(records, field_index).is_empty() && !get_subheading(field_index).is_empty()
            });
        let mut names = Vec::new();
        for &field_index in field_indices {
            let mut headings_leftward = (0..=field_index).rev().map(|index| self.heading(records, index));
            if has_merged_headings
                && !["", self.heading(records, field_index)].contains(&get_subheading(field_index))
                && let Some(merged_heading) = headings_leftward.find(|heading| !heading.is_empty())
            {
                names.push(format!("{merged_heading} {}", get_subheading(field_index)));
            } else {
                names.push(self.heading(records, field_index).to_owned());
            }
        }
        names
    }
}

/// Counts the fields of `record` up to and including the last non-blank one.
pub(super) fn count_used_fields(records: &RecordIndex, record: usize) -> usize {
    let non_blank_fields = records
        .stored_fields(record)
        .enumerate()
        .filter(|(_, field)| !is_blank(field));
    non_blank_fields.last().map_or(0, |(field_index, _)| field_index + 1)
}

/// Replaces empty `headings` with "column N" and appends "(N)" to repeated ones, where N is the column number. A
/// generated name never equals another heading.
pub(super) fn deduplicate_names(headings: &[String]) -> Vec<String> {
    let source_names: HashSet<&String> = headings.iter().collect();
    let mut assigned_names = HashSet::new();
    let mut names = Vec::new();
    for (column_number, heading) in (1_usize..).zip(headings) {
        let mut name = if heading.is_empty() {
            format!("column {column_number}")
        } else {
            heading.clone()
        };
        while (name != *heading && source_names.contains(&name)) || assigned_names.contains(&name) {
            name = format!("{name} ({column_number})");
        }
        assigned_names.insert(name.clone());
        names.push(name);
    }
    names
}

/// Whether `record` is a header, by a vote of the columns. Text above numbers and a value that a categorical column
/// never takes count for a header; a number above numbers and a value that recurs count against.
#[inline(never)]
fn is_header(records: &RecordIndex, record: usize) -> bool {
    let sample = sample_systematically(records.record_count() - record - 1, HEADER_SAMPLE_SIZE)
        .map(|offset| record + 1 + offset);
    let mut text_above_numbers_count = 0;
    let mut number_above_numbers_count = 0;
    let mut unseen_value_count = 0;
    let mut seen_value_count = 0;
    for (field_index, heading) in records.fields(record).enumerate() {
        if is_missing_number(heading) {
            continue;
        }
        let fields: Vec<&str> = sample
            .clone()
            .map(|sampled| records.field(sampled, field_index))
            .filter(|field| !is_missing_number(field))
            .collect();
        let is_numeric = fields.iter().filter(|field| is_number(field)).count() * 2 > fields.len();
        if is_numeric && is_number(heading) {
            number_above_numbers_count += 1;
        } else if is_numeric {
            text_above_numbers_count += 1;
        } else {
            let levels: HashSet<_> = fields.iter().map(|field| normalize_category(field, false)).collect();
            if levels.contains(&normalize_category(heading, false)) {
                seen_value_count += 1;
            } else if levels.len() * MIN_ROWS_PER_LEVEL <= fields.len() {
                unseen_value_count += 1;
            }
        }
    }
    if text_above_numbers_count > 0 {
        return text_above_numbers_count + unseen_value_count > seen_value_count
            || text_above_numbers_count >= number_above_numbers_count;
    }
    unseen_value_count > seen_value_count
        || is_arithmetic_sequence(records, record)
        || number_above_numbers_count + seen_value_count == 0
}

/// Whether the numbers in `record` increase in equal steps, as the column names 0, 1, 2, 3 or 400, 410, 420, 430 do.
fn is_arithmetic_sequence(records: &RecordIndex, record: usize) -> bool {
    let numbers: Vec<f64> = records
        .fields(record)
        .filter_map(|field| field.trim().parse().ok())
        .collect();
    numbers.len() >= MIN_SEQUENCE_LENGTH
        && numbers
            .array_windows()
            .all(|[previous, current, next]| current > previous && next - current == current - previous)
}

/// Whether `record`, which follows the header, is a further header line: it has text above a numeric column, no number,
/// and no value that recurs below.
fn is_subheader(records: &RecordIndex, record: usize) -> bool {
    if record + MIN_RECORDS_BELOW_SUBHEADER >= records.record_count() {
        return false;
    }
    let following_records = (record + 1..records.record_count()).take(SUBHEADER_LOOKAHEAD_RECORDS);
    let mut is_above_numeric_column = false;
    for (field_index, field) in records.fields(record).enumerate() {
        if is_missing_number(field) {
            continue;
        }
        let is_data = field
            .trim_start()
            .starts_with(|character: char| character.is_ascii_digit())
            || is_number(field)
            || following_records
                .clone()
                .any(|following| records.field(following, field_index) == field);
        if is_data {
            return false;
        }
        is_above_numeric_column |= is_numeric_column(records, field_index, following_records.clone());
    }
    is_above_numeric_column
}
