//! Where generated code comes from, so that stack traces and messages can be those of the source.
//!
//! Each instruction that can be observed carries its [`Place`]. Inlining adds the place of the call, so that the notes
//! on an instruction are the frames that the source would have there. A call that can suspend also carries its
//! [`Level`], which says where the values of that frame are.

mod cases;
mod exceptions;
mod fingerprint;
mod levels;
mod map;
mod moves;
mod numbered;
mod suspension;

use std::sync::Arc;

use analyzer::{MethodRef, NullMessage, null_messages};
use classfile::{Body, Insn, Link, Mark, MemberRef, Op, Text};
pub(crate) use exceptions::restore_source_in_exceptions;
pub(crate) use fingerprint::kind_letter;
pub(crate) use levels::{Binding, Level, after_return, levels, places_of_point};
pub(crate) use map::{MapWriter, class_in_map};
pub(crate) use moves::{Moved, follow_moves};
pub(crate) use numbered::unnumbered;
pub(crate) use suspension::{Suspension, Tail, mark_levels};

use crate::{code::YIELD, generate::lambdas::is_plumbing, split::Part};

/// An instruction of the source.
#[derive(Debug)]
pub(crate) struct Place {
    pub method: MethodRef,
    pub line: u16,
    /// Its index in the method's code.
    pub index: usize,
    /// What it calls, and its number among the calls of all the class's methods with that name.
    pub call: Option<(MemberRef, usize)>,
    pub null_message: Option<NullMessage>,
}

/// A remark on an instruction, in its scope.
#[derive(Clone, Debug)]
pub(crate) enum Note {
    Place(Arc<Place>),
    /// The instruction calls an interruptible method under its original signature.
    PlainCall,
    /// The instruction calls a helper that does what its innermost place does, and so is that frame.
    Delegated,
    /// The instruction calls a part of its own method.
    Part(Arc<Part>),
    /// The instruction is a yield that lasts for as long as the thread counts down.
    CountedWait(Wait),
    Level(Level),
    /// The receiver of the next level inside is of exactly this class.
    Receiver(Text),
}

/// The yields of the source that a thread's counter with some number stands for.
#[derive(Clone, Debug)]
pub(crate) enum Wait {
    /// The turns of a loop, whose variable has been moved on by the count.
    Loop { counter: usize, variable: u16, counts_up: bool },
    /// Yields in a row, with their scopes.
    Run { counter: usize, scopes: Vec<Option<Link>> },
}

fn notes_in(body: &Body, scope: Option<Link>) -> impl Iterator<Item = &Note> {
    body.marks.iter(scope).filter_map(|mark| if let Mark::Note(note) = mark { note.downcast_ref() } else { None })
}

fn notes<'a>(body: &'a Body, op: &Op) -> impl Iterator<Item = &'a Note> + use<'a> {
    notes_in(body, op.scope)
}

/// The scope of `note` inside `outer`.
pub(crate) fn add_note(body: &mut Body, note: Note, outer: Option<Link>) -> Option<Link> {
    Some(body.marks.push(Mark::Note(Arc::new(note)), outer))
}

pub(crate) fn is_plain_call(body: &Body, op: &Op) -> bool {
    matches!(notes(body, op).next(), Some(Note::PlainCall))
}

pub(crate) fn is_delegated(body: &Body, op: &Op) -> bool {
    matches!(notes(body, op).next(), Some(Note::Delegated))
}

pub(crate) fn counted_wait<'a>(body: &'a Body, op: &Op) -> Option<&'a Wait> {
    if let Some(Note::CountedWait(wait)) = notes(body, op).next() { Some(wait) } else { None }
}

pub(crate) fn called_part<'a>(body: &'a Body, op: &Op) -> Option<&'a Arc<Part>> {
    if let Some(Note::Part(part)) = notes(body, op).next() {
        matches!(op.insn, Insn::Invoke(_, ref member) if member.name == part.declaration.name).then_some(part)
    } else {
        None
    }
}

/// An instruction's place, and then those of the calls that it was inlined through.
pub(crate) fn places<'a>(body: &'a Body, op: &Op) -> impl Iterator<Item = &'a Arc<Place>> + use<'a> {
    notes(body, op).filter_map(|note| if let Note::Place(place) = note { Some(place) } else { None })
}

/// The frames that an instruction stands for in a stack trace, the innermost first.
pub(crate) fn frames(body: &Body, op: &Op) -> Vec<SourceFrame> {
    let own = places(body, op).skip(usize::from(is_delegated(body, op)));
    own.filter(|place| !is_plumbing(&place.method)).map(|place| (place.method.clone(), place.line)).collect()
}

/// A method and a line in it.
pub(crate) type SourceFrame = (MethodRef, u16);

/// Gives each instruction of `body` that can be observed its place in `method`. `earlier_calls` starts their numbers.
pub(crate) fn mark_places(method: &MethodRef, body: &mut Body, earlier_calls: usize) {
    let mut calls = earlier_calls..;
    for (index, null_message) in null_messages(method, body).into_iter().enumerate() {
        let op = &body.code[index];
        if !op.insn.is_pure() {
            let call =
                if let Insn::Invoke(_, member) = &op.insn { Some(member.clone()).zip(calls.next()) } else { None };
            let place = Place { method: method.clone(), line: op.line, index, call, null_message };
            body.code[index].scope = add_note(body, Note::Place(Arc::new(place)), op.scope);
        }
    }
}

/// The scope of `levels`, the outermost first, inside `outer`.
pub(crate) fn add_levels(
    body: &mut Body,
    levels: impl IntoIterator<Item = Level>,
    outer: Option<Link>,
) -> Option<Link> {
    levels.into_iter().fold(outer, |outer, level| add_note(body, Note::Level(level), outer))
}

/// The code of an interrupt that is called like any interruptible method.
pub(crate) fn interrupt_body(method: &MethodRef) -> Body {
    let mut body = Body::of(method.argument_slots(), [YIELD, Insn::Return(None)]);
    body.code[0].scope = add_levels(&mut body, [Level::in_place(Suspension::of_interrupt(method), false, 0)], None);
    body
}
