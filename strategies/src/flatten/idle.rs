//! Waiting for a number of cycles: a run of yields, or a counted loop around one.
//!
//! Such a wait becomes one yield and a count in the thread. The thread's `step()` counts that down without entering
//! the state machine, and is small enough for the JIT to inline into the scheduler.

use std::mem;

use classfile::{Body, Condition, FieldOp, Insn, Kind, Op, Opcode};

use crate::{
    context::Context,
    normalise::stores_to,
    runtime::{idle_marker, is_yield},
};

/// For a shorter run, the test on every step costs more than it saves.
const MIN_RUN: usize = 3;

/// Rewrites the waits in the state machine of a thread.
pub(crate) fn count_waits(context: &Context<'_>, body: &mut Body) {
    let used = body.used_labels();
    let keeps_this = !stores_to(body, 0);
    let code = mem::take(&mut body.code);
    // The instructions and the labels in use. Inlining leaves frames and other labels between them.
    let is_significant =
        |op: &Op| if let Insn::Label(label) = op.insn { used[label.0 as usize] } else { !op.insn.is_marker() };
    let places: Vec<_> = (0..code.len()).filter(|&index| is_significant(&code[index])).collect();
    let insns: Vec<_> = places.iter().map(|&index| &code[index].insn).collect();
    let mut copied = 0;
    let mut at = 0;
    while at < insns.len() {
        let run = insns[at..].iter().take_while(|insn| is_yield(insn)).count();
        let (length, replacement) = match counted_loop(context, &insns[at..], keeps_this) {
            _ if run >= MIN_RUN => (run, vec![Insn::int(run as i32 - 1), idle_marker(), insns[at].clone()]),
            Some(found) if at > 0 && *insns[at - 1] == found.head => (found.length, found.replacement),
            _ => (1, Vec::new()),
        };
        if !replacement.is_empty() {
            body.code.extend_from_slice(&code[copied..places[at]]);
            let first = &code[places[at]];
            let pause = places[at..].iter().map(|&index| &code[index]).find(|op| is_yield(&op.insn)).unwrap_or(first);
            body.code.extend(
                replacement.into_iter().map(|insn| if is_yield(&insn) { pause.clone() } else { first.with(insn) }),
            );
            copied = places[at + length - 1] + 1;
        }
        at += length;
    }
    body.code.extend_from_slice(&code[copied..]);
}

struct CountedLoop {
    /// The label that the loop has to start at.
    head: Insn,
    length: usize,
    replacement: Vec<Insn>,
}

/// Matches `for (; i < limit; i++) yield` and `for (; i > limit; i--) yield`, where the limit cannot change.
fn counted_loop(context: &Context<'_>, code: &[&Insn], keeps_this: bool) -> Option<CountedLoop> {
    let &[&Insn::Load(Kind::Int, counter), ref rest @ ..] = code else { return None };
    let final_fields = |from: usize| {
        rest[from..]
            .iter()
            .take_while(|insn| matches!(insn, Insn::Field(FieldOp::Get, field) if context.is_final(field)))
            .count()
    };
    let limit_length = match **rest.first()? {
        Insn::Const(classfile::Constant::Int(_)) => 1,
        Insn::Load(Kind::Int, slot) if slot != counter => 1,
        Insn::Load(Kind::Reference, 0) if keeps_this => 1 + final_fields(1),
        Insn::Field(FieldOp::GetStatic, ref field) if context.is_final(field) => 1 + final_fields(1),
        _ => 0,
    };
    let (limit, rest) = rest.split_at(limit_length);
    let &[test @ &Insn::If(condition, exit), pause, &Insn::Increment(slot, by), &Insn::Goto(head), ..] = rest else {
        return None;
    };
    let counts_to_limit = matches!(
        (condition, by, limit_length),
        (Condition::GreaterOrEqual, 1, 1..) | (Condition::LessOrEqual, -1, 1..) | (Condition::NotPositive, -1, 0)
    );
    if !counts_to_limit || slot != counter || !is_yield(pause) {
        return None;
    }
    let limit: Vec<_> = limit.iter().map(|&insn| insn.clone()).collect();
    let (value, end) = (vec![code[0].clone()], if limit.is_empty() { vec![Insn::int(0)] } else { limit.clone() });
    let distance = if by > 0 { [end.clone(), value.clone()] } else { [value.clone(), end.clone()] };
    // The count is unsigned, so the difference may wrap.
    let count = [Insn::Plain(Opcode::Isub), Insn::int(1), Insn::Plain(Opcode::Isub), idle_marker()];
    let finish = [Insn::Store(Kind::Int, counter), pause.clone(), Insn::Goto(exit)];
    let replacement = [value, limit, vec![test.clone()], distance.concat(), count.into(), end, finish.into()].concat();
    Some(CountedLoop { head: Insn::Label(head), length: limit_length + 5, replacement })
}
