//! A copy of the whole heap, to go back to.

use super::{CARD, Heap, Ref, Spaces};
use crate::memory::Addr;

pub(crate) struct Image {
    spaces: Spaces,
    top: Addr,
    /// Each range of memory with its contents.
    ranges: Vec<(Addr, Box<[u8]>)>,
}

impl Image {
    pub fn size(&self) -> usize {
        self.ranges.iter().map(|(_, bytes)| bytes.len()).sum()
    }
}

impl Heap {
    /// Collect first: garbage is copied too.
    pub unsafe fn image(&self) -> Image {
        let spaces = self.spaces.borrow().clone();
        let old = spaces.old.span;
        let spans = [self.eden(&spaces), spaces.survivors, old].map(|span| (span.start, span.size()));
        let cards = (self.card(old.start), old.size().div_ceil(CARD));
        let ranges = spans.into_iter().chain([cards]).chain(spaces.large.blocks());
        let ranges = ranges.map(|(start, size)| (start, start.view(size).into())).collect();
        Image { spaces, top: self.top.get(), ranges }
    }

    /// Puts every object back at the address that it had. The image is of this heap, and the caller puts back the roots.
    pub unsafe fn restore(&self, image: &Image) {
        let spaces = &mut *self.spaces.borrow_mut();
        self.clear_cards(spaces.old.span.start, spaces.old.span.size());
        let (stats, fresh) = (spaces.stats, spaces.large.fresh);
        spaces.clone_from(&image.spaces);
        (spaces.stats, spaces.large.fresh) = (stats, fresh);
        for (start, bytes) in &image.ranges {
            start.slice(bytes.len()).copy_from_slice(bytes);
        }
        for (start, size) in spaces.large.blocks() {
            if self.shape(Ref::from(start).class_id()).has_references() {
                self.mark_cards(start, size);
            }
        }
        self.top.set(image.top);
        self.open_eden(spaces);
    }
}
