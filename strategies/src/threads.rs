//! The strategy that makes no state machines. Each serial thread is a Java thread, which an interrupt blocks.

use std::mem;

use analyzer::{Call, MethodRef, Tags};
use classfile::{Body, Insn, InvokeKind, Kind, Op, descriptor};

use crate::{
    code::{THIS, is_yield, stores_to, string_constant},
    context::Context,
    normalise::{ignores_operands, yield_for_null},
    originals::keeps_its_body,
    runtime,
};

fn pause(interrupt: &MethodRef) -> [Insn; 2] {
    [string_constant(interrupt.to_string()), runtime::PAUSE.call()]
}

/// The body of an interrupt.
pub(crate) fn pausing_code(interrupt: &MethodRef) -> Vec<Insn> {
    pause(interrupt).into_iter().chain([Insn::Return(None)]).collect()
}

/// Makes the calls in `body` yield that the interrupt's body would not see: those on null, and those of an interrupt that
/// has no body here. Tells whether there are any.
pub(crate) fn pause_at_calls(context: &Context<'_>, method: &MethodRef, body: &mut Body) -> bool {
    let (program, first_spare, length) = (context.program, body.max_locals, body.code.len());
    let keeps_this = !method.is_static() && !stores_to(body, 0);
    for op in mem::take(&mut body.code) {
        let Insn::Invoke(kind, member) = &op.insn else {
            body.code.push(op);
            continue;
        };
        let is_on_this = keeps_this
            && descriptor::parameters(&member.descriptor).count() == 0
            && body.code.last().is_some_and(|last| last.insn == THIS);
        let may_be_null = matches!(kind, InvokeKind::Virtual | InvokeKind::Interface) && !is_on_this;
        match program.call(member) {
            Ok(Call::Interrupt(interrupt)) if !ignores_operands(&interrupt) => body.code.push(op),
            Ok(Call::Interrupt(interrupt))
                if keeps_its_body(&interrupt) || !interrupt.tags().contains(Tags::INTERRUPT) =>
            {
                let receiver = (*kind != InvokeKind::Static).then_some(Kind::Reference);
                let operands: Vec<_> =
                    receiver.into_iter().chain(descriptor::parameter_kinds(&member.descriptor)).collect();
                let code = operands.into_iter().rev().map(Insn::pop).chain(pause(&interrupt));
                body.code.extend(code.map(|insn| op.with(insn)));
            }
            Ok(Call::Interrupt(interrupt) | Call::Interruptible(interrupt))
                if may_be_null && program.is_interrupt(&interrupt) =>
            {
                let start = body.code.len();
                yield_for_null(body, &op, member, first_spare);
                let expand = |op: Op| {
                    if is_yield(&op.insn) { pause(&interrupt).map(|insn| op.with(insn)).into() } else { vec![op] }
                };
                let code: Vec<_> = body.code.drain(start..).flat_map(expand).collect();
                body.code.extend(code);
            }
            _ => body.code.push(op),
        }
    }
    body.code.len() != length
}
