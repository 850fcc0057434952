//! How assembly writes a custom instruction or an alias: a mnemonic, then operands between commas.

use super::{Spelling, Spellings};
use crate::{Instruction, att_syntax, intel_syntax, leak};
use tdgen::{Error, Record};

pub fn of_instruction(record: Record<'_>, instruction: &Instruction) -> Result<Spellings, Error> {
    let names = instruction.operands.iter().enumerate();
    let names: Vec<(&str, u8)> =
        names.map(|(index, it)| (it.name, register_of(instruction, index))).collect();
    if !instruction.asm.is_empty() {
        return read(record, instruction.asm, &names);
    }
    let mnemonic = checked(record, instruction.name)?;
    let written = || {
        (0..names.len() as u8)
            .filter(|&index| instruction.operands[usize::from(index)].tied.is_none())
    };
    Ok(Spellings {
        att: Spelling { mnemonic, operands: written().rev().collect() },
        intel: Spelling { mnemonic, operands: written().collect() },
    })
}

/// The operand that stands for this one in assembly: for a tied input, the output.
pub fn register_of(instruction: &Instruction, index: usize) -> u8 {
    instruction.operands[index].tied.unwrap_or(index as u8)
}

/// Reads an `AsmString`, which must write once each operand that `names` leads to.
pub fn read(record: Record<'_>, asm: &str, names: &[(&str, u8)]) -> Result<Spellings, Error> {
    let spelling = |text: String| {
        let (mnemonic, rest) =
            text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
        let mut operands = Vec::new();
        for word in rest.split(',').map(str::trim).filter(|_| !rest.is_empty()) {
            let Some(&(_, index)) =
                names.iter().find(|(name, _)| word.strip_prefix('$') == Some(name))
            else {
                let all: Vec<String> = names.iter().map(|(name, _)| format!("${name}")).collect();
                return Err(record
                    .error(format!("`{word}` in the assembly string is no operand"))
                    .with_note(format!(
                        "after the mnemonic come some of {}, with commas between them",
                        all.join(", ")
                    )));
            };
            if operands.contains(&index) {
                return Err(record
                    .error(format!("the assembly string writes the register of `{word}` twice")));
            }
            operands.push(index);
        }
        match names.iter().find(|(_, index)| !operands.contains(index)) {
            Some((name, _)) => Err(record
                .error(format!("the assembly string leaves out ${name}"))
                .with_note("the assembler needs every operand, in each syntax of {att|intel}")),
            None => Ok(Spelling {
                mnemonic: checked(record, mnemonic)?,
                operands: operands.into_iter().collect(),
            }),
        }
    };
    Ok(Spellings { att: spelling(att_syntax(asm))?, intel: spelling(intel_syntax(asm))? })
}

fn checked(record: Record<'_>, mnemonic: &str) -> Result<&'static str, Error> {
    let is_word = mnemonic.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && mnemonic.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'));
    is_word.then(|| leak(mnemonic)).ok_or_else(|| {
        record
            .error(format!("{mnemonic:?} cannot be a mnemonic"))
            .with_note("use letters, digits and _, and start with a letter")
    })
}
