//! Vector operations in terms of those that the target has.
//!
//! Patterns compute only on whole registers. So an operation on a narrower vector is widened, with
//! anything in the spare lanes, unless that could trap or raise an exception. One that has no pattern
//! is built from others, which are legalised in their turn. The last resort is one lane at a time.
//!
//! The arguments that these functions see are the original nodes, even where those have been
//! lowered, so what they compute is plain to see.

mod arithmetic;
mod compare;
mod convert;
mod lanes;
mod range;
mod shift;
mod shuffle;

use smallvec::SmallVec;
use tdcc_ir::Op::*;
use tdcc_ir::{Builder, Op, Type, Value, Values};

use super::expand;
use crate::Machine;

/// The bytes in a vector register.
const BYTES: u32 = Type::MAX_BITS / 8;

struct Vectors<'a> {
    machine: &'a Machine,
    b: &'a mut Builder,
}

/// Appends other operations that compute `op`, and gives the last, unless a pattern matches it as it is.
pub(super) fn lower(
    machine: &Machine,
    b: &mut Builder,
    op: Op,
    ty: Type,
    args: &[Value],
) -> Option<Value> {
    let mut vectors = Vectors { machine, b };
    match op {
        Zext | Sext | Trunc | SIntToFp | UIntToFp | FpToSInt | FpToUInt | FpExtend | FpRound => {
            Some(vectors.convert(op, ty, args[0]).unwrap_or_else(|| vectors.by_lane(op, ty, args)))
        }
        _ if !op.is_lanewise() => vectors.across_lanes(op, ty, args),
        _ if vectors.goes_by_lane(op, ty, args) => Some(vectors.by_lane(op, ty, args)),
        _ if ty.bits() < Type::MAX_BITS => Some(vectors.widened(op, ty, args)),
        Shl | Srl | Sra => vectors.shift(op, args[0], args[1]),
        Compare(cond) => Some(vectors.compare(cond, args[0], args[1])),
        Select | VSelect => Some(vectors.select(args[0], args[1], args[2])),
        _ => vectors.arithmetic(op, ty, args).or_else(|| expand::any_shape(b, op, ty, args)),
    }
}

/// The type with `ty`'s lanes that fills a register.
pub(crate) fn whole(ty: Type) -> Type {
    Type::vector(ty.lane(), Type::MAX_BITS / ty.lane().bits())
        .expect("every lane divides a register")
}

impl Vectors<'_> {
    fn goes_by_lane(&self, op: Op, ty: Type, args: &[Value]) -> bool {
        match op {
            UDiv | SDiv | URem | SRem => {
                matches!(self.b.function.as_splat(args[1]), None | Some(0 | -1))
            }
            MulHiU | MulHiS => ty.lane() == Type::I64,
            _ => matches!(op, Fma | Clmul),
        }
    }

    fn by_lane(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let lane = |index| {
            let args: Values = args.iter().map(|&arg| self.b.extract(arg, index)).collect();
            self.b.push(op, ty.lane(), &args)
        };
        let lanes: SmallVec<[Value; 16]> = (0..ty.lanes()).map(lane).collect();
        self.b.push(BuildVector, ty, &lanes)
    }

    fn widened(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let computes_floats = !matches!(op, FNeg | FAbs | Select | VSelect);
        let widen = |&arg: &Value| match self.b.ty(arg) {
            Type::V2F32 if computes_floats => self.repeated(arg),
            own if own.is_vector() => self.widen(arg),
            _ => arg,
        };
        let args: Values = args.iter().map(widen).collect();
        let result = self.b.push(op, whole(ty), &args);
        self.narrow(result, ty)
    }

    /// A whole register that starts with `vector`. A constant is repeated, so that a splat stays one.
    fn widen(&mut self, vector: Value) -> Value {
        let ty = self.b.ty(vector);
        match self.b.function.as_bits(vector) {
            _ if ty == whole(ty) => vector,
            Some(bits) => {
                self.b.constant_bits(whole(ty), whole(ty).from_lanes(ty.to_lanes(bits).cycle()))
            }
            None => self.b.push(Widen, whole(ty), &[vector]),
        }
    }

    /// Half a register twice, so that the spare lanes raise no exception of their own.
    fn repeated(&mut self, half: Value) -> Value {
        let wide = self.widen(half);
        if self.b.function.op(wide).is_constant() {
            return wide;
        }
        let twice = self.permute_lanes(wide, Type::I64, &[0, 0]);
        self.b.bitcast(twice, whole(self.b.ty(half)))
    }

    /// The start of a whole register of any type, as a `ty`.
    fn narrow(&mut self, register: Value, ty: Type) -> Value {
        let same_lanes = self.b.bitcast(register, whole(ty));
        if ty == whole(ty) { same_lanes } else { self.b.push(Narrow, ty, &[same_lanes]) }
    }

    /// The node that made `value`'s bits, whatever type it gave them.
    fn origin(&self, mut value: Value) -> Value {
        while let (Bitcast | Widen, &[inner]) =
            (self.b.function.op(value), self.b.function.args(value))
        {
            value = inner;
        }
        value
    }

    fn is_zero(&self, value: Value) -> bool {
        self.b.function.as_bits(value) == Some(0)
    }

    fn has(&self, op: Op, ty: Type) -> bool {
        self.machine.has_pattern(op, ty)
    }

    /// A binary operation on two whole registers, seen as `ty`s.
    fn binary_as(&mut self, ty: Type, op: Op, x: Value, y: Value) -> Value {
        let [x, y] = [x, y].map(|arg| self.b.bitcast(arg, ty));
        expand::folded(self.b, op, x, y)
    }

    /// The same, with `number` in every lane on the right.
    fn with_number(&mut self, ty: Type, op: Op, x: Value, number: i64) -> Value {
        let number = self.b.splat_const(ty, number);
        self.binary_as(ty, op, x, number)
    }

    /// One of the target's intrinsics, on whole registers of any type.
    fn instruction(&mut self, name: &str, args: &[Value]) -> Value {
        let id = self.machine.find_intrinsic(name).expect("the built-in records define it");
        let intrinsic = &self.machine.target.intrinsics[id as usize];
        let params = args.iter().zip(intrinsic.params.iter());
        let args: Values = params.map(|(&arg, param)| self.b.bitcast(arg, param.0)).collect();
        self.b.push(self.machine.intrinsic_op(id), intrinsic.results[0], &args)
    }
}
