//! What the output holds, and how the inputs add up to it.

mod folder;
mod jar;

use std::{
    borrow::Cow,
    fmt::Display,
    io::Cursor,
    path::{Path, PathBuf},
};

use analyzer::Diagnostic;
use indexmap::IndexMap;
use javac::Embedded;
use tempfile::TempPath;

use crate::{Archive, Change, archive::Store, survey::Location};

const MANIFEST: &str = "META-INF/MANIFEST.MF";
/// Files that are in several inputs are compared in memory, up to this size.
const MAX_SHARED_SIZE: u64 = 1 << 30;

/// A jar inside an input.
pub(crate) struct Nested {
    pub archive: usize,
    pub within: Location,
}

#[derive(Clone)]
struct Item<'a> {
    /// The input's entry of this name.
    origin: Option<Location>,
    /// What replaces that entry's contents, if anything does.
    bytes: Option<Cow<'a, [u8]>>,
}

/// The entries of a jar or folder that is about to be written.
pub(crate) struct Contents<'a> {
    archives: &'a [Archive],
    /// The input that lends its comment, launch script and permissions.
    first: Option<&'a Archive>,
    items: IndexMap<&'a str, Item<'a>>,
    /// Whether the items are exactly those of `first`.
    is_copy: bool,
}

/// A jar that has yet to take its target's place. Windows refuses that while the target is open as an input.
#[must_use]
pub(crate) struct Written(Option<(TempPath, PathBuf)>);

impl Written {
    pub fn finish(self) -> Result<(), Diagnostic> {
        self.0.map_or(Ok(()), |(jar, target)| jar.persist(&target).map_err(|error| unwritable(&target, error.error)))
    }
}

fn unwritable(path: &Path, cause: impl Display) -> Diagnostic {
    Diagnostic::in_file(
        path.display(),
        format!("it cannot be written: {cause}"),
        "check the path, its permissions and the free space",
    )
}

fn is_signature(name: &str) -> bool {
    name.to_ascii_uppercase().strip_prefix("META-INF/").is_some_and(|file| file.ends_with(".SF") && !file.contains('/'))
}

/// Whether the copies of a file from several inputs can simply follow each other.
fn is_additive(name: &str) -> bool {
    let file = name.strip_prefix("META-INF/").unwrap_or(name).to_ascii_uppercase();
    name.starts_with("META-INF/services/")
        || ["LICENSE", "LICENCE", "NOTICE", "DEPENDENCIES"]
            .iter()
            .any(|start| file.starts_with(start) && !file.contains('/'))
}

impl<'a> Contents<'a> {
    /// The inputs with their changes, and `runtime`.
    pub fn merge(
        archives: &'a [Archive],
        nested: &[Nested],
        changes: &'a [Change],
        runtime: Embedded,
    ) -> Result<Self, Vec<Diagnostic>> {
        let inputs = 0..archives.len() - nested.len();
        let mut contents = Self::of(archives, inputs, changes)?;
        for library in nested.iter().filter(|library| changes.iter().any(|change| change.archive == library.archive)) {
            let mut bytes = Cursor::new(Vec::new());
            let name = &archives[library.within.archive].names[library.within.entry];
            Self::of(archives, library.archive..library.archive + 1, changes)?
                .write_jar(&mut bytes, Path::new(name))
                .map_err(|error| vec![error])?;
            refuse_signed(&archives[library.within.archive], name)?;
            contents.replace(name, bytes.into_inner().into());
        }
        for &(name, bytes) in runtime {
            let is_there =
                |item: &Item<'_>| item.origin.is_some_and(|origin| contents.read(origin).is_ok_and(|old| old == bytes));
            if !contents.items.get(name).is_some_and(is_there) {
                contents.replace(name, bytes.into());
            }
        }
        Ok(contents)
    }

    fn of(
        archives: &'a [Archive],
        inputs: std::ops::Range<usize>,
        changes: &'a [Change],
    ) -> Result<Self, Vec<Diagnostic>> {
        let first = archives.get(inputs.start);
        let mut contents = Self { archives, first, items: IndexMap::new(), is_copy: inputs.len() == 1 };
        let mut errors = Vec::new();
        for archive in inputs.clone() {
            for entry in 0..archives[archive].names.len() {
                errors.extend(contents.add(Location { archive, entry }).err().unwrap_or_default());
            }
            if let Some(change) = changes.iter().find(|change| change.archive == archive) {
                errors.extend(refuse_signed(&archives[archive], &change.entry).err().unwrap_or_default());
            }
        }
        changes
            .iter()
            .filter(|change| inputs.contains(&change.archive))
            .for_each(|change| contents.replace(&change.entry, Cow::Borrowed(&change.bytes)));
        // Tools that read a jar as a stream look for the manifest at its start.
        for name in [MANIFEST, "META-INF/"] {
            contents.items.get_index_of(name).into_iter().for_each(|index| contents.items.move_index(index, 0));
        }
        if errors.is_empty() { Ok(contents) } else { Err(errors) }
    }

    fn read(&self, at: Location) -> Result<Vec<u8>, Diagnostic> {
        self.archives[at.archive].reader().read(at.entry, MAX_SHARED_SIZE)
    }

    fn replace(&mut self, name: &'a str, bytes: Cow<'a, [u8]>) {
        self.is_copy = false;
        self.items.entry(name).or_insert(Item { origin: None, bytes: None }).bytes = Some(bytes);
    }

    fn add(&mut self, at: Location) -> Result<(), Vec<Diagnostic>> {
        let archives = self.archives;
        let name = archives[at.archive].names[at.entry].as_str();
        let item = self.items.entry(name).or_insert(Item { origin: Some(at), bytes: None }).clone();
        let Some(first) = item.origin.filter(|&first| first != at && !name.ends_with('/')) else { return Ok(()) };
        let (old, new) = (self.read(first).map_err(|error| vec![error])?, self.read(at).map_err(|error| vec![error])?);
        let is_multi_release =
            |manifest: &[u8]| String::from_utf8_lossy(manifest).to_ascii_lowercase().contains("multi-release: true");
        if old == new {
            Ok(())
        } else if is_additive(name) {
            let joined = [item.bytes.as_deref().unwrap_or(&old), &new].join(&b'\n');
            self.replace(name, joined.into());
            Ok(())
        } else if name == MANIFEST && (is_multi_release(&old) || !is_multi_release(&new)) {
            refuse_signed(&archives[at.archive], name)
        } else {
            let cause = format!(
                "it differs from {}, and the output can hold only one",
                archives[first.archive].place(first.entry)
            );
            let cure = "rewrite each input on its own, with the libraries that it uses on --classpath";
            Err(vec![Diagnostic::in_file(archives[at.archive].place(at.entry), cause, cure)])
        }
    }

    /// Writes a jar or a folder, whole or not at all.
    pub fn write(&self, output: &Path) -> Result<Written, Diagnostic> {
        let is_archive = |extension: &std::ffi::OsStr| {
            ["jar", "war", "zip"].iter().any(|known| extension.eq_ignore_ascii_case(known))
        };
        // Through a link, the target is replaced and the link stays.
        let target = std::fs::canonicalize(output)
            .or_else(|_| std::path::absolute(output))
            .map_err(|error| unwritable(output, error))?;
        let parent = target.parent().unwrap_or(&target);
        std::fs::create_dir_all(parent).map_err(|error| unwritable(output, error))?;
        if !target.is_dir() && (target.exists() || output.extension().is_some_and(is_archive)) {
            Ok(Written(Some((self.write_jar_file(&target, parent)?, target))))
        } else {
            self.write_folder(&target, parent).map(|()| Written(None))
        }
    }

    fn jar(&self) -> Option<&'a crate::archive::Jar> {
        if let Store::Jar(jar) = &self.first?.store { Some(jar) } else { None }
    }
}

fn refuse_signed(archive: &Archive, changed: &str) -> Result<(), Vec<Diagnostic>> {
    let Some(signature) = archive.names.iter().find(|name| is_signature(name)) else { return Ok(()) };
    let cause = format!("it is signed ({signature}), and changing {changed} would break the signature");
    let cure =
        "rewrite the unsigned jar and sign the result, or first remove META-INF/*.SF and its .RSA, .DSA or .EC file";
    Err(vec![Diagnostic::in_file(&archive.label, cause, cure)])
}
