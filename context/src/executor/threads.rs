//! Which threads an executor has. A thread's id is the ticket that the Java executor has given it.

use std::collections::BTreeMap;

use vm::{Error, Guest, Object, Result};

use super::time::HOSTED_SCHEDULER;

pub(super) const JAVA_EXECUTOR: &str = "org.serialthreads.context.HostedExecutor";
const RUNNABLE: &str = "org.serialthreads.context.IRunnable";

/// Names a thread of one [`Executor`](super::Executor). They count up from 0, in the order of spawning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ThreadId(pub u64);

#[derive(Clone)]
pub(super) struct Thread {
    pub runnable: Object,
    pub is_on_clock: bool,
}

/// It is among the VM's states, where native methods get at it too.
#[derive(Clone, Default)]
pub(super) struct Threads {
    pub all: BTreeMap<ThreadId, Thread>,
    /// Made when it is first needed.
    pub java_executor: Option<Object>,
}

pub(super) fn check_runnable(guest: &mut Guest, runnable: &Object) -> Result<()> {
    if guest.is_instance(runnable, RUNNABLE)? {
        Ok(())
    } else {
        Err(Error::Usage(format!("{} does not implement {RUNNABLE}", guest.class_name(runnable)?)))
    }
}

impl Threads {
    pub fn of(guest: &Guest) -> Result<&Self> {
        guest.state().map_err(|_| Error::Usage("this VM has no executor: make it with Executor::new".into()))
    }

    pub fn get(&self, thread: ThreadId) -> Result<&Thread> {
        self.all.get(&thread).ok_or_else(|| Error::Usage(format!("the executor has no thread {}", thread.0)))
    }
}

pub(super) fn java_executor(guest: &mut Guest) -> Result<Object> {
    if let Some(executor) = &Threads::of(guest)?.java_executor {
        return Ok(executor.clone());
    }
    let executor = guest.new_object(JAVA_EXECUTOR, ())?;
    Ok(guest.state_mut::<Threads>()?.java_executor.insert(executor).clone())
}

/// Gives a thread the last turn. One that is on a clock only gets an id, unless it has one.
pub(super) fn add(guest: &mut Guest, runnable: &Object, is_on_clock: bool) -> Result<ThreadId> {
    check_runnable(guest, runnable)?;
    let (executor, method) = (java_executor(guest)?, if is_on_clock { "ticketOnClock" } else { "spawn" });
    let id = ThreadId(guest.call::<i64>(&executor, method, (runnable,))? as u64);
    guest.state_mut::<Threads>()?.all.insert(id, Thread { runnable: runnable.clone(), is_on_clock });
    Ok(id)
}

pub(super) fn remove(guest: &mut Guest, thread: ThreadId) -> Result<Object> {
    let (removed, executor) = (Threads::of(guest)?.get(thread)?.clone(), java_executor(guest)?);
    if removed.is_on_clock {
        guest.call_static::<()>(HOSTED_SCHEDULER, "release", (&removed.runnable,))?;
    }
    guest.call::<()>(&executor, "forget", (thread.0 as i64, &removed.runnable))?;
    guest.state_mut::<Threads>()?.all.remove(&thread);
    Ok(removed.runnable)
}

/// Takes over the turns of the Java executor, after a save state has replaced them.
pub(super) fn read_turns(guest: &mut Guest) -> Result<()> {
    let executor = java_executor(guest)?;
    guest.state_mut::<Threads>()?.all.retain(|_, thread| thread.is_on_clock);
    for ticket in guest.call::<Vec<i64>>(&executor, "tickets", ())? {
        let thread = Thread { runnable: guest.call(&executor, "runnableOf", (ticket,))?, is_on_clock: false };
        guest.state_mut::<Threads>()?.all.insert(ThreadId(ticket as u64), thread);
    }
    Ok(())
}
