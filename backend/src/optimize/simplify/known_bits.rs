//! Which bits of an integer may be set, and which parts of a value matter to its user.

use super::Simplifier;
use tdcc_ir::{Op, Type, Value, shift_mask};

/// Every bit up to the highest one of `bits`.
fn smear(bits: u64) -> u64 {
    u64::MAX.unbounded_shr(bits.leading_zeros())
}

/// The bits below the lowest one of `bits`.
fn below(bits: u64) -> u64 {
    !bits & bits.wrapping_sub(1)
}

impl Simplifier<'_> {
    /// The bits of `value` that may be set, which is also its largest unsigned value.
    #[inline]
    pub(super) fn ones(&self, value: Value) -> u64 {
        let node = &self.function.nodes[value];
        match node.op {
            Op::Const(bits) => node.ty.unsigned(bits),
            _ => node.ty.unsigned(self.facts[value].ones as i64),
        }
    }

    pub(super) fn is_nonnegative(&self, value: Value) -> bool {
        self.ty(value).signed(self.ones(value) as i64) >= 0
    }

    pub(super) fn is_boolean(&self, value: Value) -> bool {
        self.ones(value) <= 1
    }

    pub(super) fn possible_ones(&self, op: Op, ty: Type, args: &[Value]) -> u64 {
        if !ty.is_int() {
            return u64::MAX;
        }
        let ones = |index: usize| self.ones(args[index]);
        let count = || self.as_const(args[1]).map(|count| count & shift_mask(ty));
        let result = match op {
            Op::Compare(_) => 1,
            Op::And => ones(0) & ones(1),
            Op::Or | Op::Xor | Op::SMin | Op::SMax | Op::UMax => ones(0) | ones(1),
            Op::Select => ones(1) | ones(2),
            Op::UMin => smear(ones(0).min(ones(1))),
            Op::Zext | Op::Trunc => ones(0),
            Op::Sext => self.ty(args[0]).signed(ones(0) as i64) as u64,
            Op::Shl => count().map_or(!below(ones(0)), |count| ones(0) << count),
            Op::Srl => count().map_or(smear(ones(0)), |count| ones(0) >> count),
            Op::Sra => {
                count().map_or(u64::MAX, |count| (ty.signed(ones(0) as i64) >> count) as u64)
            }
            Op::Add => smear(ones(0).saturating_add(ones(1))) & !below(ones(0) | ones(1)),
            Op::Mul => {
                let zeros = ones(0).trailing_zeros() + ones(1).trailing_zeros();
                smear(ones(0).saturating_mul(ones(1))) & u64::MAX.unbounded_shl(zeros)
            }
            Op::UDiv => smear(ones(0)),
            Op::URem => smear(ones(0).min(ones(1))),
            Op::Ctpop | Op::Ctlz | Op::Cttz => smear(ty.bits().into()),
            _ => u64::MAX,
        };
        ty.unsigned(result as i64)
    }

    /// A simpler value that agrees with `value` in the bits of `mask`.
    pub(super) fn demand(&self, value: Value, mask: u64) -> Option<Value> {
        let op @ (Op::And | Op::Or | Op::Xor | Op::Add) = self.op(value) else { return None };
        let (left, right) = self.as_binary(op, value)?;
        let mask = if op == Op::Add { smear(mask) } else { mask };
        match op {
            Op::And => {
                (mask & self.ones(left) & !self.as_const(right)? as u64 == 0).then_some(left)
            }
            _ if self.ones(right) & mask == 0 => Some(left),
            _ => (self.ones(left) & mask == 0).then_some(right),
        }
    }
}
