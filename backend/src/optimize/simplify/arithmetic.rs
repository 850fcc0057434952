//! Rules for sums, products and floats.
//!
//! A constant term moves to the outside of a 64-bit sum, where an address mode can take it.

use super::{Simplifier, Stage};
use tdcc_ir::{Op, Type, Value};

impl Simplifier<'_> {
    pub(super) fn binary_rules(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        use Op::*;
        match (op, self.as_const(b)) {
            (Add, Some(constant)) => self.add_constant(a, constant),
            (Add, None) => self
                .add(ty, a, b)
                .or_else(|| self.add(ty, b, a))
                .or_else(|| self.joined_loads(ty, a, b)),
            (Sub, Some(constant)) => Some(self.binary_const(Add, a, constant.wrapping_neg())),
            (Sub, None) => self.subtract(ty, a, b),
            (Mul, Some(constant)) => self.multiply(ty, a, constant),
            (UDiv | SDiv | URem | SRem, _) => self.division_rules(op, ty, a, b),
            (And | Or | Xor, _) => self.logic_rules(op, ty, a, b),
            (Shl | Srl | Sra | Rotl | Rotr, _) => self.shift_rules(op, ty, a, b),
            (SMin | SMax | UMin | UMax, _) => (a == b).then_some(a),
            _ => None,
        }
    }

    fn add_constant(&mut self, a: Value, constant: i64) -> Option<Value> {
        // Code may assume that a symbol plus its offset is still within reach of the program.
        const MAX_OFFSET: i64 = 1 << 24;
        let moved = |offset: i32| {
            let sum = constant.checked_add(offset.into())?;
            (-MAX_OFFSET..MAX_OFFSET).contains(&sum).then_some(sum as i32)
        };
        Some(match self.op(a) {
            _ if constant == 0 => a,
            Op::Global(symbol, offset) => {
                self.intern(Op::Global(symbol, moved(offset)?), Type::I64)
            }
            Op::Slot(slot, offset) => self.intern(Op::Slot(slot, moved(offset)?), Type::I64),
            Op::Add => {
                let (x, inner) = self.as_binary_const(Op::Add, a)?;
                self.binary_const(Op::Add, x, inner.wrapping_add(constant))
            }
            Op::Sub => {
                let (first, x) = self.as_binary(Op::Sub, a)?;
                let first = self.constant(self.ty(a), self.as_const(first)?.wrapping_add(constant));
                self.binary(Op::Sub, first, x)
            }
            _ => return None,
        })
    }

    /// The parts of `value`, if it is a sum whose constant should move outwards.
    pub(super) fn as_offset(&self, value: Value) -> Option<(Value, i64)> {
        let parts = self.as_binary_const(Op::Add, value)?;
        (self.ty(value) == Type::I64 && i32::try_from(parts.1).is_ok()).then_some(parts)
    }

    fn add(&mut self, ty: Type, a: Value, b: Value) -> Option<Value> {
        if let Some(negated) = self.as_negation(b) {
            return Some(self.binary(Op::Sub, a, negated));
        }
        // `p + (end - p)` is based on `p`, as `restrict` sees it, and `end` is not.
        if let Some((x, y)) = self.as_binary(Op::Sub, a)
            && y == b
            && (ty != Type::I64 || self.function.restrict_params.is_empty())
        {
            return Some(x);
        }
        if let Some((x, offset)) = self.as_offset(a) {
            let sum = self.binary(Op::Add, x, b);
            return Some(self.binary_const(Op::Add, sum, offset));
        }
        self.rotation(Op::Add, ty, a, b)
    }

    fn subtract(&mut self, ty: Type, a: Value, b: Value) -> Option<Value> {
        if let Some(distance) = self.distance(a, b) {
            return Some(self.constant(ty, distance));
        }
        if let Some(negated) = self.as_negation(b) {
            return Some(self.binary(Op::Add, a, negated));
        }
        match self.as_binary(Op::Add, a) {
            Some((x, y)) if y == b => return Some(x),
            Some((x, y)) if x == b => return Some(y),
            _ => {}
        }
        if let Some((x, constant)) = self.as_binary_const(Op::Add, b)
            && (self.has_one_use(b) || self.as_const(a).is_some())
        {
            let difference = self.binary(Op::Sub, a, x);
            return Some(self.binary_const(Op::Add, difference, constant.wrapping_neg()));
        }
        let (x, offset) = self.as_offset(a).filter(|_| self.has_one_use(a))?;
        let difference = self.binary(Op::Sub, x, b);
        Some(self.binary_const(Op::Add, difference, offset))
    }

    /// `a - b`, if the two differ by a constant.
    pub(super) fn distance(&self, a: Value, b: Value) -> Option<i64> {
        let split = |value| self.as_binary_const(Op::Add, value).unwrap_or((value, 0));
        match (self.op(a), self.op(b), split(a), split(b)) {
            (Op::Global(x, i), Op::Global(y, j), ..) if x == y => Some(i64::from(i) - i64::from(j)),
            (Op::Slot(x, i), Op::Slot(y, j), ..) if x == y => Some(i64::from(i) - i64::from(j)),
            (.., (x, i), (y, j)) => (x == y).then(|| i.wrapping_sub(j)),
        }
    }

    fn multiply(&mut self, ty: Type, a: Value, factor: i64) -> Option<Value> {
        let odd = factor.unbounded_shr(factor.trailing_zeros());
        Some(match factor {
            0 => self.constant(ty, 0),
            -1 => self.negate(a),
            _ if ty.unsigned(factor).is_power_of_two() => {
                self.binary_const(Op::Shl, a, factor.trailing_zeros().into())
            }
            _ if let Some(sum) = self.scale_offset(a, factor) => sum,
            // The shift may then become an address's scale.
            _ if self.stage == Stage::Late
                && factor != odd
                && self.context.settings.machine.is_cheap_factor(odd) =>
            {
                let product = self.binary_const(Op::Mul, a, odd);
                self.binary_const(Op::Shl, product, factor.trailing_zeros().into())
            }
            _ if let Some((x, inner)) = self.as_binary_const(Op::Mul, a) => {
                self.binary_const(Op::Mul, x, inner.wrapping_mul(factor))
            }
            _ => return None,
        })
    }

    /// `(x + c) * factor` as `x * factor + c * factor`.
    pub(super) fn scale_offset(&mut self, sum: Value, factor: i64) -> Option<Value> {
        let (x, offset) = self.as_offset(sum).filter(|_| self.has_one_use(sum))?;
        let offset = i32::try_from(offset.checked_mul(factor)?).ok()?;
        let product = self.binary_const(Op::Mul, x, factor);
        Some(self.binary_const(Op::Add, product, offset.into()))
    }

    /// Only what gives the same bits for every input.
    pub(super) fn float_rules(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        let bits = self.as_const(b).filter(|_| op == Op::FDiv)?;
        let digits = if ty == Type::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
        let one = if ty == Type::F32 { 1f32.to_bits().into() } else { 1f64.to_bits() as i64 };
        let is_power_of_two = bits.trailing_zeros() >= digits - 1 && (1..2 * one).contains(&bits);
        let reciprocal = is_power_of_two.then(|| self.constant(ty, 2 * one - bits))?;
        Some(self.binary(Op::FMul, a, reciprocal))
    }
}
