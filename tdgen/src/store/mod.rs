//! Everything that has been read, in flat tables indexed by 32-bit ids.

mod history;
mod op;
mod prelude;
mod print;
mod shapes;
mod symbols;
mod types;
mod values;

pub use history::{Event, Step};
pub use op::Op;
pub use shapes::{Ancestry, Layout, Slot};
pub use symbols::{Symbol, Symbols, Words};
pub use types::{Classes, Type, TypeKind};
pub use values::{Groups, Kind, Node, Val};

use crate::Error;
use crate::source::{Pos, Sources};
use rustc_hash::FxHashMap;

macro_rules! ids {
    ($($id:ident => $table:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
        pub struct $id(pub u32);

        impl std::ops::Index<$id> for Store {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$table[id.0 as usize]
            }
        }

        impl std::ops::IndexMut<$id> for Store {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$table[id.0 as usize]
            }
        }
    )*};
}

// The default layout and the default ancestry are the empty ones.
ids! {
    ClassId => classes: Class,
    DefId => defs: Def,
    LayoutId => layouts: Layout,
    AncestryId => ancestries: Ancestry,
    StepId => steps: Step,
}

/// Makes room in one of the large tables, in big steps: room that is not yet used costs nothing.
#[inline]
fn grow<T>(table: &mut Vec<T>, additional: usize) {
    const LARGEST_STEP: usize = 64 << 20;
    if table.capacity() - table.len() < additional {
        table.reserve(additional.max((31 * table.len()).min(LARGEST_STEP / size_of::<T>())));
    }
}

/// A template argument's declaration.
#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: Symbol,
    /// The name with its owner's, as in `Register:n`.
    pub qualified: Symbol,
    pub ty: Type,
    pub default: Val,
    pub pos: Pos,
    pub is_used: bool,
}

/// What classes and multiclasses have in common.
#[derive(Clone)]
pub struct Template {
    pub name: Symbol,
    pub pos: Pos,
    pub parameters: Vec<Parameter>,
    /// The qualified name of the implicit argument `NAME`.
    pub own_name: Symbol,
    pub group: Groups,
}

/// An `assert`, or with no condition a `dump`.
#[derive(Clone, Copy)]
pub struct Check {
    pub pos: Pos,
    pub condition: Option<Val>,
    pub message: Val,
}

/// A record that may still hold variables: a class's body, or a `def` before it is finished.
#[derive(Clone, Default)]
pub struct Draft {
    pub name: Val,
    pub is_anonymous: bool,
    pub layout: LayoutId,
    pub ancestry: AncestryId,
    pub history: StepId,
    pub values: Vec<Val>,
    pub checks: Vec<Check>,
}

pub struct Class {
    pub template: Template,
    pub ty: Type,
    pub body: Draft,
}

pub struct Def {
    pub name: Symbol,
    pub is_anonymous: bool,
    pub layout: LayoutId,
    pub ancestry: AncestryId,
    pub history: StepId,
    pub values: Box<[Val]>,
}

#[derive(Default)]
pub struct Store {
    pub dialect: crate::Dialect,
    /// The last error would not be one in the newer dialect.
    pub needs_modern: bool,
    pub sources: Sources,
    pub symbols: Symbols,
    pub types: types::Types,
    pub values: values::Values,
    pub classes: Vec<Class>,
    pub class_ids: FxHashMap<Symbol, ClassId>,
    pub defs: Vec<Def>,
    /// The finished defs, in the order that they were finished.
    pub def_order: Vec<DefId>,
    /// Indexed by symbol.
    def_ids: Vec<Option<DefId>>,
    pub layouts: Vec<Layout>,
    /// By the hash of their slots.
    settled_layouts: FxHashMap<u64, LayoutId>,
    merges: FxHashMap<(LayoutId, LayoutId), shapes::Merge>,
    ancestries: Vec<Ancestry>,
    derivations: FxHashMap<(AncestryId, ClassId, AncestryId), AncestryId>,
    steps: Vec<Step>,
    /// Roughly the memory that records and their shapes take.
    pub record_bytes: usize,
    /// What `dump` statements said.
    pub dumps: Vec<Error>,
    pub warnings: Vec<Error>,
    pub evaluation: crate::eval::State,
    pub prelude: prelude::Prelude,
}

impl Store {
    pub fn new(dialect: crate::Dialect) -> Self {
        let mut store = Store { dialect, ..Store::default() };
        store.layouts.push(Layout::default());
        store.layouts[0].is_shared = true;
        store.ancestries.push(Ancestry { all: Vec::new(), ty: Type::ANY_RECORD });
        store
    }

    pub fn find_def(&self, name: Symbol) -> Option<DefId> {
        *self.def_ids.get(name.0 as usize)?
    }

    /// Makes a finished def known by its name.
    pub fn publish(&mut self, def: DefId) {
        let index = self[def].name.0 as usize;
        if index >= self.def_ids.len() {
            self.def_ids.resize(index + 1024, None);
        }
        self.def_ids[index] = Some(def);
        self.def_order.push(def);
    }

    pub fn def_name(&self, def: DefId) -> &str {
        &self.symbols[self[def].name]
    }

    pub fn def_names(&self) -> impl Iterator<Item = &str> {
        self.def_order.iter().map(|&def| self.def_name(def))
    }

    pub fn class_name(&self, class: ClassId) -> &str {
        &self.symbols[self[class].template.name]
    }

    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        self.classes.iter().map(|class| &self.symbols[class.template.name])
    }

    pub fn field_names(&self, layout: LayoutId) -> impl Iterator<Item = &str> {
        self[layout].slots.iter().map(|slot| &self.symbols[slot.name])
    }

    #[inline]
    pub fn string(&mut self, text: &str) -> Val {
        Val::string(self.symbols.intern(text))
    }

    #[inline]
    pub fn text_of(&self, value: Val) -> Option<&str> {
        value.as_text().map(|symbol| &self.symbols[symbol])
    }

    pub fn list(&mut self, element: Type, items: &[Val]) -> Val {
        let ty = self.types.list(element);
        self.values.make(Op::List, ty, items)
    }

    pub fn bits(&mut self, bits: &[Val]) -> Val {
        let ty = self.types.bits(bits.len());
        self.values.make(Op::Bits, ty, bits)
    }

    pub fn stored_bytes(&self) -> usize {
        let steps = size_of_val(&self.steps[..]);
        self.symbols.stored_bytes() + self.values.stored_bytes() + self.record_bytes + steps
    }

    pub fn error_at(&self, pos: Pos, message: impl Into<String>) -> Error {
        self.sources.error_at(pos, message)
    }

    /// Gives `error` a place, if it has none.
    pub fn place(&self, error: Error, pos: Pos) -> Error {
        self.sources.place(error, pos)
    }
}
