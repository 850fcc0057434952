//! The intrinsics on integers, at any width.

use tdcc_ir::{Cond, Op, Value};

use super::integer::{from_wide, spare_bits, to_wide};
use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Shape, Ty};
use crate::lower::overflow::{checked, checked_wide};

/// The operation and the signedness in a name such as `sadd`.
fn arithmetic(name: &str) -> Option<(Op, bool)> {
    let (sign, op) = name.split_at_checked(1)?;
    let op = Op::from_name(op).filter(|op| matches!(op, Op::Add | Op::Sub | Op::Mul))?;
    matches!(sign, "s" | "u").then_some((op, sign == "s"))
}

impl Reader<'_> {
    /// The intrinsic whose name, split at its dots, starts with `name`, if `args` are scalars that
    /// suit it. Its caller checks the type of the result.
    pub(super) fn int_intrinsic(
        &mut self,
        name: &[&str],
        result: Ty,
        args: &[Operand],
    ) -> Result<Option<Operand>> {
        let is_uniform = args.iter().all(|arg| arg.ty == args[0].ty);
        Ok(Some(match (name, args) {
            (["abs" | "ctlz" | "cttz", ..], [x, _]) | (["ctpop" | "bswap", ..], [x]) => {
                self.int_unary(Op::from_name(name[0]).expect("it is our name too"), x)?
            }
            (["bitreverse", ..], [x]) => self.reverse_bits(x)?,
            _ if !is_uniform => return Ok(None),
            (["smin" | "smax" | "umin" | "umax", ..], [x, y]) => {
                self.int_binary(Op::from_name(name[0]).expect("it is our name too"), x, y)?
            }
            (["scmp" | "ucmp", ..], [x, y]) if result.is_int() => {
                let greater = if name[0] == "scmp" { Cond::Gt } else { Cond::UGt };
                let [above, below] =
                    [greater, greater.swapped()].map(|cond| self.int_compare(cond, x, y));
                let order = Operand::new(Ty::Int(8), self.b.binary(Op::Sub, above, below));
                self.int_resize(&order, result.bits(), true)
            }
            (["fshl" | "fshr", ..], [high, low, count]) => {
                self.funnel_shift(name[0] == "fshl", high, low, count)?
            }
            ([name, "with", "overflow", ..], [x, y])
                if let Some((op, signed)) = arithmetic(name) =>
            {
                let (mut value, overflow) = self.checked(op, signed, x, y)?;
                value.parts.push(overflow);
                Operand { ty: self.pair_type(x.ty, Ty::BOOL)?, ..value }
            }
            ([name, "sat", ..], [x, y])
                if let Some((op @ (Op::Add | Op::Sub), signed)) = arithmetic(name) =>
            {
                self.saturating(op, signed, x, y)?
            }
            _ => return Ok(None),
        }))
    }

    /// `{ first, second }`.
    pub(super) fn pair_type(&mut self, first: Ty, second: Ty) -> Result<Ty> {
        self.intern(Shape::Struct { fields: vec![first, second], packed: false, name: None })
    }

    fn int_unary(&mut self, op: Op, value: &Operand) -> Result<Operand> {
        let (bits, spare) = (value.ty.bits(), spare_bits(value.ty.bits()));
        let parts = self.widen(value, op == Op::Abs);
        let parts = match *parts {
            [only] if op == Op::Bswap && bits <= 8 => Parts::from_slice(&[only]),
            [only] => Parts::from_slice(&[self.b.unary(op, only)]),
            [_, _] => from_wide(to_wide(&parts).unary(&mut self.b, op)),
            _ => return self.unsupported(&format!("`{}`", op.name()), value.ty),
        };
        let mut whole = Operand { ty: Ty::Int(bits + spare), parts };
        if spare > 0 {
            whole = match op {
                Op::Ctlz => self.int_binary_const(Op::Sub, &whole, spare.into())?,
                Op::Cttz => self.int_binary_const(Op::UMin, &whole, bits.into())?,
                Op::Bswap => self.int_binary_const(Op::Srl, &whole, spare.into())?,
                _ => whole,
            };
        }
        Ok(self.wrap(bits, whole.parts))
    }

    fn reverse_bits(&mut self, value: &Operand) -> Result<Operand> {
        let (bits, spare) = (value.ty.bits(), spare_bits(value.ty.bits()));
        let whole = Operand { ty: Ty::Int(bits + spare), ..value.clone() };
        let mut whole = self.int_unary(Op::Bswap, &whole)?;
        for part in &mut whole.parts {
            for (distance, pattern) in [(4, 0x0F), (2, 0x33), (1, 0x55)] {
                let mask = i64::from_le_bytes([pattern; 8]);
                let low = self.b.binary_const(Op::And, *part, mask);
                let raised = self.b.binary_const(Op::Shl, low, distance);
                let high = self.b.binary_const(Op::Srl, *part, distance);
                let lowered = self.b.binary_const(Op::And, high, mask);
                *part = self.b.binary(Op::Or, raised, lowered);
            }
        }
        if spare > 0 {
            whole = self.int_binary_const(Op::Srl, &whole, spare.into())?;
        }
        Ok(Operand { ty: value.ty, ..whole })
    }

    fn funnel_shift(
        &mut self,
        is_left: bool,
        high: &Operand,
        low: &Operand,
        count: &Operand,
    ) -> Result<Operand> {
        if high.ty.native().is_some() && high.parts == low.parts {
            return self.int_binary(if is_left { Op::Rotl } else { Op::Rotr }, high, count);
        }
        let bits = i64::from(high.ty.bits());
        let (main, along, other, against) =
            if is_left { (high, Op::Shl, low, Op::Srl) } else { (low, Op::Srl, high, Op::Shl) };
        let known =
            self.b.function.as_const(count.value()).filter(|count| (1..bits).contains(count));
        let (kept, entering) = match known.filter(|_| count.parts.len() == 1) {
            Some(count) => (
                self.int_binary_const(along, main, count)?,
                self.int_binary_const(against, other, bits - count)?,
            ),
            None => {
                let count = match bits.count_ones() {
                    1 => self.int_binary_const(Op::And, count, bits - 1)?,
                    _ => self.int_binary_const(Op::URem, count, bits)?,
                };
                // Two steps, because a count of 0 must let no bit enter.
                let last = self.int_constant(high.ty.bits(), bits - 1);
                let rest = self.int_binary(Op::Sub, &last, &count)?;
                let other = self.int_binary_const(against, other, 1)?;
                (self.int_binary(along, main, &count)?, self.int_binary(against, &other, &rest)?)
            }
        };
        self.int_binary(Op::Or, &kept, &entering)
    }

    fn checked(
        &mut self,
        op: Op,
        signed: bool,
        left: &Operand,
        right: &Operand,
    ) -> Result<(Operand, Value)> {
        let (ty, bits) = (left.ty, left.ty.bits());
        if ty.native().is_some() {
            let (value, overflow) = checked(&mut self.b, op, signed, left.value(), right.value());
            return Ok((Operand::new(ty, value), overflow));
        }
        if bits == 128 {
            let (value, overflow) =
                checked_wide(&mut self.b, op, signed, to_wide(&left.parts), to_wide(&right.parts));
            return Ok((Operand { ty, parts: from_wide(value) }, overflow));
        }
        let exact_bits = if op == Op::Mul { 2 * bits } else { bits + 1 }.next_multiple_of(64);
        let [left, right] = [left, right].map(|value| self.int_resize(value, exact_bits, signed));
        let exact = self.int_binary(op, &left, &right)?;
        let value = self.int_resize(&exact, bits, signed);
        let kept = self.int_resize(&value, exact_bits, signed);
        Ok((value, self.int_compare(Cond::Ne, &exact, &kept)))
    }

    fn saturating(
        &mut self,
        op: Op,
        signed: bool,
        left: &Operand,
        right: &Operand,
    ) -> Result<Operand> {
        if left.ty.native().is_some() {
            let op = match (op, signed) {
                (Op::Add, true) => Op::SAddSat,
                (Op::Add, false) => Op::UAddSat,
                (_, true) => Op::SSubSat,
                (_, false) => Op::USubSat,
            };
            return self.int_binary(op, left, right);
        }
        let (bits, (value, overflow)) = (left.ty.bits(), self.checked(op, signed, left, right)?);
        let mut limit = self.int_constant(bits, if signed || op == Op::Add { -1 } else { 0 });
        if signed {
            // An overflow has the sign of the left operand.
            let greatest = self.int_binary_const(Op::Srl, &limit, 1)?;
            let sign = self.int_binary_const(Op::Sra, left, i64::from(bits) - 1)?;
            limit = self.int_binary(Op::Xor, &greatest, &sign)?;
        }
        Ok(self.choose(overflow, &limit, &value))
    }
}
