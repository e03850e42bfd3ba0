//! Where values come from: which slots hold the same one, and which values can be made again.

use std::sync::Arc;

use classfile::{Body, Constant, FieldOp, Frame, Handler, Insn, Kind, Member, MemberRef, Method, Text};
use rustc_hash::FxHashMap;

use crate::{
    flow::{Analysis, FlowError, Solution, Step, solve},
    slots::{Slots, Value},
};

/// Following more fields costs more than saving the value.
const MAX_PATH_LENGTH: usize = 3;

/// How to get a value again at any later time.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Recipe {
    /// The method's receiver.
    This,
    /// A constant.
    Constant(Constant),
    /// A static final field.
    Static(MemberRef),
    /// A final field of another such value.
    Field(Arc<Recipe>, MemberRef),
    /// Another such value, which has passed a cast to this class.
    Cast(Arc<Recipe>, Text),
}

impl Recipe {
    fn length(&self) -> usize {
        if let Self::Field(base, _) | Self::Cast(base, _) = self { 1 + base.length() } else { 0 }
    }

    /// Whether the value is the method's receiver.
    pub fn is_this(&self) -> bool {
        if let Self::Cast(base, _) = self { base.is_this() } else { *self == Self::This }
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
}

impl Origin {
    /// Whether it is the method's receiver.
    pub fn is_this(&self) -> bool {
        matches!(self, Self::Known(_, recipe) if recipe.is_this())
    }
}

impl Value for Origin {
    const NOTHING: Self = Self::Nothing;

    fn kind(&self) -> Option<Kind> {
        match *self {
            Self::Nothing => None,
            Self::Known(kind, _) | Self::Opaque(kind, _) => Some(kind),
        }
    }
}

/// The analysis.
///
/// Numbers below `FIRST_COMPUTED` are given out afresh at each label, in the order of the slots. The rest name the
/// instruction that made the value; every loop passes a label, so those never stand for two values.
pub struct Origins<'a> {
    is_final: &'a dyn Fn(&Member) -> bool,
}

const FIRST_COMPUTED: usize = 1 << 20;

/// Solves the origins in a body that has passed the type analysis. `is_final` tells which fields never change.
pub fn origins<'a>(
    method: &Method,
    body: &'a Body,
    is_final: &'a dyn Fn(&Member) -> bool,
) -> Result<Solution<'a, Origins<'a>>, FlowError> {
    let parameters = Frame::on_entry(&"".into(), method).locals;
    let opaque = |slot: usize| parameters.get(slot)?.kind().map(|kind| Origin::Opaque(kind, slot));
    let mut locals: Vec<_> = (0..body.max_locals.into()).map(|slot| opaque(slot).unwrap_or(Origin::Nothing)).collect();
    if !method.is_static() {
        locals[0] = Origin::Known(Kind::Reference, Recipe::This);
    }
    solve(body, Origins { is_final }, Slots { locals, stack: Vec::new() })
}

impl Origins<'_> {
    fn recipe(&self, insn: &Insn, operands: &[Origin]) -> Option<Recipe> {
        match (insn, operands) {
            (Insn::Const(constant), _) if insn.is_pure() => Some(Recipe::Constant(constant.clone())),
            (Insn::Field(FieldOp::GetStatic, field), _) if (self.is_final)(field) => {
                Some(Recipe::Static(field.clone()))
            }
            (Insn::Field(FieldOp::Get, field), [Origin::Known(_, base)])
                if base.length() < MAX_PATH_LENGTH && (self.is_final)(field) =>
            {
                Some(Recipe::Field(Arc::new(base.clone()), field.clone()))
            }
            (Insn::CheckCast(class), [Origin::Known(_, base)]) => match base {
                Recipe::Cast(inner, _) => Some(Recipe::Cast(inner.clone(), class.clone())),
                _ => Some(Recipe::Cast(Arc::new(base.clone()), class.clone())),
            },
            _ => None,
        }
    }
}

impl Analysis for Origins<'_> {
    type State = Slots<Origin>;

    fn step(&mut self, index: usize, insn: &Insn, state: &mut Self::State) -> Step {
        state.execute(insn, |operands, kind| {
            Ok(kind.map(|kind| match self.recipe(insn, operands) {
                Some(recipe) => Origin::Known(kind, recipe),
                None => Origin::Opaque(kind, FIRST_COMPUTED + index),
            }))
        })
    }

    fn caught(&mut self, _: &Handler, state: &Self::State) -> Step<Self::State> {
        Ok(state.catching(Origin::Opaque(Kind::Reference, usize::MAX)))
    }

    fn arrive(&mut self, _: usize, state: &mut Self::State) -> Step {
        let mut numbers = FxHashMap::default();
        for (slot, value) in state.values_mut().enumerate() {
            if let Origin::Opaque(_, number) = value {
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
                    Origin::Opaque(kind, *numbers.entry((known.clone(), other)).or_insert(slot))
                }
                _ => Origin::Nothing,
            };
            changed |= *known != merged;
            *known = merged;
        }
        Ok(changed)
    }
}
