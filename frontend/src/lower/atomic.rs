//! Atomic changes of memory, for values of up to 16 bytes.

use tdcc_ir::{Builder, Cond, Edge, Op, Type, Value};

use super::{
    asm::{Content, instruction},
    float::{from_bits, to_bits},
    wide::Wide,
};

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

/// [`compare_and_swap`], for 16 aligned bytes. It gives only what was there. It is also their atomic load.
pub fn compare_and_swap_wide(b: &mut Builder, address: Value, expected: Wide, new: Wide) -> Wide {
    let halves = [("+a", expected.low), ("+d", expected.high), ("b", new.low), ("c", new.high)];
    let mut operands = vec![("+m", Content::Memory(address, 16))];
    operands
        .extend(halves.map(|(register, half)| (register, Content::Scalar(Type::I64, Some(half)))));
    match instruction(b, "lock cmpxchg16b %0", operands, &[])[..] {
        [_, Content::Scalar(_, Some(low)), Content::Scalar(_, Some(high))] => Wide { low, high },
        _ => unreachable!("it has these outputs"),
    }
}

/// [`swap`], for 16 aligned bytes. It leaves the builder in a new block.
pub fn swap_wide(b: &mut Builder, address: Value, new: Wide) -> Wide {
    let (guess, retry, done) =
        (Wide::load(b, Op::VolatileLoad, address), b.add_block(), b.add_block());
    b.jump(Edge::new(retry, &[guess.low, guess.high]));
    b.block = retry;
    let [low, high] = [(); 2].map(|()| b.function.add_param(retry, Type::I64));
    let seen = compare_and_swap_wide(b, address, Wide { low, high }, new);
    let stored = seen.compare(b, Cond::Eq, Wide { low, high });
    b.branch(stored, done, Edge::new(retry, &[seen.low, seen.high]));
    b.block = done;
    seen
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
    let (first, retry, done) =
        (b.push(Op::VolatileLoad, ty, &[address]), b.add_block(), b.add_block());
    b.jump(Edge::new(retry, &[first]));
    b.block = retry;
    let old = b.function.add_param(retry, ty);
    let new = change(b, old);
    let (seen, stored) = compare_and_swap(b, address, old, new);
    b.branch(stored, done, Edge::new(retry, &[seen]));
    b.block = done;
    (old, new)
}
