//! Walks over a function's control flow.

use cranelift_entity::EntityRef;

use super::{Block, Function};

impl Function {
    /// The reachable blocks, each after those that dominate it, with first edges first.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen = vec![false; self.blocks.len()];
        let mut path = Vec::with_capacity(self.blocks.len());
        path.push((Block::ENTRY, self.blocks[Block::ENTRY].end.edges.iter()));
        seen[Block::ENTRY.index()] = true;
        while let Some((block, edges)) = path.last_mut() {
            match edges.next_back() {
                Some(edge) if !std::mem::replace(&mut seen[edge.block.index()], true) => {
                    path.push((edge.block, self.blocks[edge.block].end.edges.iter()));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }
}
