//! Save states as files. The logic is that of the Java `SaveState`, so a file is the same on every engine.

use std::panic::{AssertUnwindSafe, catch_unwind};

use vm::{Object, Result};

use super::{Executor, threads};

/// The Java side's interface for this module.
const HOSTED_STATES: &str = "org.serialthreads.state.HostedStates";
const OBJECT: &str = "java.lang.Object";

impl Executor {
    /// Gives the contents of a file with what the roots reach, and with the threads, between two steps.
    ///
    /// In Java's terms, two further roots follow these: the `SerialThreadExecutor`, if any thread has turns, and the
    /// [scheduler](Executor::scheduler), if there is one.
    pub fn save_state(&mut self, roots: &[&Object]) -> Result<Vec<u8>> {
        let roots = self.vm.new_object_array(OBJECT, roots)?;
        let executor = threads::java_executor(&mut self.vm)?;
        self.vm.call_static(HOSTED_STATES, "save", (&roots, &executor, self.schedule.scheduler.as_ref()))
    }

    /// Puts the roots and the threads into the state of a file, in place. If that fails, nothing has changed.
    ///
    /// The threads keep their ids, unless the file has others or has them in another order.
    pub fn load_state(&mut self, file: &[u8], roots: &[&Object]) -> Result<()> {
        // The guest cannot undo a restore that a stop, an exit or a panic has cut off.
        let before = self.snapshot();
        let loaded = catch_unwind(AssertUnwindSafe(|| self.load(file, roots)));
        let loaded = self.after_panic(loaded, |executor| drop(executor.restore(&before)));
        if loaded.is_err() {
            self.restore(&before)?;
        }
        loaded
    }

    fn load(&mut self, file: &[u8], roots: &[&Object]) -> Result<()> {
        let roots = self.vm.new_object_array(OBJECT, roots)?;
        let executor = threads::java_executor(&mut self.vm)?;
        self.vm.call_static::<()>(
            HOSTED_STATES,
            "load",
            (file, &roots, &executor, self.schedule.scheduler.as_ref()),
        )?;
        self.schedule.failed = None;
        threads::read_turns(&mut self.vm)
    }
}
