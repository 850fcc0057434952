//! The directives that outlive preprocessing: line markers and pragmas.

use rustc_hash::FxHashMap;
use tdcc_ir::Visibility;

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

/// What the pragmas so far have asked for.
#[derive(Default)]
pub struct Pragmas {
    /// The greatest alignment of a member.
    pub pack: Option<u32>,
    saved_packs: Vec<(Option<String>, Option<u32>)>,
    /// The stack of `#pragma GCC visibility`.
    pub visibility: Vec<Visibility>,
    /// The names of `#pragma weak`, each with the one that it is an alias for.
    pub weak: Vec<(String, Option<String>)>,
    /// The first one that tdcc lacks and that would change what the program does.
    pub unsupported: Option<(Pos, String)>,
}

/// The visibility of this name, in an attribute or a pragma.
pub fn visibility(name: &str) -> Option<Visibility> {
    match name {
        "default" => Some(Visibility::Default),
        "hidden" | "internal" => Some(Visibility::Hidden),
        "protected" => Some(Visibility::Protected),
        _ => None,
    }
}

impl Pragmas {
    fn apply(&mut self, words: &[&str], at: Pos) {
        match words {
            ["pack", arguments @ ..] => self.apply_pack(arguments),
            ["GCC", "visibility", "push", name] => self.visibility.extend(visibility(name)),
            ["GCC", "visibility", "pop"] => drop(self.visibility.pop()),
            [name @ "scalar_storage_order", "big-endian" | "big", ..]
            | [name @ "redefine_extname", ..] => {
                self.unsupported.get_or_insert((at, format!("the pragma `{name}`")));
            }
            ["weak", name, target @ ..] => {
                self.weak.push((name.to_string(), target.first().map(|name| name.to_string())));
            }
            _ => {}
        }
    }

    fn apply_pack(&mut self, arguments: &[&str]) {
        let number = arguments.iter().find_map(|word| word.parse::<u32>().ok());
        let label = arguments.iter().skip(1).find(|word| word.parse::<u32>().is_err());
        let label = label.map(|word| word.to_string());
        match arguments.first() {
            None => self.pack = None,
            Some(&"push") => self.saved_packs.push((label, self.pack)),
            Some(&"pop") => {
                let wanted = |(saved, _): &(_, _)| label.is_none() || *saved == label;
                if let Some(index) = self.saved_packs.iter().rposition(wanted) {
                    self.pack = self.saved_packs[index].1;
                    self.saved_packs.truncate(index);
                }
            }
            Some(_) => {}
        }
        match number {
            Some(0) => self.pack = None,
            Some(1 | 2 | 4 | 8 | 16) => self.pack = number,
            _ => {}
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
            let words = line.split(|c: char| c.is_whitespace() || "(),=".contains(c));
            match &words.filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
                ["pragma", words @ ..] => self.pragmas.apply(words, self.at as Pos),
                [] | ["ident" | "sccs" | "define" | "undef", ..] => {}
                _ => return false,
            }
        }
        self.at = end;
        true
    }
}
