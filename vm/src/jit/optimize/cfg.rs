//! Block order, dominators and loops.

use crate::jit::graph::{B, Graph};

const UNREACHED: u32 = u32::MAX;

pub(in crate::jit) struct Cfg {
    /// The reachable blocks in reverse postorder.
    pub order: Vec<B>,
    /// Each block's place in `order`.
    rank: Vec<u32>,
    /// Each block's range in a preorder of the dominator tree.
    subtree: Vec<(u32, u32)>,
    /// The loops that have one entry, inner ones first.
    pub loops: Vec<Loop>,
}

pub(in crate::jit) struct Loop {
    pub head: B,
    /// In reverse postorder, so the head is first.
    pub blocks: Vec<B>,
}

impl Cfg {
    pub fn of(graph: &Graph) -> Self {
        let order = reverse_postorder(graph);
        let mut rank = vec![UNREACHED; graph.blocks.len()];
        (0..).zip(&order).for_each(|(place, block)| rank[block.index()] = place);
        let mut cfg = Self { order, rank, subtree: Vec::new(), loops: Vec::new() };
        cfg.find_dominators(graph);
        cfg.find_loops(graph);
        cfg
    }

    pub fn is_reachable(&self, block: B) -> bool {
        self.rank[block.index()] != UNREACHED
    }

    pub fn is_retreating(&self, from: B, to: B) -> bool {
        self.rank[from.index()] >= self.rank[to.index()]
    }

    /// A block dominates itself.
    pub fn dominates(&self, first: B, second: B) -> bool {
        let (start, end) = self.subtree[first.index()];
        (start..end).contains(&self.subtree[second.index()].0)
    }

    /// A block and all that come later in the order.
    pub fn from(&self, block: B) -> &[B] {
        &self.order[self.rank[block.index()] as usize..]
    }

    pub fn contains(&self, found: &Loop, block: B) -> bool {
        found.blocks.binary_search_by_key(&self.rank[block.index()], |member| self.rank[member.index()]).is_ok()
    }

    pub fn loop_at(&self, head: B) -> Option<&Loop> {
        self.loops.iter().find(|found| found.head == head)
    }

    /// Cooper, Harvey and Kennedy's iteration, on ranks.
    fn find_dominators(&mut self, graph: &Graph) {
        let mut parents = vec![UNREACHED; self.order.len()];
        parents[0] = 0;
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (place, &block) in self.order.iter().enumerate().skip(1) {
                let ranks = graph[block].predecessors.iter().map(|predecessor| self.rank[predecessor.index()]);
                let common = ranks.filter(|&rank| rank != UNREACHED && parents[rank as usize] != UNREACHED).reduce(
                    |mut a, mut b| {
                        while a != b {
                            (a, b) = (a.min(b), parents[a.max(b) as usize]);
                        }
                        a
                    },
                );
                changed |= Some(std::mem::replace(&mut parents[place], common.unwrap_or(0))) != common;
            }
        }
        let mut sizes = vec![1; self.order.len()];
        (1..sizes.len()).rev().for_each(|place| sizes[parents[place] as usize] += sizes[place]);
        // For each block, the first number that its children have not taken.
        let mut free = vec![1; self.order.len()];
        self.subtree = vec![(UNREACHED, 0); graph.blocks.len()];
        self.subtree[Graph::ENTRY.index()] = (0, sizes[0]);
        for (place, block) in self.order.iter().enumerate().skip(1) {
            let start = free[parents[place] as usize];
            free[parents[place] as usize] += sizes[place];
            free[place] = start + 1;
            self.subtree[block.index()] = (start, start + sizes[place]);
        }
    }

    fn find_loops(&mut self, graph: &Graph) {
        let mut visited_for = vec![None; graph.blocks.len()];
        for &head in self.order.iter().rev() {
            let predecessors = graph[head].predecessors.iter().copied().filter(|&block| self.is_reachable(block));
            let mut pending: Vec<_> = predecessors.filter(|&block| self.is_retreating(block, head)).collect();
            if pending.is_empty() || !pending.iter().all(|&latch| self.dominates(head, latch)) {
                continue;
            }
            let mut blocks = vec![head];
            visited_for[head.index()] = Some(head);
            while let Some(block) = pending.pop() {
                if self.is_reachable(block) && visited_for[block.index()].replace(head) != Some(head) {
                    blocks.push(block);
                    pending.extend(&graph[block].predecessors);
                }
            }
            blocks.sort_by_key(|block| self.rank[block.index()]);
            self.loops.push(Loop { head, blocks });
        }
    }
}

pub(super) fn reverse_postorder(graph: &Graph) -> Vec<B> {
    let mut seen = vec![false; graph.blocks.len()];
    let (mut path, mut order) = (vec![(Graph::ENTRY, 0)], Vec::new());
    while let Some((block, next)) = path.pop() {
        match graph[block].end.successors().iter().nth_back(next) {
            Some(&successor) => {
                path.push((block, next + 1));
                path.extend((!std::mem::replace(&mut seen[successor.index()], true)).then_some((successor, 0)));
            }
            None => order.push(block),
        }
    }
    order.reverse();
    order
}
