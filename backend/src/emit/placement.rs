//! The final order of blocks, now that it is known which edges needed moves.

use regalloc2::Block;

use crate::allocate::Allocated;
use crate::selected::{Kind, Selected};

pub(super) struct Placement {
    /// The blocks that hold any code.
    pub order: Vec<Block>,
    /// Where a jump to each block really goes, past blocks that only jump.
    destinations: Vec<Block>,
    /// Each placed block's index in `order`.
    positions: Vec<u32>,
    jumped_to: Vec<bool>,
    loop_starts: Vec<bool>,
    goto_targets: Vec<bool>,
}

impl Placement {
    pub fn new(allocated: &Allocated<'_>) -> Placement {
        let function = allocated.selected;
        let destinations = destinations(allocated);
        let order = order(function, &destinations);
        let count = function.blocks.len();
        let mut placement = Placement {
            order,
            destinations,
            positions: vec![0; count],
            jumped_to: vec![false; count],
            loop_starts: vec![false; count],
            goto_targets: vec![false; count],
        };
        for &block in &function.goto_targets {
            placement.goto_targets[placement.destinations[block.index()].index()] = true;
        }
        (0..)
            .zip(&placement.order)
            .for_each(|(position, block)| placement.positions[block.index()] = position);
        for (position, &block) in (0..).zip(&placement.order) {
            let data = &function.blocks[block.index()];
            let can_fall =
                function.insts_of(data).last().is_some_and(|inst| inst.kind != Kind::Dispatch);
            let both_ways = matches!(data.successors[..], [yes, no] if placement.destination(yes) == placement.destination(no));
            for &successor in &data.successors {
                let target = placement.destination(successor).index();
                placement.jumped_to[target] |=
                    !can_fall || both_ways || placement.positions[target] != position + 1;
                placement.loop_starts[target] |= target <= block.index() && !data.is_cold;
            }
        }
        placement
    }

    #[inline]
    pub fn destination(&self, block: Block) -> Block {
        self.destinations[block.index()]
    }

    pub fn is_before(&self, first: Block, second: Block) -> bool {
        self.positions[first.index()] < self.positions[second.index()]
    }

    pub fn is_jumped_to(&self, block: Block) -> bool {
        self.jumped_to[block.index()]
    }

    pub fn is_goto_target(&self, block: Block) -> bool {
        self.goto_targets[block.index()]
    }

    pub fn starts_loop(&self, block: Block) -> bool {
        self.loop_starts[block.index()]
    }
}

fn destinations(allocated: &Allocated<'_>) -> Vec<Block> {
    let function = allocated.selected;
    let mut edits = allocated.output.edits.iter().map(|(point, _)| point.inst().0).peekable();
    let mut next: Vec<Block> = (0..)
        .zip(&function.blocks)
        .map(|(index, block)| {
            let has_moves =
                std::iter::from_fn(|| edits.next_if(|&inst| inst < block.insts.end)).count() > 0;
            let only_jumps = matches!(function.insts_of(block), [inst] if inst.kind == Kind::Jump);
            if only_jumps && !has_moves && !block.is_kept {
                block.successors[0]
            } else {
                Block(index)
            }
        })
        .collect();

    // Each chain is followed once. Blocks on it point at themselves meanwhile, which ends a cycle.
    let mut chain = Vec::new();
    for start in 0..next.len() {
        let mut at = Block::new(start);
        while next[at.index()] != at {
            chain.push(at);
            at = std::mem::replace(&mut next[at.index()], at);
        }
        chain.drain(..).for_each(|block| next[block.index()] = at);
    }
    next
}

/// An edge's moves stay after their branch unless that would break a fall-through. Then they go last.
fn order(function: &Selected, destinations: &[Block]) -> Vec<Block> {
    let kept: Vec<Block> = (0..function.blocks.len())
        .map(Block::new)
        .filter(|block| destinations[block.index()] == *block)
        .collect();
    let data = |block: Block| &function.blocks[block.index()];
    let leads_to = |block: Block| {
        let block = destinations[block.index()];
        if data(block).is_edge { destinations[data(block).successors[0].index()] } else { block }
    };
    let (mut order, mut deferred) = (Vec::with_capacity(kept.len()), Vec::new());
    let mut groups = kept.chunk_by(|_, &block| data(block).is_edge).peekable();
    while let Some([source, edges @ ..]) = groups.next() {
        let next = groups.peek().map(|group| group[0]);
        order.push(*source);
        let falls_through = !edges.is_empty()
            && data(*source).successors.iter().any(|&successor| Some(leads_to(successor)) == next);
        for &edge in edges.iter().filter(|&&edge| Some(leads_to(edge)) != next) {
            let stays = !falls_through || leads_to(edge) <= *source;
            if stays { &mut order } else { &mut deferred }.push(edge);
        }
        order.extend(edges.iter().filter(|&&edge| Some(leads_to(edge)) == next));
    }
    order.extend(deferred);
    order
}
