//! The space of large arrays, which are marked and swept in place.

use std::collections::BTreeMap;

use crate::memory::{Addr, Region};

pub(super) const PAGE: usize = 4096;

#[derive(Clone)]
struct Block {
    size: usize,
    marked: bool,
}

#[derive(Clone)]
pub(super) struct LargeSpace {
    pub start: Addr,
    pub used: usize,
    end: Addr,
    blocks: BTreeMap<Addr, Block>,
    /// The free ranges, in order.
    gaps: Vec<(Addr, usize)>,
    /// Memory past here has never been written, and is zero.
    pub fresh: Addr,
    /// Memory past here has no pages.
    resident: Addr,
}

impl LargeSpace {
    pub fn new(start: Addr, size: usize) -> Self {
        let (blocks, gaps) = (BTreeMap::new(), vec![(start, size)]);
        Self { start, used: 0, end: start.plus(size), blocks, gaps, fresh: start, resident: start }
    }

    pub fn blocks(&self) -> impl Iterator<Item = (Addr, usize)> {
        self.blocks.iter().map(|(&start, block)| (start, block.size))
    }

    pub fn has_room(&self, size: usize) -> bool {
        self.gaps.iter().any(|&(_, room)| room >= size)
    }

    /// Zeroed bytes, from the lowest gap that has them.
    pub unsafe fn allocate(&mut self, size: usize) -> Option<Addr> {
        let size = size.next_multiple_of(PAGE);
        let gap = self.gaps.iter_mut().find(|(_, room)| *room >= size)?;
        let start = gap.0;
        *gap = (start.plus(size), gap.1 - size);
        start.fill(0, self.fresh.0.saturating_sub(start.0).min(size));
        self.fresh = self.fresh.max(gap.0);
        self.resident = self.resident.max(gap.0);
        self.blocks.insert(start, Block { size, marked: false });
        self.used += size;
        Some(start)
    }

    /// Says whether the array was unmarked.
    pub fn mark(&mut self, array: Addr) -> bool {
        self.blocks.get_mut(&array).is_some_and(|block| !std::mem::replace(&mut block.marked, true))
    }

    pub fn is_marked(&self, array: Addr) -> bool {
        self.blocks.get(&array).is_some_and(|block| block.marked)
    }

    pub fn clear_marks(&mut self) {
        self.blocks.values_mut().for_each(|block| block.marked = false);
    }

    pub unsafe fn sweep(&mut self, poison: Option<u8>) {
        self.blocks.retain(|start, block| {
            if let Some(poison) = poison.filter(|_| !block.marked) {
                start.fill(poison, block.size);
            }
            std::mem::take(&mut block.marked)
        });
        self.used = self.blocks.values().map(|block| block.size).sum();
        self.gaps.clear();
        let mut free = self.start;
        for (&start, block) in &self.blocks {
            self.gaps.extend((start > free).then_some((free, start.0 - free.0)));
            free = start.plus(block.size);
        }
        self.gaps.push((free, self.end.0 - free.0));
    }

    /// After a sweep: releases the pages past the last array, apart from the first `keep` bytes of the space.
    pub unsafe fn trim(&mut self, region: &Region, keep: usize) {
        let last = self.gaps.last().map_or(self.end, |gap| gap.0);
        let needed = Addr(last.max(self.start.plus(keep)).0.next_multiple_of(64 << 10));
        if self.resident > needed {
            region.release(needed, self.resident.0 - needed.0);
            self.resident = needed;
        }
    }
}
