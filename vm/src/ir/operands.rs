//! The operand stack during translation. Loads and constants emit nothing: the entry just says where the value is.
//!
//! An entry is a constant, a local, its own level's register, or the register of a lower entry that is in place. So
//! putting an entry in place never overwrites what another one needs.

use classfile::{Kind, Label, Opcode};

use super::{Inst, Operand, Place, Reg};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Entry {
    pub kind: Kind,
    pub operand: Operand,
    /// The `new String` that this stands for. Its constructor makes the real object, which replaces every copy.
    pub uninitialized: Option<Label>,
}

/// What is known at a label. Every entry is in place.
#[derive(Clone, Default)]
pub(super) struct State {
    pub stack: Vec<Entry>,
    pub uninitialized_locals: Vec<(Reg, Label)>,
}

pub(super) struct Emitter {
    pub insts: Vec<Inst>,
    pub places: Vec<Place>,
    pub place: Place,
    pub state: State,
    /// The register of the stack's lowest level.
    pub base: Reg,
    pub deepest: usize,
    straight: usize,
}

impl Emitter {
    /// The most steps between two looks at the native stack.
    const MAX_STRAIGHT: usize = 200;

    pub fn new(base: Reg) -> Self {
        let place = Place { line: 0, op: u16::MAX, catches: 0 };
        Self { insts: Vec::new(), places: Vec::new(), place, state: State::default(), base, deepest: 0, straight: 0 }
    }

    pub fn emit(&mut self, inst: Inst) {
        self.straight = if inst.falls_through() && !matches!(inst, Inst::Poll) { self.straight + 1 } else { 0 };
        self.insts.push(inst);
        self.places.push(self.place);
        if self.straight == Self::MAX_STRAIGHT {
            self.emit(Inst::Poll);
        }
    }

    /// The register of a level. The translator refuses the method if this wraps.
    pub fn level(&mut self, level: usize) -> Reg {
        self.deepest = self.deepest.max(level);
        self.base.wrapping_add(level as Reg)
    }

    pub fn next_level(&mut self) -> Reg {
        self.level(self.state.stack.len())
    }

    pub fn push(&mut self, kind: Kind, operand: Operand) {
        self.state.stack.push(Entry { kind, operand, uninitialized: None });
    }

    pub fn pop(&mut self) -> Entry {
        self.state.stack.pop().expect("the verifier checked the depth")
    }

    /// Pops a value that has to be in a register.
    pub fn pop_reg(&mut self) -> Reg {
        let top = self.state.stack.len() - 1;
        if let Operand::Imm(_) = self.state.stack[top].operand {
            self.put_in_place(top);
        }
        self.pop().operand.reg()
    }

    pub fn pop_regs(&mut self, count: usize) -> Box<[(Kind, Operand)]> {
        let mut operands = vec![(Kind::Int, Operand::Imm(0)); count];
        for operand in operands.iter_mut().rev() {
            *operand = (self.state.stack[self.state.stack.len() - 1].kind, Operand::Reg(self.pop_reg()));
        }
        operands.into()
    }

    /// Pops two values, of which only the second may be a constant. Says whether it had to exchange them.
    pub fn pop_pair(&mut self, may_exchange: bool) -> (Reg, Operand, bool) {
        let second = self.pop().operand;
        match (self.state.stack.last().map(|entry| entry.operand), second) {
            (Some(Operand::Imm(_)), Operand::Reg(reg)) if may_exchange => (reg, self.pop().operand, true),
            _ => (self.pop_reg(), second, false),
        }
    }

    fn put_in_place(&mut self, level: usize) {
        let (dst, entry) = (self.level(level), self.state.stack[level]);
        if entry.operand != Operand::Reg(dst) {
            self.emit(Inst::Move { kind: entry.kind, dst, src: entry.operand });
            self.state.stack[level].operand = Operand::Reg(dst);
        }
    }

    /// Puts every entry in place, as paths that meet need them.
    pub fn flush(&mut self) {
        (0..self.state.stack.len()).for_each(|level| self.put_in_place(level));
    }

    /// Gets ready for a write to a local.
    pub fn release(&mut self, local: Reg) {
        for level in 0..self.state.stack.len() {
            if self.state.stack[level].operand == Operand::Reg(local) {
                self.put_in_place(level);
            }
        }
        self.state.uninitialized_locals.retain(|&(reg, _)| reg != local);
    }

    pub fn shuffle(&mut self, opcode: Opcode) {
        let (copied_words, skipped_words) = match opcode {
            Opcode::Pop | Opcode::Dup => (1, 0),
            Opcode::Pop2 | Opcode::Dup2 => (2, 0),
            Opcode::DupX1 | Opcode::Swap => (1, 1),
            Opcode::DupX2 => (1, 2),
            Opcode::Dup2X1 => (2, 1),
            _ => (2, 2),
        };
        let top = self.state.stack.len();
        let (first_copied, bottom) = (self.below(top, copied_words), self.below(top, copied_words + skipped_words));
        if matches!(opcode, Opcode::Pop | Opcode::Pop2) {
            return self.state.stack.truncate(bottom);
        }
        if skipped_words == 0 {
            return self.state.stack.extend_from_within(bottom..);
        }
        let lowest_moved = self.level(bottom);
        let moves = |entry: Entry| matches!(entry.operand, Operand::Reg(reg) if reg >= lowest_moved);
        for level in bottom..top {
            if moves(self.state.stack[level]) {
                self.put_in_place(level);
            }
        }
        let count = top - first_copied;
        self.state.stack.extend_from_within(first_copied..);
        let shifted = (bottom..top).rev().map(|level| (level + count, level));
        for (to, from) in shifted.chain((0..count).map(|index| (bottom + index, top + index))) {
            self.state.stack[to] = self.state.stack[from];
            if moves(self.state.stack[to]) {
                self.put_in_place(to);
            }
        }
        if opcode == Opcode::Swap {
            self.pop();
        }
    }

    /// The level that is this many words below `level`.
    fn below(&self, mut level: usize, mut words: u16) -> usize {
        while words > 0 {
            level -= 1;
            words = words.saturating_sub(self.state.stack[level].kind.slots());
        }
        level
    }

    /// Makes `string` the value of every copy of an uninitialised string.
    pub fn initialize_string(&mut self, label: Label, string: Reg) {
        let mut copies: Vec<_> =
            self.state.uninitialized_locals.extract_if(.., |local| local.1 == label).map(|(reg, _)| reg).collect();
        for level in 0..self.state.stack.len() {
            if self.state.stack[level].uninitialized == Some(label) {
                let copy = self.level(level);
                self.state.stack[level] =
                    Entry { kind: Kind::Reference, operand: Operand::Reg(copy), uninitialized: None };
                copies.push(copy);
            }
        }
        for dst in copies {
            self.emit(Inst::Move { kind: Kind::Reference, dst, src: Operand::Reg(string) });
        }
    }
}
