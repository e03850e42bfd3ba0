//! A set of numbers that grows as needed, and can be searched from any place in both directions.

use std::ops::Range;

const BITS: usize = u64::BITS as usize;

/// The last word is always zero. It stands for all that follow, so reading takes no branch.
#[derive(Clone)]
pub(super) struct Bitmap(Vec<u64>);

impl Default for Bitmap {
    fn default() -> Self {
        Self(vec![0])
    }
}

impl Bitmap {
    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.0[index.min(self.0.len() - 1)]
    }

    #[inline(always)]
    fn word_mut(&mut self, index: usize) -> &mut u64 {
        if index + 1 >= self.0.len() {
            self.grow(index);
        }
        &mut self.0[index]
    }

    #[cold]
    fn grow(&mut self, index: usize) {
        self.0.resize((index + 2).next_multiple_of(64), 0);
    }

    #[inline(always)]
    pub fn contains(&self, bit: usize) -> bool {
        self.word(bit / BITS) >> (bit % BITS) & 1 != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, bit: usize) {
        *self.word_mut(bit / BITS) |= 1 << (bit % BITS);
    }

    #[inline(always)]
    pub fn insert_range(&mut self, Range { mut start, end }: Range<usize>) {
        while start < end {
            let count = (end - start).min(BITS - start % BITS);
            *self.word_mut(start / BITS) |= u64::MAX >> (BITS - count) << (start % BITS);
            start += count;
        }
    }

    pub fn intersect_with(&mut self, other: &Self) {
        self.0.iter_mut().enumerate().for_each(|(index, word)| *word &= other.word(index));
    }

    /// The first number of a range that is in the set, or that is not.
    #[inline(always)]
    pub fn first(&self, is_member: bool, Range { mut start, end }: Range<usize>) -> Option<usize> {
        while start < end {
            let word = self.word(start / BITS);
            let rest = if is_member { word } else { !word } >> (start % BITS);
            if rest != 0 {
                return Some(start + rest.trailing_zeros() as usize).filter(|&found| found < end);
            }
            start += BITS - start % BITS;
        }
        None
    }

    /// The last number of a range that is in the set.
    pub fn last(&self, Range { start, mut end }: Range<usize>) -> Option<usize> {
        while start < end {
            let last = end - 1;
            let rest = self.word(last / BITS) << (BITS - 1 - last % BITS);
            if rest != 0 {
                return Some(last - rest.leading_zeros() as usize).filter(|&found| found >= start);
            }
            end = last - last % BITS;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_a_list_of_flags() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let (mut bitmap, mut flags) = (Bitmap::default(), [false; 600]);
            for _ in 0..rng.usize(..6) {
                let start = rng.usize(..400);
                let range = start..start + rng.usize(..140);
                bitmap.insert_range(range.clone());
                flags[range].fill(true);
            }
            for _ in 0..20 {
                let (range, wanted) = (rng.usize(..600)..rng.usize(..600), rng.bool());
                assert_eq!(bitmap.contains(range.start), flags[range.start]);
                assert_eq!(bitmap.first(wanted, range.clone()), range.clone().find(|&bit| flags[bit] == wanted));
                assert_eq!(bitmap.last(range.clone()), range.clone().rfind(|&bit| flags[bit]));
            }
        }
    }
}
