//! The arithmetic, logical, conditional and assignment operators.

use tdcc_ir::{Cond, Op};

use super::Sema;
use crate::c::{
    error::{Result, fail},
    lex::{Pos, Tok},
    tree::{Expr, ExprId, Form},
    types::{CONST, Kind, Ty},
};

/// What an operator does to signed integers, to unsigned ones and, if it takes them, to floats.
pub(super) fn operations(operator: Tok) -> (Op, Op, Option<Op>) {
    use {Cond::*, Op::*};
    let compare =
        |signed, unsigned, float| (Compare(signed), Compare(unsigned), Some(Compare(float)));
    match operator {
        Tok::Plus => (Add, Add, Some(FAdd)),
        Tok::Minus => (Sub, Sub, Some(FSub)),
        Tok::Star => (Mul, Mul, Some(FMul)),
        Tok::Slash => (SDiv, UDiv, Some(FDiv)),
        Tok::Percent => (SRem, URem, None),
        Tok::Amp => (And, And, None),
        Tok::Pipe => (Or, Or, None),
        Tok::Caret => (Xor, Xor, None),
        Tok::Shl => (Shl, Shl, None),
        Tok::Shr => (Sra, Srl, None),
        Tok::Equal => compare(Eq, Eq, FEq),
        Tok::NotEqual => compare(Ne, Ne, FUNe),
        Tok::Less => compare(Lt, ULt, FLt),
        Tok::LessEqual => compare(Le, ULe, FLe),
        Tok::Greater => compare(Gt, UGt, FGt),
        Tok::GreaterEqual => compare(Ge, UGe, FGe),
        _ => unreachable!("{operator:?} is no binary operator"),
    }
}

impl Sema<'_> {
    /// `+`, `-`, `~` or `!`.
    pub fn prefix(&mut self, operator: Tok, operand: ExprId, at: Pos) -> Result<ExprId> {
        if operator == Tok::Bang {
            let value = self.condition(operand)?;
            return Ok(match self.truth(value) {
                Some(truth) => self.int(!truth, Ty::INT, at),
                None => self.add(Form::Not(value), Ty::INT, at),
            });
        }
        let value = self.value(operand)?;
        let value = self.promote(value);
        let ty = self.ty(value);
        Ok(match (operator, self.types.kind(ty)) {
            (Tok::Plus, Kind::Int { .. } | Kind::Float(_) | Kind::Complex(_)) => value,
            (_, Kind::Vector(..)) if let Some(result) = self.vector_prefix(operator, value, at) => {
                result
            }
            (_, Kind::Complex(_)) => self.negate_complex(value, operator == Tok::Minus, at)?,
            (Tok::Minus, _) if ty == Ty::FLOAT16 => {
                let value = self.widened(value);
                let negated = self.unary(Op::FNeg, value, at);
                self.half_result(negated)
            }
            (Tok::Minus, Kind::Float(_)) => self.unary(Op::FNeg, value, at),
            (Tok::Minus, Kind::Int { .. }) => {
                let zero = self.int(0, ty, at);
                self.arithmetic(Op::Sub, zero, value, ty, at)
            }
            (Tok::Tilde, Kind::Int { .. }) => {
                let ones = self.int(-1, ty, at);
                self.arithmetic(Op::Xor, value, ones, ty, at)
            }
            _ => {
                return fail(
                    at,
                    format!("`{}` cannot take {}", operator.text(), self.spell(value)),
                );
            }
        })
    }

    /// Any binary operator but the assignments and the comma.
    pub fn binary(
        &mut self,
        operator: Tok,
        left: ExprId,
        right: ExprId,
        at: Pos,
    ) -> Result<ExprId> {
        if let Tok::AndAnd | Tok::OrOr = operator {
            return self.logical(operator == Tok::AndAnd, left, right, at);
        }
        let (left, right) = (self.value(left)?, self.value(right)?);
        let (signed, unsigned, float) = operations(operator);
        let is_comparison = matches!(signed, Op::Compare(_));
        let (left_ty, right_ty) = (self.ty(left), self.ty(right));
        let (op, ty) = match (signed, self.types.kind(left_ty), self.types.kind(right_ty)) {
            (_, Kind::Int { .. }, Kind::Int { .. }) => {
                let is_shift = matches!(signed, Op::Shl | Op::Sra);
                let ty = match is_shift {
                    true => self.types.promoted(left_ty),
                    false if is_comparison && self.fits_byte(right, left_ty) => left_ty,
                    false => self.types.common(left_ty, right_ty),
                };
                (if self.types.is_signed(ty) { signed } else { unsigned }, ty)
            }
            (_, Kind::Int { .. } | Kind::Float(_), Kind::Int { .. } | Kind::Float(_))
                if let Some(op) = float =>
            {
                (op, self.types.common(left_ty, right_ty))
            }
            (Op::Add | Op::Sub, Kind::Pointer(_), Kind::Int { .. }) => {
                return self.step(signed, left, right, at);
            }
            (Op::Add, Kind::Int { .. }, Kind::Pointer(_)) => {
                return self.step(signed, right, left, at);
            }
            (Op::Sub, Kind::Pointer(a), Kind::Pointer(b))
                if self.types.compatible_unqualified(a, b) =>
            {
                return self.distance(left, right, at);
            }
            (Op::Compare(_), Kind::Pointer(_), Kind::Pointer(_) | Kind::Int { .. }) => {
                (unsigned, left_ty)
            }
            (Op::Compare(_), Kind::Int { .. }, Kind::Pointer(_)) => (unsigned, right_ty),
            (_, Kind::Vector(..), _) | (_, _, Kind::Vector(..))
                if let Some(result) = self.vector_binary(operator, left, right, at) =>
            {
                return Ok(result);
            }
            (_, Kind::Complex(_), _) | (_, _, Kind::Complex(_))
                if let Some(result) = self.complex_binary(operator, left, right, at)? =>
            {
                return Ok(result);
            }
            _ => {
                let (operator, left, right) =
                    (operator.text(), self.spell(left), self.spell(right));
                return fail(at, format!("`{operator}` cannot take {left} and {right}"));
            }
        };
        if ty == Ty::FLOAT16 {
            let [left, right] = [left, right].map(|it| self.convert(it, Ty::FLOAT));
            let result = self.binary(operator, left, right, at)?;
            return Ok(if is_comparison { result } else { self.half_result(result) });
        }
        let (left, right) = (self.convert(left, ty), self.convert(right, ty));
        if let Op::Compare(Cond::FLt | Cond::FLe | Cond::FGt | Cond::FGe) = op
            && self.body.strict_floats
            && !self.in_static_initializer
        {
            return self.signaling_comparison(op, [left, right], at);
        }
        Ok(self.arithmetic(op, left, right, if is_comparison { Ty::INT } else { ty }, at))
    }

    /// The IR compares quietly, but C's `<` and its like raise "invalid" on a NaN, as 0 / 0 does.
    fn signaling_comparison(&mut self, op: Op, operands: [ExprId; 2], at: Pos) -> Result<ExprId> {
        let mut effects = self.nothing(at);
        let [left, right] = operands.map(|it| self.keep(it, &mut effects));
        let has_nan = self.arithmetic(Op::Compare(Cond::FUnordered), left, right, Ty::INT, at);
        if self.truth(has_nan) != Some(false) {
            let zero = self.zero(Ty::DOUBLE, at);
            let invalid = self.arithmetic(Op::FDiv, zero, zero, Ty::DOUBLE, at);
            let raise = self.conditional(has_nan, invalid, zero, at)?;
            effects = self.then(effects, raise);
        }
        let result = self.arithmetic(op, left, right, Ty::INT, at);
        Ok(self.then(effects, result))
    }

    /// Whether a value is an `int` constant that a character type holds, so that the two can be
    /// compared as bytes.
    fn fits_byte(&self, value: ExprId, ty: Ty) -> bool {
        matches!(ty, Ty::CHAR | Ty::SCHAR | Ty::UCHAR)
            && self.ty(value) == Ty::INT
            && self.as_int(value).is_some_and(|value| self.wrap(value, ty) == value)
    }

    fn logical(
        &mut self,
        proceeds_if: bool,
        left: ExprId,
        right: ExprId,
        at: Pos,
    ) -> Result<ExprId> {
        let (left, right) = (self.condition(left)?, self.condition(right)?);
        Ok(match self.truth(left) {
            Some(truth) if truth != proceeds_if => self.int(truth, Ty::INT, at),
            Some(_) => {
                let truth = self.convert(right, Ty::BOOL);
                self.convert(truth, Ty::INT)
            }
            None => self.add(Form::Logical { proceeds_if, left, right }, Ty::INT, at),
        })
    }

    /// `condition ? yes : no`, where the condition is a scalar value.
    pub fn conditional(
        &mut self,
        condition: ExprId,
        yes: ExprId,
        no: ExprId,
        at: Pos,
    ) -> Result<ExprId> {
        let (yes, no) = (self.value(yes)?, self.value(no)?);
        let (yes_ty, no_ty) = (self.ty(yes), self.ty(no));
        let ty = match (self.types.kind(yes_ty), self.types.kind(no_ty)) {
            (Kind::Int { .. } | Kind::Float(_), Kind::Int { .. } | Kind::Float(_)) => {
                self.types.common(yes_ty, no_ty)
            }
            _ if yes_ty == no_ty || self.types.are_alike_vectors(yes_ty, no_ty) => yes_ty,
            _ if self.types.is_arithmetic(yes_ty) && self.types.is_arithmetic(no_ty) => {
                let part = self.types.common(self.types.real(yes_ty), self.types.real(no_ty));
                self.types.complex(part)
            }
            (Kind::Void, _) | (_, Kind::Void) => Ty::VOID,
            (Kind::Pointer(_), _) if self.is_null(no) => yes_ty,
            (_, Kind::Pointer(_)) if self.is_null(yes) => no_ty,
            (Kind::Pointer(_), Kind::Int { .. }) => yes_ty,
            (Kind::Int { .. }, Kind::Pointer(_)) => no_ty,
            (Kind::Pointer(a), Kind::Pointer(b)) => {
                let pointee = match self.types.compatible_unqualified(a, b) {
                    true => self.types.composite(a.bare(), b.bare()),
                    false => Ty::VOID,
                };
                let [a, b] = [a, b].map(|it| self.types.innermost(it).qualifiers());
                let pointee = self.types.qualified(pointee, a | b);
                self.types.pointer(pointee)
            }
            _ => {
                let (yes, no) = (self.spell(yes), self.spell(no));
                return fail(at, format!("the sides of this `?:` do not match: {yes} and {no}"));
            }
        };
        let (yes, no) = (self.convert(yes, ty), self.convert(no, ty));
        Ok(match self.truth(condition) {
            Some(true) => yes,
            Some(false) => no,
            None => self.add(Form::Conditional(condition, yes, no), ty, at),
        })
    }

    fn check_assignable(&self, target: ExprId, at: Pos) -> Result<()> {
        let ty = self.ty(target);
        match self.types.kind(ty) {
            _ if !self.is_lvalue(target) => fail(at, "only an object can be changed, not a value"),
            Kind::Array(..) => fail(at, "an array cannot be assigned to"),
            Kind::Function(_) => fail(at, "a function cannot be assigned to"),
            _ if self.types.inner_qualifiers(ty) & CONST != 0 => fail(
                at,
                format!("this changes an object of the read-only type {}", self.spell(target)),
            ),
            _ => self.check_accessible(ty, at),
        }
    }

    /// `target = value`.
    pub fn assign(&mut self, target: ExprId, value: ExprId, at: Pos) -> Result<ExprId> {
        self.check_assignable(target, at)?;
        let value = self.assigned(value, self.ty(target))?;
        let result = self.add(Form::Assign(target, value), self.ty(value), at);
        Ok(self.as_read_from(target, result))
    }

    /// `target operator= right`, or an increment or a decrement.
    pub fn compound(
        &mut self,
        operator: Tok,
        target: ExprId,
        right: ExprId,
        gives_old: bool,
        at: Pos,
    ) -> Result<ExprId> {
        self.check_assignable(target, at)?;
        let right = self.value(right)?;
        let (compute, right) = self.save(right);
        let result = self.update(target, gives_old, |sema, old| {
            let old = sema.as_read_from(target, old);
            let new = sema.binary(operator, old, right, at)?;
            sema.assigned(new, sema.ty(target))
        })?;
        let result = self.as_read_from(target, result);
        Ok(self.then(compute, result))
    }

    /// Replaces the value of an object with what `change` makes of it, without effects.
    pub(super) fn update(
        &mut self,
        target: ExprId,
        gives_old: bool,
        change: impl FnOnce(&mut Self, ExprId) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let Expr { ty, at, .. } = self.body[target];
        let (old, ty) = (self.body.temps.push(()), self.types.unqualified(ty));
        let read = self.add(Form::Temp(old), ty, at);
        let new = change(self, read)?;
        Ok(self.add(Form::Update { target, old, new, gives_old }, ty, at))
    }

    /// `left, right`.
    pub fn comma(&mut self, left: ExprId, right: ExprId) -> Result<ExprId> {
        let (left, right) = (self.value(left)?, self.value(right)?);
        Ok(self.then(left, right))
    }
}
