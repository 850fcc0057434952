//! Interned identifiers, so that scopes are arrays and comparing names is comparing numbers.

use bumpalo::Bump;
use cranelift_entity::{EntityRef, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Tok, read::decoded, token::keywords};
use crate::c::Standard;

/// An identifier or a keyword. The default is the empty name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

impl Name {
    pub const EMPTY: Name = Name(0);
    /// Tables by name start with room for this many. Pages cost nothing until they are touched, and
    /// a table that grows by copying touches twice as many.
    pub const ROOM: usize = 1 << 14;

    /// A table with an entry for each name.
    pub fn map<T: Clone + Default>() -> SecondaryMap<Name, T> {
        SecondaryMap::with_capacity(Name::ROOM)
    }
}

/// A text's first and last bytes, which may overlap, and its length.
type ShortKey = (u64, u64, u8);

#[inline(always)]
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
    /// In the parser's copy, the later ones are in the maps only once a search has passed them.
    texts: Vec<&'a str>,
}

impl Default for Names<'_> {
    fn default() -> Self {
        let texts = Vec::with_capacity(Name::ROOM);
        Names { short: FxHashMap::default(), long: FxHashMap::default(), texts }
    }
}

impl<'a> Names<'a> {
    /// Starts with the keywords of `standard`.
    pub fn with_keywords(standard: Standard) -> Names<'a> {
        let mut names = Names::default();
        names.short.reserve(3500);
        names.long.reserve(800);
        for (text, kind) in [("", Tok::Identifier)].into_iter().chain(keywords(standard)) {
            names.add(text, kind);
        }
        names
    }

    /// The name with this text, and the token that it is.
    pub fn intern(&mut self, text: &'a str) -> (Name, Tok) {
        self.find(text.as_bytes()).unwrap_or_else(|| self.add(text, Tok::Identifier))
    }

    /// The same for a word of the source, which may hold `\u` names.
    #[inline(always)]
    pub fn intern_spelling(&mut self, text: &'a [u8], arena: &'a Bump) -> (Name, Tok) {
        match self.find(text) {
            Some(known) => known,
            None => self.add_spelling(text, arena),
        }
    }

    #[inline(never)]
    fn add_spelling(&mut self, text: &'a [u8], arena: &'a Bump) -> (Name, Tok) {
        if text.contains(&b'\\') {
            return self.intern(arena.alloc_str(&decoded(text)));
        }
        let text = str::from_utf8(text).expect("the lexer takes only whole characters");
        self.add(text, Tok::Identifier)
    }

    #[inline(always)]
    fn find(&self, text: &[u8]) -> Option<(Name, Tok)> {
        match short_key(text) {
            Some(key) => self.short.get(&key).copied(),
            None => self.long.get(text).copied(),
        }
    }

    fn add(&mut self, text: &'a str, kind: Tok) -> (Name, Tok) {
        self.texts.push(text);
        (self.index(self.texts.len() - 1, kind), kind)
    }

    fn index(&mut self, number: usize, kind: Tok) -> Name {
        let (name, text) = (Name::new(number), self.texts[number].as_bytes());
        match short_key(text) {
            Some(key) => self.short.insert(key, (name, kind)),
            None => self.long.insert(text, (name, kind)),
        };
        name
    }

    /// The texts of all names, in their order.
    pub fn texts(&self) -> &[&'a str] {
        &self.texts
    }

    /// Makes a copy of other names longer.
    pub fn append(&mut self, texts: &[&'a str]) {
        self.texts.extend_from_slice(texts);
    }

    /// The name with this text, in such a copy.
    pub fn search(&mut self, text: &str) -> Option<Name> {
        self.find(text.as_bytes()).map(|known| known.0).or_else(|| {
            (self.short.len() + self.long.len()..self.texts.len()).find_map(|number| {
                Some(self.index(number, Tok::Identifier)).filter(|&name| self.text(name) == text)
            })
        })
    }

    /// The spelling, as bytes.
    #[inline]
    pub fn bytes(&self, name: Name) -> &'a [u8] {
        self.text(name).as_bytes()
    }

    /// The spelling.
    #[inline]
    pub fn text(&self, name: Name) -> &'a str {
        self.texts[name.index()]
    }

    /// Every name.
    pub fn all(&self) -> impl Iterator<Item = Name> + use<> {
        (0..self.texts.len()).map(Name::new)
    }
}
