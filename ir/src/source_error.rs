//! The error that every reader of a program's text gives.

use std::ops::Range;

/// What is wrong with a piece of text. The caller knows the file, and shows the line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    /// The bytes at fault.
    pub span: Range<usize>,
    /// The cause.
    pub message: String,
    /// What to change.
    pub notes: Vec<String>,
}

impl SourceError {
    /// An error without notes.
    pub fn new(span: Range<usize>, message: impl Into<String>) -> SourceError {
        SourceError { span, message: message.into(), notes: Vec::new() }
    }

    /// Adds a note.
    pub fn with_note(mut self, note: impl Into<String>) -> SourceError {
        self.notes.push(note.into());
        self
    }
}
