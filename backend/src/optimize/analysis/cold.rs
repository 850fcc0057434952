//! Which blocks rarely run.

use cranelift_entity::EntitySet;

use super::direct_callee;
use tdcc_ir::{Block, Cfg, Exit, Function, Module};

/// The blocks that call a cold function, that can only end the program or leave by a long jump, or
/// that only cold edges and cold blocks lead to.
pub fn cold_blocks(module: &Module, function: &Function, cfg: &Cfg) -> EntitySet<Block> {
    let mut cold = EntitySet::with_capacity(function.blocks.len());
    for &block in cfg.order[1..].iter().rev() {
        let data = &function.blocks[block];
        let mut callees = data.body.iter().filter_map(|&value| direct_callee(function, value));
        // A back edge's target is not cold yet, so a loop that runs until `exit` stays warm.
        let leads_to_cold = data.end.exit != Exit::Return
            && data.end.edges.iter().all(|edge| cold.contains(edge.block));
        if leads_to_cold
            || callees.any(|symbol| module.symbols[symbol].cold || module.symbols[symbol].no_return)
        {
            cold.insert(block);
        }
    }
    for &block in &cfg.order[1..] {
        if cfg.incoming_by_direction(block).0.iter().all(|&(from, index)| {
            cold.contains(from) || function.blocks[from].end.edges[index as usize].cold
        }) {
            cold.insert(block);
        }
    }
    cold
}
