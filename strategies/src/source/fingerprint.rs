//! Names each instruction by a hash of all the code that can still run from it in its method.
//!
//! Save states hold these hashes, so nothing here may change its result. A hash leaves out lines, jumps, the slots of
//! locals and the numbers that a compiler gives to lambdas and anonymous classes: an edit elsewhere changes those.

use analyzer::{Hierarchy, Liveness, stable_hash};
use classfile::{Body, Constant, Dynamic, Handle, Insn, Kind, Label, Member};
use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use super::numbered::{enum_keys, numbered_code, unnumbered};
use crate::generate::lambdas::is_lambda_class;

/// How many lambdas or anonymous classes inside each other are told apart by their code.
const MAX_NESTING: usize = 3;
/// A longer chain of jumps may be a cycle.
const MAX_HOPS: usize = 32;

/// The source's code, and what it reads.
pub(super) struct Code<'a> {
    pub hierarchy: &'a Hierarchy<'a>,
    pub body: &'a Body,
    pub positions: Vec<usize>,
    pub liveness: Liveness,
    /// The instructions that only push what an interrupt ignores.
    pub is_idle: Vec<bool>,
    /// Whether local 0 is always `this`.
    pub keeps_this: bool,
}

/// An instruction without its successors, and then those in order.
struct Node {
    hash: u64,
    successors: Vec<usize>,
}

/// The finaliser of SplitMix64, over both values.
pub(super) fn mix(hash: u64, value: u64) -> u64 {
    let mut bits = hash.rotate_left(23).wrapping_add(0x9E37_79B9_7F4A_7C15) ^ value;
    bits = (bits ^ bits >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ bits >> 31
}

fn combine(values: impl IntoIterator<Item = u64>) -> u64 {
    values.into_iter().fold(0, mix)
}

fn name_hash(name: &str) -> u64 {
    // What follows in the name of such a class is a tag that stays the same.
    stable_hash([if is_lambda_class(name) { name.into() } else { unnumbered(name) }])
}

pub(super) fn member_hash(member: &Member) -> u64 {
    combine([&member.owner, &member.name, &member.descriptor].map(|name| name_hash(name)))
}

fn handle_hash(handle: &Handle) -> u64 {
    mix(handle.kind.kind().into(), member_hash(&handle.member))
}

fn dynamic_hash(site: &Dynamic) -> u64 {
    let own = [name_hash(&site.name), name_hash(&site.descriptor), handle_hash(&site.bootstrap)];
    combine(own.into_iter().chain(site.arguments.iter().map(constant_hash)))
}

fn constant_hash(constant: &Constant) -> u64 {
    combine(match constant {
        Constant::Null => [0, 0],
        Constant::Int(value) => [1, *value as u64],
        Constant::Long(value) => [2, *value as u64],
        Constant::Float(bits) => [3, (*bits).into()],
        Constant::Double(bits) => [4, *bits],
        Constant::String(text) => [5, stable_hash([text.as_str()])],
        Constant::Class(name) => [6, name_hash(name)],
        Constant::MethodType(descriptor) => [7, name_hash(descriptor)],
        Constant::Handle(handle) => [8, handle_hash(handle)],
        Constant::Dynamic(site) => [9, dynamic_hash(site)],
    })
}

/// How a save state writes a kind.
pub(crate) fn kind_letter(kind: Kind) -> char {
    match kind {
        Kind::Int => 'I',
        Kind::Long => 'J',
        Kind::Float => 'F',
        Kind::Double => 'D',
        Kind::Reference => 'L',
    }
}

/// Starts with an opcode of the instruction's family. `rank` stands in for a slot.
fn insn_hash(insn: &Insn, rank: impl Fn(u16) -> u64) -> u64 {
    let letter = |kind: &Kind| u64::from(kind_letter(*kind));
    match insn {
        Insn::Label(_) | Insn::Frame(_) | Insn::Goto(_) | Insn::Pseudo(_) => 167,
        Insn::Const(constant) => mix(18, constant_hash(constant)),
        Insn::Load(kind, slot) => combine([21, letter(kind), rank(*slot)]),
        Insn::Store(kind, slot) => combine([54, letter(kind), rank(*slot)]),
        Insn::Increment(slot, by) => combine([132, rank(*slot), *by as u64]),
        Insn::Plain(opcode) => *opcode as u64,
        Insn::If(condition, _) => *condition as u64,
        Insn::Switch(_) => 171,
        Insn::Return(kind) => mix(177, kind.as_ref().map_or(0, letter)),
        Insn::Field(op, field) => mix(*op as u64, member_hash(field)),
        Insn::Invoke(kind, method) => mix(*kind as u64, member_hash(method)),
        Insn::InvokeDynamic(site) => mix(186, dynamic_hash(site)),
        Insn::New(class, _) => mix(187, name_hash(class)),
        Insn::NewArray(array, dimensions) => combine([197, name_hash(array), (*dimensions).into()]),
        Insn::CheckCast(class) => mix(192, name_hash(class)),
        Insn::InstanceOf(class) => mix(193, name_hash(class)),
    }
}

impl Code<'_> {
    /// The locals other than `this` that may be read from the instruction at `index` on, ascending.
    pub fn live_locals(&self, index: usize) -> impl Iterator<Item = u16> {
        (u16::from(self.keeps_this)..self.body.max_locals).filter(move |&slot| self.liveness.is_live(index, slot))
    }

    /// A hash of each key of the switch at `index`, if that is one, with its target. Ascending.
    pub fn cases(&self, index: usize) -> Vec<(u64, Label)> {
        let Insn::Switch(switch) = &self.body.code[index].insn else { return Vec::new() };
        let names = enum_keys(self.hierarchy, self.body, index).unwrap_or_default();
        let key = |key: i32| names.get(&key).map_or(key as u64, |name| stable_hash([name.as_str()]));
        let own = switch.cases.iter().filter(|(_, target)| *target != switch.default);
        let mut cases: Vec<_> = own.map(|&(number, target)| (key(number), target)).collect();
        cases.sort_unstable();
        cases
    }

    /// Adds to the hash of an instruction that of the code which it names by a number.
    fn with_numbered_code(&self, hash: u64, insn: &Insn, nesting: usize) -> u64 {
        let methods = if nesting < MAX_NESTING { numbered_code(self.hierarchy, insn) } else { Vec::new() };
        let bodies = methods.iter().filter_map(|method| method.class.body(method).ok().flatten());
        bodies.fold(hash, |hash, body| {
            let code = body.code.iter().map(|op| &op.insn).filter(|insn| !insn.is_marker());
            code.fold(hash, |hash, insn| {
                mix(hash, self.with_numbered_code(insn_hash(insn, u64::from), insn, nesting + 1))
            })
        })
    }

    /// The instruction that does something next, from `index` on.
    fn landing(&self, mut index: usize) -> Option<usize> {
        for _ in 0..MAX_HOPS {
            index += self.body.code.get(index..)?.iter().position(|op| !op.insn.is_marker())?;
            let Insn::Goto(target) = self.body.code[index].insn else { break };
            index = self.positions[target.0 as usize];
        }
        (index < self.body.code.len()).then_some(index)
    }

    /// A local is named by its rank among those that matter here, and each edge says which of them go on.
    fn node(&self, index: usize) -> Node {
        let op = &self.body.code[index];
        let mut locals: Vec<_> = self.live_locals(index).collect();
        if let Insn::Store(_, slot) = op.insn
            && let (Err(rank), true) = (locals.binary_search(&slot), self.liveness.is_live(index + 1, slot))
        {
            locals.insert(rank, slot);
        }
        let rank = |slot: u16| locals.binary_search(&slot).map_or(0, |rank| rank as u64 + 1);
        let own = if self.is_idle[index] { 0 } else { insn_hash(&op.insn, rank) };
        let mut hash = self.with_numbered_code(own, &op.insn, 0);

        let position = |label: Label| self.positions[label.0 as usize];
        let next = op.insn.falls_through().then_some(index + 1);
        // The first target of a switch is its default.
        let jumps = next.into_iter().chain(op.insn.targets().take(1).map(position)).map(|target| (0, target));
        let jumps = jumps.chain(self.cases(index).into_iter().map(|(key, target)| (key, position(target))));
        let handlers = self.body.handlers.iter(op.guard).filter(|_| !op.insn.is_pure());
        let catches =
            handlers.map(|handler| (handler.catches.as_deref().map_or(1, name_hash), position(handler.target)));
        let mut successors = Vec::new();
        for (sort, target) in jumps.chain(catches) {
            let Some(target) = self.landing(target) else { continue };
            let going_on = locals.iter().filter(|&&slot| self.liveness.is_live(target, slot));
            hash = combine([hash, sort].into_iter().chain(going_on.map(|&slot| rank(slot))));
            successors.push(target);
        }
        Node { hash, successors }
    }

    /// The hash of each instruction. Those of a loop are hashed together, and then told apart by their order.
    pub fn fingerprints(&self) -> Vec<u64> {
        let nodes: Vec<_> = (0..self.body.code.len()).map(|index| self.node(index)).collect();
        let mut graph = DiGraph::<(), ()>::new();
        let vertices: Vec<_> = nodes.iter().map(|_| graph.add_node(())).collect();
        for (node, &vertex) in nodes.iter().zip(&vertices) {
            graph.extend_with_edges(node.successors.iter().map(|&successor| (vertex, vertices[successor])));
        }
        let mut hashes = vec![0; nodes.len()];
        // Each component comes after those that it leads to.
        for component in kosaraju_scc(&graph) {
            let mut members: Vec<_> = component.iter().map(|vertex| vertex.index()).collect();
            members.sort_unstable();
            let edge = |target: &usize| members.binary_search(target).map_or(hashes[*target], |rank| rank as u64);
            let member = |&index: &usize| mix(nodes[index].hash, combine(nodes[index].successors.iter().map(edge)));
            let whole = combine(members.iter().map(member));
            members.iter().zip(0..).for_each(|(&index, rank)| hashes[index] = mix(whole, rank));
        }
        hashes
    }
}
