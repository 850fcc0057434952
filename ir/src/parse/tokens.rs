//! Splits `.tir` text into tokens, and reads the small pieces that every statement is made of.

use std::ops::Range;

use crate::SourceError;
use crate::keywords::is_name_byte;
use crate::{Line, Type};

pub type Result<T> = std::result::Result<T, SourceError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// `@name` or `@"name"`.
    Symbol,
    String,
    Punctuation,
    /// Line breaks inside brackets or parentheses make no token.
    LineEnd,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    start: usize,
}

impl Token<'_> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn error(self, message: impl Into<String>) -> SourceError {
        SourceError::new(self.span(), message)
    }

    /// The bytes of a string, or of a symbol's name.
    pub fn bytes(self) -> Result<Vec<u8>> {
        let text = self.text.strip_prefix('@').unwrap_or(self.text);
        let Some(quoted) = text.strip_prefix('"') else { return Ok(text.into()) };
        let mut rest = quoted.bytes().take(quoted.len() - 1);
        let mut bytes = Vec::with_capacity(quoted.len());
        while let Some(byte) = rest.next() {
            let byte = if byte == b'\\' { unescape(&mut rest) } else { Some(byte) };
            bytes.push(byte.ok_or_else(|| {
                let known = r#"the escapes are \n \r \t \0 \\ \' \" and \x with two hex digits"#;
                self.error("this string has an unknown escape").with_note(known)
            })?);
        }
        Ok(bytes)
    }

    /// The same, as text.
    pub fn string(self) -> Result<String> {
        String::from_utf8(self.bytes()?).map_err(|_| self.error("a name must be valid UTF-8"))
    }

    fn whole_number(self) -> Option<i128> {
        let digits = self.text.strip_prefix(['+', '-']).unwrap_or(self.text);
        let size = match digits.strip_prefix("0x") {
            Some(hex) => u64::from_str_radix(hex, 16),
            None => digits.parse(),
        };
        size.ok().map(|size| i128::from(size) * if self.text.starts_with('-') { -1 } else { 1 })
    }

    /// The bits of this number as a constant of type `ty`. A float in hex gives its bits.
    pub fn constant(self, ty: Type) -> Result<i64> {
        let bits = match ty {
            Type::F32 if !self.text.contains('x') => {
                self.text.parse::<f32>().ok().map(|number| number.to_bits().into())
            }
            Type::F64 if !self.text.contains('x') => {
                self.text.parse::<f64>().ok().map(|number| number.to_bits() as i64)
            }
            _ => self
                .whole_number()
                .filter(|&n| n == ty.signed(n as i64).into() || n == ty.unsigned(n as i64).into())
                .map(|n| n as i64),
        };
        let bits = bits.map(|bits| ty.signed(bits));
        bits.ok_or_else(|| self.error(format!("`{}` is not a value of type {ty}", self.text)))
    }
}

fn unescape(rest: &mut impl Iterator<Item = u8>) -> Option<u8> {
    Some(match rest.next()? {
        b'n' => b'\n',
        b'r' => b'\r',
        b't' => b'\t',
        b'0' => 0,
        b'x' => {
            let mut digit = || char::from(rest.next()?).to_digit(16);
            (digit()? * 16 + digit()?) as u8
        }
        byte @ (b'\\' | b'"' | b'\'') => byte,
        _ => return None,
    })
}

/// The kind and length of the token that `rest` starts with.
fn scan(rest: &[u8]) -> Option<(Kind, usize)> {
    let name = |from: usize| from + rest[from..].iter().take_while(|&&b| is_name_byte(b)).count();
    let string = |mut at: usize| loop {
        match rest.get(at)? {
            b'"' => return Some(at + 1),
            b'\n' => return None,
            b'\\' => at += 2,
            _ => at += 1,
        }
    };
    Some(match rest {
        [b'.', b'.', b'.', ..] => (Kind::Punctuation, 3),
        [b'-', b'>', ..] => (Kind::Punctuation, 2),
        [b'0'..=b'9', ..] | [b'+' | b'-', b'0'..=b'9', ..] => {
            let end = name(1);
            let has_exponent = matches!(rest[end - 1..], [b'e' | b'E', b'+' | b'-', ..]);
            (Kind::Number, if has_exponent { name(end + 1) } else { end })
        }
        [b'"', ..] => (Kind::String, string(1)?),
        [b'@', b'"', ..] => (Kind::Symbol, string(2)?),
        [b'@', byte, ..] if is_name_byte(*byte) => (Kind::Symbol, name(1)),
        [byte, ..] if is_name_byte(*byte) || *byte == b'%' => (Kind::Word, name(1)),
        [byte, ..] if b"()[]{},:=!+-".contains(byte) => (Kind::Punctuation, 1),
        _ => return None,
    })
}

fn stray(text: &str, at: usize) -> SourceError {
    let rest = &text[at..];
    let character = rest.chars().next().expect("the text goes on");
    let message = if rest.starts_with('"') || rest.starts_with("@\"") {
        "this string does not end on its line".into()
    } else {
        tdcc_hints::describe_stray(character)
    };
    SourceError::new(at..at + character.len_utf8(), message)
}

/// A text's tokens, and a place among them.
pub struct Tokens<'a> {
    pub all: Vec<Token<'a>>,
    next: usize,
    /// Where each line starts, if statements are to get those lines.
    line_starts: Vec<usize>,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut all = Vec::<Token>::new();
        let mut open = Vec::new();
        let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
        while start < text.len() {
            let rest = &text.as_bytes()[start..];
            start += match rest {
                [b';', ..] | [b'/', b'/', ..] => {
                    rest.iter().take_while(|&&byte| byte != b'\n' && byte != b'\r').count()
                }
                [b'\n' | b'\r', ..] => {
                    if open.is_empty() && all.last().is_some_and(|last| last.kind != Kind::LineEnd)
                    {
                        all.push(Token { kind: Kind::LineEnd, text: "", start });
                    }
                    1
                }
                [byte, ..] if byte.is_ascii_whitespace() => 1,
                _ => {
                    let (kind, length) = scan(rest).ok_or_else(|| stray(text, start))?;
                    let token = Token { kind, text: &text[start..start + length], start };
                    match token.text {
                        "(" | "[" => open.push(token),
                        ")" | "]" => _ = open.pop(),
                        _ => {}
                    }
                    all.push(token);
                    length
                }
            };
        }
        if let Some(token) = open.last() {
            return Err(token.error(format!("this `{}` is never closed", token.text)));
        }
        all.push(Token { kind: Kind::End, text: "", start: text.trim_end().len() });
        Ok(Tokens { all, next: 0, line_starts: Vec::new() })
    }

    /// Whether there is a `file` or a `!line`.
    pub fn name_a_source(&self) -> bool {
        self.all.windows(2).any(|pair| {
            pair[0].text == "!" || (pair[0].text == "file" && pair[1].kind == Kind::String)
        })
    }

    /// Gives each statement its own line in `text` as its source line.
    pub fn number_lines(&mut self, text: &str) {
        let later = text.match_indices('\n').map(|(at, _)| at + 1);
        self.line_starts = std::iter::once(0).chain(later).collect();
    }

    /// The token that is `distance` ahead.
    pub fn peek(&self, distance: usize) -> Token<'a> {
        self.all[(self.next + distance).min(self.all.len() - 1)]
    }

    pub fn take(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    /// From the start of `first` to the end of the last token taken.
    pub fn span_from(&self, first: Token) -> Range<usize> {
        first.start..self.all[self.next - 1].span().end
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek(0).text == text;
        self.next += usize::from(is_next);
        is_next
    }

    /// Takes the next token if `read` makes something of it.
    pub fn eat_with<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(self.peek(0).text).inspect(|_| self.next += 1)
    }

    pub fn expected(&self, what: &str) -> SourceError {
        let token = self.peek(0);
        token.error(match token.kind {
            Kind::LineEnd => format!("expected {what} before the end of the line"),
            Kind::End => format!("expected {what} before the end of the file"),
            _ => format!("expected {what}, found `{}`", token.text),
        })
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Result<Token<'a>> {
        if self.peek(0).kind == kind { Ok(self.take()) } else { Err(self.expected(what)) }
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.peek(0).kind, Kind::LineEnd | Kind::End)
    }

    pub fn end_line(&mut self) -> Result<()> {
        if !self.at_line_end() {
            return Err(self.expected("the end of the line"));
        }
        self.take();
        Ok(())
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let token = self.expect_kind(Kind::Number, "a number")?;
        let number = token.whole_number().and_then(|number| T::try_from(number).ok());
        number
            .ok_or_else(|| token.error(format!("`{}` is not a whole number in range", token.text)))
    }

    /// The `+8` or `-8` that may follow an address.
    pub fn offset<T: TryFrom<i128> + Default>(&mut self) -> Result<T> {
        let token = self.peek(0);
        if token.kind == Kind::Number && token.text.starts_with(['+', '-']) || self.eat("+") {
            self.integer()
        } else {
            Ok(T::default())
        }
    }

    pub fn alignment(&mut self) -> Result<u32> {
        if self.eat("align") { self.integer() } else { Ok(8) }
    }

    pub fn ty(&mut self) -> Result<Type> {
        let ty = self.eat_with(|word| Type::from_name(word).filter(|&ty| ty != Type::Void));
        ty.ok_or_else(|| self.expected("a type, such as i32, i64 or f64"))
    }

    /// The `!line` or `!file:line` that may end a statement.
    pub fn source_line(&mut self) -> Result<Line> {
        let number = self.line_starts.partition_point(|&start| start <= self.peek(0).start);
        let mut line = Line { file: 0, number: number as u32 };
        if self.eat("!") {
            if self.peek(1).text == ":" {
                line.file = self.integer()?;
                self.take();
            }
            line.number = self.integer()?;
        }
        Ok(line)
    }

    /// Steps through a list with commas that ends in `close`: whether another item follows.
    pub fn list_goes_on(&mut self, close: &str) -> Result<bool> {
        let is_first = matches!(self.all[self.next - 1].text, "(" | "[");
        if !is_first && !self.eat(",") && self.peek(0).text != close {
            return Err(self.expected(&format!("`,` or `{close}`")));
        }
        Ok(!self.eat(close))
    }
}
