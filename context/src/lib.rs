//! The Java runtime of serial threads: the `org.serialthreads` API, and the frames that rewritten code uses.
//!
//! With the feature `executor`, `Executor` steps such threads from Rust, on the embedded VM.

#[cfg(feature = "executor")]
mod executor;

#[cfg(feature = "executor")]
pub use executor::{Executor, Failure, RunOutcome, Snapshot, Status, ThreadId};

/// The runtime's class files.
pub static RUNTIME_CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/classes.rs"));
