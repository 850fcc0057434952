//! Where one token ends, and what kind it is. Nothing here has state.

use std::borrow::Cow;

use memchr::{memchr, memmem};

use super::Tok;

type ByteSet = [bool; 256];

const fn word_bytes(dollar: bool) -> ByteSet {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table[b'$' as usize] = dollar;
    table
}

/// How far past a token's end [`Scanner::token`] may look, for a `\U` name.
const LOOKAHEAD: usize = 10;

/// The rules that differ between languages.
#[derive(Clone, Copy)]
pub struct Scanner {
    /// The ASCII characters of identifiers.
    word: &'static ByteSet,
    /// `1'000` is one number.
    digit_separators: bool,
}

/// The byte at `at`, or 0 past the end.
#[inline(always)]
pub fn byte(text: &[u8], at: usize) -> u8 {
    if at < text.len() { text[at] } else { 0 }
}

impl Scanner {
    pub fn new(dollars: bool, digit_separators: bool) -> Scanner {
        let word = if dollars { &const { word_bytes(true) } } else { &const { word_bytes(false) } };
        Scanner { word, digit_separators }
    }

    /// The kind and the end of the token at `start`. Every word is an identifier, and a token
    /// stops at a line splice.
    #[inline(always)]
    pub fn token(self, text: &[u8], start: usize) -> (Tok, usize) {
        let first = text[start];
        match first {
            b'0'..=b'9' => self.number(text, start),
            _ if self.word[first as usize] => {
                let mut end = start + 1;
                while end < text.len() && self.word[text[end] as usize] {
                    end += 1;
                }
                match byte(text, end) {
                    b'"' | b'\'' if matches!(&text[start..end], b"L" | b"u" | b"U" | b"u8") => {
                        quoted(text, end)
                    }
                    b'\\' | 0x80.. => self.extended_word(text, start),
                    _ => (Tok::Identifier, end),
                }
            }
            b'.' if byte(text, start + 1).is_ascii_digit() => self.number(text, start),
            b'"' | b'\'' => quoted(text, start),
            b'\\' | 0x80.. => self.extended_word(text, start),
            b'%' if text[start..].starts_with(b"%:%:") => (Tok::HashHash, start + 4),
            _ => {
                let (kind, length) =
                    punctuator(first, byte(text, start + 1), byte(text, start + 2));
                (kind, start + length)
            }
        }
    }

    /// As [`Self::token`], across line splices. It also gives the spelling without them.
    #[cold]
    pub fn spliced_token(self, text: &[u8], start: usize) -> (Tok, usize, Vec<u8>) {
        let (mut joined, mut ends, mut at) = (Vec::new(), Vec::new(), start);
        let mut wanted = 2 * LOOKAHEAD;
        loop {
            while joined.len() < wanted && at < text.len() {
                joined.push(text[at]);
                ends.push(at + 1);
                at = after_splices(text, at + 1);
            }
            let (kind, length) = self.token(&joined, 0);
            if length + LOOKAHEAD <= joined.len() || at >= text.len() {
                joined.truncate(length);
                return (kind, ends[length - 1], joined);
            }
            wanted *= 2;
        }
    }

    /// A word with letters beyond ASCII. Other characters that C would allow there, such as the
    /// full-width comma, are far more often pasted by accident.
    #[cold]
    fn extended_word(self, text: &[u8], start: usize) -> (Tok, usize) {
        let is_letter = |c: char| match c {
            '\0'..='\x7f' => self.word[c as usize],
            '\u{ff00}'..='\u{ff5f}' => false,
            '\u{300}'..='\u{36f}' | '\u{1f300}'..='\u{1faff}' => true,
            _ => c.is_alphanumeric(),
        };
        let mut end = start;
        loop {
            match character(&text[end..]) {
                Some((letter, length)) if is_letter(letter) => end += length,
                _ if end > start => return (Tok::Identifier, end),
                stray => return (Tok::Invalid, start + stray.map_or(1, |(_, length)| length)),
            }
        }
    }

    fn number(self, text: &[u8], mut at: usize) -> (Tok, usize) {
        loop {
            let previous = text[at];
            at += 1;
            match byte(text, at) {
                b'+' | b'-' if matches!(previous, b'e' | b'E' | b'p' | b'P') => {}
                next if next == b'.' || self.word[next as usize] => {}
                b'\'' if self.digit_separators && byte(text, at + 1).is_ascii_alphanumeric() => {
                    // The digit after a separator starts no exponent.
                    at += 1;
                    if matches!(byte(text, at + 1), b'+' | b'-') {
                        return (Tok::Number, at + 1);
                    }
                }
                _ => return (Tok::Number, at),
            }
        }
    }
}

/// A string or a character, from its opening quote. One that is not closed takes the rest of the line.
fn quoted(text: &[u8], start: usize) -> (Tok, usize) {
    let (quote, mut at) = (text[start], start + 1);
    while at < text.len() {
        match text[at] {
            b'\n' => break,
            b'\\' if splice_length(text, at) + splice_length(text, at + 1) > 0 => break,
            b'\\' if byte(text, at + 1) != b'\n' => at += 2,
            b'"' if quote == b'"' => return (Tok::String, at + 1),
            b'\'' if quote == b'\'' => return (Tok::Character, at + 1),
            _ => at += 1,
        }
    }
    (Tok::Invalid, at.min(text.len()))
}

/// The length of the backslash and line break at `at`, or 0. As in gcc, blanks may stand between them.
#[inline]
pub fn splice_length(text: &[u8], at: usize) -> usize {
    if byte(text, at) != b'\\' {
        return 0;
    }
    let mut end = at + 1;
    while matches!(byte(text, end), b' ' | b'\t') {
        end += 1;
    }
    if byte(text, end) == b'\n' { end + 1 - at } else { 0 }
}

pub fn after_splices(text: &[u8], mut at: usize) -> usize {
    while let length @ 1.. = splice_length(text, at) {
        at += length;
    }
    at
}

/// What a slash starts.
pub enum Slash {
    Operator,
    /// A comment, which ends at this offset.
    Comment(usize),
    UnclosedComment,
}

pub fn slash(text: &[u8], start: usize) -> Slash {
    let mut at = after_splices(text, start + 1);
    match byte(text, at) {
        b'/' => {
            while let Some(length) = memchr(b'\n', &text[at..]) {
                let line = &text[at..at + length];
                if !line.trim_ascii_end().ends_with(b"\\") {
                    return Slash::Comment(at + length);
                }
                at += length + 1;
            }
            Slash::Comment(text.len())
        }
        b'*' => {
            let body = &text[at + 1..];
            let closes = |&end: &usize| {
                let mut before = &body[..end];
                while before.ends_with(b"\n")
                    && let [rest @ .., b'\\'] = before.trim_ascii_end()
                {
                    before = rest;
                }
                before.ends_with(b"*")
            };
            let end = memchr::memchr_iter(b'/', body).find(closes);
            end.map_or(Slash::UnclosedComment, |end| Slash::Comment(at + end + 2))
        }
        _ => Slash::Operator,
    }
}

/// The first offset from `at` on that is in no blank, line break or comment.
pub fn after_space(text: &[u8], mut at: usize) -> usize {
    loop {
        at = match byte(text, at) {
            b' ' | b'\t'..=b'\x0c' => at + 1,
            b'\\' if splice_length(text, at) > 0 => after_splices(text, at),
            b'/' => match slash(text, at) {
                Slash::Comment(end) => end,
                _ => return at,
            },
            _ => return at,
        }
    }
}

/// Drops a byte-order mark, makes every line break a line feed, and replaces trigraphs if asked to.
pub fn normalized(text: &[u8], trigraphs: bool) -> Cow<'_, [u8]> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if memchr(b'\r', text).is_none() && !(trigraphs && memmem::find(text, b"??").is_some()) {
        return Cow::Borrowed(text);
    }
    let trigraph = |third| b"=()/'<>!-".iter().position(|it| *it == third).filter(|_| trigraphs);
    let (mut usual, mut rest) = (Vec::with_capacity(text.len()), text);
    loop {
        let (byte, length) = match *rest {
            [] => return Cow::Owned(usual),
            [b'\r', b'\n', ..] => (b'\n', 2),
            [b'\r', ..] => (b'\n', 1),
            [b'?', b'?', third, ..] => {
                trigraph(third).map_or((b'?', 1), |it| (b"#[]\\^{}|~"[it], 3))
            }
            [other, ..] => (other, 1),
        };
        usual.push(byte);
        rest = &rest[length..];
    }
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

#[inline(always)]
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
        (b'#', b'#') => (HashHash, 2),
        (b'#', _) => (Hash, 1),
        (b'%', b':') => (Hash, 2),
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
