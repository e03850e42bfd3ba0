//! Puts off work on objects until the processor has had time to fetch them.

use crate::memory::Addr;

/// About the misses of the cache that a processor can have under way.
const LENGTH: usize = 16;

/// A short queue.
#[derive(Default)]
pub(super) struct Lookahead<T> {
    items: [T; LENGTH],
    /// How many have been taken out, and put in.
    taken: usize,
    added: usize,
}

impl<T: Copy> Lookahead<T> {
    /// Adds an item for which `object` will be read. Gives the oldest one, if that has had to make room.
    #[inline(always)]
    pub fn push(&mut self, item: T, object: Addr) -> Option<T> {
        // A small object may straddle two lines of the cache.
        object.prefetch();
        object.plus(40).prefetch();
        let oldest = if self.added - self.taken == LENGTH { self.pop() } else { None };
        self.items[self.added % LENGTH] = item;
        self.added += 1;
        oldest
    }

    #[inline(always)]
    pub fn pop(&mut self) -> Option<T> {
        (self.taken < self.added).then(|| {
            self.taken += 1;
            self.items[(self.taken - 1) % LENGTH]
        })
    }
}
