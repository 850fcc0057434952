//! Fills the operands of inline assembly in, as gcc spells them.

use std::fmt::Write;

use cranelift_entity::EntityRef;
use iced_x86::Register;
use regalloc2::{PReg, RegClass};
use tdcc_ir::{AsmDialect, Symbol, TemplatePart, template_parts};

use super::ListingBuilder;
use super::instruction::MemoryOperand;
use crate::error::Error;
use crate::listing::{AsmText, Item, Referent, sized_register};
use crate::physical::Inst;
use crate::select::HIGH_HALF;
use crate::selected::AsmOperand;

/// Each size of an operand, with its letter in AT&T mnemonics and its word in Intel operands.
const SIZES: [(u32, &str, &str); 8] = [
    (1, "b", "BYTE"),
    (2, "w", "WORD"),
    (4, "l", "DWORD"),
    (8, "q", "QWORD"),
    (10, "t", "TBYTE"),
    (16, "", "XMMWORD"),
    (32, "", "YMMWORD"),
    (64, "", "ZMMWORD"),
];

impl ListingBuilder<'_> {
    pub(super) fn inline_asm(&mut self, inst: &Inst) -> Result<(), Error> {
        let asm = &self.function.asms[inst.immediate as usize];
        if !asm.source.has_text() {
            return Ok(());
        }
        let fail = |cause: String| Error { line: inst.line, ..self.function.error(cause) };
        let is_intel =
            asm.source.dialect.map_or(self.options.asm_is_intel, |it| it == AsmDialect::Intel);
        let mut out = AsmText { is_intel, line: inst.line, ..AsmText::default() };
        // Inside `{att|intel}`, the number of the part.
        let mut variant = None;
        let is_shown = |variant: Option<u32>| variant.is_none_or(|it| it == u32::from(is_intel));
        for part in template_parts(&asm.source.template).map_err(fail)? {
            match part {
                TemplatePart::Text(text) => {
                    for character in text.chars() {
                        match (character, variant) {
                            ('{', _) => variant = Some(0),
                            ('|', Some(number)) => variant = Some(number + 1),
                            ('}', Some(_)) => variant = None,
                            _ => out.text.extend(is_shown(variant).then_some(character)),
                        }
                    }
                }
                _ if !is_shown(variant) => {}
                TemplatePart::Escape('=') => {
                    _ = write!(
                        out.text,
                        "{}{:08}",
                        self.function.symbol.index() + 1,
                        self.items.len()
                    )
                }
                // These two stand for text only with AVX, or for assemblers that need a `;`.
                TemplatePart::Escape('v' | ';') => {}
                TemplatePart::Escape(character) => out.text.push(character),
                TemplatePart::Operand(modifier, name) => {
                    let operand = name.parse().ok().and_then(|at: usize| asm.operands.get(at));
                    let operand =
                        operand.ok_or_else(|| fail(format!("the asm has no operand {name}")))?;
                    let places = &self.code.asm_registers[inst.immediate as usize];
                    self.asm_operand(*operand, modifier, places, &mut out).ok_or_else(|| {
                        let letter = modifier.unwrap_or_default();
                        fail(format!("the modifier `{letter}` does not fit its operand in the asm"))
                    })?;
                }
            }
        }
        self.items.push(Item::Asm(Box::new(out)));
        Ok(())
    }

    /// None if the modifier does not fit.
    fn asm_operand(
        &self,
        operand: AsmOperand,
        modifier: Option<char>,
        places: &[PReg],
        out: &mut AsmText,
    ) -> Option<()> {
        let own_bytes = match operand {
            AsmOperand::Register { bytes, .. }
            | AsmOperand::Reserved { bytes, .. }
            | AsmOperand::Number { bytes, .. }
            | AsmOperand::Memory { bytes, .. } => bytes,
            AsmOperand::Symbol(..) => 8,
        };
        let bytes = match modifier {
            None | Some('z' | 'c' | 'P' | 'p' | 'X' | 'n' | 'V' | 'H' | 'd') => own_bytes,
            Some('b' | 'h') => 1,
            Some('w') => 2,
            Some('k') => 4,
            Some('q' | 'a' | 'A') => 8,
            Some('x') => 16,
            Some('t') => 32,
            Some('g') => 64,
            Some(_) => return None,
        };
        let size = SIZES.iter().find(|size| size.0 == bytes);
        let is_bare = matches!(modifier, Some('c' | 'P' | 'p' | 'X' | 'n' | 'a'));
        if modifier == Some('A') && !out.is_intel {
            out.text.push('*');
        }
        match operand {
            _ if modifier == Some('z') => out.text += if out.is_intel { "" } else { size?.1 },
            AsmOperand::Register { at, .. } => register(places[at], bytes, modifier, out)?,
            AsmOperand::Reserved { register: own, .. } => register(own, bytes, modifier, out)?,
            AsmOperand::Number { value, .. } => {
                let value = if modifier == Some('n') { value.wrapping_neg() } else { value };
                _ = write!(out.text, "{}{value}", if is_bare || out.is_intel { "" } else { "$" });
            }
            AsmOperand::Symbol(symbol, offset) if modifier == Some('a') => {
                relative(symbol, offset, out)
            }
            AsmOperand::Symbol(symbol, offset) => {
                out.text += [["$", "OFFSET "][usize::from(out.is_intel)], ""][usize::from(is_bare)];
                name(symbol, offset, out);
            }
            AsmOperand::Memory { mut address, at, .. } => {
                address.displacement += if modifier == Some('H') { HIGH_HALF } else { 0 };
                if let Some((.., word)) = size.filter(|_| out.is_intel && !is_bare) {
                    _ = write!(out.text, "{word} PTR ");
                }
                memory(
                    self.memory(address, address.registers(&mut places[at..].iter().copied())),
                    out,
                );
            }
        }
        Some(())
    }
}

fn register(own: PReg, bytes: u32, modifier: Option<char>, out: &mut AsmText) -> Option<()> {
    let number = own.hw_enc() as u32;
    let register = match (own.class(), modifier, bytes) {
        (_, Some('c' | 'n' | 'H'), _) | (RegClass::Int, _, 9..) => return None,
        (RegClass::Int, Some('h'), _) => (number < 4).then(|| Register::AH + number)?,
        (RegClass::Int, ..) => sized_register(own, 8 * bytes),
        (_, _, 32) => Register::YMM0 + number,
        (_, _, 64) => Register::ZMM0 + number,
        _ => Register::XMM0 + number,
    };
    match modifier {
        Some('a') => memory(MemoryOperand::at(register, 0), out),
        _ => out.text += &register_name(register, out.is_intel || modifier == Some('V')),
    }
    Some(())
}

fn register_name(register: Register, is_bare: bool) -> String {
    let mut name = format!("{}{register:?}", if is_bare { "" } else { "%" }).to_lowercase();
    // iced-x86 calls the low byte of `r8` `r8l`.
    if (Register::R8L..=Register::R15L).contains(&register) {
        name.replace_range(name.len() - 1.., "b");
    }
    name
}

fn name(symbol: Symbol, offset: i32, out: &mut AsmText) {
    out.symbols.push((out.text.len(), symbol));
    if offset != 0 {
        _ = write!(out.text, "{offset:+}");
    }
}

fn relative(symbol: Symbol, offset: i32, out: &mut AsmText) {
    name(symbol, offset, out);
    out.text += if out.is_intel { "[rip]" } else { "(%rip)" };
}

fn memory(operand: MemoryOperand, out: &mut AsmText) {
    let MemoryOperand { base, index, scale, displacement, reference, .. } = operand;
    if let Some(reference) = reference
        && let Referent::Symbol(symbol) = reference.to
    {
        return relative(symbol, reference.addend, out);
    }
    let [base, index] = [base, index].map(|it| {
        if it == Register::None { String::new() } else { register_name(it, out.is_intel) }
    });
    _ = match (out.is_intel, scale, displacement) {
        (true, 0, _) => write!(out.text, "[{base}{displacement:+}]"),
        (true, ..) => write!(out.text, "[{base}+{index}*{scale}{displacement:+}]"),
        (false, 0, _) if base.is_empty() => write!(out.text, "{displacement}"),
        (false, 0, 0) => write!(out.text, "({base})"),
        (false, 0, _) => write!(out.text, "{displacement}({base})"),
        (false, ..) => write!(out.text, "{displacement}({base},{index},{scale})"),
    };
}
