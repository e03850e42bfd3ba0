//! Class paths as `java` reads them. The rewriter, the agent, the benchmark and the VM all search with this crate.

mod entry;
mod image;
mod manifest;
mod url;
mod window;

use std::{
    collections::HashSet,
    env, fs, io,
    path::{Path, PathBuf},
};

pub use entry::{ClassFile, Entry, Jar, VERSIONS, release_of};
pub use image::{JdkImage, is_in_jdk_package};
pub use manifest::Manifest;
pub use window::Window;

/// The newest Java release that tickweave rewrites and runs.
pub const NEWEST_RELEASE: u16 = 25;

/// An empty file of this name is among the embedded classes of a guest that has been built for a JDK's library.
pub const NEEDS_JDK: &str = "META-INF/tickweave-needs-jdk";

/// What the embedded VM can run on in place of its core library.
///
/// # Safety
///
/// The classes that are tied to the VM, such as `String`, must be tickweave's own: its native code relies on their fields.
#[expect(unsafe_code)]
pub unsafe trait ClassLibrary: Send {
    /// The class file or resource of this name, such as `java/lang/Object.class`.
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error>;
}

/// A file that cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {source}", path.display())]
pub struct Error {
    /// The jar, folder or file. A file in a jar follows the jar's path and a `!`.
    pub path: PathBuf,
    /// The cause.
    pub source: io::Error,
}

/// A place that is still to be opened.
struct Place {
    path: PathBuf,
    is_folder: bool,
}

/// Jars and class folders, in the order in which they are searched.
#[derive(Default)]
pub struct ClassPath {
    entries: Vec<Entry>,
    skipped: Vec<Error>,
}

/// What `java` searches when it is given no class path: `CLASSPATH`, or else the working folder.
pub fn default_paths() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("CLASSPATH").unwrap_or_default()).collect()
}

impl ClassPath {
    /// Opens the parts of a `-classpath` option, for a JVM of this Java release.
    ///
    /// `folder/*` is each jar there, an empty path is the working folder, and a jar is followed by its `Class-Path`.
    /// What cannot be opened is [skipped](Self::skipped).
    pub fn open(paths: impl IntoIterator<Item = impl AsRef<Path>>, release: u16) -> Self {
        let place = |path: PathBuf| Place { is_folder: path.is_dir(), path };
        let places = paths.into_iter().flat_map(|path| expand_wildcard(path.as_ref())).map(place);
        Self::search(places.collect(), release, |path| fs::canonicalize(path))
    }

    /// Opens the URLs of a `URLClassLoader`. Only those of local files count.
    pub fn of_urls<'a>(urls: impl IntoIterator<Item = &'a str>, release: u16) -> Self {
        let places = urls.into_iter().filter_map(|url| url::resolve(Path::new("."), url));
        Self::search(places.collect(), release, |path| Ok(path.into()))
    }

    /// `base` gives the path against which a named jar's `Class-Path` is resolved. The launcher follows links for that.
    fn search(places: Vec<Place>, release: u16, base: fn(&Path) -> io::Result<PathBuf>) -> Self {
        let mut class_path = Self::default();
        let mut seen = HashSet::new();
        let mut pending: Vec<_> = places.into_iter().rev().map(|place| (base(&place.path), place)).collect();
        while let Some((base, place)) = pending.pop() {
            let open = || -> io::Result<()> {
                if !seen.insert((fs::canonicalize(&place.path)?, place.is_folder)) {
                    return Ok(());
                }
                let entry = Entry::open(&place, release)?;
                let folder = base?.with_file_name("");
                let urls = entry.jar.iter().flat_map(|jar| jar.manifest.class_path());
                let further = urls.rev().filter_map(|url| url::resolve(&folder, url));
                pending.extend(further.map(|place| (Ok(place.path.clone()), place)));
                class_path.entries.push(entry);
                Ok(())
            };
            class_path.skipped.extend(open().err().map(|source| Error { path: place.path, source }));
        }
        class_path
    }

    /// Searches these class paths one after the other.
    pub fn join<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        Self { entries: parts.into_iter().flat_map(|part| part.entries.clone()).collect(), skipped: Vec::new() }
    }

    /// The jars and folders.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Whether no jar or folder could be opened.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The entries that are missing or unreadable. They explain a missing class, and are no error in themselves.
    pub fn skipped(&self) -> &[Error] {
        &self.skipped
    }

    /// Whether there is a file of this name, such as `p/Main.class`.
    pub fn contains(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.contains(name))
    }

    /// The first file of this name. It is an error if that has more than `limit` bytes.
    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>, Error> {
        self.entries.iter().find_map(|entry| entry.read(name, limit).transpose()).transpose()
    }

    /// Each entry with the class files that a JVM would take from it: those that no earlier entry has.
    pub fn class_files(&self) -> impl Iterator<Item = (&Entry, Vec<ClassFile>)> {
        let mut seen = HashSet::new();
        self.entries.iter().map(move |entry| {
            (entry, entry.class_files().into_iter().filter(|file| seen.insert(file.name.clone())).collect())
        })
    }
}

/// The jars come in the folder's own order, as for the launcher.
fn expand_wildcard(path: &Path) -> Vec<PathBuf> {
    let or_here = |path: &Path| if path.as_os_str().is_empty() { PathBuf::from(".") } else { path.into() };
    let Some(folder) = path.parent().filter(|_| path.ends_with("*") && !path.exists()) else {
        return vec![or_here(path)];
    };
    let Ok(files) = fs::read_dir(or_here(folder)) else { return vec![path.into()] };
    let is_jar =
        |path: &PathBuf| [b".jar", b".JAR"].iter().any(|end| path.as_os_str().as_encoded_bytes().ends_with(*end));
    files.flatten().map(|file| folder.join(file.file_name())).filter(is_jar).collect()
}
