//! Memory orderings, and the atomic instructions other than loads and stores.

use tdcc_ir::{Cond, Op, Type};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::cursor::show;
use crate::llvm::types::Ty;
use crate::lower::{atomic, float};

impl Reader<'_> {
    /// Reads an ordering, and tells whether it needs more than the processor gives by itself.
    pub(super) fn ordering(&mut self) -> Result<bool> {
        let mut is_across_threads = true;
        if self.cursor.eat_word("syncscope") {
            self.cursor.expect(b'(')?;
            is_across_threads = self.cursor.string()? != b"singlethread";
            self.cursor.expect(b')')?;
        }
        let before = self.cursor;
        match self.cursor.word() {
            b"seq_cst" => Ok(is_across_threads),
            b"unordered" | b"monotonic" | b"acquire" | b"release" | b"acq_rel" => Ok(false),
            _ => Err(before.expected("a memory ordering")),
        }
    }

    pub(super) fn atomic_type(&self, ty: Ty) -> Result<Type> {
        ty.native().map_or_else(|| self.unsupported("an atomic access", ty), Ok)
    }

    pub(super) fn fence(&mut self) -> Result<Operand> {
        let op = if self.ordering()? { Op::Fence } else { Op::Barrier };
        self.b.effect(op, &[]);
        Ok(Operand::void())
    }

    pub(super) fn compare_exchange(&mut self) -> Result<Operand> {
        self.cursor.eat_word("weak");
        self.cursor.eat_word("volatile");
        let (address, expected) = (self.operand_of(Ty::Ptr)?.value(), self.next_operand()?);
        self.cursor.expect(b',')?;
        let new = self.operand_of(expected.ty)?;
        self.ordering()?;
        self.ordering()?;
        self.align()?;
        self.atomic_type(new.ty)?;
        let (old, stored) =
            atomic::compare_and_swap(&mut self.b, address, expected.value(), new.value());
        Ok(Operand {
            ty: self.pair_type(new.ty, Ty::BOOL)?,
            parts: Parts::from_slice(&[old, stored]),
        })
    }

    /// `atomicrmw`.
    pub(super) fn atomic_update(&mut self) -> Result<Operand> {
        self.cursor.eat_word("volatile");
        let name = self.cursor.word();
        let (address, operand) = (self.operand_of(Ty::Ptr)?.value(), self.next_operand()?);
        self.ordering()?;
        self.align()?;
        let (ty, value, b) = (self.atomic_type(operand.ty)?, operand.value(), &mut self.b);
        let op = match (name, ty.is_int()) {
            (b"xchg", _) => return Ok(Operand::new(operand.ty, atomic::swap(b, address, value))),
            (b"nand", true) => {
                let (old, _) = atomic::update(b, ty, address, |b, old| {
                    let both = b.binary(Op::And, old, value);
                    b.binary_const(Op::Xor, both, -1)
                });
                return Ok(Operand::new(operand.ty, old));
            }
            (b"fmin" | b"fmax", false) => {
                let beats = if name == b"fmin" { Cond::FLt } else { Cond::FGt };
                let (old, _) =
                    atomic::update(b, ty, address, |b, old| float::extreme(b, beats, old, value));
                return Ok(Operand::new(operand.ty, old));
            }
            (b"add", true) => Op::Add,
            (b"sub", true) => Op::Sub,
            (b"and", true) => Op::And,
            (b"or", true) => Op::Or,
            (b"xor", true) => Op::Xor,
            (b"min", true) => Op::SMin,
            (b"max", true) => Op::SMax,
            (b"umin", true) => Op::UMin,
            (b"umax", true) => Op::UMax,
            (b"fadd", false) => Op::FAdd,
            (b"fsub", false) => Op::FSub,
            _ => return self.unsupported(&format!("`atomicrmw {}`", show(name)), operand.ty),
        };
        Ok(Operand::new(operand.ty, atomic::fetch(b, op, address, value)))
    }
}
