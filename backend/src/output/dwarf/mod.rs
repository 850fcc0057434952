//! What unwinders and debuggers read: `.eh_frame`, and the `.debug_` sections.

mod types;
mod unit;

use cranelift_entity::EntityRef;
use gimli::write::{
    Address, CallFrameInstruction, CommonInformationEntry, EhFrame, EndianVec,
    FrameDescriptionEntry, FrameTable, RelocateWriter, Relocation, RelocationTarget,
};
use gimli::{Encoding, Format, LittleEndian, X86_64};
use iced_x86::Register;
use object::write::SectionId;
use object::{SectionKind, elf};
use rustc_hash::FxHashMap;

pub(super) use self::unit::Code;
use super::assembly::print_bytes;
use super::elf::{Place, Writer};
use super::encode::Encoded;
use super::exceptions::{INDIRECT, RELATIVE};
use super::names::OWN_PREFIX;
use crate::listing::FrameNote;
use tdcc_ir::{Module, Symbol, SymbolKind};

/// A section as gimli writes it. A relocation's symbol is an index into the functions, or,
/// after those, into the module's symbols.
#[derive(Clone)]
struct Buffer {
    bytes: EndianVec<LittleEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Buffer {
    type Writer = EndianVec<LittleEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

impl Buffer {
    fn new() -> Buffer {
        Buffer { bytes: EndianVec::new(LittleEndian), relocations: Vec::new() }
    }

    fn link(
        &self,
        writer: &mut Writer,
        section: SectionId,
        starts: &[Place],
        others: &FxHashMap<gimli::SectionId, SectionId>,
    ) {
        for relocation in &self.relocations {
            let at = Place { section, offset: relocation.offset as u64 };
            let to = match relocation.target {
                RelocationTarget::Symbol(index) if index >= starts.len() => {
                    let symbol = Symbol::new(index - starts.len());
                    let is_thread_local =
                        writer.module.symbols[symbol].kind == SymbolKind::ThreadLocal;
                    let r_type =
                        if is_thread_local { elf::R_X86_64_DTPOFF64 } else { elf::R_X86_64_64 };
                    writer.point_at_symbol(at, r_type, symbol, relocation.addend);
                    continue;
                }
                RelocationTarget::Symbol(function) => starts[function],
                RelocationTarget::Section(other) => Place { section: others[&other], offset: 0 },
            };
            let r_type = match relocation {
                Relocation { eh_pe: Some(_), .. } => elf::R_X86_64_PC32,
                Relocation { size: 4, .. } => elf::R_X86_64_32,
                _ => elf::R_X86_64_64,
            };
            writer.point_at(at, r_type, to, relocation.addend);
        }
    }
}

fn start_of(function: usize) -> Address {
    Address::Symbol { symbol: function, addend: 0 }
}

fn dwarf_register(register: Register) -> gimli::Register {
    let name = format!("{register:?}").to_lowercase();
    X86_64::name_to_register(&name).expect("frames hold only full registers")
}

/// Adds `.eh_frame`, given the variable that points at the personality routine, and each function's
/// exception table.
pub(super) fn add_frames(
    writer: &mut Writer,
    functions: &[Encoded],
    starts: &[Place],
    personality: Option<Place>,
    exception_tables: &[Option<Place>],
) {
    if functions.is_empty() {
        return;
    }
    let encoding = Encoding { format: Format::Dwarf32, version: 1, address_size: 8 };
    let mut at_entry = CommonInformationEntry::new(encoding, 1, -8, X86_64::RA);
    at_entry.fde_address_encoding = gimli::DwEhPe(RELATIVE);
    at_entry.add_instruction(CallFrameInstruction::Cfa(X86_64::RSP, 8));
    at_entry.add_instruction(CallFrameInstruction::Offset(X86_64::RA, -8));
    let mut table = FrameTable::default();
    let plain = table.add_cie(at_entry.clone());
    let mut targets = starts.to_vec();
    let mut address_of = |place| {
        targets.push(place);
        start_of(targets.len() - 1)
    };
    at_entry.personality = personality.map(|it| (gimli::DwEhPe(INDIRECT), address_of(it)));
    at_entry.lsda_encoding = Some(gimli::DwEhPe(RELATIVE));
    let with_table = table.add_cie(at_entry);

    let mut numbers = FxHashMap::default();
    let mut number =
        |register| *numbers.entry(register).or_insert_with(|| dwarf_register(register));
    for (index, function) in functions.iter().enumerate() {
        let mut entry = FrameDescriptionEntry::new(start_of(index), function.code().len() as u32);
        for &(offset, note) in &function.frame {
            let step = match note {
                FrameNote::Cfa(base, offset) => CallFrameInstruction::Cfa(number(base), offset),
                FrameNote::Saved(saved, offset) => {
                    CallFrameInstruction::Offset(number(saved), offset)
                }
                FrameNote::Remember => CallFrameInstruction::RememberState,
                FrameNote::Restore => CallFrameInstruction::RestoreState,
            };
            entry.add_instruction(offset, step);
        }
        entry.lsda = exception_tables[index].map(&mut address_of);
        table.add_fde(if entry.lsda.is_some() { with_table } else { plain }, entry);
    }

    let mut buffer = EhFrame(Buffer::new());
    table.write_eh_frame(&mut buffer).expect("registers are saved at multiples of 8");
    let section =
        writer.object.add_section(Vec::new(), ".eh_frame".into(), SectionKind::ReadOnlyData);
    writer.object.append_section_data(section, buffer.bytes.slice(), 8);
    buffer.link(writer, section, &targets, &FxHashMap::default());
}

/// Adds the `.debug_` sections.
pub(super) fn add_debug_info(
    writer: &mut Writer,
    module: &Module,
    functions: &[Encoded],
    starts: &[Place],
    directory: &str,
) {
    let code = functions.iter().map(|it| Code {
        symbol: it.symbol,
        slot_offsets: &it.slot_offsets,
        lines: &it.lines,
        end: it.code().len() as u32,
    });
    let buffers = unit::describe(module, &code.collect::<Vec<_>>(), directory);
    let mut sections = FxHashMap::default();
    for (id, buffer) in &buffers {
        let section = writer.object.add_section(Vec::new(), id.name().into(), SectionKind::Debug);
        writer.object.append_section_data(section, buffer.bytes.slice(), 1);
        sections.insert(*id, section);
    }
    for (id, buffer) in &buffers {
        buffer.link(writer, sections[id], starts, &sections);
    }
}

/// The same as assembly, but for the line table, which the assembler makes from `.loc`. A position
/// in `code` is the number of a label, which `label` names.
pub(super) fn print_debug_info(
    module: &Module,
    code: &[Code],
    directory: &str,
    label: impl Fn(Symbol, i64) -> String,
    name: impl Fn(Symbol) -> String,
) -> String {
    let mut text = String::new();
    let start = |section: gimli::SectionId| format!("{OWN_PREFIX}{}", section.name());
    for (id, mut buffer) in unit::describe(module, code, directory) {
        text += &format!("\n\t.section {}, \"\", @progbits\n{}:\n", id.name(), start(id));
        if id == gimli::SectionId::DebugLine {
            continue;
        }
        buffer.relocations.sort_by_key(|it| it.offset);
        let mut printed = 0;
        for Relocation { offset, size, target, addend, .. } in buffer.relocations {
            print_bytes(&buffer.bytes.slice()[printed..offset], &mut text);
            let value = match target {
                RelocationTarget::Section(other) => format!("{}+{addend}", start(other)),
                RelocationTarget::Symbol(index) => {
                    match index.checked_sub(code.len()).map(Symbol::new) {
                        None => label(code[index].symbol, addend),
                        Some(it) if module.symbols[it].kind == SymbolKind::ThreadLocal => {
                            name(it) + "@dtpoff"
                        }
                        Some(it) => name(it),
                    }
                }
            };
            text += &format!("\t{} {value}\n", if size == 4 { ".long" } else { ".quad" });
            printed = offset + usize::from(size);
        }
        print_bytes(&buffer.bytes.slice()[printed..], &mut text);
    }
    text
}
