//! One interruptible method, from its code to the methods that replace it.

use analyzer::{ClassRef, Diagnostic, FlowError, MethodRef, Role};
use classfile::{Body, Insn, InvokeKind, Kind, MAX_CODE_SIZE, Method, MethodAccessFlags as Flags, Pool, Text};
use indexmap::IndexSet;

use crate::{
    Optimisations,
    context::{Context, NewMethod, load_arguments, return_of},
    convention::Signature,
    flatten::{Budget, DEFAULT_BUDGET, Flat, Flattener, Helper, Host, Shape, count_waits},
    generate::{merged::merged, overrides, resumer, thread},
    report::{CallOutcome, CallReport, Generated, MethodReport, PointReport, Treatment},
    runtime::{TRACE, call_virtual, yield_marker},
    tidy::tidy,
    weave::{Form, Keeper, Plan, Storage, emit, emit_trace},
};

/// HotSpot does not compile a larger method.
pub const COMPILATION_LIMIT: usize = 8000;

/// The methods that replace one method.
pub(crate) struct Woven {
    pub methods: Vec<NewMethod>,
    pub storage: Storage,
    pub treatment: Treatment,
    pub sources: IndexSet<ClassRef>,
    /// The plain body, if it is wanted for a report.
    hoisted: Option<NewMethod>,
    calls: Vec<CallReport>,
    points: Vec<PointReport>,
}

impl Woven {
    fn largest(&self, class: &Text) -> usize {
        self.methods.iter().map(|method| code_size(class, method)).max().unwrap_or(0)
    }

    pub fn report(&self, class: &ClassRef, method: &Method, before: Option<Body>) -> MethodReport {
        let runs = |new: &&NewMethod| !new.method.descriptor.contains(TRACE);
        let describe = |new: &NewMethod| {
            Some(Generated {
                name: new.method.name.to_string(),
                size: encoded_size(&class.name, new),
                body: new.body.clone()?,
            })
        };
        MethodReport {
            class: class.name.dotted(),
            name: method.name.to_string(),
            descriptor: method.descriptor.to_string(),
            source_file: class.source_file().map(|file| file.to_string()),
            treatment: self.treatment,
            calls: self.calls.clone(),
            points: self.points.clone(),
            before,
            after: self.methods.iter().filter(runs).chain(&self.hoisted).filter_map(describe).collect(),
        }
    }
}

/// The size of the code in a class with few constants.
fn encoded_size(class: &Text, NewMethod { method, body }: &NewMethod) -> usize {
    let mut method = method.clone();
    match body.as_ref().map(|body| method.set_body(class, &mut Pool::default(), body)) {
        Some(Err(classfile::Error::CodeTooLarge(size))) => size,
        _ => method.code_size().unwrap_or(0),
    }
}

/// An upper bound that is exact enough near the limit of 64 KB.
fn code_size(class: &Text, new: &NewMethod) -> usize {
    let Some(body) = &new.body else { return 0 };
    if body.max_size() < MAX_CODE_SIZE / 2 {
        return body.max_size();
    }
    // In the class's own pool, a constant may need one byte more.
    let constants = body.code.iter().filter(|op| matches!(op.insn, Insn::Const(_)) && op.insn.max_size() == 3);
    encoded_size(class, new) + constants.count()
}

pub(crate) struct Weaver<'a> {
    pub context: &'a Context<'a>,
    pub flattener: &'a Flattener<'a>,
    pub explain: bool,
}

/// What to weave, and where it goes.
struct Job<'a> {
    class: &'a ClassRef,
    /// Gives the signature, and is named in errors.
    method: &'a MethodRef,
    keeper: Keeper,
}

impl Weaver<'_> {
    fn declaration(method: &Method, (name, descriptor): Signature, kept: Flags) -> Method {
        let visibility = Flags::PUBLIC | Flags::PROTECTED | Flags::PRIVATE;
        Method::new(method.access & (visibility | kept) | Flags::SYNTHETIC, name, descriptor)
    }

    /// The entry and the resume of an interruptible method.
    pub fn method(&self, method: &MethodRef) -> Result<Woven, Diagnostic> {
        let context = self.context;
        let keeper = if context.trampolines(method) {
            Keeper::Trampoline(resumer::resumer_class(method))
        } else {
            Keeper::Frame
        };
        let job = Job { class: &method.class, method, keeper };
        if context.program.body(method).is_none() {
            let signatures = [
                context.convention.entry(&method.name, &method.descriptor),
                context.convention.resume(&method.name, &method.descriptor),
                context.convention.trace(&method.name, &method.descriptor),
            ];
            let methods = signatures.map(|signature| NewMethod {
                method: Self::declaration(method, signature, Flags::ABSTRACT),
                body: None,
            });
            let (storage, sources, hoisted, calls, points) = Default::default();
            return Ok(Woven {
                methods: methods.into(),
                storage,
                treatment: Treatment::Frameless,
                sources,
                hoisted,
                calls,
                points,
            });
        }
        let flat = self.flattener.flat(method, None).map_err(|error| Diagnostic::unanalysable(method, &error))?;
        let never_yields = context.program.never_yields(method);
        if !never_yields && flat.shape != Shape::YieldsLast || job.keeper != Keeper::Frame {
            return self.smallest_needed(&job, &flat, |budget| {
                self.flattener.flat_within(method, None, Budget::of_method(budget))
            });
        }
        let helper = Helper::Body(method.clone(), None);

        let mut woven = self.weave(&job, helper.wrapper(method, &flat.body), false)?;
        woven.hoisted = self.explain.then(|| helper.generate(self.flattener).ok()).flatten().map(|(body, _)| body);
        self.flattener.require(helper);
        woven.treatment = if never_yields { Treatment::NeverYields } else { Treatment::Hoisted };
        (woven.sources, woven.calls) = (flat.sources.clone(), flat.calls.clone());
        Ok(woven)
    }

    /// The entry and the resume through which a method that is not interruptible stands in for one that is.
    pub fn adapter(&self, class: &ClassRef, method: &MethodRef) -> Result<Woven, Diagnostic> {
        let kind = if class.is_interface() { InvokeKind::Interface } else { InvokeKind::Virtual };
        let mut code = vec![yield_marker()];
        if self.context.program.role(method) == Role::Plain {
            code = load_arguments(method)
                .chain([Insn::Invoke(kind, class.member(&method.name, &method.descriptor))])
                .collect();
        }
        let body = Body::of(method.argument_slots(), code.into_iter().chain([return_of(&method.descriptor)]));
        self.weave(&Job { class, method, keeper: Keeper::Frame }, body, false)
    }

    /// The state machine at the bottom of the threads of `class`, whose `run()` is `run`.
    pub fn thread(&self, class: &ClassRef, run: &MethodRef) -> Result<Woven, Diagnostic> {
        let context = self.context;
        let job = Job { class, method: run, keeper: Keeper::Thread(thread::thread_class(class)) };
        let is_own = run.class == *class
            && context.program.role(run) == Role::Interruptible
            && context.program.body(run).is_some();
        let flatten = |budget: usize| {
            if is_own && !context.program.never_yields(run) && context.uses(Optimisations::SPLIT_RESUME) {
                return self.flattener.flat_within(run, Some(class), Budget::of_thread(budget));
            }
            let call = [Insn::Load(Kind::Reference, 0), call_virtual(&class.name, "run", "()V")];
            let code = if context.program.role(run) == Role::Interrupt { vec![yield_marker()] } else { call.into() };
            let body = Body::of(1, code.into_iter().chain([Insn::Return(None)]));
            self.flattener.flatten(
                &Host {
                    class,
                    method: run,
                    exact: Some(class),
                    group: None,
                    budget: Budget::of_thread(budget),
                    unrolled: None,
                },
                body,
            )
        };
        let flat = flatten(DEFAULT_BUDGET).map_err(|error| Diagnostic::unanalysable(run, &error))?;
        self.smallest_needed(&job, &flat, flatten)
    }

    /// Weaves `flat`. If HotSpot would not compile that, tries less inlining, and then the compact shape.
    fn smallest_needed(
        &self,
        job: &Job<'_>,
        flat: &Flat,
        flatten: impl Fn(usize) -> Result<Flat, FlowError>,
    ) -> Result<Woven, Diagnostic> {
        let attempt = |flat: &Flat, compact: bool| {
            let mut woven = self.weave(job, flat.body.clone(), compact)?;
            (woven.sources, woven.calls) = (flat.sources.clone(), flat.calls.clone());
            Ok::<_, Diagnostic>((woven.largest(&job.class.name), woven))
        };
        let (mut size, mut woven) = attempt(flat, false)?;
        let mut smaller = None;
        let inlines = flat
            .calls
            .iter()
            .any(|call| matches!(call.outcome, CallOutcome::Inlined { .. } | CallOutcome::Hoisted { .. }));
        for budget in [DEFAULT_BUDGET / 2, 0] {
            if size > COMPILATION_LIMIT && inlines {
                let flat =
                    smaller.insert(flatten(budget).map_err(|error| Diagnostic::unanalysable(job.method, &error))?);
                (size, woven) = attempt(flat, false)?;
            }
        }
        if size <= COMPILATION_LIMIT {
            return Ok(woven);
        }
        let (compact_size, compact) = attempt(smaller.as_ref().unwrap_or(flat), true)?;
        if compact_size > COMPILATION_LIMIT && size <= MAX_CODE_SIZE {
            return Ok(woven);
        }
        if compact_size > MAX_CODE_SIZE {
            let cause = format!(
                "even in its smallest form it needs {compact_size} bytes of code, and the JVM allows {MAX_CODE_SIZE}"
            );
            return Err(Diagnostic::in_method(job.method, 0, cause, "split it into several methods"));
        }
        Ok(compact)
    }

    fn weave(&self, job: &Job<'_>, mut body: Body, compact: bool) -> Result<Woven, Diagnostic> {
        let (context, method) = (self.context, job.method);
        let failed = |error: FlowError| Diagnostic::unanalysable(method, &error);
        if matches!(job.keeper, Keeper::Thread(_)) && context.uses(Optimisations::IDLE_COUNTER) {
            tidy(&mut body);
            count_waits(context, &mut body);
        }
        let plan = Plan::new(context, job.class, method, body, job.keeper.clone()).map_err(failed)?;
        let copy = |form: Form| {
            let mut body = emit(&plan, form, compact);
            context.strategy.after_weaving(method, &mut body);
            body
        };
        let own = |signature| {
            Self::declaration(
                method,
                signature,
                if job.class == &method.class { Flags::STATIC | Flags::FINAL } else { Flags::empty() },
            )
        };
        let entry = own(context.convention.entry(&method.name, &method.descriptor));
        let resume = own(context.convention.resume(&method.name, &method.descriptor));
        let trace = |form: Form| {
            (own(context.convention.trace(&method.name, &method.descriptor)), emit_trace(&plan, form, compact))
        };
        let entry_signature = (entry.name.clone(), entry.descriptor.clone());
        let (treatment, mut methods) = match job.keeper {
            Keeper::Thread(_) => {
                let trace = (thread::trace_declaration(job.class), emit_trace(&plan, Form::Thread, compact));
                (Treatment::Thread, vec![(thread::step_declaration(job.class), copy(Form::Thread)), trace])
            }
            Keeper::Trampoline(_) => {
                let step = (resumer::step_declaration(method), copy(Form::Step));
                let resume = (resume, resumer::resume_body(context, method));
                (Treatment::Trampolined, vec![(entry, copy(Form::Entry)), resume, step, trace(Form::Step)])
            }
            Keeper::Frame if !context.uses(Optimisations::SPLIT_RESUME) => {
                let mut methods = merged(context, job.class, method, [entry, resume], copy(Form::Merged));
                methods.push(trace(Form::Merged));
                (Treatment::Framed, methods)
            }
            Keeper::Frame => {
                let treatment = match compact {
                    true => Treatment::Compact,
                    false if plan.is_frameless() => Treatment::Frameless,
                    false => Treatment::Framed,
                };
                (treatment, vec![(entry, copy(Form::Entry)), (resume, copy(Form::Resume)), trace(Form::Resume)])
            }
        };
        let is_entry = |new: &Method| (&new.name, &new.descriptor) == (&entry_signature.0, &entry_signature.1);
        if let Some((_, body)) = methods.iter_mut().find(|new| job.class == &method.class && is_entry(&new.0)) {
            overrides::guard_entry(method, body);
        }
        let methods = methods.into_iter().map(|(method, body)| context.finish(&job.class.name, method, body));
        let methods = methods.collect::<Result<_, _>>().map_err(failed)?;
        let points = if self.explain { plan.report() } else { Vec::new() };
        Ok(Woven {
            methods,
            storage: plan.storage,
            treatment,
            sources: IndexSet::new(),
            hoisted: None,
            calls: Vec::new(),
            points,
        })
    }
}
