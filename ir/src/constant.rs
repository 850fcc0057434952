//! Constants that are too large to stand in an [`Op`]. They are interned for the life of the
//! process, so that an operation stays small, and means the same in every function.

use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex};

use rustc_hash::FxHashSet;

use super::{Op, Type};

type Interned<T> = LazyLock<Mutex<FxHashSet<&'static T>>>;

fn intern<T: Eq + Hash>(all: &Interned<T>, value: T) -> &'static T {
    let mut all = all.lock().expect("nothing panics under the lock");
    all.get(&value).copied().unwrap_or_else(|| {
        let kept = Box::leak(Box::new(value));
        all.insert(kept);
        kept
    })
}

pub(crate) fn intern_text(text: String) -> &'static str {
    static TEXTS: Interned<String> = LazyLock::new(Mutex::default);
    intern(&TEXTS, text).as_str()
}

impl Op {
    /// The constant of type `ty` with the low bits of `bits`.
    #[inline]
    pub fn constant(ty: Type, bits: u128) -> Op {
        static VECTORS: Interned<u128> = LazyLock::new(Mutex::default);
        match ty.is_vector() {
            true => Op::Vector(intern(&VECTORS, ty.truncate(bits))),
            false => Op::Const(ty.signed(bits as i64)),
        }
    }
}

/// The entries of a [`Op::Lookup`]. Equal tables are one table.
#[derive(Clone, Copy, Debug, Eq)]
pub struct Table(&'static (Type, Box<[i64]>));

impl Table {
    /// A table of scalars of type `ty`, from the low bits of `entries`, which are not empty.
    pub fn new(ty: Type, entries: &[i64]) -> Table {
        static TABLES: Interned<(Type, Box<[i64]>)> = LazyLock::new(Mutex::default);
        assert!(!entries.is_empty(), "an index is taken modulo the length");
        Table(intern(&TABLES, (ty, entries.iter().map(|&bits| ty.signed(bits)).collect())))
    }

    /// The type of each entry.
    pub fn ty(self) -> Type {
        self.0.0
    }

    /// The entries, sign-extended.
    pub fn entries(self) -> &'static [i64] {
        &self.0.1
    }

    /// The entries as memory holds them.
    pub fn bytes(self) -> impl Iterator<Item = u8> {
        let size = self.ty().bytes() as usize;
        self.entries().iter().flat_map(move |entry| entry.to_le_bytes().into_iter().take(size))
    }
}

impl PartialEq for Table {
    fn eq(&self, other: &Table) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

/// Not the address, so that the order of a hash map is the same in every run.
impl Hash for Table {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.entries().len(), self.entries().last()).hash(state);
    }
}
