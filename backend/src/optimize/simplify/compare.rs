//! Rules for comparisons and selects.

use super::Simplifier;
use crate::optimize::analysis::{Operand, Test, with_signedness};
use tdcc_ir::{Cond, Linkage, Op, Type, Value};

fn unsigned(cond: Cond) -> Cond {
    with_signedness(cond, false)
}

impl Simplifier<'_> {
    pub(super) fn compare(&mut self, cond: Cond, a: Value, b: Value) -> Value {
        self.make(Op::Compare(cond), Type::I8, &[a, b])
    }

    fn compare_const(&mut self, cond: Cond, a: Value, bits: i64) -> Value {
        let b = self.constant(self.ty(a), bits);
        self.compare(cond, a, b)
    }

    /// Whether `question` holds here, if that is known.
    pub(super) fn decide(&self, question: Test) -> Option<bool> {
        let (left, ty) = (question.left, self.ty(question.left));
        let (cond, right) = match self.op(left) {
            _ if !ty.is_int() => return self.conditions.answer(self.function, question),
            _ if question.right == Operand::Value(left) => (Cond::Eq, question.right),
            Op::Const(bits) => (Cond::Eq, Operand::Const(bits)),
            Op::Slot(..) => (Cond::Ne, Operand::Const(0)),
            Op::Global(symbol, 0)
                if self.context.module.symbols[symbol].linkage != Linkage::Weak =>
            {
                (Cond::Ne, Operand::Const(0))
            }
            _ => (Cond::ULe, Operand::Const(ty.signed(self.ones(left) as i64))),
        };
        let settled = Test { cond, left, right }.settles(question, ty);
        settled.or_else(|| self.conditions.answer(self.function, question))
    }

    pub(super) fn compare_rules(&mut self, cond: Cond, a: Value, b: Value) -> Option<Value> {
        use Cond::*;
        if let Some(holds) =
            self.decide(Test { cond, left: a, right: Operand::of(self.function, b) })
        {
            return Some(self.constant(Type::I8, holds.into()));
        }
        if cond.is_float() {
            return None;
        }
        if let Some((extension, x, y)) = self.narrow_pair(a, b) {
            return Some(self.compare(
                if extension == Op::Zext { unsigned(cond) } else { cond },
                x,
                y,
            ));
        }
        match (cond, self.as_const(b)) {
            (Eq | Ne, Some(bits)) => self.equality_with_constant(cond, a, bits),
            (Eq | Ne, None) => {
                let is_equal = self.ty(a).signed(self.distance(a, b)?) == 0;
                Some(self.constant(Type::I8, (is_equal == (cond == Eq)).into()))
            }
            (UGt, Some(0)) | (UGe, Some(1)) => Some(self.compare_const(Ne, a, 0)),
            (ULe, Some(0)) | (ULt, Some(1)) => Some(self.compare_const(Eq, a, 0)),
            (Gt, Some(-1)) => Some(self.compare_const(Ge, a, 0)),
            (Le, Some(-1)) => Some(self.compare_const(Lt, a, 0)),
            (Lt, Some(1)) => Some(self.compare_const(Le, a, 0)),
            (Ge, Some(1)) => Some(self.compare_const(Gt, a, 0)),
            _ => None,
        }
    }

    fn equality_with_constant(&mut self, cond: Cond, a: Value, bits: i64) -> Option<Value> {
        let (ones, wanted) = (self.ones(a), self.ty(a).unsigned(bits));
        if wanted & !ones != 0 {
            return Some(self.constant(Type::I8, (cond == Cond::Ne).into()));
        }
        if wanted == ones && ones.is_power_of_two() {
            return Some(self.compare_const(cond.inverse(), a, 0));
        }
        if bits == 0 {
            let tested = self.condition(a);
            return match self.op(tested) {
                Op::Compare(_) if cond == Cond::Ne => Some(tested),
                Op::Compare(_) => Some(self.binary_const(Op::Xor, tested, 1)),
                _ if cond == Cond::Ne && self.is_boolean(tested) => {
                    Some(self.resize(tested, Type::I8, Op::Zext))
                }
                _ => (tested != a).then(|| self.compare_const(cond, tested, 0)),
            };
        }
        if let Some(narrow) = self.narrow_mask(a) {
            return Some(self.compare_const(cond, narrow, bits));
        }
        let (x, offset) = self.as_binary_const(Op::Add, a).filter(|_| self.has_one_use(a))?;
        Some(self.compare_const(cond, x, bits.wrapping_sub(offset)))
    }

    /// `x & mask` in `x`'s own width, where `value` is that in a greater one.
    fn narrow_mask(&mut self, value: Value) -> Option<Value> {
        let (wide, mask) =
            self.as_binary_const(Op::And, value).filter(|_| self.has_one_use(value))?;
        Some(self.binary_const(Op::And, self.as_unary(Op::Zext, wide)?, mask))
    }

    /// The simplest value that is zero exactly when `value` is.
    pub(super) fn condition(&mut self, mut value: Value) -> Value {
        for _ in 0..super::MAX_RULE_DEPTH {
            match self.simpler_condition(value) {
                Some(simpler) => value = simpler,
                None => break,
            }
        }
        value
    }

    fn simpler_condition(&mut self, value: Value) -> Option<Value> {
        match (self.op(value), self.function.args(value)) {
            (Op::Zext | Op::Sext, &[narrow]) => Some(narrow),
            (Op::Compare(Cond::Ne), &[x, zero]) if self.as_const(zero) == Some(0) => Some(x),
            (Op::Sub | Op::Xor, &[x, y]) if self.has_one_use(value) => {
                Some(self.compare(Cond::Ne, x, y))
            }
            (Op::Select, &[condition, yes, no]) => {
                match (self.as_const(yes)?, self.as_const(no)?) {
                    (0, 0) => None,
                    (_, 0) => Some(condition),
                    (0, _) => Some(self.compare_const(Cond::Eq, condition, 0)),
                    _ => Some(yes),
                }
            }
            (Op::SRem, &[x, divisor]) => {
                let size = self.as_const(divisor)?.unsigned_abs();
                size.is_power_of_two().then(|| self.binary_const(Op::And, x, (size - 1) as i64))
            }
            (Op::And, _) if self.has_one_use(value) => self.narrow_mask(value).or_else(|| {
                let (shifted, mask) = self.as_binary_const(Op::And, value)?;
                let (x, count) = self.as_binary_const(Op::Srl, shifted)?;
                let fits = (0..31).contains(&count) && (0..1 << (31 - count)).contains(&mask);
                (fits && self.has_one_use(shifted))
                    .then(|| self.binary_const(Op::And, x, mask << count))
            }),
            _ => None,
        }
    }

    pub(super) fn select_rules(
        &mut self,
        ty: Type,
        test: Value,
        yes: Value,
        no: Value,
    ) -> Option<Value> {
        if let Some(holds) = self.decide(Test::nonzero(self.function, test)) {
            return Some(if holds { yes } else { no });
        }
        if yes == no {
            return Some(yes);
        }
        let simpler = self.condition(test);
        if simpler != test {
            return Some(self.make(Op::Select, ty, &[simpler, yes, no]));
        }
        if !ty.is_int() {
            return None;
        }
        if let Some(extreme) = self.extreme(ty, test, yes, no).or_else(|| self.clamp(test, yes, no))
        {
            return Some(extreme);
        }
        if ty == Type::I8
            && self.ty(test) == ty
            && [test, yes, no].iter().all(|&v| self.is_boolean(v))
        {
            match (self.as_const(yes), self.as_const(no)) {
                (None, Some(0)) => return Some(self.binary(Op::And, test, yes)),
                (Some(1), None) => return Some(self.binary(Op::Or, test, no)),
                _ => {}
            }
        }
        // Arms that differ by one need no conditional move.
        let step = match (self.as_const(yes), self.as_const(no)) {
            (Some(yes), Some(no)) => yes.wrapping_sub(no),
            _ => self.distance(yes, no).filter(|_| ty != Type::I64)?,
        };
        let (cond, base) = match step {
            1 if self.as_const(no).is_some() || self.op(yes) == Op::Add => (Cond::Ne, no),
            -1 if self.as_const(yes).is_some() || self.op(no) == Op::Add => (Cond::Eq, yes),
            _ => return None,
        };
        let bit = self.compare_const(cond, test, 0);
        let bit = self.resize(bit, ty, Op::Zext);
        Some(self.binary(Op::Add, base, bit))
    }

    /// `x < low ? low : min(x, high)` and its mirror images, as a minimum and a maximum.
    fn clamp(&mut self, test: Value, yes: Value, no: Value) -> Option<Value> {
        let Op::Compare(cond) = self.op(test) else { return None };
        let (cond, limit, rest) =
            if self.as_const(yes).is_some() { (cond, yes, no) } else { (cond.inverse(), no, yes) };
        let ((x, compared), bound) =
            (self.as_binary_const(self.op(test), test)?, self.as_const(limit)?);
        let (outer, inner, is_edge) = match cond {
            Cond::Lt | Cond::Le => {
                (Op::SMax, Op::SMin, cond == Cond::Le && compared.checked_add(1) == Some(bound))
            }
            Cond::Gt | Cond::Ge => {
                (Op::SMin, Op::SMax, cond == Cond::Ge && compared.checked_sub(1) == Some(bound))
            }
            _ => return None,
        };
        // The comparison may have been narrowed, and the inner choice truncated.
        let wide = self.as_unary(Op::Trunc, rest).unwrap_or(rest);
        let (same, other) = self.as_binary_const(inner, wide)?;
        let bound = if self.ty(wide) > self.ty(limit) && self.ty(limit).signed(compared) == bound {
            compared
        } else {
            bound
        };
        let is_ordered = if outer == Op::SMax { bound <= other } else { other <= bound };
        let is_same = same == x || self.as_unary(Op::Sext, same) == Some(x);
        let clamped = (is_same && is_ordered && (compared == bound || is_edge))
            .then(|| self.binary_const(outer, wide, bound))?;
        Some(self.resize(clamped, self.ty(limit), Op::Sext))
    }

    /// A select that is a minimum, a maximum or an absolute value.
    fn extreme(&mut self, ty: Type, test: Value, yes: Value, no: Value) -> Option<Value> {
        use Cond::*;
        let Op::Compare(cond) = self.op(test) else { return None };
        let (a, b) = self.as_binary(Op::Compare(cond), test)?;
        if self.as_const(b) == Some(0)
            && (matches!(cond, Lt | Le) && no == a && self.as_negation(yes) == Some(a)
                || matches!(cond, Gt | Ge) && yes == a && self.as_negation(no) == Some(a))
        {
            return Some(self.make(Op::Abs, ty, &[a]));
        }
        // The comparison may have been narrowed, which keeps the order in its own signedness.
        let extension = if unsigned(cond) == cond { Op::Zext } else { Op::Sext };
        let is = |arm: Value, compared: Value| match (self.as_const(arm), self.as_const(compared)) {
            (Some(wide), Some(narrow)) if ty > self.ty(compared) && extension == Op::Zext => {
                wide == self.ty(compared).unsigned(narrow) as i64
            }
            (Some(wide), Some(narrow)) if ty > self.ty(compared) => wide == narrow,
            _ => arm == compared || self.as_unary(extension, arm) == Some(compared),
        };
        let cond = match () {
            () if is(yes, a) && is(no, b) => cond,
            () if is(yes, b) && is(no, a) => cond.swapped(),
            () => return None,
        };
        Some(match cond {
            // Equal addresses may still belong to different objects.
            Eq | Ne if ty == Type::I64 => return None,
            Eq => no,
            Ne => yes,
            Lt | Le => self.binary(Op::SMin, yes, no),
            Gt | Ge => self.binary(Op::SMax, yes, no),
            ULt | ULe => self.binary(Op::UMin, yes, no),
            UGt | UGe => self.binary(Op::UMax, yes, no),
            _ => return None,
        })
    }
}
