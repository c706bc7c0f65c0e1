//! Writes table rows as CSV or XLSX.

pub(super) mod added_column;
pub(super) mod csv;
pub(super) mod typed_rows;
#[cfg(feature = "archives")]
pub(super) mod xlsx;
