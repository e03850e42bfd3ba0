//! Writes out `valueOf` for each box that has to be made.

use classfile::Kind;

use super::cfg::reverse_postorder;
use crate::{
    class::boxes::SMALL,
    heap::Storage,
    ir::{Binary, Test, Unary},
    jit::graph::{BlockId, End, Graph, NodeId, Op, Place, Reason},
};

/// Says whether there were any.
pub(super) fn expand_boxes(graph: &mut Graph) -> bool {
    let mut changed = false;
    for block in reverse_postorder(graph) {
        // From the end, so that no node moves twice.
        while let Some(index) = graph[block].nodes.iter().rposition(|&node| matches!(graph[node].op, Op::Box(_))) {
            expand(graph, block, index);
            changed = true;
        }
    }
    changed
}

fn expand(graph: &mut Graph, mut block: BlockId, index: usize) {
    let rest = graph.new_block(graph[block].frequency);
    graph.move_tail(block, index + 1, rest);
    let Some(node) = graph[block].nodes.pop() else { return };
    let (Op::Box(class), &[number, existing], state) = (graph[node].op, &graph[node].operands[..], graph[node].state)
    else {
        return;
    };
    let (kind, null) = (graph[number].kind, graph.constant(Kind::Reference, 0));
    let equals = |kind| Op::Compare(Test { kind, outcomes: Test::EQUAL });
    let mut results = Vec::<(BlockId, NodeId)>::new();

    if existing != null {
        let is_null = graph.append(block, equals(Kind::Reference), &[existing, null], Kind::Int, None);
        let [missing, present] = branch(graph, block, is_null);
        results.push((present, existing));
        block = missing;
    }
    if let Some(boxes) = class.small_boxes() {
        let (bias, count) = (graph.constant(kind, -SMALL.start as u64), graph.int(SMALL.len() as i32));
        let (is_small, index) = if kind == Kind::Long {
            let (bits, zero) = (graph.int(SMALL.len().ilog2() as i32), graph.constant(kind, 0));
            let index = graph.append(block, Op::Binary(Binary::Ladd), &[number, bias], kind, None);
            let high = graph.append(block, Op::Binary(Binary::Lushr), &[index, bits], kind, None);
            (graph.append(block, equals(kind), &[high, zero], Kind::Int, None), index)
        } else {
            let index = graph.append(block, Op::Binary(Binary::Iadd), &[number, bias], kind, None);
            (graph.append(block, Op::Below, &[index, count], Kind::Int, None), index)
        };
        let [small, large] = branch(graph, block, is_small);
        let narrow = Op::Unary(Unary::L2i);
        let index = if kind == Kind::Long { graph.append(small, narrow, &[index], Kind::Int, None) } else { index };
        let boxes = graph.append(small, Op::Load(boxes.into()), &[], Kind::Reference, None);
        let element = Op::Load(Place::Element(Storage::Reference));
        let shared = graph.append(small, element, &[boxes, index], Kind::Reference, None);
        // The interpreter makes a small box that is still missing.
        let is_missing = graph.append(small, equals(Kind::Reference), &[shared, null], Kind::Int, None);
        graph.append(small, Op::Guard(false, Reason::Expected), &[is_missing], Kind::Int, state);
        results.push((small, shared));
        block = large;
    }
    let made = graph.append(block, Op::New(class), &[], Kind::Reference, state);
    graph.append(block, Op::Store(Place::boxed(class)), &[made, number], Kind::Int, None);
    results.push((block, made));

    results.iter().for_each(|result| graph.end(result.0, End::Jump(rest)));
    let phi = graph.new_phi(rest, &results.iter().map(|result| result.1).collect::<Vec<_>>());
    graph.replace(node, phi);
}

fn branch(graph: &mut Graph, block: BlockId, condition: NodeId) -> [BlockId; 2] {
    let arms = [(); 2].map(|()| graph.new_block(graph[block].frequency / 2.0));
    graph.end(block, End::Branch(condition, arms));
    arms
}
