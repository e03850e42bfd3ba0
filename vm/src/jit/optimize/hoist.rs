//! Moves loads, guards and range checks out of loops.
//!
//! A guard that moves is a guess, since the loop might never have reached it. If it fails, the interpreter runs the loop,
//! and the method is compiled again without moving that loop's guards.

use classfile::Kind;
use rustc_hash::FxHashSet;

use super::{Cfg, Loop, induction::Induction};
use crate::{
    ir::{Binary, Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op, Place, Reason, StateId},
};

/// Checking a whole range at once pays from about this many turns.
const MIN_TURNS: f32 = 6.0;

struct Hoister<'a> {
    graph: &'a mut Graph,
    before: BlockId,
    /// The state and the reason for guards before the loop.
    exit: Option<(StateId, Reason)>,
    /// The values that are still made in the loop.
    varying: FxHashSet<NodeId>,
    /// The values that are tested in the loop. What reads through one may be safe only after that test.
    tested: FxHashSet<NodeId>,
    /// Whether a premise is tested in the loop. The root of a constant may be null until then.
    tests_premise: bool,
    effects: Vec<Op>,
}

pub(super) fn hoist(graph: &mut Graph, cfg: &Cfg) {
    for found in &cfg.loops {
        let Some((_, before)) = found.entry(graph, cfg) else { continue };
        let exit = graph.guard_before_loop(before);
        let nodes = found.blocks.iter().flat_map(|&block| &graph[block].nodes);
        let effects: FxHashSet<_> = nodes
            .map(|&node| graph[node].op)
            .filter(|op| {
                op.may_collect() || matches!(op, Op::Store(_) | Op::StoreWord(_) | Op::Copy(_) | Op::Helper(_))
            })
            .collect();
        let (varying, effects) = (found.values(graph), effects.into_iter().collect());
        let mut hoister =
            Hoister { graph, before, exit, varying, tested: FxHashSet::default(), tests_premise: false, effects };
        hoister.move_invariants(found);
        if let Some(counter) =
            Induction::of(hoister.graph, cfg, found).filter(|counter| !hoister.varying.contains(&counter.bound))
        {
            hoister.use_counter(cfg, found, &counter);
        }
    }
}

impl Hoister<'_> {
    fn is_frequent(&self, found: &Loop, block: BlockId) -> bool {
        let frequency = self.graph[block].frequency;
        frequency >= 0.3 * self.graph[found.head].frequency && frequency >= self.graph[self.before].frequency
    }

    fn move_invariants(&mut self, found: &Loop) {
        for &block in &found.blocks {
            let is_frequent = self.is_frequent(found, block);
            for node in std::mem::take(&mut self.graph[block].nodes) {
                let is_guard = matches!(self.graph[node].op, Op::Guard(..));
                // A condition costs nothing until it is used, so it moves even from a rare block.
                if (is_frequent || matches!(self.graph[node].op, Op::Compare(_))) && self.can_move(node) {
                    if let (Op::Guard(expected, _), Some((state, reason))) = (self.graph[node].op, self.exit) {
                        (self.graph[node].op, self.graph[node].state) = (Op::Guard(expected, reason), Some(state));
                    }
                    if matches!(self.graph[node].op, Op::Load(Place::Element(_))) {
                        self.check_index(node);
                    }
                    self.varying.remove(&node);
                    self.graph[self.before].nodes.push(node);
                } else {
                    if is_guard {
                        self.note_test(self.graph[node].operands[0]);
                    }
                    self.graph[block].nodes.push(node);
                }
            }
            if let End::Branch(condition, _) = self.graph[block].end {
                self.note_test(condition);
            }
        }
    }

    /// What showed that a load's index is in bounds may stay in the loop. Where it does not, this guard is removed later.
    fn check_index(&mut self, load: NodeId) {
        let (Some((state, reason)), &[array, index]) = (self.exit, &self.graph[load].operands[..]) else { return };
        let length = self.emit(Op::Length, &[array], Kind::Int);
        let in_bounds = self.emit(Op::Below, &[index, length], Kind::Int);
        self.graph.append(self.before, Op::Guard(true, reason), &[in_bounds], Kind::Int, Some(state));
    }

    fn note_test(&mut self, condition: NodeId) {
        let node = &self.graph[condition];
        match node.op {
            // A comparison tells nothing about an object but whether it is null.
            Op::Compare(test)
                if test.kind == Kind::Reference
                    && self.graph.word_of(node.operands[1]).is_none()
                    && self.graph.word_of(node.operands[0]).is_none() => {}
            Op::Compare(_) | Op::IsExactly(_) | Op::IsSubclass(_) => {
                for &operand in &node.operands {
                    let through = &self.graph[operand];
                    self.tests_premise |= matches!(through.op, Op::Load(Place::Premise(..)));
                    self.tested.insert(if matches!(through.op, Op::TableEntry(_) | Op::ClassId) {
                        through.operands[0]
                    } else {
                        operand
                    });
                }
            }
            _ => {}
        }
    }

    fn can_move(&self, node: NodeId) -> bool {
        let (op, operands) = (self.graph[node].op, &self.graph[node].operands);
        if operands.iter().any(|operand| self.varying.contains(operand)) {
            return false;
        }
        let may_be_missing = |object: NodeId| self.tests_premise && matches!(self.graph[object].op, Op::Fixed(_));
        let is_safe =
            || operands.first().is_none_or(|&object| !self.tested.contains(&object) && !may_be_missing(object));
        match op {
            Op::Guard(..) => self.exit.is_some(),
            Op::Load(Place::StopRequest) => false,
            Op::Load(place) if !is_safe() || self.effects.iter().any(|effect| effect.writes(place)) => false,
            Op::Load(Place::Element(_)) => self.exit.is_some(),
            Op::Load(_) => true,
            Op::Length | Op::ClassId | Op::TableEntry(_) | Op::IsExactly(_) | Op::IsSubclass(_) => is_safe(),
            Op::Binary(binary) if binary.divides() => {
                self.graph.word_of(operands[1]).is_some_and(|divisor| divisor != 0)
            }
            _ => op.is_pure() && op != Op::GetClass,
        }
    }

    fn use_counter(&mut self, cfg: &Cfg, found: &Loop, counter: &Induction) {
        let mut conditions = Vec::new();
        let turns = self.graph[found.head].frequency / self.graph[self.before].frequency;
        let is_exact = counter.is_exact(self.graph);
        if self.exit.is_some() && turns >= MIN_TURNS {
            for &block in found.blocks.iter().filter(|&&block| cfg.dominates(counter.body, block)) {
                if self.graph[block].frequency >= 0.5 * self.graph[found.head].frequency {
                    let mut nodes = std::mem::take(&mut self.graph[block].nodes);
                    nodes.retain(|&node| !self.check_range(node, counter, &mut conditions));
                    self.graph[block].nodes = nodes;
                }
            }
        }
        if !conditions.is_empty() {
            self.guard_all(counter, is_exact, conditions.clone());
        }
        let has_inner = found.blocks[1..]
            .iter()
            .any(|&block| self.graph[block].predecessors.iter().any(|&from| cfg.is_retreating(from, block)));
        if (is_exact || !conditions.is_empty())
            && !has_inner
            && found.blocks.len() <= 8
            && !self.effects.iter().any(|op| matches!(op, Op::Copy(_) | Op::Call(_) | Op::Helper(_)))
        {
            let poll = self.graph[found.head].nodes.iter().copied().find(|&node| self.graph[node].op == Op::Poll);
            self.graph.polls_of_counted_loops.extend(poll);
        }
    }

    fn emit(&mut self, op: Op, operands: &[NodeId], kind: Kind) -> NodeId {
        self.graph.fold(op, operands, kind).unwrap_or_else(|| self.graph.append(self.before, op, operands, kind, None))
    }

    /// The sum of some `int`s and a constant, as a `long`.
    fn sum(&mut self, terms: &[NodeId], constant: i64) -> NodeId {
        let constant = self.graph.constant(Kind::Long, constant as u64);
        terms.iter().fold(constant, |sum, &term| {
            let term = self.emit(Op::Unary(Unary::I2l), &[term], Kind::Long);
            self.emit(Op::Binary(Binary::Ladd), &[term, sum], Kind::Long)
        })
    }

    fn less(&mut self, a: NodeId, b: NodeId) -> NodeId {
        self.emit(Op::Compare(Test { kind: Kind::Long, outcomes: Test::LESS }), &[a, b], Kind::Int)
    }

    /// The farthest that the counter can be while the loop runs, plus some terms and a constant.
    fn last(&mut self, counter: &Induction, terms: &[NodeId], constant: i64) -> NodeId {
        let short = i64::from(counter.step.signum()) * i64::from(!counter.inclusive);
        self.sum(&[terms, &[counter.bound]].concat(), constant - short)
    }

    /// If the node checks the counter plus an invariant against an invariant length, adds what says that it always passes.
    fn check_range(&mut self, node: NodeId, counter: &Induction, conditions: &mut Vec<NodeId>) -> bool {
        let Op::Guard(true, Reason::Expected | Reason::Unseen) = self.graph[node].op else { return false };
        let condition = &self.graph[self.graph[node].operands[0]];
        let (Op::Below, &[mut index, length]) = (condition.op, &condition.operands[..]) else { return false };
        let mut offsets = Vec::new();
        while index != counter.phi {
            let (Op::Binary(Binary::Iadd), &[a, b]) = (self.graph[index].op, &self.graph[index].operands[..]) else {
                return false;
            };
            let (rest, offset) = if self.varying.contains(&a) { (a, b) } else { (b, a) };
            if self.varying.contains(&offset) || !self.varying.contains(&rest) {
                return false;
            }
            offsets.push(offset);
            index = rest;
        }
        if self.varying.contains(&length) {
            return false;
        }
        let (first, last) = (self.sum(&[&offsets[..], &[counter.start]].concat(), 0), self.last(counter, &offsets, 0));
        let (lowest, highest) = if counter.step > 0 { (first, last) } else { (last, first) };
        let (minus_one, length) = (self.sum(&[], -1), self.sum(&[length], 0));
        conditions.extend([self.less(minus_one, lowest), self.less(highest, length)]);
        true
    }

    fn guard_all(&mut self, counter: &Induction, is_exact: bool, mut conditions: Vec<NodeId>) {
        let Some((state, reason)) = self.exit else { return };
        // The last and the first value of the counter, in the order in which an empty loop has them.
        let order = |a, b| if counter.step > 0 { (a, b) } else { (b, a) };
        if !is_exact {
            let past = self.last(counter, &[], counter.step.into());
            let (a, b) = order(past, self.sum(&[], if counter.step > 0 { 1 << 31 } else { -(1 << 31) - 1 }));
            conditions.push(self.less(a, b));
        }
        let (a, b) = order(self.last(counter, &[], 0), self.sum(&[counter.start], 0));
        let (is_empty, one) = (self.less(a, b), self.graph.int(1));
        conditions.retain(|&condition| condition != one);
        let all = conditions
            .into_iter()
            .reduce(|a, b| self.emit(Op::Binary(Binary::Iand), &[a, b], Kind::Int))
            .unwrap_or(one);
        let (fine, zero) = (self.emit(Op::Binary(Binary::Ior), &[all, is_empty], Kind::Int), self.graph.int(0));
        let fails = self.emit(Op::Compare(Test { kind: Kind::Int, outcomes: Test::EQUAL }), &[fine, zero], Kind::Int);
        self.graph.append(self.before, Op::Guard(false, reason), &[fails], Kind::Int, Some(state));
    }
}
