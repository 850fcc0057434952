//! The side of a pattern that is emitted, flattened to steps and checked against each instruction's operands.

use super::source::Source;
use super::tree::{Head, Tree};
use super::{Fault, MAX_PATTERN_NODES};
use crate::{
    Bank, Check, Input, Instruction, InstructionId, Operand, OperandKind, RegisterId, Step, Table,
    Tables, Type, TypeSet,
};
use tdgen::Record;

struct Steps<'a, 't, 'r> {
    tables: &'a Tables<'r>,
    source: &'a mut Source<'t, 'r>,
    steps: Vec<Step>,
}

/// Where a value is. With types, it is seen as those, whatever its own are.
type Viewed = (Input, Option<TypeSet>);

pub(super) fn read<'r>(
    tables: &Tables<'r>,
    source: &mut Source<'_, 'r>,
    results: &[Tree<'r>],
    is_condition: bool,
) -> Result<(Vec<Step>, Option<Input>), Fault> {
    let mut steps = Steps { tables, source, steps: Vec::new() };
    let mut last = None;
    for tree in results {
        last = match tree.record().and_then(|record| tables.row(Table::Instruction, record)) {
            Some(id) => steps.instruction(tree, id)?,
            None => Some(steps.register(tree)?),
        };
    }
    if is_condition || steps.source.tests[0].types.contains(Type::Void) {
        return Ok((steps.steps, None));
    }
    match last {
        Some((_, Some(types))) => steps.source.restrict(0, types, "the pattern's result")?,
        Some((Input::Leaf(leaf), None)) => {
            steps.source.relate(0, tdcc_ir::Relation::Same, leaf.into())?
        }
        _ => {
            return Err(format!(
                "`{}` has a value, but the pattern's last instruction gives none",
                steps.source.trees[0]
            )
            .into());
        }
    }
    let outputs = match last {
        Some((Input::Output(step), _)) => {
            let instruction =
                &tables.instructions[steps.steps[usize::from(step)].instruction as usize];
            instruction.operands.get(1..instruction.outputs.into()).unwrap_or_default()
        }
        _ => &[],
    };
    for (index, &wanted) in steps.source.further_results.iter().enumerate() {
        if outputs.get(index).is_none_or(|it| (tables.operand_types(it.kind) & wanted).is_empty()) {
            let (tree, number) = (steps.source.trees[0], index + 2);
            let message = format!(
                "result {number} of `{tree}` is {wanted}, and the pattern's last instruction has no such output"
            );
            return Err(message.into());
        }
    }
    Ok((steps.steps, last.map(|(input, _)| input)))
}

impl<'r> Steps<'_, '_, 'r> {
    fn instruction(&mut self, tree: &Tree<'r>, id: usize) -> Result<Option<Viewed>, Fault> {
        let instruction = &self.tables.instructions[id];
        tree.expect_operands(instruction.inputs().len())?;
        let input = |(child, operand)| self.input(child, instruction, operand);
        let inputs =
            tree.children.iter().zip(instruction.inputs()).map(input).collect::<Result<_, _>>()?;
        if self.steps.len() == MAX_PATTERN_NODES {
            return Err(format!("a pattern emits at most {MAX_PATTERN_NODES} instructions").into());
        }
        self.steps.push(Step { instruction: id as InstructionId, inputs });
        let output = instruction.operands.first().filter(|_| instruction.outputs > 0);
        Ok(output.map(|output| {
            (
                Input::Output(self.steps.len() as u8 - 1),
                Some(self.tables.operand_types(output.kind)),
            )
        }))
    }

    /// The test that a `$name` stands for.
    fn leaf(&self, tree: &Tree<'r>) -> Result<Option<usize>, Fault> {
        let Some(name) = tree.name.filter(|_| tree.children.is_empty()) else { return Ok(None) };
        let message = || format!("${name} is not bound: the pattern has no leaf of that name");
        Ok(Some(self.source.named(name).ok_or_else(message)?))
    }

    fn input(
        &mut self,
        tree: &Tree<'r>,
        instruction: &Instruction,
        operand: &Operand,
    ) -> Result<Input, Fault> {
        let tree = tree.annotated().unwrap_or(tree);
        let leaf = self.leaf(tree)?;
        let test = leaf.map(|index| self.source.tests[index]);
        let from_leaf = leaf.map(|index| Input::Leaf(index as u8));
        let (input, wanted) = match (operand.kind, tree.head, test.map(|test| test.check)) {
            (OperandKind::InClass(_) | OperandKind::InRegister(_), ..) => {
                return self.register_input(tree, instruction, operand);
            }
            (OperandKind::Immediate(min, max), head, check) => {
                let widest = test
                    .and_then(|test| test.types.iter().map(|ty| ty.lane().bits()).max())
                    .unwrap_or(64);
                let limit = i64::MAX >> (64 - widest);
                let input = match (head, check) {
                    (_, Some(Check::InRange(low, high)))
                        if min <= low.max(!limit) && high.min(limit) <= max =>
                    {
                        from_leaf
                    }
                    (Head::Number(number), None) | (_, Some(Check::IsNumber(number)))
                        if (min..=max).contains(&number) =>
                    {
                        Some(Input::Number(number))
                    }
                    _ => None,
                };
                (input, format!("a constant from {min} to {max}"))
            }
            (OperandKind::Memory, _, Some(Check::AsAddress | Check::Pooled))
            | (OperandKind::CondCode, _, Some(Check::AsCondition)) => (from_leaf, String::new()),
            (OperandKind::Memory, ..) => {
                let input = match tree.children[..] {
                    [] if tree.is("stack_temp") => Some(Input::StackTemp),
                    [Tree { head: Head::Number(bits), .. }] if tree.is("constant_pool") => {
                        Some(Input::PoolEntry(bits))
                    }
                    _ => None,
                };
                (input, "an address, such as addr:$p".to_owned())
            }
            (OperandKind::CondCode, ..) => {
                let code = tree
                    .record()
                    .filter(|record| record.is_a("CondCode"))
                    .map(|record| record.int("Encoding"))
                    .transpose()?;
                (code.map(Input::Number), "cond:$cc or a condition code".to_owned())
            }
            (OperandKind::BranchTarget, ..) => (None, "a block, which no pattern has".to_owned()),
        };
        let shown = leaf.map_or(tree, |index| self.source.trees[index]);
        input.ok_or_else(|| {
            format!(
                "${} of {} takes {wanted}, and `{shown}` is not sure to be one",
                operand.name, instruction.name
            )
            .into()
        })
    }

    fn register_input(
        &mut self,
        tree: &Tree<'r>,
        instruction: &Instruction,
        operand: &Operand,
    ) -> Result<Input, Fault> {
        let wanted = self.tables.operand_types(operand.kind);
        let physical = tree
            .record()
            .filter(|_| tree.name.is_none())
            .and_then(|record| self.tables.row(Table::Register, record));
        let outcome = match physical {
            Some(id) if self.is_reserved(tree.record()) && instruction.tied().is_none() => {
                Ok(Input::Physical(id as RegisterId))
            }
            Some(_) => Err(format!(
                "`{tree}` cannot be an operand here; only the stack and frame pointers can, untied"
            )
            .into()),
            None => self.register(tree).and_then(|(input, view)| {
                match (input, view) {
                    (Input::Leaf(leaf), None) => {
                        self.source.restrict(leaf.into(), wanted, instruction.name)?
                    }
                    (_, Some(types)) if types.0 & wanted.0 == 0 => {
                        let (types, wanted) = (types.to_string(), wanted.to_string());
                        return Err(format!(
                            "type mismatch: `{tree}` is {types}, but {} needs {wanted}",
                            instruction.name
                        )
                        .into());
                    }
                    _ => {}
                }
                Ok(input)
            }),
        };
        outcome.map_err(|fault: Fault| match operand.kind {
            OperandKind::InClass(class) if fault.note.is_none() => {
                let diagnostic = self.tables.classes[usize::from(class)].diagnostic;
                Fault { note: (!diagnostic.is_empty()).then(|| diagnostic.to_owned()), ..fault }
            }
            _ => fault,
        })
    }

    fn is_reserved(&self, register: Option<Record<'r>>) -> bool {
        let reserved = |field| {
            self.tables.records.get_original("SysV")?.def(field).ok().map(|record| record.name())
        };
        ["StackPointer", "FramePointer"]
            .into_iter()
            .any(|field| reserved(field) == register.map(|record| record.name()))
    }

    /// A tree whose value is in a register.
    fn register(&mut self, tree: &Tree<'r>) -> Result<Viewed, Fault> {
        if let Some(index) = self.leaf(tree)? {
            if self.source.tests[index].check != Check::AnyValue {
                return Err(format!("`{}` is not in a register", self.source.trees[index]).into());
            }
            return Ok((Input::Leaf(index as u8), None));
        }
        if tree.is("COPY_TO_REGCLASS") || tree.is("EXTRACT_SUBREG") {
            return self.view(tree);
        }
        if let Some(inner) = tree.annotated() {
            return self.register(inner);
        }
        let id = tree.record().and_then(|record| self.tables.row(Table::Instruction, record));
        let output = id.map(|id| self.instruction(tree, id)).transpose()?.flatten();
        output.ok_or_else(|| {
            format!("`{tree}` is not an instruction with an output, or a leaf of the pattern")
                .into()
        })
    }

    fn view(&mut self, tree: &Tree<'r>) -> Result<Viewed, Fault> {
        tree.expect_operands(2)?;
        let sub_register = |index: Record<'r>| {
            Type::int(
                index.int("Size").ok().filter(|_| index.is_a("SubRegIndex"))?.try_into().ok()?,
            )
        };
        let seen_as = &tree.children[1];
        let types = seen_as
            .leaf_types(self.tables)
            .or_else(|| Some(TypeSet::from_iter([sub_register(seen_as.record()?)?])));
        let Some((types, ty)) = types.and_then(|types| Some((types, types.iter().next()?))) else {
            return Err(
                format!("`{seen_as}` is not a register class or a sub-register index").into()
            );
        };
        let bank =
            TypeSet::matching(|other| other != Type::Void && Bank::of(other) == Bank::of(ty));
        let (input, view) = self.register(&tree.children[0])?;
        match (input, view) {
            (Input::Leaf(leaf), None) => {
                self.source.restrict(leaf.into(), bank, "a view that costs no instruction")?
            }
            (_, Some(own)) if own.0 & bank.0 == 0 => {
                return Err(
                    format!("`{tree}` would move a value to another kind of register").into()
                );
            }
            _ => {}
        }
        Ok((input, Some(types)))
    }
}
