//! An `athrow` or a frequent fault whose handler is in the same compiled code becomes a jump.
//!
//! The exception of a fault has its message and its stack trace. It is not made if the handler does not look at it.

use classfile::Kind;

use super::{Builder, Condition, Here, Onward, Path};
use crate::{
    ir::Reg,
    jit::graph::{NodeId, Op, Reason, State, StateId},
    runtime::Fault,
};

/// How often a check that often fails is taken to pass.
const PASSES: f32 = 0.9;

/// An exception on its way out through the inlined methods. Looking for a handler has no effect, so the path keeps the
/// checkpoint of its instruction, and the interpreter can take over from there at any time.
pub(super) struct Thrown {
    pub path: Path,
    exception: NodeId,
    state: StateId,
}

impl Builder<'_> {
    pub(super) fn throw(&mut self, here: Here<'_>, mut path: Path, exception: Reg) {
        let (exception, state) = (self.object(here, &mut path, exception), self.checkpoint(here, &mut path));
        self.thrown.push(Thrown { path, exception, state });
    }

    /// Goes on only if a condition holds without which the instruction raises a fault. `details` gives the operands of
    /// [`Op::Raise`].
    pub(super) fn check(
        &mut self,
        here: Here<'_>,
        path: &mut Path,
        condition: Condition,
        fault: Fault,
        details: impl FnOnce(&mut Self, &Path) -> Vec<NodeId>,
    ) {
        if !self.has_handler(here) {
            return self.guard(here, path, condition, Reason::Expected);
        }
        if !here.profile.often_raises(here.pc, fault) {
            return self.guard(here, path, condition, Reason::Unseen);
        }
        let class = self.runtime.linker.loaded(fault.class());
        let Some(class) = class.filter(|_| self.graph.word_of(condition.0).is_none()) else {
            return self.guard(here, path, condition, Reason::Expected);
        };
        let [Some(passed), Some(mut failed)] = self.split(path.clone(), condition, PASSES) else {
            unreachable!("the condition is not a constant")
        };
        *path = passed;
        // The stack trace comes from the state, so an earlier one will not do.
        failed.checkpoint = None;
        let (operands, state) = (details(self, &failed), self.checkpoint(here, &mut failed));
        let exception = self.fallible(here, &mut failed, Op::Raise(fault, class), &operands, Kind::Reference);
        self.thrown.push(Thrown { path: failed, exception, state });
    }

    /// Whether the instruction has a handler, in its own method or in one that it is inlined into.
    fn has_handler(&self, here: Here<'_>) -> bool {
        let mut callers = here.caller.into_iter().flat_map(|caller| self.graph.chain(caller));
        let is_covered = |state: &State| {
            self.runtime.linker.translated(state.method).is_some_and(|code| !code.catches_at(state.pc).is_empty())
        };
        !here.code.catches_at(here.pc).is_empty() || callers.any(is_covered)
    }

    /// Tries the handlers at an instruction. Gives back what none of them catches.
    pub(super) fn catch(&mut self, here: Here<'_>, mut thrown: Thrown, onward: &mut Onward) -> Option<Thrown> {
        for catch in here.code.catches_at(here.pc) {
            let matches = match catch.class.as_deref().map(|name| self.runtime.linker.loaded(name)) {
                None => self.graph.int(1),
                Some(Some(class)) => self.is_instance(here, &mut thrown.path, thrown.exception, class),
                // No class that has an object extends one that is not loaded.
                Some(None) if self.graph.exact_class(thrown.exception).is_some() => continue,
                Some(None) => {
                    self.give_up(thrown);
                    return None;
                }
            };
            let is_planned = here.planned.next.iter().any(|next| next.0 == catch.target);
            let [caught, rest] = self.split(thrown.path, (matches, true), if is_planned { 0.7 } else { 0.001 });
            if let Some(mut path) = caught {
                // If the handler is not in the plan, the path leaves at its checkpoint.
                path.registers[usize::from(here.code.exception)] = thrown.exception;
                onward.push((catch.target, path));
            }
            thrown.path = rest?;
        }
        Some(thrown)
    }

    pub(super) fn give_up(&mut self, thrown: Thrown) {
        self.graph.append(thrown.path.block, Op::Leave(Reason::Expected), &[], Kind::Int, Some(thrown.state));
    }
}
