//! Requests to stop, from any thread.
//!
//! Guest code compares its stack pointer with a limit at each call and in each loop. A request raises that limit, so
//! looking for one costs nothing more.
//!
//! A call can have a grace period, in which the guest may return of its own accord. The guest then lowers the limit
//! again and goes on at full speed, and a thread reminds it at intervals. Grace is counted in reminders that the guest
//! has seen, so a long wait for the processor or the collector uses up only one.
#![expect(unsafe_code)]

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{
            AtomicBool, AtomicU32, AtomicUsize,
            Ordering::{Acquire, Relaxed, Release},
        },
    },
    thread,
    time::Duration,
};

use super::Trap;
use crate::memory::Addr;

/// The limit while a request has not been seen.
const RAISED: usize = usize::MAX;
const REMINDERS: u32 = 3;
const REMINDER_INTERVAL: Duration = Duration::from_millis(8);

#[derive(Debug)]
pub(crate) struct StopSignal {
    /// The lowest native stack pointer at which guest code goes on.
    pub limit: AtomicUsize,
    /// What that is while there is no request.
    pub usual_limit: usize,
    pub is_requested: AtomicBool,
    /// Whether the request is only for the guest to return of its own accord, however long that takes.
    is_pause: AtomicBool,
    /// The reminders that the guest may still pass over. Only its own thread writes this.
    pub grace: AtomicU32,
}

impl StopSignal {
    pub fn new(limit: usize) -> Self {
        Self {
            limit: limit.into(),
            usual_limit: limit,
            is_requested: false.into(),
            is_pause: false.into(),
            grace: 0.into(),
        }
    }

    #[inline(always)]
    pub fn limit(&self) -> usize {
        self.limit.load(Relaxed)
    }

    #[inline(always)]
    pub fn is_requested(&self) -> bool {
        self.is_requested.load(Relaxed)
    }

    /// Whether there is a request for which the guest is unwound if it does not return.
    #[inline(always)]
    pub fn is_binding(&self) -> bool {
        self.is_requested.load(Acquire) && !self.is_pause.load(Relaxed)
    }

    /// Whether the guest has to be unwound now. Compiled loops do the same in line.
    #[inline(always)]
    pub fn is_due(&self) -> bool {
        self.limit() == RAISED && !self.use_grace()
    }

    #[inline(always)]
    pub fn check(&self) -> Result<(), Trap> {
        if self.is_due() { Err(Trap::Stopped) } else { Ok(()) }
    }

    #[cold]
    fn use_grace(&self) -> bool {
        let Some(rest) = self.grace.load(Relaxed).checked_sub(1) else { return false };
        self.grace.store(rest, Relaxed);
        self.limit.store(self.usual_limit, Relaxed);
        true
    }

    #[inline(always)]
    pub fn start_grace(&self) {
        self.grace.store(REMINDERS, Relaxed);
    }

    #[inline(always)]
    pub fn end_grace(&self) {
        self.grace.store(0, Relaxed);
        if self.is_binding() {
            self.limit.store(RAISED, Relaxed);
        }
    }
}

/// How other threads reach a machine's signal.
#[derive(Debug, Default)]
pub(crate) struct StopSwitch(Mutex<Connection>);

#[derive(Debug, Default)]
struct Connection {
    /// The address of the signal, while its machine is there.
    signal: Option<Addr>,
    has_reminder: bool,
}

impl Connection {
    fn signal(&self) -> Option<&StopSignal> {
        // SAFETY: it is disconnected before it goes, which needs the lock that the caller holds.
        self.signal.map(|address| unsafe { address.get() })
    }
}

impl StopSwitch {
    fn lock(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The signal must stay where it is until it is replaced by `None`.
    pub unsafe fn connect(&self, signal: Option<&StopSignal>) {
        self.lock().signal = signal.map(Addr::of);
    }

    /// `may_have_grace` says whether the machine makes any calls with a grace period.
    pub fn request(self: &Arc<Self>, may_have_grace: bool) {
        let mut connection = self.lock();
        let Some(signal) = connection.signal() else { return };
        signal.is_pause.store(false, Relaxed);
        signal.is_requested.store(true, Relaxed);
        signal.limit.store(RAISED, Relaxed);
        if may_have_grace && !connection.has_reminder {
            let switch = self.clone();
            let reminder = thread::Builder::new().name("tickweave-stop".into()).spawn(move || switch.remind());
            // Without the thread, each further request is a reminder.
            connection.has_reminder = reminder.is_ok();
        }
    }

    /// Makes a request that never unwinds the guest, unless there is one already.
    pub fn pause(&self) {
        if let Some(signal) = self.lock().signal().filter(|signal| !signal.is_requested()) {
            signal.is_pause.store(true, Relaxed);
            signal.is_requested.store(true, Release);
        }
    }

    /// Withdraws such a request, and no other.
    pub fn withdraw_pause(&self) {
        if let Some(signal) = self.lock().signal().filter(|signal| !signal.is_binding()) {
            signal.is_requested.store(false, Relaxed);
        }
    }

    fn remind(&self) {
        loop {
            thread::sleep(REMINDER_INTERVAL);
            let mut connection = self.lock();
            let signal = connection.signal().filter(|signal| signal.is_binding());
            // With the limit raised and no grace, the guest cannot go on.
            let was_settled = signal
                .is_none_or(|signal| signal.limit.swap(RAISED, Relaxed) == RAISED && signal.grace.load(Relaxed) == 0);
            if was_settled {
                connection.has_reminder = false;
                return;
            }
        }
    }

    pub fn withdraw(&self) {
        if let Some(signal) = self.lock().signal() {
            signal.is_requested.store(false, Relaxed);
            signal.limit.store(signal.usual_limit, Relaxed);
        }
    }
}
