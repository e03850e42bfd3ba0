//! Finds simple counted loops whose turns can be done several at a time.
//!
//! A node before the loop does as many whole groups of turns as there are, and the loop itself does the rest.

use classfile::Kind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cfg, Loop, induction::Induction};
use crate::{
    heap::Storage,
    ir::{Binary, Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op, Place},
};

/// The turns in a group.
pub(in crate::jit) const GROUP: i32 = 16;
const MAX_REDUCTIONS: usize = 2;
/// From so many turns on, wider vectors make up for the time that they take to set up.
const LONG: f32 = 200.0;

/// What an [`Op::VectorLoop`] does. Its operands are the counter's first and last values, the first value of each
/// reduction, and the invariants that the body uses.
pub(in crate::jit) struct VectorLoop {
    pub counter: NodeId,
    /// The nodes of the loop that have to be done for each group, in order.
    pub body: Vec<NodeId>,
    /// How far from the counter each load's and store's index is, if it is not a constant.
    pub offsets: FxHashMap<NodeId, Option<NodeId>>,
    /// Each sums, or otherwise combines, this value of every turn.
    pub reductions: Vec<(Binary, NodeId)>,
    pub is_long: bool,
}

/// Whether a reduction has to take its turns one by one. Each sum of floating-point numbers is rounded.
pub(in crate::jit) fn is_ordered(op: Binary) -> bool {
    matches!(op, Binary::Fadd | Binary::Dadd)
}

/// Whether a reduction may take a value twice. The lanes of any other that is not ordered start at 0.
pub(in crate::jit) fn is_idempotent(op: Binary) -> bool {
    use Binary::*;
    matches!(op, Iand | Land | Ior | Lor | Imin | Imax)
}

/// A loop that can be vectorised.
struct Candidate {
    plan: VectorLoop,
    counter: Induction,
    /// The phi of each reduction.
    phis: Vec<NodeId>,
    invariants: Vec<NodeId>,
}

pub(super) fn vectorize(graph: &mut Graph, cfg: &Cfg) {
    for found in &cfg.loops {
        if let Some((candidate, entry)) = analyze(graph, cfg, found).zip(found.entry(graph, cfg)) {
            add_groups(graph, candidate, entry);
        }
    }
}

pub(super) fn is_possible(graph: &Graph, cfg: &Cfg, found: &Loop) -> bool {
    analyze(graph, cfg, found).is_some()
}

fn has_vector_form(graph: &Graph, node: NodeId, varying: &FxHashSet<NodeId>) -> bool {
    use {Binary::*, Unary::*};
    let operands = &graph[node].operands;
    match graph[node].op {
        Op::Unary(op) => {
            matches!(op, Ineg | Lneg | Fneg | Dneg | I2l | I2f | I2d | I2b | I2c | I2s | Sqrt | Fabs | Dabs)
        }
        Op::Binary(Ishl | Ishr | Iushr | Lshl | Lushr) => !varying.contains(&operands[1]),
        Op::Binary(op) => {
            matches!(op, Iadd | Isub | Imul | Iand | Ior | Ixor | Imin | Imax | Ladd | Lsub | Lmul | Land | Lor | Lxor)
                || matches!(op, Fadd | Fsub | Fmul | Fdiv | Dadd | Dsub | Dmul | Ddiv)
        }
        Op::Compare(test) => test.kind == Kind::Int,
        Op::Select => {
            graph[node].kind == Kind::Int
                && varying.contains(&operands[0])
                && matches!(graph[operands[0]].op, Op::Compare(_))
        }
        _ => false,
    }
}

fn analyze(graph: &Graph, cfg: &Cfg, found: &Loop) -> Option<Candidate> {
    let (&[head, block], counter, (entry, before)) =
        (&found.blocks[..], Induction::of(graph, cfg, found)?, found.entry(graph, cfg)?)
    else {
        return None;
    };
    let varying = found.values(graph);
    let turns = graph[head].frequency / graph[before].frequency;
    let is_bare =
        graph[head].nodes.iter().all(|&node| graph[node].op.is_pure()) && matches!(graph[block].end, End::Jump(_));
    if counter.step != 1 || varying.contains(&counter.bound) || turns < GROUP as f32 || !is_bare {
        return None;
    }
    let (mut phis, mut reductions) = (Vec::new(), Vec::new());
    for &phi in graph[head].phis.iter().filter(|&&phi| phi != counter.phi) {
        use Binary::*;
        let next = &graph[graph[phi].operands[1 - entry]];
        let Op::Binary(op @ (Iadd | Ladd | Iand | Land | Ior | Lor | Ixor | Lxor | Imin | Imax | Fadd | Dadd)) =
            next.op
        else {
            return None;
        };
        reductions.push((op, next.operands[1 - next.operands.iter().position(|&operand| operand == phi)?]));
        phis.push(phi);
    }

    // Going backwards finds what the stores and reductions need. No phi but the counter may be among that.
    let mut needed: FxHashSet<_> = reductions.iter().map(|reduction| reduction.1).collect();
    let (mut body, mut offsets) = (Vec::new(), FxHashMap::default());
    for &node in graph[head].nodes.iter().chain(&graph[block].nodes).rev() {
        let (op, operands) = (graph[node].op, &graph[node].operands);
        match op {
            _ if !op.has_effect() && !needed.contains(&node) => continue,
            Op::Load(Place::Element(storage)) | Op::Store(Place::Element(storage))
                if storage != Storage::Reference && !varying.contains(&operands[0]) =>
            {
                let index = &graph[operands[1]];
                let offset = match (index.op, &index.operands[..]) {
                    _ if operands[1] == counter.phi => None,
                    (Op::Binary(Binary::Iadd), &[a, b] | &[b, a]) if a == counter.phi && !varying.contains(&b) => {
                        Some(b)
                    }
                    _ => return None,
                };
                offsets.insert(node, offset);
                needed.extend([operands[0]].into_iter().chain(offset).chain(operands.get(2).copied()));
            }
            _ if has_vector_form(graph, node, &varying) => needed.extend(operands),
            _ => return None,
        }
        body.push(node);
    }
    body.reverse();
    // Any two arrays of a type may be the same, so a turn must not reach what another one writes.
    let collides = |(&store, offset): (&NodeId, &Option<NodeId>)| {
        let Op::Store(place) = graph[store].op else { return false };
        offsets
            .iter()
            .any(|(&other, at)| [Op::Load(place), Op::Store(place)].contains(&graph[other].op) && at != offset)
    };
    if body.is_empty()
        || reductions.len() > MAX_REDUCTIONS
        || phis.iter().any(|phi| needed.contains(phi))
        || offsets.iter().any(collides)
    {
        return None;
    }
    // Unless a turn takes longer than an addition, an ordered sum sets the pace.
    let is_slow =
        |&node: &NodeId| matches!(graph[node].op, Op::Unary(Unary::Sqrt) | Op::Binary(Binary::Fdiv | Binary::Ddiv));
    let has_ordered = reductions.iter().any(|reduction| is_ordered(reduction.0));
    if (has_ordered || offsets.is_empty()) && !body.iter().any(is_slow) {
        return None;
    }
    let mut invariants: Vec<_> = needed.into_iter().filter(|value| !varying.contains(value)).collect();
    invariants.sort();
    let plan = VectorLoop { counter: counter.phi, body, offsets, reductions, is_long: turns >= LONG };
    Some(Candidate { plan, counter, phis, invariants })
}

fn add_groups(graph: &mut Graph, candidate: Candidate, (entry, before): (usize, BlockId)) {
    let Candidate { plan, counter, phis, invariants } = candidate;
    let mut emit = |op, operands: &[NodeId], kind| graph.append(before, op, operands, kind, None);
    let is_empty =
        emit(Op::Compare(Test { kind: Kind::Int, outcomes: Test::LESS }), &[counter.bound, counter.start], Kind::Int);
    let bound = emit(Op::Select, &[is_empty, counter.start, counter.bound], Kind::Int);
    // It may not fit an `int`, but the end does.
    let count = emit(Op::Binary(Binary::Isub), &[bound, counter.start], Kind::Int);
    let mask = graph.int(-GROUP);
    let whole = graph.append(before, Op::Binary(Binary::Iand), &[count, mask], Kind::Int, None);
    let end = graph.append(before, Op::Binary(Binary::Iadd), &[counter.start, whole], Kind::Int, None);

    let firsts = phis.iter().map(|&phi| graph[phi].operands[entry]);
    let operands: Vec<_> = [counter.start, end].into_iter().chain(firsts).chain(invariants).collect();
    graph.append(before, Op::VectorLoop(graph.vector_loops.len()), &operands, Kind::Int, None);
    graph.vector_loops.push(plan);
    graph[counter.phi].operands[entry] = end;
    for (index, phi) in phis.into_iter().enumerate() {
        graph[phi].operands[entry] = graph.append(before, Op::Reduction(index), &[], graph[phi].kind, None);
    }
}
