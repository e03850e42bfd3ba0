//! What a leaf native method can do.
#![expect(unsafe_code)]

use std::{
    any::{Any, TypeId},
    borrow::Cow,
    cell::{RefCell, UnsafeCell},
    io::{Read, Write},
};

use rustc_hash::FxHashMap;

use super::{Call, Clock, Files, Outcome, Primitive, Room, StopSignal, Trap, Value};

/// What the host keeps for its native methods: one value of each type.
pub(crate) type States = FxHashMap<TypeId, Box<dyn Any + Send>>;

/// All of the outside world that a guest can reach, apart from its class path.
pub(crate) struct Host {
    pub stdin: RefCell<Box<dyn Read + Send>>,
    pub stdout: RefCell<Box<dyn Write + Send>>,
    pub stderr: RefCell<Box<dyn Write + Send>>,
    pub files: RefCell<Files>,
    pub properties: FxHashMap<String, String>,
    pub clock: Clock,
    pub has_assertions: bool,
    /// Only the API uses them, under the borrow of its guest.
    pub states: UnsafeCell<States>,
    /// Where the guest's random numbers start. It never changes, so the replays of a snapshot agree.
    pub seed: u64,
}

/// A [`Call`] that can borrow the heap. Whatever allocates or writes takes `&mut self`, which ends those borrows.
pub(crate) struct Env<'s>(pub(super) &'s Call<'s>);

impl<'s> Env<'s> {
    pub(super) fn new(call: &'s Call<'s>) -> Self {
        Self(call)
    }

    pub fn host(&self) -> &'s Host {
        &self.0.scope.host
    }

    pub fn stop(&self) -> &'s StopSignal {
        &self.0.scope.stop
    }

    pub fn int(&self, index: usize) -> i32 {
        self.0.get(index)
    }

    pub fn long(&self, index: usize) -> i64 {
        self.0.get(index)
    }

    pub fn float(&self, index: usize) -> f32 {
        self.0.get(index)
    }

    pub fn double(&self, index: usize) -> f64 {
        self.0.get(index)
    }

    /// A `String` or a `char[]`.
    pub fn string(&self, index: usize) -> Result<&[u16], Trap> {
        self.array(index)
    }

    pub fn array<T: Primitive>(&self, index: usize) -> Result<&[T], Trap> {
        // SAFETY: the borrow of `self` keeps out all that could move or change them.
        Ok(unsafe { self.0.object(index)?.elements() })
    }

    pub fn array_mut<T: Primitive>(&mut self, index: usize) -> Result<&mut [T], Trap> {
        // SAFETY: as above, and it keeps out every other borrow too.
        Ok(unsafe { self.0.object(index)?.elements_mut() })
    }

    /// A file on the class path that fits in an array, after so many others of its name. The error names the file.
    pub fn resource(&self, name: &str, skipped: usize) -> Result<Option<Cow<'s, [u8]>>, String> {
        self.0.scope.linker.read(name, self.0.scope.heap.limit.min(i32::MAX as usize) as u64).nth(skipped).transpose()
    }

    pub fn done(&self) -> Outcome<'s> {
        Ok(Value::Void)
    }

    pub fn give(&self, value: impl Primitive) -> Outcome<'s> {
        Ok(value.into())
    }

    pub fn give_null(&self) -> Outcome<'s> {
        Ok(Value::NULL)
    }

    pub fn give_string(&mut self, text: &str) -> Outcome<'s> {
        Ok(self.0.scope.new_string(text)?.into())
    }

    pub fn give_utf16(&mut self, units: &[u16]) -> Outcome<'s> {
        let scope = self.0.scope;
        Ok(scope.new_filled(scope.linker.known().string, units, Room::Usual)?.into())
    }

    pub fn give_array<T: Primitive>(&mut self, elements: &[T]) -> Outcome<'s> {
        let scope = self.0.scope;
        Ok(scope.new_filled(scope.linker.load(T::ARRAY)?, elements, Room::Usual)?.into())
    }

    pub fn throw(&self, class: &str, message: &str) -> Outcome<'s> {
        Err(Trap::raise(class, message))
    }
}
