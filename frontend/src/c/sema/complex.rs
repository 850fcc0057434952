//! Complex numbers. Each operation is spelt out on the parts, so lowering sees only pairs.

use cranelift_entity::EntityList;
use tdcc_ir::{Cond, Line, Op};

use super::{Call, Sema, library::with_float_suffix};
use crate::c::{
    error::{Result, fail},
    float::{Precision, Real},
    lex::{Pos, Tok},
    tree::{Base, ExprId, Form},
    types::Ty,
};
use crate::lower::float::class;

/// The real and the imaginary part, which have no effects. A real number lacks the second, which
/// is not the same as a zero: it keeps signs of zeros, and makes no NaN of an infinity.
type Parts = (ExprId, Option<ExprId>);

impl Sema<'_> {
    /// The number with these parts, which have one type.
    pub fn pair(&mut self, real: ExprId, imaginary: ExprId, at: Pos) -> ExprId {
        let parts = EntityList::from_slice(&[real, imaginary], &mut self.body.lists);
        let ty = self.types.complex(self.ty(real));
        self.add(Form::Compose(parts), ty, at)
    }

    /// The parts of any number, as `ty`. What computes them joins `effects`.
    fn parts(&mut self, value: ExprId, ty: Ty, effects: &mut ExprId) -> Parts {
        let (part, at) = (self.types.real(self.ty(value)), self.at(value));
        let (real, imaginary) = match self.form(value) {
            _ if part == self.ty(value) => (value, None),
            Form::Compose(parts) if let &[real, imaginary] = parts.as_slice(&self.body.lists) => {
                (real, Some(imaginary))
            }
            _ => {
                let whole = Base::Value(self.keep(value, effects));
                let [real, imaginary] = [0, self.types.size(part) as i64].map(|offset| {
                    let object = self.add(Form::Object(whole, offset), part, at);
                    self.add(Form::Load(object), part, at)
                });
                (real, Some(imaginary))
            }
        };
        let mut converted = |part| {
            let part = self.convert(part, ty);
            self.keep(part, effects)
        };
        (converted(real), imaginary.map(converted))
    }

    fn both_parts(&mut self, value: ExprId, ty: Ty, effects: &mut ExprId) -> [ExprId; 2] {
        let (real, imaginary) = self.parts(value, ty, effects);
        [real, imaginary.unwrap_or_else(|| self.zero(ty, self.at(value)))]
    }

    /// `__real__ operand` or `__imag__ operand`.
    pub fn complex_part(&mut self, operand: ExprId, is_imaginary: bool, at: Pos) -> Result<ExprId> {
        let ty = self.ty(operand);
        let part = self.types.real(ty);
        match self.form(operand) {
            _ if !self.types.is_arithmetic(ty) => {
                fail(at, format!("a number is needed, not {}", self.spell(operand)))
            }
            _ if part == ty && !is_imaginary => Ok(operand),
            Form::Object(base, start) if part != ty => {
                let offset = if is_imaginary { self.types.size(part) as i64 } else { 0 };
                Ok(self.add(
                    Form::Object(base, start.wrapping_add(offset)),
                    part.with(ty.qualifiers()),
                    at,
                ))
            }
            _ => {
                let (value, mut effects) = (self.value(operand)?, self.nothing(at));
                let parts = self.both_parts(value, part, &mut effects);
                Ok(self.then(effects, parts[usize::from(is_imaginary)]))
            }
        }
    }

    /// A conversion to or from a complex type.
    pub(super) fn convert_complex(&mut self, value: ExprId, to: Ty) -> ExprId {
        let at = self.at(value);
        let mut effects = self.nothing(at);
        let is_narrowing = !self.types.is_complex(to) && to != Ty::BOOL;
        let part = self.types.real(if is_narrowing { self.ty(value) } else { to });
        let [real, imaginary] = self.both_parts(value, part, &mut effects);
        let result = match to {
            Ty::BOOL => self.arithmetic(Op::Or, real, imaginary, to, at),
            _ if is_narrowing => self.convert(real, to),
            _ => self.pair(real, imaginary, at),
        };
        self.then(effects, result)
    }

    /// `-value` if `both`, and otherwise the conjugate.
    pub(super) fn negate_complex(&mut self, value: ExprId, both: bool, at: Pos) -> Result<ExprId> {
        let (part, mut effects) = (self.types.real(self.ty(value)), self.nothing(at));
        let [real, imaginary] = self.both_parts(value, part, &mut effects);
        let real = if both { self.prefix(Tok::Minus, real, at)? } else { real };
        let imaginary = self.prefix(Tok::Minus, imaginary, at)?;
        let [real, imaginary] = [real, imaginary].map(|it| self.convert(it, part));
        let result = self.pair(real, imaginary, at);
        Ok(self.then(effects, result))
    }

    /// A binary operator with a complex operand, if it takes these.
    pub(super) fn complex_binary(
        &mut self,
        operator: Tok,
        left: ExprId,
        right: ExprId,
        at: Pos,
    ) -> Result<Option<ExprId>> {
        let (types, left_ty, right_ty) = (&self.types, self.ty(left), self.ty(right));
        if !types.is_arithmetic(left_ty) || !types.is_arithmetic(right_ty) {
            return Ok(None);
        }
        let ty = types.common(types.real(left_ty), types.real(right_ty));
        let ty = if ty == Ty::FLOAT16 { Ty::FLOAT } else { ty };
        let mut effects = self.nothing(at);
        let ((a, b), (c, d)) =
            (self.parts(left, ty, &mut effects), self.parts(right, ty, &mut effects));
        let zero = self.zero(ty, at);
        let all = [a, b.unwrap_or(zero), c, d.unwrap_or(zero)];
        let mut apply = |left, right| self.binary(operator, left, right, at);
        let result = match (operator, b, d) {
            (Tok::Equal | Tok::NotEqual, ..) => {
                let (real, imaginary) = (apply(a, c)?, apply(all[1], all[3])?);
                let join = if operator == Tok::Equal { Op::And } else { Op::Or };
                self.arithmetic(join, real, imaginary, Ty::INT, at)
            }
            (Tok::Star, Some(_), Some(_)) | (Tok::Slash, _, Some(_)) => {
                self.product_or_quotient(operator, all, at)?
            }
            _ => {
                let imaginary = match (operator, b, d) {
                    (Tok::Plus | Tok::Minus, Some(b), Some(d)) => apply(b, d)?,
                    (Tok::Plus | Tok::Minus, Some(part), _) | (Tok::Plus, _, Some(part)) => part,
                    (Tok::Minus, _, Some(d)) => self.prefix(operator, d, at)?,
                    (Tok::Star | Tok::Slash, Some(b), _) => apply(b, c)?,
                    (Tok::Star, _, Some(d)) => apply(a, d)?,
                    _ => return Ok(None),
                };
                let real = self.binary(operator, a, c, at)?;
                self.pair(real, imaginary, at)
            }
        };
        Ok(Some(self.then(effects, result)))
    }

    /// `left × right ± more × other`.
    fn sum_of_products(
        &mut self,
        [left, right]: [ExprId; 2],
        sign: Tok,
        [more, other]: [ExprId; 2],
        at: Pos,
    ) -> Result<ExprId> {
        let first = self.binary(Tok::Star, left, right, at)?;
        let second = self.binary(Tok::Star, more, other, at)?;
        self.binary(sign, first, second, at)
    }

    /// `(a + bi) × (c + di)` or their quotient, by the formulas of algebra.
    fn by_formula(
        &mut self,
        operator: Tok,
        [a, b, c, d]: [ExprId; 4],
        at: Pos,
    ) -> Result<[ExprId; 2]> {
        if operator == Tok::Star {
            let real = self.sum_of_products([a, c], Tok::Minus, [b, d], at)?;
            return Ok([real, self.sum_of_products([a, d], Tok::Plus, [b, c], at)?]);
        }
        let norm = self.sum_of_products([c, c], Tok::Plus, [d, d], at)?;
        let real = self.sum_of_products([a, c], Tok::Plus, [b, d], at)?;
        let imaginary = self.sum_of_products([b, c], Tok::Minus, [a, d], at)?;
        Ok([self.binary(operator, real, norm, at)?, self.binary(operator, imaginary, norm, at)?])
    }

    /// The class of a constant, or 0.
    fn class_of(&self, value: ExprId) -> u32 {
        if let Form::Float(value) = self.form(value) { value.class() } else { 0 }
    }

    /// The infinity or the zero that Annex G of C asks for, where the formulas give only NaNs.
    fn recovered(
        &mut self,
        operator: Tok,
        mut parts: [ExprId; 4],
        at: Pos,
    ) -> Result<Option<[ExprId; 2]>> {
        let (ty, [a, b, c, d]) = (self.ty(parts[0]), parts.map(|it| self.class_of(it)));
        let (left, right) = (a | b, c | d);
        let is_infinite = [left, right].map(|it| it & class::INFINITE != 0);
        let is_finite = [left, right].map(|it| it & !class::FINITE == 0);
        if operator == Tok::Slash && right == class::ZERO {
            let real = self.binary(operator, parts[0], parts[2], at)?;
            return Ok(Some([real, self.binary(operator, parts[1], parts[2], at)?]));
        }
        let scale = match (operator, is_infinite, is_finite) {
            (Tok::Star, [true, _] | [_, true], _) | (_, [true, _], [_, true]) => {
                self.add(Form::Float(Real::infinity(ty.precision())), ty, at)
            }
            (_, [_, true], [true, _]) => self.zero(ty, at),
            _ => return Ok(None),
        };
        // Of an infinite number only the direction counts, and a NaN beside it counts as zero.
        for (index, part) in parts.iter_mut().enumerate() {
            let Form::Float(value) = self.form(*part) else { return Ok(None) };
            if is_infinite[index / 2] || !value.is_finite() {
                let size = self.int(value.class() == class::INFINITE, Ty::INT, at);
                let size = self.convert(size, ty);
                *part = if value.is_negative() { self.unary(Op::FNeg, size, at) } else { size };
            }
        }
        let direction = self.by_formula(operator, parts, at)?;
        Ok(Some(direction.map(|part| self.arithmetic(Op::FMul, scale, part, ty, at))))
    }

    /// libgcc divides floats, and redoes a product that has a NaN, since it may be an infinity.
    fn product_or_quotient(
        &mut self,
        operator: Tok,
        parts: [ExprId; 4],
        at: Pos,
    ) -> Result<ExprId> {
        let ty = self.ty(parts[0]);
        if self.types.is_int(ty) && operator == Tok::Slash {
            return self.integer_quotient(parts, at);
        }
        let is_constant =
            parts.iter().all(|&it| matches!(self.form(it), Form::Float(it) if it.is_finite()));
        if self.types.is_int(ty)
            || (is_constant && !self.body.strict_floats)
            || self.in_static_initializer
        {
            // The widest format leaves one rounding, as near as it can.
            let wide = if self.types.is_int(ty) { ty } else { Ty::FLOAT128 };
            let parts = parts.map(|part| self.convert(part, wide));
            let mut result = self.by_formula(operator, parts, at)?;
            if result.iter().all(|&it| self.class_of(it) == class::NAN) {
                result = self.recovered(operator, parts, at)?.unwrap_or(result);
            }
            let [real, imaginary] = result.map(|it| self.convert(it, ty));
            if !is_constant
                || [real, imaginary].iter().all(|&it| matches!(self.form(it), Form::Float(_)))
            {
                return Ok(self.pair(real, imaginary, at));
            }
        }
        let mode = match ty.precision() {
            Precision::Half | Precision::Single => "sc",
            Precision::Double => "dc",
            Precision::Extended => "xc",
            Precision::Quad => "tc",
        };
        let name = format!("__{}{mode}3", if operator == Tok::Star { "mul" } else { "div" });
        let call = Call { args: parts[..].into(), at, line: Line::default() };
        let careful = self.call_library(&name, call)?;
        let complex = self.types.complex(ty);
        let careful = self.convert(careful, complex);
        if operator == Tok::Slash {
            return Ok(careful);
        }
        let mut effects = self.nothing(at);
        let [real, imaginary] =
            self.by_formula(operator, parts, at)?.map(|it| self.keep(it, &mut effects));
        let has_nan = self.arithmetic(Op::Compare(Cond::FUnordered), real, imaginary, Ty::INT, at);
        let (has_nan, fast) =
            (self.add(Form::Expect(has_nan, false), Ty::INT, at), self.pair(real, imaginary, at));
        let result = self.conditional(has_nan, careful, fast, at)?;
        Ok(self.then(effects, result))
    }

    /// Scales by the ratio of the divisor's parts. That truncates early, but it is what gcc does.
    fn integer_quotient(&mut self, [a, b, c, d]: [ExprId; 4], at: Pos) -> Result<ExprId> {
        if [a, b, c, d].iter().all(|&part| self.as_int(part).is_some())
            && self.in_static_initializer
        {
            let [real, imaginary] = self.by_formula(Tok::Slash, [a, b, c, d], at)?;
            return Ok(self.pair(real, imaginary, at));
        }
        let (ty, mut sides) = (self.ty(a), Vec::new());
        let one = self.int(1, ty, at);
        for is_steep in [true, false] {
            let ratio = if is_steep {
                self.binary(Tok::Slash, c, d, at)?
            } else {
                self.binary(Tok::Slash, d, c, at)?
            };
            let [x, y] = if is_steep { [ratio, one] } else { [one, ratio] };
            let divisor = self.sum_of_products([c, x], Tok::Plus, [d, y], at)?;
            let real = self.sum_of_products([a, x], Tok::Plus, [b, y], at)?;
            let imaginary = self.sum_of_products([b, x], Tok::Minus, [a, y], at)?;
            let (real, imaginary) = (
                self.binary(Tok::Slash, real, divisor, at)?,
                self.binary(Tok::Slash, imaginary, divisor, at)?,
            );
            sides.push(self.pair(real, imaginary, at));
        }
        let [c, d] = [c, d]
            .map(|it| if self.types.is_signed(ty) { self.unary(Op::Abs, it, at) } else { it });
        let is_steep = self.binary(Tok::Less, c, d, at)?;
        self.conditional(is_steep, sides[0], sides[1], at)
    }

    /// The builtins that put a complex number together, or take it apart.
    pub(super) fn call_complex(
        &mut self,
        name: &str,
        stem: &str,
        call: &Call,
    ) -> Result<Option<ExprId>> {
        let at = call.at;
        if stem == "complex" {
            let [real, imaginary] = call.exactly(name)?;
            if self.ty(real) != self.ty(imaginary)
                || !self.types.is_float(self.ty(real))
                || self.ty(real) == Ty::FLOAT16
            {
                return fail(at, format!("`{name}` needs two floating-point numbers of one type"));
            }
            return Ok(Some(self.pair(real, imaginary, at)));
        }
        let find = |stem: &str| ["creal", "cimag", "conj"].into_iter().find(|&it| it == stem);
        let Some((stem, part)) = with_float_suffix(stem, find) else { return Ok(None) };
        let ty = self.types.complex(part);
        let value = self.assigned(call.exactly::<1>(name)?[0], ty)?;
        match stem {
            "conj" => self.negate_complex(value, false, at).map(Some),
            _ => self.complex_part(value, stem == "cimag", at).map(Some),
        }
    }
}
