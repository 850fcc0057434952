//! Custom instructions, which are those that have a `Meaning`, and aliases.

mod alias;
mod meaning;
mod syntax;
mod tables;
mod typing;

pub use tables::*;

use super::{Check, Form, Input, Instruction, OperandKind, Pattern, Tables, Type};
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
        if record.bit("hasSideEffects")? {
            return Err(record
                .error("a custom instruction cannot have side effects")
                .with_note("it only computes its Meaning; leave out hasSideEffects"));
        }
        let types = self.custom_types(record, instruction)?;
        let automatic_encoding = has_automatic_opcode(record);
        check_encoding(record, instruction, automatic_encoding)?;
        let operand = |(index, (operand, &ty)): (usize, (&super::Operand, &Type))| CustomOperand {
            name: operand.name,
            ty,
            kind: match operand.kind {
                OperandKind::InClass(class) => CustomKind::Register { class, fixed: None },
                OperandKind::Immediate(min, max) => CustomKind::Immediate { min, max },
                _ => CustomKind::Memory,
            },
            tied: instruction.operands[index].tied,
        };
        Ok(Custom {
            instruction: id as u32,
            operands: instruction.operands.iter().zip(&types).enumerate().map(operand).collect(),
            output_count: 1,
            reads: super::List(&[]),
            writes: super::List(&[]),
            loads: false,
            stores: false,
            latency: None,
            meaning: meaning::read(self, record, instruction, &types)?,
            types: types.into_iter().collect(),
            syntax: syntax::of_instruction(record, instruction)?,
            intrinsic: None,
            automatic_encoding,
            auto_select: record.bit("AutoSelect")?,
        })
    }

    fn custom_types(
        &self,
        record: Record<'r>,
        instruction: &Instruction,
    ) -> Result<Vec<Type>, Error> {
        if instruction.outputs != 1 {
            return Err(record
                .error("a custom instruction has one output")
                .with_note("write (outs GR32:$dst) or (outs GR64:$dst)"));
        }
        let mut types = Vec::new();
        for operand in instruction.operands.iter() {
            let held = self.operand_types(operand.kind);
            types.push(match operand.kind {
                OperandKind::InClass(_) if held.contains(Type::I32) => Type::I32,
                OperandKind::InClass(_) if held.contains(Type::I64) => Type::I64,
                // The selector sees a byte as signed, so 128 to 255 need their negative twins.
                OperandKind::Immediate(min @ -128.., max @ ..=127) if min <= max => Type::I8,
                OperandKind::Immediate(-128, 128..=255) => Type::I8,
                _ => {
                    return Err(record
                        .error(format!("a custom instruction cannot have an operand like ${}", operand.name))
                        .with_note("use GR32 or GR64, or i8imm for one constant; narrow a value in the meaning, as in (i8 (trunc $a))"));
                }
            });
        }
        match types[1..].iter().filter(|&&ty| ty != Type::I8).count() {
            1..=3 => Ok(types),
            count => Err(record.error(format!(
                "a custom instruction has one to three register inputs, not {count}"
            ))),
        }
    }

    /// The types of a custom instruction's operands.
    pub(super) fn types_of_custom(&self, record: Record<'r>) -> Option<&'static [Type]> {
        let id = self.row(super::Table::Instruction, record)? as u32;
        Some(self.customs[Custom::find(&self.customs, id)?].types.0)
    }

    /// Finds for each instruction an intrinsic whose pattern selects just it, on the same operands.
    pub(super) fn link_customs(&mut self, patterns: &[Pattern]) -> Result<(), Error> {
        for pattern in patterns {
            let (Check::IsIntrinsic(id), [step]) = (pattern.tests[0].check, &pattern.steps[..])
            else {
                continue;
            };
            let Some(custom) =
                Custom::find(&self.customs, step.instruction).map(|row| &mut self.customs[row])
            else {
                continue;
            };
            let intrinsic = &self.intrinsics[id as usize];
            let argument = |(input, &ty): (&Input, &Type)| {
                let Input::Leaf(test) = *input else { return None };
                let &(given, is_constant) =
                    intrinsic.params.get(usize::from(test).checked_sub(1)?)?;
                (if is_constant { ty == Type::I8 } else { ty == given && ty != Type::I8 })
                    .then_some(test - 1)
            };
            let arguments: Vec<u8> =
                step.inputs.iter().zip(&custom.types[1..]).filter_map(argument).collect();
            let count = step.inputs.len();
            if pattern.tests.len() == 1 + count
                && intrinsic.results[..] == custom.types[..1]
                && (0..count as u8).all(|index| arguments.contains(&index))
            {
                custom.intrinsic.get_or_insert_with(|| (id, arguments.into_iter().collect()));
            }
        }
        match self.customs.iter().find(|it| it.auto_select && it.intrinsic.is_none()) {
            Some(custom) => Err(self
                .required(self.instructions[custom.instruction as usize].name)?
                .error("AutoSelect needs an Intrinsic that a pattern turns into this instruction")
                .with_note("add one, or use CustomInstr, which is its own")),
            None => Ok(()),
        }
    }
}

/// Whether the bytes are free is for the backend to say, which has a decoder.
fn check_encoding(
    record: Record<'_>,
    instruction: &Instruction,
    automatic: bool,
) -> Result<(), Error> {
    let encoding = &instruction.encoding;
    let fault = if automatic {
        let is_untouched = encoding.prefixes.is_empty()
            && encoding.map.is_empty()
            && !encoding.rex_w
            && encoding.form == Form::SrcReg;
        (!is_untouched).then_some("a prefix, a map or a form needs an Opcode too")
    } else if !matches!(encoding.form, Form::SrcReg | Form::DestReg | Form::ExtReg(_)) {
        Some("a custom instruction's form is MRMSrcReg, MRMDestReg or one of MRM0r to MRM7r")
    } else if !matches!(encoding.prefixes[..], [] | [0x66 | 0xF2 | 0xF3]) {
        Some("a custom instruction has at most one prefix: 0x66, 0xF2 or 0xF3")
    } else if !matches!(encoding.map[..], [] | [0x0F] | [0x0F, 0x38 | 0x3A]) {
        Some("the opcode maps are [], [0x0F], [0x0F, 0x38] and [0x0F, 0x3A]")
    } else {
        None
    };
    fault.map_or(Ok(()), |message| Err(record.error(message)))
}
