//! Static final fields, literals and class objects as constants.
//!
//! A restore can undo what has happened since the first snapshot. Code that relies on such a thing tests for it, and so
//! stays in use. Only a class that comes back with other constants costs the code that has those in it.

use classfile::Kind;

use super::{Builder, Here, Path};
use crate::{
    class::Class,
    heap::{Static, Storage},
    ir::Test,
    jit::graph::{Fixed, NodeId, Op, Place, Reason},
    runtime::{Premise, Runtime},
};

/// What the code takes a static final field for, whose class a restore can have initialised again.
#[derive(Clone)]
pub(in crate::jit) struct Constant {
    owner: &'static Class,
    pub slot: Static,
    value: Op,
}

impl Constant {
    pub fn has_changed(&self, runtime: &Runtime) -> bool {
        runtime.is_initialized(self.owner) && value_in(runtime, self.slot) != Some(self.value)
    }
}

/// All that compiled code can know of what a place holds now. `None` for null.
fn value_in(runtime: &Runtime, slot: Static) -> Option<Op> {
    let scope = runtime.scope();
    let value = scope.get_static(slot);
    if slot.storage() != Storage::Reference {
        return Some(Op::Const(value.word()));
    }
    let object = value.object()?;
    let (class, length, mirrored) = (object.class(), object.length() as u32, scope.class_behind(object));
    Some(Op::Fixed(Fixed { slot, class, length, mirrored }))
}

impl Builder<'_> {
    /// Makes sure that a premise which holds now does so when the code runs.
    pub(super) fn rely_on(&mut self, here: Here<'_>, path: &mut Path, premise: Premise) {
        if !self.runtime.is_revocable(premise) {
            return;
        }
        let (address, storage, outcomes, word) = match premise {
            Premise::Initialized(class) => {
                let (address, least) = self.runtime.progress_mark(class);
                (address, Storage::Byte, Test::AT_LEAST, least.into())
            }
            Premise::Filled(slot) => (slot.address(), Storage::Long, Test::NOT_EQUAL, 0),
        };
        let kind = storage.kind();
        let found = self.value(path, Op::Load(Place::Premise(address, storage)), &[], kind);
        let wanted = self.graph.constant(kind, word);
        let holds = self.compare(path, Test { kind, outcomes }, found, wanted);
        self.guard(here, path, holds, Reason::Expected);
    }

    /// `owner` is the class after whose initialisation the value never changes.
    pub(super) fn get_static(
        &mut self,
        here: Here<'_>,
        path: &mut Path,
        slot: Static,
        owner: Option<&'static Class>,
    ) -> NodeId {
        let constant = match owner {
            // It has no fields, and stands for the owner of a literal.
            Some(owner) if owner == self.runtime.linker.known().object => self.filled(here, path, slot),
            Some(owner) => self.final_field(here, path, slot, owner),
            None => None,
        };
        constant.unwrap_or_else(|| self.value(path, Op::Load(slot.into()), &[], slot.storage().kind()))
    }

    fn final_field(&mut self, here: Here<'_>, path: &mut Path, slot: Static, owner: &'static Class) -> Option<NodeId> {
        let is_constant = self.runtime.is_initialized(owner)
            && owner.keeps_finals()
            && !self.compiler.changing_constants.borrow().contains(&slot);
        let value = value_in(self.runtime, slot).filter(|_| is_constant)?;
        if self.runtime.is_revocable(Premise::Initialized(owner)) {
            self.rely_on(here, path, Premise::Initialized(owner));
            self.constants.push(Constant { owner, slot, value });
        }
        Some(self.graph.floating(value, slot.storage().kind()))
    }

    /// The literal or the class object in a root, if it has been made.
    pub(super) fn filled(&mut self, here: Here<'_>, path: &mut Path, slot: Static) -> Option<NodeId> {
        let value = value_in(self.runtime, slot)?;
        self.rely_on(here, path, Premise::Filled(slot));
        Some(self.graph.floating(value, Kind::Reference))
    }
}
