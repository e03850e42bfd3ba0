//! The arithmetic of the instruction set, in one table. The interpreter runs it and the compiler folds with it.

use std::cmp::Ordering;

use classfile::Kind;

/// A value as a register holds it. The 32-bit kinds have zeros in the upper half.
pub(crate) trait Word: Copy {
    const KIND: Kind;
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! words {
    ($($type:ty, $kind:ident, |$word:ident| $from:expr, |$value:ident| $to:expr;)*) => {$(
        impl Word for $type {
            const KIND: Kind = Kind::$kind;
            #[inline(always)]
            fn from_word($word: u64) -> Self {
                $from
            }
            #[inline(always)]
            fn word(self) -> u64 {
                let $value = self;
                $to
            }
        }
    )*};
}

words! {
    bool, Int, |word| word as u32 != 0, |value| value.into();
    i8, Int, |word| word as i8, |value| i32::from(value).word();
    u8, Int, |word| word as u8, |value| (value as i8).word();
    i16, Int, |word| word as i16, |value| i32::from(value).word();
    u16, Int, |word| word as u16, |value| value.into();
    i32, Int, |word| word as i32, |value| (value as u32).into();
    i64, Long, |word| word as i64, |value| value as u64;
    f32, Float, |word| f32::from_bits(word as u32), |value| value.to_bits().into();
    f64, Double, |word| f64::from_bits(word), |value| value.to_bits();
}

/// One operation as a type, so that a handler can be made for it.
pub(crate) trait Function: 'static {
    /// Whether a second operand of zero throws.
    const DIVIDES: bool;
    fn apply(a: u64, b: u64) -> u64;
}

/// Receives an operation as a type.
pub(crate) trait Specialize {
    type Output;
    fn with<F: Function>(self) -> Self::Output;
}

macro_rules! operations {
    ($enum:ident, $module:ident: $($name:ident($a:ident: $first:ty $(, $b:ident: $second:ty)?) -> $result:ty $body:block)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $enum {
            $($name,)*
        }

        pub(crate) mod $module {
            use super::*;
            $(
                pub(crate) struct $name;
                impl Function for $name {
                    const DIVIDES: bool = $enum::$name.divides();
                    #[inline(always)]
                    fn apply(a: u64, _b: u64) -> u64 {
                        let $a = <$first>::from_word(a);
                        $(let $b = <$second>::from_word(_b);)?
                        let result: $result = $body;
                        result.word()
                    }
                }
            )*
        }

        impl $enum {
            /// The kinds of the operands, and of the result.
            pub fn signature(self) -> (&'static [Kind], Kind) {
                match self {
                    $(Self::$name => (&[<$first>::KIND $(, <$second>::KIND)?], <$result>::KIND),)*
                }
            }

            pub fn specialize<S: Specialize>(self, receiver: S) -> S::Output {
                match self {
                    $(Self::$name => receiver.with::<$module::$name>(),)*
                }
            }
        }
    };
}

/// Java's minimum, in which NaN wins and -0.0 is less than 0.0.
macro_rules! float_extreme {
    ($a:ident, $b:ident, $wanted:ident) => {
        if $a.is_nan() || !$b.is_nan() && $a.total_cmp(&$b) == Ordering::$wanted { $a } else { $b }
    };
}

/// Below this, a `double` has every whole number and the halves between them.
pub(crate) const EXACT_QUOTIENT: f64 = (1u64 << 52) as f64;

/// `a % b`. The general algorithm takes a step for each bit of the quotient.
pub(crate) extern "C" fn remainder(a: f64, b: f64) -> f64 {
    let (dividend, divisor) = (a.abs(), b.abs());
    let quotient = dividend / divisor;
    if quotient < EXACT_QUOTIENT && divisor.is_finite() {
        // Rounding can make the quotient too large by one, but not too small. Either way the difference is exact.
        let rest = (quotient as i64 as f64).mul_add(-divisor, dividend);
        (if rest < 0.0 { rest + divisor } else { rest }).copysign(a)
    } else {
        a % b
    }
}

/// The same for `float`s. A remainder is exact, so it fits one again.
pub(crate) extern "C" fn float_remainder(a: f32, b: f32) -> f32 {
    remainder(a.into(), b.into()) as f32
}

operations! { Unary, unary:
    Ineg(a: i32) -> i32 { a.wrapping_neg() }
    Lneg(a: i64) -> i64 { a.wrapping_neg() }
    Fneg(a: f32) -> f32 { -a }
    Dneg(a: f64) -> f64 { -a }
    I2l(a: i32) -> i64 { a.into() }
    I2f(a: i32) -> f32 { a as f32 }
    I2d(a: i32) -> f64 { a.into() }
    L2i(a: i64) -> i32 { a as i32 }
    L2f(a: i64) -> f32 { a as f32 }
    L2d(a: i64) -> f64 { a as f64 }
    F2i(a: f32) -> i32 { a as i32 }
    F2l(a: f32) -> i64 { a as i64 }
    F2d(a: f32) -> f64 { a.into() }
    D2i(a: f64) -> i32 { a as i32 }
    D2l(a: f64) -> i64 { a as i64 }
    D2f(a: f64) -> f32 { a as f32 }
    I2b(a: i32) -> i8 { a as i8 }
    I2c(a: i32) -> u16 { a as u16 }
    I2s(a: i32) -> i16 { a as i16 }
    Sqrt(a: f64) -> f64 { a.sqrt() }
    Floor(a: f64) -> f64 { a.floor() }
    Ceil(a: f64) -> f64 { a.ceil() }
    Rint(a: f64) -> f64 { a.round_ties_even() }
    Fabs(a: f32) -> f32 { a.abs() }
    Dabs(a: f64) -> f64 { a.abs() }
    FloatBits(a: f32) -> i32 { a.to_bits() as i32 }
    BitsFloat(a: i32) -> f32 { f32::from_bits(a as u32) }
    DoubleBits(a: f64) -> i64 { a.to_bits() as i64 }
    BitsDouble(a: i64) -> f64 { f64::from_bits(a as u64) }
    Ipopcnt(a: i32) -> i32 { a.count_ones() as i32 }
    Lpopcnt(a: i64) -> i32 { a.count_ones() as i32 }
    Iclz(a: i32) -> i32 { a.leading_zeros() as i32 }
    Lclz(a: i64) -> i32 { a.leading_zeros() as i32 }
    Ictz(a: i32) -> i32 { a.trailing_zeros() as i32 }
    Lctz(a: i64) -> i32 { a.trailing_zeros() as i32 }
    Ireverse(a: i32) -> i32 { a.reverse_bits() }
    Lreverse(a: i64) -> i64 { a.reverse_bits() }
    Iswap(a: i32) -> i32 { a.swap_bytes() }
    Lswap(a: i64) -> i64 { a.swap_bytes() }
}

operations! { Binary, binary:
    Iadd(a: i32, b: i32) -> i32 { a.wrapping_add(b) }
    Ladd(a: i64, b: i64) -> i64 { a.wrapping_add(b) }
    Fadd(a: f32, b: f32) -> f32 { a + b }
    Dadd(a: f64, b: f64) -> f64 { a + b }
    Isub(a: i32, b: i32) -> i32 { a.wrapping_sub(b) }
    Lsub(a: i64, b: i64) -> i64 { a.wrapping_sub(b) }
    Fsub(a: f32, b: f32) -> f32 { a - b }
    Dsub(a: f64, b: f64) -> f64 { a - b }
    Imul(a: i32, b: i32) -> i32 { a.wrapping_mul(b) }
    Lmul(a: i64, b: i64) -> i64 { a.wrapping_mul(b) }
    Fmul(a: f32, b: f32) -> f32 { a * b }
    Dmul(a: f64, b: f64) -> f64 { a * b }
    Idiv(a: i32, b: i32) -> i32 { if b == 0 { 0 } else { a.wrapping_div(b) } }
    Ldiv(a: i64, b: i64) -> i64 { if b == 0 { 0 } else { a.wrapping_div(b) } }
    Fdiv(a: f32, b: f32) -> f32 { a / b }
    Ddiv(a: f64, b: f64) -> f64 { a / b }
    Irem(a: i32, b: i32) -> i32 { a.checked_rem(b).unwrap_or(0) }
    Lrem(a: i64, b: i64) -> i64 { a.checked_rem(b).unwrap_or(0) }
    Frem(a: f32, b: f32) -> f32 { float_remainder(a, b) }
    Drem(a: f64, b: f64) -> f64 { remainder(a, b) }
    Ishl(a: i32, b: i32) -> i32 { a.wrapping_shl(b as u32) }
    Lshl(a: i64, b: i32) -> i64 { a.wrapping_shl(b as u32) }
    Ishr(a: i32, b: i32) -> i32 { a.wrapping_shr(b as u32) }
    Lshr(a: i64, b: i32) -> i64 { a.wrapping_shr(b as u32) }
    Iushr(a: i32, b: i32) -> i32 { (a as u32).wrapping_shr(b as u32) as i32 }
    Lushr(a: i64, b: i32) -> i64 { (a as u64).wrapping_shr(b as u32) as i64 }
    Iand(a: i32, b: i32) -> i32 { a & b }
    Land(a: i64, b: i64) -> i64 { a & b }
    Ior(a: i32, b: i32) -> i32 { a | b }
    Lor(a: i64, b: i64) -> i64 { a | b }
    Ixor(a: i32, b: i32) -> i32 { a ^ b }
    Lxor(a: i64, b: i64) -> i64 { a ^ b }
    Lcmp(a: i64, b: i64) -> i32 { a.cmp(&b) as i32 }
    Fcmpl(a: f32, b: f32) -> i32 { a.partial_cmp(&b).map_or(-1, |order| order as i32) }
    Fcmpg(a: f32, b: f32) -> i32 { a.partial_cmp(&b).map_or(1, |order| order as i32) }
    Dcmpl(a: f64, b: f64) -> i32 { a.partial_cmp(&b).map_or(-1, |order| order as i32) }
    Dcmpg(a: f64, b: f64) -> i32 { a.partial_cmp(&b).map_or(1, |order| order as i32) }
    Imin(a: i32, b: i32) -> i32 { a.min(b) }
    Lmin(a: i64, b: i64) -> i64 { a.min(b) }
    Fmin(a: f32, b: f32) -> f32 { float_extreme!(a, b, Less) }
    Dmin(a: f64, b: f64) -> f64 { float_extreme!(a, b, Less) }
    Imax(a: i32, b: i32) -> i32 { a.max(b) }
    Lmax(a: i64, b: i64) -> i64 { a.max(b) }
    Fmax(a: f32, b: f32) -> f32 { float_extreme!(a, b, Greater) }
    Dmax(a: f64, b: f64) -> f64 { float_extreme!(a, b, Greater) }
    Irotl(a: i32, b: i32) -> i32 { a.rotate_left(b as u32) }
    Lrotl(a: i64, b: i32) -> i64 { a.rotate_left(b as u32) }
    MultiplyHigh(a: i64, b: i64) -> i64 { ((i128::from(a) * i128::from(b)) >> 64) as i64 }
}

impl Unary {
    const fn divides(self) -> bool {
        false
    }
}

impl Binary {
    pub const fn divides(self) -> bool {
        matches!(self, Self::Idiv | Self::Ldiv | Self::Irem | Self::Lrem)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        matches!(self, Iadd | Ladd | Fadd | Dadd | Imul | Lmul | Fmul | Dmul | Iand | Land | Ior | Lor | Ixor | Lxor)
    }
}

/// Applies an operation to two words.
pub(crate) struct Apply(pub u64, pub u64);

impl Specialize for Apply {
    type Output = u64;
    fn with<F: Function>(self) -> u64 {
        F::apply(self.0, self.1)
    }
}

/// A comparison: the set of outcomes for which it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Test {
    pub kind: Kind,
    pub outcomes: u8,
}

impl Test {
    pub const LESS: u8 = 1;
    pub const EQUAL: u8 = 2;
    pub const GREATER: u8 = 4;
    /// An operand is NaN.
    pub const UNORDERED: u8 = 8;
    pub const NOT_EQUAL: u8 = Self::LESS | Self::GREATER;
    pub const AT_MOST: u8 = Self::LESS | Self::EQUAL;
    pub const AT_LEAST: u8 = Self::GREATER | Self::EQUAL;

    pub fn negated(self) -> Self {
        Self { outcomes: self.outcomes ^ if matches!(self.kind, Kind::Float | Kind::Double) { 15 } else { 7 }, ..self }
    }

    /// The same test with its operands exchanged.
    pub fn swapped(self) -> Self {
        let outcomes = self.outcomes;
        Self { outcomes: outcomes & !Self::NOT_EQUAL | (outcomes & 1) << 2 | outcomes >> 2 & 1, ..self }
    }

    #[inline(always)]
    pub fn outcome<T: Word + PartialOrd>(a: u64, b: u64) -> u8 {
        let (a, b) = (T::from_word(a), T::from_word(b));
        let ordered = u8::from(a < b) | u8::from(a == b) << 1 | u8::from(a > b) << 2;
        ordered | u8::from(ordered == 0) << 3
    }

    pub fn holds(self, a: u64, b: u64) -> bool {
        let outcome = match self.kind {
            Kind::Int => Self::outcome::<i32>(a, b),
            Kind::Long | Kind::Reference => Self::outcome::<i64>(a, b),
            Kind::Float => Self::outcome::<f32>(a, b),
            Kind::Double => Self::outcome::<f64>(a, b),
        };
        self.outcomes & outcome != 0
    }
}
