//! Walks over a function's control flow.

use cranelift_entity::{EntityRef, EntitySet};

use super::{Block, Cfg, Function, Op, Value};

impl Function {
    /// The blocks with a call that may return twice.
    pub fn blocks_that_resume<'a>(&'a self, cfg: &'a Cfg) -> impl Iterator<Item = Block> + 'a {
        let resumes = |&value: &Value| matches!(self.op(value), Op::Call(sig) if self.callees[sig].returns_twice);
        cfg.order.iter().copied().filter(move |&block| self.blocks[block].body.iter().any(resumes))
    }

    /// These blocks, and all that they lead to.
    pub fn reachable_from(&self, starts: impl Iterator<Item = Block>) -> EntitySet<Block> {
        let (mut reached, mut pending) = (EntitySet::new(), Vec::from_iter(starts));
        while let Some(block) = pending.pop() {
            if reached.insert(block) {
                pending.extend(self.blocks[block].end.edges.iter().map(|edge| edge.block));
            }
        }
        reached
    }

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
