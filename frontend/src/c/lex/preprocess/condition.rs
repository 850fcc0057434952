//! The expressions of `#if`, in 64 bits.

use crate::c::{
    error::{Fault, Result, fail},
    lex::{
        Lexer, Tok, Token,
        literal::{self, Number},
    },
    types::Ty,
    warning::Warning,
};

#[derive(Clone, Copy)]
struct Value {
    bits: i64,
    is_unsigned: bool,
}

impl From<bool> for Value {
    fn from(holds: bool) -> Value {
        Value { bits: holds.into(), is_unsigned: false }
    }
}

/// How tightly an operator binds. The comma and `?:` are below the binary ones.
fn precedence(kind: Tok) -> Option<u8> {
    match (kind, kind.precedence()) {
        (Tok::Comma, _) => Some(0),
        (Tok::Question, _) => Some(1),
        (_, 0) => None,
        (_, level) => Some(level + 1),
    }
}

/// An operator's result, or nothing for a division by zero.
fn apply(operator: Tok, left: Value, right: Value) -> Option<Value> {
    let is_shift = matches!(operator, Tok::Shl | Tok::Shr);
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !is_shift);
    let wide =
        |bits: i64, is_unsigned| if is_unsigned { i128::from(bits as u64) } else { bits.into() };
    let a = wide(left.bits, is_unsigned);
    let b = wide(right.bits, if is_shift { right.is_unsigned } else { is_unsigned });
    let bits = match operator {
        Tok::Comma => return Some(right),
        Tok::OrOr => return Some((a != 0 || b != 0).into()),
        Tok::AndAnd => return Some((a != 0 && b != 0).into()),
        Tok::Equal => return Some((a == b).into()),
        Tok::NotEqual => return Some((a != b).into()),
        Tok::Less => return Some((a < b).into()),
        Tok::Greater => return Some((a > b).into()),
        Tok::LessEqual => return Some((a <= b).into()),
        Tok::GreaterEqual => return Some((a >= b).into()),
        Tok::Pipe => a | b,
        Tok::Caret => a ^ b,
        Tok::Amp => a & b,
        // A negative count shifts the other way.
        _ if is_shift && (operator == Tok::Shl) == (b >= 0) => a << b.abs().min(64),
        _ if is_shift => a >> b.abs().min(64),
        Tok::Plus => a + b,
        Tok::Minus => a - b,
        Tok::Star => a.wrapping_mul(b),
        Tok::Slash => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    };
    Some(Value { bits: bits as i64, is_unsigned })
}

impl Lexer<'_> {
    /// Reads an expression and the token of this kind after it.
    pub(super) fn constant_until(&mut self, end: Tok) -> Result<i64> {
        Ok(self.enclosed(end, true)?.bits)
    }

    /// `is_live` is false within an operand that is not evaluated.
    fn enclosed(&mut self, end: Tok, is_live: bool) -> Result<Value> {
        match self.operation(0, is_live)? {
            (value, next) if next.kind == end => Ok(value),
            (_, next) if end == Tok::End => Err(self.unexpected(next, "an operator")),
            (_, next) => Err(self.unexpected(next, &format!("`{}`", end.text()))),
        }
    }

    /// Reads operands and the operators of at least this precedence, and gives the token after them.
    fn operation(&mut self, least: u8, is_live: bool) -> Result<(Value, Token)> {
        let (mut left, mut operator) = (self.operand(is_live)?, self.expanded());
        while let Some(level) = precedence(operator.kind).filter(|&level| level >= least) {
            let holds = left.bits != 0;
            if operator.kind == Tok::Question {
                let (first, (second, next)) = self.nested(operator.start, |it| {
                    let first = it.enclosed(Tok::Colon, is_live && holds)?;
                    Ok((first, it.operation(level, is_live && !holds)?))
                })?;
                let bits = if holds { first.bits } else { second.bits };
                (left, operator) =
                    (Value { bits, is_unsigned: first.is_unsigned || second.is_unsigned }, next);
                continue;
            }
            let is_decided = operator.kind == if holds { Tok::OrOr } else { Tok::AndAnd };
            let (right, next) = self.operation(level + 1, is_live && !is_decided)?;
            left = match apply(operator.kind, left, right) {
                Some(value) => value,
                None if is_live => return fail(operator.start, "this divides by zero"),
                None => left,
            };
            operator = next;
        }
        Ok((left, operator))
    }

    fn operand(&mut self, is_live: bool) -> Result<Value> {
        let token = self.expanded();
        let (spelling, at) = (self.spelling(token), token.start);
        Ok(match token.kind {
            Tok::LParen => self.nested(at, |it| it.enclosed(Tok::RParen, is_live))?,
            Tok::Plus | Tok::Minus | Tok::Tilde | Tok::Bang => {
                let value = self.nested(at, |it| it.operand(is_live))?;
                match token.kind {
                    Tok::Plus => value,
                    Tok::Minus => Value { bits: value.bits.wrapping_neg(), ..value },
                    Tok::Tilde => Value { bits: !value.bits, ..value },
                    _ => (value.bits == 0).into(),
                }
            }
            Tok::Number => {
                match literal::number(spelling).map_err(|cause| Fault::new(at, cause))? {
                    Number::Int(bits, ..) => {
                        let has_suffix = spelling.iter().any(|byte| matches!(byte, b'u' | b'U'));
                        Value { bits: bits as i64, is_unsigned: has_suffix || (bits as i64) < 0 }
                    }
                    Number::BitPrecise(value, signed) if let Ok(bits) = u64::try_from(value) => {
                        Value { bits: bits as i64, is_unsigned: !signed || (bits as i64) < 0 }
                    }
                    _ => return fail(at, "the preprocessor computes only with integers"),
                }
            }
            Tok::Character => self.character_value(token)?,
            _ if spelling == b"defined" => self.defined()?.into(),
            Tok::True | Tok::False => (token.kind == Tok::True).into(),
            kind if kind.is_word() => {
                if is_live && !self.includes.in_system_header() {
                    let message = format!("{} is no macro, so it counts as 0", self.shown(token));
                    self.warn(Warning::Undefined, Fault::new(at, message));
                }
                false.into()
            }
            _ => return Err(self.unexpected(token, "a value")),
        })
    }

    /// Reads the operand of `defined`.
    fn defined(&mut self) -> Result<bool> {
        let first = self.unexpanded();
        let name = if first.kind == Tok::LParen { self.unexpanded() } else { first };
        if !name.kind.is_word() {
            return Err(self.unexpected(name, "a macro's name"));
        }
        if first.kind == Tok::LParen {
            self.expect(Tok::RParen)?;
        }
        Ok(self.macros.is_defined(name.name))
    }

    fn character_value(&self, token: Token) -> Result<Value> {
        let unsigned_char = self.options.unsigned_char;
        let (bits, ty) = literal::character_value(self.spelling(token), unsigned_char)
            .or_else(|why| fail(token.start, why))?;
        Ok(Value { bits, is_unsigned: if ty == Ty::CHAR { unsigned_char } else { ty != Ty::INT } })
    }
}
