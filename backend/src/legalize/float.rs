//! Scalar float operations in terms of simpler ones. A conversion raises only the exceptions that
//! it should, so each runs the processor's conversion once, on an operand chosen beforehand.

use tdcc_ir::Op::*;
use tdcc_ir::{Builder, Cond, Op, Type, Value};

use super::{expand, fma};

/// Appends other operations that compute `op`, and gives the last.
pub(super) fn scalar(b: &mut Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let [x, y, z] = expand::padded(args)?;
    Some(match op {
        Select if ty.is_float() => {
            let [yes, no] = [y, z].map(|arg| b.bitcast(arg, ty.to_int()));
            let chosen = b.select(x, yes, no);
            b.bitcast(chosen, ty)
        }
        Fma => fma::fused(b, [x, y, z]),
        UIntToFp if b.ty(x) == Type::I64 => from_unsigned(b, x, ty),
        SIntToFp | UIntToFp if b.ty(x) != Type::I64 => {
            let wide = b.resize(x, Type::I64, op == SIntToFp);
            b.push(SIntToFp, ty, &[wide])
        }
        FpToUInt if ty == Type::I64 => to_unsigned(b, x),
        FpToSInt | FpToUInt if ty != Type::I64 => {
            let wide = b.push(FpToSInt, if ty == Type::I32 { Type::I64 } else { Type::I32 }, &[x]);
            b.resize(wide, ty, false)
        }
        _ => return None,
    })
}

/// A number with the top bit set is halved first. Keeping its last bit makes it round as it should.
fn from_unsigned(b: &mut Builder, x: Value, ty: Type) -> Value {
    let huge = b.compare_const(Cond::Lt, x, 0);
    let (half, last_bit) = (b.binary_const(Srl, x, 1), b.binary_const(And, x, 1));
    let halved = b.binary(Or, half, last_bit);
    let signed = b.select(huge, halved, x);
    let converted = b.push(SIntToFp, ty, &[signed]);
    let doubled = b.binary(FAdd, converted, converted);
    b.select(huge, doubled, converted)
}

/// A number from 2^63 on loses that much first, which is exact if the number fits.
fn to_unsigned(b: &mut Builder, x: Value) -> Value {
    let (top, zero) = (b.float(b.ty(x), -(i64::MIN as f64)), b.float(b.ty(x), 0.0));
    let huge = b.compare(Cond::FGe, x, top);
    let excess = b.select(huge, top, zero);
    let reduced = b.binary(FSub, x, excess);
    let low_bits = b.push(FpToSInt, Type::I64, &[reduced]);
    let huge = b.resize(huge, Type::I64, false);
    let top_bit = b.binary_const(Shl, huge, 63);
    b.binary(Xor, low_bits, top_bit)
}
