//! Interned identifiers, so that scopes are arrays and comparing names is comparing numbers.

use std::borrow::Cow;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Tok, token::keywords};
use crate::c::Standard;

/// An identifier or a keyword. The default is the empty name.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);
entity_impl!(Name, "name");

/// Every name seen so far.
pub struct Names<'a> {
    by_text: FxHashMap<Cow<'a, [u8]>, (Name, Tok)>,
    texts: PrimaryMap<Name, Cow<'a, [u8]>>,
}

impl<'a> Names<'a> {
    /// Starts with the keywords of `standard`.
    pub fn new(standard: Standard) -> Names<'a> {
        let by_text = FxHashMap::with_capacity_and_hasher(2048, Default::default());
        let mut names = Names { by_text, texts: PrimaryMap::with_capacity(2048) };
        for (text, kind) in [("", Tok::Identifier)].into_iter().chain(keywords(standard)) {
            names.add(text.as_bytes().into(), kind);
        }
        names
    }

    /// The name with this spelling, and the token that it is.
    #[inline]
    pub fn intern(&mut self, text: Cow<'a, [u8]>) -> (Name, Tok) {
        match self.by_text.get(&*text) {
            Some(&known) => known,
            None => self.add(text, Tok::Identifier),
        }
    }

    fn add(&mut self, text: Cow<'a, [u8]>, kind: Tok) -> (Name, Tok) {
        let name = self.texts.push(text.clone());
        self.by_text.insert(text, (name, kind));
        (name, kind)
    }

    /// The spelling, without the check that makes it a `str`.
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.texts[name]
    }

    /// The spelling.
    pub fn text(&self, name: Name) -> &str {
        std::str::from_utf8(&self.texts[name]).expect("the lexer takes only whole characters")
    }

    /// Every name.
    pub fn all(&self) -> impl Iterator<Item = Name> + use<> {
        self.texts.keys()
    }
}
