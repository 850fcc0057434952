//! The directives that outlive preprocessing: line markers and pragmas.

use rustc_hash::FxHashMap;

use super::{Lexer, Pos, literal};

/// A line such as `# 12 "main.c"`, which numbers the line after it.
pub struct Marker<'a> {
    pub number: u32,
    /// The file's name, with its quotes and escapes.
    pub quoted_path: Option<&'a [u8]>,
}

impl<'a> Marker<'a> {
    /// Reads a line, if it is a marker.
    pub fn parse(line: &'a [u8]) -> Option<Marker<'a>> {
        let rest = line.trim_ascii_start().strip_prefix(b"#")?.trim_ascii_start();
        let rest = rest.strip_prefix(b"line").unwrap_or(rest).trim_ascii_start();
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = std::str::from_utf8(&rest[..digits]).ok()?.parse().ok()?;
        let rest = rest[digits..].trim_ascii_start();
        let last_quote = rest.iter().rposition(|&byte| byte == b'"');
        let quoted_path = last_quote.filter(|&at| at > 0 && rest[0] == b'"').map(|at| &rest[..=at]);
        Some(Marker { number, quoted_path })
    }
}

/// The path that a marker spells.
pub fn unquote(quoted: &[u8]) -> Vec<u8> {
    let mut path = Vec::new();
    match literal::append_units(quoted, 1, &mut path) {
        Ok(()) => path,
        Err(_) => quoted[1..quoted.len() - 1].to_vec(),
    }
}

/// The files that markers have named, in the order of their first mention.
#[derive(Default)]
pub struct Files<'a> {
    pub paths: Vec<String>,
    indices: FxHashMap<&'a [u8], u16>,
}

impl<'a> Files<'a> {
    fn index(&mut self, quoted: &'a [u8]) -> u16 {
        // `<built-in>` and the working directory are no files.
        let is_file = !quoted.starts_with(b"\"<") && !quoted.ends_with(b"/\"");
        match u16::try_from(self.paths.len()) {
            Ok(next) if is_file || next == 0 => *self.indices.entry(quoted).or_insert_with(|| {
                self.paths.push(String::from_utf8_lossy(&unquote(quoted)).into_owned());
                next
            }),
            _ => 0,
        }
    }
}

impl Lexer<'_> {
    /// At a `#`: skips the line if it is a directive that preprocessed text may hold.
    pub(super) fn directive(&mut self) -> bool {
        let before = &self.text[..self.at];
        let previous = before.iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        if previous.is_some_and(|&byte| byte != b'\n') {
            return false;
        }
        let end = self.line_end();
        let line = &self.text[self.at..end];
        if let Some(marker) = Marker::parse(line) {
            self.line.number = marker.number.wrapping_sub(1);
            if let Some(quoted) = marker.quoted_path {
                self.line.file = self.files.index(quoted);
            }
        } else {
            let line = String::from_utf8_lossy(&line[1..]);
            let line = line.trim_start();
            match line.split_at(line.find(|c: char| !c.is_alphabetic()).unwrap_or(line.len())) {
                ("pragma", text) => self.pragmas.apply(text, self.at as Pos),
                ("", rest) if rest.trim().is_empty() => {}
                ("ident" | "sccs" | "define" | "undef", _) => {}
                _ => return false,
            }
        }
        self.at = end;
        true
    }
}
