//! The order in which a function's blocks stand in memory.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::analysis::{Loop, Loops, cold_blocks};
use tdcc_ir::{Block, Cfg, Dominators, Function, Module};

/// The reachable blocks: the entry first, each loop in one piece, and the cold blocks last. The
/// number says how many are not cold.
pub fn block_order(module: &Module, function: &Function) -> (Vec<Block>, usize) {
    let cfg = Cfg::new(function);
    if cfg.order.len() <= 2 {
        let count = cfg.order.len();
        return (cfg.order, count);
    }
    let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
    let cold = cold_blocks(module, function, &cfg);
    let (mut order, last) = split_off_cold(group_loops(&cfg.order, &loops), &cold);
    let warm = order.len();
    order.extend(last);
    (order, warm)
}

fn split_off_cold(order: Vec<Block>, cold: &EntitySet<Block>) -> (Vec<Block>, Vec<Block>) {
    order.into_iter().partition(|&block| !cold.contains(block))
}

/// Pulls each loop's blocks up to its header, and keeps the order otherwise.
fn group_loops(order: &[Block], loops: &Loops) -> Vec<Block> {
    let (mut top, mut members) = (Vec::new(), SecondaryMap::<Loop, Vec<Block>>::new());
    for &block in order {
        let owner = loops.headed_by(block).map_or(loops.of(block), |own| loops.all[own].parent);
        owner.map_or(&mut top, |owner| &mut members[owner]).push(block);
    }
    let mut grouped = Vec::with_capacity(order.len());
    top.reverse();
    while let Some(block) = top.pop() {
        grouped.push(block);
        if let Some(own) = loops.headed_by(block) {
            top.extend(members[own].iter().rev());
        }
    }
    grouped
}
