//! Custom instructions, which are those that have a `Meaning`, and aliases.

mod alias;
mod meaning;
mod operands;
mod selection;
mod syntax;
mod tables;

pub use meaning::{Lowered, Meaning, Term, TermKind, node_names};
pub use tables::*;

use super::intrinsics::effects_of_fields;
use super::{Effects, Form, Instruction, Table, Tables, number};
use tdgen::{Error, Record, Value};

/// Whether a record is a custom instruction.
pub(super) fn has_meaning(record: Record<'_>) -> bool {
    record.is_a("I") && record.value("Meaning").is_ok_and(|meaning| meaning != Value::Unset)
}

/// Whether a record leaves its encoding to the compiler.
pub(super) fn has_automatic_opcode(record: Record<'_>) -> bool {
    has_meaning(record) && record.int("Opcode").is_ok_and(|opcode| opcode == -1)
}

impl<'r> Tables<'r> {
    /// Comes before the intrinsics and the patterns, which would report its faults less clearly.
    pub(super) fn read_customs(&mut self) -> Result<(), Error> {
        for (id, record) in self.records.derived_from("I").enumerate() {
            if has_meaning(record) {
                self.customs.push(self.custom(record, id)?);
            } else if record.bit("AutoSelect")? {
                return Err(
                    record.field_error("AutoSelect", "AutoSelect needs a Meaning to look for")
                );
            }
        }
        Ok(())
    }

    fn custom(&self, record: Record<'r>, id: usize) -> Result<Custom, Error> {
        let instruction = &self.instructions[id];
        if record.is_anonymous() {
            return Err(record
                .error("a custom instruction needs a name")
                .with_note("write one after `def`"));
        }
        if instruction.zero_extends != 0 {
            return Err(record
                .field_error("ZeroExtends", "a custom instruction cannot have ZeroExtends")
                .with_note("its Meaning says what it does"));
        }
        let (outputs, inputs) = operands::read(self, record)?;
        let automatic_encoding = has_automatic_opcode(record);
        let has_address = inputs.iter().any(|it| it.kind == CustomKind::Memory);
        check_encoding(record, instruction, automatic_encoding, has_address)?;
        let read = meaning::read(self, record, &outputs, &inputs)?;

        let mut operands = [&outputs[..], &inputs].concat();
        let implicit = self.fix_implicit(record, &mut operands, automatic_encoding)?;
        self.fix_registers(record, &mut operands, outputs.len())?;
        let vectors = operands.iter_mut().zip(read.seen).filter(|it| it.0.ty.is_vector());
        vectors.for_each(|(operand, seen)| operand.seen = seen);

        let computed = read.meaning.effects();
        let mut effects = computed | effects_of_fields(record)?;
        for (states, effect) in
            [(&read.reads, Effects::READS_STATE), (&read.writes, Effects::WRITES_STATE)]
        {
            effects |= if states.is_empty() { Effects::PURE } else { effect };
        }
        Ok(Custom {
            instruction: id as u32,
            operands: operands.into_iter().collect(),
            output_count: outputs.len() as u8,
            reads: read.reads.into_iter().collect(),
            writes: read.writes.into_iter().collect(),
            loads: computed.contains(Effects::READS),
            stores: computed.contains(Effects::WRITES),
            effects,
            latency: latency(record)?,
            meaning: read.meaning,
            syntax: syntax::of_instruction(record, instruction)?,
            intrinsic: None,
            automatic_encoding,
            has_guard: record.bit("hasGuard")?,
            implicit,
            auto_select: record.bit("AutoSelect")?,
        })
    }

    /// The row of a record that is a custom instruction.
    pub(super) fn custom_of(&self, record: Record<'r>) -> Option<usize> {
        Custom::find(&self.customs, self.row(Table::Instruction, record)? as u32)
    }
}

fn latency(record: Record<'_>) -> Result<Option<u32>, Error> {
    match record.field("Latency").and_then(|field| field.value().as_int()) {
        Some(_) => number(record, "Latency").map(Some),
        None => Ok(None),
    }
}

/// Whether the bytes are free is for the backend to say, which has a decoder.
fn check_encoding(
    record: Record<'_>,
    instruction: &Instruction,
    automatic: bool,
    has_address: bool,
) -> Result<(), Error> {
    let encoding = &instruction.encoding;
    let is_for_memory = matches!(encoding.form, Form::SrcMem | Form::DestMem | Form::ExtMem(_));
    let is_for_registers = matches!(encoding.form, Form::SrcReg | Form::DestReg | Form::ExtReg(_));
    // MRMSrcReg is what a record has if it says nothing.
    let is_unsaid = encoding.form == Form::SrcReg;
    let fault = if automatic {
        let is_untouched =
            encoding.prefixes.is_empty() && encoding.map.is_empty() && !encoding.rex_w && is_unsaid;
        (!is_untouched).then_some("a prefix, a map or a form needs an Opcode too")
    } else if has_address && !is_for_memory && !is_unsaid {
        Some("with a mem operand, the form is MRMSrcMem, MRMDestMem or one of MRM0m to MRM7m")
    } else if !has_address && !is_for_registers {
        Some("without a mem operand, the form is MRMSrcReg, MRMDestReg or one of MRM0r to MRM7r")
    } else if !matches!(encoding.prefixes[..], [] | [0x66 | 0xF2 | 0xF3]) {
        Some("a custom instruction has at most one prefix: 0x66, 0xF2 or 0xF3")
    } else if !matches!(encoding.map[..], [] | [0x0F] | [0x0F, 0x38 | 0x3A]) {
        Some("the opcode maps are [], [0x0F], [0x0F, 0x38] and [0x0F, 0x3A]")
    } else {
        None
    };
    fault.map_or(Ok(()), |message| Err(record.error(message)))
}
