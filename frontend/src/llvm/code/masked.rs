//! Loads and stores of the lanes that a mask chooses, which clang makes for AVX. Each lane becomes
//! a conditional access.

use tdcc_ir::Op;

use super::{Operand, Parts, Reader};
use crate::llvm::types::Ty;

impl Reader<'_> {
    /// The index of a mask's first true lane, or else its length. It tells which round left a vector loop.
    pub(super) fn first_lane_on(&mut self, mask: &Operand, result: Ty) -> Option<Operand> {
        let (Some((Ty::BOOL, count)), Ty::Int(32 | 64)) = (self.types.lanes(mask.ty), result)
        else {
            return None;
        };
        let ty = result.native()?;
        let mut first = self.b.constant(ty, count as i64);
        for index in (0..count).rev() {
            let (is_on, here) = (self.lane(mask, index).value(), self.b.constant(ty, index as i64));
            first = self.b.select(is_on, here, first);
        }
        Some(Operand::new(result, first))
    }

    /// `llvm.masked.NAME`, if `args` suit it. Before LLVM 22 an alignment stands before the mask.
    pub(super) fn masked_access(&mut self, name: &str, args: &[Operand]) -> Option<Operand> {
        let (is_load, data, addresses, mask) = match (name, args) {
            ("load" | "gather", [from, .., mask, otherwise]) => (true, otherwise, from, mask),
            ("store" | "scatter", [stored, to, .., mask]) => (false, stored, to, mask),
            _ => return None,
        };
        let (lane, count) = self.types.lanes(data.ty)?;
        let (ty, is_contiguous) = (lane.native()?, matches!(name, "load" | "store"));
        let has_addresses = match is_contiguous {
            true => addresses.ty == Ty::Ptr,
            false => self.types.lanes(addresses.ty) == Some((Ty::Ptr, count)),
        };
        if !has_addresses || self.types.lanes(mask.ty) != Some((Ty::BOOL, count)) {
            return None;
        }
        let mut lanes = Parts::new();
        for index in 0..count {
            let [value, address, is_on] =
                [data, addresses, mask].map(|it| self.lane(it, index).value());
            let offset = if is_contiguous { index as i64 * i64::from(ty.bytes()) } else { 0 };
            let address = self.b.offset(address, offset);
            if is_load {
                let loaded = self.b.push(Op::CondLoad, ty, &[is_on, address]);
                lanes.push(self.b.select(is_on, loaded, value));
            } else {
                self.b.effect(Op::CondStore, &[is_on, value, address]);
            }
        }
        Some(if is_load { self.vector_of(data.ty, lanes) } else { Operand::void() })
    }
}
