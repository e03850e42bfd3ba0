//! The processor alone, for test suites that expect 64 KiB of RAM.

use context::Executor;
use vm::{Builder, Object};

use crate::{Error, Program, c64::tick_until};

/// Why the processor makes no more progress.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// The instruction at this address jumps to itself.
    Trapped(u16),
    /// The instruction at this address is a JAM.
    Jammed(u16),
}

/// A 6502 on flat RAM, with no port, banking or other chips.
pub struct FlatMachine {
    executor: Executor,
    machine: Object,
    cycles: u64,
}

impl FlatMachine {
    /// A machine with `image` in its RAM, about to run the instruction at `start`.
    pub fn new(vm: Builder, image: &Program, start: u16) -> Result<Self, Error> {
        let mut executor = Executor::new(vm)?;
        let machine = executor.new_object("tickweave.c64.FlatMachine", (i32::from(start),))?;
        let ram = executor.call(&machine, "ram", ())?;
        image.copy_to(executor.slice_mut(&ram)?);
        executor.spawn(&machine)?;
        Ok(Self { executor, machine, cycles: 0 })
    }

    /// Runs for this many cycles, or until the processor halts.
    pub fn run(&mut self, cycles: u64) -> Result<Option<Halt>, Error> {
        let end = self.cycles.saturating_add(cycles);
        if !tick_until(&mut self.executor, &mut self.cycles, end)? {
            return Ok(None);
        }
        let address = self.executor.call::<i32>(&self.machine, "pc", ())? as u16;
        let jammed = self.executor.call(&self.machine, "jammed", ())?;
        Ok(Some(if jammed { Halt::Jammed(address) } else { Halt::Trapped(address) }))
    }

    /// The cycles since the start.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// A hash of the RAM.
    pub fn checksum(&mut self) -> Result<u64, Error> {
        Ok(self.executor.call::<i64>(&self.machine, "checksum", ())? as u64)
    }
}
