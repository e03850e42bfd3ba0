//! One pass in dominator order that folds constants, and removes repeated values, loads, guards and branches.

use classfile::Kind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use cranelift_codegen::entity::SecondaryMap;

use super::{Cfg, induction::Induction, rewrite::rewrite};
use crate::{
    class::Class,
    heap::Storage,
    ir::{Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op, Operands, Place},
};

/// The most memory cells whose values are remembered.
const MAX_CELLS: usize = 48;

/// A memory cell whose value is known.
#[derive(Clone, Copy, PartialEq)]
struct Cell {
    place: Place,
    /// The object and the index, where it has them.
    address: [NodeId; 2],
    value: NodeId,
}

/// What holds in the blocks that a block dominates.
struct Facts<K, T>(FxHashMap<K, SmallVec<[(BlockId, T); 2]>>);

impl<K: std::hash::Hash + Eq, T: Copy> Facts<K, T> {
    fn add(&mut self, key: K, block: BlockId, fact: T) {
        self.0.entry(key).or_default().push((block, fact));
    }

    fn get(&self, key: &K, cfg: &Cfg, block: BlockId) -> Option<T> {
        self.0.get(key)?.iter().rev().find(|fact| cfg.dominates(fact.0, block)).map(|fact| fact.1)
    }
}

struct Simplifier<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    block: BlockId,
    values: Facts<(Op, Operands), NodeId>,
    conditions: Facts<NodeId, bool>,
    classes: Facts<NodeId, &'static Class>,
    /// The references that are not null.
    present: Facts<NodeId, ()>,
    /// The counters that cannot be negative.
    counters: Vec<NodeId>,
    memory: Vec<Cell>,
    /// The memory at the end of each block that has been visited and can be reached.
    memories: SecondaryMap<BlockId, Option<Vec<Cell>>>,
}

pub(super) fn simplify(graph: &mut Graph, cfg: &Cfg) {
    let counters = cfg.loops.iter().filter_map(|found| Induction::of(graph, cfg, found));
    let counters = counters.filter(|counter| counter.is_natural(graph)).map(|counter| counter.phi).collect();
    let memories = SecondaryMap::new();
    let (values, conditions, classes) =
        (Facts(FxHashMap::default()), Facts(FxHashMap::default()), Facts(FxHashMap::default()));
    let mut pass = Simplifier {
        graph,
        cfg,
        block: Graph::ENTRY,
        values,
        conditions,
        classes,
        present: Facts(FxHashMap::default()),
        counters,
        memory: Vec::new(),
        memories,
    };
    cfg.order.iter().for_each(|&block| pass.visit(block));
}

impl Simplifier<'_> {
    fn visit(&mut self, block: BlockId) {
        self.block = block;
        self.memory = self.incoming_memory();
        self.simplify_phis();
        if let [predecessor] = self.graph[block].predecessors[..]
            && let End::Branch(condition, [yes, _]) = self.graph[predecessor].end
        {
            self.learn(condition, block == yes);
        }
        for node in std::mem::take(&mut self.graph[block].nodes) {
            self.graph.resolve_operands(node);
            rewrite(self.graph, block, node);
            match self.simplified(node) {
                Some(value) => self.graph.replace(node, value),
                None => self.graph[block].nodes.push(node),
            }
            if matches!(self.graph[node].op, Op::Leave(_)) {
                self.graph[block].end = End::Unreachable;
                break;
            }
        }
        if let End::Branch(condition, targets) = self.graph[block].end {
            let condition = self.graph.resolve(condition);
            self.graph[block].end = match self.known(condition) {
                Some(holds) => End::Jump(targets[usize::from(!holds)]),
                None => End::Branch(condition, targets),
            };
        }
        self.memories[block] = Some(std::mem::take(&mut self.memory));
    }

    /// Merges equal phis, and notes those that no path makes null.
    fn simplify_phis(&mut self) {
        let mut kept = Vec::<NodeId>::new();
        for phi in std::mem::take(&mut self.graph[self.block].phis) {
            self.graph.resolve_operands(phi);
            if let Some(&same) = kept.iter().find(|&&other| self.graph[other].operands == self.graph[phi].operands) {
                self.graph.replace(phi, same);
                continue;
            }
            kept.push(phi);
            let is_present = |(&value, &from): (&NodeId, &BlockId)| {
                self.graph.is_non_null(value) || self.present.get(&value, self.cfg, from).is_some()
            };
            if self.graph[phi].operands.iter().zip(&self.graph[self.block].predecessors).all(is_present) {
                self.present.add(phi, self.block, ());
            }
        }
        self.graph[self.block].phis = kept;
    }

    /// The object, if the operation tests one for null.
    fn null_tested(&self, op: Op, operands: &[NodeId]) -> Option<NodeId> {
        let is_test = op == Op::Compare(Test { kind: Kind::Reference, outcomes: Test::EQUAL })
            && self.graph.word_of(operands[1]).is_some();
        is_test.then(|| operands[0])
    }

    fn incoming_memory(&mut self) -> Vec<Cell> {
        let (graph, block) = (&mut *self.graph, self.block);
        let forward: Vec<_> =
            graph[block].predecessors.iter().filter_map(|from| self.memories[*from].as_ref()).collect();
        let Some((first, rest)) = forward.split_first() else { return Vec::new() };
        let mut memory = first.to_vec();
        if forward.len() < graph[block].predecessors.len() {
            let Some(found) = self.cfg.loop_at(block) else { return Vec::new() };
            let nodes = found.blocks.iter().flat_map(|&block| &graph[block].nodes);
            let effects: Vec<_> =
                nodes.map(|&node| graph[node].op).filter(|op| op.has_effect() || op.may_collect()).collect();
            memory.retain(|cell| {
                !effects.iter().any(|op| op.writes(cell.place)) && rest.iter().all(|other| other.contains(cell))
            });
            return memory;
        }
        // Where each path has the cell, its value is a phi. One that is never loaded is removed later.
        memory.retain_mut(|cell| {
            let same = |other: &&Cell| (other.place, other.address) == (cell.place, cell.address);
            let values: Option<Operands> = forward.iter().map(|memory| Some(memory.iter().find(same)?.value)).collect();
            let Some(values) = values else { return false };
            if values.iter().any(|&value| value != cell.value) {
                cell.value = graph.new_phi(block, &values);
            }
            true
        });
        memory
    }

    fn known(&self, condition: NodeId) -> Option<bool> {
        self.graph
            .word_of(condition)
            .map(|word| word != 0)
            .or_else(|| self.conditions.get(&condition, self.cfg, self.block))
    }

    /// What is known of a condition that has been computed before, if it has.
    fn known_of(&self, op: Op, operands: [NodeId; 2]) -> Option<bool> {
        self.known(self.values.get(&(op, operands[..].into()), self.cfg, self.block)?)
    }

    fn learn(&mut self, condition: NodeId, holds: bool) {
        self.conditions.add(condition, self.block, holds);
        if let Some(object) =
            self.null_tested(self.graph[condition].op, &self.graph[condition].operands).filter(|_| !holds)
        {
            self.present.add(object, self.block, ());
        }
        if let (Op::IsExactly(class), true) = (self.graph[condition].op, holds) {
            self.classes.add(self.graph[condition].operands[0], self.block, class);
        }
    }

    /// What replaces the node, if anything does. For one without a value, any result removes it.
    fn simplified(&mut self, node: NodeId) -> Option<NodeId> {
        let (op, operands, kind) = (self.graph[node].op, self.graph[node].operands.clone(), self.graph[node].kind);
        match op {
            Op::Guard(expected, reason) => match self.known(operands[0]) {
                Some(holds) if holds == expected => return Some(operands[0]),
                Some(_) => (self.graph[node].op, self.graph[node].operands) = (Op::Leave(reason), Operands::new()),
                None => self.learn(operands[0], expected),
            },
            Op::Load(_) if let Some(known) = self.graph.fold(op, &operands, kind) => return Some(known),
            Op::Load(place) => {
                let address = address(&operands);
                let known = self
                    .memory
                    .iter()
                    .find(|cell| (cell.place, cell.address) == (place, address))
                    .map(|cell| cell.value);
                return known.or_else(|| {
                    self.remember(Cell { place, address, value: node });
                    None
                });
            }
            Op::Store(place) => return self.store(place, &operands),
            _ if op.is_pure() => return self.number(node, op, operands, kind),
            _ => self.memory.retain(|cell| !op.writes(cell.place)),
        }
        None
    }

    fn number(&mut self, node: NodeId, op: Op, operands: Operands, kind: Kind) -> Option<NodeId> {
        let class = self.classes.get(&operands[0], self.cfg, self.block);
        let folded = class
            .and_then(|class| self.graph.fold_for_class(op, class))
            .or_else(|| self.graph.fold(op, &operands, kind));
        if folded.is_some() {
            return folded;
        }
        if self
            .null_tested(op, &operands)
            .is_some_and(|object| self.present.get(&object, self.cfg, self.block).is_some())
        {
            return Some(self.graph.int(0));
        }
        if op == Op::Below && self.is_in_bounds(operands[0], operands[1]) {
            return Some(self.graph.int(1));
        }
        let key = (op, operands);
        let known = self.values.get(&key, self.cfg, self.block);
        if known.is_none() {
            self.values.add(key, self.block, node);
        }
        known
    }

    /// Whether earlier comparisons show that `0 <= index < length`.
    fn is_in_bounds(&mut self, index: NodeId, length: NodeId) -> bool {
        let (less, zero) = (Op::Compare(Test { kind: Kind::Int, outcomes: Test::LESS }), self.graph.int(0));
        let is_natural = self.counters.contains(&index)
            || self.graph.range(index).0 >= 0
            || self.known_of(less, [index, zero]) == Some(false);
        is_natural && self.known_of(less, [index, length]) == Some(true)
    }

    fn remember(&mut self, cell: Cell) {
        if self.memory.len() == MAX_CELLS {
            self.memory.remove(0);
        }
        self.memory.push(cell);
    }

    fn store(&mut self, place: Place, operands: &[NodeId]) -> Option<NodeId> {
        let (&value, rest) = operands.split_last()?;
        let (graph, address) = (&*self.graph, address(rest));
        if self.memory.contains(&Cell { place, address, value }) {
            return Some(value);
        }
        let differ = |kind, a: NodeId, b: NodeId| {
            a != NodeId::NONE && graph.decide(Test { kind, outcomes: Test::EQUAL }, a, b) == Some(false)
        };
        self.memory.retain(|cell| {
            cell.place != place
                || differ(Kind::Reference, cell.address[0], address[0])
                || differ(Kind::Int, cell.address[1], address[1])
        });
        let value = narrowed(self.graph, self.block, place.storage(), value);
        self.remember(Cell { place, address, value });
        None
    }
}

fn address(operands: &[NodeId]) -> [NodeId; 2] {
    [0, 1].map(|index| operands.get(index).copied().unwrap_or(NodeId::NONE))
}

/// What a load gives after a store of `value`. Any node that this takes is appended to `block`.
pub(super) fn narrowed(graph: &mut Graph, block: BlockId, storage: Storage, value: NodeId) -> NodeId {
    let op = match storage {
        Storage::Byte => Op::Unary(Unary::I2b),
        Storage::Char => Op::Unary(Unary::I2c),
        Storage::Short => Op::Unary(Unary::I2s),
        _ => return value,
    };
    graph.fold(op, &[value], Kind::Int).unwrap_or_else(|| graph.append(block, op, &[value], Kind::Int, None))
}
