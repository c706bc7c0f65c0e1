//! Batches of records that stay in the CPU cache while the readers of all columns process them.

use super::record_index::{CellType, RecordIndex};

/// Consumes the cells of one column in row order.
pub(crate) trait ColumnReader<'a> {
    /// Reads field `field_index` of every record in `batch`.
    fn read_batch(&mut self, batch: &RecordBatch<'a>, field_index: usize);
}

/// The first `field_count` fields of consecutive table rows.
pub(crate) struct RecordBatch<'a> {
    index: &'a RecordIndex,
    records: &'a [u32],
    /// Row-major. Short records are padded with empty cells.
    cells: Vec<&'a str>,
    field_count: usize,
}

impl<'a> RecordBatch<'a> {
    pub(super) fn new(index: &'a RecordIndex, field_count: usize) -> Self {
        Self {
            index,
            records: &[],
            cells: Vec::new(),
            field_count,
        }
    }

    /// Replaces the contents of the batch with `records`.
    #[inline(never)]
    pub(super) fn load_records(&mut self, records: &'a [u32]) {
        self.records = records;
        self.cells.clear();
        for &record in records {
            let row_end = self.cells.len() + self.field_count;
            self.cells.extend(self.index.stored_fields(record as usize));
            self.cells.resize(row_end, "");
        }
    }

    /// Field `field_index` of each record.
    #[inline]
    pub fn column(&self, field_index: usize) -> impl Iterator<Item = &'a str> {
        self.cells
            .chunks_exact(self.field_count)
            .map(move |row| row[field_index])
    }

    /// The type of field `field_index` in row `batch_row` of the batch; `None` for a text file.
    pub fn cell_type(&self, batch_row: usize, field_index: usize) -> Option<CellType> {
        self.index.cell_type(self.records[batch_row] as usize, field_index)
    }
}
