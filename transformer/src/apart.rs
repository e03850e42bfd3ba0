//! For programs in which another version of a class may be loaded than the one that the rewriter reads.

use analyzer::MethodRef;
use classfile::Body;
use strategies::{Convention, Optimisations, Strategy};

/// A strategy without its optimisations across classes, so that each class works as it would in a library of its own.
pub(crate) struct Apart<'a>(pub &'a dyn Strategy);

impl Strategy for Apart<'_> {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn convention(&self) -> Convention {
        self.0.convention()
    }

    fn uses_threads(&self) -> bool {
        self.0.uses_threads()
    }

    fn optimisations(&self) -> Optimisations {
        self.0.optimisations() & (Optimisations::local() | Optimisations::TRAMPOLINE | Optimisations::IDLE_COUNTER)
    }

    fn trampolines(&self, method: &MethodRef, recursive: bool) -> bool {
        self.0.trampolines(method, recursive)
    }

    fn before_weaving(&self, method: &MethodRef, body: &mut Body) {
        self.0.before_weaving(method, body);
    }

    fn after_weaving(&self, method: &MethodRef, body: &mut Body) {
        self.0.after_weaving(method, body);
    }
}
