//! Constant evaluation. It happens as each node is made, so a constant expression is one node.

use tdcc_ir::{Cond, Op};

use super::Sema;
use crate::c::{
    float::Real,
    globals::{GlobalId, State},
    lex::Pos,
    tree::{Base, ExprId, Form, Integer},
    types::{Kind, Ty, VOLATILE},
};

impl Sema<'_> {
    /// The low bits of `value` that fit an integer or pointer type, extended as that type says.
    pub fn wrap(&self, value: i128, ty: Ty) -> i128 {
        let spare = 128 - self.types.width(ty);
        match self.types.is_signed(ty) {
            true => value << spare >> spare,
            false => ((value as u128) << spare >> spare) as i128,
        }
    }

    /// Whether a scalar is nonzero, if that is known.
    pub fn truth(&self, expr: ExprId) -> Option<bool> {
        match self.form(expr) {
            Form::Int(value) => Some(value.get() != 0),
            Form::Float(value) => Some(!value.is_zero()),
            // A later declaration could still make the symbol weak, and so perhaps null.
            Form::Address(Base::Global(id), _) => {
                let global = &self.globals[id];
                let is_weak = global.properties.weak || global.properties.weak_reference;
                (global.is_literal || (self.in_static_initializer && !is_weak)).then_some(true)
            }
            _ => None,
        }
    }

    /// Whether a float operation may be done now. If the program looks at the floating-point
    /// environment, it must be one that is exact.
    fn may_fold(&self, is_exact: impl FnOnce() -> bool) -> bool {
        self.in_static_initializer || !self.body.strict_floats || is_exact()
    }

    /// A binary operation whose operands are already converted.
    pub fn arithmetic(&mut self, op: Op, left: ExprId, right: ExprId, ty: Ty, at: Pos) -> ExprId {
        let form = self.fold_binary(op, left, right, ty);
        self.add(form.unwrap_or(Form::Binary(op, left, right)), ty, at)
    }

    /// The same, with a constant of the left operand's type on the right.
    pub(super) fn with_constant(
        &mut self,
        op: Op,
        left: ExprId,
        right: impl Into<i128>,
        at: Pos,
    ) -> ExprId {
        let ty = self.ty(left);
        let right = self.int(right, ty, at);
        self.arithmetic(op, left, right, if let Op::Compare(_) = op { Ty::INT } else { ty }, at)
    }

    #[inline]
    fn fold_binary(&self, op: Op, left: ExprId, right: ExprId, ty: Ty) -> Option<Form> {
        let int = |value| Some(Form::Int(Integer::new(self.wrap(value, ty))));
        match (op, self.form(left), self.form(right)) {
            (Op::Compare(cond), Form::Int(a), Form::Int(b)) => {
                let order = match self.types.is_signed(self.ty(left)) {
                    true => a.get().cmp(&b.get()),
                    false => (a.get() as u128).cmp(&(b.get() as u128)),
                };
                int(cond.holds(Some(order)).into())
            }
            (_, Form::Int(a), Form::Int(b)) => int(integers(op, a.get(), b.get())?),
            (Op::Compare(cond), Form::Float(a), Form::Float(b)) => {
                int(cond.holds(a.compare(b)).into())
                    .filter(|_| self.may_fold(|| a.compare(b).is_some()))
            }
            // An operation that raises an exception is left for the program to run.
            (_, Form::Float(a), Form::Float(b)) => {
                let is_quiet = |it: &Real| {
                    self.in_static_initializer || (it.is_finite() && !self.body.strict_floats)
                };
                a.binary(op, b).filter(is_quiet).map(Form::Float)
            }
            (Op::Add, Form::Address(base, offset), Form::Int(more))
            | (Op::Add, Form::Int(more), Form::Address(base, offset)) => {
                Some(Form::Address(base, offset.wrapping_add(more.get() as i64)))
            }
            (Op::Sub, Form::Address(base, offset), Form::Int(less)) => {
                Some(Form::Address(base, offset.wrapping_sub(less.get() as i64)))
            }
            (
                _,
                Form::Address(base @ (Base::Global(_) | Base::Local(_)), a),
                Form::Address(other, b),
            ) if base == other => match op {
                Op::Sub => int(a.wrapping_sub(b).into()),
                Op::Compare(cond) => int(cond.holds(Some(a.cmp(&b))).into()),
                _ => None,
            },
            (Op::Compare(cond @ (Cond::Eq | Cond::Ne)), Form::Address(..), Form::Int(zero))
                if zero.get() == 0 =>
            {
                int((self.truth(left)? == (cond == Cond::Ne)).into())
            }
            _ => None,
        }
    }

    /// An operation on one operand of the result's type.
    pub(super) fn unary(&mut self, op: Op, operand: ExprId, at: Pos) -> ExprId {
        let ty = self.ty(operand);
        let folded = match self.form(operand) {
            Form::Float(value) => value.unary(op).map(Form::Float),
            Form::Int(value) if self.types.size(ty) == 16 => match op {
                Op::Ctlz => Some(value.get().leading_zeros().into()),
                Op::Cttz => Some(value.get().trailing_zeros().into()),
                Op::Ctpop => Some(value.get().count_ones().into()),
                Op::Bswap => Some(value.get().swap_bytes()),
                _ => None,
            }
            .map(|result| Form::Int(Integer::new(result))),
            Form::Int(value) => self.types.shape(ty).scalar().and_then(|scalar| {
                let bits = tdcc_ir::evaluate(op, scalar, &[(scalar, value.get() as i64)])?;
                Some(Form::Int(Integer::new(self.wrap(bits.into(), ty))))
            }),
            _ => None,
        };
        self.add(folded.unwrap_or(Form::Unary(op, operand)), ty, at)
    }

    /// A constant scalar, converted to another scalar type.
    pub(super) fn fold_conversion(&self, value: ExprId, to: Ty) -> Option<Form> {
        let int = |value| Some(Form::Int(Integer::new(self.wrap(value, to))));
        match (self.form(value), self.types.kind(to)) {
            _ if to == Ty::BOOL => int(self.truth(value)?.into()),
            (Form::Int(value), Kind::Int { .. } | Kind::Pointer(_)) => int(value.get()),
            (Form::Int(number), Kind::Float(precision)) => {
                let signed = self.types.is_signed(self.ty(value));
                let real = Real::from_int(number.get(), signed, precision);
                self.may_fold(|| real.to_int(128, signed) == number.get())
                    .then_some(Form::Float(real))
            }
            (Form::Float(value), Kind::Float(precision)) => {
                let real = value.convert(precision);
                self.may_fold(|| real.convert(value.precision()) == value)
                    .then_some(Form::Float(real))
            }
            (Form::Float(value), Kind::Int { signed }) => {
                let whole = value.to_int(self.types.width(to) as usize, signed);
                int(whole).filter(|_| {
                    self.may_fold(|| value.is_finite() && whole == value.to_int(128, true))
                })
            }
            (address @ Form::Address(..), Kind::Int { .. } | Kind::Pointer(_)) => {
                (self.types.width(to) == 64).then_some(address)
            }
            _ => None,
        }
    }

    /// Whether a constant has kept its value in a conversion.
    pub fn is_exact(&self, before: ExprId, after: ExprId) -> bool {
        let is_negative = |expr| self.types.is_signed(self.ty(expr)) && self.as_int(expr) < Some(0);
        match (self.form(before), self.form(after)) {
            (Form::Int(a), Form::Int(b)) => a == b && is_negative(before) == is_negative(after),
            (Form::Int(a), Form::Float(b)) => {
                let signed = self.types.is_signed(self.ty(before));
                b.is_finite() && b.to_int(128, signed) == a.get()
            }
            (Form::Float(a), Form::Float(b)) => b.convert(a.precision()) == a,
            (Form::Float(_), Form::Int(_)) => false,
            _ => true,
        }
    }

    /// What a scalar in a constant variable or a string holds. Like gcc, initialisers may read it.
    pub(super) fn fold_load(&self, object: ExprId) -> Option<Form> {
        let ty = self.ty(object);
        let (global, offset) = match self.form(object) {
            Form::Object(Base::Global(id), offset) => (&self.globals[id], offset),
            Form::Object(Base::Local(id), 0)
                if ty == self.body.locals[id].ty && !ty.is(VOLATILE) =>
            {
                return self.body.constants.get(&id).copied();
            }
            _ => return None,
        };
        let contents = global.known_contents(&self.types)?;
        let (start, size) = (u64::try_from(offset).ok()?, self.types.size(ty));
        if ty.is(VOLATILE) || start + size > self.types.size(global.ty) {
            return None;
        }
        let after = contents.pointers.partition_point(|pointer| pointer.offset + 8 <= start);
        if let Some(pointer) = contents.pointers.get(after).filter(|it| it.offset < start + size) {
            let is_whole = pointer.offset == start
                && pointer.origin.is_none()
                && self.types.pointee(ty).is_some();
            return is_whole.then_some(Form::Address(Base::Global(pointer.target), pointer.addend));
        }
        let byte = |at: u64| contents.bytes.get(at as usize).copied().unwrap_or(0);
        let bits =
            (start..start + size.min(16)).rfold(0, |bits, at| bits << 8 | u128::from(byte(at)));
        match self.types.kind(ty) {
            Kind::Float(precision) => Some(Form::Float(Real::from_bits(bits, precision))),
            Kind::Int { .. } | Kind::Pointer(_) => {
                Some(Form::Int(Integer::new(self.wrap(bits as i128, ty))))
            }
            _ => None,
        }
    }

    /// `(a, n, b)`, if an integer is `&&a + n - &&b`. Only the code generator knows its value.
    pub fn label_difference(&self, mut expr: ExprId) -> Option<(GlobalId, i64, GlobalId)> {
        while let Form::Convert(inner) = self.form(expr)
            && self.types.is_int(self.ty(expr))
            && self.types.size(self.ty(inner)) >= self.types.size(self.ty(expr))
        {
            expr = inner;
        }
        let label = |expr| match self.form(expr) {
            Form::Address(Base::Global(id), offset) if self.globals[id].is_label => {
                Some((id, offset))
            }
            _ => None,
        };
        let Form::Binary(Op::Sub, left, right) = self.form(expr) else { return None };
        let ((to, more), (origin, less)) = (label(left)?, label(right)?);
        Some((to, more.wrapping_sub(less), origin))
    }

    /// The bytes of a string literal, or of a pointer into one, up to its first zero.
    pub fn as_string(&self, expr: ExprId) -> Option<&[u8]> {
        let Form::Address(Base::Global(id), offset) = self.form(expr) else { return None };
        let State::Data(contents) = &self.globals[id].state else { return None };
        let bytes = contents.bytes.get(usize::try_from(offset).ok()?..)?;
        bytes.split(|&byte| byte == 0).next().filter(|_| self.globals[id].is_literal)
    }
}

/// Computes in 128 bits. Gives nothing for what would trap or is no number.
fn integers(op: Op, left: i128, right: i128) -> Option<i128> {
    let count = || u32::try_from(right).ok();
    Some(match op {
        Op::Add => left.wrapping_add(right),
        Op::Sub => left.wrapping_sub(right),
        Op::Mul => left.wrapping_mul(right),
        Op::SDiv => left.checked_div(right)?,
        Op::SRem => left.checked_rem(right)?,
        Op::UDiv => (left as u128).checked_div(right as u128)? as i128,
        Op::URem => (left as u128).checked_rem(right as u128)? as i128,
        Op::And => left & right,
        Op::Or => left | right,
        Op::Xor => left ^ right,
        Op::Shl => left.unbounded_shl(count()?),
        Op::Sra => left.unbounded_shr(count()?),
        Op::Srl => (left as u128).unbounded_shr(count()?) as i128,
        _ => return None,
    })
}
