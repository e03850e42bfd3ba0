//! The life of compiled code: starting a compilation, installing its result, and taking that out of use.
#![expect(unsafe_code)]

use std::{
    cell::{Cell, OnceCell},
    rc::Rc,
};

use super::{
    Compiler, Jit,
    build::{self, Built, Constant, Mode},
    code::{CodeSpace, Writer},
    frames::Site,
    graph::Op,
    lower::{Backend, Compiled, Layout},
    policy::{Status, Target},
    worker::{Worker, counting_panics},
};
use crate::{class::Method, link::LoadListener, memory::Addr};

/// One compilation.
pub(super) struct Unit {
    pub compiler: Addr,
    pub target: Target,
    /// Cleared when something that the code takes for granted stops being true.
    pub is_valid: Cell<bool>,
    constants: Vec<Constant>,
    pub code: Cell<Addr>,
    #[expect(clippy::vec_box, reason = "the code has their addresses")]
    sites: OnceCell<Vec<Box<Site>>>,
    pub has_loops: bool,
    /// The heat of the times that the code has met what it left out.
    pub misses: Cell<u32>,
}

enum Thread {
    Background(Worker),
    Foreground(Box<Backend>),
}

/// What turns graphs into code, and where that goes.
pub(super) struct Pipeline {
    thread: Thread,
    space: CodeSpace,
}

impl Pipeline {
    pub fn code_size(&self) -> usize {
        self.space.used
    }
}

impl Compiler {
    pub(super) fn is_current(&self, unit: &Unit) -> bool {
        self.state(unit.target).unit.borrow().as_ref().is_some_and(|current| std::ptr::eq(&**current, unit))
    }

    fn new_pipeline(&self) -> Option<Pipeline> {
        let backend = Backend::new()?;
        let thread = if self.in_background {
            Thread::Background(Worker::start(backend, self.failures.clone()).ok()?)
        } else {
            Thread::Foreground(Box::new(backend))
        };
        let space = CodeSpace::new().ok()?;
        self.entries.base.set(space.bridge());
        Some(Pipeline { thread, space })
    }

    /// The result of the oldest job of the worker, if it is ready.
    pub(super) fn finished(&self) -> Option<Option<Compiled>> {
        match &self.pipeline.borrow().as_ref()?.thread {
            Thread::Background(worker) => worker.finished(),
            Thread::Foreground(_) => None,
        }
    }

    pub(super) fn start(&self, target: Target) {
        if self.pipeline.borrow().is_none() {
            let Some(pipeline) = self.new_pipeline() else { return self.mode.set(Jit::Off) };
            self.pipeline.replace(Some(pipeline));
        }
        let state = self.state(target);
        let mode = match self.mode.get() {
            Jit::Eager => Mode::Eager,
            _ if state.is_past_draft.get() => Mode::Full,
            _ => Mode::Draft(Addr::of(&state.countdown)),
        };
        if state.generation.get() == 0 {
            state.countdown.set((self.hot / 2 + 1).saturating_pow(2).min(1 << 30));
        }
        let Some(built) = counting_panics(&self.failures, || build::build(self, target, mode)) else {
            return state.status.set(Status::Refused);
        };
        let unit = self.new_unit(target, &built);
        let layout = Layout::of(self, Addr::of(&*unit));
        let compiled = match self.pipeline.borrow_mut().as_mut().map(|pipeline| &mut pipeline.thread) {
            Some(Thread::Background(worker)) => {
                self.in_flight.borrow_mut().push_back(unit);
                return worker.submit(built.graph, layout);
            }
            Some(Thread::Foreground(backend)) => {
                counting_panics(&self.failures, || backend.compile(built.graph, &layout))
            }
            None => None,
        };
        self.install(&unit, compiled);
    }

    /// Notes what the graph depends on.
    fn new_unit(&self, target: Target, built: &Built) -> Rc<Unit> {
        let unit = Rc::new(Unit {
            compiler: Addr::of(self),
            target,
            is_valid: built.assumptions.iter().all(|method| !method.is_overridden()).into(),
            constants: built.constants.clone(),
            code: Cell::default(),
            sites: OnceCell::new(),
            has_loops: built.graph.nodes.values().any(|node| node.op == Op::Poll),
            misses: Cell::new(0),
        });
        for assumed in &built.assumptions {
            let mut dependents = self.method_state(assumed).dependents.borrow_mut();
            if dependents.last().is_none_or(|last| !Rc::ptr_eq(last, &unit)) {
                dependents.push(unit.clone());
            }
        }
        if target.entry.is_none() {
            self.method_state(target.method).inlined.set(built.inlined);
        }
        unit
    }

    pub(super) fn install(&self, unit: &Rc<Unit>, compiled: Option<Compiled>) {
        let (state, mut pipeline) = (self.state(unit.target), self.pipeline.borrow_mut());
        state.status.set(Status::Idle);
        let Some(pipeline) = pipeline.as_mut().filter(|_| unit.is_valid.get()) else { return };
        let mut writer = pipeline.space.open();
        let Some((code, compiled)) = compiled.and_then(|compiled| Some((writer.add(&compiled.code)?, compiled))) else {
            return state.status.set(Status::Refused);
        };
        for (offset, callee) in compiled.calls {
            // SAFETY: Cranelift has put a direct call of this method there.
            unsafe { writer.patch(code.plus(offset), self.entries.get(callee).map(|entry| entry.0)) };
            self.method_state(callee).callers.borrow_mut().push(code.plus(offset));
        }
        unit.code.set(code);
        unit.sites.get_or_init(|| compiled.sites);
        if unit.target.entry.is_none() {
            // SAFETY: it is this method's code.
            unsafe { self.set_entry(&mut writer, unit.target.method, Some(code)) };
        }
        state.unit.replace(Some(unit.clone()));
        state.generation.update(|generation| generation + 1);
        self.units.borrow_mut().push(unit.clone());
        self.stats.borrow_mut().compilations += 1;
    }

    /// The code must be the method's. With `None`, calls go to the interpreter.
    unsafe fn set_entry(&self, writer: &mut Writer<'_>, method: &'static Method, code: Option<Addr>) {
        self.interpreter().routine(method).refuel(0);
        // SAFETY: as the caller promises. Each of the places is a direct call of this method.
        unsafe {
            self.entries.set(method, code);
            self.method_state(method).callers.borrow().iter().for_each(|&call| writer.patch(call, code));
        }
    }

    /// Takes the code out of use that has a constant of a class in it, which the class no longer has.
    pub fn check_constants(&self) {
        let mut outdated = Vec::new();
        for unit in self.units.borrow().iter().chain(&*self.in_flight.borrow()).filter(|unit| unit.is_valid.get()) {
            for constant in unit.constants.iter().filter(|constant| constant.has_changed(self.runtime())) {
                self.changing_constants.borrow_mut().insert(constant.slot);
                outdated.push(unit.clone());
            }
        }
        self.invalidate(&outdated);
    }

    pub fn discard_code(&self) {
        let all: Vec<_> = self.units.borrow().iter().chain(&*self.in_flight.borrow()).cloned().collect();
        self.invalidate(&all);
    }

    fn invalidate(&self, units: &[Rc<Unit>]) {
        let mut pipeline = self.pipeline.borrow_mut();
        let Some(pipeline) = pipeline.as_mut().filter(|_| !units.is_empty()) else { return };
        let mut writer = pipeline.space.open();
        for unit in units {
            unit.is_valid.set(false);
            if self.is_current(unit) {
                self.state(unit.target).unit.take();
                if unit.target.entry.is_none() {
                    // SAFETY: the interpreter can run any method.
                    unsafe { self.set_entry(&mut writer, unit.target.method, None) };
                }
            }
        }
        self.runtime().native_stack.for_frames(|frames| frames.on_invalidated());
    }
}

impl LoadListener for Compiler {
    fn on_overridden(&self, method: &Method) {
        self.methods.get(method).inspect(|state| self.invalidate(&state.dependents.take()));
    }
}
