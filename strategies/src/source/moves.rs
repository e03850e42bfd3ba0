//! Follows code that only moves values about, to tell where each has come from.

use analyzer::{Slots, Value};
use classfile::{Body, Insn, Kind, Opcode};

use super::Binding;

/// No compiler needs more to get from a call to a return.
const MAX_INSTRUCTIONS: usize = 64;

/// A value, and where it was at the start.
#[derive(Clone)]
pub(crate) struct Moved {
    pub kind: Option<Kind>,
    pub from: Binding,
}

impl Value for Moved {
    const NOTHING: Self = Self { kind: None, from: Binding::Absent };

    fn kind(&self) -> Option<Kind> {
        self.kind
    }
}

impl Moved {
    /// Values of these kinds, each in its own place.
    pub fn in_place(
        locals: impl Iterator<Item = Option<Kind>>,
        operands: impl Iterator<Item = Option<Kind>>,
    ) -> Slots<Self> {
        Slots {
            locals: locals.zip(0..).map(|(kind, slot)| Self { kind, from: Binding::Local(slot) }).collect(),
            stack: operands.zip(0..).map(|(kind, depth)| Self { kind, from: Binding::Operand(depth) }).collect(),
        }
    }
}

/// Applies the moves from `index` on to `state`, and gives the index of the first instruction that is none.
pub(crate) fn follow_moves(
    body: &Body,
    positions: &[usize],
    mut index: usize,
    state: &mut Slots<Moved>,
) -> Option<usize> {
    for _ in 0..MAX_INSTRUCTIONS {
        let insn = &body.code.get(index)?.insn;
        match insn {
            Insn::Goto(target) => index = positions[target.0 as usize],
            Insn::Const(constant) if insn.is_pure() => {
                state.stack.push(Moved { kind: Some(constant.kind()), from: Binding::Constant(constant.clone()) });
            }
            Insn::Label(_) | Insn::Frame(_) | Insn::Plain(Opcode::Nop) => {}
            Insn::Load(..) | Insn::Store(..) => state.execute(insn, |_, _| Ok(None)).ok()?,
            Insn::Plain(opcode) if opcode.shuffle().is_some() => state.execute(insn, |_, _| Ok(None)).ok()?,
            _ => return Some(index),
        }
        index = index.checked_add(1)?;
    }
    None
}
