//! A cycle-exact Commodore 64, written in Java as four serial threads, and the Rust code that drives it.
//!
//! ```
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut c64 = jem_demo::C64::demo(jem_demo::vm(strategies::Builtin::default())?)?;
//! c64.run(10 * jem_demo::CYCLES_PER_FRAME)?;
//! assert!(c64.picture()?.pixels.contains(&1));
//! # Ok(()) }
//! ```

pub mod assembler;
mod basic;
mod c64;
mod error;
mod files;
mod flat;
mod keyboard;
mod picture;
mod window;

use strategies::Strategy;
use transformer::{Files, Refusal, Rewriter};

pub use c64::{C64, CYCLES_PER_FRAME, CYCLES_PER_SECOND, Controls, Snapshot};
pub use error::Error;
pub use files::{Program, Roms};
pub use flat::{FlatMachine, Halt};
pub use picture::{PALETTE, Picture};
pub use window::{Pace, Window};

/// The C64's class files, as the compiler made them. `tickweave.c64.Demo` has a `main`.
pub static CLASSES: javac::Embedded = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

/// The same, as the rewriter takes them.
pub fn class_files() -> Files {
    CLASSES.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect()
}

/// The classes after rewriting.
pub fn rewritten_classes(strategy: impl Strategy) -> Result<Files, Refusal> {
    let rewriter = Rewriter::new(context::RUNTIME_CLASSES, vm::CORE_LIBRARY).without_jdk().strategy(strategy);
    rewriter.rewrite_files(class_files())
}

/// The settings of a VM that has the rewritten classes.
pub fn vm(strategy: impl Strategy) -> Result<vm::Builder, Refusal> {
    Ok(vm::Vm::builder().files(rewritten_classes(strategy)?))
}
