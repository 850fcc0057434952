//! Comparisons and selections on whole registers.

use tdcc_ir::Op::*;
use tdcc_ir::{Cond, Type, Value};

use super::Vectors;

/// How deep the search for the comparisons behind a mask goes.
const MAX_MASK_DEPTH: u32 = 6;

impl Vectors<'_> {
    /// Whether one instruction does the comparison, with its arguments in some order.
    fn compares(&self, cond: Cond, ty: Type) -> bool {
        self.has(Compare(cond), ty) || self.has(Compare(cond.swapped()), ty)
    }

    pub(super) fn compare(&mut self, cond: Cond, x: Value, y: Value) -> Value {
        use Cond::*;
        let ty = self.b.ty(x);
        let result = match cond {
            _ if self.compares(cond, ty) => self.b.compare(cond.swapped(), y, x),
            Lt | ULt | UGe => self.b.compare(cond.swapped(), y, x),
            ULe if self.has(USubSat, ty) => {
                let excess = self.b.binary(USubSat, x, y);
                self.b.compare_const(Eq, excess, 0)
            }
            UGt => {
                let [x, y] =
                    [x, y].map(|it| self.with_number(ty, Xor, it, 1 << (ty.lane().bits() - 1)));
                self.b.compare(Gt, x, y)
            }
            FNe | FUEq => {
                let (join, one, other) =
                    if cond == FNe { (And, FOrdered, FUNe) } else { (Or, FUnordered, FEq) };
                let [one, other] = [one, other].map(|part| self.b.compare(part, x, y));
                self.b.binary(join, one, other)
            }
            // What is left of these two has 64-bit lanes, whose halves are compared.
            Eq => {
                let halves = self.compare_halves(Eq, x, y);
                let others = self.permute_lanes(halves, Type::I32, &[1, 0, 3, 2]);
                self.binary_as(ty, And, halves, others)
            }
            Gt => {
                // Where the high halves are equal, that of the difference is the low half's borrow.
                let (same, difference) = (self.compare_halves(Eq, x, y), self.b.binary(Sub, y, x));
                let (by_low, by_high) =
                    (self.binary_as(ty, And, same, difference), self.compare_halves(Gt, x, y));
                let either = self.binary_as(ty, Or, by_low, by_high);
                self.permute_lanes(either, Type::I32, &[1, 1, 3, 3])
            }
            _ => {
                let opposite = self.b.compare(cond.inverse(), x, y);
                self.b.binary_const(Xor, opposite, -1)
            }
        };
        self.b.bitcast(result, ty.to_int())
    }

    fn compare_halves(&mut self, cond: Cond, x: Value, y: Value) -> Value {
        let [x, y] = [x, y].map(|it| self.b.bitcast(it, Type::V4I32));
        self.b.compare(cond, x, y)
    }

    /// Whether each lane of `value`, seen with lanes of `width` bits, is all ones or all zeros.
    fn is_mask(&self, value: Value, width: u32, depth: u32) -> bool {
        let function = &self.b.function;
        let (ty, args) = (function.ty(value), function.args(value));
        let own = ty.lane().bits();
        let are_masks = |args: &[Value], width| {
            depth < MAX_MASK_DEPTH && args.iter().all(|&arg| self.is_mask(arg, width, depth + 1))
        };
        match function.op(value) {
            _ if !ty.is_vector() => false,
            Bitcast | Widen | Narrow | And | Or | Xor => are_masks(args, width),
            Vector(&bits) if bits == 0 || bits == ty.splat(-1) => true,
            _ if own < width => false,
            Compare(_) => true,
            Vector(&bits) => ty.to_lanes(bits).all(|lane| lane == 0 || lane == -1),
            Sra => function.as_splat(args[1]) == Some(i64::from(own) - 1),
            Sext | Trunc => are_masks(args, function.ty(args[0]).lane().bits()),
            Shuffle => are_masks(&args[..2], own),
            _ => false,
        }
    }

    /// The condition is a scalar, or one for each lane.
    pub(super) fn select(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        let (ty, of) = (self.b.ty(yes), self.b.ty(condition));
        let chosen = match (self.b.function.op(condition), self.b.function.args(condition)) {
            _ if !of.is_vector() => {
                let [ones, zeros] = [-1, 0].map(|bits| self.b.constant(Type::I32, bits));
                let lane = self.b.select(condition, ones, zeros);
                let mask = self.b.splat(Type::V4I32, lane);
                self.blend(mask, yes, no)
            }
            (Compare(cond), &[x, y]) if let Some(name) = extreme(cond, ty, [x, y], [yes, no]) => {
                self.instruction(name, &[yes, no])
            }
            (Compare(cond), &[x, y])
                if !self.compares(cond, self.b.ty(x))
                    && self.compares(cond.inverse(), self.b.ty(x)) =>
            {
                let opposite = self.b.compare(cond.inverse(), x, y);
                self.blend(opposite, no, yes)
            }
            _ if self.is_mask(condition, of.lane().bits(), 0) => self.blend(condition, yes, no),
            _ => {
                let is_zero = self.b.compare_const(Cond::Eq, condition, 0);
                self.blend(is_zero, no, yes)
            }
        };
        self.b.bitcast(chosen, ty)
    }

    /// The bits of `yes` where `mask` has ones, and those of `no` elsewhere.
    pub(super) fn blend(&mut self, mask: Value, yes: Value, no: Value) -> Value {
        let ty = self.b.ty(mask);
        let kept = self.binary_as(ty, And, mask, yes);
        if self.is_zero(no) {
            return kept;
        }
        let inverse = self.with_number(ty, Xor, mask, -1);
        let others = self.binary_as(ty, And, inverse, no);
        if self.is_zero(yes) { others } else { self.b.binary(Or, kept, others) }
    }
}

/// The intrinsic that does a selection of the smaller or the larger float, if it is one.
fn extreme(cond: Cond, ty: Type, [x, y]: [Value; 2], arms: [Value; 2]) -> Option<&'static str> {
    let cond = [(cond, [x, y]), (cond.swapped(), [y, x])].into_iter().find(|it| it.1 == arms)?.0;
    Some(match (cond, ty) {
        (Cond::FLt, Type::V4F32) => "x86_sse_min_ps",
        (Cond::FGt, Type::V4F32) => "x86_sse_max_ps",
        (Cond::FLt, Type::V2F64) => "x86_sse2_min_pd",
        (Cond::FGt, Type::V2F64) => "x86_sse2_max_pd",
        _ => return None,
    })
}
