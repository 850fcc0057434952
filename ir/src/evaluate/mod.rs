//! What each pure operation gives for constant arguments.
//!
//! This is the definition of the operations: generated code is tested against it, bit for bit.
//! Where IEEE 754 or C leaves a choice, as for a NaN's bits, it takes the one that x86 does.

mod float;
mod integer;
mod vector;

use smallvec::SmallVec;

use super::{Cond, Effects, Op, Type};

/// Folds one operation on scalars, with a result of type `ty`. Each argument is its type and its
/// bits, and so is the result: sign-extended, as in [`Op::Const`].
///
/// Gives `None` where the program could tell that the operation is gone: for a division that traps,
/// a float that does not fit its integer, arithmetic that makes a NaN, and all that is not pure.
///
/// ```
/// use tdcc_ir::{Op, Type, evaluate};
/// assert_eq!(evaluate(Op::UMax, Type::I8, &[(Type::I8, -1), (Type::I8, 6)]), Some(-1));
/// ```
pub fn evaluate(op: Op, ty: Type, args: &[(Type, i64)]) -> Option<i64> {
    if ty.is_vector() || args.iter().any(|arg| arg.0.is_vector()) {
        return None;
    }
    let bits = scalar(op, ty, args)?;
    let is_invalid =
        op.effects().contains(Effects::RAISES) && float::is_invalid(op, ty, args, bits);
    (!is_invalid).then_some(bits)
}

/// Computes one operation at any types, on zero-extended bits. Gives `None` only for a division that
/// traps, and for an operation that is not pure or has several results.
///
/// ```
/// use tdcc_ir::{Op, Type, evaluate_bits};
/// assert_eq!(evaluate_bits(Op::ReduceAdd, Type::I8, &[(Type::V4I8, 0x04030201)]), Some(10));
/// ```
pub fn evaluate_bits(op: Op, ty: Type, args: &[(Type, u128)]) -> Option<u128> {
    if !op.is_lanewise() && (ty.is_vector() || args.iter().any(|arg| arg.0.is_vector())) {
        return vector::across_lanes(op, ty, args);
    }
    let lane = |index| {
        let of = |&(ty, bits): &(Type, u128)| (ty.lane(), ty.get_lane(bits, index % ty.lanes()));
        let mut args: SmallVec<[_; 3]> = args.iter().map(of).collect();
        match op {
            _ if !ty.is_vector() => {}
            Op::Compare(_) => return scalar(op, Type::I8, &args).map(|holds| -holds),
            Op::Shl | Op::Srl | Op::Sra => args[1].1 &= i64::from(ty.lane().bits() - 1),
            _ => {}
        }
        scalar(op, ty.lane(), &args)
    };
    let lanes: Option<SmallVec<[i64; 16]>> = (0..ty.lanes()).map(lane).collect();
    Some(ty.from_lanes(lanes?))
}

/// The bits of a shift's count that matter for a value of this type.
pub fn shift_mask(ty: Type) -> i64 {
    if ty.is_vector() || ty == Type::I64 { i64::from(ty.lane().bits()) - 1 } else { 31 }
}

fn scalar(op: Op, ty: Type, args: &[(Type, i64)]) -> Option<i64> {
    let bits = match (op, args) {
        (Op::Bitcast, &[(_, bits)]) => bits,
        (Op::Select | Op::VSelect, &[(of, condition), (_, yes), (_, no)]) => {
            if of.signed(condition) != 0 { yes } else { no }
        }
        (Op::Lookup(table), &[(of, index)]) => {
            table.entries()[(of.unsigned(index) % table.entries().len() as u64) as usize]
        }
        (Op::Compare(cond), &[(of, a), (_, b)]) => compare(cond, of, a, b).into(),
        (_, &[(from, a)]) if from.is_float() => float::unary(op, ty, from, a)?,
        (_, &[(from, a)]) => integer::unary(op, ty, from, from.signed(a))?,
        _ if ty.is_float() => float::arithmetic(op, ty, args)?,
        (_, &[(_, a), (_, b)]) => integer::binary(op, ty, ty.signed(a), ty.signed(b))?,
        (Op::Fshl | Op::Fshr, &[(_, high), (_, low), (_, count)]) => {
            integer::funnel_shift(op == Op::Fshl, ty, high, low, count)
        }
        _ => return None,
    };
    Some(ty.signed(bits))
}

fn compare(cond: Cond, ty: Type, a: i64, b: i64) -> bool {
    use Cond::*;
    let order = match cond {
        ULt | ULe | UGt | UGe => Some(ty.unsigned(a).cmp(&ty.unsigned(b))),
        _ if cond.is_float() => float::value(ty, a).partial_cmp(&float::value(ty, b)),
        _ => Some(ty.signed(a).cmp(&ty.signed(b))),
    };
    cond.holds(order)
}
