//! The builtins that tell whether exact arithmetic fits the type of its result.

use tdcc_ir::{Cond, Op};

use super::{Call, Sema};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Pos, Tok},
    tree::{Builtin, ExprId, Form},
    types::Ty,
};

impl Sema<'_> {
    /// `add_overflow` and the like, their `_p` forms, and the typed ones such as `umull_overflow`.
    pub(super) fn overflow(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let only_tests = stem.ends_with("_p");
        let Some(stem) = stem.trim_end_matches("_p").strip_suffix("_overflow") else {
            return Ok(None);
        };
        let operations = [("add", Op::Add), ("sub", Op::Sub), ("mul", Op::Mul)];
        let split = |(word, op)| stem.split_once(word).map(|parts| (op, parts));
        let (op, fixed) = match operations.into_iter().find_map(split) {
            Some((op, ("", ""))) => (op, None),
            Some((op, (sign @ ("s" | "u"), length @ ("" | "l" | "ll")))) => {
                (op, Ty::int(if length.is_empty() { 4 } else { 8 }, sign == "s"))
            }
            _ => return Ok(None),
        };
        let ([left, right, out], at) = (call.exactly(name)?, call.at);
        let ty =
            if only_tests { Some(self.own_type(out)) } else { self.types.pointee(self.ty(out)) };
        let Some(ty) = ty.filter(|&ty| self.types.is_int(ty) && self.types.is_complete(ty)) else {
            return fail(self.at(out), format!("the result of `{name}` must be an integer"));
        };
        let mut operand = |value| {
            let value = self.integer(value, "an operand")?;
            let value = self.convert(value, fixed.unwrap_or(self.ty(value)));
            Ok::<_, Box<Fault>>(self.save(value))
        };
        let ((first, left), (second, right)) = (operand(left)?, operand(right)?);
        let result_ty = fixed.unwrap_or(self.types.underlying(ty));
        let (result, overflows) = self.checked(op, left, right, result_ty, at)?;
        let mut effects = self.then(first, second);
        if only_tests {
            let unused = self.discard(&[out], at);
            effects = self.then(effects, unused);
        } else {
            let target = self.object_at(out, ty, at);
            let store = self.assign(target, result, at)?;
            effects = self.then(effects, store);
        }
        Ok(Some(self.then(effects, overflows)))
    }

    /// Whether an operation on two values of one type overflows that type.
    fn wraps(&mut self, op: Op, left: ExprId, right: ExprId, at: Pos) -> ExprId {
        let (Some(a), Some(b), ty) = (self.as_int(left), self.as_int(right), self.ty(left)) else {
            return self.builtin(Builtin::Overflows(op), &[left, right], Ty::BOOL, at);
        };
        let exact = match (op, self.types.is_signed(ty)) {
            (Op::Add, true) => a.checked_add(b),
            (Op::Sub, true) => a.checked_sub(b),
            (_, true) => a.checked_mul(b),
            (Op::Add, false) => (a as u128).checked_add(b as u128).map(u128::cast_signed),
            (Op::Sub, false) => (a as u128).checked_sub(b as u128).map(u128::cast_signed),
            (_, false) => (a as u128).checked_mul(b as u128).map(u128::cast_signed),
        };
        self.int(exact.is_none_or(|it| self.wrap(it, ty) != it), Ty::BOOL, at)
    }

    /// The type of a value, which for a bit-field has its width and is not promoted.
    fn own_type(&mut self, value: ExprId) -> Ty {
        let read = match self.form(value) {
            Form::Convert(read) if self.ty(value) == Ty::INT => read,
            _ => value,
        };
        match self.form(read) {
            Form::Load(object) if let Form::BitField(_, bits) = self.form(object) => {
                self.types.bit_precise(bits.width, self.types.is_signed(self.ty(object)))
            }
            _ => self.ty(value),
        }
    }

    /// The result of exact arithmetic wrapped to `ty`, and whether that changed it.
    fn checked(
        &mut self,
        op: Op,
        left: ExprId,
        right: ExprId,
        ty: Ty,
        at: Pos,
    ) -> Result<(ExprId, ExprId)> {
        if self.types.precise_width(ty) == Some(128) && !self.types.is_signed(ty) {
            let (result, overflows) = self.checked(op, left, right, Ty::UINT128, at)?;
            return Ok((self.convert(result, ty), overflows));
        }
        let holds = |wide: Ty, value: ExprId| {
            let (narrow, types) = (self.ty(value), &self.types);
            match (self.as_int(value), types.is_signed(narrow), types.is_signed(wide)) {
                (Some(number), ..) if types.size(narrow) < 16 => {
                    self.wrap(number, wide) == number && (number >= 0 || types.is_signed(wide))
                }
                (_, true, false) => false,
                (_, false, true) => types.width(narrow) < types.width(wide),
                _ => types.width(narrow) <= types.width(wide),
            }
        };
        let holds_both = |ty| holds(ty, left) && holds(ty, right);
        let is_narrow = self.types.size(self.ty(left)).max(self.types.size(self.ty(right))) < 16;
        let work = match ty {
            _ if holds_both(ty) && ty != Ty::BOOL && self.types.precise_width(ty).is_none() => ty,
            _ if holds_both(Ty::INT) && ty <= Ty::UINT => Ty::LONG,
            _ if holds_both(Ty::INT128) && (is_narrow || ty != Ty::UINT128) => Ty::INT128,
            _ if holds_both(Ty::UINT128) && !self.types.is_signed(ty) => Ty::UINT128,
            _ => return self.checked_by_magnitude(op, left, right, ty, at),
        };
        let (left, right) = (self.convert(left, work), self.convert(right, work));
        let exact = self.arithmetic(op, left, right, work, at);
        let result = self.convert(exact, ty);
        let wraps = self.wraps(op, left, right, at);
        if work == ty {
            return Ok((result, wraps));
        }
        let (cond, limit) = match ty {
            Ty::UINT128 => (Cond::Lt, self.int(0, work, at)),
            _ => (Cond::Ne, self.convert(result, work)),
        };
        let differs = self.arithmetic(Op::Compare(cond), exact, limit, Ty::INT, at);
        // A product of narrow numbers that wraps in 128 bits is still outside every narrow type.
        let overflows = if is_narrow && self.types.size(ty) < 16 {
            differs
        } else {
            self.binary(Tok::Pipe, differs, wraps, at)?
        };
        Ok((result, self.convert(overflows, Ty::BOOL)))
    }

    /// The same for 128-bit operands whose values no one type holds, by signs and magnitudes.
    fn checked_by_magnitude(
        &mut self,
        op: Op,
        left: ExprId,
        right: ExprId,
        ty: Ty,
        at: Pos,
    ) -> Result<(ExprId, ExprId)> {
        let mut split = |value| {
            let (zero, bits) = (self.zero(self.ty(value), at), self.convert(value, Ty::UINT128));
            let (is_negative, negated) =
                (self.binary(Tok::Less, value, zero, at)?, self.prefix(Tok::Minus, bits, at)?);
            Ok::<_, Box<Fault>>((
                bits,
                is_negative,
                self.conditional(is_negative, negated, bits, at)?,
            ))
        };
        let ((left, left_sign, a), (right, mut right_sign, b)) = (split(left)?, split(right)?);
        if op == Op::Sub {
            right_sign = self.prefix(Tok::Bang, right_sign, at)?;
        }
        let signs_differ = self.binary(Tok::Caret, left_sign, right_sign, at)?;
        let highest =
            (u128::MAX >> (128 - self.types.width(ty))) >> u32::from(self.types.is_signed(ty));
        let highest = if ty == Ty::BOOL { 1 } else { highest };
        let lowest = if self.types.is_signed(ty) { highest + 1 } else { 0 };
        let [highest, lowest] = [highest, lowest].map(|it| self.int(it as i128, Ty::UINT128, at));
        let exceeds = |sema: &mut Self, op, a, b, is_negative| {
            let (magnitude, limit) = (
                sema.arithmetic(op, a, b, Ty::UINT128, at),
                sema.conditional(is_negative, lowest, highest, at)?,
            );
            let is_large = sema.binary(Tok::Greater, magnitude, limit, at)?;
            let wraps = sema.wraps(op, a, b, at);
            sema.binary(Tok::Pipe, is_large, wraps, at)
        };
        let overflows = if op == Op::Mul {
            exceeds(self, op, a, b, signs_differ)?
        } else {
            let (falls, rises) = (
                exceeds(self, Op::Sub, a, b, left_sign)?,
                exceeds(self, Op::Sub, b, a, right_sign)?,
            );
            let left_wins = self.binary(Tok::Greater, a, b, at)?;
            let (apart, together) = (
                self.conditional(left_wins, falls, rises, at)?,
                exceeds(self, Op::Add, a, b, left_sign)?,
            );
            self.conditional(signs_differ, apart, together, at)?
        };
        let result = self.arithmetic(op, left, right, Ty::UINT128, at);
        Ok((self.convert(result, ty), self.convert(overflows, Ty::BOOL)))
    }
}
