//! A guest's classes and a library's, parsed on demand, and the lookup of their members.

use std::rc::Rc;

use classfile::{Class, Member, MethodAccessFlags, OBJECT, Text, descriptor};
use classpath::{ClassLibrary, ClassPath, is_in_jdk_package};
use core_library::CORE_LIBRARY;
use rustc_hash::FxHashMap;

use crate::{JdkLibrary, find_embedded};

/// The largest class file.
const MAX_CLASS: u64 = 256 << 20;

/// A class, and whose it is.
pub(crate) struct Loaded {
    pub file: Class,
    pub is_guest: bool,
}

pub(crate) struct Classes<'a> {
    guest: &'a ClassPath,
    /// `None` stands for the core library.
    pub library: Option<&'a JdkLibrary>,
    pub loaded: FxHashMap<Text, Option<Rc<Loaded>>>,
}

/// Whether the class is of tickweave's runtime. That is known to run on the core library, whatever its agent needs.
pub(crate) fn is_runtime(class: &str) -> bool {
    class.starts_with("org/serialthreads/")
}

impl<'a> Classes<'a> {
    pub fn new(guest: &'a ClassPath, library: Option<&'a JdkLibrary>) -> Self {
        Self { guest, library, loaded: FxHashMap::default() }
    }

    /// The names of all the guest's classes.
    pub fn of_guest(&self) -> Vec<Text> {
        let files = self.guest.class_files().flat_map(|(_, files)| files);
        files.map(|file| file.name.trim_end_matches(".class").into()).collect()
    }

    /// A class that cannot be read counts as missing.
    pub fn get(&mut self, name: &str) -> Option<Rc<Loaded>> {
        if let Some(known) = self.loaded.get(name) {
            return known.clone();
        }
        let file = format!("{name}.class");
        let of_library = match self.library {
            Some(library) => library.read(&file).ok().flatten().map(|bytes| Class::parse(&bytes)),
            None => find_embedded(CORE_LIBRARY, &file).map(Class::parse),
        };
        let is_guest = of_library.is_none();
        let of_guest = || Some(Class::parse(&self.guest.read(&file, MAX_CLASS).ok()??));
        let class = of_library.or_else(of_guest).and_then(Result::ok).filter(|class| class.name == name);
        let class = class.map(|file| Rc::new(Loaded { file, is_guest }));
        self.loaded.insert(name.into(), class.clone());
        class
    }

    /// The class and all its supertypes that are there, the superclasses first. An array has those of `Object`.
    pub fn ancestry(&mut self, name: &str) -> Vec<Rc<Loaded>> {
        let mut found = Vec::from_iter(self.get(if name.starts_with('[') { OBJECT } else { name }));
        let superclass: fn(&Class) -> &[Text] = |class| class.superclass.as_slice();
        for supertypes in [superclass, |class| &class.interfaces] {
            let mut next = 0;
            while let Some(class) = found.get(next).cloned() {
                for supertype in supertypes(&class.file).iter().filter_map(|name| self.get(name)) {
                    if !found.iter().any(|known| Rc::ptr_eq(known, &supertype)) {
                        found.push(supertype);
                    }
                }
                next += 1;
            }
        }
        found
    }

    /// The class that declares the field or method.
    pub fn resolve(&mut self, member: &Member) -> Option<Rc<Loaded>> {
        let own = self.get(&member.owner).filter(|class| declares(&class.file, member));
        own.or_else(|| self.ancestry(&member.owner).into_iter().find(|class| declares(&class.file, member)))
    }

    /// Whether the class, or the element of the array, is missing and is one that a JDK may have.
    pub fn lacks_class(&mut self, name: &str) -> bool {
        descriptor::element_class(name).is_some_and(|class| is_in_jdk_package(class) && self.get(class).is_none())
    }

    /// Whether the library has the member only for its own use.
    pub fn hides(&mut self, member: &Member) -> bool {
        let open = MethodAccessFlags::PUBLIC | MethodAccessFlags::PROTECTED;
        let owner = self.resolve(member).filter(|owner| !owner.is_guest);
        let method = owner.as_ref().and_then(|owner| owner.file.method(&member.name, &member.descriptor));
        method.is_some_and(|method| !method.access.intersects(open))
    }

    /// Whether the member is missing although every class in which it could be is there.
    pub fn lacks_member(&mut self, member: &Member) -> bool {
        // The VM links the calls of handles itself, whatever their arguments are.
        let is_of_handle = member.owner == "java/lang/invoke/VarHandle"
            || member.owner == "java/lang/invoke/MethodHandle" && matches!(&*member.name, "invoke" | "invokeExact");
        if is_of_handle || self.resolve(member).is_some() {
            return false;
        }
        let ancestry = self.ancestry(&member.owner);
        !ancestry.is_empty()
            && ancestry.iter().flat_map(|class| class.file.supertypes()).all(|name| self.get(name).is_some())
    }
}

fn declares(class: &Class, member: &Member) -> bool {
    class.method(&member.name, &member.descriptor).is_some()
        || class.fields.iter().any(|field| field.name == member.name && field.descriptor == member.descriptor)
}
