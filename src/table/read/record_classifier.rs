//! Distinguishes the records of a table from the titles, comments, totals and footnotes around it.

use crate::math::sample_systematically;
use crate::table::missing::is_missing_number;
use crate::table::normalize::normalize_category;
use crate::table::number::is_number;
use crate::table::record_index::RecordIndex;
use crate::table::settings::DataSettings;

/// First byte of a comment line.
pub(super) const COMMENT_PREFIX: u8 = b'#';
/// Number of records sampled for the median field counts.
const MEDIAN_SAMPLE_SIZE: usize = 200;
/// Number of leading records in which the table must start.
const MAX_PREAMBLE_RECORDS: usize = 100;
/// Number of records after a multi-field title that are tested as the header.
const MAX_HEADER_CANDIDATES: usize = 10;
/// Number of records below a header candidate that determine which columns are numeric.
const HEADER_LOOKAHEAD_RECORDS: usize = 20;
/// Number of records above a footer candidate whose fields are compared with its text.
const FOOTER_LOOKBACK_RECORDS: usize = 1000;
/// Number of records above a totals candidate that determine whether its column is numeric.
const TOTALS_LOOKBACK_RECORDS: usize = 200;
/// Normalized first fields of a totals row.
const TOTALS_KEYWORDS: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

/// Lowercase first fields of a subtotal row.
const SUBTOTAL_KEYWORDS: [&str; 5] = ["subtotal", "sub-total", "sub total", "grand total", "zwischensumme"];
/// Ends the first field of the subtotal rows that Excel inserts, as in "North Total".
const GROUP_TOTAL_SUFFIX: &str = " Total";

/// Classifies records by comparing them with the median record of the file.
pub(super) struct RecordClassifier<'a> {
    records: &'a RecordIndex,
    settings: &'a DataSettings,
    pub median_field_count: usize,
    median_non_blank_count: usize,
}

impl<'a> RecordClassifier<'a> {
    /// # Panics
    /// If `records` is empty.
    pub fn new(records: &'a RecordIndex, settings: &'a DataSettings) -> Self {
        let sample = sample_systematically(records.record_count(), MEDIAN_SAMPLE_SIZE);
        Self {
            records,
            settings,
            median_field_count: compute_median(sample.clone().map(|record| records.field_count(record)).collect()),
            median_non_blank_count: compute_median(
                sample.map(|record| count_non_blank_fields(records, record)).collect(),
            ),
        }
    }

    /// Whether `record` starts with [`COMMENT_PREFIX`] and has one field, or at least two fewer than the median.
    pub fn is_comment(&self, record: usize) -> bool {
        let first_field = self.records.field(record, 0);
        let field_count = self.records.field_count(record);
        first_field.starts_with(char::from(COMMENT_PREFIX))
            && !is_missing_number(first_field)
            && (field_count == 1 || field_count + 1 < self.median_field_count)
    }

    /// Whether `record` is a subtotal, which can occur anywhere in the table.
    pub fn is_subtotal(&self, record: usize) -> bool {
        if self.settings.keep_totals || self.settings.version_1 {
            return false;
        }
        // The first byte rules out most records without access to their text.
        if !self
            .records
            .first_byte(record)
            .is_some_and(|byte| byte.is_ascii_alphabetic())
        {
            return false;
        }
        let text = self.records.field(record, 0).trim_end_matches([' ', ':']);
        let starts_with_keyword = |keyword: &&str| {
            text.get(..keyword.len())
                .is_some_and(|prefix| prefix.eq_ignore_ascii_case(keyword))
        };
        let is_incomplete = || count_non_blank_fields(self.records, record) < self.median_non_blank_count;
        SUBTOTAL_KEYWORDS
            .iter()
            .any(|keyword| keyword.eq_ignore_ascii_case(text))
            || ((text.ends_with(GROUP_TOTAL_SUFFIX) || SUBTOTAL_KEYWORDS.iter().any(starts_with_keyword))
                && is_incomplete())
    }

    /// Returns the first record of the table: its header or, without one, its first row.
    pub fn find_first_record(&self) -> usize {
        let records = self.records;
        let mut candidates =
            (0..records.record_count().min(MAX_PREAMBLE_RECORDS)).filter(|&record| !self.is_title_or_note(record));
        let first_candidate = candidates.next().unwrap_or(0);
        if self.settings.header == Some(false) {
            return first_candidate;
        }
        // The first candidate may be a title with several fields. The header then follows it.
        let first_non_blank_count = count_non_blank_fields(records, first_candidate);
        let later_header = candidates.take(MAX_HEADER_CANDIDATES).find(|&record| {
            self.has_text_above_numeric_columns(record)
                && (count_non_blank_fields(records, record) > first_non_blank_count || self.follows_blank_line(record))
        });
        match later_header {
            Some(header) if !records.fields(header).eq(records.fields(first_candidate)) => header,
            _ => first_candidate,
        }
    }

    /// Returns the exclusive end of the table that starts at `first_record`, before any totals and footnotes.
    pub fn find_end_record(&self, first_record: usize) -> usize {
        let record_count = self.records.record_count();
        if self.settings.keep_totals {
            return record_count;
        }
        let candidates = (first_record + 2..record_count).rev();
        record_count
            - candidates
                .take_while(|&record| self.is_footer(record, first_record))
                .count()
    }

    fn is_title_or_note(&self, record: usize) -> bool {
        let is_sparse = count_non_blank_fields(self.records, record) * 2 <= self.median_non_blank_count;
        (is_sparse && (self.is_short_record(record) || !self.records.fields(record).any(is_number)))
            || self.is_comment(record)
    }

    /// Whether `record` is a totals row or a footnote of the table that starts at `first_record`.
    fn is_footer(&self, record: usize, first_record: usize) -> bool {
        let records = self.records;
        let field_index = records.fields(record).position(|field| !is_blank(field)).unwrap_or(0);
        let text = records.field(record, field_index);
        let starts_in_first_column = records.fields(first_record).take(field_index).all(is_blank);
        if !starts_in_first_column {
            return false;
        }
        let preceding_records = (first_record + 1..record).rev();
        let preceding_fields: Vec<&str> = preceding_records
            .clone()
            .take(FOOTER_LOOKBACK_RECORDS)
            .filter(|&preceding| {
                records
                    .fields(preceding)
                    .filter(|field| !is_blank(field))
                    .nth(1)
                    .is_some()
            })
            .map(|preceding| records.field(preceding, field_index))
            .collect();
        let normalized_text = normalize_category(text, false);
        // A count can follow the keyword, as in "Total (400 claims)".
        let keyword = if self.settings.version_1 {
            normalized_text.trim_end_matches(':')
        } else {
            normalized_text.split([':', '(']).next().unwrap_or_default().trim_end()
        };
        // In a complete row of a text column, "average" may be a category level.
        let is_totals_row = TOTALS_KEYWORDS.contains(&keyword)
            && ((keyword.contains("total") && !self.settings.version_1)
                || count_non_blank_fields(records, record) < self.median_non_blank_count
                || is_numeric_column(records, field_index, preceding_records.take(TOTALS_LOOKBACK_RECORDS)));
        (is_totals_row || self.is_footnote(record, text, &preceding_fields)) && !preceding_fields.contains(&text)
    }

    /// Whether `record`, whose first non-blank field is `text`, is a footnote and not a row of missing values.
    /// `preceding_fields` are the fields above `text`.
    fn is_footnote(&self, record: usize, text: &str, preceding_fields: &[&str]) -> bool {
        let word_count = text.split_whitespace().count();
        count_non_blank_fields(self.records, record) == 1
            && self.median_non_blank_count > 1
            && self.is_title_or_note(record)
            && (self.follows_blank_line(record)
                || self.is_short_record(record)
                || preceding_fields
                    .iter()
                    .all(|field| field.split_whitespace().count() < word_count))
    }

    /// Whether there are numeric columns below `record` and it has text above each of them.
    fn has_text_above_numeric_columns(&self, record: usize) -> bool {
        let records = self.records;
        let following_records = (record + 1..records.record_count()).take(HEADER_LOOKAHEAD_RECORDS);
        let mut headings = (0..records.field_count(record))
            .filter(|&field_index| is_numeric_column(records, field_index, following_records.clone()))
            .map(|field_index| records.field(record, field_index))
            .peekable();
        headings.peek().is_some() && headings.all(|heading| !is_number(heading) && !is_missing_number(heading))
    }

    fn is_short_record(&self, record: usize) -> bool {
        self.records.field_count(record) < self.median_field_count
    }

    fn follows_blank_line(&self, record: usize) -> bool {
        self.records.line_number(record) > self.records.line_number(record - 1) + 1
    }
}

/// Whether `field` is empty or only whitespace.
pub(super) fn is_blank(field: &str) -> bool {
    field.trim().is_empty()
}

/// Whether field `field_index` is a number in more than half of the records in `sample`.
pub(super) fn is_numeric_column(
    records: &RecordIndex,
    field_index: usize,
    sample: impl ExactSizeIterator<Item = usize>,
) -> bool {
    let sample_size = sample.len();
    let number_count = sample
        .filter(|&record| is_number(records.field(record, field_index)))
        .count();
    number_count * 2 > sample_size
}

#[inline(never)]
fn count_non_blank_fields(records: &RecordIndex, record: usize) -> usize {
    records.stored_fields(record).filter(|field| !is_blank(field)).count()
}

/// Returns the upper median of `values`.
fn compute_median(mut values: Vec<usize>) -> usize {
    values.sort_unstable();
    values[values.len() / 2]
}
