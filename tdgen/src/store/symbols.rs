//! Interned strings: names and string values alike.

use hashbrown::HashTable;
use std::hash::Hasher;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub struct Symbol(pub u32);

pub struct Symbols {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    table: HashTable<(u32, Symbol)>,
}

/// The texts of some symbols, in their order.
pub struct Words {
    text: String,
    bounds: Vec<u32>,
}

impl Words {
    pub fn iter(&self) -> impl Iterator<Item = &str> {
        let at = |bound: u32| (bound - self.bounds[0]) as usize;
        self.bounds.array_windows().map(move |&[start, end]| &self.text[at(start)..at(end)])
    }
}

impl Default for Symbols {
    fn default() -> Self {
        Self { text: String::new(), bounds: vec![0], table: HashTable::with_capacity(3000) }
    }
}

/// Spreads a stored 32-bit hash over the 64 bits that the table looks at. Storing it spares a visit
/// to every entry's data when the table grows.
pub(super) fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn hash(text: &[u8]) -> u32 {
    let mut hasher = rustc_hash::FxHasher::default();
    hasher.write(text);
    hasher.finish() as u32
}

impl Symbols {
    #[inline]
    pub fn intern(&mut self, text: &str) -> Symbol {
        let hash = hash(text.as_bytes());
        self.find_hashed(hash, text.as_bytes()).unwrap_or_else(|| {
            self.text.push_str(text);
            self.seal(hash)
        })
    }

    /// Interns `first` followed by `second`, with no temporary string.
    #[inline(never)]
    pub fn concat(&mut self, first: Symbol, second: Symbol) -> Symbol {
        let start = self.text.len();
        self.text.extend_from_within(self.range(first));
        self.text.extend_from_within(self.range(second));
        let joined = &self.text.as_bytes()[start..];
        let hash = hash(joined);
        match self.find_hashed(hash, joined) {
            Some(symbol) => {
                self.text.truncate(start);
                symbol
            }
            None => self.seal(hash),
        }
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.find_hashed(hash(text.as_bytes()), text.as_bytes())
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    /// All but the first `count`.
    pub fn words_from(&self, count: usize) -> Words {
        let bounds = self.bounds[count..].to_vec();
        Words { text: self.text[bounds[0] as usize..].to_owned(), bounds }
    }

    /// The bytes of a symbol's text.
    #[inline]
    pub fn length(&self, symbol: Symbol) -> usize {
        self.range(symbol).len()
    }

    pub fn stored_bytes(&self) -> usize {
        self.text.len() + 16 * self.bounds.len()
    }

    #[inline]
    fn find_hashed(&self, hash: u32, text: &[u8]) -> Option<Symbol> {
        let same = |&(other, symbol): &(u32, Symbol)| {
            other == hash && &self.text.as_bytes()[self.range(symbol)] == text
        };
        self.table.find(widen(hash), same).map(|&(_, symbol)| symbol)
    }

    /// Makes a symbol of the text after the last one.
    fn seal(&mut self, hash: u32) -> Symbol {
        let symbol = Symbol(self.bounds.len() as u32 - 1);
        self.bounds.push(self.text.len() as u32);
        self.table.insert_unique(widen(hash), (hash, symbol), |&(hash, _)| widen(hash));
        symbol
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> std::ops::Range<usize> {
        let index = symbol.0 as usize;
        self.bounds[index] as usize..self.bounds[index + 1] as usize
    }
}

impl std::ops::Index<Symbol> for Symbols {
    type Output = str;

    #[inline]
    fn index(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }
}
