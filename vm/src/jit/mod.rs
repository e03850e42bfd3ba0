//! The second tier: compiles hot methods and loops with Cranelift.
//!
//! [`build`] makes a graph from the register IR and its profile, on the guest's thread. A worker thread optimises and
//! lowers it, and the guest's thread installs the code. Compiled code leaves out all that the profile has not seen, and
//! every exception that it does not both raise and catch: there it hands its frame back to the interpreter.

mod build;
mod calls;
mod check;
mod code;
mod fold;
mod frames;
mod graph;
mod install;
mod lower;
mod optimize;
mod policy;
mod processor;
mod settings;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::VecDeque,
    io,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use code::EntryTable;
use install::{Pipeline, Unit};
use policy::{MethodState, Target};
use rustc_hash::FxHashSet;
pub use settings::Jit;
pub(crate) use settings::{Settings, Stats};

use crate::{
    class::{Method, SideTable},
    heap::Static,
    interpreter::Interpreter,
    runtime::Runtime,
};

pub(crate) struct Compiler {
    mode: Cell<Jit>,
    /// The heat at which a method or a loop is compiled.
    hot: u32,
    in_background: bool,
    interpreter: OnceCell<&'static Interpreter>,
    /// Set up for the first compilation.
    pipeline: RefCell<Option<Pipeline>>,
    entries: EntryTable,
    methods: SideTable<Method, MethodState>,
    wanted: RefCell<Vec<Target>>,
    in_flight: RefCell<VecDeque<Rc<Unit>>>,
    /// All that have code. One that has been replaced may still have frames.
    units: RefCell<Vec<Rc<Unit>>>,
    /// The static final fields that have had other values after a restore. They are no longer taken for constants.
    changing_constants: RefCell<FxHashSet<Static>>,
    pending: calls::Pending,
    /// The arguments that do not go in registers, at their own indexes.
    arguments: [Cell<u64>; 256],
    stats: RefCell<Stats>,
    /// The panics while compiling, on either thread.
    failures: Arc<AtomicU64>,
}

impl Compiler {
    pub fn new(settings: Settings) -> io::Result<Self> {
        Ok(Self {
            mode: Cell::new(if processor::IS_SUPPORTED { settings.mode } else { Jit::Off }),
            hot: settings.hot,
            in_background: settings.in_background && settings.mode == Jit::On,
            interpreter: OnceCell::new(),
            pipeline: RefCell::default(),
            entries: EntryTable::new()?,
            methods: SideTable::default(),
            wanted: RefCell::default(),
            in_flight: RefCell::default(),
            units: RefCell::default(),
            changing_constants: RefCell::default(),
            pending: calls::Pending::default(),
            arguments: [const { Cell::new(0) }; 256],
            stats: RefCell::default(),
            failures: Arc::default(),
        })
    }

    /// Becomes the interpreter's second tier.
    pub fn attach(&'static self, interpreter: &'static Interpreter) {
        self.interpreter.get_or_init(|| interpreter);
        if self.mode.get() != Jit::Off {
            interpreter.compiled_tier.get_or_init(|| self);
            interpreter.runtime.linker.listener.get_or_init(|| self);
        }
    }

    #[inline(always)]
    fn interpreter(&self) -> &'static Interpreter {
        self.interpreter.get().expect("the compiler has been attached")
    }

    #[inline(always)]
    fn runtime(&self) -> &'static Runtime {
        &self.interpreter().runtime
    }

    pub fn stats(&self) -> Stats {
        let code_size = self.pipeline.borrow().as_ref().map_or(0, Pipeline::code_size);
        Stats { code_size, failures: self.failures.load(Ordering::Relaxed), ..*self.stats.borrow() }
    }
}

/// A fault of the compiler only makes a guest slower. So that no test can miss one, a debug build panics here.
impl Drop for Compiler {
    fn drop(&mut self) {
        // This waits for the worker.
        self.pipeline.take();
        debug_assert!(self.stats().failures == 0 || std::thread::panicking(), "the compiler has panicked");
    }
}
