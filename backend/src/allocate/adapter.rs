//! A selected function, as regalloc2 wants to see it.

use regalloc2::{
    Block, Inst, InstRange, Operand, OperandConstraint, OperandKind, PRegSet, RegClass, VReg,
};
use tdcc_tables::Home;

use crate::Machine;
use crate::selected::{Kind, Selected};

/// The bytes that one step in the numbers of spill slots stands for.
pub(super) const SPILL_UNIT: u32 = 4;

pub(crate) struct Adapter<'a> {
    pub machine: &'a Machine,
    pub selected: &'a Selected,
    pub homes: [&'static Home; 2],
}

impl regalloc2::Function for Adapter<'_> {
    fn num_insts(&self) -> usize {
        self.selected.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.selected.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let range = &self.selected.blocks[block.index()].insts;
        InstRange::new(Inst(range.start), Inst(range.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.selected.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.selected.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.selected.blocks[block.index()].params
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(self.selected.insts[inst.index()].kind, Kind::Leave | Kind::Unreachable)
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(self.selected.insts[inst.index()].kind, Kind::Jump | Kind::Branch | Kind::Dispatch)
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.selected.blocks[block.index()].args
    }

    #[inline]
    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        self.selected.operands_of(&self.selected.insts[inst.index()])
    }

    #[inline]
    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let inst = &self.selected.insts[inst.index()];
        let mut clobbers = match inst.kind {
            Kind::Call => self.machine.abi.caller_saved,
            Kind::Asm => self.selected.asms[inst.immediate as usize].clobbers,
            _ => return self.machine.abi.clobbers[inst.record as usize],
        };
        for operand in self.selected.operands_of(inst) {
            if let (OperandKind::Def, OperandConstraint::FixedReg(result)) =
                (operand.kind(), operand.constraint())
            {
                clobbers.remove(result);
            }
        }
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.selected.vreg_count
    }

    /// regalloc2 aligns a slot to its size.
    fn spillslot_size(&self, class: RegClass) -> usize {
        let class = &self.machine.target.classes
            [usize::from(self.homes[usize::from(class != RegClass::Int)].class)];
        class.size.max(class.alignment).next_power_of_two().div_ceil(SPILL_UNIT) as usize
    }

    fn is_block_cold(&self, block: Block) -> bool {
        self.selected.blocks[block.index()].is_cold
    }
}
