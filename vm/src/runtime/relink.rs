//! Links an instruction when it first runs, and unlinks it when what it took for granted is undone.

use std::cell::{OnceCell, RefCell};

use classfile::{Constant, Insn};
use rustc_hash::FxHashMap;

use super::{Runtime, Trap, initialize::Initialization};
use crate::{
    class::{Class, Method},
    heap::Static,
    ir::{Code, Inst, Linked, Pc, Unlinked},
};

type Position = (&'static Method, Pc);

/// An instruction, as it was before it was linked.
#[derive(Clone, Copy)]
pub(super) struct Site {
    method: &'static Method,
    code: &'static Code,
    pc: Pc,
    unlinked: &'static Unlinked,
}

/// What linking or compiling takes for granted, and a restore can undo.
#[derive(Clone, Copy)]
pub(crate) enum Premise {
    Initialized(&'static Class),
    /// This root holds a constant.
    Filled(Static),
}

/// The state at the first snapshot. No restore goes back past it.
pub(super) struct Origin {
    /// By the classes' indexes.
    pub is_initialized: Box<[bool]>,
    pub statics: Box<[u8]>,
}

#[derive(Default)]
pub(super) struct History {
    pub origin: OnceCell<Origin>,
    /// The instructions that have been linked, and that a restore may have to unlink.
    revocable: RefCell<FxHashMap<Position, (Site, Premise)>>,
}

impl Runtime {
    /// Says whether the instruction had yet to be linked.
    pub fn link_at(&self, method: &'static Method, pc: Pc) -> Result<bool, Trap> {
        let code = self.linker.prepare(method)?;
        let Inst::Unlinked(unlinked) = code.inst(pc) else { return Ok(false) };
        let site = Site { method, code, pc, unlinked };
        let note = |premise| {
            if self.is_revocable(premise) {
                self.history.revocable.borrow_mut().insert((method, pc), (site, premise));
            }
        };
        let Linked { inst, needs } = self.linker.link(method, unlinked)?;
        if let (Insn::Const(constant), Inst::GetStatic { slot, .. }) = (&unlinked.symbol, inst) {
            self.make_constant(constant)?;
            note(Premise::Filled(slot));
        }
        if let Some(class) = needs {
            self.initialize(class)?;
            note(Premise::Initialized(class));
            if self.progress(class).state.get() == Initialization::Running {
                self.progress(class).provisional.borrow_mut().push(site);
            }
        }
        // The initialiser may have run this very instruction.
        if matches!(code.inst(pc), Inst::Unlinked(_)) {
            self.replace(site, inst);
        }
        Ok(true)
    }

    fn make_constant(&self, constant: &Constant) -> Result<(), Trap> {
        match constant {
            Constant::String(text) => self.scope().string_constant(&text.to_utf16()).map(drop),
            Constant::Class(name) => self.scope().mirror(self.linker.load(name)?).map(drop),
            _ => Ok(()),
        }
    }

    fn replace(&self, site: Site, inst: Inst) {
        site.code.insts[site.pc as usize].set(inst);
        self.engine().on_replaced(site.method, site.pc);
    }

    pub(super) fn unlink(&self, site: Site) {
        self.replace(site, Inst::Unlinked(site.unlinked));
    }

    /// Whether some snapshot may be of a state in which the premise does not hold.
    pub fn is_revocable(&self, premise: Premise) -> bool {
        self.history.origin.get().is_some_and(|origin| match premise {
            Premise::Initialized(class) => origin.is_initialized.get(class.index) != Some(&true),
            Premise::Filled(slot) => self.linker.statics.was_null(slot, &origin.statics),
        })
    }

    /// What an instruction that has run takes for granted, if that is revocable.
    #[cfg(feature = "jit")]
    pub fn premise_at(&self, method: &'static Method, pc: Pc) -> Option<Premise> {
        self.history.revocable.borrow().get(&(method, pc)).map(|linked| linked.1)
    }

    /// The address of a byte that says how far a class is initialised, and the least that it is while the class is as
    /// usable as now.
    #[cfg(feature = "jit")]
    pub fn progress_mark(&self, class: &Class) -> (crate::memory::Addr, u8) {
        let state = &self.progress(class).state;
        (crate::memory::Addr::of(state), state.get().max(Initialization::Running) as u8)
    }

    /// After a restore.
    pub(super) fn unlink_outdated(&self) {
        let holds = |premise| match premise {
            Premise::Initialized(class) => self.is_initialized(class),
            Premise::Filled(slot) => !self.linker.statics.is_null(slot),
        };
        for &(site, premise) in self.history.revocable.borrow().values() {
            if !holds(premise) && !matches!(site.code.inst(site.pc), Inst::Unlinked(_)) {
                site.unlinked.is_revoked.set(true);
                self.unlink(site);
            }
        }
    }
}
