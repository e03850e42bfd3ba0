//! Saving and restoring all of a guest's state, while no guest code runs.
//!
//! Classes stay loaded, but go back to how far they were initialised.
#![expect(unsafe_code)]

use std::sync::{Arc, Weak};

use super::{
    HostRoot, Runtime,
    initialize::{Failure, Initialization},
    relink::Origin,
};
use crate::heap::{Image, Ref};

pub(crate) struct State {
    pub machine: u64,
    heap: Image,
    statics: Box<[u8]>,
    classes: Box<[(Initialization, Option<Arc<Failure>>)]>,
    host_roots: Vec<(Weak<HostRoot>, Ref)>,
    monitors: Vec<(Ref, u64)>,
    hash_state: u32,
    clock: Option<std::time::Duration>,
}

impl State {
    pub fn size(&self) -> usize {
        self.heap.size() + self.statics.len()
    }
}

impl Runtime {
    pub fn save(&self) -> State {
        let progress = (0..self.linker.classes.count()).map(|index| self.progress(self.linker.classes.at_index(index)));
        // SAFETY: these are all the roots.
        let heap = unsafe {
            self.heap.collect_young(&|each| self.for_roots(each));
            self.heap.image()
        };
        self.history.origin.get_or_init(|| Origin {
            is_initialized: progress.clone().map(|progress| progress.state.get() == Initialization::Done).collect(),
            statics: self.linker.statics.image(),
        });
        State {
            machine: self.host_roots.machine,
            heap,
            statics: self.linker.statics.image(),
            classes: progress.map(|progress| (progress.state.get(), progress.failure.borrow().clone())).collect(),
            host_roots: self.host_roots.save(),
            monitors: self.monitors.0.borrow().clone(),
            hash_state: self.hash_state.get(),
            clock: self.host.clock.set.get(),
        }
    }

    /// The state must be one of this runtime's, and there must be no guest frame and no scope.
    pub unsafe fn restore(&self, state: &State) {
        // SAFETY: the heap and all its roots go back together.
        unsafe {
            self.linker.statics.restore(&state.statics);
            self.heap.restore(&state.heap);
            self.host_roots.restore(&state.host_roots);
        }
        self.monitors.0.borrow_mut().clone_from(&state.monitors);
        self.exception.take();
        self.last_resort.take();
        self.hash_state.set(state.hash_state);
        self.host.clock.set.set(state.clock);
        for index in 0..self.linker.classes.count() {
            let progress = self.progress(self.linker.classes.at_index(index));
            let (initialization, failure) = state.classes.get(index).cloned().unwrap_or_default();
            progress.state.set(initialization);
            progress.failure.replace(failure);
        }
        self.unlink_outdated();
        self.engine().on_initialized();
    }
}
