//! Analyses of Java bytecode. Nothing here changes a class.
//!
//! Within a method, [`solve`] is the fixpoint, [`Slots`] is the stack mechanics, and [`types`], [`origins`] and
//! [`holds_monitor`] each say what a value means.

mod flow;
mod liveness;
mod monitors;
mod origins;
mod slots;
mod types;

pub use flow::{Analysis, FlowError, Solution, Step, solve};
pub use liveness::Liveness;
pub use monitors::holds_monitor;
pub use origins::{Origin, Origins, Recipe, origins};
pub use slots::{Slot, Slots, Value, effect};
pub use types::{Subtyping, Types, recompute_frames, types, verify};
