//! Where the source's frames are in generated code. The passes that move values keep these notes up to date.

use std::sync::Arc;

use analyzer::Slot;
use classfile::{Body, Constant, Link, Op, Text};

use super::{Note, Suspension, Tail, Wait, counted_wait, notes_in};

/// Where a value of the source is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    Absent,
    Local(u16),
    /// In a note, it counts from the level's own first operand.
    Operand(u16),
    Constant(Constant),
}

impl Binding {
    pub fn slot(&self) -> Option<Slot> {
        match *self {
            Self::Local(slot) => Some(Slot::Local(slot)),
            Self::Operand(depth) => Some(Slot::Stack(depth)),
            Self::Absent | Self::Constant(_) => None,
        }
    }
}

/// A frame of the source in generated code.
#[derive(Clone, Debug)]
pub(crate) struct Level {
    pub suspension: Arc<Suspension>,
    pub receiver: Binding,
    /// One for each of the suspension's.
    pub values: Vec<Binding>,
    /// How many operands it has below those of its callee.
    pub operands: u16,
    /// The class that the receiver is known to have.
    pub exact: Option<Text>,
}

impl Level {
    /// One whose values are where the source has them.
    pub fn in_place(suspension: Suspension, keeps_this: bool, operands: u16) -> Self {
        let binding = |&(_, slot): &(_, Slot)| match slot {
            Slot::Local(slot) => Binding::Local(slot),
            Slot::Stack(depth) => Binding::Operand(depth),
        };
        Self {
            receiver: if keeps_this { Binding::Local(0) } else { Binding::Absent },
            values: suspension.values.iter().map(binding).collect(),
            suspension: Arc::new(suspension),
            operands,
            exact: None,
        }
    }

    pub fn rebound(&self, rebind: impl Fn(&Binding) -> Binding) -> Self {
        Self { receiver: rebind(&self.receiver), values: self.values.iter().map(rebind).collect(), ..self.clone() }
    }

    /// The locals that a save state needs, even if the generated code does not.
    pub fn needed_locals(&self) -> impl Iterator<Item = u16> {
        let receiver = self.suspension.needs_receiver.then_some(&self.receiver);
        let local = |binding: &Binding| if let Binding::Local(slot) = *binding { Some(slot) } else { None };
        receiver.into_iter().chain(&self.values).filter_map(local)
    }
}

/// The levels in a scope, the outermost first. Their operands count from the bottom of the stack.
pub(crate) fn levels(body: &Body, scope: Option<Link>) -> Vec<Level> {
    let notes: Vec<_> = notes_in(body, scope).collect();
    let (mut levels, mut below, mut exact) = (Vec::new(), 0, None);
    for note in notes.into_iter().rev() {
        match note {
            Note::Receiver(class) => exact = Some(class.clone()),
            Note::Level(level) => {
                let mut level = level.rebound(|binding| match binding {
                    Binding::Operand(depth) => Binding::Operand(below + depth),
                    other => other.clone(),
                });
                level.exact = exact.take().or(level.exact);
                below += level.operands;
                levels.push(level);
            }
            _ => {}
        }
    }
    levels
}

/// The levels for each place of the source that a yield point stands for. Only a run of yields has several.
pub(crate) fn places_of_point(body: &Body, op: &Op) -> Vec<Vec<Level>> {
    match counted_wait(body, op) {
        Some(Wait::Run { scopes, .. }) => scopes.iter().map(|&scope| levels(body, scope)).collect(),
        _ => vec![levels(body, op.scope)],
    }
}

/// The same levels once their methods have returned, and only the result is left on the stack.
pub(crate) fn after_return(levels: Vec<Level>) -> Vec<Level> {
    let giver = levels.iter().position(|level| level.suspension.tail != Some(Tail::PassesResult));
    let returned = |(index, level): (usize, Level)| {
        let result = if Some(index) == giver { Binding::Operand(0) } else { Binding::Absent };
        Level { receiver: Binding::Absent, operands: 0, ..level.rebound(|_| result.clone()) }
    };
    levels.into_iter().enumerate().map(returned).collect()
}
