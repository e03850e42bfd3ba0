//! What every pass needs to know, and the small builders that they share.

use analyzer::{
    Call, ClassRef, Diagnostic, FlowError, Hierarchy, MethodRef, Position, Program, call_graph, recompute_frames,
};
use classfile::{Body, FieldAccessFlags, Insn, Kind, Member, Method, Text, descriptor, load_parameters};
use rustc_hash::FxHashMap;

use crate::{Convention, Optimisations, Strategy, tidy::tidy};

pub(crate) struct Context<'a> {
    pub program: &'a Program<'a>,
    pub hierarchy: &'a Hierarchy<'a>,
    pub strategy: &'a dyn Strategy,
    pub convention: Convention,
    optimisations: Optimisations,
    positions: FxHashMap<MethodRef, Position>,
    subclasses: FxHashMap<ClassRef, Vec<ClassRef>>,
}

/// A method that is ready to be encoded.
pub(crate) struct NewMethod {
    pub method: Method,
    pub body: Option<Body>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program<'a>, strategy: &'a dyn Strategy) -> Self {
        Self {
            program,
            hierarchy: &program.hierarchy,
            strategy,
            convention: strategy.convention(),
            optimisations: strategy.optimisations(),
            positions: call_graph(program),
            subclasses: program.concrete_subclasses(),
        }
    }

    pub fn uses(&self, optimisation: Optimisations) -> bool {
        self.optimisations.contains(optimisation)
    }

    /// The interruptible method that `insn` calls, if it calls one.
    pub fn interruptible_callee(&self, insn: &Insn) -> Option<MethodRef> {
        let Insn::Invoke(_, member) = insn else { return None };
        let Ok(Call::Interruptible(resolved)) = self.program.call(member) else { return None };
        Some(resolved)
    }

    /// The place in the call graph of an interruptible input method.
    pub fn position(&self, method: &MethodRef) -> Option<Position> {
        self.positions.get(method).copied()
    }

    /// Whether an input method is resumed through the trampoline.
    pub fn trampolines(&self, method: &MethodRef) -> bool {
        self.convention == Convention::Fused
            && self.program.body(method).is_some()
            && !self.program.never_yields(method)
            && self.position(method).is_some_and(|position| self.strategy.trampolines(method, position.recursive))
    }

    /// The input's classes to test an object of this type for, if there are at most so many. A test loads its class.
    pub fn testable_subclasses(&self, class: &ClassRef, most: usize) -> Vec<&ClassRef> {
        let few = self.subclasses.get(class).filter(|all| all.len() <= most);
        few.into_iter().flatten().filter(|subclass| self.hierarchy.loads_with(subclass, class)).collect()
    }

    /// Whether a field keeps its value once it can be read. A library may change, and `System.out` is final too.
    pub fn is_final(&self, field: &Member) -> bool {
        !field.owner.starts_with("java/")
            && self
                .hierarchy
                .resolve_field(field)
                .is_some_and(|(class, field)| class.is_input() && field.access.contains(FieldAccessFlags::FINAL))
    }

    /// Whether a field is an inner object's link to its outer one, which is never null.
    pub fn is_outer_link(&self, field: &Member) -> bool {
        field.name.starts_with("this$")
            && self
                .hierarchy
                .resolve_field(field)
                .is_some_and(|(_, field)| field.access.contains(FieldAccessFlags::FINAL | FieldAccessFlags::SYNTHETIC))
    }

    /// Makes generated code ready to be encoded as `method` of the class `owner`.
    pub fn finish(&self, owner: &Text, method: Method, body: Body) -> Result<NewMethod, FlowError> {
        finish(self.hierarchy, owner, method, body)
    }
}

pub(crate) fn finish(
    hierarchy: &Hierarchy<'_>,
    owner: &Text,
    method: Method,
    mut body: Body,
) -> Result<NewMethod, FlowError> {
    tidy(&mut body);
    body.max_locals = body.max_locals.max(method.argument_slots());
    let body = recompute_frames(owner, &method, body, hierarchy)?;
    Ok(NewMethod { method, body: Some(body) })
}

/// Pushes a method's own receiver and parameters.
pub(crate) fn load_arguments(method: &Method) -> impl Iterator<Item = Insn> {
    let receiver = (!method.is_static()).then_some(Insn::Load(Kind::Reference, 0));
    receiver.into_iter().chain(load_parameters(&method.descriptor, u16::from(!method.is_static())))
}

/// The return instruction of a method descriptor.
pub(crate) fn return_of(method: &str) -> Insn {
    Insn::Return(Kind::of(descriptor::result(method)))
}

/// For a fault in code that tickweave has made for `class`.
pub(crate) fn unweavable(class: &classfile::Class, error: impl std::fmt::Display) -> Diagnostic {
    let cure = "split the class into smaller ones or add any missing class with --classpath; if neither applies, report this as a bug";
    Diagnostic::in_class(class, format!("it cannot be rewritten: {error}"), cure)
}
