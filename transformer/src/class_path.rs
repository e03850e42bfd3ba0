//! The libraries that the input is compiled against.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use analyzer::Diagnostic;
use rayon::prelude::*;

use crate::archive::{Archive, MAX_CLASS_SIZE, Store, unreadable};

enum Library {
    /// Searched file by file, because it may be a large tree such as `.`.
    Folder(PathBuf),
    Jar(Box<Archive>),
}

pub(crate) struct ClassPath(Vec<Library>);

/// A class path's entries as `java` reads them: `folder/*` is each jar there, and what does not exist is left out.
pub fn expand_class_path(entries: &[PathBuf]) -> Vec<PathBuf> {
    let is_jar = |path: &PathBuf| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jar"));
    let here = |path: &Path| if path.as_os_str().is_empty() { PathBuf::from(".") } else { path.into() };
    let expand = |entry: &PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
        Some(folder) => {
            let mut jars: Vec<_> = fs::read_dir(here(folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .filter(is_jar)
                .collect();
            jars.sort();
            jars
        }
        None => vec![here(entry)],
    };
    entries.iter().flat_map(expand).filter(|path| path.exists()).collect()
}

impl ClassPath {
    pub fn open(entries: &[PathBuf]) -> Result<Self, Diagnostic> {
        let open = |path: PathBuf| {
            if path.is_dir() {
                Ok(Library::Folder(path))
            } else {
                Archive::open(&path).map(|jar| Library::Jar(jar.into()))
            }
        };
        let libraries: Vec<_> = expand_class_path(entries).into_par_iter().map(open).collect();
        libraries.into_iter().collect::<Result<_, _>>().map(Self)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The first class file with this name. A multi-release jar has the same API in every release, so its base will do.
    pub fn read(&self, class: &str) -> Result<Option<Vec<u8>>, Diagnostic> {
        let name = format!("{class}.class");
        for library in self.0.iter().filter(|_| classfile::descriptor::is_class_name(class)) {
            match library {
                Library::Folder(root) => match fs::read(root.join(&name)) {
                    Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {}
                    read => return read.map(Some).map_err(|error| unreadable(root.join(&name).display(), error)),
                },
                Library::Jar(archive) => {
                    if let Store::Jar(jar) = &archive.store
                        && let Some(entry) = jar.zip.index_for_name_raw(name.as_bytes())
                    {
                        return archive.reader().read(entry, MAX_CLASS_SIZE).map(Some);
                    }
                }
            }
        }
        Ok(None)
    }
}
