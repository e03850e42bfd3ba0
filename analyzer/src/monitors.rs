//! Where a method holds a monitor.

use classfile::{Body, Handler, Insn, Opcode};

use crate::flow::{Analysis, FlowError, Step, solve};

/// The state is the most monitors that any path holds.
struct Monitors;

impl Analysis for Monitors {
    type State = u8;

    const REAL_THROWS_ONLY: bool = true;

    fn step(&mut self, _: usize, insn: &Insn, held: &mut u8) -> Step {
        match insn {
            Insn::Plain(Opcode::MonitorEnter) => *held = held.saturating_add(1),
            Insn::Plain(Opcode::MonitorExit) => *held = held.saturating_sub(1),
            _ => {}
        }
        Ok(())
    }

    fn caught(&mut self, _: &Handler, held: &u8) -> Step<u8> {
        Ok(*held)
    }

    fn merge(&mut self, known: &mut u8, other: &u8) -> Step<bool> {
        let grows = *other > *known;
        *known = (*known).max(*other);
        Ok(grows)
    }
}

/// For each instruction, whether it can run inside a `synchronized` block.
pub fn holds_monitor(body: &Body) -> Result<Vec<bool>, FlowError> {
    let mut holds = vec![false; body.code.len()];
    if body.code.iter().any(|op| op.insn == Insn::Plain(Opcode::MonitorEnter)) {
        solve(body, Monitors, 0)?.replay(|index, &held| holds[index] = held > 0)?;
    }
    Ok(holds)
}
