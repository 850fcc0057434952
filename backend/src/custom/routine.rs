//! The IR functions that run a meaning: one for stubs, and one for the `SIGILL` handler.

use tdcc_ir::{Block, Builder, Function, Op, Signature, Symbol, Type, Value};
use tdcc_runtime::Exchange;

use super::{Extension, state};

/// What the functions of one unit are built with.
#[derive(Clone, Copy)]
pub struct Routines<'a> {
    pub states: &'a state::Symbols,
    /// Stands as each function's symbol.
    pub symbol: Symbol,
}

impl Routines<'_> {
    /// A function from the inputs that are no immediates to the outputs.
    pub fn for_stub(self, extension: &Extension, immediates: &[i64]) -> Function {
        let mut builder = Builder::new(Function::new(self.symbol, Signature::default()));
        let mut immediates = immediates.iter();
        let mut inputs = Vec::new();
        for operand in extension.custom.inputs() {
            inputs.push(if operand.is_immediate() {
                builder.constant(operand.ty, *immediates.next().expect("the site has each"))
            } else {
                builder.function.signature.params.push(operand.ty.into());
                builder.function.add_param(Block::ENTRY, operand.ty)
            });
        }
        let outputs = state::run(&mut builder, extension, &inputs, self.states);
        let outputs = as_registers(&mut builder, outputs);
        builder.function.signature.results = outputs.iter().map(|&it| builder.ty(it)).collect();
        builder.ret(&outputs);
        builder.function
    }

    /// A C function that takes an [`Exchange`].
    pub fn for_handler(self, extension: &Extension) -> Function {
        let mut builder =
            Builder::new(Function::new(self.symbol, Signature::new(&[Type::I64], &[])));
        let exchange = builder.function.blocks[Block::ENTRY].params[0];
        let place = |builder: &mut Builder, operand: usize| {
            builder.offset(exchange, Exchange::value(operand) as i64)
        };
        let mut inputs = Vec::new();
        for (index, operand) in (extension.custom.outputs().len()..).zip(extension.custom.inputs())
        {
            let address = place(&mut builder, index);
            inputs.push(builder.load(operand.ty, address));
        }
        let start = builder.function.blocks[Block::ENTRY].body.len();
        let outputs = state::run_uninterrupted(&mut builder, extension, &inputs, self.states);
        let outputs = as_registers(&mut builder, outputs);
        check_accesses(&mut builder, start, exchange);
        for (index, output) in outputs.into_iter().enumerate() {
            let address = place(&mut builder, index);
            builder.store(output, address);
        }
        builder.ret(&[]);
        builder.function
    }
}

/// Outputs as their registers hold them.
fn as_registers(builder: &mut Builder, outputs: Vec<Value>) -> Vec<Value> {
    let whole = |value| match builder.ty(value).is_int() {
        true => builder.resize(value, Type::I64, false),
        false => value,
    };
    outputs.into_iter().map(whole).collect()
}

/// Makes the code from `start` on check each access first, and store only after the last check.
fn check_accesses(builder: &mut Builder, start: usize, exchange: Value) {
    let mut stores = Vec::new();
    for value in builder.function.blocks[Block::ENTRY].body.split_off(start) {
        let (condition, stored, address) =
            match (builder.function.op(value), builder.function.args(value)) {
                (Op::CondLoad, &[condition, address]) => (Some(condition), None, address),
                (Op::Load | Op::VolatileLoad, &[address]) => (None, None, address),
                (Op::Store | Op::VolatileStore, &[stored, address]) => {
                    (None, Some(stored), address)
                }
                (Op::CondStore, &[condition, stored, address]) => {
                    (Some(condition), Some(stored), address)
                }
                _ => {
                    builder.function.blocks[builder.block].body.push(value);
                    continue;
                }
            };
        if !matches!(builder.function.op(address), Op::ThreadLocal(_)) {
            let bytes = builder.ty(stored.unwrap_or(value)).bytes();
            let [size, zero, writes] = [bytes, 0, stored.is_some().into()]
                .map(|it| builder.constant(Type::I64, it.into()));
            let size = condition.map_or(size, |condition| builder.select(condition, size, zero));
            let field = builder.offset(exchange, Exchange::CHECK as i64);
            let check = builder.load(Type::I64, field);
            let signature = Signature::new(&[Type::I64; 4], &[Type::I64]);
            let works =
                builder.call_results(signature, check, &[exchange, address, size, writes])[0];
            let [next, faults] = [(); 2].map(|()| builder.add_block());
            builder.branch(works, next, faults);
            builder.block = faults;
            builder.ret(&[]);
            builder.block = next;
        }
        match stored {
            Some(_) => stores.push(value),
            None => builder.function.blocks[builder.block].body.push(value),
        }
    }
    builder.function.blocks[builder.block].body.extend(stores);
}
