//! Unrolls a loop in full, if it takes a small constant number of rounds.

use super::evolution::Rounds;
use super::versions::{Versions, results};
use crate::optimize::Context;
use crate::optimize::analysis::size_of;
use crate::optimize::edit::take_edge;
use tdcc_ir::{Definition, Op, Value};

const MAX_ROUNDS: u64 = 32;
/// How many instructions all rounds may take, once their counters are constants.
const MAX_SIZE: usize = 64;
/// The same, if the counter indexes a local array, which may then live in registers, or a constant table.
const MAX_SIZE_IF_INDEXING: usize = 320;
const MAX_SIZE_WITH_CALLS: usize = 16;
/// A local array up to this size can be split into values.
const MAX_ARRAY_BYTES: u32 = 128;
/// With this many rounds or more, a vector loop beats what can be made of the unrolled one.
const MIN_ROUNDS_TO_VECTORIZE: u64 = 8;

/// Returns whether it did.
pub fn run(
    context: Context,
    rounds: &mut Rounds,
    can_vectorize: impl Fn(&mut Rounds) -> bool,
) -> bool {
    let shape = rounds.shape;
    let Some(count) =
        rounds.constant_rounds().filter(|&count| shape.is_simple && count <= MAX_ROUNDS)
    else {
        return false;
    };
    if shape.size > 2 * MAX_SIZE_IF_INDEXING {
        return false;
    }
    let (mut size, mut indexes_array, mut indexes_table) = (shape.blocks.len() - 1, false, false);
    for value in shape.operations(rounds.function) {
        let op = rounds.function.op(value);
        let base =
            matches!(op, Op::Load | Op::Store).then(|| indexed_variable(rounds, value)).flatten();
        let is_table = matches!(base, Some(Op::Global(symbol, _))
            if matches!(&context.module.symbols[symbol].definition, Definition::Data(data) if data.constant));
        indexes_table |= is_table;
        indexes_array |= matches!(base, Some(Op::Slot(slot, _)) if rounds.function.slots[slot].size <= MAX_ARRAY_BYTES);
        let folds = is_table
            || value == rounds.function.blocks[shape.latch].end.args[0]
            || rounds.evolution(value).is_some_and(|it| it.step.as_const().is_some());
        size += if folds { 0 } else { size_of(rounds.function, value) };
    }
    let limit = match () {
        () if shape.has_call => MAX_SIZE_WITH_CALLS,
        () if indexes_array || indexes_table => MAX_SIZE_IF_INDEXING,
        () => MAX_SIZE,
    };
    let is_too_large = count > 1 && size * count as usize > limit;
    if is_too_large || count >= MIN_ROUNDS_TO_VECTORIZE && !indexes_array && can_vectorize(rounds) {
        return false;
    }

    let results = results(rounds.function, shape, |value| rounds.is_inside(value));
    let function = &mut *rounds.function;
    let (versions, mut from) = (Versions::new(function, shape, results), shape.preheader);
    for round in 1..=count {
        let copy = versions.copy(function);
        function.blocks[from].end.edges[0].block = copy.header;
        let onward = if round < count { shape.back_edge } else { 1 - shape.back_edge };
        take_edge(&mut function.blocks[copy.latch].end, onward);
        from = copy.latch;
    }
    versions.finish(function);
    true
}

/// The variable that a load or a store reaches, if its place there will be a constant in each round.
fn indexed_variable(rounds: &mut Rounds, access: Value) -> Option<Op> {
    let address = rounds.evolution(*rounds.function.args(access).last()?)?;
    address.step.as_const().filter(|&step| step != 0)?;
    Some(rounds.function.op(address.start.as_atom()?.value))
}
