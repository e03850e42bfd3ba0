//! One jar or folder of a class path.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Read},
    path::{Component, MAIN_SEPARATOR, Path, PathBuf},
    sync::Arc,
};

use sync_file::RandomAccessFile;
use walkdir::{DirEntry, WalkDir};
use zip::ZipArchive;

use crate::{Error, Manifest, Place, Window};

/// The folder of a multi-release jar that has a folder for each Java release.
pub const VERSIONS: &str = "META-INF/versions/";
const MAX_MANIFEST_SIZE: u64 = 64 << 20;

/// The Java release that a folder in [`VERSIONS`] stands for, if a JVM would ever look there.
pub fn release_of(folder: &str) -> Option<u16> {
    folder.parse().ok().filter(|release: &u16| *release >= 8 && release.to_string() == folder)
}

/// An open jar or class folder.
#[derive(Clone)]
pub struct Entry {
    /// As it was named.
    pub path: PathBuf,
    /// `None` for a folder, which is searched file by file because it may be a large tree such as `.`.
    pub jar: Option<Jar>,
}

/// A jar as a JVM of one Java release sees it.
#[derive(Clone)]
pub struct Jar {
    /// Its files. Of two with one name it has the last, as the JVM does.
    pub zip: ZipArchive<Window>,
    /// Its main attributes.
    pub manifest: Arc<Manifest>,
    /// The folders in [`VERSIONS`] that apply, newest first.
    releases: Vec<u16>,
}

/// A file in which a JVM would look for a class.
pub struct ClassFile {
    /// The name under which it is found, such as `p/Main.class`.
    pub name: String,
    /// Its index in a jar.
    pub index: Option<usize>,
}

impl Jar {
    fn open(path: &Path, release: u16) -> io::Result<Self> {
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let mut zip = ZipArchive::new(Window::new(Arc::new(RandomAccessFile::open(path)?), metadata.len()))?;
        let is_manifest = |name: &[u8]| name.eq_ignore_ascii_case(Manifest::NAME.as_bytes());
        let index = zip.file_names_raw().enumerate().filter(|(_, name)| is_manifest(name)).last();
        let manifest = match index.map(|(index, _)| index) {
            Some(index) => Manifest::parse(&read_entry(&mut zip, index, MAX_MANIFEST_SIZE)?),
            None => Manifest::default(),
        };
        let mut releases = BTreeSet::new();
        if manifest.is_multi_release() && release > 8 {
            releases.extend(names(&zip).filter_map(|name| Some(split_release(name)?.0)).filter(|&own| own <= release));
        }
        Ok(Self { zip, manifest: manifest.into(), releases: releases.into_iter().rev().collect() })
    }

    fn find(&self, name: &str) -> Option<usize> {
        let releases = self.releases.iter().filter(|_| !name.starts_with("META-INF/"));
        let mut variants = releases.map(|release| format!("{VERSIONS}{release}/{name}"));
        let index_of = |name: &str| self.zip.index_for_name_raw(name.as_bytes());
        variants.find_map(|variant| index_of(&variant)).or_else(|| index_of(name))
    }

    fn class_files(&self) -> Vec<ClassFile> {
        let names = names(&self.zip).map(|name| split_release(name).map_or(name, |(_, name)| name));
        let classes: BTreeSet<_> = names.filter(|name| is_class_file(name)).collect();
        let file = |name: &str| Some(ClassFile { name: name.into(), index: Some(self.find(name)?) });
        classes.into_iter().filter_map(file).collect()
    }
}

impl Entry {
    pub(crate) fn open(place: &Place, release: u16) -> io::Result<Self> {
        let jar = (!place.is_folder).then(|| Jar::open(&place.path, release)).transpose()?;
        Ok(Self { path: place.path.clone(), jar })
    }

    /// A guest chooses the name, and must not get out of the folder.
    fn inside(&self, name: &str) -> Option<PathBuf> {
        Path::new(name).components().all(|part| matches!(part, Component::Normal(_))).then(|| self.path.join(name))
    }

    fn file(&self, name: &str) -> Option<PathBuf> {
        self.inside(name).filter(|path| path.is_file())
    }

    /// Whether it has a file of this name.
    pub fn contains(&self, name: &str) -> bool {
        self.jar.as_ref().map_or_else(|| self.file(name).is_some(), |jar| jar.find(name).is_some())
    }

    /// Whether it has a folder of this name. A jar has only those that it lists.
    pub fn has_folder(&self, name: &str) -> bool {
        match &self.jar {
            Some(jar) => jar.find(&format!("{name}/")).is_some(),
            None => self.inside(name).is_some_and(|path| path.is_dir()),
        }
    }

    /// The file of this name. It is an error if that has more than `limit` bytes.
    pub fn read(&self, name: &str, limit: u64) -> Result<Option<Vec<u8>>, Error> {
        let Some(jar) = &self.jar else {
            let Some(path) = self.file(name) else { return Ok(None) };
            let read = File::open(&path).and_then(|file| read_bounded(&file, file.metadata()?.len(), limit));
            return read.map(Some).map_err(|source| Error { path, source });
        };
        let read = jar.find(name).map(|index| read_entry(&mut jar.zip.clone(), index, limit)).transpose();
        read.map_err(|source| Error { path: format!("{}!/{name}", self.path.display()).into(), source })
    }

    /// Broken links and unreadable folders hold no class.
    pub(crate) fn class_files(&self) -> Vec<ClassFile> {
        if let Some(jar) = &self.jar {
            return jar.class_files();
        }
        let may_hold_classes = |entry: &DirEntry| {
            entry.depth() == 0 || !entry.file_type().is_dir() || !entry.file_name().as_encoded_bytes().contains(&b'.')
        };
        let tree = WalkDir::new(&self.path).follow_links(true).sort_by_file_name().into_iter();
        let files = tree.filter_entry(may_hold_classes).flatten().filter(|entry| entry.file_type().is_file());
        let names = files
            .filter_map(|file| Some(file.path().strip_prefix(&self.path).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/")));
        names.filter(|name| is_class_file(name)).map(|name| ClassFile { name, index: None }).collect()
    }
}

/// The JVM reads names as UTF-8, whatever the jar's flags say.
fn names(zip: &ZipArchive<Window>) -> impl Iterator<Item = &str> {
    zip.file_names_raw().filter_map(|name| str::from_utf8(name).ok())
}

fn split_release(name: &str) -> Option<(u16, &str)> {
    let (folder, rest) = name.strip_prefix(VERSIONS)?.split_once('/')?;
    Some((release_of(folder)?, rest))
}

/// A class's name has no dot.
fn is_class_file(name: &str) -> bool {
    name.strip_suffix(".class").is_some_and(|class| !class.contains('.'))
}

fn read_entry(zip: &mut ZipArchive<Window>, index: usize, limit: u64) -> io::Result<Vec<u8>> {
    let file = zip.by_index(index)?;
    let size = file.size();
    read_bounded(file, size, limit)
}

fn read_bounded(file: impl Read, size: u64, limit: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    // A jar may understate a size.
    if size > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(io::Error::new(
            io::ErrorKind::FileTooLarge,
            format!("it is larger than the limit of {} MB", limit >> 20),
        ));
    }
    Ok(bytes)
}
