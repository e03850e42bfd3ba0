//! The public, safe API. Every value that the host passes in is checked against the guest's declaration.

mod builder;
mod calls;
mod data;
mod error;
mod overloads;
mod owner;
mod state;
mod value;

pub use builder::Builder;
pub use calls::{Method, Prepared};
pub use data::Field;
pub use error::{Error, Exception, Result, StackFrame};
pub use owner::{Guest, Snapshot, Stats, Stopper, Vm};
pub use value::{Arguments, Array, Element, FromGuest, IntoGuest, Object, Parameters};
