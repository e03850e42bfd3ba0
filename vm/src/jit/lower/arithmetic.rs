//! Arithmetic and conditions.

use std::mem::offset_of;

use classfile::Kind;
use cranelift_codegen::ir::{
    InstBuilder, Value,
    condcodes::{CondCode, FloatCC, IntCC},
    types::{F32, F64, I8, I16, I32, I64},
};

use super::Lowerer;
use crate::{
    class::Class,
    ir::{
        Binary, Test, Unary,
        ops::{float_remainder, remainder},
    },
    jit::graph::{NodeId, Op},
};

impl Lowerer<'_> {
    /// What is not zero if the condition is as expected.
    pub(super) fn condition(&mut self, condition: NodeId, expected: bool) -> Value {
        let (op, operands) = (self.graph[condition].op, &self.graph[condition].operands);
        let first = self.value(if op.is_condition() { operands[0] } else { condition });
        let (code, a, b) = match op {
            Op::Compare(Test { kind: Kind::Float | Kind::Double, outcomes }) => {
                let code = match outcomes {
                    Test::LESS => FloatCC::LessThan,
                    Test::EQUAL => FloatCC::Equal,
                    Test::AT_MOST => FloatCC::LessThanOrEqual,
                    Test::AT_LEAST => FloatCC::GreaterThanOrEqual,
                    _ => FloatCC::OrderedNotEqual,
                };
                let second = self.value(operands[1]);
                return self.cursor.ins().fcmp(if expected { code } else { code.complement() }, first, second);
            }
            Op::Compare(Test { outcomes: Test::LESS, .. }) => (IntCC::SignedLessThan, first, self.value(operands[1])),
            Op::Compare(_) => (IntCC::Equal, first, self.value(operands[1])),
            Op::Below => (IntCC::UnsignedLessThan, first, self.value(operands[1])),
            Op::IsExactly(class) => (IntCC::Equal, self.class_id(first), self.constant(I32, class.id.into())),
            Op::IsSubclass(class) => {
                let ancestor = self.of_class(I32, first, offset_of!(Class, display) + 4 * class.depth.unwrap_or(0));
                (IntCC::Equal, ancestor, self.constant(I32, class.id.into()))
            }
            _ => (IntCC::NotEqual, first, self.constant(I32, 0)),
        };
        self.cursor.ins().icmp(if expected { code } else { code.complement() }, a, b)
    }

    pub(super) fn unary(&mut self, op: Unary, operand: NodeId) -> Value {
        use Unary::*;
        let (a, type_) = (self.value(operand), super::type_of(op.signature().1));
        let ins = self.cursor.ins();
        let value = match op {
            Ineg | Lneg => ins.ineg(a),
            Fneg | Dneg => ins.fneg(a),
            I2l => ins.sextend(I64, a),
            L2i => ins.ireduce(I32, a),
            I2f | I2d | L2f | L2d => ins.fcvt_from_sint(type_, a),
            F2i | F2l | D2i | D2l => ins.fcvt_to_sint_sat(type_, a),
            F2d => ins.fpromote(F64, a),
            D2f => ins.fdemote(F32, a),
            I2b => ins.ireduce(I8, a),
            I2c | I2s => ins.ireduce(I16, a),
            Sqrt => ins.sqrt(a),
            Floor => ins.floor(a),
            Ceil => ins.ceil(a),
            Rint => ins.nearest(a),
            Fabs | Dabs => ins.fabs(a),
            FloatBits | BitsFloat | DoubleBits | BitsDouble => self.bitcast(type_, a),
            Ipopcnt | Lpopcnt => ins.popcnt(a),
            Iclz | Lclz => ins.clz(a),
            Ictz | Lctz => ins.ctz(a),
            Ireverse | Lreverse => ins.bitrev(a),
            Iswap | Lswap => ins.bswap(a),
        };
        match op {
            I2b | I2s => self.cursor.ins().sextend(I32, value),
            I2c => self.cursor.ins().uextend(I32, value),
            Lpopcnt | Lclz | Lctz => self.cursor.ins().ireduce(I32, value),
            _ => value,
        }
    }

    pub(super) fn binary(&mut self, op: Binary, first: NodeId, second: NodeId) -> Value {
        match op {
            Binary::Imul | Binary::Lmul => self.multiply(first, second),
            Binary::Drem if self.isa.has_native_fma() => self.double_remainder(first, second),
            _ if op.divides() => self.divide(first, second, matches!(op, Binary::Irem | Binary::Lrem)),
            _ => {
                let (a, b) = (self.value(first), self.value(second));
                self.apply(op, a, b)
            }
        }
    }

    /// Works on vectors too, for the operations that Cranelift has for them.
    pub(super) fn apply(&mut self, op: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        let ins = self.cursor.ins();
        match op {
            Iadd | Ladd => ins.iadd(a, b),
            Isub | Lsub => ins.isub(a, b),
            Imul | Lmul => ins.imul(a, b),
            Idiv | Ldiv => ins.sdiv(a, b),
            Irem | Lrem => ins.srem(a, b),
            Fadd | Dadd => ins.fadd(a, b),
            Fsub | Dsub => ins.fsub(a, b),
            Fmul | Dmul => ins.fmul(a, b),
            Fdiv | Ddiv => ins.fdiv(a, b),
            Frem => self.call_function(float_remainder as *const () as usize, &[a, b], F32),
            Drem => self.call_function(remainder as *const () as usize, &[a, b], F64),
            Ishl | Lshl => ins.ishl(a, b),
            Ishr | Lshr => ins.sshr(a, b),
            Iushr | Lushr => ins.ushr(a, b),
            Irotl | Lrotl => ins.rotl(a, b),
            Iand | Land => ins.band(a, b),
            Ior | Lor => ins.bor(a, b),
            Ixor | Lxor => ins.bxor(a, b),
            Imin | Lmin => ins.smin(a, b),
            Imax | Lmax => ins.smax(a, b),
            Fmin | Dmin => ins.fmin(a, b),
            Fmax | Dmax => ins.fmax(a, b),
            MultiplyHigh => ins.smulhi(a, b),
            Lcmp | Fcmpl | Dcmpl | Fcmpg | Dcmpg => {
                let (greater, less) = match op {
                    Lcmp => {
                        (ins.icmp(IntCC::SignedGreaterThan, a, b), self.cursor.ins().icmp(IntCC::SignedLessThan, a, b))
                    }
                    Fcmpl | Dcmpl => (
                        ins.fcmp(FloatCC::GreaterThan, a, b),
                        self.cursor.ins().fcmp(FloatCC::UnorderedOrLessThan, a, b),
                    ),
                    _ => (
                        ins.fcmp(FloatCC::UnorderedOrGreaterThan, a, b),
                        self.cursor.ins().fcmp(FloatCC::LessThan, a, b),
                    ),
                };
                let order = self.cursor.ins().isub(greater, less);
                self.cursor.ins().sextend(I32, order)
            }
        }
    }
}
