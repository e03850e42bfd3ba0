//! The roots that the host holds.

use std::{
    cell::{Cell, RefCell},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

use crate::{heap::Ref, memory::Addr};

/// Shared between the host's handles and the machine, which forgets it once it is the only owner.
#[derive(Debug)]
pub(crate) struct Root {
    machine: u64,
    /// Null once a restored snapshot has outdated it. Only the machine's thread reads and writes it.
    object: AtomicU64,
}

pub(crate) struct Handles {
    /// No two machines of a process have the same.
    pub machine: u64,
    roots: RefCell<Vec<Arc<Root>>>,
    /// The number of roots at which dropped ones are looked for.
    next_sweep: Cell<usize>,
}

impl Default for Handles {
    fn default() -> Self {
        static MACHINES: AtomicU64 = AtomicU64::new(0);
        Self { machine: MACHINES.fetch_add(1, Relaxed), roots: RefCell::default(), next_sweep: Cell::new(64) }
    }
}

impl Handles {
    pub fn add(&self, object: Ref) -> Arc<Root> {
        if self.roots.borrow().len() >= self.next_sweep.get() {
            self.sweep();
        }
        let root = Arc::new(Root { machine: self.machine, object: object.0.into() });
        self.roots.borrow_mut().push(root.clone());
        root
    }

    /// `None` if the root is another machine's, and null if it is outdated.
    #[inline]
    pub fn get(&self, root: &Root) -> Option<Ref> {
        (root.machine == self.machine).then(|| Ref(root.object.load(Relaxed)))
    }

    fn sweep(&self) {
        let mut roots = self.roots.borrow_mut();
        roots.retain(|root| Arc::strong_count(root) > 1);
        self.next_sweep.set(2 * roots.len() + 64);
    }

    pub(super) fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        self.sweep();
        self.roots.borrow().iter().for_each(|root| each(Addr::of(&root.object)));
    }

    pub(super) fn save(&self) -> Vec<(std::sync::Weak<Root>, Ref)> {
        self.sweep();
        self.roots.borrow().iter().map(|root| (Arc::downgrade(root), Ref(root.object.load(Relaxed)))).collect()
    }

    /// Outdates every root but the saved ones.
    pub(super) fn restore(&self, saved: &[(std::sync::Weak<Root>, Ref)]) {
        self.roots.borrow().iter().for_each(|root| root.object.store(0, Relaxed));
        for (root, object) in saved {
            root.upgrade().inspect(|root| root.object.store(object.0, Relaxed));
        }
    }
}
