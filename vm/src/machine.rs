//! Puts the layers together, and gives each lower one the way up that it has asked for.
#![expect(unsafe_code)]

use std::{io, sync::Arc};

use crate::{
    class::{Method, Registry},
    heap::{Statics, Storage},
    interpreter::{Frame, Interpreter, Routine},
    ir::Pc,
    jit::{self, Compiler},
    link::{Intrinsics, Linker, Source},
    memory::{Addr, Arena},
    natives,
    runtime::{self, Engine, Host, HostRoot, Runtime, Scope, State, Tagged, Trap, Value, misuse},
};

pub(crate) struct Settings {
    pub runtime: runtime::Settings,
    pub jit: jit::Settings,
    pub stop_query: Option<(String, String)>,
}

pub(crate) struct Machine {
    /// Comes first, so that its thread has ended before anything that it reads is dropped.
    pub compiler: Compiler,
    interpreter: Interpreter,
}

/// Owns a machine, whose parts point to each other. So it never moves, and is never borrowed mutably.
pub(crate) struct MachineBox(Addr);

impl MachineBox {
    /// What the machine gives out as `'static` lasts only as long as this. The caller must use none of it after that.
    pub unsafe fn new(settings: Settings, sources: Vec<Source>, host: Host) -> io::Result<Self> {
        let intrinsics = Intrinsics { find: natives::find_intrinsic, stop_query: settings.stop_query };
        // SAFETY: as the caller promises. No destructor of the machine's follows such a reference.
        let linker = unsafe { Linker::new(sources, intrinsics, Registry::new()?, Statics::new()?, Arena::new()) };
        let runtime = Runtime::new(&settings.runtime, linker, host, natives::find)?;
        let interpreter = Interpreter::new(runtime, settings.runtime.stack_limit)?;
        let machine = Box::new(Machine { compiler: Compiler::new(settings.jit)?, interpreter });
        let owner = Self(Addr(Box::into_raw(machine).expose_provenance()));
        // SAFETY: only the machine itself keeps this reference, and `drop` disconnects the switch.
        unsafe {
            let machine: &'static Machine = owner.0.get();
            machine.runtime().engine.get_or_init(|| machine);
            machine.runtime().stop_switch.connect(Some(&machine.runtime().stop));
            machine.compiler.attach(&machine.interpreter);
        }
        Ok(owner)
    }

    /// The machine's address, as long as nobody changes it.
    #[inline(always)]
    pub fn address(&self) -> &Addr {
        &self.0
    }

    /// The caller must leave it as it is.
    #[inline(always)]
    pub unsafe fn address_mut(&mut self) -> &mut Addr {
        &mut self.0
    }

    #[inline(always)]
    fn machine(&self) -> &Machine {
        // SAFETY: it is there until this is dropped.
        unsafe { self.0.get() }
    }

    pub fn restore(&mut self, state: &State) -> Result<(), Trap> {
        let machine = self.machine();
        if state.machine != machine.runtime().host_roots.machine {
            return misuse("the snapshot is of another VM");
        }
        // SAFETY: the state is this machine's, and the `&mut` shows that nothing is running on it.
        unsafe { machine.runtime().restore(state) };
        Ok(())
    }
}

impl Drop for MachineBox {
    fn drop(&mut self) {
        // SAFETY: `new` made the box, and once the switch is disconnected nothing else can reach it.
        unsafe {
            self.machine().runtime().stop_switch.connect(None);
            drop(Box::from_raw(std::ptr::with_exposed_provenance_mut::<Machine>(self.0.0)));
        }
    }
}

/// A call whose arguments have been checked, and whose target has been found.
#[derive(Clone)]
pub(crate) struct CheckedCall {
    target: Tagged<Routine>,
    /// Each is a root, or else the word of a primitive or of null.
    arguments: Box<[(Option<Arc<HostRoot>>, u64)]>,
}

impl Machine {
    #[inline(always)]
    pub fn runtime(&self) -> &Runtime {
        &self.interpreter.runtime
    }

    #[inline(always)]
    unsafe fn call_frame(&self, frame: Frame) -> Result<u64, Trap> {
        // SAFETY: as the caller promises, the frame has just been pushed and has its arguments.
        unsafe { self.compiler.call_frame(&self.interpreter, frame) }
    }

    pub fn check_call(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<CheckedCall, Trap> {
        let roots = &self.runtime().host_roots;
        let target = roots.tag(self.interpreter.routine(self.runtime().target(method, arguments)?));
        let keep = |value: &Value<'_>| (value.object().map(|object| roots.add(object)), value.word());
        Ok(CheckedCall { target, arguments: arguments.iter().map(keep).collect() })
    }

    #[inline(always)]
    pub fn repeat<'s>(&self, scope: &'s Scope<'s>, call: &CheckedCall) -> Result<Value<'s>, Trap> {
        let runtime = self.runtime();
        let Some(routine) = runtime.host_roots.untag(call.target) else {
            return misuse("the method belongs to another VM");
        };
        // A restore may have undone this.
        if routine.method.is_static() {
            runtime.initialize(routine.method.owner)?;
        }
        let frame = self.interpreter.push_frame(routine)?;
        // SAFETY: the arguments were checked against this method, and nothing allocates before the result is held.
        unsafe {
            for (reg, (root, word)) in (0..).zip(&call.arguments) {
                frame.set(reg, if let Some(root) = root { runtime.host_roots.get(root)?.0 } else { *word });
            }
            let result = self.call_frame(frame)?;
            Ok(scope.value(routine.method.result.map(Storage::from), result))
        }
    }
}

impl Engine for Machine {
    #[inline(always)]
    unsafe fn invoke(&self, method: &'static Method, arguments: &[Value<'_>]) -> Result<u64, Trap> {
        let frame = self.interpreter.push_frame(self.interpreter.routine(method))?;
        // SAFETY: as the caller promises, the arguments fit.
        unsafe {
            (0..).zip(arguments).for_each(|(reg, value)| frame.set(reg, value.word()));
            self.call_frame(frame)
        }
    }

    fn on_replaced(&self, method: &'static Method, pc: Pc) {
        self.interpreter.encode_again(method, pc);
    }

    fn on_initialized(&self) {
        self.compiler.check_constants();
    }

    fn discard_code(&self) {
        self.compiler.discard_code();
    }
}
