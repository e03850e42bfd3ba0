//! Removes a store to a field that every path overwrites before anything can look at it.

use super::Cfg;
use crate::jit::graph::{Graph, Op, Place, V};

/// The most fields that are followed at a time.
const MAX_FIELDS: usize = 16;

pub(super) fn remove_overwritten(graph: &mut Graph, cfg: &Cfg) {
    // For each block, the fields that are written first from its start on. A jump back finds none.
    let mut doomed_at = vec![Vec::<(Place, V)>::new(); graph.blocks.len()];
    for &block in cfg.order.iter().rev() {
        let mut successors = graph[block].end.successors().iter().map(|to| &doomed_at[to.index()]);
        let mut doomed = successors.next().cloned().unwrap_or_default();
        successors.for_each(|other| doomed.retain(|field| other.contains(field)));
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.reverse();
        nodes.retain(|&node| {
            let node = &graph[node];
            match node.op {
                Op::Store(place @ Place::Field(..)) if doomed.contains(&(place, node.operands[0])) => return false,
                Op::Store(place @ Place::Field(..)) if doomed.len() < MAX_FIELDS => {
                    doomed.push((place, node.operands[0]))
                }
                Op::Store(_) => {}
                Op::Load(place) => doomed.retain(|field| field.0 != place),
                op if op.has_effect() || node.state.is_some() => doomed.clear(),
                _ => {}
            }
            true
        });
        nodes.reverse();
        graph[block].nodes = nodes;
        doomed_at[block.index()] = doomed;
    }
}
