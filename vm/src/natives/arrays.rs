//! Sorts, compares and checksums primitive arrays.

use std::cmp::Ordering;

use super::{OUT_OF_BOUNDS, Table, leaf, span};
use crate::runtime::{Env, Outcome, Primitive, Shortcut};

/// So many elements are summed between two looks for a request to stop.
const PIECE: usize = 1 << 18;
/// Comparing finds the first block of this many elements that differs. Java code finds the element.
const BLOCK: usize = 256;

pub(super) const TABLE: Table = &[
    (
        "java/util/Arrays",
        &[
            leaf("sortRange", "([BII)V", |env| sort(env, i8::cmp)),
            leaf("sortRange", "([CII)V", |env| sort(env, u16::cmp)),
            leaf("sortRange", "([SII)V", |env| sort(env, i16::cmp)),
            leaf("sortRange", "([III)V", |env| sort(env, i32::cmp)),
            leaf("sortRange", "([JII)V", |env| sort(env, i64::cmp)),
            leaf("sortRange", "([FII)V", |env| sort::<f32>(env, |&a, &b| java_order(a.into(), b.into()))),
            leaf("sortRange", "([DII)V", |env| sort(env, |&a, &b| java_order(a, b))),
            leaf("equalPrefix", "([BI[BII)I", equal_prefix::<i8>),
            leaf("equalPrefix", "([CI[CII)I", equal_prefix::<u16>),
            leaf("equalPrefix", "([SI[SII)I", equal_prefix::<i16>),
            leaf("equalPrefix", "([II[III)I", equal_prefix::<i32>),
            leaf("equalPrefix", "([JI[JII)I", equal_prefix::<i64>),
        ],
    ),
    (
        "jdk/internal/misc/Words",
        &[
            leaf("load", "([BII)J", load_word).with(Shortcut::LoadWord),
            leaf("store", "([BIIJ)V", store_word).with(Shortcut::StoreWord),
        ],
    ),
    ("java/util/zip/CRC32", &[leaf("extend", "(I[BII)I", |env| extend_checksum(env, crc32))]),
    ("java/util/zip/Adler32", &[leaf("extend", "(I[BII)I", |env| extend_checksum(env, adler32))]),
];

fn sort<'s, T: Primitive>(env: &mut Env<'s>, order: impl Fn(&T, &T) -> Ordering + Copy) -> Outcome<'s> {
    let (stop, range) = (env.stop(), span(env.int(1), env.int(2).wrapping_sub(env.int(1))));
    let Some(part) = env.array_mut(0)?.get_mut(range) else { return env.throw(OUT_OF_BOUNDS, "") };
    super::sort::sort(part, order, &|| stop.check())?;
    env.done()
}

fn equal_prefix<'s, T: Primitive + Eq>(env: &mut Env<'s>) -> Outcome<'s> {
    let first = env.array::<T>(0)?.get(span(env.int(1), env.int(4))).unwrap_or_default();
    let second = env.array::<T>(2)?.get(span(env.int(3), env.int(4))).unwrap_or_default();
    let mut count = 0;
    for (block, _) in first.chunks(BLOCK).zip(second.chunks(BLOCK)).take_while(|(a, b)| a == b) {
        env.stop().check()?;
        count += block.len();
    }
    env.give(count as i32)
}

fn load_word<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let Some(bytes) = env.array::<u8>(0)?.get(span(env.int(1), env.int(2))) else {
        return env.throw(OUT_OF_BOUNDS, "");
    };
    env.give(bytes.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte)))
}

fn store_word<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let (range, bits) = (span(env.int(1), env.int(2)), env.long(3));
    let Some(bytes) = env.array_mut::<u8>(0)?.get_mut(range) else { return env.throw(OUT_OF_BOUNDS, "") };
    bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(place, byte)| *place = byte);
    env.done()
}

/// Takes a checksum, an array, a start and a count.
fn extend_checksum<'s>(env: &mut Env<'s>, extend: fn(u32, &[u8]) -> u32) -> Outcome<'s> {
    let Some(part) = env.array(1)?.get(span(env.int(2), env.int(3))) else { return env.throw(OUT_OF_BOUNDS, "") };
    let step = |checksum, piece| env.stop().check().map(|()| extend(checksum, piece));
    env.give(part.chunks(PIECE).try_fold(env.int(0) as u32, step)? as i32)
}

fn crc32(checksum: u32, bytes: &[u8]) -> u32 {
    let mut hasher = crc32fast::Hasher::new_with_initial(checksum);
    hasher.update(bytes);
    hasher.finalize()
}

fn adler32(checksum: u32, bytes: &[u8]) -> u32 {
    let mut hasher = simd_adler32::Adler32::from_checksum(checksum);
    hasher.write(bytes);
    hasher.finish()
}

/// Negative zero comes before zero, and every NaN last, whatever its sign.
fn java_order(a: f64, b: f64) -> Ordering {
    if a.is_nan() || b.is_nan() { a.is_nan().cmp(&b.is_nan()) } else { a.total_cmp(&b) }
}
