//! Runs threads in the order of emulated time. The logic is that of the Java `Scheduler`.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::mpsc::{RecvTimeoutError, channel},
    thread,
    time::{Duration, Instant},
};

use vm::{Arguments, Error, Guest, Object, Result};

use super::{
    Executor, Failure, ThreadId,
    threads::{self, check_runnable},
};

const SCHEDULER: &str = "org.serialthreads.time.Scheduler";
/// The Java side's interface for this module.
pub(super) const HOSTED_SCHEDULER: &str = "org.serialthreads.time.HostedScheduler";

/// How a run of the scheduler has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RunOutcome {
    /// The time that it was given has come.
    Reached,
    /// The guest has called `Scheduler.stop()`.
    Stopped,
    /// The host has asked for a pause or a stop. The next run goes on as if it had not.
    Paused,
    /// Every thread has ended.
    Finished,
    /// Every thread that is left awaits a signal. The text names each, with its place in the source.
    Deadlock(String),
}

/// A frequency or a count as Java has it.
fn signed(number: u64) -> i64 {
    number.try_into().unwrap_or(i64::MAX)
}

impl Executor {
    /// The Java `Scheduler` that the methods below use. It is made at the first use, unless one has been set.
    pub fn scheduler(&mut self) -> Result<Object> {
        if let Some(scheduler) = &self.schedule.scheduler {
            return Ok(scheduler.clone());
        }
        let scheduler = self.vm.with_grace(|guest| guest.new_object(SCHEDULER, ()))?;
        Ok(self.schedule.scheduler.insert(scheduler).clone())
    }

    /// Uses a scheduler that the guest has made, with its clocks and threads.
    pub fn set_scheduler(&mut self, scheduler: &Object) -> Result<()> {
        if !self.vm.is_instance(scheduler, SCHEDULER)? {
            return Err(Error::Usage(format!("{} is no {SCHEDULER}", self.vm.class_name(scheduler)?)));
        }
        self.schedule.scheduler = Some(scheduler.clone());
        Ok(())
    }

    /// Makes a Java `Clock` with `frequency / divider` cycles in a second.
    pub fn new_clock(&mut self, frequency: u64, divider: u64) -> Result<Object> {
        let scheduler = self.scheduler()?;
        self.vm.with_grace(|guest| guest.call(&scheduler, "clock", (signed(frequency), signed(divider))))
    }

    /// Makes a Java `Signal`.
    pub fn new_signal(&mut self) -> Result<Object> {
        let scheduler = self.scheduler()?;
        self.vm.with_grace(|guest| guest.call(&scheduler, "signal", ()))
    }

    /// Starts the thread of an `IRunnable` on a clock. It takes no part in [`Executor::run`].
    pub fn spawn_on(&mut self, clock: &Object, runnable: &Object) -> Result<ThreadId> {
        self.vm.with_grace(|guest| {
            check_runnable(guest, runnable)?;
            guest.call::<Object>(clock, "start", (runnable,))?;
            threads::add(guest, runnable, true)
        })
    }

    /// Wakes the threads that await a signal, at the present time.
    pub fn raise(&mut self, signal: &Object) -> Result<()> {
        self.vm.with_grace(|guest| guest.call(signal, "raise", ()))
    }

    /// The cycles of a clock since time zero.
    pub fn cycles(&mut self, clock: &Object) -> Result<u64> {
        self.vm.with_grace(|guest| guest.call::<i64>(clock, "cycles", ())).map(|cycles| cycles as u64)
    }

    /// The emulated time, rounded down to a nanosecond.
    pub fn emulated_time(&mut self) -> Result<Duration> {
        let scheduler = self.scheduler()?;
        let time: i64 =
            self.vm.with_grace(|guest| guest.call_static(HOSTED_SCHEDULER, "nanoseconds", (&scheduler,)))?;
        Ok(Duration::from_nanos(time as u64))
    }

    /// Runs the threads on clocks for a span of emulated time. Spans add up with no drift.
    pub fn run_for(&mut self, span: Duration) -> Result<RunOutcome> {
        let scheduler = self.scheduler()?;
        self.run_scheduler("runFor", (&scheduler, i64::try_from(span.as_nanos()).unwrap_or(i64::MAX)))
    }

    /// Runs everything that happens before a cycle of a clock.
    pub fn run_until(&mut self, clock: &Object, cycle: u64) -> Result<RunOutcome> {
        let scheduler = self.scheduler()?;
        self.run_scheduler("run", (&scheduler, clock, signed(cycle)))
    }

    /// Runs the threads on clocks until none can go on.
    pub fn run_to_end(&mut self) -> Result<RunOutcome> {
        let scheduler = self.scheduler()?;
        self.run_scheduler("runToEnd", (&scheduler,))
    }

    /// The thread that has made the last of those three runs fail, if a thread has.
    pub fn failed_thread(&self) -> Option<ThreadId> {
        self.schedule.failed
    }

    /// Calls `run`, and [pauses](vm::Stopper::pause) whichever run is under way at `deadline`, or starts after it.
    pub fn with_deadline<T>(&mut self, deadline: Instant, run: impl FnOnce(&mut Self) -> T) -> T {
        let stopper = self.stopper();
        let (has_returned, timer) = channel::<()>();
        let (result, has_paused) = thread::scope(|scope| {
            let timer = scope.spawn(move || {
                let is_due = timer.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                    == Err(RecvTimeoutError::Timeout);
                is_due.then(|| stopper.pause()).is_some()
            });
            let result = run(self);
            drop(has_returned);
            (result, timer.join().unwrap_or(true))
        });
        if has_paused {
            self.vm.withdraw_pause();
        }
        result
    }

    fn run_scheduler(&mut self, method: &str, arguments: impl Arguments) -> Result<RunOutcome> {
        self.schedule.failed = None;
        let call = |guest: &mut Guest| guest.call_static::<i32>(HOSTED_SCHEDULER, method, arguments);
        let outcome = catch_unwind(AssertUnwindSafe(|| self.vm.with_grace(call)));
        let outcome = self.after_panic(outcome, |executor| drop(executor.end_failed_run(true)));
        Ok(match outcome {
            Ok(0) => RunOutcome::Reached,
            Ok(1) if self.vm.take_stop_request() => RunOutcome::Paused,
            Ok(1) => RunOutcome::Stopped,
            Ok(2) => RunOutcome::Finished,
            Ok(_) => {
                let scheduler = self.scheduler()?;
                let describe = |guest: &mut Guest| guest.call_static(HOSTED_SCHEDULER, "describeWaits", (&scheduler,));
                RunOutcome::Deadlock(self.vm.with_grace(describe)?)
            }
            Err(error) => {
                self.schedule.failed = self.end_failed_run(Failure::cuts_off(&error)).ok().flatten();
                return Err(error);
            }
        })
    }

    fn end_failed_run(&mut self, was_cut_off: bool) -> Result<Option<ThreadId>> {
        let scheduler = self.scheduler()?;
        self.vm.with_grace(|guest| {
            let runnable: Option<Object> =
                guest.call_static(HOSTED_SCHEDULER, "takeFailed", (&scheduler, was_cut_off))?;
            runnable.map(|runnable| threads::add(guest, &runnable, true)).transpose()
        })
    }
}
