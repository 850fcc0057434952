//! Fills a record's operands in, to make an iced-x86 instruction or the site of a custom one.

use std::slice::Iter;

use iced_x86::{Instruction, Register};
use regalloc2::{Allocation, PReg};
use smallvec::SmallVec;
use tdcc_tables::{InstructionId, OperandKind};

use super::ListingBuilder;
use crate::Machine;
use crate::listing::{Item, Raw, Reference, ReferenceKind, Referent, Site, SiteOperand};
use crate::selected::{Address, Base, Inst, Kind};

/// An address in physical registers, or a call's target.
#[derive(Clone, Copy, Default)]
pub(super) struct MemoryOperand {
    pub base: Register,
    pub index: Register,
    pub scale: u8,
    pub displacement: i32,
    pub reference: Option<Reference>,
    /// The segment prefix. On an indirect branch, that of `ds` means `notrack`.
    segment: Register,
}

impl MemoryOperand {
    pub fn at(base: Register, displacement: i32) -> MemoryOperand {
        MemoryOperand { base, displacement, ..MemoryOperand::default() }
    }

    /// At an offset from the thread pointer.
    pub fn in_thread(displacement: i32) -> MemoryOperand {
        MemoryOperand { segment: Register::FS, ..MemoryOperand::at(Register::None, displacement) }
    }

    fn referring(base: Register, to: Referent, addend: i32, kind: ReferenceKind) -> MemoryOperand {
        MemoryOperand {
            base,
            reference: Some(Reference { to, addend, kind }),
            ..MemoryOperand::default()
        }
    }
}

/// The operands of one instruction.
#[derive(Clone, Copy, Default)]
pub(super) struct Filling<'a> {
    /// One for each register operand of the record.
    pub registers: &'a [PReg],
    pub immediate: i64,
    pub condition: u8,
    pub memory: MemoryOperand,
}

impl<'a> Filling<'a> {
    pub fn registers(registers: &'a [PReg]) -> Filling<'a> {
        Filling { registers, ..Filling::default() }
    }
}

impl ListingBuilder<'_> {
    pub(super) fn instruction(&mut self, id: regalloc2::Inst) {
        let inst = &self.function.insts[id.index()];
        let mut allocations = self.allocated.output.inst_allocs(id).iter();
        let mut registers: SmallVec<[PReg; 8]> = SmallVec::new();
        let mut memory = MemoryOperand::default();
        for operand in self.machine.instruction(inst.record).operands.iter() {
            match operand.kind {
                OperandKind::InClass(_) | OperandKind::InRegister(_) => {
                    registers.push(next_register(&mut allocations))
                }
                OperandKind::Memory | OperandKind::BranchTarget => {
                    memory = self.memory(inst.address, &mut allocations)
                }
                OperandKind::Immediate(..) | OperandKind::CondCode => {}
            }
        }
        if self.is_untracked(inst) {
            memory.segment = Register::DS;
        }
        let filling = Filling {
            registers: &registers,
            immediate: inst.immediate,
            condition: inst.condition,
            memory,
        };
        if self.machine.is_real(inst.record) {
            self.real(inst.record, filling)
        } else {
            self.custom(id, filling)
        }
    }

    /// Whether it is an indirect branch whose targets are not marked. A jump table is read-only.
    fn is_untracked(&self, inst: &Inst) -> bool {
        self.function.marks_branch_targets
            && match self.function.special_call(inst) {
                Some(signature) => signature.no_track && inst.address.base == Base::None,
                None => inst.kind == Kind::Dispatch && inst.immediate == Inst::THROUGH_TABLE,
            }
    }

    /// An address whose registers are the next of `places`.
    pub(super) fn memory(&self, address: Address, places: &mut Iter<Allocation>) -> MemoryOperand {
        let mut next = || Machine::whole_register(next_register(places));
        let offset = address.displacement;
        let labelled = |label| {
            MemoryOperand::referring(
                Register::RIP,
                Referent::Label(label),
                offset,
                ReferenceKind::Relative,
            )
        };
        let mut memory = match address.base {
            Base::None => MemoryOperand::at(Register::None, offset),
            Base::Register => MemoryOperand::at(next(), offset),
            Base::Slot(slot) => self.slot_address(slot, offset),
            Base::Symbol(symbol, kind) => {
                MemoryOperand::referring(Register::RIP, Referent::Symbol(symbol), offset, kind)
            }
            Base::Descriptor(symbol) => MemoryOperand::referring(
                next(),
                Referent::Symbol(symbol),
                0,
                ReferenceKind::ThreadCall,
            ),
            Base::Pool(entry) => labelled(self.pool_label(entry)),
            Base::JumpTable(table) => labelled(self.table_label(table)),
        };
        if address.scale != 0 {
            (memory.index, memory.scale) = (next(), address.scale);
        }
        memory
    }

    /// One of the allocator's moves.
    pub(super) fn copy(&mut self, from: Allocation, to: Allocation) {
        let home = |register: PReg| self.allocated.homes[register.class() as usize];
        match (from.as_reg(), to.as_reg(), from.as_stack().or(to.as_stack())) {
            _ if from == to => {}
            (Some(from), Some(to), _) => {
                self.costs.moves += 1;
                self.real(home(to).copy, Filling::registers(&[to, from]));
            }
            (Some(from), None, Some(slot)) => {
                self.costs.spills += 1;
                self.real(
                    home(from).spill,
                    Filling { memory: self.spill_address(slot), ..Filling::registers(&[from]) },
                );
            }
            (None, Some(to), Some(slot)) => {
                self.costs.reloads += 1;
                self.real(
                    home(to).reload,
                    Filling { memory: self.spill_address(slot), ..Filling::registers(&[to]) },
                );
            }
            _ => unreachable!("regalloc2 never moves from memory to memory"),
        }
    }

    pub(super) fn real(&mut self, id: InstructionId, filling: Filling<'_>) {
        let mut instruction = self.machine.templates(id)[usize::from(filling.condition)];
        let mut registers = filling.registers.iter();
        for operand in self.machine.instruction(id).operands.iter() {
            let mut positions = (0..instruction.op_count())
                .filter(|position| operand.positions >> position & 1 != 0);
            match operand.kind {
                OperandKind::InClass(_) | OperandKind::InRegister(_) => {
                    let register = *registers.next().expect("there is one for each operand");
                    for position in positions {
                        // The template's register tells the width that the encoding has.
                        let bits = instruction.op_register(position).size() as u32 * 8;
                        instruction
                            .set_op_register(position, Machine::sized_register(register, bits));
                    }
                }
                OperandKind::Immediate(..) => {
                    if let Some(position) = positions.next() {
                        instruction.set_immediate_i64(position, filling.immediate);
                    }
                }
                OperandKind::Memory => set_memory(&mut instruction, &filling.memory),
                OperandKind::CondCode | OperandKind::BranchTarget => {}
            }
        }
        if filling.memory.segment != Register::None {
            instruction.set_segment_prefix(filling.memory.segment);
        }
        self.items.push(Item::Real(instruction, filling.memory.reference));
    }

    fn custom(&mut self, id: regalloc2::Inst, filling: Filling<'_>) {
        let record = self.function.insts[id.index()].record;
        let mut registers = filling.registers.iter();
        let mut immediates =
            [filling.immediate as i32, (filling.immediate >> 32) as i32].into_iter();
        let number =
            |register: Register| (register != Register::None).then(|| register.number() as u8);
        let operands = self.machine.instruction(record).operands.iter().map(|operand| {
            let width =
                self.machine.target.operand_types(operand.kind).iter().next().map(|ty| ty.bits());
            match width.and_then(|bits| Some(Machine::sized_register(*registers.next()?, bits))) {
                Some(register) => SiteOperand::Register(register),
                None if operand.kind == OperandKind::Memory => {
                    SiteOperand::Memory(tdcc_runtime::Address {
                        base: number(filling.memory.base)
                            .map_or(tdcc_runtime::Base::None, tdcc_runtime::Base::Register),
                        index: number(filling.memory.index),
                        scale: filling.memory.scale.max(1),
                        displacement: filling.memory.displacement,
                    })
                }
                None => SiteOperand::Immediate(immediates.next().unwrap_or(0).into()),
            }
        });
        let operands = operands.collect();
        let free = self
            .free_registers
            .get_or_insert_with(|| self.allocated.free_registers(self.machine))[id.index()];
        let free_registers = free.into_iter().map(Machine::whole_register).collect();
        self.items.push(Item::Custom(Box::new(Site {
            instruction: record as usize,
            operands,
            free_registers,
            code: Raw::default(),
        })));
    }
}

fn next_register(places: &mut Iter<Allocation>) -> PReg {
    places.next().and_then(|place| place.as_reg()).expect("every operand gets a register")
}

fn set_memory(instruction: &mut Instruction, memory: &MemoryOperand) {
    // iced-x86 takes size 1 as "the shortest that fits", and 8 as the 32 bits of a 64-bit address.
    let size = match memory.base {
        Register::None | Register::RIP => 8,
        _ => u32::from(memory.displacement != 0),
    };
    instruction.set_memory_base(memory.base);
    instruction.set_memory_index(memory.index);
    instruction.set_memory_index_scale(memory.scale.max(1).into());
    instruction.set_memory_displacement64(i64::from(memory.displacement) as u64);
    instruction.set_memory_displ_size(size);
}
