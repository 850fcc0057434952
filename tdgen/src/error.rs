//! The one diagnostic type, and its rendering with source lines.

use crate::source::Location;
use codespan_reporting::diagnostic::{Diagnostic, Label, LabelStyle, Severity};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::{self, termcolor};
use std::fmt;
use std::io::IsTerminal;

/// The result of anything that can find a fault in a `.td` file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Endless recursion would otherwise list thousands of places.
const MAX_LABELS: usize = 12;
/// Lines longer than this are generated, and would bury the message.
const MAX_SHOWN_LINE: usize = 1000;

/// A message, the places it is about, and notes.
///
/// [`Record::error`](crate::Record::error) and [`Record::field_error`](crate::Record::field_error) make one that
/// points at a record. Both `Display` and `Debug` give the full text, with source lines.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    severity: Severity,
    message: String,
    /// The first is the primary place.
    labels: Vec<(Location, String)>,
    notes: Vec<String>,
    /// What `dump` statements said before the error, since they are there to debug it.
    earlier: Vec<Error>,
}

impl Error {
    /// An error with no place yet.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        let (labels, notes, earlier) = Default::default();
        Self(Box::new(Details {
            severity: Severity::Error,
            message: message.into(),
            labels,
            notes,
            earlier,
        }))
    }

    /// Adds a place, with a few words to show under it. The first one added is the error's own.
    pub fn with_label(mut self, location: Location, text: impl Into<String>) -> Self {
        let labels = &mut self.0.labels;
        match labels.iter().position(|(known, _)| *known == location) {
            Some(index) if labels[index].1.is_empty() => labels[index].1 = text.into(),
            None if labels.len() < MAX_LABELS => labels.push((location, text.into())),
            _ => {}
        }
        self
    }

    /// Adds a line of explanation or advice at the end.
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Adds "did you mean …?" if one of `candidates` is close to the misspelt `name`.
    pub fn with_suggestion<'a>(
        self,
        name: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        match crate::did_you_mean(name, candidates) {
            Some(meant) => self.with_note(format!("did you mean `{meant}`?")),
            None => self,
        }
    }

    /// Makes it print as a warning.
    pub fn into_warning(mut self) -> Self {
        self.0.severity = Severity::Warning;
        self
    }

    pub(crate) fn into_note(mut self) -> Self {
        self.0.severity = Severity::Note;
        self
    }

    pub(crate) fn after(mut self, earlier: Vec<Error>) -> Self {
        self.0.earlier = earlier;
        self
    }

    /// The first line, without place or notes.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The primary place.
    pub fn location(&self) -> Option<&Location> {
        self.0.labels.first().map(|(location, _)| location)
    }

    /// Prints to standard error, in colour on a terminal.
    pub fn emit(&self) {
        let terminal = std::io::stderr().is_terminal();
        let choice =
            if terminal { termcolor::ColorChoice::Auto } else { termcolor::ColorChoice::Never };
        let stderr = termcolor::BufferWriter::stderr(choice);
        let mut buffer = stderr.buffer();
        self.render(&mut buffer);
        // There is nowhere left to report a failure to write to standard error.
        let _ = stderr.print(&buffer);
    }

    fn render(&self, out: &mut termcolor::Buffer) {
        self.0.earlier.iter().for_each(|message| message.render(out));
        let files = LabelledFiles(&self.0.labels);
        let mut diagnostic = Diagnostic::new(self.0.severity).with_message(&self.0.message);
        for (index, (location, text)) in self.0.labels.iter().enumerate() {
            if location.source_line().len() > MAX_SHOWN_LINE {
                diagnostic.notes.push(format!("at {location} {text}").trim_end().to_owned());
                continue;
            }
            let file = self
                .0
                .labels
                .iter()
                .position(|(other, _)| other.file.start == location.file.start)
                .unwrap_or(index);
            let style = if index == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            diagnostic.labels.push(Label::new(style, file, location.word()).with_message(text));
        }
        diagnostic.notes.extend(self.0.notes.iter().cloned());
        term::emit_to_write_style(out, &term::Config::default(), &files, &diagnostic)
            .expect("labels lie inside their files");
    }
}

/// A file's id is the index of its first label. The files keep their own tables of lines, so that
/// many messages about one large file stay cheap.
struct LabelledFiles<'a>(&'a [(Location, String)]);

impl<'a> Files<'a> for LabelledFiles<'_> {
    type FileId = usize;
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(self.0[id].0.file())
    }

    fn source(&'a self, id: usize) -> Result<&'a str, files::Error> {
        Ok(&self.0[id].0.file.text)
    }

    fn line_index(&'a self, id: usize, offset: usize) -> Result<usize, files::Error> {
        Ok(self.0[id].0.file.line_index(offset))
    }

    fn line_range(
        &'a self,
        id: usize,
        line: usize,
    ) -> Result<std::ops::Range<usize>, files::Error> {
        Ok(self.0[id].0.file.line_range(line))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut buffer = termcolor::Buffer::no_color();
        self.render(&mut buffer);
        f.write_str(String::from_utf8_lossy(buffer.as_slice()).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}

/// Returns an error with no place. A caller that knows the place adds it.
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::Error::new(format!($($format)*))) };
}
pub(crate) use bail;
