//! Source files, and positions in them that fit in 32 bits.

use crate::Error;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// A byte position in the concatenation of all files read.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub(crate) struct Pos(pub u32);

#[derive(Debug)]
pub(crate) struct SourceFile {
    pub name: String,
    pub text: String,
    pub start: u32,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    fn line_starts(&self) -> &[usize] {
        self.line_starts
            .get_or_init(|| codespan_reporting::files::line_starts(&self.text).collect())
    }

    /// The line that holds `offset`, from 0.
    pub fn line_index(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset) - 1
    }

    pub fn line_range(&self, index: usize) -> std::ops::Range<usize> {
        let start =
            |index: usize| self.line_starts().get(index).copied().unwrap_or(self.text.len());
        start(index)..start(index + 1)
    }
}

#[derive(Default)]
pub(crate) struct Sources {
    pub files: Vec<Arc<SourceFile>>,
    pub size: usize,
}

impl Sources {
    /// Adds a file, without its byte-order mark and with Unix line ends.
    pub fn add(&mut self, name: String, mut text: String) -> Arc<SourceFile> {
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        if text.contains('\r') {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        let start = self.size as u32;
        let file = Arc::new(SourceFile { name, text, start, line_starts: OnceLock::new() });
        self.push(file.clone());
        file
    }

    /// Adds a file that starts where the last one ends.
    pub fn push(&mut self, file: Arc<SourceFile>) {
        self.size += file.text.len() + 1;
        self.files.push(file);
    }

    #[cold]
    pub fn error_at(&self, pos: Pos, message: impl Into<String>) -> Error {
        self.place(Error::new(message), pos)
    }

    /// Gives `error` a place, if it has none.
    #[cold]
    pub fn place(&self, error: Error, pos: Pos) -> Error {
        if error.location().is_some() { error } else { error.with_label(self.locate(pos), "") }
    }

    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.files.iter().rfind(|file| file.name == name).map(|file| &*file.text)
    }

    pub fn locate(&self, pos: Pos) -> Location {
        let file = &self.files[self.files.partition_point(|file| file.start <= pos.0) - 1];
        Location { file: file.clone(), offset: (pos.0 - file.start) as usize, length: None }
    }
}

/// A place in a `.td` file. It displays as `file:line:column`.
#[derive(Clone)]
pub struct Location {
    pub(crate) file: Arc<SourceFile>,
    pub(crate) offset: usize,
    /// How many bytes it covers, where that is more than a word.
    pub(crate) length: Option<usize>,
}

impl Location {
    /// The file's name, as it was given or found.
    pub fn file(&self) -> &str {
        &self.file.name
    }

    /// The line, from 1.
    pub fn line(&self) -> usize {
        self.file.line_index(self.offset) + 1
    }

    /// The column in characters, from 1.
    pub fn column(&self) -> usize {
        self.file.text[self.file.line_range(self.line() - 1).start..self.offset].chars().count() + 1
    }

    /// The text of the whole line.
    pub fn source_line(&self) -> &str {
        self.file.text[self.file.line_range(self.line() - 1)].trim_end_matches('\n')
    }

    /// The bytes to underline: all that it covers, or a whole word, or else one character.
    pub(crate) fn word(&self) -> std::ops::Range<usize> {
        if let Some(length) = self.length {
            return self.offset..self.file.text.len().min(self.offset + length);
        }
        let rest = &self.file.text[self.offset..];
        let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
        let length = match rest.chars().next() {
            Some(c) if in_word(c) || c == '!' || c == '$' => {
                rest[1..].find(|c| !in_word(c)).map_or(rest.len(), |end| end + 1)
            }
            Some('\n') | None => 0,
            Some(c) => c.len_utf8(),
        };
        self.offset..self.offset + length
    }
}

impl PartialEq for Location {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.file, &other.file) && self.offset == other.offset
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file(), self.line(), self.column())
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
