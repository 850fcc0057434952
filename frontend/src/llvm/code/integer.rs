//! Integers of any width. The bits of the last part that lie beyond the width are always zero.

use tdcc_ir::{Cond, Op, Value};

use super::{Operand, Parts, Reader, limbs};
use crate::llvm::Result;
use crate::llvm::types::{Ty, container};
use crate::lower::wide::Wide;

/// The widest multiplication. Its code grows with the square of the width.
const MAX_PRODUCT_BITS: u32 = 1024;

/// How many bits of the last part lie beyond the width.
#[inline]
pub fn spare_bits(bits: u32) -> u32 {
    bits.next_multiple_of(container(bits).bits()) - bits
}

pub fn to_wide(parts: &[Value]) -> Wide {
    Wide { low: parts[0], high: parts[1] }
}

pub fn from_wide(wide: Wide) -> Parts {
    Parts::from_slice(&[wide.low, wide.high])
}

impl Reader<'_> {
    /// The integer in the low `bits` bits of `parts`.
    #[inline]
    pub(super) fn wrap(&mut self, bits: u32, mut parts: Parts) -> Operand {
        let spare = spare_bits(bits);
        if let (1.., Some(last)) = (spare, parts.last_mut()) {
            let ty = container(bits);
            let mask = (ty.unsigned(-1) >> spare) as i64;
            *last = match self.b.function.as_const(*last) {
                Some(number) => self.b.constant(ty, number & mask),
                None => self.b.binary_const(Op::And, *last, mask),
            };
        }
        Operand { ty: Ty::Int(bits), parts }
    }

    /// The parts of an integer or pointer, with the sign in the spare bits if `signed`.
    #[inline]
    pub(super) fn widen(&mut self, value: &Operand, signed: bool) -> Parts {
        let (mut parts, bits) = (Parts::from_slice(&value.parts), value.ty.bits());
        let spare = spare_bits(bits);
        if let (true, 1.., Some(last)) = (signed, spare, parts.last_mut()) {
            let ty = container(bits);
            *last = match self.b.function.as_const(*last) {
                Some(number) => self.b.constant(ty, ty.signed(number << spare) >> spare),
                None => {
                    let raised = self.b.binary_const(Op::Shl, *last, spare.into());
                    self.b.binary_const(Op::Sra, raised, spare.into())
                }
            };
        }
        parts
    }

    /// Extends or truncates an integer or pointer.
    pub(super) fn int_resize(&mut self, value: &Operand, bits: u32, signed: bool) -> Operand {
        let (from, ty) = (value.ty.bits(), container(bits));
        let signed = signed && bits > from;
        let mut parts = if signed && from == 1 && self.b.function.as_const(value.value()).is_none()
        {
            let (zero, bit) = (self.b.constant(ty, 0), self.b.resize(value.value(), ty, false));
            Parts::from_slice(&[self.b.binary(Op::Sub, zero, bit)])
        } else {
            self.widen(value, signed)
        };
        parts[0] = self.b.resize(parts[0], ty, signed);
        let count = bits.div_ceil(64) as usize;
        parts.truncate(count);
        if parts.len() < count {
            let fill = Wide::extend(&mut self.b, parts[parts.len() - 1], signed).high;
            parts.resize(count, fill);
        }
        if signed || bits < from {
            self.wrap(bits, parts)
        } else {
            Operand { ty: Ty::Int(bits), parts }
        }
    }

    /// Arithmetic, logic, a shift, a minimum or a maximum.
    #[inline]
    pub(super) fn int_binary(
        &mut self,
        op: Op,
        left: &Operand,
        right: &Operand,
    ) -> Result<Operand> {
        if left.ty.native().is_some() {
            return Ok(Operand::new(left.ty, self.b.binary(op, left.value(), right.value())));
        }
        use Op::*;
        let (bits, signed) = (left.ty.bits(), matches!(op, SDiv | SRem | Sra | SMin | SMax));
        let (x, y) = (self.widen(left, signed), self.widen(right, signed && op != Sra));
        let parts = match (x.len(), op) {
            (1, _) => Parts::from_slice(&[self.b.binary(op, x[0], y[0])]),
            (2, _) => {
                from_wide(to_wide(&x).binary(&mut self.b, &mut self.imports, op, to_wide(&y)))
            }
            (_, And | Or | Xor) => x.iter().zip(y).map(|(&x, y)| self.b.binary(op, x, y)).collect(),
            (_, Add | Sub) => limbs::add_or_subtract(&mut self.b, op, &x, &y),
            (_, Shl | Srl | Sra) => limbs::shift(&mut self.b, op, &x, y[0]),
            (_, Mul) if bits <= MAX_PRODUCT_BITS => limbs::multiply(&mut self.b, &x, &y),
            (_, SMin | SMax | UMin | UMax) => {
                let is_less =
                    self.int_compare(if signed { Cond::Lt } else { Cond::ULt }, left, right);
                let (yes, no) =
                    if matches!(op, SMin | UMin) { (left, right) } else { (right, left) };
                return Ok(self.choose(is_less, yes, no));
            }
            _ => return self.unsupported(&format!("`{}`", op.name()), left.ty),
        };
        let may_spill = signed || matches!(op, Add | Sub | Mul | Shl);
        Ok(if may_spill { self.wrap(bits, parts) } else { Operand { ty: left.ty, parts } })
    }

    /// The same, with a constant on the right.
    pub(super) fn int_binary_const(
        &mut self,
        op: Op,
        left: &Operand,
        right: i64,
    ) -> Result<Operand> {
        let right = self.int_constant(left.ty.bits(), right);
        self.int_binary(op, left, &right)
    }

    /// Compares integers or pointers.
    #[inline]
    pub(super) fn int_compare(&mut self, cond: Cond, left: &Operand, right: &Operand) -> Value {
        if left.ty.native().is_some() {
            return self.b.compare(cond, left.value(), right.value());
        }
        let signed = cond.is_signed();
        let (x, y) = (self.widen(left, signed), self.widen(right, signed));
        limbs::compare(&mut self.b, cond, &x, &y)
    }
}
