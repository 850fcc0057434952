//! Vectors that our IR can hold, in one register or in several: see [`Types::packing`]. Each
//! function here gives None for other types, which then go lane by lane.
//!
//! A vector of `i1` is a *mask*, with lanes of all ones or all zeros. Its type fixes their width, as
//! a `phi` needs. But most masks go from a comparison straight to a selection on lanes as wide as
//! those compared. So the reader remembers that form too, and the unused one is dropped later.
//!
//! [`Types::packing`]: crate::llvm::types::Types::packing

use tdcc_ir::{Cond, Op, Type, Value};

use super::cast::Cast;
use super::{Operand, Parts, Reader};
use crate::llvm::types::{Ty, register_of};

impl Reader<'_> {
    pub(super) fn is_mask(&self, ty: Ty) -> bool {
        self.types.lane(ty) == Ty::BOOL && self.types.packing(ty).is_some()
    }

    /// The type of each register of a packed vector that is no mask.
    #[inline]
    pub(super) fn numbers_in(&self, ty: Ty) -> Option<Type> {
        self.types.packing(ty).filter(|_| !self.is_mask(ty))
    }

    fn each_register(&mut self, op: Op, ty: Type, args: &[&[Value]]) -> Parts {
        let register =
            |at| self.b.push(op, ty, &Parts::from_iter(args.iter().map(|parts| parts[at])));
        (0..args[0].len()).map(register).collect()
    }

    /// An operation whose result and arguments have one type.
    #[inline]
    pub(super) fn packed(&mut self, op: Op, args: &[&Operand]) -> Option<Operand> {
        let ty = args[0].ty;
        let register = self.types.packing(ty).filter(|_| args.iter().all(|arg| arg.ty == ty))?;
        if !self.is_mask(ty) {
            let args: Vec<_> = args.iter().map(|arg| &arg.parts[..]).collect();
            return Some(Operand { ty, parts: self.each_register(op, register, &args) });
        }
        matches!(op, Op::And | Op::Or | Op::Xor).then(|| self.on_masks(op, args))
    }

    /// A bitwise operation or a selection, at the width that one of the masks was made with.
    fn on_masks(&mut self, op: Op, masks: &[&Operand]) -> Operand {
        let compared = masks.iter().find_map(|mask| self.compared.get(&mask.parts));
        let lane = self.b.ty(compared.map_or(masks[0].value(), |parts| parts[0])).lane();
        let all: Vec<Parts> = masks.iter().map(|mask| self.mask_as(mask, lane)).collect();
        let parts = self.each_register(
            op,
            self.b.ty(all[0][0]),
            &Vec::from_iter(all.iter().map(|it| &it[..])),
        );
        self.mask_from(masks[0].ty, parts)
    }

    /// The registers of a mask with integer lanes of this type.
    pub(super) fn mask_as(&mut self, mask: &Operand, lane: Type) -> Parts {
        match self.compared.get(&mask.parts) {
            Some(parts) if self.b.ty(parts[0]).lane() == lane => parts.clone(),
            _ => self.resize_lanes(&mask.parts, lane, true),
        }
    }

    /// The mask of type `ty` from registers whose lanes, of any width, are all ones or all zeros.
    pub(super) fn mask_from(&mut self, ty: Ty, registers: Parts) -> Operand {
        let lane = self.types.packing(ty).map_or(Type::I8, Type::lane);
        let parts = self.resize_lanes(&registers, lane, true);
        if parts != registers {
            self.compared.insert(parts.clone(), registers);
        }
        Operand { ty, parts }
    }

    pub(super) fn packed_compare(
        &mut self,
        cond: Cond,
        ty: Ty,
        [x, y]: [&Operand; 2],
    ) -> Option<Operand> {
        let register = self.numbers_in(x.ty)?;
        let results =
            self.each_register(Op::Compare(cond), register.to_int(), &[&x.parts, &y.parts]);
        Some(self.mask_from(ty, results))
    }

    pub(super) fn packed_select(&mut self, [mask, yes, no]: [&Operand; 3]) -> Option<Operand> {
        let register = self.types.packing(yes.ty)?;
        if self.is_mask(yes.ty) {
            return Some(self.on_masks(Op::VSelect, &[mask, yes, no]));
        }
        let mask = self.mask_as(mask, register.to_int().lane());
        Some(Operand {
            ty: yes.ty,
            parts: self.each_register(Op::VSelect, register, &[&mask, &yes.parts, &no.parts]),
        })
    }

    pub(super) fn packed_cast(&mut self, cast: Cast, value: &Operand, ty: Ty) -> Option<Operand> {
        let to = self.types.packing(value.ty).and(self.types.packing(ty))?.lane();
        let is_signed =
            matches!(cast, Cast::Extend { signed: true } | Cast::IntToFloat { signed: true });
        let mut parts = value.parts.clone();
        if self.is_mask(value.ty) {
            parts = self.mask_as(value, to.to_int());
            if !is_signed {
                let top = i64::from(to.bits()) - 1;
                parts.iter_mut().for_each(|part| *part = self.b.binary_const(Op::Srl, *part, top));
            }
        }
        let op = match cast {
            Cast::Truncate if self.is_mask(ty) => {
                for part in &mut parts {
                    let bit = self.b.binary_const(Op::And, *part, 1);
                    *part = self.b.compare_const(Cond::Eq, bit, 1);
                }
                return Some(self.mask_from(ty, parts));
            }
            Cast::Truncate | Cast::Extend { .. } => {
                return Some(Operand { ty, parts: self.resize_lanes(&parts, to, is_signed) });
            }
            Cast::FloatTruncate => Op::FpRound,
            Cast::FloatExtend => Op::FpExtend,
            Cast::FloatToInt { signed } if !self.is_mask(ty) => {
                [Op::FpToUInt, Op::FpToSInt][usize::from(signed)]
            }
            Cast::IntToFloat { .. } if is_signed || self.is_mask(value.ty) => Op::SIntToFp,
            Cast::IntToFloat { .. } => Op::UIntToFp,
            _ => return None,
        };
        Some(Operand { ty, parts: self.convert_lanes(op, &parts, to) })
    }

    /// Extends or truncates the integer lanes of a vector.
    fn resize_lanes(&mut self, parts: &[Value], to: Type, is_signed: bool) -> Parts {
        let from = self.b.ty(parts[0]);
        let count = from.lanes() * parts.len() as u32;
        let bits: Option<Vec<u128>> = parts.iter().map(|&it| self.b.function.as_bits(it)).collect();
        let half = |lane: Type| Type::int(lane.bits() / 2).unwrap_or(lane);
        match parts {
            _ if from.lane() == to => parts.into(),
            _ if let Some(bits) = bits => {
                let lanes = bits.into_iter().flat_map(|bits| from.to_lanes(bits));
                let extended =
                    |lane| if is_signed { lane } else { from.lane().unsigned(lane) as i64 };
                let lanes: Parts = lanes.map(|lane| self.b.constant(to, extended(lane))).collect();
                self.registers_from(register_of(to, count), &lanes)
            }
            // Two registers narrow into one by a single shuffle.
            [_, _, ..] if to < from.lane() => {
                let halves = register_of(half(from.lane()), count);
                let even: Vec<u8> = (0..halves.lanes() as u8).map(|lane| 2 * lane).collect();
                let narrowed = parts.chunks(2).map(|pair| {
                    let [low, high] = [pair[0], pair[1]].map(|it| self.b.bitcast(it, halves));
                    self.b.shuffle(low, high, &even)
                });
                let narrowed: Parts = narrowed.collect();
                self.resize_lanes(&narrowed, to, is_signed)
            }
            _ if to < from.lane() => self.convert_lanes(Op::Trunc, parts, to),
            _ => {
                // The registers of the result share the earlier steps.
                let is_split = register_of(to, count).lanes() < count;
                let parts = if is_split {
                    self.resize_lanes(parts, half(to), is_signed)
                } else {
                    parts.into()
                };
                self.convert_lanes(if is_signed { Op::Sext } else { Op::Zext }, &parts, to)
            }
        }
    }

    /// Converts as many lanes at a time as fit a register before and after.
    fn convert_lanes(&mut self, op: Op, parts: &[Value], to: Type) -> Parts {
        let from = self.b.ty(parts[0]);
        let register = register_of(to, from.lanes() * parts.len() as u32);
        let step = from.lanes().min(register.lanes());
        let mut results = Parts::new();
        for (&part, start) in parts
            .iter()
            .flat_map(|it| (0..from.lanes()).step_by(step as usize).map(move |at| (it, at)))
        {
            let piece =
                self.pick([part; 2], &Vec::from_iter((start..start + step).map(|at| at as u8)));
            results.push(self.b.push(op, register_of(to, step), &[piece]));
        }
        while self.b.ty(results[0]) != register {
            let both = Vec::from_iter(0..2 * self.b.ty(results[0]).lanes() as u8);
            results =
                results.chunks(2).map(|pair| self.b.shuffle(pair[0], pair[1], &both)).collect();
        }
        results
    }

    /// The same bits as another type, where that needs no work on single lanes.
    pub(super) fn packed_bitcast(&mut self, value: &Operand, to: Ty) -> Option<Operand> {
        if let Ty::Int(bits @ ..=64) = to
            && self.is_mask(value.ty)
        {
            let signs = self.sign_bits(value);
            return Some(self.int_resize(&signs, bits, false));
        }
        let part_of = |ty: Ty| self.numbers_in(ty).or(ty.native());
        let (_, part) = part_of(value.ty).zip(part_of(to))?;
        Some(Operand {
            ty: to,
            parts: value.parts.iter().map(|&it| self.b.bitcast(it, part)).collect(),
        })
    }

    /// A mask of at most 64 lanes as an `i64`.
    pub(super) fn sign_bits(&mut self, mask: &Operand) -> Operand {
        let parts = self
            .compared
            .get(&mask.parts)
            .filter(|it| it.len() == 1)
            .unwrap_or(&mask.parts)
            .clone();
        let mut all = None;
        for (&part, index) in parts.iter().zip(0..) {
            let signs = self.b.push(Op::SignMask, Type::I32, &[part]);
            let signs = self.b.resize(signs, Type::I64, false);
            all = Some(all.map_or(signs, |lower| {
                let moved =
                    self.b.binary_const(Op::Shl, signs, index * i64::from(self.b.ty(part).lanes()));
                self.b.binary(Op::Or, lower, moved)
            }));
        }
        Operand::new(Ty::I64, all.expect("a mask has a register"))
    }

    /// The intrinsics that are one of our operations, lane by lane.
    pub(super) fn packed_intrinsic(&mut self, name: &[&str], args: &[Operand]) -> Option<Operand> {
        let is_int = self.numbers_in(args.first()?.ty)?.lane().is_int();
        let args: Vec<&Operand> = args.iter().collect();
        let (op, args) = match (name, &args[..]) {
            (["fmuladd", ..], &[x, y, z]) if !is_int => {
                let product = self.packed(Op::FMul, &[x, y])?;
                return self.packed(Op::FAdd, &[&product, z]);
            }
            (["abs" | "ctlz" | "cttz", ..], [_, _]) => (Op::from_name(name[0])?, &args[..1]),
            (["sqrt", ..], _) => (Op::FSqrt, &args[..]),
            ([op @ ("uadd" | "sadd" | "usub" | "ssub"), "sat", ..], _) => {
                (Op::from_name(&format!("{op}sat"))?, &args[..])
            }
            (
                [
                    "smin" | "smax" | "umin" | "umax" | "ctpop" | "bswap" | "bitreverse" | "fshl"
                    | "fshr" | "fabs",
                    ..,
                ],
                _,
            ) => (Op::from_name(name[0])?, &args[..]),
            _ => return None,
        };
        let fits = op.arity() == Some(args.len()) && is_int != matches!(op, Op::FAbs | Op::FSqrt);
        fits.then(|| self.packed(op, args))?
    }

    /// Those of SSE2's intrinsics that are operations of ours, and not records of the target.
    pub(super) fn sse_intrinsic(
        &mut self,
        name: &[&str],
        result: Ty,
        args: &[Operand],
    ) -> Option<Operand> {
        let types: Option<Vec<Type>> = args.iter().map(|arg| self.register_type(arg.ty)).collect();
        let ty = self.register_type(result)?;
        let types = [vec![ty], types?].concat();
        let values = Parts::from_iter(args.iter().map(Operand::value));
        let op = match name {
            ["pmadd", "wd"] => Op::MulAddPairs,
            ["psad", "bw"] => Op::SumAbsDiff,
            ["pavg", _] => Op::AvgCeilU,
            ["pmulh", "w"] => Op::MulHiS,
            ["pmulhu", "w"] => Op::MulHiU,
            ["pmovmskb", "128"] | ["movmsk", _] => Op::SignMask,
            [shift @ ("pslli" | "psrli" | "psrai"), _]
                if types == [ty, ty, Type::I32] && ty.is_vector() && ty.lane().is_int() =>
            {
                let op = Op::from_name(if *shift == "pslli" { "shl" } else { &shift[1..4] })?;
                return Some(Operand::new(result, self.shift_out(op, values[0], values[1])));
            }
            _ => return None,
        };
        let mut places: Vec<_> = types.into_iter().map(Into::into).collect();
        let fits = op.arity() == Some(args.len()) && op.typing().narrow(&mut places).is_ok();
        fits.then(|| Operand::new(result, self.b.push(op, ty, &values)))
    }

    /// A shift where a count beyond the width shifts every bit out.
    fn shift_out(&mut self, op: Op, vector: Value, count: Value) -> Value {
        let ty = self.b.ty(vector);
        let last = i64::from(ty.lane().bits()) - 1;
        let is_small = self.b.function.as_const(count).is_some_and(|it| (0..=last).contains(&it));
        let bounded = if is_small { count } else { self.b.binary_const(Op::UMin, count, last) };
        let lane = self.b.resize(bounded, ty.lane(), false);
        let shifted = self.b.binary(op, vector, lane);
        if is_small || op == Op::Sra {
            return shifted;
        }
        let (fits, zero) = (self.b.compare(Cond::Eq, bounded, count), self.b.constant(ty, 0));
        self.b.select(fits, shifted, zero)
    }

    /// Our own type that is exactly this scalar or vector, if there is one.
    pub(super) fn register_type(&self, ty: Ty) -> Option<Type> {
        ty.native().or(self.numbers_in(ty).filter(|_| self.types.layout(ty).parts == 1))
    }
}
