//! Where classes and resources come from.

use std::borrow::Cow;

use classpath::{ClassLibrary, ClassPath, Entry};
pub use core_library::CORE_LIBRARY;
use rustc_hash::FxHashMap;

/// Files compiled into a program: entry names such as `p/Main.class` with their contents, sorted by name.
pub type Embedded = &'static [(&'static str, &'static [u8])];

/// The largest class file.
pub(super) const MAX_ENTRY: u64 = 256 << 20;

pub(crate) enum Source {
    Embedded(Embedded),
    Memory(FxHashMap<String, Vec<u8>>),
    /// Files that must not be used, each with the reason.
    Refused(FxHashMap<String, String>),
    ClassPath(ClassPath),
    /// Takes the place of the core library. Only the first source can be one.
    Library(Box<dyn ClassLibrary>),
}

/// Where a file is.
pub(crate) enum Origin<'a> {
    Library,
    Memory,
    ClassPath(&'a Entry),
}

impl Source {
    /// The error names the file.
    pub fn read(&self, entry: &str, limit: u64) -> Result<Option<Cow<'_, [u8]>>, String> {
        match self {
            Self::Embedded(files) => Ok(find_embedded(files, entry).map(Cow::from)),
            Self::Memory(files) => Ok(files.get(entry).map(Cow::from)),
            Self::Refused(reasons) => reasons.get(entry).cloned().map_or(Ok(None), Err),
            Self::Library(library) => {
                library.read(entry).map(|bytes| bytes.map(Cow::from)).map_err(|error| error.to_string())
            }
            Self::ClassPath(class_path) => {
                class_path.read(entry, limit).map(|bytes| bytes.map(Cow::from)).map_err(|error| error.to_string())
            }
        }
    }

    pub fn origins(&self, entry: &str) -> Vec<Origin<'_>> {
        let only = match self {
            Self::ClassPath(class_path) => {
                let has = |place: &&Entry| place.contains(entry) || place.has_folder(entry);
                return class_path.entries().iter().filter(has).map(Origin::ClassPath).collect();
            }
            Self::Library(_) => Origin::Library,
            _ => Origin::Memory,
        };
        Vec::from_iter((!matches!(self.read(entry, MAX_ENTRY), Ok(None))).then_some(only))
    }

    /// Every file of this name: a class path has one for each of its jars and folders that does.
    pub fn read_all(&self, entry: &str, limit: u64) -> Box<dyn Iterator<Item = Result<Cow<'_, [u8]>, String>> + '_> {
        let Self::ClassPath(class_path) = self else {
            return Box::new(self.read(entry, limit).transpose().into_iter());
        };
        let entry = entry.to_owned();
        let files = class_path.entries().iter().filter_map(move |place| place.read(&entry, limit).transpose());
        Box::new(files.map(|file| file.map(Cow::from).map_err(|error| error.to_string())))
    }
}

/// The part of a JDK's library that a build script has embedded. `include_jdk!` gives it.
#[derive(Clone, Copy)]
pub struct EmbeddedLibrary(Embedded);

impl EmbeddedLibrary {
    /// # Safety
    ///
    /// The files must come from a [`ClassLibrary`], and be sorted by name.
    #[expect(unsafe_code)]
    pub const unsafe fn new(files: Embedded) -> Self {
        Self(files)
    }
}

// SAFETY: whoever has made it vouches for its files.
#[expect(unsafe_code)]
unsafe impl ClassLibrary for EmbeddedLibrary {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, classpath::Error> {
        Ok(find_embedded(self.0, name).map(Vec::from))
    }
}

pub(super) fn find_embedded(files: Embedded, entry: &str) -> Option<&'static [u8]> {
    files.binary_search_by_key(&entry, |file| file.0).ok().map(|index| files[index].1)
}
