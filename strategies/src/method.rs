//! One interruptible method, from its code to the methods that replace it.

use std::{mem, sync::Arc};

use analyzer::{ClassRef, Diagnostic, FlowError, MethodRef, Role};
use classfile::{Body, Insn, InvokeKind, MAX_CODE_SIZE, Method, MethodAccessFlags as Flags, Op};
use indexmap::IndexSet;

use crate::{
    Convention, Optimisations,
    code::{THIS, YIELD, call_virtual, load_arguments, return_of},
    context::{Context, NewMethod},
    convention::Signature,
    flatten::{Budget, Flat, Flattener, Host, Shape},
    generate::{merged, resumer, thread},
    helper::Helper,
    lead::{LeadCopy, LeadForm},
    report::{CallReport, Generated, MethodReport, PointReport, Treatment},
    runtime::TRACE,
    source::{Note, add_levels, add_note, interrupt_body},
    split::Part,
    tidy::tidy,
    waits::{Counter, count_waits},
    weave::{Form, Plan, StateStore, Storage, Style, emit, emit_trace},
};

/// HotSpot does not compile a larger method.
pub const COMPILATION_LIMIT: usize = 8000;

/// The methods that replace one method.
#[derive(Default)]
pub(crate) struct Woven {
    pub methods: Vec<NewMethod>,
    pub storage: Storage,
    /// Those of a thread's waits.
    pub counters: Vec<Counter>,
    pub treatment: Treatment,
    pub sources: IndexSet<ClassRef>,
    /// Present in the fused convention.
    pub lead: Option<LeadForm>,
    /// The parts that these methods call, which have yet to be woven.
    pub parts: Vec<Arc<Part>>,
    /// Present if HotSpot will not compile one of the methods.
    pub warning: Option<Diagnostic>,
    /// The plain body, if it is wanted for a report.
    hoisted: Option<NewMethod>,
    calls: Vec<CallReport>,
    points: Vec<PointReport>,
}

impl Woven {
    fn largest(&self, class: &ClassRef) -> usize {
        let lead = self.lead.iter().flat_map(|lead| &lead.copy).map(|copy| &copy.method);
        self.methods.iter().filter(runs).chain(lead).map(|method| code_size(class, method)).max().unwrap_or(0)
    }

    pub fn report(&self, class: &ClassRef, method: &Method, before: Option<Body>) -> MethodReport {
        let describe = |new: &NewMethod| {
            Some(Generated {
                name: new.method.name.to_string(),
                size: encoded_size(class, new),
                body: new.body.clone()?,
            })
        };
        MethodReport {
            class: class.name.dotted(),
            name: method.name.to_string(),
            descriptor: method.descriptor.to_string(),
            source_file: class.source_file().map(|file| file.to_string()),
            treatment: self.treatment,
            parts: 0,
            calls: self.calls.clone(),
            points: self.points.clone(),
            before,
            after: self.methods.iter().filter(runs).chain(&self.hoisted).filter_map(describe).collect(),
        }
    }
}

/// Whether a method is not only there to tell where a thread is.
fn runs(new: &&NewMethod) -> bool {
    !new.method.descriptor.contains(TRACE)
}

/// The size of the code, with the constants of the original class.
fn encoded_size(class: &ClassRef, NewMethod { method, body }: &NewMethod) -> usize {
    let mut method = method.clone();
    match body.as_ref().map(|body| method.set_body(&class.name, &mut class.pool.clone(), body)) {
        Some(Err(classfile::Error::CodeTooLarge(size))) => size,
        _ => method.code_size().unwrap_or(0),
    }
}

/// An upper bound that is exact past HotSpot's limit.
fn code_size(class: &ClassRef, new: &NewMethod) -> usize {
    let bound = new.body.as_ref().map_or(0, Body::max_size);
    if bound <= COMPILATION_LIMIT { bound } else { encoded_size(class, new) }
}

/// The code of a method that calls its original, which cannot yield.
fn calling_original(method: &MethodRef) -> Body {
    let kind = if method.is_static() { InvokeKind::Static } else { InvokeKind::Special };
    let mut body = Body::of(method.argument_slots(), load_arguments(method));
    let scope = add_note(&mut body, Note::PlainCall, None);
    body.code.push(Op { scope, ..Insn::Invoke(kind, method.member()).into() });
    body.extend([return_of(&method.descriptor)]);
    body
}

/// The code of a method that calls its hoisted body, and then makes the yield of `hoisted`.
fn calling_hoisted(method: &MethodRef, helper: &Helper, hoisted: &Flat) -> Body {
    let mut body = Body::of(method.argument_slots(), load_arguments(method).chain([helper.call()]));
    let scope = add_levels(&mut body, hoisted.hoisted_levels.clone(), None);
    body.code.push(Op { scope, ..YIELD.into() });
    body.extend([return_of(&method.descriptor)]);
    body
}

pub(crate) struct Weaver<'a> {
    pub context: &'a Context<'a>,
    pub flattener: &'a Flattener<'a>,
    pub explain: bool,
}

/// What to weave, and where it goes.
struct Job<'a> {
    class: &'a ClassRef,
    /// Is named in errors.
    method: &'a MethodRef,
    /// That of the method, or of a part of it.
    declaration: &'a Method,
    part: Option<&'a Part>,
    store: StateStore,
}

impl Weaver<'_> {
    fn declaration(method: &Method, (name, descriptor): Signature, kept: Flags) -> Method {
        let visibility = Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE;
        Method::new(method.access & (visibility | kept) | Flags::SYNTHETIC, name, descriptor)
    }

    /// The entry and the resume of an interruptible method.
    pub fn method(&self, method: &MethodRef) -> Result<Woven, Diagnostic> {
        let context = self.context;
        let store = if context.trampolines(method) {
            StateStore::Trampoline(resumer::resumer_class(method))
        } else {
            StateStore::Frame
        };
        let job = Job { class: &method.class, method, declaration: method, part: None, store };
        if context.program.body(method).is_none() {
            let signatures = [
                context.convention.entry(&method.name, &method.descriptor),
                context.convention.resume(&method.name, &method.descriptor),
                context.convention.trace(&method.name, &method.descriptor),
            ];
            let lead = (context.convention == Convention::Fused)
                .then(|| context.convention.lead(&method.name, &method.descriptor));
            let methods = signatures.into_iter().chain(lead).map(|signature| NewMethod {
                method: Self::declaration(method, signature, Flags::ABSTRACT),
                body: None,
            });
            return Ok(Woven { methods: methods.collect(), ..Woven::default() });
        }
        if context.program.never_yields(method) {
            return Ok(Woven {
                treatment: Treatment::NeverYields,
                ..self.weave(&job, calling_original(method), false)?
            });
        }
        let flat = self.flattener.flat(method, None).map_err(|error| Diagnostic::unanalysable(method, &error))?;
        if flat.shape != Shape::YieldsLast || job.store != StateStore::Frame || context.asks_for_caller(method) {
            return self.smallest_needed(&job, &flat, |budget| self.flattener.flat_within(method, None, budget));
        }
        let helper = Helper::Body(method.clone(), None);
        let mut woven = self.weave(&job, calling_hoisted(method, &helper, &flat), false)?;
        woven.hoisted = self.explain.then(|| helper.generate(self.flattener).ok()).flatten().map(|(body, _)| body);
        context.require(helper);
        woven.treatment = Treatment::Hoisted;
        (woven.sources, woven.calls) = (flat.sources.clone(), flat.calls.clone());
        Ok(woven)
    }

    /// The entry and the resume through which a method that is not interruptible stands in for one that is.
    pub fn adapter(&self, class: &ClassRef, method: &MethodRef) -> Result<Woven, Diagnostic> {
        let kind = if class.is_interface() { InvokeKind::Interface } else { InvokeKind::Virtual };
        let body = if self.context.program.role(method) == Role::Plain {
            let call = Insn::Invoke(kind, class.member(&method.name, &method.descriptor));
            Body::of(method.argument_slots(), load_arguments(method).chain([call, return_of(&method.descriptor)]))
        } else {
            interrupt_body(method)
        };
        self.weave(&Job { class, method, declaration: method, part: None, store: StateStore::Frame }, body, false)
    }

    /// The state machine at the bottom of the threads of `class`, whose `run()` is `run`.
    pub fn thread(&self, class: &ClassRef, run: &MethodRef) -> Result<Woven, Diagnostic> {
        let context = self.context;
        let job = Job {
            class,
            method: run,
            declaration: run,
            part: None,
            store: StateStore::Thread(thread::thread_class(class)),
        };
        let is_own = run.class == *class
            && context.program.role(run) == Role::Interruptible
            && context.program.body(run).is_some();
        let flatten = |budget: Budget| {
            if is_own && !context.program.never_yields(run) && !context.merges_code() && !context.asks_for_caller(run) {
                return self.flattener.flat_within(run, Some(class), budget.for_thread());
            }
            let body = match context.program.role(run) {
                Role::Interrupt => interrupt_body(run),
                _ => Body::of(1, [THIS, call_virtual(&class.name, "run", "()V"), Insn::Return(None)]),
            };
            self.flattener.flatten(
                &Host {
                    class,
                    method: run,
                    exact: Some(class),
                    position: None,
                    budget: budget.for_thread(),
                    unrolled: None,
                },
                body,
            )
        };
        let flat = flatten(Budget::DEFAULT).map_err(|error| Diagnostic::unanalysable(run, &error))?;
        self.smallest_needed(&job, &flat, flatten)
    }

    /// The entry and the resume of a part of a method.
    pub fn part(&self, part: &Part) -> Result<Woven, Diagnostic> {
        let method = &part.method;
        let job = Job {
            class: &method.class,
            method,
            declaration: &part.declaration,
            part: Some(part),
            store: StateStore::Frame,
        };
        let flatten = |budget| self.flattener.flat_part(part, budget);
        let flat = flatten(Budget::DEFAULT).map_err(|error| Diagnostic::unanalysable(method, &error))?;
        self.smallest_needed(&job, &flat, flatten)
    }

    /// Weaves `flat`. If HotSpot would not compile that, tries less inlining and more splitting, and then the compact shape.
    fn smallest_needed(
        &self,
        job: &Job<'_>,
        flat: &Flat,
        flatten: impl Fn(Budget) -> Result<Flat, FlowError>,
    ) -> Result<Woven, Diagnostic> {
        let attempt = |flat: &Flat, compact: bool| {
            let mut woven = self.weave(job, flat.body.clone(), compact)?;
            (woven.sources, woven.calls) = (flat.sources.clone(), flat.calls.clone());
            Ok::<_, Diagnostic>((woven.largest(job.class), woven))
        };
        let (mut size, mut woven) = attempt(flat, false)?;
        let mut smaller: Option<Flat> = None;
        for budget in Budget::SMALLER {
            if size <= COMPILATION_LIMIT {
                break;
            }
            let next = flatten(budget).map_err(|error| Diagnostic::unanalysable(job.method, &error))?;
            if next.body.code.len() < smaller.as_ref().unwrap_or(flat).body.code.len() {
                (size, woven) = attempt(smaller.insert(next), false)?;
            }
        }
        if size <= COMPILATION_LIMIT {
            return Ok(woven);
        }
        let (compact_size, compact) = attempt(smaller.as_ref().unwrap_or(flat), true)?;
        if compact_size <= COMPILATION_LIMIT || size > MAX_CODE_SIZE {
            (size, woven) = (compact_size, compact);
        }
        let cure = "move some of its code into other methods, or keep fewer locals across its yields";
        if size > MAX_CODE_SIZE {
            let cause =
                format!("even in its smallest form it needs {size} bytes of code, and the JVM allows {MAX_CODE_SIZE}");
            return Err(Diagnostic::in_method(job.method, 0, cause, cure));
        }
        if size > COMPILATION_LIMIT && self.context.uses(Optimisations::OUTLINE) {
            let cause = format!(
                "it cannot be split into methods of less than {size} bytes, and runs slowly: HotSpot compiles none over {COMPILATION_LIMIT}"
            );
            woven.warning = Some(Diagnostic::in_method(job.method, 0, cause, cure));
        }
        Ok(woven)
    }

    fn weave(&self, job: &Job<'_>, mut body: Body, compact: bool) -> Result<Woven, Diagnostic> {
        let (context, method) = (self.context, job.declaration);
        let failed = |error: FlowError| Diagnostic::unanalysable(job.method, &error);
        let mut counters = Vec::new();
        if let StateStore::Thread(thread) = &job.store
            && context.uses(Optimisations::IDLE_COUNTER)
        {
            tidy(&mut body);
            counters = count_waits(context, job.class, thread, &mut body);
        }
        let plan = Plan::new(context, job.class, method, job.part, body, job.store.clone()).map_err(failed)?;
        let style = if compact { Style::Compact } else { Style::Plain };
        let copy = |declaration: Method, form: Form| self.copy(job, &plan, declaration, form, style);
        let kept = if job.class == &job.method.class { Flags::STATIC | Flags::FINAL } else { Flags::empty() };
        let own = |signature| Self::declaration(method, signature, kept);
        let entry = own(context.convention.entry(&method.name, &method.descriptor));
        let resume = own(context.convention.resume(&method.name, &method.descriptor));
        let mut trace = own(context.convention.trace(&method.name, &method.descriptor));
        let (treatment, resumed_form, methods) = match job.store {
            StateStore::Thread(_) => {
                trace = thread::trace_declaration(job.class);
                (Treatment::Thread, Form::Thread, vec![copy(thread::step_declaration(job.class), Form::Thread)])
            }
            StateStore::Trampoline(_) => {
                let step = copy(resumer::step_declaration(job.method), Form::Step);
                let resume = (resume, resumer::resume_body(context, job.method));
                let deferring = mem::replace(&mut trace, resumer::trace_declaration(job.method));
                let deferring = (deferring, resumer::deferring_body(job.method));
                (Treatment::Trampolined, Form::Step, vec![copy(entry, Form::Entry), resume, step, deferring])
            }
            StateStore::Frame if context.merges_code() => {
                let shared = merged::shared_declaration(context, method, &entry, &plan);
                let callers = merged::callers(context, job.class, method, &shared, [entry, resume]);
                (Treatment::Framed, Form::Merged, [copy(shared, Form::Merged)].into_iter().chain(callers).collect())
            }
            StateStore::Frame => {
                let treatment = match compact {
                    true => Treatment::Compact,
                    false if plan.is_frameless() => Treatment::Frameless,
                    false => Treatment::Framed,
                };
                (treatment, Form::Resume, vec![copy(entry, Form::Entry), copy(resume, Form::Resume)])
            }
        };
        let trace = context.finish_plumbing(job.class, trace, emit_trace(&plan, resumed_form, style));
        let methods = methods.into_iter().map(|(method, body)| context.finish(job.class, method, body));
        let methods = methods.chain([trace]).collect::<Result<_, _>>().map_err(failed)?;
        let points = if self.explain { plan.report() } else { Vec::new() };
        let parts = plan.parts().collect();
        let lead = self
            .lead_form(job, &plan, own(context.convention.lead(&method.name, &method.descriptor)), style)
            .map_err(failed)?;
        Ok(Woven { methods, lead, parts, storage: plan.storage, counters, treatment, points, ..Woven::default() })
    }

    fn copy(&self, job: &Job<'_>, plan: &Plan<'_>, declaration: Method, form: Form, style: Style) -> (Method, Body) {
        let mut body = emit(plan, &declaration, form, style);
        self.context.strategy.after_weaving(job.method, &mut body);
        (declaration, body)
    }

    /// `style` is that of the other forms.
    fn lead_form(
        &self,
        job: &Job<'_>,
        plan: &Plan<'_>,
        declaration: Method,
        style: Style,
    ) -> Result<Option<LeadForm>, FlowError> {
        let context = self.context;
        if context.convention != Convention::Fused {
            return Ok(None);
        }
        let (declaration, form) = match job.store {
            StateStore::Thread(_) => (thread::lead_declaration(job.class), Some(Form::Thread)),
            StateStore::Frame => (declaration, Some(Form::Entry)),
            StateStore::Trampoline(_) => (declaration, None),
        };
        let mut copy = None;
        if let Some(form) = form.filter(|_| context.leads() && style == Style::Plain) {
            let (method, body) = self.copy(job, plan, declaration.clone(), form, Style::Leading);
            let method = context.finish(job.class, method, body)?;
            copy = Some(LeadCopy { method, callees: plan.callees(), points: plan.point_count() });
        }
        let source = Method::new(job.declaration.access, &job.declaration.name, &job.declaration.descriptor);
        Ok(Some(LeadForm { class: job.class.clone(), source, declaration, copy }))
    }
}
