//! Making objects, arrays, strings and class objects from Rust.

use classfile::Constant;

use super::{Machine, Trap};
use crate::{
    heap::{
        Ref, Storage,
        object::{ELEMENTS, HASH, LENGTH, array_size},
    },
    link::Class,
    memory::Addr,
};

impl Machine {
    /// `reserve` is for exceptions, which may pass the heap's limit by a little.
    pub fn allocate(&self, class: &Class, length: usize, reserve: bool) -> Result<Ref, Trap> {
        let size = class.shape.elements.map_or(class.shape.size, |elements| array_size(elements, length));
        let address = self.heap.allocate(size, reserve, &|each| self.for_roots(each)).ok_or(Trap::OutOfMemory)?;
        address.write(class.id);
        if class.shape.elements.is_some() {
            address.plus(LENGTH).write(length as u32);
        }
        Ok(address.into())
    }

    pub fn collect(&self) {
        self.heap.collect(&|each| self.for_roots(each));
    }

    pub fn new_object(&self, class: &Class) -> Result<Ref, Trap> {
        self.allocate(class, 0, false)
    }

    pub fn new_array(&self, class: &Class, length: i32) -> Result<Ref, Trap> {
        self.allocate(class, checked_length(length)?, false)
    }

    /// An array of `class`, a primitive array or string class, with a copy of `elements`.
    pub fn new_filled<T: Copy>(&self, class: &Class, elements: &[T]) -> Result<Ref, Trap> {
        let array = self.new_array(class, elements.len().try_into().map_err(|_| Trap::OutOfMemory)?)?;
        array.elements_mut().copy_from_slice(elements);
        Ok(array)
    }

    /// An array of references, with what `element` gives for each index. It may allocate.
    pub fn new_references(
        &self,
        class: &Class,
        length: i32,
        mut element: impl FnMut(usize) -> Result<Ref, Trap>,
    ) -> Result<Ref, Trap> {
        let mut array = self.new_array(class, length)?;
        for index in 0..array.length() {
            let value = self.keeping(&mut array, || element(index))?;
            self.heap.store(array.at(ELEMENTS + index * Storage::Reference.size()), value);
        }
        Ok(array)
    }

    pub fn new_arrays(&self, class: &Class, lengths: &[i32]) -> Result<Ref, Trap> {
        lengths.iter().try_for_each(|&length| checked_length(length).map(drop))?;
        match class.component {
            Some(inner) if lengths.len() > 1 => self.new_references(class, lengths[0], |_| {
                self.check_stop().and_then(|()| self.new_arrays(inner, &lengths[1..]))
            }),
            _ => self.new_array(class, lengths[0]),
        }
    }

    pub fn new_string(&self, text: &str) -> Result<Ref, Trap> {
        let length = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        let string = self.new_array(self.known().string, length.try_into().map_err(|_| Trap::OutOfMemory)?)?;
        string.elements_mut().iter_mut().zip(text.encode_utf16()).for_each(|(place, unit)| *place = unit);
        Ok(string)
    }

    /// Keeps `object` alive and up to date while `body` runs.
    pub fn keeping<T>(&self, object: &mut Ref, body: impl FnOnce() -> T) -> T {
        self.temporaries.borrow_mut().push(*object);
        let result = body();
        *object = self.temporaries.borrow_mut().pop().unwrap_or_default();
        result
    }

    /// The root of the interned string with this text. It is null until someone fills it.
    pub fn interned_slot(&self, text: &[u16]) -> Result<Addr, Trap> {
        if let Some(&slot) = self.interned.borrow().get(text) {
            return Ok(slot);
        }
        let slot = self.new_static(Storage::Reference)?;
        self.interned.borrow_mut().insert(text.into(), slot);
        Ok(slot)
    }

    /// Makes the object of a string or class constant, unless its root has it already.
    pub fn fill_constant(&self, constant: &Constant, slot: Addr) -> Result<(), Trap> {
        match constant {
            _ if !slot.read::<Ref>().is_null() => {}
            Constant::String(text) => slot.write(self.new_filled(self.known().string, &text.to_utf16())?),
            Constant::Class(name) => _ = self.mirror(self.load(name)?)?,
            _ => {}
        }
        Ok(())
    }

    /// The `java.lang.Class` of a class.
    pub fn mirror(&self, class: &Class) -> Result<Ref, Trap> {
        if class.mirror.read::<Ref>().is_null() {
            let mirror = self.new_object(self.load("java/lang/Class")?)?;
            let id = self.field_of(mirror, "java/lang/Class", "id")?;
            id.write(class.id);
            self.known().mirror_id.set(id.0 - mirror.at(0).0);
            class.mirror.write(mirror);
        }
        Ok(class.mirror.read())
    }

    pub fn mirrored(&self, mirror: Ref) -> &'static Class {
        self.class_by_id(mirror.at(self.known().mirror_id.get()).read())
    }

    /// A field that a class of the core library declares for the VM.
    pub fn field_of(&self, object: Ref, class: &str, name: &str) -> Result<Addr, Trap> {
        let field = self.load(class)?.fields.iter().find(|field| field.name == name);
        field.map(|field| object.at(field.place)).ok_or_else(|| Trap::raise("java/lang/NoSuchFieldError", name))
    }

    /// The same on every run, so that a guest is deterministic.
    pub fn identity_hash(&self, object: Ref) -> u32 {
        while object.at(HASH).read::<u32>() == 0 {
            // Marsaglia's xorshift.
            let mut state = self.hash_state.get();
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            self.hash_state.set(state);
            object.at(HASH).write(state >> 1);
        }
        object.at(HASH).read()
    }
}

fn checked_length(length: i32) -> Result<usize, Trap> {
    usize::try_from(length).map_err(|_| Trap::raise("java/lang/NegativeArraySizeException", length.to_string()))
}
