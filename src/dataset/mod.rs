//! Converts a table's text cells to typed columns ([`Dataset`]) and those to a feature matrix ([`Encoder`]).

mod category;
mod column_profile;
mod columns;
mod copies;
mod encoder;
mod label_guess;
mod label_guess_v1;
mod label_reader;
mod letter_case;
mod numeric_column;
mod reader;
mod schema;
mod signals;
mod unit;

pub use columns::Dataset;
pub use encoder::Encoder;

#[doc(hidden)]
pub use crate::table::Role;
#[doc(hidden)]
pub use category::MISSING;
#[doc(hidden)]
pub use columns::ColumnData;
#[doc(hidden)]
pub use numeric_column::NumericColumn;

pub(crate) use category::{CategoricalColumn, count_codes};
pub(crate) use columns::FeatureColumn;
pub(crate) use copies::{Originals, find_copied_features};
pub(crate) use encoder::Scale;
pub(crate) use label_reader::{FileDecision, KEPT_VERDICT, RELABELED_VERDICT, REMOVED_VERDICT, read_file_decisions};
pub(crate) use schema::Schema;
pub(crate) use signals::{
    DEFAULT_BAND_COUNT, DEFAULT_SAMPLE_RATE_HZ, DEFAULT_SEGMENT_SECONDS, SignalSettings, extract_signal_features,
};
pub(crate) use unit::Unit;
