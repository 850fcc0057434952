//! The parser. It builds no tree: each value is typed and folded as it is read, and each statement
//! takes effect at once, because what a name means depends on all that came before it.

mod bodies;
mod feed;
mod lexer;
mod operators;
mod scope;
mod statements;
mod stream;
mod token;
mod values;

use crate::error::Result;
use crate::eval::Entry;
use crate::source::Pos;
use crate::store::{ClassId, Draft, Op, Store, Symbol, Template, Type, Val};
use crate::{Error, limits};
use rustc_hash::FxHashMap;
use token::Token;

pub use feed::Feed;

const NO_INFIX: &str =
    "TableGen has no infix operators; write `!add(a, b)`, `!mul(a, b)`, `!and(a, b)` and so on";

struct Multiclass {
    template: Template,
    entries: Vec<Entry>,
}

/// One item of an enclosing `let … in`.
struct Override {
    name: Symbol,
    bits: Vec<i64>,
    value: Val,
    pos: Pos,
}

/// The record whose parents or body are being read.
enum Open {
    Nothing,
    /// A class's body is in the store from the start, since it may refer to itself.
    Class(ClassId),
    Def(Draft),
}

pub struct Parser {
    store: Store,
    feed: Feed,
    token: Token,
    pos: Pos,
    /// Where the token before this one starts.
    previous_pos: Pos,
    scopes: scope::Scopes,
    type_aliases: FxHashMap<Symbol, Type>,
    multiclasses: FxHashMap<Symbol, Multiclass>,
    record: Open,
    multiclass: Option<Multiclass>,
    /// The bodies of the enclosing loops, so far.
    loops: Vec<Vec<Entry>>,
    overrides: Vec<Override>,
    /// The innermost bang operator whose operand is being read directly, not inside a dag.
    operator: Option<Op>,
    /// The `$names` in the current statement, to explain their misuse as variables.
    labels: Vec<Symbol>,
    depth: usize,
}

impl Parser {
    pub fn new(feed: Feed, dialect: crate::Dialect) -> Self {
        let mut store = Store::new(dialect);
        Parser {
            scopes: scope::Scopes::new(store.symbols.intern("NAME")),
            store,
            feed,
            token: Token::End,
            pos: Pos::default(),
            previous_pos: Pos::default(),
            type_aliases: FxHashMap::default(),
            multiclasses: FxHashMap::default(),
            record: Open::Nothing,
            multiclass: None,
            loops: Vec::new(),
            overrides: Vec::new(),
            operator: None,
            labels: Vec::new(),
            depth: 0,
        }
    }

    /// Reads the next root file.
    pub fn read(&mut self) -> Result<()> {
        let mut read_all = || {
            // Any token but the end lets the parser move on.
            self.token = Token::Semicolon;
            self.advance()?;
            while self.token != Token::End {
                self.statement()?;
            }
            Ok(())
        };
        read_all().map_err(|error: Error| error.after(std::mem::take(&mut self.store.dumps)))
    }

    pub fn end_prelude(&mut self) {
        self.store.end_prelude();
    }

    pub fn finish(self) -> Store {
        self.store
    }

    #[inline]
    fn advance(&mut self) -> Result<()> {
        if !matches!(self.token, Token::End) {
            self.previous_pos = self.pos;
            (self.token, self.pos) = match self.feed.next() {
                Some(next) => next,
                None => self.feed.refill(&mut self.store)?,
            };
        }
        Ok(())
    }

    #[inline(always)]
    fn eat(&mut self, token: Token) -> Result<bool> {
        let is_there = self.token == token;
        if is_there {
            self.advance()?;
        }
        Ok(is_there)
    }

    #[inline]
    fn expect(&mut self, token: Token) -> Result<()> {
        if self.eat(token)? {
            Ok(())
        } else {
            Err(self.expected(&format!("`{}`", token.spelling().unwrap_or_default())))
        }
    }

    /// Ends a comma-separated list.
    fn close(&mut self, token: Token) -> Result<()> {
        if self.eat(token)? {
            Ok(())
        } else {
            Err(self.expected(&format!("`,` or `{}`", token.spelling().unwrap_or_default())))
        }
    }

    fn name(&mut self, what: &str) -> Result<Symbol> {
        let Token::Name(name) = self.token else { return Err(self.expected(what)) };
        self.advance()?;
        Ok(name)
    }

    fn text(&self, symbol: Symbol) -> &str {
        &self.store.symbols[symbol]
    }

    #[cold]
    fn error(&self, pos: Pos, message: impl Into<String>) -> Error {
        self.store.error_at(pos, message)
    }

    /// Runs something in the store, and puts its error at `pos`.
    #[inline]
    fn at<T>(&mut self, pos: Pos, action: impl FnOnce(&mut Store) -> Result<T>) -> Result<T> {
        action(&mut self.store).map_err(|error| self.store.place(error, pos))
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        let found = match self.token {
            Token::Name(name) => format!("`{}`", self.text(name)),
            Token::Label(name) => format!("`${}`", self.text(name)),
            Token::Bang(op) => format!("`!{}`", op.name()),
            Token::Str(_) => "a string".to_owned(),
            Token::CodeBlock(_) => "a code block".to_owned(),
            Token::Number(_) | Token::Binary(..) => "a number".to_owned(),
            Token::End => "the end of the file".to_owned(),
            other => format!("`{}`", other.spelling().unwrap_or_default()),
        };
        let mut error = self.error(self.pos, format!("expected {what}, found {found}"));
        let (previous, here) =
            (self.store.sources.locate(self.previous_pos), self.store.sources.locate(self.pos));
        if what.contains('`') && previous.file() == here.file() && previous.line() < here.line() {
            error = error.with_label(previous, "it may be missing after this");
        }
        if matches!(self.token, Token::Plus | Token::Minus) {
            error.with_note(NO_INFIX)
        } else {
            error
        }
    }

    /// Runs `parse` one level of nesting deeper.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            return Err(self.error(
                self.pos,
                format!("this is nested more than {} levels deep", limits::NESTING),
            ));
        }
        let result = parse(self);
        self.depth -= 1;
        result
    }
}
