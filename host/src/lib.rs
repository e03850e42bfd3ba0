//! Runs Java serial threads inside a Rust program. The crate `tickweave` has all this too, and the rewriter besides.
//!
//! ```
//! use tickweave_host::{Executor, vm::Vm};
//!
//! let mut executor = Executor::new(Vm::builder())?;
//! assert_eq!(executor.call_static::<i32>("java.lang.Math", "max", (1, 2))?, 2);
//! # Ok::<(), tickweave_host::vm::Error>(())
//! ```

pub use context::{Executor, Failure, RunOutcome, Snapshot, Status, ThreadId};
pub use vm;

/// The classes and resources that `tickweave::build::Java` has made, for
/// [`Builder::embedded`](crate::vm::Builder::embedded). It takes their name if they were given one.
#[macro_export]
macro_rules! include_java {
    () => {
        $crate::include_java!("java")
    };
    ($name:literal) => {{
        static FILES: $crate::vm::Embedded = include!(concat!(env!("OUT_DIR"), "/", $name, ".rs"));
        FILES
    }};
}

/// The classes of the JDK that `tickweave::build::Java::jdk_library` has chosen, for
/// [`Builder::library`](crate::vm::Builder::library). It takes the same name as [`include_java!`].
#[macro_export]
macro_rules! include_jdk {
    () => {
        $crate::include_jdk!("java")
    };
    ($name:literal) => {{
        static FILES: $crate::vm::Embedded = include!(concat!(env!("OUT_DIR"), "/", $name, "-jdk.rs"));
        // SAFETY: the build script has filled that table from a `JdkLibrary`, and from nothing else.
        unsafe { $crate::vm::EmbeddedLibrary::new(FILES) }
    }};
}
