//! Replaces arithmetic by a cheaper or more regular form.

use classfile::Kind;

use crate::{
    ir::{Binary, Unary, ops::Apply},
    jit::graph::{BlockId, Graph, NodeId, Op},
};

/// Changes the node in place, until no rule applies. Any other node that this takes is appended to `block`.
pub(super) fn rewrite(graph: &mut Graph, block: BlockId, node: NodeId) {
    while let Op::Binary(op) = graph[node].op
        && let Some((op, a, b)) = rule(graph, block, op, graph[node].operands[0], graph[node].operands[1])
    {
        (graph[node].op, graph[node].operands) = (Op::Binary(op), [a, b][..].into());
    }
}

fn rule(graph: &mut Graph, block: BlockId, op: Binary, a: NodeId, b: NodeId) -> Option<(Binary, NodeId, NodeId)> {
    use Binary::*;
    let kind = op.signature().1;
    let Some(constant) = graph.word_of(b) else {
        return if op.commutes() && graph.word_of(a).is_some() {
            Some((op, b, a))
        } else {
            rotation(graph, op, a, b).or_else(|| rotation(graph, op, b, a))
        };
    };
    match op {
        Isub | Lsub => {
            Some((if op == Isub { Iadd } else { Ladd }, a, graph.constant(kind, op.specialize(Apply(0, constant)))))
        }
        Imul | Lmul if constant.is_power_of_two() => {
            Some((if op == Imul { Ishl } else { Lshl }, a, graph.int(constant.ilog2() as i32)))
        }
        // `(x * m + n) * c` is `x * (m * c) + n * c`, so each step of a linear recurrence starts from the same `x`.
        Imul | Lmul
            if let add = (if op == Imul { Iadd } else { Ladd })
                && let Some((product, term)) = with_constant(graph, add, a)
                && let Some((x, factor)) = with_constant(graph, op, product) =>
        {
            let [factor, term] = [factor, term].map(|word| graph.constant(kind, op.specialize(Apply(word, constant))));
            Some((add, graph.append(block, Op::Binary(op), &[x, factor], kind, None), term))
        }
        Imul | Lmul | Iadd | Ladd | Iand | Land | Ior | Lor | Ixor | Lxor => {
            let (inner, other) = with_constant(graph, op, a)?;
            Some((op, inner, graph.constant(kind, op.specialize(Apply(other, constant)))))
        }
        // The reciprocal of a power of two is exact.
        Ddiv if constant << 12 == 0 && f64::from_bits(constant).recip().is_normal() => {
            Some((Dmul, a, graph.constant(Kind::Double, f64::from_bits(constant).recip().to_bits())))
        }
        _ => None,
    }
}

/// The operands of a value that applies `op` to a constant.
fn with_constant(graph: &Graph, op: Binary, value: NodeId) -> Option<(NodeId, u64)> {
    let node = Some(&graph[value]).filter(|node| node.op == Op::Binary(op))?;
    Some((node.operands[0], graph.word_of(node.operands[1])?))
}

/// `x << n | x >>> -n`.
fn rotation(graph: &Graph, op: Binary, left: NodeId, right: NodeId) -> Option<(Binary, NodeId, NodeId)> {
    let (shifts, rotate, bits) = match op {
        Binary::Ior => ([Binary::Ishl, Binary::Iushr], Binary::Irotl, 32),
        Binary::Lor => ([Binary::Lshl, Binary::Lushr], Binary::Lrotl, 64),
        _ => return None,
    };
    if [graph[left].op, graph[right].op] != shifts.map(Op::Binary)
        || graph[left].operands[0] != graph[right].operands[0]
    {
        return None;
    }
    let (up, down) = (graph[left].operands[1], graph[right].operands[1]);
    let negates = |a: NodeId, b: NodeId| graph[a].op == Op::Unary(Unary::Ineg) && graph[a].operands[0] == b;
    let cancel = graph.int_of(up).zip(graph.int_of(down)).is_some_and(|(up, down)| up.wrapping_add(down) % bits == 0);
    (cancel || negates(up, down) || negates(down, up)).then(|| (rotate, graph[left].operands[0], up))
}
