//! The order in which a method's instructions are compiled, leaving out those that the profile has never seen run.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{
    interpreter::{BranchCounts, Profile},
    ir::{Inst, Pc},
    runtime::Fault,
};

/// Code that is entered in an inner loop has a copy for each loop around it, so that the last copy's loops are whole.
const MAX_COPIES: u8 = 4;

/// An instruction in one copy of the method.
pub(super) struct Planned {
    pub pc: Pc,
    pub copy: u8,
    /// Each instruction that can follow, with its index in the plan.
    pub next: SmallVec<[(Pc, usize); 2]>,
    pub head: Option<LoopHead>,
}

/// The target of a jump from later in the order.
pub(super) struct LoopHead {
    /// The registers that the loop may change. `None` if it has another entry, and so any may differ.
    pub written: Option<Vec<bool>>,
    /// The turns for each entry.
    pub turns: f32,
}

/// Each instruction that the profile says can follow, with how often it did. No count means that nothing is known.
pub(super) fn successors(profile: Profile, pc: Pc, eager: bool) -> SmallVec<[(Pc, u32); 2]> {
    let (code, BranchCounts { taken, not_taken }) = (profile.code(), profile.branch(pc));
    let mut all: SmallVec<_> = match code.inst_as_run(pc) {
        Inst::Branch { target, .. } => [(target, taken), (pc + 1, not_taken)].into(),
        Inst::Jump { target } => smallvec::smallvec![(target, taken)],
        Inst::Switch { table, .. } => table.cases.iter().copied().zip(profile.cases(pc)).collect(),
        Inst::Unlinked(_) if !eager => SmallVec::new(),
        inst => inst.falls_through().then_some((pc + 1, 0)).into_iter().collect(),
    };
    if !eager && all.iter().any(|edge: &(Pc, u32)| edge.1 > 0) {
        all.retain(|edge| edge.1 > 0);
    }
    let often_raises = || Fault::ALL.into_iter().any(|fault| profile.often_raises(pc, fault));
    if matches!(code.inst_as_run(pc), Inst::Throw { .. } | Inst::Call(_)) || often_raises() {
        all.extend(profile.used_handlers(pc).map(|catch| (catch.target, 0)));
    }
    all
}

/// The instructions in reverse postorder. `None` if there are more than `limit`.
pub(super) fn plan(profile: Profile, entry: Pc, eager: bool, limit: usize) -> Option<Vec<Planned>> {
    // A copy is named by the lowest instruction that has been jumped back to.
    let mut copies = vec![entry];
    let mut ids = FxHashMap::from_iter([((0, entry), 0)]);
    let mut order = vec![Planned { pc: entry, copy: 0, next: SmallVec::new(), head: None }];
    let (mut path, mut postorder) = (vec![(0, successors(profile, entry, eager))], Vec::new());
    while let Some((id, rest)) = path.last_mut() {
        let id = *id;
        let Some((pc, _)) = rest.pop() else {
            postorder.push(id);
            path.pop();
            continue;
        };
        let mut copy = order[id].copy;
        if pc < copies[usize::from(copy)] {
            if !copies.contains(&pc) && copies.len() < usize::from(MAX_COPIES) {
                copies.push(pc);
            }
            copy = copies.iter().position(|&start| start == pc).map_or(copy, |index| index as u8);
        }
        let next = *ids.entry((copy, pc)).or_insert(order.len());
        order[id].next.push((pc, next));
        if next == order.len() {
            if next >= limit {
                return None;
            }
            order.push(Planned { pc, copy, next: SmallVec::new(), head: None });
            path.push((next, successors(profile, pc, eager)));
        }
    }
    let mut places = vec![0; order.len()];
    postorder.iter().rev().enumerate().for_each(|(place, &id)| places[id] = place);
    order.iter_mut().flat_map(|planned| &mut planned.next).for_each(|next| next.1 = places[next.1]);
    let mut order: Vec<_> = places.into_iter().zip(order).collect();
    order.sort_unstable_by_key(|planned| planned.0);
    let mut order: Vec<_> = order.into_iter().map(|planned| planned.1).collect();
    find_loops(profile, &mut order, eager);
    Some(order)
}

fn find_loops(profile: Profile, order: &mut [Planned], eager: bool) {
    if !order.iter().enumerate().any(|(index, planned)| planned.next.iter().any(|next| next.1 <= index)) {
        return;
    }
    let code = profile.code();
    let mut previous = vec![SmallVec::<[usize; 2]>::new(); order.len()];
    for (index, planned) in order.iter().enumerate() {
        planned.next.iter().for_each(|next| previous[next.1].push(index));
    }
    let mut visited_for = vec![usize::MAX; order.len()];
    for head in 0..order.len() {
        let mut pending: Vec<_> = previous[head].iter().copied().filter(|&latch| latch >= head).collect();
        if pending.is_empty() {
            continue;
        }
        let mut written = Some(vec![false; code.registers.into()]);
        // A handler finds its exception in this register.
        written.iter_mut().for_each(|written| written[usize::from(code.exception)] = true);
        let mut body = vec![head];
        visited_for[head] = head;
        while let Some(index) = pending.pop() {
            if index < head {
                written = None;
            } else if std::mem::replace(&mut visited_for[index], head) != head {
                body.push(index);
                pending.extend(&previous[index]);
            }
        }
        // The loop was entered as often as it was left.
        let (mut turns, mut exits) = (0.0f32, 0.0);
        for planned in body.iter().map(|&index| &order[index]) {
            if let Some((written, reg)) = written.as_mut().zip(code.inst(planned.pc).destination()) {
                written[usize::from(reg)] = true;
            }
            for (pc, count) in successors(profile, planned.pc, eager) {
                match planned.next.iter().find(|next| next.0 == pc) {
                    Some(next) if next.1 == head => turns += count as f32,
                    Some(next) if visited_for[next.1] != head => exits += count as f32,
                    _ => {}
                }
            }
        }
        let turns = if turns == 0.0 { 4.0 } else { (1.0 + turns / f32::max(exits, 1.0)).min(1000.0) };
        order[head].head = Some(LoopHead { written, turns });
    }
}
