//! GNU C to IR, in one pass over the text.
//!
//! `parse` takes tokens from `lex`, which preprocesses on another thread, and builds a typed `tree` through `sema`, which holds C's rules.
//! `lower` turns each function into IR as soon as it ends, and the tree's memory is used again.
//! At the end, `unit` adds the data and the inline functions that something uses.

mod abi;
mod debug;
mod error;
mod features;
mod float;
mod globals;
mod instance;
mod lex;
mod lower;
mod options;
mod parse;
mod pragma;
mod properties;
mod sema;
mod tree;
mod types;
mod unit;
mod warning;

use std::path::Path;

use bumpalo::Bump;
pub use features::{c_attribute_date, has_attribute, has_builtin};
pub use lex::preprocess::{
    Dependency, MacroFlag, MacroListing, Preprocessing, Printing, quoted, unquoted,
};
pub use options::{Options, Standard};
use tdcc_ir::Module;

use self::{error::Fault, lex::Lexer, parse::Parser, sema::Sema};

/// Room for the headers of most units. Pages cost nothing until they are touched.
const ARENA_BYTES: usize = 1 << 20;

/// What a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// C with its directives.
    C,
    /// The output of `-E`.
    Preprocessed,
    /// Assembly with directives, which can only be preprocessed.
    Assembly,
}

/// The main file of a translation unit.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its contents.
    pub text: &'a [u8],
    /// Its name in messages. `#include "…"` looks beside it.
    pub path: &'a Path,
    /// How to read it.
    pub language: Language,
}

/// What is wrong with a C program, at its place in the user's own file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// That line as the user wrote it, without its end.
    pub source_line: String,
    /// The bytes of `source_line` at fault.
    pub span: std::ops::Range<usize>,
    /// The cause.
    pub message: String,
    /// What to change, and then the macros and the includes that lead to the place.
    pub notes: Vec<String>,
    /// The program is accepted all the same.
    pub is_warning: bool,
}

/// What reading a unit gives.
pub struct Outcome<T> {
    /// Nothing if there was an error.
    pub result: Option<T>,
    /// The errors and the warnings, in the order of the text.
    pub messages: Vec<Error>,
    /// The files that it read, besides the main one.
    pub dependencies: Vec<Dependency>,
}

impl<T> Outcome<T> {
    fn new(lexer: Lexer, result: Option<T>) -> Outcome<T> {
        let result = result.filter(|_| lexer.faults.errors.is_empty());
        let flagged =
            |faults: Vec<Fault>, is_warning| faults.into_iter().map(move |it| (it, is_warning));
        let mut faults: Vec<_> = flagged(lexer.faults.warnings, true)
            .chain(flagged(lexer.faults.errors, false))
            .collect();
        faults.sort_by_cached_key(|(fault, _)| lexer.places.reading_order(fault.at));
        let locate =
            |(fault, is_warning)| Error { is_warning, ..lexer.places.locate(fault, &lexer.names) };
        let messages = faults.into_iter().map(locate).collect();
        Outcome { result, messages, dependencies: lexer.includes.dependencies }
    }
}

fn builtins(module: &Module) -> Vec<&'static str> {
    module.intrinsics.values().map(|intrinsic| intrinsic.builtin).collect()
}

/// Adds a translation unit to `module`.
///
/// The most deeply nested program that is accepted needs a stack of 64 MiB in a debug build, on
/// this thread and on those of its rayon pool.
///
/// ```
/// use tdcc_ir::Module;
/// use tdcc_frontend::c::{Language, Options, Source, compile};
///
/// let text = b"#define TWO 2\nint twice(int x) { return TWO * x; }";
/// let source = Source { text, path: "twice.c".as_ref(), language: Language::C };
/// let outcome = compile(source, &Options::default(), Module::default());
/// assert_eq!(outcome.result.unwrap().functions.len(), 1);
/// ```
pub fn compile(source: Source, options: &Options, module: Module) -> Outcome<Module> {
    let arena = Bump::with_capacity(ARENA_BYTES);
    let mut lexer = Lexer::new(source.language, options, builtins(&module), &arena);
    parse::predeclared_names().for_each(|name| _ = lexer.names.intern(name));
    lexer.start(&source);
    let (module, faults, dependency_count) = lexer.feed(|tokens| {
        let sema = Sema::new(tokens.options, module);
        let mut parser = Parser::new(tokens, sema);
        let parsed = parser.translation_unit();
        let Parser { mut tokens, mut sema, .. } = parser;
        tokens.report(parsed);
        tokens.faults.warnings.append(&mut sema.warnings);
        sema.module.files = std::mem::take(&mut tokens.files);
        let mut module = None;
        if tokens.faults.errors.is_empty() {
            tokens.report(sema.finish(&tokens.names).map(|finished| module = Some(finished)));
        }
        (module, tokens.faults, tokens.dependency_count)
    });
    // The lexer may have run on past the error that stopped the parser.
    lexer.faults = faults;
    lexer.includes.dependencies.truncate(dependency_count);
    Outcome::new(lexer, module)
}

/// The text of a unit with its directives obeyed and its macros expanded. `module` holds the
/// target's builtins.
pub fn preprocess(
    source: Source,
    options: &Options,
    printing: Printing,
    module: &Module,
) -> Outcome<Vec<u8>> {
    let arena = Bump::with_capacity(ARENA_BYTES);
    let mut lexer = Lexer::new(source.language, options, builtins(module), &arena);
    lexer.print_with(printing);
    lexer.start(&source);
    let text = lexer.print_all();
    Outcome::new(lexer, Some(text))
}
