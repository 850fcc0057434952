//! One instruction as text that GNU as reads.

use iced_x86::{
    Formatter, GasFormatter, Instruction, MasmFormatter, MemorySizeOptions, NumberBase,
};

/// The column of an instruction's first operand.
const OPERAND_COLUMN: u32 = 8;

/// A dialect of assembly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    /// `movl %ecx, %eax`
    #[default]
    Att,
    /// `mov eax, ecx`
    Intel,
}

impl Syntax {
    /// A formatter whose text GNU as takes.
    pub fn formatter(self) -> Box<dyn Formatter> {
        // iced's "Intel" formatter spells out implied x87 operands, which GNU as refuses.
        let mut formatter: Box<dyn Formatter> = match self {
            Syntax::Att => Box::new(GasFormatter::new()),
            Syntax::Intel => Box::new(MasmFormatter::new()),
        };
        let options = formatter.options_mut();
        options.set_first_operand_char_index(OPERAND_COLUMN);
        options.set_space_after_operand_separator(true);
        options.set_number_base(NumberBase::Decimal);
        options.set_signed_immediate_operands(true);
        options.set_rip_relative_addresses(true);
        options.set_show_branch_size(false);
        options.set_gas_show_mnemonic_size_suffix(true);
        if self == Syntax::Intel {
            options.set_memory_size_options(MemorySizeOptions::Always);
        }
        formatter
    }

    /// The line that makes the assembler read this syntax.
    pub(super) fn directive(self) -> &'static str {
        match self {
            Syntax::Att => "\t.att_syntax\n",
            Syntax::Intel => "\t.intel_syntax noprefix\n",
        }
    }

    /// Prints an instruction whose memory operand is `address`, relative to `rip`.
    pub(super) fn print_relative(
        self,
        formatter: &mut dyn Formatter,
        mut instruction: Instruction,
        address: &str,
        text: &mut String,
    ) {
        let start = text.len();
        instruction.set_memory_displacement64(instruction.next_ip());
        formatter.format(&instruction, text);
        let base = formatter.format_register(instruction.memory_base()).trim_start_matches('%');
        let rip = start + text[start..].find(base).expect("the operand is relative to rip");
        match self {
            Syntax::Att => text.insert_str(rip - "(%".len(), address),
            Syntax::Intel => text.insert_str(rip + "rip".len(), &format!("+{address}")),
        }
    }
}

/// Prints an instruction whose only operand is the text `target`.
pub(super) fn print_branch(instruction: &Instruction, target: &str, text: &mut String) {
    let mnemonic = format!("{:?}", instruction.mnemonic()).to_lowercase();
    *text += &format!("{mnemonic:0$}{target}", OPERAND_COLUMN as usize);
}
