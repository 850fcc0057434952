//! Tokens as they stand in the current file, before macros are expanded.

use memchr::memchr_iter;
use tdcc_ir::Line;

use super::{
    Lexer, Pos, Tok, Token, character,
    scan::{self, Slash, byte},
};
use crate::c::error::Fault;

/// A place in one text.
#[derive(Clone, Copy, Default)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
    /// The position of the text's first byte.
    pub base: Pos,
    pub line: Line,
    /// A token stands between the start of the line and `at`.
    pub is_within_line: bool,
}

impl Cursor<'_> {
    pub fn pos(&self) -> Pos {
        self.base + self.at as Pos
    }

    /// Moves forward over text that may hold line breaks.
    pub fn move_to(&mut self, end: usize) {
        let lines = memchr_iter(b'\n', &self.text[self.at..end]).count();
        self.line.number = self.line.number.wrapping_add(lines as u32);
        self.at = end;
    }

    /// Moves past the line break at `at`.
    #[inline]
    pub fn next_line(&mut self) {
        self.at += 1;
        self.line.number = self.line.number.wrapping_add(1);
        self.is_within_line = false;
    }
}

/// The bytes at which [`Lexer::skip_line`] must look twice.
const ENDS_PLAIN_TEXT: [bool; 256] = {
    let (mut table, mut index, bytes) = ([false; 256], 0, b"\n/\\\"'");
    while index < bytes.len() {
        table[bytes[index] as usize] = true;
        index += 1;
    }
    table
};

impl<'a> Lexer<'a> {
    /// The next token of the file. Directives on the way are obeyed, and the file's end leads back
    /// to its includer.
    #[inline]
    pub(super) fn read(&mut self) -> Token {
        let mut flags = 0;
        loop {
            let (text, mut start) = (self.cursor.text, self.cursor.at);
            while matches!(byte(text, start), b' ' | b'\t') {
                (start, flags) = (start + 1, Token::SPACED);
            }
            self.cursor.at = start;
            match byte(text, start) {
                b'\n' if self.in_directive => return self.end(),
                b'\n' => {
                    self.cursor.next_line();
                    flags = Token::SPACED;
                }
                0x0b | 0x0c => (self.cursor.at, flags) = (start + 1, Token::SPACED),
                b'/' if self.skip_comment() => flags = Token::SPACED,
                b'\\' if scan::splice_length(text, start) > 0 => {
                    self.cursor.move_to(scan::after_splices(text, start))
                }
                0 if start >= text.len() => {
                    if self.in_directive || self.expander.is_collecting || !self.leave_file() {
                        return self.end();
                    }
                }
                _ => {
                    let starts_line = !std::mem::replace(&mut self.cursor.is_within_line, true);
                    let token = self.scan(flags | if starts_line { Token::STARTS_LINE } else { 0 });
                    if !starts_line {
                        return token;
                    }
                    if token.kind != Tok::Hash || self.in_directive || !self.directive(token) {
                        // A macro's arguments are printed on the line of its name.
                        if let Some(printer) = &mut self.printer
                            && !self.expander.is_collecting
                        {
                            printer.indent_as(&text[..start]);
                        }
                        return token;
                    }
                    if self.expander.has_pending() {
                        return self.embedded();
                    }
                }
            }
        }
    }

    pub(super) fn end(&self) -> Token {
        let (start, line) = (self.cursor.pos(), self.cursor.line);
        Token { start, line, ..Token::END }
    }

    /// Reads the token that starts at the cursor.
    #[inline(always)]
    fn scan(&mut self, flags: u8) -> Token {
        let Cursor { text, at: start, .. } = self.cursor;
        let (kind, end) = self.scanner.token(text, start);
        let token = Token { kind, flags, ..self.end() };
        if let b'\\' | 0x80.. = byte(text, end) {
            return self.scan_unusual(token);
        }
        self.cursor.at = end;
        self.spelt(token, &text[start..end])
    }

    /// Reads a token that a line splice or a stray character follows.
    #[cold]
    fn scan_unusual(&mut self, token: Token) -> Token {
        let text = self.cursor.text;
        let (kind, end, spelling) = self.scanner.spliced_token(text, self.cursor.at);
        self.cursor.move_to(end);
        // The word before a stray character means nothing, so the parser should meet that first.
        let is_parsed =
            self.printer.is_none() && !self.in_directive && !self.expander.is_collecting;
        if is_parsed && kind == Tok::Identifier && byte(text, end) >= 0x80 {
            return self.scan(token.flags);
        }
        self.spelt(Token { kind, ..token }, self.arena.alloc_slice_copy(&spelling))
    }

    /// Gives a token from the scanner its spelling, which may make it a keyword.
    #[inline(always)]
    pub(super) fn spelt(&mut self, token: Token, spelling: &'a [u8]) -> Token {
        match (token.kind, spelling) {
            (Tok::Identifier, _) => {
                let (name, kind) = self.names.intern_spelling(spelling, self.arena);
                Token { kind, name, ..token }
            }
            (Tok::Number | Tok::Character | Tok::String | Tok::Invalid, _)
            | (_, [b'<', b':' | b'%'] | [b':' | b'%', b'>'] | [b'%', b':', ..]) => {
                self.literal(token.kind, spelling, token)
            }
            _ => token,
        }
    }

    /// At a slash: moves past the comment, if it starts one.
    #[inline(never)]
    fn skip_comment(&mut self) -> bool {
        let Cursor { text, at: start, line, .. } = self.cursor;
        match scan::slash(text, start) {
            Slash::Operator => return false,
            Slash::Comment(end) => {
                self.cursor.move_to(end);
                if let Some(printer) = &mut self.printer
                    && !self.in_directive
                    && !self.expander.is_collecting
                {
                    printer.comment(&text[start..end], line.number);
                }
            }
            Slash::UnclosedComment => {
                self.halt(Fault::new(self.cursor.pos(), "this comment is never closed"))
            }
        }
        true
    }

    /// Moves to the line break that ends the line, without making tokens.
    pub(super) fn skip_line(&mut self) {
        loop {
            let (text, mut at) = (self.cursor.text, self.cursor.at);
            while at < text.len() && !ENDS_PLAIN_TEXT[text[at] as usize] {
                at += 1;
            }
            self.cursor.at = at;
            match byte(text, at) {
                b'/' if self.skip_comment() => {}
                b'/' => self.cursor.at += 1,
                b'\\' => self.cursor.move_to(scan::after_splices(text, at).max(at + 1)),
                b'\'' if self.is_digit_separator(at) => self.cursor.at += 1,
                b'"' | b'\'' => match self.scanner.token(text, at) {
                    (Tok::Invalid, _) => {
                        self.cursor.move_to(self.scanner.spliced_token(text, at).1)
                    }
                    (_, end) => self.cursor.at = end,
                },
                _ => return,
            }
        }
    }

    /// Whether the quote at `at` is within a number.
    fn is_digit_separator(&self, at: usize) -> bool {
        let before = self.cursor.text[..at].iter().rev();
        let word = before.take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'\'');
        self.options.standard.year >= 2023 && word.take(128).last().is_some_and(u8::is_ascii_digit)
    }

    /// Runs `read` on one line of another text, whose first byte has the position `base`.
    pub(super) fn reading<T>(
        &mut self,
        text: &'a [u8],
        base: Pos,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let cursor = Cursor { text, at: 0, base, line: self.cursor.line, is_within_line: true };
        let outer = std::mem::replace(&mut self.cursor, cursor);
        let was_in_directive = std::mem::replace(&mut self.in_directive, true);
        let result = read(self);
        self.in_directive = was_in_directive;
        if !self.faults.is_halted {
            self.cursor = outer;
        }
        result
    }
}

/// A word with its `\u` names in UTF-8.
pub fn decoded(mut spelling: &[u8]) -> String {
    let mut word = String::new();
    while let Some((letter, length)) = character(spelling) {
        word.push(letter);
        spelling = &spelling[length..];
    }
    word
}
