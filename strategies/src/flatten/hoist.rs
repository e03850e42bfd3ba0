//! Moves a method's only yield into its callers, which leaves a plain method.

use analyzer::{Analysis, FlowError, Step, solve};
use classfile::{Body, Frame, Handler, Insn, Method, Op};

use crate::{
    code::is_yield,
    context::Context,
    source::{Binding, Level, Moved, after_return, follow_moves, levels},
};

/// Where a method yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Exactly once, and then it only returns.
    YieldsLast,
    /// Exactly once, before it does anything.
    YieldsFirst,
    /// In any other way.
    General,
}

const BEFORE: u8 = 1;
const AFTER: u8 = 2;

/// The state tells whether paths get here before a yield, after one, or both.
struct Yielded;

impl Analysis for Yielded {
    type State = u8;

    const REAL_THROWS_ONLY: bool = true;

    fn step(&mut self, _: usize, insn: &Insn, state: &mut u8) -> Step {
        *state = if is_yield(insn) { AFTER } else { *state };
        Ok(())
    }

    fn caught(&mut self, _: &Handler, state: &u8) -> Step<u8> {
        Ok(*state)
    }

    fn merge(&mut self, known: &mut u8, other: &u8) -> Step<bool> {
        let grows = other & !*known != 0;
        *known |= other;
        Ok(grows)
    }
}

/// The shape, and the source's frames at the yield once that is in a caller. Their locals are the method's arguments.
///
/// A save state has to find the source's values there, so a method that computes any around its yield is not hoisted.
pub(super) fn shape(context: &Context<'_>, method: &Method, body: &Body) -> Result<(Shape, Vec<Level>), FlowError> {
    let pauses: Vec<_> = body.code.iter().filter(|op| is_yield(&op.insn)).collect();
    // Cancelling a thread throws at its yield.
    let is_guarded = pauses.iter().any(|op| op.guard.is_some());
    let shape = if is_guarded { Shape::General } else { order_of_effects(context, body)? };
    let last = || Some((Shape::YieldsLast, returned_levels(body, &pauses).filter(|_| shape == Shape::YieldsLast)?));
    let first = || Some((Shape::YieldsFirst, entered_levels(method, body).filter(|_| shape != Shape::General)?));
    Ok(last().or_else(first).unwrap_or((Shape::General, Vec::new())))
}

/// The levels at the yields, if they are the same at each, and have only to return.
fn returned_levels(body: &Body, pauses: &[&Op]) -> Option<Vec<Level>> {
    let name = |level: &Level| (level.suspension.method.clone(), level.suspension.place, level.exact.clone());
    let first = levels(body, pauses.first()?.scope);
    let is_alike = |op: &&Op| levels(body, op.scope).iter().map(name).eq(first.iter().map(name));
    let have_returned = first.iter().all(|level| level.suspension.tail.is_some()) && pauses.iter().all(is_alike);
    have_returned.then(|| after_return(first))
}

/// The levels at the yield, if the code up to it only moves the arguments about.
fn entered_levels(method: &Method, body: &Body) -> Option<Vec<Level>> {
    let parameters = Frame::on_entry(&"".into(), method).locals;
    let kinds = (0..body.max_locals.into()).map(|slot: usize| parameters.get(slot)?.kind());
    let mut state = Moved::in_place(kinds, [].into_iter());
    let pause = &body.code[follow_moves(body, &body.label_positions(), 0, &mut state)?];
    let argument = |binding: &Binding| binding.slot().map_or(binding.clone(), |slot| state.get(slot).from.clone());
    let entered = |level: &Level| Level { operands: 0, ..level.rebound(argument) };
    is_yield(&pause.insn).then(|| levels(body, pause.scope).iter().map(entered).collect())
}

fn order_of_effects(context: &Context<'_>, body: &Body) -> Result<Shape, FlowError> {
    let (mut yields, mut irregular, mut effects) = (false, false, 0);
    let positions = body.label_positions();
    solve(body, Yielded, BEFORE)?.replay(|index, &state| match &body.code[index].insn {
        insn if is_yield(insn) => (yields, irregular) = (true, irregular || state != BEFORE),
        Insn::Return(_) => irregular |= state != AFTER,
        _ if context.interruptible_callee(body, &body.code[index]).is_some() => irregular = true,
        // A loop may never end, and that can be seen.
        insn if !insn.is_pure() || insn.targets().any(|target| positions[target.0 as usize] < index) => {
            effects |= state
        }
        _ => {}
    })?;
    Ok(match effects {
        _ if irregular || !yields => Shape::General,
        0 | BEFORE => Shape::YieldsLast,
        AFTER => Shape::YieldsFirst,
        _ => Shape::General,
    })
}
