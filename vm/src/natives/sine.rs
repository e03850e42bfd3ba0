//! `Math.sin` and `Math.cos`, within 0.51 units in the last place.
//!
//! The angle is split into a step of the circle, whose sine and cosine are in a table, and a small rest. The products
//! that matter are exact, since their factors have only 26 bits. The few angles for which that is not enough go to the C
//! library.

use std::f64::consts::PI;

const STEPS: usize = 256;
const QUARTER: usize = STEPS / 4;
/// Up to this angle, a number of steps has at most 20 bits.
const LARGEST: f64 = 25_000.0;
/// A result that is smaller than its angle by this factor has lost too many bits in the split.
const CANCELLATION: f64 = 1.0 / (1 << 24) as f64;

/// A number below 4, in units of 2^-126.
type Fixed = u128;
const ONE: Fixed = 1 << 126;
const FIXED_STEP: Fixed = 0xC90F_DAA2_2168_C234_C4C6_628B_80DC_1CD1 / (STEPS as Fixed / 2);

/// The leading bits of a number, and the rest.
#[derive(Clone, Copy)]
struct Split {
    high: f64,
    low: f64,
}

const STEP: Split = split(FIXED_STEP, 33);
static SINES: [Split; STEPS] = sines();

pub(super) fn sin(angle: f64) -> f64 {
    shifted_sine(angle, 0).unwrap_or_else(|| from_library(f64::sin, libm::sin, angle))
}

pub(super) fn cos(angle: f64) -> f64 {
    shifted_sine(angle, QUARTER).unwrap_or_else(|| from_library(f64::cos, libm::cos, angle))
}

pub(super) fn tan(angle: f64) -> f64 {
    from_library(f64::tan, libm::tan, angle)
}

/// The C library rounds better than fdlibm, but can be off by more than a unit for huge angles. In line, the compiler
/// would call it whether or not its result is needed.
#[inline(never)]
fn from_library(usual: fn(f64) -> f64, for_huge: fn(f64) -> f64, angle: f64) -> f64 {
    if angle.abs() < 1e8 { usual(angle) } else { for_huge(angle) }
}

/// The sine of an angle plus some steps.
#[inline(always)]
fn shifted_sine(angle: f64, shift: usize) -> Option<f64> {
    // Adding this leaves a whole number in the lowest bits.
    const ROUNDER: f64 = (3u64 << 51) as f64;
    let rounded = angle * (STEPS as f64 / (2.0 * PI)) + ROUNDER;
    let (steps, index) = (rounded - ROUNDER, rounded.to_bits() as u32 as usize % STEPS + shift);
    let (sine, cosine) = (SINES[index % STEPS], SINES[(index + QUARTER) % STEPS]);

    let (exact, correction) = (angle - steps * STEP.high, steps * STEP.low);
    let rest_high = leading_bits(exact, 26);
    let (rest, rest_low) = (exact - correction, exact - rest_high - correction);
    let square = rest * rest;
    let cosine_of_rest = square * (-1.0 / 2.0 + square * (1.0 / 24.0 - square * (1.0 / 720.0)));
    let sine_of_rest = square * rest * (-1.0 / 6.0 + square * (1.0 / 120.0 - square * (1.0 / 5040.0)));

    let product = cosine.high * rest_high;
    let head = sine.high + product;
    let linear = (sine.high - head + product) + (sine.low + cosine.low * rest + cosine.high * rest_low);
    let curved = (sine.high + sine.low) * cosine_of_rest + (cosine.high + cosine.low) * sine_of_rest;
    let result = head + (linear + curved);
    (angle.abs() < LARGEST && result.abs() > angle.abs() * CANCELLATION).then_some(result)
}

const fn leading_bits(number: f64, count: u32) -> f64 {
    f64::from_bits(number.to_bits() & u64::MAX << (f64::MANTISSA_DIGITS - count))
}

const fn split(number: Fixed, bits: u32) -> Split {
    let high = leading_bits(number as f64, bits);
    Split { high: high / ONE as f64, low: (number as i128 - high as i128) as f64 / ONE as f64 }
}

const fn multiply(a: Fixed, b: Fixed) -> Fixed {
    let (a_high, a_low, b_high, b_low) = (a >> 64, a as u64 as Fixed, b >> 64, b as u64 as Fixed);
    4 * a_high * b_high + ((a_high * b_low) >> 62) + ((a_low * b_high) >> 62)
}

/// By its Taylor series, within the first quarter.
const fn fixed_sine(angle: Fixed) -> Fixed {
    let (mut sum, mut term, mut power) = (0, angle, 1);
    while term > 0 {
        sum = if power % 4 == 1 { sum + term } else { sum - term };
        term = multiply(multiply(term, angle) / (power + 1), angle) / (power + 2);
        power += 2;
    }
    sum
}

const fn sines() -> [Split; STEPS] {
    let mut table = [Split { high: 0.0, low: 0.0 }; STEPS];
    let mut step = 1;
    while step <= QUARTER {
        let sine = split(if step == QUARTER { ONE } else { fixed_sine(step as Fixed * FIXED_STEP) }, 26);
        let negated = Split { high: -sine.high, low: -sine.low };
        (table[step], table[2 * QUARTER - step]) = (sine, sine);
        (table[2 * QUARTER + step], table[STEPS - step]) = (negated, negated);
        step += 1;
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_error_is_barely_over_half_a_unit() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let angle = (1.0 + random.f64()) * 0.78 / f64::from(1 << random.u32(0..12));
            let (found, exact) = (sin(angle), fixed_sine((angle * ONE as f64) as Fixed));
            let error = ((found * ONE as f64) as Fixed).abs_diff(exact) as f64 / ONE as f64;
            assert!(error < 0.51 * (found - found.next_down()).max(found.next_up() - found), "{angle}");
        }
    }

    #[test]
    fn the_c_library_nearly_always_agrees() {
        let (mut random, mut differences) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..200_000 {
            let anywhere = (random.f64() - 0.5) * f64::from(1 << random.u32(0..18));
            let near_step = f64::from(random.i32(-9000..9000)) * PI / 128.0 + anywhere * 1e-9;
            for angle in [anywhere, near_step] {
                for (found, expected) in [(sin(angle), angle.sin()), (cos(angle), angle.cos())] {
                    assert!(found.to_bits().abs_diff(expected.to_bits()) <= 1, "{angle}");
                    differences += u32::from(found != expected);
                }
            }
        }
        assert!(differences < 800_000 / 20, "{differences}");
    }

    #[test]
    fn a_huge_angle_is_reduced_exactly() {
        // Of all numbers, this one is nearest to a multiple of a right angle.
        let angle = 6381956970095103.0 * 2f64.powi(797);
        assert_eq!((sin(angle), cos(angle)), (1.0, -4.687165924254628e-19));
    }

    #[test]
    fn special_angles_give_what_java_specifies() {
        for tiny in [0.0, -0.0, f64::MIN_POSITIVE, -5e-324, 1e-30] {
            assert_eq!((sin(tiny).to_bits(), cos(tiny)), (tiny.to_bits(), 1.0));
        }
        for angle in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
            assert!(sin(angle).is_nan() && cos(angle).is_nan());
        }
        assert_eq!((sin(PI / 2.0), cos(PI), sin(PI)), (1.0, -1.0, 1.2246467991473532e-16));
    }
}
