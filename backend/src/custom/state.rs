//! Runs a meaning as ordinary code, where each state is a thread-local variable.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdcc_ir::{
    Block, Builder, Data, Definition, Linkage, Module, Op, Symbol, SymbolKind, Type, Value,
    Visibility,
};
use tdcc_tables::{Custom, State};

use super::{Extension, Isa};

fn states(custom: &Custom) -> impl Iterator<Item = State> + use<> {
    custom.reads.0.iter().chain(custom.writes.0).copied()
}

/// Defines the variables of an instruction's states. They are weak, so that all the modules of a
/// program have the same ones.
pub fn define(module: &mut Module, custom: &Custom) {
    for state in states(custom) {
        let symbol = module.declare(&state.symbol(), SymbolKind::ThreadLocal);
        let (data, bytes) = (&mut module.symbols[symbol], state.ty.bytes());
        (data.linkage, data.visibility) = (Linkage::Weak, Visibility::Default);
        data.definition =
            Definition::Data(Data { size: bytes.into(), align: bytes, ..Data::default() });
    }
}

/// The same for each instruction that a module's functions use.
pub fn define_used(module: &mut Module, isa: &Isa) {
    if isa.extensions().iter().all(|it| states(it.custom).next().is_none()) {
        return;
    }
    let nodes = module.functions.iter().flat_map(|function| function.nodes.values());
    let used = nodes.filter_map(|node| match node.op {
        Op::Intrinsic(id, _) => Some(isa.for_intrinsic(id)?.custom),
        _ => None,
    });
    used.collect::<Vec<_>>().into_iter().for_each(|custom| define(module, custom));
}

/// The variables that one module defines for states.
pub struct Symbols(FxHashMap<State, Symbol>);

impl Symbols {
    pub fn of(module: &Module, isa: &Isa) -> Symbols {
        let all = isa.extensions().iter().flat_map(|it| states(it.custom));
        Symbols(all.filter_map(|state| Some((state, module.lookup(&state.symbol())?))).collect())
    }
}

/// Appends what an instruction does with these inputs, and gives its outputs.
pub fn run(
    builder: &mut Builder,
    extension: &Extension,
    inputs: &[Value],
    symbols: &Symbols,
) -> Vec<Value> {
    let custom = extension.custom;
    let address = |builder: &mut Builder, state| {
        builder.push(Op::ThreadLocal(symbols.0[state]), Type::I64, &[])
    };
    let mut params = inputs.to_vec();
    for state in custom.reads.iter() {
        let address = address(builder, state);
        params.push(builder.load(state.ty, address));
    }
    let mut results = splice(builder, extension, &params);
    for (state, value) in custom.writes.iter().zip(results.split_off(custom.output_count.into())) {
        let address = address(builder, state);
        builder.store(value, address);
    }
    results
}

/// Appends the operations of [`Extension::function`] on these parameters, and gives its results.
pub fn splice(builder: &mut Builder, extension: &Extension, params: &[Value]) -> Vec<Value> {
    let function = extension.function();
    let entry = &function.blocks[Block::ENTRY];
    let mut copies = SecondaryMap::<Value, Option<Value>>::new();
    entry.params.iter().zip(params).for_each(|(&old, &new)| copies[old] = Some(new));
    let copied =
        |builder: &mut Builder, copies: &SecondaryMap<_, Option<Value>>, values: &[Value]| {
            let constant = |builder: &mut Builder, value| {
                let bits = function.as_bits(value).expect("a value stands before its users");
                builder.constant_bits(function.ty(value), bits)
            };
            values
                .iter()
                .map(|&it| copies[it].unwrap_or_else(|| constant(builder, it)))
                .collect::<Vec<_>>()
        };
    for &value in &entry.body {
        let args = copied(builder, &copies, function.args(value));
        copies[value] = Some(builder.push(function.op(value), function.ty(value), &args));
    }
    copied(builder, &copies, &entry.end.args)
}
