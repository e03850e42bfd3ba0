//! Making objects and arrays as the instructions do.

use super::{Handle, Room, Runtime, Scope, Trap};
use crate::class::{Class, FieldRef};

impl Runtime {
    /// A field that a class of the core library declares for the VM.
    pub fn core_field(&self, class: &str, name: &str) -> Result<FieldRef, Trap> {
        let field = self.linker.load(class)?.fields().find(|field| field.name == name);
        field.ok_or_else(|| Trap::raise("java/lang/NoSuchFieldError", name))
    }
}

impl Scope<'_> {
    pub fn new_object(&self, class: &Class) -> Result<Handle<'_>, Trap> {
        self.allocate(class, 0, Room::Usual)
    }

    pub fn new_array(&self, class: &Class, length: i32) -> Result<Handle<'_>, Trap> {
        self.allocate(class, checked_length(length)?, Room::Usual)
    }

    /// An array of objects, with what `element` gives for each index.
    pub fn new_references(
        &self,
        class: &Class,
        length: i32,
        mut element: impl for<'s> FnMut(&'s Scope<'s>, usize) -> Result<Handle<'s>, Trap>,
    ) -> Result<Handle<'_>, Trap> {
        let array = self.new_array(class, length)?;
        for index in 0..array.length() {
            let inner = self.scope();
            inner.set_element(array, index, Some(element(&inner, index)?))?;
        }
        Ok(array)
    }

    pub fn new_arrays(&self, class: &Class, lengths: &[i32]) -> Result<Handle<'_>, Trap> {
        lengths.iter().try_for_each(|&length| checked_length(length).map(drop))?;
        match class.component {
            Some(inner) if lengths.len() > 1 => self.new_references(class, lengths[0], |scope, _| {
                scope.stop.check()?;
                scope.new_arrays(inner, &lengths[1..])
            }),
            _ => self.new_array(class, lengths[0]),
        }
    }
}

pub(crate) fn checked_length(length: i32) -> Result<u32, Trap> {
    u32::try_from(length).map_err(|_| Trap::raise("java/lang/NegativeArraySizeException", length.to_string()))
}
