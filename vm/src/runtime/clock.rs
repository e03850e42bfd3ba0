//! The time, as the guest sees it.

use std::{
    cell::Cell,
    time::{Duration, Instant, SystemTime},
};

/// The system's clocks, until the host sets a time. From then on only the host and the guest's sleeping move it.
pub(crate) struct Clock {
    started: Instant,
    /// Since the epoch.
    pub(super) set: Cell<Option<Duration>>,
}

impl Clock {
    pub fn new() -> Self {
        Self { started: Instant::now(), set: Cell::new(None) }
    }

    pub fn set(&self, time: SystemTime) {
        self.set.set(Some(since_epoch(time)));
    }

    /// Since the epoch.
    pub fn now(&self) -> Duration {
        self.set.get().unwrap_or_else(|| since_epoch(SystemTime::now()))
    }

    /// Since some fixed moment.
    pub fn elapsed(&self) -> Duration {
        self.set.get().unwrap_or_else(|| self.started.elapsed())
    }

    /// Moves a time that the host has set. Gives false for the system's clock, for which one has to wait.
    pub fn pass(&self, length: Duration) -> bool {
        const LAST: Duration = Duration::from_secs(300_000_000_000);
        self.set.update(|time| time.map(|time| time.saturating_add(length).min(LAST.max(time))));
        self.set.get().is_some()
    }
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default()
}
