//! Removes a store to a field that every path overwrites before anything can look at it.

use cranelift_codegen::entity::SecondaryMap;

use super::Cfg;
use crate::jit::graph::{BlockId, Graph, NodeId, Op, Place};

/// The most fields that are followed at a time.
const MAX_FIELDS: usize = 16;

pub(super) fn remove_overwritten(graph: &mut Graph, cfg: &Cfg) {
    // For each block, the fields that are written first from its start on. A jump back finds none.
    let mut overwritten_at = SecondaryMap::<BlockId, Vec<(Place, Option<NodeId>)>>::new();
    for &block in cfg.order.iter().rev() {
        let mut successors = graph[block].end.successors().iter().map(|to| &overwritten_at[*to]);
        let mut overwritten = successors.next().cloned().unwrap_or_default();
        successors.for_each(|other| overwritten.retain(|field| other.contains(field)));
        let mut nodes = std::mem::take(&mut graph[block].nodes);
        nodes.reverse();
        nodes.retain(|&node| {
            let node = &graph[node];
            let owner = node.operands.first().copied().filter(|_| node.operands.len() > 1);
            match node.op {
                Op::Store(place @ (Place::Field(..) | Place::Static(..))) if overwritten.contains(&(place, owner)) => {
                    return false;
                }
                Op::Store(place @ (Place::Field(..) | Place::Static(..))) if overwritten.len() < MAX_FIELDS => {
                    overwritten.push((place, owner))
                }
                Op::Store(_) => {}
                Op::Load(place) => overwritten.retain(|field| field.0 != place),
                op if op.has_effect() || node.state.is_some() => overwritten.clear(),
                _ => {}
            }
            true
        });
        nodes.reverse();
        graph[block].nodes = nodes;
        overwritten_at[block] = overwritten;
    }
}
