//! Long vector loops with 512-bit vectors. Each is a small function of its own, which follows the method's code.

mod encode;
mod kernel;

use classfile::Kind;
use cranelift_codegen::{
    ir::{InstBuilder, Signature, StackSlotData, StackSlotKind, Value, types},
    isa::CallConv,
};
use kernel::{Input, VECTOR, assemble, input_offset, reduction_offset};

use super::{
    Lowerer, Target, WORD, type_of,
    vector::{Groups, vector_type},
};
use crate::{
    ir::Binary,
    jit::{optimize::is_ordered, processor::has_wide_vectors},
};

impl Lowerer<'_> {
    /// Gives the value of each reduction, or `None` if the loop is left to narrow vectors.
    pub(super) fn wide_groups(&mut self, groups: &Groups<'_>) -> Option<Vec<Value>> {
        let plan = groups.plan;
        if !plan.is_long || !has_wide_vectors() {
            return None;
        }
        let kernel = assemble(self.graph, plan, groups.operands)?;
        let size = input_offset(plan, kernel.inputs.len()) as u32;
        let block = self.cursor.func.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 4));
        for (index, &input) in kernel.inputs.iter().enumerate() {
            let value = self.input(input, groups);
            self.cursor.ins().stack_store(WORD, value, block, input_offset(plan, index));
        }

        let signature = Signature { call_conv: CallConv::SystemV, ..self.signature([WORD; 3], None) };
        let function = self.import(Target::Kernel(kernel.code), signature);
        let address = self.cursor.ins().stack_addr(WORD, block, 0);
        let [start, end] = groups.range.map(|bound| self.cursor.ins().sextend(WORD, bound));
        self.cursor.ins().call(function, &[address, start, end]);

        let mut results = Vec::new();
        for (index, (&(op, value), &first)) in plan.reductions.iter().zip(&groups.firsts).enumerate() {
            let (kind, offset) = (self.graph[value].kind, reduction_offset(index));
            results.push(if is_ordered(op) {
                self.cursor.ins().stack_load(WORD, type_of(kind), block, offset)
            } else {
                let pieces = (offset..offset + VECTOR * i32::from(kind.slots())).step_by(16);
                let vectors: Vec<_> =
                    pieces.map(|piece| self.cursor.ins().stack_load(WORD, vector_type(kind), block, piece)).collect();
                self.fold_lanes(op, first, &vectors)
            });
        }
        Some(results)
    }

    fn input(&mut self, input: Input, groups: &Groups<'_>) -> Value {
        match input {
            Input::Word(word) => self.constant(WORD, word as i64),
            Input::Value(value) => self.value(value),
            Input::Base(access) => groups.bases[&access],
            Input::Distance(value, kind) => {
                let distance = self.value(value);
                let distance = self.with_constant(Binary::Iand, distance, if kind == Kind::Long { 63 } else { 31 });
                self.cursor.ins().uextend(types::I64, distance)
            }
        }
    }
}
