//! Where values come from: which slots hold the same one, and which values can be made again.

use std::sync::Arc;

use classfile::{Body, Constant, FieldOp, Frame, Handler, Insn, Kind, Member, MemberRef, Method, Text};
use rustc_hash::FxHashMap;

use crate::{
    flow::{Analysis, FlowError, Solution, Step, solve},
    slots::{Slots, Value},
};

/// How firmly an instance field keeps its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stability {
    /// It can change at any time.
    Mutable,
    /// It is final, but may be set late or by reflection.
    Final,
    /// It is a compiler's copy of an outer object or a captured variable, which the source cannot name.
    Captured,
}

/// How to get a value again at any later time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// The method's receiver.
    This,
    /// A constant.
    Constant(Constant),
    /// Another such value, which has passed a cast to this class.
    Cast(Arc<Recipe>, Text),
    /// A [captured](Stability::Captured) field of another such value.
    Field(Arc<Recipe>, MemberRef),
}

impl Recipe {
    /// Whether the value is the method's receiver.
    pub fn is_this(&self) -> bool {
        if let Self::Cast(base, _) = self { base.is_this() } else { *self == Self::This }
    }

    /// Whether the value is read from a field.
    pub fn reads_field(&self) -> bool {
        if let Self::Cast(base, _) = self { base.reads_field() } else { matches!(self, Self::Field(..)) }
    }
}

/// What is known about a value. Within one state, equal origins are the same value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// The slot is unusable.
    Nothing,
    /// It can be made again.
    Known(Kind, Recipe),
    /// It is known only by a number.
    Opaque(Kind, usize),
    /// The same for an object that the receiver holds through final fields.
    Held(usize),
}

impl Origin {
    /// Whether it is the method's receiver.
    pub fn is_this(&self) -> bool {
        matches!(self, Self::Known(_, recipe) if recipe.is_this())
    }

    /// Whether keeping it keeps no more alive than the receiver does.
    pub fn is_held(&self) -> bool {
        matches!(self, Self::Known(..) | Self::Held(_))
    }
}

impl Value for Origin {
    const NOTHING: Self = Self::Nothing;

    fn kind(&self) -> Option<Kind> {
        match *self {
            Self::Nothing => None,
            Self::Known(kind, _) | Self::Opaque(kind, _) => Some(kind),
            Self::Held(_) => Some(Kind::Reference),
        }
    }
}

/// The analysis.
///
/// Numbers below `FIRST_COMPUTED` are given out afresh at each label, in the order of the slots. The rest name the
/// instruction that made the value; every loop passes a label, so those never stand for two values.
pub struct Origins<'a> {
    stability: &'a dyn Fn(&Member) -> Stability,
    /// The final fields of `this` that have been read since the last label or call, with the instruction that did.
    fresh: Vec<(MemberRef, usize)>,
}

const FIRST_COMPUTED: usize = 1 << 20;

/// Solves the origins in a body that has passed the type analysis.
pub fn origins<'a>(
    method: &Method,
    body: &'a Body,
    stability: &'a dyn Fn(&Member) -> Stability,
) -> Result<Solution<'a, Origins<'a>>, FlowError> {
    let parameters = Frame::on_entry(&"".into(), method).locals;
    let opaque = |slot: usize| parameters.get(slot)?.kind().map(|kind| Origin::Opaque(kind, slot));
    let mut locals: Vec<_> = (0..body.max_locals.into()).map(|slot| opaque(slot).unwrap_or(Origin::Nothing)).collect();
    if !method.is_static() {
        locals[0] = Origin::Known(Kind::Reference, Recipe::This);
    }
    solve(body, Origins { stability, fresh: Vec::new() }, Slots { locals, stack: Vec::new() })
}

impl Origins<'_> {
    /// The origin of what the instruction at `index` pushes.
    fn result(&mut self, index: usize, insn: &Insn, operands: &[Origin], kind: Kind) -> Origin {
        let known = |recipe| Origin::Known(kind, recipe);
        let is_held = match (insn, operands) {
            (Insn::Const(constant), _) if insn.is_pure() => return known(Recipe::Constant(constant.clone())),
            (Insn::CheckCast(class), [Origin::Known(_, base)]) => {
                let base = if let Recipe::Cast(inner, _) = base { inner.clone() } else { Arc::new(base.clone()) };
                return known(Recipe::Cast(base, class.clone()));
            }
            (Insn::CheckCast(_), [value]) => value.is_held(),
            (Insn::Field(FieldOp::Get, field), [owner]) if owner.is_held() => match ((self.stability)(field), owner) {
                (Stability::Captured, Origin::Known(_, base)) => {
                    return known(Recipe::Field(Arc::new(base.clone()), field.clone()));
                }
                (stability, _) => stability != Stability::Mutable && kind == Kind::Reference,
            },
            _ => false,
        };
        let number = FIRST_COMPUTED + self.maker(index, insn, operands);
        if is_held { Origin::Held(number) } else { Origin::Opaque(kind, number) }
    }

    /// The instruction that has made the value which the one at `index` pushes. Reading a field twice gives one value.
    fn maker(&mut self, index: usize, insn: &Insn, operands: &[Origin]) -> usize {
        match (insn, operands) {
            (Insn::Field(FieldOp::Get, field), [owner])
                if owner.is_this() && (self.stability)(field) != Stability::Mutable =>
            {
                let earlier = self.fresh.iter().find(|(known, _)| known == field).map(|&(_, index)| index);
                self.fresh.extend(earlier.is_none().then(|| (field.clone(), index)));
                earlier.unwrap_or(index)
            }
            _ => index,
        }
    }
}

impl Analysis for Origins<'_> {
    type State = Slots<Origin>;

    fn step(&mut self, index: usize, insn: &Insn, state: &mut Self::State) -> Step {
        // Paths part and meet only at these, and other code runs only there.
        let is_barrier = match insn {
            Insn::Invoke(_, method) => method.name != "getClass",
            other => {
                matches!(other, Insn::Label(_) | Insn::Pseudo(_) | Insn::InvokeDynamic(_)) || !other.falls_through()
            }
        };
        if is_barrier {
            self.fresh.clear();
        }
        state.execute(insn, |operands, kind| Ok(kind.map(|kind| self.result(index, insn, operands, kind))))
    }

    fn caught(&mut self, _: &Handler, state: &Self::State) -> Step<Self::State> {
        Ok(state.catching(Origin::Opaque(Kind::Reference, usize::MAX)))
    }

    fn start_path(&mut self) {
        self.fresh.clear();
    }

    fn arrive(&mut self, _: usize, state: &mut Self::State) -> Step {
        let mut numbers = FxHashMap::default();
        for (slot, value) in state.values_mut().enumerate() {
            if let Origin::Opaque(_, number) | Origin::Held(number) = value {
                *number = *numbers.entry(*number).or_insert(slot);
            }
        }
        Ok(())
    }

    /// Two slots stay equal only if they are equal on both paths.
    fn merge(&mut self, known: &mut Self::State, other: &Self::State) -> Step<bool> {
        let mut numbers = FxHashMap::default();
        let mut changed = false;
        for (slot, (known, other)) in known.pairs(other)?.enumerate() {
            let merged = match known.kind() {
                Some(_) if known == other && matches!(known, Origin::Known(..)) => continue,
                Some(kind) if other.kind() == Some(kind) => {
                    let number = *numbers.entry((known.clone(), other)).or_insert(slot);
                    let is_held = kind == Kind::Reference && known.is_held() && other.is_held();
                    if is_held { Origin::Held(number) } else { Origin::Opaque(kind, number) }
                }
                _ => Origin::Nothing,
            };
            changed |= *known != merged;
            *known = merged;
        }
        Ok(changed)
    }
}
