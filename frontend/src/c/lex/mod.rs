//! Splits preprocessed text into tokens, one at a time, and follows its line markers and pragmas.

pub mod directive;
pub mod literal;
mod names;
mod token;

use std::borrow::Cow;

use memchr::{memchr, memchr_iter, memmem};
pub use names::{Name, Names};
use tdcc_ir::Line;
pub use token::{Pos, Tok, Token};

use super::{Standard, pragma::Pragmas};
use directive::Files;

/// The ASCII characters of identifiers.
const IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$';
        byte += 1;
    }
    table
};

/// A position in a text, with what the directives before it said.
pub struct Lexer<'a> {
    pub text: &'a [u8],
    pub names: Names<'a>,
    pub files: Files<'a>,
    pub pragmas: Pragmas,
    /// Where the token being read starts.
    start: usize,
    at: usize,
    line: Line,
}

impl<'a> Lexer<'a> {
    /// Starts at the beginning of `text`, which is shorter than 4 GiB.
    pub fn new(text: &'a [u8], standard: Standard) -> Lexer<'a> {
        Lexer {
            text,
            names: Names::new(standard),
            files: Files::default(),
            pragmas: Pragmas::default(),
            start: 0,
            at: 0,
            line: Line { file: 0, number: 1 },
        }
    }

    /// The text of a token.
    pub fn spelling(&self, token: Token) -> &'a [u8] {
        &self.text[token.start as usize..token.end as usize]
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.get(at).copied().unwrap_or(0)
    }

    /// Reads one token. After the last, it gives [`Tok::End`] for ever.
    pub fn next(&mut self) -> Token {
        let first = self.skip_space();
        let (start, line) = (self.at, self.line);
        let mut name = Name::default();
        self.start = start;
        let kind = match first {
            b'0'..=b'9' => self.number(),
            _ if IS_WORD[usize::from(first)] => self.word(&mut name),
            b'.' if self.byte(start + 1).is_ascii_digit() => self.number(),
            b'"' | b'\'' => self.quoted(),
            b'\\' | 0x80.. => self.extended_word(&mut name),
            0 if start == self.text.len() => Tok::End,
            _ => {
                let (kind, length) = punctuator(first, self.byte(start + 1), self.byte(start + 2));
                self.at += length;
                kind
            }
        };
        Token { kind, name, start: self.start as Pos, end: self.at as u32, line }
    }

    /// Skips blanks, comments and directives, and gives the byte after them.
    #[inline]
    fn skip_space(&mut self) -> u8 {
        loop {
            match self.byte(self.at) {
                b' ' | b'\t' | b'\r' | 0x0b | 0x0c => self.at += 1,
                b'\n' => {
                    self.at += 1;
                    self.line.number = self.line.number.wrapping_add(1);
                }
                b'#' if self.directive() => {}
                b'/' if self.comment() => {}
                other => return other,
            }
        }
    }

    fn line_end(&self) -> usize {
        memchr(b'\n', &self.text[self.at..]).map_or(self.text.len(), |length| self.at + length)
    }

    fn comment(&mut self) -> bool {
        match self.byte(self.at + 1) {
            b'/' => self.at = self.line_end(),
            b'*' => {
                let rest = &self.text[self.at + 2..];
                let Some(length) = memmem::find(rest, b"*/") else { return false };
                let lines = memchr_iter(b'\n', &rest[..length]).count() as u32;
                self.line.number = self.line.number.wrapping_add(lines);
                self.at += length + 4;
            }
            _ => return false,
        }
        true
    }

    #[inline]
    fn word(&mut self, name: &mut Name) -> Tok {
        let rest = &self.text[self.at..];
        let length = rest.iter().position(|&byte| !IS_WORD[usize::from(byte)]);
        let word = &rest[..length.unwrap_or(rest.len())];
        self.at += word.len();
        match self.byte(self.at) {
            b'"' | b'\'' if matches!(word, b"L" | b"u" | b"U" | b"u8") => self.quoted(),
            b'\\' | 0x80.. => self.extended_word(name),
            _ => {
                let kind;
                (*name, kind) = self.names.intern(word.into());
                kind
            }
        }
    }

    /// A word with letters beyond ASCII. Other characters that C would allow there, such as the
    /// full-width comma, are far more often pasted by accident.
    #[cold]
    fn extended_word(&mut self, name: &mut Name) -> Tok {
        let is_letter = |c: char| match c {
            '\u{ff00}'..='\u{ff5f}' => false,
            '_' | '$' | '\u{300}'..='\u{36f}' | '\u{1f300}'..='\u{1faff}' => true,
            _ => c.is_alphanumeric(),
        };
        let mut word = String::new();
        self.at = self.start;
        while let Some((letter, length)) = character(&self.text[self.at..])
            && is_letter(letter)
        {
            word.push(letter);
            self.at += length;
        }
        // The preprocessor took a stray character for part of the word, so the word means nothing.
        if let b'\\' | 0x80.. = self.byte(self.at) {
            self.start = self.at;
            self.at += character(&self.text[self.at..]).map_or(1, |(_, length)| length);
            return Tok::Invalid;
        }
        let kind;
        (*name, kind) = self.names.intern(word.into_bytes().into());
        kind
    }

    fn number(&mut self) -> Tok {
        loop {
            let previous = self.byte(self.at);
            self.at += 1;
            match self.byte(self.at) {
                b'+' | b'-' if matches!(previous, b'e' | b'E' | b'p' | b'P') => {}
                next if next == b'.' || IS_WORD[usize::from(next)] => {}
                _ => return Tok::Number,
            }
        }
    }

    fn quoted(&mut self) -> Tok {
        let quote = self.byte(self.at);
        self.at += 1;
        while let Some(&byte) = self.text.get(self.at)
            && byte != b'\n'
        {
            self.at += 1;
            if byte == quote {
                return if quote == b'"' { Tok::String } else { Tok::Character };
            }
            if byte == b'\\' && !matches!(self.byte(self.at), b'\n' | 0) {
                self.at += 1;
            }
        }
        Tok::Invalid
    }
}

/// Drops a byte-order mark and makes a lone carriage return a line break, as the preprocessor does.
pub fn normalized(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut usual = Cow::Borrowed(text);
    for at in memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n')) {
        usual.to_mut()[at] = b'\n';
    }
    usual
}

/// The character that `text` starts with, in UTF-8 or as a `\u` name, and its length there.
pub fn character(text: &[u8]) -> Option<(char, usize)> {
    let digits = match text {
        [b'\\', b'u', ..] => 4,
        [b'\\', b'U', ..] => 8,
        _ => {
            let first = text[..text.len().min(4)].utf8_chunks().next()?.valid().chars().next()?;
            return Some((first, first.len_utf8()));
        }
    };
    let mut code = 0;
    for &digit in text.get(2..2 + digits)? {
        code = code << 4 | char::from(digit).to_digit(16)?;
    }
    Some((char::from_u32(code)?, 2 + digits))
}

#[inline]
fn punctuator(first: u8, second: u8, third: u8) -> (Tok, usize) {
    use Tok::*;
    let or_with_equals = |plain, longer| if second == b'=' { (longer, 2) } else { (plain, 1) };
    match (first, second) {
        (b'(', _) => (LParen, 1),
        (b')', _) => (RParen, 1),
        (b'[', _) => (LBracket, 1),
        (b']', _) => (RBracket, 1),
        (b'{', _) => (LBrace, 1),
        (b'}', _) => (RBrace, 1),
        (b',', _) => (Comma, 1),
        (b';', _) => (Semicolon, 1),
        (b'?', _) => (Question, 1),
        (b'~', _) => (Tilde, 1),
        (b'<', b':') => (LBracket, 2),
        (b':', b'>') => (RBracket, 2),
        (b'<', b'%') => (LBrace, 2),
        (b'%', b'>') => (RBrace, 2),
        (b':', _) => (Colon, 1),
        (b'.', b'.') if third == b'.' => (Ellipsis, 3),
        (b'.', _) => (Dot, 1),
        (b'-', b'>') => (Arrow, 2),
        (b'-', b'-') => (Decrement, 2),
        (b'+', b'+') => (Increment, 2),
        (b'&', b'&') => (AndAnd, 2),
        (b'|', b'|') => (OrOr, 2),
        (b'<', b'<') if third == b'=' => (ShlAssign, 3),
        (b'>', b'>') if third == b'=' => (ShrAssign, 3),
        (b'<', b'<') => (Shl, 2),
        (b'>', b'>') => (Shr, 2),
        (b'+', _) => or_with_equals(Plus, PlusAssign),
        (b'-', _) => or_with_equals(Minus, MinusAssign),
        (b'*', _) => or_with_equals(Star, StarAssign),
        (b'/', _) => or_with_equals(Slash, SlashAssign),
        (b'%', _) => or_with_equals(Percent, PercentAssign),
        (b'&', _) => or_with_equals(Amp, AmpAssign),
        (b'|', _) => or_with_equals(Pipe, PipeAssign),
        (b'^', _) => or_with_equals(Caret, CaretAssign),
        (b'<', _) => or_with_equals(Less, LessEqual),
        (b'>', _) => or_with_equals(Greater, GreaterEqual),
        (b'=', _) => or_with_equals(Assign, Equal),
        (b'!', _) => or_with_equals(Bang, NotEqual),
        _ => (Invalid, 1),
    }
}
