//! Brings an interruptible method into the form that the other passes expect.

use std::{mem, sync::Arc};

use analyzer::{Call, FlowError, MethodRef, Slots, types};
use classfile::{Body, Constant, FieldOp, Insn, InvokeKind, Kind, Label, Op, Opcode, Type, descriptor};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Optimisations,
    context::Context,
    flatten::may_initialise,
    places::mark_places,
    runtime::{GENERATOR, call_virtual, yield_marker},
};

/// Afterwards each interrupt is a yield marker, and no unconstructed object waits across a yield.
pub(crate) fn normalise(context: &Context<'_>, method: &MethodRef, mut body: Body) -> Result<Body, FlowError> {
    delay_allocations(context, method, &mut body)?;
    mark_yields(context, method, &mut body);
    mark_places(context, method, &mut body);
    Ok(body)
}

fn mark_yields(context: &Context<'_>, method: &MethodRef, body: &mut Body) {
    let keeps_this = !method.is_static() && !stores_to(body, 0);
    for op in mem::take(&mut body.code) {
        let Insn::Invoke(kind, member) = &op.insn else {
            body.code.push(op);
            continue;
        };
        let Ok(Call::Interrupt(interrupt)) = context.program.call(member) else {
            body.code.push(op);
            continue;
        };
        if interrupt.class.name == GENERATOR {
            let offer = call_virtual(GENERATOR, "tickweave$offer", &member.descriptor);
            body.code.extend([op.with(offer), op.with(yield_marker())]);
            continue;
        }
        let receiver = (*kind != InvokeKind::Static).then_some(Kind::Reference);
        let operands: Vec<_> = receiver.into_iter().chain(descriptor::parameter_kinds(&member.descriptor)).collect();
        for kind in operands.into_iter().rev() {
            match context
                .uses(Optimisations::DEAD_RECEIVERS)
                .then(|| idle_push(context, &body.code, keeps_this))
                .flatten()
            {
                Some(length) => body.code.truncate(body.code.len() - length),
                None => body.code.push(op.with(Insn::pop(kind))),
            }
        }
        body.code.push(op.with(yield_marker()));
    }
}

pub(crate) fn stores_to(body: &Body, slot: u16) -> bool {
    body.code.iter().any(|op| match op.insn {
        Insn::Store(kind, first) => (first..first.saturating_add(kind.slots())).contains(&slot),
        Insn::Increment(only, _) => only == slot,
        _ => false,
    })
}

/// The number of instructions at the end of `code` that do nothing but push one value.
fn idle_push(context: &Context<'_>, code: &[Op], keeps_this: bool) -> Option<usize> {
    let mut insns = code.iter().rev().map(|op| &op.insn);
    match insns.next()? {
        Insn::Load(..) => Some(1),
        constant @ Insn::Const(_) => constant.is_pure().then_some(1),
        Insn::Field(FieldOp::Get, _) => {
            let links = insns
                .clone()
                .take_while(|insn| matches!(insn, Insn::Field(FieldOp::Get, field) if context.is_outer_link(field)))
                .count();
            (keeps_this && insns.nth(links) == Some(&Insn::Load(Kind::Reference, 0))).then_some(2 + links)
        }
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
