//! The rules that a program must keep to be rewritten.

use classfile::{
    Constant, Handle, Insn, InvokeKind, Member, MethodAccessFlags as Flags, NEWEST_VERSION, ReferenceKind, descriptor,
};
use rayon::prelude::*;

use super::{Call, Program, Role};
use crate::{ClassRef, Diagnostic, Lambda, MethodRef, Source, Tags, diagnostic::qualified, holds_monitor};

/// The JVM allows 255, and a convention adds up to two.
const MAX_ARGUMENT_SLOTS: u16 = 253;
/// A longer chain of reasons is shown by its ends.
const MAX_CHAIN: usize = 12;

/// The name of the convention in which serial threads are Java threads, so that plain code can yield too.
pub const THREADS: &str = "threads";

/// What a library has to have been rewritten for.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    /// The version of the Java runtime.
    pub runtime_version: u32,
    /// The name of the calling convention.
    pub convention: &'a str,
}

impl Target<'_> {
    /// Why the interruptible methods of `class` cannot be used, and the cure.
    pub fn clash(&self, class: &ClassRef) -> Option<(String, String)> {
        let name = class.name.dotted();
        let (cause, cure) = match (&class.stamp, class.loaded.source) {
            (Some(stamp), _) if stamp.runtime_version != self.runtime_version => (
                format!(
                    "{name} was rewritten for runtime version {}, not {}",
                    stamp.runtime_version, self.runtime_version
                ),
                "rewrite it again from its original classes with this version of tickweave".into(),
            ),
            (Some(stamp), _) if stamp.convention != self.convention => (
                format!(
                    "{name} was rewritten with the {} convention, which clashes with {}",
                    stamp.convention, self.convention
                ),
                format!(
                    "use --strategy {}, or rewrite that class again from its original with this strategy",
                    stamp.convention
                ),
            ),
            (None, Source::Library) => (
                format!("{name} is on the class path, and has not been rewritten"),
                "rewrite that library first and put the result on --classpath, or make it a further input".into(),
            ),
            (None, Source::Excluded) => {
                (format!("{name} is excluded from rewriting"), "exclude this class as well, or neither".into())
            }
            _ => return None,
        };
        Some((cause, cure))
    }
}

struct Checker<'a> {
    program: &'a Program<'a>,
    target: Target<'a>,
    found: Vec<Diagnostic>,
}

impl Program<'_> {
    /// Every breach of the rules.
    pub fn check(&self, target: Target<'_>) -> Vec<Diagnostic> {
        let check_class = |class| {
            let mut checker = Checker { program: self, target, found: Vec::new() };
            checker.class(class);
            checker.found
        };
        self.classes.par_iter().flat_map_iter(check_class).collect()
    }
}

impl Checker<'_> {
    fn report(&mut self, method: &MethodRef, line: u16, cause: impl std::fmt::Display, cure: impl Into<String>) {
        self.found.push(Diagnostic::in_method(method, line, cause, cure));
    }

    /// How `method` leads to a yield, if it does not say so itself.
    fn chain(&self, method: &MethodRef) -> String {
        let mut names: Vec<_> = self.program.reasons(method).map(MethodRef::to_string).collect();
        if names.len() > MAX_CHAIN {
            let hidden = MAX_CHAIN / 2..names.len() - MAX_CHAIN / 2;
            names.splice(hidden.clone(), [format!("({} more)", hidden.len())]);
        }
        if names.is_empty() { String::new() } else { format!(" (through {})", names.join(" -> ")) }
    }

    fn class(&mut self, class: &ClassRef) {
        let program = self.program;
        let changes = program.needs_rewriting(class);
        let mut report = |cause: String, cure: String| self.found.push(Diagnostic::in_class(class, cause, cure));
        if changes && class.version > NEWEST_VERSION {
            let cause =
                format!("its class file version is {}, and the newest known is {NEWEST_VERSION}", class.version);
            report(cause, format!("compile it with --release {} or lower", NEWEST_VERSION - 44));
        }
        let ancestors = program.hierarchy.ancestors(class);
        let inherits_roles = |class: &ClassRef| {
            class.declared_methods().any(|method| method.is_virtual() && program.role(&method) == Role::Interruptible)
        };
        if let Some(gap) = &ancestors.gap
            && (program.is_runnable(class) || inherits_roles(class) || gap.is_past_limit())
        {
            report(format!("{gap}, and is needed to check what this class overrides"), gap.cure().into());
        }
        let libraries =
            ancestors.all().filter(|ancestor| !ancestor.is_input() && ancestor.loaded.source != Source::Platform);
        if let Some((cause, cure)) =
            libraries.filter(|ancestor| inherits_roles(ancestor)).find_map(|ancestor| self.target.clash(ancestor))
        {
            report(format!("its supertype {cause}"), cure);
        }
        for (declared, method) in program.inherited_implementations(class) {
            if program.role(&declared) == Role::Interrupt && program.role(&method) != Role::Interrupt {
                let cause = format!(
                    "it implements the @Interrupt method {declared} with the inherited {method}, which is none"
                );
                report(cause, format!("override {} in this class, with @Interrupt", method.name));
            }
            if program.role(&method) != Role::Plain && program.role(&declared) == Role::Plain {
                let cause =
                    format!("it implements the plain method {declared} with the inherited {method}, which yields");
                report(cause, format!("annotate {declared} with @Interruptible"));
            }
        }
        for method in class.declared_methods() {
            self.declaration(&method);
            match program.bodies.get(&method) {
                // The body of an interrupt never runs on a serial thread.
                Some(Ok(_)) if !program.is_interrupt(&method) => self.code(&method),
                Some(Err(error))
                    if changes
                        || class
                            .pool
                            .methods()
                            .any(|member| program.call(&member).is_ok_and(|call| call != Call::Plain)) =>
                {
                    self.report(&method, 0, error, error.cure());
                }
                _ => {}
            }
        }
    }

    fn declaration(&mut self, method: &MethodRef) {
        let role = self.program.role(method);
        if let Some((cause, cure)) = self.program.unclear_override(method) {
            return self.report(method, 0, cause, cure);
        }
        if role == Role::Plain {
            return;
        }
        if method.tags().contains(Tags::INTERRUPT | Tags::INTERRUPTIBLE) {
            let cure = "keep @Interrupt if a call is one yield, or @Interruptible if its body is to run";
            self.report(method, 0, "it has both @Interrupt and @Interruptible", cure);
        }
        if self.program.is_interrupt(method) && descriptor::result(&method.descriptor) != "V" {
            let cure = "make it void, and return the value from an @Interruptible method that calls it";
            self.report(method, 0, "an @Interrupt method cannot return a value, because its body never runs", cure);
        }
        if role == Role::Interruptible && method.is(Flags::NATIVE) || method.is_initializer() {
            let cause = "a native method or an initialiser cannot be interruptible";
            self.report(method, 0, cause, "remove @Interruptible, and yield in a method that calls it");
        }
        if role == Role::Interruptible && method.argument_slots() > MAX_ARGUMENT_SLOTS {
            let cause = format!(
                "its parameters take more than the {MAX_ARGUMENT_SLOTS} slots that an interruptible method may have"
            );
            self.report(method, 0, cause, "pass some of them in an object");
        }
        for overridden in self.program.hierarchy.overridden(method) {
            let cure = match self.program.role(overridden) {
                Role::Plain if overridden.class.is_input() => {
                    format!("annotate {overridden} with @Interruptible")
                }
                Role::Plain => "move the code that yields into a method that overrides nothing plain".into(),
                _ => continue,
            };
            let cause = format!(
                "it can yield{}, but overrides the plain method {overridden}, whose callers do not expect that",
                self.chain(method)
            );
            return self.report(method, 0, cause, cure);
        }
    }

    fn code(&mut self, method: &MethodRef) {
        let Some(body) = self.program.body(method) else { return };
        let interruptible = self.program.role(method) == Role::Interruptible;
        let locked = match interruptible.then(|| holds_monitor(body)).transpose() {
            Ok(locked) => locked.unwrap_or_default(),
            Err(error) => return self.found.push(Diagnostic::unanalysable(method, &error)),
        };
        for (index, op) in body.code.iter().enumerate() {
            match &op.insn {
                Insn::Invoke(kind, member) if self.program.is_step(method, *kind, member) => {}
                Insn::Invoke(kind, member) if interruptible => {
                    self.interruptible_call(method, op.line, *kind, member, locked[index])
                }
                _ if self.target.convention == THREADS => {}
                Insn::Invoke(_, member) => self.plain_call(method, op.line, member),
                Insn::InvokeDynamic(site) => match Lambda::at(site) {
                    Some(lambda) => self.lambda(method, op.line, &lambda),
                    None => site.arguments.iter().for_each(|argument| self.constant(method, op.line, argument)),
                },
                Insn::Const(constant) => self.constant(method, op.line, constant),
                _ => {}
            }
        }
    }

    /// Checks that it is known what `member` does, and that it can be called.
    fn callee(&mut self, method: &MethodRef, line: u16, member: &Member) {
        let callee = qualified(&member.owner, &member.name);
        match self.program.call(member) {
            Err(gap) => {
                self.report(method, line, format!("{gap}, so it is unknown whether {callee} can yield"), gap.cure())
            }
            Ok(Call::Interruptible(resolved)) if let Some((cause, cure)) = self.target.clash(&resolved.class) => {
                self.report(method, line, format!("it calls {callee}, but {cause}"), cure);
            }
            Ok(Call::Interruptible(resolved))
                if resolved.class.loaded.source == Source::Runtime && resolved.name != "run" =>
            {
                let cure = "call it on the class that implements it, or on an interface of your own that declares it";
                self.report(
                    method,
                    line,
                    format!("it calls {callee}, which only SerialThread.runToEnd can call"),
                    cure,
                );
            }
            Ok(_) => {}
        }
    }

    fn interruptible_call(&mut self, method: &MethodRef, line: u16, kind: InvokeKind, member: &Member, in_block: bool) {
        self.callee(method, line, member);
        if (in_block || method.is(Flags::SYNCHRONIZED)) && self.program.can_yield(&method.class, kind, member) {
            let place = if in_block { "inside a synchronized block" } else { "in a synchronized method" };
            let cause = format!("it calls {}, which can yield, {place}", qualified(&member.owner, &member.name));
            self.report(
                method,
                line,
                cause,
                "release the monitor before the call; serial threads need no lock against each other",
            );
        }
    }

    fn plain_call(&mut self, method: &MethodRef, line: u16, member: &Member) {
        let Ok(Call::Interrupt(callee) | Call::Interruptible(callee)) = self.program.call(member) else { return };
        let (what, cure) = match (method.name.as_str(), self.program.plain_anchor(method)) {
            ("<init>", _) => ("a constructor cannot".into(), "make the call from an @Interruptible method, after construction".into()),
            ("<clinit>", _) => ("a static initialiser cannot".into(), "make the call from an @Interruptible method instead".into()),
            (_, Some(anchor)) if anchor.class.is_input() => {
                (format!("overrides the plain method {anchor}"), format!("annotate {anchor} and this method with @Interruptible"))
            }
            (_, Some(anchor)) => (
                format!("overrides the plain method {anchor}"),
                "move the call into an @Interruptible method, or leave this class out with --exclude".into(),
            ),
            _ if callee.name == "run" && self.program.is_runnable(&callee.class) => (
                "is not interruptible".into(),
                "annotate it with @Executor to step the runnable or @Interruptible to call it, or leave this class out with --exclude".into(),
            ),
            _ => ("is not interruptible".into(), "annotate it with @Interruptible, or leave this class out with --exclude".into()),
        };
        self.report(
            method,
            line,
            format!("it calls {callee}, which can yield{}, but {what}", self.chain(&callee)),
            cure,
        );
    }

    fn lambda(&mut self, method: &MethodRef, line: u16, lambda: &Lambda) {
        let target = &lambda.target.member;
        if let Some((cause, cure)) = self.program.unclear_lambda(lambda) {
            return self.report(method, line, cause, cure);
        }
        if self.program.is_interruptible_lambda(lambda) {
            return self.callee(method, line, target);
        }
        let Ok(Call::Interrupt(target) | Call::Interruptible(target)) = self.program.call(target) else { return };
        let declared = qualified(&lambda.interfaces[0], &lambda.name);
        let is_interrupt = |method: &MethodRef| self.program.role(method) == Role::Interrupt;
        match self.program.implemented_by(lambda) {
            Err(gap) => self.report(
                method,
                line,
                format!("{gap}, so it is unknown whether {declared} is interruptible"),
                gap.cure(),
            ),
            // Like the body of any interrupt, this lambda never runs.
            Ok(methods) if methods.iter().any(is_interrupt) => {}
            Ok(_) => {
                let cure = "use a functional interface whose method has @Interruptible, or leave this class out with --exclude";
                let why = format!("can yield{}, but stands for the plain method {declared}", self.chain(&target));
                if target.is_generated() && target.class == method.class {
                    self.report(&target, 0, format!("this lambda {why}"), cure);
                } else {
                    self.report(method, line, format!("the reference to {target} {why}"), cure);
                }
            }
        }
    }

    fn constant(&mut self, method: &MethodRef, line: u16, constant: &Constant) {
        if let Constant::Handle(Handle { kind, member }) = constant
            && kind.kind() >= ReferenceKind::InvokeVirtual.kind()
            && let Ok(Call::Interrupt(target) | Call::Interruptible(target)) = self.program.call(member)
        {
            self.report(
                method,
                line,
                format!("it makes a method handle for {target}, which can yield"),
                "call the method directly",
            );
        }
    }
}
