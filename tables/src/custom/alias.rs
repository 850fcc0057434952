//! `InstAlias` records, and the rule that a line of assembly means one thing.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Alias, Computed, Custom, CustomOperand, Implied, Spellings, meaning, operands, syntax,
};
use crate::{Instruction, InstructionId, List, OperandKind, Table, Tables, Type, TypeSet, leak};
use tdgen::{DagArg, Error, Record, Value};

/// The most immediates that an alias may compute with.
const MAX_PARAMETERS: usize = 3;

impl<'r> Tables<'r> {
    pub(crate) fn aliases(&self) -> Result<List<Alias>, Error> {
        let mut aliases = Vec::new();
        for record in self.records.derived_from("InstAlias") {
            let alias = self.alias(record)?;
            aliases.extend(record.bit("Emit")?.then_some(alias));
        }
        let own = self
            .customs
            .iter()
            .map(|it| (self.instructions[it.instruction as usize].name, it.instruction, it.syntax));
        self.check_distinct(
            own.chain(aliases.iter().map(|it| (it.name, it.instruction, it.syntax))),
        )?;
        Ok(aliases.into_iter().collect())
    }

    fn alias(&self, record: Record<'r>) -> Result<Alias, Error> {
        let result = record.dag("ResultInst")?;
        let target = result.operator().as_def();
        let Some((target, id)) =
            target.and_then(|it| Some((it, self.row(Table::Instruction, it)?)))
        else {
            return Err(record.error(format!(
                "`{}` is no instruction, so it can have no alias",
                result.operator()
            )));
        };
        let instruction = &self.instructions[id];
        if !super::has_meaning(target) {
            check_real_operands(record, instruction)?;
        }
        // As in LLVM, a tied input may be left out.
        let all = 0..instruction.operands.len();
        let has_tied = result.args().len() == all.len();
        let indices: Vec<usize> =
            all.filter(|&it| has_tied || instruction.operands[it].tied.is_none()).collect();
        if indices.len() != result.args().len() {
            let (name, given) = (instruction.name, result.args().len());
            return Err(record
                .error(format!(
                    "`{name}` has {} operands, but the alias gives {given}",
                    indices.len()
                ))
                .with_note("give the outs, and then the ins"));
        }

        let (mut names, mut implied) = (Vec::<(&str, u8)>::new(), Vec::new());
        let args: Vec<_> = result.args().zip(indices).collect();
        let computed = self.computed(record, id, &args)?;
        let parameters = computed.iter().flat_map(|it| it.parameters.0);
        names.extend(parameters.map(|it| it.name).zip(instruction.operands.len() as u8..));
        for (arg, index) in args {
            if computed.is_some_and(|it| it.operands.contains(&(index as u8))) {
                continue;
            }
            let (kind, index) =
                (instruction.operands[index].kind, syntax::register_of(instruction, index));
            let misfit = || {
                let error = record.error(format!(
                    "operand {} of `{}` cannot be what the alias gives it",
                    index + 1,
                    instruction.name
                ));
                match kind {
                    OperandKind::InClass(class) => {
                        Some(self.classes[usize::from(class)].diagnostic)
                    }
                    _ => None,
                }
                .filter(|note| !note.is_empty())
                .into_iter()
                .fold(error, Error::with_note)
            };
            let Some(name) = arg.name else {
                implied.push((
                    index,
                    Implied::Exactly(self.fixed_operand(arg.value, kind).ok_or_else(misfit)?),
                ));
                continue;
            };
            let class = arg.value.as_def().and_then(|it| self.row(Table::RegisterClass, it));
            let earlier = names.iter().find(|it| it.0 == name).map(|it| it.1);
            let peer = earlier.map(|it| instruction.operands[usize::from(it)].kind);
            if class.is_some_and(|it| kind != OperandKind::InClass(it as u16))
                || peer.is_some_and(|it| it != kind)
            {
                return Err(misfit());
            }
            match earlier {
                Some(earlier) if earlier == index => {}
                Some(earlier) => implied.push((index, Implied::LikeOperand(earlier))),
                None => names.push((name, index)),
            }
        }
        Ok(Alias {
            name: leak(record.name()),
            instruction: id as InstructionId,
            syntax: syntax::read(record, record.string("AsmString")?, &names)?,
            implied: implied.into_iter().collect(),
            computed,
        })
    }

    /// Reads those of an alias's operands that are dags, and those that name the same immediates.
    fn computed(
        &self,
        record: Record<'r>,
        id: usize,
        args: &[(DagArg<'r>, usize)],
    ) -> Result<Option<Computed>, Error> {
        let operands = self.instructions[id].operands;
        let is_immediate =
            |index: usize| matches!(operands[index].kind, OperandKind::Immediate(..));
        let custom = Custom::find(&self.customs, id as u32).map(|row| self.customs[row]);
        // A real instruction extends its immediate to the width of its registers.
        let width =
            operands.iter().find_map(|it| (self.operand_types(it.kind) & TypeSet::INTS).only());
        let ty =
            |index: usize| custom.map_or(width.unwrap_or(Type::I8), |it| it.operands[index].ty);

        let (mut parameters, mut seen) = (Vec::<CustomOperand>::new(), FxHashSet::default());
        for &(arg, index) in args.iter().filter(|it| it.0.value.as_dag().is_some()) {
            if !is_immediate(index) {
                let message = format!(
                    "${} is no immediate, so an alias cannot compute it",
                    operands[index].name
                );
                return Err(record.error(message));
            }
            let (mut pending, mut bound) = (vec![arg], Vec::new());
            while let Some(DagArg { value, name }) = pending.pop() {
                if let Value::Dag(dag) = value {
                    bound.extend(name.or(dag.name()));
                    pending.extend(
                        seen.insert(dag)
                            .then(|| Vec::from_iter(dag.args()))
                            .into_iter()
                            .flatten()
                            .rev(),
                    );
                    continue;
                }
                let Some(name) = name.filter(|name| !bound.contains(name)) else { continue };
                if args.iter().any(|&(arg, index)| arg.name == Some(name) && !is_immediate(index)) {
                    return Err(record
                        .error(format!("an alias cannot compute with ${name}, which is no immediate"))
                        .with_note("the assembler does the computing; for a register's value, write a CustomInstr"));
                }
                let known = parameters.iter().position(|it| it.name == name);
                let top = 1i64 << (ty(index).bits().min(32) - 1);
                let widest = if ty(index) == Type::I64 { top - 1 } else { 2 * top - 1 };
                let stated = value.as_def().and_then(operands::immediate);
                match (known, stated.or(operands::immediate_in("", -top, widest))) {
                    (Some(at), Some(kind)) if stated.is_some() => {
                        parameters[at] = CustomOperand { name: leak(name), ..kind }
                    }
                    (None, Some(kind)) => {
                        parameters.push(CustomOperand { name: leak(name), ..kind })
                    }
                    _ => {}
                }
            }
        }
        let is_parameter = |arg: DagArg<'r>| parameters.iter().any(|it| Some(it.name) == arg.name);
        let computed =
            || args.iter().filter(|it| it.0.value.as_dag().is_some() || is_parameter(it.0));
        if computed().next().is_none() {
            return Ok(None);
        }
        if parameters.len() > MAX_PARAMETERS {
            let count = parameters.len();
            return Err(record.error(format!(
                "an alias computes with at most {MAX_PARAMETERS} immediates, not {count}"
            )));
        }
        let values: Vec<_> = computed().map(|&(arg, index)| (arg, ty(index))).collect();
        Ok(Some(Computed {
            meaning: meaning::read_values(self, record, &parameters, &values)?,
            operands: computed().map(|it| it.1 as u8).collect(),
            parameters: parameters.into_iter().collect(),
        }))
    }

    /// The immediate, or the encoding of the register, if it fits `kind`.
    fn fixed_operand(&self, value: Value<'r>, kind: OperandKind) -> Option<i64> {
        if let OperandKind::Immediate(low, high) = kind {
            return value.as_int().filter(|number| (low..=high).contains(number));
        }
        let register = &self.registers[self.row(Table::Register, value.as_def()?)?];
        (register.types.0 & self.operand_types(kind).0 != 0).then_some(register.encoding.into())
    }

    /// One mnemonic may serve several instructions, if their operands tell them apart.
    fn check_distinct(
        &self,
        all: impl Iterator<Item = (&'static str, InstructionId, Spellings)>,
    ) -> Result<(), Error> {
        let named = |name| self.records.get(name).expect("the tables come from these records");
        let mut owners = FxHashMap::default();
        for (name, id, Spellings { att, intel }) in all {
            for (syntax, spelling) in [att, intel].into_iter().enumerate() {
                // Beyond the instruction's operands come an alias's own immediates.
                let kind = |&index: &u8| {
                    let operand = self.instructions[id as usize].operands.get(usize::from(index));
                    let kind = operand.map_or(OperandKind::Immediate(0, 0), |it| it.kind);
                    (self.operand_types(kind).0, kind == OperandKind::Memory)
                };
                let kinds: Vec<_> = spelling.operands.iter().map(kind).collect();
                if let Some(owner) =
                    owners.insert((syntax, spelling.mnemonic.to_ascii_lowercase(), kinds), name)
                {
                    return Err(named(name)
                        .error(format!("the mnemonic `{}` is already taken, with the same kinds of operand", spelling.mnemonic))
                        .with_label(named(owner).location(), "by this record")
                        .with_note("choose another name; the assembler does not tell upper from lower case"));
                }
            }
        }
        Ok(())
    }
}

fn check_real_operands(record: Record<'_>, instruction: &Instruction) -> Result<(), Error> {
    for operand in instruction.operands.iter() {
        let is_written = operand.positions != 0 || operand.tied.is_some();
        if !(is_written
            && matches!(operand.kind, OperandKind::InClass(_) | OperandKind::Immediate(..)))
        {
            return Err(record
                .error(format!("`{}` can have no alias, because of its operand ${}", instruction.name, operand.name))
                .with_note("an alias is for an instruction whose operands are all register classes and immediates"));
        }
    }
    Ok(())
}
