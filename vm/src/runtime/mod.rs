//! The state of a running guest, and the services that native methods, the tiers and the API all use.
//!
//! Safe code reaches objects through a [`Scope`], whose [`Handle`]s follow them when they move. The tiers, which work
//! on raw words, come in through the `unsafe fn`s. The runtime runs guest code only through its [`Engine`].

mod allocate;
mod calls;
mod clock;
mod copy;
mod env;
mod fault;
mod files;
mod host_roots;
mod initialize;
mod monitors;
mod native;
mod null_message;
mod objects;
mod opaque;
mod relink;
mod scope;
mod snapshot;
mod stack;
mod stop;
mod throw;
mod value;

use std::{
    cell::{Cell, OnceCell},
    io,
    sync::Arc,
};

pub(crate) use allocate::checked_length;
pub(crate) use calls::{Arguments, Engine};
pub(crate) use clock::Clock;
pub(crate) use env::{Env, Host, States};
pub(crate) use fault::Fault;
pub use files::{Access, guest_path};
pub(crate) use files::{Files, Place, Stored};
pub(crate) use host_roots::{HostRoot, Tagged};
pub(crate) use native::{Body, Call, Closure, Native, Outcome, Shortcut};
pub(crate) use objects::Room;
pub(crate) use opaque::Inflation;
#[cfg(feature = "jit")]
pub(crate) use relink::Premise;
pub(crate) use scope::{Handle, Scope};
pub(crate) use snapshot::State;
pub(crate) use stack::Frames;
pub(crate) use stop::{StopSignal, StopSwitch};
pub(crate) use throw::{THROWABLE, Trap, misuse};
pub(crate) use value::{Declared, Primitive, Value};

use crate::{
    class::{Class, FieldRef, Method, SideTable},
    heap::{Heap, Ref},
    link::Linker,
    memory::Addr,
};

pub(crate) struct Settings {
    pub heap_limit: usize,
    pub stack_limit: usize,
    /// Whether to collect at every allocation.
    pub stress: bool,
}

/// All of it is behind shared references and cells, since guest code runs in the middle of most operations.
pub(crate) struct Runtime {
    pub stop: StopSignal,
    pub stop_switch: Arc<StopSwitch>,
    pub heap: Heap,
    pub native_stack: stack::NativeStack,
    pub engine: OnceCell<&'static dyn Engine>,
    pub host: Host,
    pub host_roots: host_roots::HostRoots,
    pub monitors: monitors::Monitors,
    temporaries: scope::Temporaries,
    /// The exception of [`Trap::Thrown`].
    exception: Cell<Ref>,
    /// The `OutOfMemoryError` that is thrown when not even one can be made.
    last_resort: Cell<Ref>,
    /// The generator of identity hashes.
    hash_state: Cell<u32>,
    /// Where a `java.lang.Class` has the index of its class.
    mirror_field: OnceCell<FieldRef>,
    history: relink::History,
    initializations: SideTable<Class, initialize::Progress>,
    signatures: SideTable<Method, Box<[Declared]>>,
    bindings: SideTable<Method, native::Binding>,
    null_messages: SideTable<Method, null_message::NullMessages>,
    /// Finds the native methods of the core library.
    pub library: fn(&Method) -> Option<&'static Native>,
    /// Comes last, since the rest refers to what it owns.
    pub linker: Linker,
}

impl Runtime {
    pub fn new(
        settings: &Settings,
        linker: Linker,
        host: Host,
        library: fn(&Method) -> Option<&'static Native>,
    ) -> io::Result<Self> {
        let native_stack = stack::NativeStack::new(settings.stack_limit)?;
        Ok(Self {
            stop: StopSignal::new(native_stack.limit),
            stop_switch: Arc::default(),
            heap: Heap::new(settings.heap_limit, linker.classes.base(), settings.stress)?,
            native_stack,
            engine: OnceCell::new(),
            host,
            host_roots: Default::default(),
            monitors: Default::default(),
            temporaries: scope::Temporaries::new(settings.stack_limit)?,
            exception: Cell::default(),
            last_resort: Cell::default(),
            hash_state: Cell::new(0x2545_F491),
            mirror_field: OnceCell::new(),
            history: Default::default(),
            initializations: SideTable::default(),
            signatures: SideTable::default(),
            bindings: SideTable::default(),
            null_messages: SideTable::default(),
            library,
            linker,
        })
    }

    /// Loads the classes that the VM itself needs.
    pub fn boot(&self) -> Result<(), Trap> {
        self.linker.boot()?;
        self.initialize(self.linker.known().object)?;
        // A JDK's classes take it for granted that `System` has been set up.
        self.linker.library().map_or(Ok(()), |_| self.initialize(self.linker.load("java/lang/System")?))
    }

    fn engine(&self) -> &dyn Engine {
        *self.engine.get().expect("the machine has been put together")
    }

    fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        self.linker.statics.for_roots(each);
        self.temporaries.for_roots(each);
        [&self.exception, &self.last_resort].into_iter().for_each(|root| each(Addr::of(root)));
        self.host_roots.for_roots(each);
        self.monitors.for_roots(each);
        self.native_stack.for_frames(|frames| frames.for_roots(each));
    }
}
