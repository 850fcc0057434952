//! The public view of what was read.

mod record;
pub(crate) mod sets;
mod value;

pub use record::{Field, Record};
pub use value::{Bits, Dag, DagArg, List, Unresolved, Value};

use crate::Error;
use crate::store::{ClassId, DefId, Store};
use std::cmp::Ordering;
use std::path::{Path, PathBuf};

/// All the records that a [`Loader`](crate::Loader) read.
pub struct Records {
    pub(crate) store: Store,
    included: Vec<PathBuf>,
}

impl Records {
    pub(crate) fn new(store: Store, mut included: Vec<PathBuf>) -> Self {
        included.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
        included.dedup();
        Records { store, included }
    }

    /// The def with this name.
    pub fn get(&self, name: &str) -> Option<Record<'_>> {
        Some(self.record(self.store.find_def(self.store.symbols.find(name)?)?))
    }

    /// The same, but the [prelude](crate::Loader::into_prelude)'s even if a later def took its name.
    pub fn get_original(&self, name: &str) -> Option<Record<'_>> {
        let hidden = self.store.prelude.hidden_defs.get(&self.store.symbols.find(name)?);
        hidden.map(|&def| self.record(def)).or_else(|| self.get(name))
    }

    /// Every def, in the order of definition.
    pub fn defs(&self) -> impl Iterator<Item = Record<'_>> {
        self.store.def_order.iter().map(|&def| self.record(def))
    }

    /// The defs that derive from `class`, in the order of definition. There are none if there is no such class.
    pub fn derived_from(&self, class: &str) -> impl Iterator<Item = Record<'_>> + use<'_> {
        let class = self.store.find_class(class);
        self.defs().filter(move |record| class.is_some_and(|class| record.derives_from(class)))
    }

    /// The names of all classes, in the order of definition.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.store.class_names()
    }

    /// The files on disk that were included, sorted: what a build depends on, apart from the root files.
    pub fn included_files(&self) -> &[PathBuf] {
        &self.included
    }

    /// The text that was read from a root file or an included one, with Unix line ends.
    pub fn text_of(&self, path: &Path) -> Option<&str> {
        self.store.sources.text_of(&path.to_string_lossy())
    }

    /// The notes that `dump` statements made.
    pub fn dumps(&self) -> &[Error] {
        &self.store.dumps
    }

    /// Warnings, such as those about unused template arguments.
    pub fn warnings(&self) -> &[Error] {
        &self.store.warnings
    }

    /// Writes every class and def, as `llvm-tblgen --print-records` does.
    pub fn print(&self, out: &mut dyn std::io::Write) -> std::io::Result<()> {
        self.store.print_records(out)
    }

    pub(crate) fn record(&self, def: DefId) -> Record<'_> {
        Record { store: &self.store, def }
    }
}

impl Store {
    pub(crate) fn find_class(&self, name: &str) -> Option<ClassId> {
        let name = self.symbols.find(name)?;
        self.prelude.hidden_classes.get(&name).or_else(|| self.class_ids.get(&name)).copied()
    }
}

/// Orders names as LLVM does, with a longer run of digits after a shorter: `R2` comes before `R10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    let digits = |name: &[u8]| name[same..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let is_in_number =
        a[..same].last().is_some_and(u8::is_ascii_digit) || digits(a).min(digits(b)) > 0;
    let by_length = if is_in_number { digits(a).cmp(&digits(b)) } else { Ordering::Equal };
    by_length.then(a.cmp(b))
}
