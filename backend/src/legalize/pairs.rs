//! One instruction for a quotient and its remainder, or for both halves of a product.
//!
//! The optimiser sees only operations with one result. Here those of one block that have the same
//! arguments become the results of one node.

use rustc_hash::FxHashMap;
use tdcc_ir::{Function, Op, Value};

use super::Legalizer;

/// The pairs that the current block needs, with their results once they are made.
pub(super) type Pairs = FxHashMap<(Op, [Value; 2]), Option<[Value; 2]>>;

/// Each pair that has `value` as a part, with its arguments, and the part's place in it.
fn pairs_of(function: &Function, value: Value) -> impl Iterator<Item = ((Op, [Value; 2]), usize)> {
    Op::PAIRS.into_iter().filter_map(move |(pair, parts)| {
        let index = parts.iter().position(|&part| part == function.op(value))?;
        let mut args: [Value; 2] = function.args(value).try_into().ok()?;
        if pair.is_commutative() && !function.op(args[1]).is_constant() {
            args.sort_unstable();
        }
        Some(((pair, args), index))
    })
}

impl Legalizer<'_> {
    /// Notes the high products from position `first` on, since a low one may stand before its twin.
    pub(super) fn find_pairs(&mut self, first: usize) {
        let function = &self.b.function;
        for &value in &function.blocks[self.b.block].body[first..] {
            if matches!(function.op(value), Op::MulHiU | Op::MulHiS) && self.needs_lowering(value) {
                self.pairs.extend(pairs_of(function, value).map(|(key, _)| (key, None)));
            }
        }
    }

    /// Whether `value` is a low product that a high one will give for free.
    pub(super) fn has_high_twin(&self, value: Value) -> bool {
        !self.pairs.is_empty()
            && pairs_of(&self.b.function, value).any(|(key, _)| self.pairs.contains_key(&key))
    }

    /// `value` as a result of a pair, if the target has one.
    pub(super) fn part_of_pair(&mut self, value: Value) -> Option<Value> {
        let (ty, is_low) = (self.b.ty(value), self.b.function.op(value) == Op::Mul);
        let (key, index) = pairs_of(&self.b.function, value).find(|(key, _)| {
            self.machine.has_pattern(key.0, ty) && (!is_low || self.pairs.contains_key(key))
        })?;
        let results = self.pairs.entry(key).or_default().get_or_insert_with(|| {
            let results = self.b.push_results(key.0, &[ty; 2], &key.1);
            [results[0], results[1]]
        });
        Some(results[index])
    }
}
