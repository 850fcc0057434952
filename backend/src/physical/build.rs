//! From the allocator's tables to instructions.

use regalloc2::{Allocation, Edit, Function, InstOrEdit, OperandKind as Role, PReg};
use rustc_hash::FxHashMap;
use tdcc_ir::{Line, Slot, SlotData};
use tdcc_tables::{InstructionId, OperandKind};

use super::{Block, BlockData, Exit, Inst, MAX_REGISTERS, Physical, Units};
use crate::Machine;
use crate::allocate::{Adapter, Allocated};
use crate::selected::{Address, Base, Kind};

fn convert(blocks: &[regalloc2::Block]) -> impl Iterator<Item = Block> {
    blocks.iter().map(|block| Block(block.0))
}

pub(super) fn build<'a>(machine: &'a Machine, allocated: &Allocated<'a>) -> Physical<'a> {
    let Allocated { selected, output, homes, .. } = allocated;
    let mut first_segments = Vec::with_capacity(selected.blocks.len() + 1);
    first_segments.push(0);
    for block in &selected.blocks {
        let calls = selected.insts_of(block).iter().filter(|inst| inst.kind == Kind::Call).count();
        first_segments.push(first_segments[first_segments.len() - 1] + calls as u32 + 1);
    }
    let mut function = Physical {
        segment_count: first_segments[selected.blocks.len()],
        merged_segments: Vec::new(),
        machine,
        selected,
        blocks: cranelift_entity::PrimaryMap::with_capacity(selected.blocks.len()),
        order: (0..selected.blocks.len() as u32).map(Block).collect(),
        jump_tables: selected.jump_tables.iter().map(|it| convert(it).collect()).collect(),
        goto_targets: convert(&selected.goto_targets).collect(),
        slots: selected.frame.slots.clone(),
        asm_registers: vec![Vec::new(); selected.asms.len()],
        homes: *homes,
    };
    let (adapter, mut spill_slots) = (allocated.adapter(machine), FxHashMap::default());
    let call_clobbers = Units::of(machine.abi.caller_saved);
    for (index, block) in selected.blocks.iter().enumerate() {
        let mut data = BlockData {
            insts: Vec::with_capacity(block.insts.len() - 1),
            successors: convert(&block.successors).collect(),
            edge_segments: block.successors.iter().map(|it| first_segments[it.index()]).collect(),
            origin: index as u32,
            makes_frame: index == 0,
            is_kept: block.is_kept,
            is_cold: block.is_cold,
            is_edge: block.is_edge,
            ..BlockData::default()
        };
        let mut segment = first_segments[index];
        for step in output.block_insts_and_edits(&adapter, regalloc2::Block::new(index)) {
            let (from, to) = match step {
                InstOrEdit::Edit(&Edit::Move { from, to }) => (from, to),
                InstOrEdit::Inst(id) => {
                    let (inst, places) = (&selected.insts[id.index()], output.inst_allocs(id));
                    data.line = inst.line;
                    data.exit = match inst.kind {
                        Kind::Jump => Exit::Jump,
                        Kind::Branch => Exit::Branch(inst.condition),
                        _ => Exit::Last,
                    };
                    match inst.kind {
                        Kind::Copy => (places[1], places[0]),
                        Kind::Entry | Kind::Jump | Kind::Branch => continue,
                        _ => {
                            let mut inst = function.instruction(&adapter, id, places);
                            if inst.kind == Kind::Call {
                                segment += 1;
                                (inst.writes, inst.segment) =
                                    (inst.writes | call_clobbers, segment);
                            }
                            data.insts.push(inst);
                            continue;
                        }
                    }
                }
            };
            if from != to {
                data.insts.push(function.move_between(from, to, data.line, &mut spill_slots));
            }
        }
        function.blocks.push(data);
    }
    function
}

impl Physical<'_> {
    fn instruction(
        &mut self,
        adapter: &Adapter,
        id: regalloc2::Inst,
        places: &[Allocation],
    ) -> Inst {
        let source = &self.selected.insts[id.index()];
        let mut inst = Inst {
            kind: source.kind,
            condition: source.condition,
            immediate: source.immediate,
            address: source.address,
            ..blank(source.record, source.line)
        };
        let mut places =
            places.iter().map(|it| it.as_reg().expect("every operand gets a register"));
        let all = places.clone();
        if inst.kind == Kind::Asm {
            self.asm_registers[inst.immediate as usize] = places.collect();
            inst.writes = Units::of(adapter.inst_clobbers(id)) | Units::FLAGS;
        } else {
            let mut registers = inst.registers.iter_mut();
            for operand in self.machine.instruction(inst.record).operands.iter() {
                match operand.kind {
                    OperandKind::InClass(_) | OperandKind::InRegister(_) => {
                        let register = registers.next().expect("no record has more");
                        *register = places.next().expect("it is an operand");
                    }
                    OperandKind::Memory => {
                        inst.address_registers = inst.address.registers(&mut places)
                    }
                    _ => {}
                }
            }
            self.find_accesses(&mut inst);
        }
        // The operands of the others go beyond those of their records.
        if inst.kind != Kind::Plain {
            for (operand, register) in self.selected.operands_of(source).iter().zip(all) {
                *(if operand.kind() == Role::Def { &mut inst.writes } else { &mut inst.reads }) |=
                    Units::whole(register);
            }
        }
        if inst.kind == Kind::Call {
            inst.writes |= Units::FLAGS;
        }
        inst
    }

    fn move_between(
        &mut self,
        from: Allocation,
        to: Allocation,
        line: Line,
        spill_slots: &mut FxHashMap<Allocation, Slot>,
    ) -> Inst {
        let (register, place) = match (from.as_reg(), to.as_reg()) {
            (Some(from), Some(to)) => return self.copy(to, from, line),
            (Some(register), None) => (register, to),
            (None, register) => {
                (register.expect("regalloc2 never moves from memory to memory"), from)
            }
        };
        let home = self.homes[register.class() as usize];
        let class = &self.machine.target.classes[usize::from(home.class)];
        let data = SlotData { size: class.size, align: class.alignment };
        let slot = *spill_slots.entry(place).or_insert_with(|| self.slots.push(Some(data)));
        let mut inst = blank(if to.is_stack() { home.spill } else { home.reload }, line);
        (inst.registers[0], inst.address.base) = (register, Base::Slot(slot));
        self.find_accesses(&mut inst);
        inst
    }

    pub(super) fn copy(&self, to: PReg, from: PReg, line: Line) -> Inst {
        let mut inst =
            Inst { kind: Kind::Copy, ..blank(self.homes[to.class() as usize].copy, line) };
        inst.registers[..2].copy_from_slice(&[to, from]);
        self.find_accesses(&mut inst);
        inst
    }

    /// Sets what an instruction reads and writes to what its record's operands say.
    #[inline]
    pub(super) fn find_accesses(&self, inst: &mut Inst) {
        let facts = self.machine.facts(inst.record);
        let flags = |is_used| if is_used { Units::FLAGS } else { Units::NONE };
        let part =
            |register, is_wide| if is_wide { Units::whole(register) } else { Units::low(register) };
        (inst.reads, inst.writes) = (flags(facts.reads_flags), flags(facts.writes_flags));
        if facts.has_clobbers {
            inst.writes |= Units::of(self.machine.abi.clobbers[inst.record as usize]);
        }
        for (operand, &register) in facts.registers.iter().zip(&inst.registers) {
            match operand.is_output {
                true => inst.writes |= Units::whole(register),
                false => inst.reads |= part(register, operand.is_wide),
            }
        }
        for register in inst.address_registers.into_iter().flatten() {
            inst.reads |= part(register, !facts.has_narrow_address);
        }
    }
}

fn blank(record: InstructionId, line: Line) -> Inst {
    Inst {
        kind: Kind::Plain,
        record,
        registers: [PReg::invalid(); MAX_REGISTERS],
        condition: 0,
        immediate: 0,
        address: Address::default(),
        address_registers: [None; 2],
        reads: Units::NONE,
        writes: Units::NONE,
        line,
        segment: 0,
    }
}
