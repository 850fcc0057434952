//! `long double`, which lives in memory. Every argument that stands for one is its address, and
//! a result may overwrite an operand.

use tdcc_ir::{Builder, Cond, Op, Param, Passing, Type, Value};

/// How one is passed to a function.
pub const PARAM: Param = Param { ty: Type::I64, passing: Passing::Copy { size: 16, align: 16 } };

/// How many bytes of one are not padding.
pub const BYTES: u64 = 10;

const SIGN: i64 = 0x8000;
const TWO_TO_THE_63: f64 = (1u64 << 63) as f64;

/// The two fields of a `long double`.
#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// An `i64`, whose top bit is the integer bit.
    pub significand: Value,
    /// An `i16` with the sign and the exponent.
    pub exponent: Value,
}

impl Parts {
    /// Reads memory.
    pub fn load(b: &mut Builder, from: Value) -> Parts {
        let upper = b.offset(from, 8);
        Parts { significand: b.load(Type::I64, from), exponent: b.load(Type::I16, upper) }
    }

    /// Writes memory.
    pub fn store(self, b: &mut Builder, to: Value) {
        let upper = b.offset(to, 8);
        b.store(self.significand, to);
        b.store(self.exponent, upper);
    }
}

/// The address of room for one.
pub fn temporary(b: &mut Builder) -> Value {
    b.temporary(16, 16)
}

/// Stores the number whose encoding is the low 80 bits of `bits`.
pub fn store_constant(b: &mut Builder, to: Value, bits: u128) {
    let significand = b.constant(Type::I64, bits as i64);
    Parts { significand, exponent: b.constant(Type::I16, (bits >> 64) as i64) }.store(b, to);
}

/// Copies the ten bytes.
pub fn copy(b: &mut Builder, to: Value, from: Value) {
    Parts::load(b, from).store(b, to);
}

/// `*to = op(*from)`, for [`Op::FNeg`] or [`Op::FAbs`].
pub fn unary(b: &mut Builder, op: Op, to: Value, from: Value) {
    let parts = Parts::load(b, from);
    let (op, mask) = if op == Op::FNeg { (Op::Xor, SIGN) } else { (Op::And, !SIGN) };
    Parts { exponent: b.binary_const(op, parts.exponent, mask), ..parts }.store(b, to);
}

/// `*to = op(*left, *right)`, for one of the four arithmetic operations on floats.
pub fn binary(b: &mut Builder, op: Op, to: Value, left: Value, right: Value) {
    let op = match op {
        Op::FAdd => Op::F80Add,
        Op::FSub => Op::F80Sub,
        Op::FMul => Op::F80Mul,
        _ => Op::F80Div,
    };
    b.effect(op, &[to, left, right]);
}

/// `*to = copysignl(*magnitude, *sign)`.
pub fn copy_sign(b: &mut Builder, to: Value, magnitude: Value, sign: Value) {
    let (parts, sign) = (Parts::load(b, magnitude), Parts::load(b, sign).exponent);
    Parts { exponent: super::float::join_sign(b, parts.exponent, sign), ..parts }.store(b, to);
}

/// Any float comparison: an `i8` that is 1 or 0.
pub fn compare(b: &mut Builder, cond: Cond, left: Value, right: Value) -> Value {
    let mut both_ways = |test, join| {
        let forward = b.push(test, Type::I8, &[left, right]);
        let backward = b.push(test, Type::I8, &[right, left]);
        b.binary(join, forward, backward)
    };
    match cond {
        Cond::FEq => both_ways(Op::F80GreaterEqual, Op::And),
        Cond::FNe => both_ways(Op::F80Greater, Op::Or),
        Cond::FOrdered => both_ways(Op::F80GreaterEqual, Op::Or),
        Cond::FGt => b.push(Op::F80Greater, Type::I8, &[left, right]),
        Cond::FGe => b.push(Op::F80GreaterEqual, Type::I8, &[left, right]),
        Cond::FLt | Cond::FLe => compare(b, cond.swapped(), right, left),
        _ => {
            assert!(cond.is_float(), "{cond:?} does not compare floats");
            let inverse = compare(b, cond.inverse(), left, right);
            b.binary_const(Op::Xor, inverse, 1)
        }
    }
}

/// Converts an `f32`, an `f64` or an integer of any width. Only integers heed `signed`.
pub fn from_scalar(b: &mut Builder, to: Value, value: Value, signed: bool) {
    let ty = b.ty(value);
    let source = if ty.is_int() { b.resize(value, Type::I64, signed) } else { value };
    b.effect(Op::F80From, &[to, source]);
    if ty == Type::I64 && !signed {
        let wrapped = b.compare_const(Cond::Lt, value, 0);
        let correction = number_or_zero(b, wrapped, 2.0 * TWO_TO_THE_63);
        b.effect(Op::F80Add, &[to, to, correction]);
    }
}

/// Converts to an `f32`, an `f64` or an integer of any width. Only integers heed `signed`.
pub fn to_scalar(b: &mut Builder, from: Value, ty: Type, signed: bool) -> Value {
    if ty.is_float() {
        return b.push(Op::F80To, ty, &[from]);
    }
    if ty != Type::I64 || signed {
        let whole = b.push(Op::F80To, Type::I64, &[from]);
        return b.resize(whole, ty, signed);
    }
    let (limit, number) = (temporary(b), b.float(Type::F64, TWO_TO_THE_63));
    b.effect(Op::F80From, &[limit, number]);
    let large = compare(b, Cond::FGe, from, limit);
    let reduced = number_or_zero(b, large, TWO_TO_THE_63);
    b.effect(Op::F80Sub, &[reduced, from, reduced]);
    let low_bits = b.push(Op::F80To, Type::I64, &[reduced]);
    let large = b.resize(large, Type::I64, false);
    let top_bit = b.binary_const(Op::Shl, large, 63);
    b.binary(Op::Xor, low_bits, top_bit)
}

/// A new temporary that holds `condition ? number : 0`.
fn number_or_zero(b: &mut Builder, condition: Value, number: f64) -> Value {
    let (number, zero) = (b.constant(Type::I64, number.to_bits() as i64), b.constant(Type::I64, 0));
    let bits = b.select(condition, number, zero);
    let (to, chosen) = (temporary(b), b.push(Op::Bitcast, Type::F64, &[bits]));
    b.effect(Op::F80From, &[to, chosen]);
    to
}
