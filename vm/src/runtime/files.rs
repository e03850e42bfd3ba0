//! The folders that a host has granted, and the files that its guest has open.
//!
//! A guest's path is absolute, with slashes. Its `..` are resolved first, and the rest of it is looked up through a
//! handle of the granted folder, which no link leads out of.

use std::{
    env, fs,
    io::{self, Cursor},
    path::{self, Component, Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};
use rustc_hash::FxHashMap;

/// A guest that forgets to close its files must not use up those of the host.
const MAX_OPEN: usize = 512;
/// Those below are the standard streams.
const FIRST_ID: i32 = 3;

/// What a guest may do below a folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    /// Read and list.
    ReadOnly,
    /// Also make, change, move and delete.
    ReadWrite,
}

struct Grant {
    /// The parts of its path.
    names: Vec<String>,
    /// Its path without links.
    real: PathBuf,
    dir: Dir,
    access: Access,
}

/// What an open file is.
pub(crate) enum Stored {
    File(fs::File),
    /// A file of the class library.
    Memory(Cursor<Vec<u8>>),
}

#[derive(Default)]
pub(crate) struct Files {
    grants: Vec<Grant>,
    working_folder: Vec<String>,
    open: FxHashMap<i32, Stored>,
    /// No id is used twice, so one that a snapshot brings back means the same file or none.
    opened: i32,
}

/// Where a guest's path leads.
pub(crate) struct Place<'a> {
    pub dir: &'a Dir,
    /// From that folder.
    pub path: PathBuf,
    folder: &'a [String],
    /// The host's path of that folder.
    pub granted: &'a Path,
}

impl Place<'_> {
    /// The guest's path for it, without links.
    pub fn real_path(&self) -> io::Result<String> {
        Ok(join(&self.real_names()?))
    }

    fn real_names(&self) -> io::Result<Vec<String>> {
        Ok([self.folder, &host_names(&self.dir.canonicalize(&self.path)?)].concat())
    }

    fn is_link(&self) -> bool {
        self.dir.symlink_metadata(&self.path).is_ok_and(|metadata| metadata.is_symlink())
    }
}

impl Files {
    pub fn grant(&mut self, folder: &Path, access: Access) -> io::Result<()> {
        let dir = Dir::open_ambient_dir(folder, ambient_authority())?;
        self.working_folder = host_names(&env::current_dir()?);
        let real = fs::canonicalize(folder)?;
        for other in self.grants.iter().filter(|other| other.access != access) {
            let (read, written) = if access == Access::ReadOnly { (&real, &other.real) } else { (&other.real, &real) };
            // The guest could write there through a link, or after moving the folder.
            if read.starts_with(written) {
                let (read, written) = (read.display(), written.display());
                return Err(io::Error::other(format!(
                    "{read} is to be read-only, but lies in {written}, which is writable. Grant a narrower folder for writing"
                )));
            }
        }
        // The guest may be given either path.
        for path in [&path::absolute(folder)?, &real] {
            self.grants.push(Grant { names: host_names(path), real: real.clone(), dir: dir.try_clone()?, access });
        }
        // An outer folder lets more links be followed.
        self.grants.sort_by_key(|grant| grant.names.len());
        Ok(())
    }

    /// The host's, if it has granted anything.
    pub fn working_folder(&self) -> String {
        join(&self.working_folder)
    }

    pub fn find(&self, path: &str, access: Access) -> io::Result<Place<'_>> {
        self.place(&self.resolve(path)?, access)
    }

    pub fn without_dots(&self, path: &str) -> io::Result<String> {
        Ok(join(&self.resolve(path)?))
    }

    /// The names of a path without `.` and `..`. After a link, `..` is the parent of its target, as for the host.
    fn resolve(&self, path: &str) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for part in path.split('/') {
            if part == ".."
                && let Some(link) = self.place(&names, Access::ReadOnly).ok().filter(Place::is_link)
            {
                names = link.real_names()?;
            }
            descend(&mut names, part);
        }
        Ok(names)
    }

    fn place(&self, names: &[String], access: Access) -> io::Result<Place<'_>> {
        let mut holders = self.grants.iter().filter(|grant| names.starts_with(&grant.names)).peekable();
        let cure = match holders.peek() {
            Some(_) => "its folder is granted only for reading. Grant it for writing too",
            None => "it is outside the granted folders. Grant its folder",
        };
        let Some(grant) = holders.find(|grant| grant.access >= access) else {
            return Err(io::Error::other(format!("Permission denied: {cure}, with --dir or Builder::dir")));
        };
        let path = [".".to_owned()].iter().chain(&names[grant.names.len()..]).collect();
        Ok(Place { dir: &grant.dir, path, folder: &grant.names, granted: &grant.real })
    }

    /// Whether the path is of a folder on the way to a granted one. A guest learns only that it is there.
    pub fn leads_to_grant(&self, path: &str) -> bool {
        self.resolve(path).is_ok_and(|names| self.grants.iter().any(|grant| grant.names.starts_with(&names)))
    }

    pub fn is_full(&self) -> bool {
        self.open.len() >= MAX_OPEN
    }

    /// Gives the id of the file that `open` gives.
    pub fn add(&mut self, open: impl FnOnce(&Self) -> io::Result<Stored>) -> io::Result<i32> {
        let id = FIRST_ID.checked_add(self.opened).filter(|_| !self.is_full());
        let id = id.ok_or_else(|| io::Error::other(format!("Too many open files: a guest may have {MAX_OPEN}")))?;
        let file = open(self)?;
        self.open.insert(id, file);
        self.opened += 1;
        Ok(id)
    }

    pub fn get(&mut self, id: i32) -> io::Result<&mut Stored> {
        self.open.get_mut(&id).ok_or_else(|| io::Error::other("Stream Closed"))
    }

    pub fn close(&mut self, id: i32) {
        self.open.remove(&id);
    }
}

fn descend(names: &mut Vec<String>, part: &str) {
    match part {
        "" | "." => {}
        ".." => _ = names.pop(),
        name => names.push(name.to_owned()),
    }
}

/// A drive such as `C:` is the first name.
fn host_names(path: &Path) -> Vec<String> {
    let mut names = Vec::new();
    for part in path.components().filter(|part| *part != Component::RootDir) {
        descend(&mut names, part.as_os_str().to_string_lossy().trim_start_matches(r"\\?\"));
    }
    names
}

/// What a guest calls a path of the host: absolute, and with slashes on every system.
pub fn guest_path(path: &Path) -> String {
    join(&host_names(&path::absolute(path).unwrap_or_else(|_| path.into())))
}

fn join(names: &[String]) -> String {
    format!("/{}", names.join("/"))
}
