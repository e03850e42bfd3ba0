//! The jump from a frame's state to the code that goes on from there.

use classfile::{Condition, Insn, Label, Switch};

use super::{Form, emit::Emitter};
use crate::runtime;

/// Up to this many states are told apart by comparisons, which are smaller than a table.
const MAX_COMPARISONS: usize = 3;
/// HotSpot makes a switch with more cases an indirect jump. Smaller ones become branches, ordered by their profile,
/// which processors predict better. The keys below and above a table count as two cases.
const MAX_CASES: usize = 7;

impl Emitter<'_> {
    pub(super) fn load_state(&self) -> [Insn; 2] {
        [self.frame.clone(), self.plan.state_field().get()]
    }

    /// Jumps to the target of the current point. A thread that has not started goes on with the next instruction.
    pub(super) fn dispatch(&mut self, targets: &[Label]) {
        let start = self.body.new_label();
        let mut cases: Vec<_> =
            targets.iter().enumerate().map(|(point, &target)| (self.state_of(point), target)).collect();
        // The parameters are forgotten before the jumps, because a shortened jump would pass a frame at its target.
        let starts_first = self.form == Form::Merged || self.shared.is_some();
        if starts_first && self.form.has_start() {
            self.body.extend(self.load_state().into_iter().chain([Insn::If(Condition::Zero, start)]));
        }
        self.body.extend((self.form == Form::Merged).then(|| self.forget_parameters()));
        if self.shared.is_some() {
            self.shared_restore(targets);
        } else {
            cases.extend((self.form.has_start() && !starts_first).then_some((0, start)));
            self.select_in_groups(cases);
        }
        self.body.extend([Insn::Label(start)]);
        if self.form == Form::Thread {
            let alive = self.body.new_label();
            let test = [self.frame.clone(), runtime::IS_CANCELLED.call(), Insn::If(Condition::Zero, alive)];
            self.body.extend(test.into_iter().chain(self.return_finished()).chain([Insn::Label(alive)]));
        }
    }

    /// The same as `select`, for states that are dense, through small switches only.
    fn select_in_groups(&mut self, mut cases: Vec<(i32, Label)>) {
        if cases.len() <= MAX_CASES + 1 {
            return self.select(cases);
        }
        cases.sort_unstable();
        let upper = cases.split_off(cases.len().div_ceil(MAX_CASES + 1) / 2 * (MAX_CASES + 1));
        let label = self.body.new_label();
        self.body.extend(
            self.load_state().into_iter().chain([Insn::int(upper[0].0), Insn::If(Condition::GreaterOrEqual, label)]),
        );
        self.select_in_groups(cases);
        self.body.extend([Insn::Label(label)]);
        self.select_in_groups(upper);
    }

    /// Jumps by the state. The last case takes every other state.
    pub(super) fn select(&mut self, mut cases: Vec<(i32, Label)>) {
        let Some((_, default)) = cases.pop() else {
            // A method that never suspends is never resumed.
            return self.body.extend([Insn::Const(classfile::Constant::Null), Insn::Plain(classfile::Opcode::Throw)]);
        };
        if cases.len() >= MAX_COMPARISONS {
            return self
                .body
                .extend(self.load_state().into_iter().chain([Insn::Switch(Box::new(Switch { cases, default }))]));
        }
        for (state, target) in cases {
            let test = if state == 0 {
                vec![Insn::If(Condition::Zero, target)]
            } else {
                vec![Insn::int(state), Insn::If(Condition::Equal, target)]
            };
            self.body.extend(self.load_state().into_iter().chain(test));
        }
        self.body.extend([Insn::Goto(default)]);
    }
}
