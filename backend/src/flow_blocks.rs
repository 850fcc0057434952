//! The control flow of selected code, for callers that count how often its blocks run.

use serde::{Deserialize, Serialize};
use tdcc_ir::Symbol;

use crate::selected::{Kind, MachineBlock, Selected};

/// A machine block. A [`Marker`](crate::listing::Marker) names one by its index.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FlowBlock {
    /// The number of its IR block, or of one that legalisation added. None for a block on an edge.
    pub origin: Option<usize>,
    /// If there are several, each has no other predecessor.
    pub successors: Vec<usize>,
    /// How many calls it makes, apart from a tail call.
    pub calls: usize,
    /// It is expected to run rarely.
    pub is_cold: bool,
}

impl Selected {
    /// The function that it is.
    pub fn symbol(&self) -> Symbol {
        self.symbol
    }

    /// Its blocks, in layout order.
    pub fn flow_blocks(&self) -> Vec<FlowBlock> {
        let block = |block: &MachineBlock| FlowBlock {
            origin: block.origin.map(|origin| origin.as_u32() as usize),
            successors: block.successors.iter().map(|successor| successor.index()).collect(),
            calls: self.insts_of(block).iter().filter(|inst| inst.kind == Kind::Call).count(),
            is_cold: block.is_cold,
        };
        self.blocks.iter().map(block).collect()
    }

    /// Gives a block a place in the listing even if it only jumps.
    pub fn keep_block(&mut self, block: usize) {
        self.blocks[block].is_kept = true;
    }
}
