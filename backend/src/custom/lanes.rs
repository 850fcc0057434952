//! A meaning with its vectors taken apart, for readers that know only scalars.
//!
//! Each value becomes a list of lanes, of which a scalar has one. Only the 128-bit parameters and
//! results stay vectors, of two `i64`s.

use cranelift_entity::SecondaryMap;
use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Block, Builder, Cond, Function, Op, Type, Value};

type Lanes = SmallVec<[Value; 4]>;

/// The same one-block function, in scalar operations.
pub fn scalar_form(function: &Function) -> Function {
    let entry = &function.blocks[Block::ENTRY];
    let mut out = Scalars(Builder::new(Function::new(function.symbol, function.signature.clone())));
    let mut lanes = SecondaryMap::<Value, Lanes>::new();
    for (&old, new) in entry.params.iter().zip(out.0.function.blocks[Block::ENTRY].params.clone()) {
        lanes[old] = match function.ty(old).lanes() {
            1 => smallvec![new],
            count => (0..count).map(|index| out.0.extract(new, index)).collect(),
        };
    }
    let lanes_of = |out: &mut Scalars, lanes: &SecondaryMap<Value, Lanes>, value: Value| {
        let (ty, Some(bits)) = (function.ty(value), function.as_bits(value)) else {
            return lanes[value].clone();
        };
        ty.to_lanes(bits).map(|lane| out.0.constant(ty.lane(), lane)).collect()
    };
    for &value in &entry.body {
        let args: Vec<Lanes> =
            function.args(value).iter().map(|&arg| lanes_of(&mut out, &lanes, arg)).collect();
        lanes[value] = out.apply(function.op(value), function.ty(value), &args);
    }
    let mut results = Vec::new();
    for &result in &entry.end.args {
        results.push(match lanes_of(&mut out, &lanes, result)[..] {
            [scalar] => scalar,
            ref parts => {
                let zero = out.0.constant_bits(function.ty(result), 0);
                (0..)
                    .zip(parts)
                    .fold(zero, |vector, (index, &lane)| out.0.insert(vector, lane, index))
            }
        });
    }
    out.0.ret(&results);
    without_dead_code(out.0.function)
}

/// Lanes that nothing takes would be unused variables in C, and loose wires in Verilog.
fn without_dead_code(mut function: Function) -> Function {
    let mut is_used = SecondaryMap::<Value, bool>::new();
    function.blocks[Block::ENTRY].end.args.iter().for_each(|&it| is_used[it] = true);
    let mut body = std::mem::take(&mut function.blocks[Block::ENTRY].body);
    for &value in body.iter().rev() {
        is_used[value] |= function.ty(value) == Type::Void;
        if is_used[value] {
            function.args(value).iter().for_each(|&arg| is_used[arg] = true);
        }
    }
    body.retain(|&value| is_used[value]);
    function.blocks[Block::ENTRY].body = body;
    function
}

struct Scalars(Builder);

impl Scalars {
    fn apply(&mut self, op: Op, ty: Type, args: &[Lanes]) -> Lanes {
        let (lane, count) = (ty.lane(), ty.lanes() as usize);
        match (op, args) {
            (Op::Bitcast, [parts]) => self.regroup(parts, ty),
            (Op::Load | Op::CondLoad, [guard @ .., address]) => (0..count)
                .map(|index| {
                    let address = self.0.offset(address[0], (index as u32 * lane.bytes()).into());
                    let args: Lanes = guard.iter().map(|it| it[0]).chain([address]).collect();
                    self.0.push(op, lane, &args)
                })
                .collect(),
            (Op::Store | Op::CondStore, [guard @ .., parts, address]) => {
                for (index, &part) in (0..).zip(parts) {
                    let address =
                        self.0.offset(address[0], (index * self.0.ty(part).bytes()).into());
                    let args: Lanes = guard.iter().map(|it| it[0]).chain([part, address]).collect();
                    self.0.effect(op, &args);
                }
                Lanes::new()
            }
            (Op::ExtractElt, [vector, index]) => smallvec![self.pick(vector, index[0])],
            (Op::InsertElt, [vector, new, index]) => {
                let lane = |(at, &old)| self.if_index(index[0], at, count, new[0], old);
                vector.iter().enumerate().map(lane).collect()
            }
            (Op::Splat, [lane]) => smallvec![lane[0]; count],
            (Op::BuildVector, _) => args.iter().map(|lane| lane[0]).collect(),
            (Op::Shuffle, [a, b, indexes]) => {
                let both = [&a[..], b].concat();
                indexes.iter().map(|&index| self.pick(&both, index)).collect()
            }
            (Op::MulAddPairs | Op::SumAbsDiff, [a, b]) => {
                let term = |(&a, &b): (&Value, &Value)| match op {
                    Op::MulAddPairs => {
                        let [a, b] = [a, b].map(|factor| self.0.resize(factor, lane, true));
                        self.0.binary(Op::Mul, a, b)
                    }
                    _ => {
                        let difference = self.0.binary(Op::AbdU, a, b);
                        self.0.resize(difference, lane, false)
                    }
                };
                let terms: Lanes = a.iter().zip(b).map(term).collect();
                terms.chunks(a.len() / count).map(|group| self.reduce(Op::Add, group)).collect()
            }
            (Op::SignMask, [vector]) => {
                let bit = |(index, &part): (i64, &Value)| {
                    let bits = self.bits(part);
                    let is_negative = self.0.compare_const(Cond::Lt, bits, 0);
                    let bit = self.0.resize(is_negative, ty, false);
                    self.0.binary_const(Op::Shl, bit, index)
                };
                let bits: Lanes = (0..).zip(vector).map(bit).collect();
                smallvec![self.reduce(Op::Or, &bits)]
            }
            (_, [vector]) if let Some(op) = op.reduced_by() => smallvec![self.reduce(op, vector)],
            _ => (0..count).map(|index| self.lane(op, ty, args, index)).collect(),
        }
    }

    /// One lane of an operation that works lane by lane.
    fn lane(&mut self, op: Op, ty: Type, args: &[Lanes], index: usize) -> Value {
        let mut args: Lanes = args.iter().map(|arg| arg[index % arg.len()]).collect();
        match op {
            _ if !ty.is_vector() => {}
            Op::Compare(cond) => {
                let holds = self.0.compare(cond, args[0], args[1]);
                let (one, zero) =
                    (self.0.resize(holds, ty.lane(), false), self.0.constant(ty.lane(), 0));
                return self.0.binary(Op::Sub, zero, one);
            }
            Op::VSelect => return self.0.select(args[0], args[1], args[2]),
            Op::Shl | Op::Srl | Op::Sra => {
                args[1] = self.modulo(args[1], ty.lane().bits() as usize)
            }
            _ => {}
        }
        self.0.push(op, ty.lane(), &args)
    }

    /// `power` is a power of two.
    fn modulo(&mut self, value: Value, power: usize) -> Value {
        match self.0.function.as_const(value) {
            Some(known) => self.0.constant(self.0.ty(value), known & (power as i64 - 1)),
            None => self.0.binary_const(Op::And, value, power as i64 - 1),
        }
    }

    /// `index % count == at ? yes : no`.
    fn if_index(&mut self, index: Value, at: usize, count: usize, yes: Value, no: Value) -> Value {
        let index = self.modulo(index, count);
        match self.0.function.as_const(index) {
            Some(known) if known == at as i64 => yes,
            Some(_) => no,
            None => {
                let is_there = self.0.compare_const(Cond::Eq, index, at as i64);
                self.0.select(is_there, yes, no)
            }
        }
    }

    /// The lane at an index, by a tree of choices on its bits.
    fn pick(&mut self, lanes: &[Value], index: Value) -> Value {
        let known = self.0.function.as_const(index).or((lanes.len() == 1).then_some(0));
        if let Some(known) = known {
            return lanes[known as usize % lanes.len()];
        }
        let is_odd = self.0.binary_const(Op::And, index, 1);
        let pair = |pair: &[Value]| self.0.select(is_odd, pair[1], pair[0]);
        let (half, rest): (Lanes, _) =
            (lanes.chunks(2).map(pair).collect(), self.0.binary_const(Op::Srl, index, 1));
        self.pick(&half, rest)
    }

    /// Combines the lower half of the lanes with the upper, until one is left.
    fn reduce(&mut self, op: Op, lanes: &[Value]) -> Value {
        let (low, high) = lanes.split_at(lanes.len() / 2);
        let half: Lanes = low.iter().zip(high).map(|(&a, &b)| self.0.binary(op, a, b)).collect();
        if half.is_empty() { lanes[0] } else { self.reduce(op, &half) }
    }

    fn bits(&mut self, value: Value) -> Value {
        self.0.bitcast(value, self.0.ty(value).to_int())
    }

    /// The same bits, as the lanes of another type.
    fn regroup(&mut self, parts: &[Value], to: Type) -> Lanes {
        let parts: Lanes = parts.iter().map(|&part| self.bits(part)).collect();
        let (old, new) = (self.0.ty(parts[0]).bits(), to.lane().to_int());
        let lane = |index: u32| {
            let start = index * new.bits();
            let covered = &parts[(start / old) as usize..][..new.bits().div_ceil(old) as usize];
            let mut joined = None;
            for (position, &part) in (0..).zip(covered) {
                let part = match start % old {
                    0 => part,
                    offset => self.0.binary_const(Op::Srl, part, offset.into()),
                };
                let part = self.0.resize(part, new, false);
                joined = Some(joined.map_or(part, |lower| {
                    let moved = self.0.binary_const(Op::Shl, part, (position * old).into());
                    self.0.binary(Op::Or, lower, moved)
                }));
            }
            self.0.bitcast(joined.expect("a lane has some bits"), to.lane())
        };
        (0..to.lanes()).map(lane).collect()
    }
}
