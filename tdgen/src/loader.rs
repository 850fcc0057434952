//! Says which files to read, and finds the ones that they include.

use crate::error::Result;
use crate::syntax::{Feed, Parser};
use crate::{Dialect, Error, Records, limits};
use std::borrow::Cow;
use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};

/// Reads `.td` files into one set of [`Records`].
///
/// Root files are read in the order given, and each sees all that the earlier ones defined.
#[derive(Clone, Default)]
pub struct Loader {
    roots: Vec<Origin>,
    /// How many of the roots are the prelude.
    prelude: usize,
    include_dirs: Vec<PathBuf>,
    memory: Vec<(String, Cow<'static, str>)>,
    stand_ins: Vec<(PathBuf, String)>,
    dialect: Option<Dialect>,
    pub(crate) macros: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Origin {
    Disk(PathBuf),
    Memory(String),
    StandardInput,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Origin::Disk(path) => path.display().fmt(f),
            Origin::Memory(name) => name.fmt(f),
            Origin::StandardInput => "<stdin>".fmt(f),
        }
    }
}

#[derive(Clone)]
pub(crate) struct Found {
    pub origin: Origin,
    pub text: String,
}

impl Loader {
    /// A loader with no files.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a root file on disk.
    pub fn file(mut self, path: impl Into<PathBuf>) -> Self {
        self.roots.push(Origin::Disk(path.into()));
        self
    }

    /// Adds standard input as a root file.
    pub fn standard_input(mut self) -> Self {
        self.roots.push(Origin::StandardInput);
        self
    }

    /// Adds a root file in memory. Messages call it `name`.
    pub fn text(mut self, name: impl Into<String>, text: impl Into<Cow<'static, str>>) -> Self {
        let name = name.into();
        self.roots.push(Origin::Memory(name.clone()));
        self.includable(name, text)
    }

    /// Makes the root files so far a prelude, whose names later files may define anew. What the
    /// prelude says keeps its meaning, and so do the class names that a program asks about.
    pub fn into_prelude(mut self) -> Self {
        self.prelude = self.roots.len();
        self
    }

    /// Adds a file in memory for `include "name"` to find. Files in memory look for such a file
    /// before they look on disk, and files on disk look for it last.
    pub fn includable(
        mut self,
        name: impl Into<String>,
        text: impl Into<Cow<'static, str>>,
    ) -> Self {
        self.memory.push((name.into(), text.into()));
        self
    }

    /// Gives the text of the file at `path`, which then need not be on the disk. `include` takes
    /// such a file before any that is.
    pub fn stand_in(mut self, path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        self.stand_ins.push((path.into(), text.into()));
        self
    }

    fn stand_in_text(&self, path: &Path) -> Option<&String> {
        self.stand_ins.iter().find(|(known, _)| known == path).map(|(_, text)| text)
    }

    /// Adds a folder for `include` to search, like `-I`. The order is: the current folder, these
    /// folders, the including file's folder.
    pub fn include_dir(mut self, dir: impl Into<PathBuf>) -> Self {
        self.include_dirs.push(dir.into());
        self
    }

    /// Defines a macro for `#ifdef`, like `-D`.
    pub fn define(mut self, name: impl Into<String>) -> Self {
        self.macros.push(name.into());
        self
    }

    /// Follows one version of LLVM, whatever the input needs.
    pub fn dialect(mut self, dialect: Dialect) -> Self {
        self.dialect = Some(dialect);
        self
    }

    /// Reads the files, and stops at the first error.
    pub fn load(&self) -> Result<Records> {
        let read_all = || {
            // Each root is read only once, as it may be a pipe.
            let roots = self
                .roots
                .iter()
                .map(|root| self.read(root.clone()))
                .collect::<Result<Vec<_>>>()?;
            let mut dialect = self.dialect.unwrap_or_default();
            loop {
                let parse = |feed| {
                    let mut parser = Parser::new(feed, dialect);
                    let result = (1..=roots.len()).try_for_each(|count| {
                        parser.read()?;
                        if count == self.prelude {
                            parser.end_prelude();
                        }
                        Ok(())
                    });
                    (result, parser.finish())
                };
                let ((result, store), included) =
                    Feed::run(self, &roots, parse).map_err(no_thread)?;
                match result {
                    Err(_) if store.needs_modern && self.dialect.is_none() => {
                        dialect = Dialect::Llvm22
                    }
                    result => return result.map(|()| Records::new(store, included)),
                }
            }
        };
        limits::with_deep_stack(read_all).map_err(no_thread)?
    }

    pub(crate) fn find(&self, name: &str, includer: &Origin) -> Result<Found> {
        let in_memory = self
            .memory
            .iter()
            .any(|(known, _)| known == name)
            .then(|| Origin::Memory(name.to_owned()));
        let beside = match includer {
            Origin::Disk(path) => path.parent(),
            Origin::Memory(_) if in_memory.is_some() => {
                return self.read(Origin::Memory(name.to_owned()));
            }
            Origin::Memory(_) | Origin::StandardInput => None,
        };
        let dirs = [Path::new("")]
            .into_iter()
            .chain(self.include_dirs.iter().map(PathBuf::as_path))
            .chain(beside);
        let mut paths = dirs.map(|dir| dir.join(name));
        let stand_in = paths.clone().find(|path| self.stand_in_text(path).is_some());
        match stand_in.or_else(|| paths.find(|path| path.is_file())).map(Origin::Disk).or(in_memory)
        {
            Some(origin) => self.read(origin),
            None => {
                let error = Error::new(format!("cannot find the included file `{name}`"));
                let holder = beside.and_then(|dir| find_include_dir(dir, name));
                Err(match holder {
                    Some(dir) => error.with_note(format!("it is in `{0}`; add `-I {0}`", dir.display())),
                    None => error.with_note("it is not in the current folder, in an include folder (-I), or beside this file"),
                })
            }
        }
    }

    fn read(&self, origin: Origin) -> Result<Found> {
        let text = match &origin {
            Origin::Memory(name) => Ok(self
                .memory
                .iter()
                .rfind(|(known, _)| known == name)
                .map(|(_, text)| text.to_string())
                .unwrap_or_default()),
            Origin::Disk(path) => self.stand_in_text(path).cloned().map(Ok).unwrap_or_else(|| {
                std::fs::File::open(path).and_then(|file| read_text(&file, file.metadata()?.len()))
            }),
            Origin::StandardInput => read_text(std::io::stdin(), 0),
        };
        let text = text.map_err(|cause| Error::new(format!("cannot read `{origin}`: {cause}")))?;
        Ok(Found { origin, text })
    }
}

fn no_thread(cause: std::io::Error) -> Error {
    Error::new(format!("cannot start a thread: {cause}"))
}

/// An `include` folder above `start` that holds `name`, as in LLVM's tree.
fn find_include_dir(start: &Path, name: &str) -> Option<PathBuf> {
    let start = std::path::absolute(start.join(".")).ok()?;
    start.ancestors().map(|dir| dir.join("include")).find(|dir| dir.join(name).is_file())
}

/// Reads at most a little more than the limit. Bytes that are not UTF-8 are harmless in comments.
fn read_text(source: impl Read, likely_size: u64) -> std::io::Result<String> {
    let mut bytes = Vec::with_capacity(limits::SOURCE_BYTES.min(likely_size as usize) + 1);
    source.take(limits::SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] = bytes[..] {
        return Err(std::io::Error::other("it is saved as UTF-16; save it as UTF-8"));
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}
