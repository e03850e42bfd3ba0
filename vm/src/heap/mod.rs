//! The heap: bump allocation and a precise, generational collector with short pauses.
//!
//! One region holds, in this order: eden, two survivor spaces, two old spaces, and the space of large arrays, which never
//! move. An object that survives two minor collections becomes old. Storing a reference marks the card of its slot.
//!
//! Old objects are marked in short steps, and the gaps between them are then filled again. A full
//! collection copies them all to the other old space. That is left for when it is asked for, or memory is short.
//!
//! # Safety
//!
//! Each `unsafe fn` of the heap needs it to be whole: every object has its header, and every root and reference field
//! is null or points to an object. One that takes [`Roots`] may move objects. A [`Ref`] that is not among those is then
//! stale, and no elements may be borrowed.
#![expect(unsafe_code, unsafe_op_in_unsafe_fn, reason = "one contract, stated above, covers the collector")]

mod bitmap;
mod collect;
mod image;
mod large;
mod lookahead;
mod mark;
pub(crate) mod object;
mod old;
mod statics;
#[cfg(test)]
mod tests;
mod weak;

use std::{
    cell::{Cell, RefCell},
    io,
    ops::Range,
    time::{Duration, Instant},
};

use collect::Copier;
pub(crate) use image::Image;
use large::LargeSpace;
use mark::Marker;
pub(crate) use object::{Ref, Shape, Storage, Strength};
use old::OldSpace;
pub(crate) use statics::{Static, Statics};
use weak::Interned;

use crate::memory::{Addr, Region};

pub(crate) const CARD_SHIFT: u32 = 9;
const CARD: usize = 1 << CARD_SHIFT;
/// Arrays of this size and more are not copied.
pub(crate) const LARGE: usize = 256 << 10;
const MB: usize = 1 << 20;
const FIRST_EDEN: usize = 2 * MB;
const MAX_EDEN: usize = 32 * MB;
/// Room past the limit, for the `OutOfMemoryError` and its handlers.
const RESERVE: usize = LARGE;
const POISON: u8 = 0xDE;
/// What a minor collection should copy and scan at most, in small objects. That takes 2 to 4 ms. Work is counted and not timed,
/// so that a guest's collections do not depend on the load of the machine.
const COPYING_PER_PAUSE: usize = 3 << 16;
/// From so many bytes on, copying lasting survivors twice is worth avoiding, and for so many collections.
const MANY_SURVIVORS: usize = 128 << 10;
const HASTY_COLLECTIONS: u32 = 6;
/// What is marked in a step, in the same unit.
const MARKING_PER_STEP: usize = 1 << 15;
/// While there is work to do between minor collections, eden is handed out in so many parts, with a step after each.
const PARTS: usize = 8;
/// So many bytes of an object take as long as a further object.
const BYTES_PER_WORK: usize = 64;
const EVERYWHERE: Range<Addr> = Addr(0)..Addr(usize::MAX);

/// Calls its argument with the address of each root, once.
pub(crate) type Roots<'a> = &'a dyn Fn(&mut dyn FnMut(Addr));

/// The used part of a space.
#[derive(Clone, Copy, Debug)]
struct Span {
    start: Addr,
    top: Addr,
}

impl Span {
    fn at(start: Addr) -> Self {
        Self { start, top: start }
    }

    fn size(self) -> usize {
        self.top.0 - self.start.0
    }
}

/// What the collector has done so far.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct HeapStats {
    /// Bytes in objects, dead or alive.
    pub used: usize,
    /// Bytes allocated since the start.
    pub allocated: u64,
    /// Collections of the young objects.
    pub minor_collections: u64,
    /// Collections of the whole heap.
    pub major_collections: u64,
    /// The time spent in both.
    pub collection_time: Duration,
    /// The longest that the guest has waited for the collector.
    pub longest_pause: Duration,
}

/// The part of the heap that only the slow path uses.
#[derive(Clone)]
struct Spaces {
    eden_start: Addr,
    eden_size: usize,
    survivors: Span,
    spare_survivors: Addr,
    old: OldSpace,
    spare_old: Addr,
    large: LargeSpace,
    /// While the old and large objects are being marked.
    marker: Option<Marker>,
    interned: Interned,
    /// The size of the old and large objects that starts a major collection.
    threshold: usize,
    /// Their size after the last one.
    live: usize,
    /// The bytes that the next minor collection is likely to make old.
    coming: usize,
    /// The minor collections to come that make all they copy old, since nearly all survivors have survived again.
    hasty_collections: u32,
    stats: HeapStats,
}

impl Spaces {
    fn tenured(&self) -> usize {
        self.old.used + self.large.used
    }

    /// The same with the gaps between old objects.
    fn footprint(&self) -> usize {
        self.old.span.size() + self.large.used
    }
}

pub(crate) struct Heap {
    /// The next free byte of eden.
    pub top: Cell<Addr>,
    /// Where the fast path stops.
    pub end: Cell<Addr>,
    /// The card of the address `a` is at `cards + (a >> CARD_SHIFT)`.
    pub cards: Addr,
    /// Where eden and the survivor spaces start.
    young_start: Addr,
    /// The base of class ids.
    shapes: Addr,
    pub limit: usize,
    stress: bool,
    spaces: RefCell<Spaces>,
    region: Region,
    _card_table: Region,
    #[cfg(test)]
    sabotage: Cell<Option<tests::Sabotage>>,
}

impl Heap {
    pub fn new(limit: usize, shapes: Addr, stress: bool) -> io::Result<Self> {
        let old_size = (limit + 2 * RESERVE).next_multiple_of(2 * MB);
        let size = 3 * MAX_EDEN + 4 * old_size;
        let region = Region::reserve(size + 2 * MB)?;
        let eden_start = Addr(region.start.0.next_multiple_of(2 * MB));
        let old = eden_start.plus(3 * MAX_EDEN);
        let large = old.plus(2 * old_size);
        // A small guest keeps to small pages.
        for (start, size) in
            [(eden_start, MAX_EDEN), (old, old_size), (old.plus(old_size), old_size), (large, 2 * old_size)]
        {
            region.prefer_huge_pages(start.plus(2 * MB), size - 2 * MB);
        }
        let card_table = Region::reserve(size / CARD)?;
        let heap = Self {
            top: Cell::new(eden_start),
            end: Cell::new(eden_start),
            cards: card_table.start.minus(eden_start.0 / CARD),
            young_start: eden_start,
            shapes,
            limit,
            stress,
            spaces: RefCell::new(Spaces {
                eden_start,
                eden_size: FIRST_EDEN,
                survivors: Span::at(eden_start.plus(MAX_EDEN)),
                spare_survivors: eden_start.plus(2 * MAX_EDEN),
                old: OldSpace::at(old),
                spare_old: old.plus(old_size),
                large: LargeSpace::new(large, 2 * old_size),
                marker: None,
                interned: Interned::default(),
                threshold: 16 * MB,
                live: 0,
                coming: 0,
                hasty_collections: 0,
                stats: HeapStats::default(),
            }),
            region,
            _card_table: card_table,
            #[cfg(test)]
            sabotage: Cell::new(None),
        };
        heap.open_eden(&heap.spaces.borrow());
        Ok(heap)
    }

    /// The fast path: `size` bytes of eden with undefined contents. The caller makes them an object.
    #[inline(always)]
    pub unsafe fn bump(&self, size: usize) -> Option<Addr> {
        let next = self.top.get().plus(size);
        (next <= self.end.get()).then(|| self.top.replace(next))
    }

    /// Stores a reference into an object.
    #[inline(always)]
    pub unsafe fn store(&self, slot: Addr, value: Ref) {
        slot.write(value);
        self.card(slot).write(1u8);
    }

    /// The write barrier for a run of slots.
    #[inline]
    pub unsafe fn mark_cards(&self, start: Addr, bytes: usize) {
        if bytes == 0 || self.is_young(start.into()) {
            return;
        }
        let (first, last) = (self.card(start), self.card(start.plus(bytes - 1)));
        if first == last { first.write(1u8) } else { first.fill(1, last.0 - first.0 + 1) }
    }

    #[inline(always)]
    fn card(&self, address: Addr) -> Addr {
        self.cards.plus(address.0 >> CARD_SHIFT)
    }

    unsafe fn clear_cards(&self, start: Addr, bytes: usize) {
        self.card(start).fill(0, bytes.div_ceil(CARD));
    }

    #[inline(always)]
    unsafe fn shape(&self, class_id: u32) -> &'static Shape {
        self.shapes.plus(class_id as usize).get()
    }

    /// `size` zeroed bytes, collecting if need be. With `reserve`, the limit may be passed by a little.
    #[inline]
    pub unsafe fn allocate(&self, size: usize, reserve: bool, roots: Roots<'_>) -> Option<Addr> {
        let bumped = if size < LARGE { self.bump(size) } else { None };
        bumped.inspect(|address| address.fill(0, size)).or_else(|| self.allocate_slowly(size, reserve, roots))
    }

    unsafe fn allocate_slowly(&self, size: usize, reserve: bool, roots: Roots<'_>) -> Option<Addr> {
        let spaces = &mut *self.spaces.borrow_mut();
        let limit = self.limit + if reserve { RESERVE } else { 0 };
        // Without the margin, a nearly full heap would be collected over and over for a few bytes.
        let fits = |spaces: &Spaces| self.used(spaces) + size + self.limit / 64 <= limit;
        if size > limit {
            return None;
        }
        if size < LARGE && size <= self.room_in_eden(spaces) {
            self.pause(spaces, |spaces| _ = self.mark(spaces, MARKING_PER_STEP));
            self.prepare_old_space(spaces);
            let address = self.top.replace(self.top.get().plus(size));
            address.fill(0, size);
            self.open_eden(spaces);
            return Some(address);
        }
        let wanted = if size < LARGE { 0 } else { size };
        let is_short = |spaces: &Spaces| !fits(spaces) || size >= LARGE && !spaces.large.has_room(size);
        self.pause(spaces, |spaces| {
            if self.stress || spaces.tenured() + wanted > spaces.threshold {
                spaces.marker.get_or_insert_default();
            }
            if size < LARGE || spaces.marker.is_some() {
                self.minor(spaces, roots, wanted);
            }
            let is_sparse = spaces.old.span.size() > 2 * spaces.threshold;
            if is_short(spaces) || is_sparse || self.stress && spaces.stats.minor_collections.is_multiple_of(64) {
                let has_soft = self.full(spaces, roots, wanted, Strength::Weak);
                if has_soft && is_short(spaces) {
                    self.full(spaces, roots, wanted, Strength::Soft);
                }
            }
        });
        let address = if self.used(spaces) + size > limit || !reserve && !fits(spaces) {
            None
        } else if size >= LARGE {
            spaces.stats.allocated += size as u64;
            spaces.large.allocate(size).inspect(|&address| self.clear_cards(address, size))
        } else {
            let address = self.top.replace(self.top.get().plus(size));
            address.fill(0, size);
            Some(address)
        };
        self.open_eden(spaces);
        address
    }

    pub unsafe fn collect(&self, roots: Roots<'_>) {
        let spaces = &mut *self.spaces.borrow_mut();
        self.pause(spaces, |spaces| _ = self.full(spaces, roots, 0, Strength::Weak));
        self.open_eden(spaces);
    }

    /// Empties eden, which is most of the garbage, and the old space if that is mostly garbage too.
    pub unsafe fn collect_young(&self, roots: Roots<'_>) {
        let spaces = &mut *self.spaces.borrow_mut();
        self.pause(spaces, |spaces| {
            self.minor(spaces, roots, 0);
            if spaces.footprint() > 2 * spaces.live + MB && !self.stress {
                self.full(spaces, roots, 0, Strength::Weak);
            }
        });
        self.open_eden(spaces);
    }

    fn pause(&self, spaces: &mut Spaces, work: impl FnOnce(&mut Spaces)) {
        let started = Instant::now();
        work(spaces);
        let time = started.elapsed();
        spaces.stats.collection_time += time;
        spaces.stats.longest_pause = spaces.stats.longest_pause.max(time);
    }

    fn eden(&self, spaces: &Spaces) -> Span {
        Span { start: spaces.eden_start, top: self.top.get() }
    }

    /// What counts against the limit.
    fn used(&self, spaces: &Spaces) -> usize {
        self.eden(spaces).size() + spaces.survivors.size() + spaces.footprint()
    }

    pub fn stats(&self) -> HeapStats {
        let spaces = &self.spaces.borrow();
        HeapStats {
            used: self.eden(spaces).size() + spaces.survivors.size() + spaces.tenured(),
            allocated: spaces.stats.allocated + self.eden(spaces).size() as u64,
            ..spaces.stats
        }
    }

    /// As much as the limit allows. Under stress there is none.
    fn room_in_eden(&self, spaces: &Spaces) -> usize {
        // The fast paths may clear a little past their object.
        let room = (spaces.eden_size - CARD).saturating_sub(self.eden(spaces).size());
        if self.stress { 0 } else { room.min(self.limit.saturating_sub(self.used(spaces))) }
    }

    /// Lets the fast path have that, or a part of it.
    fn open_eden(&self, spaces: &Spaces) {
        let has_work = spaces.marker.is_some() || spaces.old.untouched(spaces.coming).is_some();
        let most = if has_work { spaces.eden_size / PARTS } else { usize::MAX };
        self.end.set(self.top.get().plus(self.room_in_eden(spaces).min(most)));
    }

    /// The system can take longer to provide fresh memory than a collection takes to fill it. So that is asked for
    /// between the pauses, one huge page at a time.
    unsafe fn prepare_old_space(&self, spaces: &mut Spaces) {
        if let Some(start) = spaces.old.untouched(spaces.coming) {
            let farthest = spaces.old.span.start.plus(self.limit).min(spaces.old.span.top.plus(spaces.coming));
            spaces.old.touch(start, Addr((start.0 + 1).next_multiple_of(2 * MB)).min(farthest));
        }
    }

    /// Collects the young objects, and goes on with any marking. `wanted` is the size of a large array to come.
    unsafe fn minor(&self, spaces: &mut Spaces, roots: Roots<'_>, wanted: usize) {
        let old_before = spaces.old.used;
        let mut copier = Copier::<false>::new(self, spaces, Strength::Weak);
        copier.scan_cards();
        roots(&mut |root| copier.visit_root(root));
        let copied = copier.finish();
        let promoted = spaces.old.used - old_before;
        let are_lasting = spaces.survivors.size() > MANY_SURVIVORS && copied.aged > spaces.survivors.size() / 4 * 3;
        spaces.hasty_collections =
            if are_lasting { HASTY_COLLECTIONS } else { spaces.hasty_collections.saturating_sub(1) };
        self.empty_young(spaces, copied.survivors);
        if !self.stress {
            let size = next_eden_size(spaces.eden_size, copied.survivors.size() + promoted, copied.work);
            spaces.coming = (promoted + copied.survivors.size()) * size.div_ceil(spaces.eden_size);
            spaces.eden_size = size;
        }
        spaces.stats.minor_collections += 1;

        // Marking has to keep up with the growth of the large space too.
        let step = if self.stress { 1 + spaces.old.used / 512 } else { MARKING_PER_STEP };
        if self.mark(spaces, step + 2 * wanted / BYTES_PER_WORK) {
            self.sweep(spaces, &copied.references);
            self.end_major(spaces, wanted);
        }
    }

    /// Copies all live objects together. It clears references up to the strength `cleared`, and says whether it has met
    /// any stronger ones.
    unsafe fn full(&self, spaces: &mut Spaces, roots: Roots<'_>, wanted: usize, cleared: Strength) -> bool {
        if spaces.marker.take().is_some() {
            spaces.large.clear_marks();
        }
        let evacuated = std::mem::replace(&mut spaces.old, OldSpace::at(spaces.spare_old)).span;
        let mut copier = Copier::<true>::new(self, spaces, cleared);
        roots(&mut |root| copier.visit_root(root));
        let copied = copier.finish();
        spaces.spare_old = evacuated.start;
        self.clear_cards(evacuated.start, evacuated.size());
        if self.stress {
            evacuated.start.fill(POISON, evacuated.size());
        } else if evacuated.size() > MB {
            self.region.release(evacuated.start.plus(MB), evacuated.size() - MB);
        }
        self.empty_young(spaces, copied.survivors);
        self.end_major(spaces, wanted);
        copied.has_kept_referents
    }

    unsafe fn end_major(&self, spaces: &mut Spaces, wanted: usize) {
        spaces.large.sweep(self.stress.then_some(POISON));
        // Growing in proportion keeps the total work linear in what is allocated.
        spaces.live = spaces.tenured();
        let live = spaces.live + wanted;
        // A heap of middling size that is far below its limit may grow further, and is then marked less often.
        let affordable = (4 * spaces.live).min(64 * MB).min(self.limit / 16);
        spaces.threshold = live + live.max(affordable).max(16 * MB);
        spaces.large.trim(&self.region, spaces.threshold);
        spaces.stats.major_collections += 1;
    }

    unsafe fn empty_young(&self, spaces: &mut Spaces, survivors: Span) {
        let (eden, evacuated) = (self.eden(spaces), std::mem::replace(&mut spaces.survivors, survivors));
        spaces.spare_survivors = evacuated.start;
        spaces.stats.allocated += eden.size() as u64;
        if self.stress {
            [eden, evacuated].iter().for_each(|span| span.start.fill(POISON, span.size()));
            // Eden moves on, so that a stale reference finds poison and not the next object.
            let first = self.young_start;
            spaces.eden_start = if eden.top < first.plus(FIRST_EDEN) { eden.top } else { first };
        }
        self.top.set(spaces.eden_start);
    }

    #[inline(always)]
    fn is_young(&self, object: Ref) -> bool {
        object.at(0).0.wrapping_sub(self.young_start.0) < 3 * MAX_EDEN
    }
}

/// After a minor collection that has copied so many bytes with so much work. A larger eden gives objects more time to
/// die. A small one stays in the cache, and is collected sooner.
fn next_eden_size(size: usize, copied: usize, work: usize) -> usize {
    if work > COPYING_PER_PAUSE || copied < size / 512 {
        (size / 2).max(FIRST_EDEN)
    } else if copied > size / 32 && 2 * work <= COPYING_PER_PAUSE {
        (2 * size).min(MAX_EDEN)
    } else {
        size
    }
}
