//! Labels as values. All of a function's computed gotos meet in its one [`Exit::Indirect`].

use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Builder, Definition, Edge, Exit, Module, Symbol, SymbolKind, Type, Value};

/// A new symbol for the address of edge `index` of the computed goto of `function`.
pub fn label_symbol(module: &mut Module, function: Symbol, index: u32) -> Symbol {
    module.define_local(".Llabel", SymbolKind::Function, Definition::Label { function, index })
}

/// The computed gotos of one function, and the blocks that they may reach.
#[derive(Default)]
pub struct ComputedGoto {
    dispatch: Option<Block>,
    targets: Vec<Edge>,
    symbols: FxHashMap<Block, Symbol>,
}

impl ComputedGoto {
    /// The symbol for the address of `target`, a block of `function` that has no parameters.
    pub fn label(&mut self, module: &mut Module, function: Symbol, target: Block) -> Symbol {
        *self.symbols.entry(target).or_insert_with(|| {
            self.targets.push(target.into());
            label_symbol(module, function, self.targets.len() as u32 - 1)
        })
    }

    /// Ends the current block with `goto *address`.
    pub fn jump(&mut self, b: &mut Builder, address: Value) {
        let dispatch = *self.dispatch.get_or_insert_with(|| b.add_block());
        b.jump(Edge::new(dispatch, &[address]));
    }

    /// Fills the dispatch block. Call it once, when the rest of the function is built.
    pub fn finish(self, b: &mut Builder) {
        if self.dispatch.is_none() && self.targets.is_empty() {
            return;
        }
        b.block = self.dispatch.unwrap_or_else(|| b.add_block());
        let address = b.function.add_param(b.block, Type::I64);
        if !self.targets.is_empty() {
            b.end(Exit::Indirect, &[address], self.targets);
        }
    }
}
