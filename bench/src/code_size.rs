//! Adds up the bytecode of a workload.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    path::PathBuf,
};

use classfile::{Class, Outline};
use zip::ZipArchive;

use crate::Error;

enum Entry {
    Folder(PathBuf),
    Jar(ZipArchive<File>),
}

pub(crate) struct ClassPath(Vec<Entry>);

impl ClassPath {
    pub fn open(entries: &[PathBuf]) -> Result<Self, Error> {
        let open = |path: &PathBuf| {
            if path.is_dir() {
                return Ok(Entry::Folder(path.clone()));
            }
            let jar = File::open(path).map_err(Into::into).and_then(ZipArchive::new);
            jar.map(Entry::Jar)
                .map_err(|error| Error::Setup(format!("{} is no class folder or jar: {error}", path.display())))
        };
        Ok(Self(entries.iter().map(open).collect::<Result<_, _>>()?))
    }

    pub fn read(&mut self, name: &str) -> Option<Vec<u8>> {
        self.0.iter_mut().find_map(|entry| match entry {
            Entry::Folder(folder) => fs::read(folder.join(name)).ok(),
            Entry::Jar(jar) => {
                let mut bytes = Vec::new();
                jar.by_name(name).ok()?.read_to_end(&mut bytes).ok().map(|_| bytes)
            }
        })
    }

    /// The bytes of code in a class and in all that it leads to within the same top-level package.
    pub fn code_size(&mut self, entry: &str) -> usize {
        let root = |name: &str| name.split_once('/').map(|(package, _)| package.to_owned());
        let (mut seen, mut pending, mut size) = (HashSet::new(), vec![entry.to_owned()], 0);
        while let Some(name) = pending.pop() {
            if root(&name) == root(entry)
                && !name.starts_with("org/serialthreads/")
                && seen.insert(name.clone())
                && let Some(bytes) = self.read(&name)
                && let (Ok(class), Ok(outline)) = (Class::parse(&bytes), Outline::parse(&bytes))
            {
                size += class.methods.iter().filter_map(|method| method.code_size()).sum::<usize>();
                pending.extend(outline.used_classes().map(|used| format!("{used}.class")));
            }
        }
        size
    }
}
