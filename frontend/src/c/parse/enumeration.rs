//! `enum` specifiers.

use super::{Parser, attributes::Attributes, scope::Binding};
use crate::c::{
    error::{Result, fail},
    lex::{Name, Tok},
    tree::Integer,
    types::Ty,
};

impl Parser<'_> {
    /// Reads an `enum` specifier.
    pub(super) fn enumeration(&mut self) -> Result<Ty> {
        let (start, mut attributes) = (self.token.start, Attributes::default());
        let (keyword, tag) = (self.token, self.tag(&mut attributes)?);
        let fixed = self.fixed_type()?;
        let (ty, earlier) = self.tagged_type(keyword, tag, fixed.is_some())?;
        if let Some(fixed) = fixed {
            if self.sema.types.is_complete(ty) && self.sema.types.underlying(ty) != fixed {
                return fail(start, "this enumeration was declared with another type");
            }
            self.sema.types.define_enum(ty, fixed);
        }
        if !self.eat(Tok::LBrace) {
            return Ok(ty);
        }
        let all = self.enumerators(fixed.map(|_| ty), earlier.is_some())?;
        self.attributes(&mut attributes)?;
        if fixed.is_none() {
            self.check_first_definition(ty, start)?;
            let (least, most) =
                all.iter().fold((0, 0), |(least, most), it| (it.1.min(least), it.1.max(most)));
            let is_packed = attributes.packed || self.sema.options.short_enums;
            let sizes = if is_packed { &[1, 2, 4, 8][..] } else { &[4, 8] };
            let holds = |ty| [least, most].iter().all(|&it| self.sema.wrap(it, ty) == it);
            let mut candidates = sizes.iter().filter_map(|&size| Ty::int(size, least < 0));
            let underlying = candidates.find(|&ty| holds(ty)).unwrap_or(Ty::LONG);
            let underlying = self.resized(underlying, &attributes, start)?;
            if !self.sema.types.is_int(underlying) {
                return fail(start, "an enumeration must be an integer");
            }
            self.sema.types.define_enum(ty, underlying);
        }
        let ty = self.unified(ty, tag, earlier)?;
        if let Some(describer) = &mut self.sema.describer {
            let named =
                all.iter().map(|&(name, value)| (self.tokens.names.text(name).to_owned(), value));
            describer.enumerators.insert(ty, named.collect());
        }
        let is_wide = |value| i32::try_from(value).is_err();
        let all_are_own = fixed.is_some() || (self.is_c23() && all.iter().any(|it| is_wide(it.1)));
        for (name, value) in all.into_iter().filter(|it| all_are_own || is_wide(it.1)) {
            self.scopes.ordinary.set(name, Binding::Constant(Integer::new(value), ty));
        }
        Ok(ty)
    }

    /// Reads the `: type` of an enumeration, if it has one. A bit-field's width is no type.
    fn fixed_type(&mut self) -> Result<Option<Ty>> {
        if !self.at(Tok::Colon) {
            return Ok(None);
        }
        let next = self.peek();
        if !self.starts_type(next) {
            return Ok(None);
        }
        self.advance();
        let ty = self.type_specifiers("a type")?.ty;
        if !self.sema.types.is_int(ty) {
            return fail(next.start, "an enumeration must be an integer");
        }
        Ok(Some(self.sema.types.underlying(ty)))
    }

    /// Reads and declares the enumerators, up to and with the `}`.
    fn enumerators(&mut self, fixed: Option<Ty>, is_repeated: bool) -> Result<Vec<(Name, i128)>> {
        let (mut all, mut next) = (Vec::new(), (0i128, Ty::INT));
        loop {
            let (name, at) = self.identifier()?;
            self.skip_attributes()?;
            let (value, given) = if self.eat(Tok::Assign) {
                self.typed_constant("an enumerator's value")?
            } else {
                next
            };
            let ty = match fixed {
                Some(ty) => Some(ty).filter(|&ty| self.sema.wrap(value, ty) == value),
                None => self.provisional_type(value, given),
            };
            let Some(ty) = ty else {
                let room = if fixed.is_some() { "its type" } else { "64 bits" };
                return fail(at, format!("this enumerator does not fit in {room}"));
            };
            match self.scopes.ordinary.get_innermost(name) {
                Some(Binding::Constant(old, _)) if is_repeated && old.get() == value => {}
                _ => self.bind(name, Binding::Constant(Integer::new(value), ty), at)?,
            }
            all.push((name, value));
            next = (value.wrapping_add(1), ty);
            if !self.eat(Tok::Comma) || self.at(Tok::RBrace) {
                return self.expect(Tok::RBrace).map(|()| all);
            }
        }
    }

    /// The type that an enumerator has before the `}`: `int`, or else that of the value it is given.
    fn provisional_type(&self, value: i128, given: Ty) -> Option<Ty> {
        let types = &self.sema.types;
        let own = Ty::int(types.size(given).clamp(4, 8), types.is_signed(given))?;
        [Ty::INT, own, Ty::LONG, Ty::ULONG]
            .into_iter()
            .find(|&ty| self.sema.wrap(value, ty) == value)
    }
}
