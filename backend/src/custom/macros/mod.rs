//! GNU as macros, so that the assembler takes custom mnemonics and aliases as `-S` prints them.
//!
//! A macro reads its operands' text, so it also serves for lines that someone edits or adds. It
//! leaves the class of operand `n` in `.Lclass\n` and its number in `.Lvalue\n`, takes the first
//! case whose classes fit, and computes that one's bytes. The assembler has no string functions,
//! so the helpers in the `.s` files compare whole names and read numbers a character at a time.

pub mod arithmetic;
mod bytes;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use iced_x86::Instruction;
use tdcc_tables::CustomKind;

use super::description::{FIRST_PARAMETER, Notation, RealAlias, Spelling};
use super::operand::{Class, REGISTER_COUNT};
use super::{Extension, Origin};
use crate::output::{Syntax, quoted};

/// In `.Lclass\n`: no operand, and one that is no register.
const ABSENT: i32 = -1;
const OTHER: i32 = 0;

/// The macros of one file.
pub struct Macros {
    syntax: Syntax,
    cases: BTreeMap<String, Vec<Case>>,
    /// Whether some case has to read an address by itself.
    reads_addresses: bool,
    /// Whether some case adds a record to the table.
    lists_sites: bool,
}

/// One way to write a mnemonic: its operands in the order of the text, and what it then does.
struct Case {
    classes: Vec<Class>,
    lines: String,
}

/// Where a macro finds the value of an operand of the instruction.
enum Source {
    /// At this position of the text.
    Written(usize),
    Fixed(i64),
    /// In `.Lcomputed\n`.
    Computed(usize),
}

impl Source {
    fn of(notation: &Notation, syntax: Syntax, index: u8) -> Source {
        let index = notation.same.iter().find(|it| it.0 == index).map_or(index, |it| it.1);
        let position = |list: &[u8]| list.iter().position(|&it| it == index);
        let computed = notation.computed.as_ref().and_then(|it| position(&it.operands));
        let fixed = notation.fixed.iter().find(|it| it.0 == index).map_or(0, |it| it.1);
        (position(&notation.spelling(syntax).1).map(Source::Written))
            .or(computed.map(Source::Computed))
            .unwrap_or(Source::Fixed(fixed))
    }

    fn expression(&self) -> String {
        match self {
            Source::Written(position) => format!(".Lvalue{position}"),
            Source::Fixed(number) => format!("({number})"),
            Source::Computed(index) => format!(".Lcomputed{index}"),
        }
    }
}

impl Macros {
    pub fn new(syntax: Syntax) -> Macros {
        Macros { syntax, cases: BTreeMap::new(), reads_addresses: false, lists_sites: false }
    }

    /// Adds an instruction and its aliases. With `listed`, each use tells the runtime where it is.
    pub fn add_custom(&mut self, extension: &Extension, listed: bool) {
        let (description, syntax) = (&extension.description, self.syntax);
        for notation in &description.notations {
            let Spelling(mnemonic, _) = notation.spelling(syntax);
            let mut lines = self.compute(notation);
            let source = |index: usize| Source::of(notation, syntax, index as u8);
            for (index, operand) in extension.custom.operands.iter().enumerate() {
                let CustomKind::Immediate { min, max } = operand.kind else { continue };
                match source(index) {
                    Source::Written(at) => _ = writeln!(lines, "\ttdcc_number {at}, \"\\op{at}\""),
                    Source::Computed(_) => {}
                    Source::Fixed(_) => continue,
                }
                // The same bits may be written with either sign.
                let (value, wrap) = (source(index).expression(), 1i64 << operand.ty.bits());
                let outside = [0, wrap, -wrap]
                    .map(|by| format!("(({value} < {}) || ({value} > {}))", min + by, max + by));
                _ = writeln!(
                    lines,
                    "\t.if ({value} < {}) || ({value} >= {wrap}) || ({})\n\
                     \t.error \"{mnemonic} takes an immediate from {min} to {max} here\"\n\t.endif",
                    -wrap / 2,
                    outside.join(" && ")
                );
            }
            let code = bytes::Code::new(extension, syntax, source);
            self.reads_addresses |= code.reads_address;
            self.lists_sites |= listed;
            lines += &if listed { code.with_record(&description.name) } else { code.alone() };
            self.add_case(notation, &description.classes, lines);
        }
    }

    /// Adds an alias of the real instruction that this template is of.
    pub fn add_real(&mut self, template: &Instruction, alias: &RealAlias) {
        let (Some(classes), syntax) = (&alias.classes, self.syntax) else { return };
        let mut formatter = syntax.formatter();
        let mut line = self.compute(&alias.notation) + "\t";
        formatter.format_mnemonic(template, &mut line);
        for at in 0..formatter.operand_count(template) {
            line += if at == 0 { " " } else { ", " };
            let Ok(Some(index)) = formatter.get_instruction_operand(template, at) else {
                _ = formatter.format_operand(template, &mut line, at);
                continue;
            };
            let (class, notation) = (classes[index as usize], &alias.notation);
            let is_fixed = notation.fixed.iter().any(|it| u32::from(it.0) == index);
            match Source::of(notation, syntax, index as u8) {
                Source::Written(position) => _ = write!(line, "\\op{position}"),
                // The record has no operand for this, as with the `cl` of a shift.
                Source::Fixed(_) if !is_fixed => {
                    _ = formatter.format_operand(template, &mut line, at)
                }
                Source::Fixed(number) if class.is_register() => {
                    line += &class.register_name(number as u8, syntax)
                }
                other if syntax == Syntax::Att => _ = write!(line, "${}", other.expression()),
                other => line += &other.expression(),
            }
        }
        self.add_case(&alias.notation, classes, line + "\n");
    }

    /// The lines that read an alias's parameters, and compute the operands that follow from them.
    fn compute(&self, notation: &Notation) -> String {
        let Some(formula) = &notation.computed else { return String::new() };
        let Spelling(mnemonic, shown) = notation.spelling(self.syntax);
        let (mut lines, mut parameters) = (String::new(), Vec::new());
        for (index, (min, max)) in (FIRST_PARAMETER..).zip(&formula.ranges) {
            let at =
                shown.iter().position(|&it| it == index).expect("an alias writes each parameter");
            _ = writeln!(
                lines,
                "\ttdcc_number {at}, \"\\op{at}\"\n\t.if (.Lvalue{at} < {min}) || (.Lvalue{at} > {max})\n\
                 \t.error \"{mnemonic} takes an immediate from {min} to {max} here\"\n\t.endif"
            );
            parameters.push(format!(".Lvalue{at}"));
        }
        let computed = formula.function().and_then(|it| arithmetic::lines(it, &parameters).ok());
        let (steps, results) =
            computed.expect("an alias that the assembler cannot compute was refused");
        lines += &steps;
        for (index, result) in results.iter().enumerate() {
            _ = writeln!(lines, "\t.set .Lcomputed{index}, {result}");
        }
        lines
    }

    fn add_case(&mut self, notation: &Notation, classes: &[Class], lines: String) {
        let Spelling(mnemonic, shown) = notation.spelling(self.syntax);
        let parameter = Class::Immediate { bytes: 8, signed: true };
        let class = |&index: &u8| classes.get(usize::from(index)).copied().unwrap_or(parameter);
        let case = Case { classes: shown.iter().map(class).collect(), lines };
        self.cases.entry(mnemonic.to_ascii_lowercase()).or_default().push(case);
    }

    /// The definitions.
    pub fn text(&self) -> String {
        if self.cases.is_empty() {
            return String::new();
        }
        let classes = self.cases.values().flatten().flat_map(|case| case.classes.iter().copied());
        let classes: BTreeSet<Class> = classes.collect();
        let mut text =
            String::from("# These macros teach GNU as the mnemonics that it does not know.\n");
        text += &self.classify(&classes);
        if self.reads_addresses || classes.iter().any(|it| matches!(it, Class::Immediate { .. })) {
            text += include_str!("number.s");
        }
        if self.reads_addresses {
            text += &bytes::address_reader();
        }
        if self.lists_sites {
            text += &origin_macro(&Origin::default());
        }
        for (mnemonic, cases) in &self.cases {
            self.define(mnemonic, cases, &mut text);
        }
        text + "\n"
    }

    fn define(&self, mnemonic: &str, cases: &[Case], text: &mut String) {
        let count = cases.iter().map(|case| case.classes.len()).max().unwrap_or(0);
        let with_address = cases.iter().find_map(|case| {
            Some((case.classes.len(), case.classes.iter().position(|&it| it == Class::Memory)?))
        });
        let mut name = mnemonic.to_owned();
        if let Some((count_there, position)) = with_address {
            name = format!("tdcc_joined_{mnemonic}");
            self.join_address(mnemonic, &name, count_there, position, count, text);
        }
        _ = writeln!(text, "\t.macro {name} {}", parameters(count));
        for position in 0..count {
            _ = writeln!(text, "\ttdcc_classify {position}, \"\\op{position}\"");
        }
        for (index, Case { classes, lines }) in cases.iter().enumerate() {
            let tests = (0..count).map(|position| {
                let class =
                    classes.get(position).map_or(ABSENT, |&class| match class.is_register() {
                        true => u8::from(class).into(),
                        false => OTHER,
                    });
                format!("(.Lclass{position} == {class})")
            });
            _ = write!(
                text,
                "\t{} {}\n{lines}",
                if index == 0 { ".if" } else { ".elseif" },
                all(tests)
            );
        }
        _ = writeln!(
            text,
            "\t.else\n\t.error \"{mnemonic} does not take these operands\"\n\t.endif\n\t.endm"
        );
    }

    /// The assembler splits an address at its commas, and after `dword` and `ptr`. This defines a
    /// macro that passes it to `inner` in one piece. A case with an address has `count` operands,
    /// and no case has more than `most`.
    fn join_address(
        &self,
        mnemonic: &str,
        inner: &str,
        count: usize,
        position: usize,
        most: usize,
        text: &mut String,
    ) {
        const MOST_SPLITS: usize = 2;
        _ = writeln!(text, "\t.macro {mnemonic} {}", parameters(most + MOST_SPLITS));
        for splits in (0..=MOST_SPLITS).rev() {
            let mut pieces: Vec<String> =
                (0..most + splits).map(|at| format!("\\op{at}")).collect();
            let address: Vec<String> = pieces.drain(position..=position + splits).collect();
            let kept = if self.syntax == Syntax::Att { 0 } else { splits };
            pieces.insert(position, address[kept..].join(","));
            let call = format!("\t{inner} \"{}\"", pieces.join("\", \""));
            _ = match splits {
                0 => writeln!(text, "{call}"),
                _ => writeln!(text, "\t.ifnb \\op{}\n{call}\n\t.else", count + splits - 1),
            };
        }
        *text += &("\t.endif\n".repeat(MOST_SPLITS) + "\t.endm\n");
    }

    /// The macro that sets `.Lclass\n`, and for a register `.Lvalue\n`.
    fn classify(&self, classes: &BTreeSet<Class>) -> String {
        let mut text = String::from(include_str!("register.s"));
        _ = writeln!(
            text,
            "\t.macro tdcc_classify n, text\n\t.set .Lclass\\n, {OTHER}\n\
             \t.ifb \\text\n\t.set .Lclass\\n, {ABSENT}\n\t.endif"
        );
        for &class in classes.iter().filter(|class| class.is_register()) {
            let names = (0..REGISTER_COUNT).map(|number| class.register_name(number, self.syntax));
            let (class, names) = (u8::from(class), names.collect::<Vec<_>>().join(", "));
            _ = writeln!(text, "\ttdcc_register \\n, {class}, \"\\text\", {names}");
        }
        text + "\t.endm\n"
    }
}

/// The macro that gives the records of the uses after it their function and file.
pub fn origin_macro(origin: &Origin) -> String {
    let [function, file] =
        [&origin.function, &origin.file].map(|it| serde_json::Value::from(&**it));
    let fields = quoted(format!(r#","function":{function},"file":{file}}}"#).as_bytes());
    format!("\t.macro tdcc_origin\n\t.ascii {fields}\n\t.endm\n")
}

fn parameters(count: usize) -> String {
    (0..count).map(|position| format!("op{position}")).collect::<Vec<_>>().join(", ")
}

fn all(tests: impl Iterator<Item = String>) -> String {
    tests.reduce(|all, test| format!("{all} && {test}")).unwrap_or("1".into())
}
