//! Lays out encoded functions and a module's data, and writes the ELF object.

use cranelift_entity::SecondaryMap;
use object::write::{self, Object, Relocation, SectionId, SymbolId, SymbolSection};
use object::{
    Architecture, BinaryFormat, Endianness, FileFlags, RelocationFlags, SectionFlags, SectionKind,
    SymbolFlags, SymbolScope, elf,
};
use rustc_hash::FxHashMap;

use super::aliases::{is_resolved, owner_of_place};
use super::dwarf;
use super::encode::{Chunk, Destination, Encoded, Fixup};
use super::exceptions::{self, Field};
use super::sections::{self, PROPERTY_NOTE, STACK_NOTE, Sections, TEXT};
use crate::listing::ReferenceKind;
use tdcc_ir::{Definition, Linkage, Module, RelocKind, Symbol, SymbolData, SymbolKind, Visibility};

/// Fills the room between functions, which nothing should run.
const BREAKPOINT: u8 = 0xCC;

/// An offset in a section.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub section: SectionId,
    pub offset: u64,
}

impl Place {
    fn plus(self, bytes: impl Into<u64>) -> Place {
        Place { offset: self.offset + bytes.into(), ..self }
    }
}

/// An object under construction.
pub(super) struct Writer<'m> {
    pub object: Object<'static>,
    pub module: &'m Module,
    sections: Sections<'m>,
    section_ids: FxHashMap<String, SectionId>,
    /// Where each definition is, and its size.
    places: SecondaryMap<Symbol, Option<(Place, u64)>>,
    symbol_ids: SecondaryMap<Symbol, Option<SymbolId>>,
}

/// The ELF object of a module whose functions are these.
///
/// With `debug_directory`, the folder that source paths are relative to, it has line tables.
pub fn object(module: &Module, functions: &[Encoded], debug_directory: Option<&str>) -> Vec<u8> {
    let mut writer = Writer {
        object: Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little),
        module,
        sections: Sections::new(module),
        section_ids: FxHashMap::default(),
        places: SecondaryMap::new(),
        symbol_ids: SecondaryMap::new(),
    };
    if let Some(file) = module.files.first() {
        writer.object.add_file_symbol(file.replace('\0', "").into_bytes());
    }
    let starts: Vec<Place> =
        functions.iter().map(|function| writer.place_function(function)).collect();
    writer.place_data();
    writer.place_labels_and_aliases(functions);
    writer.name_definitions();
    for (function, &start) in functions.iter().zip(&starts) {
        writer.name_parts(function, start);
        writer.link_function(function, start);
    }
    writer.link_data();
    let personality = module.personality.and_then(|pointer| writer.local_place(pointer));
    let tables: Vec<_> = functions.iter().map(|it| writer.add_exception_table(it)).collect();
    dwarf::add_frames(&mut writer, functions, &starts, personality, &tables);
    if let Some(directory) = debug_directory {
        dwarf::add_debug_info(&mut writer, module, functions, &starts, directory);
    }
    if let Some(note) = sections::property_note(module) {
        writer.append(PROPERTY_NOTE, &note, note.len() as u64, 8);
    }
    // GNU ld ignores its own extensions in an object that does not announce them.
    let is_extension =
        |it: &SymbolData| it.retain || matches!(it.definition, Definition::Resolved(_));
    let has_table = writer.section_ids.contains_key(tdcc_runtime::SECTION);
    if has_table || module.symbols.values().any(is_extension) {
        let (os_abi, e_flags) = (elf::ELFOSABI_GNU, Default::default());
        writer.object.flags = FileFlags::Elf { os_abi, abi_version: 0, e_flags };
    }
    writer.object.add_section(Vec::new(), STACK_NOTE.into(), SectionKind::Other);
    writer.object.write().expect("every section and symbol has an ELF form")
}

impl Writer<'_> {
    fn section(&mut self, name: &str) -> SectionId {
        if let Some(&id) = self.section_ids.get(name) {
            return id;
        }
        let attributes = self.sections.attributes(name);
        let kind = match attributes.kind {
            elf::SHT_NOBITS => SectionKind::UninitializedData,
            _ => SectionKind::Data,
        };
        let id = self.object.add_section(Vec::new(), name.into(), kind);
        self.object.section_mut(id).flags =
            SectionFlags::Elf { sh_type: attributes.kind, sh_flags: attributes.flags };
        self.section_ids.insert(name.to_owned(), id);
        id
    }

    /// Adds `size` bytes to a section: these, then zeros.
    fn append(&mut self, name: &str, bytes: &[u8], size: u64, align: u32) -> Place {
        let id = self.section(name);
        let section = self.object.section_mut(id);
        let align = u64::from(align.max(1));
        if section.is_bss() {
            return Place { section: id, offset: section.append_bss(size, align) };
        }
        let offset = section.append_data(bytes, align);
        if size > bytes.len() as u64 {
            section.append_data(&vec![0; size as usize - bytes.len()], 1);
        }
        Place { section: id, offset }
    }

    fn append_chunk(&mut self, section: &str, chunk: &Chunk) -> Place {
        self.append(section, &chunk.bytes, chunk.bytes.len() as u64, chunk.align)
    }

    fn place_function(&mut self, function: &Encoded) -> Place {
        let name = sections::section_of(&self.module.symbols[function.symbol]);
        let id = self.section(name);
        let padding_start = self.object.section(id).data().len();
        let start = self.append_chunk(name, &function.code);
        self.object.section_mut(id).data_mut()[padding_start..start.offset as usize]
            .fill(BREAKPOINT);
        self.places[function.symbol] = Some((start, function.code.bytes.len() as u64));
        start
    }

    fn place_data(&mut self) {
        for (symbol, about) in &self.module.symbols {
            if let Definition::Data(data) = &about.definition
                && about.linkage != Linkage::InlineOnly
                && !sections::is_common(about)
            {
                let start =
                    self.append(sections::section_of(about), &data.bytes, data.size, data.align);
                self.places[symbol] = Some((start, data.size));
            }
        }
    }

    fn place_labels_and_aliases(&mut self, functions: &[Encoded]) {
        let with_labels = functions.iter().filter(|function| !function.goto_labels.is_empty());
        let labels: FxHashMap<_, _> = with_labels.map(|it| (it.symbol, &it.goto_labels)).collect();
        for (symbol, about) in &self.module.symbols {
            match about.definition {
                Definition::Label { function, index } => {
                    let offset = labels.get(&function).and_then(|all| all.get(index as usize));
                    // A table may outlive its function, which then never jumps to these labels.
                    let start = match self.places[function] {
                        Some((start, _)) => start,
                        None => Place { section: self.section(TEXT), offset: 0 },
                    };
                    self.places[symbol] = Some((start.plus(offset.copied().unwrap_or(0)), 0));
                }
                Definition::Alias(_) | Definition::Resolved(_) => {
                    self.places[symbol] = self.places[owner_of_place(self.module, symbol)];
                }
                _ => {}
            }
        }
    }

    /// Puts definitions in the symbol table. Other symbols enter it when something needs them.
    fn name_definitions(&mut self) {
        for (symbol, about) in &self.module.symbols {
            let unnamed = about.linkage == Linkage::Local && about.name.starts_with(".L");
            let common = sections::is_common(about) && about.definition != Definition::External;
            if (self.places[symbol].is_some() && !unnamed) || common {
                self.symbol_id(symbol);
            }
        }
    }

    fn name_parts(&mut self, function: &Encoded, start: Place) {
        for (name, range) in &function.parts {
            self.object.add_symbol(write::Symbol {
                name: name.replace('\0', "").into_bytes(),
                value: start.plus(range.start).offset,
                size: range.len() as u64,
                kind: object::SymbolKind::Text,
                scope: SymbolScope::Compilation,
                weak: false,
                section: SymbolSection::Section(start.section),
                flags: SymbolFlags::None,
            });
        }
    }

    fn symbol_id(&mut self, symbol: Symbol) -> SymbolId {
        if let Some(id) = self.symbol_ids[symbol] {
            return id;
        }
        let about = &self.module.symbols[symbol];
        let (section, value, size) = match (self.places[symbol], &about.definition) {
            (Some((place, size)), _) => (SymbolSection::Section(place.section), place.offset, size),
            (None, Definition::Data(data)) if sections::is_common(about) => {
                (SymbolSection::Common, data.align.into(), data.size)
            }
            _ => (SymbolSection::Undefined, 0, 0),
        };
        let defined = section != SymbolSection::Undefined;
        let (binding, scope) = match about.linkage {
            Linkage::Local if defined => (elf::STB_LOCAL, SymbolScope::Compilation),
            Linkage::Weak => (elf::STB_WEAK, SymbolScope::Dynamic),
            _ => (elf::STB_GLOBAL, SymbolScope::Dynamic),
        };
        let kind = match about.kind {
            SymbolKind::ThreadLocal => elf::STT_TLS,
            _ if !defined || matches!(about.definition, Definition::Label { .. }) => {
                elf::STT_NOTYPE
            }
            _ if is_resolved(self.module, symbol) => elf::STT_GNU_IFUNC,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Data => elf::STT_OBJECT,
        };
        let visibility = match about.visibility {
            Visibility::Default => elf::STV_DEFAULT,
            Visibility::Hidden => elf::STV_HIDDEN,
            Visibility::Protected => elf::STV_PROTECTED,
        };
        let id = self.object.add_symbol(write::Symbol {
            name: about.name.replace('\0', "").into_bytes(),
            value,
            size,
            // The flags say it all, and this kind spares the crate a table of names.
            kind: object::SymbolKind::Label,
            scope,
            weak: about.linkage == Linkage::Weak,
            section,
            flags: SymbolFlags::Elf { st_info: binding | kind, st_other: visibility.into() },
        });
        self.symbol_ids[symbol] = Some(id);
        id
    }

    /// Where a symbol is, if no other unit can define it.
    fn local_place(&self, symbol: Symbol) -> Option<Place> {
        let about = &self.module.symbols[symbol];
        let local = about.linkage == Linkage::Local && !is_resolved(self.module, symbol);
        self.places[symbol].filter(|_| local).map(|(place, _)| place)
    }

    fn relocate(&mut self, at: Place, r_type: elf::RelocationType, symbol: SymbolId, addend: i64) {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = Relocation { offset: at.offset, symbol, addend, flags };
        self.object.add_relocation(at.section, relocation).expect("it is an ELF relocation");
    }

    fn fill(&mut self, at: Place, bytes: &[u8]) {
        let section = self.object.section_mut(at.section).data_mut();
        section[at.offset as usize..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Points a field at a place in this object, leaving the linker only what it alone knows.
    pub fn point_at(&mut self, at: Place, r_type: elf::RelocationType, to: Place, addend: i64) {
        let addend = addend.wrapping_add(to.offset as i64);
        if r_type == elf::R_X86_64_PC32 && at.section == to.section {
            let distance = addend.wrapping_sub(at.offset as i64) as i32;
            self.fill(at, &distance.to_le_bytes());
        } else {
            let section = self.object.section_symbol(to.section);
            self.relocate(at, r_type, section, addend);
        }
    }

    pub fn point_at_symbol(
        &mut self,
        at: Place,
        r_type: elf::RelocationType,
        to: Symbol,
        addend: i64,
    ) {
        match (self.local_place(to), r_type) {
            (Some(place), elf::R_X86_64_64) => self.point_at(at, r_type, place, addend),
            (Some(place), elf::R_X86_64_PC32 | elf::R_X86_64_PLT32) => {
                self.point_at(at, elf::R_X86_64_PC32, place, addend)
            }
            _ => {
                let symbol = self.symbol_id(to);
                self.relocate(at, r_type, symbol, addend);
            }
        }
    }

    fn link_function(&mut self, function: &Encoded, code: Place) {
        let mut chunks = vec![(&function.code, code)];
        let mut tables = code;
        if !function.tables.bytes.is_empty() {
            let section = sections::tables_section(&self.module.symbols[function.symbol]);
            tables = self.append_chunk(&section, &function.tables);
            chunks.push((&function.tables, tables));
        }
        for (section, entry) in &function.entries {
            chunks.push((entry, self.append_chunk(section, entry)));
        }
        for (chunk, start) in chunks {
            for fixup in &chunk.fixups {
                let at = start.plus(fixup.offset);
                let to = match fixup.to {
                    Destination::Code(offset) => code.plus(offset),
                    Destination::Tables(offset) => tables.plus(offset),
                    Destination::Symbol(symbol) => {
                        self.point_at_symbol(
                            at,
                            relocation_type(fixup, &chunk.bytes),
                            symbol,
                            fixup.addend,
                        );
                        continue;
                    }
                };
                self.point_at(at, elf::R_X86_64_PC32, to, fixup.addend);
            }
        }
    }

    fn add_exception_table(&mut self, function: &Encoded) -> Option<Place> {
        if function.call_sites.is_empty() {
            return None;
        }
        let (mut bytes, mut addresses) = (Vec::new(), Vec::new());
        for field in exceptions::table(self.module, &function.call_sites) {
            match field {
                Field::Bytes(more) => bytes.extend(more),
                Field::Distance(from, to) => bytes.extend((to - from.unwrap_or(0)).to_le_bytes()),
                Field::Relative(symbol) => {
                    addresses.push((bytes.len() as u64, symbol));
                    bytes.extend([0; 4]);
                }
            }
        }
        let start = self.append(exceptions::SECTION, &bytes, bytes.len() as u64, 1);
        for (offset, symbol) in addresses {
            self.point_at_symbol(start.plus(offset), elf::R_X86_64_PC32, symbol, 0);
        }
        Some(start)
    }

    fn link_data(&mut self) {
        for (symbol, about) in &self.module.symbols {
            let (Definition::Data(data), Some((start, _))) =
                (&about.definition, self.places[symbol])
            else {
                continue;
            };
            for reloc in &data.relocs {
                let at = start.plus(reloc.offset);
                let r_type = match reloc.kind {
                    RelocKind::Absolute => elf::R_X86_64_64,
                    RelocKind::Relative => elf::R_X86_64_PC32,
                    RelocKind::Difference { origin, ty } => {
                        let offset = |label| self.places[label].map_or(0, |(it, _)| it.offset);
                        let distance = offset(reloc.symbol).wrapping_sub(offset(origin));
                        let bytes = distance.wrapping_add_signed(reloc.addend).to_le_bytes();
                        self.fill(at, &bytes[..ty.bytes() as usize]);
                        continue;
                    }
                };
                self.point_at_symbol(at, r_type, reloc.symbol, reloc.addend);
            }
        }
        for (section, function) in sections::hooks(self.module) {
            let entry = self.append(&section, &[], 8, 8);
            self.point_at_symbol(entry, elf::R_X86_64_64, function, 0);
        }
    }
}

fn relocation_type(fixup: &Fixup, code: &[u8]) -> elf::RelocationType {
    const LOAD: u8 = 0x8B;
    const CALL_OR_JUMP: u8 = 0xFF;
    match fixup.kind {
        ReferenceKind::Relative => elf::R_X86_64_PC32,
        ReferenceKind::Call => elf::R_X86_64_PLT32,
        // The X forms let the linker skip the table, which it can do only for some opcodes.
        ReferenceKind::Got => match code[fixup.offset as usize - 2..] {
            [LOAD, ..] if fixup.rex => elf::R_X86_64_REX_GOTPCRELX,
            [CALL_OR_JUMP, 0x15 | 0x25, ..] if !fixup.rex => elf::R_X86_64_GOTPCRELX,
            _ => elf::R_X86_64_GOTPCREL,
        },
        ReferenceKind::ThreadOffset => elf::R_X86_64_GOTTPOFF,
        ReferenceKind::ThreadDescriptor => elf::R_X86_64_GOTPC32_TLSDESC,
        ReferenceKind::ThreadCall => elf::R_X86_64_TLSDESC_CALL,
    }
}
