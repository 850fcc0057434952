//! Unrolls a loop: in full if it takes a small constant number of rounds, and on request in part.

use super::rounds::Rounds;
use super::versions::Versions;
use crate::optimize::Context;
use crate::optimize::analysis::size_of;
use crate::optimize::edit::{add_block_before, take_edge, with_builder};
use tdcc_ir::{Block, Cond, Definition, Edge, Function, Op, Type, Value};

const MAX_ROUNDS: u64 = 32;
/// The most rounds that a loop does at once, if it is unrolled in part.
const MAX_FACTOR: i64 = 4;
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
        // Each use of a custom instruction brings a stub along.
        let extra = if let Op::Intrinsic(..) = op { 3 } else { 0 };
        size += if folds { 0 } else { size_of(rounds.function, value) + extra };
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

    let (versions, mut from) = (Versions::new(rounds), shape.preheader);
    let function = &mut *rounds.function;
    for round in 1..=count {
        let onward = if round < count { shape.back_edge } else { 1 - shape.back_edge };
        from = append_round(function, &versions, from, onward);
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

/// Puts a loop that does several rounds at once before a small loop, which keeps the last few.
/// Returns whether it did.
pub fn partly(rounds: &mut Rounds) -> bool {
    let shape = rounds.shape;
    let factor = (1 << (MAX_SIZE / shape.size.max(1)).max(1).ilog2()).min(MAX_FACTOR);
    let is_fit = shape.is_simple && !shape.has_call && factor > 1;
    let Some(mut claims) = rounds.count.as_ref().filter(|_| is_fit).map(|it| it.claims.clone())
    else {
        return false;
    };
    let last = rounds.last_round().expect("the loop is counted");
    let last = rounds.value_of(&last, Type::I64);
    let total = rounds.emit_const(Op::And, last, -factor);
    claims.add_test(rounds.emit_const(Op::Compare(Cond::Ne), total, 0));
    let may_start = rounds.test_of(&claims);

    let versions = Versions::new(rounds);
    let function = &mut *rounds.function;
    let (rest, starts) = (versions.copy(function).header, shape.entry_args(function).to_vec());
    let header = add_block_before(function, rest);
    let left = function.add_param(header, Type::I64);
    let mut from = header;
    for _ in 0..factor {
        from = append_round(function, &versions, from, shape.back_edge);
    }
    with_builder(function, |b| {
        (b.block, b.line) = (from, b.function.blocks[shape.latch].end.line);
        let next = b.function.blocks[from].end.edges[0].args.to_vec();
        let left = b.binary_const(Op::Add, left, -factor);
        b.branch(left, Edge::new(header, &[&next[..], &[left]].concat()), Edge::new(rest, &next));
        b.block = shape.preheader;
        b.branch(
            may_start,
            Edge::new(header, &[&starts[..], &[total]].concat()),
            Edge::new(rest, &starts),
        );
    });
    versions.finish(function);
    true
}

/// Leads the jump of `from` to a new copy of the loop, whose latch takes edge `onward`. Gives that latch.
fn append_round(function: &mut Function, versions: &Versions, from: Block, onward: usize) -> Block {
    let copy = versions.copy(function);
    function.blocks[from].end.edges[0].block = copy.header;
    take_edge(&mut function.blocks[copy.latch].end, onward);
    copy.latch
}
