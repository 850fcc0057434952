//! Splits one file into tokens.

use super::token::{KEYWORDS, Token};
use crate::error::Result;
use crate::source::{Location, Pos, SourceFile};
use crate::store::{Op, Symbols};
use crate::{Error, describe_stray};
use std::sync::Arc;

pub struct Lexer {
    pub file: Arc<SourceFile>,
    pub offset: usize,
}

/// The punctuation marks that start no longer token.
static PLAIN_MARKS: [Option<Token>; 256] = {
    let (mut table, mut byte) = ([None; 256], 0u8);
    while byte < 128 {
        if !matches!(byte, b'-' | b'+' | b'[' | b'.') {
            table[byte as usize] = Token::punctuation(byte);
        }
        byte += 1;
    }
    table
};

fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_word(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl Lexer {
    pub fn rest(&self) -> &[u8] {
        &self.file.text.as_bytes()[self.offset..]
    }

    /// The byte at `offset`, or 0 past the end.
    fn byte(&self, offset: usize) -> u8 {
        self.file.text.as_bytes().get(offset).copied().unwrap_or(0)
    }

    fn end_of_run(&self, start: usize, belongs: impl Fn(u8) -> bool) -> usize {
        let rest = &self.file.text.as_bytes()[start..];
        start + rest.iter().position(|&byte| !belongs(byte)).unwrap_or(rest.len())
    }

    pub fn pos(&self) -> Pos {
        Pos(self.file.start + self.offset as u32)
    }

    #[cold]
    pub fn error(&self, offset: usize, message: impl Into<String>) -> Error {
        Error::new(message)
            .with_label(Location { file: self.file.clone(), offset, length: None }, "")
    }

    /// Takes a name, which may be empty.
    #[inline]
    pub fn word(&mut self) -> &str {
        let start = self.offset;
        self.offset = self.end_of_run(start, continues_word);
        &self.file.text[start..self.offset]
    }

    pub fn skip_spaces(&mut self) {
        self.offset = self.end_of_run(self.offset, |byte| matches!(byte, b' ' | b'\t'));
    }

    /// Moves to the end of the line.
    pub fn skip_line(&mut self) {
        self.offset += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    /// Skips white space and comments, and says whether the next token is the first on its line.
    #[inline]
    pub fn skip_blanks(&mut self) -> Result<bool> {
        let mut starts_line = self.offset == 0;
        loop {
            let (text, mut offset) = (self.file.text.as_bytes(), self.offset);
            while let Some(&blank @ (b' ' | b'\t' | b'\n')) = text.get(offset) {
                starts_line |= blank == b'\n';
                // Long runs of spaces line up most arguments.
                let spaces = text[offset + 1..].first_chunk().map_or(0, |&next| {
                    (u64::from_le_bytes(next) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8
                });
                offset += 1 + spaces as usize;
            }
            self.offset = offset;
            match &text[offset..] {
                [b'/', b'/', ..] => self.skip_line(),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(starts_line),
            }
        }
    }

    /// Block comments nest.
    fn skip_block_comment(&mut self) -> Result<()> {
        let (start, mut depth) = (self.offset, 0);
        loop {
            match self.rest() {
                [b'/', b'*', ..] => (depth, self.offset) = (depth + 1, self.offset + 2),
                [b'*', b'/', ..] => (depth, self.offset) = (depth - 1, self.offset + 2),
                [] => return Err(self.error(start, "this comment is never closed with `*/`")),
                _ => self.offset += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
    }

    /// Reads the token that starts here. Returning it would cost a copy, and a stall, for each token.
    #[inline(always)]
    pub fn token(&mut self, symbols: &mut Symbols, token: &mut Token) -> Result<()> {
        let first = self.byte(self.offset);
        match PLAIN_MARKS[usize::from(first)] {
            Some(mark) => (*token, self.offset) = (mark, self.offset + 1),
            None if starts_word(first) || (first.is_ascii_digit() && self.digits_start_name()) => {
                let symbol = symbols.intern(self.word());
                match KEYWORDS.get(symbol.0 as usize) {
                    Some(&(_, keyword)) => *token = keyword,
                    None => *token = Token::Name(symbol),
                }
            }
            None => *token = self.rarer_token(symbols)?,
        }
        Ok(())
    }

    fn rarer_token(&mut self, symbols: &mut Symbols) -> Result<Token> {
        let start = self.offset;
        match *self.rest() {
            [] => Ok(Token::End),

            [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..] => self.number(),
            [b'"', ..] => self.string(symbols),
            [b'[', b'{', ..] => {
                let length = memchr::memmem::find(&self.rest()[2..], b"}]");
                let length = length.ok_or_else(|| {
                    self.error(start, "this code block is never closed with `}]`")
                })?;
                self.offset += length + 4;
                Ok(Token::CodeBlock(symbols.intern(&self.file.text[start + 2..self.offset - 2])))
            }
            [b'$', first, ..] if starts_word(first) => {
                self.offset += 1;
                Ok(Token::Label(symbols.intern(self.word())))
            }
            [b'$', ..] => Err(self.error(start, "expected a name after `$`")),
            [b'!', ..] => {
                self.offset += 1;
                Op::from_name(self.word()).map(Token::Bang).ok_or_else(|| {
                    let name = &self.file.text[start + 1..self.offset];
                    self.error(start, format!("unknown operator `!{name}`"))
                        .with_suggestion(name, Op::BANG_NAMES.iter().copied())
                })
            }
            [b'.', b'.', b'.', ..] => {
                self.offset += 3;
                Ok(Token::Ellipsis)
            }
            [b'.', b'.', ..] => Err(self.error(start, "a range is written with three dots, `...`")),
            [first, ..] => {
                let token = Token::punctuation(first).ok_or_else(|| self.stray(start))?;
                self.offset += 1;
                Ok(token)
            }
        }
    }

    #[cold]
    pub fn stray(&self, offset: usize) -> Error {
        let stray = self.file.text[offset..].chars().next().unwrap_or_default();
        let error = self.error(offset, describe_stray(stray));
        match stray {
            '\'' => error.with_note("strings are written in double quotes"),
            '*' | '/' | '&' | '|' | '^' | '~' | '%' => error.with_note(super::NO_INFIX),
            _ => error,
        }
    }

    /// A name may start with digits, as `8bit` does.
    fn digits_start_name(&self) -> bool {
        let end = self.end_of_run(self.offset, |byte| byte.is_ascii_digit());
        match (self.byte(end), self.byte(end + 1)) {
            (b'b', b'0' | b'1') => false,
            (b'x', digit) if digit.is_ascii_hexdigit() => false,
            (letter, _) => starts_word(letter),
        }
    }

    fn number(&mut self) -> Result<Token> {
        let start = self.offset;
        let (radix, prefix) = match self.rest() {
            [b'0', b'x', ..] => (16, 2),
            [b'0', b'b', ..] => (2, 2),
            [b'-' | b'+', ..] => (10, 1),
            _ => (10, 0),
        };
        self.offset = self.end_of_run(start + prefix, |byte| char::from(byte).is_digit(radix));
        let digits = &self.file.text[start + prefix..self.offset];
        let int =
            u64::from_str_radix(digits, radix).ok().and_then(|magnitude| match self.byte(start) {
                b'-' => 0i64.checked_sub_unsigned(magnitude),
                _ => Some(magnitude as i64),
            });
        let int = int.ok_or_else(|| self.error(start, "this number does not fit in 64 bits"))?;
        Ok(if radix == 2 { Token::Binary(int, digits.len() as u32) } else { Token::Number(int) })
    }

    fn string(&mut self, symbols: &mut Symbols) -> Result<Token> {
        let start = self.offset;
        let mut unescaped = String::new();
        self.offset += 1;
        loop {
            let end = self.end_of_run(self.offset, |byte| !matches!(byte, b'"' | b'\\' | b'\n'));
            let plain = &self.file.text[self.offset..end];
            let escaped = match (self.byte(end), self.byte(end + 1)) {
                _ if !plain.is_ascii()
                    && let Some(bad) = plain.find(char::REPLACEMENT_CHARACTER) =>
                {
                    return Err(self.stray(self.offset + bad));
                }
                (b'"', _) => {
                    self.offset = end + 1;
                    let symbol = if unescaped.is_empty() {
                        symbols.intern(plain)
                    } else {
                        symbols.intern(&(unescaped + plain))
                    };
                    return Ok(Token::Str(symbol));
                }
                (b'\\', b'n') => '\n',
                (b'\\', b't') => '\t',
                (b'\\', quoted @ (b'\\' | b'\'' | b'"')) => char::from(quoted),
                (b'\\', _) => {
                    return Err(
                        self.error(end, r#"unknown escape; a string may hold \\ \' \" \t and \n"#)
                    );
                }
                _ => {
                    return Err(match self.file.text[start..end].find(['“', '”', '＂']) {
                        Some(quote) => self.stray(start + quote),
                        None => self.error(start, "this string is not closed on its line"),
                    });
                }
            };
            unescaped.push_str(plain);
            unescaped.push(escaped);
            self.offset = end + 2;
        }
    }
}
