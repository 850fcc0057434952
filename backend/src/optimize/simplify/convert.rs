//! Rules for conversions and the other operations with one argument.

use super::Simplifier;
use tdcc_ir::{Op, Type, Value};

impl Simplifier<'_> {
    pub(super) fn unary_rules(&mut self, op: Op, ty: Type, a: Value) -> Option<Value> {
        use Op::*;
        let inner = self.function.args(a).first().copied();
        Some(match (op, self.op(a)) {
            (Trunc, _) => return self.truncate(ty, a),
            (IsConstant, Const(_)) => self.constant(ty, 1),
            (Zext | Sext, Zext) => self.make(Zext, ty, &[inner?]),
            (Sext, Sext) => self.make(Sext, ty, &[inner?]),
            (Sext, _) if self.is_nonnegative(a) => self.make(Zext, ty, &[a]),
            (Zext, Trunc) if self.ones(inner?) <= self.ty(a).unsigned(-1) => {
                self.resize(inner?, ty, Zext)
            }
            (Bitcast, Bitcast) if self.ty(inner?) == ty => inner?,
            (Bitcast, Bitcast) => self.make(Bitcast, ty, &[inner?]),
            (FNeg, FNeg) | (Bswap, Bswap) => inner?,
            (Abs, _) if self.is_nonnegative(a) => a,
            (UIntToFp, _) if self.is_nonnegative(a) => self.make(SIntToFp, ty, &[a]),
            _ => return None,
        })
    }

    fn truncate(&mut self, ty: Type, a: Value) -> Option<Value> {
        use Op::*;
        if let Some(simpler) = self.demand(a, ty.unsigned(-1)) {
            return Some(self.make(Trunc, ty, &[simpler]));
        }
        match self.op(a) {
            op @ (Zext | Sext | Trunc) => Some(self.resize(self.as_unary(op, a)?, ty, op)),
            // C widens narrow operands, only to cut the result down again.
            op @ (Add | Sub | Mul | And | Or | Xor) if self.has_one_use(a) => {
                let (x, y) = self.as_binary(op, a)?;
                let is_widened =
                    |value| self.as_extension(value).is_some_and(|(_, v)| self.ty(v) == ty);
                if !is_widened(x) && !is_widened(y) || op == Mul && ty < Type::I32 {
                    return None;
                }
                let [x, y] = [x, y].map(|value| self.make(Trunc, ty, &[value]));
                Some(self.binary(op, x, y))
            }
            op @ (SMin | SMax | UMin | UMax) => {
                let (x, y) = self.as_binary(op, a)?;
                let (extension, x, y) =
                    self.narrow_pair(x, y).filter(|pair| self.ty(pair.1) == ty)?;
                let op = match (extension, op) {
                    (Zext, SMin) => UMin,
                    (Zext, SMax) => UMax,
                    _ => op,
                };
                Some(self.binary(op, x, y))
            }
            _ => None,
        }
    }

    /// Two narrower values that one kind of extension turns into `a` and `b`.
    pub(super) fn narrow_pair(&mut self, a: Value, b: Value) -> Option<(Op, Value, Value)> {
        let (extension, x) = self.as_extension(a)?;
        let narrow = self.ty(x);
        let y = match self.as_const(b) {
            Some(bits) if extension == Op::Zext && bits == narrow.unsigned(bits) as i64 => {
                self.constant(narrow, bits)
            }
            Some(bits) if extension == Op::Sext && bits == narrow.signed(bits) => {
                self.constant(narrow, bits)
            }
            _ => self.as_unary(extension, b).filter(|&y| self.ty(y) == narrow)?,
        };
        Some((extension, x, y))
    }
}
