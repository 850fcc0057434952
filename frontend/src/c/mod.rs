//! Preprocessed C to IR.

mod options;

pub use options::{Options, Standard};
use tdcc_backend::ir::Module;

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
/// its first line marker.
pub fn compile(
    text: &[u8],
    path: &str,
    _options: &Options,
    _module: Module,
) -> Result<Module, Box<Error>> {
    Err(Box::new(Error {
        path: path.to_owned(),
        line: 1,
        source_line: String::new(),
        span: 0..0,
        message: format!("cannot read these {} bytes of C yet", text.len()),
        notes: Vec::new(),
    }))
}
