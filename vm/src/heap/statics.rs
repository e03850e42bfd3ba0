//! Values outside the heap: static fields, and the roots of class objects and string literals.

use std::{cell::RefCell, io};

use super::{Ref, Storage};
use crate::memory::{Addr, Space};

/// A place that never moves. If it is for a reference, it is a root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Static {
    address: Addr,
    storage: Storage,
}

impl Static {
    /// Where compiled code finds the address.
    pub const ADDRESS_OFFSET: usize = std::mem::offset_of!(Self, address);

    #[inline(always)]
    pub fn address(self) -> Addr {
        self.address
    }

    pub fn storage(self) -> Storage {
        self.storage
    }

    /// As a register holds it. Only the guest's thread may ask.
    #[inline(always)]
    pub unsafe fn load(self) -> u64 {
        self.storage.load(self.address)
    }

    /// A reference must be null, or point to an object of the type that the place is declared with.
    pub unsafe fn store(self, word: u64) {
        self.storage.store(self.address, word);
    }
}

pub(crate) struct Statics {
    space: Space,
    roots: RefCell<Vec<Addr>>,
}

impl Statics {
    /// No [`Static`] may be used once this has been dropped.
    pub unsafe fn new() -> io::Result<Self> {
        Ok(Self { space: Space::reserve(256 << 20)?, roots: RefCell::default() })
    }

    /// A new place, which holds zero.
    pub fn add(&self, storage: Storage) -> Option<Static> {
        let address = self.space.take(storage.size())?;
        self.roots.borrow_mut().extend((storage == Storage::Reference).then_some(address));
        Some(Static { address, storage })
    }

    /// Whether a place for a reference holds null.
    pub fn is_null(&self, place: Static) -> bool {
        // SAFETY: `self` cannot be shared, so this is the guest's thread.
        Ref(unsafe { place.load() }).is_null()
    }

    /// Whether a place for a reference was null, or not there yet, when an image was made.
    pub fn was_null(&self, place: Static, image: &[u8]) -> bool {
        let offset = place.address.0 - self.space.start().0;
        image.iter().skip(offset).take(size_of::<Ref>()).all(|&byte| byte == 0)
    }

    pub fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        self.roots.borrow().iter().copied().for_each(each);
    }

    pub fn image(&self) -> Box<[u8]> {
        // SAFETY: the range is the space's own, and is copied at once.
        unsafe { self.space.start().view(self.space.used()) }.into()
    }

    /// The image is of these statics, and the caller puts back the heap that goes with it.
    pub unsafe fn restore(&self, image: &[u8]) {
        let (saved, later) = self.space.start().slice::<u8>(self.space.used()).split_at_mut(image.len());
        saved.copy_from_slice(image);
        later.fill(0);
    }
}
