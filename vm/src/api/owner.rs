//! Who may touch a machine, and from which thread.
#![expect(unsafe_code)]

use std::{
    marker::PhantomData,
    ops::{Deref, DerefMut},
    ptr,
    rc::Rc,
    sync::Arc,
    time::Duration,
};

use super::{Array, Builder, Element, Error, Result, error::report};
use crate::{
    heap::HeapStats,
    link::Source,
    machine::{Machine, MachineBox, Settings},
    memory::Addr,
    runtime::{Call, Closure, Handle, Host, Outcome, Primitive, Runtime, Scope, State, States, StopSwitch, Trap},
};

/// A virtual machine. Its operations are those of [`Guest`], which it dereferences to.
///
/// A process can have any number of them, and each can move between threads. Dropping one frees its heap and its code.
pub struct Vm {
    machine: MachineBox,
    not_sync: PhantomData<*const Machine>,
}

// SAFETY: a machine's cells and raw pointers lead only to what it owns, and the host's closures and streams are `Send`.
unsafe impl Send for Vm {}

/// The operations on a VM. A native method of the host gets one too, to call back with.
// It is unsized, so that nobody can move or swap it. It must not lie at the machine's own address: the optimiser would
// take the machine for as unchanging, or as unshared, as a reference to the guest is.
#[repr(C)]
pub struct Guest {
    machine: Addr,
    not_sync: PhantomData<*const Machine>,
    _unsized: [()],
}

impl Guest {
    /// The address must be that of a machine.
    #[inline(always)]
    unsafe fn of(machine: &Addr) -> &Self {
        // SAFETY: with an empty tail, a guest is its first field.
        unsafe { &*(ptr::slice_from_raw_parts(ptr::from_ref(machine), 0) as *const Self) }
    }

    /// Besides, the result must be the machine's only `Guest` that is in use until it is dropped.
    #[inline(always)]
    unsafe fn of_mut(machine: &mut Addr) -> &mut Self {
        // SAFETY: as above.
        unsafe { &mut *(ptr::slice_from_raw_parts_mut(ptr::from_mut(machine), 0) as *mut Self) }
    }

    #[inline(always)]
    fn machine(&self) -> &Machine {
        // SAFETY: a guest is borrowed from its machine's owner.
        unsafe { self.machine.get() }
    }

    #[inline(always)]
    pub(super) fn runtime(&self) -> &Runtime {
        self.machine().runtime()
    }

    /// Runs `body` on the guest's stack, and turns its trap into an error.
    #[inline(always)]
    pub(super) fn enter<T>(&mut self, body: impl FnOnce(&Machine, &Scope<'_>) -> Result<T, Trap>) -> Result<T> {
        let (machine, runtime) = (self.machine(), self.runtime());
        let (mut body, mut result) = (Some(body), None);
        // Only a pointer goes from one stack to the other. Copying more stalls the processor for longer than a tick takes.
        let mut run = |outermost| {
            let outcome = body.take().map(|body| body(machine, &runtime.scope()));
            result = outcome.map(|outcome| outcome.map_err(|trap| Box::new(report(runtime, trap, outermost))));
        };
        runtime.native_stack.enter(&mut run);
        result.expect("the body has run").map_err(|error| *error)
    }

    /// For what neither allocates in the guest, nor writes to it, nor runs its code.
    #[inline(always)]
    pub(super) fn look<T>(&self, body: impl FnOnce(&Scope<'_>) -> Result<T, Trap>) -> Result<T> {
        body(&self.runtime().scope()).map_err(usage)
    }

    /// The elements of an array, in place.
    #[inline]
    pub fn slice<T: Element>(&self, array: &Array<T>) -> Result<&[T]> {
        // SAFETY: whatever could move or change them needs the guest mutably.
        self.with_array(array, |array| unsafe { array.elements() })
    }

    /// The elements of an array, in place, to change.
    #[inline]
    pub fn slice_mut<T: Element>(&mut self, array: &Array<T>) -> Result<&mut [T]> {
        // SAFETY: the guest is borrowed mutably for as long as they are.
        self.with_array(array, |array| unsafe { array.elements_mut() })
    }

    #[inline(always)]
    fn with_array<T: Primitive, R>(&self, array: &Array<T>, body: impl FnOnce(Handle<'_>) -> R) -> Result<R> {
        self.look(|scope| array.as_object().handle(scope).map(body))
    }

    #[inline(always)]
    pub(super) fn states(&self) -> &States {
        // SAFETY: changing them needs the guest mutably, and only one guest of a machine is in use at a time.
        unsafe { &*self.runtime().host.states.get() }
    }

    #[inline(always)]
    pub(super) fn states_mut(&mut self) -> &mut States {
        // SAFETY: the guest is borrowed mutably for as long as they are.
        unsafe { &mut *self.runtime().host.states.get() }
    }

    pub(super) fn states_with<T: Element>(&mut self, array: &Array<T>) -> Result<(&mut States, &mut [T])> {
        // SAFETY: as for each alone. The states are not in the heap.
        self.with_array(array, |array| unsafe { (&mut *self.runtime().host.states.get(), array.elements_mut()) })
    }

    /// Makes the code of a native method, which gets the guest to call back with.
    pub(super) fn closure(&self, body: impl for<'s> Fn(&mut Guest, &Call<'s>) -> Outcome<'s> + 'static) -> Closure {
        let machine = self.machine;
        Rc::new(move |call| {
            let mut machine = machine;
            // SAFETY: guest code runs only within `enter`, whose guest is borrowed mutably and lies unused meanwhile.
            body(unsafe { Self::of_mut(&mut machine) }, call)
        })
    }

    /// Collects the whole heap now.
    pub fn collect(&mut self) {
        self.runtime().collect();
    }

    /// What the VM has done so far.
    pub fn stats(&self) -> Stats {
        let compiler = self.machine().compiler.stats();
        Stats {
            heap: self.runtime().heap.stats(),
            classes: self.runtime().linker.classes.count(),
            compilations: compiler.compilations,
            compiler_failures: compiler.failures,
            code_size: compiler.code_size,
            deoptimizations: compiler.deoptimizations,
            longest_compiler_pause: compiler.longest_pause,
        }
    }
}

#[cold]
fn usage(trap: Trap) -> Error {
    let Trap::Misuse(message) = trap else { unreachable!("only allocation and guest code trap") };
    Error::Usage(message.into_string())
}

/// Counters for tuning and tests.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Stats {
    /// The collector's.
    pub heap: HeapStats,
    /// The classes that are loaded.
    pub classes: usize,
    /// The methods and loops that were compiled, each time counted.
    pub compilations: u64,
    /// The times that the compiler has failed by a fault of its own. Such a method is interpreted.
    pub compiler_failures: u64,
    /// The bytes of machine code.
    pub code_size: usize,
    /// The times that compiled code met what it had left out, and handed over to the interpreter.
    pub deoptimizations: u64,
    /// The longest that the guest has waited for the compiler.
    pub longest_compiler_pause: Duration,
}

impl Vm {
    /// Starts with no class path, and the default limits.
    pub fn builder() -> Builder {
        Builder::default()
    }

    pub(super) fn boot(settings: Settings, sources: Vec<Source>, host: Host) -> Result<Self> {
        // SAFETY: the host gets the machine's references only as tagged addresses.
        let machine = unsafe { MachineBox::new(settings, sources, host) }.map_err(Error::Memory)?;
        let mut vm = Self { machine, not_sync: PhantomData };
        vm.enter(|_, scope| scope.boot())?;
        Ok(vm)
    }

    fn has_stop_query(&self) -> bool {
        self.runtime().linker.intrinsics.stop_query.is_some()
    }

    /// A handle with which any thread can stop the guest.
    pub fn stopper(&self) -> Stopper {
        Stopper { switch: self.runtime().stop_switch.clone(), may_have_grace: self.has_stop_query() }
    }

    /// Says whether a stop has been requested since the last call ended, and withdraws the request.
    #[inline]
    pub fn take_stop_request(&mut self) -> bool {
        let is_requested = self.runtime().stop.is_requested();
        if is_requested {
            self.runtime().stop_switch.withdraw();
        }
        is_requested
    }

    /// Withdraws a request for a [pause](Stopper::pause), and leaves one to stop.
    pub fn withdraw_pause(&mut self) {
        self.runtime().stop_switch.withdraw_pause();
    }

    /// Makes a call that may end of its own accord when a stop is requested: the guest learns of that through
    /// [`Builder::stop_query`], and is stopped only if it goes on for another 20 ms or so. If it returns in time, the
    /// request stays, for [`Vm::take_stop_request`].
    #[inline]
    pub fn with_grace<T>(&mut self, call: impl FnOnce(&mut Guest) -> Result<T>) -> Result<T> {
        if self.has_stop_query() {
            self.runtime().stop.start_grace();
        }
        if self.runtime().stop.is_binding() {
            // The reminders of an earlier request may have ended.
            self.stopper().stop();
        }
        let result = call(self);
        self.runtime().stop.end_grace();
        result
    }

    /// Saves all of the guest's state: its objects, its static fields, and which classes are initialised.
    pub fn snapshot(&mut self) -> Snapshot {
        Snapshot(self.runtime().save())
    }

    /// Goes back, or forwards, to a snapshot of this VM. Handles that did not exist when it was taken give errors.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.machine.restore(&snapshot.0).map_err(usage)
    }
}

impl Deref for Vm {
    type Target = Guest;

    #[inline(always)]
    fn deref(&self) -> &Guest {
        // SAFETY: it is the machine's address.
        unsafe { Guest::of(self.machine.address()) }
    }
}

impl DerefMut for Vm {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Guest {
        // SAFETY: a guest never changes the address, and this is the only one while the VM is borrowed.
        unsafe { Guest::of_mut(self.machine.address_mut()) }
    }
}

impl std::fmt::Debug for Vm {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Vm").field(&self.stats()).finish()
    }
}

/// The state of a [`Vm`] at one moment. It can be restored any number of times.
pub struct Snapshot(State);

impl Snapshot {
    /// The bytes of memory that it takes.
    pub fn size(&self) -> usize {
        self.0.size()
    }
}

/// Stops a guest that does not return, from any thread.
#[derive(Clone, Debug)]
pub struct Stopper {
    switch: Arc<StopSwitch>,
    may_have_grace: bool,
}

impl Stopper {
    /// Makes the call that is under way, or else the next one, end with [`Error::Stopped`]. The guest cannot catch that,
    /// and its `finally` blocks do not run. The VM stays usable.
    pub fn stop(&self) {
        self.switch.request(self.may_have_grace);
    }

    /// Makes an executor's run that is under way, or else its next one, end between two steps. Nothing is cut off.
    pub fn pause(&self) {
        self.switch.pause();
    }
}
