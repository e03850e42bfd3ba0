//! The linker: loads classes lazily, and resolves and selects their members as JVMS chapter 5 says.
//!
//! Nothing here runs guest code or touches the heap, so the compiler may call it at any time. Initialisation, which
//! does both, is the runtime's.

mod dispatch;
mod dynamic;
mod format;
mod instruction;
mod intrinsic;
mod load;
mod missing;
mod resolve;
mod source;
mod verify;

use std::cell::{OnceCell, RefCell};

use classfile::{Constant, Text};
use rustc_hash::{FxHashMap, FxHashSet};
pub use source::{CORE_LIBRARY, Embedded, EmbeddedLibrary};
pub(crate) use source::{Origin, Source};

use crate::{
    class::{Class, Method, MethodId, Registry, STRING, SideTable},
    heap::{Static, Statics, Storage},
    ir::{Code, Intrinsic},
    memory::Arena,
};

/// An error that the guest is to get.
#[derive(Clone)]
pub(crate) struct LinkError {
    /// Its class, with slashes.
    pub class: &'static str,
    pub message: String,
}

impl LinkError {
    #[cold]
    fn new(class: &'static str, message: impl Into<String>) -> Self {
        Self { class, message: message.into() }
    }
}

/// Is told when loading a class makes something untrue that held until then.
pub(crate) trait LoadListener {
    /// The class is the first to override this method.
    fn on_overridden(&self, method: &Method);
}

/// The classes that every guest needs.
pub(crate) struct Known {
    pub object: &'static Class,
    pub string: &'static Class,
    pub booleans: &'static Class,
    pub cloneable: &'static Class,
}

/// The calls that become one instruction.
pub(crate) struct Intrinsics {
    /// Those of the core library.
    pub find: fn(&Method) -> Option<Intrinsic>,
    /// The class, with slashes, and the name of the method that asks whether a stop has been requested.
    pub stop_query: Option<(String, String)>,
}

pub(crate) struct Linker {
    sources: Vec<Source>,
    pub intrinsics: Intrinsics,
    pub listener: OnceCell<&'static dyn LoadListener>,
    known: OnceCell<Known>,
    by_name: RefCell<FxHashMap<Text, &'static Class>>,
    /// In the order of their ids.
    methods: RefCell<Vec<&'static Method>>,
    /// The classes whose supertypes are being loaded.
    loading: RefCell<Vec<Text>>,
    /// The classes of a JDK whose packages a guest may have too, such as `javax/xml`.
    of_library: RefCell<FxHashSet<Text>>,
    missing: RefCell<missing::MissingClasses>,
    /// A number for each constant that generated code makes.
    constants: RefCell<FxHashMap<Constant, usize>>,
    code: SideTable<Method, Code>,
    /// The roots of the string literals.
    interned: RefCell<FxHashMap<Box<[u16]>, Static>>,
    pub statics: Statics,
    /// Holds the methods, and the entries of every layer's side tables.
    pub arena: Arena,
    pub classes: Registry,
}

impl Linker {
    pub fn new(
        sources: Vec<Source>,
        intrinsics: Intrinsics,
        classes: Registry,
        statics: Statics,
        arena: Arena,
    ) -> Self {
        Self {
            sources,
            intrinsics,
            listener: OnceCell::new(),
            known: OnceCell::new(),
            by_name: RefCell::default(),
            methods: RefCell::default(),
            loading: RefCell::default(),
            of_library: RefCell::default(),
            missing: RefCell::default(),
            constants: RefCell::default(),
            code: SideTable::default(),
            interned: RefCell::default(),
            statics,
            arena,
            classes,
        }
    }

    /// Loads the classes that the VM itself needs.
    pub fn boot(&self) -> Result<(), LinkError> {
        let known = Known {
            object: self.load(classfile::OBJECT)?,
            string: self.load(STRING)?,
            booleans: self.load("[Z")?,
            cloneable: self.load("java/lang/Cloneable")?,
        };
        self.known.get_or_init(|| known);
        Ok(())
    }

    #[inline(always)]
    pub fn known(&self) -> &Known {
        self.known.get().expect("the linker has booted")
    }

    /// The source that takes the place of the core library, if one does.
    pub fn library(&self) -> Option<&Source> {
        self.sources.first().filter(|source| matches!(source, Source::Library(_)))
    }

    /// The files of this name on the class path. An error names the file, which may be longer than `limit`.
    pub fn read(&self, entry: &str, limit: u64) -> impl Iterator<Item = Result<std::borrow::Cow<'_, [u8]>, String>> {
        self.sources.iter().flat_map(move |source| source.read_all(entry, limit))
    }

    /// Where the files or folders of this name are, in the order of [`Linker::read`].
    pub fn origins(&self, entry: &str) -> impl Iterator<Item = Origin<'_>> {
        self.sources.iter().flat_map(move |source| source.origins(entry))
    }

    pub fn loaded(&self, name: &str) -> Option<&'static Class> {
        self.by_name.borrow().get(name).copied()
    }

    #[inline]
    pub fn method(&self, id: MethodId) -> Option<&'static Method> {
        self.methods.borrow().get((id.0 as usize).checked_sub(1)?).copied()
    }

    fn new_static(&self, storage: Storage) -> Result<Static, LinkError> {
        let full = || LinkError::new("java/lang/OutOfMemoryError", "too many static fields and string literals");
        self.statics.add(storage).ok_or_else(full)
    }

    /// The root of the literal with this text. It is null until someone fills it.
    pub fn interned_slot(&self, text: &[u16]) -> Result<Static, LinkError> {
        if let Some(&slot) = self.interned.borrow().get(text) {
            return Ok(slot);
        }
        let slot = self.new_static(Storage::Reference)?;
        self.interned.borrow_mut().insert(text.into(), slot);
        Ok(slot)
    }
}
