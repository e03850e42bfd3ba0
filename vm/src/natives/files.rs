//! Files, for the patches of a JDK's `java.io` and `java.nio.file`.
//!
//! A failure is an `IOException` whose message is the reason, in the words of Unix. The Java code adds the path.

use std::{
    borrow::Cow,
    fs::TryLockError,
    io::{self, Cursor, ErrorKind, Read, Seek, SeekFrom, Write},
    path::MAIN_SEPARATOR,
    time::{Duration, SystemTime},
};

use cap_std::fs::{Metadata, OpenOptions};

use super::{OUT_OF_BOUNDS, Table, host, leaf, span};
use crate::runtime::{Access, Env, Files, Outcome, Place, Stored, Trap};

/// The guest's `java.home`. The files of the class library are below it.
pub(super) const JAVA_HOME: &str = "/tickweave-jdk";

// As in `HostFile.java`.
const READ: i32 = 1;
const WRITE: i32 = 2;
const APPEND: i32 = 4;
const TRUNCATE: i32 = 8;
const CREATE: i32 = 16;
const CREATE_NEW: i32 = 32;
const FOLDER: i32 = 64;
const REGULAR: i64 = 0;
const DIRECTORY: i64 = 1;
const LINK: i64 = 2;
const OTHER: i64 = 3;

pub(super) const TABLE: Table = &[(
    "jdk/internal/misc/HostFile",
    &[
        leaf("open", "(Ljava/lang/String;I)I", open),
        leaf("readAt", "(IJ[BII)I", read_at),
        leaf("writeAt", "(IJ[BII)V", write_at),
        leaf("readInput", "([BII)I", host::read),
        leaf("writeOutput", "(I[BII)V", host::write),
        leaf("sizeOf", "(I)J", |env| env.give(with_open(env, size)? as i64)),
        leaf("resize", "(IJ)V", |env| {
            with_open(env, |file| on_disk(file)?.set_len(env.long(1) as u64)).and_then(|()| env.done())
        }),
        leaf("sync", "(I)V", |env| with_open(env, |file| on_disk(file)?.sync_all()).and_then(|()| env.done())),
        leaf("lock", "(IZ)Z", lock),
        leaf("unlock", "(I)V", |env| with_open(env, |file| on_disk(file)?.unlock()).and_then(|()| env.done())),
        leaf("isTableFull", "()Z", |env| env.give(env.host().files.borrow().is_full())),
        leaf("close", "(I)V", |env| {
            env.host().files.borrow_mut().close(env.int(0));
            env.done()
        }),
        leaf("status", "(Ljava/lang/String;Z)[J", status),
        leaf("list", "(Ljava/lang/String;)Ljava/lang/String;", |env| env.give_string(&with_path(env, list)?)),
        leaf("realPath", "(Ljava/lang/String;)Ljava/lang/String;", real_path),
        leaf("readLink", "(Ljava/lang/String;)Ljava/lang/String;", |env| env.give_string(&with_path(env, read_link)?)),
        leaf("space", "(Ljava/lang/String;)[J", |env| env.give_array(&with_path(env, space)?)),
        leaf("makeFolder", "(Ljava/lang/String;)V", |env| with_path(env, make_folder).and_then(|()| env.done())),
        leaf("delete", "(Ljava/lang/String;)V", |env| with_path(env, delete).and_then(|()| env.done())),
        leaf("rename", "(Ljava/lang/String;Ljava/lang/String;)V", |env| {
            with_both(env, |from, to| from.dir.rename(&from.path, to.dir, &to.path))
        }),
        leaf("link", "(Ljava/lang/String;Ljava/lang/String;)V", |env| {
            with_both(env, |from, to| from.dir.hard_link(&from.path, to.dir, &to.path))
        }),
        leaf("setModified", "(Ljava/lang/String;J)V", set_modified),
        leaf("setPermissions", "(Ljava/lang/String;I)V", set_permissions),
    ],
)];

fn failure(error: io::Error) -> Trap {
    let reason = match error.kind() {
        ErrorKind::NotFound => "No such file or directory",
        ErrorKind::AlreadyExists => "File exists",
        ErrorKind::DirectoryNotEmpty => "Directory not empty",
        ErrorKind::NotADirectory => "Not a directory",
        ErrorKind::IsADirectory => "Is a directory",
        ErrorKind::CrossesDevices => "Invalid cross-device link",
        ErrorKind::PermissionDenied if error.raw_os_error().is_some() => "Permission denied",
        ErrorKind::PermissionDenied => {
            "Permission denied: a link is absolute or leads out of its granted folder. Name the target itself, and \
             grant its folder with --dir or Builder::dir"
        }
        _ => {
            return Trap::raise(
                "java/io/IOException",
                error.to_string().split(" (os error").next().unwrap_or_default(),
            );
        }
    };
    Trap::raise("java/io/IOException", reason)
}

/// For a method whose first argument is a path.
fn with_path<T>(env: &Env<'_>, action: impl FnOnce(&Files, &str) -> io::Result<T>) -> Result<T, Trap> {
    action(&env.host().files.borrow(), &String::from_utf16_lossy(env.string(0)?)).map_err(failure)
}

/// For a method whose first argument is an open file.
fn with_open<T>(env: &Env<'_>, action: impl FnOnce(&mut Stored) -> io::Result<T>) -> Result<T, Trap> {
    env.host().files.borrow_mut().get(env.int(0)).and_then(action).map_err(failure)
}

trait Seekable: Read + Seek {}

impl<T: Read + Seek> Seekable for T {}

fn seekable(file: &mut Stored) -> &mut dyn Seekable {
    match file {
        Stored::File(file) => file,
        Stored::Memory(bytes) => bytes,
    }
}

fn size(file: &mut Stored) -> io::Result<u64> {
    match file {
        Stored::File(file) => Ok(file.metadata()?.len()),
        Stored::Memory(bytes) => Ok(bytes.get_ref().len() as u64),
    }
}

fn on_disk(file: &mut Stored) -> io::Result<&mut std::fs::File> {
    match file {
        Stored::File(file) => Ok(file),
        Stored::Memory(_) => Err(ErrorKind::ReadOnlyFilesystem.into()),
    }
}

/// The contents, if the path is that of a library's file in `java.home`. A home that the host has set has others too.
fn library_file(env: &Env<'_>) -> Result<Option<Vec<u8>>, Trap> {
    let path = String::from_utf16_lossy(env.string(0)?);
    let home = env.host().properties.get("java.home").map_or(JAVA_HOME, String::as_str);
    let Some(name) = path.strip_prefix(home).and_then(|rest| rest.strip_prefix('/')) else { return Ok(None) };
    match env.resource(name, 0).map_err(|cause| failure(io::Error::other(cause)))? {
        None if home == JAVA_HOME => Err(failure(ErrorKind::NotFound.into())),
        content => Ok(content.map(Cow::into_owned)),
    }
}

fn open<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (path, mode) = (String::from_utf16_lossy(env.string(0)?), env.int(1));
    let in_library = if mode & !FOLDER == READ { library_file(env)? } else { None };
    let has = |flag| mode & flag != 0;
    let opened = env.host().files.borrow_mut().add(|files| {
        if let Some(content) = in_library {
            return Ok(Stored::Memory(Cursor::new(content)));
        }
        let place = files.find(&path, if mode & !FOLDER == READ { Access::ReadOnly } else { Access::ReadWrite })?;
        match place.dir.metadata(&place.path) {
            Ok(_) if has(CREATE_NEW) => return Err(ErrorKind::AlreadyExists.into()),
            Ok(status) if status.is_dir() && mode == READ | FOLDER => {}
            Ok(status) if status.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            // Opening a pipe would wait for ever, and no stop could end that.
            Ok(status) if !status.is_file() => return Err(io::Error::other("Not a regular file")),
            _ => {}
        }
        let mut options = OpenOptions::new();
        options.read(has(READ)).write(has(WRITE)).append(has(APPEND)).truncate(has(TRUNCATE));
        options.create(has(CREATE)).create_new(has(CREATE_NEW));
        Ok(Stored::File(place.dir.open_with(&place.path, &options)?.into_std()))
    });
    env.give(opened.map_err(failure)?)
}

/// The guest keeps the position, so that a snapshot has it.
fn read_at<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (host, id, position, range) = (env.host(), env.int(0), env.long(1) as u64, span(env.int(3), env.int(4)));
    let Some(bytes) = env.array_mut(2)?.get_mut(range) else { return env.throw(OUT_OF_BOUNDS, "") };
    let mut files = host.files.borrow_mut();
    let file = seekable(files.get(id).map_err(failure)?);
    let count = file.seek(SeekFrom::Start(position)).and_then(|_| file.read(bytes)).map_err(failure)?;
    let is_at_end = count == 0 && !bytes.is_empty();
    env.give(if is_at_end { -1 } else { count as i32 })
}

fn write_at<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let Some(bytes) = env.array(2)?.get(span(env.int(3), env.int(4))) else { return env.throw(OUT_OF_BOUNDS, "") };
    with_open(env, |file| {
        let file = on_disk(file)?;
        file.seek(SeekFrom::Start(env.long(1) as u64))?;
        file.write_all(bytes)
    })?;
    env.done()
}

fn lock<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let is_locked = with_open(env, |file| {
        let file = on_disk(file)?;
        match if env.int(1) != 0 { file.try_lock_shared() } else { file.try_lock() } {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    })?;
    env.give(is_locked)
}

/// The kind, the size, whether it is writable, the times of the last change, the last use and its making, and the
/// permissions.
fn status<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    if let Some(content) = library_file(env)? {
        return env.give_array(&[REGULAR, content.len() as i64, 0, 0, 0, 0, 0o444]);
    }
    let status = with_path(env, |files, path| {
        let place = match files.find(path, Access::ReadOnly) {
            Err(_) if files.leads_to_grant(path) => return Ok([DIRECTORY, 0, 0, 0, 0, 0, 0o111]),
            place => place?,
        };
        let status =
            if env.int(1) != 0 { place.dir.metadata(&place.path) } else { place.dir.symlink_metadata(&place.path) }?;
        let is_writable = !status.permissions().readonly() && files.find(path, Access::ReadWrite).is_ok();
        let modified = nanos(status.modified()).unwrap_or_default();
        let [accessed, created] = [status.accessed(), status.created()].map(|time| nanos(time).unwrap_or(modified));
        Ok([kind(&status), status.len() as i64, is_writable.into(), modified, accessed, created, permissions(&status)])
    })?;
    env.give_array(&status)
}

fn kind(status: &Metadata) -> i64 {
    let kinds = [(status.is_file(), REGULAR), (status.is_dir(), DIRECTORY), (status.is_symlink(), LINK)];
    kinds.into_iter().find(|kind| kind.0).map_or(OTHER, |kind| kind.1)
}

fn nanos(time: io::Result<cap_std::time::SystemTime>) -> Option<i64> {
    Some(match time.ok()?.into_std().duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => after.as_nanos().try_into().unwrap_or(i64::MAX),
        Err(before) => -before.duration().as_nanos().try_into().unwrap_or(i64::MAX),
    })
}

/// The names, each followed by a slash. They are sorted, so that a guest does the same on every host.
fn list(files: &Files, path: &str) -> io::Result<String> {
    let place = files.find(path, Access::ReadOnly)?;
    let entries = place.dir.read_dir(&place.path)?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    let mut names = entries.collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names.into_iter().map(|name| name + "/").collect())
}

fn real_path<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let is_of_library = library_file(env)?.is_some();
    env.give_string(&with_path(env, |files, path| match files.find(path, Access::ReadOnly) {
        Err(_) if is_of_library || files.leads_to_grant(path) => files.without_dots(path),
        place => place?.real_path(),
    })?)
}

fn read_link(files: &Files, path: &str) -> io::Result<String> {
    let place = files.find(path, Access::ReadOnly)?;
    Ok(place.dir.read_link_contents(&place.path)?.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
}

/// The total, the free and the usable bytes of the granted folder's disk.
fn space(files: &Files, path: &str) -> io::Result<[i64; 3]> {
    let place = files.find(path, Access::ReadOnly)?;
    let disk = place.dir.metadata(&place.path).and_then(|_| fs4::statvfs(place.granted))?;
    Ok([disk.total_space(), disk.free_space(), disk.available_space()]
        .map(|bytes| bytes.try_into().unwrap_or(i64::MAX)))
}

fn make_folder(files: &Files, path: &str) -> io::Result<()> {
    if files.leads_to_grant(path) {
        return Err(ErrorKind::AlreadyExists.into());
    }
    let place = files.find(path, Access::ReadWrite)?;
    place.dir.create_dir(&place.path)
}

fn delete(files: &Files, path: &str) -> io::Result<()> {
    let place = files.find(path, Access::ReadWrite)?;
    match place.dir.symlink_metadata(&place.path)?.is_dir() {
        true => place.dir.remove_dir(&place.path),
        false => place.dir.remove_file(&place.path),
    }
}

/// For a method whose two arguments are paths in writable folders.
fn with_both<'s>(env: &mut Env<'s>, action: impl FnOnce(Place<'_>, Place<'_>) -> io::Result<()>) -> Outcome<'s> {
    let target = String::from_utf16_lossy(env.string(1)?);
    with_path(env, |files, path| {
        action(files.find(path, Access::ReadWrite)?, files.find(&target, Access::ReadWrite)?)
    })?;
    env.done()
}

fn set_modified<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let distance = Duration::from_nanos(env.long(1).unsigned_abs());
    let time = if env.long(1) < 0 { SystemTime::UNIX_EPOCH - distance } else { SystemTime::UNIX_EPOCH + distance };
    with_path(env, |files, path| {
        let place = files.find(path, Access::ReadWrite)?;
        if kind(&place.dir.metadata(&place.path)?) == OTHER {
            return Err(io::Error::other("Not a regular file"));
        }
        // Windows wants the right to write for this, and Unix refuses that for a folder.
        let file = place.dir.open_with(&place.path, OpenOptions::new().read(true).write(cfg!(windows)))?;
        file.into_std().set_modified(time)
    })?;
    env.done()
}

/// The nine bits of Unix. Another system has only the owner's for writing.
fn permissions(status: &Metadata) -> i64 {
    cfg_select! {
        unix => i64::from(cap_std::fs::PermissionsExt::mode(&status.permissions()) & 0o777),
        _ => (if status.is_dir() { 0o555 } else { 0o444 }) | if status.permissions().readonly() { 0 } else { 0o200 },
    }
}

fn set_permissions<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    with_path(env, |files, path| {
        let place = files.find(path, Access::ReadWrite)?;
        let mut permissions = place.dir.metadata(&place.path)?.permissions();
        cfg_select! {
            unix => cap_std::fs::PermissionsExt::set_mode(&mut permissions, env.int(1) as u32 & 0o777),
            _ => permissions.set_readonly(env.int(1) & 0o200 == 0),
        }
        place.dir.set_permissions(&place.path, permissions)
    })?;
    env.done()
}
