//! One class, from its woven methods to its class file and those that accompany it.

use std::sync::Arc;

use analyzer::{ClassRef, Diagnostic, MethodRef, Role, Stamp, is_concrete};
use classfile::{Body, Class, Insn, MethodAccessFlags as Flags, Text};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    RUNTIME_VERSION,
    context::{Context, NewMethod, unweavable},
    generate::{
        Builder, executor, resumer, runnable,
        thread::{self, ThreadLayout},
        typed,
    },
    lead::{LeadCopy, LeadForm, executor::lead_loop},
    method::{Weaver, Woven},
    originals::{Executors, edit_originals},
    parts::Partial,
    report::Treatment,
    runtime::REWRITTEN_MARKER,
    split::Part,
    steps::closed_code,
};

/// A class whose methods are woven, and that still lacks the helpers that other classes ask of it.
pub(crate) struct Draft<'a> {
    context: &'a Context<'a>,
    original: &'a ClassRef,
    builder: Builder<'a>,
    companions: Vec<Result<Class, String>>,
    sources: IndexSet<ClassRef>,
    boxed: IndexSet<Text>,
    /// The indexes of the interruptible methods, ascending.
    interruptible: Vec<usize>,
    executors: Vec<(MethodRef, Body)>,
    /// Those that its methods call, in any class, and that have yet to be woven.
    pub parts: Vec<Arc<Part>>,
    /// Those of its methods, which have yet to be added.
    pub leads: Vec<LeadForm>,
    /// Present until its thread class is made.
    pub thread: Option<(ThreadLayout, Option<LeadCopy>)>,
    pub reports: Vec<Partial>,
    pub warnings: Vec<Diagnostic>,
}

impl<'a> Draft<'a> {
    pub fn new(weaver: &Weaver<'a>, class: &'a ClassRef) -> Result<Self, Vec<Diagnostic>> {
        let context = weaver.context;
        let program = context.program;
        let builder = Builder::editing(context.hierarchy, class);
        let mut draft = Self {
            context,
            original: class,
            builder,
            companions: Vec::new(),
            sources: IndexSet::new(),
            boxed: IndexSet::new(),
            interruptible: Vec::new(),
            executors: Vec::new(),
            parts: Vec::new(),
            leads: Vec::new(),
            thread: None,
            reports: Vec::new(),
            warnings: Vec::new(),
        };
        let mut errors = Vec::new();
        let Executors { stepped, methods } = edit_originals(context, &mut draft.builder, class);
        draft.executors = methods;

        let methods: Vec<_> =
            class.declared_methods().filter(|method| program.role(method) == Role::Interruptible).collect();
        draft.interruptible = methods.iter().map(|method| method.index).collect();
        if !context.strategy.uses_threads() {
            errors = draft.weave(weaver, &methods);
        } else if program.is_runnable(class) {
            runnable::link_thread(context, &mut draft.builder, class, false);
        }
        stepped
            .iter()
            .for_each(|owner| executor::add_stepper(context, &mut draft.builder, class, owner, &mut draft.sources));
        draft.builder.method(
            Flags::PRIVATE | Flags::STATIC,
            REWRITTEN_MARKER,
            "()V",
            Body::of(0, [Insn::Return(None)]),
        );
        if errors.is_empty() { Ok(draft) } else { Err(errors) }
    }

    /// Adds the state machines of the class's thread and of its interruptible `methods`, and gives the errors.
    fn weave(&mut self, weaver: &Weaver<'_>, methods: &[MethodRef]) -> Vec<Diagnostic> {
        let (context, program, class) = (self.context, self.context.program, self.original);
        let mut errors = Vec::new();
        // First, because a debugger may set a breakpoint only in the first method that has its line.
        if program.is_runnable(class) {
            errors.extend(self.make_runnable(weaver).err());
        }
        let woven: Vec<_> = methods.par_iter().map(|method| weaver.method(method)).collect();
        for (method, woven) in methods.iter().zip(woven) {
            let Ok(woven) = woven.map_err(|error| errors.push(error)) else { continue };
            if woven.treatment == Treatment::Trampolined {
                self.companions.push(resumer::generate_resumer(context, method));
            }
            // The thread's report stands for a runnable's own run().
            let is_thread = self.thread.is_some() && method.name == "run" && method.descriptor == "()V";
            if let Some(body) = program.body(method).filter(|_| weaver.explain && !is_thread) {
                self.reports.push(Partial::new(&woven, class, method, Some(Body::clone(body))));
            }
            self.add(woven);
        }
        for method in program.adapted_methods(class) {
            weaver.adapter(class, &method).map_or_else(|error| errors.push(error), |woven| self.add(woven));
        }
        self.companions.extend(typed::generate_results(context, class));
        errors
    }

    pub fn add(&mut self, woven: Woven) {
        self.parts.extend(woven.parts);
        self.leads.extend(woven.lead);
        self.warnings.extend(woven.warning);
        self.sources.extend(woven.sources);
        self.boxed.extend(woven.storage.boxed);
        woven.methods.into_iter().for_each(|method| self.builder.add(method));
    }

    fn make_runnable(&mut self, weaver: &Weaver<'_>) -> Result<(), Diagnostic> {
        let (context, class) = (weaver.context, self.original);
        let run = context.hierarchy.resolve_method(&class.member("run", "()V")).ok().flatten();
        let run = run.filter(|run| is_concrete(class) && !run.is_static());
        runnable::link_thread(context, &mut self.builder, class, run.is_some());
        let Some(run) = run else { return Ok(()) };
        let mut woven = weaver.thread(class, &run)?;
        let closed = closed_code(context, class, &run);
        let layout = ThreadLayout {
            fields: woven.storage.fields.clone(),
            counters: woven.counters.clone(),
            may_step: closed.is_none(),
        };
        self.thread = Some((layout, woven.lead.take().and_then(|lead| lead.copy)));
        self.sources.extend(closed.into_iter().flatten());
        let before = context.program.body(&run).filter(|_| run.class == *class);
        self.reports
            .extend(weaver.explain.then(|| Partial::new(&woven, class, &run, before.map(|body| Body::clone(body)))));
        self.add(woven);
        Ok(())
    }

    /// Makes the thread class, if there is one. With a `rank`, it can lead.
    pub fn finish_thread(&mut self, rank: Option<usize>) {
        let Some((layout, lead)) = self.thread.take() else { return };
        self.companions.push(thread::generate_thread(self.context, self.original, &layout, rank));
        if let Some(lead) = lead.filter(|_| rank.is_some()) {
            self.builder.add(lead.method);
        }
    }

    /// Lets its `@Executor` methods hand over to a leader.
    pub fn lead_executors(&mut self) {
        for (method, body) in &self.executors {
            let Some(led) = lead_loop(self.context, method, body) else { continue };
            self.builder.replace(method.index, led.handing_over);
            self.builder.add(led.copy);
            self.companions.push(led.class);
        }
    }

    pub fn original(&self) -> &ClassRef {
        self.original
    }

    pub fn add_helper(&mut self, helper: NewMethod, sources: impl IntoIterator<Item = ClassRef>) {
        self.sources.extend(sources);
        self.builder.add(helper);
    }

    /// The class files, by class name.
    pub fn encode(self) -> Result<Vec<(Text, Vec<u8>)>, Diagnostic> {
        let (original, program) = (self.original, self.context.program);
        let mut class = self.builder.finish().map_err(|error| unweavable(original, error))?;
        let blank = Stamp {
            runtime_version: RUNTIME_VERSION,
            convention: self.context.strategy.convention_name().into(),
            ..Stamp::default()
        };
        let stamp = Stamp {
            origin: original.loaded.origin,
            interruptible: move_to_end(&mut class, &self.interruptible),
            calls: program.call_facts(&class),
            dependencies: program.dependencies(original, &class, self.sources.iter()),
            ..blank.clone()
        };

        let boxes = self.boxed.iter().map(|value| typed::generate_box(self.context, original, value));
        let companions = self.companions.into_iter().chain(boxes).map(|class| (class, &blank));
        let encode = |(class, stamp): (Result<Class, String>, &Stamp)| {
            let mut class = class.map_err(|error| unweavable(original, error))?;
            let mut signatures = FxHashSet::default();
            if let Some(twin) =
                class.methods.iter().find(|method| !signatures.insert((&method.name, &method.descriptor)))
            {
                let cause = format!("two of its methods would both become {}{}", twin.name, twin.descriptor);
                return Err(Diagnostic::in_class(original, cause, "rename one of them"));
            }
            stamp.apply(&mut class);
            Ok((class.name.clone(), class.encode().map_err(|error| unweavable(original, error))?))
        };
        [(Ok(class), &stamp)].into_iter().chain(companions).map(encode).collect()
    }
}

/// Puts the methods with these indexes last, where a debugger looks for a line last. Gives their new indexes.
fn move_to_end(class: &mut Class, indexes: &[usize]) -> Vec<usize> {
    let mut positions = 0..;
    let is_moved =
        |_: &mut classfile::Method| positions.next().is_some_and(|index| indexes.binary_search(&index).is_ok());
    let moved: Vec<_> = class.methods.extract_if(.., is_moved).collect();
    let first = class.methods.len();
    class.methods.extend(moved);
    (first..class.methods.len()).collect()
}
