//! Gives a short counted loop a copy that does several turns between two tests. The loop itself does the rest.
//!
//! [`super::simplify`] has to follow. It folds the turns' arithmetic, so that they need not wait for each other.

use classfile::Kind;

use super::{Cfg, Loop, duplicate::Duplicator, induction::Induction, vectorize};
use crate::{
    ir::{Binary, Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op},
};

/// The choices for the turns between two tests, and the most nodes in all of those.
const TURNS: [usize; 3] = [16, 8, 4];
const MAX_NODES: usize = 80;
/// A loop with fewer groups of turns spends too much of its time on the rest.
const MIN_GROUPS: usize = 8;

/// Says whether it has unrolled any.
pub(super) fn unroll(graph: &mut Graph, cfg: &Cfg) -> bool {
    cfg.loops.iter().fold(false, |changed, found| try_loop(graph, cfg, found).is_some() | changed)
}

fn try_loop(graph: &mut Graph, cfg: &Cfg, found: &Loop) -> Option<()> {
    let &[head, body] = &found.blocks[..] else { return None };
    let counter = Induction::of(graph, cfg, found)?;
    let (entry, before) = found.entry(graph, cfg)?;
    let nodes = [&graph[head].nodes[..], &graph[body].nodes].concat();
    let size = nodes.iter().filter(|&&node| !graph[node].op.is_condition()).count();
    let usual = (graph[head].frequency / graph[before].frequency) as usize;
    let turns = TURNS.into_iter().find(|turns| turns * size <= MAX_NODES && turns * MIN_GROUPS <= usual)?;
    let is_worth_it = nodes.iter().all(|&node| is_quick(graph[node].op)) && !vectorize::is_possible(graph, cfg, found);
    if !is_worth_it || found.values(graph).contains(&counter.bound) {
        return None;
    }

    let frequency = graph[head].frequency / turns as f32;
    let [first, group] = [(); 2].map(|()| graph.new_block(frequency));
    let rest = graph.new_block(graph[before].frequency);
    let limit = limit_of_groups(graph, before, &counter, turns);
    graph.end(before, End::Jump(first));
    graph[rest].end = End::Jump(head);
    graph[head].predecessors[entry] = rest;
    for block in [head, body] {
        graph[block].frequency = graph[before].frequency * turns as f32 / 2.0;
    }

    let phis = graph[head].phis.clone();
    let carried: Vec<_> = phis.iter().map(|&phi| graph.new_phi(first, &[graph[phi].operands[entry]])).collect();
    let mut values = carried.clone();
    for turn in 1..=turns {
        let mut duplicator = Duplicator::new(phis.iter().copied().zip(values));
        for &node in &nodes {
            if graph[node].op != Op::Poll || turn == turns {
                duplicator.append(graph, group, node);
            }
        }
        values = phis.iter().map(|&phi| duplicator.value(graph, graph[phi].operands[1 - entry])).collect();
    }
    for ((&phi, &carrier), next) in phis.iter().zip(&carried).zip(values) {
        graph[carrier].operands.push(next);
        graph[phi].operands[entry] = carrier;
    }

    let count = graph[counter.phi].operands[entry];
    let operands = if counter.step > 0 { [count, limit] } else { [limit, count] };
    let less = Op::Compare(Test { kind: Kind::Int, outcomes: Test::LESS });
    let has_group = graph.append(first, less, &operands, Kind::Int, None);
    graph.end(first, End::Branch(has_group, [group, rest]));
    graph.end(group, End::Jump(first));
    Some(())
}

/// Beside anything else, the test of a turn costs nothing.
fn is_quick(op: Op) -> bool {
    match op {
        Op::Math(_) | Op::Binary(Binary::Frem | Binary::Drem) => false,
        Op::Load(_) | Op::Store(_) | Op::Guard(..) | Op::Poll => true,
        _ => op.is_pure(),
    }
}

/// While the counter is short of this, so many more turns are certain.
fn limit_of_groups(graph: &mut Graph, block: BlockId, counter: &Induction, turns: usize) -> NodeId {
    let step = i64::from(counter.step);
    let reach = (turns as i64 - 1) * step - step.signum() * i64::from(counter.inclusive);
    let (clamp, extreme) = if step > 0 { (Binary::Lmax, i32::MIN) } else { (Binary::Lmin, i32::MAX) };
    let [reach, extreme] = [reach, extreme.into()].map(|number| graph.constant(Kind::Long, number as u64));
    let bound = graph.append(block, Op::Unary(Unary::I2l), &[counter.bound], Kind::Long, None);
    let limit = graph.append(block, Op::Binary(Binary::Lsub), &[bound, reach], Kind::Long, None);
    let limit = graph.append(block, Op::Binary(clamp), &[limit, extreme], Kind::Long, None);
    graph.append(block, Op::Unary(Unary::L2i), &[limit], Kind::Int, None)
}
