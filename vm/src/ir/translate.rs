//! From verified bytecode to the register IR, in one pass.

use std::cell::{Cell, OnceCell};

use classfile::{
    Body, Condition, Constant, FieldOp, Insn, InvokeKind, Kind, Label, Link, OBJECT, Op, Opcode, descriptor,
};
use rustc_hash::FxHashMap;

use super::{
    Binary, Catch, Code, Inst, NEW_STRING, Operand, Pc, Place, Reg, SwitchTable, Test, Unary, Unlinked, Word,
    operands::{Emitter, Entry, State},
    ops::Apply,
};
use crate::{
    class::{Method, STRING},
    heap::Storage,
    memory::Arena,
};

/// Leaves room for a frame's header in the 16 bits of a call's step.
const MAX_REGISTERS: usize = 65000;

/// Gives `None` if the method needs too many registers.
pub(crate) fn translate(arena: &Arena, method: &Method, body: &Body) -> Option<Code> {
    // A label that is reached only from below has no state at first. Then another pass is needed.
    let mut states = vec![None; body.labels as usize];
    loop {
        let mut translator = Translator::new(arena, method, body, states)?;
        translator.run();
        if translator.skipped.iter().all(|label| translator.states[label.0 as usize].is_none()) {
            return translator.finish();
        }
        states = translator.states;
    }
}

struct Translator<'a> {
    arena: &'a Arena,
    method: &'a Method,
    body: &'a Body,
    out: Emitter,
    locals: FxHashMap<u16, Reg>,
    /// Takes results that nothing reads.
    scratch: Reg,
    /// Holds the monitor of a synchronized method.
    lock: Option<Reg>,
    positions: Vec<usize>,
    used: Vec<bool>,
    states: Vec<Option<State>>,
    /// Where each label is in the output. One more, at the end, is the handler that releases `lock`.
    pcs: Vec<Pc>,
    skipped: Vec<Label>,
    catches: Vec<Box<[Catch]>>,
    catch_lists: FxHashMap<Option<Link>, u32>,
    reachable: bool,
    /// The index of the next instruction in the body.
    next: usize,
}

impl<'a> Translator<'a> {
    fn new(arena: &'a Arena, method: &'a Method, body: &'a Body, states: Vec<Option<State>>) -> Option<Self> {
        let mut locals = FxHashMap::default();
        let used = body.code.iter().filter_map(|op| match op.insn {
            Insn::Load(_, slot) | Insn::Store(_, slot) | Insn::Increment(slot, _) => Some(slot),
            _ => None,
        });
        for slot in method.parameter_slots().chain(used) {
            let next = locals.len() as Reg;
            locals.entry(slot).or_insert(next);
        }
        let scratch = Some(locals.len()).filter(|&count| count < MAX_REGISTERS)? as Reg;
        let lock = method.is_synchronized().then_some(scratch + 1);
        Some(Self {
            arena,
            method,
            body,
            out: Emitter::new(lock.unwrap_or(scratch) + 1),
            locals,
            scratch,
            lock,
            positions: body.label_positions(),
            used: body.used_labels(),
            states,
            pcs: vec![0; body.labels as usize + 1],
            skipped: Vec::new(),
            catches: vec![Box::default()],
            catch_lists: FxHashMap::default(),
            reachable: true,
            next: 0,
        })
    }

    fn run(&mut self) {
        if let Some(lock) = self.lock {
            if self.method.is_static() {
                let symbol = Insn::Const(Constant::Class(self.method.owner.name.clone()));
                self.unlinked(symbol, lock, Box::default());
            } else {
                self.out.emit(Inst::Move { kind: Kind::Reference, dst: lock, src: Operand::Reg(0) });
            }
            self.out.emit(Inst::MonitorEnter { object: lock });
        }
        while let Some(op) = self.body.code.get(self.next) {
            self.next += 1;
            if let Insn::Label(label) = op.insn {
                self.label(label);
            } else if self.reachable && !op.insn.is_marker() {
                let index = u16::try_from(self.next - 1).unwrap_or(u16::MAX);
                self.out.place = Place { line: op.line, op: index, catches: self.catch_list(op) };
                self.instruction(&op.insn);
                self.reachable &= op.insn.falls_through();
            }
        }
        if let Some(object) = self.lock {
            self.pcs[self.body.labels as usize] = self.out.insts.len() as Pc;
            self.out.place.catches = 0;
            self.out.emit(Inst::MonitorExit { object });
            self.out.emit(Inst::Throw { exception: self.out.base });
        }
    }

    fn finish(mut self) -> Option<Code> {
        let registers =
            Some(usize::from(self.out.base) + self.out.deepest + 1).filter(|&count| count <= MAX_REGISTERS)?;
        let resolve = |label: Pc| self.pcs[label as usize];
        for inst in &mut self.out.insts {
            match inst {
                Inst::Branch { target, .. } | Inst::Jump { target } => *target = resolve(*target),
                Inst::Switch { table, .. } => *table = self.arena.keep(table.map(|&label| resolve(label))),
                _ => {}
            }
        }
        self.catches.iter_mut().flatten().for_each(|catch| catch.target = resolve(catch.target));
        Some(Code {
            insts: self.out.insts.into_iter().map(Cell::new).collect(),
            places: self.out.places.into(),
            catches: self.catches.into(),
            registers: registers as Reg,
            exception: self.out.base,
            liveness: OnceCell::new(),
        })
    }

    fn catch_list(&mut self, op: &Op) -> u32 {
        if let Some(&known) = self.catch_lists.get(&op.guard) {
            return known;
        }
        let mut list = Vec::new();
        for handler in self.body.handlers.iter(op.guard) {
            let exception = Entry { kind: Kind::Reference, operand: Operand::Reg(self.out.base), uninitialized: None };
            let state =
                State { stack: vec![exception], uninitialized_locals: self.out.state.uninitialized_locals.clone() };
            self.states[handler.target.0 as usize].get_or_insert(state);
            list.push(Catch { class: handler.catches.clone(), target: handler.target.0 });
        }
        list.extend(self.lock.map(|_| Catch { class: None, target: self.body.labels }));
        self.catches.push(list.into());
        *self.catch_lists.entry(op.guard).or_insert(self.catches.len() as u32 - 1)
    }

    fn label(&mut self, label: Label) {
        if !self.used[label.0 as usize] {
            return;
        }
        if self.reachable && !self.return_at(label) {
            self.target(label);
        }
        self.pcs[label.0 as usize] = self.out.insts.len() as Pc;
        self.reachable = self.states[label.0 as usize].is_some();
        match &self.states[label.0 as usize] {
            Some(state) => self.out.state = state.clone(),
            None => self.skipped.push(label),
        }
    }

    /// Gets ready for a jump. The result stands for the label until [`Self::finish`].
    fn target(&mut self, label: Label) -> Pc {
        self.out.flush();
        self.states[label.0 as usize].get_or_insert_with(|| self.out.state.clone());
        label.0
    }

    /// Returns right here if that is all that the code at `label` does.
    fn return_at(&mut self, label: Label) -> bool {
        let first = self.body.code[self.positions[label.0 as usize]..].iter().find(|op| !op.insn.is_marker());
        let Some(&Insn::Return(kind)) = first.map(|op| &op.insn).filter(|_| self.lock.is_none()) else { return false };
        self.return_value(kind, None);
        true
    }

    /// The next instruction, unless something else can jump to it.
    fn peek(&self) -> Option<&'a Insn> {
        self.body.code.get(self.next).map(|op| &op.insn)
    }

    /// Pushes a result and gives its register: straight into the local, if that is where it goes next.
    fn result(&mut self, kind: Kind) -> Reg {
        let dst = match self.peek() {
            Some(Insn::Store(_, slot)) => {
                self.out.release(self.locals[slot]);
                self.locals[slot]
            }
            _ => self.out.next_level(),
        };
        self.out.push(kind, Operand::Reg(dst));
        dst
    }

    fn unlinked(&mut self, symbol: Insn, dst: Reg, operands: Box<[(Kind, Operand)]>) {
        self.out.emit(Inst::Unlinked(self.arena.keep(Unlinked {
            symbol,
            dst,
            operands,
            linked: OnceCell::new(),
            is_revoked: false.into(),
        })));
    }

    fn symbolic(&mut self, insn: &Insn, operands: usize, result: Option<Kind>) {
        let operands = self.out.pop_regs(operands);
        let dst = result.map_or(self.scratch, |kind| self.result(kind));
        self.unlinked(insn.clone(), dst, operands);
    }

    fn instruction(&mut self, insn: &Insn) {
        const REFERENCE: Kind = Kind::Reference;
        match insn {
            Insn::Label(_) | Insn::Frame(_) | Insn::Pseudo(_) => {}
            Insn::Const(constant) => match *constant {
                Constant::Null => self.out.push(REFERENCE, Operand::Imm(0)),
                Constant::Int(value) => self.out.push(Kind::Int, Operand::Imm(value.word())),
                Constant::Long(value) => self.out.push(Kind::Long, Operand::Imm(value.word())),
                Constant::Float(bits) => self.out.push(Kind::Float, Operand::Imm(bits.into())),
                Constant::Double(bits) => self.out.push(Kind::Double, Operand::Imm(bits)),
                _ => self.symbolic(insn, 0, Some(constant.kind())),
            },
            &Insn::Load(kind, slot) => {
                let (reg, state) = (self.locals[&slot], &mut self.out.state);
                let uninitialized = state.uninitialized_locals.iter().find(|local| local.0 == reg).map(|local| local.1);
                state.stack.push(Entry { kind, operand: Operand::Reg(reg), uninitialized });
            }
            &Insn::Store(kind, slot) => {
                let (dst, value) = (self.locals[&slot], self.out.pop());
                if value.operand != Operand::Reg(dst) {
                    self.out.release(dst);
                    self.out.emit(Inst::Move { kind, dst, src: value.operand });
                    self.out.state.uninitialized_locals.extend(value.uninitialized.map(|label| (dst, label)));
                }
            }
            &Insn::Increment(slot, by) => {
                let dst = self.locals[&slot];
                self.out.release(dst);
                self.out.emit(Inst::Binary { op: Binary::Iadd, dst, a: dst, b: Operand::Imm(by.word()) });
            }
            &Insn::Plain(opcode) => self.plain(opcode),
            &Insn::If(condition, label) => {
                let (kind, operands) = condition.operands();
                if operands == 1 {
                    self.out.push(kind, Operand::Imm(0));
                }
                self.branch(Test { kind, outcomes: outcomes(condition) }, label);
            }
            &Insn::Goto(label) => {
                if !self.return_at(label) {
                    let target = self.target(label);
                    self.out.emit(Inst::Jump { target });
                }
            }
            Insn::Switch(switch) => self.switch(switch),
            &Insn::Return(kind) => self.return_value(kind, self.next.checked_sub(2).map(|at| &self.body.code[at].insn)),
            Insn::Field(op, field) => {
                let kind = Kind::of(&field.descriptor);
                match op {
                    FieldOp::GetStatic => self.symbolic(insn, 0, kind),
                    FieldOp::Get => self.symbolic(insn, 1, kind),
                    FieldOp::PutStatic | FieldOp::Put => {
                        let value = self.out.pop();
                        let object = (*op == FieldOp::Put).then(|| (REFERENCE, Operand::Reg(self.out.pop_reg())));
                        let operands = object.into_iter().chain([(value.kind, value.operand)]).collect();
                        self.unlinked(insn.clone(), self.scratch, operands);
                    }
                }
            }
            Insn::Invoke(kind, target) => self.invoke(insn, *kind, target),
            Insn::InvokeDynamic(site) => {
                let result = Kind::of(descriptor::result(&site.descriptor));
                self.symbolic(insn, descriptor::parameters(&site.descriptor).count(), result);
            }
            Insn::New(class, label) if class == STRING => {
                self.out.state.stack.push(Entry {
                    kind: REFERENCE,
                    operand: Operand::Imm(0),
                    uninitialized: Some(*label),
                });
            }
            Insn::New(..) => self.symbolic(insn, 0, Some(REFERENCE)),
            Insn::NewArray(_, dimensions) => self.symbolic(insn, usize::from(*dimensions), Some(REFERENCE)),
            Insn::InstanceOf(_) => self.symbolic(insn, 1, Some(Kind::Int)),
            Insn::CheckCast(_) => {
                let object = Operand::Reg(self.out.pop_reg());
                self.out.push(REFERENCE, object);
                self.unlinked(insn.clone(), self.scratch, [(REFERENCE, object)].into());
            }
        }
    }

    fn invoke(&mut self, insn: &Insn, kind: InvokeKind, target: &classfile::Member) {
        let parameters = descriptor::parameters(&target.descriptor).count();
        let stack = &self.out.state.stack;
        let uninitialized =
            (kind == InvokeKind::Special).then(|| stack[stack.len() - parameters - 1].uninitialized).flatten();
        let of_object =
            |name, descriptor| target.owner == OBJECT && target.name == name && target.descriptor == descriptor;
        if let Some(label) = uninitialized {
            let operands = self.out.pop_regs(parameters);
            self.out.pop();
            let descriptor = format!("{}L{STRING};", target.descriptor.trim_end_matches('V'));
            let create = Insn::Invoke(InvokeKind::Special, target.sibling(NEW_STRING, descriptor));
            let dst = self.out.next_level();
            self.unlinked(create, dst, operands);
            self.out.initialize_string(label, dst);
        } else if kind == InvokeKind::Special && of_object("<init>", "()V") {
            self.out.pop();
        } else if kind == InvokeKind::Virtual
            && of_object("getClass", "()Ljava/lang/Class;")
            && self.peek() == Some(&Insn::Plain(Opcode::Pop))
        {
            self.next += 1;
            let object = self.out.pop_reg();
            self.out.emit(Inst::NullCheck { object });
        } else {
            let result = Kind::of(descriptor::result(&target.descriptor));
            self.symbolic(insn, parameters + usize::from(kind != InvokeKind::Static), result);
        }
    }

    fn branch(&mut self, test: Test, label: Label) {
        let (a, b, exchanged) = self.out.pop_pair(true);
        let target = self.target(label);
        self.out.emit(Inst::Branch { test: if exchanged { test.swapped() } else { test }, a, b, target });
    }

    fn switch(&mut self, switch: &classfile::Switch) {
        let key = self.out.pop_reg();
        let [low, high] = [switch.cases.first(), switch.cases.last()].map(|case| case.map_or(0, |case| case.0));
        let span = i64::from(high) - i64::from(low) + 1;
        let dense = span <= 4 * switch.cases.len() as i64 + 16;
        let mut labels: Vec<_> = switch.cases.iter().map(|case| case.1).collect();
        if dense {
            labels = vec![switch.default; span as usize];
            switch.cases.iter().for_each(|&(key, label)| labels[(key - low) as usize] = label);
        }
        labels.push(switch.default);
        let cases = labels.into_iter().map(|label| self.target(label)).collect();
        let keys = switch.cases.iter().filter(|_| !dense).map(|case| case.0).collect();
        self.out.emit(Inst::Switch { key, table: self.arena.keep(SwitchTable { keys, low, cases }) });
    }

    /// `source` is the instruction that made the value, if that is certain.
    fn return_value(&mut self, kind: Option<Kind>, source: Option<&Insn>) {
        let result = descriptor::result(&self.method.descriptor);
        let is_narrow = match source {
            Some(Insn::Invoke(_, method)) => descriptor::result(&method.descriptor) == result,
            Some(Insn::Field(FieldOp::Get | FieldOp::GetStatic, field)) => field.descriptor == result,
            Some(Insn::InstanceOf(_)) => true,
            Some(Insn::Plain(Opcode::Caload | Opcode::I2c)) => result == "C",
            _ => false,
        };
        // `ireturn` narrows to the declared type (JVMS 6.5).
        let mut value = kind.map(|kind| (kind, self.out.pop().operand));
        if let Some((_, operand)) = value.as_mut().filter(|_| !is_narrow && matches!(result, "Z" | "B" | "C" | "S")) {
            let op = match result {
                "Z" => None,
                "B" => Some(Unary::I2b),
                "C" => Some(Unary::I2c),
                _ => Some(Unary::I2s),
            };
            *operand = match (*operand, op) {
                (Operand::Imm(word), _) => Operand::Imm(op.map_or(word & 1, |op| op.specialize(Apply(word, 0)))),
                (Operand::Reg(a), _) => {
                    let dst = self.out.next_level();
                    let mask = Inst::Binary { op: Binary::Iand, dst, a, b: Operand::Imm(1) };
                    self.out.emit(op.map_or(mask, |op| Inst::Unary { op, dst, a }));
                    Operand::Reg(dst)
                }
            };
        }
        if let Some(object) = self.lock {
            self.out.place.catches = 0;
            self.out.emit(Inst::MonitorExit { object });
        }
        self.out.emit(Inst::Return { value });
    }

    fn plain(&mut self, opcode: Opcode) {
        use Opcode::*;
        use Storage::*;
        const ELEMENTS: [Storage; 8] = [Int, Long, Float, Double, Reference, Byte, Char, Short];
        let inst = match opcode {
            Nop => return,
            Pop | Pop2 | Dup | DupX1 | DupX2 | Dup2 | Dup2X1 | Dup2X2 | Swap => return self.out.shuffle(opcode),
            Iaload | Laload | Faload | Daload | Aaload | Baload | Caload | Saload => {
                let storage = ELEMENTS[opcode as usize - Iaload as usize];
                let (array, index, _) = self.out.pop_pair(false);
                Inst::Load { storage, dst: self.result(storage.kind()), array, index }
            }
            Iastore | Lastore | Fastore | Dastore | Aastore | Bastore | Castore | Sastore => {
                let (value, index, array) = (self.out.pop().operand, self.out.pop_reg(), self.out.pop_reg());
                Inst::Store { storage: ELEMENTS[opcode as usize - Iastore as usize], array, index, value }
            }
            ArrayLength => Inst::Length { array: self.out.pop_reg(), dst: self.result(Kind::Int) },
            Throw => Inst::Throw { exception: self.out.pop_reg() },
            MonitorEnter => Inst::MonitorEnter { object: self.out.pop_reg() },
            MonitorExit => Inst::MonitorExit { object: self.out.pop_reg() },
            _ => return self.arithmetic(opcode),
        };
        self.out.emit(inst);
    }

    fn arithmetic(&mut self, opcode: Opcode) {
        macro_rules! same_name {
            ($enum:ident: $($name:ident)*) => {
                match opcode {
                    $(Opcode::$name => Some($enum::$name),)*
                    _ => None,
                }
            };
        }
        let unary = same_name!(Unary: Ineg Lneg Fneg Dneg I2l I2f I2d L2i L2f L2d F2i F2l F2d D2i D2l D2f I2b I2c I2s);
        let binary = same_name!(Binary: Iadd Ladd Fadd Dadd Isub Lsub Fsub Dsub Imul Lmul Fmul Dmul Idiv Ldiv Fdiv Ddiv
            Irem Lrem Frem Drem Ishl Lshl Ishr Lshr Iushr Lushr Iand Land Ior Lor Ixor Lxor Lcmp Fcmpl Fcmpg Dcmpl Dcmpg);
        if let Some(op) = unary {
            let inst = Inst::Unary { op, a: self.out.pop_reg(), dst: self.result(op.signature().1) };
            self.out.emit(inst);
        }
        let Some(op) = binary else { return };
        let nan_as = match op {
            Binary::Lcmp => Some(0),
            Binary::Fcmpl | Binary::Dcmpl => Some(Test::LESS),
            Binary::Fcmpg | Binary::Dcmpg => Some(Test::GREATER),
            _ => None,
        };
        if let (Some(nan_as), Some(&Insn::If(condition, label))) = (nan_as, self.peek())
            && condition.operands() == (Kind::Int, 1)
        {
            self.next += 1;
            let outcomes = outcomes(condition);
            let unordered = if outcomes & nan_as != 0 { Test::UNORDERED } else { 0 };
            return self.branch(Test { kind: op.signature().0[0], outcomes: outcomes | unordered }, label);
        }
        let (a, b, _) = self.out.pop_pair(op.commutes());
        let (op, b) = match (op, b) {
            (Binary::Isub, Operand::Imm(word)) => (Binary::Iadd, Operand::Imm((word as i32).wrapping_neg().word())),
            other => other,
        };
        let dst = self.result(op.signature().1);
        self.out.emit(Inst::Binary { op, dst, a, b });
    }
}

fn outcomes(condition: Condition) -> u8 {
    use Condition::*;
    match condition {
        Zero | Equal | Same | Null => Test::EQUAL,
        NotZero | NotEqual | NotSame | NotNull => Test::NOT_EQUAL,
        Negative | Less => Test::LESS,
        NotNegative | GreaterOrEqual => Test::AT_LEAST,
        Positive | Greater => Test::GREATER,
        NotPositive | LessOrEqual => Test::AT_MOST,
    }
}
