//! A small Java virtual machine to embed in Rust programs. It needs no JDK at run time.
//!
//! ```
//! let mut vm = vm::Vm::builder().build()?;
//! let text: String = vm.call_static("java.lang.Integer", "toHexString", (255,))?;
//! assert_eq!(text, "ff");
//! # Ok::<(), vm::Error>(())
//! ```
//!
//! Classes are loaded, verified and linked as they are needed. Methods start in a register interpreter, and hot ones
//! are compiled with Cranelift on a background thread (the default feature `jit`). A guest has one thread, and reaches
//! nothing outside its class path and what the host gives it.
#![cfg_attr(not(feature = "jit"), expect(dead_code, reason = "the IR and the classes serve the compiler too"))]

mod api;
mod class;
mod heap;
mod interpreter;
mod ir;
#[cfg_attr(not(feature = "jit"), path = "jit/absent.rs")]
mod jit;
mod link;
mod machine;
mod memory;
mod natives;
mod runtime;

pub use api::{
    Arguments, Array, Builder, Element, Error, Exception, Field, FromGuest, Guest, IntoGuest, Method, Object,
    Parameters, Prepared, Result, Snapshot, StackFrame, Stats, Stopper, Vm,
};
pub use classpath::ClassLibrary;
pub use heap::HeapStats;
pub use jit::Jit;
pub use link::{CORE_LIBRARY, Embedded, EmbeddedLibrary};
pub use runtime::{Access, guest_path};
