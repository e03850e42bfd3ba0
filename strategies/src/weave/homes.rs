//! Where saved values live, and the code that puts them there and takes them out.

use analyzer::ClassRef;
use classfile::{Constant, Insn, Kind, OBJECT, Opcode, Text, Type, descriptor};

use super::{Plan, StateStore};
use crate::{
    Optimisations,
    code::{OBJECT_TYPE, call_static, call_virtual, get_field, kind_of, put_field},
    generate::typed::box_class,
    runtime::{self, RuntimeMember},
};

/// The fields that every frame has.
const INTS: [RuntimeMember; INT_FIELDS] = [runtime::INT_0, runtime::INT_1, runtime::INT_2, runtime::INT_3];
const REFERENCES: [RuntimeMember; REFERENCE_FIELDS] =
    [runtime::REFERENCE_0, runtime::REFERENCE_1, runtime::REFERENCE_2, runtime::REFERENCE_3];
const REFERENCE_SETTERS: [RuntimeMember; REFERENCE_FIELDS] =
    [runtime::SET_REFERENCE_0, runtime::SET_REFERENCE_1, runtime::SET_REFERENCE_2, runtime::SET_REFERENCE_3];
const INT_FIELDS: usize = 4;
const REFERENCE_FIELDS: usize = 4;

/// A place for one value. Values that are never saved together share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    /// A number in a frame. Past its fields, each overflow cell holds any number.
    Number(usize),
    /// A reference in a frame.
    Reference(usize),
    /// An exactly typed field of the thread class.
    Field(usize),
}

/// The homes of one method.
#[derive(Debug, Default)]
pub(crate) struct Storage {
    /// By saved value.
    pub(super) homes: Vec<Home>,
    /// The descriptors of the thread class's fields.
    pub fields: Vec<Text>,
    /// The types that the class may not cast to, and that are therefore saved in a box.
    pub boxed: Vec<Text>,
}

impl Home {
    /// Where a trampolined method leaves its result, and an instance method keeps its owner if it has to.
    pub fn first(kind: Kind) -> Self {
        if kind == Kind::Reference { Self::Reference(0) } else { Self::Number(0) }
    }

    /// The first cell from `cell` on at which a number can start, and how many cells it takes there.
    pub fn number_from(cell: usize, is_wide: bool) -> (usize, usize) {
        let start = if is_wide && cell < INT_FIELDS { cell.next_multiple_of(2) } else { cell };
        (start, if is_wide && start < INT_FIELDS { 2 } else { 1 })
    }

    /// How many cells beyond its fields a frame needs for this home.
    pub fn overflow_needed(self) -> usize {
        match self {
            Self::Number(index) => (index + 1).saturating_sub(INT_FIELDS),
            Self::Reference(index) => (index + 1).saturating_sub(REFERENCE_FIELDS),
            Self::Field(_) => 0,
        }
    }

    pub fn field_name(index: usize) -> String {
        format!("value{index}")
    }

    /// Takes the frame off the stack, and pushes the value. A reference comes as an `Object`, except from a field.
    pub fn load(self, frame: &Text, kind: Kind, fields: &[Text]) -> Vec<Insn> {
        let mut code = match self {
            Self::Field(index) => return vec![get_field(frame, Self::field_name(index), &fields[index])],
            Self::Reference(index @ ..REFERENCE_FIELDS) => vec![REFERENCES[index].get()],
            Self::Reference(index) => vec![Insn::int((index - REFERENCE_FIELDS) as i32), runtime::GET_REFERENCE.call()],
            Self::Number(index @ ..INT_FIELDS) if kind.slots() == 1 => vec![INTS[index].get()],
            Self::Number(index @ ..INT_FIELDS) => vec![[runtime::GET_LONG_0, runtime::GET_LONG_2][index / 2].call()],
            Self::Number(index) => {
                let narrow = (kind.slots() == 1).then_some(Insn::Plain(Opcode::L2i));
                [Insn::int((index - INT_FIELDS) as i32), runtime::GET_NUMBER.call()].into_iter().chain(narrow).collect()
            }
        };
        code.extend(match kind {
            Kind::Float => Some(call_static("java/lang/Float", "intBitsToFloat", "(I)F")),
            Kind::Double => Some(call_static("java/lang/Double", "longBitsToDouble", "(J)D")),
            _ => None,
        });
        code
    }

    /// Takes the frame and the value off the stack.
    pub fn store(self, frame: &Text, kind: Kind, fields: &[Text]) -> Vec<Insn> {
        let code = match self {
            Self::Field(index) if kind == Kind::Reference => {
                return vec![call_virtual(frame, Self::field_name(index), format!("({})V", fields[index]))];
            }
            Self::Field(index) => return vec![put_field(frame, Self::field_name(index), &fields[index])],
            Self::Reference(index @ ..REFERENCE_FIELDS) => {
                vec![REFERENCE_SETTERS[index].call()]
            }
            Self::Reference(index) => vec![Insn::int((index - REFERENCE_FIELDS) as i32), runtime::SET_REFERENCE.call()],
            Self::Number(index @ ..INT_FIELDS) if kind.slots() == 1 => vec![INTS[index].put()],
            Self::Number(index @ ..INT_FIELDS) => vec![[runtime::SET_LONG_0, runtime::SET_LONG_2][index / 2].call()],
            Self::Number(index) => {
                let widen = (kind.slots() == 1).then_some(Insn::Plain(Opcode::I2l));
                widen.into_iter().chain([Insn::int((index - INT_FIELDS) as i32), runtime::SET_NUMBER.call()]).collect()
            }
        };
        to_bits(kind).into_iter().chain(code).collect()
    }

    /// Takes the frame off the stack, and sets this reference to null.
    pub(super) fn clear(self, frame: &Text, fields: &[Text]) -> Vec<Insn> {
        let store = match self {
            Self::Field(index) => vec![put_field(frame, Self::field_name(index), &fields[index])],
            Self::Reference(index @ ..REFERENCE_FIELDS) => vec![REFERENCES[index].put()],
            _ => self.store(frame, Kind::Reference, fields),
        };
        [Insn::Const(Constant::Null)].into_iter().chain(store).collect()
    }
}

/// Turns a `float` or a `double` on the stack into its bits.
pub(super) fn to_bits(kind: Kind) -> Option<Insn> {
    match kind {
        Kind::Float => Some(call_static("java/lang/Float", "floatToRawIntBits", "(F)I")),
        Kind::Double => Some(call_static("java/lang/Double", "doubleToRawLongBits", "(D)J")),
        _ => None,
    }
}

/// Takes a trampolined method's frame off the stack, and pushes its result.
pub(crate) fn load_result(kind: Kind) -> Vec<Insn> {
    match kind {
        Kind::Reference => vec![runtime::TAKE_FRAME_RESULT.call()],
        _ => Home::first(kind).load(&runtime::FRAME.into(), kind, &[]),
    }
}

impl Storage {
    /// How many numbers and references do not fit the frame's fields.
    pub(super) fn overflow(&self) -> (usize, usize) {
        let needed =
            |is_sort: fn(&&Home) -> bool| self.homes.iter().filter(is_sort).map(|home| home.overflow_needed()).max();
        let numbers = needed(|home| matches!(home, Home::Number(_)));
        let references = needed(|home| matches!(home, Home::Reference(_)));
        (numbers.unwrap_or(0), references.unwrap_or(0))
    }
}

impl Plan<'_> {
    /// The class of the object that holds this method's values.
    pub(super) fn frame_class(&self) -> Text {
        if let StateStore::Thread(class) = &self.store {
            class.clone()
        } else {
            self.context.convention.frame_class().into()
        }
    }

    pub(super) fn state_field(&self) -> RuntimeMember {
        if matches!(self.store, StateStore::Thread(_)) { runtime::THREAD_STATE } else { runtime::FRAME_STATE }
    }

    /// The field with the callee's frame, and the method that makes that if need be.
    pub(super) fn next_frame(&self) -> (RuntimeMember, RuntimeMember) {
        self.context.convention.next_frame(matches!(self.store, StateStore::Thread(_)))
    }

    /// Whether the first reference of the frame is for `this`.
    pub(super) fn stores_owner(&self) -> bool {
        !self.method.is_static()
            && match self.store {
                StateStore::Frame => !self.context.uses(Optimisations::OWNER_AT_CAPTURE),
                StateStore::Trampoline(_) => true,
                StateStore::Thread(_) => false,
            }
    }

    /// Pushes a saved value with its own type. `frame` pushes the frame.
    pub(super) fn load_saved(&self, key: usize, frame: &Insn) -> Vec<Insn> {
        let (value, home) = (&self.saved[key].1, self.storage.homes[key]);
        let mut code = vec![frame.clone()];
        code.extend(home.load(&self.frame_class(), kind_of(value), &self.storage.fields));
        if let (Type::Object(class), Home::Reference(_)) = (value, home) {
            if self.storage.boxed.contains(class) {
                code.push(call_static(
                    box_class(self.class, class),
                    "take",
                    format!("({OBJECT_TYPE}){}", descriptor::of_class(class)),
                ));
            } else if self.needs_cast(class) {
                code.push(Insn::CheckCast(class.clone()));
            }
        }
        code
    }

    /// Saves a value. The frame and the value are on the stack.
    pub(super) fn store_saved(&self, key: usize, frame: &Insn) -> Vec<Insn> {
        let (value, home, frame_class) = (&self.saved[key].1, self.storage.homes[key], self.frame_class());
        let mut code = Vec::new();
        if let Type::Object(class) = value
            && self.storage.boxed.contains(class)
        {
            code.push(frame.clone());
            code.extend(home.load(&frame_class, Kind::Reference, &[]));
            code.push(call_static(
                box_class(self.class, class),
                "put",
                format!("({}{OBJECT_TYPE}){OBJECT_TYPE}", descriptor::of_class(class)),
            ));
        }
        code.extend(home.store(&frame_class, kind_of(value), &self.storage.fields));
        code
    }

    /// The verifier takes any object for an interface that it can load, and a cast to one is slow.
    pub(super) fn needs_cast(&self, class: &Text) -> bool {
        let hierarchy = self.context.hierarchy;
        let takes_any = |found: ClassRef| found.is_interface() && hierarchy.loads_with(&found, &[self.class]);
        class != OBJECT && (class.starts_with('[') || !hierarchy.class(class).is_ok_and(takes_any))
    }
}
