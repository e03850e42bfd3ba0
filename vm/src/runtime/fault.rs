//! The exceptions that an instruction raises for its operands. Both tiers make them here.

use super::{Trap, null_message::NULL_POINTER};
use crate::class::Class;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fault {
    Null,
    Index,
    Cast,
    Division,
}

impl Fault {
    pub const ALL: [Self; 4] = [Self::Null, Self::Index, Self::Cast, Self::Division];

    /// The name of its exception's class.
    pub fn class(self) -> &'static str {
        match self {
            Self::Null => NULL_POINTER,
            Self::Index => "java/lang/ArrayIndexOutOfBoundsException",
            Self::Cast => "java/lang/ClassCastException",
            Self::Division => "java/lang/ArithmeticException",
        }
    }
}

impl Trap {
    #[cold]
    pub fn null_pointer() -> Self {
        Self::Raise(Box::new((Fault::Null.class().into(), None)))
    }

    #[cold]
    pub fn out_of_bounds(index: i32, length: usize) -> Self {
        Self::raise(Fault::Index.class(), format!("Index {index} out of bounds for length {length}"))
    }

    #[cold]
    pub fn failed_cast(from: &Class, to: &Class) -> Self {
        Self::raise(Fault::Cast.class(), format!("class {from} cannot be cast to class {to}"))
    }

    #[cold]
    pub fn division_by_zero() -> Self {
        Self::raise(Fault::Division.class(), "/ by zero")
    }

    /// The fault that this stands for, if it is one and its exception has yet to be made.
    pub fn fault(&self) -> Option<Fault> {
        let Self::Raise(raise) = self else { return None };
        Fault::ALL.into_iter().find(|fault| fault.class() == raise.0)
    }
}
