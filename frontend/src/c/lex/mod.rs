//! Source text to the parser's tokens, one at a time, with the preprocessor in between.
//!
//! [`Lexer::next`] asks `preprocess::expand`, which takes tokens from the macros in progress, or
//! else from `read`. That moves through the current file with `scan`, and obeys the directives that
//! it passes. No preprocessed text exists unless `-E` asks for it. `stream` takes the tokens to the
//! parser.

pub mod literal;
mod names;
pub mod places;
pub mod preprocess;
mod read;
mod scan;
mod stream;
mod token;

use bumpalo::Bump;
pub use names::{Name, Names};
pub use scan::character;
pub use stream::Tokens;
pub use token::{Pos, Tok, Token};

use self::{
    places::{Files, Places},
    preprocess::{Expander, Includes, Macros, Printer},
    read::Cursor,
    scan::Scanner,
    stream::Note,
};
use super::{
    Language, Options, Source, Standard,
    error::{Fault, Faults, Result},
    pragma::Pragmas,
};

/// A place in a translation unit, with what the directives before it said.
pub struct Lexer<'a> {
    pub names: Names<'a>,
    pub files: Files<'a>,
    pub places: Places<'a>,
    pub includes: Includes<'a>,
    pub faults: Faults,
    /// What the parser has yet to be told.
    notes: Vec<Note>,
    /// They matter here only for the warnings that they turn on and off.
    pragmas: Pragmas,
    options: &'a Options,
    language: Language,
    /// The target's builtins.
    intrinsics: Vec<&'static str>,
    /// Holds the headers, the macros and the spellings that no file has.
    arena: &'a Bump,
    scanner: Scanner,
    cursor: Cursor<'a>,
    /// The end of the line is the end of the input.
    in_directive: bool,
    /// The spellings of the tokens that are neither words nor plain punctuators.
    literals: Vec<&'a [u8]>,
    macros: Macros<'a>,
    expander: Expander<'a>,
    /// Set for `-E`.
    printer: Option<Box<Printer<'a>>>,
}

impl<'a> Lexer<'a> {
    /// A lexer that has no input until [`Self::start`].
    pub fn new(
        language: Language,
        options: &'a Options,
        intrinsics: Vec<&'static str>,
        arena: &'a Bump,
    ) -> Lexer<'a> {
        let gnu = options.gnu_keywords.unwrap_or(options.standard.gnu);
        let dollars = options.preprocessing.dollars.unwrap_or(language != Language::Assembly);
        Lexer {
            names: Names::with_keywords(Standard { gnu, ..options.standard }),
            files: Files::default(),
            pragmas: Pragmas::default(),
            places: Places::new(),
            includes: Includes::default(),
            faults: Faults::new(options.max_errors),
            notes: Vec::new(),
            options,
            language,
            intrinsics,
            arena,
            scanner: Scanner::new(dollars, options.standard.year >= 2023),
            cursor: Cursor::default(),
            in_directive: false,
            literals: Vec::with_capacity(Name::ROOM),
            macros: Macros::new(),
            expander: Expander::default(),
            printer: None,
        }
    }

    /// Moves to the start of the main file, with the predefined macros and the flags' before it.
    pub fn start(&mut self, source: &Source<'a>) {
        self.enter_main_file(source);
        if self.language != Language::Preprocessed && !self.faults.is_halted {
            self.enter_prelude();
        }
    }

    /// Reads one token. After the last, it gives [`Tok::End`] for ever.
    #[inline(always)]
    fn next(&mut self) -> Token {
        let mut token = self.expanded();
        if let Some(line) = self.expander.outermost_line() {
            token.line = line;
        }
        if matches!(token.kind, Tok::Hash | Tok::HashHash) {
            token = self.literal(Tok::Invalid, self.spelling(token), token);
        }
        token
    }

    /// The same. Code from tdcc's own headers has no line, and so gets that of its call.
    #[inline]
    fn next_to_compile(&mut self) -> Token {
        let mut token = self.next();
        if token.line.file == Files::BUILT_IN_HEADER {
            token.line = Default::default();
        }
        token
    }

    /// The text of a token.
    #[inline]
    pub fn spelling(&self, token: Token) -> &'a [u8] {
        token.spelling(&self.names, &self.literals)
    }

    /// The text of a token, for a message.
    fn shown(&self, token: Token) -> String {
        match token.kind {
            Tok::End => "the end of the line".to_owned(),
            _ => format!("`{}`", String::from_utf8_lossy(self.spelling(token))),
        }
    }

    /// A token with this spelling, in the place of another.
    #[inline]
    fn literal(&mut self, kind: Tok, spelling: &'a [u8], place: Token) -> Token {
        let name = Name::from_u32(self.literals.len() as u32);
        self.literals.push(spelling);
        Token { kind, name, flags: place.flags | Token::LITERAL, ..place }
    }

    /// Notes an error, after which reading goes on.
    #[inline]
    fn report(&mut self, result: Result<()>) {
        result.unwrap_or_else(|fault| self.add_error(fault));
    }

    #[cold]
    fn add_error(&mut self, fault: Box<Fault>) {
        if !self.faults.is_halted {
            self.notes.push(Note::Error(fault.clone()));
            self.faults.add_error(fault);
            self.end_if_halted();
        }
    }

    /// Notes an error that ends the input.
    #[cold]
    fn halt(&mut self, fault: Box<Fault>) {
        self.notes.push(Note::LastError(fault.clone()));
        self.faults.add_last_error(*fault);
        self.end_if_halted();
    }

    fn end_if_halted(&mut self) {
        if self.faults.is_halted {
            self.cursor = Cursor::default();
            self.includes.abandon();
            self.expander.abandon();
        }
    }
}
