//! Operations on integers, which come sign-extended. The caller cuts the result to its width.

use crate::{Op, Type, shift_mask};

pub fn unary(op: Op, ty: Type, from: Type, a: i64) -> Option<i64> {
    let (unsigned, spare) = (from.unsigned(a), 64u32.checked_sub(from.bits())?);
    Some(match (op, ty) {
        (Op::Abs, _) => a.wrapping_abs(),
        (Op::Ctpop, _) => unsigned.count_ones().into(),
        (Op::Ctlz, _) => (unsigned.leading_zeros() - spare).into(),
        (Op::Cttz, _) => unsigned.trailing_zeros().min(from.bits()).into(),
        (Op::Bswap, _) => a.swap_bytes() >> spare,
        (Op::BitReverse, _) => a.reverse_bits() >> spare,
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

pub fn binary(op: Op, ty: Type, a: i64, b: i64) -> Option<i64> {
    let (ua, ub, width) = (ty.unsigned(a), ty.unsigned(b), ty.bits());
    let max = (ty.unsigned(-1) >> 1) as i64;
    let count = b & shift_mask(ty);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::MulHiU => ((u128::from(ua) * u128::from(ub)) >> width) as i64,
        Op::MulHiS => ((i128::from(a) * i128::from(b)) >> width) as i64,
        Op::Clmul => (0..width).fold(0, |sum, bit| sum ^ ((a << bit) * (b >> bit & 1))),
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
        Op::Rotl | Op::Rotr if ty.is_int() => funnel_shift(op == Op::Rotl, ty, a, a, b),
        Op::SMin => a.min(b),
        Op::SMax => a.max(b),
        Op::UMin => ua.min(ub) as i64,
        Op::UMax => ua.max(ub) as i64,
        Op::UAddSat => ua.saturating_add(ub).min(ty.unsigned(-1)) as i64,
        Op::USubSat => ua.saturating_sub(ub) as i64,
        Op::SAddSat => a.saturating_add(b).clamp(!max, max),
        Op::SSubSat => a.saturating_sub(b).clamp(!max, max),
        Op::AbdU => ua.abs_diff(ub) as i64,
        Op::AbdS => a.abs_diff(b) as i64,
        Op::AvgCeilU => (u128::from(ua) + u128::from(ub)).div_ceil(2) as i64,
        Op::SextInReg => {
            let spare = 63 - (b as u32).wrapping_sub(1) % width;
            a << spare >> spare
        }
        _ => return None,
    })
}

pub fn funnel_shift(is_left: bool, ty: Type, high: i64, low: i64, count: i64) -> i64 {
    let (width, count) = (ty.bits(), count as u32 % ty.bits());
    let pair = u128::from(ty.unsigned(high)) << width | u128::from(ty.unsigned(low));
    (pair >> if is_left { width - count } else { count }) as i64
}
