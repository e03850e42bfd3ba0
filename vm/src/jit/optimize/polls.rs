//! Makes looking for a request to stop cost as little as it can, while no loop goes long without.

use classfile::Kind;

use super::{Cfg, Loop, induction::Induction};
use crate::{
    ir::{Binary, Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op, Place},
};

/// The most work between two looks, in units of about one miss of the cache.
const WORK_PER_POLL: i64 = 1 << 16;
/// With fewer turns, working out where a strip ends takes longer than the polls.
const MIN_TURNS: f32 = 4.0;

/// Takes the poll out of each counted loop. One that may be long is split into strips, with a poll between them.
pub(super) fn strip_mine(graph: &mut Graph, cfg: &Cfg) -> bool {
    cfg.loops.iter().fold(false, |changed, found| try_loop(graph, cfg, found).is_some() | changed)
}

fn try_loop(graph: &mut Graph, cfg: &Cfg, found: &Loop) -> Option<()> {
    let poll = graph[found.head].nodes.iter().position(|node| graph.polls_of_counted_loops.contains(node))?;
    let counter = Induction::of(graph, cfg, found)?;
    let nodes = found.blocks.iter().flat_map(|&block| &graph[block].nodes);
    let work: i64 = nodes.map(|&node| work_of(graph, node)).sum::<Option<_>>()?;
    let reach = (WORK_PER_POLL / work.max(1)).max(1) * i64::from(counter.step);
    let (start, bound) = (graph.range(counter.start), graph.range(counter.bound));
    if if counter.step > 0 { bound.1 - start.0 <= reach } else { bound.0 - start.1 >= reach } {
        graph[found.head].nodes.remove(poll);
        return None;
    }
    // The head runs twice between two strips.
    let can_repeat = |op: Op| !op.has_effect() && op != Op::Adopt || matches!(op, Op::Poll | Op::Guard(..));
    let is_fit = graph[found.head].nodes.iter().all(|&node| can_repeat(graph[node].op))
        && !found.values(graph).contains(&counter.bound);
    let is_long = |before: BlockId| graph[found.head].frequency >= MIN_TURNS * graph[before].frequency;
    let (entry, before) = found.entry(graph, cfg).filter(|entry| is_fit && is_long(entry.1))?;
    let poll = graph[found.head].nodes.remove(poll);
    add_outer_loop(graph, found.head, (entry, before), &counter, reach, poll)
}

/// `None` if there is no telling.
fn work_of(graph: &Graph, node: NodeId) -> Option<i64> {
    match graph[node].op {
        Op::NewArray(_) => graph.int_of(graph[node].operands[0]).map(|length| 1 + i64::from(length.max(0)) / 8),
        Op::Binary(Binary::Frem | Binary::Drem) | Op::Raise(..) => Some(100),
        Op::Math(_) => Some(8),
        Op::Load(_) | Op::Store(_) | Op::LoadWord(_) | Op::StoreWord(_) | Op::New(_) | Op::Poll => Some(1),
        Op::Binary(op) => Some(op.divides().into()),
        _ => Some(0),
    }
}

/// The loop then runs up to a limit that is at most `reach` from where its counter is, and starts again.
fn add_outer_loop(
    graph: &mut Graph,
    head: BlockId,
    (entry, before): (usize, BlockId),
    counter: &Induction,
    reach: i64,
    poll: NodeId,
) -> Option<()> {
    let End::Branch(whole_test, targets) = graph[head].end else { return None };
    let frequency = graph[before].frequency;
    let [outer, strip_end, again] = [1.0, 1.0, 0.001].map(|share| graph.new_block(share * frequency));

    graph.end(before, End::Jump(outer));
    graph[outer].end = End::Jump(head);
    graph[head].predecessors[entry] = outer;
    for phi in graph[head].phis.clone() {
        let first = graph[phi].operands[entry];
        graph[phi].operands[entry] = graph.new_phi(outer, &[first, phi]);
    }

    let mut emit = |op, operands: &[NodeId], kind| graph.append(outer, op, operands, kind, None);
    let bound = emit(Op::Unary(Unary::I2l), &[counter.bound], Kind::Long);
    let (start, reach_value) = (graph[counter.phi].operands[entry], graph.constant(Kind::Long, reach as u64));
    let mut emit = |op, operands: &[NodeId], kind| graph.append(outer, op, operands, kind, None);
    let start = emit(Op::Unary(Unary::I2l), &[start], Kind::Long);
    let farthest = emit(Op::Binary(Binary::Ladd), &[start, reach_value], Kind::Long);
    let nearer = emit(Op::Binary(if reach > 0 { Binary::Lmin } else { Binary::Lmax }), &[farthest, bound], Kind::Long);
    let limit = emit(Op::Unary(Unary::L2i), &[nearer], Kind::Int);

    let operands = graph[whole_test].operands.iter().map(|&value| if value == counter.phi { value } else { limit });
    let strip_test = graph.append(head, graph[whole_test].op, &operands.collect::<Vec<_>>(), Kind::Int, None);
    let exit = targets.into_iter().find(|&target| target != counter.body)?;
    let replacing = |old: BlockId, new: BlockId| targets.map(|target| if target == old { new } else { target });
    graph[head].end = End::Branch(strip_test, replacing(exit, strip_end));
    graph[strip_end].predecessors.push(head);
    graph[exit].predecessors.clear();
    graph.end(strip_end, End::Branch(whole_test, replacing(counter.body, again)));
    graph[again].nodes.push(poll);
    graph.end(again, End::Jump(outer));
    Some(())
}

/// Moves each poll from a loop's head to its jump back, since many loops make no turn, or one. A loop that asks for
/// requests itself needs none.
pub(super) fn delay_polls(graph: &mut Graph, cfg: &Cfg) {
    for found in &cfg.loops {
        let Some(poll) = graph[found.head].nodes.iter().position(|&node| graph[node].op == Op::Poll) else { continue };
        let latches = graph[found.head].predecessors.iter().copied();
        let latches: Vec<_> = latches.filter(|&from| cfg.is_retreating(from, found.head)).collect();
        let mut in_every_turn =
            found.blocks.iter().filter(|&&block| latches.iter().all(|&latch| cfg.dominates(block, latch)));
        if in_every_turn.any(|&block| ends_on_request(graph, cfg, found, block)) {
            graph[found.head].nodes.remove(poll);
        } else if let [latch] = latches[..] {
            let poll = graph[found.head].nodes.remove(poll);
            graph[latch].nodes.push(poll);
        }
    }
}

/// Whether the block asks for a request to stop, and leaves the loop if there is one.
fn ends_on_request(graph: &Graph, cfg: &Cfg, found: &Loop, block: BlockId) -> bool {
    let is_fresh = |value: NodeId| {
        graph[value].op == Op::Load(Place::StopRequest)
            && found.blocks.iter().any(|&at| graph[at].nodes.contains(&value))
    };
    let says_none = |condition: NodeId| {
        let node = &graph[condition];
        node.op == Op::Compare(Test { kind: Kind::Int, outcomes: Test::EQUAL })
            && is_fresh(node.operands[0])
            && graph.int_of(node.operands[1]) == Some(0)
    };
    let is_guard = |&node: &NodeId| matches!(graph[node].op, Op::Guard(true, _)) && says_none(graph[node].operands[0]);
    graph[block].nodes.iter().any(is_guard)
        || matches!(graph[block].end, End::Branch(condition, [_, no]) if says_none(condition) && !cfg.contains(found, no))
}
