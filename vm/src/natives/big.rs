//! The arithmetic of `BigInteger`. A number travels as the words of its magnitude, lowest first, and then its sign.

use num_bigint::{BigInt, Sign};
use num_integer::Integer;

use super::General;
use crate::native::{Env, Outcome};

/// Larger results are refused, as on the JDK.
const MOST_BITS: u64 = i32::MAX as u64;
const ARITHMETIC: &str = "java/lang/ArithmeticException";
const TOO_LARGE: &str = "BigInteger would overflow supported range";

fn number(words: &[i32]) -> BigInt {
    let Some((&sign, magnitude)) = words.split_last() else { return BigInt::ZERO };
    BigInt::new(if sign < 0 { Sign::Minus } else { Sign::Plus }, magnitude.iter().map(|&word| word as u32).collect())
}

fn give(env: &mut Env, result: Result<BigInt, &str>) -> Outcome {
    match result {
        Ok(number) => {
            let words = number.iter_u32_digits().map(|word| word as i32).chain([number.sign() as i32 - 1]);
            env.give_array::<i32>(&words.collect::<Vec<_>>())
        }
        Err(message) => env.throw(ARITHMETIC, message),
    }
}

/// Binds the leading arguments as numbers, and perhaps the next as an int.
macro_rules! operation {
    (|$($name:ident),+ $(; $small:ident)?| $result:expr) => {
        |env| {
            let mut position = 0..;
            $(let $name = number(env.array::<i32>(position.next().unwrap_or_default())?);)+
            $(let $small = env.int(position.start);)?
            give(env, $result)
        }
    };
}

pub(super) fn find(name: &str) -> Option<General> {
    Some(match name {
        "add" => operation!(|a, b| Ok(a + b)),
        "subtract" => operation!(|a, b| Ok(a - b)),
        "multiply" => operation!(|a, b| require(a.bits() + b.bits() <= MOST_BITS, TOO_LARGE).map(|()| a * b)),
        "divide" => operation!(|a, b| divisor(b).map(|b| a / b)),
        "remainder" => operation!(|a, b| divisor(b).map(|b| a % b)),
        "gcd" => operation!(|a, b| Ok(a.gcd(&b))),
        "and" => operation!(|a, b| Ok(a & b)),
        "or" => operation!(|a, b| Ok(a | b)),
        "xor" => operation!(|a, b| Ok(a ^ b)),
        "root" => operation!(|a| require(a.sign() != Sign::Minus, "Negative BigInteger").map(|()| a.sqrt())),
        "shift" => operation!(|a; left| shift(a, left)),
        "power" => operation!(|a; exponent| power(a, exponent)),
        "modularPower" => operation!(|a, exponent, modulus| Ok(a.modpow(&exponent, &modulus))),
        "inverse" => operation!(|a, modulus| a.modinv(&modulus).ok_or("BigInteger not invertible.")),
        "parse" => parse,
        "print" => |env| {
            let text = number(env.array::<i32>(0)?).to_str_radix(env.int(1).clamp(2, 36) as u32);
            env.give_string(&text)
        },
        "fromBytes" => |env| {
            let number = BigInt::from_signed_bytes_be(env.array::<u8>(0)?);
            give(env, Ok(number))
        },
        "toBytes" => |env| {
            let bytes = number(env.array::<i32>(0)?).to_signed_bytes_be();
            env.give_array::<u8>(&bytes)
        },
        _ => return None,
    })
}

fn require(holds: bool, otherwise: &'static str) -> Result<(), &'static str> {
    if holds { Ok(()) } else { Err(otherwise) }
}

fn divisor(number: BigInt) -> Result<BigInt, &'static str> {
    require(number != BigInt::ZERO, "BigInteger divide by zero").map(|()| number)
}

fn shift(number: BigInt, left: i32) -> Result<BigInt, &'static str> {
    let by = left.unsigned_abs();
    if left < 0 {
        Ok(number >> by)
    } else {
        require(number.bits() + u64::from(by) <= MOST_BITS, TOO_LARGE).map(|()| number << by)
    }
}

fn power(base: BigInt, exponent: i32) -> Result<BigInt, &'static str> {
    let exponent = u32::try_from(exponent).map_err(|_| "Negative exponent")?;
    require(base.bits().saturating_sub(1) * u64::from(exponent) < MOST_BITS, TOO_LARGE).map(|()| base.pow(exponent))
}

fn parse(env: &mut Env) -> Outcome {
    let (text, radix) = (String::from_utf16_lossy(env.string(0)?), env.int(1) as u32);
    let digits = text.strip_prefix(['+', '-']).unwrap_or(&text);
    // The crate would also take underscores and a second sign.
    let valid = (2..=36).contains(&radix) && digits.chars().all(|c| c.is_digit(radix));
    match valid.then(|| BigInt::parse_bytes(text.as_bytes(), radix)).flatten() {
        Some(number) => give(env, Ok(number)),
        None => env.throw("java/lang/NumberFormatException", &format!("For input string: \"{text}\"")),
    }
}
