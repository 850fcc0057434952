//! The `--isa` files, which come from the disk or travel at the head of preprocessed text.
//!
//! `-E` writes them there, so that its output alone compiles to the same object. That is all that
//! ccache compares, and all that distcc sends. Each file has a line marker, from which ccache learns
//! to watch it, and a pragma with its path and its text.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use tdcc_backend::Machine;
use tdcc_frontend::c::{quoted, unquoted};

use crate::error::{Error, Result};

/// The pragma of a file that `--isa` names, and that of one which such a file includes.
const ROOT: &[u8] = b"#pragma tdcc isa ";
const INCLUDED: &[u8] = b"#pragma tdcc isa_include ";

#[derive(Clone, PartialEq)]
struct File {
    path: PathBuf,
    text: String,
    is_root: bool,
}

/// All the `.td` files that a target was made from, but for the built-in ones.
#[derive(Clone, Default, PartialEq)]
pub struct Extensions(Vec<File>);

impl Extensions {
    /// The target with these files, and with those of `paths` that are not among them.
    pub fn load(&self, paths: &[PathBuf]) -> Result<(&'static Machine, Extensions)> {
        let carried = self.0.iter().filter(|file| file.is_root).map(|file| &file.path);
        let mut roots: Vec<&PathBuf> = carried.chain(paths).collect();
        if roots.is_empty() {
            return Ok((Machine::builtin(), Extensions::default()));
        }
        // A makefile may give one file in both CFLAGS and LDFLAGS.
        let mut seen = HashSet::new();
        roots.retain(|&path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));

        let loader =
            self.0.iter().fold(Machine::loader(), |it, file| it.stand_in(&file.path, &file.text));
        let loaded = Machine::read(&roots.iter().fold(loader, |it, path| it.file(path)));
        let (machine, records) = loaded
            .and_then(|records| Ok((Machine::from_records(&records)?, records)))
            .map_err(|error| {
                error.emit();
                Error::Reported
            })?;
        let file = |path: &PathBuf, is_root| {
            let text = records.text_of(path).unwrap_or_default().to_owned();
            File { path: path.clone(), text, is_root }
        };
        let included = records.included_files().iter().map(|path| file(path, false));
        let files = roots.into_iter().map(|path| file(path, true)).chain(included);
        Ok((Box::leak(Box::new(machine)), Extensions(files.collect())))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| &*file.path)
    }

    /// The lines that carry the files, to stand before the preprocessed text of `source`.
    pub fn head(&self, source: &Path) -> Vec<u8> {
        let marker = |path: &Path, flag: &[u8]| {
            [b"# 1 ", &quoted(path.as_os_str().as_bytes())[..], flag, b"\n"].concat()
        };
        let lines = self.0.iter().flat_map(|File { path, text, is_root }| {
            let (name, text) = (quoted(path.as_os_str().as_bytes()), quoted(text.as_bytes()));
            let pragma = [if *is_root { ROOT } else { INCLUDED }, &name, b" ", &text, b"\n"];
            [marker(source, b""), marker(path, b" 1"), pragma.concat()]
        });
        lines.flatten().collect()
    }

    /// Takes such lines off the front of a text.
    pub fn take_from(text: &mut Vec<u8>) -> Extensions {
        let (mut files, mut length) = (Vec::new(), 0);
        let mut lines = text.split_inclusive(|&byte| byte == b'\n');
        while let Some(first) = lines
            .next()
            .filter(|line| line.starts_with(b"# ") || line.starts_with("\u{feff}# ".as_bytes()))
            && let (Some(second), Some(pragma)) = (lines.next(), lines.next())
            && let Some(operands) = pragma.strip_prefix(ROOT).or(pragma.strip_prefix(INCLUDED))
            && let Some(gap) = operands.windows(3).position(|bytes| bytes == b"\" \"")
            && let (path @ [b'"', .., b'"'], [_, records @ ..]) =
                operands.trim_ascii_end().split_at(gap + 1)
            && let [b'"', .., b'"'] = records
        {
            files.push(File {
                path: OsString::from_vec(unquoted(path)).into(),
                text: String::from_utf8_lossy(&unquoted(records)).into_owned(),
                is_root: pragma.starts_with(ROOT),
            });
            length += first.len() + second.len() + pragma.len();
        }
        text.drain(..length);
        Extensions(files)
    }
}
