//! GNU vectors. One that fills a register is an IR vector. The others live in memory, and are
//! computed a register's worth at a time.

use smallvec::SmallVec;
use tdcc_ir::{Effects, Op, Type, Value};

use super::{Lowering, Val, memory::Place};
use crate::c::{
    tree::ExprId,
    types::{Shape, Ty, VECTOR_BYTES},
};

impl Lowering<'_, '_> {
    pub(super) fn build_vector(&mut self, ty: Type, lanes: &[Val]) -> Value {
        let lanes: Vec<Value> = lanes.iter().map(|lane| lane.single()).collect();
        let constants: Option<Vec<i64>> =
            lanes.iter().map(|&it| self.b.function.as_const(it)).collect();
        match constants {
            Some(constants) => self.b.constant_bits(ty, ty.from_lanes(constants)),
            None => self.b.push(Op::BuildVector, ty, &lanes),
        }
    }

    /// The IR's type for the lanes of a vector, and their number.
    fn lanes(&self, ty: Ty) -> Option<(Type, u32)> {
        let (lane, count) = self.sema.types.lanes(ty)?;
        Some((self.sema.types.shape(lane).scalar()?, count))
    }

    /// The address of a value, which is put in memory if it is not there.
    pub(super) fn in_memory(&mut self, value: Val, ty: Ty) -> Value {
        if let Val::At(address) = value {
            return address;
        }
        let address = self.temporary(ty);
        self.store(value, Place::new(address, ty));
        address
    }

    pub(super) fn reinterpret(&mut self, value: Val, from: Ty, to: Ty) -> Val {
        if let (Val::Scalar(value), Shape::Scalar(to)) = (value, self.sema.types.shape(to)) {
            return Val::Scalar(self.b.bitcast(value, to));
        }
        if let (Val::Wide(_), Shape::Wide) = (value, self.sema.types.shape(to)) {
            return value;
        }
        let address = self.in_memory(value, from);
        self.load(Place::new(address, to))
    }

    pub(super) fn lanewise(&mut self, op: Op, args: &[ExprId], values: &[Val], ty: Ty) -> Val {
        let types: SmallVec<[Ty; 3]> = args.iter().map(|&arg| self.body[arg].ty).collect();
        let (lane, count) = self.lanes(ty).expect("the result is a vector");
        let widest = types
            .iter()
            .filter_map(|&ty| self.lanes(ty))
            .fold(lane.bytes(), |most, it| most.max(it.0.bytes()));
        let step = count.min(VECTOR_BYTES as u32 / widest);
        let piece = |lane| Type::vector(lane, step).expect("the IR has each vector that fits");
        // For each argument that is read from memory, the type of its pieces.
        let mut sources = SmallVec::<[(Value, Option<Type>); 3]>::new();
        for (&value, &ty) in values.iter().zip(&types) {
            sources.push(match (value, self.lanes(ty)) {
                (Val::Scalar(value), lanes) if lanes.is_none() || step == count => (value, None),
                (_, lanes) => (self.in_memory(value, ty), lanes.map(|it| piece(it.0))),
            });
        }
        let is_direct = step == count && !self.sema.types.shape(ty).is_in_memory();
        let result = (!is_direct).then(|| self.temporary(ty));
        for index in 0..i64::from(count / step) {
            let args = sources.iter().map(|&(source, piece)| {
                piece.map_or(source, |piece| {
                    let address = self.b.offset(source, index * i64::from(piece.bytes()));
                    self.b.load(piece, address)
                })
            });
            let args: SmallVec<[Value; 3]> = args.collect();
            let value = self.on_piece(op, piece(lane), &args);
            let Some(result) = result else { return Val::Scalar(value) };
            let address = self.b.offset(result, index * i64::from(piece(lane).bytes()));
            self.b.store(value, address);
        }
        self.load(Place::new(result.expect("a direct result was returned"), ty))
    }

    /// An operation on IR vectors, or on the scalars that stand for vectors of one lane.
    fn on_piece(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        match op {
            Op::Splat if !ty.is_vector() => args[0],
            Op::Splat => self.b.splat(ty, args[0]),
            Op::Compare(cond) if !ty.is_vector() => {
                let truth = self.b.compare(cond, args[0], args[1]);
                let (truth, zero) = (self.b.resize(truth, ty, false), self.b.constant(ty, 0));
                self.b.binary(Op::Sub, zero, truth)
            }
            _ if self.body.strict_floats && op.effects().contains(Effects::RAISES) => {
                let args: SmallVec<[Value; 3]> =
                    args.iter().map(|&it| self.through_volatile(it)).collect();
                let result = self.b.push(op, ty, &args);
                self.through_volatile(result)
            }
            _ => self.b.push(op, ty, args),
        }
    }

    /// The lanes of two vectors of the type `ty` that a mask of integers picks.
    pub(super) fn shuffle(&mut self, values: [Val; 3], args: &[ExprId], ty: Ty) -> Val {
        let (lane, count) = self.lanes(ty).expect("the result is a vector");
        if let [Val::Scalar(first), Val::Scalar(second), Val::Scalar(mask)] = values {
            let (mask_ty, bytes) =
                (self.b.ty(mask), Type::vector(Type::I8, count).expect("it is narrower"));
            let mask = match self.b.function.as_bits(mask) {
                Some(bits) => {
                    let indexes =
                        (0..count).map(|it| mask_ty.get_lane(bits, it) & i64::from(2 * count - 1));
                    self.b.constant_bits(bytes, bytes.from_lanes(indexes))
                }
                None => self.b.resize(mask, bytes, false),
            };
            return Val::Scalar(self.b.push(Op::Shuffle, self.b.ty(first), &[first, second, mask]));
        }
        let size = self.sema.types.size(ty);
        let (both, result) = (self.allocate(2 * size, lane.bytes()), self.temporary(ty));
        for (offset, value) in [(0, values[0]), (size as i64, values[1])] {
            let address = self.b.offset(both, offset);
            self.store(value, Place::new(address, ty));
        }
        let mask = self.in_memory(values[2], self.body[args[2]].ty);
        for offset in (0..size as i64).step_by(lane.bytes() as usize) {
            let address = self.b.offset(mask, offset);
            let index = self.b.load(lane.to_int(), address);
            let index = self.b.resize(index, Type::I64, false);
            let index = self.b.binary_const(Op::And, index, i64::from(2 * count - 1));
            let distance = self.b.binary_const(Op::Shl, index, lane.bytes().ilog2().into());
            let from = self.b.binary(Op::Add, both, distance);
            let (value, to) = (self.b.load(lane, from), self.b.offset(result, offset));
            self.b.store(value, to);
        }
        Val::At(result)
    }
}
