//! Parses delimited text into records with csv-core, unescaping it in place.

use csv_core::ReadRecordResult;
use memchr::{memchr, memchr2_iter};

use super::lenient::split_lenient;
use crate::error::{Error, Result};
use crate::limits;
use crate::table::record_index::{RecordIndex, RecordIndexBuilder};
use crate::table::settings::Separator;

/// Number of records from which the size of the whole index is extrapolated.
const SIZE_ESTIMATE_RECORDS: usize = 1000;
/// Initial size in bytes of the buffer for one unescaped record.
const INITIAL_RECORD_BYTES: usize = 1 << 12;
/// Initial capacity of the buffer for the field offsets of one record.
const INITIAL_RECORD_FIELDS: usize = 1 << 8;
/// Start of the line in which Excel declares the separator.
const SEPARATOR_DIRECTIVE: &[u8] = b"sep=";

/// Parses all of `text`, reusing its allocation.
///
/// # Errors
/// If a quote is not closed or a limit is exceeded.
pub(in crate::table) fn read_records(text: String, separator: Separator) -> Result<RecordIndex> {
    let mut reader = CsvReader::new(text, separator);
    while reader.read_record()? {
        if reader.builder.record_count() == SIZE_ESTIMATE_RECORDS {
            let growth_factor = reader.builder.buffer().len() as f64 / reader.offset as f64;
            reader.builder.reserve_scaled(growth_factor);
        }
    }
    Ok(reader.builder.build())
}

/// Parses at most `max_records` records of `sample`, which may end inside a quoted field.
///
/// # Errors
/// If a limit is exceeded.
pub(super) fn read_sample_records(sample: &str, separator: Separator, max_records: usize) -> Result<RecordIndex> {
    let mut reader = CsvReader::new(sample.to_owned(), separator);
    reader.allows_unclosed_quotes = true;
    while reader.builder.record_count() < max_records && reader.read_record()? {}
    Ok(reader.builder.build())
}

struct CsvReader {
    /// Its buffer holds the source text. Unescaped fields are never longer than their source, so they only overwrite
    /// bytes before `offset`.
    builder: RecordIndexBuilder,
    parser: RecordParser,
    separator: Separator,
    allows_unclosed_quotes: bool,
    /// Offset of the first unread byte.
    offset: usize,
    /// The 1-based line number at `offset`.
    line_number: u32,
}

impl CsvReader {
    fn new(text: String, separator: Separator) -> Self {
        Self {
            builder: RecordIndexBuilder::new(text.into_bytes()),
            parser: RecordParser::new(separator),
            separator,
            allows_unclosed_quotes: false,
            offset: 0,
            line_number: 1,
        }
    }

    /// Reads the next record into `builder`. Returns `false` at the end of the text.
    #[inline(never)]
    fn read_record(&mut self) -> Result<bool> {
        self.skip_line_breaks();
        let input = &self.builder.buffer()[self.offset..];
        if input.is_empty() {
            return Ok(false);
        }
        let record = self.parser.parse_record(input)?;
        let line_number = self.line_number;
        let expected_field_count = self.builder.last_field_count();
        // Tab-separated files are often written without quoting.
        if self.separator == Separator::Tab
            && let Some(line) = record.find_line_with_stray_quote(expected_field_count)
        {
            let fields = Vec::from_iter(line.split('\t').map(str::to_owned));
            self.offset += line.len();
            self.builder.push(line_number, &fields)?;
            return Ok(true);
        }
        let line_break_count = count_line_breaks(record.source);
        self.offset += record.source.len();
        self.line_number += line_break_count;

        if !self.allows_unclosed_quotes && record.has_unclosed_quote(self.separator) {
            return Err(Error::UnclosedQuote(line_number));
        }
        if self.separator == Separator::Space {
            let fields = split_lenient(to_str(record.source), |character| matches!(character, ' ' | '\t'));
            self.builder.push(line_number, &fields)?;
        } else if record.has_padded_quote() {
            let separator = char::from(self.separator.to_byte());
            let fields = split_lenient(to_str(record.source), |character| character == separator);
            self.builder.push(line_number, &fields)?;
        } else if self.builder.record_count() > 0 || !record.source.starts_with(SEPARATOR_DIRECTIVE) {
            self.builder
                .push_concatenated(line_number, record.text, record.field_ends)?;
        }
        Ok(true)
    }

    /// Advances past empty lines and past the LF of a CRLF, so that `line_number` is that of the next record.
    fn skip_line_breaks(&mut self) {
        let text = self.builder.buffer();
        while matches!(text.get(self.offset), Some(b'\r' | b'\n')) {
            if !is_end_of_crlf(text, self.offset) {
                self.line_number += 1;
            }
            self.offset += 1;
        }
    }
}

/// A csv-core parser and its output buffers.
struct RecordParser {
    reader: csv_core::Reader,
    separator: Separator,
    output: Vec<u8>,
    field_ends: Vec<usize>,
}

impl RecordParser {
    fn new(separator: Separator) -> Self {
        let mut reader = csv_core::ReaderBuilder::new().delimiter(separator.to_byte()).build();
        // csv-core strips a byte order mark from its first input. The decoder has already removed the file's own.
        reader.read_record(b"\n", &mut [0], &mut [0]);
        Self {
            reader,
            separator,
            output: vec![0; INITIAL_RECORD_BYTES],
            field_ends: vec![0; INITIAL_RECORD_FIELDS],
        }
    }

    /// Parses the record at the start of `input`.
    fn parse_record<'input>(&mut self, input: &'input [u8]) -> Result<ParsedRecord<'input, '_>> {
        let mut source_length = 0;
        let mut text_length = 0;
        let mut field_count = 0;
        loop {
            let (result, bytes_read, bytes_written, fields_written) = self.reader.read_record(
                &input[source_length..],
                &mut self.output[text_length..],
                &mut self.field_ends[field_count..],
            );
            source_length += bytes_read;
            text_length += bytes_written;
            field_count += fields_written;
            match result {
                // The next call has empty input, which signals the end of the file.
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.output.resize(2 * self.output.len(), 0),
                ReadRecordResult::OutputEndsFull => {
                    // Blank records are dropped and runs of spaces are merged, so their fields are not columns.
                    if self.separator != Separator::Space && !self.output[..text_length].trim_ascii().is_empty() {
                        limits::COLUMNS.check(field_count as u64)?;
                    }
                    self.field_ends.resize(2 * self.field_ends.len(), 0);
                }
                ReadRecordResult::Record | ReadRecordResult::End => break,
            }
        }
        Ok(ParsedRecord {
            source: &input[..source_length],
            text: to_str(&self.output[..text_length]),
            field_ends: &self.field_ends[..field_count],
        })
    }
}

struct ParsedRecord<'input, 'output> {
    /// The bytes of the record in the file, including the first byte of its terminator.
    source: &'input [u8],
    /// The unescaped fields, concatenated.
    text: &'output str,
    /// The end offset in `text` of each field.
    field_ends: &'output [usize],
}

impl<'input> ParsedRecord<'input, '_> {
    /// Returns the first line if the record spans lines that each have `expected_field_count` tab-separated fields. A quote, such as an inch
    /// mark, has then merged whole rows.
    fn find_line_with_stray_quote(&self, expected_field_count: usize) -> Option<&'input str> {
        memchr2_iter(b'\n', b'\r', self.text.as_bytes()).next()?;
        let mut lines = to_str(self.source).split(['\n', '\r']).filter(|line| !line.is_empty());
        let is_whole_row = |line: &str| line.split('\t').count() == expected_field_count;
        // Two such lines with a closed quote are more likely one field with a line break.
        let is_suspect = lines.clone().count() > 2 || self.has_unclosed_quote(Separator::Tab);
        let has_whole_rows = is_suspect && expected_field_count > 1 && lines.clone().all(is_whole_row);
        lines.next().filter(|_| has_whole_rows)
    }

    /// Whether a quoted section spans lines and is not closed at the end of a field. csv-core ends such a section at
    /// the next quote in the file, which merges rows.
    fn has_unclosed_quote(&self, separator: Separator) -> bool {
        if memchr2_iter(b'\n', b'\r', self.text.as_bytes()).next().is_none() {
            return false;
        }
        // After the first section, quoted and unquoted sections alternate.
        let mut sections = to_str(self.source).trim_end().split('"').skip(1);
        while let Some(quoted) = sections.next() {
            let is_closed = sections.next().is_some_and(|unquoted| {
                let next_byte = unquoted.trim_start_matches(' ').bytes().next();
                separator == Separator::Space || next_byte.is_none_or(|byte| byte == separator.to_byte())
            });
            if !is_closed && quoted.contains(['\n', '\r']) {
                return true;
            }
        }
        false
    }

    /// Whether a field has spaces before its opening quote, as in `1, "a"`. csv-core treats such a field as unquoted.
    fn has_padded_quote(&self) -> bool {
        if memchr(b'"', self.text.as_bytes()).is_none() || !to_str(self.source).contains(" \"") {
            return false;
        }
        let field_starts = std::iter::once(&0).chain(self.field_ends);
        field_starts
            .zip(self.field_ends)
            .map(|(&start, &end)| &self.text[start..end])
            .any(|field| field.starts_with(' ') && field.trim().starts_with('"'))
    }
}

/// Converts the source or the unescaped text of a record.
fn to_str(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).expect("UTF-8 that is split only at ASCII bytes must remain valid")
}

/// Counts each LF, CR and CRLF in `text` as one line break.
fn count_line_breaks(text: &[u8]) -> u32 {
    memchr2_iter(b'\n', b'\r', text)
        .filter(|&offset| !is_end_of_crlf(text, offset))
        .count() as u32
}

/// Whether the byte at `offset` is the LF of a CRLF.
fn is_end_of_crlf(text: &[u8], offset: usize) -> bool {
    text[..=offset].ends_with(b"\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::random::{Rng, Seed};
    use crate::table::record_batch::RecordBatch;

    const UNQUOTED_TOKENS: [&str; 10] = ["1.5", "é", "abc", ",", ",", ",", ",", "\n", "\r\n", "\r"];
    const QUOTED_FIELD_TOKENS: [&str; 4] = [",\"x\",", ",\"a,b,\",", "\n\",\"\n", ",\"\","];
    const ESCAPE_TOKENS: [&str; 3] = ["\"", "\"\"", ",\"a,\"\"b\","];
    const BATCH_FIELD_COUNT: usize = 9;

    fn generate_text(rng: &mut Rng, tokens: &[&str], max_tokens: usize) -> String {
        (0..rng.sample_uniform_index(max_tokens))
            .map(|_| rng.choose(tokens))
            .collect()
    }

    /// Asserts that `text` parses as with the csv crate, and returns its number of non-blank records.
    fn assert_matches_csv_crate(text: &str) -> usize {
        let actual = read_sample_records(text, Separator::Comma, usize::MAX).unwrap();
        let expected: Vec<csv::StringRecord> = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes())
            .into_records()
            .map(Result::unwrap)
            .filter(|fields| !fields.as_slice().trim().is_empty())
            .collect();
        assert_eq!(actual.record_count(), expected.len(), "{text:?}");
        for (record, expected_fields) in expected.iter().enumerate() {
            assert_eq!(
                Vec::from_iter(actual.fields(record)),
                Vec::from_iter(expected_fields),
                "{text:?}"
            );
            for (field_index, expected_field) in expected_fields.iter().enumerate() {
                assert_eq!(actual.field(record, field_index), expected_field, "{text:?}");
            }

            let batch_records = [record as u32];
            let mut batch = RecordBatch::new(&actual, BATCH_FIELD_COUNT);
            batch.load_records(&batch_records);
            for field_index in 0..BATCH_FIELD_COUNT {
                let expected_field = expected_fields.get(field_index).unwrap_or("");
                assert_eq!(Vec::from_iter(batch.column(field_index)), [expected_field], "{text:?}");
            }

            let offset = expected_fields.position().unwrap().byte() as usize;
            let record_start = text.len() - text[offset..].trim_start_matches(['\r', '\n']).len();
            let expected_line = 1 + text[..record_start].replace("\r\n", "\n").matches(['\r', '\n']).count();
            assert_eq!(actual.line_number(record) as usize, expected_line, "{text:?}");
        }
        expected.len()
    }

    #[test]
    fn random_text_parses_as_with_the_csv_crate() {
        let body_token_sets = [
            UNQUOTED_TOKENS.to_vec(),
            [&UNQUOTED_TOKENS[..], &QUOTED_FIELD_TOKENS].concat(),
            [&UNQUOTED_TOKENS[..], &QUOTED_FIELD_TOKENS, &ESCAPE_TOKENS].concat(),
        ];
        // These give the first line long fields or many fields.
        let prefix_token_sets = [
            &UNQUOTED_TOKENS[..3],
            &UNQUOTED_TOKENS[..4],
            &UNQUOTED_TOKENS[..6],
            &["1.5", ",", ",\"a,b\","],
        ];
        let mut rng = Seed::new(1).to_rng();
        let mut record_count = 0;
        for body_tokens in &body_token_sets {
            for prefix_tokens in prefix_token_sets {
                for _ in 0..500 {
                    let text = generate_text(&mut rng, prefix_tokens, 700) + &generate_text(&mut rng, body_tokens, 150);
                    record_count += assert_matches_csv_crate(&text);
                }
            }
        }
        assert!(record_count > 10_000, "only {record_count} records were compared");
    }

    #[test]
    fn field_longer_than_the_output_buffer_is_preserved() {
        let text = format!("a,\"{}\",b\r\nc,d", "é\"\"".repeat(INITIAL_RECORD_BYTES));
        assert_eq!(assert_matches_csv_crate(&text), 2);
    }

    #[test]
    fn record_over_the_column_limit_is_rejected_unless_blank() {
        let field_count = 4 * limits::COLUMNS.max;
        let error = read_records("1,".repeat(field_count), Separator::Comma).unwrap_err();
        assert!(error.to_string().contains("20,000 columns"), "{error}");
        let records = read_records(",".repeat(field_count), Separator::Comma).unwrap();
        assert_eq!(records.record_count(), 0);
    }
}
