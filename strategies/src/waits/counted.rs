//! Finds loops that only count and yield, by following the code from a yield round to the same yield.

use analyzer::{ClassRef, Liveness};
use classfile::{Body, Condition, Constant, FieldOp, Insn, Kind, MemberRef, Opcode};
use rustc_hash::FxHashMap;

use crate::context::Context;

/// No compiler needs more for one turn of such a loop.
const MAX_INSTRUCTIONS: usize = 64;

/// What a loop counts towards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Limit {
    /// What this instruction pushes, which cannot change during the loop.
    Stable(Insn),
    /// An `int` that is reached from `this` through these fields.
    Fields(Vec<MemberRef>),
}

/// After each yield, it goes round again while `variable + offset` is on its way to `limit`.
pub(super) struct CountedLoop {
    pub variable: u16,
    pub offset: i32,
    /// Whether each turn adds one to the variable. Otherwise it takes one off.
    pub counts_up: bool,
    pub limit: Limit,
    /// Whether it also goes round at the limit itself.
    pub reaches_limit: bool,
}

/// A value, in terms of the locals at the yield.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Value {
    /// A local, plus this much.
    Local(u16, i32),
    Constant(i32),
    Static(MemberRef),
    /// `this`, followed through these fields.
    Path(Vec<MemberRef>),
}

/// One way through the code.
#[derive(Clone)]
struct Turn {
    index: usize,
    stack: Vec<Value>,
    stored: FxHashMap<u16, Value>,
    /// The one test that has been passed.
    test: Option<(Value, Condition, Value)>,
}

struct Search<'a> {
    context: &'a Context<'a>,
    runnable: &'a ClassRef,
    body: &'a Body,
    positions: &'a [usize],
    /// The index of the yield.
    goal: usize,
    keeps_this: bool,
}

/// The loop around the yield at `index`, if all it does between two yields is count.
pub(super) fn loop_around(
    context: &Context<'_>,
    runnable: &ClassRef,
    body: &Body,
    index: usize,
    positions: &[usize],
    liveness: &Liveness,
    keeps_this: bool,
) -> Option<CountedLoop> {
    let search = Search { context, runnable, body, positions, goal: index, keeps_this };
    let turn = search.follow(Turn { index: index + 1, stack: Vec::new(), stored: FxHashMap::default(), test: None })?;
    // The last turn is made by the loop's own code, and sets the locals that are dead at the yield.
    let mut changed =
        turn.stored.iter().filter(|&(&slot, value)| liveness.is_live(index, slot) && *value != Value::Local(slot, 0));
    let (&variable, value) = changed.next().filter(|_| changed.next().is_none())?;
    // Cancelling the thread would show a handler the variable after it has been moved on.
    let mut handlers = body.handlers.iter(body.code[index].guard);
    if handlers.any(|handler| liveness.is_live(positions[handler.target.0 as usize], variable)) {
        return None;
    }
    let counts_up = [-1, 1].into_iter().position(|by| *value == Value::Local(variable, by))? == 1;

    let (offset, condition, limit) = match turn.test? {
        (Value::Local(slot, offset), condition, limit) if slot == variable => (offset, condition, limit),
        (limit, condition, Value::Local(slot, offset)) if slot == variable => (offset, mirrored(condition), limit),
        _ => return None,
    };
    let reaches_limit = match (condition, counts_up) {
        (Condition::NotEqual, _) | (Condition::Less, true) | (Condition::Greater, false) => false,
        (Condition::LessOrEqual, true) | (Condition::GreaterOrEqual, false) => true,
        _ => return None,
    };
    let limit = match limit {
        Value::Constant(value) => Limit::Stable(Insn::int(value)),
        Value::Local(slot, 0) if slot != variable => Limit::Stable(Insn::Load(Kind::Int, slot)),
        Value::Static(field) => Limit::Stable(Insn::Field(FieldOp::GetStatic, field)),
        Value::Path(fields) => Limit::Fields(fields),
        Value::Local(..) => return None,
    };
    Some(CountedLoop { variable, offset, counts_up, limit, reaches_limit })
}

impl Search<'_> {
    /// Goes on to the yield, if the way there only moves and adds `int`s and passes at most one test.
    fn follow(&self, mut turn: Turn) -> Option<Turn> {
        for _ in 0..MAX_INSTRUCTIONS {
            if turn.index == self.goal {
                return turn.stack.is_empty().then_some(turn);
            }
            let insn = &self.body.code.get(turn.index)?.insn;
            turn.index += 1;
            match *insn {
                Insn::Goto(target) => turn.index = self.positions[target.0 as usize],
                Insn::If(condition, target) if turn.test.is_none() => {
                    let (condition, second) = match with_zero(condition) {
                        Some(condition) => (condition, Value::Constant(0)),
                        None => (condition, turn.stack.pop()?),
                    };
                    let first = turn.stack.pop()?;
                    let taken = Turn {
                        index: self.positions[target.0 as usize],
                        test: Some((first.clone(), condition, second.clone())),
                        ..turn.clone()
                    };
                    return self
                        .follow(taken)
                        .or_else(|| self.follow(Turn { test: Some((first, condition.negated(), second)), ..turn }));
                }
                _ => self.execute(insn, &mut turn)?,
            }
        }
        None
    }

    fn execute(&self, insn: &Insn, Turn { stack, stored, test, .. }: &mut Turn) -> Option<()> {
        let local =
            |stored: &FxHashMap<u16, Value>, slot: u16| stored.get(&slot).cloned().unwrap_or(Value::Local(slot, 0));
        let pushed = match *insn {
            Insn::Label(_) | Insn::Frame(_) | Insn::Plain(Opcode::Nop) => return Some(()),
            Insn::Store(Kind::Int, slot) => return stack.pop().map(|value| drop(stored.insert(slot, value))),
            Insn::Increment(slot, by) => {
                return add(local(stored, slot), by.into()).map(|value| drop(stored.insert(slot, value)));
            }
            Insn::Plain(Opcode::Pop) => {
                return stack.pop().filter(|value| !matches!(value, Value::Path(fields) if fields.len() > 1)).map(drop);
            }
            Insn::Plain(Opcode::Dup) => stack.last()?.clone(),
            Insn::Const(Constant::Int(value)) => Value::Constant(value),
            Insn::Load(Kind::Int, slot) => local(stored, slot),
            Insn::Load(Kind::Reference, 0) if self.keeps_this => Value::Path(Vec::new()),
            Insn::Plain(opcode @ (Opcode::Iadd | Opcode::Isub)) => {
                let Value::Constant(amount) = stack.pop()? else { return None };
                add(stack.pop()?, if opcode == Opcode::Iadd { amount } else { amount.wrapping_neg() })?
            }
            Insn::Field(FieldOp::GetStatic, ref field)
                if self.context.is_constant(self.runnable, field) && Kind::of(&field.descriptor) == Some(Kind::Int) =>
            {
                Value::Static(field.clone())
            }
            // Only the limit is watched, so no other field may be read through what could become null.
            Insn::Field(FieldOp::Get, ref field)
                if matches!(Kind::of(&field.descriptor), Some(Kind::Int | Kind::Reference)) =>
            {
                let Value::Path(fields) = stack.pop()? else { return None };
                if !fields.is_empty() && test.is_some() {
                    return None;
                }
                Value::Path([fields, vec![field.clone()]].concat())
            }
            _ => return None,
        };
        stack.push(pushed);
        Some(())
    }
}

fn add(value: Value, amount: i32) -> Option<Value> {
    match value {
        Value::Local(slot, offset) => Some(Value::Local(slot, offset.wrapping_add(amount))),
        Value::Constant(value) => Some(Value::Constant(value.wrapping_add(amount))),
        Value::Static(_) | Value::Path(_) => None,
    }
}

/// A test of one `int` as a comparison with zero.
fn with_zero(condition: Condition) -> Option<Condition> {
    Some(match condition {
        Condition::Zero => Condition::Equal,
        Condition::NotZero => Condition::NotEqual,
        Condition::Negative => Condition::Less,
        Condition::NotNegative => Condition::GreaterOrEqual,
        Condition::Positive => Condition::Greater,
        Condition::NotPositive => Condition::LessOrEqual,
        _ => return None,
    })
}

/// The same comparison with its operands exchanged.
fn mirrored(condition: Condition) -> Condition {
    match condition {
        Condition::Less => Condition::Greater,
        Condition::Greater => Condition::Less,
        Condition::LessOrEqual => Condition::GreaterOrEqual,
        Condition::GreaterOrEqual => Condition::LessOrEqual,
        other => other,
    }
}
