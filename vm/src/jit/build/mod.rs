//! Builds the graph from the register IR and its profile, inlining as it goes.
//!
//! This is the only part of compiling that reads the runtime and the profile, and so the only part that the guest waits for.

mod branches;
mod calls;
mod constants;
mod declared;
mod instructions;
mod natives;
mod plan;
mod throws;

use std::collections::BTreeMap;

use classfile::Kind;
pub(super) use constants::Constant;
use plan::{Planned, plan};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use throws::Thrown;

use super::{
    Compiler, Target,
    graph::{BlockId, End, Graph, NodeId, Op, Reason, State, StateId},
};
use crate::{
    class::{Class, Method},
    interpreter::Profile,
    ir::{Code, Inst, Operand, Pc, Reg, Test},
    memory::Addr,
    runtime::{Fault, Runtime},
};

/// The most instructions of one method that are compiled. It bounds the guest's wait.
const MAX_INSTRUCTIONS: usize = 12_000;

pub(super) struct Built {
    pub graph: Graph,
    /// The methods that the code takes for not overridden.
    pub assumptions: Vec<&'static Method>,
    pub constants: Vec<Constant>,
    /// The instructions that were inlined.
    pub inlined: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    /// Inlines little, and counts this down at each call that it would rather have inlined.
    Draft(Addr),
    Full,
    /// Also compiles what has never run.
    Eager,
}

/// Gives `None` if the method is too large.
pub(super) fn build(compiler: &Compiler, Target { method, entry }: Target, mode: Mode) -> Option<Built> {
    let profile = compiler.interpreter().profile(method).ok()?;
    let (code, eager) = (profile.code(), mode == Mode::Eager);
    let order = plan(profile, entry.unwrap_or(0), eager, MAX_INSTRUCTIONS)?;
    let mut graph = Graph::new(method, entry);
    let mut registers = vec![NodeId::NONE; code.registers.into()];
    let mut define = |reg: Reg, op, kind| registers[usize::from(reg)] = graph.append(Graph::ENTRY, op, &[], kind, None);
    match entry {
        Some(pc) => code.liveness().for_live_before(pc, |reg, kind| define(reg, Op::Local(reg), kind)),
        None => (0..).zip(&method.parameters).for_each(|(reg, &kind)| define(reg, Op::Param(reg), kind)),
    }
    let mut builder = Builder {
        compiler,
        runtime: compiler.runtime(),
        graph,
        eager,
        draft: if let Mode::Draft(counter) = mode { Some(counter) } else { None },
        assumptions: Vec::new(),
        constants: Vec::new(),
        inlining: Vec::new(),
        thrown: Vec::new(),
        spent: 0,
        copy: 0,
    };
    let path = Path { block: Graph::ENTRY, registers, checkpoint: None, exact: SmallVec::new() };
    let (returns, uncaught) = builder.method(method, profile, &order, None, path);
    returns.into_iter().for_each(|(path, value)| builder.graph.end(path.block, End::Return(value)));
    uncaught.into_iter().for_each(|thrown| builder.give_up(thrown));
    builder.graph.is_complete = true;
    Some(Built {
        graph: builder.graph,
        assumptions: builder.assumptions,
        constants: builder.constants,
        inlined: builder.spent,
    })
}

struct Builder<'a> {
    compiler: &'a Compiler,
    runtime: &'a Runtime,
    graph: Graph,
    /// Whether to compile what has never run.
    eager: bool,
    /// For a draft, which inlines little: what it counts down at each call that it would rather have inlined.
    draft: Option<Addr>,
    assumptions: Vec<&'static Method>,
    constants: Vec<Constant>,
    /// The method being compiled, and those that are being inlined into it.
    inlining: Vec<&'static Method>,
    /// The paths on which the current instruction has thrown, with its method's registers.
    thrown: Vec<Thrown>,
    /// The instructions inlined into the current copy of the method.
    spent: usize,
    copy: u8,
}

/// One way of getting to an instruction. Paths are merged as late as possible, so that a branch on a constant result of an
/// inlined method costs nothing.
#[derive(Clone)]
struct Path {
    /// It has no end yet.
    block: BlockId,
    registers: Vec<NodeId>,
    /// A state to go back to. Guards share it until the next effect, and so share their exit.
    checkpoint: Option<StateId>,
    /// The classes that tests on this path have found.
    exact: SmallVec<[(NodeId, &'static Class); 4]>,
}

/// An instruction of a method that is being built.
#[derive(Clone, Copy)]
struct Here<'a> {
    method: &'static Method,
    code: &'static Code,
    profile: Profile,
    pc: Pc,
    caller: Option<StateId>,
    planned: &'a Planned,
}

/// The paths that leave an instruction, each with where it goes.
type Onward = SmallVec<[(Pc, Path); 2]>;
/// The paths that leave a method, each with its result.
type Returns = Vec<(Path, Option<NodeId>)>;
/// A condition, and whether it has to hold or to fail.
type Condition = (NodeId, bool);

impl Builder<'_> {
    fn method(
        &mut self,
        method: &'static Method,
        profile: Profile,
        order: &[Planned],
        caller: Option<StateId>,
        path: Path,
    ) -> (Returns, Vec<Thrown>) {
        self.inlining.push(method);
        // A call with several targets may have thrown already.
        let (earlier, mut uncaught) = (std::mem::take(&mut self.thrown), Vec::new());
        let mut pending = BTreeMap::from([(0, vec![path])]);
        let mut loops = FxHashMap::<usize, (BlockId, Vec<(Reg, NodeId)>)>::default();
        let mut returns = Returns::new();
        while let Some((index, paths)) = pending.pop_first() {
            let planned = &order[index];
            let here = Here { method, code: profile.code(), profile, pc: planned.pc, caller, planned };
            if caller.is_none() && std::mem::replace(&mut self.copy, planned.copy) < planned.copy {
                self.spent = 0;
            }
            let paths = if let Some((head, phis)) = loops.get(&index) {
                for path in paths {
                    phis.iter().for_each(|&(reg, phi)| self.graph[phi].operands.push(path.registers[usize::from(reg)]));
                    self.graph.end(path.block, End::Jump(*head));
                }
                continue;
            } else if planned.head.is_some() {
                let (path, phis) = self.start_loop(here, paths);
                loops.insert(index, (path.block, phis));
                vec![path]
            } else if paths.len() == 1 {
                paths
            } else {
                let (mut free, rest): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| self.is_free(here, path));
                free.extend((!rest.is_empty()).then(|| self.merge_at(here, rest)));
                free
            };
            for path in paths {
                if let Inst::Return { value } = here.code.inst(here.pc) {
                    let value = value.map(|(kind, operand)| self.operand(&path, kind, operand));
                    returns.push((path, value));
                    continue;
                }
                let mut onward = self.instruction(here, path);
                for thrown in std::mem::take(&mut self.thrown) {
                    uncaught.extend(self.catch(here, thrown, &mut onward));
                }
                for (pc, mut path) in onward {
                    match planned.next.iter().find(|next| next.0 == pc) {
                        Some(next) => pending.entry(next.1).or_default().push(path),
                        None => self.leave(here, &mut path, Reason::Unseen),
                    }
                }
            }
        }
        self.inlining.pop();
        self.thrown = earlier;
        (returns, uncaught)
    }

    /// Whether the instruction makes no code on this path.
    fn is_free(&mut self, here: Here<'_>, path: &Path) -> bool {
        let is_constant = |this: &Self, reg: Reg| this.graph.word_of(path.registers[usize::from(reg)]).is_some();
        match here.code.inst(here.pc) {
            Inst::Nop | Inst::Poll | Inst::Move { .. } | Inst::Jump { .. } | Inst::Return { .. } => true,
            Inst::Switch { key: reg, .. } => is_constant(self, reg),
            Inst::Binary { op: crate::ir::Binary::Iand, a, b: Operand::Imm(1), .. } => is_constant(self, a),
            Inst::Branch { test, a, b, .. } => {
                let b = self.operand(path, test.kind, b);
                self.graph.decide(test, path.registers[usize::from(a)], b).is_some()
            }
            _ => false,
        }
    }

    fn merge_at(&mut self, here: Here<'_>, mut paths: Vec<Path>) -> Path {
        if paths.len() > 1 {
            let mut live = vec![false; here.code.registers.into()];
            here.code.liveness().for_live_before(here.pc, |reg, _| live[usize::from(reg)] = true);
            paths[0].registers.iter_mut().zip(live).filter(|pair| !pair.1).for_each(|pair| *pair.0 = NodeId::NONE);
        }
        self.merge(paths)
    }

    /// The registers that are dead in the first path stay so.
    fn merge(&mut self, mut paths: Vec<Path>) -> Path {
        if paths.len() == 1 {
            return paths.swap_remove(0);
        }
        let block = self.graph.new_block(paths.iter().map(|path| self.graph[path.block].frequency).sum());
        paths.iter().for_each(|path| self.graph.end(path.block, End::Jump(block)));
        let mut merged = Path { block, checkpoint: None, ..paths[0].clone() };
        for (index, register) in merged.registers.iter_mut().enumerate() {
            if *register != NodeId::NONE && paths.iter().any(|path| path.registers[index] != *register) {
                *register =
                    self.graph.new_phi(block, &paths.iter().map(|path| path.registers[index]).collect::<Vec<_>>());
            }
        }
        merged.exact.retain(|known| paths.iter().all(|path| path.exact.contains(known)));
        merged
    }

    fn start_loop(&mut self, here: Here<'_>, paths: Vec<Path>) -> (Path, Vec<(Reg, NodeId)>) {
        let mut path = self.merge_at(here, paths);
        let (written, turns) =
            here.planned.head.as_ref().map_or((None, 1.0), |head| (head.written.as_ref(), head.turns));
        if written.is_some() && self.compiler.method_state(here.method).may_hoist(here.pc) {
            path.checkpoint = None;
            let state = self.checkpoint(here, &mut path);
            self.graph.append(path.block, Op::BeforeLoop, &[], Kind::Int, Some(state));
        }
        let head = self.graph.new_block(self.graph[path.block].frequency * turns);
        self.graph.end(std::mem::replace(&mut path.block, head), End::Jump(head));
        let mut phis = Vec::new();
        here.code.liveness().for_live_before(here.pc, |reg, _| {
            if written.is_none_or(|written| written[usize::from(reg)]) {
                let register = &mut path.registers[usize::from(reg)];
                *register = self.graph.new_phi(head, &[*register]);
                phis.push((reg, *register));
            }
        });
        path.checkpoint = None;
        if written.is_none() {
            path.exact.clear();
        }
        if phis.iter().any(|phi| self.graph[phi.1].kind == Kind::Reference) {
            let state = self.state(here, &path, false);
            self.graph.append(head, Op::LoopHead, &[], Kind::Int, Some(state));
        }
        self.graph.append(head, Op::Poll, &[], Kind::Int, None);
        (path, phis)
    }

    fn operand(&mut self, path: &Path, kind: Kind, operand: Operand) -> NodeId {
        match operand {
            Operand::Reg(reg) => path.registers[usize::from(reg)],
            Operand::Imm(word) => self.graph.constant(kind, word),
        }
    }

    fn state(&mut self, here: Here<'_>, path: &Path, during_call: bool) -> StateId {
        let mut registers = Vec::new();
        let add = |reg: Reg, _| registers.push((reg, path.registers[usize::from(reg)]));
        if during_call {
            here.code.liveness().for_live_across(here.code, here.pc, add);
        } else {
            here.code.liveness().for_live_before(here.pc, add);
        }
        self.graph.new_state(State {
            caller: here.caller,
            method: here.method,
            pc: here.pc,
            registers,
            objects: Vec::new(),
        })
    }

    fn checkpoint(&mut self, here: Here<'_>, path: &mut Path) -> StateId {
        let state = path.checkpoint.unwrap_or_else(|| self.state(here, path, false));
        *path.checkpoint.insert(state)
    }

    fn value(&mut self, path: &Path, op: Op, operands: &[NodeId], kind: Kind) -> NodeId {
        let known = operands.first().filter(|_| matches!(op, Op::IsExactly(_) | Op::IsSubclass(_) | Op::ClassId));
        let by_class = known
            .and_then(|&object| self.exact_class(path, object))
            .and_then(|class| self.graph.fold_for_class(op, class));
        by_class
            .or_else(|| self.graph.fold(op, operands, kind))
            .unwrap_or_else(|| self.graph.append(path.block, op, operands, kind, None))
    }

    fn effect(&mut self, path: &mut Path, op: Op, operands: &[NodeId], kind: Kind) -> NodeId {
        path.checkpoint = None;
        self.graph.append(path.block, op, operands, kind, None)
    }

    /// A node that can hand over to the interpreter, which then does the instruction again.
    fn fallible(&mut self, here: Here<'_>, path: &mut Path, op: Op, operands: &[NodeId], kind: Kind) -> NodeId {
        let state = self.checkpoint(here, path);
        self.graph.append(path.block, op, operands, kind, Some(state))
    }

    fn guard(&mut self, here: Here<'_>, path: &mut Path, condition: Condition, reason: Reason) {
        if self.graph.word_of(condition.0) != Some(condition.1.into()) {
            self.fallible(here, path, Op::Guard(condition.1, reason), &[condition.0], Kind::Int);
            self.learn(path, condition);
        }
    }

    /// Ends the path.
    fn leave(&mut self, here: Here<'_>, path: &mut Path, reason: Reason) {
        self.fallible(here, path, Op::Leave(reason), &[], Kind::Int);
    }

    fn learn(&self, path: &mut Path, (condition, holds): Condition) {
        if let (Op::IsExactly(class), true) = (self.graph[condition].op, holds) {
            path.exact.push((self.graph[condition].operands[0], class));
        }
    }

    fn exact_class(&self, path: &Path, object: NodeId) -> Option<&'static Class> {
        let is_string = self.graph[object].op == Op::Adopt;
        let tested = || path.exact.iter().find(|known| known.0 == object).map(|known| known.1);
        self.graph.exact_class(object).or_else(tested).or(is_string.then_some(self.runtime.linker.known().string))
    }

    fn is_null(&mut self, path: &Path, object: NodeId) -> Condition {
        let null = self.graph.constant(Kind::Reference, 0);
        self.compare(path, Test { kind: Kind::Reference, outcomes: Test::EQUAL }, object, null)
    }

    /// Gives the object in a register, for an instruction that raises a fault for null.
    fn object(&mut self, here: Here<'_>, path: &mut Path, reg: Reg) -> NodeId {
        let object = path.registers[usize::from(reg)];
        if self.exact_class(path, object).is_none() {
            let is_null = self.is_null(path, object);
            self.check(here, path, not(is_null), Fault::Null, |_, _| Vec::new());
        }
        object
    }
}

fn not((condition, holds): Condition) -> Condition {
    (condition, !holds)
}

/// Puts each path's value in a register.
fn with_results(dst: Reg, results: impl Iterator<Item = (NodeId, Path)>) -> Vec<Path> {
    let assign = |(value, mut path): (NodeId, Path)| {
        path.registers[usize::from(dst)] = value;
        path
    };
    results.map(assign).collect()
}
