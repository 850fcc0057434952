//! Integers above 128 bits, as `i64`s from the lowest on. Clang makes them for long runs of
//! bit-fields, for overflow checks on `__int128`, and for `_BitInt`.

use tdcc_ir::{Builder, Cond, Op, Type, Value};

use super::Parts;
use crate::lower::overflow::checked;
use crate::lower::wide::Wide;

pub fn add_or_subtract(b: &mut Builder, op: Op, left: &[Value], right: &[Value]) -> Parts {
    let mut carry = b.constant(Type::I64, 0);
    let limbs = left.iter().zip(right).map(|(&left, &right)| {
        let (partial, first) = checked(b, op, false, left, right);
        let (limb, second) = checked(b, op, false, partial, carry);
        let either = b.binary(Op::Or, first, second);
        carry = b.resize(either, Type::I64, false);
        limb
    });
    limbs.collect()
}

pub fn multiply(b: &mut Builder, left: &[Value], right: &[Value]) -> Parts {
    let zero = b.constant(Type::I64, 0);
    let wide = |low| Wide { low, high: zero };
    let mut product = Parts::from_elem(zero, left.len());
    for (shift, &factor) in right.iter().enumerate() {
        let mut carry = zero;
        for (limb, &other) in product[shift..].iter_mut().zip(left) {
            let sum = wide(other).times(b, wide(factor)).plus(b, wide(*limb)).plus(b, wide(carry));
            (*limb, carry) = (sum.low, sum.high);
        }
    }
    product
}

pub fn shift(b: &mut Builder, op: Op, limbs: &[Value], count: Value) -> Parts {
    if let Some(count) = b.function.as_const(count) {
        return shift_by(b, op, limbs, count as u32);
    }
    let mut limbs = Parts::from_slice(limbs);
    for bit in 0..=(64 * limbs.len() - 1).ilog2() {
        let is_set = b.binary_const(Op::And, count, 1 << bit);
        let moved = shift_by(b, op, &limbs, 1 << bit);
        limbs = moved.into_iter().zip(limbs).map(|(new, old)| b.select(is_set, new, old)).collect();
    }
    limbs
}

fn shift_by(b: &mut Builder, op: Op, limbs: &[Value], count: u32) -> Parts {
    let fill = Wide::extend(b, limbs[limbs.len() - 1], op == Op::Sra).high;
    // Each limb of the result is the 64 bits from some position of the operand on.
    let first = if op == Op::Shl { -i64::from(count) } else { count.into() };
    let limb = |index: i64| {
        *usize::try_from(index).ok().and_then(|index| limbs.get(index)).unwrap_or(&fill)
    };
    let result = (0..limbs.len() as i64).map(|index| {
        let (low, high) = (limb(index + (first >> 6)), limb(index + (first >> 6) + 1));
        if first & 63 == 0 {
            return low;
        }
        let low = b.binary_const(Op::Srl, low, first & 63);
        let high = b.binary_const(Op::Shl, high, -first & 63);
        b.binary(Op::Or, low, high)
    });
    result.collect()
}

/// Compares integers of any number of parts.
pub fn compare(b: &mut Builder, cond: Cond, left: &[Value], right: &[Value]) -> Value {
    let top = left.len() - 1;
    if top == 0 {
        return b.compare(cond, left[0], right[0]);
    }
    // Below the top limb, only the highest limbs that differ matter.
    let (mut x, mut y) = (left[0], right[0]);
    for index in 1..top {
        let differ = b.compare(Cond::Ne, left[index], right[index]);
        (x, y) = (b.select(differ, left[index], x), b.select(differ, right[index], y));
    }
    Wide { low: x, high: left[top] }.compare(b, cond, Wide { low: y, high: right[top] })
}
