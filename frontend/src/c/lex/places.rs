//! What each [`Pos`] stands for.
//!
//! Every inclusion of a file gets a range of positions, one for each byte and one for its end.
//! Every expansion of a macro gets a range in the upper half, one for each piece of its body. A
//! token of an argument keeps the position that it had. Nothing is looked up until there is an error.

use memchr::{memchr, memchr_iter, memrchr};
use rustc_hash::FxHashMap;

use super::{
    Name, Names, Pos,
    preprocess::Macro,
    scan::{Scanner, byte},
};
use crate::c::{Error, error::Fault};

/// The first position within an expansion.
const EXPANDED: Pos = 1 << 31;
/// The size of all text that one unit may read.
pub const MAX_TEXT_BYTES: usize = 1 << 30;
/// Of a longer chain of macros or includes, only the ends are shown.
const MAX_CHAIN_NOTES: usize = 8;

/// The files that lines refer to, in the order of their first mention.
#[derive(Default)]
pub struct Files<'a> {
    pub paths: Vec<String>,
    indices: FxHashMap<&'a [u8], u16>,
}

impl<'a> Files<'a> {
    pub const BUILT_IN_HEADER: u16 = u16::MAX;

    pub fn index(&mut self, path: &'a [u8]) -> u16 {
        // `<built-in>` and the working directory are no files.
        let is_file = !path.starts_with(b"<") && !path.ends_with(b"/");
        match u16::try_from(self.paths.len()) {
            Ok(1..) if path.starts_with(b"<built-in> <") => Self::BUILT_IN_HEADER,
            Ok(next @ ..Self::BUILT_IN_HEADER) if is_file || next == 0 => {
                *self.indices.entry(path).or_insert_with(|| {
                    self.paths.push(String::from_utf8_lossy(path).into_owned());
                    next
                })
            }
            _ => 0,
        }
    }
}

struct Inclusion<'a> {
    base: Pos,
    text: &'a [u8],
    path: &'a [u8],
    included_at: Option<Pos>,
}

struct Expansion<'a> {
    base: Pos,
    /// The position of the macro's name.
    call: Pos,
    definition: &'a Macro<'a>,
}

/// A `#line` or a line marker, which numbers the line that starts at `at`.
struct Renumbering<'a> {
    at: Pos,
    path: &'a [u8],
    number: u32,
}

/// A position in a file, as the user knows it.
struct Place<'a> {
    path: &'a [u8],
    number: usize,
    line: &'a [u8],
    column: usize,
}

impl std::fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let column = String::from_utf8_lossy(&self.line[..self.column]).chars().count() + 1;
        write!(f, "{}:{}:{column}", String::from_utf8_lossy(self.path), self.number)
    }
}

/// The ranges that have been given out, in rising order.
#[derive(Default)]
pub struct Places<'a> {
    inclusions: Vec<Inclusion<'a>>,
    expansions: Vec<Expansion<'a>>,
    renumberings: Vec<Renumbering<'a>>,
    text_bytes: usize,
    expanded_pieces: Pos,
}

impl<'a> Places<'a> {
    pub fn new() -> Self {
        Places { expansions: Vec::with_capacity(Name::ROOM), ..Places::default() }
    }

    /// The position of the first byte of a new inclusion, unless the unit grows too large.
    pub fn include(&mut self, text: &'a [u8], path: &'a [u8], at: Option<Pos>) -> Option<Pos> {
        let base = self.text_bytes as Pos;
        // A macro may spell the file's name.
        let at = at.map(|at| self.outermost(at, |_, _| {}));
        (self.text_bytes + text.len() <= MAX_TEXT_BYTES).then(|| {
            self.text_bytes += text.len() + 1;
            self.inclusions.push(Inclusion { base, text, path, included_at: at });
            base
        })
    }

    pub fn inclusion_count(&self) -> usize {
        self.inclusions.len()
    }

    /// The position of the first piece of a new expansion. The limits on expansion keep it in range.
    #[inline]
    pub fn expand(&mut self, definition: &'a Macro<'a>, call: Pos) -> Pos {
        let base = EXPANDED + self.expanded_pieces;
        if !definition.body.is_empty() {
            self.expanded_pieces += definition.body.len() as Pos;
            self.expansions.push(Expansion { base, call, definition });
        }
        base
    }

    pub fn renumber(&mut self, at: Pos, path: &'a [u8], number: u32) {
        self.renumberings.push(Renumbering { at, path, number });
    }

    pub fn is_from_macro(at: Pos) -> bool {
        at >= EXPANDED
    }

    fn inclusion(&self, at: Pos) -> &Inclusion<'a> {
        &self.inclusions[self.inclusions.partition_point(|it| it.base <= at) - 1]
    }

    /// The text from a position in a file to that file's end.
    pub fn text_from(&self, at: Pos) -> &'a [u8] {
        let inclusion = self.inclusion(at);
        &inclusion.text[(at - inclusion.base) as usize..]
    }

    /// Follows a position out to a file. `visit` gets each macro on the way, and the place in its body.
    fn outermost(&self, mut at: Pos, mut visit: impl FnMut(&'a Macro<'a>, Pos)) -> Pos {
        while Places::is_from_macro(at) {
            let it = &self.expansions[self.expansions.partition_point(|it| it.base <= at) - 1];
            visit(it.definition, it.definition.body[(at - it.base) as usize].token.start);
            at = it.call;
        }
        at
    }

    /// A position in a file, and then the `#include`s that led to it.
    fn include_chain(&self, at: Pos) -> impl Iterator<Item = Pos> {
        std::iter::successors(Some(at), |&at| self.inclusion(at).included_at)
    }

    /// Sorts positions into the order in which they are read.
    pub fn reading_order(&self, at: Pos) -> Vec<Pos> {
        let mut chain: Vec<Pos> = self.include_chain(self.outermost(at, |_, _| {})).collect();
        chain.reverse();
        chain
    }

    fn place(&self, at: Pos) -> Place<'a> {
        let &Inclusion { base, text, path, .. } = self.inclusion(at);
        let renumbering = self.renumberings.iter().rfind(|it| (base..=at).contains(&it.at));
        let (from, path, number) =
            renumbering.map_or((base, path, 1), |it| (it.at, it.path, it.number));
        let at = (at - base) as usize;
        let start = memrchr(b'\n', &text[..at]).map_or(0, |newline| newline + 1);
        let end = memchr(b'\n', &text[at..]).map_or(text.len(), |length| at + length);
        let lines = memchr_iter(b'\n', &text[(from - base) as usize..at]).count();
        Place { path, number: number as usize + lines, line: &text[start..end], column: at - start }
    }

    /// Gives a fault its file, line and column, and a note for each macro and include on the way.
    pub fn locate(&self, fault: Fault, names: &Names) -> Error {
        let mut macros = Vec::new();
        let at = self.outermost(fault.at, |definition, at| macros.push((definition.name, at)));
        macros.reverse();
        let includes: Vec<Pos> = self.include_chain(at).skip(1).collect();
        let mut notes = fault.notes;
        notes.extend(abridged(&macros, |&(name, at)| {
            format!("in the macro `{}`, at {}", names.text(name), self.place(at))
        }));
        notes.extend(abridged(&includes, |&at| format!("included from {}", self.place(at))));

        let Place { path, number, line, column } = self.place(at);
        let end = match byte(line, column) {
            0 => column,
            b'<' if line.trim_ascii_start().starts_with(b"#") => {
                column + 1 + memchr(b'>', &line[column..]).unwrap_or(0)
            }
            _ => Scanner::new(true, false).token(line, column).1,
        };
        let source_line = String::from_utf8_lossy(line).into_owned();
        // Invalid bytes grow as they are replaced.
        let moved =
            |at| source_line.floor_char_boundary(String::from_utf8_lossy(&line[..at]).len());
        Error {
            path: String::from_utf8_lossy(path).into_owned(),
            line: number.max(1),
            span: moved(column)..moved(end),
            source_line,
            message: fault.message,
            notes,
            is_warning: false,
        }
    }
}

fn abridged<T>(chain: &[T], note: impl Fn(&T) -> String) -> Vec<String> {
    if chain.len() <= MAX_CHAIN_NOTES {
        return chain.iter().map(note).collect();
    }
    let (first, last) =
        (&chain[..MAX_CHAIN_NOTES / 2], &chain[chain.len() - MAX_CHAIN_NOTES / 2..]);
    let gap = format!("and {} more", chain.len() - MAX_CHAIN_NOTES);
    first.iter().map(&note).chain([gap]).chain(last.iter().map(&note)).collect()
}
