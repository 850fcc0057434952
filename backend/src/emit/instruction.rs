//! Fills a record's operands in, to make an iced-x86 instruction or the site of a custom one.

use iced_x86::{Instruction, Register};
use regalloc2::PReg;
use tdcc_tables::{InstructionId, OperandKind};

use super::ListingBuilder;
use crate::Machine;
use crate::listing::{
    Item, Marker, Raw, Reference, ReferenceKind, Referent, Site, SiteOperand, sized_register,
};
use crate::physical::{Inst, Units};
use crate::selected::{self, Address, Base, Kind};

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
    pub(super) fn instruction(&mut self, inst: &Inst) {
        self.count_allocation_cost(inst);
        self.marker(Marker::Record(inst.record));
        self.real(inst.record, self.filling(inst));
    }

    fn filling<'i>(&self, inst: &'i Inst) -> Filling<'i> {
        let mut memory = self.memory(inst.address, inst.address_registers);
        if self.is_untracked(inst) {
            memory.segment = Register::DS;
        }
        let &Inst { immediate, condition, .. } = inst;
        Filling { registers: &inst.registers, immediate, condition, memory }
    }

    fn count_allocation_cost(&mut self, inst: &Inst) {
        if inst.kind == Kind::Copy {
            self.costs.moves += 1;
            self.marker(Marker::Move);
        }
        if self.code.spill_slot(inst).is_none() {
            return;
        }
        let facts = self.machine.facts(inst.record);
        if !facts.only_stores {
            self.costs.reloads += 1;
            self.marker(Marker::Reload);
        }
        if facts.only_stores || facts.updates_memory {
            self.costs.spills += 1;
            self.marker(Marker::Spill);
        }
    }

    /// Whether it is an indirect branch whose targets are not marked. A jump table is read-only.
    fn is_untracked(&self, inst: &Inst) -> bool {
        let roles = &self.machine.target.roles;
        self.function.marks_branch_targets
            && match self.function.special_call(inst.kind, inst.immediate) {
                Some(signature) => {
                    signature.no_track && inst.record != roles.call && inst.record != roles.jump
                }
                None => {
                    inst.kind == Kind::Dispatch && inst.immediate == selected::Inst::THROUGH_TABLE
                }
            }
    }

    /// An address, given its base and its index.
    pub(super) fn memory(&self, address: Address, registers: [Option<PReg>; 2]) -> MemoryOperand {
        let [base, index] = registers.map(|it| it.map_or(Register::None, Machine::whole_register));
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
            Base::Register => MemoryOperand::at(base, offset),
            Base::Slot(slot) => self.slot_address(slot, offset),
            Base::Symbol(symbol, kind) => {
                MemoryOperand::referring(Register::RIP, Referent::Symbol(symbol), offset, kind)
            }
            Base::Descriptor(symbol) => MemoryOperand::referring(
                base,
                Referent::Symbol(symbol),
                0,
                ReferenceKind::ThreadCall,
            ),
            Base::Pool(entry) => labelled(self.pool_label(entry)),
            Base::JumpTable(table) => labelled(self.table_label(table)),
        };
        (memory.index, memory.scale) = (index, address.scale);
        memory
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
                        instruction.set_op_register(position, sized_register(register, bits));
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

    /// `live` is what is read after it.
    pub(super) fn custom(&mut self, inst: &Inst, live: Units) {
        let (record, filling) = (inst.record, self.filling(inst));
        self.marker(Marker::Record(record));
        let mut registers = filling.registers.iter();
        let mut immediates =
            [filling.immediate as i32, (filling.immediate >> 32) as i32].into_iter();
        let number =
            |register: Register| (register != Register::None).then(|| register.number() as u8);
        let operands = self.machine.instruction(record).operands.iter().map(|operand| {
            let width =
                self.machine.target.operand_types(operand.kind).iter().next().map(|ty| ty.bits());
            match width.and_then(|bits| Some(sized_register(*registers.next()?, bits))) {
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
        let free =
            self.machine.abi.caller_saved.into_iter().filter(|&it| !live.meets(Units::whole(it)));
        let free_registers = free.map(Machine::whole_register).collect();
        self.items.push(Item::Custom(Box::new(Site {
            instruction: record as usize,
            operands,
            free_registers,
            code: Raw::default(),
        })));
    }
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
