//! Instructions: their operands, constraints and encodings.

use super::{
    ClassId, Form, Instruction, List, OpcodeBytes, Operand, OperandKind, RegisterId, Table, Tables,
    custom, leak, number,
};
use tdgen::{DagArg, Error, Record, Value};

/// As many as `cpuid` has.
const MAX_OUTPUTS: usize = 4;
/// x86 instructions name at most this many operands.
const MAX_WRITTEN_OPERANDS: usize = 5;

/// An `AsmString` with the first choice of each `{att|intel}`.
pub fn att_syntax(asm: &str) -> String {
    choose_syntax(asm, 0)
}

/// An `AsmString` with the second choice of each `{att|intel}`, which is empty if there is no bar.
pub fn intel_syntax(asm: &str) -> String {
    choose_syntax(asm, 1)
}

fn choose_syntax(asm: &str, choice: usize) -> String {
    let mut text = String::with_capacity(asm.len());
    // The choice that is being read, inside braces, and whether this is inside a `${name}`.
    let (mut reading, mut in_name) = (None, false);
    let mut previous = ' ';
    for character in asm.chars() {
        match (character, reading) {
            ('{', _) if previous == '$' => in_name = true,
            ('}', _) if in_name => in_name = false,
            ('{', None) => reading = Some(0),
            ('|', Some(index)) => reading = Some(index + 1),
            ('}', Some(_)) => reading = None,
            _ if reading.is_none_or(|index| index == choice) => text.push(character),
            _ => {}
        }
        previous = character;
    }
    text
}

impl<'r> Tables<'r> {
    pub(super) fn read_instructions(&mut self) -> Result<(), Error> {
        for record in self.assign_rows(Table::Instruction, self.records.derived_from("I")) {
            let instruction = self.read_instruction(record)?;
            self.instructions.push(instruction);
            self.instruction_records.push(record);
        }
        Ok(())
    }

    fn read_instruction(&self, record: Record<'r>) -> Result<Instruction, Error> {
        let is_custom = custom::has_meaning(record);
        let mut operands = self.operands(record, "OutOperandList")?;
        let outputs = operands.len();
        if outputs > MAX_OUTPUTS
            || operands.iter().any(|output| self.operand_types(output.kind).is_empty())
        {
            return Err(record.field_error(
                "OutOperandList",
                format!("an instruction has at most {MAX_OUTPUTS} outputs, which are registers"),
            ));
        }
        operands.extend(self.operands(record, "InOperandList")?);
        for (index, operand) in operands.iter().enumerate() {
            let earlier = &operands[..index];
            if earlier.iter().any(|other| other.name == operand.name) {
                return Err(record.field_error(
                    "InOperandList",
                    format!("two operands are named ${}", operand.name),
                ));
            }
            let same_kind = |other: &Operand| {
                std::mem::discriminant(&other.kind) == std::mem::discriminant(&operand.kind)
            };
            if !is_custom
                && self.operand_types(operand.kind).is_empty()
                && earlier.iter().any(same_kind)
            {
                return Err(record.field_error(
                    "InOperandList",
                    "an instruction has at most one immediate and one address",
                ));
            }
        }

        tie_operands(record, &mut operands, outputs)?;
        let asm = record.string("AsmString")?;
        place_operands(if is_custom { "" } else { asm }, &mut operands)
            .map_err(|cause| record.field_error("AsmString", cause))?;
        let inputs = &operands[outputs..];
        let commutable = record.bit("isCommutable")?;
        if commutable && !matches!(inputs, [first, second, ..] if first.kind == second.kind) {
            return Err(record.field_error(
                "isCommutable",
                "the first two inputs must be of one class to change places",
            ));
        }
        Ok(Instruction {
            name: leak(record.name()),
            asm: leak(asm),
            encoding: encoding(record)?,
            operands: operands.into_iter().collect(),
            outputs: outputs as u8,
            clobbers: self.register_list(record, "Defs")?,
            commutable,
            zero_extends: number(record, "ZeroExtends")?,
            features: self.feature_set(record, "Predicates")?,
        })
    }

    fn operands(&self, record: Record<'r>, field: &str) -> Result<Vec<Operand>, Error> {
        let is_custom = custom::has_meaning(record);
        let operand = |DagArg { value, name }| match (value, name) {
            (Value::Def(kind), Some(name)) => Ok(Operand {
                name: leak(name),
                kind: self.operand_kind(kind, is_custom)?,
                positions: 0,
                tied: None,
            }),
            _ => Err("write each operand as a class and a name, such as GR32:$a".to_owned()),
        };
        record
            .dag(field)?
            .args()
            .map(operand)
            .collect::<Result<_, String>>()
            .map_err(|cause| record.field_error(field, cause))
    }

    fn operand_kind(&self, kind: Record<'r>, is_custom: bool) -> Result<OperandKind, String> {
        if let Some(class) = self.row(Table::RegisterClass, kind) {
            // The allocator can demand any register of a bank, or one by name. A custom instruction
            // shares out the members of a smaller class later.
            return match self.why_unusable(class) {
                Some(cause) => Err(cause),
                None if is_custom || !self.is_partial(class) => {
                    Ok(OperandKind::InClass(class as ClassId))
                }
                None => Ok(OperandKind::InRegister(self.classes[class].orders[0].registers[0])),
            };
        }
        Ok(match self.row(Table::Register, kind) {
            Some(id) if self.registers[id].types.0 != 0 => {
                OperandKind::InRegister(id as RegisterId)
            }
            Some(_) => return Err(format!("no value can live in `{}`", kind.name())),
            None if kind.is_a("ImmOperand") => {
                OperandKind::Immediate(kind.int("Min").unwrap_or(0), kind.int("Max").unwrap_or(0))
            }
            None if kind.is_a("MemOperand") => OperandKind::Memory,
            None if kind.is_a("CondOperand") => OperandKind::CondCode,
            None if kind.is_a("BranchOperand") => OperandKind::BranchTarget,
            None => {
                return Err(format!(
                    "`{}` is no kind of operand; use a register class or an immediate such as i8imm",
                    kind.name()
                ));
            }
        })
    }

    /// Whether a class lacks some registers of its bank.
    pub(super) fn is_partial(&self, id: usize) -> bool {
        let class = &self.classes[id];
        let peers = self.registers.iter().filter(|register| register.types.0 & class.types.0 != 0);
        peers.count() > class.orders[0].registers.len()
    }
}

/// Reads the `Constraints`, such as `"$a = $dst, $p = $next"`.
fn tie_operands(record: Record<'_>, operands: &mut [Operand], outputs: usize) -> Result<(), Error> {
    for constraint in record.string("Constraints")?.split(',').filter(|it| !it.trim().is_empty()) {
        let index = |text: &str| {
            operands.iter().position(|operand| text.trim().strip_prefix('$') == Some(operand.name))
        };
        let pair =
            constraint.split_once('=').and_then(|(left, right)| index(left).zip(index(right)));
        let is_free = |output: usize, input: usize| {
            operands[input].tied.is_none()
                && operands.iter().all(|it| it.tied != Some(output as u8))
        };
        match pair.map(|(left, right)| (left.min(right), left.max(right))) {
            Some((output, input))
                if (output + 1..=input).contains(&outputs)
                    && operands[input].kind == operands[output].kind
                    && is_free(output, input) =>
            {
                // Two operands that name one register are tied already.
                let is_class = matches!(operands[input].kind, OperandKind::InClass(_));
                operands[input].tied = is_class.then_some(output as u8);
            }
            _ => {
                return Err(record.field_error(
                    "Constraints",
                    "a constraint ties the output to an input of its class, as in \"$a = $dst\"",
                ));
            }
        }
    }
    Ok(())
}

/// Notes where the Intel syntax writes each operand.
fn place_operands(asm: &str, operands: &mut [Operand]) -> Result<(), String> {
    let intel = intel_syntax(asm);
    let written = intel.trim().split_once([' ', '\t']).map_or("", |(_, written)| written);
    for (position, text) in written.split(',').enumerate() {
        let Some(name) = text.trim().strip_prefix('$') else { continue };
        match operands.iter_mut().find(|operand| operand.name == name) {
            Some(_) if position >= MAX_WRITTEN_OPERANDS => {
                return Err("an instruction writes at most five operands".to_owned());
            }
            Some(operand) => operand.positions |= 1 << position,
            None => return Err(format!("${name} is not among the outs and ins")),
        }
    }
    Ok(())
}

fn encoding(record: Record<'_>) -> Result<OpcodeBytes, Error> {
    let bytes = |field: &str| -> Result<List<u8>, Error> {
        let byte = |value: i64| {
            u8::try_from(value)
                .map_err(|_| record.field_error(field, format!("{value} is not a byte")))
        };
        record.ints(field)?.into_iter().map(byte).collect()
    };
    let format = record.def("Form")?;
    let digit = number(format, "Digit")?;
    let form = match format.string("Kind")? {
        "Raw" => Form::Raw,
        "AddReg" => Form::AddReg,
        "DestReg" => Form::DestReg,
        "DestMem" => Form::DestMem,
        "SrcReg" => Form::SrcReg,
        "SrcMem" => Form::SrcMem,
        "ExtReg" if digit < 8 => Form::ExtReg(digit),
        "ExtMem" if digit < 8 => Form::ExtMem(digit),
        "Fixed" => Form::Fixed(digit),
        _ => return Err(format.error("this is not one of the formats of Formats.td")),
    };
    Ok(OpcodeBytes {
        prefixes: bytes("Prefixes")?,
        rex_w: record.bit("hasREX_W")?,
        map: bytes("OpMap")?,
        opcode: if custom::has_automatic_opcode(record) { 0 } else { number(record, "Opcode")? },
        form,
    })
}
