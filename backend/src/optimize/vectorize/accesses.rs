//! A loop's loads and stores, and whether several rounds of them may run at once.
//!
//! The vector code does all loads of its rounds first, and then all stores. That is right unless a
//! load would have seen one of those stores, or two of the stores overlap.

use std::collections::BTreeMap;

use super::lanes::BYTES;
use super::region::{Base, Place, Region};
use crate::optimize::analysis::{Aliases, Write};
use crate::optimize::loops::{Claims, Linear, Rounds};
use tdcc_ir::{Cond, Function, Op, Type, Value};

const MAX_ACCESSES: usize = 72;
/// How many pairs of addresses may be compared before the loop.
const MAX_TESTS: usize = 8;
const MAX_STEP: i64 = 64;

#[derive(Default)]
pub struct Accesses {
    /// In the order of the loop's code.
    pub all: Vec<(Value, Place)>,
    /// Each base's address in the first round, and its step.
    pub bases: Vec<(Linear, i64)>,
}

fn is_store(function: &Function, access: Value) -> bool {
    function.op(access) == Op::Store
}

impl Accesses {
    /// Fails unless the address moves by a constant.
    pub fn add(&mut self, rounds: &mut Rounds, access: Value, claims: &mut Claims) -> Option<()> {
        let args = rounds.function.args(access);
        let ty =
            rounds.function.ty(if is_store(rounds.function, access) { args[0] } else { access });
        let address = rounds.evolution(*args.last()?)?;
        let (offset, step) = (address.start.constant, address.step.as_const()?);
        if ty.is_vector()
            || self.all.len() == MAX_ACCESSES
            || step.unsigned_abs() > MAX_STEP as u64
            || i32::try_from(offset).is_err()
        {
            return None;
        }
        claims.add_all(&address.claims);
        let own = (address.start.without_constant(), step);
        let base = self.bases.iter().position(|it| *it == own).unwrap_or_else(|| {
            self.bases.push(own);
            self.bases.len() - 1
        });
        self.all.push((access, Place { base, offset, size: ty.bytes().into() }));
        Some(())
    }

    /// The offsets that one round touches from a base, with the gaps between them.
    fn extent(&self, base: usize) -> (i64, i64) {
        let places = self.all.iter().map(|it| it.1).filter(|place| place.base == base);
        places.fold((i64::MAX, i64::MIN), |(low, high), it| {
            (low.min(it.offset), high.max(it.offset + it.size))
        })
    }

    /// Fills in the region's places. Gives whether the loads reach into the round after theirs.
    pub fn describe(&self, region: &mut Region) -> bool {
        region.places = self.all.iter().copied().collect();
        region.bases.clear();
        let mut reads_ahead = false;
        for (base, &(_, step)) in self.bases.iter().enumerate() {
            let (low, high) = self.extent(base);
            // What lies between addresses that are far apart may not be there.
            if high - low > MAX_STEP {
                region.bases.push(Base { step, readable: 0..0 });
                continue;
            }
            let has_gap = high - low < step;
            let (high, travelled) =
                (if has_gap { low + step } else { high }, step * (region.rounds as i64 - 1));
            region
                .bases
                .push(Base { step, readable: low + travelled.min(0)..high + travelled.max(0) });
            reads_ahead |= has_gap;
        }
        reads_ahead
    }

    /// Whether a load would straddle two of the vectors that are stored. If the loop soon runs again,
    /// that load has to wait until both have reached the cache.
    pub fn straddles_stores(&self, function: &Function) -> bool {
        let straddles = |store: &Place, load: &Place| {
            let distance = (load.offset - store.offset).abs();
            load.base == store.base && (self.bases[load.base].1.abs()..BYTES).contains(&distance)
        };
        let (stores, loads): (Vec<_>, Vec<_>) =
            self.all.iter().partition(|it| is_store(function, it.0));
        stores
            .iter()
            .any(|store: &&(Value, Place)| loads.iter().any(|load| straddles(&store.1, &load.1)))
    }

    /// The stores, in groups that leave no gap from round to round. Each member holds the stores to one place.
    pub fn store_groups(&self, function: &Function) -> Option<Vec<Vec<Vec<Value>>>> {
        let mut groups = BTreeMap::<usize, BTreeMap<i64, Vec<Value>>>::new();
        for &(store, place) in self.all.iter().filter(|it| is_store(function, it.0)) {
            groups.entry(place.base).or_default().entry(place.offset).or_default().push(store);
        }
        let check = |(base, members): (usize, BTreeMap<i64, Vec<Value>>)| {
            let ty = |store: &Value| function.ty(function.args(*store)[0]);
            let (&first, stores) = members.first_key_value()?;
            let (own, count) = (ty(&stores[0]), members.len() as i64);
            let size = i64::from(own.bytes());
            let is_dense = members.keys().copied().eq((0..count).map(|at| first + at * size))
                && count * size == self.bases[base].1.abs()
                && count.count_ones() == 1
                && members.values().flatten().all(|store| ty(store) == own);
            is_dense.then(|| members.into_values().collect())
        };
        groups.into_iter().map(check).collect()
    }

    /// Proves that `count` rounds may run at once, or adds to `claims` what that takes.
    pub fn claim_independence(
        &self,
        rounds: &mut Rounds,
        aliases: &Aliases,
        count: i64,
        claims: &mut Claims,
    ) -> Option<()> {
        // For each pair of bases, the open range of their distance in which they conflict.
        let mut conflicts = BTreeMap::<(usize, usize), (i64, i64)>::new();
        let function = &*rounds.function;
        let stores = self.all.iter().enumerate().filter(|it| is_store(function, it.1.0));
        for (position, &(store, written)) in stores {
            let write = Write::Only(aliases.stored(function, store).whole_object());
            for (other_position, &(other, place)) in self.all.iter().enumerate() {
                let (access, first_round) = match is_store(function, other) {
                    true if place.base <= written.base => continue,
                    true => (aliases.stored(function, other), 1 - count),
                    false => {
                        (aliases.loaded(function, other), i64::from(other_position < position))
                    }
                };
                let step = self.bases[place.base].1;
                let starts =
                    (first_round..count).map(|round| place.offset + round * step - written.offset);
                if place.base == written.base {
                    starts
                        .clone()
                        .all(|start| start >= written.size || start <= -place.size)
                        .then_some(())?;
                } else if aliases.may_change(write, access.whole_object()) {
                    let (low, high) =
                        (starts.clone().min()? - written.size, starts.max()? + place.size);
                    let range = conflicts.entry((written.base, place.base)).or_insert((low, high));
                    *range = (range.0.min(low), range.1.max(high));
                }
            }
        }
        (conflicts.len() <= MAX_TESTS).then_some(())?;
        for ((written, other), (low, high)) in conflicts {
            let (distance, length) = match self.bases[written].1 == self.bases[other].1 {
                true => (
                    self.bases[written].0.plus(&self.bases[other].0, -1).offset(-low),
                    (high - low).into(),
                ),
                false => {
                    let ([start, end], [other_start, other_end]) =
                        (self.range(rounds, written)?, self.range(rounds, other)?);
                    let distance = other_end.plus(&start, -1);
                    (distance.clone(), distance.plus(&end, 1).plus(&other_start, -1))
                }
            };
            // They conflict if the distance lies between 0 and the length, and is neither.
            let args =
                [distance, length].map(|sum: Linear| rounds.value_of(&sum.offset(-1), Type::I64));
            let test = rounds.emit(Op::Compare(Cond::UGe), Type::I8, &args);
            match rounds.function.as_const(test) {
                Some(holds) => (holds == 1).then_some(())?,
                None => claims.add_test(test),
            }
        }
        Some(())
    }

    /// The addresses between which all rounds stay, from one base.
    fn range(&self, rounds: &mut Rounds, base: usize) -> Option<[Linear; 2]> {
        let ((start, step), (low, high), last) =
            (&self.bases[base], self.extent(base), rounds.last_round()?);
        Some([
            start.offset(low).plus(&last, *step.min(&0)),
            start.offset(high).plus(&last, *step.max(&0)),
        ])
    }
}
