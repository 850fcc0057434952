//! `#pragma` and `_Pragma`. Those about the text are obeyed here, and the rest go to the parser's
//! [`Pragmas`](crate::c::pragma::Pragmas), or into the output of `-E`.

use super::{define::Definition, print::unquoted};
use crate::c::{
    error::{Fault, Result, fail},
    lex::{Lexer, Note, Tok, Token},
    warning::Warning,
};

impl Lexer<'_> {
    /// Obeys `_Pragma("…")`, whose name has been read.
    pub(super) fn pragma_operator(&mut self, name: Token) -> Result<()> {
        let place = Token { line: self.expander.outermost.1, ..name };
        self.expect(Tok::LParen)?;
        let string = self.expanded();
        if string.kind != Tok::String {
            return Err(self.unexpected(string, "a string"));
        }
        self.expect(Tok::RParen)?;
        let spelling = self.spelling(string);
        let mut bytes =
            spelling[..spelling.len() - 1].iter().skip_while(|&&it| it != b'"').skip(1).peekable();
        let mut text = Vec::new();
        while let Some(byte) = bytes.next() {
            text.push(
                *bytes
                    .next_if(|next| *byte == b'\\' && matches!(next, b'"' | b'\\'))
                    .unwrap_or(byte),
            );
        }
        let text = &*self.arena.alloc_slice_copy(&text);
        let Some(base) = self.places.include(text, b"<_Pragma>", None) else {
            return self.too_much_text(name.start);
        };
        let tokens = self.reading(text, base, Self::rest_of_line);
        self.pragma(tokens.into_iter().map(|it| Token { start: name.start, ..it }).collect(), place)
    }

    pub(super) fn pragma(&mut self, mut tokens: Vec<Token>, place: Token) -> Result<()> {
        let at = tokens.first().map_or(place.start, |first| first.start);
        let words: Vec<&[u8]> = tokens.iter().map(|&token| self.spelling(token)).collect();
        match words[..] {
            [b"once"] => self.includes.read_only_once(),
            [action @ (b"push_macro" | b"pop_macro"), b"(", [b'"', name @ .., b'"'], b")"] => {
                let Ok(name) = str::from_utf8(name) else {
                    return fail(at, "this is no macro's name");
                };
                let (name, macros) = (self.names.intern(name).0, &mut self.macros);
                if action == b"push_macro" {
                    macros.saved.push((name, macros.definitions[name]));
                } else if let Some(index) = macros.saved.iter().rposition(|it| it.0 == name) {
                    macros.definitions[name] = macros.saved.remove(index).1;
                }
            }
            [b"once" | b"push_macro" | b"pop_macro", ..] => {
                return fail(
                    at,
                    "expected `once`, `push_macro(\"NAME\")` or `pop_macro(\"NAME\")`",
                );
            }
            [b"GCC" | b"clang", b"system_header"] => {
                self.includes.current_mut().is_system |= self.includes.depth() > 0
            }
            [b"GCC", b"poison", ..] => {
                for &name in &tokens[2..] {
                    if !name.kind.is_word() {
                        return Err(self.unexpected(name, "a name"));
                    }
                    self.macros.definitions[name.name] = Definition::Poisoned;
                }
            }
            // It only warns of a file that is newer than this one.
            [b"GCC", b"dependency", ..] => {}
            [b"GCC", b"error", ..] => return Err(Fault::new(at, self.strings(&tokens))),
            [b"GCC", b"warning", ..] => {
                self.warn(Warning::Directive, Fault::new(at, self.strings(&tokens)))
            }
            _ => {
                if let [b"message" | b"redefine_extname", ..] = words[..] {
                    let floor = self.expander.scratch.len();
                    self.expander.scratch.extend(tokens.drain(1..));
                    let operands =
                        self.expand_argument(floor..self.expander.scratch.len(), place)?;
                    tokens.extend(&self.expander.scratch[operands]);
                    self.expander.scratch.truncate(floor);
                }
                let text = self.joined(&tokens);
                match words[..] {
                    _ if self.printer.is_some() => {
                        self.print_directive(&[b"pragma ", &text[..]].concat(), place)
                    }
                    [b"message", ..] => {
                        self.warn(Warning::Message, Fault::new(at, self.strings(&tokens)))
                    }
                    _ => {
                        let text = String::from_utf8_lossy(&text).into_owned();
                        self.pragmas.apply(&text, at);
                        self.pragmas.events.clear();
                        self.notes.push(Note::Pragma(text, at));
                    }
                }
            }
        }
        Ok(())
    }

    /// What the strings among the tokens say.
    fn strings(&self, tokens: &[Token]) -> String {
        let strings = tokens.iter().filter(|token| token.kind == Tok::String);
        let text: Vec<u8> = strings.flat_map(|&token| unquoted(self.spelling(token))).collect();
        String::from_utf8_lossy(&text).into_owned()
    }
}
