//! The layout of objects, which the collector and both tiers share.
//!
//! | Offset | Instance | Array | String |
//! | --- | --- | --- | --- |
//! | 0 | class id | class id | class id |
//! | 4 | identity hash | identity hash | identity hash |
//! | 8 | fields | length | length |
//! | 12 | | | cached `hashCode` |
//! | 16 | | elements | UTF-16 units |
//!
//! The collector also knows the first fields of `java.lang.ref.Reference` and `ReferenceQueue`.

use std::ops::Range;

use classfile::Kind;

use crate::memory::Addr;

pub(crate) const HASH: usize = 4;
pub(crate) const FIELDS: usize = 8;
pub(crate) const LENGTH: usize = 8;
pub(crate) const STRING_HASH: usize = 12;
pub(crate) const ELEMENTS: usize = 16;

pub(super) const REFERENT: usize = 8;
/// The queue that a reference has yet to be put in.
pub(super) const QUEUE: usize = 16;
/// The next reference in a queue. The last has itself.
pub(super) const NEXT: usize = 24;
/// The first reference in a queue.
pub(super) const HEAD: usize = 8;

/// Whether a collection may write to the fields that this class declares.
#[cfg(feature = "jit")]
pub(crate) fn is_changed_by_collector(class: &str) -> bool {
    class.starts_with("java/lang/ref/Reference")
}

/// How firmly a `java.lang.ref.Reference` holds its referent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Strength {
    /// Also that of a phantom reference, since nothing is finalised.
    Weak,
    /// Until the heap would otherwise be full.
    Soft,
}

impl Strength {
    /// For the class that brings it in. Subclasses inherit it.
    pub fn of(class: &str) -> Option<Self> {
        match class {
            "java/lang/ref/WeakReference" | "java/lang/ref/PhantomReference" => Some(Self::Weak),
            "java/lang/ref/SoftReference" => Some(Self::Soft),
            _ => None,
        }
    }
}

/// How a field or an array element is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    Boolean,
    Byte,
    Char,
    Short,
    Int,
    Float,
    Long,
    Double,
    Reference,
}

impl Storage {
    pub fn of(descriptor: &str) -> Self {
        match descriptor.as_bytes()[0] {
            b'Z' => Self::Boolean,
            b'B' => Self::Byte,
            b'C' => Self::Char,
            b'S' => Self::Short,
            b'I' => Self::Int,
            b'F' => Self::Float,
            b'J' => Self::Long,
            b'D' => Self::Double,
            _ => Self::Reference,
        }
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Boolean | Self::Byte => 1,
            Self::Char | Self::Short => 2,
            Self::Int | Self::Float => 4,
            Self::Long | Self::Double | Self::Reference => 8,
        }
    }

    pub fn kind(self) -> Kind {
        match self {
            Self::Float => Kind::Float,
            Self::Long => Kind::Long,
            Self::Double => Kind::Double,
            Self::Reference => Kind::Reference,
            _ => Kind::Int,
        }
    }

    /// Reads a value as a register holds it: 32-bit kinds have zeros in the upper half.
    #[inline(always)]
    pub unsafe fn load(self, place: Addr) -> u64 {
        match self {
            Self::Boolean | Self::Byte => u64::from(place.read::<i8>() as u32),
            Self::Char => place.read::<u16>().into(),
            Self::Short => u64::from(place.read::<i16>() as u32),
            Self::Int | Self::Float => place.read::<u32>().into(),
            Self::Long | Self::Double | Self::Reference => place.read(),
        }
    }

    /// Writes a value, without the write barrier.
    #[inline(always)]
    pub unsafe fn store(self, place: Addr, value: u64) {
        match self {
            Self::Boolean => place.write(value as u8 & 1),
            Self::Byte => place.write(value as u8),
            Self::Char | Self::Short => place.write(value as u16),
            Self::Int | Self::Float => place.write(value as u32),
            Self::Long | Self::Double | Self::Reference => place.write(value),
        }
    }
}

/// As a register holds a value of this kind.
impl From<Kind> for Storage {
    #[inline(always)]
    fn from(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int,
            Kind::Long => Self::Long,
            Kind::Float => Self::Float,
            Kind::Double => Self::Double,
            Kind::Reference => Self::Reference,
        }
    }
}

/// What the collector knows of a class. A class id is the offset of one of these.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    /// The size of an instance, a multiple of eight.
    pub size: usize,
    /// For an array or a string, its elements.
    pub elements: Option<Storage>,
    /// The offsets of the reference fields, inherited ones included.
    pub references: Box<[u32]>,
    /// For a reference object. Its referent is the first of those.
    pub strength: Option<Strength>,
}

impl Shape {
    pub fn array(elements: Storage) -> Self {
        Self { size: ELEMENTS, elements: Some(elements), references: Box::default(), strength: None }
    }

    #[inline(always)]
    pub(super) fn has_references(&self) -> bool {
        !self.references.is_empty() || self.elements == Some(Storage::Reference)
    }

    /// The part of a range of addresses that holds references as elements of an object.
    #[inline(always)]
    pub(super) unsafe fn elements_within(&self, object: Ref, within: Range<Addr>) -> Range<Addr> {
        let length = if self.elements == Some(Storage::Reference) { object.length() } else { 0 };
        object.at(ELEMENTS).max(within.start)..object.at(ELEMENTS + length * size_of::<Ref>()).min(within.end)
    }

    /// Passes on the slots of an object that are within a range of addresses, apart from a referent if `is_weak`.
    #[inline(always)]
    pub(super) unsafe fn for_slots(&self, object: Ref, within: Range<Addr>, is_weak: bool, mut each: impl FnMut(Addr)) {
        let elements = self.elements_within(object, within.clone());
        (elements.start.0..elements.end.0).step_by(size_of::<Ref>()).for_each(|slot| each(Addr(slot)));
        for &offset in &self.references[is_weak.into()..] {
            if within == super::EVERYWHERE || within.contains(&object.at(offset as usize)) {
                each(object.at(offset as usize));
            }
        }
    }

    #[inline(always)]
    pub unsafe fn size_of(&self, object: Ref) -> usize {
        self.elements.map_or(self.size, |elements| array_size(elements, object.length()))
    }
}

#[inline(always)]
pub(crate) fn array_size(elements: Storage, length: usize) -> usize {
    (ELEMENTS + length * elements.size() + 7) & !7
}

/// A raw reference. Any allocation may move its object, so only roots hold one across an allocation.
///
/// Its `unsafe fn`s need it to point to an object, which for the elements is an array or a string.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Ref(pub u64);

impl Ref {
    pub const NULL: Self = Self(0);

    #[inline(always)]
    pub fn is_null(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn at(self, offset: usize) -> Addr {
        Addr(self.0 as usize).plus(offset)
    }

    #[inline(always)]
    pub unsafe fn class_id(self) -> u32 {
        self.at(0).read()
    }

    #[inline(always)]
    pub unsafe fn length(self) -> usize {
        self.at(LENGTH).read::<u32>() as usize
    }

    /// The elements of an array of `T`, until the next allocation.
    pub unsafe fn elements<'a, T>(self) -> &'a [T] {
        self.at(ELEMENTS).view(self.length())
    }

    /// The elements of an array of `T`, until the next allocation. References need the write barrier.
    pub unsafe fn elements_mut<'a, T>(self) -> &'a mut [T] {
        self.at(ELEMENTS).slice(self.length())
    }
}

impl From<Addr> for Ref {
    #[inline(always)]
    fn from(address: Addr) -> Self {
        Self(address.0 as u64)
    }
}
