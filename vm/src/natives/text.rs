//! Unicode's tables, and UTF-8.

use unicode_general_category::get_general_category;

use super::{OUT_OF_BOUNDS, Table, leaf, span};
use crate::runtime::{Env, Outcome};

/// The general categories, in the order of the values of `Character.getType`.
const CATEGORIES: [&str; 31] = [
    "Cn", "Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Me", "Mc", "Nd", "Nl", "No", "Zs", "Zl", "Zp", "Cc", "Cf", "", "Co",
    "Cs", "Pd", "Ps", "Pe", "Pc", "Po", "Sm", "Sc", "Sk", "So", "Pi", "Pf",
];

pub(super) const TABLE: Table = &[
    (
        "java/lang/Character",
        &[
            leaf("findType", "(I)I", |env| env.give(category(env.int(0)))),
            leaf("upperCase", "(I)I", |env| {
                env.give(character(env.int(0)).map_or(env.int(0), |c| upper_case(c) as i32))
            }),
            leaf("lowerCase", "(I)I", |env| {
                env.give(character(env.int(0)).map_or(env.int(0), |c| lower_case(c) as i32))
            }),
            leaf("properties", "(I)I", |env| env.give(character(env.int(0)).map_or(0, properties))),
        ],
    ),
    ("java/lang/String", &[leaf("changeCase", "(Z)Ljava/lang/String;", change_case)]),
    (
        "java/nio/charset/Charset",
        &[leaf("toUtf8", "(Ljava/lang/String;)[B", to_utf8), leaf("fromUtf8", "([BII)Ljava/lang/String;", from_utf8)],
    ),
];

fn to_utf8<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let units = env.string(0)?;
    if units.iter().fold(0, |all, unit| all | unit) < 0x80 {
        let bytes: Vec<_> = units.iter().map(|&unit| unit as u8).collect();
        return env.give_array(&bytes);
    }
    let text: String = char::decode_utf16(units.iter().copied()).map(|c| c.unwrap_or('?')).collect();
    env.give_array(text.as_bytes())
}

fn from_utf8<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let Some(bytes) = env.array(0)?.get(span(env.int(1), env.int(2))) else { return env.throw(OUT_OF_BOUNDS, "") };
    // The strict check is many times as fast.
    let text = str::from_utf8(bytes).map_or_else(|_| decode_malformed(bytes), String::from);
    env.give_string(&text)
}

/// Java replaces an encoded surrogate, or its start, with one character, and Rust with one for each byte.
fn decode_malformed(mut rest: &[u8]) -> String {
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, tail @ ..] = rest {
        let (byte, after) = match rest {
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, after @ ..] | [0xED, 0xA0..=0xBF, after @ ..] => (0xFF, after),
            _ => (*first, tail),
        };
        bytes.push(byte);
        rest = after;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The character, if the library's version of Unicode has it. Rust's own tables may be newer.
fn character(code_point: i32) -> Option<char> {
    char::from_u32(code_point as u32).filter(|_| category(code_point) != 0)
}

fn category(code_point: i32) -> i32 {
    let name = match char::from_u32(code_point as u32) {
        Some(c) => get_general_category(c).abbreviation(),
        None if (0xd800..0xe000).contains(&code_point) => "Cs",
        None => "Cn",
    };
    CATEGORIES.iter().position(|&known| known == name).unwrap_or_default() as i32
}

fn properties(c: char) -> i32 {
    i32::from(c.is_lowercase()) | i32::from(c.is_uppercase()) << 1 | i32::from(c.is_alphabetic()) << 2
}

fn lower_case(c: char) -> char {
    c.to_lowercase().next().and_then(|lower| character(lower as i32)).unwrap_or(c)
}

/// Unicode's simple mapping, which never gives several characters.
fn upper_case(c: char) -> char {
    let mut full = c.to_uppercase();
    let simple = match c as i32 {
        _ if full.len() == 1 => full.next().map(|upper| upper as i32),
        // Greek letters with an iota subscript have a title case form.
        code @ 0x1f80..=0x1faf => Some(code | 8),
        code @ (0x1fb3 | 0x1fc3 | 0x1ff3) => Some(code + 9),
        _ => None,
    };
    simple.and_then(character).unwrap_or(c)
}

fn change_case<'s>(env: &mut Env<'s>) -> Outcome<'s> {
    let convert = if env.int(1) != 0 { str::to_uppercase } else { str::to_lowercase };
    let mut changed = Vec::new();
    let mut run = String::new();
    for unit in char::decode_utf16(env.string(0)?.iter().copied()) {
        match unit {
            Ok(c) => run.push(c),
            Err(lone) => {
                changed.extend(convert(&run).encode_utf16().chain([lone.unpaired_surrogate()]));
                run.clear();
            }
        }
    }
    changed.extend(convert(&run).encode_utf16());
    env.give_utf16(&changed)
}
