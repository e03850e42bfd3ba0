//! Which case of a switch each instruction belongs to. Two opcodes may end in the same code, and one be corrected later.

use analyzer::{Analysis, FlowError, Step, solve};
use classfile::{Handler, Insn};
use rustc_hash::FxHashMap;

use super::fingerprint::{Code, mix};

/// For code that is outside every switch, or that several cases lead to.
const NO_CASE: u64 = 0;

/// The state is a hash of the keys of the case that every path has entered last.
struct Cases {
    /// By the index of its label.
    starts: FxHashMap<usize, u64>,
}

impl Analysis for Cases {
    type State = u64;

    fn step(&mut self, _: usize, insn: &Insn, case: &mut u64) -> Step {
        if matches!(insn, Insn::Switch(_)) {
            *case = NO_CASE;
        }
        Ok(())
    }

    fn caught(&mut self, _: &Handler, case: &u64) -> Step<u64> {
        Ok(*case)
    }

    fn arrive(&mut self, index: usize, case: &mut u64) -> Step {
        *case = self.starts.get(&index).copied().unwrap_or(*case);
        Ok(())
    }

    fn merge(&mut self, known: &mut u64, other: &u64) -> Step<bool> {
        let differs = *known != *other && *known != NO_CASE;
        if differs {
            *known = NO_CASE;
        }
        Ok(differs)
    }
}

/// That hash for each instruction.
pub(super) fn enclosing_cases(code: &Code<'_>) -> Result<Vec<u64>, FlowError> {
    let mut starts = FxHashMap::default();
    for (key, label) in (0..code.body.code.len()).flat_map(|index| code.cases(index)) {
        let start = starts.entry(code.positions[label.0 as usize]).or_insert(NO_CASE);
        *start = mix(*start, key);
    }
    let mut cases = vec![NO_CASE; code.body.code.len()];
    solve(code.body, Cases { starts }, NO_CASE)?.replay(|index, &case| cases[index] = case)?;
    Ok(cases)
}
