//! What the host keeps in a VM for its native methods, and the guest's clock.

use std::{
    any::{Any, TypeId, type_name},
    time::{Duration, SystemTime},
};

use super::{Array, Element, Error, Guest, Result};
use crate::runtime::States;

fn missing<T>() -> Error {
    Error::Usage(format!("the VM has no state of the type {}: add one with insert_state", type_name::<T>()))
}

fn find_mut<T: Any>(states: &mut States) -> Result<&mut T> {
    states.get_mut(&TypeId::of::<T>()).and_then(|state| state.downcast_mut()).ok_or_else(missing::<T>)
}

impl Guest {
    /// Keeps a value in the VM, where the host and every native method can borrow it by its type. Gives the one of
    /// that type that was there. Snapshots leave it out.
    pub fn insert_state<T: Any + Send>(&mut self, state: T) -> Option<T> {
        let old = self.remove_state();
        self.states_mut().insert(TypeId::of::<T>(), Box::new(state));
        old
    }

    /// Takes the state of this type out of the VM.
    pub fn remove_state<T: Any>(&mut self) -> Option<T> {
        Some(*self.states_mut().remove(&TypeId::of::<T>())?.downcast().ok()?)
    }

    /// The state of this type.
    #[inline]
    pub fn state<T: Any>(&self) -> Result<&T> {
        self.states().get(&TypeId::of::<T>()).and_then(|state| state.downcast_ref()).ok_or_else(missing::<T>)
    }

    /// The state of this type, to change.
    #[inline]
    pub fn state_mut<T: Any>(&mut self) -> Result<&mut T> {
        find_mut(self.states_mut())
    }

    /// The state of this type together with the elements of an array, to copy between them.
    pub fn state_and_slice_mut<T: Any, E: Element>(&mut self, array: &Array<E>) -> Result<(&mut T, &mut [E])> {
        let (states, elements) = self.states_with(array)?;
        Ok((find_mut(states)?, elements))
    }

    /// The time as the guest sees it.
    pub fn clock(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + self.runtime().host.clock.now()
    }

    /// Sets the guest's clock, which from then on stands still: see [`Builder::clock`](crate::Builder::clock).
    pub fn set_clock(&mut self, time: SystemTime) {
        self.runtime().host.clock.set(time);
    }

    /// Sets the guest's clock to that much later.
    pub fn advance_clock(&mut self, length: Duration) {
        self.set_clock(self.clock());
        self.runtime().host.clock.pass(length);
    }
}
