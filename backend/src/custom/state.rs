//! Runs a meaning as ordinary code, where each state is a thread-local variable.
//!
//! A signal's handler shares its thread's states, and on hardware it could only run between
//! instructions. So a state that is read and written is committed by a compare-and-exchange, and
//! computed again if a handler has changed it meanwhile. No other thread sees it, so that needs no lock.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use tdcc_ir::{
    Block, Builder, Cond, Data, Definition, Edge, Effects, Function, Linkage, Module, Op, Symbol,
    SymbolKind, Type, Value, Visibility,
};
use tdcc_tables::{Custom, State};

use super::{Extension, Isa};

/// How the names of the intrinsics for that exchange start.
const EXCHANGE: &str = "x86_thread_cmpxchg";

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

/// What one module has for states: their variables, and the exchange that commits each width.
pub struct Symbols {
    variables: FxHashMap<State, Symbol>,
    exchanges: FxHashMap<Type, Op>,
}

impl Symbols {
    pub fn of(module: &Module, isa: &Isa) -> Symbols {
        let all = isa.extensions().iter().flat_map(|it| states(it.custom));
        let variables: FxHashMap<_, _> =
            all.filter_map(|state| Some((state, module.lookup(&state.symbol())?))).collect();
        let intrinsics = module.intrinsics.iter().filter(|_| !variables.is_empty());
        let exchanges = intrinsics.filter(|(_, it)| it.name.starts_with(EXCHANGE));
        let exchanges = exchanges.map(|(id, it)| (it.result(), module.intrinsic_op(id))).collect();
        Symbols { variables, exchanges }
    }

    fn address(&self, builder: &mut Builder, state: &State) -> Value {
        builder.push(Op::ThreadLocal(self.variables[state]), Type::I64, &[])
    }

    fn load(&self, builder: &mut Builder, state: &State) -> Value {
        let address = self.address(builder, state);
        builder.push(Op::VolatileLoad, state.ty, &[address])
    }

    fn store(&self, builder: &mut Builder, state: &State, value: Value) {
        let address = self.address(builder, state);
        builder.effect(Op::VolatileStore, &[value, address]);
    }
}

/// Appends what an instruction does with these inputs, in one block, and gives its outputs. It is
/// for code that no signal can interrupt.
pub fn run_uninterrupted(
    builder: &mut Builder,
    extension: &Extension,
    inputs: &[Value],
    symbols: &Symbols,
) -> Vec<Value> {
    let custom = extension.custom;
    let mut params = inputs.to_vec();
    params.extend(custom.reads.iter().map(|state| symbols.load(builder, state)));
    let mut results = splice(builder, extension, &params);
    for (state, value) in custom.writes.iter().zip(results.split_off(custom.output_count.into())) {
        symbols.store(builder, state, value);
    }
    results
}

/// The same for any code. It may end the builder's block and go on in a new one.
pub fn run(
    builder: &mut Builder,
    extension: &Extension,
    inputs: &[Value],
    symbols: &Symbols,
) -> Vec<Value> {
    let (custom, function) = (extension.custom, extension.function());
    if !custom.writes.iter().any(|state| custom.reads.contains(state)) {
        return run_uninterrupted(builder, extension, inputs, symbols);
    }
    let entry = &function.blocks[Block::ENTRY];
    let (params, old_states) = entry.params.split_at(inputs.len());
    let mut copier = Copier::new(function, params, inputs);
    let mut uses_state = EntitySet::new();
    for (state, &param) in custom.reads.iter().zip(old_states) {
        copier.copies[param] = Some(symbols.load(builder, state));
        uses_state.insert(param);
    }
    for &value in &entry.body {
        if function.args(value).iter().any(|&arg| uses_state.contains(arg)) {
            uses_state.insert(value);
        }
    }

    // A store goes before the states if it can, so that its fault finds them unchanged.
    let does = |value: Value, effects| function.op(value).effects().intersects(effects);
    let (stores, others): (Vec<Value>, Vec<Value>) =
        entry.body.iter().partition(|&&value| does(value, Effects::WRITES));
    let (repeated, once): (Vec<Value>, Vec<Value>) =
        others.iter().partition(|&&value| uses_state.contains(value));
    let must_wait =
        |&it: &Value| uses_state.contains(it) && does(it, Effects::READS | Effects::WRITES);
    let (early, late) =
        stores.split_at(if entry.body.iter().any(must_wait) { 0 } else { stores.len() });
    copier.append(builder, &once);
    copier.append(builder, early);

    let (outputs, new_states) = entry.end.args.split_at(custom.output_count.into());
    let mut overwritten = Vec::new();
    for (state, &new) in custom.writes.iter().zip(new_states) {
        let Some(read) = custom.reads.iter().position(|it| it == state) else {
            overwritten.push((state, new));
            continue;
        };
        // An exchange takes at most 64 bits, so a vector goes in halves.
        let words = Type::int(state.ty.bits()).unwrap_or(Type::V2I64);
        for word in 0..words.lanes() {
            let [attempt, done] = [(); 2].map(|()| builder.add_block());
            let loaded = copier.value(builder, old_states[read]);
            let loaded = builder.bitcast(loaded, words);
            builder.jump(Edge::new(attempt, &[loaded]));
            builder.block = attempt;
            let old = builder.function.add_param(attempt, words);
            copier.copies[old_states[read]] = Some(builder.bitcast(old, state.ty));
            copier.append(builder, &repeated);
            let new = copier.value(builder, new);
            let new = builder.bitcast(new, words);
            let [expected, new] =
                [old, new].map(|it| if words.is_vector() { builder.extract(it, word) } else { it });
            let start = symbols.address(builder, state);
            let address = builder.offset(start, (word * words.lane().bytes()).into());
            let exchange = symbols.exchanges[&words.lane()];
            let seen = builder.push(exchange, words.lane(), &[address, expected, new]);
            let was_changed = builder.compare(Cond::Ne, seen, expected);
            let seen = if words.is_vector() { builder.insert(old, seen, word) } else { seen };
            builder.branch(was_changed, Edge { cold: true, ..Edge::new(attempt, &[seen]) }, done);
            builder.block = done;
        }
    }
    copier.append(builder, late);
    for (state, new) in overwritten {
        let new = copier.value(builder, new);
        symbols.store(builder, state, new);
    }
    outputs.iter().map(|&output| copier.value(builder, output)).collect()
}

/// Appends the operations of [`Extension::function`] on these parameters, and gives its results.
pub fn splice(builder: &mut Builder, extension: &Extension, params: &[Value]) -> Vec<Value> {
    let function = extension.function();
    let entry = &function.blocks[Block::ENTRY];
    let mut copier = Copier::new(function, &entry.params, params);
    copier.append(builder, &entry.body);
    entry.end.args.iter().map(|&result| copier.value(builder, result)).collect()
}

/// Copies a meaning's operations into another function. Copying one again replaces its value.
struct Copier<'a> {
    meaning: &'a Function,
    copies: SecondaryMap<Value, Option<Value>>,
}

impl<'a> Copier<'a> {
    fn new(meaning: &'a Function, params: &[Value], arguments: &[Value]) -> Self {
        let mut copies = SecondaryMap::new();
        params.iter().zip(arguments).for_each(|(&param, &argument)| copies[param] = Some(argument));
        Copier { meaning, copies }
    }

    fn value(&self, builder: &mut Builder, value: Value) -> Value {
        self.copies[value].unwrap_or_else(|| {
            let bits = self.meaning.as_bits(value).expect("a value stands before its users");
            builder.constant_bits(self.meaning.ty(value), bits)
        })
    }

    fn append(&mut self, builder: &mut Builder, values: &[Value]) {
        for &value in values {
            let args = self.meaning.args(value).iter().map(|&arg| self.value(builder, arg));
            let args: Vec<Value> = args.collect();
            self.copies[value] =
                Some(builder.push(self.meaning.op(value), self.meaning.ty(value), &args));
        }
    }
}
