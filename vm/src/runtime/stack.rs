//! The native stack that all of the VM runs on, and the list of the guest's frames.
#![expect(unsafe_code)]

use std::{
    cell::{Cell, RefCell},
    io,
    ops::ControlFlow,
};

use corosensei::stack::{DefaultStack, Stack};

use super::{Runtime, Trap};
use crate::{
    class::Method,
    ir::Pc,
    memory::{Addr, stack_pointer},
};

/// Below the end there is room for the linker, the compiler and the host's native methods.
const MARGIN: usize = 8 << 20;

/// Some frames of one tier that called each other.
pub(crate) trait Frames {
    /// Passes on the address of each reference that they still need.
    fn for_roots(&self, each: &mut dyn FnMut(Addr));

    /// Passes on each method, innermost first and inlined ones too, with its instruction if it has started.
    fn for_methods(&self, each: &mut dyn FnMut(&'static Method, Option<Pc>) -> ControlFlow<()>) -> ControlFlow<()>;

    /// Some compiled code is no longer valid.
    fn on_invalidated(&self) {}
}

/// An element of the list of frames. It lives in [`NativeStack::with_frames`].
struct Segment<'a> {
    outer: Option<Addr>,
    frames: &'a dyn Frames,
}

/// The guest has a native stack of its own, so that its limit does not depend on the host's thread.
pub(crate) struct NativeStack {
    stack: RefCell<DefaultStack>,
    /// Below this, methods are interpreted. A compiled frame may be far larger than an interpreted one.
    pub(super) limit: usize,
    /// Below this, the guest's stack has overflowed. Native methods that call back use the room between the two.
    end: usize,
    innermost: Cell<Option<Addr>>,
}

impl NativeStack {
    pub(super) fn new(size: usize) -> io::Result<Self> {
        let stack = DefaultStack::new(2 * size + MARGIN)?;
        let limit = stack.base().get() - size;
        Ok(Self { limit, end: limit - size, stack: stack.into(), innermost: Cell::new(None) })
    }

    #[inline(always)]
    pub fn has_room_for_compiled_code(&self) -> bool {
        stack_pointer() >= self.limit
    }

    /// Runs `body` on this stack. Its argument says whether the host is calling from outside any guest code.
    #[inline(always)]
    pub fn enter(&self, body: &mut impl FnMut(bool)) {
        match self.stack.try_borrow_mut() {
            Ok(mut stack) => corosensei::on_stack(&mut *stack, move || body(true)),
            Err(_) => body(false),
        }
    }

    /// Runs `body` with these as the innermost frames. Whenever it may allocate, their roots must be right.
    #[inline(always)]
    pub unsafe fn with_frames<T>(&self, frames: &dyn Frames, body: impl FnOnce() -> T) -> T {
        struct Pop<'a>(&'a NativeStack, Option<Addr>);
        impl Drop for Pop<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.innermost.set(self.1);
            }
        }
        let segment = Segment { outer: self.innermost.get(), frames };
        let _pop = Pop(self, segment.outer);
        self.innermost.set(Some(Addr::of(&segment)));
        body()
    }

    /// Innermost first.
    fn try_for_frames(&self, mut each: impl FnMut(&dyn Frames) -> ControlFlow<()>) -> ControlFlow<()> {
        // SAFETY: a segment is in the list only while its call is under way, and that is outside this one.
        let follow = |address: Option<Addr>| address.map(|address| unsafe { address.get::<Segment>() });
        std::iter::successors(follow(self.innermost.get()), |segment| follow(segment.outer))
            .try_for_each(|segment| each(segment.frames))
    }

    pub fn for_frames(&self, mut each: impl FnMut(&dyn Frames)) {
        let _ = self.try_for_frames(|frames| {
            each(frames);
            ControlFlow::Continue(())
        });
    }
}

impl Runtime {
    /// Passes on each method that is running, as [`Frames::for_methods`] does.
    pub fn for_methods(&self, mut each: impl FnMut(&'static Method, Option<Pc>) -> ControlFlow<()>) {
        let _ = self.native_stack.try_for_frames(|frames| frames.for_methods(&mut each));
    }

    /// Before anything that nests on the native stack.
    #[inline(always)]
    pub fn check_stack(&self) -> Result<(), Trap> {
        if stack_pointer() < self.stop.limit() { self.check_limits() } else { Ok(()) }
    }

    #[cold]
    fn check_limits(&self) -> Result<(), Trap> {
        self.stop.check()?;
        if stack_pointer() < self.native_stack.end { Err(Trap::stack_overflow()) } else { Ok(()) }
    }

    /// After the guest has been unwound without running its handlers.
    pub fn reset(&self, trap: &Trap) {
        self.monitors.clear();
        if matches!(trap, Trap::Stopped) {
            self.stop_switch.withdraw();
        }
        self.stop.end_grace();
    }
}
