//! Exceptions, and the other ways in which guest code ends abruptly.
#![expect(unsafe_code)]

use std::{any::Any, ops::ControlFlow};

use super::{Handle, Room, Runtime, Scope, null_message::NULL_POINTER};
use crate::{class::Class, heap::Ref, link::LinkError};

pub(crate) const THROWABLE: &str = "java/lang/Throwable";
/// The most frames in a stack trace, as on HotSpot.
const MAX_TRACE: usize = 1024;

pub(crate) enum Trap {
    /// An exception that has yet to be made: its class and its message.
    Raise(Box<(String, Option<String>)>),
    /// The heap is full.
    OutOfMemory,
    /// The host has asked for something impossible. If that reaches the guest, it is a `RuntimeException`.
    Misuse(Box<Box<str>>),
    /// The exception that the runtime holds.
    Thrown,
    /// The host stopped the guest. No handler runs for this or the following.
    Stopped,
    /// `System.exit`.
    Exit(i32),
    /// A native method of the host panicked.
    Panic(Box<Box<dyn Any + Send>>),
}

impl Trap {
    #[cold]
    pub fn raise(class: &str, message: impl Into<String>) -> Self {
        Self::Raise(Box::new((class.into(), Some(message.into()))))
    }

    #[cold]
    pub fn stack_overflow() -> Self {
        Self::Raise(Box::new(("java/lang/StackOverflowError".into(), None)))
    }
}

impl From<LinkError> for Trap {
    #[cold]
    fn from(error: LinkError) -> Self {
        Self::raise(error.class, error.message)
    }
}

#[cold]
pub(crate) fn misuse<T>(message: impl Into<Box<str>>) -> Result<T, Trap> {
    Err(Trap::Misuse(Box::new(message.into())))
}

impl Runtime {
    /// The reference must point to a `Throwable`.
    pub unsafe fn throw_raw(&self, exception: Ref) -> Trap {
        self.exception.set(exception);
        Trap::Thrown
    }

    pub fn is_throwable(&self, class: &'static Class) -> bool {
        self.linker.load(THROWABLE).is_ok_and(|throwable| self.linker.classes.is_subtype(class, throwable))
    }

    pub fn throw(&self, exception: Handle<'_>) -> Trap {
        assert!(self.is_throwable(exception.class()));
        // SAFETY: as has just been checked.
        unsafe { self.throw_raw(exception.raw()) }
    }

    /// The class of the exception of [`Trap::Thrown`].
    pub fn thrown_class(&self) -> Option<&'static Class> {
        // SAFETY: it is a root, and is not null.
        (!self.exception.get().is_null()).then(|| unsafe { self.linker.classes.of(self.exception.get()) })
    }

    /// Ends the throwing. The reference lasts until the next allocation.
    pub fn catch_raw(&self) -> Ref {
        self.exception.take()
    }

    /// Makes the exception that a trap stands for, with the stack as it is now.
    pub fn materialize(&self, trap: Trap) -> Trap {
        let scope = self.scope();
        let made = match &trap {
            Trap::Raise(raise) => scope.new_exception(&raise.0, raise.1.as_deref()),
            Trap::Misuse(message) => scope.new_exception("java/lang/RuntimeException", Some(message)),
            Trap::OutOfMemory => scope
                .new_exception("java/lang/OutOfMemoryError", Some("Java heap space"))
                .inspect(|error| self.last_resort.set(error.raw())),
            _ => return trap,
        };
        match made {
            Ok(exception) => self.throw(exception),
            // SAFETY: it is a root, and holds an error.
            Err(Trap::OutOfMemory) if !self.last_resort.get().is_null() => unsafe {
                self.throw_raw(self.last_resort.get())
            },
            Err(Trap::OutOfMemory) if !matches!(trap, Trap::OutOfMemory) => self.materialize(Trap::OutOfMemory),
            // No guest handler can see it, and the host gets it as it is.
            Err(_) => trap,
        }
    }
}

impl Scope<'_> {
    /// Ends the throwing, and gives the exception of [`Trap::Thrown`].
    pub fn take_exception(&self) -> Option<Handle<'_>> {
        // SAFETY: it was a root until now.
        unsafe { self.hold(self.catch_raw()) }
    }

    /// No guest code runs for this, so it works however full the stack is.
    pub(super) fn new_exception(&self, class: &str, message: Option<&str>) -> Result<Handle<'_>, Trap> {
        let class = self.linker.load(class)?;
        if !self.is_throwable(class) || !class.is_instantiable() {
            return Err(Trap::raise("java/lang/InstantiationError", class.to_string()));
        }
        let exception = self.allocate(class, 0, Room::Reserve)?;
        self.set(Some(exception), self.core_field(THROWABLE, "backtrace")?, self.backtrace(None)?.into())?;
        if let Some(message) = message {
            let units: Vec<_> = message.encode_utf16().collect();
            let text = self.new_filled(self.linker.known().string, &units, Room::Reserve)?;
            self.set(Some(exception), self.core_field(THROWABLE, "detailMessage")?, text.into())?;
        } else if class.name == NULL_POINTER {
            self.note_null_instruction(exception)?;
        }
        Ok(exception)
    }

    /// Pairs of a method's id and a line. It leaves out generated code, and the making of an exception of `class`.
    pub fn backtrace(&self, class: Option<&'static Class>) -> Result<Handle<'_>, Trap> {
        let mut pairs = Vec::with_capacity(64);
        self.for_methods(|method, pc| {
            let is_making = pairs.is_empty()
                && class.is_some_and(|class| class.extends(method.owner))
                && matches!(method.name.as_str(), "<init>" | "fillInStackTrace" | "capture");
            if method.owner.host.is_none() && !is_making {
                let line = pc.zip(self.linker.translated(method)).map(|(pc, code)| code.places[pc as usize].line);
                pairs.extend([method.id.0 as i32, line.filter(|&line| line != 0).map_or(-1, i32::from)]);
            }
            if pairs.len() < 2 * MAX_TRACE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        self.new_filled(self.linker.load("[I")?, &pairs, Room::Reserve)
    }
}
