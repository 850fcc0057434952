//! A recursive-descent parser for GNU C. It builds typed trees through [`Sema`], one external
//! declaration at a time, and lowers each function as soon as it ends.

mod assembly;
mod attributes;
mod builtin_types;
mod builtins;
mod control;
mod declaration;
mod declarator;
mod enumeration;
mod expression;
mod function;
mod has_attribute;
mod initializer;
mod jumps;
mod local;
mod nested;
mod pragmas;
mod primary;
mod recover;
mod resize;
mod scope;
mod specifiers;
mod statement;
mod tags;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

pub use self::builtin_types::predeclared_names;
use self::{
    attributes::Attributes, function::FunctionState, nested::Nest, recover::Recovery, scope::Scopes,
};
use super::{
    error::{Fault, Result, fail},
    globals::GlobalId,
    lex::{Name, Pos, Tok, Token, Tokens, character},
    sema::Sema,
    tree::ExprId,
    types::Ty,
};

/// How deep expressions, statements, declarators, initialisers and types may nest.
pub const MAX_NESTING: u32 = 2048;

/// A place in a translation unit.
pub struct Parser<'a> {
    pub tokens: Tokens<'a>,
    pub sema: Sema<'a>,
    token: Token,
    peeked: Option<Token>,
    previous: Token,
    /// How many tokens came before `token`. Places do not tell, since a macro can repeat one.
    passed: usize,
    /// How many braces and parentheses are open before `token`.
    braces: i32,
    parentheses: i32,
    recovery: Recovery,
    nesting: u32,
    scopes: Scopes,
    /// What each name with linkage stands for, whether or not it is in scope.
    linked: SecondaryMap<Name, Option<GlobalId>>,
    /// What computes the sizes of the variable-length arrays in the types just read.
    sizes: Vec<ExprId>,
    function: FunctionState,
    nest: Nest,
    /// `#pragma STDC FENV_ACCESS` is on at file scope.
    fenv_access: bool,
    /// `#pragma GCC target` has turned SSE off.
    no_vector_registers: bool,
    /// Where the latest declaration starts, other than those of members and parameters.
    declaration_start: Pos,
    /// Attributes that were read before it was clear that a declaration follows.
    leading_attributes: Option<Attributes>,
    /// The latest definitions of each tag in any scope. From C23 on, equal ones are one type.
    definitions: FxHashMap<Name, Vec<Ty>>,
}

impl<'a> Parser<'a> {
    pub fn new(mut tokens: Tokens<'a>, sema: Sema<'a>) -> Parser<'a> {
        let token = tokens.next();
        Parser {
            tokens,
            sema,
            token,
            peeked: None,
            previous: token,
            passed: 0,
            braces: 0,
            parentheses: 0,
            recovery: Recovery::default(),
            nesting: 0,
            scopes: Scopes::default(),
            linked: Name::map(),
            sizes: Vec::new(),
            function: FunctionState::default(),
            nest: Nest::default(),
            fenv_access: false,
            no_vector_registers: false,
            declaration_start: 0,
            leading_attributes: None,
            definitions: FxHashMap::default(),
        }
    }

    /// Reads the whole translation unit.
    pub fn translation_unit(&mut self) -> Result<()> {
        self.declare_builtin_types()?;
        self.follow_pragmas();
        while self.token.kind != Tok::End {
            self.sema.body.clear();
            self.sizes.clear();
            self.recovery.is_in_body = false;
            self.item(Self::external_declaration)?;
        }
        self.finish_pragmas()
    }

    /// Moves to the next token, and gives the one that it leaves.
    #[inline]
    fn advance(&mut self) -> Token {
        if self.recovery.has_doubts() {
            self.mention();
        }
        (self.previous, self.passed) = (self.token, self.passed + 1);
        self.braces += i32::from(self.at(Tok::LBrace)) - i32::from(self.at(Tok::RBrace));
        self.parentheses += i32::from(self.at(Tok::LParen)) - i32::from(self.at(Tok::RParen));
        self.token = match self.peeked.take() {
            Some(token) => token,
            None => self.tokens.next(),
        };
        if !self.tokens.pragmas.events.is_empty() {
            self.follow_pragmas();
        }
        self.previous
    }

    /// The token after the current one.
    fn peek(&mut self) -> Token {
        *self.peeked.get_or_insert_with(|| self.tokens.next())
    }

    #[inline]
    fn at(&self, kind: Tok) -> bool {
        self.token.kind == kind
    }

    #[inline]
    fn eat(&mut self, kind: Tok) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, kind: Tok) -> Result<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.missing(kind)) }
    }

    fn identifier(&mut self) -> Result<(Name, Pos)> {
        if !self.at(Tok::Identifier) {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        Ok((token.name, token.start))
    }

    /// Reads something between parentheses.
    fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(Tok::LParen)?;
        let result = read(self)?;
        self.expect(Tok::RParen)?;
        Ok(result)
    }

    /// Skips to the next comma or closing bracket that is not inside other brackets.
    fn skip_argument(&mut self) -> Result<()> {
        let mut depth = 0u32;
        loop {
            match self.token.kind {
                Tok::Comma | Tok::RParen | Tok::RBracket | Tok::RBrace if depth == 0 => {
                    return Ok(());
                }
                Tok::LParen | Tok::LBracket | Tok::LBrace => depth += 1,
                Tok::RParen | Tok::RBracket | Tok::RBrace => depth -= 1,
                Tok::End | Tok::Invalid => return Err(self.missing(Tok::RParen)),
                _ => {}
            }
            self.advance();
        }
    }

    /// Reads something that can hold more of its kind, within the limit that protects the stack.
    #[inline]
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.nesting == MAX_NESTING {
            return too_deep(self.token.start);
        }
        self.nesting += 1;
        let result = read(self);
        self.nesting -= 1;
        result
    }

    fn is_c23(&self) -> bool {
        self.sema.options.standard.year >= 2023
    }

    fn text(&self, name: Name) -> &str {
        self.tokens.names.text(name)
    }

    #[cold]
    fn missing(&self, kind: Tok) -> Box<Fault> {
        let is_forgotten = kind == Tok::Semicolon && self.token.line != self.previous.line;
        if is_forgotten && !self.at(Tok::Invalid) {
            return Fault::new(self.previous.start, "expected `;` after this");
        }
        self.expected(&format!("`{}`", kind.text()))
    }

    /// Says that the current token is not what the grammar needs.
    #[cold]
    fn expected(&self, what: &str) -> Box<Fault> {
        let spelling = self.tokens.spelling(self.token);
        let found = match self.token.kind {
            Tok::Invalid => return invalid_token(spelling, self.token.start),
            Tok::End => {
                let message = format!("expected {what} after this, but the file ends");
                return Fault::new(self.previous.start, message);
            }
            Tok::String => "a string".to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(spelling)),
        };
        Fault::new(self.token.start, format!("expected {what}, found {found}"))
    }
}

#[cold]
fn too_deep<T>(at: Pos) -> Result<T> {
    fail(at, format!("this is nested more than {MAX_NESTING} levels deep"))
}

fn invalid_token(spelling: &[u8], at: Pos) -> Box<Fault> {
    let quote = spelling.iter().find(|byte| matches!(byte, b'"' | b'\''));
    match (quote, character(spelling)) {
        (Some(&quote), _) => {
            Fault::new(at, format!("the closing `{}` is missing on this line", char::from(quote)))
        }
        (None, Some(('#', _))) => Fault::new(at, "stray `#`")
            .note("a directive starts a line, and a `.i` file must already be preprocessed"),
        (None, Some((stray, _))) => Fault::new(at, tdcc_hints::describe_stray(stray)),
        (None, None) => Fault::new(at, format!("stray byte 0x{:02X}", spelling[0]))
            .note("outside comments and strings, the file must be UTF-8"),
    }
}
