//! `_Float128`, which lives in a vector register, and which libgcc computes with.

use tdcc_ir::{Builder, Cond, Op, Signature, Type, Value};

use super::{
    Library, call_library, f80,
    float::join_sign,
    wide::{Wide, mode},
};

/// What holds one.
pub const TYPE: Type = Type::V2I64;

/// Its encoding.
pub fn to_bits(b: &mut Builder, value: Value) -> Wide {
    Wide { low: b.extract(value, 0), high: b.extract(value, 1) }
}

/// Undoes [`to_bits`].
pub fn from_bits(b: &mut Builder, bits: Wide) -> Value {
    b.push(Op::BuildVector, TYPE, &[bits.low, bits.high])
}

fn call(
    b: &mut Builder,
    library: &mut dyn Library,
    name: &str,
    args: &[Value],
    result: Type,
) -> Value {
    let params: Vec<Type> = args.iter().map(|&arg| b.ty(arg)).collect();
    call_library(b, library, name, Signature::new(&params, &[result]), args).0
}

/// [`Op::FNeg`] or [`Op::FAbs`].
pub fn unary(b: &mut Builder, op: Op, value: Value) -> Value {
    let bits = to_bits(b, value);
    let (op, mask) = if op == Op::FNeg { (Op::Xor, i64::MIN) } else { (Op::And, i64::MAX) };
    let high = b.binary_const(op, bits.high, mask);
    from_bits(b, Wide { high, ..bits })
}

/// `copysign`.
pub fn copy_sign(b: &mut Builder, magnitude: Value, sign: Value) -> Value {
    let (bits, sign) = (to_bits(b, magnitude), to_bits(b, sign));
    let high = join_sign(b, bits.high, sign.high);
    from_bits(b, Wide { high, ..bits })
}

/// One of the four arithmetic operations.
pub fn binary(
    b: &mut Builder,
    library: &mut dyn Library,
    op: Op,
    left: Value,
    right: Value,
) -> Value {
    let name = match op {
        Op::FAdd => "__addtf3",
        Op::FSub => "__subtf3",
        Op::FMul => "__multf3",
        _ => "__divtf3",
    };
    call(b, library, name, &[left, right], TYPE)
}

/// Compares with zero by [`Cond::Eq`] or [`Cond::Ne`].
pub fn compare_with_zero(b: &mut Builder, value: Value, cond: Cond) -> Value {
    let bits = to_bits(b, value);
    let magnitude = Wide { high: b.binary_const(Op::And, bits.high, i64::MAX), ..bits }.any_bit(b);
    b.compare_const(cond, magnitude, 0)
}

/// Any float comparison: an `i8` that is 1 or 0.
pub fn compare(
    b: &mut Builder,
    library: &mut dyn Library,
    cond: Cond,
    left: Value,
    right: Value,
) -> Value {
    let (name, test) = match cond {
        Cond::FEq => ("__eqtf2", Cond::Eq),
        Cond::FLt => ("__lttf2", Cond::Lt),
        Cond::FLe => ("__letf2", Cond::Le),
        Cond::FGt => ("__gttf2", Cond::Gt),
        Cond::FGe => ("__getf2", Cond::Ge),
        Cond::FUnordered => ("__unordtf2", Cond::Ne),
        Cond::FUEq => {
            let [equal, unordered] =
                [Cond::FEq, Cond::FUnordered].map(|it| compare(b, library, it, left, right));
            return b.binary(Op::Or, equal, unordered);
        }
        _ => {
            let inverse = compare(b, library, cond.inverse(), left, right);
            return b.binary_const(Op::Xor, inverse, 1);
        }
    };
    let order = call(b, library, name, &[left, right], Type::I32);
    b.compare_const(test, order, 0)
}

/// Converts to or from an `f32`, an `f64` or an integer, which has this sign.
pub fn convert(
    b: &mut Builder,
    library: &mut dyn Library,
    value: Value,
    to: Type,
    signed: bool,
) -> Value {
    let from = b.ty(value);
    if from.is_int() {
        let long = b.resize(value, Type::I64, signed);
        call(b, library, if signed { "__floatditf" } else { "__floatunditf" }, &[long], TYPE)
    } else if to.is_int() {
        let name = if signed { "__fixtfdi" } else { "__fixunstfdi" };
        let long = call(b, library, name, &[value], Type::I64);
        b.resize(long, to, signed)
    } else {
        let verb = if to == TYPE { "extend" } else { "trunc" };
        call(b, library, &format!("__{verb}{}{}2", mode(from), mode(to)), &[value], to)
    }
}

/// Converts the `long double` at `from`.
pub fn from_f80(b: &mut Builder, library: &mut dyn Library, from: Value) -> Value {
    let signature = Signature { params: vec![f80::PARAM], ..Signature::new(&[], &[TYPE]) };
    call_library(b, library, "__extendxftf2", signature, &[from]).0
}

/// Converts to a `long double`, and gives its address.
pub fn to_f80(b: &mut Builder, library: &mut dyn Library, value: Value) -> Value {
    let (to, signature) =
        (f80::temporary(b), Signature { returns_f80: true, ..Signature::new(&[TYPE], &[]) });
    call_library(b, library, "__trunctfxf2", signature, &[value, to]);
    to
}
