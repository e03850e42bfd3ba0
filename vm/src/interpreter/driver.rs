//! Runs the handlers, and does what they leave: entering methods, unwinding, and changing tier.

use super::{
    CompiledTier, Completion, Frame, Interpreter, Ip, Position, Routine,
    frame::Run,
    handlers::LOOP_PERIOD,
    step::{Reason, dispatch},
};
use crate::{ir::Pc, runtime::Trap};

/// The step to go on with, and its frame.
pub(super) type Next = Result<(Ip, Frame), Trap>;

impl Interpreter {
    /// Runs the method of a frame from [`Interpreter::push_frame`], which has its arguments.
    #[inline(always)]
    pub unsafe fn call_frame(&self, frame: Frame) -> Result<u64, Trap> {
        if frame.routine().is_foreign { self.run_native(frame) } else { self.run(Position::Entering(frame), None) }
    }

    /// What [`Interpreter::run`] comes to for a native method.
    unsafe fn run_native(&self, frame: Frame) -> Result<u64, Trap> {
        self.with_run(Position::Entering(frame), |_| {
            self.stack_top.set(frame.end());
            let result = self.runtime.call_native(frame.routine().method, frame.registers());
            result.map_err(|trap| self.runtime.materialize(trap))
        })
    }

    /// Runs frames that were pushed on the boundary, until the first of them ends.
    pub unsafe fn run(&self, start: Position, trap: Option<Trap>) -> Result<u64, Trap> {
        self.with_run(start, |run| self.drive(run, start, trap))
    }

    #[inline(always)]
    unsafe fn drive(&self, run: &Run, start: Position, trap: Option<Trap>) -> Result<u64, Trap> {
        let mut next = match (start, trap) {
            (_, Some(trap)) => Err(trap),
            (Position::Entering(frame), _) if let Some(fuel) = frame.routine().fuel.get().checked_sub(1) => {
                frame.routine().fuel.set(fuel);
                Ok((frame.routine().start.get(), frame))
            }
            (Position::Entering(frame), _) => self.enter(run, frame),
            (position, _) => Ok(position.step_and_frame()),
        };
        loop {
            let (ip, frame) = match next {
                Ok(place) => place,
                Err(trap) => self.unwind(run, trap)?,
            };
            next = match dispatch(ip, frame, self).parts() {
                (Reason::Done, _, frame) => return Ok(frame.get(0)),
                (Reason::Enter, _, frame) => self.enter(run, frame),
                (reason, ip, frame) => {
                    run.move_to(Position::Before(ip, frame));
                    match reason {
                        // The step may be the one after the boundary, which has no frame.
                        Reason::Poll => self.runtime.stop.check().map(|()| (ip, frame)),
                        Reason::Hot => self.hot_loop(run, ip, frame),
                        _ => {
                            self.stack_top.set(frame.end());
                            self.execute(ip, frame).inspect_err(|trap| frame.routine().note_trap(ip, trap))
                        }
                    }
                }
            };
        }
    }

    /// `None` also while the native stack is too low for compiled frames.
    #[inline(always)]
    fn usable_tier(&self) -> Option<&dyn CompiledTier> {
        self.compiled_tier.get().copied().filter(|_| self.runtime.native_stack.has_room_for_compiled_code())
    }

    unsafe fn enter(&self, run: &Run, frame: Frame) -> Next {
        let routine = frame.routine();
        if frame.registers() > self.stack_end {
            self.leave(run, frame);
            return Err(Trap::stack_overflow());
        }
        if routine.threaded.get().is_none() {
            run.move_to(Position::Entering(frame));
            self.stack_top.set(frame.end());
            if routine.is_foreign {
                return Ok(frame.pop(self.runtime.call_native(routine.method, frame.registers())?));
            }
            self.prepare(routine)?;
        }
        if self.compiled_tier.get().is_none() {
            routine.refuel(u32::MAX);
        }
        match self.usable_tier().and_then(|tier| Some((tier, tier.code_for_call(routine)?))) {
            Some((tier, code)) => self.delegate(run, frame, || tier.call(code, frame)),
            None => self.runtime.stop.check().map(|()| (routine.start.get(), frame)),
        }
    }

    unsafe fn hot_loop(&self, run: &Run, ip: Ip, frame: Frame) -> Next {
        self.runtime.stop.check()?;
        let (routine, Some(tier)) = (frame.routine(), self.usable_tier()) else { return Ok((ip, frame)) };
        let Some(code) = tier.code_for_loop(routine.method, routine.pc_of(ip), LOOP_PERIOD) else {
            return Ok((ip, frame));
        };
        // If the code hands the loop back, as it does for an exception, its very next turn reports again.
        self.loop_counter.get().inspect(|counter| counter.update(|count| count.wrapping_sub(1)));
        self.delegate(run, frame, || tier.enter_loop(code, frame))
    }

    /// Takes the innermost frame off the stack. Its registers stay until the next push.
    unsafe fn leave(&self, run: &Run, frame: Frame) {
        let (call, caller) = frame.caller();
        run.move_to(Position::Calling(call, caller));
        self.stack_top.set(frame.start());
    }

    /// Has compiled code do the rest of a frame's work.
    #[inline(always)]
    unsafe fn delegate(&self, run: &Run, frame: Frame, compiled: impl FnOnce() -> Completion) -> Next {
        let (routine, call) = (frame.routine(), frame.caller().0);
        self.leave(run, frame);
        self.check_stacks()?;
        let completion = compiled();
        // Other frames may have been there meanwhile.
        Frame::push(frame.start(), routine, call);
        match completion {
            Completion::Returned(value) => Ok(frame.pop(value)),
            Completion::Failed(trap) => Err(trap),
            Completion::Continues(position, trap) => {
                run.move_to(position);
                trap.map_or(Ok(position.step_and_frame()), Err)
            }
        }
    }

    /// Finds the handler of an exception. The error is what leaves the run.
    #[cold]
    unsafe fn unwind(&self, run: &Run, trap: Trap) -> Next {
        let trap = self.runtime.materialize(trap);
        if !matches!(trap, Trap::Thrown) {
            return Err(trap);
        }
        for position in run.positions() {
            let frame = position.step_and_frame().1;
            let routine = frame.routine();
            if let Some(handler) = position.pc().and_then(|pc| self.find_handler(routine, pc)) {
                frame.set(routine.code().exception, self.runtime.catch_raw().0);
                // A handler may cover itself, and then loops without any jump.
                return self.runtime.stop.check().map(|()| (routine.step_at(handler), frame));
            }
        }
        Err(trap)
    }

    /// The handler at an instruction for the current exception.
    pub fn find_handler(&self, routine: &Routine, pc: Pc) -> Option<Pc> {
        let (thrown, linker, code) = (self.runtime.thrown_class()?, &self.runtime.linker, routine.code());
        // A class that is not loaded has no instances.
        let catches = |name: &str| linker.loaded(name).is_some_and(|class| linker.classes.is_subtype(thrown, class));
        let index = code.catches_at(pc).iter().position(|catch| catch.class.as_deref().is_none_or(catches))?;
        routine.threaded().has_caught[code.places[pc as usize].catches as usize][index].set(true);
        Some(code.catches_at(pc)[index].target)
    }
}
