//! Calls between compiled code and the runtime.
//!
//! Compiled code takes its caller's block and then its arguments, as integers: the first few in the registers of the C
//! convention, and the rest in [`Compiler::arguments`]. A call that does not return normally sets [`Pending`], and each
//! compiled caller then goes to [`resume`].
//!
//! # Safety
//!
//! Each `unsafe fn` here is called by compiled code, or calls it, and needs what that code was compiled for: arguments
//! of their declared types, and a frame that is as its site describes.
#![expect(unsafe_code, unsafe_op_in_unsafe_fn, reason = "one contract, stated above, covers the file")]

use std::cell::Cell;

use classfile::Kind;
use smallvec::SmallVec;

use super::{
    Compiler, Unit,
    frames::{Callee, Caller, CompiledFrame, Helper, Purpose, Source},
    graph::Reason,
    processor::call_compiled,
};
use crate::{
    class::{Answer, Class, Method, boxes::SMALL},
    heap::{Ref, Storage, object::ELEMENTS},
    interpreter::{CompiledTier, Completion, Frame, Interpreter, MachineCode, Routine},
    ir::Pc,
    runtime::{Fault, Room, Runtime, Trap},
};

pub(super) const REGISTER_ARGUMENTS: usize = 5;

/// What a compiled frame has to do in place of going on after its call.
#[derive(Default)]
pub(super) struct Pending {
    /// What compiled code tests.
    pub is_set: Cell<bool>,
    completion: Cell<Option<Completion>>,
}

impl Pending {
    /// Gives what to return to compiled code, which ignores it.
    #[cold]
    fn set(&self, completion: Completion) -> u64 {
        self.is_set.set(true);
        self.completion.set(Some(completion));
        0
    }

    #[inline(always)]
    fn take(&self) -> Option<Completion> {
        if !self.is_set.get() {
            return None;
        }
        self.is_set.set(false);
        self.completion.take()
    }
}

/// Compiled code leaves anything in the upper half of a 32-bit value.
#[inline(always)]
fn normalized(kind: Option<Kind>, word: u64) -> u64 {
    if matches!(kind, Some(Kind::Int | Kind::Float)) { word & u64::from(u32::MAX) } else { word }
}

impl CompiledTier for Compiler {
    fn code_for_call(&self, routine: &'static Routine) -> Option<MachineCode> {
        self.entries.get(routine.method).or_else(|| self.on_call(routine))
    }

    fn code_for_loop(&self, method: &'static Method, pc: Pc, turns: u32) -> Option<MachineCode> {
        self.on_loop(method, pc, turns)
    }

    #[inline(always)]
    unsafe fn call(&self, code: MachineCode, frame: Frame) -> Completion {
        let method = frame.routine().method;
        for index in REGISTER_ARGUMENTS..method.parameters.len() {
            self.arguments[index].set(frame.get(index as u16));
        }
        self.run_code(code, method, [frame.get(0), frame.get(1), frame.get(2), frame.get(3), frame.get(4)])
    }

    unsafe fn enter_loop(&self, code: MachineCode, frame: Frame) -> Completion {
        self.run_code(code, frame.routine().method, [frame.registers().0 as u64, 0, 0, 0, 0])
    }
}

impl Compiler {
    #[inline(always)]
    unsafe fn run_code(&self, code: MachineCode, method: &Method, words: [u64; REGISTER_ARGUMENTS]) -> Completion {
        let word = call_compiled(code.0, words);
        self.pending.take().unwrap_or(Completion::Returned(normalized(method.result, word)))
    }

    /// Runs the method of a frame from [`Interpreter::push_frame`], which has its arguments, in the best tier.
    #[inline(always)]
    pub unsafe fn call_frame(&self, interpreter: &Interpreter, frame: Frame) -> Result<u64, Trap> {
        let Some(code) = self.entries.get(frame.routine().method) else { return interpreter.call_frame(frame) };
        match self.call(code, frame) {
            Completion::Returned(value) => Ok(value),
            Completion::Failed(trap) => Err(trap),
            Completion::Continues(position, trap) => interpreter.run(position, trap),
        }
    }

    /// Does something for a compiled frame, and gives the word to return to it.
    #[inline(always)]
    unsafe fn serve(&self, caller: CompiledFrame, body: impl FnOnce() -> Result<u64, Trap>) -> u64 {
        let runtime = self.runtime();
        match runtime.native_stack.with_frames(&caller, || body().map_err(|trap| runtime.materialize(trap))) {
            Ok(word) if !caller.must_leave() => word,
            result => self.pending.set(result.map_or_else(Completion::Failed, Completion::Returned)),
        }
    }

    unsafe fn call_for(&self, caller: CompiledFrame, registers: [u64; REGISTER_ARGUMENTS]) -> Result<u64, Trap> {
        let Purpose::Call(callee) = caller.site().purpose else { unreachable!("only calls come here") };
        let (interpreter, runtime) = (self.interpreter(), self.runtime());
        let argument = |index: usize| registers.get(index).copied().unwrap_or_else(|| self.arguments[index].get());
        let method = match callee {
            Callee::Direct(method) => method,
            Callee::Virtual(site, selector) => {
                let class = runtime.linker.classes.of(Ref(argument(0)));
                if runtime.linker.classes.answer(class, selector) == Answer::UNKNOWN {
                    interpreter.learn_receiver(site, class)?;
                }
                runtime.linker.dispatch(class, site.method)?
            }
            Callee::NewArrays(class, count) => {
                let lengths: Vec<_> = (0..count).map(|index| argument(index) as i32).collect();
                return Ok(runtime.scope().new_arrays(class, &lengths)?.raw().0);
            }
            Callee::Link => {
                let innermost = &caller.site().scopes[0];
                if !runtime.link_at(innermost.method, innermost.pc)? {
                    self.note_miss(caller.unit());
                }
                return Ok(0);
            }
        };
        self.call_frame(interpreter, self.frame_for(method, argument)?)
    }

    #[inline(always)]
    unsafe fn frame_for(&self, method: &'static Method, argument: impl Fn(usize) -> u64) -> Result<Frame, Trap> {
        let frame = self.interpreter().push_frame(self.interpreter().routine(method))?;
        for (reg, &kind) in (0..).zip(&method.parameters) {
            frame.set(reg, normalized(Some(kind), argument(reg.into())));
        }
        Ok(frame)
    }

    /// Makes the objects that the frame has done without. `result` is kept up to date.
    unsafe fn materialize_objects(&self, frame: CompiledFrame, result: &mut Ref) -> Result<SmallVec<[Ref; 4]>, Trap> {
        let (runtime, described) = (self.runtime(), &frame.site().objects);
        let scope = runtime.scope();
        let held = scope.hold(*result);
        let made = described.iter().map(|object| scope.allocate(object.class, object.length, Room::Reserve));
        let made: SmallVec<[_; 4]> = runtime.native_stack.with_frames(&frame, || made.collect::<Result<_, _>>())?;
        *result = held.map_or(Ref::NULL, |held| held.raw());

        let mut objects: SmallVec<_> = made.iter().map(|object| object.raw()).collect();
        for (object, description) in objects.iter_mut().zip(described) {
            if let Some([number, existing]) = description.boxed.map(|parts| parts.map(|part| read(frame, part, &[]))) {
                *object =
                    if existing == 0 { box_of(runtime, description.class, number, *object) } else { Ref(existing) };
            }
        }
        for (object, description) in objects.iter().zip(described) {
            for &(offset, storage, source) in &description.fields {
                storage.store(object.at(offset as usize), read(frame, source, &objects));
            }
            runtime.heap.mark_cards(object.at(0), description.class.shape.size_of(*object));
        }
        Ok(objects)
    }

    /// Writes the interpreter's frames for a compiled one, and gives the innermost. `result` is kept up to date.
    unsafe fn rebuild(&self, compiled: CompiledFrame, result: &mut Ref) -> Result<Frame, Trap> {
        // A restore may have unlinked a call that the code has inlined. Its class is ready, so no guest code runs.
        for scope in &compiled.site().scopes[1..] {
            self.runtime().link_at(scope.method, scope.pc)?;
        }
        let (objects, interpreter) = (self.materialize_objects(compiled, result)?, self.interpreter());
        let mut innermost: Option<(Frame, Pc)> = None;
        for scope in compiled.site().scopes.iter().rev() {
            let routine = interpreter.routine(scope.method);
            let frame = match innermost {
                Some((caller, pc)) => caller.push_callee(pc, routine),
                None => interpreter.push_frame_unchecked(routine),
            };
            scope.registers.iter().for_each(|&(reg, source)| frame.set(reg, read(compiled, source, &objects)));
            innermost = Some((frame, scope.pc));
        }
        Ok(innermost.expect("a site is in a method").0)
    }

    /// How the interpreter goes on in place of a compiled frame. `pending` is what came of its call, if it made one.
    unsafe fn take_over(&self, compiled: CompiledFrame, pending: Option<Completion>) -> Completion {
        let (site, interpreter) = (compiled.site(), self.interpreter());
        let has_handler = || {
            site.scopes
                .iter()
                .any(|scope| interpreter.find_handler(interpreter.routine(scope.method), scope.pc).is_some())
        };
        let (result, trap) = match pending {
            Some(Completion::Failed(Trap::Thrown)) if has_handler() => (0, Some(Trap::Thrown)),
            Some(Completion::Returned(word)) => (word, None),
            Some(other) => return other,
            None => (0, None),
        };
        // Linking comes before its instruction. Any other call is the instruction itself.
        let callee = match site.purpose {
            Purpose::Call(callee) if callee != Callee::Link => Some(callee),
            _ => None,
        };
        let is_reference = callee.and_then(Callee::result) == Some(Kind::Reference);
        let mut reference = Ref(if is_reference { result } else { 0 });
        let frame = match self.rebuild(compiled, &mut reference) {
            Ok(frame) => frame,
            Err(trap) => return Completion::Failed(trap),
        };
        let pc = site.scopes[0].pc;
        let position = match (callee, &trap) {
            (None, _) => frame.before(pc),
            (Some(_), Some(_)) => frame.calling(pc),
            (Some(_), None) => {
                if let Some(dst) = frame.routine().code().inst(pc).destination() {
                    frame.set(dst, if is_reference { reference.0 } else { result });
                }
                frame.before(pc + 1)
            }
        };
        Completion::Continues(position, trap)
    }

    /// Gives what a compiled frame returns, after it has given up its work.
    unsafe fn complete(&self, completion: Completion, caller: Caller) -> u64 {
        match (completion, caller.compiled()) {
            (Completion::Continues(position, trap), Some(caller)) => {
                self.serve(caller, || self.interpreter().run(position, trap))
            }
            (Completion::Failed(trap), Some(caller)) => self.serve(caller, || Err(trap)),
            // The driver that called the code goes on itself, so that the native stack does not grow.
            (completion, _) => self.pending.set(completion),
        }
    }
}

unsafe fn read(frame: CompiledFrame, source: Source, objects: &[Ref]) -> u64 {
    match source {
        Source::Slot(offset, storage) => storage.load(frame.slot(offset)),
        Source::Word(word) => word,
        Source::Root(slot) => slot.load(),
        Source::Object(index) => objects[index].0,
    }
}

/// What `valueOf` gives. `spare` is a new object of the class, which is used if a box has to be made.
unsafe fn box_of(runtime: &Runtime, class: &'static Class, word: u64, spare: Ref) -> Ref {
    let field = class.boxed_field();
    field.storage.store(spare.at(field.offset), word);
    let value = if field.storage == Storage::Long { i32::try_from(word as i64).ok() } else { Some(word as i32) };
    let Some((boxes, value)) = class.small_boxes().zip(value.filter(|value| SMALL.contains(value))) else {
        return spare;
    };
    let slot = Ref(boxes.load()).at(ELEMENTS + (value - SMALL.start) as usize * Storage::Reference.size());
    if slot.read::<Ref>().is_null() {
        runtime.heap.store(slot, spare);
    }
    slot.read()
}

unsafe fn compiler_of(unit: &Unit) -> &'static Compiler {
    unit.compiler.get()
}

/// Stands in for a method that has no machine code, and does the other calls that may run guest code.
pub(super) unsafe extern "C" fn bridge(caller: CompiledFrame, a: u64, b: u64, c: u64, d: u64, e: u64) -> u64 {
    let compiler = compiler_of(caller.unit());
    compiler.serve(caller, || compiler.call_for(caller, [a, b, c, d, e]))
}

/// Ends a compiled frame's method in the interpreter, and gives what the frame returns.
pub(super) unsafe extern "C" fn resume(frame: CompiledFrame) -> u64 {
    let compiler = compiler_of(frame.unit());
    if let Purpose::Exit(reason) = frame.site().purpose {
        compiler.stats.borrow_mut().deoptimizations += 1;
        match reason {
            Reason::Expected => {}
            Reason::Hot => compiler.note_hot(frame.unit()),
            Reason::Unseen => compiler.note_miss(frame.unit()),
            Reason::Hoisted(method, pc) => {
                compiler.method_state(method).forbid_hoisting(pc);
                compiler.note_miss(frame.unit());
            }
        }
    }
    compiler.complete(compiler.take_over(frame, compiler.pending.take()), frame.caller())
}

/// Does all of a method's work in the interpreter, whose frames are smaller. The code has put its arguments in
/// [`Compiler::arguments`].
pub(super) unsafe extern "C" fn interpret(unit: &Unit, caller: Caller) -> u64 {
    let compiler = compiler_of(unit);
    let frame = compiler.frame_for(unit.target.method, |index| compiler.arguments[index].get());
    compiler
        .complete(frame.map_or_else(Completion::Failed, |frame| Completion::Continues(frame.before(0), None)), caller)
}

/// For a loop that has to stop. Its method returns at once.
pub(super) unsafe extern "C" fn stop(unit: &Unit, caller: Caller) -> u64 {
    compiler_of(unit).complete(Completion::Failed(Trap::Stopped), caller)
}

/// Gives null if it fails. The interpreter then tries again, and throws.
pub(super) unsafe extern "C" fn allocate(frame: CompiledFrame, length: i32) -> u64 {
    let Purpose::Allocation(class) = frame.site().purpose else { unreachable!("only allocations come here") };
    let runtime = compiler_of(frame.unit()).runtime();
    runtime
        .native_stack
        .with_frames(&frame, || runtime.scope().new_array(class, length).map_or(0, |object| object.raw().0))
}

/// Gives the exception of a fault, or null if it cannot be made. The interpreter then does the instruction again.
pub(super) unsafe extern "C" fn raise(frame: CompiledFrame, first: i32, second: i32) -> u64 {
    let Purpose::Raise(fault) = frame.site().purpose else { unreachable!("only faults come here") };
    let runtime = compiler_of(frame.unit()).runtime();
    let class = |id: i32| runtime.linker.classes.by_id(id as u32);
    let trap = match fault {
        Fault::Null => Trap::null_pointer(),
        Fault::Index => Trap::out_of_bounds(first, second as usize),
        Fault::Cast => Trap::failed_cast(class(first), class(second)),
        Fault::Division => Trap::division_by_zero(),
    };
    runtime.native_stack.with_frames(&frame, || runtime.materialize(trap));
    let is_made = runtime.thrown_class().is_some_and(|class| class.name == fault.class());
    let exception = runtime.catch_raw();
    if is_made && !frame.must_leave() { exception.0 } else { 0 }
}

pub(super) unsafe extern "C" fn identity_hash(runtime: &Runtime, object: Ref) -> i32 {
    runtime.identity_hash(object)
}

/// `memmove`. It has a result because every function that compiled code calls has one.
pub(super) unsafe extern "C" fn move_bytes(target: *mut u8, source: *const u8, bytes: usize) -> usize {
    target.copy_from(source, bytes);
    0
}

impl Helper {
    /// The function. It takes the runtime and the operands, and gives an `int` or a reference.
    pub(super) fn address(self) -> usize {
        unsafe extern "C" fn array_copy(
            runtime: &Runtime,
            source: Ref,
            from: i32,
            target: Ref,
            to: i32,
            count: i32,
        ) -> i32 {
            runtime.try_array_copy(source, from, target, to, count).into()
        }
        unsafe extern "C" fn can_store(runtime: &Runtime, array: Ref, value: Ref) -> i32 {
            let classes = &runtime.linker.classes;
            let fits = |component| value.is_null() || classes.is_subtype(classes.of(value), component);
            classes.of(array).component.is_none_or(fits).into()
        }
        unsafe extern "C" fn clone(runtime: &Runtime, original: Ref) -> Ref {
            runtime.try_clone(original).unwrap_or(Ref::NULL)
        }
        unsafe extern "C" fn new_array(runtime: &Runtime, component: Ref, length: i32) -> Ref {
            let class = (!component.is_null()).then(|| runtime.mirrored(component).array.get()).flatten();
            class.and_then(|class| runtime.try_new_array(class, length)).unwrap_or(Ref::NULL)
        }
        unsafe extern "C" fn is_core(runtime: &Runtime, class: Ref) -> i32 {
            (!class.is_null() && runtime.mirrored(class).has_core_element).into()
        }
        unsafe extern "C" fn is_primitive(runtime: &Runtime, class: Ref) -> i32 {
            runtime.mirrored(class).is_primitive().into()
        }
        unsafe extern "C" fn is_assignable(runtime: &Runtime, to: Ref, from: Ref) -> i32 {
            runtime.linker.classes.is_subtype(runtime.mirrored(from), runtime.mirrored(to)).into()
        }
        unsafe extern "C" fn is_instance(runtime: &Runtime, class: Ref, object: Ref) -> i32 {
            let classes = &runtime.linker.classes;
            (!object.is_null() && classes.is_subtype(classes.of(object), runtime.mirrored(class))).into()
        }
        unsafe extern "C" fn enter(runtime: &Runtime, object: Ref) -> i32 {
            runtime.monitors.enter(object);
            1
        }
        extern "C" fn exit(runtime: &Runtime, object: Ref) -> i32 {
            runtime.monitors.exit(object).is_ok().into()
        }
        (match self {
            Self::ArrayCopy => array_copy as *const (),
            Self::CanStore => can_store as _,
            Self::Clone => clone as _,
            Self::IsAssignable => is_assignable as _,
            Self::IsCore => is_core as _,
            Self::IsInstance => is_instance as _,
            Self::IsPrimitive => is_primitive as _,
            Self::MonitorEnter => enter as _,
            Self::MonitorExit => exit as _,
            Self::NewArray => new_array as _,
        }) as usize
    }
}
