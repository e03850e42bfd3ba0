//! The space of old objects. New ones go into the gaps that the last marking has found, and then on top.

use std::ops::Range;

use super::{LARGE, Ref, Span, bitmap::Bitmap, large::PAGE};
use crate::memory::Addr;

const WORD: usize = 8;
/// The most words of a gap that are set aside for objects of one size.
const CLAIM: usize = 512;

/// Its bitmaps have a bit for each word.
#[derive(Clone)]
pub(super) struct OldSpace {
    pub span: Span,
    /// The bytes in objects.
    pub used: usize,
    /// The memory before this has been touched.
    touched: Addr,
    /// Where the objects start.
    starts: Bitmap,
    /// The words before `gaps_end` that are in objects or claims.
    taken: Bitmap,
    gaps_end: usize,
    /// For each power of two, the words that are set aside for objects of about that size. The search for more goes on
    /// from their end, so a large object does not make the small ones pass over their gaps.
    claims: [Range<usize>; LARGE.ilog2() as usize],
}

impl OldSpace {
    pub fn at(start: Addr) -> Self {
        let (starts, taken, claims) = Default::default();
        Self { span: Span::at(start), used: 0, touched: start, starts, taken, gaps_end: 0, claims }
    }

    #[inline(always)]
    pub fn index(&self, address: Addr) -> usize {
        address.0.wrapping_sub(self.span.start.0) / WORD
    }

    #[inline(always)]
    pub fn words(&self, object: Addr, size: usize) -> Range<usize> {
        self.index(object)..self.index(object) + size / WORD
    }

    #[inline(always)]
    fn address(&self, index: usize) -> Addr {
        self.span.start.plus(index * WORD)
    }

    /// Room for an object that is not large. The heap's limit sees to it that there is some.
    #[inline(always)]
    pub fn allocate(&mut self, size: usize) -> Addr {
        let address = self.take_gap(size).unwrap_or_else(|| {
            let top = self.span.top;
            self.span.top = top.plus(size);
            top
        });
        self.starts.insert(self.index(address));
        self.used += size;
        address
    }

    #[inline(always)]
    fn take_gap(&mut self, size: usize) -> Option<Addr> {
        let (class, words) = (size.ilog2() as usize, size / WORD);
        if self.claims[class].len() < words {
            if self.claims[class].end == self.gaps_end {
                return None;
            }
            self.claims[class] = self.claim(self.claims[class].end, words);
        }
        let claim = &mut self.claims[class];
        let start = (claim.len() >= words).then_some(claim.start)?;
        claim.start += words;
        Some(self.address(start))
    }

    /// Takes the first gap after `from` that has so many words. The result is empty if there is none.
    fn claim(&mut self, mut from: usize, words: usize) -> Range<usize> {
        while let Some(start) = self.taken.first(false, from..self.gaps_end) {
            let farthest = self.gaps_end.min(start + CLAIM.next_multiple_of(words));
            from = self.taken.first(true, start..farthest).unwrap_or(farthest);
            if from - start >= words {
                self.taken.insert_range(start..from);
                return start..from;
            }
        }
        self.gaps_end..self.gaps_end
    }

    /// The first untouched byte past the top, if so many more bytes may get to it.
    pub fn untouched(&self, coming: usize) -> Option<Addr> {
        // Some gaps are too small to be of use.
        let past_gaps = coming.saturating_sub((self.span.size() - self.used) / 2);
        Some(self.touched.max(self.span.top)).filter(|&next| next < self.span.top.plus(past_gaps))
    }

    /// Has the system provide the pages of unused memory.
    pub unsafe fn touch(&mut self, start: Addr, end: Addr) {
        (start.0..end.0).step_by(PAGE).for_each(|address| Addr(address).write(0u8));
        self.touched = end;
    }

    /// The first object that starts within a range.
    #[inline(always)]
    pub fn first_object(&self, within: Range<Addr>) -> Option<Ref> {
        let index = self.starts.first(true, self.index(within.start)..self.index(within.end))?;
        Some(self.address(index).into())
    }

    /// The last object that starts before an address, if it is near enough to reach it.
    pub fn object_before(&self, address: Addr) -> Option<Ref> {
        let end = self.index(address);
        Some(self.address(self.starts.last(end.saturating_sub(LARGE / WORD)..end)?).into())
    }

    /// Frees all but the marked words, which make up so many bytes.
    pub fn sweep(&mut self, marks: Bitmap, used: usize) {
        self.starts.intersect_with(&marks);
        (self.taken, self.used) = (marks, used);
        (self.gaps_end, self.claims) = (self.index(self.span.top), Default::default());
    }

    /// Overwrites the gaps that a sweep has just left.
    pub unsafe fn poison_gaps(&self, poison: u8) {
        let mut end = 0;
        while let Some(start) = self.taken.first(false, end..self.gaps_end) {
            end = self.taken.first(true, start..self.gaps_end).unwrap_or(self.gaps_end);
            self.address(start).fill(poison, (end - start) * WORD);
        }
    }
}
