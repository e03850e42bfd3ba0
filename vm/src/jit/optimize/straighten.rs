//! Replaces a loop that makes a few turns, and always the same, by a copy of its body for each.
//!
//! Its counter is then a constant in each copy, so shifts and checks fold and a small array need not be made.

use rustc_hash::FxHashMap;

use super::{Cfg, Loop, duplicate::Duplicator, induction::Induction};
use crate::jit::graph::{BlockId, End, Graph, NodeId, Op, Operands};

const MAX_TURNS: i64 = 8;
/// The most nodes in all copies of one loop.
const MAX_NODES: usize = 240;
/// How often a loop has to be entered for each entry of the code.
const MIN_FREQUENCY: f32 = 0.05;

/// A block that jumps to the head, with the value that it has for each phi there.
type Arrival = (BlockId, Vec<NodeId>);

/// Says whether it has replaced any. [`super::simplify`] has to follow.
pub(super) fn straighten(graph: &mut Graph, cfg: &Cfg) -> bool {
    cfg.loops.iter().fold(false, |changed, found| try_loop(graph, cfg, found).is_some() | changed)
}

fn try_loop(graph: &mut Graph, cfg: &Cfg, found: &Loop) -> Option<()> {
    // A loop around another is left for the next run, since the inner one may have changed.
    if cfg.loops.iter().any(|other| other.head != found.head && cfg.contains(found, other.head)) {
        return None;
    }
    let (head, counter) = (found.head, Induction::of(graph, cfg, found)?);
    let (turns, (entry, before)) = (count_turns(graph, &counter)?, found.entry(graph, cfg)?);
    let exit = *graph[head].end.successors().iter().find(|&&target| target != counter.body)?;
    let body = closed_body(graph, cfg, head, counter.body)?;
    let size: usize = body.iter().chain([&head]).map(|&block| graph[block].nodes.len()).sum();
    if size * turns > MAX_NODES || graph[before].frequency < MIN_FREQUENCY {
        return None;
    }

    if graph.guard_before_loop(before).is_some() {
        graph[before].nodes.pop();
    }
    let mut nodes = std::mem::take(&mut graph[head].nodes);
    nodes.retain(|&node| !matches!(graph[node].op, Op::Poll | Op::LoopHead));
    graph[head].nodes = nodes;
    let share = graph[before].frequency / graph[counter.body].frequency;
    let mut arrivals = vec![(before, graph[head].phis.iter().map(|&phi| graph[phi].operands[entry]).collect())];
    for _ in 0..turns {
        arrivals = copy_turn(graph, head, &body, &arrivals, share);
    }

    // The head itself stays for the last test, so all that follows the loop keeps its values.
    graph[head].predecessors.clear();
    for (index, phi) in graph[head].phis.clone().into_iter().enumerate() {
        graph[phi].operands = arrivals.iter().map(|arrival| arrival.1[index]).collect();
    }
    arrivals.iter().for_each(|arrival| graph.end(arrival.0, End::Jump(head)));
    (graph[head].end, graph[head].frequency) = (End::Jump(exit), graph[before].frequency);
    graph[exit].frequency = graph[before].frequency;
    Some(())
}

fn count_turns(graph: &Graph, counter: &Induction) -> Option<usize> {
    let (start, bound) = (i64::from(graph.int_of(counter.start)?), i64::from(graph.int_of(counter.bound)?));
    let step = i64::from(counter.step);
    let distance = (bound - start) * step.signum() + i64::from(counter.inclusive);
    let turns = (distance.max(0) + step.abs() - 1) / step.abs();
    (counter.is_exact(graph) && turns <= MAX_TURNS).then_some(turns as usize)
}

/// The blocks of a turn in order, if each goes on only to a later one or to the head. Some may end the method.
fn closed_body(graph: &Graph, cfg: &Cfg, head: BlockId, first: BlockId) -> Option<Vec<BlockId>> {
    let body: Vec<_> = cfg.from(first).iter().copied().filter(|&block| cfg.dominates(first, block)).collect();
    let stays = |from: BlockId, to: BlockId| to == head || cfg.dominates(first, to) && !cfg.is_retreating(from, to);
    body.iter().all(|&block| graph[block].end.successors().iter().all(|&to| stays(block, to))).then_some(body)
}

/// Copies the head without its test, and the body. Gives the copy's own ways back to the head.
fn copy_turn(graph: &mut Graph, head: BlockId, body: &[BlockId], arrivals: &[Arrival], share: f32) -> Vec<Arrival> {
    let mut blocks = FxHashMap::default();
    for &block in body {
        blocks.insert(block, graph.new_block(graph[block].frequency * share));
    }
    let start = graph.new_block(graph[blocks[&body[0]]].frequency);
    arrivals.iter().for_each(|arrival| graph.end(arrival.0, End::Jump(start)));
    let (phis, mut duplicator) = (graph[head].phis.clone(), Duplicator::new([]));
    for (index, &phi) in phis.iter().enumerate() {
        let operands: Operands = arrivals.iter().map(|arrival| arrival.1[index]).collect();
        duplicator.insert(phi, graph.new_phi(start, &operands));
    }
    graph[head].nodes.clone().into_iter().for_each(|node| duplicator.append(graph, start, node));
    graph[start].end = End::Jump(blocks[&body[0]]);
    blocks.insert(head, start);

    let mut onward = Vec::new();
    for &block in body {
        let (old, new) = (graph[block].clone(), blocks[&block]);
        graph[new].predecessors = old.predecessors.iter().map(|from| blocks[from]).collect();
        old.phis.iter().chain(&old.nodes).for_each(|&node| duplicator.append(graph, new, node));
        if let Some(index) = graph[head].predecessors.iter().position(|&from| from == block) {
            onward.push((new, phis.iter().map(|&phi| duplicator.value(graph, graph[phi].operands[index])).collect()));
            continue;
        }
        let mut end = old.end;
        end.successors_mut().iter_mut().for_each(|to| *to = blocks[to]);
        if let Some(operand) = end.operand_mut() {
            *operand = duplicator.value(graph, *operand);
        }
        graph[new].end = end;
    }
    onward
}
