//! Prints the code of an ELF file, with custom instructions and aliases by name.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use iced_x86::{Decoder, DecoderOptions, Formatter, Instruction, OpKind};
use object::read::archive::ArchiveFile;
use object::{
    Architecture, FileKind, Object, ObjectKind, ObjectSection, ObjectSymbol, ObjectSymbolTable,
    RelocationTarget, Section, SectionKind, SymbolKind,
};

use tdcc_runtime::{Base, Operand};

use super::{Catalog, Isa, encoding};
use crate::output::Syntax;

/// Wide enough for most instructions' bytes.
const BYTES_COLUMN: usize = 27;

/// The disassembly of an object, a program, a shared library or an archive.
///
/// What the file says about an instruction comes before what `isa` says.
pub fn disassemble(bytes: &[u8], isa: &Isa, syntax: Syntax) -> Result<String, String> {
    let Ok(FileKind::Archive) = FileKind::parse(bytes) else {
        return disassemble_elf(bytes, isa, syntax);
    };
    let damaged = |error| format!("the archive is damaged: {error}");
    let mut text = String::new();
    for member in ArchiveFile::parse(bytes).map_err(damaged)?.members() {
        let member = member.map_err(damaged)?;
        let name = member.name().escape_ascii();
        let code = disassemble_elf(member.data(bytes).map_err(damaged)?, isa, syntax);
        _ = writeln!(
            text,
            "# member {name}\n{}",
            code.map_err(|error| format!("{name}: {error}"))?
        );
    }
    Ok(text)
}

fn disassemble_elf(bytes: &[u8], isa: &Isa, syntax: Syntax) -> Result<String, String> {
    if !bytes.starts_with(&object::elf::ELFMAG) {
        return Err("it is no ELF object, program or archive; compile it first".into());
    }
    let damaged = |error| format!("the ELF file is damaged: {error}");
    let file = object::File::parse(bytes).map_err(damaged)?;
    if file.architecture() != Architecture::X86_64 {
        return Err(format!("its code is for {:?}, not for x86-64", file.architecture()));
    }
    let mut catalog = Catalog::default();
    catalog.add_file(bytes)?;
    catalog.add_isa(isa);

    let sections: Vec<Section> =
        file.sections().filter(|it| it.kind() == SectionKind::Text).collect();
    let mut printer =
        Printer { catalog, syntax, formatter: syntax.formatter(), text: String::new() };
    // In an object, every section starts at address zero and has its own names.
    let mut names = BTreeMap::<_, Names>::new();
    let group = |section| (file.kind() == ObjectKind::Relocatable).then_some(section);
    for symbol in file.dynamic_symbols().chain(file.symbols()) {
        if let (Some(section), Ok(name)) = (symbol.section_index(), symbol.name())
            && !name.is_empty()
            && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::Tls)
        {
            names.entry(group(section.0)).or_default().insert(symbol.address(), name.to_owned());
        }
    }
    name_imports(&file, &sections, names.entry(None).or_default());
    for section in &sections {
        let names = names.entry(group(section.index().0)).or_default();
        printer.line(format!("# section {}", section.name().unwrap_or("?")));
        let code = section.data().map_err(damaged)?;
        printer.section(code, section.address(), names, &relocations(&file, section));
        printer.line(String::new());
    }
    Ok(printer.text)
}

/// Names by address.
type Names = BTreeMap<u64, String>;

/// Names the slots that the loader fills, and the stubs that jump through them.
fn name_imports(file: &object::File, sections: &[Section], names: &mut Names) {
    let mut slots = BTreeMap::new();
    for (address, relocation) in file.dynamic_relocations().into_iter().flatten() {
        if let (RelocationTarget::Symbol(index), Some(table)) =
            (relocation.target(), file.dynamic_symbol_table())
            && let Ok(name) = table.symbol_by_index(index).and_then(|it| it.name())
        {
            slots.insert(address, name);
            names.entry(address).or_insert_with(|| format!("{name}@got"));
        }
    }
    for section in sections.iter().filter(|it| it.name().is_ok_and(|name| name.starts_with(".plt")))
    {
        let code = section.data().unwrap_or_default();
        for jump in Decoder::with_ip(64, code, section.address(), DecoderOptions::NONE) {
            if let Some(name) = slots.get(&jump.ip_rel_memory_address()) {
                names.insert(jump.ip(), format!("{name}@plt"));
            }
        }
    }
}

/// What the linker will put at each address of a section: a name and an addend.
fn relocations(file: &object::File, section: &Section) -> BTreeMap<u64, (String, i64)> {
    let named = section.relocations().filter_map(|(offset, relocation)| {
        let RelocationTarget::Symbol(index) = relocation.target() else { return None };
        let symbol = file.symbol_by_index(index).ok()?;
        let name = match symbol.kind() {
            SymbolKind::Section => file.section_by_index(symbol.section_index()?).ok()?.name(),
            _ => symbol.name(),
        };
        Some((offset, (name.ok()?.to_owned(), relocation.addend())))
    });
    named.collect()
}

fn with_offset(name: &str, offset: i64) -> String {
    if offset == 0 { name.to_owned() } else { format!("{name}{offset:+}") }
}

/// The name of what the instruction at `bytes` refers to. Its `target` counts from `origin`.
fn place(
    bytes: Range<u64>,
    target: Option<u64>,
    origin: u64,
    names: &Names,
    relocations: &BTreeMap<u64, (String, i64)>,
) -> Option<String> {
    let relocation = relocations.range(bytes.start..).next().filter(|it| *it.0 < bytes.end);
    if let Some((&at, (name, addend))) = relocation {
        let to_origin = if target.is_some() { origin.wrapping_sub(at) as i64 } else { 0 };
        return Some(with_offset(name, addend.wrapping_add(to_origin)));
    }
    let target = target?;
    Some(match names.range(..=target).next_back() {
        Some((at, name)) => format!("{target:x} <{}>", with_offset(name, (target - at) as i64)),
        None => format!("{target:x}"),
    })
}

struct Printer {
    catalog: Catalog,
    syntax: Syntax,
    formatter: Box<dyn Formatter>,
    text: String,
}

impl Printer {
    /// Names come from the file, and must not reach the terminal as control codes.
    fn line(&mut self, line: String) {
        self.text.extend(line.chars().map(|c| if c.is_control() { '?' } else { c }));
        self.text.push('\n');
    }

    fn section(
        &mut self,
        code: &[u8],
        start: u64,
        names: &Names,
        relocations: &BTreeMap<u64, (String, i64)>,
    ) {
        let mut offset = 0;
        while offset < code.len() {
            let address = start.wrapping_add(offset as u64);
            if let Some(name) = names.get(&address) {
                self.line(String::new());
                self.line(format!("{name}:"));
            }
            // Decoding starts afresh at each symbol, in case data or padding came before it.
            let next = names.range(address..).map(|it| it.0 - address).find(|&gap| gap != 0);
            let rest = &code[offset..];
            let rest = &rest[..rest.len().min(next.unwrap_or(u64::MAX) as usize)];
            let real = Decoder::with_ip(64, rest, address, DecoderOptions::NONE).decode();
            let custom = encoding::traps(&real).then(|| self.catalog.decode(rest, self.syntax));
            let (text, length) = match custom.flatten() {
                Some((text, operands, length)) => {
                    let end = address.wrapping_add(length as u64);
                    let target = operands.iter().find_map(|operand| match operand {
                        Operand::Address(it) if it.base == Base::InstructionPointer => {
                            Some(end.wrapping_add_signed(it.displacement.into()))
                        }
                        _ => None,
                    });
                    // In an object the field is zero, so the target is where it counts from.
                    match place(address..end, target, target.unwrap_or(end), names, relocations) {
                        Some(place) => (format!("{text}  # {place}"), length),
                        None => (text, length),
                    }
                }
                _ if real.is_invalid() => (format!(".byte {:#04x}", rest[0]), 1),
                _ => (self.real(&real, names, relocations), real.len()),
            };
            let bytes = encoding::hex(rest[..length].iter().copied()).to_lowercase();
            self.line(format!("{address:8x}:  {bytes:BYTES_COLUMN$} {text}"));
            offset += length;
        }
    }

    fn real(
        &mut self,
        instruction: &Instruction,
        names: &Names,
        relocations: &BTreeMap<u64, (String, i64)>,
    ) -> String {
        let (start, end) = (instruction.ip(), instruction.next_ip());
        let is_branch = instruction.op0_kind() == OpKind::NearBranch64;
        let target = match is_branch {
            true => Some(instruction.near_branch64()),
            false => {
                instruction.is_ip_rel_memory_operand().then(|| instruction.ip_rel_memory_address())
            }
        };
        let place = place(start..end, target, end, names, relocations);

        let mut text = String::new();
        match place {
            Some(place) if is_branch => {
                self.formatter.format_mnemonic(instruction, &mut text);
                format!("{text:7} {place}")
            }
            Some(place) => {
                self.formatter.format(instruction, &mut text);
                format!("{text}  # {place}")
            }
            None => self
                .catalog
                .alias(instruction, &mut *self.formatter, self.syntax)
                .unwrap_or_else(|| {
                    self.formatter.format(instruction, &mut text);
                    text
                }),
        }
    }
}
