//! The core library's boxed numbers, as far as compiled code makes them itself.

use classfile::Kind;

use super::{Class, Field, Method};
use crate::{
    heap::{Ref, Storage, object::ELEMENTS},
    memory::Addr,
    runtime::Machine,
};

/// The values that have one box each. The array of those is filled on first use.
pub(crate) const SMALL: std::ops::Range<i32> = -128..128;

impl Method {
    /// Whether this is the `valueOf` that boxes an `int`, `long`, `float` or `double`.
    pub fn boxes(&self) -> bool {
        self.name == "valueOf"
            && matches!(self.owner.name.strip_prefix("java/lang/"), Some("Integer" | "Long" | "Float" | "Double"))
            && matches!(*self.parameters, [kind] if kind != Kind::Reference)
    }
}

impl Class {
    /// The one instance field of a box.
    pub fn boxed_field(&self) -> &Field {
        self.fields.iter().find(|field| !field.is_static()).expect("a box has a value")
    }

    /// The root that holds the array of small boxes, if this class has one.
    pub fn small_boxes(&self) -> Option<Addr> {
        self.fields.iter().find(|field| field.name == "SMALL").map(|field| Addr(field.place))
    }
}

impl Machine {
    /// What `valueOf` gives. `spare` is a new object of the class, which is used if a box has to be made.
    pub fn box_of(&self, class: &Class, word: u64, spare: Ref) -> Ref {
        let field = class.boxed_field();
        field.storage.store(spare.at(field.place), word);
        let value = if field.storage == Storage::Long { i32::try_from(word as i64).ok() } else { Some(word as i32) };
        let Some((boxes, value)) = class.small_boxes().zip(value.filter(|value| SMALL.contains(value))) else {
            return spare;
        };
        let slot = boxes.read::<Ref>().at(ELEMENTS + (value - SMALL.start) as usize * Storage::Reference.size());
        if slot.read::<Ref>().is_null() {
            self.heap.store(slot, spare);
        }
        slot.read()
    }
}
