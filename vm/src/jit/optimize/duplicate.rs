//! Copies nodes and their states, with some values in place of others.

use rustc_hash::FxHashMap;

use crate::jit::graph::{BlockId, Graph, NodeId, Op, Operands, StateId};

pub(super) struct Duplicator {
    values: FxHashMap<NodeId, NodeId>,
    states: FxHashMap<StateId, StateId>,
}

impl Duplicator {
    /// Takes each old value with its new one.
    pub fn new(values: impl IntoIterator<Item = (NodeId, NodeId)>) -> Self {
        Self { values: values.into_iter().collect(), states: FxHashMap::default() }
    }

    pub fn insert(&mut self, old: NodeId, new: NodeId) {
        self.values.insert(old, new);
    }

    /// What stands for a value in the copies.
    pub fn value(&mut self, graph: &mut Graph, value: NodeId) -> NodeId {
        match self.values.get(&value) {
            Some(&new) => new,
            // It is in no block, but its number may have been copied.
            None if matches!(graph[value].op, Op::VirtualBox(_)) => self.copy(graph, value),
            None => value,
        }
    }

    /// Puts a copy of a node or a phi at the end of a block. Later copies use that in its place.
    pub fn append(&mut self, graph: &mut Graph, block: BlockId, node: NodeId) {
        let copy = self.copy(graph, node);
        if graph[copy].op == Op::Phi { graph[block].phis.push(copy) } else { graph[block].nodes.push(copy) }
    }

    fn copy(&mut self, graph: &mut Graph, node: NodeId) -> NodeId {
        let old = graph[node].clone();
        let operands: Operands = old.operands.iter().map(|&operand| self.value(graph, operand)).collect();
        let state = old.state.map(|state| self.state(graph, state));
        let copy = graph.new_node(old.op, &operands, old.kind, state);
        self.values.insert(node, copy);
        copy
    }

    /// A copy of a state and its callers.
    pub fn state(&mut self, graph: &mut Graph, state: StateId) -> StateId {
        if let Some(&copy) = self.states.get(&state) {
            return copy;
        }
        let mut copy = graph[state].clone();
        copy.caller = copy.caller.map(|caller| self.state(graph, caller));
        copy.values_mut().for_each(|value| *value = self.value(graph, *value));
        *self.states.entry(state).or_insert(graph.new_state(copy))
    }
}
