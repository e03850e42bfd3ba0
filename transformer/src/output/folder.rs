//! Writes a folder beside its target, and then puts it in place. Like `javac -d`, it removes no file.

use std::{
    env, fs, io,
    path::{Component, Path},
};

use analyzer::Diagnostic;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::{Contents, Item, unwritable};
use crate::archive::Store;

impl Contents<'_> {
    pub(super) fn write_folder(&self, target: &Path, parent: &Path) -> Result<(), Diagnostic> {
        let failed = |error: io::Error| unwritable(target, error);
        let is_inside = |name: &str| {
            Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        if let Some((name, Item { origin, .. })) = self.items.iter().find(|(name, _)| !is_inside(name)) {
            let place = origin.map_or(name.to_string(), |at| self.archives[at.archive].place(at.entry));
            return Err(Diagnostic::in_file(
                place,
                "its name leads out of the output folder",
                "take it out of the input",
            ));
        }
        let is_target = |archive: &crate::Archive| matches!(&archive.store, Store::Folder(root) if fs::canonicalize(root).is_ok_and(|root| root == target));
        let in_place: Vec<_> = self.archives.iter().map(is_target).collect();
        let is_new = |(_, item): &(&&str, &Item<'_>)| {
            item.bytes.is_some() || item.origin.is_some_and(|at| !in_place[at.archive])
        };
        let items: Vec<_> = self.items.iter().filter(is_new).map(|(name, item)| (*name, item)).collect();
        if items.is_empty() && target.exists() {
            return Ok(());
        }

        let can_swap = self.can_swap(target, parent);
        let staging = tempfile::Builder::new()
            .prefix(".tickweave-")
            .tempdir_in(if can_swap { parent } else { target })
            .map_err(failed)?;
        let tree = staging.path().join("new");
        fs::create_dir(&tree).map_err(failed)?;
        items.par_iter().try_for_each(|&(name, item)| self.write_file(&tree.join(name), &target.join(name), item))?;
        if !target.exists() {
            return fs::rename(&tree, target).map_err(failed);
        }
        if can_swap && link_missing(target, &tree).and_then(|()| swap(&tree, target)).is_ok() {
            return Ok(());
        }
        // Everything has been written by now, so only renames are left.
        for (name, _) in items {
            let path = target.join(name);
            let folder = if name.ends_with('/') { &path } else { path.parent().unwrap_or(target) };
            let moved = fs::create_dir_all(folder)
                .and_then(|()| if name.ends_with('/') { Ok(()) } else { fs::rename(tree.join(name), &path) });
            moved.map_err(|error| unwritable(&path, error))?;
        }
        Ok(())
    }

    /// Whether the target is new, or a class folder that can be exchanged in one step. Others may be using any other.
    fn can_swap(&self, target: &Path, parent: &Path) -> bool {
        if !target.exists() {
            return true;
        }
        let is_ours = |entry: walkdir::DirEntry| {
            let name = entry.path().strip_prefix(target).unwrap_or(entry.path()).to_string_lossy();
            entry.file_type().is_dir()
                || entry.file_type().is_file() && (name.ends_with(".class") || self.items.contains_key(&*name))
        };
        !env::current_dir().is_ok_and(|current| current.starts_with(target))
            && WalkDir::new(target).into_iter().all(|entry| entry.is_ok_and(is_ours))
            && tempfile::tempdir_in(parent).is_ok()
            && same_device(target, parent)
    }

    /// `shown` names the file in errors.
    fn write_file(&self, path: &Path, shown: &Path, item: &Item<'_>) -> Result<(), Diagnostic> {
        let failed = |error: io::Error| unwritable(shown, error);
        let origin = item.origin.map(|at| (&self.archives[at.archive], at.entry));
        if origin.is_some_and(|(archive, entry)| archive.names[entry].ends_with('/')) {
            return fs::create_dir_all(path).map_err(failed);
        }
        fs::create_dir_all(path.parent().unwrap_or(path)).map_err(failed)?;
        // A file that exists has a twin whose name differs only in a way that this file system ignores.
        let mut file = fs::File::create_new(path).map_err(failed)?;
        match (&item.bytes, origin) {
            (Some(bytes), _) => io::Write::write_all(&mut file, bytes).map_err(failed),
            (None, Some((archive, entry))) => {
                let copied = io::copy(&mut archive.reader().open(entry)?.0, &mut file);
                let is_damage = |error: &io::Error| {
                    matches!(
                        error.kind(),
                        io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput | io::ErrorKind::UnexpectedEof
                    )
                };
                copied.map(drop).map_err(|error| {
                    if is_damage(&error) {
                        crate::archive::unreadable(archive.place(entry), error)
                    } else {
                        failed(error)
                    }
                })
            }
            (None, None) => Ok(()),
        }
    }
}

/// Gives `new` each file of `old` that it lacks, and the permissions of each folder.
fn link_missing(old: &Path, new: &Path) -> io::Result<()> {
    for entry in WalkDir::new(old) {
        let entry = entry?;
        let twin = new.join(entry.path().strip_prefix(old).unwrap_or(entry.path()));
        if entry.file_type().is_dir() {
            fs::create_dir_all(&twin)?;
            fs::set_permissions(&twin, entry.metadata()?.permissions())?;
        } else if !twin.is_file() {
            fs::hard_link(entry.path(), twin)?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn same_device(first: &Path, second: &Path) -> bool {
    let device = |path| fs::metadata(path).ok().map(|metadata| std::os::unix::fs::MetadataExt::dev(&metadata));
    device(first) == device(second)
}

#[cfg(not(unix))]
fn same_device(_: &Path, _: &Path) -> bool {
    true
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn swap(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
