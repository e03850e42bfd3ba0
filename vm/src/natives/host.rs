//! What a guest sees of its host: the standard streams, clocks, properties and class path resources.

use std::{
    env::consts::{ARCH, OS},
    thread,
    time::{Duration, Instant},
};

use super::{OUT_OF_BOUNDS, Table, leaf, span};
use crate::runtime::{Env, Outcome};

const IO_FAILED: &str = "java/io/IOException";

pub(super) const TABLE: Table = &[
    (
        "java/lang/System",
        &[
            leaf("hostWrite", "(I[BII)V", write),
            leaf("hostRead", "([BII)I", read),
            leaf("hostProperty", "(Ljava/lang/String;)Ljava/lang/String;", property),
            leaf("nanoTime", "()J", |env| env.give(env.host().clock.elapsed().as_nanos() as i64)),
            leaf("currentTimeMillis", "()J", |env| env.give(env.host().clock.now().as_millis() as i64)),
        ],
    ),
    ("java/lang/ClassLoader", &[leaf("resource", "(Ljava/lang/String;I)[B", resource)]),
    ("java/time/Instant", &[leaf("nanosSince", "(J)J", nanos_since)]),
    ("java/lang/Thread", &[leaf("pause", "(JI)V", pause)]),
    ("java/util/SplittableRandom", &[leaf("hostSeed", "()J", |env| env.give(env.host().seed as i64))]),
];

/// In slices, so that the host can stop a sleeping guest.
fn pause<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let length = Duration::from_millis(env.long(0) as u64) + Duration::from_nanos(env.int(1) as u64);
    if env.host().clock.pass(length) {
        return env.done();
    }
    let started = Instant::now();
    while let Some(rest) = length.checked_sub(started.elapsed()) {
        env.stop().check()?;
        thread::sleep(rest.min(Duration::from_millis(4)));
    }
    env.done()
}

fn resource<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    match env.resource(&String::from_utf16_lossy(env.string(0)?), env.int(1) as usize) {
        Ok(Some(content)) => env.give_array::<u8>(&content),
        Ok(None) => env.give_null(),
        Err(cause) => env.throw(IO_FAILED, &format!("cannot read a resource into the heap: {cause}")),
    }
}

/// Stream 1 is the standard output, and 2 the standard error.
pub(super) fn write<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let Some(bytes) = env.array(1)?.get(span(env.int(2), env.int(3))) else { return env.throw(OUT_OF_BOUNDS, "") };
    let mut output = if env.int(0) == 1 { &env.host().stdout } else { &env.host().stderr }.borrow_mut();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        Ok(()) => env.done(),
        Err(error) => env.throw(IO_FAILED, &error.to_string()),
    }
}

pub(super) fn read<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (host, range) = (env.host(), span(env.int(1), env.int(2)));
    let Some(bytes) = env.array_mut(0)?.get_mut(range) else { return env.throw(OUT_OF_BOUNDS, "") };
    match host.stdin.borrow_mut().read(bytes) {
        Ok(0) if !bytes.is_empty() => env.give(-1),
        Ok(count) => env.give(count as i32),
        Err(error) => env.throw(IO_FAILED, &error.to_string()),
    }
}

/// What both libraries have unless the host sets it.
pub(super) fn default_properties(env: &Env<'_>) -> Vec<(&'static str, String)> {
    let system = match OS {
        "linux" => "Linux",
        "macos" => "Mac OS X",
        "windows" => "Windows",
        other => other,
    };
    let fixed = [
        ("line.separator", "\n"),
        ("file.separator", "/"),
        ("path.separator", ":"),
        ("file.encoding", "UTF-8"),
        ("native.encoding", "UTF-8"),
        ("stdout.encoding", "UTF-8"),
        ("stderr.encoding", "UTF-8"),
        ("user.language", "en"),
        ("user.country", "US"),
        ("user.name", "guest"),
        ("user.home", "/home/guest"),
        ("java.io.tmpdir", "/tmp"),
        ("java.class.path", ""),
        ("java.library.path", ""),
        ("java.vm.name", "tickweave"),
        ("java.vm.vendor", "tickweave"),
        ("java.vm.info", ""),
        ("os.name", system),
        ("os.version", ""),
        ("os.arch", if ARCH == "x86_64" && OS != "macos" { "amd64" } else { ARCH }),
    ];
    let varying =
        [("user.dir", env.host().files.borrow().working_folder()), ("sun.arch.data.model", usize::BITS.to_string())];
    fixed.into_iter().map(|(name, value)| (name, value.into())).chain(varying).collect()
}

fn property<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let name = String::from_utf16_lossy(env.string(0)?);
    let built_in = || match name.as_str() {
        "java.version" | "java.specification.version" => Some("25".into()),
        "java.vendor" => Some("tickweave".into()),
        _ => default_properties(env).into_iter().find(|property| property.0 == name).map(|property| property.1),
    };
    match env.host().properties.get(&name).cloned().or_else(built_in) {
        Some(value) => env.give_string(&value),
        None => env.give_null(),
    }
}

/// The time since so many seconds after 1970, or -1 if that is too long to count.
pub(super) fn nanos_since<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let nanos = env.host().clock.now().as_nanos() as i128 - i128::from(env.long(0)) * 1_000_000_000;
    env.give(i64::try_from(nanos).unwrap_or(-1))
}
