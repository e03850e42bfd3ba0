//! Saving and restoring all of a guest's state, while no guest code runs.
//!
//! Classes stay loaded, but go back to how far they were initialised.

use std::{
    cell::{Cell, RefCell},
    sync::Weak,
};

use super::{Machine, Root};
use crate::{
    heap::{Image, Ref},
    ir::{Inst, Pc, Unlinked},
    link::{Initialization, Method},
    memory::Addr,
};

/// The instructions whose linking took something for granted that a restore can undo.
#[derive(Default)]
pub(super) struct History {
    assumptions: RefCell<Vec<Assumption>>,
    /// The initialisations ever started, whatever was restored.
    initializations: Cell<u64>,
    /// The number of the last one in the current state. States that agree on it have the same constants.
    last: Cell<u64>,
}

impl History {
    pub fn note_initialization(&self) {
        self.initializations.update(|count| count + 1);
        self.last.set(self.initializations.get());
    }
}

struct Assumption {
    method: &'static Method,
    pc: Pc,
    unlinked: &'static Unlinked,
    premise: Premise,
}

#[derive(Clone, Copy)]
pub(crate) enum Premise {
    Initialized(&'static crate::link::Class),
    /// This root holds a constant.
    Filled(Addr),
}

pub(crate) struct State {
    pub machine: u64,
    heap: Image,
    statics: Box<[u8]>,
    classes: Box<[Initialization]>,
    handles: Vec<(Weak<Root>, Ref)>,
    monitors: Vec<(Ref, u64)>,
    hash_state: u32,
    last_initialization: u64,
}

impl State {
    pub fn size(&self) -> usize {
        self.heap.size() + self.statics.len()
    }
}

impl Machine {
    pub fn note_linked(&self, method: &'static Method, pc: Pc, unlinked: &'static Unlinked, premise: Premise) {
        self.history.assumptions.borrow_mut().push(Assumption { method, pc, unlinked, premise });
    }

    pub fn save(&self) -> State {
        self.heap.collect_young(&|each| self.for_roots(each));
        State {
            machine: self.handles.machine,
            heap: self.heap.image(),
            statics: self.statics.start().view(self.statics.used()).into(),
            classes: self.linker.classes.borrow().iter().map(|class| class.initialization.get()).collect(),
            handles: self.handles.save(),
            monitors: self.monitors.0.borrow().clone(),
            hash_state: self.hash_state.get(),
            last_initialization: self.history.last.get(),
        }
    }

    /// The state is one of this machine's.
    pub fn restore(&self, state: &State) {
        let statics = self.statics.start().slice::<u8>(self.statics.used());
        let (saved, later) = statics.split_at_mut(state.statics.len());
        saved.copy_from_slice(&state.statics);
        later.fill(0);
        self.heap.restore(&state.heap);
        self.handles.restore(&state.handles);
        self.monitors.0.borrow_mut().clone_from(&state.monitors);
        self.hash_state.set(state.hash_state);
        self.last_resort.take();
        for (index, class) in self.linker.classes.borrow().iter().enumerate().filter(|(_, class)| class.file.is_some())
        {
            class.initialization.set(state.classes.get(index).copied().unwrap_or(Initialization::NotStarted));
        }
        let mut changed = self.history.last.replace(state.last_initialization) != state.last_initialization;
        self.history.assumptions.borrow_mut().retain(|Assumption { method, pc, unlinked, premise }| {
            let holds = premise.holds();
            if !holds {
                changed = true;
                method.code().replace(*pc, Inst::Unlinked(unlinked));
            }
            holds
        });
        if changed || self.compiler.has_outdated_constants() {
            self.free_all_code();
        }
    }
}

impl Premise {
    pub fn holds(self) -> bool {
        match self {
            Self::Initialized(class) => class.initialization.get() == Initialization::Done,
            Self::Filled(slot) => !slot.read::<Ref>().is_null(),
        }
    }
}
