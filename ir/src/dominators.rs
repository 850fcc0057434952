//! Predecessors and the dominator tree: snapshots that hold until a function's edges change.

use cranelift_entity::EntityRef;

use super::{Block, Function};

/// The reachable blocks of a function, and the edges that lead to each.
pub struct Cfg {
    /// The reachable blocks, in reverse postorder.
    pub order: Vec<Block>,
    positions: Vec<u32>,
    starts: Vec<u32>,
    incoming: Vec<Incoming>,
}

/// An edge, as its source and its index there.
type Incoming = (Block, u32);

const NONE: u32 = u32::MAX;

impl Cfg {
    /// Looks at every edge of `function`.
    pub fn new(function: &Function) -> Cfg {
        let order = function.reverse_postorder();
        let mut positions = vec![NONE; function.blocks.len()];
        let mut starts = vec![0u32; function.blocks.len() + 1];
        for (position, &block) in order.iter().enumerate() {
            positions[block.index()] = position as u32;
            for edge in &function.blocks[block].end.edges {
                starts[edge.block.index()] += 1;
            }
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut incoming = vec![(Block::ENTRY, 0); total as usize];
        for &block in order.iter().rev() {
            for (index, edge) in function.blocks[block].end.edges.iter().enumerate().rev() {
                let start = &mut starts[edge.block.index()];
                *start -= 1;
                incoming[*start as usize] = (block, index as u32);
            }
        }
        Cfg { order, positions, starts, incoming }
    }

    /// The edges to `block` from reachable blocks, each as its source and its index there. They
    /// are sorted by the source's place in [`order`](Self::order).
    #[inline]
    pub fn incoming(&self, block: Block) -> &[Incoming] {
        &self.incoming[self.starts[block.index()] as usize..self.starts[block.index() + 1] as usize]
    }

    /// The same, as those from earlier blocks and those that go back.
    #[inline]
    pub fn incoming_by_direction(&self, block: Block) -> (&[Incoming], &[Incoming]) {
        let all = self.incoming(block);
        let is_forward = |&(from, _): &Incoming| self.position(from) < self.position(block);
        match all.last().is_none_or(is_forward) {
            true => (all, &[]),
            false => all.split_at(all.partition_point(is_forward)),
        }
    }

    /// The place of a block in [`order`](Self::order), or `u32::MAX` if it is not reachable.
    #[inline]
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    /// Whether the entry reaches `block`.
    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block) != NONE
    }
}

/// Which reachable blocks lie on every path to which others.
pub struct Dominators {
    /// The reachable blocks, each followed by all that it dominates. Like a reverse postorder, it
    /// puts a block after every predecessor that reaches it by a forward edge.
    pub preorder: Vec<Block>,
    nodes: Vec<TreeNode>,
}

#[derive(Clone, Copy)]
struct TreeNode {
    parent: Block,
    depth: u32,
    /// The subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

impl Dominators {
    /// Builds the tree.
    pub fn new(function: &Function, cfg: &Cfg) -> Dominators {
        let leaf = TreeNode { parent: Block::ENTRY, depth: 0, first: 0, size: 1 };
        let mut nodes = vec![leaf; function.blocks.len()];
        if !find_parents_quickly(cfg, &mut nodes) {
            let Search { vertices, .. } = Search::run(function, cfg);
            for vertex in &vertices {
                nodes[vertex.block.index()].parent = vertices[vertex.dominator as usize].block;
            }
        }
        // Later siblings are met first, so `first` starts as the distance from the parent's end.
        for &block in cfg.order[1..].iter().rev() {
            let TreeNode { parent, size, .. } = nodes[block.index()];
            nodes[parent.index()].size += size;
            nodes[block.index()].first = nodes[parent.index()].size - 1;
        }
        let mut preorder = vec![Block::ENTRY; cfg.order.len()];
        for &block in &cfg.order[1..] {
            let parent = nodes[nodes[block.index()].parent.index()];
            let node = &mut nodes[block.index()];
            node.first = parent.first + parent.size - node.first;
            node.depth = parent.depth + 1;
            preorder[node.first as usize] = block;
        }
        Dominators { preorder, nodes }
    }

    /// The immediate dominator. The entry gives itself.
    #[inline]
    pub fn parent(&self, block: Block) -> Block {
        self.nodes[block.index()].parent
    }

    /// The distance from the entry in the tree.
    #[inline]
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// Whether every path to `later` passes `earlier`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, earlier: Block, later: Block) -> bool {
        let node = self.nodes[earlier.index()];
        self.nodes[later.index()].first.wrapping_sub(node.first) < node.size
    }
}

/// If each edge that goes back leads to a dominator, a block's parent is the nearest one that is
/// common to its earlier predecessors. This gives up on other graphs, and where the walks up the
/// tree take more than linear time.
fn find_parents_quickly(cfg: &Cfg, nodes: &mut [TreeNode]) -> bool {
    const STEPS_PER_EDGE: usize = 8;
    let mut steps = STEPS_PER_EDGE * cfg.incoming.len();
    let mut common = |nodes: &[TreeNode], mut one: Block, mut other: Block| {
        while one != other {
            steps = steps.checked_sub(1)?;
            let later = if cfg.position(one) > cfg.position(other) { &mut one } else { &mut other };
            *later = nodes[later.index()].parent;
        }
        Some(one)
    };
    let mut has_cycle = false;
    for &block in &cfg.order[1..] {
        let (forward, backward) = cfg.incoming_by_direction(block);
        has_cycle |= !backward.is_empty();
        let mut sources = forward.iter().rev().map(|edge| edge.0);
        let last = sources.next().expect("an earlier block leads to it");
        match sources.try_fold(last, |found, source| common(nodes, found, source)) {
            Some(parent) => nodes[block.index()].parent = parent,
            None => return false,
        }
    }
    !has_cycle
        || cfg.order.iter().all(|&header| {
            let latches = cfg.incoming_by_direction(header).1;
            latches.iter().all(|&(latch, _)| common(nodes, latch, header) == Some(header))
        })
}

/// The Semi-NCA algorithm, over blocks numbered in depth-first order. Unlike the iterative
/// algorithm, it stays near linear on long chains of branches.
struct Search {
    vertices: Vec<Vertex>,
    path: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Vertex {
    block: Block,
    /// The parent in the search, until the last step makes it the immediate dominator.
    dominator: u32,
    semi: u32,
    /// A shortcut up the search tree, and the lowest `semi` that it skips.
    ancestor: u32,
    lowest: u32,
}

impl Search {
    fn run(function: &Function, cfg: &Cfg) -> Search {
        let mut numbers = vec![NONE; function.blocks.len()];
        let mut vertices = Vec::with_capacity(cfg.order.len());
        let mut pending = Vec::with_capacity(cfg.order.len());
        pending.push((Block::ENTRY, 0));
        while let Some((block, parent)) = pending.pop() {
            if numbers[block.index()] == NONE {
                let own = vertices.len() as u32;
                numbers[block.index()] = own;
                let (dominator, ancestor) = (parent, parent);
                vertices.push(Vertex { block, dominator, semi: own, ancestor, lowest: own });
                pending.extend(function.blocks[block].end.edges.iter().map(|e| (e.block, own)));
            }
        }
        let mut search = Search { vertices, path: Vec::new() };
        for own in (1..search.vertices.len()).rev() {
            let mut semi = search.vertices[own].dominator;
            for &(from, _) in cfg.incoming(search.vertices[own].block) {
                semi = semi.min(search.lowest_semi(numbers[from.index()], own as u32));
            }
            search.vertices[own].semi = semi;
            search.vertices[own].lowest = semi;
        }
        for own in 1..search.vertices.len() {
            let Vertex { mut dominator, semi, .. } = search.vertices[own];
            while dominator > semi {
                dominator = search.vertices[dominator as usize].dominator;
            }
            search.vertices[own].dominator = dominator;
        }
        search
    }

    /// The lowest semidominator on the way up from `start`, among vertices after `current`.
    fn lowest_semi(&mut self, start: u32, current: u32) -> u32 {
        let mut top = start;
        while self.vertices[top as usize].ancestor > current {
            self.path.push(top);
            top = self.vertices[top as usize].ancestor;
        }
        while let Some(below) = self.path.pop() {
            let above = self.vertices[top as usize];
            let vertex = &mut self.vertices[below as usize];
            vertex.lowest = vertex.lowest.min(above.lowest);
            vertex.ancestor = above.ancestor;
            top = below;
        }
        self.vertices[start as usize].lowest
    }
}
