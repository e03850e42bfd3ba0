//! Monitors. With one thread they never block, so all that is left is to check that they are held.
#![expect(unsafe_code)]

use std::cell::RefCell;

use super::Trap;
use crate::{heap::Ref, memory::Addr};

/// Each held monitor with its count. The one to release is nearly always the last.
#[derive(Default)]
pub(crate) struct Monitors(pub(super) RefCell<Vec<(Ref, u64)>>);

impl Monitors {
    /// The reference must point to an object, since it becomes a root.
    pub unsafe fn enter(&self, object: Ref) {
        let mut held = self.0.borrow_mut();
        match held.last_mut() {
            Some((last, count)) if *last == object => *count += 1,
            _ => held.push((object, 1)),
        }
    }

    pub fn exit(&self, object: Ref) -> Result<(), Trap> {
        let mut held = self.0.borrow_mut();
        let not_held = || Trap::raise("java/lang/IllegalMonitorStateException", "current thread is not owner");
        let index = held.iter().rposition(|entry| entry.0 == object).ok_or_else(not_held)?;
        held[index].1 -= 1;
        if held[index].1 == 0 {
            _ = if index + 1 == held.len() { held.pop() } else { Some(held.remove(index)) };
        }
        Ok(())
    }

    pub fn holds(&self, object: Ref) -> bool {
        self.0.borrow().iter().any(|entry| entry.0 == object)
    }

    pub(super) fn clear(&self) {
        self.0.borrow_mut().clear();
    }

    pub(super) fn for_roots(&self, each: &mut dyn FnMut(Addr)) {
        self.0.borrow_mut().iter_mut().for_each(|entry| each(Addr::of_mut(&mut entry.0)));
    }
}
