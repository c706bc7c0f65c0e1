//! Upper bounds on input sizes. Each is checked before the memory for it is allocated.

use crate::error::{Error, Result};

/// An upper bound on one measure of the input's size.
pub struct Limit {
    /// The largest allowed amount.
    pub max: usize,
    /// What is counted, as a plural noun phrase.
    unit: &'static str,
    /// How the user can get below the limit.
    hint: &'static str,
}

impl Limit {
    const fn new(max: usize, unit: &'static str, hint: &'static str) -> Self {
        Self { max, unit, hint }
    }

    /// Returns [`Error::TooLarge`] if `amount` exceeds the limit.
    pub fn check(&self, amount: u64) -> Result<()> {
        if amount <= self.max as u64 {
            return Ok(());
        }
        Err(Error::TooLarge {
            unit: self.unit,
            max: self.max,
            actual: usize::try_from(amount).unwrap_or(usize::MAX),
            hint: self.hint,
        })
    }
}

const FEWER_ROWS_HINT: &str = "Open a part of the rows.";
const FEWER_COLUMNS_HINT: &str = "Leave out some columns, first those with many categories.";

/// The size of a file.
pub const FILE_BYTES: Limit = Limit::new(600_000_000, "bytes", FEWER_ROWS_HINT);
/// The decompressed size of a workbook or a project.
pub const UNCOMPRESSED_BYTES: Limit = Limit::new(1_500_000_000, "bytes once unpacked", FEWER_ROWS_HINT);
/// The decompressed size of a table that is embedded in a link.
pub const LINK_TABLE_BYTES: Limit = Limit::new(10_000_000, "bytes of a table in a link", "Send the file itself.");
/// The row count of a table.
pub const ROWS: Limit = Limit::new(2_000_000, "rows", FEWER_ROWS_HINT);
/// The column count of a table, including ignored columns.
pub const COLUMNS: Limit = Limit::new(20_000, "columns", "Put each case in a row, not in a column.");
/// The cell count of a table, including ignored columns.
pub const SOURCE_CELLS: Limit = Limit::new(60_000_000, "cells", FEWER_ROWS_HINT);
/// The feature count after one-hot encoding.
pub const FEATURES: Limit = Limit::new(2_000, "features", FEWER_COLUMNS_HINT);
/// Rows × features after one-hot encoding.
pub const ENCODED_VALUES: Limit = Limit::new(50_000_000, "cells once categories are encoded", FEWER_COLUMNS_HINT);
/// Rows × classes, the size of the filter's vote matrix.
pub const ROWS_TIMES_CLASSES: Limit = Limit::new(100_000_000, "rows × classes", FEWER_ROWS_HINT);
/// A map's units × features.
pub const CODEBOOK_VALUES: Limit = Limit::new(10_000_000, "map units × features", "Choose a smaller map.");
/// The largest number of classes in a label column.
pub const MAX_CLASSES: usize = 256;
