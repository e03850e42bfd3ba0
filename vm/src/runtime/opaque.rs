//! Rust values in the heap, for native methods that have state. They are collected, and snapshots have them.
//!
//! An `Opaque` object is an array of words that no instruction can reach: a type's id, and then a value of that type.
#![expect(unsafe_code)]

use std::any::TypeId;

use super::{Env, Outcome, Primitive, Room, Trap, misuse};
use crate::{class::OPAQUE, heap::object::ELEMENTS, memory::Addr};

/// A type whose values own nothing and point to nothing, so that a copy of their bytes is a value of its own.
///
/// # Safety
///
/// It must be so.
pub(crate) unsafe trait Plain: 'static {}

/// Room for an inflater and its window.
pub(crate) struct Inflation<Rest: Copy> {
    pub decoder: miniz_oxide::inflate::core::DecompressorOxide,
    pub rest: Rest,
}

// SAFETY: the decoder is numbers and arrays of them. Its crate is built without an allocator.
unsafe impl<Rest: Copy + 'static> Plain for Inflation<Rest> {}

const VALUE: usize = ELEMENTS + size_of::<TypeId>();

impl<'s> Env<'s> {
    pub fn give_opaque<T: Plain>(&mut self, value: T) -> Outcome<'s> {
        const { assert!(align_of::<T>() <= 8 && align_of::<TypeId>() <= 8 && !std::mem::needs_drop::<T>()) };
        let (scope, words) = (self.0.scope, (size_of::<TypeId>() + size_of::<T>()).div_ceil(8));
        let object = scope.allocate(scope.linker.load(OPAQUE)?, words as u32, Room::Usual)?;
        // SAFETY: the object has room for both, and nothing else knows it.
        unsafe {
            pointer::<TypeId>(object.raw().at(ELEMENTS)).write(TypeId::of::<T>());
            pointer::<T>(object.raw().at(VALUE)).write(value);
        }
        Ok(object.into())
    }

    pub fn opaque<T: Plain>(&mut self, index: usize) -> Result<&mut T, Trap> {
        // SAFETY: the borrow of `self` keeps out all that could move it, and every other borrow.
        Ok(unsafe { &mut *self.find_opaque(index)? })
    }

    /// The value together with a primitive array.
    pub fn opaque_with<T: Plain, E: Primitive>(
        &mut self,
        index: usize,
        array: usize,
    ) -> Result<(&mut T, &mut [E]), Trap> {
        let array = self.0.object(array)?;
        assert!(array.class().component.is_some());
        // SAFETY: as above, and an array is another object.
        Ok(unsafe { (&mut *self.find_opaque(index)?, array.elements_mut()) })
    }

    fn find_opaque<T: Plain>(&self, index: usize) -> Result<*mut T, Trap> {
        let object = self.0.object(index)?;
        // SAFETY: it is asked only of an `Opaque`, and only `give_opaque` makes those.
        let type_id = || unsafe { *pointer::<TypeId>(object.raw().at(ELEMENTS)) };
        if object.class().name == OPAQUE && type_id() == TypeId::of::<T>() {
            Ok(pointer(object.raw().at(VALUE)))
        } else {
            misuse("the state belongs to another native method")
        }
    }
}

fn pointer<T>(address: Addr) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address.0)
}
