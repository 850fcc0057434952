//! What each scalar operation gives for constant arguments.

use std::cmp::Ordering;

use super::{Cond, Op, Type};

/// Computes one operation on scalars, with a result of type `ty`. Each argument is its type and its
/// bits, and so is the result: sign-extended, as in [`Op::Const`].
///
/// Gives `None` where the answer belongs to the processor: a division that traps, a float that does
/// not fit its integer, arithmetic that makes a NaN, and every operation that is not pure.
///
/// ```
/// use tdcc_backend::ir::{Op, Type, evaluate};
/// assert_eq!(evaluate(Op::UMax, Type::I8, &[(Type::I8, -1), (Type::I8, 6)]), Some(-1));
/// ```
pub fn evaluate(op: Op, ty: Type, args: &[(Type, i64)]) -> Option<i64> {
    let bits = match (op, args) {
        (Op::Bitcast, &[(_, bits)]) if ty.bits() <= 64 => bits,
        _ if ty.is_vector() => return None,
        (Op::Select, &[(of, condition), (_, yes), (_, no)]) => {
            if of.signed(condition) != 0 {
                yes
            } else {
                no
            }
        }
        (Op::Compare(cond), &[(of, a), (_, b)]) => compare(cond, of, a, b).into(),
        (_, &[(from, a)]) if from.is_float() => from_float(op, ty, from, a)?,
        (_, &[(from, a)]) => unary(op, ty, from, from.signed(a))?,
        (_, &[(_, a), (_, b)]) if ty.is_float() => float_binary(op, ty, a, b)?,
        (_, &[(_, a), (_, b)]) => binary(op, ty, ty.signed(a), ty.signed(b))?,
        _ => return None,
    };
    Some(ty.signed(bits))
}

/// The bits of a shift's count that matter for a value of this type.
pub fn shift_mask(ty: Type) -> i64 {
    if ty == Type::I64 { 63 } else { 31 }
}

fn compare(cond: Cond, ty: Type, a: i64, b: i64) -> bool {
    use Cond::*;
    let order = match cond {
        ULt | ULe | UGt | UGe => Some(ty.unsigned(a).cmp(&ty.unsigned(b))),
        _ if cond.is_float() => float(ty, a).partial_cmp(&float(ty, b)),
        _ => Some(ty.signed(a).cmp(&ty.signed(b))),
    };
    cond.holds(order)
}

impl Cond {
    /// Whether this is true of two values in this order. A NaN has none.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        use {Cond::*, Ordering::*};
        let Some(order) = order else {
            return self >= FUnordered;
        };
        match self {
            Eq | FEq | FUEq => order == Equal,
            Ne | FNe | FUNe => order != Equal,
            Lt | ULt | FLt | FULt => order == Less,
            Le | ULe | FLe | FULe => order != Greater,
            Gt | UGt | FGt | FUGt => order == Greater,
            Ge | UGe | FGe | FUGe => order != Less,
            FOrdered => true,
            FUnordered => false,
        }
    }
}

fn unary(op: Op, ty: Type, from: Type, a: i64) -> Option<i64> {
    let (unsigned, spare) = (from.unsigned(a), 64u32.checked_sub(from.bits())?);
    Some(match (op, ty) {
        (Op::Abs, _) => a.wrapping_abs(),
        (Op::Ctpop, _) => unsigned.count_ones().into(),
        (Op::Ctlz, _) => (unsigned.leading_zeros() - spare).into(),
        (Op::Cttz, _) => unsigned.trailing_zeros().min(from.bits()).into(),
        (Op::Bswap, _) => a.swap_bytes() >> spare,
        (Op::Zext, _) => unsigned as i64,
        (Op::Sext | Op::Trunc, _) => a,
        // Straight to `f32`: going through `f64` would round twice.
        (Op::SIntToFp, Type::F32) => (a as f32).to_bits().into(),
        (Op::UIntToFp, Type::F32) => (unsigned as f32).to_bits().into(),
        (Op::SIntToFp, _) => (a as f64).to_bits() as i64,
        (Op::UIntToFp, _) => (unsigned as f64).to_bits() as i64,
        _ => return None,
    })
}

fn binary(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let (ua, ub, width) = (ty.unsigned(a), ty.unsigned(b), ty.bits());
    let max = (ty.unsigned(-1) >> 1) as i64;
    let count = b & shift_mask(ty);
    let rotate_left = |count: i64| {
        let wide = u128::from(ua) << (count as u32 % width);
        (wide | wide >> width) as i64
    };
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHiU => ((u128::from(ua) * u128::from(ub)) >> width) as i64,
        Op::MulHiS => ((i128::from(a) * i128::from(b)) >> width) as i64,
        Op::UDiv => ua.checked_div(ub)? as i64,
        Op::URem => ua.checked_rem(ub)? as i64,
        Op::SDiv | Op::SRem if a == !max && b == -1 => return None,
        Op::SDiv => a.checked_div(b)?,
        Op::SRem => a.checked_rem(b)?,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << count,
        Op::Srl => (ua >> count) as i64,
        Op::Sra => a >> count,
        Op::Rotl if ty.is_int() => rotate_left(b),
        Op::Rotr if ty.is_int() => rotate_left(b.wrapping_neg()),
        Op::SMin => a.min(b),
        Op::SMax => a.max(b),
        Op::UMin => ua.min(ub) as i64,
        Op::UMax => ua.max(ub) as i64,
        Op::UAddSat => ua.saturating_add(ub).min(ty.unsigned(-1)) as i64,
        Op::USubSat => ua.saturating_sub(ub) as i64,
        Op::SAddSat => a.saturating_add(b).clamp(!max, max),
        Op::SSubSat => a.saturating_sub(b).clamp(!max, max),
        _ => return None,
    })
}

fn float(ty: Type, bits: i64) -> f64 {
    if ty == Type::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
}

/// `f64` has over twice the precision of `f32`, so one operation in it rounds as it would in `f32`.
fn float_bits(ty: Type, number: f64) -> Option<i64> {
    let bits = if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits() };
    (!number.is_nan()).then_some(bits as i64)
}

fn from_float(op: Op, ty: Type, from: Type, bits: i64) -> Option<i64> {
    let (number, sign) = (float(from, bits), 1i64 << (from.bits() - 1));
    let whole = number.is_finite().then_some(number as i128);
    match op {
        Op::FNeg => Some(bits ^ sign),
        Op::FAbs => Some(bits & !sign),
        Op::FSqrt => float_bits(ty, number.sqrt()),
        Op::FpExtend | Op::FpRound => float_bits(ty, number),
        Op::FpToSInt => whole.filter(|&n| n == ty.signed(n as i64).into()).map(|n| n as i64),
        Op::FpToUInt => whole.filter(|&n| n == ty.unsigned(n as i64).into()).map(|n| n as i64),
        _ => None,
    }
}

fn float_binary(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let (a, b) = (float(ty, a), float(ty, b));
    match op {
        Op::FAdd => float_bits(ty, a + b),
        Op::FSub => float_bits(ty, a - b),
        Op::FMul => float_bits(ty, a * b),
        Op::FDiv => float_bits(ty, a / b),
        _ => None,
    }
}
