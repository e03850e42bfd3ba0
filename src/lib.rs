//! Rewrites Java bytecode into continuations, and runs it inside a Rust program.
//!
//! ```no_run
//! # fn main() -> Result<(), tickweave::Refusal> {
//! let outcome = tickweave::rewriter().class_path(["lib/*"]).rewrite(&["build/classes"], "emulator.jar")?;
//! println!("{} classes changed", outcome.changes.len());
//! # Ok(()) }
//! ```
//!
//! | Feature | Adds |
//! | --- | --- |
//! | none | The rewriter, and [`build`] for a build script |
//! | `vm` | The embedded VM and its `Executor`, which the crate `tickweave-host` has on their own |
//! | `jit`, a default | That VM's compiler |
//! | `cli`, a default | The `tickweave` program |

pub use classpath::{ClassPath, NEWEST_RELEASE};
pub use context::RUNTIME_CLASSES;
#[doc(inline)]
pub use host_build as build;
pub use jdk_library::{Gap, JdkLibrary, OpenError, gaps};
pub use strategies::{Builtin, Convention, Optimisations, Strategy, report};
#[cfg(feature = "vm")]
pub use tickweave_host::{Executor, Failure, RunOutcome, Snapshot, Status, ThreadId, include_java, include_jdk, vm};
pub use transformer::{Archive, Change, Diagnostic, Files, Outcome, Overlay, Refusal, Rewriter, write_files};

/// The method that a [`Strategy`] is asked about.
pub mod analyzer {
    pub use ::analyzer::MethodRef;
}

/// The code that a [`Strategy`] edits.
pub mod classfile {
    pub use ::classfile::{
        Body, Condition, Constant, Dynamic, FieldOp, Handle, Handler, Insn, InvokeKind, Kind, Label, Mark, Member,
        MemberRef, Op, Opcode, Switch, Text,
    };
}

/// A rewriter with the default settings.
pub fn rewriter<'a>() -> Rewriter<'a> {
    Rewriter::new(RUNTIME_CLASSES, core_library::CORE_LIBRARY)
}

/// The files of the runtime jar, which programs compile against and run with, apart from its module descriptor.
pub fn runtime_files() -> Files {
    transformer::runtime_files(RUNTIME_CLASSES)
}

/// Writes the runtime jar, as a module with this name or else one named after the file.
pub fn write_runtime(output: impl AsRef<std::path::Path>, module: Option<&str>) -> Result<(), Refusal> {
    transformer::write_runtime(RUNTIME_CLASSES, output.as_ref(), module)
}
