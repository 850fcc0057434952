//! The final order of blocks, now that it is known which edges needed moves.

use cranelift_entity::{EntityRef, EntitySet};

use super::{Block, Exit, Physical};
use crate::options::Options;
use crate::selected::Kind;

pub(super) fn run(function: &mut Physical, options: Options) {
    skip_empty_blocks(function);
    if options.optimize && !options.for_size {
        mark_hot_loops(function);
    }
    place_edges(function);
}

/// Leads every edge past the blocks that only jump, and drops those that nothing leads to then.
pub(super) fn skip_empty_blocks(function: &mut Physical) {
    let mut next: Vec<Block> = function.blocks.keys().collect();
    for &block in &function.order[1..] {
        let data = &function.blocks[block];
        if data.insts.is_empty() && data.exit == Exit::Jump && !data.makes_frame && !data.is_kept {
            next[block.index()] = data.successors[0];
        }
    }
    // Each chain is followed once. Blocks on it point at themselves meanwhile, which ends a cycle.
    let mut chain = Vec::new();
    for start in function.blocks.keys() {
        let mut at = start;
        while next[at.index()] != at {
            chain.push(at);
            at = std::mem::replace(&mut next[at.index()], at);
        }
        chain.drain(..).for_each(|block| next[block.index()] = at);
    }

    // Interpreters find an opcode from its label's address, so no two labels may come to share one.
    let mut labelled = EntitySet::new();
    labelled.extend(function.goto_targets.iter().copied());
    for &label in &function.goto_targets {
        let end = next[label.index()];
        if end != label && !labelled.insert(end) {
            next[label.index()] = label;
            function.blocks[label].always_jumps = true;
        }
    }

    let listed = function.jump_tables.iter_mut().flatten().chain(&mut function.goto_targets);
    listed.for_each(|block| *block = next[block.index()]);
    let (mut reached, mut pending) = (function.block_map(false), vec![Block::ENTRY]);
    reached[Block::ENTRY] = true;
    while let Some(block) = pending.pop() {
        let data = &mut function.blocks[block];
        for successor in &mut data.successors {
            *successor = next[successor.index()];
            if !std::mem::replace(&mut reached[*successor], true) {
                pending.push(*successor);
            }
        }
        if matches!((data.exit, &data.successors[..]), (Exit::Branch(_), [yes, no]) if yes == no) {
            data.exit = Exit::Jump;
            data.successors.pop();
        }
    }
    function.order.retain(|&block| reached[block]);
}

/// Finds the loops without calls. A loop is in one piece, from its header to its last back edge.
fn mark_hot_loops(function: &mut Physical) {
    let positions = function.positions();
    // The first position after the last call, and after the last hot loop.
    let (mut after_call, mut marked) = (0, 0..0);
    for at in 0..function.order.len() {
        let data = &function.blocks[function.order[at]];
        if data.insts.iter().any(|inst| inst.kind == Kind::Call) {
            after_call = at + 1;
        }
        let is_warm = !data.is_cold;
        let headers = data.successors.iter().map(|&it| positions[it]);
        if let Some(start) =
            headers.filter(|start| is_warm && (after_call..=at).contains(start)).min()
        {
            function.blocks[function.order[start]].is_aligned = true;
            let unmarked = (start..marked.start).chain(marked.end.max(start)..=at);
            unmarked.for_each(|at| function.blocks[function.order[at]].is_hot = true);
            marked = if start > marked.end { start } else { start.min(marked.start) }..at + 1;
        }
    }
}

/// An edge's moves stay after their branch unless that would break a fall-through. Then they go last.
fn place_edges(function: &mut Physical) {
    let (blocks, positions) = (&function.blocks, function.positions());
    let leads_to =
        |block: Block| if blocks[block].is_edge { blocks[block].successors[0] } else { block };
    let (mut order, mut deferred) = (Vec::with_capacity(function.order.len()), Vec::new());
    let mut groups = function.order.chunk_by(|_, &block| blocks[block].is_edge).peekable();
    while let Some([source, edges @ ..]) = groups.next() {
        let next = groups.peek().map(|group| group[0]);
        order.push(*source);
        let falls_through = !edges.is_empty()
            && blocks[*source]
                .successors
                .iter()
                .any(|&successor| Some(leads_to(successor)) == next);
        for &edge in edges.iter().filter(|&&edge| Some(leads_to(edge)) != next) {
            let stays = !falls_through || positions[leads_to(edge)] <= positions[*source];
            if stays { &mut order } else { &mut deferred }.push(edge);
        }
        order.extend(edges.iter().filter(|&&edge| Some(leads_to(edge)) == next));
    }
    order.extend(deferred);
    function.order = order;
}

/// Whether control can go on from one block into the other without a jump.
pub(super) fn can_fall(function: &Physical, from: Block, to: Block) -> bool {
    let data = &function.blocks[from];
    data.exit != Exit::Last && data.successors.contains(&to)
}

/// Spares jumps. A chain is a run of blocks that fall into each other. Where one ends in a jump to
/// the start of another, the second is put right after the first.
pub(super) fn join_chains(function: &mut Physical) {
    let chains: Vec<&[Block]> =
        function.order.chunk_by(|&from, &to| can_fall(function, from, to)).collect();
    let mut started_by = function.block_map(None);
    chains.iter().enumerate().skip(1).for_each(|(index, chain)| started_by[chain[0]] = Some(index));

    // The joined chains form lists. For the two ends of each, `other_end` names the opposite one.
    let (mut next, mut is_follower) = (vec![None; chains.len()], vec![false; chains.len()]);
    let mut other_end: Vec<usize> = (0..chains.len()).collect();
    for (index, chain) in chains.iter().enumerate() {
        let last = &function.blocks[chain[chain.len() - 1]];
        let candidates = last.successors.iter().filter(|_| last.exit != Exit::Last);
        let candidates = candidates.filter(|&&it| function.blocks[it].is_cold == last.is_cold);
        let is_free = |&other: &usize| !is_follower[other] && other != other_end[index];
        if let Some(other) = candidates.filter_map(|&it| started_by[it]).filter(is_free).min() {
            (next[index], is_follower[other]) = (Some(other), true);
            let (first, last) = (other_end[index], other_end[other]);
            (other_end[first], other_end[last]) = (last, first);
        }
    }
    // A list stays where its longest chain was, so that a short one does not pull a loop apart.
    let list = |first: usize| std::iter::successors(Some(first), |&index| next[index]);
    let mut firsts: Vec<usize> = (0..chains.len()).filter(|&index| !is_follower[index]).collect();
    firsts[1..].sort_by_cached_key(|&first| list(first).max_by_key(|&index| chains[index].len()));
    function.order =
        firsts.into_iter().flat_map(list).flat_map(|index| chains[index]).copied().collect();
}

/// Where a loop's back edge has come to run through the block before its header, aligns that one.
pub(super) fn realign_loops(function: &mut Physical) {
    let (positions, predecessors) = (function.positions(), function.predecessors());
    for at in (1..function.order.len()).rev() {
        let (before, header) = (function.order[at - 1], function.order[at]);
        let closes_loop =
            |&source: &Block| positions[source] >= at && function.blocks[source].is_hot;
        // One that is aligned already starts an outer loop.
        if function.blocks[header].is_aligned
            && !function.blocks[before].is_aligned
            && function.blocks[before].successors[..] == [header]
            && predecessors[before].iter().any(closes_loop)
        {
            function.blocks[header].is_aligned = false;
            function.blocks[before].is_aligned = true;
        }
    }
}
