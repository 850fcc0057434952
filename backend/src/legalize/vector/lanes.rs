//! The operations that move values into, out of and across lanes.

use smallvec::SmallVec;
use tdcc_ir::Op::*;
use tdcc_ir::{Op, Type, Value};

use super::{BYTES, Vectors, whole};
use crate::legalize::expand::folded;

impl Vectors<'_> {
    /// None if a pattern matches the operation as it is.
    pub(super) fn across_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let register = match (op, args) {
            (ExtractElt, &[vector, index]) => return self.extract(vector, index),
            (SignMask, &[vector]) => return Some(self.sign_mask(vector)),
            (_, &[vector]) if let Some(by) = op.reduced_by() => {
                return Some(self.reduce(by, vector));
            }
            (InsertElt, &[vector, lane, index]) => self.insert(vector, lane, index)?,
            (Splat, &[lane]) => {
                let lowest = self.in_lowest_lane(lane);
                self.permute_lanes(lowest, ty.lane(), &[0; BYTES as usize][..ty.lanes() as usize])
            }
            (BuildVector, lanes) => self.build(lanes),
            (Shuffle, &[a, b, indexes]) => match self.b.function.as_bits(indexes) {
                Some(bits) => {
                    let (count, spread) = (self.b.ty(a).lanes() as u8, whole(ty).lanes() as u8);
                    let indexes = self.b.ty(indexes).to_lanes(bits).map(|index| {
                        let index = index as u8 % (2 * count);
                        index / count * spread + index % count
                    });
                    let first = self.widen(a);
                    let second = if a == b { first } else { self.widen(b) };
                    self.shuffle_lanes([first, second], ty.lane(), &indexes.collect::<Vec<_>>())
                }
                None => return Some(self.gather(ty, [a, b], indexes)),
            },
            _ => return None,
        };
        Some(self.narrow(register, ty))
    }

    /// A register that starts with a scalar.
    pub(super) fn in_lowest_lane(&mut self, scalar: Value) -> Value {
        let ty = self.b.ty(scalar);
        let scalar = if ty < Type::I32 { self.b.resize(scalar, Type::I32, false) } else { scalar };
        let bytes = self.b.bitcast(scalar, if ty.bits() == 64 { Type::V8I8 } else { Type::V4I8 });
        self.widen(bytes)
    }

    /// The scalar that a register starts with.
    fn lowest_lane(&mut self, register: Value, lane: Type) -> Value {
        let bytes = self.narrow(register, if lane.bits() == 64 { Type::V8I8 } else { Type::V4I8 });
        let scalar = self.b.bitcast(bytes, lane.max(Type::I32));
        self.b.resize(scalar, lane, false)
    }

    /// New stack memory that holds these vectors, one after the other.
    fn in_memory(&mut self, vectors: &[Value]) -> Value {
        let size = self.b.ty(vectors[0]).bytes();
        let start = self.b.temporary(size * vectors.len() as u32, size);
        for (&vector, position) in vectors.iter().zip(0..) {
            let address = self.b.offset(start, position * i64::from(size));
            self.b.store(vector, address);
        }
        start
    }

    /// The address of lane `index`, modulo `count`.
    fn lane_address(&mut self, start: Value, lane: Type, count: u32, index: Value) -> Value {
        let index = self.b.resize(index, Type::I64, false);
        let index = self.b.binary_const(And, index, i64::from(count) - 1);
        let offset = self.b.binary_const(Shl, index, lane.bytes().ilog2().into());
        self.b.binary(Add, start, offset)
    }

    fn extract(&mut self, vector: Value, index: Value) -> Option<Value> {
        let ty = self.b.ty(vector);
        let Some(number) = self.b.function.as_const(index) else {
            let start = self.in_memory(&[vector]);
            let address = self.lane_address(start, ty.lane(), ty.lanes(), index);
            return Some(self.b.load(ty.lane(), address));
        };
        let index = number as u32 % ty.lanes();
        match (self.b.function.op(vector), self.b.function.args(vector)) {
            (Splat | BuildVector, lanes) => return Some(lanes[index as usize % lanes.len()]),
            _ if ty == Type::V8I16 && number == i64::from(index) => return None,
            _ => {}
        }
        let register = self.widen(vector);
        Some(match ty.lane() {
            lane if index == 0 => self.lowest_lane(register, lane),
            Type::I8 => {
                let words = self.b.bitcast(register, Type::V8I16);
                let word = self.b.extract(words, index / 2);
                let low = if index % 2 == 1 { self.b.binary_const(Srl, word, 8) } else { word };
                self.b.resize(low, Type::I8, false)
            }
            Type::I16 => self.b.extract(register, index),
            lane => {
                let moved = self.permute_lanes(register, lane, &[index as u8]);
                self.lowest_lane(moved, lane)
            }
        })
    }

    fn insert(&mut self, vector: Value, lane: Value, index: Value) -> Option<Value> {
        let ty = self.b.ty(vector);
        let Some(number) = self.b.function.as_const(index) else {
            let start = self.in_memory(&[vector]);
            let address = self.lane_address(start, ty.lane(), ty.lanes(), index);
            self.b.store(lane, address);
            let changed = self.b.load(ty, start);
            return Some(self.widen(changed));
        };
        let index = number as u32 % ty.lanes();
        if ty == Type::V8I16 && number == i64::from(index) {
            return None;
        }
        let register = self.widen(vector);
        Some(match ty.lane() {
            Type::I8 => {
                let mut pair = [lane; 2];
                pair[1 - index as usize % 2] = self.b.extract(register, index ^ 1);
                let (word, words) = (self.join_bytes(pair), self.b.bitcast(register, Type::V8I16));
                self.b.insert(words, word, index / 2)
            }
            Type::I16 => self.b.insert(register, lane, index),
            _ => {
                let new = self.in_lowest_lane(lane);
                let source = |at| if at == index { whole(ty).lanes() as u8 } else { at as u8 };
                let indexes: Vec<u8> = (0..ty.lanes()).map(source).collect();
                self.shuffle_lanes([register, new], ty.lane(), &indexes)
            }
        })
    }

    fn join_bytes(&mut self, bytes: [Value; 2]) -> Value {
        let [low, high] = bytes.map(|byte| self.b.resize(byte, Type::I32, false));
        let eight = self.b.constant(Type::I32, 8);
        let high = folded(self.b, Shl, high, eight);
        let word = folded(self.b, Or, high, low);
        self.b.resize(word, Type::I16, false)
    }

    /// A register that starts with these scalars.
    fn build(&mut self, lanes: &[Value]) -> Value {
        let ty = self.b.ty(lanes[0]);
        let known: Option<Vec<i64>> =
            lanes.iter().map(|&it| self.b.function.as_const(it)).collect();
        match (lanes, ty) {
            _ if let Some(known) = known => {
                self.b.constant_bits(whole(ty), whole(ty).from_lanes(known))
            }
            (&[only], _) => self.in_lowest_lane(only),
            (&[first, ..], _) if lanes.iter().all(|&lane| lane == first) => {
                self.b.splat(whole(ty), first)
            }
            (_, Type::I8) => {
                let words: Vec<_> =
                    lanes.chunks(2).map(|it| self.join_bytes([it[0], it[1]])).collect();
                self.build(&words)
            }
            (_, Type::I16) => {
                let known: Vec<_> = lanes.iter().map(|&it| self.b.function.as_const(it)).collect();
                let has_constant = known.iter().any(Option::is_some);
                let start = match has_constant {
                    true => self.b.constant_bits(
                        Type::V8I16,
                        Type::V8I16.from_lanes(known.iter().map(|it| it.unwrap_or(0))),
                    ),
                    false => self.in_lowest_lane(lanes[0]),
                };
                let start = self.b.bitcast(start, Type::V8I16);
                let missing =
                    (usize::from(!has_constant)..lanes.len()).filter(|&at| known[at].is_none());
                missing.fold(start, |sofar, at| self.b.insert(sofar, lanes[at], at as u32))
            }
            _ => {
                let (low, high) = lanes.split_at(lanes.len() / 2);
                let (size, low, high) =
                    (ty.bytes() * low.len() as u32, self.build(low), self.build(high));
                self.interleave(size, false, low, high)
            }
        }
    }

    /// A shuffle whose indexes are not known.
    fn gather(&mut self, ty: Type, sources: [Value; 2], indexes: Value) -> Value {
        let (start, count) = (self.in_memory(&sources), 2 * self.b.ty(sources[0]).lanes());
        let lane = |at| {
            let index = self.b.extract(indexes, at);
            let address = self.lane_address(start, ty.lane(), count, index);
            self.b.load(ty.lane(), address)
        };
        let lanes: SmallVec<[Value; 16]> = (0..ty.lanes()).map(lane).collect();
        self.b.push(BuildVector, ty, &lanes)
    }

    fn reduce(&mut self, op: Op, vector: Value) -> Value {
        let (ty, mut register) = (self.b.ty(vector), self.widen(vector));
        if op == Add && ty.lane() == Type::I8 && ty.lanes() >= 8 {
            let sums = self.sum_bytes(register);
            let total =
                if ty == Type::V8I8 { self.b.extract(sums, 0) } else { self.reduce(op, sums) };
            return self.b.resize(total, Type::I8, false);
        }
        // The last two floats or 64-bit lanes are cheaper as scalars.
        let left = if ty.lane() >= Type::I64 { 2 } else { 1 };
        for half in (u32::ilog2(left)..ty.lanes().ilog2()).rev().map(|log| 1u8 << log) {
            // Floats change places, so that the spare lanes raise only what the others do.
            let needed = if ty.lane().is_float() { 2 * half } else { half };
            let partners: Vec<u8> = (0..needed).map(|lane| lane ^ half).collect();
            let upper = self.permute_lanes(register, ty.lane(), &partners);
            register = self.binary_as(whole(ty), op, register, upper);
        }
        let lanes: Vec<_> = (0..left).map(|lane| self.b.extract(register, lane)).collect();
        lanes[1..].iter().fold(lanes[0], |first, &second| self.b.binary(op, first, second))
    }

    fn sign_mask(&mut self, vector: Value) -> Value {
        let (ty, mut register) = (self.b.ty(vector), self.widen(vector));
        if ty.lane() == Type::I16 {
            register = self.instruction("x86_sse2_packsswb_128", &[register, register]);
        }
        let signs = self.b.push(SignMask, Type::I32, &[register]);
        self.b.binary_const(And, signs, (1 << ty.lanes()) - 1)
    }
}
