//! Names, literals and `_Generic`.

use super::{Parser, scope::Binding};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{
        Name, Pos, Tok, Token,
        literal::{self, Number},
    },
    tree::{ExprId, Form},
    types::{CONST, Kind, Ty},
};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Result<ExprId> {
        let token = self.token;
        if token.kind == Tok::String {
            let (bytes, element) = self.strings()?;
            return Ok(self.sema.string(bytes, element, token.start));
        }
        self.advance();
        match token.kind {
            Tok::Identifier if self.at(Tok::LParen) => self.callee(token.name, token.start),
            Tok::Identifier => self.variable(token.name, token.start),
            Tok::Number => {
                let number = literal::number(self.tokens.spelling(token));
                self.number(number.or_else(|why| fail(token.start, why))?, token.start)
            }
            Tok::True | Tok::False => {
                Ok(self.sema.int(token.kind == Tok::True, Ty::BOOL, token.start))
            }
            Tok::Nullptr => Ok(self.sema.int(0, Ty::NULLPTR, token.start)),
            Tok::Character => self.character(token),
            _ => self.parenthesized(|parser| parser.generic_selection(token.start)),
        }
    }

    fn number(&mut self, number: Number, at: Pos) -> Result<ExprId> {
        Ok(match number {
            Number::Int(value, ty) => self.sema.int(value, ty, at),
            Number::Float(value, ty) => self.sema.add(Form::Float(value), ty, at),
            Number::BitPrecise(value, signed) => {
                let width = (128 - value.leading_zeros()).max(1) + u32::from(signed);
                let ty = self.bit_precise(width.into(), signed, at)?;
                self.sema.int(value as i128, ty, at)
            }
            Number::Imaginary(real) => {
                let real = self.number(*real, at)?;
                let zero = self.sema.zero(self.sema.ty(real), at);
                self.sema.pair(zero, real, at)
            }
            Number::Unsupported => return Err(Fault::unsupported(at, "the type of this number")),
        })
    }

    fn character(&mut self, token: Token) -> Result<ExprId> {
        let (text, at) = (self.tokens.spelling(token), token.start);
        let (value, ty) = literal::character_value(text, self.sema.options.unsigned_char)
            .or_else(|why| fail(at, why))?;
        Ok(self.sema.int(value, if ty == Ty::CHAR { Ty::INT } else { ty }, at))
    }

    /// Reads strings that stand side by side. Gives their elements, without a final zero.
    pub(super) fn strings(&mut self) -> Result<(Vec<u8>, Ty)> {
        let mut tokens = smallvec::SmallVec::<[Token; 4]>::new();
        let mut element = Ty::CHAR;
        while self.at(Tok::String) {
            match literal::element_type(self.tokens.spelling(self.token)) {
                Ty::CHAR => {}
                wide if element == Ty::CHAR || element == wide => element = wide,
                _ => {
                    return fail(
                        self.token.start,
                        "strings with different prefixes cannot be joined",
                    );
                }
            }
            tokens.push(self.advance());
        }
        let Some(first) = tokens.first() else { return Err(self.expected("a string")) };
        let width = self.sema.types.size(element) as usize;
        let mut bytes = Vec::with_capacity(self.tokens.spelling(*first).len());
        let mut is_utf8 = false;
        for token in tokens {
            let text = self.tokens.spelling(token);
            is_utf8 |= self.is_c23() && text.starts_with(b"u8");
            literal::append_units(text, width, &mut bytes).or_else(|why| fail(token.start, why))?;
        }
        Ok((bytes, if is_utf8 && element == Ty::CHAR { Ty::UCHAR } else { element }))
    }

    /// What a name stands for in an expression.
    pub(super) fn variable(&mut self, name: Name, at: Pos) -> Result<ExprId> {
        if self.sema.body.chain.is_some()
            && let Some(variable) = self.outer_variable(name, at)?
        {
            return Ok(variable);
        }
        let sema = &mut self.sema;
        match self.scopes.ordinary.get(name) {
            Some(Binding::Global(id)) if sema.globals[id].is_nested => {
                self.mention_nested(id, at);
                Ok(self.sema.global(id, at))
            }
            Some(Binding::Local(local)) => Ok(sema.local(local, at)),
            Some(Binding::Global(id)) => match &sema.globals[id].properties.texts().unavailable {
                Some(why) => {
                    let message = format!("`{}` is unavailable: {why}", sema.globals[id].name);
                    fail(at, message.trim_end_matches([':', ' ']))
                }
                None => Ok(sema.global(id, at)),
            },
            Some(Binding::Constant(value, ty)) => Ok(sema.int(value.get(), ty, at)),
            Some(Binding::Array(address, ty)) => {
                let address = sema.local(address, at);
                let address = sema.value(address)?;
                Ok(sema.object_at(address, ty, at))
            }
            Some(Binding::Typedef(_)) => {
                fail(at, format!("expected an expression, found the type `{}`", self.text(name)))
            }
            None => match self.tokens.names.text(name) {
                "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => Ok(self.function_name(at)),
                text if sema.intrinsic(text).is_some() => {
                    fail(at, format!("`{text}` is an instruction, so it can only be called"))
                }
                _ => Err(self.undeclared("name", name, at)),
            },
        }
    }

    pub(super) fn function_name(&mut self, at: Pos) -> ExprId {
        let name = self.function.id.map_or("", |id| &self.sema.globals[id].name);
        self.sema.string(name.into(), Ty::CHAR.with(CONST), at)
    }

    /// What a name before a `(` stands for. For a builtin, reads the whole call.
    fn callee(&mut self, name: Name, at: Pos) -> Result<ExprId> {
        let binding = self.scopes.ordinary.get(name);
        let is_reserved = self.tokens.names.bytes(name).starts_with(b"__");
        if is_reserved && let Some(call) = self.builtin_call(name, binding, at)? {
            return Ok(call);
        }
        if binding.is_none() {
            self.declare_implicitly(name, at)?;
        }
        self.variable(name, at)
    }

    fn generic_selection(&mut self, at: Pos) -> Result<ExprId> {
        let control = match self.starts_type(self.token) {
            true => self.unevaluated_type()?,
            false => self.value().map(|value| self.sema.ty(value))?,
        };
        let (mut chosen, mut default) = (None, None);
        while self.eat(Tok::Comma) {
            let start = self.token.start;
            let ty = if self.eat(Tok::Default) { None } else { Some(self.unevaluated_type()?) };
            self.expect(Tok::Colon)?;
            let slot = match ty {
                None => &mut default,
                Some(ty) if self.sema.types.compatible(ty, control) => &mut chosen,
                Some(ty) if self.sema.types.kind(ty) == Kind::Unsupported => {
                    self.skip_argument()?;
                    continue;
                }
                Some(_) => &mut None,
            };
            if slot.replace(self.assignment()?).is_some() {
                return fail(start, "this `_Generic` already has such a case");
            }
        }
        let no_case = || {
            Fault::new(
                at,
                format!("this `_Generic` has no case for {}", self.sema.spell_type(control)),
            )
        };
        chosen.or(default).ok_or_else(no_case)
    }
}
