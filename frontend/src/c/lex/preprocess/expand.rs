//! Macro expansion.
//!
//! The result of a macro is pushed, last token first, on a stack of pending tokens, which is read
//! before the file. Under it lies a [`Tok::MacroEnd`]. Until that is popped the macro is active, and
//! its name is painted where it is met: a painted token never expands. An argument is expanded by
//! itself on the same stack, above a [`Tok::End`] that nothing reads past.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use tdcc_ir::Line;

use super::define::{Definition, Macro};
use crate::c::{
    error::{Fault, Result, arguments, fail},
    lex::{Lexer, Name, Pos, Tok, Token, places::Places, scan},
};

/// The most tokens that one use of a macro in a file may handle, with all macros within it.
const MAX_TOKENS_OF_USE: usize = 1 << 24;
/// The same for all uses in a unit.
const MAX_TOKENS_OF_UNIT: usize = 1 << 28;
/// How deep macros may nest within arguments, and parentheses within `#if`.
const MAX_NESTING: u32 = 2048;

#[derive(Default)]
pub struct Expander<'a> {
    pub(super) pending: Vec<Token>,
    /// The arguments and the results of the macros being replaced, the innermost last.
    pub(super) scratch: Vec<Token>,
    is_active: SecondaryMap<Name, bool>,
    /// A macro's arguments are being read.
    pub is_collecting: bool,
    pub(super) nesting: u32,
    /// The name in the file that the pending tokens came from.
    pub(super) outermost: (Pos, Line),
    /// As in gcc, only then does `__LINE__` in an argument tell its own line.
    pub(super) outermost_has_parameters: bool,
    /// The tokens handled so far, and their count when the outermost macro began.
    work: usize,
    work_before_use: usize,
    /// The bytes of an `#embed` that are no tokens yet.
    pub(super) embedded: &'a [u8],
    /// The tokens of the numbers from 0 to 255, once an `#embed` has needed them.
    pub(super) byte_tokens: Vec<Token>,
}

impl Expander<'_> {
    #[inline]
    pub fn has_pending(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The line of the macro in the file, while tokens come from one.
    #[inline]
    pub fn outermost_line(&self) -> Option<Line> {
        self.has_pending().then_some(self.outermost.1)
    }

    pub fn abandon(&mut self) {
        self.pending.clear();
    }
}

/// Where an argument lies in [`Expander::scratch`].
#[derive(Clone, Default)]
pub struct Argument {
    pub written: Range<usize>,
    pub expanded: Range<usize>,
    /// It is the variable part, and not even its comma was there.
    pub is_omitted: bool,
}

type Arguments = SmallVec<[Argument; 4]>;

impl<'a> Lexer<'a> {
    /// The next token, which may be a macro's name.
    #[inline(always)]
    pub(super) fn unexpanded(&mut self) -> Token {
        let mut spacing = 0;
        while let Some(mut token) = self.expander.pending.pop() {
            match token.kind {
                Tok::MacroEnd => {
                    self.expander.is_active[token.name] = false;
                    spacing |= token.flags;
                    continue;
                }
                Tok::MoreBytes => {
                    self.push_embedded_bytes(token);
                    continue;
                }
                Tok::End => self.expander.pending.push(token),
                kind if kind.is_word() && self.expander.is_active[token.name] => {
                    token.flags |= Token::PAINTED
                }
                _ => {}
            }
            token.flags |= spacing;
            return token;
        }
        let mut token = self.read();
        token.flags |= spacing;
        token
    }

    /// The first token that an `#embed` has left.
    #[cold]
    #[inline(never)]
    pub fn embedded(&mut self) -> Token {
        self.unexpanded()
    }

    #[inline]
    fn may_expand(&self, token: Token) -> bool {
        token.kind.is_word()
            && !matches!(self.macros.definitions[token.name], Definition::None)
            && !token.has(Token::PAINTED)
    }

    /// The next token that is no macro.
    #[inline]
    pub fn expanded(&mut self) -> Token {
        let mut spacing = 0;
        loop {
            let mut token = self.unexpanded();
            token.flags |= spacing;
            if !self.may_expand(token) {
                return token;
            }
            match self.expand(token) {
                Ok(Some(result)) => return result,
                Ok(None) => spacing = token.flags & Token::SPACING,
                Err(fault) => self.report(Err(fault)),
            }
        }
    }

    /// Replaces a macro. It gives the token that stands for the name, or leaves the result pending.
    #[inline(never)]
    fn expand(&mut self, name: Token) -> Result<Option<Token>> {
        let is_outermost = !self.expander.has_pending() && !self.expander.is_collecting;
        if is_outermost {
            self.expander.outermost = (name.start, name.line);
            self.expander.work_before_use = self.expander.work;
        }
        let definition = match self.macros.definitions[name.name] {
            Definition::Read(definition) => definition,
            Definition::Builtin(builtin) => return self.expand_builtin(builtin, name),
            Definition::Poisoned => {
                // Macros from before the pragma may still use it.
                if !Places::is_from_macro(name.start) {
                    self.report(Err(self.poisoned(name)));
                }
                return Ok(Some(Token { flags: name.flags | Token::PAINTED, ..name }));
            }
            _ => match self.macro_named(name.name) {
                Some(definition) => definition,
                None => return Ok(Some(name)),
            },
        };
        if is_outermost {
            self.expander.outermost_has_parameters = definition.parameters.is_some();
        }
        if definition.parameters.is_some() && !self.is_before_parenthesis() {
            return Ok(Some(name));
        }
        let floor = self.expander.scratch.len();
        let result = self.replace(definition, name);
        self.expander.scratch.truncate(floor);
        result.map(|()| None)
    }

    fn replace(&mut self, definition: &'a Macro<'a>, name: Token) -> Result<()> {
        let mut arguments = Arguments::new();
        if let Some(parameters) = definition.parameters {
            self.expander.is_collecting = true;
            let collected = self.collect(definition, parameters.len(), name, &mut arguments);
            self.expander.is_collecting = false;
            collected?;
            for &index in definition.expanded_parameters {
                let argument = &mut arguments[index as usize];
                argument.expanded = self.expand_argument(argument.written.clone(), name)?;
            }
        }
        self.charge(definition.body.len() + 1)?;
        let place = Token { start: self.places.expand(definition, name.start), ..name };
        let mut end = Token { kind: Tok::MacroEnd, flags: 0, ..name };
        if definition.is_plain {
            let pieces = definition.body.iter().enumerate().rev();
            self.expander.pending.push(end);
            self.expander.pending.extend(pieces.map(|(index, piece)| piece.token.at(place, index)));
        } else {
            let start = self.expander.scratch.len();
            end.flags = self.substitute(definition.body, definition, &arguments, place)?;
            let Expander { pending, scratch, .. } = &mut self.expander;
            pending.push(end);
            pending.extend(scratch[start..].iter().rev());
        }
        self.expander.is_active[name.name] = true;
        Ok(())
    }

    /// Counts tokens against the limits, which stop macros that double at each level.
    #[inline]
    pub(super) fn charge(&mut self, tokens: usize) -> Result<()> {
        self.expander.work += tokens;
        let Expander { work, work_before_use, outermost: (at, _), .. } = self.expander;
        let (what, limit) = match work - work_before_use {
            used if used > MAX_TOKENS_OF_USE => ("this macro takes", MAX_TOKENS_OF_USE),
            _ if work > MAX_TOKENS_OF_UNIT => ("this file's macros take", MAX_TOKENS_OF_UNIT),
            _ if self.faults.is_halted => return fail(at, "the input has ended"),
            _ => return Ok(()),
        };
        self.fatal(Fault::new(at, format!("{what} more than {limit} tokens to expand")))
    }

    /// Ends the input with this error, and gives it back to unwind with.
    #[cold]
    pub(super) fn fatal<T>(&mut self, fault: Box<Fault>) -> Result<T> {
        self.halt(fault.clone());
        Err(fault)
    }

    /// Reads something that can hold more of its kind, within the limit that protects the stack.
    pub(super) fn nested<T>(
        &mut self,
        at: Pos,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.expander.nesting == MAX_NESTING {
            let message = format!("this is nested more than {MAX_NESTING} levels deep");
            return self.fatal(Fault::new(at, message));
        }
        self.expander.nesting += 1;
        let result = read(self);
        self.expander.nesting -= 1;
        result
    }

    /// Whether `(` comes next. The search ends at a directive and at the end of a file.
    fn is_before_parenthesis(&mut self) -> bool {
        if let Some(next) = self.expander.pending.iter().rfind(|it| it.kind != Tok::MacroEnd) {
            return next.kind == Tok::LParen;
        }
        let (text, at) = (self.cursor.text, self.cursor.at);
        if self.in_directive {
            return self.reading(&text[at..], self.cursor.pos(), Self::read).kind == Tok::LParen;
        }
        scan::byte(text, scan::after_space(text, at)) == b'('
    }

    /// Reads a macro's arguments with their parentheses.
    fn collect(
        &mut self,
        definition: &Macro,
        wanted: usize,
        name: Token,
        found: &mut Arguments,
    ) -> Result<()> {
        self.unexpanded();
        let first = self.expander.scratch.len();
        let (mut start, mut depth) = (first, 0u32);
        loop {
            let mut token = self.unexpanded();
            match token.kind {
                Tok::End => {
                    let message = format!("the arguments of {} are never closed", self.shown(name));
                    let fault = Fault::new(name.start, message);
                    return if self.in_directive { Err(fault) } else { self.fatal(fault) };
                }
                Tok::LParen => depth += 1,
                Tok::RParen if depth > 0 => depth -= 1,
                Tok::Comma
                    if depth > 0 || (definition.is_variadic && found.len() + 1 == wanted) => {}
                Tok::Comma | Tok::RParen => {
                    let end = self.expander.scratch.len();
                    found.push(Argument { written: start..end, ..Argument::default() });
                    if token.kind == Tok::RParen {
                        break;
                    }
                    start = end;
                    continue;
                }
                _ => {}
            }
            token.flags &= !Token::STARTS_LINE;
            self.expander.scratch.push(token);
        }
        let length = self.expander.scratch.len() - first;
        self.charge(length)?;
        let is_bare = found.len() == 1 && length == 0;
        if is_bare
            && (wanted == 0 || (definition.is_variadic && wanted == 1 && self.options.standard.gnu))
        {
            found.clear();
        }
        if definition.is_variadic && found.len() + 1 == wanted {
            found.push(Argument { is_omitted: true, ..Argument::default() });
        }
        if found.len() != wanted {
            let least = if definition.is_variadic { "at least " } else { "" };
            let wanted = arguments(wanted - usize::from(definition.is_variadic));
            let (shown, count) = (self.shown(name), found.len());
            let message = format!("the macro {shown} takes {least}{wanted}, not {count}");
            self.report(fail(name.start, message));
            found.resize(definition.parameters.map_or(0, <[Name]>::len), Argument::default());
        }
        Ok(())
    }

    /// Expands tokens of the scratch stack by themselves, and tells where the result lies.
    pub(super) fn expand_argument(
        &mut self,
        written: Range<usize>,
        name: Token,
    ) -> Result<Range<usize>> {
        if !self.expander.scratch[written.clone()].iter().any(|&token| self.may_expand(token)) {
            return Ok(written);
        }
        self.nested(name.start, |lexer| {
            let Expander { pending, scratch, .. } = &mut lexer.expander;
            pending.push(Token { kind: Tok::End, flags: 0, ..name });
            pending.extend(scratch[written].iter().rev());
            let start = scratch.len();
            loop {
                match lexer.expanded() {
                    Token { kind: Tok::End, .. } => break,
                    token => lexer.expander.scratch.push(token),
                }
            }
            lexer.expander.pending.pop();
            Ok(start..lexer.expander.scratch.len())
        })
    }
}
