//! What the passes ask about a function. Nothing here changes one.

mod alias;
mod cold;
mod conditions;
mod intervals;
mod loops;
mod origins;
mod speculation;

use cranelift_entity::SecondaryMap;

pub use self::alias::{Access, Aliases, F80_BYTES, Write};
pub use self::cold::cold_blocks;
pub use self::conditions::{Conditions, Operand, Range, Test, with_signedness};
pub use self::intervals::{Interval, Intervals};
pub use self::loops::{Loop, Loops};
pub use self::speculation::{fold, is_observable, may_speculate};
use tdcc_ir::{Block, Cfg, Function, Op, Symbol, Value};

/// How often each value is used in `blocks`.
pub fn use_counts(function: &Function, blocks: &[Block]) -> SecondaryMap<Value, u32> {
    let mut counts = SecondaryMap::new();
    counts.resize(function.nodes.len());
    for &block in blocks {
        function.for_each_use(block, |value| counts[value] += 1);
    }
    counts
}

/// The block of each value that `blocks` define. Constants count as the entry's.
pub fn homes(function: &Function, blocks: &[Block]) -> SecondaryMap<Value, Block> {
    let mut homes = SecondaryMap::with_default(Block::ENTRY);
    homes.resize(function.nodes.len());
    for &block in blocks {
        let data = &function.blocks[block];
        data.params.iter().chain(&data.body).for_each(|&value| homes[value] = block);
    }
    homes
}

/// The block of each parameter of `blocks`, and its number there.
pub fn param_places(function: &Function, blocks: &[Block]) -> SecondaryMap<Value, (Block, u32)> {
    let mut places = function.value_map((Block::ENTRY, 0));
    for &block in blocks {
        let params = function.blocks[block].params.iter();
        params.zip(0..).for_each(|(&param, index)| places[param] = (block, index));
    }
    places
}

/// What one of a block's [incoming](Cfg::incoming) edges passes for its parameter `index`.
#[inline]
pub fn argument(function: &Function, (from, edge): (Block, u32), index: usize) -> Value {
    function.blocks[from].end.edges[edge as usize].args[index]
}

/// The edge that a switch with these cases takes for a constant.
pub fn switch_edge(cases: &[i64], bits: i64) -> usize {
    cases.iter().position(|&case| case == bits).map_or(0, |index| index + 1)
}

/// Whether any edge goes back, which is quicker to tell than where the loops are.
pub fn has_cycle(cfg: &Cfg) -> bool {
    cfg.order.iter().any(|&block| !cfg.incoming_by_direction(block).1.is_empty())
}

/// The function that `value` calls by name, if it is such a call.
pub fn direct_callee(function: &Function, value: Value) -> Option<Symbol> {
    let Op::Call(_) = function.op(value) else { return None };
    match function.op(function.args(value)[0]) {
        Op::Global(symbol, 0) => Some(symbol),
        _ => None,
    }
}

/// Roughly how many instructions `value` becomes.
pub fn size_of(function: &Function, value: Value) -> usize {
    match function.op(value) {
        Op::Trunc | Op::Zext | Op::Result(_) | Op::Barrier => 0,
        Op::IsConstant | Op::ObjectSize => 0,
        Op::Add if function.as_const(function.args(value)[1]).is_some() => 0,
        Op::Call(_) | Op::MemCopy | Op::MemMove | Op::MemSet => 2 + function.args(value).len(),
        _ => 1,
    }
}

/// An address less its constant offset: a value, or the start of a symbol or a slot.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum AddressBase {
    Value(Value),
    Constant(Op),
}

/// An address as a base and a constant offset.
#[inline]
pub fn split_address(function: &Function, address: Value) -> (AddressBase, i64) {
    match (function.op(address), function.args(address)) {
        (Op::Global(symbol, offset), _) => {
            (AddressBase::Constant(Op::Global(symbol, 0)), offset.into())
        }
        (Op::Slot(slot, offset), _) => (AddressBase::Constant(Op::Slot(slot, 0)), offset.into()),
        (Op::Add, &[base, number]) if let Some(offset) = function.as_const(number) => {
            (AddressBase::Value(base), offset)
        }
        _ => (AddressBase::Value(address), 0),
    }
}
