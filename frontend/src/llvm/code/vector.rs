//! Vectors, which are computed lane by lane with scalar instructions.

use tdcc_ir::{Cond, Op};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Shape, Ty};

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
        Ok(Operand { ty: result, parts })
    }

    /// One lane of a vector. A scalar gives itself.
    pub(super) fn lane(&self, vector: &Operand, index: usize) -> Operand {
        let Some((ty, count)) = self.types.lanes(vector.ty) else { return vector.clone() };
        let width = vector.parts.len() / count;
        Operand { ty, parts: vector.parts[index * width..][..width].into() }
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
        Ok(if is_insertion { Operand { ty: vector.ty, parts } } else { extracted })
    }

    pub(super) fn shuffle(&mut self) -> Result<Operand> {
        let (first, lane, count) = self.vector_operand()?;
        self.cursor.expect(b',')?;
        let second = self.operand_of(first.ty)?;
        self.cursor.expect(b',')?;
        let (mask, mask_lane, _) = self.vector_operand()?;
        self.require(mask_lane == Ty::Int(32), "a mask of `i32`", mask.ty)?;
        let mut parts = Parts::new();
        for &index in &mask.parts {
            let index =
                self.b.function.as_const(index).and_then(|index| usize::try_from(index).ok());
            let Some(index) = index.filter(|&index| index < 2 * count) else {
                return self.fail("each lane of the mask must be the number of a lane");
            };
            parts.extend(
                self.lane(if index < count { &first } else { &second }, index % count).parts,
            );
        }
        let ty = self.with_lane(mask.ty, lane)?;
        self.check_value_type(self.start, ty)?;
        Ok(Operand { ty, parts })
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
                    self.float_intrinsic(&name, lane, &[total, self.lane(vector, index)])
                }
                None => Ok(None),
            });
        }
        let Some(op) = Op::from_name(name).filter(|_| lane == result) else { return Ok(None) };
        use Op::*;
        let (mut total, first) = match (op, seed) {
            (FAdd | FMul, [seed]) if lane.is_float() && seed.ty == lane => (seed.clone(), 0),
            (Add | Mul | And | Or | Xor | SMin | SMax | UMin | UMax, []) if lane.is_int() => {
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
