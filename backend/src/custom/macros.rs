//! GNU as macros, so that the assembler takes custom mnemonics and aliases as `-S` prints them.
//!
//! A macro reads its operands' text, so it also serves for lines that someone edits or adds.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use iced_x86::Instruction;
use tdcc_runtime::SECTION;
use tdcc_runtime::table::{self, Record, Site};

use super::description::{IMMEDIATE, Notation, Spelling, real_operands, register_name};
use super::{Extension, Origin};
use crate::output::{Syntax, quoted};

/// Sets `.Lvalue\n` from a decimal number, which is all that a macro can take a `$` off.
const READ_IMMEDIATE: &str = r#"	.macro tdcc_immediate n, text
	.set .Lvalue\n, 0
	.irpc digit, \text
	.ifc \digit, -
	.set .Lvalue\n, 256
	.else
	.ifnc \digit, $
	.set .Lvalue\n, .Lvalue\n * 10 + \digit
	.endif
	.endif
	.endr
	.if .Lvalue\n > 255
	.error "write the immediate in decimal, from 0 to 255"
	.endif
	.endm
"#;

/// The macros of one file.
pub struct Macros {
    syntax: Syntax,
    /// For each mnemonic, the operand sizes that it takes and the lines for them.
    cases: BTreeMap<String, Vec<(Vec<u8>, String)>>,
}

impl Macros {
    pub fn new(syntax: Syntax) -> Macros {
        Macros { syntax, cases: BTreeMap::new() }
    }

    /// Adds an instruction and its aliases. With `listed`, each use tells the runtime where it is.
    pub fn add_custom(&mut self, extension: &Extension, listed: bool) {
        let (encoding, description) = (&extension.encoding, &extension.description);
        for notation in &description.notations {
            let shown = &notation.spelling(self.syntax).1;
            let value = |index: usize| match resolve(notation, shown, index as u8) {
                Ok(position) => format!(".Lvalue{position}"),
                Err(number) => (number & 0xFF).to_string(),
            };
            let mut lines = String::new();
            for (position, &index) in shown.iter().enumerate() {
                if description.sizes[usize::from(index)] == IMMEDIATE {
                    _ = writeln!(lines, "\ttdcc_immediate {position}, \\op{position}");
                }
            }
            let tied = extension.instruction.tied().map(usize::from);
            let fields =
                || encoding.fields.iter().enumerate().filter(|(index, _)| Some(*index) != tied);
            _ = write!(lines, "\t.set .Lrex, {}", if encoding.wide { 8 } else { 0 });
            for (index, field) in fields().filter(|(_, field)| field.rex != 0) {
                _ = write!(lines, " + ({} / 8) * {}", value(index), field.rex);
            }
            let mut code = match encoding.prefix {
                0 => String::new(),
                prefix => format!("\t.byte {prefix:#04x}\n"),
            };
            code += "\t.if .Lrex\n\t.byte 0x40 + .Lrex\n\t.endif\n\t.byte ";
            let bytes = encoding.body().iter().enumerate().map(|(at, byte)| {
                let here = fields().filter(|(_, it)| it.mask != 0 && usize::from(it.byte) == at);
                here.fold(format!("{byte:#04x}"), |sum, (index, field)| {
                    format!("{sum} + ({} & {}) * {}", value(index), field.mask, 1 << field.shift)
                })
            });
            code += &(bytes.collect::<Vec<_>>().join(", ") + "\n");
            lines += "\n";
            lines += &if listed { with_record(&code, &description.name) } else { code };
            self.add_case(notation, &description.sizes, lines);
        }
    }

    /// Adds an alias of a real instruction, given one instruction that it fits.
    pub fn add_real(&mut self, notation: &Notation, example: &Instruction) {
        let mut formatter = self.syntax.formatter();
        let operands = real_operands(example, &mut *formatter).expect("the alias fits it");
        let shown = &notation.spelling(self.syntax).1;
        let mut line = String::from("\t");
        formatter.format_mnemonic(example, &mut line);
        for at in 0..formatter.operand_count(example) {
            line += if at == 0 { " " } else { ", " };
            let index = formatter.get_instruction_operand(example, at).ok().flatten();
            match index.map(|index| resolve(notation, shown, index as u8)) {
                Some(Ok(position)) => _ = write!(line, "\\op{position}"),
                _ => _ = formatter.format_operand(example, &mut line, at),
            }
        }
        let sizes: Vec<u8> = operands.iter().map(|operand| operand.size).collect();
        self.add_case(notation, &sizes, line + "\n");
    }

    fn add_case(&mut self, notation: &Notation, sizes: &[u8], lines: String) {
        let Spelling(mnemonic, shown) = notation.spelling(self.syntax);
        let sizes = shown.iter().map(|&index| sizes[usize::from(index)]).collect();
        self.cases.entry(mnemonic.to_ascii_lowercase()).or_default().push((sizes, lines));
    }

    /// The definitions.
    pub fn text(&self) -> String {
        if self.cases.is_empty() {
            return String::new();
        }
        let sizes = self.cases.values().flatten().flat_map(|(sizes, _)| sizes.iter().copied());
        let sizes: BTreeSet<u8> = sizes.collect();
        let mut text =
            String::from("# These macros teach GNU as the mnemonics that it does not know.\n");
        text += &self.read_operand(&sizes);
        if sizes.contains(&IMMEDIATE) {
            text += READ_IMMEDIATE;
        }
        for (mnemonic, cases) in &self.cases {
            let count = cases.iter().map(|(sizes, _)| sizes.len()).max().unwrap_or(0);
            let names: Vec<String> = (0..count).map(|position| format!("op{position}")).collect();
            _ = writeln!(text, "\t.macro {mnemonic} {}", names.join(", "));
            for position in 0..count {
                _ = writeln!(text, "\ttdcc_operand {position}, \\op{position}");
            }
            for (index, (sizes, lines)) in cases.iter().enumerate() {
                let tests = (0..count).map(|position| {
                    let size = sizes.get(position).map_or(-1, |&size| i32::from(size));
                    format!("(.Lsize{position} == {size})")
                });
                let test =
                    tests.reduce(|all, test| format!("{all} && {test}")).unwrap_or("1".into());
                _ = write!(
                    text,
                    "\t{} {test}\n{lines}",
                    if index == 0 { ".if" } else { ".elseif" }
                );
            }
            _ = writeln!(
                text,
                "\t.else\n\t.error \"{mnemonic} does not take these operands\"\n\t.endif\n\t.endm"
            );
        }
        text + "\n"
    }

    /// Sets `.Lsize\n` to a register's size, 0 for an immediate or -1 for nothing, and `.Lvalue\n`
    /// to a register's number.
    fn read_operand(&self, sizes: &BTreeSet<u8>) -> String {
        let mut text = String::from("\t.macro tdcc_operand n, text\n\t.set .Lsize\\n, 0\n");
        text += "\t.ifb \\text\n\t.set .Lsize\\n, -1\n\t.endif\n";
        for &size in sizes.iter().filter(|&&size| size != IMMEDIATE) {
            let names: Vec<String> =
                (0..16).map(|it| register_name(it, size, self.syntax)).collect();
            _ = write!(
                text,
                "\t.set .Lnumber, 0\n\t.irp name, {}\n\t.ifc \\text, \\name\n\t.set .Lsize\\n, {size}\n\
                 \t.set .Lvalue\\n, .Lnumber\n\t.endif\n\t.set .Lnumber, .Lnumber + 1\n\t.endr\n",
                names.join(", ")
            );
        }
        text + "\t.endm\n"
    }
}

/// The position at which an operand is written, or else the number that it always is.
fn resolve(notation: &Notation, shown: &[u8], index: u8) -> Result<usize, i64> {
    let index = notation.same.iter().find(|it| it.0 == index).map_or(index, |it| it.1);
    let fixed = || notation.fixed.iter().find(|it| it.0 == index).map_or(0, |it| it.1);
    shown.iter().position(|&it| it == index).ok_or_else(fixed)
}

/// `code`, and its record without a stub. That makes the site trap unless the compiler's own fits.
fn with_record(code: &str, instruction: &str) -> String {
    let origin = Origin { instruction: instruction.into(), ..Origin::default() };
    let text = serde_json::to_vec(&origin).expect("strings have a JSON form");
    let size = (Site::TEXT + text.len() + 1).next_multiple_of(table::ALIGN);
    let lines = [
        format!(".Lsite\\@:\n{code}.Lend\\@:"),
        format!(".pushsection {SECTION}, \"a\", @progbits"),
        format!(".balign {}\n.Lrecord\\@:", table::ALIGN),
        format!(".quad {:#x}", Record::header(Site::KIND, size)),
        ".long .Lsite\\@ - .".into(),
        format!(".org .Lrecord\\@ + {}", Site::EXPECTED),
        format!(".byte .Lend\\@ - .Lsite\\@\n{}", code.trim_end()),
        format!(".org .Lrecord\\@ + {}", Site::TEXT),
        format!(".ascii {}", quoted(&text)),
        format!(".org .Lrecord\\@ + {size}"),
        ".popsection\n".into(),
    ];
    lines.join("\n\t")
}
