//! Conversions: from objects to values, the implicit ones between types, and casts.

use super::Sema;
use crate::c::{
    error::{Result, fail},
    float::Precision,
    lex::Pos,
    tree::{Base, Expr, ExprId, Form, Initializer, Store},
    types::{Kind, Ty},
    warning::Warning,
};

impl Sema<'_> {
    /// The value of an expression: objects are read, and arrays and functions become pointers.
    #[inline]
    pub fn value(&mut self, expr: ExprId) -> Result<ExprId> {
        match self.form(expr) {
            Form::Object(..) | Form::BitField(..) => self.read(expr),
            _ => Ok(expr),
        }
    }

    fn read(&mut self, object: ExprId) -> Result<ExprId> {
        let Expr { ty, at, .. } = self.body[object];
        match self.types.kind(ty) {
            Kind::Array(element, _) => return Ok(self.pointer_to(object, element)),
            Kind::Function(_) => return Ok(self.pointer_to(object, ty)),
            Kind::Void => {
                let address = self.pointer_to(object, ty);
                return Ok(self.convert(address, Ty::VOID));
            }
            Kind::Vector(..) if let Some(value) = self.literal_vector(object) => return Ok(value),
            _ => self.check_accessible(ty, at)?,
        }
        let is_constexpr = matches!(self.form(object), Form::Object(Base::Global(id), _) if self.globals[id].is_constexpr);
        let is_constant = self.in_static_initializer || is_constexpr;
        if is_constant && self.types.is_complex(ty) {
            let (real, imaginary) =
                (self.complex_part(object, false, at)?, self.complex_part(object, true, at)?);
            let (real, imaginary) = (self.value(real)?, self.value(imaginary)?);
            return Ok(self.pair(real, imaginary, at));
        }
        let folded = if is_constant { self.fold_load(object) } else { None };
        let value = self.add(folded.unwrap_or(Form::Load(object)), self.types.unqualified(ty), at);
        Ok(self.as_read_from(object, value))
    }

    /// Refuses a type whose objects cannot be read or written.
    #[inline]
    pub fn check_accessible(&self, ty: Ty, at: Pos) -> Result<()> {
        match self.types.fixed_size(ty) {
            None => Err(self.incomplete(at, ty)),

            _ if self.types.kind(ty) == Kind::Unsupported => Err(self.unsupported_type(at, ty)),
            _ => Ok(()),
        }
    }

    /// Gives a value from a bit-field the type that its width promotes it to.
    #[inline]
    pub(super) fn as_read_from(&mut self, object: ExprId, value: ExprId) -> ExprId {
        match self.form(object) {
            Form::BitField(..) if self.types.precise_width(self.ty(object)).is_some() => value,
            Form::BitField(_, bits) if bits.width < 32 => self.convert(value, Ty::INT),
            Form::BitField(_, bits) if bits.width == 32 => {
                let is_signed = self.types.is_signed(self.ty(value));
                self.convert(value, if is_signed { Ty::INT } else { Ty::UINT })
            }
            Form::BitField(_, bits) if u32::from(bits.width) < self.types.width(self.ty(value)) => {
                let own = self.types.bit_precise(bits.width, self.types.is_signed(self.ty(value)));
                self.convert(value, own)
            }
            _ => value,
        }
    }

    /// Converts a value, without checking that C allows it.
    #[inline]
    pub fn convert(&mut self, mut value: ExprId, to: Ty) -> ExprId {
        let to = self.types.unqualified(to);
        if self.ty(value) == to {
            return value;
        }
        match (self.types.kind(self.ty(value)), self.types.kind(to)) {
            (_, Kind::Void) => {}
            (Kind::Vector(..), _) | (_, Kind::Vector(..)) => return self.reinterpret(value, to),
            (Kind::Complex(_), _) | (_, Kind::Complex(_)) => {
                return self.convert_complex(value, to);
            }
            (Kind::Float(Precision::Half), _) | (_, Kind::Float(Precision::Half)) => {
                return self.convert_half(value, to);
            }
            _ if to > Ty::NULLPTR && self.types.underlying(to) == Ty::BOOL => {
                value = self.convert(value, Ty::BOOL)
            }
            _ => {}
        }
        let form = self.fold_conversion(value, to).unwrap_or(Form::Convert(value));
        let result = self.add(form, to, self.at(value));
        // A pointer to a record may mean the one that starts with the member.
        match self.follows_members
            && self.types.pointee(to).is_some_and(|it| self.types.size(it) <= 1)
        {
            true => self.inherit_member(value, result),
            false => result,
        }
    }

    /// Applies the integer promotions to a value.
    pub fn promote(&mut self, value: ExprId) -> ExprId {
        self.convert(value, self.types.promoted(self.ty(value)))
    }

    /// The value of what is tested against zero.
    pub fn condition(&mut self, expr: ExprId) -> Result<ExprId> {
        let value = self.value(expr)?;
        if !self.types.is_scalar(self.ty(value)) {
            if self.types.is_complex(self.ty(value)) {
                return Ok(self.convert(value, Ty::BOOL));
            }
            let found = self.spell(value);
            return fail(self.at(value), format!("a number or a pointer is needed, not {found}"));
        }
        Ok(self.widened(value))
    }

    /// The value of what must be an integer. `what` names it in the error.
    pub fn integer(&mut self, expr: ExprId, what: &str) -> Result<ExprId> {
        let value = self.value(expr)?;
        if !self.types.is_int(self.ty(value)) {
            let found = self.spell(value);
            return fail(self.at(value), format!("{what} must be an integer, not {found}"));
        }
        Ok(value)
    }

    pub(super) fn is_null(&self, value: ExprId) -> bool {
        let ty = self.ty(value);
        self.as_int(value) == Some(0)
            && (ty == Ty::VOID_POINTER || ty == Ty::NULLPTR || self.types.is_int(ty))
    }

    /// Converts as an assignment, an argument, a return or an initialiser does.
    pub fn assigned(&mut self, expr: ExprId, to: Ty) -> Result<ExprId> {
        let value = self.value(expr)?;
        let (from, to) = (self.ty(value), self.types.unqualified(to));
        if from == to {
            return Ok(value);
        }
        let is_sound = match (self.types.kind(from), self.types.kind(to)) {
            _ if self.types.is_arithmetic(from) && self.types.is_arithmetic(to) => {
                self.check_accessible(to, self.at(value))?;
                true
            }
            (Kind::Pointer(from), Kind::Pointer(to)) => self.are_interchangeable(from, to),
            (Kind::Int { .. }, Kind::Pointer(_)) => self.is_null(value),
            (Kind::Pointer(_), Kind::Int { .. }) => to == Ty::BOOL,
            _ if self.types.are_alike_vectors(from, to) => true,
            (Kind::Vector(..), Kind::Vector(..))
                if self.types.size(from) == self.types.size(to)
                    && self.is_untyped_vector(value) =>
            {
                true
            }
            (_, Kind::Unsupported) => return Err(self.unsupported_type(self.at(value), to)),
            _ => {
                let (from, to) = (self.spell_type(from), self.spell_type(to));
                return fail(self.at(value), format!("{from} cannot be converted to {to}"));
            }
        };
        if !is_sound {
            let warning = match self.types.is_int(from) || self.types.is_int(to) {
                true => Warning::IntConversion,
                false => Warning::IncompatiblePointers,
            };
            let (from, to) = (self.spell_type(from), self.spell_type(to));
            self.warn(
                warning,
                self.at(value),
                format!("{from} is converted to {to} without a cast"),
            )?;
        }
        Ok(self.convert(value, to))
    }

    /// Whether a pointer to one type may silently stand for a pointer to another.
    pub(super) fn are_interchangeable(&self, a: Ty, b: Ty) -> bool {
        let types = &self.types;
        types.is_void(a)
            || types.is_void(b)
            || types.compatible_unqualified(a, b)
            || (types.is_int(a) && types.is_int(b) && types.size(a) == types.size(b))
    }

    /// `(to) expr`.
    pub fn cast(&mut self, expr: ExprId, to: Ty, at: Pos) -> Result<ExprId> {
        if let (Form::Object(Base::Local(_), _), true) = (self.form(expr), self.types.is_void(to))
            && self.types.kind(self.ty(expr)) == Kind::Unsupported
        {
            return Ok(self.nothing(at));
        }
        let value = self.value(expr)?;
        let (from, to) = (self.ty(value), self.types.unqualified(to));
        match (self.types.kind(from), self.types.kind(to)) {
            (_, Kind::Void) => return Ok(self.convert(value, to)),
            (_, Kind::Array(..) | Kind::Function(_)) => {}
            (Kind::Float(_), Kind::Pointer(_)) | (Kind::Pointer(_), Kind::Float(_)) => {}
            _ => {
                self.check_accessible(to, at)?;
                let is_numeric = self.types.is_arithmetic(from) && self.types.is_arithmetic(to);
                let types = &self.types;
                let has_same_bits = types.size(from) == types.size(to)
                    && [from, to].iter().all(|&ty| types.is_vector(ty) || types.is_int(ty));
                if to == Ty::FLOAT16 && from == to {
                    self.body.unrounded.remove(&value);
                }
                if from == to
                    || is_numeric
                    || has_same_bits
                    || (self.types.is_scalar(from) && self.types.is_scalar(to))
                {
                    return Ok(self.convert(value, to));
                }
                let record = self.types.record(to).filter(|record| record.is_union);
                let mut fields = record.into_iter().flat_map(|record| &record.fields);
                if fields.any(|field| self.types.compatible_unqualified(field.ty, from)) {
                    return Ok(self.union_of(value, to));
                }
            }
        }
        let (from, to) = (self.spell_type(from), self.spell_type(to));
        fail(at, format!("{from} cannot be cast to {to}"))
    }

    /// A value of a union, from that of one of its members.
    pub(super) fn union_of(&mut self, value: ExprId, union: Ty) -> ExprId {
        let at = self.at(value);
        let local = self.add_local(union, at);
        let stores = vec![Store { offset: 0, bits: None, value }];
        let object =
            self.initialized(Initializer { local, shared: Vec::new(), template: None, stores }, at);
        self.add(Form::Load(object), union, at)
    }
}
