//! Why a command fails, and how the user is told.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::path::Path;

use codespan_reporting::diagnostic::{Diagnostic, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{self, Config};
use tdcc_frontend::c;
use tdcc_ir::SourceError;

pub type Result<T = ()> = std::result::Result<T, Error>;

/// The status that a shell shows for death by SIGPIPE.
const CLOSED_PIPE_STATUS: i32 = 141;

/// Of a longer line, only this many bytes on each side of the fault are shown.
const CONTEXT_BYTES: usize = 200;

pub enum Error {
    /// A fault that has no place in a source file.
    Message(String),
    /// A fault in a line of a source file.
    Located(Box<Excerpt>),
    /// The user has been told already, by us or by `cc`.
    Reported,
    /// The reader of our output has gone, and wants no message.
    ClosedPipe,
}

/// Returns an [`Error::Message`].
macro_rules! fail {
    ($($format:tt)*) => {
        return Err($crate::error::Error::Message(format!($($format)*)))
    };
}
pub(crate) use fail;

/// Says what was being done when a library call failed.
pub trait Context<T> {
    fn context(self, doing: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for std::result::Result<T, E> {
    fn context(self, doing: impl Display) -> Result<T> {
        self.map_err(|error| Error::Message(format!("{doing}: {error}")))
    }
}

/// Writes a line to standard error, in one piece, since `make -j` has other compilers write there
/// too. If even that fails, there is nobody to tell.
pub fn tell(text: impl Display) {
    let _ = std::io::stderr().write_all(format!("{text}\n").as_bytes());
}

impl Error {
    /// A reader's fault in the file `path`, whose contents are `text`.
    pub fn in_source(path: String, text: &[u8], error: SourceError) -> Error {
        let start = error.span.start.min(text.len());
        let is_newline = |byte: &u8| *byte == b'\n';
        let mark = if text[..start].starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        let line_start = text[..start].iter().rposition(is_newline).map_or(mark, |at| at + 1);
        let line = text[line_start..].split(is_newline).next().unwrap_or_default();
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let shown_offset = |at: usize| {
            String::from_utf8_lossy(&line[..at.saturating_sub(line_start).min(line.len())]).len()
        };
        Box::new(c::Error {
            path,
            line: text[..start].iter().filter(|byte| is_newline(byte)).count() + 1,
            source_line: String::from_utf8_lossy(line).into_owned(),
            span: shown_offset(start)..shown_offset(error.span.end),
            message: error.message,
            notes: error.notes,
            is_warning: false,
        })
        .into()
    }

    /// A fault of which only the line is known, or not even that if it is 0.
    pub fn on_line(path: &str, number: u32, message: String) -> Error {
        let Some(index) = number.checked_sub(1) else {
            return Error::Message(format!("{path}: {message}"));
        };
        // A pipe cannot be read a second time.
        let text = Path::new(path).is_file().then(|| std::fs::read(path).ok()).flatten();
        let text = text.unwrap_or_default();
        let mut lines = text.split_inclusive(|&byte| byte == b'\n');
        let start: usize = lines.by_ref().take(index as usize).map(<[u8]>::len).sum();
        let Some(line) = lines.next() else {
            return Error::Message(format!("{path}:{number}: {message}"));
        };
        let start = start + line.len() - line.trim_ascii_start().len();
        let span = start..start + line.trim_ascii().len();
        Error::in_source(path.to_owned(), &text, SourceError::new(span, message))
    }

    /// Tells the user, and gives the exit status.
    pub fn report(self) -> i32 {
        match self {
            Error::Message(message) => tell(format_args!("tdcc: error: {message}")),
            Error::Located(excerpt) => excerpt.show(),
            Error::Reported => {}
            Error::ClosedPipe => return CLOSED_PIPE_STATUS,
        }
        1
    }
}

/// Reports every failure, in order, and gives the results if there was none.
pub fn all<T>(results: Vec<Result<T>>) -> Result<Vec<T>> {
    let count = results.len();
    let mut values = Vec::with_capacity(count);
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(Error::ClosedPipe) => return Err(Error::ClosedPipe),
            Err(error) => _ = error.report(),
        }
    }
    if values.len() == count { Ok(values) } else { Err(Error::Reported) }
}

/// A diagnostic with the one line that it is about.
pub struct Excerpt {
    diagnostic: Diagnostic<()>,
    path: String,
    line_number: usize,
    column_number: usize,
    text: String,
}

impl From<Box<c::Error>> for Error {
    fn from(error: Box<c::Error>) -> Error {
        Error::Located(Box::new(Excerpt::new(*error)))
    }
}

/// Shows the C front end's errors and warnings for one unit, with no other's between them.
pub fn show_all(messages: Vec<c::Error>) {
    let _together = std::io::stderr().lock();
    messages.into_iter().for_each(|message| Excerpt::new(message).show());
}

impl Excerpt {
    fn show(&self) {
        let color =
            if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
        let stream = StandardStream::stderr(color);
        let config = Config { chars: term::Chars::ascii(), ..Config::default() };
        let _ = term::emit_to_write_style(&mut stream.lock(), &config, self, &self.diagnostic);
    }

    fn new(error: c::Error) -> Excerpt {
        let diagnostic = if error.is_warning { Diagnostic::warning() } else { Diagnostic::error() };
        let line = &error.source_line;
        let start = line.floor_char_boundary(error.span.start);
        let from = line.floor_char_boundary(start.saturating_sub(CONTEXT_BYTES));
        let to = line.floor_char_boundary(start + CONTEXT_BYTES);
        let end = line.ceil_char_boundary(error.span.end).clamp(start, to);
        Excerpt {
            column_number: line[..start].chars().count() + 1,
            // Control characters would reach the terminal. Those of one byte keep the offsets.
            text: line[from..to].replace(|c: char| c.is_ascii_control() && c != '\t', "?"),
            diagnostic: diagnostic
                .with_message(error.message)
                .with_label(Label::primary((), start - from..end - from))
                .with_notes(error.notes),
            path: error.path,
            line_number: error.line,
        }
    }
}

type Lookup<T> = std::result::Result<T, files::Error>;

impl<'a> Files<'a> for Excerpt {
    type FileId = ();
    type Name = &'a str;
    type Source = &'a str;

    fn name(&'a self, (): ()) -> Lookup<&'a str> {
        Ok(&self.path)
    }

    fn source(&'a self, (): ()) -> Lookup<&'a str> {
        Ok(&self.text)
    }

    fn line_index(&'a self, (): (), _byte: usize) -> Lookup<usize> {
        Ok(0)
    }

    fn line_number(&'a self, (): (), _line: usize) -> Lookup<usize> {
        Ok(self.line_number)
    }

    fn column_number(&'a self, (): (), _line: usize, _byte: usize) -> Lookup<usize> {
        Ok(self.column_number)
    }

    fn line_range(&'a self, (): (), line: usize) -> Lookup<Range<usize>> {
        if line == 0 {
            Ok(0..self.text.len())
        } else {
            Err(files::Error::LineTooLarge { given: line, max: 0 })
        }
    }
}
