//! Finds out which iced-x86 instruction a record describes, by decoding a sample of its encoding.
//!
//! So a record states its opcode once, as in LLVM, and no table of iced-x86's names is needed.

use iced_x86::{Decoder, DecoderOptions, Instruction, OpKind};
use tdcc_tables::{Form, InstructionId, OpcodeBytes, OperandKind};

use super::Machine;

impl Machine {
    /// The instruction with every register and number zero: one for each condition code, if it
    /// takes one. Empty if processors have no such instruction.
    #[inline]
    pub(crate) fn templates(&self, id: InstructionId) -> &[Instruction] {
        self.templates[id as usize].get_or_init(|| {
            if self.is_custom(id) {
                return Vec::new();
            }
            let record = self.instruction(id);
            let conditional =
                record.operands.iter().any(|operand| operand.kind == OperandKind::CondCode);
            let count = if conditional { self.target.conditions.len() } else { 1 };
            let samples: Vec<Instruction> =
                (0..count).map(|code| sample(&record.encoding, code as u8)).collect();
            if samples.iter().all(|sample| describes(record, sample)) {
                samples
            } else {
                Vec::new()
            }
        })
    }

    /// Whether processors have this instruction.
    pub fn is_real(&self, id: InstructionId) -> bool {
        !self.templates(id).is_empty()
    }

    /// Refuses a record, from `first` on, whose bytes are not the instruction that it names.
    pub(super) fn check_encodings(
        &self,
        records: &tdgen::Records,
        first: usize,
    ) -> Result<(), tdgen::Error> {
        for (id, instruction) in self.target.instructions.iter().enumerate().skip(first) {
            if !self.is_real(id as InstructionId) && !self.is_custom(id as InstructionId) {
                let decoded = sample(&instruction.encoding, 0);
                let actual = if decoded.is_invalid() {
                    "no instruction".to_owned()
                } else {
                    format!("`{decoded}`")
                };
                let record = records.get(instruction.name).expect("instructions come from records");
                return Err(record
                    .error(format!("`{}` does not fit its encoding, which is {actual} on x86-64", instruction.name))
                    .with_note("correct the opcode, the form or the operands; a new instruction needs a Meaning"));
            }
        }
        Ok(())
    }
}

fn sample(encoding: &OpcodeBytes, condition: u8) -> Instruction {
    const REX_W: u8 = 0x48;
    const REGISTER_MODE: u8 = 0xC0;
    let mut bytes = encoding.prefixes.to_vec();
    bytes.extend(encoding.rex_w.then_some(REX_W));
    bytes.extend_from_slice(&encoding.map);
    bytes.push(encoding.opcode.wrapping_add(condition));
    bytes.extend(match encoding.form {
        Form::Raw | Form::AddReg => None,
        Form::DestReg | Form::SrcReg => Some(REGISTER_MODE),
        Form::DestMem | Form::SrcMem => Some(0),
        Form::ExtReg(digit) => Some(REGISTER_MODE | digit << 3),
        Form::ExtMem(digit) => Some(digit << 3),
        Form::Fixed(byte) => Some(byte),
    });
    bytes.extend([0; 8]);
    Decoder::new(64, &bytes, DecoderOptions::NONE).decode()
}

/// Whether a decoded instruction has the record's mnemonic and kinds of operand.
fn describes(record: &tdcc_tables::Instruction, decoded: &Instruction) -> bool {
    let written = tdcc_tables::intel_syntax(record.asm);
    let stem = written.split([' ', '\t', '$']).next().unwrap_or_default();
    let mnemonic = format!("{:?}", decoded.mnemonic()).to_lowercase();
    let conditional = record.operands.iter().any(|operand| operand.kind == OperandKind::CondCode);
    let operands_fit = record.operands.iter().all(|operand| {
        (0..8).filter(|position| operand.positions >> position & 1 != 0).all(|position| {
            position < decoded.op_count()
                && match (operand.kind, decoded.op_kind(position)) {
                    (OperandKind::InClass(_) | OperandKind::InRegister(_), kind) => {
                        kind == OpKind::Register
                    }
                    (OperandKind::Memory, kind) => kind == OpKind::Memory,
                    (OperandKind::BranchTarget, kind) => kind == OpKind::NearBranch64,
                    (OperandKind::Immediate(..), _) => decoded.try_immediate(position).is_ok(),
                    (OperandKind::CondCode, _) => false,
                }
        })
    });
    operands_fit && (mnemonic == stem || conditional && mnemonic.starts_with(stem))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_is_the_instruction_that_it_names() {
        let machine = Machine::builtin();
        for (id, record) in machine.target.instructions.iter().enumerate() {
            assert!(
                machine.is_real(id as InstructionId) || machine.is_custom(id as InstructionId),
                "{} decodes as {}",
                record.name,
                sample(&record.encoding, 0)
            );
        }
    }
}
