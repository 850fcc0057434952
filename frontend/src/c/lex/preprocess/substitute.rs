//! A macro's body with its arguments in place: `#`, `##` and `__VA_OPT__`.

use super::{
    define::{Macro, Piece, Role},
    expand::Argument,
};
use crate::c::{
    Language,
    error::{Result, fail},
    lex::{Lexer, Name, Tok, Token},
};

/// So many bytes of a new spelling count as one token against the limits.
const BYTES_PER_TOKEN: usize = 8;

impl<'a> Lexer<'a> {
    /// Pushes what `pieces` stand for on the scratch stack. `place` has the position of the first.
    /// It gives the spacing that empty pieces at the end leave for the next token.
    pub(super) fn substitute(
        &mut self,
        pieces: &[Piece],
        definition: &Macro,
        arguments: &[Argument],
        place: Token,
    ) -> Result<u8> {
        let (mut index, mut spacing) = (0, 0);
        let mut previous: Option<&Piece> = None;
        // Where the tokens of the current run of `##` begin. An empty operand adds none.
        let mut run = 0;
        while let Some(piece) = pieces.get(index) {
            let start = self.expander.scratch.len();
            let token = piece.token.at(place, index);
            let mut is_pasted = previous.is_some_and(|it| it.pastes_next);
            if !is_pasted {
                run = start;
                spacing |= token.flags & Token::SPACED;
            }
            index += 1;
            match piece.role {
                Role::Plain => self.expander.scratch.push(token),
                Role::Parameter(parameter) => {
                    let argument = &arguments[parameter as usize];
                    let is_written = is_pasted || piece.pastes_next || piece.is_quoted;
                    let tokens = if is_written { &argument.written } else { &argument.expanded };
                    self.charge(tokens.len())?;
                    self.expander.scratch.extend_from_within(tokens.clone());
                    // For `__LINE__`, a macro that these call from now on stands where this one does.
                    self.expander.scratch[start..].iter_mut().for_each(|it| it.line = place.line);
                    // In GNU C, `, ## __VA_ARGS__` pastes nothing, and may drop the comma.
                    let is_last = parameter as usize + 1 == arguments.len();
                    let follows_comma =
                        start > run && self.expander.scratch[start - 1].kind == Tok::Comma;
                    if is_pasted
                        && definition.is_variadic
                        && is_last
                        && follows_comma
                        && !piece.is_quoted
                    {
                        self.expander
                            .scratch
                            .truncate(start + tokens.len() - usize::from(argument.is_omitted));
                        previous = Some(piece);
                        continue;
                    }
                }
                Role::Optional(length) => {
                    let contents = &pieces[index..index + length as usize];
                    if arguments.last().is_some_and(|it| !it.expanded.is_empty()) {
                        self.substitute(contents, definition, arguments, place.at(place, index))?;
                    }
                    index += contents.len();
                }
            }
            if piece.is_quoted {
                self.quote(start, token)?;
            }
            previous = Some(piece);
            is_pasted &= start > run;
            match self.expander.scratch.get_mut(start) {
                None => {}
                Some(_) if is_pasted => self.paste(start, token)?,
                Some(first) => {
                    first.flags = first.flags & !Token::SPACED | std::mem::take(&mut spacing)
                }
            }
        }
        Ok(spacing)
    }

    /// Replaces the scratch tokens from `start` on by a string that spells them.
    fn quote(&mut self, start: usize, place: Token) -> Result<()> {
        let mut text = vec![b'"'];
        for index in start..self.expander.scratch.len() {
            let token = self.expander.scratch[index];
            text.extend((index > start && token.has(Token::SPACED)).then_some(b' '));
            let spelling = self.spelling(token);
            self.charge(spelling.len() / BYTES_PER_TOKEN)?;
            let is_escaped = matches!(token.kind, Tok::String | Tok::Character);
            for &byte in spelling {
                text.extend((is_escaped && matches!(byte, b'"' | b'\\')).then_some(b'\\'));
                text.push(byte);
            }
        }
        // A lone backslash at the end would take the closing quote.
        if text.iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1 {
            text.pop();
        }
        text.push(b'"');
        let string = self.literal(Tok::String, self.arena.alloc_slice_copy(&text), place);
        self.expander.scratch.truncate(start);
        self.expander.scratch.push(string);
        Ok(())
    }

    /// Joins the scratch token at `index` to the one before it.
    fn paste(&mut self, index: usize, place: Token) -> Result<()> {
        let (left, right) = (self.expander.scratch[index - 1], self.expander.scratch[index]);
        let (first, second) = (self.spelling(left), self.spelling(right));
        self.charge((first.len() + second.len()) / BYTES_PER_TOKEN)?;
        let text = self.arena.alloc_slice_fill_copy(first.len() + second.len(), 0);
        text[..first.len()].copy_from_slice(first);
        text[first.len()..].copy_from_slice(second);
        let (kind, length) = self.scanner.token(text, 0);
        if length == text.len() {
            let flags = left.flags & Token::SPACED;
            let joined = self.spelt(Token { kind, flags, name: Name::default(), ..left }, text);
            self.expander.scratch[index - 1] = joined;
            self.expander.scratch.remove(index);
        } else if self.language == Language::Assembly || text == b"::" {
            // The parser takes `::` as two colons.
            self.expander.scratch[index].flags &= !Token::SPACED;
        } else {
            let (left, right) = (self.shown(left), self.shown(right));
            self.report(fail(
                place.start,
                format!("`##` cannot make one token of {left} and {right}"),
            ));
        }
        Ok(())
    }
}
