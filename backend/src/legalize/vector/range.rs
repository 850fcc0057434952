//! Bounds on the lanes of a vector. Narrow values have cheaper products, and pack without masking.

use std::ops::RangeInclusive;

use tdcc_ir::Op::*;
use tdcc_ir::{Function, Value, shift_mask};

use super::Vectors;

/// How many operations deep the search goes.
const MAX_DEPTH: u32 = 6;

/// The least and the greatest lane, as signed numbers.
type Bounds = (i128, i128);

impl Vectors<'_> {
    /// Whether every lane of `value` is sure to lie in a range, as a signed number.
    pub(super) fn is_within(&self, value: Value, low: i64, high: i64) -> bool {
        let (least, most) = bounds(&self.b.function, value, MAX_DEPTH);
        i128::from(low) <= least && most <= high.into()
    }
}

fn bounds(function: &Function, value: Value, depth: u32) -> Bounds {
    let half = 1 << (function.ty(value).lane().bits() - 1);
    let all: RangeInclusive<i128> = -half..=half - 1;
    let found = depth.checked_sub(1).and_then(|depth| without_wrapping(function, value, depth));
    found.filter(|it| all.contains(&it.0) && all.contains(&it.1)).unwrap_or(all.into_inner())
}

fn hull(numbers: impl IntoIterator<Item = i128>) -> Option<Bounds> {
    numbers.into_iter().map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// The bounds that `value` would have if its lanes were wide enough.
fn without_wrapping(function: &Function, value: Value, depth: u32) -> Option<Bounds> {
    let (op, ty, args) = (function.op(value), function.ty(value), function.args(value));
    let arg = |index: usize| bounds(function, args[index], depth);
    let unsigned = |index: usize| match arg(index) {
        known @ (0.., _) => known,
        _ => (0, function.ty(args[index]).lane().unsigned(-1).into()),
    };
    let count = || function.as_splat(args[1]).map(|count| count & shift_mask(ty));
    match op {
        Const(_) | Vector(_) => hull(ty.to_lanes(function.as_bits(value)?).map(i128::from)),
        Compare(_) if ty.is_vector() => Some((-1, 0)),
        Zext => Some(unsigned(0)),
        Sext | Trunc | Splat | Widen | Narrow => Some(arg(0)),
        // A detour through other lanes changes nothing.
        Bitcast
            if function.op(args[0]) == Bitcast && function.ty(function.args(args[0])[0]) == ty =>
        {
            Some(bounds(function, function.args(args[0])[0], depth))
        }
        And => Some((0, unsigned(0).1.min(unsigned(1).1))),
        Srl => count().map(|count| (0, unsigned(0).1 >> count)),
        Sra => count().zip(Some(arg(0))).map(|(count, (low, high))| (low >> count, high >> count)),
        Shl => count().zip(Some(arg(0))).map(|(count, (low, high))| (low << count, high << count)),
        Add | Sub | Mul | SMin | SMax | Shuffle => {
            let ((a, b), (c, d)) = (arg(0), arg(1));
            match op {
                Add => Some((a + c, b + d)),
                Sub => Some((a - d, b - c)),
                Mul => hull([a * c, a * d, b * c, b * d]),
                SMin => Some((a.min(c), b.min(d))),
                SMax => Some((a.max(c), b.max(d))),
                _ => hull([a, b, c, d]),
            }
        }
        _ => None,
    }
}
