//! Loaded classes, fields and methods.

use std::{
    cell::{Cell, OnceCell, RefCell},
    fmt,
    hash::{Hash, Hasher},
    ptr,
};

use classfile::{
    Body, ClassAccessFlags, FieldAccessFlags, Kind, MethodAccessFlags, Text,
    descriptor::{self, type_name},
};

use crate::{
    heap::{Shape, Storage},
    ir::{Code, Inst, Pc},
    memory::Addr,
    native::Implementation,
};

/// The depth of superclasses up to which a type check is one comparison.
pub(crate) const DISPLAY: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Initialization {
    NotStarted,
    Running,
    Done,
    Failed,
}

#[repr(C)]
pub(crate) struct Class {
    /// Comes first, because the collector reads it at the class's address.
    pub shape: Shape,
    /// The ids of the class and its superclasses, by depth. Zero where there is none.
    pub display: [u32; DISPLAY],
    /// The answers for each selector: see [`super::dispatch`].
    pub table: Cell<Addr>,
    /// The offset in the space of classes. It is what an object's header holds.
    pub id: u32,
    /// The place in a display at which subclasses have this class, if they do.
    pub depth: Option<usize>,
    pub component: Option<&'static Class>,
    /// For an array: the id of its component, or 0 if any object may be stored.
    pub store_check: u32,
    /// The column that says which classes are subtypes of this one, if `depth` is `None`. 0 until needed.
    pub selector: Cell<u32>,
    pub own_table: RefCell<Vec<Addr>>,
    /// With slashes. An array has its descriptor, and a primitive type its keyword.
    pub name: Text,
    pub access: ClassAccessFlags,
    pub superclass: Option<&'static Class>,
    pub interfaces: Box<[&'static Class]>,
    /// Every direct and indirect superinterface, each after its own superinterfaces.
    pub all_interfaces: Box<[&'static Class]>,
    pub fields: Box<[Field]>,
    /// Sorted by name.
    pub methods: OnceCell<Box<[&'static Method]>>,
    /// Where the instance fields end, before padding.
    pub fields_end: usize,
    /// `None` for arrays and primitive types.
    pub file: Option<classfile::Class>,
    /// For a class that the VM generated: the class whose rights it has.
    pub host: Option<&'static Class>,
    pub nest_host: OnceCell<&'static Class>,
    pub finals_are_kept: OnceCell<bool>,
    pub array: OnceCell<&'static Class>,
    /// The root that holds the `java.lang.Class`, which is null until it is first needed.
    pub mirror: Addr,
    pub initialization: Cell<Initialization>,
    /// The instructions that were linked while the initialiser ran, as they were before. A failure puts them back.
    pub provisional: RefCell<Vec<(&'static Method, Pc, Inst)>>,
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
        super::source::is_core_name(&self.name)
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

    /// The general test. [`crate::runtime::Machine::is_subtype`] caches it.
    pub fn extends(&'static self, other: &Class) -> bool {
        match (self.component, other.component) {
            _ if self == other => true,
            (Some(mine), Some(theirs)) => mine.extends(theirs),
            _ if other.is_interface() => self.all_interfaces.contains(&other),
            _ => self.lineage().any(|class| class == other),
        }
    }
}

pub(crate) struct Field {
    pub name: Text,
    pub descriptor: Text,
    pub access: FieldAccessFlags,
    pub storage: Storage,
    /// The offset in the object, or the address of a static field.
    pub place: usize,
}

impl Field {
    pub fn is_static(&self) -> bool {
        self.access.contains(FieldAccessFlags::STATIC)
    }

    pub fn is_final(&self) -> bool {
        self.access.contains(FieldAccessFlags::FINAL)
    }
}

#[repr(C)]
pub(crate) struct Method {
    /// What compiled code calls: the method's machine code, or the bridge to the interpreter. It comes first.
    pub entry: Cell<Addr>,
    /// The calls that the interpreter may still make without asking the driver. It stays 0 until the method is
    /// translated, for a native method, and once the method is compiled.
    pub fuel: Cell<u32>,
    /// The address of the first step.
    pub start: Cell<Addr>,
    /// The index in the machine's list of methods.
    pub id: u32,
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
    pub code: OnceCell<Box<Code>>,
    pub native: RefCell<Option<Implementation>>,
    /// Whether some loaded class may override it.
    pub overridden: Cell<bool>,
    /// Its column in the dispatch tables, 0 until needed.
    pub selector: Cell<u32>,
    /// The types of the arguments, once the host has called it.
    pub declared: OnceCell<Box<[crate::api::Declared]>>,
    #[cfg(feature = "jit")]
    pub tier: std::cell::LazyCell<Box<crate::jit::Tier>>,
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

    /// For a method that has a frame past its entry.
    pub fn code(&self) -> &Code {
        self.code.get().expect("a method is translated before it runs")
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
        f.write_str(&self.name.dotted())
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
    format!("{} {}.{name}({})", type_name(descriptor::result(method)), owner.replace('/', "."), parameters.join(", "))
}
