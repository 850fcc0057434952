//! Removes the local functions and variables that nothing in use refers to.

use cranelift_entity::{EntitySet, SecondaryMap};
use rayon::prelude::*;

use tdcc_ir::{Definition, Linkage, Module, Symbol};

/// Fewer functions are not worth waking another thread.
const MIN_BATCH: usize = 64;

/// How often each symbol is mentioned. One that other files can see counts one more.
pub type Mentions = SecondaryMap<Symbol, u32>;

pub fn run(module: &mut Module) -> Mentions {
    let named: Vec<Vec<Symbol>> = module
        .functions
        .par_iter()
        .with_min_len(MIN_BATCH)
        .map(|function| {
            let mut named = Vec::new();
            function.for_each_symbol(|symbol| named.push(symbol));
            named
        })
        .collect();
    let mut named_by = SecondaryMap::<Symbol, &[Symbol]>::new();
    module
        .functions
        .iter()
        .zip(&named)
        .for_each(|(function, named)| named_by[function.symbol] = named);

    let roots = module.symbols.iter().filter(|(_, data)| {
        data.keep || !matches!(data.linkage, Linkage::Local | Linkage::InlineOnly)
    });
    let mut pending: Vec<Symbol> = roots.map(|(symbol, _)| symbol).chain(module.roots()).collect();
    let (mut mentions, mut used) = (Mentions::new(), EntitySet::new());
    while let Some(symbol) = pending.pop() {
        mentions[symbol] += 1;
        if used.insert(symbol) {
            pending.extend_from_slice(named_by[symbol]);
            module.symbols[symbol].definition.for_each_symbol(|other| pending.push(other));
        }
    }

    module.functions.retain(|function| used.contains(function.symbol));
    for (_, data) in module.symbols.iter_mut().filter(|(symbol, _)| !used.contains(*symbol)) {
        data.definition = Definition::External;
    }
    mentions
}
