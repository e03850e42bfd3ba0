//! Loaded classes, fields and methods.
//!
//! These describe the program, and hold nothing of a tier: each layer above keeps what it knows of them in a
//! [`SideTable`]. The little that the linker fills in later is atomic, so the compiler's thread can share them.

#[cfg(feature = "jit")]
pub(crate) mod boxes;
mod registry;
mod side_table;

use std::{
    fmt,
    hash::{Hash, Hasher},
    ops::Deref,
    ptr,
    sync::{
        OnceLock,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use classfile::{
    Body, ClassAccessFlags, FieldAccessFlags, InnerClass, Kind, MethodAccessFlags, Text,
    descriptor::{self, type_name},
};

pub(crate) use registry::{Answer, Column, Registry, Selector, Table};
pub(crate) use side_table::SideTable;

use crate::heap::{Shape, Static, Storage};

pub(crate) const STRING: &str = "java/lang/String";
/// Its instances are arrays of words that only native methods can see.
pub(crate) const OPAQUE: &str = "jdk/internal/misc/Opaque";
/// This and a number follow the name of a class that a guest's loader has defined, if another class has that name.
const RENAMED: char = '\u{1}';
/// The depth of superclasses up to which a type check is one comparison.
pub(crate) const DISPLAY: usize = 8;

/// Whether only the core library may have a class of this name.
pub(crate) fn is_core_name(name: &str) -> bool {
    ["java/", "jdk/internal/", "jdk/proxy1/", "sun/"].iter().any(|start| name.starts_with(start))
}

#[repr(C)]
pub(crate) struct Class {
    /// Comes first, because the collector reads it at the class's address.
    pub shape: Shape,
    /// The ids of the class and its superclasses, by depth. Zero where there is none.
    pub display: [u32; DISPLAY],
    pub table: Table,
    /// The offset in the space of classes. It is what an object's header holds.
    pub id: u32,
    /// Counts up from 0, in the order of loading.
    pub index: usize,
    /// The place in a display at which subclasses have this class, if they do.
    pub depth: Option<usize>,
    pub component: Option<&'static Class>,
    /// Whether it is a primitive type or of the core library, or an array of such.
    pub has_core_element: bool,
    /// For an array: the id of its component, or 0 if any object may be stored.
    pub store_check: u32,
    /// Says which classes are subtypes of this one, if `depth` is `None`.
    pub column: Column,
    /// With slashes. An array has its descriptor, and a primitive type its keyword.
    pub name: Text,
    pub access: ClassAccessFlags,
    pub superclass: Option<&'static Class>,
    pub interfaces: Box<[&'static Class]>,
    /// Every direct and indirect superinterface, each after its own superinterfaces.
    pub all_interfaces: Box<[&'static Class]>,
    pub fields: Box<[Field]>,
    /// Sorted by name.
    pub methods: OnceLock<Box<[&'static Method]>>,
    /// Where the instance fields end, before padding.
    pub fields_end: usize,
    /// `None` for arrays and primitive types.
    pub file: Option<classfile::Class>,
    /// For a class that the VM generated: the class whose rights it has.
    pub host: Option<&'static Class>,
    pub nest_host: OnceLock<&'static Class>,
    pub finals_are_kept: OnceLock<bool>,
    pub array: OnceLock<&'static Class>,
    /// The root that holds the `java.lang.Class`, which is null until it is first needed.
    pub mirror: Static,
}

impl Class {
    pub fn is_interface(&self) -> bool {
        self.access.contains(ClassAccessFlags::INTERFACE)
    }

    pub fn is_primitive(&self) -> bool {
        self.file.is_none() && self.component.is_none()
    }

    pub fn is_instantiable(&self) -> bool {
        !self.access.intersects(ClassAccessFlags::INTERFACE | ClassAccessFlags::ABSTRACT)
    }

    /// Whether it is the only class that is a subtype of it.
    pub fn is_leaf(&self) -> bool {
        self.component.map_or(self.access.contains(ClassAccessFlags::FINAL), Self::is_leaf)
    }

    pub fn is_core(&self) -> bool {
        is_core_name(&self.name)
    }

    pub fn descriptor(&self) -> String {
        let primitive = descriptor::PRIMITIVES.iter().find(|primitive| self.is_primitive() && self.name == primitive.1);
        primitive.map_or_else(|| descriptor::of_class(&self.name), |primitive| primitive.0.into())
    }

    pub fn package(&self) -> &str {
        descriptor::package(&self.host.unwrap_or(self).name)
    }

    pub fn methods(&self) -> &[&'static Method] {
        self.methods.get().map_or(&[], |methods| methods)
    }

    pub fn methods_named(&self, name: &str) -> &[&'static Method] {
        let from = &self.methods()[self.methods().partition_point(|method| method.name.as_str() < name)..];
        &from[..from.iter().take_while(|method| method.name == name).count()]
    }

    pub fn declared_method(&self, name: &str, descriptor: &str) -> Option<&'static Method> {
        self.methods_named(name).iter().copied().find(|method| method.descriptor == descriptor)
    }

    /// This class, then its superclasses.
    pub fn lineage(&'static self) -> impl Iterator<Item = &'static Class> {
        std::iter::successors(Some(self), |class| class.superclass)
    }

    /// The general test. [`Registry::is_subtype`] caches it.
    pub fn extends(&'static self, other: &Class) -> bool {
        match (self.component, other.component) {
            _ if self == other => true,
            (Some(mine), Some(theirs)) => mine.extends(theirs),
            _ if other.is_interface() => self.all_interfaces.contains(&other),
            _ => self.lineage().any(|class| class == other),
        }
    }

    /// The fields that it declares.
    pub fn fields(&'static self) -> impl Iterator<Item = FieldRef> {
        self.fields.iter().map(move |field| FieldRef { owner: self, field })
    }

    #[inline]
    pub fn field(&'static self, index: usize) -> FieldRef {
        FieldRef { owner: self, field: &self.fields[index] }
    }

    /// Field lookup (JVMS 5.4.3.2).
    pub fn find_field(&'static self, matches: impl Fn(&Field) -> bool) -> Option<FieldRef> {
        let with_inherited =
            |direct: &&'static Class| [*direct].into_iter().chain(direct.all_interfaces.iter().rev().copied());
        let with_interfaces =
            |class: &'static Class| [class].into_iter().chain(class.interfaces.iter().flat_map(with_inherited));
        self.lineage().flat_map(with_interfaces).flat_map(Class::fields).find(|field| matches(field))
    }

    /// The fields of an instance, inherited ones included.
    pub fn instance_fields(&'static self) -> impl Iterator<Item = FieldRef> {
        self.lineage().flat_map(Class::fields).filter(|field| !field.is_static())
    }

    pub fn source_file(&self) -> Option<Text> {
        self.file.as_ref()?.source_file()
    }

    /// Its own row of the `InnerClasses` attribute.
    pub fn nesting(&self) -> Option<InnerClass> {
        self.file.as_ref()?.inner_classes().ok()?.into_iter().find(|inner| inner.name == self.name)
    }
}

pub(crate) struct Field {
    pub name: Text,
    pub descriptor: Text,
    pub access: FieldAccessFlags,
    pub storage: Storage,
    /// Where an instance field is in its object.
    pub offset: usize,
    /// Where a static field is.
    pub slot: Option<Static>,
    pub finality: Finality,
}

/// Settles between the compiler, which takes a final instance field to be constant, and reflection, which may write it.
#[derive(Default)]
pub(crate) struct Finality {
    is_relied_on: AtomicBool,
    is_open: AtomicBool,
}

impl Finality {
    /// Says whether the field is still closed, so that compiled code may rely on it.
    #[cfg(feature = "jit")]
    pub fn rely(&self) -> bool {
        self.is_relied_on.store(!self.is_open(), Relaxed);
        !self.is_open()
    }

    /// Says whether there may be compiled code that has relied on it.
    pub fn open(&self) -> bool {
        self.is_open.store(true, Relaxed);
        self.is_relied_on.swap(false, Relaxed)
    }

    pub fn is_open(&self) -> bool {
        self.is_open.load(Relaxed)
    }
}

/// A field with the class that declares it.
#[derive(Clone, Copy)]
pub(crate) struct FieldRef {
    owner: &'static Class,
    field: &'static Field,
}

impl FieldRef {
    #[inline(always)]
    pub fn owner(self) -> &'static Class {
        self.owner
    }

    /// Its place among its owner's fields.
    pub fn index(self) -> usize {
        self.owner.fields.iter().take_while(|&other| !ptr::eq(other, self.field)).count()
    }
}

impl Deref for FieldRef {
    type Target = Field;

    #[inline(always)]
    fn deref(&self) -> &Field {
        self.field
    }
}

impl fmt::Display for FieldRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the field {} {}.{}", type_name(&self.descriptor), self.owner, self.name)
    }
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.access.contains(FieldAccessFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.access.contains(FieldAccessFlags::FINAL)
    }
}

/// Counts up from 1, in the order of loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MethodId(pub u32);

impl MethodId {
    /// No id reaches this.
    pub const LIMIT: usize = 1 << 22;
}

pub(crate) struct Method {
    pub id: MethodId,
    pub owner: &'static Class,
    pub name: Text,
    pub descriptor: Text,
    pub access: MethodAccessFlags,
    /// The kinds of the arguments, the receiver included.
    pub parameters: Box<[Kind]>,
    pub result: Option<Kind>,
    /// The index in the class file.
    pub index: u16,
    /// The code of a method that the VM generated.
    pub generated: Option<Box<Body>>,
    /// Whether some loaded class may override it.
    pub overridden: AtomicBool,
    /// Says what a virtual call of it runs.
    pub column: Column,
}

impl Method {
    /// The local variable slot of each argument.
    pub fn parameter_slots(&self) -> impl Iterator<Item = u16> {
        self.parameters.iter().scan(0, |slot, kind| Some(std::mem::replace(slot, *slot + kind.slots())))
    }

    #[inline]
    pub fn is_static(&self) -> bool {
        self.access.contains(MethodAccessFlags::STATIC)
    }

    pub fn is_private(&self) -> bool {
        self.access.contains(MethodAccessFlags::PRIVATE)
    }

    pub fn is_abstract(&self) -> bool {
        self.access.contains(MethodAccessFlags::ABSTRACT)
    }

    pub fn is_native(&self) -> bool {
        self.access.contains(MethodAccessFlags::NATIVE)
    }

    pub fn is_synchronized(&self) -> bool {
        self.access.contains(MethodAccessFlags::SYNCHRONIZED) && self.name != "<clinit>"
    }

    /// Whether a virtual call of it always runs this very method.
    pub fn is_final(&self) -> bool {
        self.access.intersects(MethodAccessFlags::FINAL | MethodAccessFlags::PRIVATE)
            || self.owner.access.contains(ClassAccessFlags::FINAL)
    }

    pub fn is_overridden(&self) -> bool {
        self.overridden.load(Relaxed)
    }
}

macro_rules! compared_by_address {
    ($($type:ty)*) => {$(
        impl PartialEq for $type {
            fn eq(&self, other: &Self) -> bool {
                ptr::eq(self, other)
            }
        }

        impl Eq for $type {}

        impl Hash for $type {
            fn hash<H: Hasher>(&self, state: &mut H) {
                ptr::hash(self, state);
            }
        }
    )*};
}

compared_by_address!(Class Method);

/// The name as `Class.getName` gives it.
impl fmt::Display for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Reflection checks access by the package in this name, so that stays exact.
        let (package, own) = self.name.split_at(self.name.rfind('/').unwrap_or_default());
        f.write_str(&(package.to_owned() + &as_written(own)).replace('/', "."))
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&signature(&self.owner.name, &self.name, &self.descriptor))
    }
}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// A method as Java source declares it: `int p.C.m(long, java.lang.String)`.
pub(crate) fn signature(owner: &str, name: &str, method: &str) -> String {
    let parameters: Vec<_> = descriptor::parameters(method).map(type_name).collect();
    let (result, owner) = (type_name(descriptor::result(method)), owner.replace('/', "."));
    as_written(&format!("{result} {owner}.{name}({})", parameters.join(", ")))
}

/// A text in which each class has the name that its file gives it.
pub(crate) fn as_written(text: &str) -> String {
    let mut parts = text.split(RENAMED);
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |done, part| done + part.trim_start_matches(|c: char| c.is_ascii_digit()))
}
