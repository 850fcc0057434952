//! The command line as a stream of words, which need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use crate::error::{Context, Result, fail};

/// More `@FILE`s than this means that one names itself.
const MAX_RESPONSE_FILES: usize = 2000;

pub struct Words {
    current: OsString,
    rest: std::vec::IntoIter<OsString>,
}

impl Words {
    pub fn new(words: Vec<OsString>) -> Words {
        Words { current: OsString::new(), rest: words.into_iter() }
    }

    /// Moves to the next word, if there is one.
    pub fn advance(&mut self) -> bool {
        self.rest.next().map(|word| self.current = word).is_some()
    }

    pub fn whole(&self) -> OsString {
        self.current.clone()
    }

    /// The current word, for comparing and for messages.
    pub fn text(&self) -> String {
        self.current.to_string_lossy().into_owned()
    }

    /// What follows `flag`, with which the current word starts: its remainder, or the next word.
    pub fn value(&mut self, flag: &str) -> Result<OsString> {
        let attached = &self.current.as_bytes()[flag.len()..];
        if !attached.is_empty() {
            return Ok(OsStr::from_bytes(attached).to_owned());
        }
        let Some(next) = self.rest.next() else { fail!("{flag} needs a value") };
        Ok(next)
    }

    /// Takes the next word if it passes the test.
    pub fn next_if(&mut self, test: impl FnOnce(&OsStr) -> bool) -> Option<OsString> {
        test(self.rest.as_slice().first()?).then(|| self.rest.next())?
    }

    pub fn remaining(&mut self) -> impl Iterator<Item = OsString> {
        &mut self.rest
    }
}

/// Whether `text` is in a list of words, where a final `*` stands for any ending.
pub fn matches_any(patterns: &str, text: &str) -> bool {
    patterns.split(' ').any(|pattern| match pattern.strip_suffix('*') {
        Some(start) => text.starts_with(start),
        None => pattern == text,
    })
}

/// Replaces each `@FILE` before `--` by the words in that file.
pub fn expand_response_files(
    arguments: impl DoubleEndedIterator<Item = OsString>,
) -> Result<Vec<OsString>> {
    let mut pending: Vec<OsString> = arguments.rev().collect();
    let mut expanded = Vec::new();
    let mut files_read = 0;
    while let Some(word) = pending.pop_if(|word| word != "--") {
        let Some(path) = word.as_bytes().strip_prefix(b"@") else {
            expanded.push(word);
            continue;
        };
        let path = Path::new(OsStr::from_bytes(path));
        files_read += 1;
        if files_read > MAX_RESPONSE_FILES {
            fail!("@{} leads back to itself", path.display());
        }
        let mut text =
            std::fs::read(path).context(format_args!("cannot read {}", path.display()))?;
        text.retain(|&byte| byte != b'\r');
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&text);
        let Some(words) = shlex::bytes::split(text) else {
            fail!("{} has a quote that is never closed", path.display())
        };
        pending.extend(words.into_iter().rev().map(OsString::from_vec));
    }
    expanded.extend(pending.into_iter().rev());
    Ok(expanded)
}
