//! The functions of `<math.h>` that need no library: signs, classes, minimum and maximum.

use tdcc_ir::{Builder, Cond, Op, Type, Value};

use super::{f80, f128};

/// Sets of classes of floats, with the bits that `__builtin_isfpclass` gives them.
pub mod class {
    /// Signalling and quiet NaNs.
    pub const NAN: u32 = 0x003;
    /// Signalling NaNs.
    pub const SIGNALING_NAN: u32 = 0x001;
    /// Both infinities.
    pub const INFINITE: u32 = 0x204;
    /// Normal numbers of either sign.
    pub const NORMAL: u32 = 0x108;
    /// Subnormal numbers of either sign.
    pub const SUBNORMAL: u32 = 0x090;
    /// Both zeros.
    pub const ZERO: u32 = 0x060;
    /// Everything but infinities and NaNs.
    pub const FINITE: u32 = NORMAL | SUBNORMAL | ZERO;
}

/// The bits of an `f32` or `f64`, as an integer. An integer gives itself.
pub fn to_bits(b: &mut Builder, value: Value) -> Value {
    match b.ty(value) {
        Type::F32 => b.push(Op::Bitcast, Type::I32, &[value]),
        Type::F64 => b.push(Op::Bitcast, Type::I64, &[value]),
        _ => value,
    }
}

/// Undoes [`to_bits`].
pub fn from_bits(b: &mut Builder, bits: Value, ty: Type) -> Value {
    if b.ty(bits) == ty { bits } else { b.push(Op::Bitcast, ty, &[bits]) }
}

/// `copysign`.
pub fn copy_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let ty = b.ty(magnitude);
    let (magnitude, sign) = (to_bits(b, magnitude), to_bits(b, sign));
    let joined = join_sign(b, magnitude, sign);
    from_bits(b, joined, ty)
}

/// The top bit of the integer `sign`, above the other bits of `magnitude`.
pub(super) fn join_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let top_bit = 1 << (b.ty(sign).bits() - 1);
    let magnitude = b.binary_const(Op::And, magnitude, !top_bit);
    let sign = b.binary_const(Op::And, sign, top_bit);
    b.binary(Op::Or, magnitude, sign)
}

/// `fmin` for [`Cond::FLt`] and `fmax` for [`Cond::FGt`]: a NaN loses to a number.
pub fn extreme(b: &mut Builder, beats: Cond, left: Value, right: Value) -> Value {
    let right_wins = b.compare(beats, right, left);
    let winner = b.select(right_wins, right, left);
    let left_is_nan = b.compare(Cond::FUnordered, left, left);
    b.select(left_is_nan, right, winner)
}

/// The bits of a float of any type, in a form that tells its sign and its class.
#[derive(Clone, Copy, Debug)]
pub struct Representation {
    /// An integer with the sign, the exponent and then the fraction.
    bits: Value,
    fraction_bits: u32,
}

impl Representation {
    /// That of an `f32` or an `f64`.
    pub fn of(b: &mut Builder, value: Value) -> Representation {
        let digits =
            if b.ty(value) == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        Representation { bits: to_bits(b, value), fraction_bits: digits - 1 }
    }

    /// That of the `long double` at `address`. Of its fraction, the class depends only on the
    /// first bit and on whether any is set.
    pub fn of_f80(b: &mut Builder, address: Value) -> Representation {
        let parts = f80::Parts::load(b, address);
        let fraction = b.binary_const(Op::Shl, parts.significand, 1);
        let any = b.compare_const(Cond::Ne, fraction, 0);
        let any = b.resize(any, Type::I64, false);
        let fraction = b.binary_const(Op::Srl, fraction, 16);
        let fraction = b.binary(Op::Or, fraction, any);
        let exponent = b.resize(parts.exponent, Type::I64, false);
        let exponent = b.binary_const(Op::Shl, exponent, 48);
        Representation { bits: b.binary(Op::Or, exponent, fraction), fraction_bits: 48 }
    }

    /// That of a `_Float128`, of whose low half only "is any bit set" matters.
    pub fn of_f128(b: &mut Builder, value: Value) -> Representation {
        let bits = f128::to_bits(b, value);
        let any = b.compare_const(Cond::Ne, bits.low, 0);
        let any = b.resize(any, Type::I64, false);
        Representation { bits: b.binary(Op::Or, bits.high, any), fraction_bits: 48 }
    }

    /// `signbit`: an `i8` that is 1 or 0.
    pub fn is_negative(self, b: &mut Builder) -> Value {
        b.compare_const(Cond::Lt, self.bits, 0)
    }

    /// Whether it is in one of the [classes](class): an `i8` that is 1 or 0.
    pub fn is_in(self, b: &mut Builder, classes: u32) -> Value {
        let sign = 1u64 << (b.ty(self.bits).bits() - 1);
        let normal = 1u64 << self.fraction_bits;
        let infinity = sign - normal;
        // By magnitude, each class is a range. These are its start, and its bit for either sign.
        let starts = [0, 1, normal, infinity, infinity + 1, infinity + normal / 2, sign];
        let (positive, negative) = ([6, 7, 8, 9, 0, 1], [5, 4, 3, 2, 0, 1]);
        let wanted = |bits: [u32; 6]| bits.map(|bit| classes >> bit & 1 == 1);
        let (positive, negative) = (wanted(positive), wanted(negative));
        let (tested, sides) = match positive == negative {
            true => (b.binary_const(Op::And, self.bits, (sign - 1) as i64), vec![(0, positive)]),
            false => (self.bits, vec![(0, positive), (sign, negative)]),
        };
        let mut found = None;
        for (base, wanted) in sides {
            let mut index = 0;
            for run in wanted.chunk_by(|a, b| a == b) {
                let (start, end) = (starts[index], starts[index + run.len()]);
                index += run.len();
                if run[0] {
                    let distance = b.binary_const(Op::Sub, tested, (base + start) as i64);
                    let inside = b.compare_const(Cond::ULt, distance, (end - start) as i64);
                    found = Some(found.map_or(inside, |found| b.binary(Op::Or, found, inside)));
                }
            }
        }
        found.unwrap_or_else(|| b.constant(Type::I8, 0))
    }
}
