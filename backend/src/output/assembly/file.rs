//! The whole file: its data, and the directives around its functions.

use std::fmt::Write;
use std::sync::atomic::Ordering;

use rustc_hash::FxHashSet;
use tdcc_ir::{Data, Definition, Linkage, RelocKind, Symbol};

use super::{Printed, Printer, position_name, signed};
use crate::output::dwarf::{self, Code};
use crate::output::names;
use crate::output::sections::{self, PROPERTY_NOTE, STACK_NOTE, TEXT};
use crate::output::syntax::Syntax;

impl Printer<'_> {
    fn variable(&self, symbol: Symbol, data: &Data, text: &mut String) {
        let name = self.declared(symbol);
        self.declare(symbol, true, text);
        if sections::is_common(&self.module.symbols[symbol]) {
            return line!(text, "\t.comm {name}, {}, {}", data.size, data.align);
        }
        if data.align > 1 {
            line!(text, "\t.balign {}", data.align);
        }
        if !name.starts_with(".L") {
            line!(text, "\t.size {name}, {}", data.size);
        }
        line!(text, "{name}:");
        let mut printed = 0;
        for reloc in &data.relocs {
            print_range(data, printed, reloc.offset, text);
            let (target, addend) = (self.operand(reloc.symbol), signed(reloc.addend));
            printed = reloc.offset + reloc.kind.bytes();
            match reloc.kind {
                RelocKind::Absolute => line!(text, "\t.quad {target}{addend}"),
                RelocKind::Relative => line!(text, "\t.long {target}{addend}-."),
                RelocKind::Difference { origin, ty } => {
                    let directive = if ty.bytes() == 8 { ".quad" } else { ".long" };
                    line!(text, "\t{directive} {target}{addend}-{}", self.operand(origin))
                }
            }
        }
        print_range(data, printed, data.size, text);
    }

    /// Everything that is not a function.
    fn data(&self, functions: &FxHashSet<Symbol>) -> String {
        let mut text = String::new();
        let mut current = "";
        for (symbol, about) in &self.module.symbols {
            match about.definition {
                Definition::Data(ref data) if about.linkage != Linkage::InlineOnly => {
                    text.push('\n');
                    let section = sections::section_of(about);
                    if std::mem::replace(&mut current, section) != section {
                        self.switch_to(section, &mut text);
                    }
                    self.variable(symbol, data, &mut text);
                }
                Definition::Alias(other) | Definition::Resolved(other) => {
                    self.declare(symbol, true, &mut text);
                    line!(text, "\t.set {}, {}", self.declared(symbol), self.operand(other));
                }
                Definition::Label { function, .. } if !functions.contains(&function) => {
                    line!(text, "\t.set {}, {TEXT}", self.declared(symbol))
                }
                _ => {}
            }
        }
        for (section, function) in sections::hooks(self.module) {
            self.switch_to(&section, &mut text);
            line!(text, "\t.balign 8\n\t.quad {}", self.operand(function));
        }
        text
    }

    /// The whole file, given all its functions in order.
    pub fn file(&self, functions: &[Printed]) -> String {
        let data = self.data(&functions.iter().map(|function| function.symbol).collect());
        let mut text = String::new();
        let debug = self.debug_directory.filter(|_| self.describes_variables()).map_or(
            String::new(),
            |directory| {
                let code = functions.iter().map(|it| Code {
                    symbol: it.symbol,
                    slot_offsets: &it.slot_offsets,
                    lines: &it.lines,
                    end: it.lines.len() as u32 + 1,
                });
                let name = |symbol| self.operand(symbol).to_owned();
                dwarf::print_debug_info(
                    self.module,
                    &code.collect::<Vec<_>>(),
                    directory,
                    position_name,
                    name,
                )
            },
        );
        let mut files =
            self.module.files.iter().map(|file| names::string(file.as_bytes())).peekable();
        if let Some(unit) = files.peek() {
            line!(text, "\t.file {unit}");
            if let Some(directory) = self.debug_directory {
                // LLVM's assembler leaves file 1 undefined if file 0 has the same name.
                let (name, quote) =
                    (&self.module.files[0], |it: &str| names::string(it.as_bytes()));
                let folder = if directory.starts_with('/') { directory } else { "." };
                let (root, first) = match name.rsplit_once('/').filter(|_| name.starts_with('/')) {
                    Some((parent, base)) => {
                        (quote(name), format!("{} {}", quote(parent), quote(base)))
                    }
                    None => (quote(&format!("{folder}/{name}")), quote(name)),
                };
                line!(text, "\t.file 0 {} {root}\n\t.file 1 {first}", quote(directory));
                (2..)
                    .zip(files.skip(1))
                    .for_each(|(number, file)| line!(text, "\t.file {number} {file}"));
            }
        }
        for (symbol, operand) in
            self.operands.iter().filter(|(_, it)| it.used.load(Ordering::Relaxed))
        {
            let about = &self.module.symbols[symbol];
            if about.definition == Definition::External || about.linkage == Linkage::InlineOnly {
                self.declare(symbol, false, &mut text);
            }
            if let Some(stand_in) = &operand.stand_in {
                line!(text, "\t.set {stand_in}, {}", self.declared(symbol));
            }
        }
        if self.syntax == Syntax::Intel {
            text += Syntax::Intel.directive();
        }
        for asm in &self.module.assembly {
            self.users_text(&asm.text, asm.line, &mut text);
        }
        text.extend(functions.iter().map(|function| &*function.text));
        text += &data;
        text += &debug;
        if let Some(note) = sections::property_note(self.module) {
            line!(text, "\n\t.section {}\n\t.balign 8", self.section(PROPERTY_NOTE));
            print_bytes(&note, &mut text);
        }
        line!(text, "\n\t.section {STACK_NOTE}, \"\", @progbits");
        text
    }
}

/// The part of a variable between two offsets.
fn print_range(data: &Data, start: u64, end: u64, text: &mut String) {
    let clamp = |offset: u64| offset.min(data.bytes.len() as u64) as usize;
    let bytes = &data.bytes[clamp(start)..clamp(end)];
    let bytes = &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let mut zeros = end - start - bytes.len() as u64;
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if data.constant && zeros > 0 && !bytes.is_empty() && bytes.iter().all(is_text) {
        line!(text, "\t.asciz {}", names::string(bytes));
        zeros -= 1;
    } else {
        print_bytes(bytes, text);
    }
    if zeros > 0 {
        line!(text, "\t.zero {zeros}");
    }
}

pub(in crate::output) fn print_bytes(bytes: &[u8], text: &mut String) {
    for row in bytes.chunks(16) {
        text.push_str("\t.byte ");
        for (index, byte) in row.iter().enumerate() {
            let _ = write!(text, "{}{byte}", if index == 0 { "" } else { ", " });
        }
        text.push('\n');
    }
}
