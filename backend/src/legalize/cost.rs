//! What an operation costs on the target, found by legalising it. So the answer follows the `.td`
//! files, and the features that are switched on.

use tdcc_ir::{Block, Builder, Function, Module, Op, Signature, Symbol, Type, TypeSet, Value};

use super::{Libc, legalize};
use crate::Machine;

impl Machine {
    /// How many instructions `op` takes for a result of type `ty`, from a first argument of type
    /// `first`. Counts, indexes and divisors are taken to be constants. None if the types do not fit it.
    pub fn cost(&self, op: Op, ty: Type, first: Type) -> Option<u32> {
        let known = self
            .costs
            .lock()
            .expect("nothing panics under the lock")
            .get(&(op, ty, first))
            .copied();
        known.unwrap_or_else(|| {
            let cost = sample(op, ty, first).and_then(|function| self.cost_of(function));
            self.costs.lock().expect("nothing panics under the lock").insert((op, ty, first), cost);
            cost
        })
    }

    /// How many instructions the operations of `function`'s entry block take, if it needs them and
    /// none is folded into another.
    pub fn cost_of(&self, function: Function) -> Option<u32> {
        let function =
            legalize(self, Libc::declare(&mut Module::default()), function, false).function;
        let entry = &function.blocks[Block::ENTRY];
        let mut needed: rustc_hash::FxHashSet<Value> = entry.end.uses().collect();
        let mut total = 0;
        for &value in entry.body.iter().rev() {
            let (op, ty, args) = (function.op(value), function.ty(value), function.args(value));
            if needed.contains(&value) || ty == Type::Void {
                needed.extend(args.iter().copied());
                let first = args.first().map_or(Type::Void, |&arg| function.ty(arg));
                total += if let Op::Result(_) = op {
                    0
                } else {
                    self.patterns().length(op, ty, first)?
                };
            }
        }
        Some(total)
    }
}

/// A function that does `op` once.
fn sample(op: Op, ty: Type, first: Type) -> Option<Function> {
    let mut places = vec![TypeSet::VALUES; 1 + op.arity().unwrap_or(ty.lanes() as usize)];
    places[0] = ty.into();
    *places.get_mut(1)? = first.into();
    op.typing().narrow(&mut places).ok()?;
    let types: Vec<Type> = places[1..].iter().filter_map(|types| types.iter().next()).collect();
    let results = if ty == Type::Void { &[][..] } else { &[ty] };
    let mut b = Builder::new(Function::new(Symbol::from_u32(0), Signature::new(&[], results)));
    let mut args: Vec<Value> =
        types.iter().map(|&ty| b.function.add_param(Block::ENTRY, ty)).collect();
    use Op::*;
    let (last, of) = (args.len() - 1, types[types.len() - 1]);
    match op {
        Shl | Srl | Sra | Rotl | Rotr | Fshl | Fshr | ExtractElt | InsertElt | UDiv | SDiv
        | URem | SRem => args[last] = b.splat_const(of, 3),
        Shuffle => {
            args[last] = b.constant_bits(
                of,
                of.from_lanes((0..).map(|at| at / 2 + at % 2 * i64::from(first.lanes()))),
            )
        }
        VSelect => args[0] = b.push(Compare(tdcc_ir::Cond::Eq), first, &[args[0]; 2]),
        _ => {}
    }
    // The mask stands outside the block, where it is seen but not counted.
    b.function.blocks[Block::ENTRY].body.clear();
    let result = b.push(op, ty, &args);
    b.ret(&[result][..results.len()]);
    Some(b.function)
}
