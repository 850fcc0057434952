//! `#include`, and the stack of open files.

use std::{borrow::Cow, os::unix::ffi::OsStrExt, time::SystemTime};

use rustc_hash::FxHashSet;
use tdcc_ir::Line;

use super::{
    conditional::Conditional,
    search::{Dependency, Search, as_path, identity},
};
use crate::c::{
    Language, Source,
    error::{Fault, Result, fail},
    lex::{Lexer, Name, Pos, Tok, Token, read::Cursor, scan},
};

/// How deep includes may nest, unless a flag says otherwise.
const MAX_DEPTH: usize = 200;
/// How often a unit may enter a file. Files that include each other twice double at each level.
const MAX_INCLUSIONS: usize = 1 << 20;

/// An open file.
#[derive(Clone, Copy, Default)]
pub struct Frame<'a> {
    pub path: &'a [u8],
    /// What `#line` has made of the path.
    pub presumed_path: &'a [u8],
    pub is_system: bool,
    /// Its index among the headers.
    pub header: Option<usize>,
    /// Where `#include_next` starts its search.
    pub next_folder: Option<usize>,
    /// How many conditionals were open when it was entered.
    pub outer_conditionals: usize,
    pub first_token: Pos,
    /// Its end is the end of the input, as for `-imacros`.
    pub is_read_alone: bool,
}

#[derive(Default)]
pub struct Includes<'a> {
    pub dependencies: Vec<Dependency>,
    pub(super) search: Search<'a>,
    pub(super) conditionals: Vec<Conditional>,
    /// When `__DATE__` or `__TIME__` was first used.
    pub(super) started: Option<SystemTime>,
    current: Frame<'a>,
    /// The files that have included it, each with the place to go on from.
    outer: Vec<(Frame<'a>, Cursor<'a>)>,
    read_once: FxHashSet<(u64, u64)>,
}

impl<'a> Includes<'a> {
    pub(super) fn current(&self) -> &Frame<'a> {
        &self.current
    }

    pub(super) fn current_mut(&mut self) -> &mut Frame<'a> {
        &mut self.current
    }

    pub(super) fn in_system_header(&self) -> bool {
        self.current.is_system
    }

    pub(super) fn depth(&self) -> usize {
        self.outer.len()
    }

    pub(super) fn main_path(&self) -> &'a [u8] {
        self.outer.first().map_or(self.current.path, |(frame, _)| frame.path)
    }

    pub(super) fn modified(&self) -> Option<SystemTime> {
        as_path(self.current.path).metadata().and_then(|it| it.modified()).ok()
    }

    pub(super) fn set_guard(&mut self, guard: Option<Name>) {
        if let Some(header) = self.current.header {
            self.search.headers[header].guard = guard;
        }
    }

    pub(super) fn read_only_once(&mut self) {
        self.read_once.extend(match self.current.header {
            Some(header) => self.search.headers[header].identity,
            None => identity(as_path(self.current.path)),
        });
    }

    /// Notes that the unit depends on a file.
    pub(super) fn list(&mut self, header: usize, is_system: bool) {
        let header = &mut self.search.headers[header];
        if !std::mem::replace(&mut header.is_listed, true) && header.identity.is_some() {
            let (path, depth) = (as_path(header.path).to_owned(), self.outer.len() + 1);
            self.dependencies.push(Dependency { path, is_system, depth });
        }
    }

    pub fn abandon(&mut self) {
        self.outer.clear();
        self.conditionals.clear();
    }
}

/// The operand of `#include`.
pub struct HeaderName<'a> {
    pub name: Cow<'a, [u8]>,
    pub is_angled: bool,
    pub at: Pos,
}

impl<'a> Lexer<'a> {
    pub fn enter_main_file(&mut self, source: &Source<'a>) {
        if self.language != Language::Preprocessed {
            self.includes.search = Search::new(&self.options.preprocessing);
        }
        let path = source.path.as_os_str().as_bytes();
        let frame = Frame { path, ..Frame::default() };
        let text = self.normalized(source.text);
        if self.enter(frame, text, None).is_err() {
            // An error needs a text to point into.
            self.places.include(b"", path, None);
        }
        self.includes.outer.clear();
        self.print_marker(1, "");
    }

    fn normalized(&self, bytes: &'a [u8]) -> &'a [u8] {
        let standard = self.options.standard;
        let trigraphs =
            self.options.preprocessing.trigraphs || (!standard.gnu && standard.year < 2023);
        match scan::normalized(bytes, trigraphs && self.language == Language::C) {
            Cow::Borrowed(text) => text,
            Cow::Owned(text) => self.arena.alloc_slice_copy(&text),
        }
    }

    /// Goes on in another text, until that ends.
    pub(super) fn enter(
        &mut self,
        frame: Frame<'a>,
        text: &'a [u8],
        at: Option<Pos>,
    ) -> Result<()> {
        let Some(base) = self.places.include(text, frame.path, at) else {
            return self.too_much_text(at.unwrap_or(0));
        };
        if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = text {
            return self.fatal(Fault::new(base, "this file is saved as UTF-16; save it as UTF-8"));
        }
        let frame = Frame {
            presumed_path: frame.path,
            outer_conditionals: self.includes.conditionals.len(),
            first_token: base + scan::after_space(text, 0) as Pos,
            ..frame
        };
        let line = Line { file: self.files.index(frame.path), number: 1 };
        let cursor = Cursor { text, at: 0, base, line, is_within_line: false };
        let outer_frame = std::mem::replace(&mut self.includes.current, frame);
        self.includes.outer.push((outer_frame, std::mem::replace(&mut self.cursor, cursor)));
        if base > 0 {
            self.print_marker(1, " 1");
        }
        Ok(())
    }

    pub(super) fn too_much_text<T>(&mut self, at: Pos) -> Result<T> {
        self.fatal(Fault::new(at, "this file is larger than 1 GiB with its headers"))
    }

    /// At the end of a file: goes on in its includer, if there is one.
    #[inline(never)]
    pub fn leave_file(&mut self) -> bool {
        let Frame { outer_conditionals, is_read_alone, .. } = self.includes.current;
        if let Some(unclosed) = self.includes.conditionals.get(outer_conditionals) {
            self.halt(Fault::new(unclosed.at, "this conditional has no `#endif`"));
        }
        let Some(outer) = self.includes.outer.pop_if(|_| !is_read_alone) else { return false };
        (self.includes.current, self.cursor) = outer;
        self.print_marker(
            self.cursor.line.number.wrapping_add(self.cursor.is_within_line.into()),
            " 2",
        );
        true
    }

    /// Obeys `#include` or one of its kin, which `directive` names.
    pub(super) fn include(&mut self, hash: Token, directive: &str) -> Result<()> {
        let name = self.header_name()?;
        self.end_directive();
        let limit = self.options.preprocessing.max_include_depth.unwrap_or(MAX_DEPTH);
        if self.includes.depth() >= limit {
            let fault = Fault::new(name.at, format!("includes are nested more than {limit} deep"));
            return self.fatal(fault.note("a header that includes itself needs an include guard"));
        } else if self.places.inclusion_count() >= MAX_INCLUSIONS {
            return self.fatal(Fault::new(
                name.at,
                format!("this makes more than {MAX_INCLUSIONS} includes"),
            ));
        }
        let Some(frame @ Frame { header: Some(index), .. }) =
            self.find_header(&name, directive == "include_next")?
        else {
            return self.missing(&name);
        };
        let header = &self.includes.search.headers[index];
        if header.guard.is_some_and(|guard| self.macros.is_defined(guard))
            || header.identity.is_some_and(|it| self.includes.read_once.contains(&it))
            || (directive == "import" && header.text.is_some())
        {
            return Ok(());
        }
        let text = header.text.unwrap_or_else(|| self.normalized(header.bytes));
        self.includes.search.headers[index].text = Some(text);
        self.includes.list(index, frame.is_system);
        self.print_line_start(hash);
        self.enter(
            Frame { is_read_alone: directive == "__imacros", ..frame },
            text,
            Some(name.at),
        )?;
        match directive {
            "import" => self.includes.read_only_once(),
            "__imacros" => {
                self.nested(name.at, |lexer| {
                    while lexer.expanded().kind != Tok::End {}
                    Ok(())
                })?;
                self.includes.current.is_read_alone = false;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn missing(&mut self, name: &HeaderName) -> Result<()> {
        let path = as_path(&name.name);
        if self.options.preprocessing.lists_missing_headers {
            let (is_system, depth) = (name.is_angled || self.includes.in_system_header(), 1);
            self.includes.dependencies.push(Dependency { path: path.to_owned(), is_system, depth });
            return Ok(());
        }
        let fault = Fault::new(name.at, format!("cannot find the file `{}`", path.display()));
        let quoted = HeaderName { name: name.name.clone(), is_angled: false, at: name.at };
        let advice = match self.find_header(&quoted, false) {
            Ok(Some(_)) if name.is_angled => "it is beside this file, so write its name in quotes",
            _ => "add the folder that holds it with -I, or install the package that has it",
        };
        self.fatal(fault.note(advice))
    }

    /// Reads `<NAME>` or `"NAME"`, which macros may spell.
    pub(super) fn header_name(&mut self) -> Result<HeaderName<'a>> {
        let first = self.expanded();
        let (at, spelling) = (first.start, self.spelling(first));
        let rest = &self.cursor.text[self.cursor.at..];
        let name = match (first.kind, spelling) {
            (Tok::String, [b'"', name @ .., _]) => Cow::Borrowed(name),
            (Tok::Less, _) => match memchr::memchr2(b'>', b'\n', rest) {
                Some(length) if !self.expander.has_pending() && rest[length] == b'>' => {
                    self.cursor.at += length + 1;
                    Cow::Borrowed(&rest[..length])
                }
                _ => {
                    let mut tokens = Vec::new();
                    loop {
                        match self.expanded() {
                            Token { kind: Tok::Greater, .. } => break self.joined(&tokens).into(),
                            end @ Token { kind: Tok::End, .. } => {
                                return Err(self.unexpected(end, "`>`"));
                            }
                            token => tokens.push(token),
                        }
                    }
                }
            },
            _ => return Err(self.unexpected(first, "`<NAME>` or `\"NAME\"`")),
        };
        if name.is_empty() {
            return fail(at, "this file's name is empty");
        }
        Ok(HeaderName { name, is_angled: first.kind == Tok::Less, at })
    }

    /// The frame that including this header would open.
    pub(super) fn find_header(
        &mut self,
        name: &HeaderName,
        is_next: bool,
    ) -> Result<Option<Frame<'a>>> {
        let (current, search) = (self.includes.current, &mut self.includes.search);
        let (path, next) = (as_path(&name.name), current.next_folder.filter(|_| is_next));
        let mut find = || {
            let found = |search: &Search<'a>, header: usize, next_folder, is_system| {
                let (path, is_system) =
                    (search.headers[header].path, is_system || current.is_system);
                Ok(Some(Frame {
                    path,
                    header: Some(header),
                    next_folder,
                    is_system,
                    ..Frame::default()
                }))
            };
            if path.is_absolute() || (next.is_none() && !name.is_angled) {
                let folder = as_path(current.path).parent().unwrap_or("".as_ref());
                if let Some(header) = search.on_disk(&folder.join(path), self.arena)? {
                    return found(search, header, Some(0), false);
                }
            }
            let first = next.unwrap_or(if name.is_angled { search.first_angled } else { 0 });
            for folder in first..search.folders.len() {
                if let Some(header) = search.in_folder(folder, &name.name, self.arena)? {
                    return found(
                        search,
                        header,
                        Some(folder + 1),
                        search.folders[folder].is_system,
                    );
                }
            }
            Ok(None)
        };
        find().or_else(|error: std::io::Error| self.fatal(Fault::new(name.at, error.to_string())))
    }
}
