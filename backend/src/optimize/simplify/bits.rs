//! Rules for logic, shifts and rotations.

use super::Simplifier;
use tdcc_ir::{Op, Type, Value, evaluate, shift_mask};

impl Simplifier<'_> {
    pub(super) fn logic_rules(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        if a == b {
            return Some(if op == Op::Xor { self.constant(ty, 0) } else { a });
        }
        if let Some(constant) = self.as_const(b) {
            return self.logic_with_constant(op, ty, a, constant);
        }
        if let (Some(x), Some(y)) = (self.as_unary(Op::Zext, a), self.as_unary(Op::Zext, b))
            && self.is_boolean(x)
            && self.is_boolean(y)
            && self.ty(x) == self.ty(y)
        {
            let narrow = self.binary(op, x, y);
            return Some(self.make(Op::Zext, ty, &[narrow]));
        }
        match op {
            Op::And => None,
            Op::Or if let Some(load) = self.joined_loads(ty, a, b) => Some(load),
            _ => self.rotation(op, ty, a, b).or_else(|| self.rotation(op, ty, b, a)),
        }
    }

    fn logic_with_constant(&mut self, op: Op, ty: Type, a: Value, constant: i64) -> Option<Value> {
        let (ones, mask) = (self.ones(a), ty.unsigned(constant));
        if let Some((x, inner)) = self.as_binary_const(op, a) {
            let both = evaluate(op, ty, &[(ty, inner), (ty, constant)])?;
            return Some(self.binary_const(op, x, both));
        }
        Some(match (op, self.op(a)) {
            (Op::And, _) if ones & !mask == 0 => a,
            (Op::Or | Op::Xor, _) if constant == 0 => a,
            (Op::Or, _) if ones & !mask == 0 => self.constant(ty, constant),
            (Op::Xor, Op::Compare(cond)) if constant == 1 => {
                let (x, y) = self.as_binary(Op::Compare(cond), a)?;
                self.compare(cond.inverse(), x, y)
            }
            (Op::Xor, Op::Zext) if constant == 1 && ones == 1 => {
                let flipped = self.binary_const(Op::Xor, self.as_unary(Op::Zext, a)?, 1);
                self.make(Op::Zext, ty, &[flipped])
            }
            (Op::And, Op::Sext) => {
                let x = self.as_unary(Op::Sext, a).filter(|&x| mask <= self.ty(x).unsigned(-1))?;
                let wide = self.make(Op::Zext, ty, &[x]);
                self.binary_const(Op::And, wide, constant)
            }
            (Op::And, _) => self.binary_const(Op::And, self.demand(a, mask)?, constant),
            _ => return None,
        })
    }

    /// `x << n | x >> (width - n)`.
    pub(super) fn rotation(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        let ((x, up), (y, down)) = (self.as_binary(Op::Shl, a)?, self.as_binary(Op::Srl, b)?);
        let width = i64::from(ty.bits());
        if x != y {
            return None;
        }
        if let (Some(left), Some(right)) = (self.as_const(up), self.as_const(down)) {
            let is_whole = (1..width).contains(&left) && right == width - left;
            return is_whole.then(|| self.binary(Op::Rotl, x, up));
        }
        // A count of 0 gives `x op x`, and narrow shifts do not wrap at their width.
        if op != Op::Or || ty < Type::I32 {
            return None;
        }
        let bare = |count| self.as_extension(count).map_or(count, |(_, narrow)| narrow);
        let complements = |count, other| {
            self.as_binary(Op::Sub, bare(count)).is_some_and(|(whole, part)| {
                bare(part) == bare(other) && self.as_const(whole).is_some_and(|n| n % width == 0)
            })
        };
        if complements(down, up) {
            Some(self.binary(Op::Rotl, x, up))
        } else {
            complements(up, down).then(|| self.binary(Op::Rotr, x, down))
        }
    }

    pub(super) fn shift_rules(&mut self, op: Op, ty: Type, a: Value, b: Value) -> Option<Value> {
        let is_rotation = matches!(op, Op::Rotl | Op::Rotr);
        let mask = if is_rotation { i64::from(ty.bits()) - 1 } else { shift_mask(ty) };
        if op == Op::Sra && self.is_nonnegative(a) {
            return Some(self.binary(Op::Srl, a, b));
        }
        let Some(count) = self.as_const(b) else {
            let narrow = self.as_extension(b).map_or(b, |(_, narrow)| narrow);
            let count = self.resize(self.demand(narrow, mask as u64)?, ty, Op::Zext);
            return Some(self.binary(op, a, count));
        };
        match op {
            _ if count & mask != count => Some(self.binary_const(op, a, count & mask)),
            _ if count == 0 => Some(a),
            Op::Rotl => None,
            Op::Rotr => Some(self.binary_const(Op::Rotl, a, -count & mask)),
            _ => self.shift_by_constant(op, ty, a, count),
        }
    }

    fn shift_by_constant(&mut self, op: Op, ty: Type, a: Value, count: i64) -> Option<Value> {
        let (width, all) = (i64::from(ty.bits()), ty.unsigned(-1));
        let inner = match self.op(a) {
            shift @ (Op::Shl | Op::Srl | Op::Sra) => self.as_binary_const(shift, a),
            _ => None,
        };
        let inner = inner.filter(|inner| (1..width).contains(&inner.1));
        Some(match (op, self.op(a), inner) {
            (Op::Sra, ..) if count >= width => self.binary_const(op, a, width - 1),
            _ if count >= width => self.constant(ty, 0),
            (Op::Sra, Op::Sra, Some((x, first))) => {
                self.binary_const(op, x, (first + count).min(width - 1))
            }
            (_, same, Some((x, first))) if same == op && first + count < width => {
                self.binary_const(op, x, first + count)
            }
            (Op::Srl, Op::Shl, Some((x, first))) if first == count => {
                self.binary_const(Op::And, x, (all >> count) as i64)
            }
            (Op::Shl, Op::Srl | Op::Sra, Some((x, first))) if first == count => {
                self.binary_const(Op::And, x, -1 << count)
            }
            (Op::Sra, Op::Shl, Some((x, first))) if first == count => {
                let narrow = self.make(Op::Trunc, Type::int((width - count) as u32)?, &[x]);
                self.make(Op::Sext, ty, &[narrow])
            }
            (Op::Shl, ..) => match self.demand(a, all >> count) {
                Some(simpler) => self.binary_const(op, simpler, count),
                None => self.scale_offset(a, 1 << count)?,
            },
            _ => self.binary_const(op, self.demand(a, all >> count << count)?, count),
        })
    }
}
