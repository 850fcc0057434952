//! `InstAlias` records, and the rule that a line of assembly means one thing.

use rustc_hash::FxHashMap;

use super::{Alias, Implied, Spellings, syntax};
use crate::{Instruction, InstructionId, List, OperandKind, Table, Tables, leak};
use tdgen::{Error, Record, Value};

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
            all.filter(|&it| has_tied || instruction.tied() != Some(it as u8)).collect();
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
        for (arg, index) in result.args().zip(indices) {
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
        })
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
        let mut owners = FxHashMap::default();
        for (name, id, Spellings { att, intel }) in all {
            for (syntax, spelling) in [att, intel].into_iter().enumerate() {
                let kind = |&index: &u8| {
                    self.operand_types(
                        self.instructions[id as usize].operands[usize::from(index)].kind,
                    )
                    .0
                };
                let kinds: Vec<u64> = spelling.operands.iter().map(kind).collect();
                if let Some(owner) =
                    owners.insert((syntax, spelling.mnemonic.to_ascii_lowercase(), kinds), name)
                {
                    return Err(self
                        .required(name)?
                        .error(format!("the mnemonic `{}` is already taken, with the same kinds of operand", spelling.mnemonic))
                        .with_label(self.required(owner)?.location(), "by this record")
                        .with_note("choose another name; the assembler does not tell upper from lower case"));
                }
            }
        }
        Ok(())
    }
}

fn check_real_operands(record: Record<'_>, instruction: &Instruction) -> Result<(), Error> {
    for (index, operand) in instruction.operands.iter().enumerate() {
        let is_written = operand.positions != 0 || instruction.tied() == Some(index as u8);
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
