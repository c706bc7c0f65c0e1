//! Exports a network as text, SQL or a model file.

mod conditions;
mod model_file;
mod sql;
pub(super) mod text;
