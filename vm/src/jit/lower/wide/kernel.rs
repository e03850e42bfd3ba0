//! A function that does a loop's groups with AVX-512, a whole group in each turn.
//!
//! It takes a block of memory, and the counter's first and last values. There is at least one group.

use classfile::Kind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::encode::*;
use crate::{
    heap::{Storage, object::ELEMENTS},
    ir::{Binary, Test, Unary},
    jit::{
        graph::{Graph, NodeId, Op, Place},
        optimize::{GROUP, VectorLoop, is_idempotent, is_ordered},
    },
};

/// The size of a vector in bytes.
pub(super) const VECTOR: i32 = 64;
const REGISTERS: u8 = 32;

/// A value in all turns of a group: one vector of 32-bit lanes, or two of 64-bit ones.
type Lanes = SmallVec<[Register; 2]>;

/// What the caller has to put in a word of the block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Input {
    Word(u64),
    Value(NodeId),
    /// The bits of an `int` that a shift of this kind heeds, as a `long`.
    Distance(NodeId, Kind),
    /// The address that an access has when the counter is 0.
    Base(NodeId),
}

/// Its block starts with room for two vectors for each reduction, in which it leaves their lanes. The inputs follow.
pub(super) struct Kernel {
    pub code: Vec<u8>,
    pub inputs: Vec<Input>,
}

pub(super) fn reduction_offset(index: usize) -> i32 {
    2 * VECTOR * index as i32
}

pub(super) fn input_offset(plan: &VectorLoop, index: usize) -> i32 {
    reduction_offset(plan.reductions.len()) + 8 * index as i32
}

struct Assembler<'a> {
    graph: &'a Graph,
    plan: &'a VectorLoop,
    /// The counter's first value.
    start: NodeId,
    /// What comes before the loop, and the loop.
    setup: Code,
    turn: Code,
    inputs: Vec<Input>,
    /// The inputs that are in all lanes of a register.
    spread: Vec<(Input, Kind, Register)>,
    lanes: FxHashMap<NodeId, Lanes>,
    /// Each value has registers of its own.
    taken: u8,
}

/// Takes the operands of the [`Op::VectorLoop`]. Gives `None` if the registers do not suffice.
pub(super) fn assemble(graph: &Graph, plan: &VectorLoop, operands: &[NodeId]) -> Option<Kernel> {
    let (setup, turn, inputs, spread, lanes) = Default::default();
    let mut this = Assembler { graph, plan, start: operands[0], setup, turn, inputs, spread, lanes, taken: 0 };
    for &node in &plan.body {
        let lanes = this.node(node);
        this.lanes.insert(node, lanes);
    }
    let mut ending = Code::default();
    for (index, &first) in operands[2..][..plan.reductions.len()].iter().enumerate() {
        for (half, sum) in (0..).zip(this.reduce(index, first)) {
            let place = Operand::Block(reduction_offset(index) + half * VECTOR);
            ending.vector(VMOVDQU32_STORE, sum, Register::UNUSED, place);
        }
    }
    if let Some(counters) = this.lanes.get(&plan.counter).map(|lanes| lanes[0]) {
        let step = this.spread(Input::Word(GROUP as u64), Kind::Int)[0];
        this.turn.vector(VPADDD, counters, counters, step);
    }
    this.turn.repeat(GROUP);
    ending.finish();
    let code = [this.setup.0, this.turn.0, ending.0].concat();
    (this.taken <= REGISTERS).then_some(Kernel { code, inputs: this.inputs })
}

fn opcode_of(op: Binary) -> Opcode {
    use Binary::*;
    match op {
        Iadd => VPADDD,
        Ladd => VPADDQ,
        Isub => VPSUBD,
        Lsub => VPSUBQ,
        Imul => VPMULLD,
        Lmul => VPMULLD.wide(),
        Iand | Land => VPANDD,
        Ior | Lor => VPORD,
        Ixor | Lxor => VPXORD,
        Imin => VPMINSD,
        Imax => VPMAXSD,
        Ishl => VPSLLVD,
        Lshl => VPSLLVD.wide(),
        Ishr => VPSRAVD,
        Iushr => VPSRLVD,
        Lushr => VPSRLVD.wide(),
        Fadd => VADDPS,
        Dadd => VADDPS.double(),
        Fsub => VSUBPS,
        Dsub => VSUBPS.double(),
        Fmul => VMULPS,
        Dmul => VMULPS.double(),
        Fdiv => VDIVPS,
        Ddiv => VDIVPS.double(),
        _ => unreachable!("{op:?} has no vector form"),
    }
}

/// The instructions that widen and narrow elements, or else that load and store them.
fn moves_of(storage: Storage) -> (Opcode, Opcode) {
    match storage {
        Storage::Boolean | Storage::Byte => (VPMOVSXBD, VPMOVDB),
        Storage::Char => (VPMOVZXWD, VPMOVDW),
        Storage::Short => (VPMOVSXWD, VPMOVDW),
        _ => (VMOVDQU32_LOAD, VMOVDQU32_STORE),
    }
}

impl Assembler<'_> {
    fn register(&mut self) -> Register {
        self.taken = self.taken.saturating_add(1);
        Register((self.taken - 1) % REGISTERS)
    }

    /// Gives its offset in the block.
    fn input(&mut self, input: Input) -> i32 {
        self.inputs.push(input);
        input_offset(self.plan, self.inputs.len() - 1)
    }

    /// A new register with an input in all its lanes.
    fn broadcast(&mut self, input: Input, kind: Kind) -> Register {
        let (result, place) = (self.register(), Operand::Block(self.input(input)));
        let opcode = if kind.slots() == 2 { VPBROADCASTQ } else { VPBROADCASTD };
        self.setup.vector(opcode, result, Register::UNUSED, place);
        result
    }

    /// An input in all turns. Nothing may change it.
    fn spread(&mut self, input: Input, kind: Kind) -> Lanes {
        let known = self.spread.iter().find(|known| (known.0, known.1) == (input, kind)).map(|known| known.2);
        let register = known.unwrap_or_else(|| self.broadcast(input, kind));
        self.spread.push((input, kind, register));
        Lanes::from_elem(register, kind.slots().into())
    }

    fn lanes(&mut self, value: NodeId) -> Lanes {
        if value == self.plan.counter && !self.lanes.contains_key(&value) {
            let (counters, steps) = (self.broadcast(Input::Value(self.start), Kind::Int), self.register());
            let ascending = [0x0706_0504_0302_0100, 0x0F0E_0D0C_0B0A_0908].map(|word| self.input(Input::Word(word)));
            self.setup.vector(VPMOVSXBD, steps, Register::UNUSED, Operand::Block(ascending[0]));
            self.setup.vector(VPADDD, counters, counters, steps);
            self.lanes.insert(value, Lanes::from_elem(counters, 1));
        }
        self.lanes.get(&value).cloned().unwrap_or_else(|| self.spread(Input::Value(value), self.graph[value].kind))
    }

    fn compute(&mut self, opcode: Opcode, first: Register, last: impl Into<Operand>) -> Register {
        let result = self.register();
        self.turn.vector(opcode, result, first, last);
        result
    }

    fn map(&mut self, opcode: Opcode, lanes: Lanes) -> Lanes {
        lanes.into_iter().map(|vector| self.compute(opcode, Register::UNUSED, vector)).collect()
    }

    fn combine(&mut self, opcode: Opcode, first: Lanes, second: Lanes) -> Lanes {
        first.into_iter().zip(second).map(|(a, b)| self.compute(opcode, a, b)).collect()
    }

    fn node(&mut self, node: NodeId) -> Lanes {
        use Binary::*;
        let (operands, kind) = (&self.graph[node].operands, self.graph[node].kind);
        match self.graph[node].op {
            Op::Load(Place::Element(storage)) | Op::Store(Place::Element(storage)) => self.access(node, storage),
            Op::Unary(op) => self.unary(op, operands[0]),
            Op::Binary(op) => {
                let second = match op {
                    Ishl | Ishr | Iushr | Lshl | Lushr => self.spread(Input::Distance(operands[1], kind), kind),
                    _ => self.lanes(operands[1]),
                };
                let first = self.lanes(operands[0]);
                self.combine(opcode_of(op), first, second)
            }
            Op::Compare(test) => {
                let [a, b] = [0, 1].map(|index| self.lanes(operands[index])[0]);
                self.turn.vector(if test.outcomes == Test::LESS { VPCMPGTD } else { VPCMPEQD }, Register::MASK, b, a);
                let [no, yes] = [0, 1].map(|word| self.spread(Input::Word(word), Kind::Int));
                self.combine(VPBLENDMD, no, yes)
            }
            Op::Select => {
                let [condition, yes, no] = [0, 1, 2].map(|index| self.lanes(operands[index]));
                self.turn.vector(VPTESTMD, Register::MASK, condition[0], condition[0]);
                self.combine(VPBLENDMD, no, yes)
            }
            op => unreachable!("{op:?} has no vector form"),
        }
    }

    fn access(&mut self, node: NodeId, storage: Storage) -> Lanes {
        let (base, (load, store)) = (self.input(Input::Base(node)), moves_of(storage));
        let place = |half: i32| Operand::Element { size: storage.size(), offset: ELEMENTS as i32 + half * VECTOR };
        self.turn.load_base(base);
        let Some(&stored) = self.graph[node].operands.get(2) else {
            let halves = 0..storage.kind().slots().into();
            return halves.map(|half| self.compute(load, Register::UNUSED, place(half))).collect();
        };
        for (half, vector) in (0..).zip(self.lanes(stored)) {
            self.turn.vector(store, vector, Register::UNUSED, place(half));
        }
        Lanes::new()
    }

    fn unary(&mut self, op: Unary, operand: NodeId) -> Lanes {
        use Unary::*;
        let (lanes, kind) = (self.lanes(operand), self.graph[operand].kind);
        let sign = 1 << (32 * u32::from(kind.slots()) - 1);
        let (opcode, word) = match op {
            I2f => return self.map(VCVTDQ2PS, lanes),
            Sqrt => return self.map(VSQRTPS.double(), lanes),
            I2l => return self.widen(VPMOVSXDQ, lanes[0]),
            I2d => return self.widen(VCVTDQ2PD, lanes[0]),
            I2b => return self.narrow(Storage::Byte, lanes[0]),
            I2c => return self.narrow(Storage::Char, lanes[0]),
            I2s => return self.narrow(Storage::Short, lanes[0]),
            Ineg => (VPSUBD, 0),
            Lneg => (VPSUBQ, 0),
            Fneg | Dneg => (VPXORD, sign),
            Fabs | Dabs => (VPANDD, sign - 1),
            _ => unreachable!("{op:?} has no vector form"),
        };
        let constant = self.spread(Input::Word(word), kind);
        self.combine(opcode, constant, lanes)
    }

    fn widen(&mut self, opcode: Opcode, vector: Register) -> Lanes {
        let (lower, upper) = (self.compute(opcode, Register::UNUSED, vector), self.register());
        self.turn.upper_half(upper, vector);
        self.turn.vector(opcode, upper, Register::UNUSED, upper);
        [lower, upper].into()
    }

    /// What the `int`s are once they have been in elements of this type.
    fn narrow(&mut self, storage: Storage, vector: Register) -> Lanes {
        let ((widen, narrow), result) = (moves_of(storage), self.register());
        self.turn.vector(narrow, vector, Register::UNUSED, result);
        self.turn.vector(widen, result, Register::UNUSED, result);
        Lanes::from_elem(result, 1)
    }

    /// Gives the registers that gather a reduction. An ordered one is whole in the first lane.
    fn reduce(&mut self, index: usize, first: NodeId) -> Lanes {
        let ((op, value), kind) = (self.plan.reductions[index], self.graph[first].kind);
        let lanes = self.lanes(value);
        if is_ordered(op) {
            let (sum, scratch) = (self.broadcast(Input::Value(first), kind), reduction_offset(index));
            for (half, vector) in (0..).zip(lanes) {
                self.turn.vector(VMOVDQU32_STORE, vector, Register::UNUSED, Operand::Block(scratch + half * VECTOR));
            }
            let (add, size) = if kind == Kind::Double { (VADDSS.double(), 8) } else { (VADDSS, 4) };
            (0..GROUP).for_each(|lane| self.turn.vector(add, sum, sum, Operand::Block(scratch + lane * size)));
            return Lanes::from_elem(sum, 1);
        }
        let neutral = if is_idempotent(op) { Input::Value(first) } else { Input::Word(0) };
        let gather = |vector| {
            let sum = self.broadcast(neutral, kind);
            self.turn.vector(opcode_of(op), sum, sum, vector);
            sum
        };
        lanes.into_iter().map(gather).collect()
    }
}
