//! Prints and parses floating-point numbers as Java does.

use std::num::IntErrorKind;

use smallvec::SmallVec;

use super::{Table, leaf};

pub(super) const TABLE: Table = &[(
    "java/lang/FloatText",
    &[
        leaf("shortest", "(DZ)Ljava/lang/String;", |env| env.give_string(&print(env.double(0), env.int(1) != 0))),
        leaf("nearest", "(Ljava/lang/String;Z)D", |env| {
            let bytes: SmallVec<[u8; 32]> = env.string(0)?.iter().map(|&unit| unit.min(0xFF) as u8).collect();
            let value = str::from_utf8(&bytes).ok().and_then(|literal| nearest(literal, env.int(1) != 0));
            env.give(value.unwrap_or(f64::NAN))
        }),
    ],
)];

fn print(value: f64, is_float: bool) -> String {
    let mut text = String::with_capacity(26);
    if value.is_sign_negative() && !value.is_nan() {
        text.push('-');
    }
    let (size, mut buffer) = (value.abs(), ryu::Buffer::new());
    // Java takes the closest of the shortest decimals that have at least two digits. Only here is that another one.
    let two_digits = (size < if is_float { 1e-43 } else { 1e-321 }).then(|| format!("{size:.1e}"));
    let decimal = match size {
        0.0 => return text + "0.0",
        f64::INFINITY => return text + "Infinity",
        _ if size.is_nan() => return text + "NaN",
        _ if let Some(text) = two_digits.as_deref().filter(|text| nearest(text, is_float) == Some(size)) => text,
        _ if is_float => buffer.format_finite(size as f32),
        _ => buffer.format_finite(size),
    };
    // As a double, the float nearest to 0.001 is above it.
    if (1e-3..1e7).contains(&size) {
        return text + decimal;
    }
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or((decimal, "0"));
    let digits = mantissa.trim_end_matches(['0', '.']).replace('.', "");
    let significant = digits.trim_start_matches('0');
    let zeros = digits.len() - significant.len();
    let exponent =
        exponent.parse().unwrap_or(0) + mantissa.find('.').unwrap_or(mantissa.len()) as i32 - zeros as i32 - 1;
    let (first, rest) = significant.split_at(1);
    format!("{text}{first}.{rest:0<1}E{exponent}")
}

fn nearest(literal: &str, is_float: bool) -> Option<f64> {
    // Rust would also take a second sign, `inf` and `nan`.
    if !literal.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    match literal.strip_prefix("0x").or_else(|| literal.strip_prefix("0X")) {
        Some(hexadecimal) => parse_hexadecimal(hexadecimal, is_float),
        None if is_float => literal.parse::<f32>().ok().map(f64::from),
        None => literal.parse().ok(),
    }
}

fn parse_hexadecimal(literal: &str, is_float: bool) -> Option<f64> {
    let (mantissa, exponent) = literal.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = exponent
        .parse::<i32>()
        .map(i64::from)
        .or_else(|error| match error.kind() {
            IntErrorKind::PosOverflow => Ok(1 << 40),
            IntErrorKind::NegOverflow => Ok(-1 << 40),
            _ => Err(error),
        })
        .ok()
        .filter(|_| exponent.bytes().skip(1).all(|digit| digit.is_ascii_digit()));
    let mut exponent = exponent? - 4 * fraction.len() as i64;
    let mut bits = 0u64;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u64::from(digit.to_digit(16)?);
        if bits < 1 << 59 {
            bits = bits << 4 | digit;
        } else {
            // Further digits can only break a tie.
            bits |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    let (precision, least) = if is_float { (24, -149) } else { (53, -1074) };
    let excess = (i64::from(64 - bits.leading_zeros()) - precision).max(least - exponent).max(0);
    let dropped = excess.min(65);
    let odd = u128::from(bits) >> dropped & 1;
    let rounded =
        if dropped == 0 { bits.into() } else { (u128::from(bits) + (1 << (dropped - 1)) - 1 + odd) >> dropped };
    (whole.len() + fraction.len() > 0).then(|| libm::scalbn(rounded as f64, (exponent + excess).min(9999) as i32))
}
