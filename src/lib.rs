//! Rewrites Java bytecode into continuations, and runs it inside a Rust program.
//!
//! ```no_run
//! # fn main() -> Result<(), tickweave::Refusal> {
//! let outcome = tickweave::rewriter().class_path(["lib/*"]).rewrite(&["build/classes"], "emulator.jar")?;
//! println!("{} classes changed", outcome.changes.len());
//! # Ok(()) }
//! ```

pub mod build;

pub use analyzer;
pub use classfile;
pub use context::{Executor, Failure, RUNTIME_CLASSES, Snapshot, Status, ThreadId};
pub use javac;
pub use strategies::{Builtin, Convention, Optimisations, Strategy, report};
pub use transformer::{Archive, Change, Diagnostic, Files, Outcome, Refusal, Rewriter, expand_class_path, write_files};
pub use vm;

/// A rewriter with the default settings.
pub fn rewriter<'a>() -> Rewriter<'a> {
    Rewriter::new(RUNTIME_CLASSES, vm::CORE_LIBRARY)
}

/// The files of the runtime jar, which programs compile against and run with. [`write_files`] makes the jar.
pub fn runtime_files() -> Files {
    let manifest = concat!(
        "Manifest-Version: 1.0\r\n",
        "Implementation-Title: tickweave runtime\r\n",
        "Implementation-Version: ",
        env!("CARGO_PKG_VERSION"),
        "\r\nPremain-Class: org.serialthreads.agent.Agent\r\n\r\n"
    );
    let files = [("META-INF/MANIFEST.MF", manifest.as_bytes())].into_iter().chain(RUNTIME_CLASSES.iter().copied());
    files.map(|(name, bytes)| (name.into(), bytes.into())).collect()
}
