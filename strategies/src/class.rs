//! One class, from its woven methods to its class file and those that accompany it.

use analyzer::{ClassRef, Diagnostic, MethodRef, Role, Stamp, Tags, is_concrete};
use classfile::{Body, Class, Constant, Insn, Op, Opcode, Text};
use indexmap::IndexSet;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::{
    RUNTIME_VERSION,
    context::{NewMethod, unweavable},
    generate::{Builder, executor, overrides, resumer, thread, typed},
    method::{Weaver, Woven},
    report::{MethodReport, Treatment},
    runtime::{FAULTS, WOVEN, call_static},
};

/// A class whose methods are woven, and that still lacks the helpers that other classes ask of it.
pub(crate) struct Draft<'a> {
    original: &'a ClassRef,
    builder: Builder<'a>,
    companions: Vec<Result<Class, String>>,
    sources: IndexSet<ClassRef>,
    boxed: IndexSet<Text>,
    interruptible: Vec<usize>,
    pub reports: Vec<MethodReport>,
}

/// What stays under an interruptible method's own signature.
fn refusal(method: &MethodRef, original: &Body) -> Body {
    let fault = call_static(FAULTS, "plainCall", "(Ljava/lang/String;)Ljava/lang/RuntimeException;");
    let code = [Insn::Const(Constant::String(method.to_string().into())), fault, Insn::Plain(Opcode::Throw)];
    // The parameters keep their names, for tools that read them from here. A line would attract breakpoints.
    let first =
        original.code.first().map_or(Op::from(Insn::Return(None)), |op| Op { line: 0, guard: None, ..op.clone() });
    Body { code: code.map(|insn| first.with(insn)).into(), marks: original.marks.clone(), ..Body::default() }
}

impl<'a> Draft<'a> {
    pub fn new(weaver: &Weaver<'a>, class: &'a ClassRef) -> Result<Self, Vec<Diagnostic>> {
        let context = weaver.context;
        let program = context.program;
        let builder = Builder::editing(context.hierarchy, class);
        let (companions, sources, boxed, interruptible, reports) = Default::default();
        let mut draft = Self { original: class, builder, companions, sources, boxed, interruptible, reports };
        let mut errors = Vec::new();

        // First, because a debugger may set a breakpoint only in the first method that has its line.
        if program.is_runnable(class) {
            errors.extend(draft.make_runnable(weaver).err());
        }
        let methods: Vec<_> =
            class.declared_methods().filter(|method| program.role(method) == Role::Interruptible).collect();
        let woven: Vec<_> = methods.par_iter().map(|method| weaver.method(method)).collect();
        for (method, woven) in methods.iter().zip(woven) {
            let Ok(woven) = woven.map_err(|error| errors.push(error)) else { continue };
            draft.interruptible.push(method.index);
            if woven.treatment == Treatment::Trampolined {
                draft.companions.push(resumer::generate_resumer(context, method));
            }
            if let Some(body) = program.body(method) {
                draft.builder.replace(method.index, refusal(method, body));
                draft.reports.extend(weaver.explain.then(|| woven.report(class, method, Some(Body::clone(body)))));
            }
            draft.add(woven);
        }
        for method in program.adapted_methods(class) {
            weaver.adapter(class, &method).map_or_else(|error| errors.push(error), |woven| draft.add(woven));
        }
        overrides::guard_class(context, &mut draft.builder, class);
        draft.add_steps(weaver);
        draft.companions.extend(typed::generate_results(context, class));
        draft.companions.extend(draft.boxed.iter().map(|value| typed::generate_box(context, class, value)));
        if errors.is_empty() { Ok(draft) } else { Err(errors) }
    }

    fn add(&mut self, woven: Woven) {
        self.sources.extend(woven.sources);
        self.boxed.extend(woven.storage.boxed);
        woven.methods.into_iter().for_each(|method| self.builder.add(method));
    }

    fn make_runnable(&mut self, weaver: &Weaver<'_>) -> Result<(), Diagnostic> {
        let (context, class) = (weaver.context, self.original);
        self.builder.class.interfaces.push(WOVEN.into());
        let run = context.hierarchy.resolve_method(&class.member("run", "()V")).ok().flatten();
        let Some(run) = run.filter(|run| is_concrete(class) && !run.is_static()) else { return Ok(()) };
        let woven = weaver.thread(class, &run)?;
        thread::link_thread(&mut self.builder, class);
        self.companions.push(thread::generate_thread(context, class, &woven.storage));
        self.reports.extend(weaver.explain.then(|| woven.report(class, &run, None)));
        self.add(woven);
        Ok(())
    }

    fn add_steps(&mut self, weaver: &Weaver<'_>) {
        let context = weaver.context;
        let mut owners = IndexSet::new();
        for method in self.original.declared_methods().filter(|method| method.tags().contains(Tags::EXECUTOR)) {
            let Some(mut body) = context.program.body(&method).map(|body| Body::clone(body)) else { continue };
            let stepped = executor::replace_steps(context, &method, &mut body);
            if !stepped.is_empty() && context.program.role(&method) == Role::Plain {
                self.builder.replace(method.index, body);
            }
            owners.extend(stepped);
        }
        owners.iter().for_each(|owner| executor::add_stepper(context, &mut self.builder, owner, &mut self.sources));
    }

    pub fn original(&self) -> &ClassRef {
        self.original
    }

    pub fn add_helper(&mut self, helper: NewMethod, sources: impl IntoIterator<Item = ClassRef>) {
        self.sources.extend(sources);
        self.builder.add(helper);
    }

    /// The class files, by class name.
    pub fn encode(self, convention: &str) -> Result<Vec<(Text, Vec<u8>)>, Diagnostic> {
        let original = self.original;
        let blank = Stamp { runtime_version: RUNTIME_VERSION, convention: convention.into(), ..Stamp::default() };
        let others = self.sources.iter().filter(|source| *source != original);
        let mut dependencies: Vec<_> = others.map(|source| (source.name.clone(), source.loaded.origin)).collect();
        dependencies.sort();
        let stamp =
            Stamp { origin: original.loaded.origin, interruptible: self.interruptible, dependencies, ..blank.clone() };

        let companions = self.companions.into_iter().map(|class| (class, &blank));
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
        [(self.builder.finish(), &stamp)].into_iter().chain(companions).map(encode).collect()
    }
}
