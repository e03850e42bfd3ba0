//! What refers to an object without keeping it alive: reference objects, and the table of interned strings.

use std::{
    collections::BTreeSet,
    hash::{BuildHasher, RandomState},
};

use super::{
    Heap, Ref,
    object::{HEAD, NEXT, QUEUE, REFERENT},
};

/// Each string with the hash of its text, so that those with one hash are neighbours.
type Strings = BTreeSet<(u64, u64)>;

#[derive(Clone, Default)]
pub(super) struct Interned {
    /// A guest cannot choose texts that collide under this.
    hasher: RandomState,
    /// These are apart, so that a minor collection need not look at the rest.
    young: Strings,
    old: Strings,
}

impl Interned {
    /// After strings have been copied. `moved` says where one is now, unless it is dead.
    pub fn update(&mut self, heap: &Heap, old_have_moved: bool, moved: impl Fn(Ref) -> Option<Ref>) {
        let follow = |strings: Strings| strings.into_iter().filter_map(|(hash, at)| Some((hash, moved(Ref(at))?.0)));
        if old_have_moved {
            self.old = follow(std::mem::take(&mut self.old)).collect();
        }
        follow(std::mem::take(&mut self.young)).for_each(|(hash, string)| self.insert(heap, hash, Ref(string)));
    }

    pub fn retain_old(&mut self, is_live: impl Fn(Ref) -> bool) {
        self.old.retain(|entry| is_live(Ref(entry.1)));
    }

    fn insert(&mut self, heap: &Heap, hash: u64, string: Ref) {
        if heap.is_young(string) { &mut self.young } else { &mut self.old }.insert((hash, string.0));
    }
}

impl Heap {
    /// The interned string with the same text, which is this one if there is none yet.
    pub unsafe fn intern(&self, string: Ref) -> Ref {
        let (interned, text) = (&mut self.spaces.borrow_mut().interned, string.elements::<u16>());
        let hash = interned.hasher.hash_one(text);
        let known = [&interned.young, &interned.old]
            .into_iter()
            .flat_map(|strings| strings.range((hash, 0)..=(hash, u64::MAX)))
            .map(|entry| Ref(entry.1))
            .find(|known| known.elements::<u16>() == text);
        known.unwrap_or_else(|| {
            interned.insert(self, hash, string);
            string
        })
    }

    /// Clears a reference object, and puts it in its queue if it has one.
    pub(super) unsafe fn clear(&self, reference: Ref) {
        let queue: Ref = reference.at(QUEUE).read();
        reference.at(REFERENT).write(Ref::NULL);
        if !queue.is_null() {
            let head: Ref = queue.at(HEAD).read();
            reference.at(QUEUE).write(Ref::NULL);
            self.store(reference.at(NEXT), if head.is_null() { reference } else { head });
            self.store(queue.at(HEAD), reference);
        }
    }
}
