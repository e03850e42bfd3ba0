//! How Rust values and guest values correspond.
#![expect(private_bounds, reason = "the traits are sealed")]

use std::{marker::PhantomData, sync::Arc};

use super::error::{Fault, usage};
use crate::{
    heap::{Ref, Storage},
    interpreter::Frame,
    ir::Word,
    link::Class,
    runtime::{Machine, Root, Trap},
};

/// A guest object. The handle keeps it alive and follows it when it moves. Clones are cheap, and refer to the same object.
#[derive(Clone, Debug)]
pub struct Object(pub(super) Arc<Root>);

impl Object {
    #[inline]
    pub(super) fn resolve(&self, machine: &Machine) -> Result<Ref, Fault> {
        match machine.handles.get(&self.0) {
            None => usage("the handle belongs to another VM"),
            Some(Ref::NULL) => usage("the handle is outdated: it did not exist in the snapshot that was restored"),
            Some(object) => Ok(object),
        }
    }
}

/// A guest array of primitives. [`Guest::slice`](crate::Guest::slice) borrows its elements.
#[derive(Clone, Debug)]
pub struct Array<T>(pub(super) Object, pub(super) PhantomData<fn() -> T>);

impl<T> Array<T> {
    /// The array as an object.
    pub fn as_object(&self) -> &Object {
        &self.0
    }
}

/// A type that a field, a parameter or a result is declared with.
#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub storage: Storage,
    /// For a reference.
    pub class: Option<&'static Class>,
}

impl Declared {
    pub fn of(machine: &Machine, descriptor: &str) -> Result<Self, Trap> {
        Ok(Self { storage: Storage::of(descriptor), class: machine.load_type(descriptor)? })
    }

    #[inline(always)]
    pub fn accepts(self, machine: &Machine, (storage, word): Lowered) -> bool {
        storage == self.storage
            && self.class.is_none_or(|class| word == 0 || machine.is_subtype(machine.class_of(Ref(word)), class))
    }
}

/// A value in the guest's form. A reference lasts until the next allocation.
pub(crate) type Lowered = (Storage, u64);

pub(super) fn type_of(machine: &Machine, (storage, word): Lowered) -> String {
    match (storage, word) {
        (Storage::Reference, 0) => "null".into(),
        (Storage::Reference, _) => {
            classfile::descriptor::type_name(&classfile::descriptor::of_class(&machine.class_of(Ref(word)).name))
        }
        _ => format!("{storage:?}").to_lowercase(),
    }
}

pub(crate) trait Lower {
    /// `None` for `()`.
    const STORAGE: Option<Storage> = Some(Storage::Reference);
    const ALLOCATES: bool = false;
    fn lower(&self, machine: &Machine) -> Result<u64, Fault>;
}

pub(crate) trait Lift: Sized {
    /// `None` for `()`, which takes anything.
    const STORAGE: Option<Storage> = Some(Storage::Reference);
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault>;

    fn fits(descriptor: &str) -> bool {
        Self::STORAGE.is_none_or(|storage| descriptor != "V" && Storage::of(descriptor) == storage)
    }
}

/// A Rust value that can go into the guest.
///
/// | Rust | Java |
/// | --- | --- |
/// | `bool`, `i8` or `u8`, `u16`, `i16`, `i32`, `i64`, `f32`, `f64` | `boolean`, `byte`, `char`, `short`, `int`, `long`, `float`, `double` |
/// | `&str`, `String` | a new `String` |
/// | `&[T]`, `Vec<T>` of the primitives | a new array |
/// | [`Object`], [`Array`], and references to them | that object |
/// | `Option` of the last three rows | `None` is null |
pub trait IntoGuest: Lower {}
impl<T: Lower + ?Sized> IntoGuest for T {}

/// A Rust value that can come out of the guest: an owned type of those under [`IntoGuest`], or `()` to ignore a result.
/// Null needs an `Option`.
pub trait FromGuest: Lift {}
impl<T: Lift> FromGuest for T {}

pub(crate) trait Primitive: Word + 'static {
    /// The name of its array class.
    const ARRAY: &str;
}

/// The Rust type of a primitive array's elements.
pub trait Element: Primitive {}
impl<T: Primitive> Element for T {}

macro_rules! primitives {
    ($($type:ty: $storage:ident $array:literal,)*) => {$(
        impl Primitive for $type {
            const ARRAY: &str = $array;
        }

        impl Lower for $type {
            const STORAGE: Option<Storage> = Some(Storage::$storage);
            #[inline]
            fn lower(&self, _: &Machine) -> Result<u64, Fault> {
                Ok(self.word())
            }
        }

        impl Lift for $type {
            const STORAGE: Option<Storage> = Some(Storage::$storage);
            #[inline]
            fn lift(_: &Machine, word: u64) -> Result<Self, Fault> {
                Ok(Self::from_word(word))
            }
        }
    )*};
}

primitives! {
    bool: Boolean "[Z",
    i8: Byte "[B",
    u8: Byte "[B",
    u16: Char "[C",
    i16: Short "[S",
    i32: Int "[I",
    i64: Long "[J",
    f32: Float "[F",
    f64: Double "[D",
}

impl Lower for () {
    const STORAGE: Option<Storage> = None;
    fn lower(&self, _: &Machine) -> Result<u64, Fault> {
        Ok(0)
    }
}

impl Lift for () {
    const STORAGE: Option<Storage> = None;
    #[inline]
    fn lift(_: &Machine, _: u64) -> Result<Self, Fault> {
        Ok(())
    }
}

impl<T: Lower + ?Sized> Lower for &T {
    const STORAGE: Option<Storage> = T::STORAGE;
    const ALLOCATES: bool = T::ALLOCATES;
    #[inline]
    fn lower(&self, machine: &Machine) -> Result<u64, Fault> {
        T::lower(self, machine)
    }
}

macro_rules! references {
    ($([$($generics:tt)*] $type:ty, $allocates:expr, |$this:ident, $machine:ident| $lower:expr;)*) => {$(
        impl<$($generics)*> Lower for $type {
            const ALLOCATES: bool = $allocates;
            #[inline]
            fn lower(&self, $machine: &Machine) -> Result<u64, Fault> {
                let $this = self;
                Ok($lower)
            }
        }
    )*};
}

references! {
    [] Object, false, |object, machine| object.resolve(machine)?.0;
    [T] Array<T>, false, |array, machine| array.0.resolve(machine)?.0;
    [] str, true, |text, machine| machine.new_string(text)?.0;
    [] String, true, |text, machine| machine.new_string(text)?.0;
    [T: Primitive] [T], true, |elements, machine| machine.new_filled(machine.load(T::ARRAY)?, elements)?.0;
    [T: Primitive] Vec<T>, true, |elements, machine| elements[..].lower(machine)?;
    [T: Primitive, const N: usize] [T; N], true, |elements, machine| elements[..].lower(machine)?;
    [T: Lower] Option<T>, T::ALLOCATES, |option, machine| {
        const { assert!(matches!(T::STORAGE, Some(Storage::Reference)), "only a reference can be null") };
        option.as_ref().map_or(Ok(0), |value| value.lower(machine))?
    };
}

/// The object in `word`, which must be of the class with this name if one is given.
fn expect(machine: &Machine, word: u64, class: Option<&str>) -> Result<Ref, Fault> {
    match class {
        _ if word == 0 => usage("the value is null: ask for an Option to allow that"),
        Some(class) if machine.class_of(Ref(word)).name != class => {
            let wanted = classfile::descriptor::type_name(&classfile::descriptor::of_class(class));
            usage(format!("the value is a {}, not a {wanted}", type_of(machine, (Storage::Reference, word))))
        }
        _ => Ok(Ref(word)),
    }
}

impl Lift for Object {
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault> {
        Ok(Self(machine.handles.add(expect(machine, word, None)?)))
    }
}

impl<T: Primitive> Lift for Array<T> {
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault> {
        Ok(Self(Object(machine.handles.add(expect(machine, word, Some(T::ARRAY))?)), PhantomData))
    }
}

impl<T: Primitive> Lift for Vec<T> {
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault> {
        Ok(expect(machine, word, Some(T::ARRAY))?.elements().to_vec())
    }
}

impl Lift for String {
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault> {
        Ok(Self::from_utf16_lossy(expect(machine, word, Some(crate::link::STRING))?.elements()))
    }
}

impl<T: Lift> Lift for Option<T> {
    fn lift(machine: &Machine, word: u64) -> Result<Self, Fault> {
        const { assert!(matches!(T::STORAGE, Some(Storage::Reference)), "only a reference can be null") };
        (word != 0).then(|| T::lift(machine, word)).transpose()
    }
}

/// A receiver and the longest tuple.
const MAX_ARGUMENTS: usize = 13;

/// Arguments in the guest's form.
pub(crate) struct Values {
    storages: [Storage; MAX_ARGUMENTS],
    words: [u64; MAX_ARGUMENTS],
    count: usize,
}

impl Values {
    #[inline(always)]
    pub fn new() -> Self {
        Self { storages: [Storage::Int; MAX_ARGUMENTS], words: [0; MAX_ARGUMENTS], count: 0 }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        &self.words[..self.count]
    }

    #[inline(always)]
    pub fn push_lowered(&mut self, value: Lowered) {
        (self.storages[self.count], self.words[self.count]) = value;
        self.count += 1;
    }

    #[inline(always)]
    pub fn push<T: Lower + ?Sized>(&mut self, machine: &Machine, value: &T) -> Result<(), Fault> {
        let Some(storage) = T::STORAGE else { return usage("() is not an argument") };
        let word = if T::ALLOCATES { self.keeping(machine, || value.lower(machine)) } else { value.lower(machine) }?;
        self.push_lowered((storage, word));
        Ok(())
    }

    /// Keeps the references up to date while `body` runs.
    pub fn keeping<T>(&mut self, machine: &Machine, body: impl FnOnce() -> T) -> T {
        let is_reference = |pair: &(&mut u64, &Storage)| *pair.1 == Storage::Reference;
        let first = machine.temporaries.borrow().len();
        machine
            .temporaries
            .borrow_mut()
            .extend(self.words.iter_mut().zip(&self.storages).filter(is_reference).map(|pair| Ref(*pair.0)));
        let result = body();
        let references = self.words.iter_mut().zip(&self.storages).filter(is_reference);
        references.zip(machine.temporaries.borrow_mut().drain(first..)).for_each(|((word, _), moved)| *word = moved.0);
        result
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Lowered> {
        self.storages.iter().copied().zip(self.words().iter().copied())
    }
}

pub(crate) trait LowerAll {
    fn lower_all(&self, machine: &Machine, values: &mut Values) -> Result<(), Fault>;
}

pub(crate) trait LiftAll: Sized {
    fn fit(descriptors: &[&str]) -> bool;
    fn lift_all(machine: &Machine, frame: Frame) -> Result<Self, Fault>;
}

/// The arguments of a call: a tuple of up to twelve [`IntoGuest`] values, such as `()`, `(1,)` or `("a", &object)`.
pub trait Arguments: LowerAll {}
impl<T: LowerAll> Arguments for T {}

/// The parameters of a native method: a tuple of up to twelve [`FromGuest`] types.
pub trait Parameters: LiftAll {}
impl<T: LiftAll> Parameters for T {}

macro_rules! tuples {
    ([$($done:tt)*] $name:ident $index:tt $($rest:tt)*) => {
        tuples!([$($done)*]);
        tuples!([$($done)* $name $index] $($rest)*);
    };
    ([$($name:ident $index:tt)*]) => {
        #[allow(unused_variables)]
        impl<$($name: Lower),*> LowerAll for ($($name,)*) {
            #[inline(always)]
            fn lower_all(&self, machine: &Machine, values: &mut Values) -> Result<(), Fault> {
                $(values.push(machine, &self.$index)?;)*
                Ok(())
            }
        }

        #[allow(unused_variables)]
        impl<$($name: Lift),*> LiftAll for ($($name,)*) {
            fn fit(descriptors: &[&str]) -> bool {
                descriptors.len() == <[u8]>::len(&[$($index),*]) $(&& $name::fits(descriptors[$index]))*
            }

            #[inline]
            fn lift_all(machine: &Machine, frame: Frame) -> Result<Self, Fault> {
                Ok(($($name::lift(machine, frame.get($index))?,)*))
            }
        }
    };
}

tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
