//! Moves lanes: to and from memory, between widths, and among each other.

use super::packer::{Pack, Packer, Parts};
use super::records::unpacked;
use super::region::{Base, Input};
use crate::optimize::edit::Values;
use tdcc_ir::{Builder, Op, Type, Value};

/// The bytes in a vector.
pub const BYTES: i64 = Type::MAX_BITS as i64 / 8;

/// A vector of these scalars, cut to its lanes' width.
pub fn build(b: &mut Builder, ty: Type, scalars: &[Value]) -> Value {
    let is_splat = scalars.iter().all(|&it| it == scalars[0]);
    let scalars = &scalars[..if is_splat { 1 } else { scalars.len() }];
    let lanes: Values = scalars.iter().map(|&it| b.resize(it, ty.lane(), false)).collect();
    if is_splat { b.splat(ty, lanes[0]) } else { b.push(Op::BuildVector, ty, &lanes) }
}

fn shuffle(b: &mut Builder, x: Value, y: Value, indexes: impl Iterator<Item = u32>) -> Value {
    b.shuffle(x, y, &indexes.map(|index| index as u8).collect::<Vec<_>>())
}

fn concatenate(b: &mut Builder, low: Value, high: Value) -> Value {
    shuffle(b, low, high, 0..2 * b.ty(low).lanes())
}

/// The lanes of `x` and `y` in turn, in one vector if they fit and otherwise in two.
pub fn interleave(b: &mut Builder, x: Value, y: Value) -> Parts {
    let lanes = b.ty(x).lanes();
    let count = if i64::from(b.ty(x).bytes()) < BYTES { 2 * lanes } else { lanes };
    let part = |first| shuffle(b, x, y, (first..first + count).map(|at| at / 2 + at % 2 * lanes));
    (0..2 * lanes).step_by(count as usize).map(part).collect()
}

/// The same bits, in lanes of another type.
pub fn relane(b: &mut Builder, vector: Value, lane: Type) -> Value {
    let ty = Type::vector(lane, b.ty(vector).bits() / lane.bits()).expect("the lanes fill it");
    b.bitcast(vector, ty)
}

impl Packer<'_> {
    /// The type of each part of `pack`, if it has enough lanes to be a vector.
    pub fn part_type(&self, pack: &[Value], lane: Type) -> Option<Type> {
        let lanes = (pack.len() * self.region.rounds) as u32;
        Type::vector(lane, lanes.min(Type::MAX_BITS / lane.bits())).filter(|ty| ty.is_vector())
    }

    /// Applies `make` to the first parts, then to the second ones, and so on.
    pub fn map<const N: usize>(
        &mut self,
        args: [&Parts; N],
        mut make: impl FnMut(&mut Builder, [Value; N]) -> Value,
    ) -> Parts {
        (0..args[0].len()).map(|at| make(&mut self.b, args.map(|parts| parts[at]))).collect()
    }

    /// Extends or truncates integer lanes.
    pub fn resize(&mut self, mut parts: Parts, lane: Type, is_signed: bool) -> Parts {
        loop {
            let (ty, b) = (self.b.ty(parts[0]), &mut self.b);
            let (own, is_full) = (ty.lane(), i64::from(ty.bytes()) == BYTES);
            if own.bits() == lane.bits() {
                return parts;
            }
            let next = Type::int(if own < lane { own.bits() * 2 } else { own.bits() / 2 })
                .expect("it lies between");
            parts = match parts[..] {
                [only] if own > lane || !is_full => {
                    let to = ty.with_lane(lane).or(ty.with_lane(next)).expect("it has room");
                    [b.resize(only, to, is_signed)][..].into()
                }
                _ if own > lane => {
                    let pack = |pair: &[Value]| {
                        let [x, y] = [0, 1].map(|at| relane(b, pair[at], next));
                        shuffle(b, x, y, (0..2 * ty.lanes()).map(|at| 2 * at))
                    };
                    parts.chunks(2).map(pack).collect()
                }
                _ => {
                    let zero = b.constant_bits(ty, 0);
                    let unpack = |&part: &Value| {
                        let high =
                            if is_signed { b.compare(tdcc_ir::Cond::Lt, part, zero) } else { zero };
                        interleave(b, part, high)
                            .into_iter()
                            .map(|it| relane(b, it, next))
                            .collect::<Parts>()
                    };
                    parts.iter().flat_map(unpack).collect()
                }
            };
        }
    }

    /// A conversion to or from floats.
    pub fn convert(&mut self, op: Op, pack: &[Value], to: Type, from: Type) -> Option<Parts> {
        let arg = self.arg(pack, 0);
        let (op, parts, to) = match op {
            Op::SIntToFp | Op::UIntToFp => {
                let interval = self.interval(&arg);
                let interval = if op == Op::UIntToFp { interval.unsigned(from) } else { interval };
                let width = if interval.fits(Type::I32, true) { Type::I32 } else { from };
                let parts = self.get(&arg, width.min(from))?;
                let parts = self.resize(parts, width, op == Op::SIntToFp);
                (if interval.fits(width, true) { Op::SIntToFp } else { op }, parts, to)
            }
            Op::FpToSInt | Op::FpToUInt if to < Type::I32 => {
                (Op::FpToSInt, self.get(&arg, from)?, Type::I32)
            }
            _ => (op, self.get(&arg, from)?, to),
        };
        let (source, target) = (self.b.ty(parts[0]), self.part_type(pack, to)?);
        let (b, lanes) = (&mut self.b, source.lanes().min(target.lanes()));
        let mut converted = Parts::new();
        for (&part, first) in parts.iter().flat_map(|part| {
            (0..source.lanes()).step_by(lanes as usize).map(move |first| (part, first))
        }) {
            let piece = if lanes == source.lanes() {
                part
            } else {
                shuffle(b, part, part, first..first + lanes)
            };
            converted.push(b.push(op, Type::vector(to, lanes)?, &[piece]));
        }
        if lanes < target.lanes() {
            converted = converted.chunks(2).map(|pair| concatenate(b, pair[0], pair[1])).collect();
        }
        Some(converted)
    }

    /// A loop's pack whose members differ in shape: the even ones and the odd ones, each by themselves.
    pub fn interleaved(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let half = |first| pack.iter().copied().skip(first).step_by(2).collect::<Pack>();
        let odd = Some(half(1)).filter(|odd| !odd.is_empty())?;
        let (even, odd) = (self.get(&half(0), lane)?, self.get(&odd, lane)?);
        Some(even.iter().zip(&odd).flat_map(|(&x, &y)| interleave(&mut self.b, x, y)).collect())
    }

    /// The base of `pack`'s loads or stores, and each lane's offset.
    fn offsets(&self, pack: &[Value]) -> Option<(usize, Vec<i64>)> {
        let base = self.region.places.get(&pack[0])?.base;
        let own =
            |value| self.region.places.get(value).filter(|it| it.base == base).map(|it| it.offset);
        let (first, step) =
            (pack.iter().map(own).collect::<Option<Vec<_>>>()?, self.region.bases[base].step);
        let rounds = 0..self.region.rounds as i64;
        Some((
            base,
            rounds.flat_map(|round| first.iter().map(move |it| it + round * step)).collect(),
        ))
    }

    fn address(&mut self, base: usize, offset: i64) -> Value {
        let base = self.input(Input::Base(base), Type::I64);
        self.b.offset(base, offset)
    }

    fn load_at(&mut self, base: usize, offset: i64, ty: Type) -> Value {
        self.loaded.get(&(base, offset, ty)).copied().unwrap_or_else(|| {
            let address = self.address(base, offset);
            *self.loaded.entry((base, offset, ty)).or_insert(self.b.load(ty, address))
        })
    }

    pub fn load(&mut self, pack: &[Value]) -> Option<Parts> {
        let (base, offsets) = self.offsets(pack)?;
        let ty = self.part_type(pack, self.function.ty(pack[0]))?;
        offsets
            .chunks(ty.lanes() as usize)
            .map(|offsets| self.load_lanes(base, offsets, ty.lane()))
            .collect()
    }

    /// Reads the stretch of memory that holds the lanes, and picks them from it.
    fn load_lanes(&mut self, base: usize, offsets: &[i64], lane: Type) -> Option<Value> {
        let (size, ty) = (i64::from(lane.bytes()), Type::vector(lane, offsets.len() as u32)?);
        let (mut start, mut end) = (*offsets.iter().min()?, offsets.iter().max()? + size);
        if offsets.iter().zip(0..).all(|(&offset, at)| offset == start + at * size) {
            return Some(self.load_at(base, start, ty));
        }
        if end - start == size {
            let only = self.load_at(base, start, lane);
            return Some(self.b.splat(ty, only));
        }
        // Whole strides make the shuffles simple, and neighbouring packs share the loads.
        let Base { step, readable } = &self.region.bases[base];
        let aligned = start - (start - readable.start).rem_euclid(step.abs().max(1));
        let length = ((end - aligned) as u64).next_power_of_two() as i64;
        if readable.start <= aligned && aligned + length <= readable.end && length <= 2 * BYTES {
            (start, end) = (aligned, aligned + length);
        }
        if end - start > 2 * BYTES || offsets.iter().any(|offset| (offset - start) % size != 0) {
            let (low, high) = offsets.split_at(offsets.len() / 2);
            let [low, high] =
                [self.load_lanes(base, low, lane)?, self.load_lanes(base, high, lane)?];
            return Some(match offsets.len() {
                2 => build(&mut self.b, ty, &[low, high]),
                _ => concatenate(&mut self.b, low, high),
            });
        }
        let width = (1 << (end - start).ilog2()).min(BYTES);
        let (whole, second) = (Type::vector(lane, (width / size) as u32)?, end - width);
        let [x, y] = [start, second].map(|at| self.load_at(base, at, whole));
        let index =
            |&at: &i64| if at < start + width { at - start } else { at - second + width } / size;
        Some(shuffle(&mut self.b, x, y, offsets.iter().map(|at| index(at) as u32)))
    }

    /// Writes `parts` where `stores` would have. Their lanes leave no gap.
    pub fn store(&mut self, stores: &[Value], parts: &Parts) -> Option<()> {
        let (base, offsets) = self.offsets(stores)?;
        self.b.line = self.function.nodes[stores[0]].line;
        for (&part, offsets) in parts.iter().zip(offsets.chunks(offsets.len() / parts.len())) {
            let mut order: Vec<u32> = (0..offsets.len() as u32).collect();
            order.sort_by_key(|&at| offsets[at as usize]);
            let address = self.address(base, offsets[order[0] as usize]);
            let sorted = if order.is_sorted() {
                part
            } else {
                shuffle(&mut self.b, part, part, order.into_iter())
            };
            self.b.store(unpacked(&self.b, sorted), address);
        }
        self.covered.extend(stores.iter().copied());
        Some(())
    }
}
