//! Preprocessed GNU C to IR, in one pass over the text.
//!
//! `parse` takes tokens from `lex` and builds a typed `tree` through `sema`, which holds C's rules.
//! `lower` turns each function into IR as soon as it ends, and the tree's memory is used again.
//! At the end, `unit` adds the data and the inline functions that something uses.

mod abi;
mod error;
mod features;
mod float;
mod globals;
mod lex;
mod locate;
mod lower;
mod options;
mod parse;
mod pragma;
mod sema;
mod tree;
mod types;
mod unit;
mod warning;

pub use features::{c_attribute_date, has_attribute, has_builtin};
pub use options::{Options, Standard};
use tdcc_ir::Module;

use self::{error::Fault, lex::Lexer, locate::locate, parse::Parser, sema::Sema};

/// The size of the longest preprocessed text.
const MAX_TEXT_BYTES: usize = 1 << 30;

/// What is wrong with a C program, at its place in the user's own file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The file that the line markers name.
    pub path: String,
    /// Counted from 1.
    pub line: usize,
    /// That line as the user wrote it, without its end.
    pub source_line: String,
    /// The bytes of `source_line` at fault.
    pub span: std::ops::Range<usize>,
    /// The cause.
    pub message: String,
    /// What to change.
    pub notes: Vec<String>,
}

/// Adds a translation unit to `module`. `text` is the output of `cc -E`, and `path` names it until
/// its first line marker. What is accepted but probably wrong goes to `warnings`.
///
/// The most deeply nested program that is accepted needs a stack of 64 MiB in a debug build.
///
/// ```
/// use tdcc_ir::Module;
/// use tdcc_frontend::c::{Options, compile};
///
/// let text = b"int twice(int x) { return 2 * x; }";
/// let module = compile(text, "twice.i", &Options::default(), Module::default(), &mut Vec::new());
/// assert_eq!(module.unwrap().functions.len(), 1);
/// ```
pub fn compile(
    text: &[u8],
    path: &str,
    options: &Options,
    module: Module,
    warnings: &mut Vec<Error>,
) -> Result<Module, Box<Error>> {
    if text.len() > MAX_TEXT_BYTES {
        let fault = Fault::new(0, "this file is larger than 1 GiB after preprocessing");
        return Err(Box::new(locate(b"", path, *fault)));
    }
    let text = &lex::normalized(text);
    let mut parser = Parser::new(Lexer::new(text, options.standard), Sema::new(options, module));
    let outcome = parser.translation_unit();
    let Parser { lexer, mut sema, .. } = parser;
    warnings.extend(sema.warnings.drain(..).map(|fault| locate(text, path, fault)));
    let paths = lexer.files.paths;
    sema.module.files = if paths.is_empty() { vec![path.to_owned()] } else { paths };
    outcome.and_then(|()| sema.finish()).map_err(|fault| Box::new(locate(text, path, *fault)))
}
