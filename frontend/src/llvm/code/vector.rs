//! The lanes of vectors: taking them out, putting them in, shuffling and reducing them, and
//! computing lane by lane where our IR has no vector for the job.

use tdcc_ir::{Cond, Op, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Shape, Ty, register_of};

impl Reader<'_> {
    /// Applies `scalar` to each lane of `args`, or just to `args` if `result` is no vector. The
    /// arguments have as many lanes as `result`, or are scalars, which serve for every lane.
    #[inline]
    pub(super) fn lanewise<const N: usize>(
        &mut self,
        result: Ty,
        args: [&Operand; N],
        mut scalar: impl FnMut(&mut Self, [&Operand; N]) -> Result<Operand>,
    ) -> Result<Operand> {
        let Some((_, count)) = self.types.lanes(result) else { return scalar(self, args) };
        let mut parts = Parts::new();
        for index in 0..count {
            let lanes = args.map(|arg| self.lane(arg, index));
            parts.extend(scalar(self, lanes.each_ref())?.parts);
        }
        Ok(self.vector_of(result, parts))
    }

    /// One lane of a vector. A scalar gives itself.
    pub(super) fn lane(&mut self, vector: &Operand, index: usize) -> Operand {
        let Some((ty, count)) = self.types.lanes(vector.ty) else { return vector.clone() };
        if self.types.packing(vector.ty).is_some() {
            let lane = self.lane_of(&vector.parts, index);
            let lane = Operand::new(
                if ty == Ty::BOOL { Ty::Int(self.b.ty(lane).bits()) } else { ty },
                lane,
            );
            return if ty == Ty::BOOL { self.int_resize(&lane, 1, false) } else { lane };
        }
        let width = vector.parts.len() / count;
        Operand { ty, parts: vector.parts[index * width..][..width].into() }
    }

    /// One lane of some registers. Where it was put in as a scalar, it is that.
    pub(super) fn lane_of(&mut self, registers: &[Value], index: usize) -> Value {
        let count = self.b.ty(registers[0]).lanes() as usize;
        let register = registers[index / count];
        match (self.b.function.op(register), self.b.function.args(register)) {
            (Op::BuildVector | Op::Splat, lanes) => lanes[index % lanes.len()],
            _ => self.b.extract(register, (index % count) as u32),
        }
    }

    /// The parts of each lane in turn, or those of a scalar.
    pub fn scalars(&mut self, value: &Operand) -> Parts {
        match self.types.lanes(value.ty) {
            Some((_, count)) => {
                (0..count).flat_map(|index| self.lane(value, index).parts).collect()
            }
            None => value.parts.clone(),
        }
    }

    /// Undoes [`scalars`](Self::scalars).
    pub(super) fn vector_of(&mut self, ty: Ty, mut scalars: Parts) -> Operand {
        let Some(register) = self.types.packing(ty) else { return Operand { ty, parts: scalars } };
        if self.is_mask(ty) {
            for bit in &mut scalars {
                *bit = self
                    .int_resize(&Operand::new(Ty::BOOL, *bit), register.lane().bits(), true)
                    .value();
            }
        }
        Operand { ty, parts: self.registers_from(register, &scalars) }
    }

    /// Registers of one type that hold these lanes.
    pub(super) fn registers_from(&mut self, ty: Type, lanes: &[Value]) -> Parts {
        let register = |lanes: &[Value]| match lanes
            .iter()
            .map(|&it| self.b.function.as_const(it))
            .collect::<Option<Vec<_>>>()
        {
            Some(known) => self.b.constant_bits(ty, ty.from_lanes(known)),
            None if lanes.iter().all(|&lane| lane == lanes[0]) => self.b.splat(ty, lanes[0]),
            None => self.b.push(Op::BuildVector, ty, lanes),
        };
        lanes.chunks(ty.lanes() as usize).map(register).collect()
    }

    /// A shuffle, or less if that does.
    pub(super) fn pick(&mut self, [first, second]: [Value; 2], indexes: &[u8]) -> Value {
        let from = self.b.ty(first);
        let ty = register_of(from.lane(), indexes.len() as u32);
        match indexes.iter().zip(0..).all(|(&index, at)| index == at) {
            true if ty == from => first,
            true if ty.lanes() < from.lanes() => self.b.push(Op::Narrow, ty, &[first]),
            _ => self.b.shuffle(first, second, indexes),
        }
    }

    /// A vector of `lane` as long as `like`, or `lane` itself if that is no vector.
    #[inline]
    pub(super) fn with_lane(&mut self, like: Ty, lane: Ty) -> Result<Ty> {
        match self.types.lanes(like) {
            Some((_, count)) => self.intern(Shape::Vector(lane, count as u64)),
            None => Ok(lane),
        }
    }

    pub(super) fn intern(&mut self, shape: Shape<'static>) -> Result<Ty> {
        self.types.intern(shape).or_else(|message| self.fail(message))
    }

    fn vector_operand(&mut self) -> Result<(Operand, Ty, usize)> {
        let vector = self.typed_operand()?;
        let lanes = self.types.lanes(vector.ty);
        self.require(lanes.is_some(), "a vector", vector.ty)?;
        let (lane, count) = lanes.unwrap_or((Ty::Void, 0));
        Ok((vector, lane, count))
    }

    /// `extractelement` or `insertelement`.
    pub(super) fn vector_element(&mut self, is_insertion: bool) -> Result<Operand> {
        let (vector, lane, count) = self.vector_operand()?;
        let mut inserted = None;
        if is_insertion {
            self.cursor.expect(b',')?;
            inserted = Some(self.operand_of(lane)?);
        }
        let index = self.next_operand()?;
        self.require(index.ty.is_int(), "an integer index", index.ty)?;
        let index = self.int_resize(&index, 64, false).value();
        if let Some(result) = self.packed_element(&vector, inserted.as_ref(), index) {
            return Ok(result);
        }
        let (mut extracted, mut parts) = (self.lane(&vector, 0), Parts::new());
        for position in 0..count {
            let old = self.lane(&vector, position);
            let (yes, no) = inserted.as_ref().map_or((&old, &extracted), |new| (new, &old));
            let chosen = match self.b.function.as_const(index) {
                Some(index) => if index == position as i64 { yes } else { no }.clone(),
                None => {
                    let is_here = self.b.compare_const(Cond::Eq, index, position as i64);
                    self.choose(is_here, yes, no)
                }
            };
            parts.extend_from_slice(&chosen.parts);
            extracted = chosen;
        }
        Ok(if is_insertion { self.vector_of(vector.ty, parts) } else { extracted })
    }

    fn packed_element(
        &mut self,
        vector: &Operand,
        inserted: Option<&Operand>,
        index: Value,
    ) -> Option<Operand> {
        let (lane, count) = self.types.lanes(vector.ty)?;
        let known = self.b.function.as_const(index).map(|index| index as usize % count);
        if let (Some(index), None) = (known, inserted) {
            return Some(self.lane(vector, index));
        }
        let (ty, mut parts) = (self.numbers_in(vector.ty)?, vector.parts.clone());
        let per_register = ty.lanes() as usize;
        let at = known.map(|index| index / per_register).or((parts.len() == 1).then_some(0))?;
        let Some(inserted) = inserted.map(Operand::value) else {
            return Some(Operand::new(
                lane,
                self.b.push(Op::ExtractElt, ty.lane(), &[parts[0], index]),
            ));
        };
        parts[at] = match (known, self.b.function.op(parts[at])) {
            // LLVM builds a vector by one insertion after another.
            (Some(index), Op::Vector(_) | Op::BuildVector) => {
                let mut lanes: Parts =
                    (0..per_register).map(|lane| self.lane_of(&parts[at..], lane)).collect();
                lanes[index % per_register] = inserted;
                self.registers_from(ty, &lanes)[0]
            }
            _ => self.b.push(Op::InsertElt, ty, &[parts[at], inserted, index]),
        };
        Some(Operand { ty: vector.ty, parts })
    }

    pub(super) fn shuffle(&mut self) -> Result<Operand> {
        let (first, lane, count) = self.vector_operand()?;
        self.cursor.expect(b',')?;
        let second = self.operand_of(first.ty)?;
        self.cursor.expect(b',')?;
        let mask = self.value_type()?;
        let is_mask = self.types.lanes(mask).is_some_and(|lanes| lanes.0 == Ty::Int(32));
        self.require(is_mask, "a mask of `i32`", mask)?;
        let indexes = self.shuffle_indexes(mask, 2 * count)?;
        let ty = self.with_lane(mask, lane)?;
        self.check_value_type(self.start, ty)?;
        let mut defined = indexes.iter().flatten();
        let is_splat = defined.next().is_none_or(|first| defined.all(|index| index == first));
        if let Some(register) = self.types.packing(ty).filter(|_| !is_splat)
            && self.types.packing(first.ty).is_some()
        {
            let mut registers = |of: &Operand| match lane {
                Ty::BOOL => self.mask_as(of, register.lane()),
                _ => of.parts.clone(),
            };
            let sources = [&registers(&first)[..], &registers(&second)].concat();
            let parts =
                indexes.chunks(register.lanes() as usize).map(|it| self.gather(&sources, it));
            return Ok(Operand { ty, parts: parts.collect() });
        }
        let some = indexes.iter().flatten().copied().next().unwrap_or(0);
        let mut lane =
            |index| self.lane(if index < count { &first } else { &second }, index % count).parts;
        let parts = match is_splat {
            true => lane(some).repeat(indexes.len()).into(),
            false => indexes.iter().flat_map(|index| lane(index.unwrap_or(some))).collect(),
        };
        Ok(self.vector_of(ty, parts))
    }

    /// Reads a shuffle's mask. A lane that may be anything is None.
    fn shuffle_indexes(&mut self, ty: Ty, limit: usize) -> Result<Vec<Option<usize>>> {
        let mut lanes = Vec::new();
        if let Some(mut list) = self.open_list(ty)? {
            while let Some(member) = self.next_member(&mut list)? {
                let is_open = self.cursor.eat_word("poison") || self.cursor.eat_word("undef");
                lanes.push(if is_open { None } else { Some(self.constant(member.ty)?.value()) });
            }
        } else {
            let mask = self.constant(ty)?;
            lanes.extend(self.scalars(&mask).into_iter().map(Some));
        }
        let index = |lane| match self.b.function.as_const(lane).map(|index| index as usize) {
            Some(index) if index < limit => Ok(index),
            _ => self.fail("each lane of the mask must be the number of a lane"),
        };
        lanes.into_iter().map(|lane| lane.map(index).transpose()).collect()
    }

    /// One register of a shuffle, from any number of `sources`.
    fn gather(&mut self, sources: &[Value], indexes: &[Option<usize>]) -> Value {
        let from = self.b.ty(sources[0]);
        let (count, ty) = (from.lanes() as usize, register_of(from.lane(), indexes.len() as u32));
        let Some(last) = indexes.iter().rposition(Option::is_some) else {
            return self.b.constant(ty, 0);
        };
        let mut used: Vec<usize> = indexes.iter().flatten().map(|index| index / count).collect();
        used.sort_unstable();
        used.dedup();
        // Each round adds one source, and leaves the lanes that it has no use for as they are.
        let (mut sofar, rounds) = (sources[used[0]], used.len().max(2) - 1);
        for round in 0..rounds {
            let next = *used.get(round + 1).unwrap_or(&used[0]);
            let length =
                if round + 1 == rounds { (last + 1).next_power_of_two().max(2) } else { count };
            let mut picks: Vec<u8> = Vec::new();
            for at in 0..length {
                let pick = match indexes.get(at).copied().flatten() {
                    Some(index) if index / count == used[0] && round == 0 => index % count,
                    Some(index) if index / count == next => count + index % count,
                    _ if rounds > 1 => at,
                    // An open lane goes on as those before it did, which is most likely to be cheap.
                    _ if at >= 2 => {
                        usize::from(picks[at - 1].wrapping_mul(2).wrapping_sub(picks[at - 2]))
                    }
                    _ => picks.last().map_or(0, |&it| usize::from(it) + 1),
                };
                picks.push((pick % (count * used.len().min(2))) as u8);
            }
            sofar = self.pick([sofar, sources[next]], &picks);
        }
        if self.b.ty(sofar) == ty { sofar } else { self.b.push(Op::Widen, ty, &[sofar]) }
    }

    /// `llvm.vector.reduce.NAME`, if `args` and `result` suit it.
    pub(super) fn reduce(
        &mut self,
        name: &str,
        result: Ty,
        args: &[Operand],
    ) -> Result<Option<Operand>> {
        let Some((vector, seed)) = args.split_last() else { return Ok(None) };
        let Some((lane, count)) = self.types.lanes(vector.ty) else { return Ok(None) };
        if matches!(name, "fmin" | "fmax") && lane.is_float() && seed.is_empty() {
            let name = [if name == "fmin" { "minnum" } else { "maxnum" }];
            return (1..count).try_fold(Some(self.lane(vector, 0)), |total, index| match total {
                Some(total) => {
                    let next = self.lane(vector, index);
                    self.float_intrinsic(&name, lane, &[total, next])
                }
                None => Ok(None),
            });
        }
        let Some(op) = Op::from_name(name).filter(|_| lane == result) else { return Ok(None) };
        use Op::*;
        let (mut total, first) = match (op, seed) {
            (FAdd | FMul, [seed]) if lane.is_float() && seed.ty == lane => (seed.clone(), 0),
            (And | Or, []) if self.is_mask(vector.ty) && count <= 64 => {
                let signs = self.sign_bits(vector).value();
                let (cond, bits) =
                    if op == Or { (Cond::Ne, 0) } else { (Cond::Eq, u64::MAX >> (64 - count)) };
                return Ok(Some(Operand::new(
                    lane,
                    self.b.compare_const(cond, signs, bits as i64),
                )));
            }
            (Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax, []) if lane.is_int() => {
                if let Some((register, reduction)) = self.numbers_in(vector.ty).zip(op.reduction())
                {
                    let (&first, rest) =
                        vector.parts.split_first().expect("a vector has a register");
                    let all =
                        rest.iter().fold(first, |sofar, &part| self.b.binary(op, sofar, part));
                    return Ok(Some(Operand::new(
                        lane,
                        self.b.push(reduction, register.lane(), &[all]),
                    )));
                }
                (self.lane(vector, 0), 1)
            }
            _ => return Ok(None),
        };
        for index in first..count {
            let next = self.lane(vector, index);
            total = match lane {
                Ty::Int(_) => self.int_binary(op, &total, &next)?,
                _ => self.float_binary(op, &total, &next),
            };
        }
        Ok(Some(total))
    }
}
