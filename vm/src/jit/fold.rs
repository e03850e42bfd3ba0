//! What can be told about a value from its own node, wherever it is used.

use classfile::Kind;

use super::graph::{Graph, NodeId, Op, Place};
use crate::{
    class::Class,
    heap::Storage,
    ir::{Binary, Test, Unary, Word, ops::Apply},
};

/// The least and the greatest that an `int` can be.
pub(super) type Range = (i64, i64);
const ANY: Range = (i32::MIN as i64, i32::MAX as i64);
/// How far into its operands a question about a value goes.
const DEPTH: u32 = 5;

pub(super) fn range_of(storage: Storage) -> Range {
    match storage {
        Storage::Boolean => (0, 1),
        Storage::Byte => (-128, 127),
        Storage::Char => (0, 0xFFFF),
        Storage::Short => (-0x8000, 0x7FFF),
        _ => ANY,
    }
}

pub(super) fn within(inner: Range, outer: Range) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl Graph {
    pub fn exact_class(&self, value: NodeId) -> Option<&'static Class> {
        match self[value].op {
            Op::New(class) | Op::NewArray(class) | Op::Virtual(class) | Op::Box(class) | Op::VirtualBox(class) => {
                Some(class)
            }
            Op::Raise(_, class) => Some(class),
            Op::Fixed(fixed) => Some(fixed.class),
            _ => None,
        }
    }

    pub fn is_non_null(&self, value: NodeId) -> bool {
        self.is_non_null_within(value, 2)
    }

    fn is_non_null_within(&self, value: NodeId, depth: u32) -> bool {
        let value = self.resolve(value);
        match self[value].op {
            Op::Param(0) => !self.method.is_static(),
            Op::Adopt | Op::GetClass => true,
            Op::Phi if depth > 0 && self.is_complete => {
                self[value].operands.iter().all(|&operand| self.is_non_null_within(operand, depth - 1))
            }
            _ => self.exact_class(value).is_some(),
        }
    }

    pub fn range(&self, value: NodeId) -> Range {
        self.range_within(value, DEPTH)
    }

    fn range_within(&self, value: NodeId, depth: u32) -> Range {
        let node = &self[self.resolve(value)];
        let operand = |index: usize| if depth == 0 { ANY } else { self.range_within(node.operands[index], depth - 1) };
        let constant = || self.int_of(self.resolve(node.operands[1]));
        let union = |a: Range, b: Range| (a.0.min(b.0), a.1.max(b.1));
        let range = match node.op {
            Op::Const(word) => (i64::from(word as i32), i64::from(word as i32)),
            Op::Length => (0, ANY.1),
            Op::Load(place) => range_of(place.storage()),
            Op::Unary(Unary::I2b) => range_of(Storage::Byte),
            Op::Unary(Unary::I2c) => range_of(Storage::Char),
            Op::Unary(Unary::I2s) => range_of(Storage::Short),
            Op::Select => union(operand(1), operand(2)),
            Op::Phi if self.is_complete && node.operands.len() <= 4 && depth > 1 => {
                node.operands.iter().map(|&operand| self.range_within(operand, depth / 2)).reduce(union).unwrap_or(ANY)
            }
            Op::Binary(op) => match (op, operand(0), operand(1)) {
                (Binary::Iadd, a, b) => (a.0 + b.0, a.1 + b.1),
                (Binary::Isub, a, b) => (a.0 - b.1, a.1 - b.0),
                (Binary::Imul, (0.., a), (0.., b)) => (0, a * b),
                (Binary::Iand, (0.., a), (0.., b)) => (0, a.min(b)),
                (Binary::Iand, (0.., most), _) | (Binary::Iand, _, (0.., most)) => (0, most),
                (Binary::Ior | Binary::Ixor, (0.., a), (0.., b)) => {
                    (0, ((a | b) as u64 + 1).next_power_of_two() as i64 - 1)
                }
                (Binary::Ishl, (0.., most), _) if let Some(by) = constant() => (0, most << (by & 31)),
                (Binary::Ishr, a, _) | (Binary::Iushr, a @ (0.., _), _) if let Some(by) = constant() => {
                    (a.0 >> (by & 31), a.1 >> (by & 31))
                }
                (Binary::Iushr, ..) if let Some(by) = constant() => (0, i64::from(u32::MAX) >> (by & 31)),
                (Binary::Irem, (0.., _), (1.., b)) => (0, b - 1),
                (Binary::Idiv, (0.., a), (1.., _)) => (0, a),
                (Binary::Imin, a, b) => (a.0.min(b.0), a.1.min(b.1)),
                (Binary::Imax, a, b) => (a.0.max(b.0), a.1.max(b.1)),
                _ => ANY,
            },
            op if op.is_condition() => (0, 1),
            _ => ANY,
        };
        if within(range, ANY) { range } else { ANY }
    }

    /// A value that exists already and equals what the operation would give.
    pub fn fold(&mut self, op: Op, operands: &[NodeId], kind: Kind) -> Option<NodeId> {
        let word = |index: usize| self.word_of(operands[index]);
        let result = match op {
            Op::Unary(unary) => match (word(0), unary) {
                (Some(a), _) => unary.specialize(Apply(a, 0)),
                (_, Unary::I2b) if within(self.range(operands[0]), range_of(Storage::Byte)) => {
                    return Some(operands[0]);
                }
                (_, Unary::I2c) if within(self.range(operands[0]), range_of(Storage::Char)) => {
                    return Some(operands[0]);
                }
                (_, Unary::I2s) if within(self.range(operands[0]), range_of(Storage::Short)) => {
                    return Some(operands[0]);
                }
                _ => return None,
            },
            Op::Binary(binary) => match (word(0), word(1)?) {
                (Some(a), b) => binary.specialize(Apply(a, b)),
                (_, b) => return self.is_identity(binary, operands[0], b).then_some(operands[0]),
            },
            Op::Select if operands[1] == operands[2] => return Some(operands[1]),
            Op::Select
                if kind == Kind::Int
                    && self[operands[0]].op.is_condition()
                    && [word(1), word(2)] == [Some(1), Some(0)] =>
            {
                return Some(operands[0]);
            }
            Op::Select => return Some(operands[if word(0)? != 0 { 1 } else { 2 }]),
            Op::Compare(test) => self.decide(test, operands[0], operands[1])?.word(),
            Op::Below if operands[0] == operands[1] => 0,
            Op::Below => match (self.range(operands[0]), self.range(operands[1])) {
                (index @ (0.., _), length) if index.1 < length.0 => 1,
                (index, length @ (0.., _)) if index.0 >= length.1 || index.1 < 0 => 0,
                _ => return None,
            },
            Op::IsExactly(_) | Op::IsSubclass(_) | Op::ClassId => {
                return self.fold_for_class(op, self.exact_class(operands[0])?);
            }
            Op::Load(Place::Field(field, _)) => match self[operands[0]].op {
                Op::Box(class) | Op::VirtualBox(class) if class == field.owner => {
                    return Some(self.resolve(self[operands[0]].operands[0]));
                }
                _ => return None,
            },
            Op::Length => match self[operands[0]].op {
                Op::Fixed(fixed) => fixed.length.into(),
                Op::NewArray(_) => return Some(self[operands[0]].operands[0]),
                Op::Adopt => return self.fold(op, &[self[operands[0]].operands[0]], kind),
                _ => return None,
            },
            _ => return None,
        };
        Some(self.constant(kind, result))
    }

    /// The value of an operation on an object of exactly this class.
    pub fn fold_for_class(&mut self, op: Op, class: &'static Class) -> Option<NodeId> {
        let value = match op {
            Op::IsExactly(wanted) => (class == wanted).into(),
            Op::IsSubclass(wanted) => class.extends(wanted).into(),
            Op::ClassId => class.id as i32,
            _ => return None,
        };
        Some(self.int(value))
    }

    fn is_identity(&self, op: Binary, value: NodeId, constant: u64) -> bool {
        use Binary::*;
        match op {
            Iadd | Ladd | Isub | Lsub | Ior | Lor | Ixor | Lxor | Ishl | Lshl | Ishr | Lshr | Iushr | Lushr => {
                constant == 0
            }
            Imul | Lmul | Idiv | Ldiv => constant == 1,
            Iand => (constant + 1).is_power_of_two() && within(self.range(value), (0, constant as i64)),
            _ => false,
        }
    }

    /// The outcome of a comparison, if it is certain.
    pub fn decide(&self, test: Test, a: NodeId, b: NodeId) -> Option<bool> {
        if let (Some(a), Some(b)) = (self.word_of(a), self.word_of(b)) {
            return Some(test.holds(a, b));
        }
        let is_new = |value: NodeId| matches!(self[value].op, Op::New(_) | Op::NewArray(_));
        let is_older =
            |value: NodeId| is_new(value) || matches!(self[value].op, Op::Fixed(_) | Op::Param(_) | Op::Local(_));
        let differs =
            |a: NodeId, b: NodeId| self.is_non_null(a) && self.word_of(b).is_some() || is_new(a) && is_older(b);
        let possible = match test.kind {
            Kind::Float | Kind::Double => return None,
            _ if a == b => Test::EQUAL,
            Kind::Reference if differs(a, b) || differs(b, a) => Test::NOT_EQUAL,
            Kind::Int => {
                let (a, b) = (self.range(a), self.range(b));
                u8::from(a.0 < b.1) | u8::from(a.0 <= b.1 && b.0 <= a.1) << 1 | u8::from(a.1 > b.0) << 2
            }
            _ => return None,
        };
        (possible & test.outcomes == possible || possible & test.outcomes == 0).then_some(possible & test.outcomes != 0)
    }
}
