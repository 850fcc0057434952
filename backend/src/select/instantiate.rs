//! Makes the instructions of a pattern that matched.

use std::borrow::Cow;

use regalloc2::{Operand, PReg, VReg};
use smallvec::SmallVec;
use tdcc_tables::{
    Check, Input, InstructionId, MAX_PATTERN_NODES, OperandKind, Pattern, RegisterId, Step,
};

use super::Selector;
use super::address::Memory;
use super::matcher::Seen;
use crate::error::Error;
use crate::selected::{Address, Base, Inst, Kind};
use tdcc_ir::{Op, SlotData, Type, Value};

/// An operand, ready for an instruction.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Register(VReg),
    /// A register that is not allocated.
    Physical(PReg),
    /// An immediate or a condition code.
    Number(i64),
    Memory(Memory),
}

impl Selector<'_> {
    pub(super) fn instantiate(
        &mut self,
        pattern: &'static Pattern,
        seen: &Seen,
        results: &[Option<VReg>],
        sole_use: bool,
    ) -> Result<(), Error> {
        let mut commutes = [false; MAX_PATTERN_NODES];
        for (commutes, step) in commutes.iter_mut().zip(pattern.steps.iter()) {
            *commutes = self.should_commute(step, seen);
        }
        // Making a constant may change the flags, so every leaf is made before the first step.
        let mut leaves: SmallVec<[Argument; 8]> = SmallVec::new();
        for (index, (test, &value)) in pattern.tests.iter().zip(seen).enumerate() {
            leaves.push(match test.check {
                Check::AnyValue => Argument::Register(self.register(value)?),
                Check::AsAddress => Argument::Memory(self.address(value, index == 0)?),
                Check::Pooled => {
                    let bits = self.function.as_bits(value).unwrap_or(0).to_le_bytes();
                    Argument::Memory(
                        self.pooled(bits[..self.function.ty(value).bytes() as usize].into()),
                    )
                }
                _ => Argument::Number(self.function.as_splat(value).unwrap_or(0)),
            });
        }

        let mut outputs: SmallVec<[VReg; 8]> = SmallVec::new();
        for (position, step) in pattern.steps.iter().enumerate() {
            let mut arguments: SmallVec<[Argument; 4]> = SmallVec::new();
            for &input in step.inputs.iter() {
                arguments.push(match input {
                    Input::Leaf(leaf)
                        if pattern.tests[usize::from(leaf)].check == Check::AsCondition =>
                    {
                        let value = seen[usize::from(leaf)];
                        let sole_use =
                            sole_use && (leaf == 0 || self.usage.dies_at(value, self.here));
                        Argument::Number(self.condition(value, sole_use)?.into())
                    }
                    Input::Leaf(leaf) => leaves[usize::from(leaf)],
                    Input::Output(earlier) => Argument::Register(outputs[usize::from(earlier)]),
                    Input::Number(number) => Argument::Number(number),
                    Input::Physical(id) => Argument::Physical(self.physical(id)),
                    Input::PoolEntry(bits) => {
                        Argument::Memory(self.pooled(bits.to_le_bytes()[..].into()))
                    }
                    Input::StackTemp => Argument::Memory(self.stack_temp()),
                });
            }
            if commutes[position] {
                arguments.swap(0, 1);
            }
            let is_last = pattern.result == Some(Input::Output(position as u8));
            outputs.push(self.push_results(
                step.instruction,
                if is_last { results } else { &[] },
                &arguments,
            ));
            self.out.insts.last_mut().into_iter().for_each(|inst| inst.pattern = Some(pattern));
        }

        if let ([Some(result)], Some(Input::Leaf(leaf))) = (results, pattern.result)
            && let Argument::Register(source) = leaves[usize::from(leaf)]
        {
            self.aliases[result.vreg()] = source;
        }
        Ok(())
    }

    /// A two-address instruction should overwrite an input that is not needed afterwards, and best
    /// a block parameter, whose next value it often computes. It must be asked before the inputs are.
    fn should_commute(&self, step: &Step, seen: &Seen) -> bool {
        let rank = |leaf: u8| {
            let value: Value = seen[usize::from(leaf)];
            let op = self.function.op(value);
            (
                self.is_last_use(value) && !op.is_constant(),
                op.is_constant(),
                !self.is_wanted(value),
                op == Op::Param,
            )
        };
        let commutable = self.machine.instruction(step.instruction).commutable;
        commutable
            && matches!(step.inputs[..], [Input::Leaf(first), Input::Leaf(second), ..] if rank(second) > rank(first))
    }

    /// Appends an instruction, and gives the register of its output.
    pub(super) fn push(
        &mut self,
        id: InstructionId,
        output: Option<VReg>,
        arguments: &[Argument],
    ) -> VReg {
        self.push_results(id, &[output], arguments)
    }

    /// The same, with any number of outputs. Those without a register in `outputs` get a new one.
    fn push_results(
        &mut self,
        id: InstructionId,
        outputs: &[Option<VReg>],
        arguments: &[Argument],
    ) -> VReg {
        let record = self.machine.instruction(id);
        let mut arguments = Cow::Borrowed(arguments);
        if record.operands.iter().any(|operand| matches!(operand.kind, OperandKind::InRegister(_)))
        {
            arguments.to_mut().iter_mut().for_each(|argument| self.drop_index(argument));
        }

        if !self.machine.is_real(id) {
            arguments.to_mut().iter_mut().for_each(|argument| self.drop_symbol(argument));
        }

        let (mut inst, mut has_immediate) = (self.begin(Kind::Plain, id), false);
        let first = self.out.operands.len();
        for index in 0..usize::from(record.outputs) {
            let kind = record.operands[index].kind;
            let given = outputs.get(index).copied().flatten();
            let result = given.unwrap_or_else(|| self.temporary(self.operand_type(kind)));
            let operand = match kind {
                OperandKind::InRegister(id) => {
                    Operand::reg_fixed_def(result, self.fix(self.physical(id)))
                }
                _ => Operand::reg_def(result),
            };
            self.out.operands.push(operand);
        }
        for (operand, &argument) in record.inputs().iter().zip(&*arguments) {
            if let Some(output) = operand.tied {
                let input = self.out.operands.len() - first;
                let output = &mut self.out.operands[first + usize::from(output)];
                *output = Operand::reg_reuse_def(output.vreg(), input);
            }
            match (operand.kind, argument) {
                (OperandKind::InRegister(id), Argument::Register(source)) => {
                    let register = self.fix(self.physical(id));
                    self.out.operands.push(Operand::reg_fixed_use(source, register));
                }
                (_, Argument::Register(source)) => self.out.operands.push(Operand::reg_use(source)),
                (_, Argument::Physical(register)) => {
                    self.out.operands.push(Operand::fixed_nonallocatable(register))
                }
                (OperandKind::CondCode, Argument::Number(code)) => inst.condition = code as u8,
                (_, Argument::Number(second)) if has_immediate => {
                    inst.immediate = i64::from(inst.immediate as u32) | second << 32
                }
                (_, Argument::Number(number)) => (inst.immediate, has_immediate) = (number, true),
                (_, Argument::Memory(memory)) => {
                    inst.address = memory.address;
                    self.out.operands.extend(memory.registers().map(Operand::reg_use));
                }
            }
        }
        if !record.clobbers.is_empty() {
            self.out.fixed.union_from(self.machine.abi.clobbers[id as usize]);
        }
        self.end(inst);
        if record.outputs == 0 { VReg::invalid() } else { self.out.operands[first].vreg() }
    }

    /// The bytes of a custom instruction hold no relocation.
    fn drop_symbol(&mut self, argument: &mut Argument) {
        if let Argument::Memory(memory) = argument
            && !matches!(memory.address.base, Base::None | Base::Register | Base::Slot(_))
        {
            *memory = self.through_register(*memory);
        }
    }

    /// An instruction with a fixed register and an index could need more than the shortest order has.
    fn drop_index(&mut self, argument: &mut Argument) {
        if let Argument::Memory(memory) = argument
            && memory.address.scale != 0
        {
            *memory = self.through_register(*memory);
        }
    }

    /// Starts an instruction whose operands are appended next.
    #[inline]
    pub(super) fn begin(&self, kind: Kind, record: InstructionId) -> Inst {
        let start = self.out.operands.len() as u32;
        Inst {
            kind,
            operands: start..start,
            record,
            condition: 0,
            immediate: 0,
            address: Address::default(),
            line: self.line,
            pattern: None,
        }
    }

    #[inline]
    pub(super) fn end(&mut self, mut inst: Inst) {
        inst.operands.end = self.out.operands.len() as u32;
        self.out.insts.push(inst);
    }

    /// Notes that the function names this register, so that it is not renamed.
    pub(super) fn fix(&mut self, register: PReg) -> PReg {
        self.out.fixed.add(register);
        register
    }

    pub(super) fn physical(&self, id: RegisterId) -> PReg {
        self.machine.physical(id).expect("tdgen admits only registers that hold values")
    }

    #[inline]
    fn operand_type(&self, kind: OperandKind) -> Type {
        self.machine
            .target
            .operand_types(kind)
            .iter()
            .next()
            .expect("tdgen admits only outputs that hold values")
    }

    /// The place of these bytes among the function's constants.
    pub(super) fn pooled(&mut self, mut bytes: SmallVec<[u8; 16]>) -> Memory {
        let align = bytes.len().next_power_of_two().clamp(4, bytes.inline_size());
        bytes.resize(bytes.len().next_multiple_of(align), 0);
        let index = *self.pool_indexes.entry(bytes).or_insert_with_key(|bytes| {
            self.out.pool.push(bytes.clone());
            self.out.pool.len() as u32 - 1
        });
        Memory::at(Base::Pool(index), 0)
    }

    fn stack_temp(&mut self) -> Memory {
        let size = Type::V2I64.bytes();
        let slot = *self
            .stack_temp
            .get_or_insert_with(|| self.out.frame.slots.push(Some(SlotData { size, align: size })));
        Memory::at(Base::Slot(slot), 0)
    }
}
