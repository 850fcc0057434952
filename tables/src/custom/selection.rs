//! How the selector comes to a custom instruction: by an intrinsic, and a pattern for that.

use tdgen::Error;

use super::meaning::storage_type;
use super::{Custom, CustomKind, CustomOperand};
use crate::pattern::PatternFiles;
use crate::{
    Check, Input, List, Operand, OperandKind, Pattern, Step, Table, Tables, Test, Type, TypeSet,
};

impl CustomOperand {
    fn test(&self) -> Test {
        let check = match self.kind {
            CustomKind::Register { .. } => Check::AnyValue,
            CustomKind::Memory => Check::AsAddress,
            CustomKind::Immediate { min, max } if self.ty.signed(max) == max => {
                Check::InRange(min, max)
            }
            // The selector sees a constant as signed, so such a range is in two parts. The front ends check it.
            CustomKind::Immediate { .. } => Check::InRange(i64::MIN, i64::MAX),
        };
        Test { types: self.ty.into(), children: 0, check }
    }
}

impl Tables<'_> {
    /// A pattern for each instruction that is its own intrinsic, as a `CustomInstr` is.
    pub(crate) fn own_patterns(&self, files: &mut PatternFiles) -> Vec<Pattern> {
        let pattern = |record| {
            let custom = &self.customs[self.custom_of(record)?];
            let root = Test {
                types: TypeSet::from(custom.outputs().first().map_or(Type::Void, |it| it.ty)),
                children: custom.inputs().len() as u8,
                check: Check::IsIntrinsic(self.row(Table::Intrinsic, record)? as u32),
            };
            let inputs = (1..=root.children).map(Input::Leaf).collect();
            let (file, line) = files.place(record);
            Some(Pattern {
                features: self.instructions[custom.instruction as usize].features,
                roots: List(&[]),
                tests: [root]
                    .into_iter()
                    .chain(custom.inputs().iter().map(CustomOperand::test))
                    .collect(),
                steps: [Step { instruction: custom.instruction, inputs }].into_iter().collect(),
                result: (custom.output_count > 0).then_some(Input::Output(0)),
                condition: None,
                file,
                line,
            })
        };
        self.records.derived_from("Intrinsic").filter_map(pattern).collect()
    }

    /// Finds for each instruction an intrinsic whose pattern selects just it, on the same operands,
    /// and gives each intrinsic the effects of the meanings that it stands for.
    pub(crate) fn link_customs(&mut self, patterns: &[Pattern]) -> Result<(), Error> {
        for pattern in patterns {
            let Check::IsIntrinsic(id) = pattern.tests[0].check else { continue };
            let intrinsic = &mut self.intrinsics[id as usize];
            for step in pattern.steps.iter() {
                let Some(row) = Custom::find(&self.customs, step.instruction) else { continue };
                let custom = &mut self.customs[row];
                intrinsic.effects |= custom.effects;
                let argument = |(input, operand): (&Input, &CustomOperand)| {
                    let Input::Leaf(test) = *input else { return None };
                    let &(ty, is_constant) =
                        intrinsic.params.get(usize::from(test).checked_sub(1)?)?;
                    let fits = match operand.is_immediate() {
                        true => is_constant,
                        false => !is_constant && storage_type(ty) == operand.ty,
                    };
                    fits.then_some(test - 1)
                };
                let arguments: Vec<u8> =
                    step.inputs.iter().zip(custom.inputs()).filter_map(argument).collect();
                let count = step.inputs.len();
                let results = intrinsic.results.iter().copied().map(storage_type);
                if pattern.steps.len() == 1
                    && pattern.tests.len() == 1 + count
                    && results.eq(custom.outputs().iter().map(|it| it.ty))
                    && (0..count as u8).all(|index| arguments.contains(&index))
                {
                    custom.intrinsic.get_or_insert_with(|| (id, arguments.into_iter().collect()));
                }
            }
        }
        patterns.iter().try_for_each(|pattern| self.check_states(pattern))?;
        match self.customs.iter().find(|it| it.auto_select && it.intrinsic.is_none()) {
            Some(custom) => Err(self.instruction_records[custom.instruction as usize]
                .error("AutoSelect needs an Intrinsic that a pattern turns into this instruction")
                .with_note("add one, or use CustomInstr, which is its own")),
            None => Ok(()),
        }
    }

    /// Only the use of an instruction's intrinsic tells the compiler of its states.
    fn check_states(&self, pattern: &Pattern) -> Result<(), Error> {
        for step in pattern.steps.iter() {
            let Some(row) = Custom::find(&self.customs, step.instruction) else { continue };
            let Custom { reads, writes, intrinsic, .. } = self.customs[row];
            let is_own =
                intrinsic.is_some_and(|it| pattern.tests[0].check == Check::IsIntrinsic(it.0));
            if !(is_own && pattern.steps.len() == 1 || reads.is_empty() && writes.is_empty()) {
                return Err(self.instruction_records[step.instruction as usize]
                    .error(
                        "an instruction that uses a State is selected by its one intrinsic alone",
                    )
                    .with_note("take it out of the other patterns"));
            }
        }
        Ok(())
    }

    /// Tells the selector of the registers that classes of the user's own have picked. It comes
    /// last, since patterns and aliases name such an operand by its class.
    pub(crate) fn demand_fixed_registers(&mut self) {
        for custom in &self.customs {
            let demand = |(operand, own): (&Operand, &CustomOperand)| match own.kind {
                CustomKind::Register { fixed: Some(register), .. } => {
                    Operand { kind: OperandKind::InRegister(register), tied: None, ..*operand }
                }
                _ => *operand,
            };
            let instruction = &mut self.instructions[custom.instruction as usize];
            instruction.operands =
                instruction.operands.iter().zip(custom.operands.0).map(demand).collect();
        }
    }
}
