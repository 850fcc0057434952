//! Terms to IR. This is the one place that defines the edge cases in which a meaning's nodes differ
//! from the IR's operations: it has a result for all inputs, and the same one on every machine.

use smallvec::SmallVec;
use tdcc_ir::{Block, Builder, Cond, Function, Op, Signature, Symbol, Table, Value, shift_mask};

use super::{Meaning, TermKind, count_place};
use crate::Type;

/// A meaning as IR.
pub struct Lowered {
    /// One block, from the parameters to the results, with every load before the first store.
    pub function: Function,
    /// The value of each term that is no store.
    pub values: Vec<Option<Value>>,
}

impl Meaning {
    /// Makes the IR.
    pub fn lower(&self) -> Lowered {
        let results: Vec<Type> =
            self.results.iter().map(|&it| self.terms[it as usize].ty).collect();
        let signature = Signature::new(&self.params, &results);
        let mut builder = Builder::new(Function::new(Symbol::from_u32(0), signature));
        let mut values: Vec<Option<Value>> = Vec::with_capacity(self.terms.len());
        let of = |values: &[Option<Value>], terms: &[u32]| -> SmallVec<[Value; 4]> {
            terms.iter().filter_map(|&term| values[term as usize]).collect()
        };
        for term in self.terms.iter() {
            let (ty, args) = (term.ty, of(&values, term.kind.args()));
            values.push((ty != Type::Void).then(|| match term.kind {
                TermKind::FromInput(index) => {
                    builder.function.blocks[Block::ENTRY].params[usize::from(index)]
                }
                TermKind::Literal(bits) => builder.splat_const(ty, bits),
                TermKind::LookedUp(_, entries, _) => lookup(&mut builder, ty, &entries, args[0]),
                TermKind::Applied(op, _) => apply(&mut builder, op, ty, args),
            }));
        }
        for &store in self.stores.iter() {
            if let TermKind::Applied(op, args) = self.terms[store as usize].kind {
                builder.effect(op, &of(&values, &args));
            }
        }
        builder.ret(&of(&values, &self.results));
        Lowered { function: builder.function, values }
    }
}

fn lookup(builder: &mut Builder, ty: Type, entries: &[i64], index: Value) -> Value {
    let op = Op::Lookup(Table::new(ty.lane(), entries));
    if !ty.is_vector() {
        return builder.push(op, ty, &[index]);
    }
    let lane = |lane| {
        let index = builder.extract(index, lane);
        builder.push(op, ty.lane(), &[index])
    };
    let lanes: Vec<Value> = (0..ty.lanes()).map(lane).collect();
    builder.push(Op::BuildVector, ty, &lanes)
}

fn apply(builder: &mut Builder, op: Op, ty: Type, mut args: SmallVec<[Value; 4]>) -> Value {
    if let Some(place) = count_place(op) {
        args[place] = count(builder, ty, args[place]);
    }
    let is_constant = |arg: &Value| builder.function.op(*arg).is_constant();
    match op {
        Op::Compare(cond) => {
            let holds = builder.compare(cond, args[0], args[1]);
            builder.resize(holds, ty, false)
        }
        Op::Zext | Op::Sext | Op::Trunc => builder.resize(args[0], ty, op == Op::Sext),
        Op::Select => builder.select(args[0], args[1], args[2]),
        Op::Bitcast if builder.ty(args[0]) == ty => args[0],
        Op::Bswap if ty.lane() == Type::I8 => args[0],
        // Of two NaNs the first wins, so the operands must keep their order.
        Op::FAdd => builder.push(Op::StrictFAdd, ty, &args),
        Op::FMul => builder.push(Op::StrictFMul, ty, &args),
        Op::UDiv | Op::URem | Op::SDiv | Op::SRem => match builder.function.as_splat(args[1]) {
            None | Some(0 | -1) => divide(builder, op, args[0], args[1]),
            _ => builder.push(op, ty, &args),
        },
        Op::BuildVector if args.iter().all(is_constant) => {
            let bits = ty.from_lanes(args.iter().filter_map(|&it| builder.function.as_const(it)));
            builder.constant_bits(ty, bits)
        }
        _ => builder.push(op, ty, &args),
    }
}

/// A count for a value of type `ty`, as the IR takes it, modulo the width of a lane.
fn count(builder: &mut Builder, ty: Type, count: Value) -> Value {
    if builder.ty(count).is_vector() {
        return count;
    }
    let (count, mask) = (builder.resize(count, ty.lane(), false), i64::from(ty.lane().bits() - 1));
    match builder.function.as_const(count) {
        Some(known) => builder.constant(ty.lane(), known & mask),
        None if ty.is_vector() || mask == shift_mask(ty) => count,
        None => builder.binary_const(Op::And, count, mask),
    }
}

/// A division that never traps. As on RISC-V, `x / 0` is all ones, `x % 0` is `x`, and the most
/// negative number divided by -1 is itself, with no remainder.
fn divide(builder: &mut Builder, op: Op, dividend: Value, divisor: Value) -> Value {
    let ty = builder.ty(dividend);
    let by_zero = builder.compare_const(Cond::Eq, divisor, 0);
    let mut unsafe_case = by_zero;
    if matches!(op, Op::SDiv | Op::SRem) {
        let lowest = builder.compare_const(Cond::Eq, dividend, 1 << (ty.lane().bits() - 1));
        let negating = builder.compare_const(Cond::Eq, divisor, -1);
        let overflow = builder.binary(Op::And, lowest, negating);
        unsafe_case = builder.binary(Op::Or, by_zero, overflow);
    }
    let [one, all_ones] = [1, -1].map(|number| builder.splat_const(ty, number));
    let divisor = builder.select(unsafe_case, one, divisor);
    let result = builder.binary(op, dividend, divisor);
    let instead = if matches!(op, Op::UDiv | Op::SDiv) { all_ones } else { dividend };
    builder.select(by_zero, instead, result)
}
