//! Integer operations in terms of simpler ones, for when the target has no pattern.

use tdcc_ir::Op::*;
use tdcc_ir::{Builder, Cond, Op, Type, Value, shift_mask};

/// Appends other operations that compute a scalar `op`, and gives the last.
pub(super) fn scalar(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let [x, y, _] = padded(args)?;
    let narrow = ty < Type::I32;
    let bits = i64::from(ty.bits());
    Some(match op {
        Abs => {
            let negated = negate(b, x);
            choose(b, Cond::Gt, negated, x)
        }
        AbdU | AbdS => {
            let (up, down) = (b.binary(Sub, y, x), b.binary(Sub, x, y));
            let is_less = b.compare(if op == AbdU { Cond::ULt } else { Cond::Lt }, x, y);
            b.select(is_less, up, down)
        }
        Mul | UDiv | URem | SDiv | SRem if narrow => {
            let [x, y] = [x, y].map(|arg| b.resize(arg, Type::I32, matches!(op, SDiv | SRem)));
            let wide = b.binary(op, x, y);
            b.resize(wide, ty, false)
        }
        MulHiU | MulHiS if narrow => {
            let [x, y] = [x, y].map(|arg| b.resize(arg, Type::I32, op == MulHiS));
            let product = b.binary(Mul, x, y);
            let high = b.binary_const(Srl, product, bits);
            b.resize(high, ty, false)
        }
        Ctpop | Ctlz | Cttz if narrow => {
            let wide = b.resize(x, Type::I32, false);
            let bounded = if op == Cttz { b.binary_const(Or, wide, 1 << bits) } else { wide };
            let count = b.unary(op, bounded);
            let count = if op == Ctlz { b.binary_const(Add, count, bits - 32) } else { count };
            b.resize(count, ty, false)
        }
        Ctpop => {
            let bytes = count_ones_in_bytes(b, x);
            let total = b.binary_const(Mul, bytes, every_byte(1));
            b.binary_const(Srl, total, bits - 8)
        }
        Clmul => carryless_product(b, x, y),
        SextInReg
            if let Some(kept) =
                b.function.as_const(y).and_then(|n| Type::int(n.try_into().ok()?))
                && kept < ty =>
        {
            let low = b.resize(x, kept, false);
            b.resize(low, ty, true)
        }
        _ => return any_shape(b, op, ty, args),
    })
}

/// The expansions that suit scalars and vectors alike.
pub(super) fn any_shape(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let [x, y, z] = padded(args)?;
    Some(match op {
        SMin => choose(b, Cond::Lt, x, y),
        SMax => choose(b, Cond::Gt, x, y),
        UMin => choose(b, Cond::ULt, x, y),
        UMax => choose(b, Cond::UGt, x, y),
        USubSat => {
            let step = b.binary(UMin, y, x);
            b.binary(Sub, x, step)
        }
        SAddSat => saturate(b, Add, x, y),
        SSubSat => saturate(b, Sub, x, y),
        AvgCeilU => {
            let (either, differing) = (b.binary(Or, x, y), b.binary(Xor, x, y));
            let half = b.binary_const(Srl, differing, 1);
            b.binary(Sub, either, half)
        }
        SextInReg => {
            let spare = negate(b, y);
            let spare = shift_count(b, spare);
            let top = b.binary(Shl, x, spare);
            b.binary(Sra, top, spare)
        }
        Fshl | Fshr => funnel_shift(b, op, x, y, z),
        Bswap if ty.lane() == Type::I8 => x,
        BitReverse => {
            let bytes = b.unary(Bswap, x);
            [(4, 0x0F), (2, 0x33), (1, 0x55)].into_iter().fold(bytes, |bits, (width, mask)| {
                let high = b.binary_const(Srl, bits, width);
                let [high, low] = [high, bits].map(|it| b.binary_const(And, it, every_byte(mask)));
                let low = b.binary_const(Shl, low, width);
                b.binary(Or, high, low)
            })
        }
        _ => return None,
    })
}

/// The first three arguments, where the last stands in for those that are missing.
pub(super) fn padded(args: &[Value]) -> Option<[Value; 3]> {
    let last = args.last()?;
    Some([0, 1, 2].map(|index| *args.get(index).unwrap_or(last)))
}

pub(super) fn every_byte(byte: u8) -> i64 {
    i64::from_le_bytes([byte; 8])
}

/// A binary operation, folded if both arguments are constants. Nothing folds after legalisation.
pub(super) fn folded(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let ty = b.ty(x);
    let known = b.function.as_bits(x).zip(b.function.as_bits(y));
    match known.and_then(|(p, q)| tdcc_ir::evaluate_bits(op, ty, &[(ty, p), (b.ty(y), q)])) {
        Some(bits) => b.constant_bits(ty, bits),
        None => b.binary(op, x, y),
    }
}

pub(super) fn negate(b: &mut Builder, x: Value) -> Value {
    let zero = b.constant(b.ty(x), 0);
    folded(b, Sub, zero, x)
}

/// `count` modulo its lanes' width. Narrow scalar shifts do not take it so by themselves.
pub(super) fn shift_count(b: &mut Builder, count: Value) -> Value {
    let ty = b.ty(count);
    let mask = i64::from(ty.lane().bits()) - 1;
    if mask == shift_mask(ty) && !b.function.op(count).is_constant() {
        return count;
    }
    let mask = b.splat_const(ty, mask);
    folded(b, And, count, mask)
}

fn choose(b: &mut Builder, cond: Cond, x: Value, y: Value) -> Value {
    let first_wins = b.compare(cond, x, y);
    b.select(first_wins, x, y)
}

/// A signed sum has wrapped if it moved away from `x` against the sign of `y`.
fn saturate(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let sign_bit = i64::from(b.ty(x).lane().bits()) - 1;
    let wrapped = b.binary(op, x, y);
    let fell = b.compare(Cond::Lt, wrapped, x);
    let should_fall = b.compare_const(if op == Add { Cond::Lt } else { Cond::Gt }, y, 0);
    let overflowed = b.binary(Xor, fell, should_fall);
    let sign = b.binary_const(Sra, wrapped, sign_bit);
    let limit = b.binary_const(Xor, sign, 1 << sign_bit);
    b.select(overflowed, limit, wrapped)
}

/// The far half moves in two steps, so that a count of zero shifts all of it out.
fn funnel_shift(b: &mut Builder, op: Op, high: Value, low: Value, count: Value) -> Value {
    let ((near, towards), (far, away)) =
        if op == Fshl { ((high, Shl), (low, Srl)) } else { ((low, Srl), (high, Shl)) };
    let count = shift_count(b, count);
    let width = i64::from(b.ty(near).lane().bits());
    let rest = match b.function.as_splat(count) {
        Some(0) => return near,
        Some(known) => b.binary_const(away, far, width - known),
        None => {
            let (stepped, last) =
                (b.binary_const(away, far, 1), b.splat_const(b.ty(count), width - 1));
            let remaining = folded(b, Xor, count, last);
            b.binary(away, stepped, remaining)
        }
    };
    let kept = b.binary(towards, near, count);
    b.binary(Or, kept, rest)
}

/// Sums the bits in pairs, then nibbles, then bytes.
pub(super) fn count_ones_in_bytes(b: &mut Builder, x: Value) -> Value {
    [(1, 0x55), (2, 0x33), (4, 0x0F)].into_iter().fold(x, |sums, (width, mask)| {
        let shifted = b.binary_const(Srl, sums, width);
        let [low, high] = [sums, shifted].map(|half| b.binary_const(And, half, every_byte(mask)));
        b.binary(Add, low, high)
    })
}

/// Ordinary products of every fourth bit. At most 16 terms meet in a place, and 16 only in the top
/// four places, so no carry reaches the next bit that is kept.
fn carryless_product(b: &mut Builder, x: Value, y: Value) -> Value {
    let mask = |phase: usize| every_byte(0x11 << phase);
    let [xs, ys] = [x, y].map(|it| [0, 1, 2, 3].map(|phase| b.binary_const(And, it, mask(phase))));
    let phases = [0, 1, 2, 3].map(|phase| {
        let products = [0, 1, 2, 3].map(|at| b.binary(Mul, xs[at], ys[(4 + phase - at) % 4]));
        let sum = products[1..].iter().fold(products[0], |sum, &it| b.binary(Xor, sum, it));
        b.binary_const(And, sum, mask(phase))
    });
    phases[1..].iter().fold(phases[0], |all, &it| b.binary(Or, all, it))
}
