//! Operations on floats. Rust promises nothing about a NaN's bits, so those are worked out here:
//! the first NaN among the arguments is the result, made quiet, and a new one is x86's default.

use crate::{Op, Type};

/// How many more bits of fraction an `f64` has than an `f32`.
const EXTRA_FRACTION: u32 = f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS;

pub fn value(ty: Type, bits: i64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// The sign, the whole exponent and the quiet bit.
fn default_nan(ty: Type) -> i64 {
    -1 << (if ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS } - 2)
}

fn quiet(ty: Type, nan: i64) -> i64 {
    nan | 1 << default_nan(ty).trailing_zeros()
}

/// `f64` has over twice the precision of `f32`, so one operation in it rounds as it would in `f32`.
fn rounded(ty: Type, number: f64) -> i64 {
    match ty {
        _ if number.is_nan() => default_nan(ty),
        Type::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits() as i64,
    }
}

/// Whether `op`, which gave `result`, met a NaN or raised the invalid-operation exception.
pub fn is_invalid(op: Op, ty: Type, args: &[(Type, i64)], result: i64) -> bool {
    let whole = match op {
        Op::FpToSInt => i128::from(result),
        Op::FpToUInt => i128::from(ty.unsigned(result)),
        _ => return value(ty, result).is_nan(),
    };
    let number = value(args[0].0, args[0].1);
    number.is_nan() || number as i128 != whole
}

pub fn unary(op: Op, ty: Type, from: Type, bits: i64) -> Option<i64> {
    let (number, sign) = (value(from, bits), 1i64 << (from.bits() - 1));
    Some(match op {
        Op::FNeg => bits ^ sign,
        Op::FAbs => bits & !sign,
        Op::FSqrt => return arithmetic(op, ty, &[(from, bits)]),
        Op::FpExtend | Op::FpRound if number.is_nan() => {
            let moved =
                if op == Op::FpExtend { bits << EXTRA_FRACTION } else { bits >> EXTRA_FRACTION };
            let positive = (moved | default_nan(ty)) & (ty.unsigned(-1) >> 1) as i64;
            positive | i64::from(bits & sign != 0) << (ty.bits() - 1)
        }
        Op::FpExtend | Op::FpRound => rounded(ty, number),
        Op::FpToSInt => truncated(ty.max(Type::I32), number),
        Op::FpToUInt if ty < Type::I32 => truncated(Type::I32, number),
        Op::FpToUInt if ty == Type::I64 && number >= -(i64::MIN as f64) => {
            truncated(ty, number + i64::MIN as f64) ^ i64::MIN
        }
        Op::FpToUInt => truncated(Type::I64, number),
        _ => return None,
    })
}

/// The processor's conversion, which gives the most negative number for what does not fit.
fn truncated(ty: Type, number: f64) -> i64 {
    let whole = number as i128;
    let fits = !number.is_nan() && whole == ty.signed(whole as i64).into();
    if fits { whole as i64 } else { -1 << (ty.bits() - 1) }
}

pub fn arithmetic(op: Op, ty: Type, args: &[(Type, i64)]) -> Option<i64> {
    let [a, b, c] = [0, 1, 2].map(|at| args.get(at).map_or(0.0, |arg| value(ty, arg.1)));
    let number = match op {
        Op::FAdd | Op::StrictFAdd => a + b,
        Op::FMul | Op::StrictFMul => a * b,
        Op::FSub => a - b,
        Op::FDiv => a / b,
        Op::FSqrt => a.sqrt(),
        Op::Fma if ty == Type::F32 => (a as f32).mul_add(b as f32, c as f32).into(),
        Op::Fma => a.mul_add(b, c),
        _ => return None,
    };
    let first_nan = args.iter().find(|arg| value(ty, arg.1).is_nan());
    Some(first_nan.map_or_else(|| rounded(ty, number), |nan| quiet(ty, nan.1)))
}
