//! Rejects an ODS file with a stray cell far from its table. calamine allocates the whole rectangle around a sheet's values.

use std::io::{BufReader, Cursor};

use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;

use super::workbook::to_workbook_error;
use crate::error::{Error, Result};
use crate::text::format_integer;

const CONTENT_ENTRY: &str = "content.xml";
/// A rectangle of at most this many cells is always accepted.
const MAX_UNCHECKED_AREA: u64 = 4_000_000;
/// A larger one may have this many cells for each cell element with a value.
const MAX_AREA_PER_VALUE: u64 = 20;

/// The rectangle from the first cell of a sheet to its last value.
#[derive(Default)]
struct SheetExtent {
    /// The number of rows up to and including the current row element, and of columns before the next cell.
    row_offset: u64,
    column_offset: u64,
    row_count: u64,
    column_count: u64,
    value_count: u64,
}

/// # Errors
/// [`Error::Workbook`] if `archive` is an ODS file with a sheet whose rectangle is large and nearly empty.
pub(super) fn check_ods_extent(archive: &mut ZipArchive<Cursor<&[u8]>>) -> Result<()> {
    let Ok(entry) = archive.by_name(CONTENT_ENTRY) else {
        return Ok(());
    };
    let mut reader = quick_xml::Reader::from_reader(BufReader::new(entry));
    let mut buffer = Vec::new();
    let mut extent = SheetExtent::default();
    loop {
        buffer.clear();
        match reader.read_event_into(&mut buffer).map_err(to_workbook_error)? {
            Event::Start(element) | Event::Empty(element) => extent.add_element(&element),
            Event::End(element) if element.name().as_ref() == "table:table" => std::mem::take(&mut extent).check()?,
            Event::Eof => return extent.check(),
            _ => {}
        }
    }
}

impl SheetExtent {
    fn add_element(&mut self, element: &BytesStart) {
        let get_attribute = |name: &str| element.try_get_attribute(name).ok().flatten();
        let count_repeats = |name: &str| {
            get_attribute(name)
                .and_then(|attribute| attribute.value.parse().ok())
                .unwrap_or(1_u64)
        };
        match element.name().as_ref() {
            "table:table-row" => {
                self.row_offset = self
                    .row_offset
                    .saturating_add(count_repeats("table:number-rows-repeated"));
                self.column_offset = 0;
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.column_offset = self
                    .column_offset
                    .saturating_add(count_repeats("table:number-columns-repeated"));
                if get_attribute("office:value-type").is_some() {
                    self.row_count = self.row_offset;
                    self.column_count = self.column_count.max(self.column_offset);
                    self.value_count += 1;
                }
            }
            _ => {}
        }
    }

    fn check(self) -> Result<()> {
        let area = self.row_count.saturating_mul(self.column_count);
        if area <= MAX_UNCHECKED_AREA.max(MAX_AREA_PER_VALUE * self.value_count) {
            return Ok(());
        }
        let [row, column] = [self.row_count, self.column_count].map(|count| format_integer(count as usize));
        Err(Error::Workbook(format!(
            "a nearly empty sheet has values as far as row {row} and column {column}"
        )))
    }
}
