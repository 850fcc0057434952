//! Turns `while` loops into `do` loops behind a copy of their test, which saves a jump in every
//! round and lets invariant loads leave the loop.

use super::analysis::{Loops, has_cycle};
use super::duplicate::{copy_block, is_small, with_copies};
use tdcc_ir::{Block, Cfg, Dominators, Exit, Function};

const MAX_HEADER_SIZE: usize = 10;

/// Returns whether anything changed.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    if !has_cycle(cfg) {
        return false;
    }
    let loops = Loops::new(function, cfg, &Dominators::new(function, cfg));
    let mut headers = Vec::new();
    for (each, data) in &loops.all {
        let can_leave = |block: Block| {
            let end = &function.blocks[block].end;
            end.exit == Exit::Branch
                && end.edges.iter().any(|edge| !loops.contains(each, edge.block))
        };
        let sources = cfg.incoming(data.header).iter().map(|&(from, _)| from);
        let mut latches = sources.filter(|&from| loops.contains(each, from));
        if can_leave(data.header)
            && !latches.all(can_leave)
            && is_small(function, data.header, MAX_HEADER_SIZE)
        {
            headers.push(data.header);
        }
    }
    if headers.is_empty() {
        return false;
    }
    // A loop's copy must be made after its exits have been led to the copies of later loops.
    headers.sort_unstable_by_key(|&header| std::cmp::Reverse(cfg.position(header)));
    with_copies(function, &headers, |function| {
        for &header in &headers {
            let copy = copy_block(function, header);
            for &(from, index) in cfg.incoming_by_direction(header).0 {
                function.blocks[from].end.edges[index as usize].block = copy;
            }
        }
    });
    true
}
