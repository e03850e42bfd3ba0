//! Method bodies.

mod chains;
mod decode;
mod encode;
mod layout;
mod marks;
mod stack_map;

use std::{fmt, sync::Arc};

pub use chains::{Chains, Link};
pub(crate) use decode::decode;
pub(crate) use encode::encode;
pub use marks::{CodeAnnotation, Mark, Variable};

use crate::{Insn, Kind, Label, Text};

/// The most bytes of code that a method may have.
pub const MAX_CODE_SIZE: usize = 65535;

/// The element types of `newarray`, from its type code 4 on.
const PRIMITIVE_ARRAYS: [&str; 8] = ["[Z", "[C", "[F", "[D", "[B", "[S", "[I", "[J"];

/// An instruction with all that the format says about it by offset.
///
/// Because each one carries its own line, handlers and variables, code can be moved and copied freely.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Op {
    /// The instruction.
    pub insn: Insn,
    /// Its source line, or 0.
    pub line: u16,
    /// Its exception handlers in [`Body::handlers`], in the order in which they are tried.
    pub guard: Option<Link>,
    /// The named variables and annotations that cover it, in [`Body::marks`].
    pub scope: Option<Link>,
}

impl Op {
    /// Another instruction at the same place in the source.
    pub fn with(&self, insn: Insn) -> Self {
        Self { insn, line: self.line, guard: self.guard, scope: self.scope }
    }
}

impl From<Insn> for Op {
    fn from(insn: Insn) -> Self {
        Self { insn, line: 0, guard: None, scope: None }
    }
}

/// An exception handler.
#[derive(Clone, Debug)]
pub struct Handler {
    /// The class that it catches, or `None` for all.
    pub catches: Option<Text>,
    /// Where it starts.
    pub target: Label,
    /// The type annotations on its parameter.
    pub annotations: Vec<Arc<CodeAnnotation>>,
}

/// The code of a method.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The instructions.
    pub code: Vec<Op>,
    /// What [`Op::guard`] refers to.
    pub handlers: Chains<Handler>,
    /// What [`Op::scope`] refers to.
    pub marks: Chains<Mark>,
    /// The number of labels made so far.
    pub labels: u32,
    /// The number of local variable slots.
    pub max_locals: u16,
    /// The greatest depth of the operand stack, in slots.
    pub max_stack: u16,
}

impl Body {
    /// A body of these instructions, with no debug information.
    pub fn of(max_locals: u16, code: impl IntoIterator<Item = Insn>) -> Self {
        let mut body = Self { max_locals, ..Self::default() };
        body.extend(code);
        body
    }

    /// Appends instructions with no line, handler or scope.
    pub fn extend(&mut self, code: impl IntoIterator<Item = Insn>) {
        self.code.extend(code.into_iter().map(Op::from));
    }

    /// A label that is not yet placed.
    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// An unused local. Past the format's limit the slots repeat, and encoding fails.
    pub fn new_local(&mut self, kind: Kind) -> u16 {
        self.max_locals = self.max_locals.saturating_add(kind.slots());
        self.max_locals - kind.slots()
    }

    /// For each label, the index of the instruction that places it. `usize::MAX` if none does.
    pub fn label_positions(&self) -> Vec<usize> {
        let mut positions = vec![usize::MAX; self.labels as usize];
        for (index, op) in self.code.iter().enumerate() {
            if let Insn::Label(label) | Insn::New(_, label) = op.insn {
                positions[label.0 as usize] = index;
            }
        }
        positions
    }

    /// For each label, whether a jump or a handler leads to it.
    pub fn used_labels(&self) -> Vec<bool> {
        let mut used = vec![false; self.labels as usize];
        let mut previous_guard = None;
        for op in self.code.iter().filter(|op| !op.insn.is_marker()) {
            op.insn.targets().for_each(|target| used[target.0 as usize] = true);
            if op.guard != previous_guard {
                previous_guard = op.guard;
                self.handlers.iter(op.guard).for_each(|handler| used[handler.target.0 as usize] = true);
            }
        }
        used
    }

    /// The named variable that is in `slot` at `op`.
    pub fn variable(&self, op: &Op, slot: u16) -> Option<&Variable> {
        self.marks.iter(op.scope).find_map(|mark| match mark {
            Mark::Variable(variable) if variable.slot == slot => Some(variable),
            _ => None,
        })
    }
}

/// A listing for people to read.
impl fmt::Display for Body {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let used = self.used_labels();
        let mut line = 0;
        for op in &self.code {
            match &op.insn {
                Insn::Label(label) if used[label.0 as usize] => writeln!(f, "{label}:")?,
                insn if insn.is_marker() => {}
                insn => {
                    let number = if op.line == line { String::new() } else { op.line.to_string() };
                    line = op.line;
                    write!(f, "{number:>7}  {insn}")?;
                    for handler in self.handlers.iter(op.guard) {
                        write!(f, "  [{} -> {}]", handler.catches.as_deref().unwrap_or("any"), handler.target)?;
                    }
                    writeln!(f)?;
                }
            }
        }
        Ok(())
    }
}
