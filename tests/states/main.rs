//! Save states: data of every kind on both engines, the file format, edits to the code, and the Rust API.

mod builds;
mod edits;
mod format;
mod from_rust;
mod machines;
#[path = "../support/mod.rs"]
mod support;
