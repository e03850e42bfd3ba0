//! Prints and parses floating-point numbers as Java does.

use std::{fmt::LowerExp, str::FromStr};

use super::General;

pub(super) fn find(name: &str) -> Option<General> {
    Some(match name {
        "shortest" => |env| {
            let text = print(env.double(0), env.int(1) != 0);
            env.give_string(&text)
        },
        "nearest" => |env| {
            let literal = String::from_utf16_lossy(env.string(0)?);
            let value = parse(&literal, env.int(1) != 0);
            env.give(value.unwrap_or(f64::NAN))
        },
        _ => return None,
    })
}

fn print(value: f64, is_float: bool) -> String {
    let sign = if value.is_sign_negative() { "-" } else { "" };
    if value.is_nan() {
        return "NaN".into();
    } else if value.is_infinite() {
        return format!("{sign}Infinity");
    }
    let scientific = if is_float { closest_shortest(value.abs() as f32) } else { closest_shortest(value.abs()) };
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or_default();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let digits = mantissa.replace('.', "");
    let digits = digits.trim_end_matches('0');
    let plain = (-3..7).contains(&exponent);
    if plain && exponent < 0 {
        return format!("{sign}0.{}{digits}", "0".repeat((-1 - exponent) as usize));
    }
    let point = if plain { exponent as usize + 1 } else { 1 };
    let padded = format!("{digits:0<width$}", width = point + 1);
    let (whole, fraction) = padded.split_at(point);
    if plain { format!("{sign}{whole}.{fraction}") } else { format!("{sign}{whole}.{fraction}E{exponent}") }
}

/// Of the shortest decimals with at least two digits that identify the value, the closest one; on a tie, the even one.
fn closest_shortest<F: LowerExp + FromStr + PartialEq>(value: F) -> String {
    let shortest = format!("{value:e}");
    let places = shortest.find('e').unwrap_or_default().saturating_sub(2).max(1);
    let closest = format!("{value:.places$e}");
    if closest.parse().ok() == Some(value) { closest } else { shortest }
}

fn parse(literal: &str, is_float: bool) -> Option<f64> {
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
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction.len() as i64;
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
