//! Exceptions, and the other ways in which guest code ends abruptly.

use std::{any::Any, ops::ControlFlow};

use super::Machine;
use crate::{
    heap::Ref,
    ir::Pc,
    link::{Class, Method},
};

pub(crate) const THROWABLE: &str = "java/lang/Throwable";
/// The most frames in a stack trace, as on HotSpot.
const MAX_TRACE: usize = 1024;

pub(crate) enum Trap {
    /// An exception that has yet to be made: its class and its message.
    Raise(Box<(String, Option<String>)>),
    /// The heap is full.
    OutOfMemory,
    /// The exception in [`Machine::exception`].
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
    pub fn null_pointer() -> Self {
        Self::Raise(Box::new(("java/lang/NullPointerException".into(), None)))
    }

    #[cold]
    pub fn stack_overflow() -> Self {
        Self::Raise(Box::new(("java/lang/StackOverflowError".into(), None)))
    }
}

impl Machine {
    pub fn throw(&self, exception: Ref) -> Trap {
        self.exception.set(exception);
        Trap::Thrown
    }

    /// Makes the exception that a trap stands for, with the stack as it is now.
    pub fn materialize(&self, trap: Trap) -> Trap {
        let made = match &trap {
            Trap::Raise(raise) => self.new_exception(&raise.0, raise.1.as_deref()),
            Trap::OutOfMemory => self
                .new_exception("java/lang/OutOfMemoryError", Some("Java heap space"))
                .inspect(|&error| self.last_resort.set(error)),
            _ => return trap,
        };
        match made {
            Ok(exception) => self.throw(exception),
            Err(Trap::OutOfMemory) if !self.last_resort.get().is_null() => self.throw(self.last_resort.get()),
            Err(Trap::OutOfMemory) if !matches!(trap, Trap::OutOfMemory) => self.materialize(Trap::OutOfMemory),
            // No guest handler can see it, and the host gets it as it is.
            Err(_) => trap,
        }
    }

    /// No guest code runs for this, so it works however full the stack is.
    pub(super) fn new_exception(&self, class: &str, message: Option<&str>) -> Result<Ref, Trap> {
        let class = self.load(class)?;
        if !class.extends(self.load(THROWABLE)?) || !class.is_instantiable() {
            return Err(Trap::raise("java/lang/InstantiationError", class.to_string()));
        }
        let mut exception = self.allocate(class, 0, true)?;
        let trace = self.keeping(&mut exception, || self.backtrace(None))?;
        self.heap.store(self.field_of(exception, THROWABLE, "backtrace")?, trace);
        if let Some(message) = message {
            let units: Vec<_> = message.encode_utf16().collect();
            let text = self.keeping(&mut exception, || self.allocate(self.known().string, units.len(), true))?;
            text.elements_mut().copy_from_slice(&units);
            self.heap.store(self.field_of(exception, THROWABLE, "detailMessage")?, text);
        }
        Ok(exception)
    }

    /// Pairs of a method's id and a line. It leaves out generated code, and the making of an exception of `class`.
    pub(super) fn backtrace(&self, class: Option<&'static Class>) -> Result<Ref, Trap> {
        let mut pairs = Vec::with_capacity(64);
        self.for_activations(|method, pc| {
            let is_making = pairs.is_empty()
                && class.is_some_and(|class| class.extends(method.owner))
                && matches!(method.name.as_str(), "<init>" | "fillInStackTrace" | "capture");
            if method.owner.host.is_none() && !is_making {
                let line = pc.map(|pc| i32::from(method.code().places[pc as usize].line)).filter(|&line| line != 0);
                pairs.extend([method.id as i32, line.unwrap_or(-1)]);
            }
            if pairs.len() < 2 * MAX_TRACE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let array = self.allocate(self.load("[I")?, pairs.len(), true)?;
        array.elements_mut().copy_from_slice(&pairs);
        Ok(array)
    }

    /// The handler at an instruction for the current exception.
    pub fn find_handler(&self, method: &Method, pc: Pc) -> Option<Pc> {
        let thrown = self.class_of(self.exception.get());
        // A class that is not loaded has no instances.
        let catches = |name: &str| self.linker.loaded(name).is_some_and(|class| self.is_subtype(thrown, class));
        let handler = method.code().catches_at(pc).iter().find(|catch| catch.class.as_deref().is_none_or(catches));
        handler.inspect(|catch| catch.has_run.set(true)).map(|catch| catch.target)
    }
}
