//! Division by a constant, as shifts or as a multiplication by its scaled reciprocal.
//!
//! With `m = ceil(2^p / d)` and the excess `e = m * d - 2^p`, `x * m >> p` is `x / d` for every `x`
//! with `x * e < 2^p`. Each method looks for the smallest `p` at which that covers all of `x`.

use super::{Simplifier, Stage};
use tdcc_ir::{Op, Type, Value};

/// The smallest `p` from `first` on, and its `m`, that serve dividends up to `largest`.
fn reciprocal(divisor: u64, largest: u64, first: u32) -> Option<(u128, i64)> {
    (first..128).find_map(|p| {
        let m = (1u128 << p).div_ceil(divisor.into());
        let excess = m * u128::from(divisor) - (1 << p);
        (excess * u128::from(largest) < 1 << p).then_some((m, p.into()))
    })
}

impl Simplifier<'_> {
    pub(super) fn division_rules(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let is_quotient = matches!(op, Op::SDiv | Op::UDiv);
        if is_signed && self.is_nonnegative(a) && self.is_nonnegative(b) {
            return Some(self.binary(if is_quotient { Op::UDiv } else { Op::URem }, a, b));
        }
        let divisor = self.as_const(b).filter(|&divisor| divisor != 0)?;
        let size = if is_signed { divisor.unsigned_abs() } else { ty.unsigned(divisor) };
        if size == 1 || !is_signed && size.is_power_of_two() {
            return Some(match op {
                Op::SDiv => self.binary(Op::Mul, a, b),
                Op::UDiv => self.binary_const(Op::Srl, a, size.ilog2().into()),
                _ => self.binary_const(Op::And, a, (size - 1) as i64),
            });
        }
        if self.stage == Stage::Early || self.context.settings.for_size && !size.is_power_of_two() {
            return None;
        }
        let quotient = match is_signed {
            true => self.signed_quotient(ty, a, size)?,
            false => self.unsigned_quotient(ty, a, size)?,
        };
        if is_quotient {
            return Some(if is_signed && divisor < 0 { self.negate(quotient) } else { quotient });
        }
        let product = self.binary_const(Op::Mul, quotient, size as i64);
        Some(self.binary(Op::Sub, a, product))
    }

    fn unsigned_quotient(&mut self, ty: Type, a: Value, divisor: u64) -> Option<Value> {
        let largest = self.ones(a);
        let wide = self.resize(a, Type::I64, Op::Zext);
        let fits = |&(m, p): &(u128, i64)| {
            p < 64 && m.checked_mul(largest.into()).is_some_and(|product| product >> 64 == 0)
        };
        let quotient = if let Some((m, p)) = reciprocal(divisor, largest, 1).filter(fits) {
            let product = self.binary_const(Op::Mul, wide, m as i64);
            self.binary_const(Op::Srl, product, p)
        } else {
            let (m, p) = reciprocal(divisor, largest, 64)?;
            let high = self.binary_const(Op::MulHiU, wide, m as i64);
            if m >> 64 == 0 {
                self.binary_const(Op::Srl, high, p - 64)
            } else {
                // `m` has 65 bits, so `a` is added once more, in halves that cannot overflow.
                let difference = self.binary(Op::Sub, wide, high);
                let half = self.binary_const(Op::Srl, difference, 1);
                let mean = self.binary(Op::Add, half, high);
                self.binary_const(Op::Srl, mean, p - 65)
            }
        };
        Some(self.resize(quotient, ty, Op::Zext))
    }

    fn signed_quotient(&mut self, ty: Type, a: Value, divisor: u64) -> Option<Value> {
        let width = i64::from(ty.bits());
        let sign = self.binary_const(Op::Sra, a, width - 1);
        if divisor.is_power_of_two() {
            let count = i64::from(divisor.ilog2());
            let bias = self.binary_const(Op::Srl, if count == 1 { a } else { sign }, width - count);
            let biased = self.binary(Op::Add, a, bias);
            return Some(self.binary_const(Op::Sra, biased, count));
        }
        let largest = 1 << (width - 1);
        let floor = if ty == Type::I64 {
            let (m, p) = reciprocal(divisor, largest, 64)?;
            let high = self.binary_const(Op::MulHiS, a, m as i64);
            let high = if (m as i64) < 0 { self.binary(Op::Add, high, a) } else { high };
            self.binary_const(Op::Sra, high, p - 64)
        } else {
            let (m, p) = reciprocal(divisor, largest, 1)?;
            let wide = self.make(Op::Sext, Type::I64, &[a]);
            let product = self.binary_const(Op::Mul, wide, m as i64);
            let shifted = self.binary_const(Op::Sra, product, p);
            self.make(Op::Trunc, ty, &[shifted])
        };
        Some(self.binary(Op::Sub, floor, sign))
    }
}
