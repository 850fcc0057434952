//! `#if` and its family, and the include guards that they form.

use crate::c::{
    error::{Result, fail},
    lex::{Lexer, Name, Pos, Tok, Token, scan},
};

/// An `#if` whose `#endif` is still to come.
pub struct Conditional {
    pub at: Pos,
    /// One of its groups has been read.
    is_taken: bool,
    has_else: bool,
    /// It opens its file, and tests only that this macro is not defined.
    guard: Option<Name>,
}

impl Lexer<'_> {
    /// Obeys `#if`, `#ifdef` or `#ifndef`, whose name without `if` is `test`.
    pub(super) fn open_conditional(&mut self, hash: Token, name: Token, test: &[u8]) {
        let opens_file = hash.start == self.includes.current().first_token;
        let guard = opens_file.then(|| self.guard(test)).flatten();
        let conditional = Conditional { at: name.start, is_taken: false, has_else: false, guard };
        self.includes.conditionals.push(conditional);
        self.take_group_if(test);
    }

    /// The macro of `#ifndef NAME` or `#if !defined NAME`.
    fn guard(&mut self, test: &[u8]) -> Option<Name> {
        let rest = &self.cursor.text[self.cursor.at..];
        let tokens = self.reading(rest, self.cursor.pos(), Self::rest_of_line);
        let spellings: Vec<&[u8]> = tokens.iter().map(|&token| self.spelling(token)).collect();
        let name = match (test, &spellings[..]) {
            (b"ndef", [_]) => tokens[0],
            (b"", [b"!", b"defined", _]) => tokens[2],
            (b"", [b"!", b"defined", b"(", _, b")"]) => tokens[3],
            _ => return None,
        };
        name.kind.is_word().then_some(name.name)
    }

    /// Obeys `#else`, or a directive whose name without `elif` is `test`.
    pub(super) fn continue_conditional(&mut self, name: Token, test: Option<&[u8]>) -> Result<()> {
        let conditional = self.open_in_this_file(name)?;
        let had_else = std::mem::replace(&mut conditional.has_else, test.is_none());
        conditional.guard = None;
        match test {
            _ if conditional.is_taken => self.skip_group(),
            Some(test) => self.take_group_if(test),
            None => conditional.is_taken = true,
        }
        if had_else { fail(name.start, "only `#endif` can follow `#else`") } else { Ok(()) }
    }

    pub(super) fn close_conditional(&mut self, name: Token) -> Result<()> {
        let guard = self.open_in_this_file(name)?.guard;
        self.includes.conditionals.pop();
        self.end_directive();
        if guard.is_some()
            && scan::after_space(self.cursor.text, self.cursor.at) == self.cursor.text.len()
        {
            self.includes.set_guard(guard);
        }
        Ok(())
    }

    fn open_in_this_file(&mut self, name: Token) -> Result<&mut Conditional> {
        let (directive, outer) =
            (self.names.text(name.name), self.includes.current().outer_conditionals);
        match self.includes.conditionals.get_mut(outer..) {
            Some([.., innermost]) => Ok(innermost),
            _ => fail(name.start, format!("this `#{directive}` has no `#if`")),
        }
    }

    fn take_group_if(&mut self, test: &[u8]) {
        let holds = match test {
            b"" => self.constant_until(Tok::End).map(|value| value != 0),
            _ => self.macro_name().map(|it| self.macros.is_defined(it.name) == (test == b"def")),
        };
        match (&holds, self.includes.conditionals.last_mut()) {
            (Ok(true), Some(conditional)) => conditional.is_taken = true,
            _ => self.skip_group(),
        }
        self.report(holds.map(drop));
    }

    /// Moves to the start of the line whose directive ends this group.
    fn skip_group(&mut self) {
        self.end_directive();
        self.in_directive = true;
        let mut depth = 0u32;
        while self.cursor.at < self.cursor.text.len() {
            self.cursor.next_line();
            let line = self.cursor;
            let first = line.text[line.at..].iter().find(|byte| !matches!(byte, b' ' | b'\t'));
            if matches!(first, Some(b'#' | b'%' | b'/' | b'\\' | 0x0b | 0x0c))
                && self.read().kind == Tok::Hash
            {
                let name = self.read();
                match self.spelling(name) {
                    b"if" | b"ifdef" | b"ifndef" => depth += 1,
                    b"endif" if depth > 0 => depth -= 1,
                    b"endif" | b"else" | b"elif" | b"elifdef" | b"elifndef" if depth == 0 => {
                        self.cursor = line;
                        break;
                    }
                    _ => {}
                }
            }
            self.skip_line();
        }
        self.in_directive = false;
    }
}
