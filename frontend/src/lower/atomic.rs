//! Atomic changes of memory, for scalars of up to 8 bytes.

use tdcc_ir::{Block, Builder, Cond, Edge, Op, Type, Value};

use super::float::{from_bits, to_bits};

/// Stores `value`, and gives what was there. It is also the sequentially consistent store.
pub fn swap(b: &mut Builder, address: Value, value: Value) -> Value {
    let bits = to_bits(b, value);
    let old = b.push(Op::AtomicSwap, b.ty(bits), &[address, bits]);
    from_bits(b, old, b.ty(value))
}

/// Stores `new` if memory has the bits of `expected`. Gives what was there, and an `i8` that is 1
/// if it stored.
pub fn compare_and_swap(
    b: &mut Builder,
    address: Value,
    expected: Value,
    new: Value,
) -> (Value, Value) {
    let ty = b.ty(new);
    let (expected, new) = (to_bits(b, expected), to_bits(b, new));
    let old = b.push(Op::AtomicCas, b.ty(new), &[address, expected, new]);
    (from_bits(b, old, ty), b.compare(Cond::Eq, old, expected))
}

/// `*address = op(*address, operand)`, for any binary operation. Gives the old value.
/// It may leave the builder in a new block.
pub fn fetch(b: &mut Builder, op: Op, address: Value, operand: Value) -> Value {
    let ty = b.ty(operand);
    match op {
        Op::Add => b.push(Op::AtomicAdd, ty, &[address, operand]),
        Op::Sub => {
            let zero = b.constant(ty, 0);
            let negated = b.binary(Op::Sub, zero, operand);
            fetch(b, Op::Add, address, negated)
        }
        _ => update(b, ty, address, |b, old| b.binary(op, old, operand)).0,
    }
}

/// Replaces the value at `address` with what `change` makes of it, and tries again if another
/// thread came between. Gives the old and the new value, and leaves the builder in a new block.
pub fn update(
    b: &mut Builder,
    ty: Type,
    address: Value,
    change: impl FnOnce(&mut Builder, Value) -> Value,
) -> (Value, Value) {
    let attempt = Update::begin(b, ty, address);
    let new = change(b, attempt.old);
    let old = attempt.old;
    attempt.commit(b, new);
    (old, new)
}

/// The two halves of [`update`], for a caller that cannot lend its builder to a closure.
pub struct Update {
    /// What memory holds in this attempt.
    pub old: Value,
    address: Value,
    retry: Block,
}

impl Update {
    /// Starts the loop.
    pub fn begin(b: &mut Builder, ty: Type, address: Value) -> Update {
        let first = b.push(Op::VolatileLoad, ty, &[address]);
        let retry = b.add_block();
        b.jump(Edge::new(retry, &[first]));
        b.block = retry;
        Update { old: b.function.add_param(retry, ty), address, retry }
    }

    /// Ends the loop, which stores `new`.
    pub fn commit(self, b: &mut Builder, new: Value) {
        let (seen, stored) = compare_and_swap(b, self.address, self.old, new);
        let done = b.add_block();
        b.branch(stored, done, Edge::new(self.retry, &[seen]));
        b.block = done;
    }
}
