//! Operators and their precedence. Chains of one operator are read in loops, so that their length
//! is not limited.

use smallvec::SmallVec;

use super::Parser;
use crate::c::{
    error::{Result, fail},
    lex::{Pos, Tok},
    sema::Call,
    tree::{Base, ExprId, Form},
    types::Ty,
};

/// The operator inside a compound assignment.
fn compounded(kind: Tok) -> Option<Tok> {
    Some(match kind {
        Tok::PlusAssign => Tok::Plus,
        Tok::MinusAssign => Tok::Minus,
        Tok::StarAssign => Tok::Star,
        Tok::SlashAssign => Tok::Slash,
        Tok::PercentAssign => Tok::Percent,
        Tok::AmpAssign => Tok::Amp,
        Tok::PipeAssign => Tok::Pipe,
        Tok::CaretAssign => Tok::Caret,
        Tok::ShlAssign => Tok::Shl,
        Tok::ShrAssign => Tok::Shr,
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<ExprId> {
        let mut left = self.assignment()?;
        while self.eat(Tok::Comma) {
            let right = self.assignment()?;
            left = self.sema.comma(left, right)?;
        }
        Ok(left)
    }

    /// Reads an expression, and gives its value.
    pub(super) fn expression_value(&mut self) -> Result<ExprId> {
        let expr = self.expression()?;
        self.sema.value(expr)
    }

    /// The same, for one that ends at a comma.
    pub(super) fn value(&mut self) -> Result<ExprId> {
        let expr = self.assignment()?;
        self.sema.value(expr)
    }

    /// Reads an integer constant expression. `what` names it in the error.
    pub(super) fn constant(&mut self, what: &str) -> Result<i128> {
        Ok(self.typed_constant(what)?.0)
    }

    /// The same, with its type.
    pub(super) fn typed_constant(&mut self, what: &str) -> Result<(i128, Ty)> {
        let expr = self.as_constant(|parser| parser.nested(Self::conditional))?;
        let value = self.sema.value(expr)?;
        Ok((self.sema.required_int(value, what)?, self.sema.ty(value)))
    }

    /// Reads something that is to be a constant if it can be.
    pub(super) fn as_constant(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<ExprId>,
    ) -> Result<ExprId> {
        let outer = std::mem::replace(&mut self.sema.in_constant_expression, true);
        let expr = read(self);
        self.sema.in_constant_expression = outer;
        expr
    }

    pub(super) fn assignment(&mut self) -> Result<ExprId> {
        self.nested(|parser| {
            let target = parser.conditional()?;
            let operator = compounded(parser.token.kind);
            if operator.is_none() && !parser.at(Tok::Assign) {
                return Ok(target);
            }
            let (at, value) = (parser.advance().start, parser.assignment()?);
            match operator {
                Some(operator) => parser.sema.compound(operator, target, value, false, at),
                None => parser.sema.assign(target, value, at),
            }
        })
    }

    #[inline]
    fn conditional(&mut self) -> Result<ExprId> {
        let first = self.binary(0)?;
        if self.at(Tok::Question) { self.conditional_chain(first) } else { Ok(first) }
    }

    fn conditional_chain(&mut self, mut last: ExprId) -> Result<ExprId> {
        let mut arms = SmallVec::<[_; 4]>::new();
        while self.at(Tok::Question) {
            let (at, tested) = (self.advance().start, self.sema.value(last)?);
            let condition = self.sema.condition(tested)?;
            arms.push(if !self.at(Tok::Colon) {
                (condition, self.expression()?, at)
            } else if self.sema.truth(condition).is_some() {
                (condition, tested, at)
            } else {
                let (compute, value) = self.sema.save(tested);
                let condition = self.sema.condition(value)?;
                (self.sema.then(compute, condition), value, at)
            });
            self.expect(Tok::Colon)?;
            last = self.binary(0)?;
        }
        arms.into_iter().try_rfold(last, |no, (condition, yes, at)| {
            self.sema.conditional(condition, yes, no, at)
        })
    }

    /// Reads operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Result<ExprId> {
        let mut left = self.unary()?;
        while self.token.kind.precedence() > floor {
            let operator = self.advance();
            let right = self.binary(operator.kind.precedence())?;
            left = self.sema.binary(operator.kind, left, right, operator.start)?;
        }
        Ok(left)
    }

    /// Reads a cast or a unary expression.
    fn unary(&mut self) -> Result<ExprId> {
        match self.token.kind {
            Tok::Identifier
            | Tok::Number
            | Tok::String
            | Tok::Character
            | Tok::Generic
            | Tok::True
            | Tok::False
            | Tok::Nullptr => {
                let primary = self.primary()?;
                self.postfix(primary)
            }
            Tok::LParen => {
                let at = self.advance().start;
                if self.starts_type(self.token) { self.cast(at) } else { self.group() }
            }
            _ => self.nested(Self::prefixed),
        }
    }

    /// Reads what follows a `(` that starts no type.
    fn group(&mut self) -> Result<ExprId> {
        let inner =
            if self.at(Tok::LBrace) { self.statement_expression()? } else { self.expression()? };
        self.expect(Tok::RParen)?;
        self.postfix(inner)
    }

    /// Reads a type and its `)`. Also gives what computes the sizes in it.
    pub(super) fn type_operand(&mut self) -> Result<(Ty, Vec<ExprId>)> {
        let first = self.sizes.len();
        let ty = self.type_name()?;
        self.expect(Tok::RParen)?;
        Ok((ty, self.sizes.split_off(first)))
    }

    /// Reads a type whose sizes are never computed.
    pub(super) fn unevaluated_type(&mut self) -> Result<Ty> {
        let first = self.sizes.len();
        let ty = self.type_name()?;
        self.sizes.truncate(first);
        Ok(ty)
    }

    /// Evaluates the sizes in a type before an expression of that type.
    pub(super) fn after_sizes(&mut self, sizes: &[ExprId], expr: ExprId) -> Result<ExprId> {
        let Some(&first) = sizes.first() else { return Ok(expr) };
        let sizes = sizes[1..].iter().fold(first, |before, &size| self.sema.then(before, size));
        self.sema.comma(sizes, expr)
    }

    /// Reads a cast or a compound literal, after its `(`.
    fn cast(&mut self, at: Pos) -> Result<ExprId> {
        let mut storage = SmallVec::<[Tok; 2]>::new();
        while let Tok::Static | Tok::Constexpr | Tok::Register = self.token.kind {
            storage.push(self.advance().kind);
        }
        let (ty, sizes) = self.type_operand()?;
        let result = if self.at(Tok::LBrace) || !storage.is_empty() {
            let literal = self.compound_literal(ty, &storage, at)?;
            self.postfix(literal)?
        } else {
            let operand = self.nested(Self::unary)?;
            self.sema.cast(operand, ty, at)?
        };
        self.after_sizes(&sizes, result)
    }

    fn prefixed(&mut self) -> Result<ExprId> {
        let (operator, at) = (self.token.kind, self.token.start);
        match operator {
            Tok::Sizeof | Tok::Alignof => return self.measure(),
            Tok::Real | Tok::Imag => {}
            Tok::AndAnd => {
                self.advance();
                return self.label_address();
            }
            Tok::Amp | Tok::Star | Tok::Plus | Tok::Minus | Tok::Tilde | Tok::Bang => {}
            Tok::Increment | Tok::Decrement | Tok::Extension => {}
            _ => return Err(self.expected("an expression")),
        }
        self.advance();
        let operand = self.unary()?;
        match operator {
            Tok::Extension => Ok(operand),
            Tok::Real | Tok::Imag => self.sema.complex_part(operand, operator == Tok::Imag, at),
            Tok::Amp => self.sema.address_of(operand, at),
            Tok::Star => self.sema.dereference(operand, at),
            Tok::Increment | Tok::Decrement => self.increment(operator, operand, false, at),
            _ => self.sema.prefix(operator, operand, at),
        }
    }

    fn increment(
        &mut self,
        operator: Tok,
        target: ExprId,
        gives_old: bool,
        at: Pos,
    ) -> Result<ExprId> {
        let one = self.sema.int(1, Ty::INT, at);
        let operator = if operator == Tok::Increment { Tok::Plus } else { Tok::Minus };
        self.sema.compound(operator, target, one, gives_old, at)
    }

    /// Reads `sizeof` or `_Alignof`, and its operand.
    fn measure(&mut self) -> Result<ExprId> {
        let keyword = self.advance();
        let (at, next) = (keyword.start, self.peek());
        let (mut sizes, mut operand, mut ty) = (Vec::new(), None, Ty::VOID);
        if self.at(Tok::LParen) && self.starts_type(next) {
            self.advance();
            (ty, sizes) = self.type_operand()?;
            if self.at(Tok::LBrace) {
                let literal = self.compound_literal(ty, &[], at)?;
                operand = Some(self.postfix(literal)?);
            }
        } else {
            operand = Some(self.unary()?);
        }
        let mut asked = 0;
        if let Some(operand) = operand {
            ty = self.sema.ty(operand);
            match self.sema.form(operand) {
                Form::BitField(..) => {
                    return fail(at, "a bit-field has no size or alignment of its own");
                }
                _ if self.sema.types.is_variable_length(ty) => {
                    sizes.push(self.sema.value(operand)?)
                }
                _ if let Some((member, align)) = self.sema.body.latest_member
                    && member == operand =>
                {
                    asked = align
                }
                Form::Object(Base::Local(id), 0) if self.sema.body.locals[id].ty == ty => {
                    asked = self.sema.body.locals[id].align;
                }
                Form::Object(Base::Global(id), 0) if self.sema.globals[id].ty == ty => {
                    asked = self.sema.globals[id].properties.align;
                }
                _ => {}
            }
        }
        if keyword.kind == Tok::Alignof {
            self.sema.size_of(self.sema.types.innermost(ty), at)?;
            return Ok(self.sema.int(
                if asked == 0 { self.sema.types.align(ty) } else { asked },
                Ty::ULONG,
                at,
            ));
        }
        let size = self.sema.size_of(ty, at)?;
        if self.sema.types.is_variable_length(ty) {
            self.after_sizes(&sizes, size)
        } else {
            Ok(size)
        }
    }

    pub(super) fn postfix(&mut self, mut expr: ExprId) -> Result<ExprId> {
        loop {
            let (operator, at) = (self.token.kind, self.token.start);
            expr = match operator {
                Tok::LBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.expect(Tok::RBracket)?;
                    self.sema.subscript(expr, index, at)?
                }
                Tok::LParen => {
                    let call = self.arguments(self.sema.at(expr))?;
                    self.sema.call(expr, call)?
                }
                Tok::Dot | Tok::Arrow => {
                    self.advance();
                    let record = if operator == Tok::Dot {
                        expr
                    } else {
                        self.sema.dereference(expr, at)?
                    };
                    let (name, at) = self.identifier()?;
                    self.sema.member(record, name, &self.tokens.names, at)?
                }
                Tok::Increment | Tok::Decrement => {
                    self.advance();
                    self.increment(operator, expr, true, at)?
                }
                _ => return Ok(expr),
            };
        }
    }

    /// Reads the arguments of a call of what stands at `at`, with their parentheses.
    pub(super) fn arguments(&mut self, at: Pos) -> Result<Call> {
        let mut call = Call { args: SmallVec::new(), at, line: self.advance().line };
        while !self.at(Tok::RParen) || self.previous.kind == Tok::Comma {
            call.args.push(self.value()?);
            if !self.eat(Tok::Comma) {
                break;
            }
        }
        self.expect(Tok::RParen)?;
        Ok(call)
    }
}
