//! What one layer knows of each class or method.

use std::{cell::RefCell, marker::PhantomData};

use super::{Class, Method, MethodId};

pub(crate) trait Key {
    fn index(&self) -> usize;
}

impl Key for Class {
    #[inline(always)]
    fn index(&self) -> usize {
        self.index
    }
}

impl Key for Method {
    #[inline(always)]
    fn index(&self) -> usize {
        self.id.0 as usize
    }
}

/// Its entries are made on first use, in an arena, and never move.
pub(crate) struct SideTable<K, T: 'static>(RefCell<Vec<Option<&'static T>>>, PhantomData<K>);

impl<K, T> Default for SideTable<K, T> {
    fn default() -> Self {
        Self(RefCell::default(), PhantomData)
    }
}

impl<K: Key, T> SideTable<K, T> {
    #[inline(always)]
    fn at(&self, index: usize) -> Option<&'static T> {
        *self.0.try_borrow().ok()?.get(index)?
    }

    #[inline(always)]
    pub fn get(&self, key: &K) -> Option<&'static T> {
        self.at(key.index())
    }

    #[inline(always)]
    pub fn get_or_insert_with(&self, key: &K, make: impl FnOnce() -> &'static T) -> &'static T {
        self.get(key).unwrap_or_else(|| self.insert(key, make()))
    }

    /// An entry that is there already stays, and is the result.
    #[cold]
    pub fn insert(&self, key: &K, entry: &'static T) -> &'static T {
        let mut entries = self.0.borrow_mut();
        let length = entries.len().max(key.index() + 1);
        entries.resize(length, None);
        entries[key.index()].get_or_insert(entry)
    }
}

impl<T> SideTable<Method, T> {
    #[inline(always)]
    pub fn by_id(&self, id: MethodId) -> Option<&'static T> {
        self.at(id.0 as usize)
    }
}
