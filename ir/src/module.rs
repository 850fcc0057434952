//! A translation unit: its symbols, data and functions.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Abi, CallDiagnostic, ControlFlowProtection, Effects, Function, ModuleAsm, Op, Type};

/// A name that the linker may see.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(u32);
entity_impl!(Symbol, "symbol");

/// One of [`Module::intrinsics`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct IntrinsicId(u32);
entity_impl!(IntrinsicId, "intrinsic");

/// An operation that the target offers to front ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Intrinsic {
    /// The name in `.tir` files: `x86_max_qb`, for the record `int_x86_max_qb`.
    pub name: &'static str,
    /// The name in C: `__builtin_x86_max_qb`.
    pub builtin: &'static str,
    /// For one without operands, the text of an `asm` statement that means it: `pause`.
    pub assembly: Option<&'static str>,
    /// What it takes.
    pub params: Vec<IntrinsicParam>,
    /// What it gives.
    pub results: Vec<Type>,
    /// What else it does.
    pub effects: Effects,
}

impl Intrinsic {
    /// The type of its first result, or [`Type::Void`].
    pub fn result(&self) -> Type {
        *self.results.first().unwrap_or(&Type::Void)
    }
}

/// An argument of an [`Intrinsic`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntrinsicParam {
    /// The type of the IR value.
    pub ty: Type,
    /// It must be a constant. C passes it as an `int` that fits `ty`, signed or unsigned.
    pub immediate: bool,
    /// The least and the greatest such constant, if `ty` allows more.
    pub range: Option<(i64, i64)>,
    /// C passes a pointer.
    pub is_address: bool,
}

impl IntrinsicParam {
    /// A value, or with `immediate` any constant, of a type.
    pub fn new(ty: Type, immediate: bool) -> IntrinsicParam {
        IntrinsicParam { ty, immediate, range: None, is_address: false }
    }

    /// The least and the greatest constant.
    pub fn limits(self) -> (i64, i64) {
        let most = self.ty.unsigned(-1);
        self.range.unwrap_or((!((most >> 1) as i64), most.min(i64::MAX as u64) as i64))
    }

    /// Whether a constant's bits are those of one within the limits.
    pub fn takes(self, number: i64) -> bool {
        let (readings, (low, high)) =
            ([self.ty.signed(number), self.ty.unsigned(number) as i64], self.limits());
        readings.contains(&number) && readings.iter().any(|it| (low..=high).contains(it))
    }
}

/// What a symbol names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SymbolKind {
    Function,
    Data,
    ThreadLocal,
}

/// Who else sees a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// This unit alone. If the name starts with `.L`, not even the symbol table.
    Local,
    /// Every unit.
    Global,
    /// Every unit; it may be missing, or be replaced by another definition.
    Weak,
    /// Zeroed data that the linker merges with others of its name.
    Common,
    /// Defined elsewhere. The body here serves inlining alone, as with C's `inline`.
    InlineOnly,
}

/// Whether a symbol is seen outside its shared library or program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Visibility {
    Default,
    Hidden,
    Protected,
}

/// What this unit says a symbol is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Definition {
    /// Nothing: another unit defines it.
    External,
    /// One of [`Module::functions`].
    Function,
    /// A variable or a constant.
    Data(Data),
    /// Another name for a symbol that this unit defines.
    Alias(Symbol),
    /// A function whose address this other function gives when the program is loaded.
    Resolved(Symbol),
    /// The address of a label: edge `index` of the function's [`Exit::Indirect`](super::Exit::Indirect).
    Label {
        /// The function that holds it.
        function: Symbol,
        /// The edge.
        index: u32,
    },
}

/// The initial contents of a variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Data {
    /// In bytes.
    pub size: u64,
    /// A power of two.
    pub align: u32,
    /// The first bytes. The rest are zero, and so are those under a relocation.
    pub bytes: Vec<u8>,
    /// The addresses in it, by rising offset.
    pub relocs: Vec<Reloc>,
    /// The program never changes it.
    pub constant: bool,
}

/// An address inside [`Data`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reloc {
    /// Where it stands.
    pub offset: u64,
    /// Its form.
    pub kind: RelocKind,
    /// What it points at.
    pub symbol: Symbol,
    /// Added to the symbol's address.
    pub addend: i64,
}

/// The form of a [`Reloc`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocKind {
    /// The address, in 8 bytes.
    Absolute,
    /// The address minus that of the relocation itself, in 4 bytes.
    Relative,
    /// The address of a label minus that of another label of the same function.
    Difference {
        /// The label that is subtracted.
        origin: Symbol,
        /// `i32` or `i64`.
        ty: Type,
    },
}

impl RelocKind {
    /// How many bytes it fills.
    pub fn bytes(self) -> u64 {
        match self {
            RelocKind::Absolute => 8,
            RelocKind::Relative => 4,
            RelocKind::Difference { ty, .. } => ty.bytes().into(),
        }
    }
}

/// All about one [`Symbol`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolData {
    /// Unique in its module.
    pub name: String,
    /// What it names.
    pub kind: SymbolKind,
    /// Who else sees it.
    pub linkage: Linkage,
    /// Whether other shared objects see it.
    pub visibility: Visibility,
    /// What it is.
    pub definition: Definition,
    /// The section that the source asked for.
    pub section: Option<String>,
    /// Kept even if local and unused, as with the attribute `used`.
    pub keep: bool,
    /// Kept even by a linker that drops unused sections.
    pub retain: bool,
    /// A function that no call should be left to.
    pub call_diagnostic: Option<CallDiagnostic>,
    /// A function that does not return.
    pub no_return: bool,
    /// A function that is rarely called.
    pub cold: bool,
    /// A function that returns a new object, whose size is this argument, or the product of these two.
    pub alloc_size: Option<(u8, Option<u8>)>,
}

/// A function that runs before or after `main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Hook {
    /// The function.
    pub function: Symbol,
    /// As in the attribute `constructor`.
    pub priority: u16,
}

impl Hook {
    /// The priority of a hook that states none.
    pub const DEFAULT_PRIORITY: u16 = u16::MAX;
}

/// A translation unit.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// Every name. An external one reaches the output only if something uses it.
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    /// The bodies, in output order.
    pub functions: Vec<Function>,
    /// What runs before `main`.
    pub constructors: Vec<Hook>,
    /// What runs after it.
    pub destructors: Vec<Hook>,
    /// The source files that [`Line`](super::Line)s point into. The first is the unit's own.
    pub files: Vec<String>,
    /// What the target offers, sorted by name.
    pub intrinsics: PrimaryMap<IntrinsicId, Intrinsic>,
    /// The variables and types, for a debugger.
    pub debug: super::debug::DebugInfo,
    /// How the target calls functions.
    pub abi: Abi,
    /// Another optimiser has been over it, so ours only fits it to the code generator.
    pub is_optimized: bool,
    /// The assembly outside its functions.
    pub assembly: Vec<ModuleAsm>,
    /// The routine that decides, while unwinding, which action a call takes.
    pub personality: Option<Symbol>,
    /// What the personality routine compares exceptions with. None matches all.
    pub catch_types: Vec<Option<Symbol>>,
    /// What its code is made fit for.
    pub cf_protection: ControlFlowProtection,
    by_name: FxHashMap<String, Symbol>,
}

impl Module {
    /// An empty unit, for a target with these intrinsics.
    pub fn new(intrinsics: impl IntoIterator<Item = Intrinsic>) -> Module {
        Module { intrinsics: intrinsics.into_iter().collect(), ..Module::default() }
    }

    /// The operation that stands for one of the target's intrinsics.
    pub fn intrinsic_op(&self, id: IntrinsicId) -> Op {
        Op::Intrinsic(id, self.intrinsics[id].effects)
    }

    /// The symbols that it names outside its functions and variables.
    pub fn roots(&self) -> impl Iterator<Item = Symbol> + '_ {
        let hooks = self.constructors.iter().chain(&self.destructors).map(|hook| hook.function);
        hooks.chain(self.personality).chain(self.catch_types.iter().flatten().copied())
    }

    /// The symbol of this name, if there is one.
    pub fn lookup(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// The symbol of this name. A new one is global and external.
    pub fn declare(&mut self, name: &str, kind: SymbolKind) -> Symbol {
        self.lookup(name).unwrap_or_else(|| {
            let symbol = self.symbols.push(SymbolData {
                name: name.to_owned(),
                kind,
                linkage: Linkage::Global,
                visibility: Visibility::Default,
                definition: Definition::External,
                section: None,
                keep: false,
                retain: false,
                call_diagnostic: None,
                no_return: false,
                alloc_size: None,
                cold: false,
            });
            self.by_name.insert(name.to_owned(), symbol);
            symbol
        })
    }

    /// A new local symbol, named `stem` and a number.
    pub fn define_local(&mut self, stem: &str, kind: SymbolKind, definition: Definition) -> Symbol {
        let mut names = (self.symbols.len()..).map(|number| format!("{stem}.{number}"));
        let name = names.find(|name| self.lookup(name).is_none()).expect("the numbers never end");
        let symbol = self.declare(&name, kind);
        self.symbols[symbol].linkage = Linkage::Local;
        self.symbols[symbol].definition = definition;
        symbol
    }

    /// Gives a symbol a name that no other has, as a late `asm` label does.
    pub fn rename(&mut self, symbol: Symbol, name: &str) {
        let old = std::mem::replace(&mut self.symbols[symbol].name, name.to_owned());
        self.by_name.remove(&old);
        self.by_name.insert(name.to_owned(), symbol);
    }

    /// Adds the body of a declared function.
    pub fn define_function(&mut self, function: Function) {
        self.symbols[function.symbol].definition = Definition::Function;
        self.functions.push(function);
    }
}
