//! The ends of blocks.

use regalloc2::{Operand, VReg};

use super::Selector;
use super::address::Memory;
use super::flow::Flow;
use super::instantiate::Argument;
use crate::error::Error;
use crate::selected::{Base, Inst, Kind};
use tdcc_ir::{Block, Edge, Exit, Type, Value};

impl Selector<'_> {
    /// Fills the blocks that stand on a block's edges.
    pub(super) fn edge_blocks(&mut self, flow: &Flow, block: Block) -> Result<(), Error> {
        for (edge, &target) in
            self.function.blocks[block].end.edges.iter().zip(flow.targets(self.function, block))
        {
            let between = &self.out.blocks[target.index()];
            if between.is_edge && between.insts.is_empty() {
                let start = self.out.insts.len() as u32;
                self.jump(target, edge)?;
                self.out.blocks[target.index()].insts = start..self.out.insts.len() as u32;
            }
        }
        Ok(())
    }

    pub(super) fn exit(&mut self, flow: &Flow, block: Block) -> Result<(), Error> {
        let (end, roles) = (&self.function.blocks[block].end, &self.machine.target.roles);
        match end.exit {
            Exit::Unreachable => self.end(self.begin(Kind::Unreachable, roles.trap)),
            Exit::Return => self.ret(&end.args)?,
            Exit::Jump => self.jump(flow.block(block), &end.edges[0])?,
            Exit::Branch => {
                let condition =
                    self.condition(end.args[0], self.usage.dies_at(end.args[0], self.here))?;
                self.end(Inst { condition, ..self.begin(Kind::Branch, roles.branch) });
            }
            Exit::Table => {
                self.out.jump_tables.push(flow.targets(self.function, block).to_vec());
                let target = self.table_entry(end.args[0])?;
                self.dispatch(target, Inst::THROUGH_TABLE);
            }
            Exit::Indirect => {
                self.out.goto_targets = flow.targets(self.function, block).to_vec();
                let target = self.register(end.args[0])?;
                self.dispatch(target, 0);
            }
            Exit::Switch(_) => unreachable!("switches are lowered before selection"),
        }
        Ok(())
    }

    fn jump(&mut self, from: regalloc2::Block, edge: &Edge) -> Result<(), Error> {
        self.out.blocks[from.index()].args =
            edge.args.iter().map(|&arg| self.register(arg)).collect::<Result<_, _>>()?;
        self.end(self.begin(Kind::Jump, self.machine.target.roles.jump));
        Ok(())
    }

    /// The address that the newest jump table has at an index.
    fn table_entry(&mut self, index: Value) -> Result<VReg, Error> {
        let roles = &self.machine.target.roles;
        let index = self.register(index)?;
        let table = Memory::at(Base::JumpTable(self.out.jump_tables.len() as u32 - 1), 0);
        let start = self.push(roles.make_address, None, &[Argument::Memory(table)]);
        let mut entry = Memory { index, ..Memory::at_register(start) };
        entry.address.scale = Type::I32.bytes() as u8;
        let distance = self.push(roles.load_table_entry, None, &[Argument::Memory(entry)]);
        Ok(self.push(
            roles.add_address,
            None,
            &[Argument::Register(distance), Argument::Register(start)],
        ))
    }

    fn dispatch(&mut self, target: VReg, immediate: i64) {
        let inst = Inst {
            immediate,
            ..self.begin(Kind::Dispatch, self.machine.target.roles.jump_indirect)
        };
        self.out.operands.push(Operand::reg_use(target));
        self.end(inst);
    }
}
