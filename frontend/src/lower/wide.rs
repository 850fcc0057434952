//! 128-bit integers, as pairs of `i64`.

use tdcc_ir::{Builder, Cond, Op, Param, Passing, Signature, Type, Value};

use super::{Library, call_library, f80};

/// A 128-bit integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wide {
    /// Bits 0 to 63.
    pub low: Value,
    /// Bits 64 to 127.
    pub high: Value,
}

impl Wide {
    /// How one is passed to a function.
    pub const PARAMS: [Param; 2] = [
        Param { ty: Type::I64, passing: Passing::WithNext { align: 16 } },
        Param { ty: Type::I64, passing: Passing::Direct },
    ];

    /// A constant.
    pub fn constant(b: &mut Builder, bits: i128) -> Wide {
        Wide {
            low: b.constant(Type::I64, bits as i64),
            high: b.constant(Type::I64, (bits >> 64) as i64),
        }
    }

    /// Extends a narrower integer.
    pub fn extend(b: &mut Builder, value: Value, signed: bool) -> Wide {
        let low = b.resize(value, Type::I64, signed);
        let high = if signed { b.binary_const(Op::Sra, low, 63) } else { b.constant(Type::I64, 0) };
        Wide { low, high }
    }

    /// Reads memory with `load`, which is [`Op::Load`] or [`Op::VolatileLoad`].
    pub fn load(b: &mut Builder, load: Op, address: Value) -> Wide {
        let upper = b.offset(address, 8);
        Wide { low: b.push(load, Type::I64, &[address]), high: b.push(load, Type::I64, &[upper]) }
    }

    /// Writes memory with `store`, which is [`Op::Store`] or [`Op::VolatileStore`].
    pub fn store(self, b: &mut Builder, store: Op, address: Value) {
        let upper = b.offset(address, 8);
        b.effect(store, &[self.low, address]);
        b.effect(store, &[self.high, upper]);
    }

    /// `condition ? yes : no`.
    pub fn select(b: &mut Builder, condition: Value, yes: Wide, no: Wide) -> Wide {
        Wide {
            low: b.select(condition, yes.low, no.low),
            high: b.select(condition, yes.high, no.high),
        }
    }

    /// An `i64` that is zero exactly when this is.
    pub fn any_bit(self, b: &mut Builder) -> Value {
        b.binary(Op::Or, self.low, self.high)
    }

    /// Any of the arithmetic, bitwise, shift, minimum and maximum operations.
    pub fn binary(self, b: &mut Builder, library: &mut dyn Library, op: Op, right: Wide) -> Wide {
        let mut divide = |name| {
            let signature = Signature::new(&[Type::I64; 4], &[Type::I64; 2]);
            let args = [self.low, self.high, right.low, right.high];
            Wide::returned(call_library(b, library, name, signature, &args))
        };
        match op {
            Op::SDiv => divide("__divti3"),
            Op::UDiv => divide("__udivti3"),
            Op::SRem => divide("__modti3"),
            Op::URem => divide("__umodti3"),
            Op::Add => self.plus(b, right),
            Op::Sub => self.minus(b, right),
            Op::Mul => self.times(b, right),
            Op::And | Op::Or | Op::Xor => self.bitwise(b, op, right),
            Op::Shl | Op::Srl | Op::Sra => self.shift(b, op, right.low),
            Op::SMin => self.pick(b, Cond::Lt, right),
            Op::SMax => self.pick(b, Cond::Gt, right),
            Op::UMin => self.pick(b, Cond::ULt, right),
            Op::UMax => self.pick(b, Cond::UGt, right),
            _ => unreachable!("{} has no 128-bit form", op.name()),
        }
    }

    /// [`Op::Abs`], [`Op::Bswap`], or one of the three bit counts, whose result is in `low`.
    pub fn unary(self, b: &mut Builder, op: Op) -> Wide {
        if op == Op::Abs {
            let negative = b.compare_const(Cond::Lt, self.high, 0);
            let negated = self.negate(b);
            return Wide::select(b, negative, negated, self);
        }
        let (low, high) = (b.unary(op, self.low), b.unary(op, self.high));
        if op == Op::Bswap {
            return Wide { low: high, high: low };
        }
        let sum = b.binary(Op::Add, low, high);
        let count = match op {
            Op::Ctlz => b.select(self.high, high, sum),
            Op::Cttz => b.select(self.low, low, sum),
            _ => sum,
        };
        Wide::extend(b, count, false)
    }

    /// The sum.
    pub fn plus(self, b: &mut Builder, right: Wide) -> Wide {
        let low = b.binary(Op::Add, self.low, right.low);
        let carry = below(b, low, self.low);
        let high = b.binary(Op::Add, self.high, right.high);
        Wide { low, high: b.binary(Op::Add, high, carry) }
    }

    /// The difference.
    pub fn minus(self, b: &mut Builder, right: Wide) -> Wide {
        let borrow = below(b, self.low, right.low);
        let high = b.binary(Op::Sub, self.high, right.high);
        Wide { low: b.binary(Op::Sub, self.low, right.low), high: b.binary(Op::Sub, high, borrow) }
    }

    /// The product.
    pub fn times(self, b: &mut Builder, right: Wide) -> Wide {
        let low = b.binary(Op::Mul, self.low, right.low);
        if self.is_sign_extended(b) && right.is_sign_extended(b) {
            return Wide { low, high: b.binary(Op::MulHiS, self.low, right.low) };
        }
        let mut high = b.binary(Op::MulHiU, self.low, right.low);
        for (upper, lower) in [(self.high, right.low), (right.high, self.low)] {
            if b.function.as_const(upper) != Some(0) {
                let cross = b.binary(Op::Mul, lower, upper);
                high = b.binary(Op::Add, high, cross);
            }
        }
        Wide { low, high }
    }

    fn is_sign_extended(self, b: &Builder) -> bool {
        let function = &b.function;
        match (function.op(self.high), function.args(self.high)) {
            (Op::Sra, &[from, count]) => from == self.low && function.as_const(count) == Some(63),
            (Op::Const(high), _) => function.as_const(self.low).is_some_and(|n| n >> 63 == high),
            _ => false,
        }
    }

    /// `-self`.
    pub fn negate(self, b: &mut Builder) -> Wide {
        Wide::constant(b, 0).minus(b, self)
    }

    /// `~self`.
    pub fn complement(self, b: &mut Builder) -> Wide {
        let ones = Wide::constant(b, -1);
        self.bitwise(b, Op::Xor, ones)
    }

    /// [`Op::And`], [`Op::Or`] or [`Op::Xor`].
    pub fn bitwise(self, b: &mut Builder, op: Op, right: Wide) -> Wide {
        Wide { low: b.binary(op, self.low, right.low), high: b.binary(op, self.high, right.high) }
    }

    /// [`Op::Shl`], [`Op::Srl`] or [`Op::Sra`], by an integer of any width, modulo 128.
    pub fn shift(self, b: &mut Builder, op: Op, count: Value) -> Wide {
        let count = b.resize(count, Type::I64, false);
        // Bits leave the `source` half and enter the `target` half.
        let (source, target, along, against) = match op {
            Op::Shl => (self.low, self.high, Op::Shl, Op::Srl),
            _ => (self.high, self.low, Op::Srl, Op::Shl),
        };
        let fill = |b: &mut Builder| match op {
            Op::Sra => b.binary_const(Op::Sra, source, 63),
            _ => b.constant(Type::I64, 0),
        };
        let (source, target) = match b.function.as_const(count).map(|count| count & 127) {
            Some(0) => (source, target),
            Some(64) => (fill(b), source),
            Some(count @ 65..) => (fill(b), b.binary_const(op, source, count - 64)),
            Some(count) => {
                let kept = b.binary_const(along, target, count);
                let entering = b.binary_const(against, source, 64 - count);
                (b.binary_const(op, source, count), b.binary(Op::Or, kept, entering))
            }
            None => {
                // Two steps, because a count of 0 must let no bit cross.
                let rest = b.binary_const(Op::Xor, count, -1);
                let entering = b.binary_const(against, source, 1);
                let entering = b.binary(against, entering, rest);
                let kept = b.binary(along, target, count);
                let joined = b.binary(Op::Or, kept, entering);
                let moved = b.binary(op, source, count);
                let far = b.binary_const(Op::And, count, 64);
                let fill = fill(b);
                (b.select(far, fill, moved), b.select(far, moved, joined))
            }
        };
        match op {
            Op::Shl => Wide { low: source, high: target },
            _ => Wide { low: target, high: source },
        }
    }

    /// Any integer comparison: an `i8` that is 1 or 0.
    pub fn compare(self, b: &mut Builder, cond: Cond, right: Wide) -> Value {
        let unsigned = match cond {
            Cond::Eq | Cond::Ne => {
                let difference = self.bitwise(b, Op::Xor, right).any_bit(b);
                return b.compare_const(cond, difference, 0);
            }
            Cond::Lt => Cond::ULt,
            Cond::Le => Cond::ULe,
            Cond::Gt => Cond::UGt,
            Cond::Ge => Cond::UGe,
            _ => cond,
        };
        let by_low = b.compare(unsigned, self.low, right.low);
        let by_high = b.compare(cond, self.high, right.high);
        let tie = b.compare(Cond::Eq, self.high, right.high);
        b.select(tie, by_low, by_high)
    }

    fn pick(self, b: &mut Builder, cond: Cond, other: Wide) -> Wide {
        let wins = self.compare(b, cond, other);
        Wide::select(b, wins, self, other)
    }

    /// Converts to `f32` or `f64`.
    pub fn to_float(
        self,
        b: &mut Builder,
        library: &mut dyn Library,
        ty: Type,
        signed: bool,
    ) -> Value {
        let signature = Signature::new(&[Type::I64; 2], &[ty]);
        let name = to_float_name(mode(ty), signed);
        call_library(b, library, &name, signature, &[self.low, self.high]).0
    }

    /// Converts to the `long double` at `to`.
    pub fn to_f80(self, b: &mut Builder, library: &mut dyn Library, to: Value, signed: bool) {
        let signature = Signature { returns_f80: true, ..Signature::new(&[Type::I64; 2], &[]) };
        call_library(
            b,
            library,
            &to_float_name("xf", signed),
            signature,
            &[self.low, self.high, to],
        );
    }

    /// Converts an `f32` or an `f64`.
    pub fn from_float(
        b: &mut Builder,
        library: &mut dyn Library,
        value: Value,
        signed: bool,
    ) -> Wide {
        let ty = b.ty(value);
        let signature = Signature::new(&[ty], &[Type::I64; 2]);
        let name = from_float_name(mode(ty), signed);
        Wide::returned(call_library(b, library, &name, signature, &[value]))
    }

    /// Converts the `long double` at `from`.
    pub fn from_f80(b: &mut Builder, library: &mut dyn Library, from: Value, signed: bool) -> Wide {
        let signature =
            Signature { params: vec![f80::PARAM], ..Signature::new(&[], &[Type::I64; 2]) };
        Wide::returned(call_library(b, library, &from_float_name("xf", signed), signature, &[from]))
    }

    fn returned((low, high): (Value, Option<Value>)) -> Wide {
        Wide { low, high: high.expect("the signature has two results") }
    }
}

/// The `i64` 1 if `left` is less than `right`, unsigned, and otherwise 0.
fn below(b: &mut Builder, left: Value, right: Value) -> Value {
    let below = b.compare(Cond::ULt, left, right);
    b.resize(below, Type::I64, false)
}

/// libgcc's name for a float type.
pub(super) fn mode(ty: Type) -> &'static str {
    match ty {
        Type::F32 => "sf",
        Type::F64 => "df",
        _ => "tf",
    }
}

fn to_float_name(mode: &str, signed: bool) -> String {
    format!("__float{}ti{mode}", if signed { "" } else { "un" })
}

fn from_float_name(mode: &str, signed: bool) -> String {
    format!("__fix{}{mode}ti", if signed { "" } else { "uns" })
}
