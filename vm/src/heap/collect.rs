//! One copying collection: of the young objects, or with `FULL` of all.

use std::ops::Range;

use super::{
    BYTES_PER_WORK, CARD, EVERYWHERE, Heap, MAX_EDEN, Ref, Spaces, Span, Strength,
    lookahead::Lookahead,
    object::{FIELDS, NEXT, REFERENT},
};
use crate::memory::Addr;

/// In place of the class id of an object that has moved, whose low bits are zero. The rest is its new address.
const FORWARDED: u64 = 1;

/// What a collection has done.
pub(super) struct Copied {
    pub survivors: Span,
    /// In small objects.
    pub work: usize,
    /// The bytes of the objects that had been copied before.
    pub aged: usize,
    /// The reference objects that were met, and whose referents were not kept for them.
    pub references: Vec<Ref>,
    /// Whether any others were met.
    pub has_kept_referents: bool,
}

pub(super) struct Copier<'a, const FULL: bool> {
    heap: &'a Heap,
    spaces: &'a mut Spaces,
    young_start: Addr,
    survivors_end: Addr,
    is_marking: bool,
    /// The strongest references that do not keep their referents.
    cleared: Strength,
    /// The objects that have been reached and are not yet scanned.
    pending: Vec<Ref>,
    /// The slots of the heap that are about to be updated.
    slots: Lookahead<Addr>,
    copied: Copied,
}

impl<'a, const FULL: bool> Copier<'a, FULL> {
    pub fn new(heap: &'a Heap, spaces: &'a mut Spaces, cleared: Strength) -> Self {
        let survivors = Span::at(spaces.spare_survivors);
        Self {
            heap,
            young_start: heap.young_start,
            survivors_end: survivors.start.plus(if spaces.hasty_collections > 0 { 0 } else { spaces.eden_size / 4 }),
            is_marking: spaces.marker.is_some(),
            cleared,
            pending: Vec::new(),
            slots: Lookahead::default(),
            copied: Copied { survivors, work: 0, aged: 0, references: Vec::new(), has_kept_referents: false },
            spaces,
        }
    }

    /// Whether a young object is a copy. One that becomes old within a marked card has its slots visited twice.
    #[inline(always)]
    fn is_copy(&self, object: Ref) -> bool {
        object.at(0).0.wrapping_sub(self.copied.survivors.start.0) < MAX_EDEN
    }

    /// Whether this collection moves the object, which may be null. If not, the marking learns of it if `shades`.
    #[inline(always)]
    fn is_moved(&mut self, object: Ref, shades: bool) -> bool {
        if FULL {
            let is_large = object.at(0) >= self.spaces.large.start;
            if is_large && self.spaces.large.mark(object.at(0)) {
                self.pending.push(object);
            }
            return !is_large && !object.is_null();
        }
        let is_young = object.at(0).0.wrapping_sub(self.young_start.0) < 3 * MAX_EDEN;
        #[cfg(test)]
        if self.heap.sabotage.get() == Some(super::tests::Sabotage::HideFromMarker) {
            return is_young;
        }
        if !is_young && shades && !object.is_null() {
            self.spaces.shade(object);
        }
        is_young
    }

    pub unsafe fn visit_root(&mut self, root: Addr) {
        if self.is_moved(root.read(), self.is_marking) {
            self.forward(root);
        }
    }

    /// Moves what `slot` refers to, and gives its new place.
    #[inline(always)]
    unsafe fn forward(&mut self, slot: Addr) -> Ref {
        let object: Ref = slot.read();
        let moved = match forwarded(object) {
            Some(moved) => moved,
            None => self.copy(object),
        };
        #[cfg(test)]
        if self.heap.sabotage.get() == Some(super::tests::Sabotage::KeepStaleSlot) {
            return moved;
        }
        slot.write(moved);
        moved
    }

    /// The same for a slot of the heap. An old one keeps its card marked while its referent is young.
    #[inline(always)]
    unsafe fn update(&mut self, slot: Addr) {
        // The slot may have been visited before.
        if !FULL && (!self.heap.is_young(slot.read()) || self.is_copy(slot.read())) {
            return self.keep_card(slot, slot.read());
        }
        let moved = self.forward(slot);
        self.keep_card(slot, moved);
    }

    #[inline(always)]
    unsafe fn keep_card(&self, slot: Addr, referent: Ref) {
        #[cfg(test)]
        if self.heap.sabotage.get() == Some(super::tests::Sabotage::ForgetCard) {
            return;
        }
        if !FULL && self.is_copy(referent) && !self.is_copy(slot.into()) {
            self.heap.card(slot).write(1u8);
        }
    }

    #[inline(always)]
    unsafe fn copy(&mut self, object: Ref) -> Ref {
        let shape = self.heap.shape(object.class_id());
        let (size, survivors) = (shape.size_of(object), &mut self.copied.survivors);
        let is_in_eden = !FULL && object.at(0) < self.young_start.plus(MAX_EDEN);
        let moved = if is_in_eden && survivors.top.plus(size) <= self.survivors_end {
            survivors.top = survivors.top.plus(size);
            survivors.top.minus(size)
        } else {
            self.copied.aged += if is_in_eden { 0 } else { size };
            let moved = self.spaces.old.allocate(size);
            if self.is_marking {
                self.spaces.blacken(moved, size, shape.strength == Some(Strength::Weak));
            }
            moved
        };
        moved.copy_words_from(object.at(0), size);
        object.at(0).write((moved.0 as u64 | FORWARDED).to_le());
        self.copied.work += 1 + size / BYTES_PER_WORK;
        if shape.has_references() {
            self.pending.push(moved.into());
        }
        moved.into()
    }

    /// Visits the slots of `object` that are within a range.
    #[inline(always)]
    unsafe fn scan(&mut self, object: Ref, within: Range<Addr>, shades: bool) {
        let shape = self.heap.shape(object.class_id());
        let is_weak = shape.strength.is_some_and(|strength| strength <= self.cleared);
        if shape.strength.is_some() && within.contains(&object.at(REFERENT)) {
            self.copied.references.extend(is_weak.then_some(object));
            self.copied.has_kept_referents |= !is_weak;
        }
        if !FULL && shape.elements.is_some() {
            return self.scan_elements(shape.elements_within(object, within), shades);
        }
        shape.for_slots(
            object,
            within,
            is_weak,
            #[inline(always)]
            |slot| self.visit(slot, shades),
        );
    }

    /// In an old array, young referents are few and far between. Finding them without a branch for each slot pays.
    unsafe fn scan_elements(&mut self, slots: Range<Addr>, shades: bool) {
        for start in (slots.start.0..slots.end.0).step_by(CARD).map(Addr) {
            let referents = start.view::<Ref>((slots.end.0 - start.0).min(CARD) / size_of::<Ref>());
            let mut wanted = bits_of(referents, |referent| self.heap.is_young(referent));
            if let Some(may_be_unmarked) = self.spaces.unmarked_test().filter(|_| shades) {
                wanted |= bits_of(referents, may_be_unmarked);
            }
            while wanted != 0 {
                self.visit(start.plus(wanted.trailing_zeros() as usize * size_of::<Ref>()), shades);
                wanted &= wanted - 1;
            }
        }
    }

    #[inline(always)]
    unsafe fn visit(&mut self, slot: Addr, shades: bool) {
        if self.is_moved(slot.read(), shades)
            && let Some(oldest) = self.slots.push(slot, slot.read::<Ref>().at(0))
        {
            self.update(oldest);
        }
    }

    /// Treats the marked cards of the old and large objects as roots.
    pub unsafe fn scan_cards(&mut self) {
        let Span { start, top } = self.spaces.old.span;
        // The last object that was scanned, and its end.
        let mut last = (Ref::NULL, start);
        self.for_marked_cards(start, top, |copier, card| {
            let old = &copier.spaces.old;
            let reaching = if last.1 > card.start { Some(last.0) } else { old.object_before(card.start) };
            let mut next = reaching.or_else(|| old.first_object(card.clone()));
            while let Some(object) = next {
                copier.scan_card(object, card.clone());
                last = (object, object.at(copier.heap.shape(object.class_id()).size_of(object)));
                next = copier.spaces.old.first_object(last.1.max(card.start)..card.end);
            }
        });
        let arrays: Vec<_> = self.spaces.large.blocks().collect();
        for (start, size) in arrays {
            if self.heap.shape(Ref::from(start).class_id()).has_references() {
                self.for_marked_cards(start, start.plus(size), |copier, card| copier.scan_card(start.into(), card));
            }
        }
    }

    #[inline(always)]
    unsafe fn scan_card(&mut self, object: Ref, card: Range<Addr>) {
        let shades = self.spaces.has_scanned(card.start.max(object.at(FIELDS)));
        self.scan(object, card, shades);
    }

    /// Clears each marked card between two addresses, and passes on its range. It works on whole groups of eight
    /// cards, and `start` is aligned to those.
    unsafe fn for_marked_cards(&mut self, start: Addr, end: Addr, mut each: impl FnMut(&mut Self, Range<Addr>)) {
        for group in (start.0..end.0).step_by(8 * CARD).map(Addr) {
            let marks = self.heap.card(group);
            if marks.read::<u64>() != 0 {
                let marked: [u8; 8] = marks.read();
                marks.write(0u64);
                for low in (0..8).filter(|&card| marked[card] != 0).map(|card| group.plus(card * CARD)) {
                    self.copied.work += CARD / BYTES_PER_WORK;
                    each(self, low..low.plus(CARD));
                }
                // The copies are still in the cache.
                self.scan_pending();
            }
        }
    }

    unsafe fn scan_pending(&mut self) {
        while let Some(object) = self.pending.pop() {
            self.scan(object, EVERYWHERE, self.is_marking);
        }
    }

    /// Copies all that the visited slots lead to, and lets go of what is only held weakly.
    pub unsafe fn finish(mut self) -> Copied {
        loop {
            self.scan_pending();
            let Some(slot) = self.slots.pop() else { break };
            self.update(slot);
        }
        for &reference in &self.copied.references {
            let slot = reference.at(REFERENT);
            match self.survivor(slot.read()) {
                Some(referent) if self.is_copy(referent) => self.heap.store(slot, referent),
                Some(referent) => slot.write(referent),
                None => {
                    self.heap.clear(reference);
                    // The marking may end before it sees the cards of the queue's new links.
                    self.heap.shade_any(self.spaces, reference);
                    self.heap.shade_any(self.spaces, reference.at(NEXT).read());
                }
            }
        }
        let mut interned = std::mem::take(&mut self.spaces.interned);
        interned.update(self.heap, FULL, |string| self.survivor(string));
        self.spaces.interned = interned;
        self.copied
    }

    /// Where an object is after the copying, unless it is dead. Null stays null.
    unsafe fn survivor(&self, object: Ref) -> Option<Ref> {
        if object.is_null() || !FULL && (!self.heap.is_young(object) || self.is_copy(object)) {
            Some(object)
        } else if object.at(0) >= self.spaces.large.start {
            self.spaces.large.is_marked(object.at(0)).then_some(object)
        } else {
            forwarded(object)
        }
    }
}

#[inline(always)]
unsafe fn forwarded(object: Ref) -> Option<Ref> {
    let header = u64::from_le(object.at(0).read());
    (header & FORWARDED != 0).then_some(Ref(header ^ FORWARDED))
}

/// A bit for each of up to 64 references that passes a test.
#[inline(always)]
fn bits_of(referents: &[Ref], test: impl Fn(Ref) -> bool) -> u64 {
    let mut bits = 0;
    for (index, &referent) in referents.iter().enumerate() {
        bits |= u64::from(test(referent)) << index;
    }
    bits
}
