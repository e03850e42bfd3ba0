//! Analyses of Java bytecode. Nothing here changes a class.
//!
//! Within a method, [`solve`] is the fixpoint, [`Slots`] is the stack mechanics, and [`types`], [`origins`] and
//! [`holds_monitor`] each say what a value means. Across methods, [`Hierarchy`] resolves names as the JVM does, and
//! [`Program`] knows what can yield.

mod call_graph;
mod callers;
mod diagnostic;
mod flow;
mod hierarchy;
mod lambda;
mod liveness;
mod lookup;
mod monitors;
mod null_messages;
mod origins;
mod program;
mod slots;
mod stamp;
mod types;

pub use call_graph::{Position, call_graph};
pub use callers::{Callers, STACK_READERS, inspects_stack};
pub use diagnostic::Diagnostic;
pub use flow::{Analysis, FlowError, Solution, Step, solve};
pub use hierarchy::{
    Ancestors, ClassRef, ClassSource, Gap, Hierarchy, INTERRUPT_ANNOTATION, Loaded, MethodRef, Node, OLDEST_RUNTIME,
    Source, Tags, is_in_base_module,
};
pub use lambda::Lambda;
pub use liveness::{Live, Liveness};
pub use lookup::{Declaration, Lookup};
pub use monitors::holds_monitor;
pub use null_messages::{NullMessage, null_messages};
pub use origins::{Origin, Origins, Recipe, Stability, origins};
pub use program::{Call, Program, RUNNABLE, Role, THREADS, Target, is_concrete};
pub use slots::{Slot, Slots, Value, effect};
pub use stamp::{Dependency, Reliance, Stamp, stable_hash};
pub use types::{Subtyping, Types, recompute_frames, types, verify};
