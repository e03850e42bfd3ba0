//! When to clear the references in a frame, so that it holds only what its method still needs.
//!
//! A value stays in the frame on a resume if the next suspension may use its home, since storing a reference again
//! costs a write barrier. If another suspension or a return comes instead, that clears it.

use std::collections::BTreeSet;

use analyzer::{Analysis, FlowError, Liveness, Step, solve};
use classfile::{Handler, Insn, Kind};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Home, Plan, StateStore, plan::Point};
use crate::Optimisations;

/// The homes to clear in a copy of a method that is resumed. An entry starts with an empty frame.
#[derive(Default)]
pub(super) struct Releases {
    /// By point, once its values have been restored.
    pub on_resume: Vec<Vec<Home>>,
    /// By the index of a point or a return, as the method suspends or returns there.
    pub on_leaving: FxHashMap<usize, Vec<Home>>,
}

/// Numbers of homes.
type Homes = BTreeSet<usize>;

/// Finds the homes that may hold a reference.
struct Occupancy<'a> {
    plan: &'a Plan<'a>,
    /// By point, the homes that are left as they are on a resume.
    kept: &'a [Homes],
    /// Those that a callee's exception or a cancellation finds in use.
    at_handlers: Homes,
}

impl Analysis for Occupancy<'_> {
    type State = Homes;

    fn step(&mut self, index: usize, _: &Insn, occupied: &mut Homes) -> Step {
        if let Some(number) = self.plan.point_at(index) {
            // A call may also return at once.
            if self.plan.points[number].call.is_none() {
                occupied.clear();
            }
            occupied.extend(&self.kept[number]);
        }
        Ok(())
    }

    fn caught(&mut self, _: &Handler, occupied: &Homes) -> Step<Homes> {
        Ok(occupied | &self.at_handlers)
    }

    fn merge(&mut self, known: &mut Homes, other: &Homes) -> Step<bool> {
        let before = known.len();
        known.extend(other);
        Ok(known.len() > before)
    }
}

pub(super) fn find_releases(plan: &Plan<'_>) -> Result<Releases, FlowError> {
    let mut homes = IndexSet::new();
    let mut homes_of = |keys: &[usize]| -> Homes {
        let references = keys.iter().filter(|&&key| plan.saved[key].1.kind() == Some(Kind::Reference));
        references.map(|&key| homes.insert_full(plan.storage.homes[key]).0).collect()
    };
    let used: Vec<_> = plan.points.iter().map(|point| homes_of(&point.saves)).collect();
    // A thread lives no longer than its runnable, so it may keep what that holds.
    let keeps_held = matches!(plan.store, StateStore::Thread(_)) && plan.context.uses(Optimisations::LAZY_CLEARING);
    let without_held =
        |(point, used): (&Point, &Homes)| if keeps_held { used - &homes_of(&point.held) } else { used.clone() };
    let owned: Vec<_> = plan.points.iter().zip(&used).map(without_held).collect();
    if homes.is_empty() {
        return Ok(Releases { on_resume: vec![Vec::new(); used.len()], ..Releases::default() });
    }
    let kept = kept_homes(plan, &used, &owned, homes.len());
    let difference =
        |all: &Homes, without: &Homes| all.difference(without).map(|&home| homes[home]).collect::<Vec<_>>();

    let guarded = plan.points.iter().zip(&owned).filter(|(point, _)| plan.body.code[point.index].guard.is_some());
    let occupancy = Occupancy { plan, kept: &kept, at_handlers: guarded.flat_map(|(_, used)| used).copied().collect() };
    let mut on_leaving = FxHashMap::default();
    solve(&plan.body, occupancy, Homes::new())?.replay(|index, occupied| {
        if let Some(number) = plan.point_at(index) {
            on_leaving.insert(index, difference(occupied, &used[number]));
        } else if matches!(plan.body.code[index].insn, Insn::Return(_)) {
            on_leaving.insert(index, difference(occupied, &Homes::new()));
        }
    })?;
    Ok(Releases {
        on_resume: owned.iter().zip(&kept).map(|(owned, kept)| difference(owned, kept)).collect(),
        on_leaving,
    })
}

/// For each point, those of its `owned` homes that the next suspension may use too.
fn kept_homes(plan: &Plan<'_>, used: &[Homes], owned: &[Homes], count: usize) -> Vec<Homes> {
    if !plan.context.uses(Optimisations::LAZY_CLEARING) {
        return vec![Homes::new(); used.len()];
    }
    let wanted = Liveness::of_items(&plan.body, count, |index, wanted| {
        if let Some(number) = plan.point_at(index) {
            if plan.points[number].call.is_none() {
                wanted.clear();
            }
            used[number].iter().for_each(|&home| wanted.insert(home));
        }
    });
    let kept = |(point, owned): (&Point, &Homes)| {
        owned.iter().copied().filter(|&home| wanted.is_live(point.index + 1, home)).collect()
    };
    plan.points.iter().zip(owned).map(kept).collect()
}
