//! Which interruptible methods of the input can call which.

use classfile::Insn;
use petgraph::{algo::kosaraju_scc, graph::DiGraph};
use rustc_hash::FxHashMap;

use crate::{Call, MethodRef, Program, Role};

/// A method's place in the call graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// Methods with the same group can reach each other.
    pub group: usize,
    /// Whether the method can reach itself.
    pub recursive: bool,
    /// An upper bound on the longest chain of calls out of its group.
    pub height: usize,
}

/// The position of each interruptible input method. A virtual call counts as a call of every known override.
pub fn call_graph(program: &Program<'_>) -> FxHashMap<MethodRef, Position> {
    let mut graph = DiGraph::<(), ()>::new();
    // A method has one node for its code and one for virtual calls of it. That keeps the edges linear.
    let mut nodes = FxHashMap::default();
    let mut node = |graph: &mut DiGraph<(), ()>, method: &MethodRef, dispatch: bool| {
        *nodes.entry((method.clone(), dispatch)).or_insert_with(|| graph.add_node(()))
    };
    let mut methods = Vec::new();
    for method in program.methods().filter(|method| program.role(method) == Role::Interruptible) {
        let code = node(&mut graph, &method, false);
        for declared in program.hierarchy.overridden(&method).iter().chain([&method]) {
            let dispatch = node(&mut graph, declared, true);
            graph.add_edge(dispatch, code, ());
        }
        for op in program.body(&method).into_iter().flat_map(|body| &body.code) {
            let Insn::Invoke(kind, member) = &op.insn else { continue };
            let Ok(Call::Interruptible(resolved)) = program.call(member) else { continue };
            let callee = match program.hierarchy.bound_target(&method.class, *kind, member, &resolved) {
                Some(target) => node(&mut graph, &target, false),
                None => node(&mut graph, &resolved, true),
            };
            graph.add_edge(code, callee, ());
        }
        methods.push((method, code));
    }
    for class in &program.classes {
        for (declared, method) in program.inherited_implementations(class) {
            let (dispatch, code) = (node(&mut graph, &declared, true), node(&mut graph, &method, false));
            graph.add_edge(dispatch, code, ());
        }
    }

    let mut positions: Vec<Option<Position>> = vec![None; graph.node_count()];
    // Callees come first.
    for (group, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        let callees =
            members.iter().flat_map(|&member| graph.neighbors(member)).map(|callee| positions[callee.index()]);
        let recursive = callees.clone().any(|callee| callee.is_none());
        let height = callees.flatten().map(|callee| callee.height + 1).max().unwrap_or(0);
        members.iter().for_each(|member| positions[member.index()] = Some(Position { group, recursive, height }));
    }
    methods.into_iter().filter_map(|(method, code)| Some((method, positions[code.index()]?))).collect()
}
