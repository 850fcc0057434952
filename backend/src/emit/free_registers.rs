//! Which physical registers hold nothing after each instruction. A custom instruction's stub may
//! use those without saving them.

use regalloc2::{Block, Edit, Function, Inst, InstOrEdit, OperandKind, PRegSet};

use crate::Machine;
use crate::allocate::{Adapter, Allocated};

pub(super) struct FreeRegisters(Vec<PRegSet>);

impl FreeRegisters {
    pub fn new(machine: &Machine, allocated: &Allocated<'_>) -> FreeRegisters {
        let Allocated { selected, output, homes } = allocated;
        let function = Adapter { machine, selected, homes: *homes };
        let mut free = vec![PRegSet::empty(); selected.insts.len()];
        let mut live_in = vec![PRegSet::empty(); selected.blocks.len()];
        let mut pending: Vec<Block> = (0..selected.blocks.len()).map(Block::new).collect();
        while let Some(block) = pending.pop() {
            let mut live = function
                .block_succs(block)
                .iter()
                .fold(PRegSet::empty(), |live, next| live | live_in[next.index()]);
            let steps: Vec<_> = output.block_insts_and_edits(&function, block).collect();
            for step in steps.into_iter().rev() {
                match step {
                    InstOrEdit::Edit(Edit::Move { from, to }) => {
                        to.as_reg().into_iter().for_each(|register| live.remove(register));
                        from.as_reg().into_iter().for_each(|register| live.add(register));
                    }
                    InstOrEdit::Inst(inst) => {
                        let registers = |kind: OperandKind| -> PRegSet {
                            let places =
                                function.inst_operands(inst).iter().zip(output.inst_allocs(inst));
                            places
                                .filter(|(operand, _)| operand.kind() == kind)
                                .filter_map(|(_, place)| place.as_reg())
                                .collect()
                        };
                        free[inst.index()] = machine.abi.caller_saved & live.invert();
                        let written = registers(OperandKind::Def) | function.inst_clobbers(inst);
                        live = live & written.invert() | registers(OperandKind::Use);
                    }
                }
            }
            if std::mem::replace(&mut live_in[block.index()], live) != live {
                pending.extend(function.block_preds(block));
            }
        }
        FreeRegisters(free)
    }

    pub fn after(&self, inst: Inst) -> PRegSet {
        self.0[inst.index()]
    }
}
