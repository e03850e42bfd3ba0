//! What the interpreter keeps for each method.

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::{
    Interpreter, Ip, Step,
    fuse::{Common, handler_for},
};
use crate::{
    class::Method,
    ir::{Code, Pc, Reg},
    link::LinkError,
    runtime::{Fault, Trap},
};

pub(crate) struct Routine {
    /// The calls that the handlers may still make without asking the driver. It stays 0 until there are steps.
    pub(super) fuel: Cell<u32>,
    /// The first step, once there is one.
    pub(super) start: Cell<Ip>,
    pub method: &'static Method,
    /// Whether it runs as Rust code.
    pub(super) is_foreign: bool,
    pub(super) threaded: OnceCell<Threaded>,
}

/// A method's threaded code, which also holds its profile.
pub(super) struct Threaded {
    pub code: &'static Code,
    /// One for each instruction.
    pub steps: Box<[Step]>,
    /// For each step, its operation if that can be fused.
    common: Box<[Cell<Option<Common>>]>,
    /// For each handler in [`Code::catches`], whether it has caught anything.
    pub has_caught: Box<[Box<[Cell<bool>]>]>,
    /// How often each instruction has raised each fault.
    pub faults: RefCell<FxHashMap<(Pc, Fault), u32>>,
}

impl Routine {
    /// Sets the calls after which the driver asks for compiled code again.
    pub fn refuel(&self, calls: u32) {
        self.fuel.set(if self.threaded.get().is_some() { calls } else { 0 });
    }

    /// For a method that has a frame past its entry.
    pub(super) fn threaded(&self) -> &Threaded {
        self.threaded.get().expect("a method has steps before it runs")
    }

    pub fn code(&self) -> &'static Code {
        self.threaded().code
    }

    pub(super) fn registers(&self) -> Reg {
        self.threaded.get().map_or(self.method.parameters.len() as Reg, |threaded| threaded.code.registers)
    }

    pub(super) fn step_at(&self, pc: Pc) -> Ip {
        self.start.get().skip(pc as usize)
    }

    pub(super) fn pc_of(&self, ip: Ip) -> Pc {
        ip.steps_after(self.start.get()) as Pc
    }

    /// For what an instruction itself has raised.
    #[cold]
    pub(super) fn note_trap(&self, ip: Ip, trap: &Trap) {
        if let Some(fault) = trap.fault() {
            let mut faults = self.threaded().faults.borrow_mut();
            let count = faults.entry((self.pc_of(ip), fault)).or_default();
            *count = count.saturating_add(1);
        }
    }
}

impl Interpreter {
    #[inline(always)]
    pub fn routine(&self, method: &'static Method) -> &'static Routine {
        self.routines.get(method).unwrap_or_else(|| self.new_routine(method))
    }

    #[cold]
    fn new_routine(&self, method: &'static Method) -> &'static Routine {
        let (fuel, start, threaded) = Default::default();
        let routine = Routine { fuel, start, method, is_foreign: self.runtime.is_foreign(method), threaded };
        self.routines.insert(method, self.runtime.linker.arena.keep(routine))
    }

    /// Verifies, translates and encodes the method, unless that has been done.
    pub(super) fn prepare(&self, routine: &'static Routine) -> Result<&'static Threaded, LinkError> {
        if let Some(threaded) = routine.threaded.get() {
            return Ok(threaded);
        }
        let code = self.runtime.linker.prepare(routine.method)?;
        let encoded: Vec<_> = (0..code.insts.len() as Pc).map(|pc| self.encode(code, pc)).collect();
        let step = |pc: usize| {
            let next = encoded.get(pc + 1).and_then(|next| next.common);
            let handler = encoded[pc].common.map_or(encoded[pc].alone, |common| handler_for(common, next));
            Step::new(handler, encoded[pc].operands)
        };
        let threaded = routine.threaded.get_or_init(|| Threaded {
            code,
            steps: (0..encoded.len()).map(step).collect(),
            common: encoded.iter().map(|step| step.common.into()).collect(),
            has_caught: code.catches.iter().map(|list| vec![Cell::new(false); list.len()].into()).collect(),
            faults: RefCell::default(),
        });
        routine.start.set(Ip::of(&threaded.steps));
        Ok(threaded)
    }

    /// Encodes an instruction that has been replaced, and fuses it with its neighbours.
    pub fn encode_again(&self, method: &'static Method, pc: Pc) {
        let Some(Threaded { code, steps, common, .. }) = self.routine(method).threaded.get() else { return };
        let (encoded, pc) = (self.encode(code, pc), pc as usize);
        // SAFETY: no handler is running, and both that read these operands are replaced at once.
        unsafe { steps[pc].set_operands(encoded.operands) };
        steps[pc].handler.set(encoded.alone);
        common[pc].set(encoded.common);
        for pc in pc.saturating_sub(1)..=pc {
            if let Some(first) = common[pc].get() {
                steps[pc].handler.set(handler_for(first, common.get(pc + 1).and_then(Cell::get)));
            }
        }
    }
}
