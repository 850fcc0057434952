//! The loops among machine blocks.

use super::FlowGraph;

/// A loop goes by its header, the first of its blocks in reverse postorder. That serves for
/// irreducible ones too.
pub struct Loops {
    /// The blocks, in reverse postorder.
    pub order: Vec<usize>,
    /// Each block's index in `order`.
    pub positions: Vec<usize>,
    /// The innermost loop of each block.
    pub innermost: Vec<Option<usize>>,
    /// For a header, the loop around its own.
    parents: Vec<Option<usize>>,
}

impl Loops {
    pub fn new(graph: &FlowGraph) -> Loops {
        let count = graph.blocks.len();
        let order = reverse_postorder(graph);
        let (mut positions, mut predecessors) = (vec![0; count], vec![Vec::new(); count]);
        for (position, &block) in order.iter().enumerate() {
            positions[block] = position;
            graph.blocks[block].successors.iter().for_each(|&to| predecessors[to].push(block));
        }

        // Inner loops come first. Each is then stepped over by way of its header.
        let (mut innermost, mut parents) = (vec![None; count], vec![None; count]);
        for &header in order.iter().rev() {
            let inside = |block: &usize| positions[*block] >= positions[header];
            let mut pending: Vec<usize> =
                predecessors[header].iter().copied().filter(inside).collect();
            innermost[header] = (!pending.is_empty()).then_some(header);
            while let Some(block) = pending.pop() {
                let outermost =
                    std::iter::successors(innermost[block], |&it: &usize| parents[it]).last();
                match outermost {
                    Some(known) if known == header => continue,
                    Some(inner) => parents[inner] = Some(header),
                    None => innermost[block] = Some(header),
                }
                pending.extend(
                    predecessors[outermost.unwrap_or(block)].iter().copied().filter(inside),
                );
            }
        }
        Loops { order, positions, innermost, parents }
    }

    /// The loops that hold a block, from the inside out.
    pub fn around(&self, block: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.innermost[block], |&header| self.parents[header])
    }
}

fn reverse_postorder(graph: &FlowGraph) -> Vec<usize> {
    let mut seen = vec![false; graph.blocks.len()];
    let mut stack = Vec::from_iter(graph.blocks.first().map(|entry| (0, entry.successors.iter())));
    let mut order = Vec::new();
    while let Some((block, successors)) = stack.last_mut() {
        match successors.find(|&&to| !std::mem::replace(&mut seen[to], true)) {
            Some(&to) => stack.push((to, graph.blocks[to].successors.iter())),
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}
