//! Division, and multiplication by constants.
//!
//! A constant divisor becomes a multiplication by its reciprocal, after Granlund and Montgomery, "Division by Invariant
//! Integers using Multiplication".

use classfile::Kind;
use cranelift_codegen::{
    cursor::Cursor,
    ir::{
        Block, InstBuilder, Value,
        condcodes::{FloatCC, IntCC},
        types::{F64, I32, I64},
    },
};

use super::Lowerer;
use crate::{
    ir::{Binary, ops::EXACT_QUOTIENT},
    jit::graph::NodeId,
};

impl Lowerer<'_> {
    fn signed_constant(&self, value: NodeId) -> Option<i64> {
        self.graph
            .word_of(value)
            .map(|word| if self.graph[value].kind == Kind::Int { (word as i32).into() } else { word as i64 })
    }

    /// Applies an operation whose second operand is a constant of the first's type.
    pub(super) fn with_constant(&mut self, op: Binary, value: Value, constant: i64) -> Value {
        let constant = self.constant(self.type_of(value), constant);
        self.apply(op, value, constant)
    }

    pub(super) fn multiply(&mut self, first: NodeId, second: NodeId) -> Value {
        let a = self.value(first);
        match self.signed_constant(second) {
            Some(factor) => self.times(a, factor),
            None => {
                let b = self.value(second);
                self.cursor.ins().imul(a, b)
            }
        }
    }

    /// A shift and an addition take two cycles, and a multiplication three.
    fn times(&mut self, value: Value, factor: i64) -> Value {
        let near = [(0, Binary::Iadd), (1, Binary::Iadd), (-1, Binary::Isub)];
        match near
            .into_iter()
            .find(|(step, _)| (2..1 << 30).contains(&factor) && ((factor - step) as u64).is_power_of_two())
        {
            Some((step, op)) => {
                let shifted = self.with_constant(Binary::Ishl, value, (factor - step).ilog2().into());
                if step == 0 { shifted } else { self.apply(op, shifted, value) }
            }
            None => self.with_constant(Binary::Imul, value, factor),
        }
    }

    /// The divisor is not zero.
    pub(super) fn divide(&mut self, first: NodeId, second: NodeId, wants_remainder: bool) -> Value {
        let is_natural = |value: NodeId| self.graph[value].kind == Kind::Int && self.graph.range(value).0 >= 0;
        let (is_natural, are_natural) = (is_natural(first), is_natural(first) && is_natural(second));
        let a = self.value(first);
        if let Some(divisor) = self.signed_constant(second).filter(|&divisor| divisor != 0) {
            let size = divisor.unsigned_abs();
            if wants_remainder && is_natural && size.is_power_of_two() {
                return self.with_constant(Binary::Iand, a, size as i64 - 1);
            }
            let quotient = self.quotient(a, size, is_natural);
            if wants_remainder {
                let product = self.times(quotient, size as i64);
                return self.cursor.ins().isub(a, product);
            }
            return if divisor < 0 { self.cursor.ins().ineg(quotient) } else { quotient };
        }
        let (b, done) = (self.value(second), self.new_block());
        let type_ = self.type_of(a);
        if type_ == I32 {
            self.divide_if_small([a, b], wants_remainder, done);
        }
        let result = match (are_natural, wants_remainder) {
            (true, true) => self.cursor.ins().urem(a, b),
            (true, false) => self.cursor.ins().udiv(a, b),
            (false, true) => self.cursor.ins().srem(a, b),
            // The processor traps on the least value over -1, where Java wraps around.
            (false, false) => {
                let (minus_one, negates) = (self.constant(type_, -1), self.cold_block());
                let is_usual = self.cursor.ins().icmp(IntCC::NotEqual, b, minus_one);
                self.require(is_usual, negates);
                self.within(negates, |this| {
                    let negated = this.cursor.ins().ineg(a);
                    this.jump(done, &[negated]);
                });
                self.cursor.ins().sdiv(a, b)
            }
        };
        self.jump(done, &[result]);
        self.cursor.goto_bottom(done);
        self.cursor.func.dfg.append_block_param(done, type_)
    }

    /// Goes to `done` with the result if the quotient is 0 or 1, as it is for a counter that wraps around.
    fn divide_if_small(&mut self, [a, b]: [Value; 2], wants_remainder: bool, done: Block) {
        let (small, large) = (self.new_block(), self.new_block());
        let [wide_a, wide_b] = [a, b].map(|value| self.cursor.ins().sextend(I64, value));
        // The half of a negative dividend is larger than any divisor.
        let half = self.with_constant(Binary::Lushr, wide_a, 1);
        let is_large = self.cursor.ins().icmp(IntCC::SignedGreaterThanOrEqual, half, wide_b);
        self.cursor.ins().brif(is_large, large, &[], small, &[]);
        self.cursor.goto_bottom(small);
        let is_one = self.cursor.ins().icmp(IntCC::SignedGreaterThanOrEqual, a, b);
        let result = if wants_remainder {
            let difference = self.cursor.ins().isub(a, b);
            self.cursor.ins().select(is_one, difference, a)
        } else {
            self.cursor.ins().uextend(I32, is_one)
        };
        self.jump(done, &[result]);
        self.cursor.goto_bottom(large);
    }

    /// The usual case of [`crate::ir::ops::remainder`], in line.
    pub(super) fn double_remainder(&mut self, first: NodeId, second: NodeId) -> Value {
        let (a, b) = (self.value(first), self.value(second));
        let (unusual, done) = (self.cold_block(), self.new_block());
        let [dividend, divisor] = [a, b].map(|value| self.cursor.ins().fabs(value));
        let (quotient, limit) = (self.cursor.ins().fdiv(dividend, divisor), self.cursor.ins().f64const(EXACT_QUOTIENT));
        let is_small = self.cursor.ins().fcmp(FloatCC::LessThan, quotient, limit);
        self.require(is_small, unusual);
        let (whole, negated) = (self.cursor.ins().trunc(quotient), self.cursor.ins().fneg(divisor));
        let (rest, zero) = (self.cursor.ins().fma(whole, negated, dividend), self.cursor.ins().f64const(0.0));
        let is_right = self.cursor.ins().fcmp(FloatCC::GreaterThanOrEqual, rest, zero);
        self.require(is_right, unusual);
        let result = self.cursor.ins().fcopysign(rest, a);
        self.jump(done, &[result]);
        self.within(unusual, |this| {
            let result = this.apply(Binary::Drem, a, b);
            this.jump(done, &[result]);
        });
        self.cursor.goto_bottom(done);
        self.cursor.func.dfg.append_block_param(done, F64)
    }

    /// Rounds towards zero.
    fn quotient(&mut self, dividend: Value, divisor: u64, is_natural: bool) -> Value {
        let bits = self.type_of(dividend).bits();
        let sign = self.with_constant(Binary::Ishr, dividend, i64::from(bits) - 1);
        if divisor.is_power_of_two() {
            let bias = self.with_constant(Binary::Iand, sign, (divisor - 1) as i64);
            let biased = if is_natural { dividend } else { self.cursor.ins().iadd(dividend, bias) };
            return self.with_constant(Binary::Ishr, biased, divisor.ilog2().into());
        }
        // The least shift at which the rounded-up reciprocal is exact for every dividend.
        let reciprocal = |shift: u32| (1u128 << (bits + shift)) / u128::from(divisor) + 1;
        let is_exact = |&shift: &u32| reciprocal(shift) * u128::from(divisor) - (1 << (bits + shift)) <= 2 << shift;
        let shift = (0..divisor.ilog2()).find(is_exact).unwrap_or(divisor.ilog2());
        let factor = reciprocal(shift) as i64;
        let floor = if bits == 32 {
            let wide = self.cursor.ins().sextend(I64, dividend);
            let product = self.with_constant(Binary::Imul, wide, factor);
            let floor = self.with_constant(Binary::Ishr, product, (32 + shift).into());
            self.cursor.ins().ireduce(I32, floor)
        } else {
            let high = self.with_constant(Binary::MultiplyHigh, dividend, factor);
            let high = if factor < 0 { self.cursor.ins().iadd(high, dividend) } else { high };
            self.with_constant(Binary::Ishr, high, shift.into())
        };
        if is_natural { floor } else { self.cursor.ins().isub(floor, sign) }
    }
}
