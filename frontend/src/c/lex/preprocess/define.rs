//! `#define`, and the table of macros.
//!
//! System headers define thousands of macros that a unit never uses, so theirs are only noted, and
//! read at the first use.

use cranelift_entity::SecondaryMap;

use super::builtin::Builtin;
use crate::c::{
    Language,
    error::{Fault, Result, fail},
    lex::{Lexer, Name, Pos, Tok, Token},
    warning::Warning,
};

/// The most parameters of a macro.
const MAX_PARAMETERS: usize = 1 << 12;

/// What a piece of a macro's body turns into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Its token.
    Plain,
    /// The argument with this index.
    Parameter(u32),
    /// `__VA_OPT__`, whose contents are this many pieces after it.
    Optional(u32),
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub token: Token,
    pub role: Role,
    /// `#` stands before it.
    pub is_quoted: bool,
    /// `##` stands after it.
    pub pastes_next: bool,
}

pub struct Macro<'a> {
    pub name: Name,
    /// None for a macro without parentheses.
    pub parameters: Option<&'a [Name]>,
    /// The last parameter takes all remaining arguments.
    pub is_variadic: bool,
    pub body: &'a [Piece],
    /// The parameters whose arguments are needed with their macros expanded, in the order of use.
    pub expanded_parameters: &'a [u32],
    /// The body is copied as it is.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Default)]
pub enum Definition<'a> {
    #[default]
    None,
    Builtin(Builtin),
    /// What follows the name in its `#define` is at this position.
    Unread(Pos),
    Read(&'a Macro<'a>),
    /// `#pragma GCC poison` has named it.
    Poisoned,
}

pub struct Macros<'a> {
    pub definitions: SecondaryMap<Name, Definition<'a>>,
    /// What `push_macro` has saved.
    pub saved: Vec<(Name, Definition<'a>)>,
    /// The next value of `__COUNTER__`.
    pub counter: u32,
    /// Holds a body while it is read.
    pieces: Vec<Piece>,
}

impl Macros<'_> {
    pub fn new() -> Self {
        Macros { definitions: Name::map(), saved: Vec::new(), counter: 0, pieces: Vec::new() }
    }

    pub fn is_defined(&self, name: Name) -> bool {
        !matches!(self.definitions[name], Definition::None | Definition::Poisoned)
    }
}

impl<'a> Lexer<'a> {
    /// Reads the name after a directive such as `#define`.
    pub(super) fn macro_name(&mut self) -> Result<Token> {
        let token = self.read();
        if !token.kind.is_word() {
            return Err(self.unexpected(token, "a macro's name"));
        }
        match self.macros.definitions[token.name] {
            Definition::Poisoned => Err(self.poisoned(token)),
            _ => Ok(token),
        }
    }

    pub(super) fn poisoned(&self, name: Token) -> Box<Fault> {
        Fault::new(name.start, format!("`#pragma GCC poison` forbids {}", self.shown(name)))
    }

    pub(super) fn define(&mut self) -> Result<()> {
        let token = self.macro_name()?;
        let name = token.name;
        if self.names.bytes(name) == b"defined" {
            return fail(token.start, "`defined` cannot be the name of a macro");
        }
        let mut definition = Definition::Unread(self.cursor.pos());
        if !self.includes.in_system_header() {
            let new = self.read_macro(name)?;
            if let Some(old) = self.macro_named(name)
                && self.definition_text(old) != self.definition_text(new)
            {
                let message = format!("the macro {} is defined again", self.shown(token));
                let old = String::from_utf8_lossy(&self.definition_text(old)).into_owned();
                let fault = Fault::new(token.start, message).note(format!("it was `{old}`"));
                self.warn(Warning::MacroRedefined, fault);
            }
            definition = Definition::Read(new);
        }
        self.macros.definitions[name] = definition;
        self.print_definition(token, "define");
        Ok(())
    }

    pub(super) fn undefine(&mut self) -> Result<()> {
        let token = self.macro_name()?;
        self.macros.definitions[token.name] = Definition::None;
        self.print_definition(token, "undef");
        Ok(())
    }

    /// The macro that a `#define` gave this name.
    pub(super) fn macro_named(&mut self, name: Name) -> Option<&'a Macro<'a>> {
        if let Definition::Unread(at) = self.macros.definitions[name] {
            let text = self.places.text_from(at);
            let read = self.reading(text, at, |lexer| lexer.read_macro(name));
            self.macros.definitions[name] =
                read.as_ref().map_or(Definition::None, |it| Definition::Read(it));
            self.report(read.map(drop));
        }
        match self.macros.definitions[name] {
            Definition::Read(definition) => Some(definition),
            _ => None,
        }
    }

    /// Reads what follows the name in a `#define`.
    fn read_macro(&mut self, name: Name) -> Result<&'a Macro<'a>> {
        let mut token = self.read();
        let (mut parameters, mut is_variadic) = (None, false);
        if token.kind == Tok::LParen && !token.has(Token::SPACED) {
            let names;
            (names, is_variadic) = self.parameters()?;
            parameters = Some(&*self.arena.alloc_slice_copy(&names));
            token = self.read();
        }
        token.flags &= !Token::SPACED;
        let mut body = std::mem::take(&mut self.macros.pieces);
        body.clear();
        self.read_body(token, parameters, is_variadic, &mut body)?;

        let mut expanded = Vec::new();
        for (index, piece) in body.iter().enumerate() {
            let is_pasted = piece.pastes_next || (index > 0 && body[index - 1].pastes_next);
            let parameter = match piece.role {
                Role::Parameter(parameter) if !piece.is_quoted && !is_pasted => parameter,
                Role::Optional(_) => parameters.map_or(0, |names| names.len() as u32 - 1),
                _ => continue,
            };
            if !expanded.contains(&parameter) {
                expanded.push(parameter);
            }
        }
        let definition = self.arena.alloc(Macro {
            name,
            parameters,
            is_variadic,
            body: self.arena.alloc_slice_copy(&body),
            expanded_parameters: self.arena.alloc_slice_copy(&expanded),
            is_plain: body.iter().all(|piece| piece.role == Role::Plain && !piece.pastes_next),
        });
        self.macros.pieces = body;
        Ok(definition)
    }

    /// Reads the parameters after their `(`, and tells whether they end with `...`.
    fn parameters(&mut self) -> Result<(Vec<Name>, bool)> {
        let mut names = Vec::new();
        loop {
            let mut token = self.read();
            match token.kind {
                Tok::RParen if names.is_empty() => return Ok((names, false)),
                _ if names.len() == MAX_PARAMETERS => {
                    return fail(
                        token.start,
                        format!("a macro has at most {MAX_PARAMETERS} parameters"),
                    );
                }
                Tok::Ellipsis => names.push(self.names.intern("__VA_ARGS__").0),
                kind if !kind.is_word() => return Err(self.unexpected(token, "a parameter's name")),
                _ if names.contains(&token.name) => {
                    return fail(
                        token.start,
                        format!("two parameters are named {}", self.shown(token)),
                    );
                }
                _ => {
                    names.push(token.name);
                    token = self.read();
                }
            }
            let is_variadic = token.kind == Tok::Ellipsis;
            if is_variadic {
                token = self.read();
            }
            match token.kind {
                Tok::RParen => return Ok((names, is_variadic)),
                Tok::Comma if !is_variadic => {}
                _ => {
                    return Err(
                        self.unexpected(token, if is_variadic { "`)`" } else { "`,` or `)`" })
                    );
                }
            }
        }
    }

    fn read_body(
        &mut self,
        mut token: Token,
        parameters: Option<&[Name]>,
        is_variadic: bool,
        body: &mut Vec<Piece>,
    ) -> Result<()> {
        let role = |lexer: &Self, token: Token| {
            let names = parameters.filter(|_| token.kind.is_word()).unwrap_or_default();
            match names.iter().position(|&name| name == token.name) {
                Some(index) => Role::Parameter(index as u32),
                None if is_variadic && lexer.spelling(token) == b"__VA_OPT__" => Role::Optional(0),
                None => Role::Plain,
            }
        };
        let lone_paste = |at| fail(at, "`##` needs a token on each side");
        // The index of the open `__VA_OPT__`, and the parentheses open within it.
        let mut optional: Option<(usize, u32)> = None;
        // The piece that a `##` here would follow, and the `##` that still needs a piece after it.
        let (mut left, mut paste): (Option<usize>, _) = (None, None);
        while token.kind != Tok::End {
            let mut next = self.read();
            match (token.kind, &mut optional) {
                (Tok::HashHash, _) => {
                    let Some(left) = left else { return lone_paste(token.start) };
                    (body[left].pastes_next, paste, token) = (true, Some(token.start), next);
                    continue;
                }
                (Tok::RParen, &mut Some((index, 0))) => {
                    paste.map_or(Ok(()), lone_paste)?;
                    body[index].role = Role::Optional((body.len() - index - 1) as u32);
                    (left, optional, token) = (Some(index), None, next);
                    continue;
                }
                (Tok::LParen, Some((_, depth))) => *depth += 1,
                (Tok::RParen, Some((_, depth))) => *depth -= 1,
                _ => {}
            }
            let mut piece =
                Piece { token, role: role(self, token), is_quoted: false, pastes_next: false };
            if token.kind == Tok::Hash && parameters.is_some() {
                if role(self, next) != Role::Plain {
                    let token = Token { flags: token.flags & Token::SPACED, ..next };
                    piece = Piece { token, role: role(self, next), is_quoted: true, ..piece };
                    next = self.read();
                } else if self.language != Language::Assembly {
                    return Err(self.unexpected(next, "a parameter after `#`"));
                }
            }
            (left, paste) = (Some(body.len()), None);
            if let Role::Optional(_) = piece.role {
                if optional.replace((body.len(), 0)).is_some() {
                    return fail(piece.token.start, "`__VA_OPT__` cannot stand within another");
                } else if next.kind != Tok::LParen {
                    return Err(self.unexpected(next, "`(` after `__VA_OPT__`"));
                }
                (left, next) = (None, self.read());
            }
            body.push(piece);
            token = next;
        }
        match optional {
            Some((index, _)) => fail(body[index].token.start, "this `__VA_OPT__` is never closed"),
            None => paste.map_or(Ok(()), lone_paste),
        }
    }

    /// A definition as `-dM` shows it, without `#define`.
    pub(super) fn definition_text(&self, definition: &Macro) -> Vec<u8> {
        let mut text = self.names.bytes(definition.name).to_vec();
        if let Some(parameters) = definition.parameters {
            let names: Vec<&[u8]> = parameters.iter().map(|&name| self.names.bytes(name)).collect();
            let names = names.join(&b',');
            let unnamed = names.strip_suffix(b"__VA_ARGS__").filter(|_| definition.is_variadic);
            text.push(b'(');
            text.extend(unnamed.unwrap_or(&names));
            text.extend(if definition.is_variadic { &b"...)"[..] } else { b")" });
        }
        text.push(b' ');
        self.append_pieces(definition.body, &mut text);
        text
    }

    fn append_pieces(&self, mut pieces: &[Piece], text: &mut Vec<u8>) {
        while let [piece, rest @ ..] = pieces {
            pieces = rest;
            text.extend(piece.token.has(Token::SPACED).then_some(b' '));
            text.extend(piece.is_quoted.then_some(b'#'));
            text.extend(self.spelling(piece.token));
            if let Role::Optional(length) = piece.role {
                text.push(b'(');
                self.append_pieces(&rest[..length as usize], text);
                text.push(b')');
                pieces = &rest[length as usize..];
            }
            if piece.pastes_next {
                text.extend(b" ##");
            }
        }
    }
}
