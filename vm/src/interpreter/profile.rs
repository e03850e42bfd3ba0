//! What the interpreter counts as it goes, and how the compiler reads that.

use std::cell::{Cell, RefCell};

use super::{
    Interpreter, Routine,
    routine::Threaded,
    step::{ArrayStore, Branch, Cases, TypeTest},
};
use crate::{
    class::{Class, Method, Registry, Selector},
    ir::{CallSite, Catch, Code, Inst, Pc},
    link::LinkError,
    runtime::Fault,
};

/// An instruction that has raised a fault so many times is likely to go on.
const OFTEN: u32 = 4;

#[derive(Default)]
pub(super) struct Counters {
    pub taken: Cell<u32>,
    pub not_taken: Cell<u32>,
}

/// The id of the one class that an instruction has met.
#[derive(Default)]
pub(super) struct SeenClass(Cell<u32>);

impl SeenClass {
    const NONE: u32 = 0;
    const MANY: u32 = u32::MAX;

    #[inline(always)]
    pub fn note(&self, class_id: u32) {
        if self.0.get() != class_id {
            self.0.set(if self.0.get() == Self::NONE { class_id } else { Self::MANY });
        }
    }
}

/// A receiver class that a call has met.
#[derive(Default)]
pub(super) struct Receiver {
    /// 0 while the entry is free.
    pub class_id: Cell<u32>,
    pub count: Cell<u32>,
    pub target: Cell<Option<&'static Routine>>,
}

/// The targets of a virtual call.
#[derive(Default)]
pub(super) struct InlineCache {
    /// The first two classes.
    pub receivers: [Receiver; 2],
    /// The calls on any other class.
    pub others: Cell<u32>,
    /// The method's column in the dispatch tables, once a third class has come.
    pub selector: Cell<Selector>,
    /// How often each class has come up in a sample of the others.
    samples: RefCell<Vec<(&'static Class, u32)>>,
}

/// The receivers of a virtual call.
pub(crate) struct Receivers {
    /// Each class, with about how often it has come.
    pub seen: Vec<(&'static Class, f32)>,
    /// Whether those are all that have come.
    pub is_complete: bool,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct BranchCounts {
    pub taken: u32,
    pub not_taken: u32,
}

/// A method's code, with what has happened in it. An instruction of another kind than is asked for has seen nothing.
#[derive(Clone, Copy)]
pub(crate) struct Profile(&'static Threaded);

impl Profile {
    pub fn code(self) -> &'static Code {
        self.0.code
    }

    /// `T` must be what the instructions that `is_kind` passes are encoded with.
    unsafe fn operands<T>(self, pc: Pc, is_kind: impl Fn(Inst) -> bool) -> Option<&'static T> {
        is_kind(self.code().inst(pc)).then(|| self.0.steps[pc as usize].operands())
    }

    pub fn branch(self, pc: Pc) -> BranchCounts {
        // SAFETY: the operands of every branch start so.
        let branch =
            unsafe { self.operands::<Branch<()>>(pc, |inst| matches!(inst, Inst::Branch { .. } | Inst::Jump { .. })) };
        let read =
            |Counters { taken, not_taken }: &Counters| BranchCounts { taken: taken.get(), not_taken: not_taken.get() };
        branch.map(|branch| read(&branch.counters)).unwrap_or_default()
    }

    /// How often each case of a switch was taken, and last the default.
    pub fn cases(self, pc: Pc) -> impl Iterator<Item = u32> {
        // SAFETY: those are a switch's operands.
        let cases = unsafe { self.operands::<Cases>(pc, |inst| matches!(inst, Inst::Switch { .. })) };
        cases.into_iter().flat_map(|cases| &cases.table.cases).map(|case| case.count.get())
    }

    pub fn has_seen_null(self, pc: Pc) -> bool {
        let is_test = |inst| matches!(inst, Inst::CheckCast { .. } | Inst::InstanceOf { .. });
        // SAFETY: those are a type test's operands.
        unsafe { self.operands::<TypeTest>(pc, is_test) }.is_some_and(|test| test.has_seen_null.get())
    }

    /// The class of the arrays that a store of references or bytes has seen, if there was just one.
    pub fn array_class(self, pc: Pc, classes: &Registry) -> Option<&'static Class> {
        // SAFETY: those are a store's operands, and the id comes from an object's header.
        unsafe {
            let id = self.operands::<ArrayStore>(pc, |inst| matches!(inst, Inst::Store { .. }))?.seen.0.get();
            (![SeenClass::NONE, SeenClass::MANY].contains(&id)).then(|| classes.by_id(id))
        }
    }

    pub fn often_raises(self, pc: Pc, fault: Fault) -> bool {
        self.0.faults.borrow().get(&(pc, fault)).is_some_and(|&count| count >= OFTEN)
    }

    /// The handlers at an instruction that have caught something.
    pub fn used_handlers(self, pc: Pc) -> impl Iterator<Item = &'static Catch> {
        let has_caught = &self.0.has_caught[self.code().places[pc as usize].catches as usize];
        self.code().catches_at(pc).iter().zip(has_caught).filter(|handler| handler.1.get()).map(|handler| handler.0)
    }
}

impl Interpreter {
    /// A method that has not run is made ready to.
    pub fn profile(&self, method: &'static Method) -> Result<Profile, LinkError> {
        self.prepare(self.routine(method)).map(Profile)
    }

    pub(super) fn inline_cache(&self, site: &'static CallSite) -> &'static InlineCache {
        let arena = &self.runtime.linker.arena;
        self.inline_caches.borrow_mut().entry(site).or_insert_with(|| arena.keep(InlineCache::default()))
    }

    /// Finds the target of a virtual call, and notes it in the site's cache or in the class's table.
    pub fn learn_receiver(&self, site: &'static CallSite, class: &'static Class) -> Result<(), LinkError> {
        site.interface.map_or(Ok(()), |interface| class.check_implements(interface))?;
        let cache = self.inline_cache(site);
        if let Some(free) = cache.receivers.iter().find(|receiver| [0, class.id].contains(&receiver.class_id.get())) {
            free.target.set(Some(self.routine(class.select_checked(site.method)?)));
            free.class_id.set(class.id);
            return Ok(());
        }
        self.routine(self.runtime.linker.dispatch(class, site.method)?);
        cache.selector.set(site.method.column.selector());
        let mut samples = cache.samples.borrow_mut();
        match samples.iter_mut().find(|sample| sample.0 == class) {
            Some(sample) => sample.1 += 1,
            None => samples.push((class, 1)),
        }
        Ok(())
    }

    pub fn receivers(&self, site: &'static CallSite) -> Receivers {
        let cache = self.inline_cache(site);
        let samples = cache.samples.borrow();
        let scale = cache.others.get().max(1) as f32 / samples.iter().map(|sample| sample.1 as f32).sum::<f32>();
        let cached = cache.receivers.iter().filter(|receiver| receiver.class_id.get() != 0).map(|receiver| {
            // SAFETY: `learn_receiver` took the id from a class.
            (unsafe { self.runtime.linker.classes.by_id(receiver.class_id.get()) }, receiver.count.get().max(1) as f32)
        });
        Receivers {
            seen: cached.chain(samples.iter().map(|&(class, count)| (class, count as f32 * scale))).collect(),
            is_complete: cache.others.get() == 0 && samples.is_empty(),
        }
    }
}
