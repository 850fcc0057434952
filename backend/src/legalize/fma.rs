//! A fused multiply-add for processors that have none. It has no branch and no call, so that it can
//! stand anywhere, also in the stub of a custom instruction.
//!
//! Both forms keep enough of the exact result, and a last bit that tells whether more was lost.
//! Rounding that gives what rounding the exact result would.

use tdcc_ir::Op::*;
use tdcc_ir::{Builder, Cond, Op, Type, Value};

use super::expand::negate;

const FRACTION_BITS: i64 = f64::MANTISSA_DIGITS as i64 - 1;
const INFINITY: i64 = f64::INFINITY.to_bits() as i64;
const BIAS: i64 = f64::MAX_EXP as i64 - 1;

/// `x × y + z`.
pub(super) fn fused(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let ty = b.ty(x);
    let result = if ty == Type::F32 { single(b, [x, y, z]) } else { double(b, [x, y, z]) };
    // Infinity times zero makes a new NaN, but one among the arguments comes first.
    let (is_nan, has_earlier) =
        (b.compare(Cond::FUnordered, z, z), b.compare(Cond::FUnordered, x, y));
    let comes_first = b.compare(Cond::UGt, is_nan, has_earlier);
    let zero = b.float(ty, 0.0);
    let quiet = b.binary(StrictFAdd, z, zero);
    b.select(comes_first, quiet, result)
}

/// The product is exact in an `f64`. An inexact sum is moved to its odd neighbour.
fn single(b: &mut Builder, args: [Value; 3]) -> Value {
    let [x, y, z] = args.map(|arg| b.push(FpExtend, Type::F64, &[arg]));
    let product = b.binary(StrictFMul, x, y);
    let sum = b.binary(StrictFAdd, product, z);
    let z_part = b.binary(FSub, sum, product);
    let product_part = b.binary(FSub, sum, z_part);
    let (first, second) = (b.binary(FSub, product, product_part), b.binary(FSub, z, z_part));
    let error = b.binary(FAdd, first, second);

    let is_inexact = b.compare_const(Cond::FNe, error, 0);
    let is_inexact = b.resize(is_inexact, Type::I64, false);
    let [sum, error] = [sum, error].map(|it| b.bitcast(it, Type::I64));
    let signs = b.binary(Xor, sum, error);
    let is_opposed = b.binary_const(Srl, signs, 63);
    let went_up = b.binary(And, is_opposed, is_inexact);
    let towards_zero = b.binary(Sub, sum, went_up);
    let odd = b.binary(Or, towards_zero, is_inexact);
    let odd = b.bitcast(odd, Type::F64);
    b.push(FpRound, Type::F32, &[odd])
}

/// Zeros, infinities and NaNs go to the processor, whose two roundings do them no harm.
fn double(b: &mut Builder, [x, y, z]: [Value; 3]) -> Value {
    let bits = [x, y, z].map(|arg| b.bitcast(arg, Type::I64));
    let [x_is_special, y_is_special, z_is_special] = bits.map(|bits| {
        let size = b.binary_const(And, bits, i64::MAX);
        let below = b.binary_const(Add, size, -1);
        b.compare_const(Cond::UGe, below, INFINITY - 1)
    });
    let product = b.binary(StrictFMul, x, y);
    let sum = b.binary(StrictFAdd, product, z);
    let z_is_zero = b.compare_const(Cond::FEq, z, 0);
    let [product, sum] = [product, sum].map(|it| b.bitcast(it, Type::I64));
    let with_special_z = b.select(z_is_zero, product, bits[2]);
    let general = in_integers(b, bits);
    let result = b.select(z_is_special, with_special_z, general);
    let factor_is_special = b.binary(Or, x_is_special, y_is_special);
    let result = b.select(factor_is_special, sum, result);
    b.bitcast(result, Type::F64)
}

/// `±(high × 2^64 + low) × 2^exponent`, where `sign` is all ones or zero.
#[derive(Clone, Copy)]
struct Number {
    sign: Value,
    exponent: Value,
    high: Value,
    low: Value,
}

/// The bits of the result, from those of three finite numbers that are not zero.
fn in_integers(b: &mut Builder, bits: [Value; 3]) -> Value {
    let [x, y, z] = bits.map(|bits| unpack(b, bits));
    // Both terms are below 2^126, so their sum has room for its sign.
    let exponents = b.binary(Add, x.exponent, y.exponent);
    let product = Number {
        sign: b.binary(Xor, x.sign, y.sign),
        exponent: b.binary_const(Add, exponents, 2 * 64),
        high: b.binary(MulHiU, x.high, y.high),
        low: b.binary(Mul, x.high, y.high),
    };
    let z = Number {
        exponent: b.binary_const(Add, z.exponent, 1),
        high: b.binary_const(Srl, z.high, 1),
        ..z
    };
    let exponent = b.binary(SMax, product.exponent, z.exponent);
    let [(first_high, first_low), (second_high, second_low)] = [product, z].map(|term| {
        let distance = b.binary(Sub, exponent, term.exponent);
        let (high, low) = shift_right_sticky(b, term.high, term.low, distance);
        negate_if(b, term.sign, high, low)
    });
    let low = b.binary(Add, first_low, second_low);
    let (highs, carry) =
        (b.binary(Add, first_high, second_high), truth(b, Cond::ULt, low, first_low));
    let high = b.binary(Add, highs, carry);
    let sign = b.binary_const(Sra, high, 63);
    let (high, low) = negate_if(b, sign, high, low);
    let packed = pack(b, Number { sign, exponent, high, low });
    let (is_nonzero, zero) = (b.binary(Or, high, low), b.constant(Type::I64, 0));
    b.select(is_nonzero, packed, zero)
}

/// The significand's top bit is bit 62 of `high`.
fn unpack(b: &mut Builder, bits: Value) -> Number {
    let size = b.binary_const(And, bits, i64::MAX);
    let field = b.binary_const(Srl, size, FRACTION_BITS);
    let field = b.binary_const(UMax, field, 1);
    // Taking all but one from the exponent leaves the hidden bit, unless the number is subnormal.
    let excess = b.binary_const(Add, field, -1);
    let excess = b.binary_const(Shl, excess, FRACTION_BITS);
    let significand = b.binary(Sub, size, excess);
    let zeros = b.unary(Ctlz, significand);
    let shift = b.binary_const(Add, zeros, -1);
    let exponent = b.binary(Sub, field, shift);
    Number {
        sign: b.binary_const(Sra, bits, 63),
        exponent: b.binary_const(Add, exponent, -BIAS - FRACTION_BITS - 64),
        high: b.binary(Shl, significand, shift),
        low: b.constant(Type::I64, 0),
    }
}

/// Rounds to nearest, ties to even.
fn pack(b: &mut Builder, number: Number) -> Value {
    /// A significand whose top bit is bit 62 has this many below those that an `f64` keeps.
    const EXTRA: i64 = 62 - FRACTION_BITS;
    let zero = b.constant(Type::I64, 0);
    // A sum that fits 63 bits is exact, and moves up by 64 first.
    let top = b.binary_const(Srl, number.low, 63);
    let is_long = b.binary(Or, number.high, top);
    let (high, low) =
        (b.select(is_long, number.high, number.low), b.select(is_long, number.low, zero));
    let lowered = b.binary_const(Add, number.exponent, -64);
    let exponent = b.select(is_long, number.exponent, lowered);
    let zeros = b.unary(Ctlz, high);
    let shift = b.binary_const(Add, zeros, -1);
    let (high, low) = (b.push(Fshl, Type::I64, &[high, low, shift]), b.binary(Shl, low, shift));
    let exponent = b.binary(Sub, exponent, shift);

    // One less than the exponent's field, as the hidden bit is added to it.
    let field = b.binary_const(Add, exponent, 64 + 62 + BIAS - 1);
    let kept_field = b.binary_const(SMax, field, 0);
    let underflow = b.binary(Sub, kept_field, field);
    let (high, low) = shift_right_sticky(b, high, low, underflow);
    let lost = truth(b, Cond::Ne, low, zero);
    let significand = b.binary(Or, high, lost);
    let kept = b.binary_const(Srl, significand, EXTRA);
    let is_odd = b.binary_const(And, kept, 1);
    let nudged = b.binary(Add, significand, is_odd);
    let nudged = b.binary_const(Add, nudged, (1 << (EXTRA - 1)) - 1);
    let rounded = b.binary_const(Srl, nudged, EXTRA);
    let field = b.binary_const(SMin, kept_field, 2 * BIAS);
    let field = b.binary_const(Shl, field, FRACTION_BITS);
    let size = b.binary(Add, field, rounded);
    let size = b.binary_const(UMin, size, INFINITY);
    let sign = b.binary_const(Shl, number.sign, 63);
    b.binary(Or, size, sign)
}

/// Sets the last bit if a set one is shifted out. `high` has its top bit clear.
fn shift_right_sticky(b: &mut Builder, high: Value, low: Value, count: Value) -> (Value, Value) {
    let (zero, count) = (b.constant(Type::I64, 0), b.binary_const(UMin, count, 127));
    let is_far = b.binary_const(And, count, 64);
    let [dropped, low, high] =
        [(low, zero), (high, low), (zero, high)].map(|(far, near)| b.select(is_far, far, near));
    let mut funnel = |op: Op, high, low| b.push(op, Type::I64, &[high, low, count]);
    let (shifted_out, low) = (funnel(Fshr, low, zero), funnel(Fshr, high, low));
    let lost = b.binary(Or, dropped, shifted_out);
    let sticky = truth(b, Cond::Ne, lost, zero);
    (b.binary(Srl, high, count), b.binary(Or, low, sticky))
}

fn negate_if(b: &mut Builder, sign: Value, high: Value, low: Value) -> (Value, Value) {
    let zero = b.constant(Type::I64, 0);
    let borrow = truth(b, Cond::Ne, low, zero);
    let raised = b.binary(Add, high, borrow);
    let negated = (negate(b, raised), negate(b, low));
    (b.select(sign, negated.0, high), b.select(sign, negated.1, low))
}

/// A comparison as an `i64`.
fn truth(b: &mut Builder, cond: Cond, x: Value, y: Value) -> Value {
    let holds = b.compare(cond, x, y);
    b.resize(holds, Type::I64, false)
}
