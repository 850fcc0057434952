//! The lexer. There are no tokens: the parser asks for what it expects at a position.

mod skip;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use memchr::{memchr, memchr2};
use tdcc_ir::SourceError;

use super::Result;

/// What follows `%`, `@`, `$` or `!`, or stands before a label's colon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Name<'a> {
    Number(u32),
    /// Without its quotes, but with its escapes.
    Text(&'a [u8]),
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Name::Number(number) => number.fmt(f),
            Name::Text(text) => show(text).fmt(f),
        }
    }
}

/// A piece of the text, for a message.
pub fn show(text: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(&text[..text.len().min(80)])
}

/// The bytes that a string's text stands for.
pub fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|digit| digit as u8);
    let mut bytes = Vec::with_capacity(text.len());
    loop {
        let (byte, length) = match *text {
            [] => return bytes,
            [b'\\', b'\\', ..] => (b'\\', 2),
            [b'\\', high, low, ..] => match (digit(high), digit(low)) {
                (Some(high), Some(low)) => (high << 4 | low, 3),
                _ => (b'\\', 1),
            },
            [byte, ..] => (byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}

const IN_WORD: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$' | b'-');
        byte += 1;
    }
    table
};

/// A position in the text. It never rests on white space or on a comment.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// Where the last token ended.
    token_end: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Cursor<'a> {
        let mut cursor = Cursor { text, at, token_end: at };
        cursor.move_to(at);
        cursor
    }

    /// Goes on after a token that ends at `end`.
    #[inline(always)]
    pub fn move_to(&mut self, end: usize) {
        self.token_end = end;
        self.at = end + usize::from(self.byte(end) == b' ');
        if matches!(self.peek(), 0..=b' ' | b';') {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        let mut at = self.at;
        loop {
            match self.text.get(at) {
                Some(b' ' | b'\n' | b'\t' | b'\r') => at += 1,
                Some(b';') => at = self.line_end(at),
                _ => break,
            }
        }
        self.at = at;
    }

    fn line_end(&self, from: usize) -> usize {
        memchr(b'\n', &self.text[from..]).map_or(self.text.len(), |length| from + length)
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    pub fn is_at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Whether the next token stands on the line of the last one.
    #[inline]
    pub fn is_on_same_line(&self) -> bool {
        !self.is_at_end() && self.text[self.token_end..self.at].iter().all(|&byte| byte != b'\n')
    }

    #[inline(always)]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.move_to(self.at + 1);
        }
        found
    }

    #[inline(always)]
    pub fn expect(&mut self, byte: u8) -> Result<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_word(char::from(byte))) }
    }

    #[cold]
    fn expected_word(&self, word: impl fmt::Display) -> Box<SourceError> {
        self.expected(&format!("`{word}`"))
    }

    /// Passes a comma, unless it introduces metadata.
    #[inline(always)]
    pub fn eat_operand_comma(&mut self) -> bool {
        let mut after = *self;
        let found = after.eat(b',') && after.peek() != b'!';
        if found {
            *self = after;
        }
        found
    }

    /// Whether another item of a list follows, when `count` are read. Passes the comma or `close`.
    #[inline]
    pub fn has_item(&mut self, count: usize, close: u8) -> Result<bool> {
        if self.eat(close) {
            return Ok(false);
        }
        if count > 0 && !self.eat(b',') {
            return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
        }
        Ok(true)
    }

    #[inline]
    fn word_at(&self, at: usize) -> &'a [u8] {
        let rest = self.text.get(at..).unwrap_or_default();
        let length = rest.iter().position(|&byte| !IN_WORD[usize::from(byte)]);
        &rest[..length.unwrap_or(rest.len())]
    }

    /// The keyword or number that comes next. It is empty if something else does.
    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        self.word_at(self.at)
    }

    /// Passes what [`peek_word`](Self::peek_word) gave.
    #[inline]
    pub fn pass(&mut self, word: &[u8]) {
        self.move_to(self.at + word.len());
    }

    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        let word = self.peek_word();
        self.pass(word);
        word
    }

    #[inline(always)]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.at + word.len();
        let found = self.text.get(self.at..end) == Some(word.as_bytes())
            && !IN_WORD[usize::from(self.byte(end))];
        if found {
            self.move_to(end);
        }
        found
    }

    #[inline(always)]
    pub fn expect_word(&mut self, word: &str) -> Result<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected_word(word)) }
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        if let Some(number) = self.short_number() {
            return Ok(number.into());
        }
        let word = self.peek_word();
        let number = decimal(word).ok_or_else(|| self.expected("a number"))?;
        self.pass(word);
        Ok(number)
    }

    /// Passes a name such as `!7`, if one comes next.
    #[inline]
    pub fn eat_numbered(&mut self, sigil: u8) -> bool {
        let digits = self.word_at(self.at + 1);
        let found = self.peek() == sigil && digits.first().is_some_and(u8::is_ascii_digit);
        if found {
            self.move_to(self.at + 1 + digits.len());
        }
        found
    }

    /// The number after `align`.
    #[inline]
    pub fn alignment(&mut self) -> Result<u32> {
        let start = self.at;
        match self.number()? {
            align if align.is_power_of_two() && align <= 1 << 28 => Ok(align as u32),
            _ => self.fail(start, "an alignment must be a power of two, up to 268435456"),
        }
    }

    /// The text between a string's quotes.
    pub fn string(&mut self) -> Result<&'a [u8]> {
        if self.peek() != b'"' {
            return Err(self.expected("a string"));
        }
        let start = self.at + 1;
        let end = self.string_end(self.at)?;
        self.move_to(end);
        Ok(&self.text[start..end - 1])
    }

    /// A string that names something, such as a section.
    pub fn utf8_string(&mut self) -> Result<String> {
        let start = self.at;
        let text = self.string()?;
        self.utf8(start, text)
    }

    /// The name that the escaped `text`, which was read from `start` on, stands for.
    pub fn utf8(&self, start: usize, text: &[u8]) -> Result<String> {
        match String::from_utf8(unescape(text)) {
            Ok(name) if !name.is_empty() && !name.contains(['\0', '\n']) => Ok(name),
            _ => self
                .fail(start, "a name must be UTF-8, not empty, without zero bytes and line breaks"),
        }
    }

    fn string_end(&self, quote: usize) -> Result<usize> {
        let end = memchr2(b'"', b'\n', &self.text[quote + 1..]).map(|length| quote + 1 + length);
        match end {
            Some(end) if self.text[end] == b'"' => Ok(end + 1),
            _ => Err(error(quote..quote + 1, "this string has no closing quote")),
        }
    }

    /// A name, with the sigil before it.
    #[inline(always)]
    pub fn name(&mut self, sigil: u8) -> Result<Name<'a>> {
        if self.peek() != sigil {
            return Err(self.expected_word(char::from(sigil)));
        }
        self.at += 1;
        self.bare_name()
    }

    #[inline(always)]
    pub fn bare_name(&mut self) -> Result<Name<'a>> {
        match self.short_number() {
            Some(number) => Ok(Name::Number(number)),
            None => self.other_name(),
        }
    }

    /// Passes a number of up to 7 digits, as nearly all are, without a branch for each digit.
    #[inline(always)]
    fn short_number(&mut self) -> Option<u32> {
        const EACH: u64 = u64::from_le_bytes([1; 8]);
        let bytes = *self.text.get(self.at..)?.first_chunk::<8>()?;
        let digits = u64::from_le_bytes(bytes) ^ (EACH * u64::from(b'0'));
        let above_nine = (digits.wrapping_add(EACH * 0x76) | digits) & (EACH * 0x80);
        let length = above_nine.trailing_zeros() as usize / 8;
        if length == 0 || IN_WORD[usize::from(*bytes.get(length)?)] {
            return None;
        }
        self.move_to(self.at + length);
        // Each multiplication joins neighbours: digits, then pairs, then fours.
        let digits = digits << (64 - 8 * length);
        let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
        let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
        Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32)
    }

    fn other_name(&mut self) -> Result<Name<'a>> {
        let word = self.peek_word();
        if word.is_empty() {
            let is_quoted = self.peek() == b'"';
            return if is_quoted {
                self.string().map(Name::Text)
            } else {
                Err(self.expected("a name"))
            };
        }
        self.pass(word);
        let number = decimal(word).and_then(|number| u32::try_from(number).ok());
        Ok(number.map_or(Name::Text(word), Name::Number))
    }

    pub fn expect_line_end(&self) -> Result<()> {
        if self.is_on_same_line() { Err(self.expected("the end of the line")) } else { Ok(()) }
    }

    /// What was read from `start` on.
    #[inline]
    pub fn span_from(&self, start: usize) -> Range<usize> {
        start..self.token_end.max(start)
    }

    /// An error about what was read from `start` on.
    #[cold]
    pub fn error(&self, start: usize, message: impl Into<String>) -> Box<SourceError> {
        error(self.span_from(start), message)
    }

    #[cold]
    pub fn fail<T>(&self, start: usize, message: impl Into<String>) -> Result<T> {
        Err(self.error(start, message))
    }

    /// An error about what comes next.
    #[cold]
    pub fn expected(&self, what: &str) -> Box<SourceError> {
        if self.is_at_end() {
            let end = self.token_end.min(self.text.len());
            return error(end..end, format!("expected {what}, but the text ends"));
        }
        if !self.peek().is_ascii_graphic() {
            return self.stray();
        }
        let length = match self.peek() {
            b'%' | b'@' | b'!' | b'#' => 1 + self.word_at(self.at + 1).len(),
            _ => self.peek_word().len().max(1),
        };
        let span = self.at..self.at + length;
        error(span.clone(), format!("expected {what}, found `{}`", show(&self.text[span])))
    }

    fn stray(&self) -> Box<SourceError> {
        let ahead = &self.text[self.at..self.text.len().min(self.at + 4)];
        match ahead.utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next()) {
            Some(stray) => {
                error(self.at..self.at + stray.len_utf8(), tdcc_hints::describe_stray(stray))
            }
            None => error(self.at..self.at + 1, "this is not UTF-8 text; save the file as UTF-8"),
        }
    }
}

#[cold]
pub fn error(span: Range<usize>, message: impl Into<String>) -> Box<SourceError> {
    Box::new(SourceError::new(span, message))
}

/// The value of a word that is all digits.
#[inline]
pub fn decimal(word: &[u8]) -> Option<u64> {
    if word.is_empty() {
        return None;
    }
    word.iter().try_fold(0u64, |number, &byte| {
        let digit = byte.wrapping_sub(b'0');
        if digit < 10 { number.checked_mul(10)?.checked_add(digit.into()) } else { None }
    })
}
