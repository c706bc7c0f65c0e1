//! Parses files into records and locates the table among them.

pub(super) mod arff;
mod arff_tokenizer;
#[cfg(feature = "archives")]
mod cell_text;
pub(super) mod csv_reader;
pub(super) mod dialect;
pub(super) mod file_format;
mod header;
mod lenient;
#[cfg(feature = "archives")]
mod ods_extent;
mod orange;
mod record_classifier;
pub(super) mod region;
#[cfg(feature = "archives")]
pub(super) mod workbook;
#[cfg(feature = "archives")]
mod worksheet;
