//! Sorts primitive arrays.

use std::cmp::Ordering;

use super::{General, OUT_OF_BOUNDS, span};

macro_rules! sort {
    ($element:ty, $order:expr) => {
        |env| {
            let range = span(env.int(1), env.int(2).wrapping_sub(env.int(1)));
            let Some(part) = env.array::<$element>(0)?.get_mut(range) else { return env.throw(OUT_OF_BOUNDS, "") };
            part.sort_unstable_by($order);
            env.done()
        }
    };
}

pub(super) fn find(name: &str, descriptor: &str) -> Option<General> {
    Some(match (name, descriptor) {
        ("sortRange", "([BII)V") => sort!(i8, Ord::cmp),
        ("sortRange", "([CII)V") => sort!(u16, Ord::cmp),
        ("sortRange", "([SII)V") => sort!(i16, Ord::cmp),
        ("sortRange", "([III)V") => sort!(i32, Ord::cmp),
        ("sortRange", "([JII)V") => sort!(i64, Ord::cmp),
        ("sortRange", "([FII)V") => sort!(f32, |&a, &b| java_order(a.into(), b.into())),
        ("sortRange", "([DII)V") => sort!(f64, |&a, &b| java_order(a, b)),
        _ => return None,
    })
}

/// Negative zero comes before zero, and every NaN last, whatever its sign.
fn java_order(a: f64, b: f64) -> Ordering {
    if a.is_nan() || b.is_nan() { a.is_nan().cmp(&b.is_nan()) } else { a.total_cmp(&b) }
}
