//! Loops over groups of elements, and short copies, with 128-bit vectors.

use classfile::Kind;
use cranelift_codegen::{
    cursor::Cursor,
    ir::{
        Block, ConstantData, Endianness, InstBuilder, MemFlagsData, Type, Value,
        condcodes::IntCC,
        types::{F32X4, F64X2, I8, I8X16, I16, I16X8, I32, I32X4, I64, I64X2},
    },
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Lowerer, WORD, memory::UNALIGNED, type_of};
use crate::{
    heap::{Storage, object::ELEMENTS},
    ir::{Binary, Test, Unary},
    jit::{
        calls::move_bytes,
        graph::{NodeId, Op, Place},
        optimize::{GROUP, VectorLoop, is_idempotent, is_ordered},
    },
};

/// A value in four turns: one vector of 32-bit lanes, or two of 64-bit ones. A condition is a mask.
type Lanes = SmallVec<[Value; 2]>;
const TURNS: i32 = 4;

pub(super) fn vector_type(kind: Kind) -> Type {
    type_of(kind).by(128 / type_of(kind).bits()).unwrap_or(I32X4)
}

/// An [`Op::VectorLoop`] that has at least one group. All its operands are in registers.
pub(super) struct Groups<'a> {
    pub plan: &'a VectorLoop,
    pub operands: &'a [NodeId],
    /// The counter's first and last values.
    pub range: [Value; 2],
    /// The first value of each reduction.
    pub firsts: Vec<Value>,
    /// For each access, the address that it has when the counter is 0.
    pub bases: FxHashMap<NodeId, Value>,
}

/// The state of one quarter of a group.
struct Quarter<'a> {
    plan: &'a VectorLoop,
    lanes: FxHashMap<NodeId, Lanes>,
    bases: &'a FxHashMap<NodeId, Value>,
    counter: Value,
    /// The turns of the group that come before this quarter.
    skipped: i32,
}

impl Lowerer<'_> {
    fn spread(&mut self, scalar: Value, kind: Kind) -> Lanes {
        smallvec![self.cursor.ins().splat(vector_type(kind), scalar); kind.slots().into()]
    }

    fn parameter_like(&mut self, block: Block, value: Value) -> Value {
        let type_ = self.type_of(value);
        self.cursor.func.dfg.append_block_param(block, type_)
    }

    fn reinterpret(&mut self, type_: Type, vector: Value) -> Value {
        self.cursor.ins().bitcast(type_, MemFlagsData::new().with_endianness(Endianness::Little), vector)
    }

    /// Picks bytes of a vector.
    fn shuffled(&mut self, vector: Value, pick: impl Fn(usize) -> usize, type_: Type) -> Value {
        let mask =
            self.cursor.func.dfg.immediates.push((0..16).map(|byte| pick(byte) as u8 % 16).collect::<ConstantData>());
        let bytes = self.reinterpret(I8X16, vector);
        let picked = self.cursor.ins().shuffle(bytes, bytes, mask);
        self.reinterpret(type_, picked)
    }

    /// Gives the value of each reduction.
    pub(super) fn groups(&mut self, node: NodeId, plan: &VectorLoop) -> Vec<Value> {
        let graph = self.graph;
        let operands = &graph[node].operands;
        let scalars = self.values(operands);
        let mut bases = FxHashMap::default();
        for (&access, offset) in &plan.offsets {
            let (Op::Load(place) | Op::Store(place)) = graph[access].op else { continue };
            let mut base = self.value(graph[access].operands[0]);
            if let Some(offset) = *offset {
                // The counter may be anywhere, as long as the sum is an index.
                let (offset, start) = (self.value(offset), self.cursor.ins().sextend(WORD, scalars[0]));
                let first = self.cursor.ins().iadd(scalars[0], offset);
                let first = self.cursor.ins().sextend(WORD, first);
                let distance = self.cursor.ins().isub(first, start);
                let bytes = self.with_constant(Binary::Lshl, distance, place.storage().size().ilog2().into());
                base = self.cursor.ins().iadd(base, bytes);
            }
            bases.insert(access, base);
        }
        let (range, firsts) = ([scalars[0], scalars[1]], scalars[2..][..plan.reductions.len()].to_vec());
        let (before, done) = (self.new_block(), self.new_block());
        let has_groups = self.cursor.ins().icmp(IntCC::NotEqual, range[0], range[1]);
        let unchanged: Vec<_> = firsts.iter().map(|&first| first.into()).collect();
        self.cursor.ins().brif(has_groups, before, &[], done, &unchanged);

        self.cursor.goto_bottom(before);
        let groups = Groups { plan, operands, range, firsts, bases };
        let results = self.wide_groups(&groups).unwrap_or_else(|| self.narrow_groups(&groups));
        self.jump(done, &results);
        self.cursor.goto_bottom(done);
        results.iter().map(|&result| self.parameter_like(done, result)).collect()
    }

    fn narrow_groups(&mut self, Groups { plan, operands, range, firsts, bases }: &Groups<'_>) -> Vec<Value> {
        let (graph, mut lanes) = (self.graph, FxHashMap::default());
        for &invariant in &operands[2 + firsts.len()..] {
            let scalar = self.value(invariant);
            lanes.insert(invariant, self.spread(scalar, graph[invariant].kind));
        }
        let (turn, after) = (self.new_block(), self.new_block());
        let [start, end] = range.map(|bound| self.cursor.ins().sextend(WORD, bound));
        let steps = self.cursor.func.dfg.constants.insert((0..TURNS).flat_map(i32::to_le_bytes).collect());
        let (steps, starts, four) = (
            self.cursor.ins().vconst(I32X4, steps),
            self.spread(range[0], Kind::Int),
            self.constant(I32, TURNS.into()),
        );
        let (mut carried, fours) =
            (vec![start, self.cursor.ins().iadd(starts[0], steps)], self.spread(four, Kind::Int)[0]);
        // A reduction that is not ordered has two sets of lanes, which take turns so that neither waits for itself.
        for (&(op, value), &first) in plan.reductions.iter().zip(firsts) {
            if is_ordered(op) {
                carried.push(first);
            } else {
                let neutral = if is_idempotent(op) { first } else { self.constant(self.type_of(first), 0) };
                carried.extend(self.spread(neutral, graph[value].kind).repeat(2));
            }
        }
        self.jump(turn, &carried);

        self.cursor.goto_bottom(turn);
        for value in &mut carried {
            *value = self.parameter_like(turn, *value);
        }
        let mut quarter = Quarter { plan, lanes, bases, counter: carried[0], skipped: 0 };
        for index in 0..GROUP / TURNS {
            quarter.skipped = index * TURNS;
            quarter.lanes.insert(plan.counter, smallvec![carried[1]]);
            for &node in &plan.body {
                let lanes = self.vector_node(node, &quarter);
                quarter.lanes.insert(node, lanes);
            }
            let mut sums = &mut carried[2..];
            for &(op, value) in &plan.reductions {
                let lanes = self.as_numbers(value, &quarter);
                if is_ordered(op) {
                    sums[0] = lanes.iter().fold(sums[0], |sum, &vector| self.fold_lanes(op, sum, &[vector]));
                    sums = &mut sums[1..];
                    continue;
                }
                for (sum, &lane) in sums[index as usize % 2 * lanes.len()..].iter_mut().zip(&lanes) {
                    *sum = self.apply(op, *sum, lane);
                }
                sums = &mut sums[2 * lanes.len()..];
            }
            let uses_counter = |&node: &NodeId| {
                graph[node]
                    .operands
                    .iter()
                    .skip(if plan.offsets.contains_key(&node) { 2 } else { 0 })
                    .any(|&operand| operand == plan.counter)
            };
            if plan.body.iter().any(uses_counter) || plan.reductions.iter().any(|reduction| reduction.1 == plan.counter)
            {
                carried[1] = self.cursor.ins().iadd(carried[1], fours);
            }
        }
        carried[0] = self.with_constant(Binary::Ladd, carried[0], GROUP.into());
        let more = self.cursor.ins().icmp(IntCC::SignedLessThan, carried[0], end);
        self.cursor.ins().brif(more, turn, &carried.iter().map(|&value| value.into()).collect::<Vec<_>>(), after, &[]);

        self.cursor.goto_bottom(after);
        let (mut results, mut sums) = (firsts.clone(), &carried[2..]);
        for (result, &(op, value)) in results.iter_mut().zip(&plan.reductions) {
            let count = if is_ordered(op) { 1 } else { 2 * usize::from(graph[value].kind.slots()) };
            *result = if is_ordered(op) { sums[0] } else { self.fold_lanes(op, *result, &sums[..count]) };
            sums = &sums[count..];
        }
        results
    }

    /// Combines a number with all lanes of some vectors. Those of a single one are taken in order.
    pub(super) fn fold_lanes(&mut self, op: Binary, first: Value, vectors: &[Value]) -> Value {
        let all = vectors[1..].iter().fold(vectors[0], |all, &vector| self.apply(op, all, vector));
        (0..self.type_of(all).lane_count() as u8).fold(first, |result, lane| {
            let part = self.cursor.ins().extractlane(all, lane);
            self.apply(op, result, part)
        })
    }

    /// Turns the mask of a condition into 0 or 1.
    fn as_numbers(&mut self, value: NodeId, quarter: &Quarter<'_>) -> Lanes {
        let lanes = quarter.lanes[&value].clone();
        if self.graph[value].op.is_condition() && quarter.plan.body.contains(&value) {
            smallvec![self.cursor.ins().ineg(lanes[0])]
        } else {
            lanes
        }
    }

    fn vector_node(&mut self, node: NodeId, quarter: &Quarter<'_>) -> Lanes {
        let (op, operands) = (self.graph[node].op, &self.graph[node].operands);
        if let Op::Load(Place::Element(storage)) | Op::Store(Place::Element(storage)) = op {
            let bytes = self.with_constant(Binary::Lshl, quarter.counter, storage.size().ilog2().into());
            let place = (
                self.cursor.ins().iadd(quarter.bases[&node], bytes),
                ELEMENTS as i32 + quarter.skipped * storage.size() as i32,
            );
            let Some(&stored) = operands.get(2) else { return self.load_lanes(storage, place) };
            let is_fill = quarter.plan.offsets.len() == 1
                && storage.size() < 4
                && !quarter.plan.body.contains(&stored)
                && stored != quarter.plan.counter;
            let lanes = self.as_numbers(stored, quarter);
            self.store_lanes(storage, place, &lanes, is_fill.then_some(quarter.skipped));
            return Lanes::new();
        }
        let first = self.as_numbers(operands[0], quarter);
        match op {
            Op::Unary(op) => self.vector_unary(op, &first),
            Op::Binary(op @ (Binary::Ishl | Binary::Ishr | Binary::Iushr | Binary::Lshl | Binary::Lushr)) => {
                let distance = self.value(operands[1]);
                first.into_iter().map(|a| self.apply(op, a, distance)).collect()
            }
            Op::Binary(op) => first
                .into_iter()
                .zip(self.as_numbers(operands[1], quarter))
                .map(|(a, b)| self.apply(op, a, b))
                .collect(),
            Op::Compare(test) => {
                let (code, second) = (
                    if test.outcomes == Test::LESS { IntCC::SignedLessThan } else { IntCC::Equal },
                    self.as_numbers(operands[1], quarter),
                );
                smallvec![self.cursor.ins().icmp(code, first[0], second[0])]
            }
            _ => {
                let [a, b] = [1, 2].map(|index| self.as_numbers(operands[index], quarter)[0]);
                smallvec![self.cursor.ins().bitselect(quarter.lanes[&operands[0]][0], a, b)]
            }
        }
    }

    fn vector_unary(&mut self, op: Unary, lanes: &[Value]) -> Lanes {
        let a = lanes[0];
        match op {
            Unary::I2l => smallvec![self.cursor.ins().swiden_low(a), self.cursor.ins().swiden_high(a)],
            Unary::I2f => smallvec![self.cursor.ins().fcvt_from_sint(F32X4, a)],
            Unary::I2d => {
                let halves =
                    [a, self.shuffled(a, |byte| byte + 8, I32X4)].map(|half| self.cursor.ins().swiden_low(half));
                halves.into_iter().map(|half| self.cursor.ins().fcvt_from_sint(F64X2, half)).collect()
            }
            Unary::I2b | Unary::I2c | Unary::I2s => {
                let distance = self.constant(I32, if op == Unary::I2b { 24 } else { 16 });
                let high = self.cursor.ins().ishl(a, distance);
                smallvec![self.apply(if op == Unary::I2c { Binary::Iushr } else { Binary::Ishr }, high, distance)]
            }
            Unary::Ineg | Unary::Lneg => lanes.iter().map(|&a| self.cursor.ins().ineg(a)).collect(),
            Unary::Fneg | Unary::Dneg => lanes.iter().map(|&a| self.cursor.ins().fneg(a)).collect(),
            Unary::Sqrt => lanes.iter().map(|&a| self.cursor.ins().sqrt(a)).collect(),
            _ => lanes.iter().map(|&a| self.cursor.ins().fabs(a)).collect(),
        }
    }

    fn load_lanes(&mut self, storage: Storage, (base, offset): (Value, i32)) -> Lanes {
        let kind = storage.kind();
        match storage {
            Storage::Char => smallvec![self.cursor.ins().uload16x4(UNALIGNED, base, offset)],
            Storage::Short => smallvec![self.cursor.ins().sload16x4(UNALIGNED, base, offset)],
            Storage::Byte | Storage::Boolean => {
                let four = self.cursor.ins().load(I32, UNALIGNED, base, offset);
                let vector = self.cursor.ins().scalar_to_vector(I32X4, four);
                let bytes = self.reinterpret(I8X16, vector);
                let shorts = self.cursor.ins().swiden_low(bytes);
                smallvec![self.cursor.ins().swiden_low(shorts)]
            }
            _ => (0..kind.slots().into())
                .map(|half: i32| self.cursor.ins().load(vector_type(kind), UNALIGNED, base, offset + 16 * half))
                .collect(),
        }
    }

    /// `fill` is the turns that the group has done, if all store the same narrow value and nothing reads it.
    fn store_lanes(&mut self, storage: Storage, (base, offset): (Value, i32), lanes: &[Value], fill: Option<i32>) {
        let size = storage.size();
        if size >= 4 {
            return (0..)
                .zip(lanes)
                .for_each(|(half, &vector)| _ = self.cursor.ins().store(UNALIGNED, vector, base, offset + 16 * half));
        }
        let mut packed =
            self.shuffled(lanes[0], |byte| byte / size * 4 + byte % size, if size == 1 { I32X4 } else { I64X2 });
        match fill {
            Some(done) if done * size as i32 % 16 != 0 => return,
            Some(_) => {}
            None => packed = self.cursor.ins().extractlane(packed, 0),
        }
        self.cursor.ins().store(UNALIGNED, packed, base, offset);
    }

    /// Copies elements that are known to be within their arrays, which may overlap. Short runs need no call.
    pub(super) fn copy(&mut self, storage: Storage, operands: &[NodeId]) {
        let place = |this: &mut Self, operands: &[NodeId]| {
            let (base, offset) = this.locate(Place::Element(storage), operands);
            this.with_constant(Binary::Ladd, base, offset.into())
        };
        let (source, target, count) =
            (place(self, &operands[..2]), place(self, &operands[2..4]), self.value(operands[4]));
        let (bytes, done) = (self.scaled(count, storage), self.new_block());
        let (least, most) = self.graph.range(operands[4]);
        let (least, most) = (least.max(0) * storage.size() as i64, most * storage.size() as i64);
        // Each size moves a piece from the start and one from the end, which meet or overlap.
        for (size, type_, pieces) in
            [(65, I8, 0), (32, I16X8, 2), (16, I16X8, 1), (8, I64, 1), (4, I32, 1), (2, I16, 1), (1, I8, 1)]
        {
            if size > most || size < storage.size() as i64 {
                continue;
            }
            let (this_size, smaller, limit) = (self.new_block(), self.new_block(), self.constant(WORD, size));
            let is_enough = self.cursor.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, bytes, limit);
            if size <= least {
                self.jump(this_size, &[])
            } else {
                _ = self.cursor.ins().brif(is_enough, this_size, &[], smaller, &[])
            }
            self.cursor.goto_bottom(this_size);
            if pieces == 0 {
                self.cursor.func.layout.set_cold(this_size);
                self.call_function(move_bytes as *const () as usize, &[target, source, bytes], WORD);
            }
            let [source_end, target_end] = [source, target].map(|start| self.cursor.ins().iadd(start, bytes));
            let ends = (0..pieces)
                .flat_map(|piece| [(source, target, 16 * piece), (source_end, target_end, 16 * piece - size as i32)]);
            let loaded: Vec<_> = ends
                .map(|(from, to, offset)| (self.cursor.ins().load(type_, UNALIGNED, from, offset), to, offset))
                .collect();
            loaded
                .into_iter()
                .for_each(|(piece, to, offset)| _ = self.cursor.ins().store(UNALIGNED, piece, to, offset));
            self.jump(done, &[]);
            self.cursor.goto_bottom(smaller);
            if size <= least {
                break;
            }
        }
        self.jump(done, &[]);
        self.cursor.goto_bottom(done);
    }
}
