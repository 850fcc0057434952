//! Functions and static variables. Each gets a symbol only once something uses it, so the
//! thousands that headers declare cost next to nothing.

use std::{
    ops::{Index, IndexMut},
    rc::Rc,
};

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use tdcc_ir::{self as ir, Line, Module, Symbol, SymbolKind};

use super::{
    error::Fault,
    instance::Instance,
    lex::Pos,
    properties::Properties,
    tree::Body,
    types::{CONST, Ty, Types},
};

/// A [`Global`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

/// Who else can name a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A static variable in a function, or something without a name. Its symbol gets a number.
    None,
}

/// An address among a variable's first bytes.
#[derive(Clone, Copy, Debug)]
pub struct Pointer {
    pub offset: u64,
    pub target: GlobalId,
    pub addend: i64,
    /// A label that is subtracted from it, which makes it an integer.
    pub origin: Option<GlobalId>,
    /// 8, or 4 for some differences.
    pub size: u8,
}

/// The first value of a static variable.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// The rest are zero.
    pub bytes: Vec<u8>,
    /// By rising offset.
    pub pointers: Vec<Pointer>,
    /// The size with the elements of a flexible array member, if there are any.
    pub extent: u64,
}

/// What is known of a global's definition.
pub enum State {
    Declared,
    /// Declared without `extern` or an initialiser.
    Tentative,
    Data(Contents),
    /// An inline function, which is lowered only if something uses it.
    Parsed(Rc<Body>),
    /// A copy of one, for some of its calls.
    Instance(Rc<Body>, Box<Instance>),
    /// One, or a compound literal, that is an error if something uses it.
    Unsupported(Box<Fault>),
    /// It is in the module.
    Emitted,
}

/// A function, a static variable, a literal or the address of a label.
pub struct Global {
    pub name: String,
    pub ty: Ty,
    pub at: Pos,
    /// Where a function's definition starts.
    pub line: Line,
    pub linkage: Linkage,
    pub thread_local: bool,
    /// A string or another constant without a name.
    pub is_literal: bool,
    pub is_compound_literal: bool,
    /// Its value counts as a constant everywhere.
    pub is_constexpr: bool,
    pub is_label: bool,
    /// A function inside a function, which takes a static chain.
    pub is_nested: bool,
    /// It uses that, or it is not yet defined.
    pub reads_chain: bool,
    /// It was declared by being called.
    pub is_implicit: bool,
    /// Some declaration at file scope has `extern`, or lacks `inline`.
    pub has_external_declaration: bool,
    /// Some declaration lacks `inline`, as that of a library's function does.
    pub has_plain_declaration: bool,
    /// Some declaration has `inline` without `extern`.
    pub has_plain_inline: bool,
    /// The definition has `extern inline`.
    pub is_extern_inline: bool,
    pub properties: Properties,
    pub state: State,
    pub symbol: Option<Symbol>,
}

impl Global {
    pub fn new(name: impl Into<String>, ty: Ty, linkage: Linkage, at: Pos) -> Global {
        Global {
            name: name.into(),
            ty,
            at,
            line: Line::default(),
            linkage,
            thread_local: false,
            is_literal: false,
            is_compound_literal: false,
            is_constexpr: false,
            is_label: false,
            is_nested: false,
            reads_chain: false,
            is_implicit: false,
            has_external_declaration: false,
            has_plain_declaration: false,
            has_plain_inline: false,
            is_extern_inline: false,
            properties: Properties::default(),
            state: State::Declared,
            symbol: None,
        }
    }

    /// The name that the linker sees.
    pub fn link_name(&self) -> &str {
        let target =
            self.properties.texts().alias.as_ref().filter(|_| self.properties.weak_reference);
        target.or(self.properties.texts().link_name.as_ref()).unwrap_or(&self.name)
    }

    /// Its contents, if an initialiser may rely on them.
    pub fn known_contents(&self, types: &Types) -> Option<&Contents> {
        let State::Data(contents) = &self.state else { return None };
        let is_constant = types.innermost(self.ty).is(CONST) && !self.properties.weak;
        (is_constant || self.is_literal || self.is_compound_literal).then_some(contents)
    }

    /// Whether an attribute defines it as another name for something.
    pub fn is_alias(&self) -> bool {
        self.properties.texts().alias.is_some() && !self.properties.weak_reference
    }

    /// Whether a function's body serves inlining alone, with the real definition elsewhere.
    pub fn is_inline_only(&self) -> bool {
        self.linkage == Linkage::External
            && match self.properties.gnu_inline {
                true => self.is_extern_inline && !self.has_plain_inline,
                false => !self.has_external_declaration,
            }
    }
}

/// Every global of a translation unit.
pub struct Globals {
    all: PrimaryMap<GlobalId, Global>,
    literals: FxHashMap<(Vec<u8>, Ty), GlobalId>,
    /// Those that have a symbol, in the order in which they got it.
    pub used: Vec<GlobalId>,
}

impl Default for Globals {
    fn default() -> Globals {
        // The C library's headers alone declare a thousand.
        let all = PrimaryMap::with_capacity(1 << 12);
        Globals { all, literals: FxHashMap::default(), used: Vec::new() }
    }
}

impl Globals {
    pub fn add(&mut self, global: Global) -> GlobalId {
        self.all.push(global)
    }

    pub fn ids(&self) -> impl Iterator<Item = GlobalId> + use<> {
        self.all.keys()
    }

    /// A constant without a name.
    pub fn constant(&mut self, contents: Contents, ty: Ty, at: Pos) -> GlobalId {
        let global = Global::new(".Lconstant", ty, Linkage::None, at);
        self.add(Global { is_literal: true, state: State::Data(contents), ..global })
    }

    /// A string literal. Equal ones are one object.
    pub fn string(&mut self, bytes: Vec<u8>, ty: Ty, at: Pos) -> GlobalId {
        let key = (bytes, ty);
        self.literals.get(&key).copied().unwrap_or_else(|| {
            let id =
                self.constant(Contents { bytes: key.0.clone(), ..Contents::default() }, ty, at);
            self[id].name = ".Lstring".to_owned();
            self.literals.insert(key, id);
            id
        })
    }

    /// The symbol of a global, which counts as used from now on.
    pub fn symbol(&mut self, id: GlobalId, types: &Types, module: &mut Module) -> Symbol {
        let global = &mut self.all[id];
        global.symbol.unwrap_or_else(|| {
            let kind = match global.thread_local {
                true => SymbolKind::ThreadLocal,
                false if types.is_function(global.ty) => SymbolKind::Function,
                false => SymbolKind::Data,
            };
            let symbol = match global.linkage == Linkage::None {
                true => module.define_local(&global.name, kind, ir::Definition::External),
                false => module.declare(global.link_name(), kind),
            };
            self.used.push(id);
            *global.symbol.insert(symbol)
        })
    }
}

impl Index<GlobalId> for Globals {
    type Output = Global;

    fn index(&self, id: GlobalId) -> &Global {
        &self.all[id]
    }
}

impl IndexMut<GlobalId> for Globals {
    fn index_mut(&mut self, id: GlobalId) -> &mut Global {
        &mut self.all[id]
    }
}
