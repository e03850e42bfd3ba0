//! Boxed numbers that are only read, or carried round a loop, are never made.
//!
//! Such a value becomes its number. A phi also keeps the object that came in from elsewhere, if one did, so that `==` gives
//! what it would have. For the same reason, no box may be in two of these values at once.

use classfile::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cfg, duplicate::Duplicator};
use crate::{
    class::Class,
    ir::Test,
    jit::graph::{BlockId, End, Graph, NodeId, Op, Place, StateId},
};

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// It needs only the number or the class, or is a state.
    Harmless,
    Phi(NodeId, BlockId),
    Escape,
}

struct Boxes<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    /// The values that can still be done without, each with its block.
    members: FxHashMap<NodeId, (BlockId, &'static Class)>,
    /// A phi uses its operand at the end of the predecessor.
    uses: FxHashMap<NodeId, Vec<(BlockId, Use)>>,
}

/// Says whether it has changed anything. [`super::simplify`] has to follow, and removes the uses that are left.
pub(super) fn remove_boxes(graph: &mut Graph, cfg: &Cfg) -> bool {
    let mut pass = Boxes { graph, cfg, members: FxHashMap::default(), uses: FxHashMap::default() };
    let mut refused = FxHashSet::default();
    pass.find_members(&refused);
    if pass.members.is_empty() {
        return false;
    }
    pass.find_uses();
    loop {
        let before = refused.len();
        refused.extend(pass.members.keys().filter(|&&member| !pass.can_go(member)));
        if refused.len() == before {
            break;
        }
        pass.find_members(&refused);
    }
    let mut members: Vec<_> = pass.members.keys().copied().collect();
    members.sort();
    pass.replace(&members);
    !members.is_empty()
}

impl Boxes<'_> {
    /// The boxes, and the phis that they flow into.
    fn find_members(&mut self, refused: &FxHashSet<NodeId>) {
        self.members.clear();
        let mut known = usize::MAX;
        while std::mem::replace(&mut known, self.members.len()) != known {
            for &block in &self.cfg.order {
                for &value in self.graph[block].phis.iter().chain(&self.graph[block].nodes) {
                    let class = match self.graph[value].op {
                        Op::Box(class) => Some(class),
                        Op::Phi => self.graph[value].operands.iter().find_map(|from| Some(self.members.get(from)?.1)),
                        _ => None,
                    };
                    if let Some(class) = class.filter(|_| !refused.contains(&value)) {
                        self.members.entry(value).or_insert((block, class));
                    }
                }
            }
        }
    }

    fn find_uses(&mut self) {
        let graph = &*self.graph;
        let mut note = |value: NodeId, block: BlockId, use_: Use| {
            if self.members.contains_key(&value) {
                self.uses.entry(value).or_default().push((block, use_));
            }
        };
        for &block in &self.cfg.order {
            for &phi in &graph[block].phis {
                for (&value, &from) in graph[phi].operands.iter().zip(&graph[block].predecessors) {
                    note(value, from, Use::Phi(phi, block));
                }
            }
            for node in graph[block].nodes.iter().map(|&node| &graph[node]) {
                for &value in &node.operands {
                    let is_harmless = match node.op {
                        Op::Load(Place::Field(field, _)) => {
                            self.members.get(&value).is_some_and(|member| member.1 == field.owner)
                        }
                        Op::Compare(_) => node.operands.iter().any(|&other| graph.word_of(other).is_some()),
                        op => matches!(op, Op::IsExactly(_) | Op::IsSubclass(_) | Op::ClassId),
                    };
                    note(value, block, if is_harmless { Use::Harmless } else { Use::Escape });
                }
                let in_state = node.state.into_iter().flat_map(|state| graph.state_values(state));
                in_state.for_each(|value| note(value, block, Use::Harmless));
            }
            graph[block].end.operand().into_iter().for_each(|value| note(value, block, Use::Escape));
        }
    }

    fn uses_of(&self, value: NodeId) -> impl Iterator<Item = (BlockId, Use)> {
        self.uses.get(&value).into_iter().flatten().map(|&(block, use_)| match use_ {
            Use::Phi(phi, _) if !self.members.contains_key(&phi) => (block, Use::Escape),
            _ => (block, use_),
        })
    }

    /// The blocks that the value is live into.
    fn live_range(&self, value: NodeId) -> FxHashSet<BlockId> {
        let (mut live, mut pending) = (FxHashSet::default(), Vec::from_iter(self.uses_of(value).map(|use_| use_.0)));
        while let Some(block) = pending.pop() {
            if block != self.members[&value].0 && live.insert(block) {
                pending.extend(&self.graph[block].predecessors);
            }
        }
        live
    }

    fn can_go(&self, value: NodeId) -> bool {
        let (graph, (block, class)) = (&*self.graph, self.members[&value]);
        let is_known = |(&operand, &from): (&NodeId, &BlockId)| match self
            .members
            .get(&operand)
            .map(|member| member.1)
            .or_else(|| graph.exact_class(operand))
        {
            Some(other) => other == class,
            None => graph.word_of(operand).is_none() && graph.guard_before_loop(from).is_some(),
        };
        if graph[value].op == Op::Phi && !graph[value].operands.iter().zip(&graph[block].predecessors).all(is_known) {
            return false;
        }
        let (live, mut edges) = (self.live_range(value), FxHashSet::default());
        let exit = self.exit_of(value).map(|exit| exit.0).filter(|&exit| {
            // From there on the real box stands for it, so no path may meet one on which it has not been made.
            let mut region = self.cfg.from(exit).iter().filter(|&&block| self.cfg.dominates(exit, block));
            let rejoins = |to: &BlockId| !self.cfg.dominates(exit, *to) && live.contains(to);
            !region.any(|&block| graph[block].end.successors().iter().any(rejoins))
        });
        self.uses_of(value).all(|(at, use_)| match use_ {
            Use::Harmless => true,
            Use::Phi(_, to) => !live.contains(&to) && edges.insert(at),
            Use::Escape => exit.is_some_and(|exit| self.cfg.dominates(exit, at)),
        })
    }

    /// For a phi of a loop that is left at its head: the block after the loop, and a state that is still valid there.
    fn exit_of(&self, phi: NodeId) -> Option<(BlockId, StateId)> {
        let (graph, head) = (&*self.graph, self.members[&phi].0);
        let found = self.cfg.loop_at(head).filter(|_| graph[phi].op == Op::Phi)?;
        let End::Branch(_, targets) = graph[head].end else { return None };
        let mut nodes = graph[head].nodes.iter().map(|&node| &graph[node]);
        let state = nodes.next().filter(|first| first.op == Op::LoopHead)?.state?;
        let can_repeat = |op: Op| matches!(op, Op::Guard(..) | Op::Poll) || !op.has_effect() && op != Op::Adopt;
        let exit = targets.into_iter().find(|&target| !self.cfg.contains(found, target))?;
        nodes.all(|node| can_repeat(node.op)).then_some((exit, state))
    }

    fn replace(&mut self, members: &[NodeId]) {
        let null = self.graph.constant(Kind::Reference, 0);
        // Each member's number, and the object if there is one already.
        let mut parts = FxHashMap::default();
        for &member in members {
            let (block, class) = self.members[&member];
            let pair = match self.graph[member].op {
                Op::Phi => {
                    let zero = self.graph.constant(class.boxed_field().storage.kind(), 0);
                    [zero, null].map(|like| self.graph.new_phi(block, &vec![like; self.graph[member].operands.len()]))
                }
                _ => [self.graph[member].operands[0], null],
            };
            parts.insert(member, pair);
        }
        for &member in members {
            if let Some((exit, state)) = self.exit_of(member)
                && self.uses_of(member).any(|use_| use_.1 == Use::Escape)
            {
                let made = self.graph.new_node(
                    Op::Box(self.members[&member].1),
                    &parts[&member],
                    Kind::Reference,
                    Some(state),
                );
                substitute_from(self.graph, self.cfg, exit, member, made);
                self.graph[exit].nodes.insert(0, made);
            }
        }
        for &member in members {
            let (block, class) = self.members[&member];
            if self.graph[member].op == Op::Phi {
                let incoming =
                    self.graph[member].operands.clone().into_iter().zip(self.graph[block].predecessors.clone());
                let pairs: Vec<_> = incoming
                    .map(|(value, from)| {
                        parts.get(&value).copied().unwrap_or_else(|| [unbox(self.graph, from, value, class), value])
                    })
                    .collect();
                for (index, phi) in parts[&member].into_iter().enumerate() {
                    self.graph[phi].operands = pairs.iter().map(|pair| pair[index]).collect();
                }
            }
            self.graph[block].phis.retain(|&other| other != member);
            self.graph[block].nodes.retain(|&other| other != member);
            let node = &mut self.graph[member];
            (node.op, node.operands, node.state) = (Op::VirtualBox(class), parts[&member][..].into(), None);
        }
    }
}

/// Reads a real box at the end of a block. One whose class is not known is about to enter a loop, and is checked first.
fn unbox(graph: &mut Graph, block: BlockId, object: NodeId, class: &'static Class) -> NodeId {
    let exit = graph.guard_before_loop(block);
    // It stays last, where later guards look for it.
    let marker = exit.and_then(|_| graph[block].nodes.pop());
    if let Some((state, reason)) = exit {
        let null = graph.constant(Kind::Reference, 0);
        let is_null = Op::Compare(Test { kind: Kind::Reference, outcomes: Test::EQUAL });
        for (test, operands, expected) in
            [(is_null, &[object, null][..], false), (Op::IsExactly(class), &[object], true)]
        {
            let condition = graph.append(block, test, operands, Kind::Int, None);
            graph.append(block, Op::Guard(expected, reason), &[condition], Kind::Int, Some(state));
        }
    }
    let place = Place::boxed(class);
    let number = graph.append(block, Op::Load(place), &[object], place.storage().kind(), None);
    graph[block].nodes.extend(marker);
    number
}

/// Uses `new` for `old` in all that `first` dominates.
fn substitute_from(graph: &mut Graph, cfg: &Cfg, first: BlockId, old: NodeId, new: NodeId) {
    let swap = move |value: &mut NodeId| *value = if *value == old { new } else { *value };
    let mut duplicator = Duplicator::new([(old, new)]);
    for &block in cfg.from(first).iter().filter(|&&block| cfg.dominates(first, block)) {
        for node in graph[block].nodes.clone() {
            graph[node].operands.iter_mut().for_each(swap);
            graph[node].state = graph[node].state.map(|state| duplicator.state(graph, state));
        }
        graph[block].end.operand_mut().map(swap);
        if let End::Jump(to) = graph[block].end
            && let Some(index) = graph[to].predecessors.iter().position(|&from| from == block)
        {
            graph[to].phis.clone().into_iter().for_each(|phi| swap(&mut graph[phi].operands[index]));
        }
    }
}
