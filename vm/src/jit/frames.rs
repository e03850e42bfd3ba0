//! Compiled frames, as the runtime sees them.
//!
//! Compiled code keeps nothing in registers across a call that can collect or throw. Each live value is then in the
//! frame's block on the native stack, which starts with the caller's block (0 under the interpreter) and the [`Site`].
//! That is all that the collector, a stack trace and the change back to the interpreter need.
#![expect(unsafe_code)]

use std::ops::ControlFlow;

use classfile::Kind;

use super::{Unit, graph::Reason};
use crate::{
    class::{Class, Method, Selector},
    heap::{Static, Storage},
    ir::{CallSite, Pc, Reg},
    memory::Addr,
    runtime::{Fault, Frames},
};

pub(super) const LINK: u32 = 0;
pub(super) const SITE: u32 = 8;
pub(super) const SLOTS: u32 = 16;

/// In the address of the site: the frame must not go on when its call returns.
const MUST_LEAVE: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Direct(&'static Method),
    Virtual(&'static CallSite, Selector),
    /// Links the current instruction.
    Link,
    NewArrays(&'static Class, usize),
}

impl Callee {
    pub fn result(self) -> Option<Kind> {
        match self {
            Self::Direct(method) => method.result,
            Self::Virtual(site, _) => site.method.result,
            Self::Link => None,
            Self::NewArrays(..) => Some(Kind::Reference),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    ArrayCopy,
    CanStore,
    /// This and [`Helper::NewArray`] give an object, or null if that takes more than some room in eden.
    Clone,
    IsAssignable,
    IsCore,
    IsInstance,
    IsPrimitive,
    MonitorEnter,
    MonitorExit,
    NewArray,
}

/// Where a value of the interpreter is.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Slot(u32, Storage),
    Word(u64),
    Root(Static),
    /// An index into [`Site::objects`].
    Object(usize),
}

pub(super) struct Scope {
    pub method: &'static Method,
    pub pc: Pc,
    pub registers: Box<[(Reg, Source)]>,
}

/// An object that the code has done without.
pub(super) struct VirtualObject {
    pub class: &'static Class,
    pub length: u32,
    pub fields: Box<[(u32, Storage, Source)]>,
    /// For the result of `valueOf`: the number, and the box if that is there already.
    pub boxed: Option<[Source; 2]>,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Exit(Reason),
    Allocation(&'static Class),
    Raise(Fault),
    Call(Callee),
}

/// A place at which compiled code calls out.
pub(super) struct Site {
    pub unit: Addr,
    pub purpose: Purpose,
    /// The interpreter's frames, innermost first.
    pub scopes: Box<[Scope]>,
    pub objects: Box<[VirtualObject]>,
    /// The offsets of the slots that hold references.
    pub roots: Box<[u32]>,
}

/// The block of a compiled frame that has called out and is still waiting. Only compiled code makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct CompiledFrame(Addr);

/// The caller of a compiled frame, which is 0 for the interpreter.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Caller(Addr);

impl Caller {
    pub fn compiled(self) -> Option<CompiledFrame> {
        (self.0 != Addr(0)).then_some(CompiledFrame(self.0))
    }
}

impl CompiledFrame {
    pub fn slot(self, offset: u32) -> Addr {
        self.0.plus(offset as usize)
    }

    fn site_word(self) -> usize {
        // SAFETY: the frame has written it before its call.
        unsafe { self.slot(SITE).read() }
    }

    pub fn site(self) -> &'static Site {
        // SAFETY: a unit keeps its sites, and stays while it has frames.
        unsafe { Addr(self.site_word() & !MUST_LEAVE).get() }
    }

    pub fn unit(self) -> &'static Unit {
        // SAFETY: as above.
        unsafe { self.site().unit.get() }
    }

    pub fn must_leave(self) -> bool {
        self.site_word() & MUST_LEAVE != 0
    }

    pub fn caller(self) -> Caller {
        // SAFETY: the frame has written it at its start.
        unsafe { self.slot(LINK).read() }
    }

    /// This frame and its compiled callers.
    fn chain(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |frame| frame.caller().compiled())
    }
}

impl Frames for CompiledFrame {
    fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        for frame in self.chain() {
            frame.site().roots.iter().for_each(|&offset| each(frame.slot(offset)));
        }
    }

    fn for_methods(&self, each: &mut dyn FnMut(&'static Method, Option<Pc>) -> ControlFlow<()>) -> ControlFlow<()> {
        self.chain().flat_map(|frame| &frame.site().scopes).try_for_each(|scope| each(scope.method, Some(scope.pc)))
    }

    /// A frame learns that it must leave from the runtime, so its compiled callees have to return through that too.
    fn on_invalidated(&self) {
        let outermost = self.chain().enumerate().filter(|(_, frame)| !frame.unit().is_valid.get()).last();
        for frame in self.chain().take(outermost.map_or(0, |(depth, _)| depth + 1)) {
            // SAFETY: only this type reads the word.
            unsafe { frame.slot(SITE).write(frame.site_word() | MUST_LEAVE) };
        }
    }
}
