//! The nodes of each instruction.

use classfile::Kind;
use smallvec::smallvec;

use super::{Builder, Here, Onward, Path, not, with_results};
use crate::{
    class::{Answer, Class},
    heap::{LARGE, Storage},
    ir::{Binary, FieldId, Inst, Operand, Reg, Test, Unlinked},
    jit::{
        frames::{Callee, Helper},
        graph::{NodeId, Op, Place, Reason},
    },
    runtime::Fault,
};

const INT: Kind = Kind::Int;
const REFERENCE: Kind = Kind::Reference;

impl Builder<'_> {
    pub(super) fn instruction(&mut self, here: Here<'_>, path: Path) -> Onward {
        self.build(here, path, here.code.inst_as_run(here.pc))
    }

    fn build(&mut self, here: Here<'_>, mut path: Path, inst: Inst) -> Onward {
        if let Some(premise) = self.runtime.premise_at(here.method, here.pc) {
            self.rely_on(here, &mut path, premise);
        }
        let get = |path: &Path, reg: Reg| path.registers[usize::from(reg)];
        let onward = |paths: Vec<Path>| paths.into_iter().map(|path| (here.pc + 1, path)).collect();
        let result = match inst {
            Inst::Nop | Inst::Poll | Inst::Return { .. } => NodeId::NONE,
            Inst::StopRequested { .. } => self.value(&path, Op::Load(Place::StopRequest), &[], INT),
            Inst::Move { kind, src, .. } => self.operand(&path, kind, src),
            Inst::Unary { op, a, .. } => self.value(&path, Op::Unary(op), &[get(&path, a)], op.signature().1),
            Inst::Binary { op, a, b, .. } => {
                let b = self.operand(&path, op.signature().0[1], b);
                self.binary(here, &mut path, op, a, b)
            }
            Inst::Branch { test, a, b, target } => {
                let b = self.operand(&path, test.kind, b);
                let condition = self.compare(&path, test, get(&path, a), b);
                return self.branch(here, path, condition, target);
            }
            Inst::Jump { target } => return smallvec![(target, path)],
            Inst::Switch { key, table } => {
                let key = get(&path, key);
                return self.switch(here, path, key, table);
            }
            Inst::Unlinked(unlinked) => return self.unlinked(here, path, unlinked),
            Inst::GetField { storage, object, field, .. } => {
                let object = self.object(here, &mut path, object);
                self.value(&path, Op::Load(self.place(field, storage)), &[object], storage.kind())
            }
            Inst::PutField { storage, object, field, value } => {
                let operands = [self.object(here, &mut path, object), self.stored(&path, storage, value)];
                self.effect(&mut path, Op::Store(self.place(field, storage)), &operands, INT)
            }
            Inst::GetStatic { slot, fixed, .. } => self.get_static(here, &mut path, slot, fixed),
            Inst::PutStatic { slot, value } => {
                let value = self.stored(&path, slot.storage(), value);
                self.effect(&mut path, Op::Store(Place::from(slot)), &[value], INT)
            }
            Inst::Load { storage, array, index, .. } => {
                let operands = self.element(here, &mut path, array, index);
                self.value(&path, Op::Load(Place::Element(storage)), &operands, storage.kind())
            }
            Inst::Store { storage, array, index, value } => {
                let [array, index] = self.element(here, &mut path, array, Operand::Reg(index));
                let mut value = self.operand(&path, storage.kind(), value);
                match storage {
                    Storage::Reference => path = self.check_store(here, path, array, value),
                    Storage::Byte => value = self.narrow_if_boolean(here, &mut path, array, value),
                    _ => {}
                }
                self.effect(&mut path, Op::Store(Place::Element(storage)), &[array, index, value], INT)
            }
            Inst::Length { array, .. } => {
                let array = self.object(here, &mut path, array);
                self.value(&path, Op::Length, &[array], INT)
            }
            Inst::NullCheck { object } => self.object(here, &mut path, object),
            Inst::GetClass { object, .. } => {
                let object = self.object(here, &mut path, object);
                let known =
                    self.exact_class(&path, object).and_then(|class| self.filled(here, &mut path, class.mirror));
                known.unwrap_or_else(|| self.fallible(here, &mut path, Op::GetClass, &[object], REFERENCE))
            }
            Inst::New { class, .. } if class.shape.size < LARGE => {
                self.fallible(here, &mut path, Op::New(class), &[], REFERENCE)
            }
            Inst::NewArray { class, length, .. } => {
                let length = get(&path, length);
                self.fallible(here, &mut path, Op::NewArray(class), &[length], REFERENCE)
            }
            Inst::NewArrays { class, lengths, .. } => {
                let operands: Vec<_> = lengths.iter().map(|length| get(&path, length.1.reg())).collect();
                self.new_arrays(here, &mut path, class, &operands)
            }
            Inst::Adopt { array, .. } => {
                let array = self.object(here, &mut path, array);
                self.effect(&mut path, Op::Adopt, &[array], REFERENCE)
            }
            Inst::CheckCast { object, class } => {
                let (object, may_be_null) = (get(&path, object), self.has_seen_null(here));
                return onward(vec![self.check_cast(here, path, object, class, may_be_null)]);
            }
            Inst::InstanceOf { dst, object, class } => {
                let object = get(&path, object);
                return onward(self.instance_of(here, path, object, class, dst, self.has_seen_null(here)));
            }
            Inst::Call(site) => return onward(self.call(here, path, site)),
            Inst::MonitorEnter { object } => {
                let object = self.object(here, &mut path, object);
                self.effect(&mut path, Op::Helper(Helper::MonitorEnter), &[object], INT)
            }
            Inst::MonitorExit { object } => {
                let object = self.object(here, &mut path, object);
                self.try_helper(here, &mut path, Helper::MonitorExit, &[object]);
                NodeId::NONE
            }
            Inst::Throw { exception } => {
                self.throw(here, path, exception);
                return Onward::new();
            }
            Inst::New { .. } => {
                self.leave(here, &mut path, Reason::Expected);
                return Onward::new();
            }
        };
        if let Some(dst) = inst.destination() {
            path.registers[usize::from(dst)] = result;
        }
        smallvec![(here.pc + 1, path)]
    }

    /// Calls a helper that does nothing if it fails. The interpreter then finds out why.
    pub(super) fn try_helper(&mut self, here: Here<'_>, path: &mut Path, helper: Helper, operands: &[NodeId]) {
        let done = self.graph.append(path.block, Op::Helper(helper), operands, INT, None);
        let done = self.compare_int(path, done, Test::NOT_EQUAL, 0);
        self.guard(here, path, done, Reason::Expected);
        path.checkpoint = None;
    }

    fn binary(&mut self, here: Here<'_>, path: &mut Path, op: Binary, a: Reg, b: NodeId) -> NodeId {
        let (a, kind) = (path.registers[usize::from(a)], op.signature().1);
        if op.divides() {
            let zero = self.graph.constant(kind, 0);
            let condition = self.compare(path, Test { kind, outcomes: Test::NOT_EQUAL }, b, zero);
            self.check(here, path, condition, Fault::Division, |_, _| Vec::new());
        }
        let operands = if op.commutes() && self.graph.word_of(a).is_some() { [b, a] } else { [a, b] };
        self.value(path, Op::Binary(op), &operands, kind)
    }

    /// An instruction that has never run. Only eager compilation goes on past it.
    fn unlinked(&mut self, here: Here<'_>, mut path: Path, unlinked: &'static Unlinked) -> Onward {
        let Some(linked) = self.eager.then(|| self.runtime.linker.link(here.method, unlinked).ok()).flatten() else {
            self.leave(here, &mut path, Reason::Unseen);
            return Onward::new();
        };
        let is_ready = linked.needs.is_none_or(|class| self.runtime.is_initialized(class))
            && !matches!(unlinked.symbol, classfile::Insn::Const(_));
        if !is_ready || self.runtime.link_at(here.method, here.pc).is_err() {
            let state = self.state(here, &path, false);
            self.graph.append(path.block, Op::Call(Callee::Link), &[], INT, Some(state));
            path.checkpoint = None;
        }
        self.build(here, path, linked.inst)
    }

    pub(super) fn place(&self, field: FieldId, storage: Storage) -> Place {
        let declared = field.owner.fields.iter().find(|declared| declared.offset == field.offset as usize);
        let is_final = field.is_final && field.owner.keeps_finals() && declared.is_some_and(|it| it.finality.rely());
        Place::Field(FieldId { is_final, ..field }, storage)
    }

    /// A value as a field holds it, as far as the store itself does not see to that.
    fn stored(&mut self, path: &Path, storage: Storage, value: Operand) -> NodeId {
        let (value, one) = (self.operand(path, storage.kind(), value), self.graph.int(1));
        if storage == Storage::Boolean { self.value(path, Op::Binary(Binary::Iand), &[value, one], INT) } else { value }
    }

    /// The array and the index, checked.
    fn element(&mut self, here: Here<'_>, path: &mut Path, array: Reg, index: Operand) -> [NodeId; 2] {
        let (array, index) = (self.object(here, path, array), self.operand(path, INT, index));
        let length = self.value(path, Op::Length, &[array], INT);
        let in_bounds = self.value(path, Op::Below, &[index, length], INT);
        self.check(here, path, (in_bounds, true), Fault::Index, |_, _| vec![index, length]);
        [array, index]
    }

    /// The class of an array that is stored to, if it is known or the profile has seen only one.
    fn array_class(&mut self, here: Here<'_>, path: &mut Path, array: NodeId) -> Option<&'static Class> {
        self.exact_class(path, array).or_else(|| {
            let class = here.profile.array_class(here.pc, &self.runtime.linker.classes)?;
            let condition = self.value(path, Op::IsExactly(class), &[array], INT);
            self.guard(here, path, (condition, true), Reason::Unseen);
            Some(class)
        })
    }

    fn check_store(&mut self, here: Here<'_>, mut path: Path, array: NodeId, value: NodeId) -> Path {
        let is_from_array = self.graph[value].op == Op::Load(Place::Element(Storage::Reference))
            && self.graph[value].operands[0] == array;
        if is_from_array || self.graph.word_of(value).is_some() {
            return path;
        }
        match self.array_class(here, &mut path, array).map(|class| class.component.filter(|_| class.store_check != 0)) {
            Some(Some(component)) => return self.check_cast(here, path, value, component, true),
            Some(None) => {}
            None => self.try_helper(here, &mut path, Helper::CanStore, &[array, value]),
        }
        path
    }

    /// `bastore` keeps one bit in a `boolean[]`.
    fn narrow_if_boolean(&mut self, here: Here<'_>, path: &mut Path, array: NodeId, value: NodeId) -> NodeId {
        let [one, all] = [1, -1].map(|mask| self.graph.int(mask));
        if self.graph.fold(Op::Binary(Binary::Iand), &[value, one], INT) == Some(value)
            || self.declared_array(array).is_some_and(|class| class.name == "[B")
        {
            return value;
        }
        self.array_class(here, path, array);
        let is_boolean = self.value(path, Op::IsExactly(self.runtime.linker.known().booleans), &[array], INT);
        let mask = self.value(path, Op::Select, &[is_boolean, one, all], INT);
        if mask == all { value } else { self.value(path, Op::Binary(Binary::Iand), &[value, mask], INT) }
    }

    fn has_seen_null(&self, here: Here<'_>) -> bool {
        self.eager || here.profile.has_seen_null(here.pc)
    }

    /// The paths on which the object is null, and is not.
    fn split_null(&mut self, here: Here<'_>, mut path: Path, object: NodeId, may_be_null: bool) -> [Option<Path>; 2] {
        let is_null = self.is_null(&path, object);
        if may_be_null {
            return self.split(path, is_null, 0.2);
        }
        self.guard(here, &mut path, not(is_null), Reason::Unseen);
        [None, Some(path)]
    }

    pub(super) fn instance_of(
        &mut self,
        here: Here<'_>,
        path: Path,
        object: NodeId,
        class: &'static Class,
        dst: Reg,
        may_be_null: bool,
    ) -> Vec<Path> {
        let [null, present] = self.split_null(here, path, object, may_be_null);
        let null = null.map(|path| (self.graph.int(0), path));
        let present = present.map(|mut path| (self.is_instance(here, &mut path, object, class), path));
        with_results(dst, null.into_iter().chain(present))
    }

    fn check_cast(
        &mut self,
        here: Here<'_>,
        mut path: Path,
        object: NodeId,
        class: &'static Class,
        may_be_null: bool,
    ) -> Path {
        if self.exact_class(&path, object).is_some_and(|exact| exact.extends(class)) {
            return path;
        }
        let checkpoint = self.checkpoint(here, &mut path);
        let [null, mut present] = self.split_null(here, path, object, may_be_null);
        if let Some(path) = &mut present {
            let is_instance = self.is_instance(here, path, object, class);
            if matches!(here.code.inst_as_run(here.pc), Inst::CheckCast { .. }) {
                let classes = |this: &mut Self, path: &Path| {
                    vec![this.value(path, Op::ClassId, &[object], INT), this.graph.int(class.id as i32)]
                };
                self.check(here, path, (is_instance, true), Fault::Cast, classes);
            } else {
                self.guard(here, path, (is_instance, true), Reason::Expected);
            }
        }
        Path { checkpoint: Some(checkpoint), ..self.merge(null.into_iter().chain(present).collect()) }
    }

    /// For an object that is not null.
    pub(super) fn is_instance(
        &mut self,
        here: Here<'_>,
        path: &mut Path,
        object: NodeId,
        class: &'static Class,
    ) -> NodeId {
        if let Some(exact) = self.exact_class(path, object) {
            return self.graph.int(exact.extends(class).into());
        }
        if class.is_leaf() || class.depth.is_some() {
            return self.value(
                path,
                if class.is_leaf() { Op::IsExactly(class) } else { Op::IsSubclass(class) },
                &[object],
                INT,
            );
        }
        let entry =
            self.value(path, Op::TableEntry(self.runtime.linker.classes.selector(&class.column)), &[object], INT);
        // The interpreter fills in the entry.
        let is_known = self.compare_int(path, entry, Test::NOT_EQUAL, Answer::UNKNOWN.0 as i32);
        self.guard(here, path, is_known, Reason::Expected);
        self.compare_int(path, entry, Test::EQUAL, Answer::YES.0 as i32).0
    }
}
