//! The rules for symbols and data.

use cranelift_entity::SecondaryMap;

use super::{check_alignment, require};
use crate::{
    Data, Definition, Exit, Linkage, Module, RelocKind, Symbol, SymbolData, SymbolKind, Type,
};

/// More than a process can map.
const MAX_DATA_BYTES: u64 = 1 << 46;
const MAX_ALIAS_CHAIN: usize = 64;

/// What the rules need to know of a symbol's bodies.
#[derive(Clone, Copy, Default)]
struct Bodies {
    count: u32,
    labels: Option<usize>,
}

pub fn check(module: &Module) -> Result<(), (Symbol, String)> {
    let mut bodies = SecondaryMap::<Symbol, Bodies>::new();
    for function in &module.functions {
        let mut ends = function.blocks.values().map(|block| &block.end);
        bodies[function.symbol].count += 1;
        bodies[function.symbol].labels =
            ends.find(|end| end.exit == Exit::Indirect).map(|end| end.edges.len());
    }
    for (symbol, data) in &module.symbols {
        check_symbol(module, data, bodies[symbol].count, &bodies).map_err(|why| (symbol, why))?;
    }
    let mut hooks = module.constructors.iter().chain(&module.destructors);
    match hooks.find(|hook| module.symbols[hook.function].kind != SymbolKind::Function) {
        Some(hook) => Err((hook.function, "only a function can run before or after main".into())),
        None => Ok(()),
    }
}

fn check_symbol(
    module: &Module,
    symbol: &SymbolData,
    body_count: u32,
    bodies: &SecondaryMap<Symbol, Bodies>,
) -> Result<(), String> {
    for name in std::iter::once(&symbol.name).chain(&symbol.section) {
        require!(!name.is_empty(), "a symbol's or a section's name cannot be empty");
        require!(!name.contains(['\0', '\n']), "a name cannot hold a zero byte or a line break");
    }
    let expected = u32::from(symbol.definition == Definition::Function);
    require!(body_count == expected, "this symbol has {body_count} bodies and needs {expected}");
    if symbol.linkage == Linkage::Common {
        require!(
            matches!(&symbol.definition, Definition::Data(data)
                if data.relocs.is_empty() && data.bytes.iter().all(|&byte| byte == 0)),
            "only data that is all zeros can be common"
        );
    }
    match &symbol.definition {
        Definition::External => {}
        Definition::Function => {
            require!(symbol.kind == SymbolKind::Function, "only a function can have a body");
        }
        Definition::Data(data) => {
            require!(symbol.kind != SymbolKind::Function, "a function cannot hold data");
            check_data(module, data)?;
        }
        Definition::Alias(target) => {
            let chain = std::iter::successors(Some(&module.symbols[*target]), |at| {
                let Definition::Alias(next) = at.definition else { return None };
                Some(&module.symbols[next])
            });
            let last = chain.take(MAX_ALIAS_CHAIN).last().expect("the chain has a start");
            require!(
                matches!(
                    last.definition,
                    Definition::Function | Definition::Data(_) | Definition::Resolved(_)
                ) && !matches!(last.linkage, Linkage::InlineOnly | Linkage::Common),
                "an alias must lead to a function or data that this file defines"
            );
            require!(
                (last.kind == SymbolKind::ThreadLocal) == (symbol.kind == SymbolKind::ThreadLocal),
                "an alias is thread-local exactly when its target is"
            );
        }
        &Definition::Resolved(resolver) => {
            require!(symbol.kind == SymbolKind::Function, "only a function can be resolved");
            require!(bodies[resolver].count == 1, "a resolver is a function of this file");
        }
        &Definition::Label { function, index } => {
            require!(bodies[function].count == 1, "a label belongs to a function of this file");
            require!(symbol.kind != SymbolKind::ThreadLocal, "a label cannot be thread-local");
            // A program may take a label's address and never jump to it.
            if let Some(count) = bodies[function].labels {
                require!((index as usize) < count, "the function's `indirect` has no edge {index}");
            }
        }
    }
    Ok(())
}

fn check_data(module: &Module, data: &Data) -> Result<(), String> {
    check_alignment(data.align)?;
    require!(data.size <= MAX_DATA_BYTES, "data can take at most {MAX_DATA_BYTES} bytes");
    require!(data.bytes.len() as u64 <= data.size, "the contents exceed the size, {}", data.size);
    let mut free = 0;
    for reloc in &data.relocs {
        require!(reloc.offset >= free, "the addresses in data overlap or are out of order");
        free = reloc.offset.saturating_add(reloc.kind.bytes());
        require!(free <= data.size, "the contents exceed the size, {}", data.size);
        if let RelocKind::Difference { origin, ty } = reloc.kind {
            let owner = |label| match module.symbols[label].definition {
                Definition::Label { function, .. } => Some(function),
                _ => None,
            };
            require!(matches!(ty, Type::I32 | Type::I64), "a difference is an i32 or an i64");
            require!(
                owner(origin).is_some() && owner(origin) == owner(reloc.symbol),
                "a difference needs two labels of one function"
            );
        }
        let target = &module.symbols[reloc.symbol];
        require!(
            target.kind != SymbolKind::ThreadLocal,
            "`{}` is thread-local, so its address is not constant",
            target.name
        );
    }
    Ok(())
}
