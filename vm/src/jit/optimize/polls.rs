//! Moves the look for a request to stop from a loop's head to its jump back. Many loops make no turn, or one.

use super::Cfg;
use crate::jit::graph::{Graph, Op};

pub(super) fn delay_polls(graph: &mut Graph, cfg: &Cfg) {
    for found in &cfg.loops {
        let latches = graph[found.head].predecessors.iter().filter(|&&from| cfg.is_retreating(from, found.head));
        let poll = graph[found.head].nodes.iter().position(|&node| graph[node].op == Op::Poll);
        if let (&[&latch], Some(poll)) = (&latches.collect::<Vec<_>>()[..], poll) {
            let poll = graph[found.head].nodes.remove(poll);
            graph[latch].nodes.push(poll);
        }
    }
}
