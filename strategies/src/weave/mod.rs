//! Makes state machines out of a flattened method.
//!
//! [`Plan`] decides what each yield point keeps and where. [`emit`] then writes one copy of the code for each way in:
//! the entry, and the resume. Each copy keeps only what it can reach, so code that always yields is hardly repeated.

mod allocate;
mod calls;
mod clean;
mod dispatch;
mod emit;
mod explain;
mod homes;
mod lead;
mod place_map;
mod plan;
mod releases;
mod shared;
mod trace;

use std::sync::Arc;

use classfile::{Body, Insn, Text, Type};
pub(crate) use emit::{emit, push_under, unguarded, vacated};
pub(crate) use homes::{Home, Storage, load_result};
pub(crate) use plan::Plan;
pub(crate) use trace::emit_trace;

/// Which copy of a method to write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// Takes the arguments, and starts at the top.
    Entry,
    /// Goes on where the method suspended.
    Resume,
    /// The same for the trampoline: static, with its result left in its frame.
    Step,
    /// Both at once, for the `run()` at the bottom of a thread.
    Thread,
    /// Both at once, with the arguments. A debugger then finds each line in one place.
    Merged,
}

impl Form {
    /// Whether state 0 stands for the top of the method.
    fn has_start(self) -> bool {
        matches!(self, Self::Thread | Self::Merged)
    }
}

/// How a copy is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    /// Each point has its own code to suspend and to resume.
    Plain,
    /// The points share that code, which is smaller and slower.
    Compact,
    /// It calls its lead where it would suspend.
    Leading,
}

/// How a method's state machine is held and resumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum StateStore {
    /// In a frame, and resumed by its caller.
    Frame,
    /// In a frame, and resumed by the `Resumer` of this class.
    Trampoline(Text),
    /// In the fields of this thread class.
    Thread(Text),
}

/// Makes each frame speak of exactly the locals that the body has now, so that more can be added.
pub(crate) fn close_frames(body: &mut Body) {
    for op in &mut body.code {
        if let Insn::Frame(frame) = &mut op.insn {
            let frame = Arc::make_mut(frame);
            let first = *frame.first_local.get_or_insert(0);
            frame.locals.resize(body.max_locals.saturating_sub(first).into(), Type::Top);
        }
    }
}
