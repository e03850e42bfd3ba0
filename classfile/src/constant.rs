use std::{
    fmt,
    hash::{Hash, Hasher},
    sync::Arc,
};

use ristretto_classfile::ReferenceKind;

use crate::{Kind, Text};

/// A symbolic reference to a field or method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    /// The class in which the search starts.
    pub owner: Text,
    /// The member's name.
    pub name: Text,
    /// The member's descriptor.
    pub descriptor: Text,
    /// Whether this is a method whose owner is an interface.
    pub in_interface: bool,
}

/// A shared [`Member`].
pub type MemberRef = Arc<Member>;

impl Member {
    /// A reference to a field, or to a method of a class.
    pub fn new(owner: impl Into<Text>, name: impl Into<Text>, descriptor: impl Into<Text>) -> MemberRef {
        Arc::new(Self { owner: owner.into(), name: name.into(), descriptor: descriptor.into(), in_interface: false })
    }

    /// A reference to another member of the same owner.
    pub fn sibling(&self, name: impl Into<Text>, descriptor: impl Into<Text>) -> MemberRef {
        Arc::new(Self { name: name.into(), descriptor: descriptor.into(), ..self.clone() })
    }
}

/// A method handle constant.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handle {
    /// How the member is used.
    pub kind: ReferenceKind,
    /// The field or method.
    pub member: MemberRef,
}

impl Hash for Handle {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.kind.kind(), &self.member).hash(state);
    }
}

/// A dynamically computed constant or call site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dynamic {
    /// The name passed to the bootstrap method.
    pub name: Text,
    /// A field descriptor for a constant, a method descriptor for a call site.
    pub descriptor: Text,
    /// The bootstrap method.
    pub bootstrap: Handle,
    /// Its static arguments.
    pub arguments: Vec<Constant>,
}

/// A value that one instruction can push.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs)]
pub enum Constant {
    Null,
    Int(i32),
    Long(i64),
    /// The bits, so that `-0.0` and each NaN stay distinct.
    Float(u32),
    /// The bits.
    Double(u64),
    String(Text),
    Class(Text),
    MethodType(Text),
    Handle(Handle),
    Dynamic(Arc<Dynamic>),
}

impl Constant {
    /// The zero or null of a kind.
    pub fn zero(kind: Kind) -> Self {
        match kind {
            Kind::Int => Self::Int(0),
            Kind::Long => Self::Long(0),
            Kind::Float => Self::Float(0),
            Kind::Double => Self::Double(0),
            Kind::Reference => Self::Null,
        }
    }

    /// The kind of the value.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Int(_) => Kind::Int,
            Self::Long(_) => Kind::Long,
            Self::Float(_) => Kind::Float,
            Self::Double(_) => Kind::Double,
            Self::Dynamic(dynamic) => Kind::of(&dynamic.descriptor).unwrap_or(Kind::Reference),
            _ => Kind::Reference,
        }
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{} {}", self.owner, self.name, self.descriptor)
    }
}

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => write!(f, "null"),
            Self::Int(value) => write!(f, "{value}"),
            Self::Long(value) => write!(f, "{value}L"),
            Self::Float(bits) => write!(f, "{:?}f", f32::from_bits(*bits)),
            Self::Double(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Class(name) => write!(f, "{name}.class"),
            Self::MethodType(descriptor) => write!(f, "{descriptor}"),
            Self::Handle(handle) => write!(f, "handle {}", handle.member),
            Self::Dynamic(dynamic) => write!(f, "dynamic {}", dynamic.name),
        }
    }
}
