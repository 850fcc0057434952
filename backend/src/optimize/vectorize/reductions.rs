//! Many terms that one associative operation combines, as in a sum of products.
//!
//! The order of the terms does not matter, so any term may go to any lane.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashMap, FxHasher};

use super::lanes::relane;
use super::packer::{Pack, Packer, Parts};
use tdcc_ir::{Builder, Cond, Op, Type, Value};

#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    /// It is subtracted from a sum.
    pub is_negated: bool,
}

/// A vector whose lanes `op` combines into a part of the result.
#[derive(Clone, Copy)]
pub struct Partial {
    pub vector: Value,
    pub op: Op,
    /// How that part is extended, if the lanes are narrower than the result.
    pub is_signed: bool,
}

impl Partial {
    /// Combines the lanes of `vector`, which has this one's type, into a `ty`.
    pub fn reduce(self, b: &mut Builder, vector: Value, ty: Type) -> Value {
        let reduction = self.op.reduction().expect("only such operations are gathered");
        let scalar = b.push(reduction, b.ty(vector).lane(), &[vector]);
        b.resize(scalar, ty, self.is_signed)
    }
}

/// Whether the terms of `op` may be combined in any order.
pub fn is_reducible(op: Op) -> bool {
    op.is_associative() && op.reduction().is_some()
}

impl Packer<'_> {
    /// Puts terms of the same shape side by side, in the order of the memory that they read.
    pub fn group(&self, terms: &[Term]) -> Vec<Vec<Term>> {
        let (mut groups, mut numbers) =
            (Vec::<Vec<(Option<i64>, Term)>>::new(), FxHashMap::default());
        for &term in terms {
            let (mut shape, mut offset) = (FxHasher::default(), None);
            self.describe(term.value, 5, &mut shape, &mut offset);
            let number = *numbers.entry((shape.finish(), term.is_negated)).or_insert(groups.len());
            groups.resize(groups.len().max(number + 1), Vec::new());
            groups[number].push((offset, term));
        }
        groups.iter_mut().for_each(|group| group.sort_by_key(|it| it.0));
        groups.into_iter().map(|group| group.into_iter().map(|it| it.1).collect()).collect()
    }

    fn describe(&self, value: Value, depth: u32, shape: &mut FxHasher, offset: &mut Option<i64>) {
        let value = self.resolve(value);
        let Some(op) = self.op(&[value]).filter(|_| depth > 0) else { return };
        op.hash(shape);
        match self.region.places.get(&value) {
            Some(place) => {
                place.base.hash(shape);
                offset.get_or_insert(place.offset);
            }
            None if op == Op::Load => {}
            None => self
                .function
                .args(value)
                .iter()
                .for_each(|&arg| self.describe(arg, depth - 1, shape, offset)),
        }
    }

    /// Adds what a group of terms comes to, to the one of `partials` that is of its kind.
    pub fn accumulate(
        &mut self,
        op: Op,
        terms: &[Term],
        partials: &mut Vec<Partial>,
    ) -> Option<()> {
        let pack: Pack = terms.iter().map(|term| self.resolve(term.value)).collect();
        let ty = self.function.ty(pack[0]);
        let (op, parts, is_signed) = match op {
            Op::Add => (op, self.summands(&pack, ty)?, true),
            Op::SMin | Op::SMax | Op::UMin | Op::UMax => {
                let (width, interval) = self.common_width(&[&pack]);
                (self.extreme_at(op, width, interval), self.get(&pack, width)?, interval.low < 0)
            }
            _ => (op, self.get(&pack, ty)?, true),
        };
        let b = &mut self.b;
        let mut vector = parts.into_iter().reduce(|x, y| b.binary(op, x, y))?;
        let known = partials
            .iter_mut()
            .find(|it| (b.ty(it.vector), it.op, it.is_signed) == (b.ty(vector), op, is_signed));
        match known {
            Some(known) => {
                known.vector =
                    b.binary(if terms[0].is_negated { Op::Sub } else { op }, known.vector, vector)
            }
            None => {
                if terms[0].is_negated {
                    let zero = b.constant_bits(b.ty(vector), 0);
                    vector = b.binary(Op::Sub, zero, vector);
                }
                partials.push(Partial { vector, op, is_signed });
            }
        }
        Some(())
    }

    /// Vectors whose lanes, at least as wide as `ty`, have the same sum as `pack`.
    fn summands(&mut self, pack: &Pack, ty: Type) -> Option<Parts> {
        let lanes = pack.len() * self.region.rounds;
        let (width, interval) = self.common_width(&[pack]);
        if let Some(op @ (Op::Sext | Op::Zext)) = self.op(pack)
            && let narrow = self.arg(pack, 0)
            && self.op(&narrow) == Some(Op::Mul)
            && (op == Op::Sext || self.interval(&narrow).low >= 0)
            && let Some(parts) = self.dot_product(&narrow, ty)
        {
            self.covered.extend(pack.iter().copied());
            return Some(parts);
        }
        if let Some(parts) = self.dot_product(pack, ty) {
            return Some(parts);
        }
        let sides = match self.absolute_difference(pack) {
            _ if lanes < 8 => None,
            Some(([a, b], Type::I8, false)) => {
                Some([self.get(&a, Type::I8)?, self.get(&b, Type::I8)?])
            }
            _ if width == Type::I8 && interval.low >= 0 && ty > Type::I8 => {
                let bytes = self.get(pack, Type::I8)?;
                Some([self.map([&bytes], |b, [part]| b.constant_bits(b.ty(part), 0)), bytes])
            }
            _ => None,
        };
        if let Some([left, right]) = sides {
            return Some(self.map([&left, &right], |b, sides| {
                let sides = sides.map(|side| padded(b, side));
                b.push(Op::SumAbsDiff, Type::V2I64, &sides)
            }));
        }
        if lanes >= 8 && ty >= Type::I32 && width <= Type::I16 && interval.fits(Type::I16, true) {
            let words = self.get(pack, Type::I16)?;
            let ones = self.b.splat_const(Type::V8I16, 1);
            let pairs =
                self.map([&words], |b, [part]| b.push(Op::MulAddPairs, Type::V4I32, &[part, ones]));
            return Some(self.resize(pairs, ty, true));
        }
        self.get(pack, ty)
    }

    fn dot_product(&mut self, pack: &[Value], ty: Type) -> Option<Parts> {
        let (sides, _) =
            self.word_factors(pack).filter(|it| it.1 && pack.len() * self.region.rounds >= 4)?;
        let (left, right) = (self.get(&sides[0], Type::I16)?, self.get(&sides[1], Type::I16)?);
        let pairs = self.map([&left, &right], |b, sides| {
            let sides = sides.map(|side| padded(b, side));
            b.push(Op::MulAddPairs, Type::V4I32, &sides)
        });
        if ty == Type::I32 {
            return Some(pairs);
        }
        // Two products can add up to 2^31, which is the one sum that wraps.
        let extend = |&pairs: &Value| {
            let b = &mut self.b;
            let below = b.binary_const(Op::Add, pairs, -1);
            let signs = b.compare_const(Cond::Lt, below, -1);
            super::lanes::interleave(b, pairs, signs)
                .into_iter()
                .map(|it| relane(b, it, Type::I64))
                .collect::<Parts>()
        };
        Some(pairs.iter().flat_map(extend).collect())
    }
}

/// A whole register that has zeros after `vector`.
fn padded(b: &mut Builder, vector: Value) -> Value {
    let ty = b.ty(vector);
    if ty.bits() == Type::MAX_BITS {
        return vector;
    }
    let zero = b.constant_bits(ty, 0);
    b.shuffle(vector, zero, &(0..2 * ty.lanes() as u8).collect::<Vec<_>>())
}
