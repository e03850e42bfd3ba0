//! What a method of the source needs to go on from each call that can suspend. It is the same for every strategy.

use analyzer::{Call, FlowError, Liveness, MethodRef, Origin, Slot, Slots, Value, effect};
use classfile::{Body, Insn, InvokeKind, Kind, Member, descriptor};

use super::{
    Binding, Level, Note, add_note,
    cases::enclosing_cases,
    fingerprint::{Code, member_hash, mix},
    moves::{Moved, follow_moves},
};
use crate::{
    code::stores_to,
    context::Context,
    generate::lambdas::is_plumbing,
    normalise::{idle_push, ignores_operands},
};

/// Stands for a value that is in no slot.
const NO_SLOT: Slot = Slot::Local(u16::MAX);

/// All that is left to do after a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tail {
    /// To return the callee's result.
    PassesResult = 1,
    /// To return nothing, or a value that is known already.
    DropsResult = 2,
}

/// A method that waits for a call.
#[derive(Debug)]
pub(crate) struct Suspension {
    pub method: MethodRef,
    pub line: u16,
    /// Its name in a save state. `None` if it is only the half of a frame that waits for a part of the method.
    pub place: Option<u64>,
    /// The values that it needs, other than the receiver.
    pub values: Vec<(Kind, Slot)>,
    pub needs_receiver: bool,
    /// Whether the class of the callee's receiver has to be known.
    pub selects_callee: bool,
    /// With one, the only value is the result. So the method may as well have ended, which is what hoisting does.
    pub tail: Option<Tail>,
    /// Whether stack traces leave it out.
    pub is_hidden: bool,
}

impl Suspension {
    /// One that needs nothing.
    pub fn bare(method: &MethodRef) -> Self {
        Self {
            method: method.clone(),
            line: 0,
            place: None,
            values: Vec::new(),
            needs_receiver: false,
            selects_callee: false,
            tail: None,
            is_hidden: is_plumbing(method),
        }
    }

    /// That of an interrupt which is called like any interruptible method.
    pub fn of_interrupt(method: &MethodRef) -> Self {
        Self { place: Some(0), tail: Some(Tail::DropsResult), is_hidden: true, ..Self::bare(method) }
    }
}

/// Notes a [`Level`] on each call in the source's `body` that can suspend.
pub(crate) fn mark_levels(context: &Context<'_>, method: &MethodRef, body: &mut Body) -> Result<(), FlowError> {
    let program = context.program;
    let can_suspend = |index: usize| match &body.code[index].insn {
        Insn::Invoke(kind, member) => {
            program.can_yield(&method.class, *kind, member) && !program.is_step(method, *kind, member)
        }
        _ => false,
    };
    let states = context.origins(method, body, can_suspend)?;
    if states.is_empty() {
        return Ok(());
    }
    let code = analyse(context, method, body);
    let (fingerprints, cases) = (code.fingerprints(), enclosing_cases(&code)?);
    let level = |(index, state): &(usize, Slots<Origin>)| {
        let Insn::Invoke(kind, member) = &body.code[*index].insn else { return None };
        let call = SourceCall { context, method, code: &code, index: *index, kind: *kind, member, state };
        Some((*index, call.level(fingerprints[*index], cases[*index])))
    };
    let levels: Vec<_> = states.iter().filter_map(level).collect();
    for (index, level) in levels {
        body.code[index].scope = add_note(body, Note::Level(level), body.code[index].scope);
    }
    Ok(())
}

fn analyse<'a>(context: &Context<'a>, method: &MethodRef, body: &'a Body) -> Code<'a> {
    let keeps_this = !method.is_static() && !stores_to(body, 0);
    let mut is_idle = vec![false; body.code.len()];
    for (index, op) in body.code.iter().enumerate() {
        let Insn::Invoke(_, member) = &op.insn else { continue };
        if matches!(context.program.call(member), Ok(Call::Interrupt(interrupt)) if ignores_operands(&interrupt)) {
            let mut start = index;
            for _ in 0..effect(&op.insn).0 {
                start -= idle_push(&body.code[..start], keeps_this).unwrap_or(0);
            }
            is_idle[start..index].fill(true);
        }
    }
    let liveness = Liveness::of_items(body, body.max_locals.into(), |index, live| {
        if !is_idle[index] {
            live.step_back(&body.code[index].insn);
        }
    });
    Code { hierarchy: context.hierarchy, body, positions: body.label_positions(), liveness, is_idle, keeps_this }
}

struct SourceCall<'a> {
    context: &'a Context<'a>,
    method: &'a MethodRef,
    code: &'a Code<'a>,
    index: usize,
    kind: InvokeKind,
    member: &'a Member,
    /// Before the call.
    state: &'a Slots<Origin>,
}

impl SourceCall<'_> {
    /// `case` is that of a switch which the call is in, or 0.
    fn level(&self, fingerprint: u64, case: u64) -> Level {
        let (code, op) = (self.code, &self.code.body.code[self.index]);
        let callee = match self.context.program.call(self.member) {
            Ok(Call::Interruptible(callee)) => Some(callee),
            _ => None,
        };
        // An interrupt's result is taken from its receiver after the yield.
        let keeps_receiver = callee.is_none() && descriptor::result(&self.member.descriptor) != "V";
        let operands = (self.state.stack.len() - effect(&op.insn).0 + usize::from(keeps_receiver)) as u16;
        let mut suspension = Suspension {
            line: op.line,
            selects_callee: callee.as_ref().is_some_and(|callee| self.selects(callee)),
            ..Suspension::bare(self.method)
        };
        let Some((tail, result)) = self.tail(operands).filter(|_| op.guard.is_none() && !keeps_receiver) else {
            let slots = code.live_locals(self.index).map(Slot::Local).chain((0..operands).map(Slot::Stack));
            suspension.values = slots.filter_map(|slot| Some((self.state.get(slot).kind()?, slot))).collect();
            suspension.needs_receiver = code.keeps_this && code.liveness.is_live(self.index, 0u16);
            suspension.place = Some(fingerprint ^ case);
            return Level::in_place(suspension, code.keeps_this, operands);
        };
        suspension.tail = Some(tail);
        suspension.place = Some(mix(tail as u64, callee.map_or(0, |_| member_hash(self.member))) ^ case);
        let value = |result: &Moved| Some((result.kind?, result.from.slot().unwrap_or(NO_SLOT)));
        suspension.values.extend(result.as_ref().and_then(value));
        let values = result.into_iter().map(|result| result.from).collect();
        Level { values, ..Level::in_place(suspension, code.keeps_this, operands) }
    }

    /// So it is too if no class is known whose objects could stand in for the receiver.
    fn selects(&self, callee: &MethodRef) -> bool {
        let context = self.context;
        matches!(self.kind, InvokeKind::Virtual | InvokeKind::Interface)
            && (context.hierarchy.bound_target(&self.method.class, self.kind, self.member, callee).is_none()
                || context.stand_in(&self.member.owner).is_none())
    }

    /// With the value that is returned, unless that is the callee's.
    fn tail(&self, operands: u16) -> Option<(Tail, Option<Moved>)> {
        let (code, before) = (self.code, self.state);
        let waiting = before.stack[..operands.into()].iter().map(Origin::kind);
        let mut state = Moved::in_place(before.locals.iter().map(Origin::kind), waiting);
        let result = Kind::of(descriptor::result(&self.member.descriptor));
        state.stack.extend(result.map(|kind| Moved { kind: Some(kind), from: Binding::Absent }));
        let end = follow_moves(code.body, &code.positions, self.index + 1, &mut state)?;
        match (&code.body.code[end].insn, state.stack.pop()) {
            (Insn::Return(None), _) => Some((Tail::DropsResult, None)),
            (Insn::Return(_), Some(Moved { from: Binding::Absent, .. })) => Some((Tail::PassesResult, None)),
            (Insn::Return(_), value) => Some((Tail::DropsResult, value)),
            _ => None,
        }
    }
}
