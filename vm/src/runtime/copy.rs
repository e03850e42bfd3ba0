//! `System.arraycopy` and `Object.clone`.

use classfile::descriptor::type_name;

use super::{Machine, Trap};
use crate::{
    heap::{
        Ref, Storage,
        object::{ELEMENTS, FIELDS},
    },
    link::Class,
};

/// Copies between two arrays that hold `storage`, if both exist and the ranges are within them. It has no barrier.
#[inline(always)]
pub(super) fn copy_elements(storage: Storage, source: Ref, from: i32, target: Ref, to: i32, count: i32) -> bool {
    let within =
        |array: Ref, start: i32| !array.is_null() && start >= 0 && start as usize + count as usize <= array.length();
    let fits = count >= 0 && within(source, from) && within(target, to);
    if fits {
        let size = storage.size();
        target
            .at(ELEMENTS + to as usize * size)
            .copy_from(source.at(ELEMENTS + from as usize * size), count as usize * size);
    }
    fits
}

impl Machine {
    /// Does the copy if nothing about it can fail.
    #[inline]
    pub fn try_array_copy(&self, source: Ref, from: i32, target: Ref, to: i32, count: i32) -> bool {
        if source.is_null() || target.is_null() {
            return false;
        }
        let (class, wanted) = (self.class_of(source), self.class_of(target));
        let Some(storage) = class.shape.elements.filter(|_| class.component.is_some() && wanted.component.is_some())
        else {
            return false;
        };
        let done = (class == wanted || self.is_subtype(class, wanted))
            && copy_elements(storage, source, from, target, to, count);
        if done && storage == Storage::Reference {
            self.heap.mark_cards(target.at(ELEMENTS + to as usize * 8), count as usize * 8);
        }
        done
    }

    pub(super) fn array_copy(&self, source: Ref, from: i32, target: Ref, to: i32, count: i32) -> Result<(), Trap> {
        if self.try_array_copy(source, from, target, to, count) {
            return Ok(());
        }
        if source.is_null() || target.is_null() {
            return Err(Trap::null_pointer());
        }
        let mismatch =
            |message: String| Err(Trap::raise("java/lang/ArrayStoreException", format!("arraycopy: {message}")));
        let (class, wanted) = (self.class_of(source), self.class_of(target));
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
        let describe = |array: Ref| format!("{}[{}]", element_name(given), array.length());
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
            let value = source.elements::<Ref>()[from as usize + index];
            if self.check_store(target, value).is_err() {
                return mismatch(if needed.extends(given) {
                    format!(
                        "element type mismatch: can not cast one of the elements of {} to the type of the destination array, {needed}",
                        type_name(&class.name)
                    )
                } else {
                    format!("type mismatch: can not copy {given}[] into {needed}[]")
                });
            }
            self.heap.store(target.at(ELEMENTS + (to as usize + index) * 8), value);
        }
        Ok(())
    }

    pub(super) fn clone_object(&self, mut original: Ref) -> Result<Ref, Trap> {
        let class = self.class_of(original);
        if class.component.is_none() && !self.is_subtype(class, self.known().cloneable) {
            return Err(Trap::raise("java/lang/CloneNotSupportedException", class.to_string()));
        }
        let (size, length) = (class.shape.size_of(original), class.shape.elements.map_or(0, |_| original.length()));
        let copy = self.keeping(&mut original, || self.allocate(class, length, false))?;
        copy.at(FIELDS).copy_from(original.at(FIELDS), size - FIELDS);
        self.heap.mark_cards(copy.at(0), size);
        Ok(copy)
    }
}

fn element_name(component: &Class) -> &str {
    if component.is_primitive() { &component.name } else { "object array" }
}
