//! The tokens of a root file and all that it includes, after the preprocessor.

use super::lexer::Lexer;
use super::token::{KEYWORDS, Token};
use crate::error::Result;
use crate::loader::{Found, Loader, Origin};
use crate::source::{Pos, Sources};
use crate::store::Symbols;
use crate::{Error, limits};
use rustc_hash::FxHashSet;
use std::path::PathBuf;

struct Condition {
    offset: usize,
    has_else: bool,
}

struct OpenFile {
    lexer: Lexer,
    origin: Origin,
    conditions: Vec<Condition>,
    /// With no more macros than this, including the file from itself can only repeat for ever.
    macro_count: usize,
}

pub struct Stream<'a> {
    loader: &'a Loader,
    files: Vec<OpenFile>,
    macros: FxHashSet<String>,
    include_count: usize,
    pub symbols: Symbols,
    pub sources: Sources,
    /// The files on disk that were included.
    pub included: Vec<PathBuf>,
}

#[derive(PartialEq)]
enum Directive {
    Define,
    IfDef,
    IfNotDef,
    Else,
    EndIf,
}

impl<'a> Stream<'a> {
    pub fn new(loader: &'a Loader) -> Self {
        let macros = loader.macros.iter().cloned().collect();
        let (files, mut symbols, sources, included): (_, Symbols, _, _) = Default::default();
        for (word, _) in KEYWORDS {
            symbols.intern(word);
        }
        Stream { loader, files, macros, include_count: 0, symbols, sources, included }
    }

    /// Whether the root file has more tokens.
    pub fn is_open(&self) -> bool {
        !self.files.is_empty()
    }

    /// Adds tokens until there are `count`, or the root file has ended.
    pub fn fill(&mut self, tokens: &mut Vec<(Token, Pos)>, count: usize) -> Result<()> {
        while tokens.len() < count && self.is_open() {
            let mut token = Token::End;
            let pos = self.next(&mut token)?;
            tokens.push((token, pos));
        }
        Ok(())
    }

    pub fn open(&mut self, Found { origin, text }: Found) -> Result<()> {
        if self.sources.size + text.len() > limits::SOURCE_BYTES {
            return Err(Error::new(format!(
                "the input is larger than {} MiB",
                limits::SOURCE_BYTES >> 20
            )));
        }
        let lexer = Lexer { file: self.sources.add(origin.to_string(), text), offset: 0 };
        self.files.push(OpenFile {
            lexer,
            origin,
            conditions: Vec::new(),
            macro_count: self.macros.len(),
        });
        Ok(())
    }

    /// Reads a token into `token`, and returns its place.
    #[inline(always)]
    fn next(&mut self, token: &mut Token) -> Result<Pos> {
        loop {
            let file = self.files.last_mut().expect("nothing is read past the end of a root file");
            if file.lexer.skip_blanks()?
                && file.lexer.rest().starts_with(b"#")
                && file.preprocess(&mut self.macros)?
            {
                continue;
            }
            let pos = file.lexer.pos();
            file.lexer.token(&mut self.symbols, token)?;
            match token {
                Token::Include => self.include()?,
                Token::End => {
                    if let Some(open) = file.conditions.last() {
                        return Err(file
                            .lexer
                            .error(open.offset, "this condition has no `#endif` in its file"));
                    }
                    self.files.pop();
                    if self.files.is_empty() {
                        return Ok(pos);
                    }
                }
                _ => return Ok(pos),
            }
        }
    }

    #[inline(never)]
    fn include(&mut self) -> Result<()> {
        let includer = self.files.last_mut().expect("an include is in a file");
        includer.lexer.skip_blanks()?;
        let pos = includer.lexer.pos();
        let mut token = Token::End;
        includer.lexer.token(&mut self.symbols, &mut token)?;
        let Token::Str(name) = token else {
            return Err(self
                .sources
                .error_at(pos, "expected a file name in double quotes after `include`"));
        };
        let found = self
            .loader
            .find(&self.symbols[name], &includer.origin)
            .map_err(|error| self.sources.place(error, pos))?;
        let repeats =
            |file: &OpenFile| file.origin == found.origin && file.macro_count == self.macros.len();
        if let Some(first) = self.files.iter().position(repeats) {
            let cycle: Vec<_> =
                self.files[first..].iter().map(|file| file.origin.to_string()).collect();
            let error = self.sources.error_at(pos, format!("`{}` includes itself", found.origin));
            return Err(error.with_note(format!(
                "the cycle is {} -> {}",
                cycle.join(" -> "),
                found.origin
            )));
        }
        if self.files.len() >= limits::INCLUDE_DEPTH {
            let message = format!(
                "includes are nested more than {} deep; is there a cycle?",
                limits::INCLUDE_DEPTH
            );
            return Err(self.sources.error_at(pos, message));
        }
        self.include_count += 1;
        if self.include_count > limits::INCLUDES {
            return Err(self
                .sources
                .error_at(pos, format!("there are more than {} includes", limits::INCLUDES)));
        }
        if let Origin::Disk(path) = &found.origin {
            self.included.push(path.clone());
        }
        self.open(found).map_err(|error| self.sources.place(error, pos))
    }
}

impl OpenFile {
    /// Obeys the directive at the `#`, if it is one and not a paste.
    #[inline(never)]
    fn preprocess(&mut self, macros: &mut FxHashSet<String>) -> Result<bool> {
        let offset = self.lexer.offset;
        let Some(directive) = self.directive() else { return Ok(false) };
        let skips = match directive {
            Directive::Define => {
                macros.insert(self.macro_name()?);
                false
            }
            Directive::IfDef | Directive::IfNotDef => {
                self.conditions.push(Condition { offset, has_else: false });
                macros.contains(&self.macro_name()?) != (directive == Directive::IfDef)
            }
            Directive::Else | Directive::EndIf => {
                self.close_branch(&directive, offset)?;
                directive == Directive::Else
            }
        };
        if skips {
            self.skip_branch()?;
        }
        Ok(true)
    }

    fn directive(&mut self) -> Option<Directive> {
        let start = self.lexer.offset;
        self.lexer.offset += 1;
        let directive = match self.lexer.word() {
            "define" => Some(Directive::Define),
            "ifdef" => Some(Directive::IfDef),
            "ifndef" => Some(Directive::IfNotDef),
            "else" => Some(Directive::Else),
            "endif" => Some(Directive::EndIf),
            _ => None,
        };
        let stands_alone =
            matches!(self.lexer.rest(), [] | [b' ' | b'\t' | b'\n', ..] | [b'/', b'/' | b'*', ..]);
        if directive.is_none() || !stands_alone {
            self.lexer.offset = start;
            return None;
        }
        directive
    }

    fn macro_name(&mut self) -> Result<String> {
        self.lexer.skip_spaces();
        let start = self.lexer.offset;
        let name = self.lexer.word().to_owned();
        if !name.starts_with(|c: char| !c.is_ascii_digit()) {
            return Err(self.unexpected(start, "expected a macro name"));
        }
        self.expect_line_end()?;
        Ok(name)
    }

    fn expect_line_end(&mut self) -> Result<()> {
        let end = self.lexer.offset;
        if !self.lexer.skip_blanks()? && !self.lexer.rest().is_empty() {
            return Err(self.unexpected(
                self.lexer.offset,
                "only a comment may follow a directive; macros have no values",
            ));
        }
        self.lexer.offset = end;
        Ok(())
    }

    fn unexpected(&self, offset: usize, message: &str) -> Error {
        match self.lexer.file.text.as_bytes().get(offset) {
            Some(128..) => self.lexer.stray(offset),
            _ => self.lexer.error(offset, message),
        }
    }

    fn close_branch(&mut self, directive: &Directive, offset: usize) -> Result<()> {
        match (self.conditions.last_mut(), directive) {
            (None, _) => {
                return Err(self
                    .lexer
                    .error(offset, "there is no open `#ifdef` or `#ifndef` in this file"));
            }
            (Some(Condition { has_else: true, .. }), Directive::Else) => {
                return Err(self.lexer.error(offset, "this condition already has an `#else`"));
            }
            (Some(condition), Directive::Else) => condition.has_else = true,
            _ => drop(self.conditions.pop()),
        }
        self.expect_line_end()
    }

    /// Skips lines up to the `#else` or `#endif` of the innermost condition.
    fn skip_branch(&mut self) -> Result<()> {
        let depth = self.conditions.len();
        loop {
            self.lexer.skip_blanks()?;
            let offset = self.lexer.offset;
            let directive = match self.lexer.rest() {
                [] => return Ok(()),
                [b'#', ..] => self.directive(),
                _ => None,
            };
            match directive {
                Some(Directive::IfDef | Directive::IfNotDef) => {
                    self.conditions.push(Condition { offset, has_else: false });
                    self.macro_name()?;
                }
                Some(closing @ (Directive::Else | Directive::EndIf)) => {
                    let is_ours = self.conditions.len() == depth;
                    self.close_branch(&closing, offset)?;
                    if is_ours {
                        return Ok(());
                    }
                }
                _ => self.lexer.skip_line(),
            }
        }
    }
}
