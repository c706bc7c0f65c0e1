//! The network as a JSON file, which docs/formats.md specifies.

mod read;
mod schema;
mod write;
