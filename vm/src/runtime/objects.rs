//! Making, reading and writing objects from safe code. Each write is checked against its declaration.
#![expect(unsafe_code)]

use super::{Handle, Primitive, Runtime, Scope, Trap, Value, misuse};
use crate::{
    class::{Class, FieldRef},
    heap::{
        Ref, Static, Storage,
        object::{ELEMENTS, FIELDS, HASH, LENGTH, array_size},
    },
    memory::Addr,
};

const MIRROR: &str = "java/lang/Class";

/// How much of the heap an allocation may use.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Room {
    Usual,
    /// A little past the limit, for exceptions and for what compiled code has done without.
    Reserve,
}

impl Runtime {
    pub fn collect(&self) {
        // SAFETY: these are all the roots, and no safe code holds a raw reference or borrows elements here.
        unsafe { self.heap.collect(&|each| self.for_roots(each)) }
    }

    /// The same on every run, so that a guest is deterministic. The reference must point to an object.
    pub unsafe fn identity_hash(&self, object: Ref) -> i32 {
        // SAFETY: every object has the word.
        let hash = unsafe { &mut object.at(HASH).slice::<i32>(1)[0] };
        while *hash == 0 {
            // Marsaglia's xorshift.
            let mut state = self.hash_state.get();
            state ^= state << 13;
            state ^= state >> 17;
            state ^= state << 5;
            self.hash_state.set(state);
            *hash = (state >> 1) as i32;
        }
        *hash
    }

    /// Lets reflection write a field, which compiled code may have taken to be constant.
    pub fn open_field(&self, field: FieldRef) -> Result<(), Trap> {
        if field.is_final() && field.is_static() {
            return Err(Trap::raise("java/lang/UnsupportedOperationException", format!("{field} is a constant")));
        }
        if field.finality.open() {
            self.engine().discard_code();
        }
        Ok(())
    }

    /// `Object.clone`, unless that would throw or collect. The reference must point to an object.
    #[cfg(feature = "jit")]
    pub unsafe fn try_clone(&self, original: Ref) -> Option<Ref> {
        // SAFETY: the copy gets its header and all its fields at once. It is young, and so needs no barrier.
        unsafe {
            let class = self.linker.classes.of(original);
            let size = class.shape.size_of(original);
            let may_copy =
                class.component.is_some() || self.linker.classes.is_subtype(class, self.linker.known().cloneable);
            let copy = (may_copy && size < crate::heap::LARGE).then(|| self.heap.bump(size))??;
            copy.copy_words_from(original.at(0), size);
            copy.plus(HASH).write(0u32);
            Some(copy.into())
        }
    }

    /// A new array, unless that would throw or collect.
    #[cfg(feature = "jit")]
    pub fn try_new_array(&self, class: &Class, length: i32) -> Option<Ref> {
        let size = array_size(class.shape.elements?, length.try_into().ok()?);
        // SAFETY: the array is cleared, and gets its header.
        unsafe {
            let array = (size < crate::heap::LARGE).then(|| self.heap.bump(size))??;
            array.fill(0, size);
            array.write(class.id);
            array.plus(LENGTH).write(length);
            Some(array.into())
        }
    }

    /// The class that a `java.lang.Class` stands for. The reference must point to one.
    #[inline]
    pub unsafe fn mirrored(&self, mirror: Ref) -> &'static Class {
        let field = self.mirror_field.get().expect("only the runtime makes class objects");
        // SAFETY: the object has the field.
        self.linker.classes.at_index(unsafe { mirror.at(field.offset).read::<u32>() } as usize)
    }
}

impl Scope<'_> {
    /// An object whose fields or elements are all zero.
    pub fn allocate(&self, class: &Class, length: u32, room: Room) -> Result<Handle<'_>, Trap> {
        let size = class.shape.elements.map_or(class.shape.size, |elements| array_size(elements, length as usize));
        // SAFETY: as for `collect`. The object has its header before anything else can happen.
        unsafe {
            let roots = |each: &mut dyn FnMut(Addr)| self.for_roots(each);
            let address = self.heap.allocate(size, room == Room::Reserve, &roots).ok_or(Trap::OutOfMemory)?;
            address.write(class.id);
            if class.shape.elements.is_some() {
                address.plus(LENGTH).write(length);
            }
            self.hold(address.into()).ok_or(Trap::OutOfMemory)
        }
    }

    /// A primitive array or a string, with a copy of `elements`.
    pub fn new_filled<T: Primitive>(&self, class: &Class, elements: &[T], room: Room) -> Result<Handle<'_>, Trap> {
        let array = self.allocate(class, checked_size(elements.len())?, room)?;
        // SAFETY: nothing else knows the array.
        unsafe { array.elements_mut() }.copy_from_slice(elements);
        Ok(array)
    }

    pub fn new_string(&self, text: &str) -> Result<Handle<'_>, Trap> {
        let length = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
        let string = self.allocate(self.linker.known().string, checked_size(length)?, Room::Usual)?;
        // SAFETY: nothing else knows the string.
        let places = unsafe { string.elements_mut::<u16>() }.iter_mut();
        if length == text.len() {
            places.zip(text.bytes()).for_each(|(place, byte)| *place = byte.into());
        } else {
            places.zip(text.encode_utf16()).for_each(|(place, unit)| *place = unit);
        }
        Ok(string)
    }

    /// `Object.clone`.
    pub fn copy_of(&self, original: Handle<'_>) -> Result<Handle<'_>, Trap> {
        let class = original.class();
        if class.component.is_none() && !self.is_instance(original, self.linker.known().cloneable) {
            return Err(Trap::raise("java/lang/CloneNotSupportedException", class.to_string()));
        }
        let copy = self.allocate(class, original.length() as u32, Room::Usual)?;
        // SAFETY: the two have one class and one size.
        unsafe {
            let size = class.shape.size_of(copy.raw());
            copy.raw().at(FIELDS).copy_from(original.raw().at(FIELDS), size - FIELDS);
            self.heap.mark_cards(copy.raw().at(0), size);
        }
        Ok(copy)
    }

    pub fn hash_of(&self, object: Handle<'_>) -> i32 {
        // SAFETY: a handle is up to date.
        unsafe { self.identity_hash(object.raw()) }
    }

    /// `object` is `None` for a static field.
    #[inline]
    fn place(&self, object: Option<Handle<'_>>, field: FieldRef) -> Result<Addr, Trap> {
        match (object, field.slot) {
            (_, Some(slot)) => Ok(slot.address()),
            (Some(object), None) if self.is_instance(object, field.owner()) => Ok(object.raw().at(field.offset)),
            _ => misuse(format!("a {} does not have {field}", Value::Reference(object))),
        }
    }

    #[inline]
    pub fn get(&self, object: Option<Handle<'_>>, field: FieldRef) -> Result<Value<'_>, Trap> {
        let place = self.place(object, field)?;
        // SAFETY: the place is the field's, and nothing has moved.
        Ok(unsafe { self.value(Some(field.storage), field.storage.load(place)) })
    }

    #[inline]
    pub fn set(&self, object: Option<Handle<'_>>, field: FieldRef, value: Value<'_>) -> Result<(), Trap> {
        if !self.accepts(self.declared(&field.descriptor)?, value) {
            return misuse(format!("{field} cannot hold a {value}"));
        }
        let place = self.place(object, field)?;
        // SAFETY: the place is the field's, and the value is of its type.
        unsafe {
            match field.storage {
                Storage::Reference if !field.is_static() => self.heap.store(place, Ref(value.word())),
                storage => storage.store(place, value.word()),
            }
        }
        Ok(())
    }

    pub fn get_static(&self, slot: Static) -> Value<'_> {
        // SAFETY: this is the guest's thread, and a reference there is a root.
        unsafe { self.value(Some(slot.storage()), slot.load()) }
    }

    fn element_place(array: Handle<'_>, index: usize) -> Result<Addr, Trap> {
        if array.class().shape.elements != Some(Storage::Reference) {
            return misuse(format!("a {} is not an array of objects", Value::from(array)));
        }
        if index >= array.length() {
            return misuse(format!("index {index} is out of bounds for length {}", array.length()));
        }
        Ok(array.raw().at(ELEMENTS + index * Storage::Reference.size()))
    }

    /// Of an array of objects.
    pub fn element(&self, array: Handle<'_>, index: usize) -> Result<Option<Handle<'_>>, Trap> {
        let place = Self::element_place(array, index)?;
        // SAFETY: the place is an element, and nothing has moved.
        Ok(unsafe { self.hold(place.read()) })
    }

    pub fn set_element(&self, array: Handle<'_>, index: usize, value: Option<Handle<'_>>) -> Result<(), Trap> {
        let place = Self::element_place(array, index)?;
        if let Some((value, component)) = value.zip(array.class().component)
            && !self.is_instance(value, component)
        {
            return Err(Trap::raise("java/lang/ArrayStoreException", value.class().to_string()));
        }
        // SAFETY: the place is an element, and the value is of its type.
        unsafe { self.heap.store(place, value.map_or(Ref::NULL, Handle::raw)) };
        Ok(())
    }

    /// The object in the root of a constant, which `make` fills the first time.
    fn constant<'s>(
        &'s self,
        root: Static,
        make: impl FnOnce() -> Result<Handle<'s>, Trap>,
    ) -> Result<Handle<'s>, Trap> {
        if let Some(known) = self.get_static(root).object() {
            return Ok(known);
        }
        let object = make()?;
        // SAFETY: each caller makes an object of its root's class.
        unsafe { root.store(object.raw().0) };
        Ok(object)
    }

    /// The literal with this text. It is interned, and is never collected.
    pub fn string_constant(&self, text: &[u16]) -> Result<Handle<'_>, Trap> {
        self.constant(self.linker.interned_slot(text)?, || {
            self.intern(self.new_filled(self.linker.known().string, text, Room::Usual)?)
        })
    }

    /// `String.intern`.
    pub fn intern<'s>(&'s self, string: Handle<'s>) -> Result<Handle<'s>, Trap> {
        assert!(string.class() == self.linker.known().string);
        // SAFETY: it is a string, and so is the result, which is held at once.
        unsafe { self.hold(self.heap.intern(string.raw())) }.ok_or_else(Trap::null_pointer)
    }

    /// The `java.lang.Class` of a class.
    pub fn mirror(&self, class: &Class) -> Result<Handle<'_>, Trap> {
        self.constant(class.mirror, || {
            let field = self.mirror_field.get().copied().map_or_else(|| self.core_field(MIRROR, "index"), Ok)?;
            let mirror = self.new_object(self.mirror_field.get_or_init(|| field).owner())?;
            self.set(Some(mirror), field, (class.index as i32).into())?;
            Ok(mirror)
        })
    }

    /// The class that the object stands for, if it is a `java.lang.Class`.
    pub fn class_behind(&self, mirror: Handle<'_>) -> Option<&'static Class> {
        // SAFETY: it is a class object.
        (mirror.class() == self.mirror_field.get()?.owner()).then(|| unsafe { self.mirrored(mirror.raw()) })
    }
}

fn checked_size(length: usize) -> Result<u32, Trap> {
    i32::try_from(length).map(|length| length as u32).map_err(|_| Trap::OutOfMemory)
}
