//! Expands the custom instructions of code that runs before the runtime has started: IFUNC
//! resolvers, the functions in `.preinit_array`, and whatever those call in their unit.

use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::{Definition, Module, Op, Symbol};

use super::{Mode, Rewriter};
use crate::Machine;

pub fn expand(machine: &Machine, module: &mut Module) {
    let mut pending: Vec<Symbol> = Vec::new();
    for symbol in module.symbols.values() {
        match &symbol.definition {
            Definition::Resolved(resolver) => pending.push(*resolver),
            Definition::Data(data) if symbol.section.as_deref() == Some(".preinit_array") => {
                pending.extend(data.relocs.iter().map(|reloc| reloc.symbol))
            }
            _ => {}
        }
    }
    if pending.is_empty() {
        return;
    }
    let rewriter = Rewriter::new(machine, module, Mode::Expand);
    let mut functions: FxHashMap<_, _> =
        module.functions.iter_mut().map(|it| (it.symbol, it)).collect();
    let mut seen = FxHashSet::default();
    while let Some(symbol) = pending.pop() {
        if let (Definition::Alias(other), true) =
            (&module.symbols[symbol].definition, seen.insert(symbol))
        {
            pending.push(*other);
        }
        let Some(function) = functions.remove(&symbol) else { continue };
        rewriter.expand(function);
        for &value in function.blocks.values().flat_map(|block| &block.body) {
            if let Op::Call(_) = function.op(value)
                && let Op::Global(callee, _) = function.op(function.args(value)[0])
            {
                pending.push(callee);
            }
        }
    }
}
