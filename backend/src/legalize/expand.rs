//! Scalar operations in terms of simpler ones, for when the target has no pattern.

use tdcc_ir::Op::*;
use tdcc_ir::Type::*;
use tdcc_ir::{Builder, Cond, Op, Type, Value};

/// Whether [`expand`] knows the operation at some type.
#[inline]
pub(super) fn has_expansion(op: Op) -> bool {
    matches!(
        op,
        Mul | MulHiU
            | MulHiS
            | UDiv
            | SDiv
            | URem
            | SRem
            | SMin
            | SMax
            | UMin
            | UMax
            | Abs
            | Select
    ) || matches!(op, UAddSat | SAddSat | USubSat | SSubSat | Ctpop | Ctlz | Cttz | Bswap)
        || matches!(op, SIntToFp | UIntToFp | FpToSInt | FpToUInt)
}

/// Appends other operations that compute `value`, and gives the last.
pub(super) fn expand(b: &mut Builder, value: Value) -> Option<Value> {
    let (op, ty) = (b.function.op(value), b.ty(value));
    let args = b.function.args(value);
    let (x, y, z) = (args[0], args[1 % args.len()], args[args.len() - 1]);
    let narrow = ty < I32;
    let bits = i64::from(ty.bits());
    Some(match op {
        _ if ty.is_vector() => return None,
        SMin => choose(b, Cond::Lt, x, y),
        SMax => choose(b, Cond::Gt, x, y),
        UMin => choose(b, Cond::ULt, x, y),
        UMax => choose(b, Cond::UGt, x, y),
        Abs => {
            let zero = b.constant(ty, 0);
            let negated = b.binary(Sub, zero, x);
            choose(b, Cond::Gt, negated, x)
        }
        UAddSat => {
            let room = b.binary_const(Xor, x, -1);
            let step = b.binary(UMin, y, room);
            b.binary(Add, x, step)
        }
        USubSat => {
            let step = b.binary(UMin, y, x);
            b.binary(Sub, x, step)
        }
        SAddSat => saturate(b, Add, x, y),
        SSubSat => saturate(b, Sub, x, y),
        Mul | UDiv | URem | SDiv | SRem if narrow => {
            let [x, y] = [x, y].map(|arg| b.resize(arg, I32, matches!(op, SDiv | SRem)));
            let wide = b.binary(op, x, y);
            b.resize(wide, ty, false)
        }
        MulHiU | MulHiS if narrow => {
            let [x, y] = [x, y].map(|arg| b.resize(arg, I32, op == MulHiS));
            let product = b.binary(Mul, x, y);
            let high = b.binary_const(Srl, product, bits);
            b.resize(high, ty, false)
        }
        Ctpop | Ctlz | Cttz if narrow => {
            let wide = b.resize(x, I32, false);
            let bounded = if op == Cttz { b.binary_const(Or, wide, 1 << bits) } else { wide };
            let count = b.unary(op, bounded);
            let count = if op == Ctlz { b.binary_const(Add, count, bits - 32) } else { count };
            b.resize(count, ty, false)
        }
        Ctpop => count_ones(b, x),
        Bswap if ty == I8 => x,
        Select if ty.is_float() => {
            let integer = Type::int(ty.bits())?;
            let [yes, no] = [y, z].map(|arg| b.push(Bitcast, integer, &[arg]));
            let chosen = b.select(x, yes, no);
            b.push(Bitcast, ty, &[chosen])
        }
        UIntToFp if b.ty(x) == I64 => unsigned_to_float(b, x, ty),
        SIntToFp | UIntToFp if b.ty(x) != I64 => {
            let wide = b.resize(x, I64, op == SIntToFp);
            b.push(SIntToFp, ty, &[wide])
        }
        FpToUInt if ty == I64 => float_to_unsigned(b, x),
        FpToSInt | FpToUInt if ty != I64 => {
            let wide = b.push(FpToSInt, I64, &[x]);
            b.resize(wide, ty, false)
        }
        _ => return None,
    })
}

fn choose(b: &mut Builder, cond: Cond, x: Value, y: Value) -> Value {
    let first_wins = b.compare(cond, x, y);
    b.select(first_wins, x, y)
}

/// A signed sum has wrapped if it moved away from `x` against the sign of `y`.
fn saturate(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let sign_bit = i64::from(b.ty(x).bits()) - 1;
    let wrapped = b.binary(op, x, y);
    let fell = b.compare(Cond::Lt, wrapped, x);
    let should_fall = b.compare_const(if op == Add { Cond::Lt } else { Cond::Gt }, y, 0);
    let overflowed = b.binary(Xor, fell, should_fall);
    let sign = b.binary_const(Sra, wrapped, sign_bit);
    let limit = b.binary_const(Xor, sign, 1 << sign_bit);
    b.select(overflowed, limit, wrapped)
}

/// Sums the bits in pairs, then nibbles, then bytes.
fn count_ones(b: &mut Builder, x: Value) -> Value {
    let every_byte = |byte: u8| i64::from_le_bytes([byte; 8]);
    let mut sums = x;
    for (width, mask) in [(1, 0x55), (2, 0x33), (4, 0x0F)] {
        let shifted = b.binary_const(Srl, sums, width);
        let [low, high] = [sums, shifted].map(|half| b.binary_const(And, half, every_byte(mask)));
        sums = b.binary(Add, low, high);
    }
    let total = b.binary_const(Mul, sums, every_byte(1));
    b.binary_const(Srl, total, i64::from(b.ty(x).bits()) - 8)
}

/// A number with the top bit set is halved first. Keeping its last bit makes it round as it should.
fn unsigned_to_float(b: &mut Builder, x: Value, ty: Type) -> Value {
    let huge = b.compare_const(Cond::Lt, x, 0);
    let (half, last_bit) = (b.binary_const(Srl, x, 1), b.binary_const(And, x, 1));
    let halved = b.binary(Or, half, last_bit);
    let signed = b.select(huge, halved, x);
    let converted = b.push(SIntToFp, ty, &[signed]);
    let doubled = b.binary(FAdd, converted, converted);
    b.select(huge, doubled, converted)
}

fn float_to_unsigned(b: &mut Builder, x: Value) -> Value {
    let top = b.float(b.ty(x), -(i64::MIN as f64));
    let huge = b.compare(Cond::FGe, x, top);
    let reduced = b.binary(FSub, x, top);
    let [plain, low_bits] = [x, reduced].map(|number| b.push(FpToSInt, I64, &[number]));
    let restored = b.binary_const(Xor, low_bits, i64::MIN);
    b.select(huge, restored, plain)
}
