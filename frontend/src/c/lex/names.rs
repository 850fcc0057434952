//! Interned identifiers, so that scopes are arrays and comparing names is comparing numbers.

use std::borrow::Cow;

use bumpalo::Bump;
use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Tok, read::decoded, token::keywords};
use crate::c::Standard;

/// An identifier or a keyword. The default is the empty name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

/// A text's first and last bytes, which may overlap, and its length.
type ShortKey = (u64, u64, u8);

#[inline]
fn short_key(text: &[u8]) -> Option<ShortKey> {
    let (first, last) = match *text {
        [] => (0, 0),
        [first] | [first, _] | [first, _, _] => {
            (first.into(), u64::from(text[text.len() / 2]) << 8 | u64::from(text[text.len() - 1]))
        }
        _ if text.len() < 8 => (
            u32::from_le_bytes(*text.first_chunk()?).into(),
            u32::from_le_bytes(*text.last_chunk()?).into(),
        ),
        _ if text.len() <= 16 => {
            (u64::from_le_bytes(*text.first_chunk()?), u64::from_le_bytes(*text.last_chunk()?))
        }
        _ => return None,
    };
    Some((first, last, text.len() as u8))
}

/// Every name seen so far.
pub struct Names<'a> {
    /// Most names are short enough to be their own keys, which saves comparing texts.
    short: FxHashMap<ShortKey, (Name, Tok)>,
    long: FxHashMap<&'a [u8], (Name, Tok)>,
    texts: PrimaryMap<Name, &'a [u8]>,
    arena: &'a Bump,
}

impl<'a> Names<'a> {
    /// Starts with the keywords of `standard`.
    pub fn new(standard: Standard, arena: &'a Bump) -> Names<'a> {
        let mut names = Names {
            short: FxHashMap::with_capacity_and_hasher(3500, Default::default()),
            long: FxHashMap::with_capacity_and_hasher(800, Default::default()),
            texts: PrimaryMap::with_capacity(4096),
            arena,
        };
        for (text, kind) in [("", Tok::Identifier)].into_iter().chain(keywords(standard)) {
            names.add(text.as_bytes(), kind);
        }
        names
    }

    /// The name with this text, and the token that it is.
    pub fn intern(&mut self, text: Cow<'_, [u8]>) -> (Name, Tok) {
        self.find(&text)
            .unwrap_or_else(|| self.add(self.arena.alloc_slice_copy(&text), Tok::Identifier))
    }

    /// The same for a word of the source, which may hold `\u` names.
    #[inline]
    pub fn intern_spelling(&mut self, text: &'a [u8]) -> (Name, Tok) {
        match self.find(text) {
            Some(known) => known,
            None if text.contains(&b'\\') => self.intern(decoded(text).into()),
            None => self.add(text, Tok::Identifier),
        }
    }

    #[inline]
    fn find(&self, text: &[u8]) -> Option<(Name, Tok)> {
        short_key(text).map_or_else(|| self.long.get(text), |key| self.short.get(&key)).copied()
    }

    fn add(&mut self, text: &'a [u8], kind: Tok) -> (Name, Tok) {
        let name = self.texts.push(text);
        match short_key(text) {
            Some(key) => self.short.insert(key, (name, kind)),
            None => self.long.insert(text, (name, kind)),
        };
        (name, kind)
    }

    /// The spelling, without the check that makes it a `str`.
    #[inline]
    pub fn bytes(&self, name: Name) -> &'a [u8] {
        self.texts[name]
    }

    /// The spelling.
    pub fn text(&self, name: Name) -> &'a str {
        std::str::from_utf8(self.texts[name]).expect("the lexer takes only whole characters")
    }

    /// Every name.
    pub fn all(&self) -> impl Iterator<Item = Name> + use<> {
        self.texts.keys()
    }
}
