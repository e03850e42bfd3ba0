//! Escape analysis: an object that is only read and written in place becomes its fields.

use rustc_hash::FxHashMap;

use cranelift_codegen::entity::SecondaryMap;

use super::{Cfg, simplify::narrowed};
use crate::{
    heap::Storage,
    ir::Test,
    jit::graph::{BlockId, Fields, Graph, NodeId, Op, Place, State},
};

/// The longest array that is replaced.
const MAX_ELEMENTS: i32 = 8;

/// The fields of each replaced object that has been made on every path to here.
type Objects = Vec<(NodeId, Fields)>;

/// The offset and storage that a load or store reaches in its first operand, if that is constant.
fn reached(graph: &Graph, node: NodeId) -> Option<(u32, Storage)> {
    match graph[node].op {
        Op::Load(Place::Field(field, storage)) | Op::Store(Place::Field(field, storage)) => {
            Some((field.offset, storage))
        }
        Op::Load(Place::Element(storage)) | Op::Store(Place::Element(storage)) => {
            let index = graph.int_of(graph[node].operands[1]).filter(|index| (0..MAX_ELEMENTS).contains(index))?;
            Some(((crate::heap::object::ELEMENTS + index as usize * storage.size()) as u32, storage))
        }
        _ => None,
    }
}

/// Each object that does not escape, with the fields that are written.
fn candidates(graph: &Graph, cfg: &Cfg) -> FxHashMap<NodeId, Vec<(u32, Storage)>> {
    let nodes = || cfg.order.iter().flat_map(|&block| graph[block].phis.iter().chain(&graph[block].nodes)).copied();
    let is_replaceable = |&node: &NodeId| match graph[node].op {
        Op::New(class) => class.shape.strength.is_none(),
        Op::NewArray(_) => {
            graph.int_of(graph[node].operands[0]).is_some_and(|length| (0..=MAX_ELEMENTS).contains(&length))
        }
        _ => false,
    };
    let mut found: FxHashMap<_, _> = nodes().filter(is_replaceable).map(|node| (node, Vec::new())).collect();
    for node in nodes() {
        let (op, field) = (graph[node].op, reached(graph, node));
        for operand in
            graph[node].operands.iter().skip(field.map_or(0, |_| 1)).filter(|_| !matches!(op, Op::Compare(_)))
        {
            found.remove(operand);
        }
        if let (Op::Store(_), Some(field)) = (op, field)
            && let Some(fields) = found.get_mut(&graph[node].operands[0]).filter(|fields| !fields.contains(&field))
        {
            fields.push(field);
        }
    }
    cfg.order.iter().filter_map(|&block| graph[block].end.operand()).for_each(|value| _ = found.remove(&value));
    found
}

/// Says whether it has replaced any.
pub(super) fn replace_objects(graph: &mut Graph, cfg: &Cfg) -> bool {
    let candidates = candidates(graph, cfg);
    if candidates.is_empty() {
        return false;
    }
    graph.is_complete = false;
    let mut homes = FxHashMap::<NodeId, BlockId>::default();
    let mut at_end = SecondaryMap::<BlockId, Option<Objects>>::new();
    let mut merges = Vec::new();
    for &block in &cfg.order {
        let predecessors = graph[block].predecessors.clone();
        let mut objects = predecessors.iter().find_map(|from| at_end[*from].clone()).unwrap_or_default();
        if predecessors.len() > 1 {
            objects.retain(|object| homes[&object.0] != block && cfg.dominates(homes[&object.0], block));
            for (object, fields) in &mut objects {
                for (index, field) in fields.iter_mut().enumerate() {
                    let known = |from: &BlockId| {
                        Some(at_end[*from].as_ref()?.iter().find(|other| other.0 == *object)?.1[index].2)
                    };
                    if predecessors.iter().any(|from| known(from) != Some(field.2)) {
                        field.2 = graph.new_phi(block, &[field.2]);
                        merges.push((block, *object, index, field.2));
                    }
                }
            }
        }
        for node in std::mem::take(&mut graph[block].nodes) {
            if let Some(fields) = candidates.get(&node) {
                let zero = |&(offset, storage): &(u32, Storage)| (offset, storage, graph.constant(storage.kind(), 0));
                objects.push((node, fields.iter().map(zero).collect()));
                homes.insert(node, block);
            } else if !replace_access(graph, block, node, &mut objects) {
                describe_objects(graph, node, &objects);
                graph[block].nodes.push(node);
            }
        }
        at_end[block] = Some(objects);
    }
    for (block, object, index, phi) in merges {
        let value = |from: &BlockId| {
            at_end[*from].iter().flatten().find(|other| other.0 == object).map(|other| other.1[index].2)
        };
        graph[phi].operands = graph[block].predecessors.iter().filter_map(value).collect();
    }
    graph.is_complete = true;
    for &object in candidates.keys() {
        if let Op::New(class) | Op::NewArray(class) = graph[object].op {
            (graph[object].op, graph[object].state) = (Op::Virtual(class), None);
        }
    }
    true
}

/// Says whether the node is a use of one of the objects, and so is gone.
fn replace_access(graph: &mut Graph, block: BlockId, node: NodeId, objects: &mut Objects) -> bool {
    let operands = graph[node].operands.clone();
    if let Op::Compare(test) = graph[node].op
        && objects.iter().any(|object| operands.contains(&object.0))
    {
        let outcome = if operands[0] == operands[1] { Test::EQUAL } else { Test::LESS };
        let result = graph.int((test.outcomes & outcome != 0).into());
        graph.replace(node, result);
        return true;
    }
    let Some((offset, storage)) = reached(graph, node) else { return false };
    let Some((_, fields)) = objects.iter_mut().find(|object| object.0 == operands[0]) else { return false };
    match (graph[node].op, fields.iter_mut().find(|field| field.0 == offset)) {
        (Op::Store(_), Some(field)) => {
            field.2 = narrowed(graph, block, storage, graph.resolve(operands[operands.len() - 1]))
        }
        (_, field) => {
            let value = field.map_or_else(|| graph.constant(storage.kind(), 0), |field| field.2);
            graph.replace(node, value);
        }
    }
    true
}

/// Gives the node a state that has the current fields of the objects that it mentions.
fn describe_objects(graph: &mut Graph, node: NodeId, objects: &Objects) {
    let Some(state) = graph[node].state else { return };
    let mentioned = objects.iter().filter(|object| graph.state_values(state).any(|value| value == object.0));
    let described: Objects = graph[state].objects.iter().chain(mentioned).cloned().collect();
    if described.len() == graph[state].objects.len() {
        return;
    }
    // Neighbouring guards go on sharing their state, and so their exit.
    let old = &graph[state];
    let same = |other: &State| {
        (other.caller, other.method, other.pc, &other.registers, &other.objects)
            == (old.caller, old.method, old.pc, &old.registers, &described)
    };
    let shared = graph.states.last().filter(|last| same(last.1)).map(|last| last.0);
    graph[node].state = shared.or_else(|| Some(graph.new_state(State { objects: described, ..graph[state].clone() })));
}
