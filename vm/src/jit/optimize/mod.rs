//! What Cranelift cannot do, because it knows nothing of objects, guards or states.

mod boxes;
mod cfg;
mod clean;
mod duplicate;
mod escape;
mod hoist;
mod induction;
mod polls;
mod rewrite;
mod select;
mod simplify;
mod stores;
mod straighten;
mod unroll;
mod value_of;
mod vectorize;

pub(super) use cfg::{Cfg, Loop};
pub(super) use vectorize::{GROUP, VectorLoop, is_idempotent, is_ordered};

use super::{
    check::check,
    graph::{Graph, Op},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Pass {
    Build,
    Simplify,
    Straighten,
    ReplaceObjects,
    RemoveBoxes,
    ConvertBranches,
    Hoist,
    ExpandBoxes,
    StripMine,
    DelayPolls,
    Unroll,
    RemoveStores,
    Vectorize,
}

impl Pass {
    /// A debug build checks the graph after each pass.
    fn run<T>(self, graph: &mut Graph, body: impl FnOnce(&mut Graph) -> T) -> T {
        let result = body(graph);
        if cfg!(debug_assertions)
            && let Err(fault) = check(graph)
        {
            panic!("after {self:?} of {}: {fault}\n{graph}", graph.method);
        }
        #[cfg(test)]
        super::tests::record(self, graph);
        result
    }
}

pub(super) fn optimize(graph: &mut Graph) {
    Pass::Build.run(graph, |_| {});
    simplify(graph);
    // The second run is for the loops around those of the first.
    for _ in 0..2 {
        if !Pass::Straighten.run(graph, |graph| straighten::straighten(graph, &Cfg::of(graph))) {
            break;
        }
        simplify(graph);
    }
    // An object that is stored only in another can go once that one has gone.
    for _ in 0..3 {
        if !Pass::ReplaceObjects.run(graph, |graph| escape::replace_objects(graph, &Cfg::of(graph))) {
            break;
        }
        simplify(graph);
    }
    let has_lost_boxes = Pass::RemoveBoxes.run(graph, |graph| boxes::remove_boxes(graph, &Cfg::of(graph)));
    graph.remove_markers(Op::LoopHead);
    if has_lost_boxes {
        simplify(graph);
    }
    let mut changed = Pass::ConvertBranches.run(graph, select::convert_branches);
    clean::clean(graph);
    let cfg = Cfg::of(graph);
    Pass::Hoist.run(graph, |graph| hoist::hoist(graph, &cfg));
    graph.remove_markers(Op::BeforeLoop);
    changed |= Pass::ExpandBoxes.run(graph, value_of::expand_boxes);
    if changed || !cfg.loops.is_empty() {
        simplify(graph);
    }
    let mut cfg = Cfg::of(graph);
    if Pass::StripMine.run(graph, |graph| polls::strip_mine(graph, &cfg)) {
        cfg = Cfg::of(graph);
    }
    Pass::DelayPolls.run(graph, |graph| polls::delay_polls(graph, &cfg));
    if Pass::Unroll.run(graph, |graph| unroll::unroll(graph, &cfg)) {
        simplify(graph);
        cfg = Cfg::of(graph);
    }
    Pass::RemoveStores.run(graph, |graph| stores::remove_overwritten(graph, &cfg));
    Pass::Vectorize.run(graph, |graph| vectorize::vectorize(graph, &cfg));
}

fn simplify(graph: &mut Graph) {
    Pass::Simplify.run(graph, |graph| {
        clean::clean(graph);
        simplify::simplify(graph, &Cfg::of(graph));
        clean::clean(graph);
    });
}
