//! Shortens jumps, and drops the code that nothing reaches.

use classfile::{Body, Insn, Label, Op, Switch};

/// A longer chain of jumps may be a cycle.
const MAX_HOPS: usize = 8;

pub(crate) fn tidy(body: &mut Body) {
    thread_jumps(body);
    drop_unreachable(body);
    straighten(body);
    follow_switches_with_a_target(body);
}

/// The first real instruction at or after `index`.
fn next_insn(body: &Body, index: usize) -> Option<&Insn> {
    body.code.iter().skip(index).map(|op| &op.insn).find(|insn| !insn.is_marker())
}

fn thread_jumps(body: &mut Body) {
    let positions = body.label_positions();
    let follow = |mut label: Label| {
        for _ in 0..MAX_HOPS {
            let Some(Insn::Goto(next)) = next_insn(body, positions[label.0 as usize]) else { break };
            label = *next;
        }
        label
    };
    let destinations: Vec<_> = (0..body.labels).map(Label).map(follow).collect();
    body.code.iter_mut().for_each(|op| op.insn.retarget(|label| destinations[label.0 as usize]));
}

pub(crate) fn drop_unreachable(body: &mut Body) {
    let positions = body.label_positions();
    let mut reached = vec![false; body.code.len()];
    let mut pending = vec![0];
    while let Some(start) = pending.pop() {
        let mut guard = None;
        for (op, reached) in body.code.iter().zip(&mut reached).skip(start) {
            if std::mem::replace(reached, true) {
                break;
            }
            pending.extend(op.insn.targets().map(|target| positions[target.0 as usize]));
            if op.guard != guard && !op.insn.is_marker() {
                guard = op.guard;
                pending.extend(body.handlers.iter(guard).map(|handler| positions[handler.target.0 as usize]));
            }
            if !op.insn.falls_through() {
                break;
            }
        }
    }
    let mut reached = reached.into_iter();
    body.code.retain(|_| reached.next() == Some(true));
}

/// Whether `code` starts with this label. A frame on the way belongs to another path, and need not fit this one.
fn lands_at(code: &[Op], label: Label) -> bool {
    code.iter().take_while(|op| matches!(op.insn, Insn::Label(_))).any(|op| op.insn == Insn::Label(label))
}

/// Removes a jump to the next instruction, and turns a branch over a jump into one branch.
fn straighten(body: &mut Body) {
    let mut keep = vec![true; body.code.len()];
    for index in 0..body.code.len() {
        match (&body.code[index].insn, body.code.get(index + 1).map(|op| &op.insn)) {
            (&Insn::Goto(target), _) if lands_at(&body.code[index + 1..], target) => keep[index] = false,
            (&Insn::If(condition, skip), Some(&Insn::Goto(target))) if lands_at(&body.code[index + 2..], skip) => {
                body.code[index].insn = Insn::If(condition.negated(), target);
                keep[index + 1] = false;
            }
            _ => {}
        }
    }
    let mut keep = keep.into_iter();
    body.code.retain(|_| keep.next() == Some(true));
}

/// To word a `NullPointerException`, HotSpot lets a switch fall into the next instruction. If that has more operands
/// than the switch leaves, it reads past its own stack and may crash.
fn follow_switches_with_a_target(body: &mut Body) {
    for index in (0..body.code.len()).rev() {
        let (op, rest) = (&body.code[index], &body.code[index + 1..]);
        let Insn::Switch(switch) = &op.insn else { continue };
        if op.insn.targets().any(|target| lands_at(rest, target)) {
            continue;
        }
        let (op, switch, default) = (op.clone(), switch.clone(), body.new_label());
        let detour = [
            Insn::Switch(Box::new(Switch { default, cases: switch.cases })),
            Insn::Label(default),
            Insn::Goto(switch.default),
        ];
        body.code.splice(index..=index, detour.map(|insn| op.with(insn)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_switch_is_followed_by_one_of_its_targets() {
        let [ends, chooses, between] = [0, 1, 2].map(Label);
        let switch = Insn::Switch(Box::new(Switch { cases: vec![(0, chooses)], default: ends }));
        let start =
            [Insn::int(0), Insn::int(1), Insn::If(classfile::Condition::Zero, between), Insn::Label(chooses), switch];
        let rest = [Insn::Label(between), Insn::pop(classfile::Kind::Int), Insn::Label(ends), Insn::Return(None)];
        let mut body = Body { labels: 3, ..Body::of(0, start.into_iter().chain(rest)) };
        tidy(&mut body);
        let index = body.code.iter().position(|op| matches!(op.insn, Insn::Switch(_))).unwrap();
        assert!(body.code[index].insn.targets().any(|target| body.code[index + 1].insn == Insn::Label(target)));
    }
}
