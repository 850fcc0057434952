//! Which symbols a function or a definition names.

use super::{Block, Definition, Function, Op, RelocKind, Symbol, Value};

impl Function {
    /// Calls `visit` for each use of a value in `block`.
    #[inline]
    pub fn for_each_use(&self, block: Block, mut visit: impl FnMut(Value)) {
        let block = &self.blocks[block];
        block.body.iter().flat_map(|&value| self.args(value)).for_each(|&arg| visit(arg));
        block.end.uses().for_each(visit);
    }

    /// Calls `visit` for each mention of a symbol in the reachable blocks.
    pub fn for_each_symbol(&self, mut visit: impl FnMut(Symbol)) {
        for block in self.reverse_postorder() {
            self.for_each_use(block, |value| {
                if let Op::Global(symbol, _) = self.op(value) {
                    visit(symbol);
                }
            });
            for &value in &self.blocks[block].body {
                if let Op::ThreadLocal(symbol) = self.op(value) {
                    visit(symbol);
                }
            }
        }
    }
}

impl Definition {
    /// Calls `visit` for each mention of a symbol. A function's body is not looked at.
    pub fn for_each_symbol(&self, mut visit: impl FnMut(Symbol)) {
        match *self {
            Definition::External | Definition::Function => {}
            Definition::Data(ref data) => {
                for reloc in &data.relocs {
                    visit(reloc.symbol);
                    if let RelocKind::Difference { origin, .. } = reloc.kind {
                        visit(origin);
                    }
                }
            }
            Definition::Alias(symbol)
            | Definition::Resolved(symbol)
            | Definition::Label { function: symbol, .. } => visit(symbol),
        }
    }
}
