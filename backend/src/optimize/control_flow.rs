//! Tidies the control flow graph: skips empty blocks, folds branches whose edges agree, joins each
//! block to its only predecessor, and empties the blocks that nothing reaches.

use super::edit::{Replacements, take_edge};
use tdcc_ir::{Block, BlockData, Cfg, Edge, Exit, Function};

/// Returns whether the graph changed.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    let has_skipped = skip_empty_blocks(function, cfg);
    let order = has_skipped.then(|| function.reverse_postorder());
    join_blocks(function, order.as_ref().unwrap_or(&cfg.order)) | has_skipped
}

fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut has_changed = false;
    let mut skippable = function.block_map(false);
    // Later blocks come first, so an edge needs just one step past any run of empty blocks.
    for &block in cfg.order.iter().rev() {
        for index in 0..function.blocks[block].end.edges.len() {
            let end = &function.blocks[block].end;
            let edge = &end.edges[index];
            // Where many edges share an empty block, they share the copies of its arguments too.
            // Labels stay apart, for their addresses may be compared.
            if skippable[edge.block]
                && end.exit != Exit::Indirect
                && let empty = &function.blocks[edge.block]
                && (matches!(end.exit, Exit::Jump | Exit::Branch)
                    || empty.end.edges[0].args.is_empty())
            {
                function.blocks[block].end.edges[index] = edge_through(edge, empty);
                has_changed = true;
            }
        }
        let end = &function.blocks[block].end;
        if end.exit == Exit::Branch {
            let is_dead_end = |edge: &Edge| {
                let data = &function.blocks[edge.block];
                edge.block != block && data.body.is_empty() && data.end.exit == Exit::Unreachable
            };
            if let Some(dead) = end.edges.iter().position(is_dead_end) {
                take_edge(&mut function.blocks[block].end, 1 - dead);
                has_changed = true;
            }
        }
        let end = &mut function.blocks[block].end;
        if let [first, others @ ..] = &end.edges[..]
            && !matches!(end.exit, Exit::Jump | Exit::Indirect)
            && others.iter().all(|edge| edge.block == first.block && edge.args == first.args)
        {
            take_edge(end, 0);
            has_changed = true;
        }
        skippable[block] = is_skippable(function, cfg, block);
    }
    has_changed
}

fn is_skippable(function: &Function, cfg: &Cfg, block: Block) -> bool {
    const MAX_PARAMS: usize = 16;
    let data = &function.blocks[block];
    if !data.body.is_empty() || data.end.exit != Exit::Jump || data.end.edges[0].block == block {
        return false;
    }
    // If the block dominates no other, its parameters have no use but its own jump.
    let target = data.end.edges[0].block;
    let mut earlier = cfg.incoming(target).iter().take(2).map(|&(from, _)| cfg.position(from));
    let is_bypassed = earlier.next().is_some_and(|from| from < cfg.position(block));
    data.params.is_empty() || data.params.len() <= MAX_PARAMS && is_bypassed
}

/// The edge that does what `edge` and the jump of the `empty` block at its end do.
fn edge_through(edge: &Edge, empty: &BlockData) -> Edge {
    let mut onward = empty.end.edges[0].clone();
    for arg in &mut onward.args {
        if let Some(index) = empty.params.iter().position(|param| param == arg) {
            *arg = edge.args[index];
        }
    }
    onward.cold |= edge.cold;
    onward
}

fn join_blocks(function: &mut Function, order: &[Block]) -> bool {
    let mut incoming = function.block_map(0u32);
    for edge in order.iter().flat_map(|&block| &function.blocks[block].end.edges) {
        incoming[edge.block] += 1;
    }
    for (_, data) in function.blocks.iter_mut().skip(1).filter(|(block, _)| incoming[*block] == 0) {
        *data = BlockData::default();
    }
    let mut replacements = Replacements::default();
    let mut has_changed = false;
    for &block in order {
        while let end = &function.blocks[block].end
            && end.exit == Exit::Jump
            && let next = end.edges[0].block
            && incoming[next] == 1
        {
            let next = std::mem::take(&mut function.blocks[next]);
            let data = &mut function.blocks[block];
            for (&param, &arg) in next.params.iter().zip(&data.end.edges[0].args) {
                replacements.insert(param, arg);
            }
            data.body.extend(next.body);
            data.end = next.end;
            has_changed = true;
        }
    }
    replacements.apply(function);
    has_changed
}
