//! The records of a file, including titles, headers and notes, as unescaped fields concatenated in one string.

use std::iter::repeat_n;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::field_offsets::FieldOffsets;
use crate::error::Result;
use crate::limits;

/// Number of records allowed beyond the row limit, for headers and titles. The exact row count is checked later.
const MAX_NON_DATA_RECORDS: usize = 100;
/// Factor by which reserved capacity exceeds the extrapolated size.
const CAPACITY_MARGIN: f64 = 1.1;

/// The data type of a workbook cell.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum CellType {
    /// Text, even if it would parse as a number.
    Text,
    /// A number, formatted with a decimal point.
    Number,
    /// A date, a time or both, in ISO 8601 format.
    Date,
    /// `TRUE` or `FALSE`.
    Boolean,
    /// Not a cell, but the number format of a column, in the row that follows the header of an export.
    NumberFormat,
}

/// Non-blank records with any number of fields each.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct RecordIndex {
    /// All fields, concatenated without separators.
    text: String,
    offsets: FieldOffsets,
    /// The index in `offsets` of each record's first field, followed by the total field count.
    record_starts: Vec<u32>,
    line_numbers: Vec<u32>,
    /// The first byte of each record's first field, to filter records without decoding their offsets.
    first_bytes: Vec<Option<u8>>,
    max_field_count: usize,
    /// The type of each field of a worksheet; empty for a text file.
    cell_types: Vec<CellType>,
}

impl RecordIndex {
    pub fn record_count(&self) -> usize {
        self.line_numbers.len()
    }

    /// The 1-based source line on which `record` starts.
    pub fn line_number(&self, record: usize) -> u32 {
        self.line_numbers[record]
    }

    /// The first byte of the first field of `record`, or `None` if that field is empty.
    pub fn first_byte(&self, record: usize) -> Option<u8> {
        self.first_bytes[record]
    }

    /// The number of fields in `record`. A worksheet's records are padded to equal length, as in a CSV export.
    #[inline]
    pub fn field_count(&self, record: usize) -> usize {
        if self.cell_types.is_empty() {
            self.field_range(record).len()
        } else {
            self.max_field_count
        }
    }

    /// The text of one field; empty if `field_index` is past the end of `record`.
    pub fn field(&self, record: usize, field_index: usize) -> &str {
        let Some(global_index) = self.field_range(record).nth(field_index) else {
            return "";
        };
        let start = self.offsets.compute_start(global_index);
        &self.text[start..start + self.offsets.length(global_index)]
    }

    /// The type of one field; `None` for a text file or if `field_index` is past the end of `record`.
    #[inline]
    pub fn cell_type(&self, record: usize, field_index: usize) -> Option<CellType> {
        self.cell_types.get(self.field_range(record))?.get(field_index).copied()
    }

    /// The [`Self::field_count`] fields of `record`.
    pub fn fields(&self, record: usize) -> impl Iterator<Item = &str> {
        let padding_count = self.field_count(record) - self.field_range(record).len();
        self.stored_fields(record).chain(repeat_n("", padding_count))
    }

    /// The fields of `record`, without a worksheet's padding.
    #[inline]
    pub fn stored_fields(&self, record: usize) -> impl Iterator<Item = &str> {
        let field_range = self.field_range(record);
        let mut remainder = &self.text[self.offsets.compute_start(field_range.start)..];
        self.offsets.iter_lengths(field_range).map(move |length| {
            let (field, tail) = remainder.split_at(length);
            remainder = tail;
            field
        })
    }

    /// Returns a copy with new text in some fields. `edits` yields a record, a field index and the text, in ascending order of record.
    pub fn with_edits<'a>(&self, edits: impl Iterator<Item = (usize, usize, &'a str)>) -> Result<Self> {
        let mut edits = edits.peekable();
        let mut builder = RecordIndexBuilder::new(Vec::with_capacity(self.text.len()));
        for record in 0..self.record_count() {
            let mut fields = Vec::from_iter(self.stored_fields(record).map(str::to_owned));
            let mut cell_types = self
                .cell_types
                .get(self.field_range(record))
                .map_or_default(<[_]>::to_vec);
            while let Some((_, field_index, text)) = edits.next_if(|&(other, ..)| other == record) {
                fields.resize(fields.len().max(field_index + 1), String::new());
                text.clone_into(&mut fields[field_index]);
                if !self.cell_types.is_empty() {
                    cell_types.resize(fields.len(), CellType::Text);
                    if cell_types[field_index] != CellType::Number || text.parse::<f64>().is_err() {
                        cell_types[field_index] = CellType::Text;
                    }
                }
            }
            // The builder drops a blank record, which would shift the later ones.
            if let Some(field) = self.stored_fields(record).position(|field| !field.trim().is_empty())
                && fields.iter().all(|field| field.trim().is_empty())
            {
                fields[field] = "?".to_owned();
            }
            builder.push(self.line_number(record), &fields)?;
            builder.index.cell_types.extend(cell_types);
        }
        Ok(builder.build())
    }

    /// The indices in `offsets` of the fields of `record`.
    #[inline]
    fn field_range(&self, record: usize) -> Range<usize> {
        self.record_starts[record] as usize..self.record_starts[record + 1] as usize
    }
}

/// Builds a [`RecordIndex`]. Fields are written from the start of a buffer that may hold the source text, so that a
/// large file is unescaped in place and never copied.
pub(super) struct RecordIndexBuilder {
    buffer: Vec<u8>,
    /// Its `text` is empty until [`Self::build`].
    index: RecordIndex,
}

impl RecordIndexBuilder {
    /// Creates a builder that overwrites `buffer` from its start and grows it as needed.
    pub fn new(buffer: Vec<u8>) -> Self {
        let index = RecordIndex {
            text: String::new(),
            offsets: FieldOffsets::default(),
            record_starts: vec![0],
            line_numbers: Vec::new(),
            first_bytes: Vec::new(),
            max_field_count: 0,
            cell_types: Vec::new(),
        };
        Self { buffer, index }
    }

    /// The fields written so far, followed by the bytes of the initial buffer that are not yet overwritten.
    pub fn buffer(&self) -> &[u8] {
        &self.buffer
    }

    pub fn record_count(&self) -> usize {
        self.index.record_count()
    }

    /// The field count of the last record; 0 if there is none.
    pub fn last_field_count(&self) -> usize {
        self.record_count()
            .checked_sub(1)
            .map_or(0, |record| self.index.field_range(record).len())
    }

    /// Reserves capacity for `growth_factor` times the current size. Growth by doubling would fragment WASM memory,
    /// which never shrinks.
    pub fn reserve_scaled(&mut self, growth_factor: f64) {
        let estimate_additional_capacity = |count: usize, max_count: usize| {
            let expected_count = (CAPACITY_MARGIN * growth_factor * count as f64) as usize;
            expected_count.min(max_count).saturating_sub(count)
        };
        let index = &mut self.index;
        index.offsets.reserve(estimate_additional_capacity(
            index.offsets.field_count(),
            limits::SOURCE_CELLS.max,
        ));
        let additional_records =
            estimate_additional_capacity(index.record_count(), limits::ROWS.max + MAX_NON_DATA_RECORDS);
        index.record_starts.reserve(additional_records);
        index.line_numbers.reserve(additional_records);
        index.first_bytes.reserve(additional_records);
    }

    /// Appends a record, unless it is blank. `text` is the concatenation of its fields, which end at `field_ends`.
    ///
    /// # Errors
    /// If the limit on columns, rows or cells is exceeded.
    pub fn push_concatenated(&mut self, line_number: u32, text: &str, field_ends: &[usize]) -> Result<()> {
        if text.trim_start().is_empty() {
            return Ok(());
        }
        let index = &mut self.index;
        limits::COLUMNS.check(field_ends.len() as u64)?;
        limits::ROWS.check((index.record_count() + 1).saturating_sub(MAX_NON_DATA_RECORDS) as u64)?;
        limits::SOURCE_CELLS.check((index.offsets.field_count() + field_ends.len()) as u64)?;

        let start = index.offsets.text_length();
        let end = start + text.len();
        if self.buffer.len() < end {
            self.buffer.resize(end, 0);
        }
        self.buffer[start..end].copy_from_slice(text.as_bytes());

        index.offsets.extend(field_ends);
        index.record_starts.push(index.offsets.field_count() as u32);
        index.line_numbers.push(line_number);
        index.first_bytes.push(text[..field_ends[0]].bytes().next());
        index.max_field_count = index.max_field_count.max(field_ends.len());
        Ok(())
    }

    /// Appends a record of `fields`, unless it is blank.
    ///
    /// # Errors
    /// If the limit on bytes, columns, rows or cells is exceeded.
    pub fn push(&mut self, line_number: u32, fields: &[String]) -> Result<()> {
        let mut text = String::new();
        let mut field_ends = Vec::with_capacity(fields.len());
        for field in fields {
            text.push_str(field);
            field_ends.push(text.len());
        }
        limits::UNCOMPRESSED_BYTES.check((self.index.offsets.text_length() + text.len()) as u64)?;
        self.push_concatenated(line_number, &text, &field_ends)
    }

    /// Like [`Self::push`], for a worksheet row with one entry of `cell_types` per field.
    #[cfg(feature = "archives")]
    pub fn push_typed(&mut self, line_number: u32, fields: &[String], cell_types: &[CellType]) -> Result<()> {
        let previous_count = self.record_count();
        self.push(line_number, fields)?;
        if self.record_count() > previous_count {
            self.index.cell_types.extend(cell_types);
        }
        Ok(())
    }

    /// Returns the index and frees the unused end of the buffer.
    pub fn build(mut self) -> RecordIndex {
        self.buffer.truncate(self.index.offsets.text_length());
        self.buffer.shrink_to_fit();
        let text = String::from_utf8(self.buffer).expect("a concatenation of `str` fields must be valid UTF-8");
        RecordIndex { text, ..self.index }
    }
}
