//! Raw memory, the lowest layer.
//!
//! An [`Addr`] is only a number, and every use of what it points to is an `unsafe fn`. The range must be mapped, and
//! aligned for its type. What is read must be a valid value, and what is written must not be borrowed.
#![expect(unsafe_code)]

use std::{
    any::Any,
    cell::{Cell, RefCell},
    io, ptr, slice,
};

use memmap2::{MmapMut, MmapOptions};

/// A place in memory that the machine owns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Addr(pub usize);

impl Addr {
    pub fn of<T>(value: &T) -> Self {
        Self(ptr::from_ref(value).expose_provenance())
    }

    pub fn of_mut<T>(value: &mut T) -> Self {
        Self(ptr::from_mut(value).expose_provenance())
    }

    #[inline(always)]
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }

    #[inline(always)]
    pub fn minus(self, bytes: usize) -> Self {
        Self(self.0.wrapping_sub(bytes))
    }

    #[inline(always)]
    fn pointer<T>(self) -> *mut T {
        ptr::with_exposed_provenance_mut(self.0)
    }

    #[inline(always)]
    pub unsafe fn read<T: Copy>(self) -> T {
        // SAFETY: the address holds an aligned `T`, as the caller promises.
        unsafe { *self.pointer() }
    }

    #[inline(always)]
    pub unsafe fn write<T: Copy>(self, value: T) {
        // SAFETY: the address has aligned room for a `T`, as the caller promises.
        unsafe { *self.pointer() = value }
    }

    /// The value whose address [`Addr::of`] took. It must stay there for all of `'a`.
    #[inline(always)]
    pub unsafe fn get<'a, T>(self) -> &'a T {
        // SAFETY: as stated above.
        unsafe { &*self.pointer() }
    }

    /// The caller ends the borrow before the next allocation or guest instruction, and makes no overlapping one.
    pub unsafe fn slice<'a, T>(self, length: usize) -> &'a mut [T] {
        // SAFETY: the range is one array, and the caller keeps the borrow exclusive.
        unsafe { slice::from_raw_parts_mut(self.pointer(), length) }
    }

    /// Like [`Addr::slice`], but several borrows may overlap.
    pub unsafe fn view<'a, T>(self, length: usize) -> &'a [T] {
        // SAFETY: the range is one array, which nothing writes during the borrow.
        unsafe { slice::from_raw_parts(self.pointer(), length) }
    }

    /// The ranges may overlap.
    #[inline]
    pub unsafe fn copy_from(self, source: Self, bytes: usize) {
        // SAFETY: both ranges are within the machine's regions.
        unsafe { ptr::copy(source.pointer::<u8>(), self.pointer(), bytes) }
    }

    /// The same for whole words that do not overlap. A short run needs no call.
    #[inline(always)]
    pub unsafe fn copy_words_from(self, source: Self, bytes: usize) {
        // SAFETY: as above. A piece from the start and one from the end meet or overlap.
        unsafe {
            match bytes {
                16..=32 => {
                    [0, bytes - 16].into_iter().for_each(|at| self.plus(at).write(source.plus(at).read::<[u64; 2]>()))
                }
                33..=64 => {
                    [0, bytes - 32].into_iter().for_each(|at| self.plus(at).write(source.plus(at).read::<[u64; 4]>()))
                }
                _ => self.copy_from(source, bytes),
            }
        }
    }

    /// Says that the memory will soon be read. Any address will do.
    #[inline(always)]
    pub fn prefetch(self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: it is only a hint.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.pointer())
        };
        #[cfg(target_arch = "aarch64")]
        // SAFETY: it is only a hint.
        unsafe {
            std::arch::asm!("prfm pldl1keep, [{}]", in(reg) self.0, options(nomem, nostack, preserves_flags))
        };
    }

    #[inline]
    pub unsafe fn fill(self, byte: u8, bytes: usize) {
        // SAFETY: the range is within one of the machine's regions.
        unsafe { self.pointer::<u8>().write_bytes(byte, bytes) }
    }
}

/// Reserved address space. It starts as zeros, and a page takes memory only once it is touched.
pub(crate) struct Region {
    map: MmapMut,
    pub start: Addr,
}

impl Region {
    pub fn reserve(bytes: usize) -> io::Result<Self> {
        let mut map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon()?;
        Ok(Self { start: Addr(map.as_mut_ptr().expose_provenance()), map })
    }

    pub fn end(&self) -> Addr {
        self.start.plus(self.map.len())
    }

    /// Hands the pages back to the system. Their contents are then undefined, so nothing may still need them.
    #[cfg_attr(not(unix), expect(unused_variables))]
    pub unsafe fn release(&self, start: Addr, bytes: usize) {
        #[cfg(unix)]
        // SAFETY: nothing borrows the range. Failure only means that the pages stay.
        let _ = unsafe {
            self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start.0 - self.start.0, bytes)
        };
    }

    /// Asks for huge pages, which make fewer faults and TLB misses.
    #[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
    pub fn prefer_huge_pages(&self, start: Addr, bytes: usize) {
        #[cfg(target_os = "linux")]
        let _ = self.map.advise_range(memmap2::Advice::HugePage, start.0 - self.start.0, bytes);
    }
}

/// A region that is handed out from the bottom up, and never taken back.
pub(crate) struct Space {
    region: Region,
    top: Cell<Addr>,
    drops: RefCell<Vec<*mut dyn Any>>,
}

impl Space {
    pub fn reserve(bytes: usize) -> io::Result<Self> {
        let region = Region::reserve(bytes)?;
        // The first bytes stay unused, so that no offset is zero.
        Ok(Self { top: Cell::new(region.start.plus(16)), region, drops: RefCell::default() })
    }

    #[inline(always)]
    pub fn start(&self) -> Addr {
        self.region.start
    }

    pub fn used(&self) -> usize {
        self.top.get().0 - self.start().0
    }

    /// Zeroed bytes, aligned to eight.
    pub fn take(&self, bytes: usize) -> Option<Addr> {
        let next = self.top.get().plus(bytes.next_multiple_of(8));
        (next <= self.region.end()).then(|| self.top.replace(next))
    }

    /// Makes a value that knows its own offset. The reference must not be used once the space has been dropped.
    pub unsafe fn place<T: Any>(&self, make: impl FnOnce(u32) -> T) -> Option<&'static T> {
        const { assert!(align_of::<T>() <= 8) };
        let address = self.take(size_of::<T>())?;
        let value = make((address.0 - self.start().0) as u32);
        // SAFETY: `take` gave aligned room that nothing else uses.
        unsafe { address.pointer::<T>().write(value) };
        self.drops.borrow_mut().push(address.pointer::<T>());
        // SAFETY: it has just been written, and never moves.
        Some(unsafe { address.get() })
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        for &value in self.drops.get_mut().iter() {
            // SAFETY: `place` wrote it, and this is the only drop.
            unsafe { value.drop_in_place() };
        }
    }
}

/// Owns values that refer to each other in cycles, such as methods and their code.
pub(crate) struct Arena(RefCell<Vec<*mut dyn Any>>);

impl Arena {
    /// Its `'static` stands for "as long as the arena". The caller sees to it that no such reference is used once the
    /// arena is being dropped.
    pub unsafe fn new() -> Self {
        Self(RefCell::default())
    }

    pub fn keep<T: Any>(&self, value: T) -> &'static T {
        let pointer = Box::into_raw(Box::new(value));
        self.0.borrow_mut().push(pointer);
        // SAFETY: the box is freed only with the arena.
        unsafe { &*pointer }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        for &value in self.0.get_mut().iter() {
            // SAFETY: `keep` made the box, and this is the only drop.
            drop(unsafe { Box::from_raw(value) });
        }
    }
}

/// Roughly where the native stack ends now. It grows downwards.
#[inline(always)]
pub(crate) fn stack_pointer() -> usize {
    let pointer: usize;
    #[cfg(target_arch = "x86_64")]
    // SAFETY: only reads a register.
    unsafe {
        std::arch::asm!("mov {}, rsp", out(reg) pointer, options(pure, nomem, nostack, preserves_flags))
    };
    #[cfg(target_arch = "aarch64")]
    // SAFETY: only reads a register.
    unsafe {
        std::arch::asm!("mov {}, sp", out(reg) pointer, options(pure, nomem, nostack, preserves_flags))
    };
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        let probe = 0u8;
        pointer = Addr::of(std::hint::black_box(&probe)).0;
    }
    pointer
}

/// The same number, of which the optimiser knows nothing. Unlike `black_box`, it stays in a register.
#[inline(always)]
pub(crate) fn opaque(#[allow(unused_mut)] mut value: usize) -> usize {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    // SAFETY: it has no instructions.
    unsafe {
        std::arch::asm!("/* {} */", inout(reg) value, options(pure, nomem, nostack, preserves_flags))
    };
    value
}
