//! Executable memory. It is never writable and executable at once, and is changed only by the guest's own thread.
#![expect(unsafe_code)]

use std::io;

use region::Protection;

use super::{
    calls::{Entry, bridge},
    processor::{direct_call, far_jump, write_code},
};
use crate::memory::{Addr, Region};

/// Within the reach of a direct call.
const SIZE: usize = 120 << 20;
const ALIGNMENT: usize = 64;

pub(super) struct CodeSpace {
    region: Region,
    pub used: usize,
}

/// Lets the code be changed until it is dropped.
pub(super) struct Writer<'a>(&'a mut CodeSpace);

impl CodeSpace {
    pub fn new() -> io::Result<Self> {
        let mut space = Self { region: Region::reserve(SIZE)?, used: ALIGNMENT };
        write_code(space.bridge(), &far_jump(Addr(bridge as *const () as usize)));
        // A system that forbids executable memory says so now.
        space.protect(Protection::READ_EXECUTE)?;
        Ok(space)
    }

    /// A jump to the bridge that direct calls can reach.
    pub fn bridge(&self) -> Addr {
        self.region.start
    }

    fn protect(&mut self, protection: Protection) -> io::Result<()> {
        let start = std::ptr::with_exposed_provenance::<u8>(self.region.start.0);
        // SAFETY: the range is this space's own, and its code does not run while it is writable.
        unsafe { region::protect(start, self.used, protection) }.map_err(io::Error::other)
    }

    pub fn open(&mut self) -> Writer<'_> {
        self.protect(Protection::READ_WRITE).expect("the protection of the code could be changed before");
        Writer(self)
    }
}

impl Writer<'_> {
    /// Gives `None` if the space is full.
    pub fn add(&mut self, code: &[u8]) -> Option<Addr> {
        let (start, used) =
            (self.0.region.start.plus(self.0.used), (self.0.used + code.len()).next_multiple_of(ALIGNMENT));
        self.0.used = (used <= SIZE).then_some(used)?;
        write_code(start, code);
        Some(start)
    }

    /// Points the direct call at `place` to some code. `None` is the bridge.
    pub fn patch(&mut self, place: Addr, target: Option<Addr>) {
        write_code(place, &direct_call(target.unwrap_or(self.0.bridge()).0.wrapping_sub(place.0) as isize));
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.0.protect(Protection::READ_EXECUTE).expect("the protection of the code could be changed before");
    }
}

/// `code` came from [`Writer::add`], and its space is still there.
#[inline(always)]
pub(super) fn entry(code: Addr) -> Entry {
    // SAFETY: all compiled code has this signature, apart from trailing parameters that it does not read.
    unsafe { std::mem::transmute(std::ptr::with_exposed_provenance::<()>(code.0)) }
}
