//! `System.arraycopy`.
#![expect(unsafe_code)]

use classfile::descriptor::type_name;

use super::{Handle, Runtime, Scope, Trap};
use crate::{
    class::Class,
    heap::{Ref, Storage, object::ELEMENTS},
};

/// Copies between two arrays that hold `storage`, if the ranges are within them. It has no barrier.
#[inline(always)]
unsafe fn copy_elements(storage: Storage, source: Ref, from: i32, target: Ref, to: i32, count: i32) -> bool {
    // SAFETY: both are arrays.
    let within = |array: Ref, start: i32| start >= 0 && start as usize + count as usize <= unsafe { array.length() };
    let fits = count >= 0 && within(source, from) && within(target, to);
    if fits {
        let place = |array: Ref, index: i32| array.at(ELEMENTS + index as usize * storage.size());
        // SAFETY: both ranges are within their arrays.
        unsafe { place(target, to).copy_from(place(source, from), count as usize * storage.size()) };
    }
    fits
}

impl Runtime {
    /// Does the copy if nothing about it can fail. Each reference must be null, or point to an object.
    #[inline]
    pub unsafe fn try_array_copy(&self, source: Ref, from: i32, target: Ref, to: i32, count: i32) -> bool {
        if source.is_null() || target.is_null() {
            return false;
        }
        let classes = &self.linker.classes;
        // SAFETY: both are objects, and elements are copied only into an array that can hold them.
        unsafe {
            let (class, wanted) = (classes.of(source), classes.of(target));
            let are_arrays = class.component.is_some() && wanted.component.is_some();
            let Some(storage) = class.shape.elements.filter(|_| are_arrays) else { return false };
            let done =
                (class == wanted || classes.is_subtype(class, wanted) || self.all_fit(source, from, count, wanted))
                    && copy_elements(storage, source, from, target, to, count);
            if done && storage == Storage::Reference {
                self.heap.mark_cards(target.at(ELEMENTS + to as usize * 8), count as usize * 8);
            }
            done
        }
    }

    /// Whether a range of an array has only references that an array of this class can hold, as in `toArray`.
    unsafe fn all_fit(&self, source: Ref, from: i32, count: i32, wanted: &Class) -> bool {
        let classes = &self.linker.classes;
        // SAFETY: the source is an object, and its elements are read only if they are references.
        unsafe {
            let are_references =
                [classes.of(source), wanted].map(|class| class.shape.elements) == [Some(Storage::Reference); 2];
            let Some(component) = wanted.component.filter(|_| are_references) else { return false };
            let elements = source.elements::<Ref>().get(from as usize..).and_then(|rest| rest.get(..count as usize));
            let fits = |element: &Ref| element.is_null() || classes.is_subtype(classes.of(*element), component);
            elements.is_some_and(|elements| elements.iter().all(fits))
        }
    }
}

impl Scope<'_> {
    /// Between strings and arrays of `char`.
    pub fn copy_chars(&self, source: Handle, from: i32, target: Handle, to: i32, count: i32) -> Result<(), Trap> {
        assert!([source, target].iter().all(|array| array.class().shape.elements == Some(Storage::Char)));
        // SAFETY: both hold `char`s.
        if unsafe { copy_elements(Storage::Char, source.raw(), from, target.raw(), to, count) } {
            return Ok(());
        }
        Err(Trap::raise("java/lang/ArrayIndexOutOfBoundsException", "the range is out of bounds"))
    }

    pub fn array_copy(&self, source: Handle, from: i32, target: Handle, to: i32, count: i32) -> Result<(), Trap> {
        // SAFETY: handles are up to date.
        if unsafe { self.try_array_copy(source.raw(), from, target.raw(), to, count) } {
            return Ok(());
        }
        let mismatch =
            |message: String| Err(Trap::raise("java/lang/ArrayStoreException", format!("arraycopy: {message}")));
        let (class, wanted) = (source.class(), target.class());
        let (Some(given), Some(needed)) = (class.component, wanted.component) else {
            let (role, class) = if class.component.is_none() { ("source", class) } else { ("destination", wanted) };
            return mismatch(format!("{role} type {class} is not an array"));
        };
        if (given.is_primitive() || needed.is_primitive()) && given != needed {
            return mismatch(format!(
                "type mismatch: can not copy {}[] into {}[]",
                element_name(given),
                element_name(needed)
            ));
        }
        let ends = [("source", source, from), ("destination", target, to)];
        let describe = |array: Handle| format!("{}[{}]", element_name(given), array.length());
        let negative = ends
            .iter()
            .find(|end| end.2 < 0)
            .map(|&(role, array, start)| format!("{role} index {start} out of bounds for {}", describe(array)));
        let past = || {
            let (role, array, start) = ends.into_iter().find(|end| end.2 as usize + count as usize > end.1.length())?;
            Some(format!("last {role} index {} out of bounds for {}", start as usize + count as usize, describe(array)))
        };
        if let Some(fault) =
            negative.or_else(|| (count < 0).then(|| format!("length {count} is negative"))).or_else(past)
        {
            return Err(Trap::raise("java/lang/ArrayIndexOutOfBoundsException", format!("arraycopy: {fault}")));
        }
        for index in 0..count as usize {
            let inner = self.scope();
            if inner.set_element(target, to as usize + index, inner.element(source, from as usize + index)?).is_err() {
                return mismatch(if needed.extends(given) {
                    format!(
                        "element type mismatch: can not cast one of the elements of {} to the type of the destination array, {needed}",
                        type_name(&class.name)
                    )
                } else {
                    format!("type mismatch: can not copy {given}[] into {needed}[]")
                });
            }
        }
        Ok(())
    }
}

fn element_name(component: &Class) -> &str {
    if component.is_primitive() { &component.name } else { "object array" }
}
