//! The Java runtime of serial threads: the `org.serialthreads` API, and the frames that rewritten code uses.

/// The runtime's class files.
pub static RUNTIME_CLASSES: javac::Embedded = include!(concat!(env!("OUT_DIR"), "/classes.rs"));
