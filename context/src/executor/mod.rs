//! Steps serial threads from Rust.
//!
//! The rounds themselves are the loop of the Java `SerialThreadExecutor`. So both follow the same rules, and a whole
//! [`Executor::run`] is one call into the guest, which the compiler turns into direct calls of the threads.

mod state;
mod threads;
mod time;

use std::{
    fmt,
    ops::{Deref, DerefMut},
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    thread,
};

pub use threads::ThreadId;
use threads::{JAVA_EXECUTOR, Threads, java_executor};
pub use time::RunOutcome;
use vm::{Arguments, Builder, Error, FromGuest, Guest, Method, Object, Prepared, Result, StackFrame, Stopper, Vm};

use crate::RUNTIME_CLASSES;

const HOST: &str = "org.serialthreads.runtime.Host";
const STRAND: &str = "org.serialthreads.runtime.Strand";

/// How [`Executor::tick`] or [`Executor::run`] has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Every thread has made all its steps.
    Running,
    /// This thread's `run()` has ended, and the remaining steps were not made.
    Finished(ThreadId),
}

/// A step has failed: the guest threw, exited or was stopped.
#[derive(thiserror::Error)]
#[error("in the serial thread {name}: {error}")]
#[non_exhaustive]
pub struct Failure {
    /// The thread whose turn it was.
    pub thread: ThreadId,
    /// The name of its runnable's class.
    pub name: String,
    /// What happened.
    pub error: Error,
}

/// As it is displayed, since that is what `main` and `unwrap` print.
impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        failure.error
    }
}

impl Failure {
    /// Whether the guest has been unwound without running any handler.
    fn cuts_off(error: &Error) -> bool {
        matches!(error, Error::Stopped | Error::Exit(_))
    }
}

/// The Java executor.
#[derive(Clone)]
struct Rounds {
    object: Object,
    /// The call that makes one round.
    one: Prepared<bool>,
}

/// All of an executor's state that is not in the guest.
#[derive(Clone, Default)]
struct Schedule {
    /// Made at the first step.
    rounds: Option<Rounds>,
    scheduler: Option<Object>,
    failed: Option<ThreadId>,
}

/// Runs serial threads on an embedded VM. It dereferences to that VM's [`Guest`], for calls, fields and arrays.
///
/// A thread that has finished or failed starts again from the top of `run()` on its next turn, unless it is
/// [removed](Executor::remove). Each call goes on with the thread after the last one that ran.
pub struct Executor {
    vm: Vm,
    schedule: Schedule,
    run: Method<bool>,
}

/// The state of an [`Executor`] between two steps, suspended threads included.
pub struct Snapshot {
    vm: vm::Snapshot,
    threads: Threads,
    schedule: Schedule,
}

impl Snapshot {
    /// The bytes of memory that it takes.
    pub fn size(&self) -> usize {
        self.vm.size()
    }
}

impl Executor {
    /// Builds the VM, with the `org.serialthreads` runtime added. Its classes must have been rewritten.
    pub fn new(vm: Builder) -> Result<Self> {
        let mut vm = vm.embedded_first(RUNTIME_CLASSES).stop_query(HOST, "stopRequested").build()?;
        let run = vm.method(JAVA_EXECUTOR, "runRounds")?;
        vm.insert_state(Threads::default());
        Ok(Self { vm, schedule: Schedule::default(), run })
    }

    /// Adds the thread of an `IRunnable`, last in the order of turns.
    pub fn spawn(&mut self, runnable: &Object) -> Result<ThreadId> {
        self.vm.with_grace(|guest| Self::spawn_from(guest, runnable))
    }

    /// The same from a native method. If that is in a round, the new thread has its first turn in it.
    pub fn spawn_from(guest: &mut Guest, runnable: &Object) -> Result<ThreadId> {
        threads::add(guest, runnable, false)
    }

    /// Makes a runnable with a constructor, and spawns it.
    pub fn spawn_new(&mut self, class: &str, arguments: impl Arguments) -> Result<ThreadId> {
        let runnable = self.vm.new_object(class, arguments)?;
        self.spawn(&runnable)
    }

    /// Takes a thread out of the rounds or off its clock, and gives its runnable. Spawning that again goes on where it
    /// was suspended.
    pub fn remove(&mut self, thread: ThreadId) -> Result<Object> {
        self.vm.with_grace(|guest| threads::remove(guest, thread))
    }

    /// The threads, in the order of spawning, which is that of their turns.
    pub fn threads(&self) -> impl ExactSizeIterator<Item = ThreadId> {
        Threads::of(&self.vm).map(|threads| threads.all.keys()).unwrap_or_default().copied()
    }

    /// The runnable of a thread.
    pub fn runnable(&self, thread: ThreadId) -> Result<Object> {
        Ok(Threads::of(&self.vm)?.get(thread)?.runnable.clone())
    }

    /// The Java `SerialThread`, to call `reset`, `cancel` or `state` on.
    pub fn serial_thread(&mut self, thread: ThreadId) -> Result<Object> {
        let runnable = self.runnable(thread)?;
        self.vm.call_static(STRAND, "of", (&runnable,))
    }

    /// Where a thread is suspended, with the innermost method first. Empty before its first step and after its last.
    pub fn stack_trace(&mut self, thread: ThreadId) -> Result<Vec<StackFrame>> {
        let strand = self.serial_thread(thread)?;
        let elements: Object = self.vm.call(&strand, "getStackTrace", ())?;
        (0..self.vm.length(&elements)?)
            .map(|index| {
                let element: Object = self.vm.element(&elements, index)?;
                Ok(StackFrame {
                    class: self.vm.call(&element, "getClassName", ())?,
                    method: self.vm.call(&element, "getMethodName", ())?,
                    file: self.vm.call(&element, "getFileName", ())?,
                    line: self.vm.call::<i32>(&element, "getLineNumber", ())?.try_into().ok(),
                })
            })
            .collect()
    }

    /// Steps each thread once.
    #[inline]
    pub fn tick(&mut self) -> Result<Status, Failure> {
        self.run(1)
    }

    /// Steps each thread `rounds` times, in turn. It returns early if a thread finishes or fails, or on a stop.
    pub fn run(&mut self, mut rounds: u64) -> Result<Status, Failure> {
        if self.schedule.rounds.is_none() {
            self.open_rounds().map_err(|error| self.failure(error))?;
        }
        while rounds > 0 {
            let now = rounds.min(i32::MAX as u64);
            rounds -= now;
            match self.run_in_guest(now as i32) {
                Ok(true) if self.vm.take_stop_request() => return Err(self.failure(Error::Stopped)),
                Ok(true) if rounds > 0 && self.threads().len() == 0 => break,
                Ok(true) => {}
                Ok(false) => return Ok(Status::Finished(self.last_thread())),
                Err(error) => {
                    if Failure::cuts_off(&error) {
                        self.abandon_step();
                    }
                    return Err(self.failure(error));
                }
            }
        }
        Ok(Status::Running)
    }

    /// A handle with which any thread can stop the guest. [`Executor::run`] then ends between two steps, and every
    /// thread keeps its place. Only a step that goes on for another 20 ms or so is cut off, and its thread reset.
    /// [`Stopper::pause`] waits for any step.
    pub fn stopper(&self) -> Stopper {
        self.vm.stopper()
    }

    /// Saves the whole guest in memory.
    pub fn snapshot(&mut self) -> Snapshot {
        let threads = Threads::of(&self.vm).cloned().unwrap_or_default();
        Snapshot { vm: self.vm.snapshot(), threads, schedule: self.schedule.clone() }
    }

    /// Goes back, or forwards, to a snapshot. Handles that did not exist when it was taken give errors afterwards.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.vm.restore(&snapshot.vm)?;
        self.vm.insert_state(snapshot.threads.clone());
        self.schedule.clone_from(&snapshot.schedule);
        Ok(())
    }

    #[inline]
    fn run_in_guest(&mut self, count: i32) -> Result<bool> {
        let Some(rounds) = &self.schedule.rounds else { return Ok(true) };
        let call = |guest: &mut Guest| {
            if count == 1 { guest.repeat(&rounds.one) } else { guest.invoke(self.run, (&rounds.object, count)) }
        };
        let result = catch_unwind(AssertUnwindSafe(|| self.vm.with_grace(call)));
        self.after_panic(result, Self::abandon_step)
    }

    /// Goes on with the panic of a native method, once `clean_up` has dealt with the step that it has cut off.
    #[inline]
    fn after_panic<T>(&mut self, result: thread::Result<T>, clean_up: impl FnOnce(&mut Self)) -> T {
        result.unwrap_or_else(|panic| {
            clean_up(self);
            resume_unwind(panic)
        })
    }

    #[cold]
    fn open_rounds(&mut self) -> Result<()> {
        if let Some(object) = Threads::of(&self.vm)?.java_executor.clone() {
            let one = self.vm.prepare(self.run, (&object, 1))?;
            self.schedule.rounds = Some(Rounds { object, one });
        }
        Ok(())
    }

    /// Calls a short method of the Java executor. A request to stop is left for the next call.
    fn ask_rounds<R: FromGuest>(&mut self, method: &str) -> Result<R> {
        self.vm.with_grace(|guest| {
            let executor = java_executor(guest)?;
            guest.call(&executor, method, ())
        })
    }

    /// The thread that has had the last turn, or else the one that will have the first.
    fn last_thread(&mut self) -> ThreadId {
        let ticket = self.ask_rounds::<i64>("lastTicket");
        let first = self.threads().next().unwrap_or(ThreadId(0));
        ticket.ok().and_then(|ticket| ticket.try_into().ok()).map_or(first, ThreadId)
    }

    /// For a step that was unwound without any `finally`. Its thread's frames are partly those of an earlier step.
    #[cold]
    fn abandon_step(&mut self) {
        // The caller has a failure of its own to report.
        let _ = self.ask_rounds::<()>("abandonStep");
    }

    #[cold]
    fn failure(&mut self, error: Error) -> Failure {
        let thread = self.last_thread();
        let name = self.runnable(thread).and_then(|runnable| self.vm.class_name(&runnable));
        Failure { thread, name: name.unwrap_or_default(), error }
    }
}

impl Deref for Executor {
    type Target = Guest;

    fn deref(&self) -> &Guest {
        &self.vm
    }
}

impl DerefMut for Executor {
    fn deref_mut(&mut self) -> &mut Guest {
        &mut self.vm
    }
}

impl fmt::Debug for Executor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Executor").field("threads", &self.threads().len()).field("vm", &self.vm).finish()
    }
}
