//! Reads delimited text, ARFF and workbooks into a [`Table`] of text cells, and writes its rows as CSV or XLSX.

mod cell_fix;
mod cell_table;
mod field_offsets;
mod missing;
mod normalize;
mod number;
mod number_format;
mod read;
mod record_batch;
mod record_index;
mod role;
mod settings;
mod sheet;
mod temporal;
mod write;

pub use cell_table::Table;
pub use settings::DataSettings;

#[doc(hidden)]
pub use cell_fix::{CellEdit, CellFix};
#[doc(hidden)]
pub use missing::is_missing;
#[doc(hidden)]
pub use read::file_format::is_archive;
#[doc(hidden)]
pub use role::Role;
#[doc(hidden)]
pub use sheet::{Sheet, SheetList};
#[doc(hidden)]
pub use write::added_column::AddedColumn;
#[doc(hidden)]
pub use write::csv::{CsvTarget, write_csv};
#[doc(hidden)]
pub use write::typed_rows::TypedRow;
#[cfg(feature = "archives")]
#[doc(hidden)]
pub use write::xlsx::XlsxWriter;

pub(crate) use normalize::normalize_category;
#[doc(hidden)]
pub use number::DecimalSeparator;

pub(crate) use write::added_column::ADDED_PREFIX;
pub(crate) use write::typed_rows::to_typed_rows;

pub(crate) use missing::is_missing_number;
pub(crate) use number::{CURRENCY_SYMBOLS, has_leading_zero};
pub(crate) use number_format::{NumberFormat, UnitSuffix, extract_unit, strip_bound};
pub(crate) use record_batch::{ColumnReader, RecordBatch};
pub(crate) use record_index::CellType;
pub(crate) use temporal::{DateOrder, TemporalFormat, is_date_or_time};
