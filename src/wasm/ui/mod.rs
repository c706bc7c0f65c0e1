//! The bindings of the `ui` module, which the main thread calls.

mod canvas;
mod figures;
mod links;
mod samples;
mod scene;
mod settings;
