//! Links, projects and exported files. docs/formats.md describes them.

mod corrections;
mod export;
mod link;
mod predictions;
#[cfg(feature = "archives")]
mod project;
mod table_ref;

pub use export::{Export, create_result_columns, format_map_json};
pub use link::Link;
pub(crate) use predictions::format_input_value;
pub use predictions::{PredictionSummary, predict_table};
#[cfg(feature = "archives")]
pub use project::Project;
pub use table_ref::TableRef;
