//! Values: literals, names, lists, dags, and the suffixes that may follow them.

use super::Parser;
use super::token::Token;
use crate::error::Result;
use crate::eval::{Operands, check_length, span};
use crate::limits;
use crate::source::Pos;
use crate::store::{Op, Symbol, Type, Val};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Value,
    /// In a record's name and after `#`, a word that is no local variable stands for itself.
    Name,
}

impl Parser {
    /// A value. `expected` gives a type to an empty list, and is not otherwise enforced.
    pub(super) fn value(&mut self, expected: Option<Type>) -> Result<Val> {
        self.value_in(Mode::Value, expected)
    }

    pub(super) fn value_in(&mut self, mode: Mode, expected: Option<Type>) -> Result<Val> {
        self.nested(|parser| {
            let mut value = parser.simple_value(mode, expected)?;
            loop {
                let pos = parser.pos;
                value = match parser.token {
                    Token::OpenBrace if mode == Mode::Value => parser.bit_slice(value),
                    Token::OpenSquare => parser.list_slice(value),
                    Token::Dot => parser.field_access(value),
                    Token::Paste => parser.paste(value, expected),
                    _ => return Ok(value),
                }
                .map_err(|error| parser.store.place(error, pos))?;
            }
        })
    }

    fn simple_value(&mut self, mode: Mode, expected: Option<Type>) -> Result<Val> {
        let pos = self.pos;
        let value = match self.token {
            Token::Name(name) => return self.named_value(name, mode),
            Token::Str(first) => return self.adjacent_strings(first),
            Token::OpenSquare => {
                return self.list(expected).map_err(|error| self.store.place(error, pos));
            }
            Token::OpenParen => return self.dag().map_err(|error| self.store.place(error, pos)),
            Token::OpenBrace => {
                return self.bit_sequence().map_err(|error| self.store.place(error, pos));
            }
            Token::Bang(op) => {
                return self.operator(op, expected).map_err(|error| self.store.place(error, pos));
            }
            Token::CodeBlock(text) => Val::text(text, true),
            Token::Number(int) => self.store.values.int(int),
            Token::Binary(int, width) => {
                let bits: Operands =
                    (0..width).map(|index| Val::bit(index < 64 && int >> index & 1 != 0)).collect();
                self.store.bits(&bits)
            }
            Token::True => Val::index(1),
            Token::False => Val::index(0),
            Token::Question => Val::UNSET,
            Token::Label(label) if self.operator.is_some() => {
                return Err(self.run_time_operand(label, pos));
            }
            Token::Label(_) => {
                let note = "a `$name` is a run-time operand, which can only be an argument of a dag; a constant is needed here";
                return Err(self.expected("a value").with_note(note));
            }
            _ => return Err(self.expected("a value")),
        };
        self.advance()?;
        Ok(value)
    }

    fn adjacent_strings(&mut self, first: Symbol) -> Result<Val> {
        self.advance()?;
        if !matches!(self.token, Token::Str(_)) {
            return Ok(Val::string(first));
        }
        let mut text = self.text(first).to_owned();
        while let Token::Str(more) = self.token {
            text.push_str(self.text(more));
            self.advance()?;
        }
        Ok(self.store.string(&text))
    }

    fn named_value(&mut self, name: Symbol, mode: Mode) -> Result<Val> {
        let pos = self.pos;
        self.advance()?;
        match self.token {
            // The name of a template argument.
            Token::Equals => Ok(Val::string(name)),
            Token::Less => {
                let class = self.class_named(name, pos)?;
                let arguments =
                    self.arguments(&|parser| &parser.store[class].template, true, pos)?;
                self.at(pos, |store| store.instance(class, &arguments, pos))
            }
            _ => match self.find_local(name) {
                Some(value) => Ok(value),
                None if mode == Mode::Name => Ok(Val::string(name)),
                None => self.find_global(name, pos),
            },
        }
    }

    /// Values up to `end`. Only a list may end with a comma.
    fn values_until(&mut self, end: Token, expected: Option<Type>) -> Result<Operands> {
        let mut values = Operands::new();
        while self.token != end || (end != Token::CloseSquare && !values.is_empty()) {
            values.push(self.value(expected)?);
            if !self.eat(Token::Comma)? {
                break;
            }
        }
        self.close(end)?;
        Ok(values)
    }

    fn list(&mut self, expected: Option<Type>) -> Result<Val> {
        let pos = self.pos;
        let wanted = expected.and_then(|ty| self.store.types.element(ty));
        if let (Some(ty), None) = (expected, wanted) {
            return Err(self.error(
                pos,
                format!("expected a value of type `{}`, found a list", self.store.type_name(ty)),
            ));
        }
        self.advance()?;
        let items = self.values_until(Token::CloseSquare, wanted)?;
        let mut element = None;
        for &item in items.iter().filter(|&&item| item != Val::UNSET) {
            let ty = self.store.type_of(item);
            element = Some(self.store.common_type(element.unwrap_or(ty), ty).ok_or_else(|| {
                let others = self.store.type_name(element.unwrap_or(ty));
                self.error(
                    pos,
                    format!("a list of `{others}` cannot also hold {}", self.store.describe(item)),
                )
            })?);
        }
        if self.token == Token::Less {
            let written = self.type_argument()?;
            let found = element.unwrap_or(written);
            element = Some(
                self.store
                    .common_type(found, written)
                    .ok_or_else(|| self.wrong_elements(&items, written, pos))?,
            );
        }
        let element = match (element, wanted) {
            (Some(found), Some(wanted)) if !self.store.is_convertible(found, wanted) => {
                return Err(self.wrong_elements(&items, wanted, pos));
            }
            (Some(ty), _) | (None, Some(ty)) => ty,
            (None, None) => {
                return Err(self
                    .error(pos, "the type of this list is not known; write it, as in `[]<int>`"));
            }
        };
        let ty = self.store.types.list(element);
        self.store.make_checked(Op::List, ty, &items)
    }

    fn wrong_elements(&self, items: &[Val], wanted: Type, pos: Pos) -> crate::Error {
        let is_wrong = |&&item: &&Val| {
            item != Val::UNSET && !self.store.is_convertible(self.store.type_of(item), wanted)
        };
        let culprit = items
            .iter()
            .find(is_wrong)
            .map_or("these elements".to_owned(), |&item| self.store.describe(item));
        self.error(
            pos,
            format!("a list of `{}` cannot hold {culprit}", self.store.type_name(wanted)),
        )
    }

    fn dag(&mut self) -> Result<Val> {
        let open = self.pos;
        self.advance()?;
        match self.token {
            Token::Name(_) | Token::Question | Token::Bang(Op::Cast | Op::GetDagOp) => {}
            Token::OpenSquare => {
                self.store.require_modern("a list's element as a dag's operator")?
            }
            Token::Bang(_) => {
                return Err(self
                    .expected("a record as the dag's operator")
                    .with_note("wrap a computed operator in `!cast<Class>(...)`"));
            }
            _ => return Err(self.expected("a record as the dag's operator")),
        }
        let outer = self.operator.take();
        let mut parts = Operands::from_slice(&[self.value(None)?, self.argument_name()?]);
        if self.token == Token::Comma {
            return Err(self.error(
                self.pos,
                "there is no comma between a dag's operator and its first argument",
            ));
        }
        let mut has_more = self.token != Token::CloseParen;
        while has_more {
            match self.token {
                Token::Label(_) => parts.extend([Val::UNSET, self.label()?]),
                _ => parts.extend([self.value(None)?, self.argument_name()?]),
            }
            has_more = self.eat(Token::Comma)?;
        }
        self.close(Token::CloseParen)?;
        self.operator = outer;
        let dag = self.store.make_checked(Op::Dag, Type::DAG, &parts)?;
        if self.store.prelude.is_read() {
            self.store.prelude.dags.push((dag, open, self.previous_pos));
        }
        Ok(dag)
    }

    fn argument_name(&mut self) -> Result<Val> {
        if self.eat(Token::Colon)? { self.label() } else { Ok(Val::UNSET) }
    }

    fn label(&mut self) -> Result<Val> {
        let Token::Label(name) = self.token else { return Err(self.expected("a `$name`")) };
        self.labels.push(name);
        self.advance()?;
        Ok(Val::string(name))
    }

    /// `{ a, b, … }`, highest bit first.
    fn bit_sequence(&mut self) -> Result<Val> {
        let pos = self.pos;
        self.advance()?;
        let mut bits = Operands::new();
        for value in self.values_until(Token::CloseBrace, None)?.into_iter().rev() {
            let is_spread = matches!(self.store.values.op(value), Some(Op::Bits | Op::Variable));
            match self.store.types.width(self.store.type_of(value)).filter(|_| is_spread) {
                Some(width) => bits.extend((0..width).map(|index| self.store.bit_of(value, index))),
                None => bits.push(self.store.coerce(value, Type::BIT).ok_or_else(|| {
                    self.error(
                        pos,
                        format!("`{{...}}` holds bits, not {}", self.store.describe(value)),
                    )
                })?),
            }
            if bits.len() > limits::BITS_WIDTH {
                return Err(
                    self.error(pos, format!("a value has more than {} bits", limits::BITS_WIDTH))
                );
            }
        }
        let bits = self.store.bits(&bits);
        self.store.within_limits(bits)
    }

    /// `1, 4-6, 9...7` and then `end`.
    pub(super) fn ranges(&mut self, end: Token) -> Result<Vec<i64>> {
        let mut ints = Vec::new();
        loop {
            let pos = self.pos;
            let first = self.value(None)?;
            self.range_from(first, pos, &mut ints)?;
            if !self.eat(Token::Comma)? {
                self.close(end)?;
                return Ok(ints);
            }
        }
    }

    /// Ranges of bits, lowest first.
    pub(super) fn bit_ranges(&mut self, end: Token) -> Result<Vec<i64>> {
        let mut bits = self.ranges(end)?;
        bits.reverse();
        Ok(bits)
    }

    /// The end of a range, if one follows. In `1-5` the lexer has taken the dash as a sign.
    fn range_end(&mut self) -> Result<Option<Val>> {
        match self.token {
            Token::Ellipsis | Token::Minus => {
                self.advance().and_then(|()| self.value(None)).map(Some)
            }
            Token::Number(negated) => {
                self.advance().map(|()| Some(self.store.values.int(negated.wrapping_neg())))
            }
            _ => Ok(None),
        }
    }

    pub(super) fn range_from(&mut self, first: Val, pos: Pos, out: &mut Vec<i64>) -> Result<()> {
        let last = self.range_end()?.unwrap_or(first);
        let bound = |value| match self.store.values.as_int(value) {
            Some(int @ 0..) => Ok(int),
            Some(int) => {
                Err(self.error(pos, format!("a range cannot hold the negative number {int}")))
            }
            None => Err(self.error(
                pos,
                format!("a range needs a known integer, not {}", self.store.describe(value)),
            )),
        };
        let (first, last) = (bound(first)?, bound(last)?);
        self.at(pos, |_| {
            out.extend(span(first, last)?);
            check_length(out.len() as u128).map(drop)
        })
    }

    fn bit_slice(&mut self, value: Val) -> Result<Val> {
        let pos = self.pos;
        self.advance()?;
        let places = self.bit_ranges(Token::CloseBrace)?;
        let ty = self.store.type_of(value);
        let Some(width) =
            self.store.types.width(ty).or(self.store.values.as_int(value).map(|_| 64))
        else {
            let error =
                self.error(pos, format!("cannot take bits of {}", self.store.describe(value)));
            return Err(if ty == Type::INT {
                error.with_note("give it a `bits` type first, as in `!cast<bits<8>>(...)`")
            } else {
                error
            });
        };
        if let Some(place) = places.iter().find(|&&place| place as usize >= width) {
            return Err(self.error(
                pos,
                format!(
                    "`{}` has {width} bits, so there is no bit {place}",
                    self.store.brief(value)
                ),
            ));
        }
        let bits: Operands =
            places.iter().map(|&place| self.store.bit_of(value, place as usize)).collect();
        let bits = self.store.bits(&bits);
        self.store.within_limits(bits)
    }

    fn list_slice(&mut self, list: Val) -> Result<Val> {
        let ty = self.store.type_of(list);
        let Some(element) = self.store.types.element(ty) else {
            return Err(self.error(
                self.pos,
                format!("only a list can be indexed, not {}", self.store.describe(list)),
            ));
        };
        self.advance()?;
        let (mut pieces, mut singles, mut has_comma) = (Operands::new(), Operands::new(), false);
        loop {
            let pos = self.pos;
            let index = self.slice_element()?;
            match self.store.type_of(index) {
                Type::INT => singles.push(index),
                Type::INT_LIST if singles.is_empty() => pieces.push(index),
                Type::INT_LIST => pieces
                    .extend([self.store.list(Type::INT, &std::mem::take(&mut singles)), index]),
                _ => {
                    return Err(self.error(
                        pos,
                        format!(
                            "an index is an int or a list of ints, not {}",
                            self.store.describe(index)
                        ),
                    ));
                }
            }
            let has_more = self.eat(Token::Comma)?;
            has_comma |= has_more;
            if !has_more || self.token == Token::CloseSquare {
                break;
            }
        }
        self.close(Token::CloseSquare)?;
        match *singles {
            [index] if !has_comma => return self.store.apply(Op::Element, element, &[list, index]),
            [] => {}
            _ => pieces.push(self.store.list(Type::INT, &singles)),
        }
        let join = |all, &piece| self.store.apply(Op::ListConcat, Type::INT_LIST, &[all, piece]);
        let indices = pieces[1..].iter().try_fold(pieces[0], join)?;
        self.store.apply(Op::Slice, ty, &[list, indices])
    }

    fn slice_element(&mut self) -> Result<Val> {
        let pos = self.pos;
        let first = self.value(None)?;
        let Some(last) = self.range_end()? else { return Ok(first) };
        if let Some(wrong) =
            [first, last].into_iter().find(|&bound| self.store.type_of(bound) != Type::INT)
        {
            return Err(self.error(
                pos,
                format!("a range needs integers, not {}", self.store.describe(wrong)),
            ));
        }
        self.store.apply(Op::Span, Type::INT_LIST, &[first, last])
    }

    fn field_access(&mut self, record: Val) -> Result<Val> {
        self.advance()?;
        let pos = self.pos;
        let name = self.name("a field name")?;
        let store = &self.store;
        let layouts: smallvec::SmallVec<[_; 4]> = match record.as_def() {
            Some(def) => smallvec::smallvec![store[def].layout],
            None => store
                .types
                .classes(store.type_of(record))
                .unwrap_or_default()
                .iter()
                .map(|&class| store[class].body.layout)
                .collect(),
        };
        let Some(ty) = layouts
            .iter()
            .find_map(|&layout| Some(store[layout].slots[store[layout].position(name)?].ty))
        else {
            let error = self.error(
                pos,
                format!("{} has no field `{}`", store.describe(record), self.text(name)),
            );
            return Err(error.with_suggestion(
                self.text(name),
                layouts.iter().flat_map(|&layout| store.field_names(layout)),
            ));
        };
        self.store.apply(Op::FieldOf, ty, &[record, Val::string(name)])
    }

    fn paste(&mut self, left: Val, expected: Option<Type>) -> Result<Val> {
        let ty = self.store.type_of(left);
        self.advance()?;
        let is_trailing = matches!(self.token, Token::Colon | Token::Semicolon | Token::OpenBrace);
        if self.store.types.element(ty).is_some() {
            if is_trailing {
                return Ok(left);
            }
            let right = self.value(expected)?;
            return self.store.apply(Op::ListConcat, ty, &[left, right]);
        }
        let left = self.pasted_text(left)?;
        let right =
            if is_trailing { self.store.string("") } else { self.value_in(Mode::Name, None)? };
        let right = self.pasted_text(right)?;
        self.store.apply(Op::StrConcat, Type::STRING, &[left, right])
    }

    fn pasted_text(&mut self, value: Val) -> Result<Val> {
        match self.store.type_of(value) {
            Type::STRING => Ok(value),
            Type::UNSET => Err(crate::Error::new("`?` cannot be pasted")),
            _ => self.store.apply(Op::Cast, Type::STRING, &[value]),
        }
    }
}
