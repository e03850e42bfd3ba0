use std::fmt;

use crate::{Kind, Label, Method, OBJECT, Text, descriptor};

/// A verification type (JVMS 4.10.1.2).
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[expect(missing_docs)]
pub enum Type {
    /// No usable value. Also the second slot of a `long` or `double` local.
    Top,
    Int,
    Float,
    Long,
    Double,
    Null,
    /// `this` in a constructor, before it has called another constructor.
    UninitializedThis,
    /// The result of the `new` instruction with this label, before its constructor has run.
    Uninitialized(Label),
    /// A class name, or an array descriptor.
    Object(Text),
}

impl Type {
    /// The type of a value with this field descriptor. `V` gives `Top`.
    pub fn of(descriptor: &str) -> Self {
        match Kind::of(descriptor) {
            None => Self::Top,
            Some(Kind::Int) => Self::Int,
            Some(Kind::Long) => Self::Long,
            Some(Kind::Float) => Self::Float,
            Some(Kind::Double) => Self::Double,
            Some(Kind::Reference) => Self::Object(descriptor::class_name(descriptor).into()),
        }
    }

    /// The field descriptor of a number or a constructed object.
    pub fn descriptor(&self) -> Option<String> {
        match self {
            Self::Object(class) => Some(descriptor::of_class(class)),
            Self::Int | Self::Long | Self::Float | Self::Double => Some(self.kind()?.descriptor().into()),
            _ => None,
        }
    }

    /// The kind of the value, or `None` for `Top`.
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Top => None,
            Self::Int => Some(Kind::Int),
            Self::Float => Some(Kind::Float),
            Self::Long => Some(Kind::Long),
            Self::Double => Some(Kind::Double),
            _ => Some(Kind::Reference),
        }
    }

    /// Whether this is a `long` or a `double`.
    pub fn is_wide(&self) -> bool {
        matches!(self, Self::Long | Self::Double)
    }

    /// Whether this is an object whose constructor has not run.
    pub fn is_uninitialized(&self) -> bool {
        matches!(self, Self::UninitializedThis | Self::Uninitialized(_))
    }
}

/// The declared types at a place where paths meet.
///
/// A decoded frame is complete: locals past its end are `Top`. A frame that was moved into another method is partial,
/// and speaks only of its own run of locals and of the top of the stack. Only complete frames can be encoded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// `None` in a complete frame. Otherwise the slot that `locals` starts at.
    pub first_local: Option<u16>,
    /// One for each slot.
    pub locals: Vec<Type>,
    /// One for each value, the top last.
    pub stack: Vec<Type>,
}

impl Frame {
    /// The frame at the start of a method of the class `owner`.
    pub fn on_entry(owner: &Text, method: &Method) -> Self {
        let mut frame = Self::default();
        if !method.is_static() {
            let constructing = method.name == "<init>" && owner != OBJECT;
            frame.locals.push(if constructing { Type::UninitializedThis } else { Type::Object(owner.clone()) });
        }
        descriptor::parameters(&method.descriptor).for_each(|parameter| frame.push_local(Type::of(parameter)));
        frame
    }

    pub(crate) fn push_local(&mut self, local: Type) {
        let wide = local.is_wide();
        self.locals.push(local);
        self.locals.extend(wide.then_some(Type::Top));
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Top => "nothing",
            Self::Int => "int",
            Self::Float => "float",
            Self::Long => "long",
            Self::Double => "double",
            Self::Null => "null",
            Self::UninitializedThis => "unconstructed this",
            Self::Uninitialized(_) => "unconstructed object",
            Self::Object(name) => name,
        })
    }
}
