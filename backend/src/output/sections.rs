//! Which section each definition goes to, for the object writer and the assembly printer alike.

use std::borrow::Cow;

use object::elf::{self, SectionFlags, SectionType};
use rustc_hash::FxHashMap;

use tdcc_ir::{
    ControlFlowProtection, Data, Definition, Hook, Linkage, Module, RelocKind, Symbol, SymbolData,
    SymbolKind,
};

pub const TEXT: &str = ".text";
pub const READ_ONLY: &str = ".rodata";
/// Its presence, without flags, tells the linker that the stack need not be executable.
pub const STACK_NOTE: &str = ".note.GNU-stack";
pub const PROPERTY_NOTE: &str = ".note.gnu.property";

/// What the linker must know about a section.
#[derive(Clone, Copy)]
pub struct Attributes {
    pub kind: SectionType,
    pub flags: SectionFlags,
}

/// The attributes of a module's sections.
pub struct Sections<'m> {
    /// What the members of each section that the source names need.
    named: FxHashMap<&'m str, Needs>,
}

#[derive(Clone, Copy, Default)]
struct Needs {
    write: bool,
    execute: bool,
    thread_local: bool,
    contents: bool,
    retain: bool,
}

impl<'m> Sections<'m> {
    pub fn new(module: &'m Module) -> Self {
        let mut named = FxHashMap::<&str, Needs>::default();
        for symbol in module.symbols.values() {
            let Some(name) = &symbol.section else { continue };
            let needs = named.entry(name).or_default();
            needs.retain |= symbol.retain;
            match &symbol.definition {
                Definition::Function => needs.execute = true,
                Definition::Data(data) => {
                    needs.write |= !data.constant || has_addresses(data);
                    needs.thread_local |= symbol.kind == SymbolKind::ThreadLocal;
                    needs.contents |= !is_zero(symbol);
                }
                _ => {}
            }
        }
        Sections { named }
    }

    /// What a section's name implies, together with what its members need.
    pub fn attributes(&self, name: &str) -> Attributes {
        let is = |family: &str| {
            name.strip_prefix(family).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        let needs = self.named.get(name).copied().unwrap_or_default();
        let zeroed = is(".bss") || is(".tbss");
        let typed = [
            (".init_array", elf::SHT_INIT_ARRAY),
            (".fini_array", elf::SHT_FINI_ARRAY),
            (".preinit_array", elf::SHT_PREINIT_ARRAY),
        ];
        let hooks = typed.into_iter().find(|(family, _)| is(family));
        let kind = match hooks {
            Some((_, kind)) => kind,
            None if zeroed && !needs.contents && !needs.execute => elf::SHT_NOBITS,
            None if is(".note") => elf::SHT_NOTE,
            None => elf::SHT_PROGBITS,
        };
        let thread_local = needs.thread_local || is(".tdata") || is(".tbss");
        let write = needs.write || thread_local || zeroed || hooks.is_some() || is(".data");
        let flags = [
            (write, elf::SHF_WRITE),
            (needs.execute || is(TEXT), elf::SHF_EXECINSTR),
            (thread_local, elf::SHF_TLS),
            // Only the runtime's bounds refer to the table, and some linkers do not count those.
            (needs.retain || name == tdcc_runtime::SECTION, elf::SHF_GNU_RETAIN),
        ];
        let wanted = flags.into_iter().filter(|&(wanted, _)| wanted);
        Attributes { kind, flags: wanted.fold(elf::SHF_ALLOC, |all, (_, flag)| all | flag) }
    }
}

/// Whether the dynamic linker must write to it.
fn has_addresses(data: &Data) -> bool {
    data.relocs.iter().any(|reloc| reloc.kind == RelocKind::Absolute)
}

fn is_zero(symbol: &SymbolData) -> bool {
    matches!(&symbol.definition, Definition::Data(data)
        if data.relocs.is_empty() && data.bytes.iter().all(|&byte| byte == 0))
}

/// The section of a function or a variable.
pub fn section_of(symbol: &SymbolData) -> &str {
    if let Some(name) = &symbol.section {
        return name;
    }
    let Definition::Data(data) = &symbol.definition else { return TEXT };
    match symbol.kind {
        SymbolKind::ThreadLocal if is_zero(symbol) => ".tbss",
        SymbolKind::ThreadLocal => ".tdata",
        _ if data.constant && has_addresses(data) => ".data.rel.ro",
        _ if data.constant => READ_ONLY,
        _ if is_zero(symbol) => ".bss",
        _ => ".data",
    }
}

/// The section of a function's jump tables and constants. They point at the function, so they must
/// not keep it in a link that would drop it.
pub fn tables_section(function: &SymbolData) -> Cow<'static, str> {
    match function.section.as_deref().and_then(|name| name.strip_prefix(".text.")) {
        Some(name) => format!("{READ_ONLY}.{name}").into(),
        None => READ_ONLY.into(),
    }
}

/// The contents of [`PROPERTY_NOTE`], if the module's code has a property that a linker must know.
pub fn property_note(module: &Module) -> Option<Vec<u8>> {
    let ControlFlowProtection { branches, returns } = module.cf_protection;
    let features = u32::from(branches) | u32::from(returns) << 1;
    // The sizes of the owner's name and of the property, the note's type and the owner. Then the
    // property's type, its size, its value and padding.
    let (note, owner) = (elf::NT_GNU_PROPERTY_TYPE_0.0, u32::from_le_bytes(*b"GNU\0"));
    let words = [4, 16, note, owner, elf::GNU_PROPERTY_X86_FEATURE_1_AND.0, 4, features, 0];
    (features != 0).then(|| words.into_iter().flat_map(u32::to_le_bytes).collect())
}

/// Whether the linker, and not this unit, finds room for a variable.
pub fn is_common(symbol: &SymbolData) -> bool {
    symbol.linkage == Linkage::Common && symbol.kind == SymbolKind::Data && symbol.section.is_none()
}

/// The variable, if any, at which a unit's stored data outgrows what 32-bit offsets can reach.
pub fn oversized_variable(module: &Module) -> Option<&SymbolData> {
    let sections = Sections::new(module);
    let mut total = 0u64;
    module.symbols.values().find(|symbol| {
        if let Definition::Data(data) = &symbol.definition
            && sections.attributes(section_of(symbol)).kind != elf::SHT_NOBITS
        {
            total = total.saturating_add(data.size);
        }
        total > i32::MAX as u64
    })
}

/// Each constructor and destructor, with the section that lists it.
pub fn hooks(module: &Module) -> impl Iterator<Item = (String, Symbol)> {
    let lists = [(".init_array", &module.constructors), (".fini_array", &module.destructors)];
    lists.into_iter().flat_map(|(family, hooks)| {
        hooks.iter().map(move |hook| match hook.priority {
            Hook::DEFAULT_PRIORITY => (family.to_owned(), hook.function),
            priority => (format!("{family}.{priority:05}"), hook.function),
        })
    })
}
