//! Expands the custom instructions of code that runs before the runtime has started: IFUNC
//! resolvers, the functions in `.preinit_array`, and whatever those call in their unit.

use rustc_hash::{FxHashMap, FxHashSet};
use tdcc_ir::{Definition, Function, Module, Op, Symbol};

use super::{Mode, Rewriter};
use crate::Machine;

/// Expands the calls of builtins. What a pattern selects later is left to the [`Emitter`](super::Emitter).
pub fn expand(machine: &Machine, module: &mut Module) {
    let early = symbols(module, &module.functions);
    if early.is_empty() {
        return;
    }
    let rewriter = Rewriter::new(machine, module, Mode::Expand);
    for function in module.functions.iter_mut().filter(|it| early.contains(&it.symbol)) {
        rewriter.expand(function);
    }
}

/// What may run before the runtime. `functions` are the module's, which may have been taken out.
pub(super) fn symbols(module: &Module, functions: &[Function]) -> FxHashSet<Symbol> {
    let (mut pending, mut early) = (Vec::new(), FxHashSet::default());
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
        return early;
    }
    let functions: FxHashMap<_, _> = functions.iter().map(|it| (it.symbol, it)).collect();
    while let Some(symbol) = pending.pop() {
        if !early.insert(symbol) {
            continue;
        }
        if let Definition::Alias(other) = module.symbols[symbol].definition {
            pending.push(other);
        }
        let Some(function) = functions.get(&symbol) else { continue };
        for &value in function.blocks.values().flat_map(|block| &block.body) {
            if let Op::Call(_) = function.op(value)
                && let Op::Global(callee, _) = function.op(function.args(value)[0])
            {
                pending.push(callee);
            }
        }
    }
    early
}
