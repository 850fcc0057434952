//! Prints a module as assembly for GNU as.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering};

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use iced_x86::{Formatter, Instruction};
use object::elf;
use rustc_hash::{FxHashMap, FxHashSet};

use super::exceptions::{self, Field, INDIRECT, RELATIVE};
use super::names::{self, OWN_PREFIX};
use super::sections::{self, READ_ONLY, Sections, TEXT};
use super::syntax::{Syntax, print_branch};
use super::{FUNCTION_ALIGN, TABLE_ALIGN, constant_align, is_resolved};
use crate::listing::{
    AsmText, FrameNote, Item, Label, Listing, Reference, ReferenceKind, Referent, SectionEntry,
};
use tdcc_ir::{Definition, Line, Linkage, Module, Slot, Symbol, SymbolKind, Visibility};

/// Adds a line to a `String`, which cannot fail.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {{
        let _ = writeln!($text, $($format)*);
    }};
}

mod file;

pub(super) use file::print_bytes;

/// Prints one module. Its functions may be printed in parallel.
pub struct Printer<'m> {
    /// Name the source line before every line of inline assembly, and not only before the first.
    pub(crate) marks_each_asm_line: bool,
    /// The mnemonics that are macros, in lower case.
    pub(crate) macro_names: FxHashSet<String>,
    module: &'m Module,
    syntax: Syntax,
    debug_directory: Option<&'m str>,
    sections: Sections<'m>,
    operands: PrimaryMap<Symbol, Operand>,
    /// The symbols that stand for each function's goto labels, with their indices.
    goto_symbols: FxHashMap<Symbol, Vec<(Symbol, u32)>>,
}

/// How a symbol appears in operands.
struct Operand {
    stand_in: Option<String>,
    used: AtomicBool,
}

/// A function's assembly, ready for [`Printer::file`].
pub struct Printed {
    symbol: Symbol,
    /// Its lines.
    pub text: String,
    /// If its variables are described: the source lines, by the numbers of their labels, and the slots.
    lines: Vec<(u32, Line)>,
    slot_offsets: SecondaryMap<Slot, Option<i32>>,
}

impl<'m> Printer<'m> {
    /// With `debug_directory`, the folder that source paths are relative to, the assembly names
    /// the source line of each instruction.
    pub fn new(module: &'m Module, syntax: Syntax, debug_directory: Option<&'m str>) -> Self {
        let mut operands = PrimaryMap::new();
        let mut goto_symbols = FxHashMap::<_, Vec<_>>::default();
        for (symbol, about) in &module.symbols {
            let stand_in = names::stand_in(symbol, &about.name, syntax);
            operands.push(Operand { stand_in, used: AtomicBool::new(false) });
            if let Definition::Label { function, index } = about.definition {
                goto_symbols.entry(function).or_default().push((symbol, index));
            }
        }
        Printer {
            marks_each_asm_line: false,
            macro_names: FxHashSet::default(),
            module,
            syntax,
            debug_directory,
            sections: Sections::new(module),
            operands,
            goto_symbols,
        }
    }

    fn operand(&self, symbol: Symbol) -> &str {
        let operand = &self.operands[symbol];
        operand.used.store(true, Ordering::Relaxed);
        operand.stand_in.as_ref().unwrap_or(&self.module.symbols[symbol].name)
    }

    fn declared(&self, symbol: Symbol) -> std::borrow::Cow<'m, str> {
        names::declared(&self.module.symbols[symbol].name)
    }

    fn referent(&self, function: Symbol, referent: Referent) -> String {
        match referent {
            Referent::Symbol(symbol) => self.operand(symbol).to_owned(),
            Referent::Label(label) => label_name(function, label),
        }
    }

    /// What follows `.section`.
    fn section(&self, name: &str) -> String {
        let attributes = self.sections.attributes(name);
        let letters = [
            (elf::SHF_WRITE, 'w'),
            (elf::SHF_EXECINSTR, 'x'),
            (elf::SHF_TLS, 'T'),
            (elf::SHF_GNU_RETAIN, 'R'),
        ];
        let letters = letters.iter().filter(|(flag, _)| attributes.flags.contains(*flag));
        let letters: String = letters.map(|(_, letter)| letter).collect();
        let kind = match attributes.kind {
            elf::SHT_NOBITS => "nobits",
            elf::SHT_NOTE => "note",
            elf::SHT_INIT_ARRAY => "init_array",
            elf::SHT_FINI_ARRAY => "fini_array",
            elf::SHT_PREINIT_ARRAY => "preinit_array",
            _ => "progbits",
        };
        format!("{}, \"a{letters}\", @{kind}", names::string(name.as_bytes()))
    }

    fn switch_to(&self, section: &str, text: &mut String) {
        match section {
            TEXT | ".data" | ".bss" => line!(text, "\t{section}"),
            READ_ONLY => line!(text, "\t.section {section}"),
            _ => line!(text, "\t.section {}", self.section(section)),
        }
    }

    /// The directives that say who sees a symbol, and what it is.
    fn declare(&self, symbol: Symbol, defined: bool, text: &mut String) {
        let (about, name) = (&self.module.symbols[symbol], self.declared(symbol));
        match about.linkage {
            Linkage::Weak => line!(text, "\t.weak {name}"),
            Linkage::Global | Linkage::Common if defined => line!(text, "\t.globl {name}"),
            _ => {}
        }
        match about.visibility {
            Visibility::Default => {}
            Visibility::Hidden => line!(text, "\t.hidden {name}"),
            Visibility::Protected => line!(text, "\t.protected {name}"),
        }
        if defined && !name.starts_with(".L") {
            let kind = match about.kind {
                _ if is_resolved(self.module, symbol) => "gnu_indirect_function",
                SymbolKind::Function => "function",
                _ => "object",
            };
            line!(text, "\t.type {name}, @{kind}");
        }
    }

    /// Prints a function.
    pub fn function(&self, listing: &Listing) -> Printed {
        let symbol = listing.symbol;
        let mut text = String::with_capacity(32 * listing.items.len());
        text.push('\n');
        self.switch_to(sections::section_of(&self.module.symbols[symbol]), &mut text);
        self.declare(symbol, true, &mut text);
        let align = FUNCTION_ALIGN.max(listing.align);
        line!(text, "\t.balign {align}\n{}:\n\t.cfi_startproc", self.declared(symbol));
        self.exception_table(listing, &mut text);
        let mut lines = Vec::new();
        self.mark_position(symbol, 0, &mut text);
        self.code(listing, &mut text, &mut lines, |_| {});
        self.mark_position(symbol, lines.len() + 1, &mut text);
        line!(
            text,
            "\t.cfi_endproc\n\t.size {}, .-{}",
            self.declared(symbol),
            self.operand(symbol)
        );

        for (name, start, end) in &listing.parts {
            let [start, end] = [start, end].map(|&label| label_name(symbol, label));
            let name = names::declared(name);
            line!(text, "\t.set {name}, {start}\n\t.type {name}, @function");
            line!(text, "\t.size {name}, {end}-{start}");
        }
        for &(goto, index) in self.goto_symbols.get(&symbol).into_iter().flatten() {
            let label = listing.goto_labels.get(index as usize);
            let place = label.map_or(Referent::Symbol(symbol), |&label| Referent::Label(label));
            line!(text, "\t.set {}, {}", self.declared(goto), self.referent(symbol, place));
        }
        if !listing.constants.is_empty() || !listing.jump_tables.is_empty() {
            self.switch_to(&sections::tables_section(&self.module.symbols[symbol]), &mut text);
        }
        for (label, bytes) in &listing.constants {
            line!(text, "\t.balign {}\n{}:", constant_align(bytes), label_name(symbol, *label));
            print_bytes(bytes, &mut text);
        }
        for (label, targets) in &listing.jump_tables {
            let table = label_name(symbol, *label);
            line!(text, "\t.balign {TABLE_ALIGN}\n{table}:");
            for &target in targets {
                line!(text, "\t.long {}-{table}", label_name(symbol, target));
            }
        }
        let slot_offsets =
            if lines.is_empty() { SecondaryMap::new() } else { listing.slot_offsets.clone() };
        Printed { symbol, text, lines, slot_offsets }
    }

    /// Whether there is more for a debugger than the assembler makes of `.loc`.
    fn describes_variables(&self) -> bool {
        self.debug_directory.is_some() && !self.module.debug.types.is_empty()
    }

    fn mark_position(&self, function: Symbol, position: usize, text: &mut String) {
        if self.describes_variables() {
            line!(text, "{}:", position_name(function, position as i64));
        }
    }

    /// The text of each item of a listing, without the white space around it.
    pub fn items(&self, listing: &Listing) -> Vec<String> {
        let mut items = Vec::new();
        self.code(listing, &mut String::new(), &mut Vec::new(), |text| {
            items.push(std::mem::take(text).trim().into())
        });
        items
    }

    fn code(
        &self,
        listing: &Listing,
        text: &mut String,
        lines: &mut Vec<(u32, Line)>,
        mut after_each: impl FnMut(&mut String),
    ) {
        let mut formatter = self.syntax.formatter();
        let formatter = &mut *formatter;
        let used = used_labels(listing);
        for item in &listing.items {
            match *item {
                Item::Real(ref instruction, reference) => {
                    text.push('\t');
                    let start = text.len();
                    match reference {
                        Some(to) => self.symbolic(formatter, instruction, listing.symbol, to, text),
                        None => formatter.format(instruction, text),
                    }
                    // After a prefix, which here changes nothing, the assembler looks for no macro.
                    if text[start..]
                        .split(' ')
                        .next()
                        .is_some_and(|it| self.macro_names.contains(it))
                    {
                        text.insert_str(start, "{disp8} ");
                    }
                    text.push('\n');
                }
                Item::Jump(code, target) => {
                    let jump = Instruction::with_branch(code, 0).expect("it is a jump");
                    text.push('\t');
                    print_branch(&jump, &label_name(listing.symbol, target), text);
                    text.push('\n');
                }
                Item::Label(label) if used[label.index()] => {
                    line!(text, "{}:", label_name(listing.symbol, label))
                }
                Item::Line(line) if self.debug_directory.is_some() && line.number != 0 => {
                    if self.describes_variables() {
                        lines.push((lines.len() as u32 + 1, line));
                        self.mark_position(listing.symbol, lines.len(), text);
                    }
                    line!(text, "\t.loc {} {}", usize::from(line.file) + 1, { line.number })
                }
                Item::Label(_) | Item::Line(_) | Item::Marker(_) => {}
                Item::Align(align) => line!(text, "\t.balign {align}"),
                Item::Frame(FrameNote::Cfa(base, offset)) => {
                    line!(text, "\t.cfi_def_cfa {}, {offset}", formatter.format_register(base))
                }
                Item::Frame(FrameNote::Saved(saved, offset)) => {
                    line!(text, "\t.cfi_offset {}, {offset}", formatter.format_register(saved))
                }
                Item::Frame(FrameNote::Remember) => line!(text, "\t.cfi_remember_state"),
                Item::Frame(FrameNote::Restore) => line!(text, "\t.cfi_restore_state"),
                Item::Asm(ref asm) => self.inline_asm(asm, text),
                Item::Raw(ref raw) => line!(text, "\t{}", raw.text),
                Item::SectionEntry(ref entry) => self.entry(listing.symbol, entry, text),
                Item::Custom(ref site) => line!(text, "\t{}", site.code.text),
            }
            after_each(text);
        }
    }

    /// An instruction that names an address.
    fn symbolic(
        &self,
        formatter: &mut dyn Formatter,
        instruction: &Instruction,
        function: Symbol,
        Reference { to, addend, kind }: Reference,
        text: &mut String,
    ) {
        let local = match to {
            Referent::Symbol(symbol) => self.module.symbols[symbol].linkage == Linkage::Local,
            Referent::Label(_) => true,
        };
        let suffix = match kind {
            ReferenceKind::Relative => "",
            ReferenceKind::Call if local => "",
            ReferenceKind::Call => "@PLT",
            ReferenceKind::Got => "@GOTPCREL",
            ReferenceKind::ThreadOffset => "@gottpoff",
            ReferenceKind::ThreadDescriptor => "@tlsdesc",
            ReferenceKind::ThreadCall => "@tlscall",
        };
        let address = self.referent(function, to) + suffix + &signed(addend.into());
        match (kind, self.syntax) {
            (ReferenceKind::Call, _) => print_branch(instruction, &address, text),
            (ReferenceKind::ThreadCall, Syntax::Att) => {
                print_branch(instruction, &format!("*{address}(%rax)"), text)
            }
            (ReferenceKind::ThreadCall, Syntax::Intel) => {
                print_branch(instruction, &format!("[rax+{address}]"), text)
            }
            _ => self.syntax.print_relative(formatter, *instruction, &address, text),
        }
    }

    fn entry(&self, function: Symbol, entry: &SectionEntry, text: &mut String) {
        line!(text, "\t.pushsection {}\n\t.balign {}", self.section(entry.section), entry.align);
        let mut printed = 0;
        for &(offset, address) in &entry.addresses {
            print_bytes(&entry.bytes[printed..offset], text);
            line!(text, "\t.long {}-.", self.referent(function, address));
            printed = offset + 4;
        }
        // An entry ends in a description, which is best read as text.
        let rest = &entry.bytes[printed..];
        let end = rest.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let start = rest[..end].iter().rposition(u8::is_ascii_control).map_or(0, |last| last + 1);
        print_bytes(&rest[..start], text);
        line!(text, "\t.ascii {}", names::string(&rest[start..]));
        line!(text, "\t.popsection");
    }

    fn exception_table(&self, listing: &Listing, text: &mut String) {
        let Some(personality) = self.module.personality.filter(|_| !listing.call_sites.is_empty())
        else {
            return;
        };
        let name = |label| label_name(listing.symbol, label);
        let [start, table] = [0, 1].map(|extra| name(Label::new(listing.label_count + extra)));
        line!(text, "{start}:\n\t.cfi_personality {INDIRECT}, {}", self.operand(personality));
        line!(text, "\t.cfi_lsda {RELATIVE}, {table}");
        line!(text, "\t.pushsection {}\n{table}:", self.section(exceptions::SECTION));
        for field in exceptions::table(self.module, &listing.call_sites) {
            match field {
                Field::Bytes(bytes) => print_bytes(&bytes, text),
                Field::Distance(from, to) => {
                    line!(text, "\t.long {}-{}", name(to), from.map_or(start.clone(), name))
                }
                Field::Relative(symbol) => line!(text, "\t.long {}-.", self.operand(symbol)),
            }
        }
        line!(text, "\t.popsection");
    }

    fn inline_asm(&self, asm: &AsmText, text: &mut String) {
        let mut filled = asm.text.clone();
        for &(offset, symbol) in asm.symbols.iter().rev() {
            filled.insert_str(offset, self.operand(symbol));
        }
        let syntax = if asm.is_intel { Syntax::Intel } else { Syntax::Att };
        text.extend((syntax != self.syntax).then(|| syntax.directive()));
        self.users_text(&filled, asm.line, text);
        text.extend((syntax != self.syntax).then(|| self.syntax.directive()));
    }

    /// Assembly from the source, between marks that make the assembler's messages point there.
    fn users_text(&self, assembly: &str, line: Line, text: &mut String) {
        let file = self.module.files.get(usize::from(line.file)).filter(|_| line.number != 0);
        let mark =
            file.map(|file| format!("# {} {}", { line.number }, names::string(file.as_bytes())));
        line!(text, "#APP");
        for (index, row) in assembly.lines().enumerate() {
            match &mark {
                Some(mark) if index == 0 => line!(text, "{mark} 1"),
                Some(mark) if self.marks_each_asm_line => line!(text, "{mark}"),
                _ => {}
            }
            line!(text, "\t{}", row.trim_start());
        }
        text.extend(mark.filter(|_| !assembly.is_empty()).map(|_| "# 0 \"\" 2\n"));
        line!(text, "#NO_APP");
    }
}

fn position_name(function: Symbol, position: i64) -> String {
    format!("{OWN_PREFIX}{}_at{position}", function.index())
}

fn label_name(function: Symbol, label: Label) -> String {
    format!("{OWN_PREFIX}{}_{}", function.index(), label.index())
}

/// Which labels something names. The others would only be clutter.
fn used_labels(listing: &Listing) -> Vec<bool> {
    let mut used = vec![false; listing.label_count];
    let mut note = |referent| {
        if let Referent::Label(label) = referent {
            used[label.index()] = true;
        }
    };
    for item in &listing.items {
        match item {
            Item::Jump(_, label) => note(Referent::Label(*label)),
            Item::Real(_, Some(reference)) => note(reference.to),
            Item::SectionEntry(entry) => entry.addresses.iter().for_each(|&(_, to)| note(to)),
            _ => {}
        }
    }
    for site in &listing.call_sites {
        let labels = [site.code.start, site.code.end].into_iter().chain(site.landing_pad);
        labels.for_each(|label| note(Referent::Label(label)));
    }
    for &(_, start, end) in &listing.parts {
        [start, end].map(Referent::Label).into_iter().for_each(&mut note);
    }
    let in_tables = listing.jump_tables.iter().flat_map(|(_, targets)| targets);
    in_tables.chain(&listing.goto_labels).for_each(|&label| note(Referent::Label(label)));
    used
}

/// An addend as it follows a name.
fn signed(addend: i64) -> String {
    if addend == 0 { String::new() } else { format!("{addend:+}") }
}
