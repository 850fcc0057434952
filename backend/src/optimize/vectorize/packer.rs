//! Writes the vector code for groups of scalars.
//!
//! A *pack* is a few scalars of the same shape. Over `rounds` rounds of a loop it fills
//! `rounds * pack.len()` lanes, round by round, and those may take several vectors: its *parts*.
//!
//! C computes in `int`, but narrow lanes are more lanes. So each operation works at the narrowest
//! width that holds both its inputs and the bits that its user wants.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::records::PackedUses;
use super::region::{Input, Region};
use crate::Machine;
use crate::legalize::whole;
use crate::optimize::analysis::{Interval, Intervals, with_signedness};
use crate::optimize::edit::Values;
use tdcc_ir::{Block, Builder, Cond, Function, Line, Op, Signature, Type, Value, shift_mask};

/// How many packs one attempt looks at.
const MAX_PACKS: usize = 512;
const MAX_DEPTH: u32 = 48;

pub type Pack = Values;
pub type Parts = Values;

pub struct Packer<'a> {
    machine: &'a Machine,
    pub function: &'a Function,
    pub region: &'a Region,
    pub intervals: &'a mut Intervals,
    pub b: Builder,
    pub inputs: Vec<(Input, Value)>,
    /// The scalars that the vector code computes.
    pub covered: FxHashSet<Value>,
    /// What packed custom instructions can compute, if they are to be used.
    pub packed_uses: Option<&'a PackedUses>,
    /// Those that have been.
    pub records: Vec<(Line, &'static str)>,
    pub(super) loaded: FxHashMap<(usize, i64, Type), Value>,
    done: FxHashMap<(Pack, Type), Option<Parts>>,
    source_widths: FxHashMap<Value, Type>,
    depth: u32,
}

/// The narrowest integer that holds all of `interval`.
pub fn narrowest(interval: Interval) -> Type {
    let mut types = [Type::I8, Type::I16, Type::I32].into_iter();
    types.find(|&ty| interval.fits(ty, interval.low < 0)).unwrap_or(Type::I64)
}

impl<'a> Packer<'a> {
    pub fn new(
        machine: &'a Machine,
        function: &'a Function,
        region: &'a Region,
        intervals: &'a mut Intervals,
    ) -> Self {
        Packer {
            machine,
            function,
            region,
            intervals,
            b: Builder::new(Function::new(function.symbol, Signature::default())),
            inputs: Vec::new(),
            covered: FxHashSet::default(),
            packed_uses: None,
            records: Vec::new(),
            loaded: FxHashMap::default(),
            done: FxHashMap::default(),
            source_widths: FxHashMap::default(),
            depth: 0,
        }
    }

    pub fn input(&mut self, input: Input, ty: Type) -> Value {
        let mut known = self.inputs.iter();
        known.find(|it| it.0 == input && self.b.ty(it.1) == ty).map(|it| it.1).unwrap_or_else(
            || {
                let param = self.b.function.add_param(Block::ENTRY, ty);
                self.inputs.push((input, param));
                param
            },
        )
    }

    pub fn resolve(&self, value: Value) -> Value {
        *self.region.choices.get(&value).unwrap_or(&value)
    }

    /// The operation that all of `pack` are.
    pub fn op(&self, pack: &[Value]) -> Option<Op> {
        let shape = |value: Value| {
            let first = self.function.args(value).first().map(|&arg| self.function.ty(arg));
            self.region.operations.contains(&value).then(|| (self.function.op(value), first))
        };
        let first = shape(pack[0])?;
        pack.iter().all(|&value| shape(value) == Some(first)).then_some(first.0)
    }

    /// Argument `index` of each, after turning commutative ones to look like the first.
    pub fn arg(&self, pack: &[Value], index: usize) -> Pack {
        let args = |value| {
            self.function.args(value).iter().map(|&arg| self.resolve(arg)).collect::<Values>()
        };
        let first = args(pack[0]);
        let own = |&value: &Value| {
            let args = args(value);
            let likeness = |turn: usize| {
                self.likeness(first[0], args[turn], 3) + self.likeness(first[1], args[1 - turn], 3)
            };
            let is_turned = self.function.op(value).is_commutative() && likeness(1) > likeness(0);
            args[index ^ usize::from(is_turned)]
        };
        pack.iter().map(own).collect()
    }

    fn likeness(&self, a: Value, b: Value, depth: u32) -> u32 {
        let base = |value| self.region.places.get(&value).map(|place| place.base);
        match self.op(&[a, b]) {
            _ if a == b => 2 + depth,
            None => 0,
            Some(Op::Load) => 1 + u32::from(base(a) == base(b)),
            Some(_) if depth == 0 || self.function.args(a).is_empty() => 1,
            Some(_) => {
                1 + self.likeness(self.function.args(a)[0], self.function.args(b)[0], depth - 1)
            }
        }
    }

    /// The arguments of `pack`, if all are an `op` with two.
    pub fn as_binary(&mut self, op: Op, pack: &[Value]) -> Option<[Pack; 2]> {
        (self.op(pack) == Some(op)).then(|| [0, 1].map(|index| self.arg(pack, index)))
    }

    /// The constant that all of `pack` are.
    pub fn as_const(&self, pack: &[Value]) -> Option<i64> {
        let first = self.function.as_const(pack[0])?;
        pack.iter().all(|&value| self.function.as_const(value) == Some(first)).then_some(first)
    }

    pub fn interval(&mut self, pack: &[Value]) -> Interval {
        let each = pack.iter().map(|&value| self.intervals.of(self.function, value));
        each.reduce(Interval::union).expect("a pack is not empty")
    }

    /// The widest memory or counter that `value` comes from. Going below that would cost more than it saves.
    pub fn source_width(&mut self, value: Value, depth: u32) -> Type {
        let (value, function) = (self.resolve(value), self.function);
        let (op, ty, args) =
            (function.op(value), function.ty(value).to_int(), function.args(value));
        if let Some(&known) = self.source_widths.get(&value) {
            return known;
        }
        let width = match op {
            _ if !self.region.operations.contains(&value) => Type::I8,
            Op::Param | Op::Load | Op::Bitcast | Op::FpToSInt | Op::FpToUInt => ty,
            _ if depth == 0 || function.ty(value).is_float() => ty,
            Op::Compare(_) => self.source_width(args[0], depth - 1),
            _ => {
                let inputs = args[usize::from(op == Op::Select)..].iter();
                inputs.fold(Type::I8, |widest, &arg| widest.max(self.source_width(arg, depth - 1)))
            }
        };
        *self.source_widths.entry(value).or_insert(width)
    }

    /// The narrowest width that is worth using for `packs`, and that holds them with one signedness.
    pub fn common_width(&mut self, packs: &[&[Value]]) -> (Type, Interval) {
        let all: Pack = packs.concat().into();
        let (ty, interval) = (self.function.ty(all[0]), self.interval(&all));
        let sources = all.iter().map(|&value| self.source_width(value, MAX_DEPTH)).max();
        (narrowest(interval).max(sources.unwrap_or(ty)).min(ty), interval)
    }

    /// The lanes of `pack`. An integer `lane` may be narrower than the scalars, and then has their low bits.
    pub fn get(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let pack: Pack = pack.iter().map(|&value| self.resolve(value)).collect();
        if let Some(known) = self.done.get(&(pack.clone(), lane)) {
            return known.clone();
        }
        (self.done.len() < MAX_PACKS && self.depth < MAX_DEPTH).then_some(())?;
        self.depth += 1;
        let parts = self.op(&pack).and_then(|op| self.compute(op, &pack, lane));
        if parts.is_some() {
            self.covered.extend(pack.iter().copied());
        }
        let parts = parts.or_else(|| self.gather(&pack, lane));
        self.depth -= 1;
        self.done.insert((pack, lane), parts.clone());
        parts
    }

    fn compute(&mut self, op: Op, pack: &[Value], lane: Type) -> Option<Parts> {
        use Op::*;
        let ty = self.function.ty(pack[0]);
        let from = self.function.args(pack[0]).first().map_or(ty, |&arg| self.function.ty(arg));
        if ty.is_vector() || from.is_vector() {
            return None;
        }
        self.b.line = self.function.nodes[pack[0]].line;
        let (parts, is_signed) = match op {
            _ if let Some(found) = self.record(pack) => found,
            Param => (self.counter(pack)?, true),
            Load => (self.load(pack)?, true),
            Trunc => return self.get(&self.arg(pack, 0), lane),
            Zext | Sext if matches!(self.op(&self.arg(pack, 0)), Some(Compare(_))) => {
                (self.truth(&self.arg(pack, 0), lane)?, false)
            }
            Zext | Sext => (self.get(&self.arg(pack, 0), lane.min(from))?, op == Sext),
            Bitcast | FpExtend | FpRound | SIntToFp | UIntToFp | FpToSInt | FpToUInt => {
                (self.convert(op, pack, ty, from)?, true)
            }
            Compare(_) => (self.truth(pack, lane)?, false),
            _ if !op.is_lanewise() => return None,
            _ if ty.is_float() => (self.lanewise(op, pack, ty)?, true),
            _ => {
                let interval = self.interval(pack);
                let parts = self.idiom(op, pack, lane).or_else(|| self.integer(op, pack, lane))?;
                (parts, interval.low < 0)
            }
        };
        Some(self.resize(parts, lane, is_signed))
    }

    /// The result may have any width that holds either all of it, or `lane`.
    fn integer(&mut self, op: Op, pack: &[Value], lane: Type) -> Option<Parts> {
        use Op::*;
        let ty = self.function.ty(pack[0]);
        let sources = pack.iter().map(|&value| self.source_width(value, MAX_DEPTH)).max()?;
        let least = narrowest(self.interval(pack)).min(lane).max(sources).min(ty);
        let (op, width) = match op {
            Add | Sub | And | Or | Xor | Select => (op, least),
            Mul => (op, least.max(Type::I16).min(ty)),
            Shl | Srl | Sra => return self.shift(op, pack, least, lane),
            SMin | SMax | UMin | UMax => {
                let (width, interval) =
                    self.common_width(&[&self.arg(pack, 0), &self.arg(pack, 1)]);
                let width = width.max(least);
                (self.extreme_at(op, width, interval), width)
            }
            Abs => {
                let interval = self.interval(&self.arg(pack, 0));
                (op, narrowest(interval.union(Interval::point(-1))).max(least).min(ty))
            }
            _ => (op, ty),
        };
        self.lanewise(op, pack, width)
    }

    /// The cheapest minimum or maximum that does at `width` what `op` does for `interval`.
    pub fn extreme_at(&self, op: Op, width: Type, interval: Interval) -> Op {
        let [unsigned, signed] = if matches!(op, Op::SMin | Op::UMin) {
            [Op::UMin, Op::SMin]
        } else {
            [Op::UMax, Op::SMax]
        };
        let cost = |op| self.machine.cost(op, whole(width), whole(width));
        match (interval.fits(width, true), interval.low >= 0) {
            (true, false) => op,
            (true, true) if cost(signed) <= cost(unsigned) => signed,
            _ => unsigned,
        }
    }

    fn shift(&mut self, op: Op, pack: &[Value], least: Type, lane: Type) -> Option<Parts> {
        let (ty, shifted, counts) =
            (self.function.ty(pack[0]), self.arg(pack, 0), self.arg(pack, 1));
        let Some(count) = self.as_const(&counts).map(|count| count & shift_mask(ty)) else {
            // A narrower scalar takes its count modulo 32, and a lane modulo its own width.
            return (ty >= Type::I32).then(|| self.lanewise(op, pack, ty))?;
        };
        let interval = self.interval(&shifted);
        let variant = |width: Type| match op {
            _ if width < least || width > ty || count >= width.bits().into() => None,
            _ if op == Op::Shl || width == ty => Some((op, width)),
            _ if interval.fits(width, false)
                || count + i64::from(lane.bits()) <= width.bits().into() =>
            {
                Some((Op::Srl, width))
            }
            _ => (op == Op::Sra && interval.fits(width, true)).then_some((op, width)),
        };
        let (op, width) =
            [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find_map(variant)?;
        let parts = self.get(&shifted, width)?;
        let count = self.b.constant(width, count);
        Some(self.map([&parts], |b, [part]| b.binary(op, part, count)))
    }

    /// `op` on the arguments of `pack`, all as `lane`s.
    fn lanewise(&mut self, op: Op, pack: &[Value], lane: Type) -> Option<Parts> {
        let mut args = SmallVec::<[Parts; 3]>::new();
        for index in 0..self.function.args(pack[0]).len() {
            let arg = self.arg(pack, index);
            let is_count =
                matches!(op, Op::Shl | Op::Srl | Op::Sra | Op::Rotl | Op::Rotr) && index == 1;
            args.push(match self.as_uniform(&arg) {
                _ if op == Op::Select && index == 0 => self.mask(&arg, lane.to_int())?,
                Some(count) if is_count => {
                    std::iter::repeat_n(self.scalar(count), args[0].len()).collect()
                }
                _ => self.get(&arg, lane)?,
            });
        }
        let (op, ty) =
            (if op == Op::Select { Op::VSelect } else { op }, self.part_type(pack, lane)?);
        let part =
            |at: usize| self.b.push(op, ty, &args.iter().map(|arg| arg[at]).collect::<Values>());
        Some((0..args[0].len()).map(part).collect())
    }

    /// The one value that `pack` is in every lane.
    pub fn as_uniform(&self, pack: &[Value]) -> Option<Value> {
        let is_fixed = self.region.rounds == 1 || !self.region.operations.contains(&pack[0]);
        (is_fixed && pack.iter().all(|&value| value == pack[0])).then_some(pack[0])
    }

    /// A value of the scalar code, as it is.
    pub fn scalar(&mut self, value: Value) -> Value {
        let ty = self.function.ty(value);
        match self.function.as_const(value) {
            Some(bits) => self.b.constant(ty, bits),
            None => self.input(Input::Scalar(value), ty),
        }
    }

    /// Lanes of 1 where the comparisons hold.
    fn truth(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let masks = self.mask(pack, lane)?;
        Some(self.map([&masks], |b, [mask]| b.binary_const(Op::And, mask, 1)))
    }

    /// Lanes of all ones where the scalars are not zero.
    fn mask(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let is_boolean =
            self.interval(pack).union(Interval::point(0)) == Interval { low: 0, high: 1 };
        let (cond, [left, right]) = match self.op(pack) {
            Some(op @ (Op::And | Op::Or | Op::Xor))
                if is_boolean
                    && self.depth < MAX_DEPTH
                    && (0..2)
                        .all(|it| matches!(self.op(&self.arg(pack, it)), Some(Op::Compare(_)))) =>
            {
                let (left, right) =
                    (self.mask(&self.arg(pack, 0), lane)?, self.mask(&self.arg(pack, 1), lane)?);
                self.covered.extend(pack.iter().copied());
                return Some(self.map([&left, &right], |b, [x, y]| b.binary(op, x, y)));
            }
            Some(Op::Compare(cond)) => {
                let sides = [0, 1].map(|index| self.arg(pack, index));
                let (mut cond, mut width) = (cond, self.function.ty(sides[0][0]));
                if width.is_int() {
                    let interval;
                    (width, interval) = self.common_width(&[&sides[0], &sides[1]]);
                    if interval.low >= 0 {
                        cond = with_signedness(cond, interval.fits(width, true));
                    }
                }
                self.covered.extend(pack.iter().copied());
                (cond, [self.get(&sides[0], width)?, self.get(&sides[1], width)?])
            }
            _ => {
                let width = self.common_width(&[pack]).0;
                let tested = self.get(pack, width)?;
                let zeros = self.map([&tested], |b, [part]| b.constant_bits(b.ty(part), 0));
                (Cond::Ne, [tested, zeros])
            }
        };
        let masks = self.map([&left, &right], |b, [x, y]| b.compare(cond, x, y));
        Some(self.resize(masks, lane, true))
    }

    fn counter(&mut self, pack: &[Value]) -> Option<Parts> {
        let (&[counter], rounds) = (pack, self.region.rounds) else { return None };
        let step = *self.region.counters.get(&counter)?;
        let ty = self.part_type(pack, self.function.ty(counter))?;
        let first = self.input(Input::Counter(counter), ty);
        let part = |round: usize| match round {
            0 => first,
            _ => self.b.binary_const(Op::Add, first, step.wrapping_mul(round as i64)),
        };
        Some((0..rounds).step_by(ty.lanes() as usize).map(part).collect())
    }

    /// Lanes that no one operation computes.
    fn gather(&mut self, pack: &[Value], lane: Type) -> Option<Parts> {
        let is_loop = self.region.rounds > 1;
        if is_loop && pack.iter().any(|value| self.region.operations.contains(value)) {
            return self.interleaved(pack, lane);
        }
        let ty = self.part_type(pack, lane)?;
        let all: Values =
            pack.iter().copied().cycle().take(pack.len() * self.region.rounds).collect();
        let part = |scalars: &[Value]| {
            if let Some(bits) =
                scalars.iter().map(|&it| self.function.as_const(it)).collect::<Option<Vec<_>>>()
            {
                return self.b.constant_bits(ty, ty.from_lanes(bits));
            }
            if is_loop {
                return self.input(Input::Invariant(scalars.into()), ty);
            }
            let lanes: Values = scalars.iter().map(|&it| self.scalar(it)).collect();
            super::lanes::build(&mut self.b, ty, &lanes)
        };
        Some(all.chunks(ty.lanes() as usize).map(part).collect())
    }
}
