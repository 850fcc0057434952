//! What a symbol stands for, if it is another name for something.

use tdcc_ir::{Definition, Module, Symbol};

/// The end of the chain of aliases that starts at `symbol`.
#[inline]
fn aliased(module: &Module, symbol: Symbol) -> Symbol {
    let next = |&alias: &Symbol| match module.symbols[alias].definition {
        Definition::Alias(next) => Some(next),
        _ => None,
    };
    std::iter::successors(Some(symbol), next).take(module.symbols.len()).last().unwrap_or(symbol)
}

/// Whether a resolver gives the symbol's address when the program is loaded.
#[inline]
pub fn is_resolved(module: &Module, symbol: Symbol) -> bool {
    matches!(module.symbols[aliased(module, symbol)].definition, Definition::Resolved(_))
}

/// The definition whose place in the object `symbol` shares. A resolved function has its resolver's.
pub fn owner_of_place(module: &Module, symbol: Symbol) -> Symbol {
    let last = aliased(module, symbol);
    match module.symbols[last].definition {
        Definition::Resolved(resolver) => aliased(module, resolver),
        _ => last,
    }
}
