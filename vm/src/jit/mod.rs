//! The second tier: compiles hot methods and loops with Cranelift.
//!
//! [`build`] makes a graph from the register IR and its profile, on the guest's thread. A worker thread optimises and
//! lowers it, and the guest's thread installs the code. Compiled code leaves out all that the profile has not seen, and
//! every exception that it does not both throw and catch: there it hands its frame back to the interpreter. This file decides what is compiled, and when.

mod build;
mod calls;
mod code;
mod fold;
mod frames;
mod graph;
mod lower;
mod optimize;
mod processor;
mod worker;

use std::{
    cell::{Cell, LazyCell, OnceCell, RefCell},
    collections::VecDeque,
    ops::ControlFlow,
    rc::Rc,
    time::Instant,
};

pub(crate) use calls::{Entry, bridge};
use code::CodeSpace;
use frames::{CompiledFrame, Site};
pub(crate) use frames::{for_activations, for_roots};
use lower::{Backend, Compiled, Layout};
use worker::Worker;

use crate::{
    Jit, Stats,
    ir::Pc,
    link::{Method, dispatch},
    memory::Addr,
    runtime::{Machine, Position, Settings},
};

/// Heat is counted in calls. So many turns of a loop count as one call.
const TURNS_PER_CALL: u32 = 2;
/// The calls of an interpreted method between two looks at the compiler.
const FUEL: u32 = 50;
/// The jobs that the worker has at a time. The rest wait, so that the hottest goes next with its newest profile.
const IN_FLIGHT: usize = 2;

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    #[default]
    Idle,
    Wanted,
    /// It is too large, or there is no room.
    Refused,
}

/// A method from its start, or from one of its loops.
#[derive(Default)]
struct Version {
    heat: Cell<u32>,
    /// While it is wanted: the heat since the compiler last chose, and half of that before.
    recent: Cell<u32>,
    status: Cell<Status>,
    /// A draft counts this down. Drafts are quick to make, so that the whole program soon leaves the interpreter.
    countdown: Cell<u32>,
    is_past_draft: Cell<bool>,
    /// How often it has been compiled.
    generation: Cell<u32>,
    unit: RefCell<Option<Rc<Unit>>>,
}

impl Version {
    fn warm(&self, heat: u32) {
        [&self.heat, &self.recent].iter().for_each(|cell| cell.update(|known| known.saturating_add(heat)));
    }
}

/// What the compiler keeps for a method.
#[derive(Default)]
pub(crate) struct Tier {
    whole: Rc<Version>,
    loops: RefCell<Vec<(Pc, Rc<Version>)>>,
    /// The direct calls of it in compiled code.
    callers: RefCell<Vec<Addr>>,
    /// The code that takes it for not overridden.
    dependents: RefCell<Vec<Rc<Unit>>>,
    /// The loops whose guards stay where they are.
    unhoisted: RefCell<Vec<Pc>>,
    /// The instructions that were inlined into it.
    inlined: Cell<usize>,
}

impl Tier {
    fn may_hoist(&self, pc: Pc) -> bool {
        !self.unhoisted.borrow().contains(&pc)
    }

    fn forbid_hoisting(&self, pc: Pc) {
        if self.may_hoist(pc) {
            self.unhoisted.borrow_mut().push(pc);
        }
    }

    fn version(&self, entry: Option<Pc>) -> Rc<Version> {
        let (Some(pc), mut loops) = (entry, self.loops.borrow_mut()) else { return self.whole.clone() };
        let index = loops.iter().position(|known| known.0 == pc).unwrap_or(loops.len());
        if index == loops.len() {
            loops.push((pc, Rc::default()));
        }
        loops[index].1.clone()
    }
}

/// One compilation.
struct Unit {
    machine: Addr,
    method: &'static Method,
    entry: Option<Pc>,
    /// Cleared when something that the code takes for granted stops being true.
    is_valid: Cell<bool>,
    constants: Vec<Addr>,
    code: Cell<Addr>,
    #[expect(clippy::vec_box, reason = "the code has their addresses")]
    sites: OnceCell<Vec<Box<Site>>>,
    has_loops: bool,
    /// The heat of the times that the code has met what it left out.
    shortfalls: Cell<u32>,
}

impl Unit {
    fn version(&self) -> Rc<Version> {
        self.method.tier.version(self.entry)
    }

    fn is_current(&self) -> bool {
        self.version().unit.borrow().as_ref().is_some_and(|unit| std::ptr::eq(&**unit, self))
    }
}

enum Engine {
    Background(Worker),
    Foreground(Box<Backend>),
}

/// What is set up for the first compilation.
struct Plant {
    engine: Engine,
    space: CodeSpace,
}

pub(crate) struct Compiler {
    mode: Cell<Jit>,
    /// The heat at which a method or a loop is compiled.
    hot: u32,
    in_background: bool,
    plant: RefCell<Option<Plant>>,
    wanted: RefCell<Vec<(&'static Method, Option<Pc>)>>,
    in_flight: RefCell<VecDeque<Rc<Unit>>>,
    /// All that have code. One that has been replaced may still have frames.
    units: RefCell<Vec<Rc<Unit>>>,
    pending: calls::Pending,
    /// The arguments that do not go in registers, at their own indexes.
    arguments: [Cell<u64>; 256],
    stats: RefCell<Stats>,
}

impl Compiler {
    pub fn new(settings: &Settings) -> Self {
        let (plant, wanted, in_flight, units, pending, stats) = Default::default();
        let mode = Cell::new(if processor::IS_SUPPORTED { settings.jit } else { Jit::Off });
        let (hot, in_background) = (settings.hot, settings.in_background && settings.jit == Jit::On);
        Self {
            mode,
            hot,
            in_background,
            plant,
            wanted,
            in_flight,
            units,
            pending,
            arguments: [const { Cell::new(0) }; 256],
            stats,
        }
    }

    pub fn report(&self, stats: &mut Stats) {
        let code_size = self.plant.borrow().as_ref().map_or(0, |plant| plant.space.used);
        *stats = Stats { heap: stats.heap, classes: stats.classes, code_size, ..*self.stats.borrow() };
    }

    /// After a restore: whether some code takes an object for granted that is not there.
    pub fn has_outdated_constants(&self) -> bool {
        let (units, in_flight) = (self.units.borrow(), self.in_flight.borrow());
        units.iter().chain(&*in_flight).flat_map(|unit| &unit.constants).any(|slot| slot.read::<u64>() == 0)
    }

    fn set_up(&self) -> Option<Plant> {
        let backend = Backend::new()?;
        let engine = if self.in_background {
            Engine::Background(Worker::start(backend).ok()?)
        } else {
            Engine::Foreground(Box::new(backend))
        };
        Some(Plant { engine, space: CodeSpace::new().ok()? })
    }
}

impl Machine {
    #[inline(always)]
    pub fn compiled(&self, method: &Method) -> Option<Entry> {
        (method.entry.get() != dispatch::bridge()).then(|| code::entry(method.entry.get()))
    }

    /// For a method that has neither fuel nor code. Gives its code if that is ready now, or else more fuel.
    pub fn on_call(&self, method: &'static Method) -> Option<Entry> {
        if self.compiler.mode.get() == Jit::Off {
            method.fuel.set(u32::MAX);
            return None;
        }
        let fuel = FUEL.min(self.compiler.hot / 4);
        method.fuel.set(fuel);
        self.warm(method, None, fuel + 1);
        self.compiled(method)
    }

    /// For a loop that has made some more turns. Gives the code that can take over its frame.
    pub fn on_loop(&self, method: &'static Method, pc: Pc, turns: u32) -> Option<Entry> {
        if self.compiler.mode.get() == Jit::Off {
            return None;
        }
        let code = || method.tier.version(Some(pc)).unit.borrow().as_ref().map(|unit| code::entry(unit.code.get()));
        method.tier.whole.warm(turns / TURNS_PER_CALL);
        code().or_else(|| {
            self.warm(method, Some(pc), turns / TURNS_PER_CALL);
            code()
        })
    }

    #[inline(never)]
    fn warm(&self, method: &'static Method, entry: Option<Pc>, heat: u32) {
        let (version, mode) = (method.tier.version(entry), self.compiler.mode.get());
        version.warm(heat);
        // Code for one loop serves the loops around it too.
        let waits =
            entry.is_some() && method.tier.loops.borrow().iter().any(|other| other.1.status.get() == Status::Wanted);
        if (mode == Jit::Eager || mode == Jit::On && version.heat.get() >= self.compiler.hot)
            && !waits
            && version.unit.borrow().is_none()
        {
            self.want(method, entry);
        }
        self.pump();
    }

    fn want(&self, method: &'static Method, entry: Option<Pc>) {
        let version = method.tier.version(entry);
        if version.status.get() == Status::Idle {
            version.status.set(Status::Wanted);
            version.recent.set(FUEL);
            self.compiler.wanted.borrow_mut().push((method, entry));
        }
    }

    /// The code stays in use until better code is ready. Each generation takes more to replace, so this settles.
    fn note_shortfall(&self, unit: &Unit) {
        // A loop that has been left is interpreted until it has code of its own.
        let (version, cost) = (unit.version(), if unit.has_loops { 100 } else { 4 });
        unit.shortfalls.update(|heat| heat.saturating_add(cost));
        if unit.shortfalls.get() >= (self.compiler.hot / 4) << version.generation.get().min(6) && unit.is_current() {
            version.warm(cost);
            self.want(unit.method, unit.entry);
        }
        self.pump();
    }

    /// The draft goes on, and looks in now and then until it has been replaced.
    fn note_hot(&self, unit: &Unit) {
        let version = unit.version();
        version.countdown.set(self.compiler.hot.saturating_mul(20).clamp(1, 1 << 30));
        version.is_past_draft.set(true);
        if unit.is_current() {
            self.want(unit.method, unit.entry);
        }
        self.pump();
    }

    /// Installs what is ready, and starts what is wanted.
    fn pump(&self) {
        let compiler = &self.compiler;
        if compiler.in_flight.borrow().is_empty() && compiler.wanted.borrow().is_empty() {
            return;
        }
        let mut started = None;
        while let Some(compiled) = self.finished() {
            started.get_or_insert_with(Instant::now);
            let unit = compiler.in_flight.borrow_mut().pop_front();
            unit.inspect(|unit| self.install(unit, compiled));
        }
        if compiler.in_flight.borrow().len() < IN_FLIGHT
            && let Some((method, entry)) = self.take_hottest()
        {
            started.get_or_insert_with(Instant::now);
            self.start(method, entry);
        }
        let longest = &mut compiler.stats.borrow_mut().longest_compiler_pause;
        *longest = started.map_or(*longest, |started| started.elapsed().max(*longest));
    }

    fn finished(&self) -> Option<Option<Compiled>> {
        match &self.compiler.plant.borrow().as_ref()?.engine {
            Engine::Background(worker) => worker.finished(),
            Engine::Foreground(_) => None,
        }
    }

    fn take_hottest(&self) -> Option<(&'static Method, Option<Pc>)> {
        let mut wanted = self.compiler.wanted.borrow_mut();
        let version = |&(method, entry): &(&Method, _)| method.tier.version(entry);
        let index = (0..wanted.len()).max_by_key(|&index| version(&wanted[index]).recent.get())?;
        let hottest = wanted.swap_remove(index);
        // What has gone cold has usually been inlined meanwhile. It is wanted again if it is used again.
        wanted.retain(|other| {
            let version = version(other);
            version.recent.update(|heat| heat / 2);
            if version.recent.get() < FUEL {
                version.status.set(Status::Idle);
            }
            version.status.get() == Status::Wanted
        });
        Some(hottest)
    }

    fn start(&self, method: &'static Method, entry: Option<Pc>) {
        let compiler = &self.compiler;
        if compiler.plant.borrow().is_none() {
            let Some(plant) = compiler.set_up() else { return compiler.mode.set(Jit::Off) };
            compiler.plant.replace(Some(plant));
        }
        let (version, eager) = (method.tier.version(entry), compiler.mode.get() == Jit::Eager);
        let draft = (!eager && !version.is_past_draft.get()).then(|| Addr::of(&version.countdown));
        if version.generation.get() == 0 {
            version.countdown.set(compiler.hot.saturating_mul(2).saturating_pow(2).min(1 << 30));
        }
        let Some(built) = build::build(self, method, entry, eager, draft) else {
            return version.status.set(Status::Refused);
        };
        let unit = Rc::new(Unit {
            machine: Addr::of(self),
            method,
            entry,
            is_valid: built.assumptions.iter().all(|method| !method.overridden.get()).into(),
            constants: built.constants,
            code: Cell::default(),
            sites: OnceCell::new(),
            has_loops: built.graph.nodes.iter().any(|node| node.op == graph::Op::Poll),
            shortfalls: Cell::new(0),
        });
        for assumed in built.assumptions {
            let mut dependents = assumed.tier.dependents.borrow_mut();
            if dependents.last().is_none_or(|last| !Rc::ptr_eq(last, &unit)) {
                dependents.push(unit.clone());
            }
        }
        if entry.is_none() {
            method.tier.inlined.set(built.inlined);
        }
        let layout = Layout::of(self, Addr::of(&*unit));
        let compiled = match compiler.plant.borrow_mut().as_mut().map(|plant| &mut plant.engine) {
            Some(Engine::Background(worker)) => {
                compiler.in_flight.borrow_mut().push_back(unit);
                return worker.submit(built.graph, layout);
            }
            Some(Engine::Foreground(backend)) => backend.compile(built.graph, &layout),
            None => None,
        };
        self.install(&unit, compiled);
    }

    fn install(&self, unit: &Rc<Unit>, compiled: Option<Compiled>) {
        let (version, mut plant) = (unit.version(), self.compiler.plant.borrow_mut());
        version.status.set(Status::Idle);
        let Some(plant) = plant.as_mut().filter(|_| unit.is_valid.get()) else { return };
        let mut writer = plant.space.open();
        let Some((code, compiled)) = compiled.and_then(|compiled| Some((writer.add(&compiled.code)?, compiled))) else {
            return version.status.set(Status::Refused);
        };
        for (offset, callee) in compiled.calls {
            writer.patch(code.plus(offset), Some(callee.entry.get()).filter(|&entry| entry != dispatch::bridge()));
            callee.tier.callers.borrow_mut().push(code.plus(offset));
        }
        unit.code.set(code);
        unit.sites.get_or_init(|| compiled.sites);
        if unit.entry.is_none() {
            set_entry(&mut writer, unit.method, Some(code));
        }
        version.unit.replace(Some(unit.clone()));
        version.generation.update(|generation| generation + 1);
        self.compiler.units.borrow_mut().push(unit.clone());
        self.compiler.stats.borrow_mut().compilations += 1;
    }

    /// A class that has just been loaded is the first to override this method.
    pub fn on_overridden(&self, method: &Method) {
        LazyCell::get(&method.tier).inspect(|tier| self.invalidate(&tier.dependents.take()));
    }

    pub fn discard_all_code(&self) {
        let compiler = &self.compiler;
        let all: Vec<_> = compiler.units.borrow().iter().chain(&*compiler.in_flight.borrow()).cloned().collect();
        self.invalidate(&all);
    }

    /// Only while no guest code runs.
    pub fn free_all_code(&self) {
        self.discard_all_code();
        for tier in self.linker.methods.borrow().iter().filter_map(|method| LazyCell::get(&method.tier)) {
            tier.callers.take();
            tier.dependents.take();
        }
        self.compiler.units.take();
        if let Some((plant, Ok(space))) =
            self.compiler.plant.borrow_mut().as_mut().map(|plant| (plant, CodeSpace::new()))
        {
            plant.space = space;
        }
    }

    fn invalidate(&self, units: &[Rc<Unit>]) {
        let mut plant = self.compiler.plant.borrow_mut();
        let Some(plant) = plant.as_mut().filter(|_| !units.is_empty()) else { return };
        let mut writer = plant.space.open();
        for unit in units {
            unit.is_valid.set(false);
            if unit.is_current() {
                unit.version().unit.take();
                if unit.entry.is_none() {
                    set_entry(&mut writer, unit.method, None);
                }
            }
        }
        // A frame learns that it is doomed from the runtime, so its compiled callees have to return through that too.
        let _ = self.walk(|position| {
            if let Position::Compiled(innermost) = position {
                let frames = || CompiledFrame(innermost).chain();
                let invalid = frames().enumerate().filter(|frame| !frame.1.site().unit().is_valid.get()).last();
                frames().take(invalid.map_or(0, |frame| frame.0 + 1)).for_each(CompiledFrame::doom);
            }
            ControlFlow::Continue(())
        });
    }
}

fn set_entry(writer: &mut code::Writer<'_>, method: &Method, code: Option<Addr>) {
    method.entry.set(code.unwrap_or(dispatch::bridge()));
    method.fuel.set(0);
    method.tier.callers.borrow().iter().for_each(|&call| writer.patch(call, code));
}
