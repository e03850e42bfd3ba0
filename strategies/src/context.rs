//! What every pass needs to know.

use std::sync::{Mutex, PoisonError};

use analyzer::{
    Call, Callers, ClassRef, Diagnostic, FlowError, Hierarchy, MethodRef, Origin, Position, Program, Role, Slots,
    Stability, call_graph, is_concrete, is_in_base_module, origins, recompute_frames,
};
use classfile::{Body, FieldAccessFlags, Insn, Member, Method, Op, Text, descriptor};
use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Convention, Optimisations, Strategy,
    flatten::may_initialise,
    generate::lambdas::is_lambda_class,
    helper::Helper,
    source::{called_part, is_plain_call, restore_source_in_exceptions},
    tidy::tidy,
};

pub(crate) struct Context<'a> {
    pub program: &'a Program<'a>,
    pub hierarchy: &'a Hierarchy<'a>,
    pub strategy: &'a dyn Strategy,
    pub convention: Convention,
    optimisations: Optimisations,
    positions: FxHashMap<MethodRef, Position>,
    subclasses: FxHashMap<ClassRef, Vec<ClassRef>>,
    callers: Callers,
    /// The names of the interruptible methods that ask for the class of their caller.
    asking_for_caller: FxHashSet<Text>,
    helpers: Mutex<IndexSet<Helper>>,
}

/// A method that is ready to be encoded.
pub(crate) struct NewMethod {
    pub method: Method,
    pub body: Option<Body>,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program<'a>, strategy: &'a dyn Strategy) -> Self {
        let asks_for_caller = |method: &MethodRef| {
            let mut code = program.body(method).into_iter().flat_map(|body| &body.code);
            program.role(method) == Role::Interruptible
                && code.any(|op| matches!(&op.insn, Insn::Invoke(_, member) if is_caller_query(member)))
        };
        Self {
            callers: Callers::default(),
            asking_for_caller: program.methods().filter(asks_for_caller).map(|method| method.name.clone()).collect(),
            helpers: Mutex::default(),
            program,
            hierarchy: &program.hierarchy,
            strategy,
            convention: strategy.convention(),
            optimisations: if strategy.uses_threads() { Optimisations::empty() } else { strategy.optimisations() },
            positions: call_graph(program),
            subclasses: program.concrete_subclasses(),
        }
    }

    pub fn uses(&self, optimisation: Optimisations) -> bool {
        self.optimisations.contains(optimisation)
    }

    /// Whether an entry and a resume share one method with the source's name, which is what a debugger needs.
    pub fn merges_code(&self) -> bool {
        !self.uses(Optimisations::SPLIT_RESUME)
    }

    /// Whether threads get the code to lead.
    pub fn leads(&self) -> bool {
        self.convention == Convention::Fused && self.uses(Optimisations::LEAD) && !self.merges_code()
    }

    /// Asks for a helper to be generated.
    pub fn require(&self, helper: Helper) {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner).insert(helper);
    }

    pub fn helpers(&self) -> Vec<Helper> {
        self.helpers.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    /// Whether a plain call may look at its caller, as a logger does.
    pub fn may_look_at_caller(&self, member: &Member) -> bool {
        self.callers.may_look(self.hierarchy, member)
    }

    /// Whether an interruptible method, or an override of it, may need its caller's frame to be right below its own.
    pub fn asks_for_caller(&self, method: &Method) -> bool {
        self.asking_for_caller.contains(&method.name)
    }

    /// Whether a field descriptor names a class that `host` may have to do without at run time.
    pub fn may_be_absent(&self, host: &ClassRef, value: &str) -> bool {
        let class = descriptor::element_class(descriptor::class_name(value))
            .filter(|class| value.ends_with(';') && !is_in_base_module(class));
        class.is_some_and(|class| {
            !self.hierarchy.class(class).is_ok_and(|class| self.hierarchy.loads_with(&class, &[host]))
        })
    }

    pub fn is_throwable(&self, class: &str) -> bool {
        // This spares reading most of the JDK's classes.
        let may_be =
            !class.starts_with("java/") || ["Exception", "Error", "Throwable"].iter().any(|end| class.ends_with(end));
        may_be
            && self.hierarchy.class(class).is_ok_and(|class| self.hierarchy.is_subtype(&class, "java/lang/Throwable"))
    }

    /// The interruptible method that `op` in `body` calls, if it is a call that can suspend. A part counts as its method.
    pub fn interruptible_callee(&self, body: &Body, op: &Op) -> Option<MethodRef> {
        let Insn::Invoke(_, member) = &op.insn else { return None };
        if let Some(part) = called_part(body, op) {
            return Some(part.method.clone());
        }
        let Ok(Call::Interruptible(resolved)) = self.program.call(member) else { return None };
        (!is_plain_call(body, op)).then_some(resolved)
    }

    /// Whether `op`, in code of `class`, leads to an interruptible method that the receiver's class selects.
    pub fn has_unbound_callee(&self, class: &ClassRef, body: &Body, op: &Op) -> bool {
        let (Insn::Invoke(kind, member), Some(resolved)) = (&op.insn, self.interruptible_callee(body, op)) else {
            return false;
        };
        let is_unbound = || self.hierarchy.bound_target(class, *kind, member, &resolved).is_none();
        called_part(body, op).map_or_else(is_unbound, |part| part.depends_on_class)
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
            && !self.asks_for_caller(method)
            && self.position(method).is_some_and(|position| {
                self.strategy.trampolines(method, position.recursive || is_in_long_chain(position))
            })
    }

    /// The input's classes that `host` can test an object of the type `class` for, if there are at most so many.
    /// A test loads its class.
    pub fn testable_subclasses(&self, host: &ClassRef, class: &ClassRef, most: usize) -> Vec<&ClassRef> {
        let few = self.subclasses.get(class).filter(|all| all.len() <= most);
        let loads = |subclass: &&ClassRef| *subclass == class || self.hierarchy.loads_with(subclass, &[host, class]);
        few.into_iter().flatten().filter(loads).collect()
    }

    /// A class of this type that can have objects, if one is known.
    pub fn stand_in(&self, class: &str) -> Option<Text> {
        let class = self.hierarchy.class(class).ok()?;
        let loads = |subclass: &&ClassRef| self.hierarchy.loads_with(subclass, &[&class]);
        let subclass = || self.subclasses.get(&class)?.iter().find(loads);
        Some(&class).filter(|class| is_concrete(class)).or_else(subclass).map(|found| found.name.clone())
    }

    /// The origins of the values in `body`, before the instructions that are `wanted`.
    pub fn origins(
        &self,
        method: &Method,
        body: &Body,
        wanted: impl Fn(usize) -> bool,
    ) -> Result<Vec<(usize, Slots<Origin>)>, FlowError> {
        origins(method, body, &|field| self.stability(field))?.states(wanted)
    }

    fn stability(&self, field: &Member) -> Stability {
        // Compilers set these before any of the object's own code runs.
        let is_capture = ["this$", "val$", "$outer"].iter().any(|prefix| field.name.starts_with(prefix))
            || is_lambda_class(&field.owner);
        match self.hierarchy.resolve_field(field).map(|(_, field)| field.access) {
            Some(access) if is_capture && access.contains(FieldAccessFlags::FINAL | FieldAccessFlags::SYNTHETIC) => {
                Stability::Captured
            }
            Some(access) if access.contains(FieldAccessFlags::FINAL) => Stability::Final,
            _ => Stability::Mutable,
        }
    }

    fn has_modifiers(&self, field: &Member, modifiers: FieldAccessFlags) -> bool {
        self.hierarchy.resolve_field(field).is_some_and(|(_, field)| field.access.contains(modifiers))
    }

    /// Whether code in `host` can read a field at any time, and gets the same. An object's final field can be set again.
    pub fn is_constant(&self, host: &ClassRef, field: &Member) -> bool {
        self.has_modifiers(field, FieldAccessFlags::STATIC | FieldAccessFlags::FINAL)
            && self.hierarchy.resolve_field(field).is_some_and(|(class, _)| !may_initialise(self, host, &class))
    }

    /// Makes code that stands for the source's ready to be encoded as `method` of `class`.
    pub fn finish(&self, class: &ClassRef, method: Method, mut body: Body) -> Result<NewMethod, FlowError> {
        tidy(&mut body);
        body.max_locals = body.max_locals.max(method.argument_slots());
        restore_source_in_exceptions(self, class, &method, &mut body)?;
        let body = recompute_frames(&class.name, &method, body, self.hierarchy)?;
        Ok(NewMethod { method, body: Some(body) })
    }

    /// The same for code that no exception of the source passes through.
    pub fn finish_plumbing(&self, class: &ClassRef, method: Method, body: Body) -> Result<NewMethod, FlowError> {
        finish(self.hierarchy, &class.name, method, body)
    }
}

/// Whether resuming a method through its callers may take much longer than through the trampoline. The last few
/// methods of a chain are left out, since short chains share them.
fn is_in_long_chain(position: Position) -> bool {
    const LONG_CHAIN: usize = 20;
    const SHARED_END: usize = 3;
    position.depth + position.height >= LONG_CHAIN && position.height >= SHARED_END
}

/// Whether a call gives the class of its caller's caller.
pub(crate) fn is_caller_query(member: &Member) -> bool {
    member.owner == "java/lang/StackWalker" && member.name == "getCallerClass"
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

/// For a fault in code that tickweave has made for `class`.
pub(crate) fn unweavable(class: &classfile::Class, error: impl std::fmt::Display) -> Diagnostic {
    let cure = "split the class into smaller ones or add any missing class with --classpath; if neither applies, report this as a bug";
    Diagnostic::in_class(class, format!("it cannot be rewritten: {error}"), cure)
}
