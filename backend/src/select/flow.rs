//! The machine blocks: those of the IR, and one on each edge that may need moves of its own.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::selected::MachineBlock;
use tdcc_ir::{Block, Exit, Function};

pub(super) struct Flow {
    /// Each IR block's machine block, and where its edges start in `edges`.
    blocks: SecondaryMap<Block, (u32, u32)>,
    /// The machine block that each edge of the IR enters.
    edges: Vec<regalloc2::Block>,
}

impl Flow {
    /// An edge's block follows the block that the edge leaves. The first `warm` blocks are not cold.
    pub fn new(function: &Function, layout: &[Block], warm: usize) -> (Flow, Vec<MachineBlock>) {
        let mut entries = function.block_map(0u32);
        layout
            .iter()
            .flat_map(|&block| &function.blocks[block].end.edges)
            .for_each(|edge| entries[edge.block] += 1);

        let mut flow = Flow {
            blocks: function.block_map((0, 0)),
            edges: Vec::with_capacity(2 * layout.len()),
        };
        let mut blocks = Vec::with_capacity(2 * layout.len());
        for (position, &block) in layout.iter().enumerate() {
            let is_cold = position >= warm;
            let end = &function.blocks[block].end;
            flow.blocks[block] = (blocks.len() as u32, flow.edges.len() as u32);
            blocks.push(MachineBlock { is_cold, origin: Some(block), ..MachineBlock::default() });
            let mut equal_edges = FxHashMap::default();
            for edge in &end.edges {
                let mut split = || {
                    blocks.push(MachineBlock {
                        is_edge: true,
                        is_cold: is_cold || edge.cold,
                        ..MachineBlock::default()
                    });
                    regalloc2::Block::new(blocks.len() - 1)
                };
                flow.edges.push(match end.exit {
                    Exit::Jump => regalloc2::Block::invalid(),
                    _ if entries[edge.block] == 1 && edge.args.is_empty() => {
                        regalloc2::Block::invalid()
                    }
                    Exit::Branch => split(),
                    _ => *equal_edges.entry((edge.block, &edge.args)).or_insert_with(split),
                });
            }
        }

        for &block in layout {
            let (source, first_edge) = (flow.block(block), flow.blocks[block].1 as usize);
            for (index, edge) in function.blocks[block].end.edges.iter().enumerate() {
                let (between, target) = (flow.edges[first_edge + index], flow.block(edge.block));
                if between.is_invalid() {
                    flow.edges[first_edge + index] = target;
                    link(&mut blocks, source, target);
                } else if blocks[between.index()].predecessors.is_empty() {
                    link(&mut blocks, source, between);
                    link(&mut blocks, between, target);
                    blocks[between.index()].is_cold |= blocks[target.index()].is_cold;
                }
            }
        }
        (flow, blocks)
    }

    pub fn block(&self, block: Block) -> regalloc2::Block {
        regalloc2::Block(self.blocks[block].0)
    }

    /// The machine block that each of a block's edges enters.
    pub fn targets(&self, function: &Function, block: Block) -> &[regalloc2::Block] {
        &self.edges[self.blocks[block].1 as usize..][..function.blocks[block].end.edges.len()]
    }
}

fn link(blocks: &mut [MachineBlock], from: regalloc2::Block, to: regalloc2::Block) {
    blocks[from.index()].successors.push(to);
    blocks[to.index()].predecessors.push(from);
}
