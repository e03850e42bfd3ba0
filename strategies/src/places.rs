//! The source positions of yield points, which follow them through flattening for the sake of stack traces.

use analyzer::MethodRef;
use classfile::{Body, Link, Mark, Op, Text};

use crate::{context::Context, generate::lambdas::is_plumbing, runtime::is_yield};

/// As in the runtime's `Trace`.
const END_OF_FIELD: char = '\u{1}';
pub(crate) const END_OF_POINT: char = '\u{2}';

/// Marks each yield point of `body` as being in `method`.
pub(crate) fn mark_places(context: &Context<'_>, method: &MethodRef, body: &mut Body) {
    if is_plumbing(method) {
        return;
    }
    let fields = [
        method.class.name.dotted(),
        method.name.to_string(),
        method.class.source_file().as_deref().unwrap_or_default().into(),
    ];
    let start: String = fields
        .iter()
        .map(|field| format!("{}{END_OF_FIELD}", field.replace([END_OF_FIELD, END_OF_POINT], "?")))
        .collect();
    for op in &mut body.code {
        if is_yield(&op.insn) || context.interruptible_callee(&op.insn).is_some() {
            op.scope = Some(body.marks.push(Mark::Note(format!("{start}{}{END_OF_FIELD}", op.line).into()), op.scope));
        }
    }
}

/// The positions of a yield point, the outermost first.
pub(crate) fn places<'a>(body: &'a Body, op: &Op) -> Vec<&'a Text> {
    let mut places: Vec<_> = body
        .marks
        .iter(op.scope)
        .filter_map(|mark| if let Mark::Note(place) = mark { Some(place) } else { None })
        .collect();
    places.reverse();
    places
}

/// The scope in `body` for the yield that is hoisted out of `callee` to a call with the scope `outer`.
pub(crate) fn hoisted_scope(body: &mut Body, callee: &Body, outer: Option<Link>) -> Option<Link> {
    let inner = callee.code.iter().find(|op| is_yield(&op.insn)).map(|op| places(callee, op)).unwrap_or_default();
    inner.into_iter().fold(outer, |outer, place| Some(body.marks.push(Mark::Note(place.clone()), outer)))
}
