//! What unwinders and debuggers read: `.eh_frame`, line tables, and an entry for each function.

use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EhFrame,
    EndianVec, FrameDescriptionEntry, FrameTable, LineProgram, LineString, Range, RangeList,
    RelocateWriter, Relocation, RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, LittleEndian, X86_64};
use iced_x86::Register;
use object::write::SectionId;
use object::{SectionKind, elf};
use rustc_hash::FxHashMap;

use super::elf::{Place, Writer};
use super::encode::Encoded;
use super::exceptions::{INDIRECT, RELATIVE};
use crate::listing::FrameNote;
use tdcc_ir::{Linkage, Module};

/// A section as gimli writes it. A relocation's symbol is an index into the functions.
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
            let to = match relocation.target {
                RelocationTarget::Symbol(function) => starts[function],
                RelocationTarget::Section(other) => Place { section: others[&other], offset: 0 },
            };
            let r_type = match relocation {
                Relocation { eh_pe: Some(_), .. } => elf::R_X86_64_PC32,
                Relocation { size: 4, .. } => elf::R_X86_64_32,
                _ => elf::R_X86_64_64,
            };
            let at = Place { section, offset: relocation.offset as u64 };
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

/// A name as DWARF can hold it: not empty, and without a zero byte.
fn text(name: &str) -> Vec<u8> {
    let name = name.replace('\0', "");
    if name.is_empty() { ".".into() } else { name.into() }
}

/// Adds the `.debug_` sections.
pub(super) fn add_lines(
    writer: &mut Writer,
    module: &Module,
    functions: &[Encoded],
    starts: &[Place],
    directory: &str,
) {
    let Some(unit_name) = module.files.first() else { return };
    let encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };
    let string = |name| LineString::String(text(name));
    let mut program = LineProgram::new(
        encoding,
        LineEncoding::default(),
        string(directory),
        None,
        string(unit_name),
        None,
    );
    let here = program.default_directory();
    let files: Vec<_> =
        module.files.iter().map(|name| program.add_file(string(name), here, None)).collect();

    let mut dwarf = DwarfUnit::new(encoding);
    let root = dwarf.unit.root();
    let mut ranges = Vec::new();
    for (index, function) in functions.iter().enumerate().filter(|(_, it)| !it.code().is_empty()) {
        let length = function.code().len() as u64;
        ranges.push(Range::StartLength { begin: start_of(index), length });
        let mut lines = function.lines.iter().filter(|(_, line)| line.number != 0).peekable();

        let symbol = &module.symbols[function.symbol];
        let entry = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(text(&symbol.name)));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(symbol.linkage != Linkage::Local));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(start_of(index)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(length));
        let Some((_, first)) = lines.peek() else { continue };
        entry.set(
            gimli::DW_AT_decl_file,
            AttributeValue::FileIndex(Some(files[usize::from(first.file)])),
        );
        entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(first.number.into()));

        program.begin_sequence(Some(start_of(index)));
        for &(offset, line) in lines {
            let row = program.row();
            row.address_offset = offset.into();
            row.file = files[usize::from(line.file)];
            row.line = line.number.into();
            program.generate_row();
        }
        program.end_sequence(length);
    }
    dwarf.unit.line_program = program;

    let ranges = dwarf.unit.ranges.add(RangeList(ranges));
    let unit = dwarf.unit.get_mut(root);
    let producer = concat!("tdcc ", env!("CARGO_PKG_VERSION"));
    unit.set(gimli::DW_AT_producer, AttributeValue::String(producer.into()));
    unit.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C11));
    unit.set(gimli::DW_AT_name, AttributeValue::String(text(unit_name)));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(text(directory)));
    unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(Address::Constant(0)));
    unit.set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));

    let mut buffers = Sections::new(Buffer::new());
    dwarf.write(&mut buffers).expect("the unit is well formed");
    let mut sections = FxHashMap::default();
    let mut written = Vec::new();
    let Ok(()) = buffers.for_each(|id, buffer| {
        if !buffer.bytes.slice().is_empty() {
            let section =
                writer.object.add_section(Vec::new(), id.name().into(), SectionKind::Debug);
            writer.object.append_section_data(section, buffer.bytes.slice(), 1);
            sections.insert(id, section);
            written.push((section, buffer));
        }
        Ok::<(), std::convert::Infallible>(())
    });
    for (section, buffer) in written {
        buffer.link(writer, section, starts, &sections);
    }
}
