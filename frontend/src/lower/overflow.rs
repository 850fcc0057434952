//! Addition, subtraction and multiplication that also tell whether the result wrapped.

use tdcc_ir::{Builder, Cond, Op, Type, Value};

use super::wide::Wide;

/// [`Op::Add`], [`Op::Sub`] or [`Op::Mul`]: the wrapped result, and an `i8` that is 1 on overflow.
pub fn checked(b: &mut Builder, op: Op, signed: bool, left: Value, right: Value) -> (Value, Value) {
    let ty = b.ty(left);
    if op == Op::Mul && ty != Type::I64 {
        let (left, right) = (b.resize(left, Type::I64, signed), b.resize(right, Type::I64, signed));
        let exact = b.binary(op, left, right);
        let result = b.resize(exact, ty, signed);
        let kept = b.resize(result, Type::I64, signed);
        return (result, b.compare(Cond::Ne, exact, kept));
    }
    let result = b.binary(op, left, right);
    let overflow = match (op, signed) {
        (Op::Add, false) => b.compare(Cond::ULt, result, left),
        (Op::Sub, false) => b.compare(Cond::ULt, left, right),
        (Op::Mul, false) => {
            let high = b.binary(Op::MulHiU, left, right);
            b.compare_const(Cond::Ne, high, 0)
        }
        (Op::Mul, true) => {
            let high = b.binary(Op::MulHiS, left, right);
            let sign = b.binary_const(Op::Sra, result, 63);
            b.compare(Cond::Ne, high, sign)
        }
        _ => has_wrong_sign(b, op, left, right, result),
    };
    (result, overflow)
}

/// The same, for 128 bits.
pub fn checked_wide(
    b: &mut Builder,
    op: Op,
    signed: bool,
    left: Wide,
    right: Wide,
) -> (Wide, Value) {
    let result = match op {
        Op::Add => left.plus(b, right),
        Op::Sub => left.minus(b, right),
        _ => left.times(b, right),
    };
    let overflow = match (op, signed) {
        (Op::Add, false) => result.compare(b, Cond::ULt, left),
        (Op::Sub, false) => left.compare(b, Cond::ULt, right),
        (Op::Mul, false) => product_overflows(b, left, right),
        (Op::Mul, true) => {
            let magnitudes = (left.unary(b, Op::Abs), right.unary(b, Op::Abs));
            let huge = product_overflows(b, magnitudes.0, magnitudes.1);
            // A negative product may be greater by one.
            let signs = b.binary(Op::Xor, left.high, right.high);
            let negative = b.binary_const(Op::Srl, signs, 63);
            let limit = Wide::extend(b, negative, false);
            let limit = Wide::constant(b, i128::MAX).plus(b, limit);
            let large = magnitudes.0.times(b, magnitudes.1).compare(b, Cond::UGt, limit);
            b.binary(Op::Or, huge, large)
        }
        _ => has_wrong_sign(b, op, left.high, right.high, result.high),
    };
    (result, overflow)
}

/// Whether a signed sum or difference has a sign that its operands rule out.
fn has_wrong_sign(b: &mut Builder, op: Op, left: Value, right: Value, result: Value) -> Value {
    let changed = b.binary(Op::Xor, result, left);
    let must_not = b.binary(Op::Xor, if op == Op::Add { result } else { left }, right);
    let both = b.binary(Op::And, changed, must_not);
    b.compare_const(Cond::Lt, both, 0)
}

/// Whether an unsigned product needs more than 128 bits.
fn product_overflows(b: &mut Builder, left: Wide, right: Wide) -> Value {
    let smaller_high = b.binary(Op::UMin, left.high, right.high);
    let mut overflow = b.compare_const(Cond::Ne, smaller_high, 0);
    let mut high = b.binary(Op::MulHiU, left.low, right.low);
    for (upper, lower) in [(left.high, right.low), (right.high, left.low)] {
        let (cross, too_large) = checked(b, Op::Mul, false, upper, lower);
        let (sum, carry) = checked(b, Op::Add, false, high, cross);
        let either = b.binary(Op::Or, too_large, carry);
        (high, overflow) = (sum, b.binary(Op::Or, overflow, either));
    }
    overflow
}
