//! Moves a method's only yield into its callers, which leaves a plain method.

use analyzer::{Analysis, ClassRef, FlowError, MethodRef, Step, solve};
use classfile::{Body, Handler, Insn, InvokeKind, Member, Method, MethodAccessFlags as Flags, Op, Text};

use super::{Flattener, outline::Operation};
use crate::{
    context::{Context, NewMethod, load_arguments, return_of},
    places::hoisted_scope,
    runtime::{is_yield, tag},
};

/// Where a method yields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    /// Exactly once, and then it only computes its result.
    YieldsLast,
    /// Exactly once, before it does anything that can be seen.
    YieldsFirst,
    /// In any other way.
    General,
}

/// In the name of every helper.
pub(super) const HELPER: &str = "$body$";

const BEFORE: u8 = 1;
const AFTER: u8 = 2;

/// The state tells whether paths get here before a yield, after one, or both.
struct Yielded;

impl Analysis for Yielded {
    type State = u8;

    const REAL_THROWS_ONLY: bool = true;

    fn step(&mut self, _: usize, insn: &Insn, state: &mut u8) -> Step {
        *state = if is_yield(insn) { AFTER } else { *state };
        Ok(())
    }

    fn caught(&mut self, _: &Handler, state: &u8) -> Step<u8> {
        Ok(*state)
    }

    fn merge(&mut self, known: &mut u8, other: &u8) -> Step<bool> {
        let grows = other & !*known != 0;
        *known |= other;
        Ok(grows)
    }
}

pub(super) fn shape(context: &Context<'_>, body: &Body) -> Result<Shape, FlowError> {
    let (mut yields, mut irregular, mut effects) = (false, false, 0);
    let positions = body.label_positions();
    solve(body, Yielded, BEFORE)?.replay(|index, &state| match &body.code[index].insn {
        insn if is_yield(insn) => (yields, irregular) = (true, irregular || state != BEFORE),
        Insn::Return(_) => irregular |= state != AFTER,
        insn if context.interruptible_callee(insn).is_some() => irregular = true,
        // A loop may never end, and that can be seen.
        insn if !insn.is_pure() || insn.targets().any(|target| positions[target.0 as usize] < index) => {
            effects |= state
        }
        _ => {}
    })?;
    Ok(match effects {
        _ if irregular || !yields => Shape::General,
        0 | BEFORE => Shape::YieldsLast,
        AFTER => Shape::YieldsFirst,
        _ => Shape::General,
    })
}

/// A plain method that is generated because flattened code calls it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Helper {
    /// An interruptible method without its yield, for objects of one class if that is given.
    Body(MethodRef, Option<ClassRef>),
    /// Does nothing. Calling it initialises the class, as the inlined call would have.
    Initialise(ClassRef),
    /// One instruction of a method that is inlined elsewhere.
    Operation(Operation),
}

impl Helper {
    pub fn class(&self) -> &ClassRef {
        match self {
            Self::Body(method, _) => &method.class,
            Self::Initialise(class) | Self::Operation(Operation { class, .. }) => class,
        }
    }

    /// It is public, and its name is its alone, so it can be called from anywhere and overrides nothing.
    fn declaration(&self) -> Method {
        let open = Flags::PUBLIC | Flags::SYNTHETIC;
        match self {
            Self::Body(method, exact) => {
                let tag = tag(&[&method.class.name, exact.as_ref().map_or("", |class| &class.name)]);
                let kept = method.access & (Flags::STATIC | Flags::SYNCHRONIZED | Flags::STRICT);
                let last = if method.class.is_interface() { Flags::empty() } else { Flags::FINAL };
                Method::new(open | kept | last, format!("{}{HELPER}{tag}", method.name), &method.descriptor)
            }
            Self::Operation(operation) => Method::new(open | Flags::STATIC, &operation.name, &operation.descriptor),
            Self::Initialise(class) => {
                Method::new(open | Flags::STATIC, format!("initialise{HELPER}{}", tag(&[&class.name])), "()V")
            }
        }
    }

    /// A call that finds it through the owner of `member`.
    pub fn call_through(&self, member: &Member) -> Insn {
        let declaration = self.declaration();
        let kind = match (declaration.is_static(), member.in_interface) {
            (true, _) => InvokeKind::Static,
            (false, true) => InvokeKind::Interface,
            (false, false) => InvokeKind::Virtual,
        };
        Insn::Invoke(kind, member.sibling(declaration.name, declaration.descriptor))
    }

    /// Whether a method of this name is one of these.
    pub fn is_named(name: &Text) -> bool {
        name.contains(HELPER)
    }

    /// The code of an interruptible method that calls this body, and then makes the yield of `hoisted` if it has one.
    pub fn wrapper(&self, method: &MethodRef, hoisted: &Body) -> Body {
        let mut body =
            Body::of(method.argument_slots(), load_arguments(method).chain([self.call_through(&method.member())]));
        if let Some(pause) = hoisted.code.iter().find(|op| is_yield(&op.insn)) {
            let scope = hoisted_scope(&mut body, hoisted, None);
            body.code.push(Op { guard: None, scope, ..pause.clone() });
        }
        body.extend([return_of(&method.descriptor)]);
        body
    }

    /// The method, and the classes that its code relies on.
    pub fn generate(&self, flattener: &Flattener<'_>) -> Result<(NewMethod, Vec<ClassRef>), FlowError> {
        let (mut body, sources) = match self {
            Self::Body(method, exact) => {
                let flat = flattener.flat(method, exact.as_ref())?;
                (flat.body.clone(), flat.sources.iter().cloned().collect())
            }
            Self::Operation(operation) => (operation.body(), Vec::new()),
            Self::Initialise(_) => (Body::of(0, [Insn::Return(None)]), Vec::new()),
        };
        body.code.retain(|op| !is_yield(&op.insn));
        crate::weave::close_frames(&mut body);
        Ok((flattener.context.finish(&self.class().name, self.declaration(), body)?, sources))
    }
}
