//! The outs and ins of a custom instruction: their kinds, their limits, and their registers.

use tdgen::{Error, Record};

use super::{CustomKind, CustomOperand};
use crate::{ClassId, Operand, OperandKind, RegisterId, Table, Tables, Type, TypeSet};

const MAX_OUTPUTS: usize = 2;
const MAX_REGISTER_INPUTS: usize = 4;
const MAX_IMMEDIATES: usize = 2;

/// An immediate with this range, in as few bytes as hold it.
pub fn immediate_in(name: &'static str, min: i64, max: i64) -> Option<CustomOperand> {
    let holds = |ty: &Type| min >= -1 << (ty.bits() - 1) && max < 1 << ty.bits();
    let ty = [Type::I8, Type::I16, Type::I32].into_iter().find(holds).filter(|_| min <= max)?;
    Some(CustomOperand { name, ty, seen: ty, kind: CustomKind::Immediate { min, max }, tied: None })
}

/// The immediate that a record stands for, if it is an `ImmOperand` of up to 32 bits.
pub fn immediate(record: Record<'_>) -> Option<CustomOperand> {
    record.is_a("ImmOperand").then_some(())?;
    immediate_in("", record.int("Min").ok()?, record.int("Max").ok()?)
}

/// The outs and the ins.
pub fn read<'r>(
    tables: &Tables<'r>,
    record: Record<'r>,
) -> Result<(Vec<CustomOperand>, Vec<CustomOperand>), Error> {
    let id = tables.row(Table::Instruction, record).expect("only an instruction has a meaning");
    let instruction = &tables.instructions[id];
    let error = |field: &str, message: String| match record
        .dag(field)
        .ok()
        .and_then(|dag| record.dag_location(dag))
    {
        Some(location) => Error::new(message).with_label(location, ""),
        None => record.error(message),
    };
    let list = |field: &str, operands: &[Operand]| -> Result<Vec<CustomOperand>, Error> {
        let operand = |operand: &Operand| {
            tables.custom_operand(operand).ok_or_else(|| {
                let (cause, advice) = match operand.kind {
                    OperandKind::Immediate(min, max) if min > max => ("has no value", "give the ImmOperand its least value first"),
                    OperandKind::Immediate(..) => ("passes the limit of 32 bits for an immediate", "use i32imm or simm32, or take the value from a GR64"),
                    _ => ("is of no kind that a custom instruction can have", "use GR32, GR64, FR32, FR64, VR128, mem or an immediate; narrow a value in the meaning, as in (i8 (trunc $a))"),
                };
                error(field, format!("the operand ${} {cause}", operand.name)).with_note(advice)
            })
        };
        operands.iter().map(operand).collect()
    };
    let outputs = list("OutOperandList", &instruction.operands[..instruction.outputs.into()])?;
    let inputs = list("InOperandList", instruction.inputs())?;
    let count = |test: fn(&CustomOperand) -> bool| inputs.iter().filter(|it| test(it)).count();
    for (field, what, count, limit) in [
        ("OutOperandList", "outputs", outputs.len(), MAX_OUTPUTS),
        (
            "InOperandList",
            "register inputs",
            count(CustomOperand::is_register),
            MAX_REGISTER_INPUTS,
        ),
        ("InOperandList", "immediates", count(CustomOperand::is_immediate), MAX_IMMEDIATES),
        ("InOperandList", "mem operand", count(|it| it.kind == CustomKind::Memory), 1),
    ] {
        if count > limit {
            let message = format!("a custom instruction has at most {limit} {what}, not {count}");
            return Err(error(field, message));
        }
    }
    Ok((outputs, inputs))
}

impl Tables<'_> {
    fn custom_operand(&self, operand: &Operand) -> Option<CustomOperand> {
        let register = |class: ClassId, fixed: Option<RegisterId>| {
            let held = self.classes[usize::from(class)].types;
            let scalars = [Type::I32, Type::I64, Type::F32, Type::F64];
            let whole = held.iter().any(|ty| ty.bits() == 128).then_some(Type::V2I64);
            let ty = whole.or(scalars.into_iter().find(|&ty| held.contains(ty)))?;
            Some((ty, CustomKind::Register { class, fixed }))
        };
        let (ty, kind) = match operand.kind {
            OperandKind::InClass(class) => register(class, None)?,
            OperandKind::InRegister(id) => {
                let has_it = |class: &crate::RegisterClass| class.orders[0].registers.contains(&id);
                register(self.classes.iter().rposition(has_it)? as ClassId, Some(id))?
            }
            OperandKind::Immediate(min, max) => return immediate_in(operand.name, min, max),
            OperandKind::Memory => (Type::I64, CustomKind::Memory),
            OperandKind::CondCode | OperandKind::BranchTarget => return None,
        };
        Some(CustomOperand { name: operand.name, ty, seen: ty, kind, tied: operand.tied })
    }

    /// The types with which a meaning may see an operand.
    pub(super) fn types_in(&self, operand: &CustomOperand) -> TypeSet {
        match operand.kind {
            CustomKind::Register { class, .. } if operand.ty.is_vector() => {
                self.classes[usize::from(class)].types & TypeSet::matching(|ty| ty.bits() == 128)
            }
            _ => operand.ty.into(),
        }
    }

    /// Reads `ImplicitOperands`. Gives each one's index, and its register's number.
    pub(super) fn fix_implicit(
        &self,
        record: Record<'_>,
        operands: &mut [CustomOperand],
        automatic_encoding: bool,
    ) -> Result<crate::List<(u8, u8)>, Error> {
        const FIELD: &str = "ImplicitOperands";
        let listed = record.value(FIELD)?.as_dag().into_iter().flat_map(|dag| dag.args());
        if automatic_encoding && (listed.clone().next().is_some() || !record.bit("hasGuard")?) {
            return Err(record.error("hasGuard and ImplicitOperands need an Opcode too"));
        }
        let mut fix = |argument: tdgen::DagArg<'_>| {
            let id = self.row(Table::Register, argument.value.as_def()?)? as RegisterId;
            let index = operands
                .iter()
                .position(|it| Some(it.name) == argument.name && it.tied.is_none())?;
            let CustomKind::Register { class, .. } = operands[index].kind else { return None };
            operands[index].kind = CustomKind::Register { class, fixed: Some(id) };
            let is_member = self.classes[usize::from(class)].orders[0].registers.contains(&id);
            is_member.then(|| (index as u8, self.registers[usize::from(id)].encoding))
        };
        let fault = "each of these is an operand that is not tied, after a register of its class, as in EDX:$c";
        listed
            .map(|argument| fix(argument).ok_or_else(|| record.field_error(FIELD, fault)))
            .collect()
    }

    /// The allocator can demand any register of a bank, or one by name. So each operand whose class
    /// lacks some of its bank gets the first member that no other input, or no other output, has.
    pub(super) fn fix_registers(
        &self,
        record: Record<'_>,
        operands: &mut [CustomOperand],
        outputs: usize,
    ) -> Result<(), Error> {
        let is_limited = |operand: &CustomOperand| match operand.kind {
            CustomKind::Register { class, fixed } => {
                fixed.is_some() || self.is_partial(class.into())
            }
            _ => false,
        };
        // Beside a tie, regalloc2 lets no output share a named register with an input. So then
        // the tied pair gets a name too.
        let fixes_ties = operands[..outputs].iter().any(is_limited)
            && operands[outputs..].iter().any(is_limited);
        let is_tied = |index: usize| operands.iter().any(|it| it.tied == Some(index as u8));
        let mut open = Vec::new();
        for (index, operand) in operands.iter().enumerate().filter(|it| it.1.tied.is_none()) {
            let CustomKind::Register { class, fixed } = operand.kind else { continue };
            match fixed {
                Some(register) => open.push((index, class, vec![register])),
                None if is_limited(operand) || fixes_ties && is_tied(index) => open.push((
                    index,
                    class,
                    self.classes[usize::from(class)].orders[0].registers.to_vec(),
                )),
                None => {}
            }
        }
        // Those with the least choice come first.
        open.sort_by_key(|it| it.2.len());
        let mut taken = Vec::new();
        for (index, class, members) in open {
            let partner = operands.iter().position(|it| it.tied == Some(index as u8));
            let sides = [index, partner.unwrap_or(index)].map(|it| it < outputs);
            let uses = |id: RegisterId| {
                let register = &self.registers[usize::from(id)];
                sides.map(|is_output| (is_output, register.bank, register.encoding))
            };
            let is_free = |&id: &RegisterId| uses(id).iter().all(|it| !taken.contains(it));
            let Some(register) = members.into_iter().find(is_free) else {
                let (name, class) = (operands[index].name, self.classes[usize::from(class)].name);
                return Err(record
                    .error(format!("`{class}` has no register left for ${name}"))
                    .with_note("each input needs a register of its own, and so does each output"));
            };
            taken.extend(uses(register));
            for index in [index].into_iter().chain(partner) {
                operands[index].kind = CustomKind::Register { class, fixed: Some(register) };
            }
        }
        Ok(())
    }
}
