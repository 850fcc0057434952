//! Nodes with several results.
//!
//! A node's own value is its first result. Each further one is an [`Op::Result`], whose argument is
//! the node itself, and which stands right after it. So a pass that copies or splits blocks never
//! comes between them. A pass that moves or merges pure operations need not care, as long as
//! [`Function::regroup_results`] runs after it.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Function, Module, Op, Type, Value};

impl Function {
    /// The types of all of a node's results.
    pub fn result_types(&self, module: &Module, node: Value) -> SmallVec<[Type; 4]> {
        match (self.op(node), self.ty(node)) {
            (Op::Call(sig), _) => self.callees[sig].results[..].into(),
            (Op::Intrinsic(id, _), _) => module.intrinsics[id].results[..].into(),
            (Op::Asm(asm), _) => asm.results[..].into(),
            (_, Type::Void) => SmallVec::new(),
            (op, ty) => smallvec![ty; op.parts().map_or(1, |parts| parts.len())],
        }
    }

    /// The further results at the start of `following`, the values after a node, with their numbers.
    pub fn further_results<'a>(
        &'a self,
        following: &'a [Value],
    ) -> impl Iterator<Item = (usize, Value)> + 'a {
        following.iter().map_while(|&value| match self.op(value) {
            Op::Result(index) => Some((index.into(), value)),
            _ => None,
        })
    }

    /// Puts each further result back after its node, and merges those that stand twice.
    pub fn regroup_results(&mut self) {
        if !self.has_further_results {
            return;
        }
        let mut groups = FxHashMap::<Value, SmallVec<[(u8, Value); 2]>>::default();
        let order = self.reverse_postorder();
        for &value in order.iter().flat_map(|&block| &self.blocks[block].body) {
            if let Op::Result(index) = self.op(value) {
                groups.entry(self.args(value)[0]).or_default().push((index, value));
            }
        }
        let mut merged = FxHashMap::default();
        for group in groups.values_mut() {
            group.sort_unstable();
            group.dedup_by(|later, kept| {
                later.0 == kept.0 && merged.insert(later.1, kept.1).is_none()
            });
        }
        for block in order {
            let old = std::mem::take(&mut self.blocks[block].body);
            let nodes = old.into_iter().filter(|&value| !matches!(self.op(value), Op::Result(_)));
            let with_results = |node| {
                let results = groups.get(&node).into_iter().flatten();
                std::iter::once(node).chain(results.map(|result| result.1))
            };
            self.blocks[block].body = nodes.flat_map(with_results).collect();
        }
        if !merged.is_empty() {
            self.replace_uses(|value| *merged.get(&value).unwrap_or(&value));
        }
    }
}
