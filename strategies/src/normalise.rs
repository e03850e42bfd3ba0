//! Brings an interruptible method into the form that the other passes expect.

use std::{mem, sync::Arc};

use analyzer::{Call, FlowError, MethodRef, Slots, types};
use classfile::{
    Body, Condition, Constant, FieldOp, Insn, InvokeKind, Kind, Label, Member, Op, Opcode, Type, descriptor,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Optimisations,
    code::{THIS, YIELD, call_virtual, spill_arguments, stores_to},
    context::{Context, is_caller_query},
    flatten::may_initialise,
    generate::{executor::replace_steps, overrides::PlainTest, runnable::disown_copies},
    helper::Helper,
    operation::Operation,
    runtime::{self, CLOCK, GENERATOR},
    source::{interrupt_body, mark_levels, mark_places},
};

/// The code of an input method, in which each interrupt is a yield, and no unconstructed object waits across one.
pub(crate) fn normalise(context: &Context<'_>, method: &MethodRef) -> Result<Body, FlowError> {
    let program = context.program;
    if program.is_interrupt(method) {
        return Ok(interrupt_body(method));
    }
    let mut body = program.body(method).map(|body| Body::clone(body)).unwrap_or_default();
    context.strategy.before_weaving(method, &mut body);
    mark_levels(context, method, &mut body)?;
    mark_places(method, &mut body, calls_in_earlier_namesakes(context, method));
    if program.is_runnable(&method.class) {
        disown_copies(&mut body);
    }
    if !context.merges_code()
        || context.uses(Optimisations::HOIST)
        || context.uses(Optimisations::FLATTEN)
        || context.trampolines(method)
    {
        delegate_inspecting_calls(context, method, &mut body)?;
    }
    replace_steps(context, method, &mut body);
    delay_allocations(context, method, &mut body)?;
    mark_yields(context, method, &mut body);
    Ok(body)
}

fn calls_in_earlier_namesakes(context: &Context<'_>, method: &MethodRef) -> usize {
    let earlier = method.class.methods_named(&method.name).take_while(|other| other != method);
    let code = earlier.filter_map(|other| context.program.body(&other)).flat_map(|body| &body.code);
    code.filter(|op| matches!(op.insn, Insn::Invoke(..))).count()
}

/// Puts each call that may look at its caller in a helper with the method's name, wherever the rest ends up.
fn delegate_inspecting_calls(context: &Context<'_>, method: &MethodRef, body: &mut Body) -> Result<(), FlowError> {
    let inspects = |op: &Op| match &op.insn {
        Insn::Invoke(kind, member) => {
            member.name != "<init>"
                && !is_caller_query(member)
                && context.program.call(member) == Ok(Call::Plain)
                && !context.program.is_step(method, *kind, member)
                && context.may_look_at_caller(member)
        }
        _ => false,
    };
    let wanted: Vec<_> = body.code.iter().map(inspects).collect();
    if !wanted.contains(&true) {
        return Ok(());
    }
    let is_needed = |index: usize| wanted[index] || index > 0 && wanted[index - 1];
    let states: FxHashMap<_, _> =
        types(&method.class.name, method, body, context.hierarchy)?.states(is_needed)?.into_iter().collect();
    for (index, op) in mem::take(&mut body.code).into_iter().enumerate() {
        let around = states.get(&index).zip(states.get(&(index + 1))).filter(|_| wanted[index]);
        match around.and_then(|around| Operation::of(context, method, body, &op, around.into())) {
            Some(operation) => operation.call_from(context, body, &op),
            None => body.code.push(op),
        }
    }
    Ok(())
}

fn mark_yields(context: &Context<'_>, method: &MethodRef, body: &mut Body) {
    let keeps_this = !method.is_static() && !stores_to(body, 0);
    let (first_spare, cannot_yield) = (body.max_locals, runtime::CANNOT_YIELD.call());
    for op in mem::take(&mut body.code) {
        let Insn::Invoke(kind, member) = &op.insn else {
            body.code.push(op);
            continue;
        };
        match context.program.call(member) {
            // Kotlin has inlined this from the original code of a rewritten library.
            _ if op.insn == cannot_yield => body.code.push(op.with(Insn::pop(Kind::Reference))),
            Ok(Call::Interrupt(interrupt)) if interrupt.class.name == GENERATOR => {
                body.code.extend([op.with(runtime::OFFER.call()), op.with(YIELD)]);
            }
            Ok(Call::Interrupt(interrupt)) if interrupt.class.name == CLOCK => {
                ask_clock(body, &op, member, first_spare)
            }
            Ok(Call::Interrupt(interrupt)) => {
                let discard = |code: &mut Vec<Op>, kind| match idle_push(code, keeps_this)
                    .filter(|_| context.uses(Optimisations::DEAD_RECEIVERS))
                {
                    Some(length) => code.truncate(code.len() - length),
                    None => code.push(op.with(Insn::pop(kind))),
                };
                let arguments: Vec<_> = descriptor::parameter_kinds(&member.descriptor).collect();
                arguments.into_iter().rev().for_each(|kind| discard(&mut body.code, kind));
                // Whoever has called this method has asked about `this`.
                let is_on_this = keeps_this && body.code.last().is_some_and(|last| last.insn == THIS);
                match PlainTest::for_interrupt(context, &method.class, member, &interrupt).filter(|_| !is_on_this) {
                    Some(test) => {
                        let helper = Helper::PlainTest(test);
                        body.code.push(op.with(helper.call()));
                        context.require(helper);
                    }
                    None if *kind == InvokeKind::Static => {}
                    None => discard(&mut body.code, Kind::Reference),
                }
                body.code.push(op.with(YIELD));
            }
            Ok(Call::Interruptible(callee))
                if *kind != InvokeKind::Special && context.program.is_interrupt(&callee) =>
            {
                yield_for_null(body, &op, member, first_spare);
            }
            _ => body.code.push(op),
        }
    }
}

/// Whether a call of `interrupt` is only a yield.
pub(crate) fn ignores_operands(interrupt: &MethodRef) -> bool {
    interrupt.class.name != GENERATOR && interrupt.class.name != CLOCK
}

/// A call of one of a clock's interrupts. Each has a plain twin, which tells whether to yield.
fn ask_clock(body: &mut Body, call: &Op, member: &Member, first_spare: u16) {
    let has_result = descriptor::result(&member.descriptor) != "V";
    let mut code = Vec::new();
    if has_result {
        let (stores, loads) = spill_arguments(body, &member.descriptor, first_spare);
        code.extend(stores.into_iter().chain([Insn::Plain(Opcode::Dup)]).chain(loads));
    }
    let parameters: String = descriptor::parameters(&member.descriptor).collect();
    let done = body.new_label();
    code.push(call_virtual(CLOCK, format!("tickweave${}", member.name), format!("({parameters})Z")));
    code.extend([Insn::If(Condition::Zero, done), YIELD, Insn::Label(done)]);
    code.extend(has_result.then(|| runtime::WAS_RAISED.call()));
    body.code.extend(code.into_iter().map(|insn| call.with(insn)));
}

/// A call of an interrupt whose receiver decides what it does. Without one, it yields.
pub(crate) fn yield_for_null(body: &mut Body, call: &Op, member: &Member, first_spare: u16) {
    let (stores, loads) = spill_arguments(body, &member.descriptor, first_spare);
    let (present, done) = (body.new_label(), body.new_label());
    let test = [Insn::Plain(Opcode::Dup), Insn::If(Condition::NotNull, present)];
    let absent = [Insn::pop(Kind::Reference), YIELD, Insn::Goto(done), Insn::Label(present)];
    let code = stores.into_iter().chain(test).chain(absent).chain(loads).chain([call.insn.clone(), Insn::Label(done)]);
    body.code.extend(code.map(|insn| call.with(insn)));
}

/// The number of instructions at the end of `code` that do nothing but push one value.
pub(crate) fn idle_push(code: &[Op], keeps_this: bool) -> Option<usize> {
    let mut insns = code.iter().rev().map(|op| &op.insn);
    match insns.next()? {
        Insn::Load(..) => Some(1),
        constant @ Insn::Const(_) => constant.is_pure().then_some(1),
        Insn::Field(FieldOp::Get, _) => (keeps_this && insns.next() == Some(&THIS)).then_some(2),
        _ => None,
    }
}

/// An unconstructed object cannot be saved. So null stands in for it, and it is allocated just before its constructor.
fn delay_allocations(context: &Context<'_>, method: &MethodRef, body: &mut Body) -> Result<(), FlowError> {
    if !body.code.iter().any(|op| matches!(op.insn, Insn::New(..))) {
        return Ok(());
    }
    let mut delayed = FxHashSet::default();
    let mut constructions = FxHashMap::default();
    types(&method.class.name, method, body, context.hierarchy)?.replay(|index, state| {
        let Insn::Invoke(kind, member) = &body.code[index].insn else { return };
        let mut waiting = state.locals.iter().chain(&state.stack).filter_map(unconstructed).peekable();
        if member.name == "<init>" {
            constructions.insert(index, state.clone());
        } else if waiting.peek().is_some() && context.program.can_yield(&method.class, *kind, member) {
            delayed.extend(waiting);
        }
    })?;
    if delayed.is_empty() {
        return Ok(());
    }

    let stand_in = |value: &mut Type| {
        if unconstructed(value).is_some_and(|label| delayed.contains(&label)) {
            *value = Type::Null;
        }
    };
    let first_spare = body.max_locals;
    for (index, mut op) in mem::take(&mut body.code).into_iter().enumerate() {
        match &mut op.insn {
            Insn::Frame(frame) => {
                let frame = Arc::make_mut(frame);
                frame.locals.iter_mut().chain(&mut frame.stack).for_each(stand_in);
            }
            Insn::New(class, label) if delayed.contains(label) => {
                // The class must still be initialised here, before the arguments run.
                let initialises = |class| may_initialise(context, &method.class, &class);
                if !class.starts_with("java/") && context.hierarchy.class(class).ok().is_none_or(initialises) {
                    body.code.extend([op.clone(), Op { scope: None, ..op.with(Insn::pop(Kind::Reference)) }]);
                }
                op.insn = Insn::Const(Constant::Null);
            }
            Insn::Invoke(_, member) if let Some(state) = constructions.get(&index) => {
                let receiver = state.stack.len() - 1 - descriptor::parameters(&member.descriptor).count();
                if unconstructed(&state.stack[receiver]).is_some_and(|label| delayed.contains(&label)) {
                    construct_late(body, &op, state, receiver, first_spare);
                    continue;
                }
            }
            _ => {}
        }
        body.code.push(op);
    }
    Ok(())
}

fn unconstructed(value: &Type) -> Option<Label> {
    if let Type::Uninitialized(label) = value { Some(*label) } else { None }
}

/// Replaces the constructor call `call`, and puts the new object wherever its stand-in is.
fn construct_late(body: &mut Body, call: &Op, state: &Slots<Type>, receiver: usize, first_spare: u16) {
    let Insn::Invoke(_, constructor) = &call.insn else { return };
    let object = &state.stack[receiver];
    let deepest = state.stack.iter().position(|value| value == object).unwrap_or(receiver);
    let object_slot = first_spare;
    let mut end = object_slot.saturating_add(1);
    // For each operand from `deepest` up: how to take it off the stack, and how to put it back.
    let moves: Vec<_> = state.stack[deepest..]
        .iter()
        .map(|value| {
            if value == object {
                return (Insn::pop(Kind::Reference), Insn::Load(Kind::Reference, object_slot));
            }
            let kind = value.kind().unwrap_or(Kind::Reference);
            end = end.saturating_add(kind.slots());
            (Insn::Store(kind, end - kind.slots()), Insn::Load(kind, end - kind.slots()))
        })
        .collect();
    body.max_locals = body.max_locals.max(end);
    let (below, above) = moves.split_at(receiver - deepest);

    let mut code: Vec<_> = moves.iter().rev().map(|(take, _)| take.clone()).collect();
    code.extend([Insn::New(constructor.owner.clone(), body.new_label()), Insn::Plain(Opcode::Dup)]);
    code.extend(above[1..].iter().map(|(_, put)| put.clone()));
    code.extend([call.insn.clone(), Insn::Store(Kind::Reference, object_slot)]);
    for slot in (0..u16::MAX).zip(&state.locals).filter(|(_, local)| *local == object).map(|(slot, _)| slot) {
        code.extend([Insn::Load(Kind::Reference, object_slot), Insn::Store(Kind::Reference, slot)]);
    }
    code.extend(below.iter().map(|(_, put)| put.clone()));
    body.code.extend(code.into_iter().map(|insn| call.with(insn)));
}
