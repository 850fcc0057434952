//! What may run, or be left out, without the program being able to tell.

use tdcc_ir::{Effects, Op, Type, evaluate};

/// Whether `op` may run where the program would not run it.
pub fn may_speculate(op: Op) -> bool {
    match op {
        // Comparing a signalling NaN raises an exception.
        Op::Compare(cond) => !cond.is_float(),
        // It may hold a division, or an instruction that the program has just found to exist.
        Op::Asm(_) => false,
        _ => op.effects() == Effects::PURE,
    }
}

/// Whether the program may stop or be watched at `op`, so that no fault may move above it.
pub fn is_observable(op: Op) -> bool {
    op.effects().contains(Effects::VOLATILE)
}

/// The result of an operation on constants, unless computing it would trap, divide by zero or overflow.
pub fn fold(op: Op, ty: Type, args: &[(Type, i64)]) -> Option<i64> {
    let is_infinite = |&(ty, bits): &(Type, i64)| match ty {
        Type::F32 => f32::from_bits(bits as u32).is_infinite(),
        Type::F64 => f64::from_bits(bits as u64).is_infinite(),
        _ => false,
    };
    let bits = evaluate(op, ty, args)?;
    let raises = op.effects().contains(Effects::RAISES)
        && is_infinite(&(ty, bits))
        && !args.iter().any(is_infinite);
    (!raises).then_some(bits)
}
