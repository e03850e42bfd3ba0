use std::{mem, sync::Arc};

use classfile::{Body, Frame, Insn, Kind, Mark, Method, Text, Type};

use super::{Subtyping, types};
use crate::flow::FlowError;

/// A copy of `body` that can be encoded.
///
/// It has a complete frame at each jump target, an exact `max_stack` and no unreachable code. A named variable is
/// in scope only where its slot holds a value, so that a debugger never reads rubbish.
pub fn recompute_frames(
    owner: &Text,
    method: &Method,
    mut body: Body,
    classes: &dyn Subtyping,
) -> Result<Body, FlowError> {
    body.widen_branches();
    let mut marks = mem::take(&mut body.marks);
    let mut result =
        Body { handlers: body.handlers.clone(), labels: body.labels, max_locals: body.max_locals, ..Body::default() };
    let mut frames = Vec::new();
    let mut max_stack = 0;
    let mut last_scope = None;
    types(owner, method, &body, classes)?.replay(|index, state| {
        let mut op = body.code[index].clone();
        max_stack = max_stack.max(state.stack_words());
        let holds = |slot: u16, kind: Option<Kind>| {
            state.locals.get(usize::from(slot)).is_some_and(|local| local.kind() == kind)
        };
        let visible = match last_scope {
            Some((declared, visible)) if declared == op.scope => visible,
            _ => marks.filter(op.scope, |mark| match mark {
                Mark::Variable(variable) => holds(variable.slot, Kind::of(&variable.descriptor)),
                Mark::VariableAnnotation(slot, _) => !holds(*slot, None),
                Mark::ExpressionAnnotation(_) | Mark::Note(_) => true,
            }),
        };
        let locals_may_change = op.insn.is_marker() || !op.insn.falls_through() || matches!(op.insn, Insn::Store(..));
        last_scope = (!locals_may_change).then_some((op.scope, visible));
        op.scope = visible;
        match op.insn {
            Insn::Frame(_) => return,
            Insn::Label(label) => {
                let used = state.locals.iter().rposition(|local| *local != Type::Top);
                let end = used.map_or(0, |last| last + 1 + usize::from(state.locals[last].is_wide()));
                frames.push((
                    label,
                    Frame { first_local: None, locals: state.locals[..end].into(), stack: state.stack.clone() },
                ));
            }
            _ => {}
        }
        result.code.push(op);
    })?;

    let used = result.used_labels();
    let mut frames = frames.into_iter();
    for op in mem::take(&mut result.code) {
        match op.insn {
            Insn::Label(_) => {
                if let Some((_, frame)) = frames.next().filter(|(label, _)| used[label.0 as usize]) {
                    let frame = op.with(Insn::Frame(Arc::new(frame)));
                    result.code.extend([op, frame]);
                }
            }
            _ => result.code.push(op),
        }
    }
    result.marks = marks;
    result.max_stack = u16::try_from(max_stack).unwrap_or(u16::MAX);
    Ok(result)
}
