//! Method selection (JVMS 5.4.6) and subtype tests, in constant time.
//!
//! Each class has one table, and all tables have the same length. A column, or selector, belongs either to a method
//! that some call site has seen three classes for, or to a type that is not in the display: an interface, an array or
//! a deep class. Entries are filled in when first needed, so loading a class builds nothing.

use std::cell::Cell;

use classfile::MethodAccessFlags;

use super::{Class, Method, resolve::INCOMPATIBLE};
use crate::{
    memory::Addr,
    runtime::{Machine, Trap},
};

pub(crate) const NO: Addr = Addr(0);
pub(crate) const YES: Addr = Addr(1);

/// An entry that is not filled in. To compiled code it looks like a method whose entry is the bridge.
#[inline(always)]
pub(crate) fn unknown() -> Addr {
    #[cfg(feature = "jit")]
    static UNKNOWN: crate::jit::Entry = crate::jit::bridge;
    #[cfg(not(feature = "jit"))]
    static UNKNOWN: usize = 0;
    Addr::of(&UNKNOWN)
}

/// The entry of a method that has no machine code.
pub(crate) fn bridge() -> Addr {
    unknown().read()
}

impl Method {
    pub(super) fn is_overridable_in(&self, package: &str) -> bool {
        self.access.intersects(MethodAccessFlags::PUBLIC | MethodAccessFlags::PROTECTED)
            || self.owner.package() == package
    }
}

impl Class {
    #[inline(always)]
    pub fn table_entry(&self, selector: u32) -> Addr {
        self.table.get().plus(selector as usize * size_of::<Addr>()).read()
    }

    /// Whether this is a subtype of `other`, if that can be told at once.
    #[inline(always)]
    pub fn known_subtype(&self, other: &Class) -> Option<bool> {
        match other.depth {
            Some(depth) => Some(self.display[depth % super::class::DISPLAY] == other.id),
            None => {
                Some(self.table_entry(other.selector.get())).filter(|&entry| entry <= YES).map(|entry| entry == YES)
            }
        }
    }

    /// The method that a virtual call of `resolved` runs on an instance of this class.
    pub fn select(&'static self, resolved: &'static Method) -> Result<&'static Method, Trap> {
        if resolved.is_private() {
            return Ok(resolved);
        }
        let declared = self.lineage().filter_map(|class| class.declared_method(&resolved.name, &resolved.descriptor));
        let mut candidates: Vec<_> = declared.filter(|method| !method.is_private() && !method.is_static()).collect();
        let selected = if resolved.owner.is_interface() {
            candidates.first().copied()
        } else {
            // From the top down, since a package-private method is also overridden through one that overrides it.
            candidates.truncate(candidates.iter().position(|&method| method == resolved).unwrap_or(0));
            let mut overriding = vec![resolved];
            for candidate in candidates.into_iter().rev() {
                if overriding.iter().any(|method| method.is_overridable_in(candidate.owner.package())) {
                    overriding.push(candidate);
                }
            }
            overriding.pop()
        };
        self.concrete(selected, resolved)
    }

    /// Falls back on the default methods, and refuses an abstract one.
    pub(super) fn concrete(
        &self,
        selected: Option<&'static Method>,
        resolved: &Method,
    ) -> Result<&'static Method, Trap> {
        let mut found =
            selected.map_or_else(|| self.most_specific(&resolved.name, &resolved.descriptor), |one| vec![one]);
        found.retain(|method| !method.is_abstract());
        match found[..] {
            [method] => Ok(method),
            [] => Err(Trap::raise("java/lang/AbstractMethodError", format!("{self} does not implement {resolved}"))),
            [a, b, ..] => Err(Trap::raise(INCOMPATIBLE, format!("Conflicting default methods: {a} and {b}"))),
        }
    }
}

impl Machine {
    #[inline(always)]
    pub fn is_subtype(&self, class: &'static Class, of: &Class) -> bool {
        class.known_subtype(of).unwrap_or_else(|| self.find_subtype(class, of))
    }

    #[cold]
    fn find_subtype(&self, class: &'static Class, of: &Class) -> bool {
        let answer = class.extends(of);
        self.set_table_entry(class, self.selector(&of.selector), if answer { YES } else { NO });
        answer
    }

    /// Selects, and keeps the answer in the class's table.
    pub fn dispatch(&self, class: &'static Class, resolved: &'static Method) -> Result<&'static Method, Trap> {
        let selector = self.selector(&resolved.selector);
        if class.table_entry(selector) == unknown() {
            self.set_table_entry(class, selector, Addr::of(class.select_checked(resolved)?));
        }
        Ok(class.table_entry(selector).get())
    }

    /// The column in `cell`, which is assigned if it is still 0.
    pub fn selector(&self, cell: &Cell<u32>) -> u32 {
        let linker = &self.linker;
        if cell.get() == 0 {
            linker.selectors.update(|count| count + 1);
            cell.set(linker.selectors.get());
            let mut empty = linker.empty_table.borrow_mut();
            if cell.get() as usize == empty.len() {
                let length = 2 * empty.len();
                empty.resize(length, unknown());
                for class in linker.classes.borrow().iter() {
                    let mut own = class.own_table.borrow_mut();
                    if !own.is_empty() {
                        own.resize(length, unknown());
                    }
                    class.table.set(Addr(if own.is_empty() { &empty } else { &own }.as_ptr().expose_provenance()));
                }
            }
        }
        cell.get()
    }

    fn set_table_entry(&self, class: &Class, selector: u32, entry: Addr) {
        let mut own = class.own_table.borrow_mut();
        own.resize(self.linker.empty_table.borrow().len(), unknown());
        own[selector as usize] = entry;
        class.table.set(Addr(own.as_ptr().expose_provenance()));
    }
}

impl Class {
    /// [`Class::select`], after the checks that an interface call needs.
    pub fn select_checked(&'static self, resolved: &'static Method) -> Result<&'static Method, Trap> {
        self.check_implements(resolved.owner)?;
        let selected = self.select(resolved)?;
        if resolved.owner.is_interface()
            && !selected.access.intersects(MethodAccessFlags::PUBLIC | MethodAccessFlags::PRIVATE)
        {
            return Err(Trap::raise("java/lang/IllegalAccessError", format!("{selected} is not public")));
        }
        Ok(selected)
    }

    pub fn check_implements(&'static self, interface: &Class) -> Result<(), Trap> {
        if self.extends(interface) {
            return Ok(());
        }
        Err(Trap::raise(INCOMPATIBLE, format!("Class {self} does not implement the requested interface {interface}")))
    }
}
