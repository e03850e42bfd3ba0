//! Finds the live old and large objects, a little at a time.
//!
//! The guest runs between the steps, and needs no further barrier. Each minor collection passes on what the roots, the
//! young objects and the marked cards refer to, and that is all that the guest can have changed. So once a step right
//! after one leaves nothing to scan, whatever has no mark is dead.

use super::{
    BYTES_PER_WORK, Heap, POISON, Ref, Spaces, Strength, bitmap::Bitmap, lookahead::Lookahead, object::REFERENT,
};
use crate::memory::Addr;

/// The most bytes of an object that are scanned at once. A large array starts at such a boundary.
const PIECE: usize = super::large::PAGE;

#[derive(Clone, Default)]
pub(super) struct Marker {
    /// The first word of each old object that has been reached, and all words that have been scanned.
    marks: Bitmap,
    /// The bytes in the latter.
    live: usize,
    /// The pieces of the large space that have been scanned.
    large_pieces: Bitmap,
    /// The objects to scan, each from an offset on.
    pending: Vec<(Ref, usize)>,
    /// The marked weak references.
    references: Vec<Ref>,
}

impl Spaces {
    /// Has the marking keep an object that is old or large.
    #[inline(always)]
    pub fn shade(&mut self, object: Ref) {
        let Some(marker) = &mut self.marker else { return };
        if object.at(0) >= self.large.start {
            marker.pending.extend(self.large.mark(object.at(0)).then_some((object, 0)));
        } else if !marker.marks.contains(self.old.index(object.at(0))) {
            marker.marks.insert(self.old.index(object.at(0)));
            marker.pending.push((object, 0));
        }
    }

    /// What tells of any reference, without a branch, whether it may have yet to be shaded.
    #[inline(always)]
    pub fn unmarked_test(&self) -> Option<impl Fn(Ref) -> bool> {
        let (marks, old) = (&self.marker.as_ref()?.marks, &self.old);
        Some(move |object: Ref| !marks.contains(old.index(object.at(0))))
    }

    /// Whether the marking has been past a slot. If not, it will find there what it has to.
    #[inline(always)]
    pub fn has_scanned(&self, slot: Addr) -> bool {
        self.marker.as_ref().is_some_and(|marker| match slot.0.checked_sub(self.large.start.0) {
            Some(offset) => marker.large_pieces.contains(offset / PIECE),
            None => marker.marks.contains(self.old.index(slot)),
        })
    }

    /// Marks some bytes of an object, whose slots the caller sees to.
    #[inline(always)]
    pub fn blacken(&mut self, start: Addr, size: usize, is_weak_reference: bool) {
        let Some(marker) = &mut self.marker else { return };
        if start < self.large.start {
            marker.marks.insert_range(self.old.words(start, size));
            marker.live += size;
        } else {
            marker.large_pieces.insert((start.0 - self.large.start.0) / PIECE);
        }
        if is_weak_reference {
            marker.references.push(start.into());
        }
    }
}

impl Heap {
    /// Does about so much work, if marking is under way. Says whether nothing is left to scan.
    pub(super) unsafe fn mark(&self, spaces: &mut Spaces, budget: usize) -> bool {
        let (mut work, mut next) = (0, Lookahead::default());
        while let Some(marker) = &mut spaces.marker {
            let fetched = match marker.pending.pop_if(|_| work < budget) {
                Some(item) => next.push(item, item.0.at(item.1)),
                None if let Some(item) = next.pop() => Some(item),
                None => return marker.pending.is_empty(),
            };
            work += fetched.map_or(0, |(object, offset)| self.mark_piece(spaces, object, offset));
        }
        false
    }

    /// Scans a piece of an object, and gives the work.
    #[inline(always)]
    unsafe fn mark_piece(&self, spaces: &mut Spaces, object: Ref, offset: usize) -> usize {
        let shape = self.shape(object.class_id());
        let (size, is_weak) = (shape.size_of(object), shape.strength == Some(Strength::Weak));
        if !shape.has_references() {
            spaces.blacken(object.at(0), size, false);
            return 1;
        }
        let end = size.min(offset + PIECE);
        spaces.blacken(object.at(offset), end - offset, is_weak && offset == 0);
        if let Some(marker) = spaces.marker.as_mut().filter(|_| end < size) {
            marker.pending.push((object, end));
        }
        shape.for_slots(object, object.at(offset)..object.at(end), is_weak, |slot| self.shade_any(spaces, slot.read()));
        1 + (end - offset) / BYTES_PER_WORK
    }

    /// [`Spaces::shade`] for any reference.
    #[inline(always)]
    pub(super) fn shade_any(&self, spaces: &mut Spaces, object: Ref) {
        if !object.is_null() && !self.is_young(object) {
            spaces.shade(object);
        }
    }

    /// Frees the old objects that a finished marking has not reached. `met` has the young weak references among it.
    pub(super) unsafe fn sweep(&self, spaces: &mut Spaces, met: &[Ref]) {
        let Some(Marker { marks, live, references, .. }) = spaces.marker.take() else { return };
        let Spaces { old, large, interned, .. } = spaces;
        let is_live = |object: Ref| match object.at(0) {
            _ if object.is_null() || self.is_young(object) => true,
            address if address >= large.start => large.is_marked(address),
            address => marks.contains(old.index(address)),
        };
        for &reference in references.iter().chain(met) {
            if is_live(reference) && !is_live(reference.at(REFERENT).read()) {
                self.clear(reference);
            }
        }
        interned.retain_old(is_live);
        old.sweep(marks, live);
        if self.stress {
            old.poison_gaps(POISON);
        }
    }
}
