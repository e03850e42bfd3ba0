//! A cycle-exact Commodore 64, written in Java as four serial threads.

pub mod assembler;

/// The C64's class files, as the compiler made them. `tickweave.c64.Demo` has a `main`.
pub static CLASSES: javac::Embedded = include!(concat!(env!("OUT_DIR"), "/classes.rs"));
