//! Why a module could not be compiled.

use std::fmt;

use tdcc_ir::{Line, Module};

/// A fault in one function, whose line still points into the module's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Error {
    pub line: Line,
    /// The cause, with the function's name.
    pub message: String,
}

impl Error {
    pub fn in_module(self, module: &Module) -> CompileError {
        CompileError::new(module, self.line, self.message)
    }
}

/// A fault in a module, with its place as closely as that is known.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileError {
    /// The source file.
    pub file: String,
    /// Counted from 1, or 0 if it is not known.
    pub line: u32,
    /// The cause.
    pub message: String,
}

impl CompileError {
    pub(crate) fn new(module: &Module, line: Line, message: String) -> CompileError {
        let file = module.files.get(usize::from(line.file)).cloned().unwrap_or_default();
        CompileError { file, line: line.number, message }
    }
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}: {}", self.file, self.message),
            line => write!(f, "{}:{line}: {}", self.file, self.message),
        }
    }
}

impl std::error::Error for CompileError {}
