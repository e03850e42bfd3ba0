//! The whole-program view: which methods can yield, and whether the program keeps the rules.

mod check;
mod interrupts;
mod roles;
mod stale;
mod yields;

use std::sync::Arc;

use classfile::{Body, Class, Insn, InvokeKind, Member, MethodAccessFlags, Text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::check::{THREADS, Target};
use crate::{ClassRef, Gap, Hierarchy, Lambda, MethodRef, Source, Tags};

/// The interface of a serial thread's code.
pub const RUNNABLE: &str = "org/serialthreads/context/IRunnable";

/// What calling a method means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It runs to its end.
    Plain,
    /// The call is one yield.
    Interrupt,
    /// It may yield. So it is with an interrupt that has an override which is none: the receiver's class decides.
    Interruptible,
}

/// What a call instruction does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Call {
    /// An ordinary call.
    Plain,
    /// One yield, in place of this method.
    Interrupt(MethodRef),
    /// A call that resolves to this interruptible method.
    Interruptible(MethodRef),
}

/// The input classes, with a role for every method.
pub struct Program<'a> {
    /// Everything that the input can see.
    pub hierarchy: Hierarchy<'a>,
    /// The input classes that may have to do with serial threads, sorted by name.
    pub classes: Vec<ClassRef>,
    bodies: FxHashMap<MethodRef, classfile::Result<Arc<Body>>>,
    /// The input's methods that are not plain.
    roles: FxHashMap<MethodRef, Role>,
    /// For a method that is interruptible without saying so, the method that makes it so.
    reasons: FxHashMap<MethodRef, MethodRef>,
    /// The input's methods whose body is one yield, whatever their role.
    interrupts: FxHashSet<MethodRef>,
    never_yielding: FxHashSet<MethodRef>,
    infer: bool,
}

impl<'a> Program<'a> {
    /// Analyses the named input classes. With `infer`, whatever calls an interruptible method is interruptible too.
    pub fn new(hierarchy: Hierarchy<'a>, names: &[Text], infer: bool) -> Result<Self, Vec<Gap>> {
        let loaded: Vec<_> = names.par_iter().map(|name| hierarchy.class(name)).collect();
        let gaps: Vec<_> = loaded.iter().filter_map(|class| class.clone().err()).collect();
        if !gaps.is_empty() {
            return Err(gaps);
        }
        Ok(Self::analyse(hierarchy, loaded.into_iter().flatten().collect(), infer))
    }

    /// The program in which `changed` replaces or adds input classes.
    pub fn with_classes(&self, changed: Vec<Class>) -> Self {
        let names: FxHashSet<_> =
            changed.iter().chain(self.classes.iter().map(|class| &***class)).map(|class| class.name.clone()).collect();
        let hierarchy = self.hierarchy.with_classes(changed);
        let classes = names.iter().filter_map(|name| hierarchy.class(name).ok()).collect();
        Self::analyse(hierarchy, classes, self.infer)
    }

    fn analyse(hierarchy: Hierarchy<'a>, mut classes: Vec<ClassRef>, infer: bool) -> Self {
        classes.retain(|class| class.is_input());
        classes.sort_by(|a, b| a.name.cmp(&b.name));
        let decode = |method: MethodRef| Some((method.clone(), method.class.body(&method).transpose()?.map(Arc::new)));
        let bodies = classes.par_iter().flat_map_iter(|class| class.declared_methods().filter_map(decode)).collect();
        let (roles, reasons, interrupts, never_yielding) = Default::default();
        let mut program = Self { hierarchy, classes, bodies, roles, reasons, interrupts, never_yielding, infer };
        program.find_interrupts();
        program.assign_roles();
        program.never_yielding = program.find_never_yielding();
        program
    }

    /// Every method of [`Program::classes`], in order.
    pub fn methods(&self) -> impl Iterator<Item = MethodRef> {
        self.classes.iter().flat_map(ClassRef::declared_methods)
    }

    /// The code of an input method, if it has some that can be read.
    pub fn body(&self, method: &MethodRef) -> Option<&Arc<Body>> {
        self.bodies.get(method)?.as_ref().ok()
    }

    fn insns(&self, method: &MethodRef) -> impl DoubleEndedIterator<Item = &Insn> + use<'_, 'a> {
        self.body(method).into_iter().flat_map(|body| &body.code).map(|op| &op.insn)
    }

    /// What calling `method` means.
    pub fn role(&self, method: &MethodRef) -> Role {
        let says_so = |method: &MethodRef| method.tags().intersects(Tags::INTERRUPTIBLE | Tags::HAS_ENTRY);
        match method.class.loaded.source {
            Source::Platform => Role::Plain,
            Source::Input if let Some(role) = self.roles.get(method) => *role,
            _ if method.tags().contains(Tags::HAS_ENTRY) => Role::Interruptible,
            _ if method.tags().contains(Tags::INTERRUPT) => Role::Interrupt,
            _ if says_so(method) => Role::Interruptible,
            Source::Input => Role::Plain,
            _ if method.class.stamp.is_none() && self.hierarchy.overridden(method).iter().any(says_so) => {
                Role::Interruptible
            }
            _ => Role::Plain,
        }
    }

    /// Whether the body of `method` stands for one yield.
    pub fn is_interrupt(&self, method: &MethodRef) -> bool {
        method.tags().contains(Tags::INTERRUPT) || self.interrupts.contains(method)
    }

    fn resolve(&self, member: &Member) -> Result<Option<MethodRef>, Gap> {
        // The usual case needs no JDK at hand.
        if member.owner.starts_with("java/") || member.name.starts_with('<') {
            return Ok(None);
        }
        self.hierarchy.resolve_method(member)
    }

    /// What a call of `member` does.
    pub fn call(&self, member: &Member) -> Result<Call, Gap> {
        Ok(self.resolve(member)?.map_or(Call::Plain, |method| match self.role(&method) {
            Role::Plain => Call::Plain,
            Role::Interrupt => Call::Interrupt(method),
            Role::Interruptible => Call::Interruptible(method),
        }))
    }

    /// Whether this call in `caller` is one step of a runnable.
    pub fn is_step(&self, caller: &MethodRef, kind: InvokeKind, member: &Member) -> bool {
        caller.tags().contains(Tags::EXECUTOR)
            && matches!(kind, InvokeKind::Virtual | InvokeKind::Interface)
            && (member.name == "run" && member.descriptor == "()V")
            && self.hierarchy.class(&member.owner).is_ok_and(|owner| self.is_runnable(&owner))
    }

    /// Whether a class is an `IRunnable`.
    pub fn is_runnable(&self, class: &ClassRef) -> bool {
        self.hierarchy.is_subtype(class, RUNNABLE)
    }

    /// The interface methods that a lambda implements.
    fn implemented_by(&self, lambda: &Lambda) -> Result<Vec<MethodRef>, Gap> {
        let mut methods = Vec::new();
        for name in lambda.interfaces.iter().filter(|name| !name.starts_with("java/")) {
            let interface = self.hierarchy.class(name)?;
            for class in self.hierarchy.ancestors(&interface).all().chain([&interface]) {
                methods.extend(
                    lambda.descriptors.iter().filter_map(|descriptor| class.declared(&lambda.name, descriptor)),
                );
            }
        }
        Ok(methods)
    }

    /// Whether a lambda implements an interruptible method.
    pub fn is_interruptible_lambda(&self, lambda: &Lambda) -> bool {
        self.implemented_by(lambda)
            .is_ok_and(|methods| methods.iter().any(|method| self.role(method) == Role::Interruptible))
    }

    /// Whether a lambda needs a class of its own, because the JVM's would have no entry or no thread.
    pub fn needs_class(&self, lambda: &Lambda) -> bool {
        let is_runnable = |name: &Text| {
            !name.starts_with("java/") && self.hierarchy.class(name).is_ok_and(|class| self.is_runnable(&class))
        };
        self.is_interruptible_lambda(lambda) || lambda.interfaces.iter().any(is_runnable)
    }

    /// Each interface method that `class` is the first to inherit, with the method of another type that implements it.
    pub(crate) fn inherited_implementations(&self, class: &ClassRef) -> Vec<(MethodRef, MethodRef)> {
        let ancestors = self.hierarchy.ancestors(class);
        let Some(superclass) = ancestors.superclasses.first().filter(|_| !class.is_interface()) else {
            return Vec::new();
        };
        let new =
            ancestors.interfaces.iter().filter(|interface| !self.hierarchy.is_subtype(superclass, &interface.name));
        let pair = |declared: MethodRef| {
            let selected = self.hierarchy.select(class, &declared)?;
            (selected.class != *class && !self.hierarchy.is_subtype(&selected.class, &declared.class.name))
                .then_some((declared, selected))
        };
        new.flat_map(ClassRef::declared_methods).filter(MethodRef::is_virtual).filter_map(pair).collect()
    }

    /// The methods that are not interruptible, yet stand in for an interruptible one in `class`.
    pub fn adapted_methods(&self, class: &ClassRef) -> Vec<MethodRef> {
        let own = class.declared_methods().flat_map(|method| {
            self.hierarchy
                .overridden(&method)
                .iter()
                .map(|declared| (declared.clone(), method.clone()))
                .collect::<Vec<_>>()
        });
        let mut adapted = Vec::new();
        for (declared, method) in own.chain(self.inherited_implementations(class)) {
            let mismatch = self.role(&declared) == Role::Interruptible && self.role(&method) != Role::Interruptible;
            if mismatch && !adapted.contains(&method) {
                adapted.push(method);
            }
        }
        adapted
    }

    /// Whether anything in `class` has to change.
    pub fn needs_rewriting(&self, class: &ClassRef) -> bool {
        let changes = |method: MethodRef| {
            self.role(&method) == Role::Interruptible
                || method.tags().contains(Tags::INTERRUPT)
                || self.insns(&method).any(|insn| match insn {
                    Insn::Invoke(kind, member) => self.is_step(&method, *kind, member),
                    Insn::InvokeDynamic(site) => Lambda::at(site).is_some_and(|lambda| self.needs_class(&lambda)),
                    _ => false,
                })
        };
        self.is_runnable(class) || class.declared_methods().any(changes) || !self.adapted_methods(class).is_empty()
    }

    /// Whether `method` is an interruptible input method that cannot reach a yield.
    pub fn never_yields(&self, method: &MethodRef) -> bool {
        self.never_yielding.contains(method)
    }

    /// Whether a call from `caller` can suspend the thread.
    pub fn can_yield(&self, caller: &ClassRef, kind: InvokeKind, member: &Member) -> bool {
        match self.call(member) {
            Ok(Call::Plain) | Err(_) => false,
            Ok(Call::Interrupt(_)) => true,
            Ok(Call::Interruptible(resolved)) => !self
                .hierarchy
                .bound_target(caller, kind, member, &resolved)
                .is_some_and(|target| self.never_yields(&target)),
        }
    }

    /// For each type, the input classes with objects of their own that are, extend or implement it.
    pub fn concrete_subclasses(&self) -> FxHashMap<ClassRef, Vec<ClassRef>> {
        let mut subclasses = FxHashMap::<_, Vec<_>>::default();
        for class in self.classes.iter().filter(|class| is_concrete(class)) {
            for ancestor in self.hierarchy.ancestors(class).all().chain([class]) {
                subclasses.entry(ancestor.clone()).or_default().push(class.clone());
            }
        }
        subclasses
    }
}

/// Whether a class can have objects of its own.
pub fn is_concrete(class: &ClassRef) -> bool {
    !class.is_interface() && class.access.bits() & MethodAccessFlags::ABSTRACT.bits() == 0
}
