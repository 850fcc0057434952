//! The part of a declaration before its declarators: storage class, qualifiers and base type.

use super::{Parser, attributes::Attributes};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Pos, Tok},
    types::{ATOMIC, CONST, Qualifiers, RESTRICT, Ty, VOLATILE},
};

/// What the specifiers of a declaration say.
pub struct Specifiers {
    pub ty: Ty,
    /// `typedef`, `extern`, `static`, `auto` or `register`.
    pub storage: Option<Tok>,
    pub thread_local: bool,
    pub inline: bool,
    pub is_constexpr: bool,
    /// `__auto_type`, or C23's `auto`: `ty` holds only the qualifiers.
    pub is_inferred: bool,
    /// No type is given, so it is `int`.
    pub is_implicit: bool,
    /// The type is a structure or union without a tag, defined here.
    pub is_anonymous_record: bool,
    pub attributes: Attributes,
    pub at: Pos,
}

/// The keywords of a basic type, which may stand in any order.
#[derive(Default, PartialEq)]
struct Words {
    /// One that names a type, or a type that is no keyword.
    base: Option<Ty>,
    /// Whether the base is a keyword, which others may modify.
    is_keyword: bool,
    sign: Option<Tok>,
    shorts: u32,
    longs: u32,
    complex: bool,
    /// That of `_BitInt`.
    width: Option<i128>,
}

impl Words {
    fn is_empty(&self) -> bool {
        *self == Words::default()
    }

    /// The type, but for `_Complex`.
    fn resolve(&self) -> Option<Ty> {
        if self.width.is_some() && (self.base.is_some() || self.shorts + self.longs > 0) {
            return None;
        }
        let default = if self.complex
            && self.width.is_none()
            && self.sign.is_none()
            && self.shorts + self.longs == 0
        {
            Ty::DOUBLE
        } else {
            Ty::INT
        };
        let signed = match (self.base.unwrap_or(default), self.shorts, self.longs) {
            (base, 0, 0) if self.sign.is_none() => return Some(base),
            _ if self.base.is_some() && !self.is_keyword => return None,
            (Ty::DOUBLE, 0, 1) if self.sign.is_none() => return Some(Ty::LONG_DOUBLE),
            (Ty::CHAR, 0, 0) => Ty::SCHAR,
            (base @ (Ty::INT | Ty::INT128), 0, 0) => base,
            (Ty::INT, 1, 0) => Ty::SHORT,
            (Ty::INT, 0, 1) => Ty::LONG,
            (Ty::INT, 0, 2) => Ty::LLONG,
            _ => return None,
        };
        Some(if self.sign == Some(Tok::Unsigned) { signed.to_unsigned() } else { signed })
    }
}

/// The qualifier that a token is.
pub fn qualifier(kind: Tok) -> Option<Qualifiers> {
    match kind {
        Tok::Const => Some(CONST),
        Tok::Volatile => Some(VOLATILE),
        Tok::Restrict => Some(RESTRICT),
        Tok::Atomic => Some(ATOMIC),
        _ => None,
    }
}

fn basic_type(kind: Tok) -> Option<Ty> {
    match kind {
        Tok::Void => Some(Ty::VOID),
        Tok::Bool => Some(Ty::BOOL),
        Tok::Char => Some(Ty::CHAR),
        Tok::Int | Tok::AutoType => Some(Ty::INT),
        Tok::Int128 => Some(Ty::INT128),
        Tok::Float => Some(Ty::FLOAT),
        Tok::Double => Some(Ty::DOUBLE),
        _ => None,
    }
}

impl Parser<'_> {
    /// Reads specifiers, of which there may be none.
    pub(super) fn specifiers(&mut self) -> Result<Specifiers> {
        let mut result = Specifiers {
            ty: Ty::INT,
            storage: None,
            thread_local: false,
            inline: false,
            is_constexpr: false,
            is_inferred: false,
            is_implicit: false,
            is_anonymous_record: false,
            attributes: self.leading_attributes.take().unwrap_or_default(),
            at: self.token.start,
        };
        let (mut words, mut qualifiers, mut infers) = (Words::default(), 0, false);
        loop {
            let token = self.token;
            if let Some(ty) = self.type_specifier(&words, &mut result)? {
                if words.base.replace(ty).is_some() {
                    return fail(token.start, "this declaration already has a type")
                        .map_err(|fault| fault.note("is a `;` missing before this?"));
                }
                words.is_keyword = basic_type(token.kind).is_some();
                continue;
            }
            match token.kind {
                kind if let Some(qualifier) = qualifier(kind) => qualifiers |= qualifier,
                Tok::Auto if self.is_c23() => infers = true,
                Tok::Constexpr => (result.is_constexpr, qualifiers) = (true, qualifiers | CONST),
                Tok::BitInt if words.width.is_none() => {
                    self.advance();
                    words.width = Some(self.parenthesized(|it| it.constant("a width"))?);
                    continue;
                }
                Tok::Typedef | Tok::Extern | Tok::Static | Tok::Auto | Tok::Register => {
                    if result.storage.replace(token.kind).is_some() {
                        return fail(token.start, "this declaration already has a storage class");
                    }
                }
                Tok::Signed | Tok::Unsigned if words.sign.is_some() => {
                    return fail(token.start, "this type already has a sign");
                }
                Tok::Signed | Tok::Unsigned => words.sign = Some(token.kind),
                Tok::Short => words.shorts += 1,
                Tok::Long => words.longs += 1,
                Tok::Complex => words.complex = true,
                Tok::ThreadLocal => result.thread_local = true,
                Tok::Inline => result.inline = true,
                Tok::Noreturn => result.attributes.properties.no_return = true,
                Tok::Extension => {}
                Tok::Alignas => {
                    self.advance();
                    let attributes = &mut result.attributes;
                    attributes.alignas =
                        self.parenthesized(Self::alignment)?.max(attributes.alignas);
                    attributes.properties.align =
                        attributes.properties.align.max(attributes.alignas);
                    continue;
                }
                _ if self.at_attribute() => {
                    self.attributes(&mut result.attributes)?;
                    continue;
                }
                _ => break,
            }
            self.advance();
        }
        result.is_inferred |= infers && words.is_empty();
        if infers && !words.is_empty() {
            // Beside a type, it is the storage class that it always was.
            result.storage.get_or_insert(Tok::Auto);
        }
        result.is_implicit = words.is_empty() && !infers;
        if result.is_constexpr {
            result.storage = Some(Tok::Static);
        }
        let Some(mut ty) = words.resolve() else {
            return fail(result.at, "these keywords do not make a type");
        };
        if let Some(width) = words.width {
            ty = self.bit_precise(width, ty == Ty::INT, result.at)?;
        }
        let types = &mut self.sema.types;
        if words.complex && types.is_arithmetic(ty) && ty != Ty::FLOAT16 {
            ty = types.complex(ty);
        } else if words.complex {
            let spelling = format!("_Complex {}", types.spell(ty));
            ty = types.unsupported(spelling, 2 * types.size(ty), types.align(ty));
        }
        if qualifiers & RESTRICT != 0 && types.pointee(types.innermost(ty)).is_none() {
            return fail(result.at, "only a pointer can be `restrict`");
        }
        result.ty = types.qualified(ty, qualifiers);
        Ok(result)
    }

    pub(super) fn bit_precise(&mut self, width: i128, signed: bool, at: Pos) -> Result<Ty> {
        match width {
            129.. => Err(Fault::unsupported(at, "a `_BitInt` of more than 128 bits")),
            _ if width <= signed.into() => fail(at, "this `_BitInt` has no bit for its value"),
            _ => Ok(self.sema.types.bit_precise(width as u8, signed)),
        }
    }

    /// Reads a specifier that names a type, if one stands here.
    #[inline]
    fn type_specifier(&mut self, words: &Words, result: &mut Specifiers) -> Result<Option<Ty>> {
        let token = self.token;
        let ty = match token.kind {
            kind if let Some(ty) = basic_type(kind) => ty,
            Tok::Identifier => match self.typedef(token) {
                Some(ty) if words.is_empty() => ty,
                // `_Float32` and its like are keywords in gcc, so `_Complex` can stand before them.
                Some(ty) if words.base.is_none() && self.text(token.name).starts_with("_Float") => {
                    ty
                }
                None if words.is_empty()
                    && matches!(self.peek().kind, Tok::Identifier | Tok::Star) =>
                {
                    return Err(self.undeclared("type", token.name, token.start));
                }
                _ => return Ok(None),
            },
            Tok::Struct | Tok::Union => return self.nested(|it| it.record(result)).map(Some),
            Tok::Enum => return self.nested(Self::enumeration).map(Some),
            Tok::Typeof | Tok::TypeofUnqual => {
                self.advance();
                let ty = self.nested(|it| it.parenthesized(Self::type_or_expression))?;
                let is_whole = token.kind == Tok::Typeof;
                return Ok(Some(if is_whole {
                    ty
                } else {
                    self.sema.types.without_qualifiers(ty)
                }));
            }
            Tok::Atomic if self.peek().kind == Tok::LParen => {
                self.advance();
                let ty = self.parenthesized(Self::type_name)?;
                if self.sema.types.is_array(ty) || self.sema.types.is_function(ty) {
                    return fail(token.start, "an array or a function cannot be `_Atomic`");
                }
                return Ok(Some(ty.with(ATOMIC)));
            }
            _ => return Ok(None),
        };
        result.is_inferred |= token.kind == Tok::AutoType;
        self.advance();
        Ok(Some(ty))
    }

    fn type_or_expression(&mut self) -> Result<Ty> {
        if self.starts_type(self.token) {
            return self.type_name();
        }
        let expr = self.expression()?;
        let ty = self.sema.ty(expr);
        if self.sema.types.is_variably_modified(ty) {
            self.sizes.push(self.sema.value(expr)?);
        }
        Ok(ty)
    }
}
