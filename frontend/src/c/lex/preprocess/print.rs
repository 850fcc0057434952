//! The output of `-E`: tokens as text, on the lines that they came from.

use crate::c::{
    Language,
    lex::{Lexer, Name, Tok, Token, literal},
};

/// A longer gap between lines becomes a line marker.
const MAX_BLANK_LINES: u32 = 8;

/// What `-d` shows of the macros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MacroListing {
    /// `-dM`: the definitions at the end, and nothing else.
    Final,
    /// `-dD`: each `#define` and `#undef`, in its place.
    Definitions,
    /// `-dN`: the same with only the names.
    Names,
}

/// The flags that shape the output of `-E`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printing {
    /// `-P`.
    pub without_markers: bool,
    /// `-C`.
    pub comments: bool,
    /// `-dM` and its kin.
    pub macros: Option<MacroListing>,
}

#[derive(Default)]
pub struct Printer<'a> {
    settings: Printing,
    text: Vec<u8>,
    /// The current file's part of a line marker, in front of its flags and after them.
    file: (Vec<u8>, &'static str),
    /// The number of the line being written.
    line: u32,
    is_within_line: bool,
    indent: usize,
    previous: &'a [u8],
}

/// A string literal that holds these bytes.
pub fn quoted(bytes: &[u8]) -> Vec<u8> {
    let mut text = vec![b'"'];
    for &byte in bytes {
        match byte {
            b'"' | b'\\' => text.extend([b'\\', byte]),
            b'\n' => text.extend(b"\\n"),
            ..b' ' | 0x7f => text.extend(format!("\\{byte:03o}").bytes()),
            _ => text.push(byte),
        }
    }
    text.push(b'"');
    text
}

/// The bytes that a string literal holds.
pub fn unquoted(string: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    match literal::append_units(string, 1, &mut bytes) {
        Ok(()) => bytes,
        Err(_) => string[1..string.len() - 1].to_vec(),
    }
}

impl Printer<'_> {
    /// Indents the next line as deep as the end of this text is.
    pub fn indent_as(&mut self, before: &[u8]) {
        self.indent = before.iter().rev().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    }

    pub fn comment(&mut self, comment: &[u8], line: u32) {
        if self.settings.comments {
            match line == self.line && self.is_within_line {
                true => self.text.push(b' '),
                false => self.start_line(line),
            }
            self.text.extend(comment);
            self.line = line.wrapping_add(memchr::memchr_iter(b'\n', comment).count() as u32);
            self.is_within_line = true;
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_within_line) {
            self.text.push(b'\n');
            self.line = self.line.wrapping_add(1);
        }
    }

    fn start_line(&mut self, line: u32) {
        self.end_line();
        match line.checked_sub(self.line) {
            _ if self.settings.without_markers => self.line = line,
            Some(gap @ ..MAX_BLANK_LINES) => {
                self.text.extend(std::iter::repeat_n(b'\n', gap as usize));
                self.line = line;
            }
            _ => self.marker(line, ""),
        }
    }

    fn marker(&mut self, line: u32, flag: &str) {
        self.end_line();
        self.line = line;
        if !self.settings.without_markers {
            self.text.extend(format!("# {line} ").bytes());
            self.text
                .extend([&self.file.0, flag.as_bytes(), self.file.1.as_bytes(), b"\n"].concat());
        }
    }
}

impl<'a> Lexer<'a> {
    /// Has the directives from now on write to the output. It comes before [`Self::start`].
    pub fn print_with(&mut self, settings: Printing) {
        self.printer = Some(Box::new(Printer { settings, ..Printer::default() }));
    }

    /// Reads all tokens, and gives the output.
    pub fn print_all(&mut self) -> Vec<u8> {
        loop {
            let token = self.next();
            if token.kind == Tok::End {
                break;
            }
            self.print_token(token);
        }
        let mut printer = self.printer.take().unwrap_or_default();
        if printer.settings.macros == Some(MacroListing::Final) {
            return self
                .names
                .all()
                .flat_map(|name| self.definition_line(name))
                .flatten()
                .collect();
        }
        printer.end_line();
        printer.text
    }

    fn definition_line(&mut self, name: Name) -> Option<Vec<u8>> {
        let definition = self.macro_named(name)?;
        Some([b"#define ", &self.definition_text(definition)[..], b"\n"].concat())
    }

    fn print_token(&mut self, token: Token) {
        let spelling = self.spelling(token);
        let Some(printer) = &mut self.printer else { return };
        // In assembly, and in text that is not C, what is one line must stay one.
        let follows_lines = self.language == Language::C && !printer.settings.without_markers;
        let line = token.line.number;
        if !printer.is_within_line
            || token.has(Token::STARTS_LINE)
            || (follows_lines && line > printer.line)
        {
            printer.start_line(line);
            // A `#` out of a macro must not look like a directive.
            let is_hash = spelling == b"#" && self.language != Language::Assembly;
            let indent = std::mem::take(&mut printer.indent).max(is_hash.into());
            printer.text.extend(std::iter::repeat_n(b' ', indent));
        } else if token.has(Token::SPACED) || {
            let previous = printer.previous;
            let is_apart =
                |bytes: &[u8]| matches!(bytes, [b'(' | b')' | b'[' | b']' | b',' | b';']);
            !is_apart(previous) && !is_apart(spelling) && !previous.is_empty() && {
                let both = [previous, &spelling[..spelling.len().min(10)]].concat();
                matches!(both[..], [b'/', b'/' | b'*', ..] | [b'.', b'.'] | [b'%', b':', b'%', ..])
                    || self.scanner.token(&both, 0).1 > previous.len()
            }
        } {
            printer.text.push(b' ');
        }
        printer.text.extend(spelling);
        (printer.is_within_line, printer.previous) = (true, spelling);
    }

    /// Says that this line of the current file comes next. `flag` tells of entering or leaving one.
    pub(super) fn print_marker(&mut self, line: u32, flag: &str) {
        if let Some(printer) = &mut self.printer {
            let frame = self.includes.current();
            printer.file = (quoted(frame.presumed_path), if frame.is_system { " 3" } else { "" });
            printer.marker(line, flag);
        }
    }

    /// Moves the output to the line of a directive.
    pub(super) fn print_line_start(&mut self, place: Token) {
        if let Some(printer) = &mut self.printer {
            printer.start_line(place.line.number);
        }
    }

    /// Writes a directive, given without its `#`.
    pub(super) fn print_directive(&mut self, text: &[u8], place: Token) {
        if let Some(printer) = &mut self.printer {
            printer.start_line(place.line.number);
            printer.text.push(b'#');
            printer.text.extend(text);
            printer.is_within_line = true;
            printer.end_line();
        }
    }

    /// Writes a `#define` or an `#undef` that has just been obeyed, if `-d` asks for that.
    pub(super) fn print_definition(&mut self, name: Token, directive: &str) {
        let operand = match self.printer.as_ref().and_then(|printer| printer.settings.macros) {
            None | Some(MacroListing::Final) => return,
            Some(MacroListing::Names) => None,
            Some(MacroListing::Definitions) => {
                self.macro_named(name.name).map(|it| self.definition_text(it))
            }
        };
        let operand = operand.as_deref().unwrap_or(self.spelling(name));
        self.print_directive(&[directive.as_bytes(), b" ", operand].concat(), name);
    }
}
