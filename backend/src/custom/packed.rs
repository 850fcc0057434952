//! Operations on all lanes at once: those that the machine has, and those that follow from them.

use crate::Machine;
use tdcc_ir::{Builder, Cond, Op, Type, Value};

pub fn whole(ty: Type) -> Type {
    Type::int(ty.bits()).expect("a meaning's values fit a register")
}

/// The position of each lane's lowest bit.
pub fn lane_offsets(ty: Type) -> impl Iterator<Item = i64> {
    (0..ty.bits().into()).step_by(ty.lane().bits() as usize)
}

pub fn splat(ty: Type, number: i64) -> i64 {
    lane_offsets(ty).fold(0, |bits, offset| bits | (ty.lane().unsigned(number) << offset) as i64)
}

/// Whether [`Packed::apply`] can do an operation. The others are done one lane at a time.
pub fn can_apply(machine: &Machine, op: Op, ty: Type) -> bool {
    use Op::*;
    let basics = [Sub, And, Xor, Compare(Cond::Eq), Compare(Cond::Gt), Compare(Cond::Lt)];
    machine.has_pattern(op, ty)
        || matches!(op, Compare(_) | Select | SMin | SMax | UMin | UMax | Abs)
            && basics.into_iter().all(|op| machine.has_pattern(op, ty))
}

/// Whether [`shift`] can do an operation.
pub fn can_shift(machine: &Machine, op: Op, ty: Type) -> bool {
    let needed =
        if matches!(op, Op::Rotl | Op::Rotr) { &[Op::Shl, Op::Srl, Op::Or][..] } else { &[op] };
    needed.iter().all(|&op| machine.has_pattern(op, ty))
}

/// Shifts or rotates every lane by one scalar count, modulo the lanes' width.
pub fn shift(builder: &mut Builder, op: Op, vector: Value, count: Value) -> Value {
    let ty = builder.ty(vector);
    let mask = i64::from(ty.lane().bits() - 1);
    let mut by = |op: Op, sign: i64| {
        let count = match builder.function.as_const(count) {
            Some(known) => builder.constant(ty, known.wrapping_mul(sign) & mask),
            None => {
                let count = builder.resize(count, whole(ty), false);
                let count =
                    if sign < 0 { builder.binary_const(Op::Mul, count, sign) } else { count };
                let count = builder.binary_const(Op::And, count, mask);
                builder.push(Op::Bitcast, ty, &[count])
            }
        };
        builder.binary(op, vector, count)
    };
    let (left, right) = match op {
        Op::Rotl => (by(Op::Shl, 1), by(Op::Srl, -1)),
        Op::Rotr => (by(Op::Shl, -1), by(Op::Srl, 1)),
        _ => return by(op, 1),
    };
    builder.binary(Op::Or, left, right)
}

/// Builds operations on vectors of one type.
pub struct Packed<'a> {
    pub builder: &'a mut Builder,
    pub machine: &'a Machine,
    pub ty: Type,
}

impl Packed<'_> {
    /// A constant with `number` in every lane.
    pub fn splat(&mut self, number: i64) -> Value {
        self.builder.constant(self.ty, splat(self.ty, number))
    }

    fn flip(&mut self, vector: Value, bits: i64) -> Value {
        let bits = self.splat(bits);
        self.apply(Op::Xor, &[vector, bits])
    }

    /// A selection takes a mask, as a comparison gives it.
    pub fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        use {Cond::*, Op::*};
        match (op, args) {
            (Select, &[mask, yes, no]) => {
                let difference = self.apply(Xor, &[yes, no]);
                let chosen = self.apply(And, &[difference, mask]);
                self.apply(Xor, &[chosen, no])
            }
            _ if self.machine.has_pattern(op, self.ty) => self.builder.push(op, self.ty, args),
            (Compare(ULt), &[a, b]) => self.apply(Compare(UGt), &[b, a]),
            (Compare(UGt), &[a, b]) => {
                let signed = [a, b].map(|it| self.flip(it, 1 << (self.ty.lane().bits() - 1)));
                self.apply(Compare(Gt), &signed)
            }
            (Compare(cond), _) => {
                let opposite = self.apply(Compare(cond.inverse()), args);
                self.flip(opposite, -1)
            }
            (SMin | SMax | UMin | UMax, &[a, b]) => {
                let greater =
                    self.apply(Compare(if matches!(op, SMin | SMax) { Gt } else { UGt }), args);
                let (yes, no) = if matches!(op, SMax | UMax) { (a, b) } else { (b, a) };
                self.apply(Select, &[greater, yes, no])
            }
            (Abs, &[a]) => {
                let zero = self.splat(0);
                let negative = self.apply(Compare(Lt), &[a, zero]);
                let flipped = self.apply(Xor, &[a, negative]);
                self.apply(Sub, &[flipped, negative])
            }
            _ => unreachable!("`can_apply` was asked first"),
        }
    }
}
