//! `Math` and `StrictMath`.

use super::{Table, leaf, native, sine, strict};
use crate::runtime::{Body, Native, Shortcut};

macro_rules! unary {
    ($name:literal, $function:path) => {{
        extern "C" fn call(x: f64) -> f64 {
            $function(x)
        }
        native($name, "(D)D", Body::Unary(call))
    }};
}

macro_rules! binary {
    ($name:literal, |$a:ident, $b:ident| $result:expr) => {{
        extern "C" fn call($a: f64, $b: f64) -> f64 {
            $result
        }
        native($name, "(DD)D", Body::Binary(call))
    }};
}

pub(super) const TABLE: Table = &[
    ("java/lang/Math", FAST),
    ("java/lang/Math", SHARED),
    ("java/lang/StrictMath", EXACT),
    ("java/lang/StrictMath", SHARED),
];

/// The functions of `Math` that need only be within one unit in the last place, and that HotSpot too computes with
/// other code than `StrictMath`'s.
const FAST: &[Native] = &[
    unary!("sin", sine::sin),
    unary!("cos", sine::cos),
    unary!("tan", sine::tan),
    unary!("exp", f64::exp),
    unary!("log", f64::ln),
    // Compiled code multiplies for a square, and the C library may round that differently.
    binary!("pow", |a, b| if b == 2.0 { a * a } else { java_power(a, b, f64::powf) }).with(Shortcut::Power),
];

/// The same functions as fdlibm has them, with the same bits everywhere.
const EXACT: &[Native] = &[
    unary!("sin", strict::sin),
    unary!("cos", strict::cos),
    unary!("tan", libm::tan),
    unary!("exp", libm::exp),
    unary!("log", strict::log),
    binary!("pow", |a, b| java_power(a, b, libm::pow)),
];

/// Those that are exact in both classes.
const SHARED: &[Native] = &[
    unary!("asin", libm::asin),
    unary!("acos", libm::acos),
    unary!("atan", libm::atan),
    unary!("sinh", strict::sinh),
    unary!("cosh", strict::cosh),
    unary!("tanh", strict::tanh),
    unary!("expm1", libm::expm1),
    unary!("log10", strict::log10),
    unary!("log1p", libm::log1p),
    unary!("cbrt", libm::cbrt),
    binary!("atan2", |a, b| libm::atan2(a, b)),
    binary!("hypot", |a, b| strict::hypot(a, b)),
    binary!("IEEEremainder", |a, b| libm::remainder(a, b)),
    leaf("scalb", "(DI)D", |env| env.give(libm::scalbn(env.double(0), env.int(1)))),
    leaf("fma", "(FFF)F", |env| env.give(env.float(0).mul_add(env.float(1), env.float(2)))),
    native("fma", "(DDD)D", Body::Ternary(fused_multiply_add)),
];

extern "C" fn fused_multiply_add(a: f64, b: f64, c: f64) -> f64 {
    a.mul_add(b, c)
}

/// In C, one to any power is one.
fn java_power(base: f64, exponent: f64, power: fn(f64, f64) -> f64) -> f64 {
    if base.abs() == 1.0 && !exponent.is_finite() { f64::NAN } else { power(base, exponent) }
}
