//! Loads and stores, of values of any type.

use tdcc_ir::{Op, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Member, Ty, container};
use crate::lower::{atomic, exact_accesses, varargs};

/// The accesses that cover part `index` of an integer of `bits` bits: their offsets and types.
fn pieces(bits: u32, index: u32) -> impl Iterator<Item = (i64, Type)> {
    exact_accesses((bits.div_ceil(8) - 8 * index).min(8))
}

impl Reader<'_> {
    /// Reads `, align N`, if it comes next.
    #[inline]
    pub(super) fn align(&mut self) -> Result<Option<u32>> {
        if !self.cursor.eat_operand_comma() {
            return Ok(None);
        }
        self.cursor.expect_word("align")?;
        self.cursor.alignment().map(Some)
    }

    /// Reads `atomic` and `volatile`. Tells whether there was the first, and whether either.
    #[inline]
    fn access_flags(&mut self) -> (bool, bool) {
        let is_atomic = self.cursor.eat_word("atomic");
        (is_atomic, self.cursor.eat_word("volatile") || is_atomic)
    }

    #[inline]
    fn next_pointer(&mut self) -> Result<Value> {
        self.cursor.expect(b',')?;
        Ok(self.operand_of(Ty::Ptr)?.value())
    }

    #[inline]
    pub(super) fn load(&mut self) -> Result<Operand> {
        let (is_atomic, is_volatile) = self.access_flags();
        let ty = self.value_type()?;
        let address = self.next_pointer()?;
        if is_atomic {
            self.ordering()?;
            self.atomic_type(ty)?;
        }
        self.align()?;
        let op = if is_volatile { Op::VolatileLoad } else { Op::Load };
        match ty.native() {
            Some(native) => Ok(Operand::new(ty, self.b.push(op, native, &[address]))),
            None => self.load_value(op, ty, address),
        }
    }

    #[inline]
    pub(super) fn store(&mut self) -> Result<Operand> {
        let (is_atomic, is_volatile) = self.access_flags();
        let value = self.typed_operand()?;
        let address = self.next_pointer()?;
        let needs_fence = is_atomic && self.atomic_type(value.ty).and_then(|_| self.ordering())?;
        self.align()?;
        let op = if is_volatile { Op::VolatileStore } else { Op::Store };
        match value.ty.native() {
            _ if needs_fence => _ = atomic::swap(&mut self.b, address, value.value()),
            Some(_) => self.b.effect(op, &[value.value(), address]),
            None => self.store_value(op, value.ty, &value.parts, address)?,
        }
        Ok(Operand::void())
    }

    /// Refuses what has no place in memory that [`Member`] describes, or no values at all.
    pub fn check_memory_type(&self, start: usize, ty: Ty) -> Result<()> {
        match self.types.lanes(ty) {
            Some((lane, _)) if lane.native().is_none() => {
                let message = format!("`{}` is not supported in memory", self.types.show(ty));
                self.cursor.fail(start, message)
            }
            _ if matches!(ty, Ty::OtherFloat(_)) => self.check_value_type(start, ty),
            _ => Ok(()),
        }
    }

    fn members_in_memory(&self, ty: Ty) -> Result<Vec<Member>> {
        self.check_memory_type(self.start, ty)?;
        Ok(self.types.members(ty).collect())
    }

    pub(super) fn load_value(&mut self, op: Op, ty: Ty, address: Value) -> Result<Operand> {
        let mut parts = Parts::new();
        match (ty, ty.native()) {
            (_, Some(native)) => parts.push(self.b.push(op, native, &[address])),
            _ if let Some(register) = self.numbers_in(ty) => {
                for index in 0..self.types.layout(ty).parts as i64 {
                    let from = self.b.offset(address, index * i64::from(register.bytes()));
                    parts.push(self.b.push(op, register, &[from]));
                }
            }
            (Ty::F80, _) => {
                let upper = self.b.offset(address, 8);
                parts.extend([
                    self.b.push(op, Type::I64, &[address]),
                    self.b.push(op, Type::I16, &[upper]),
                ]);
            }
            (Ty::Int(bits), _) => {
                for index in 0..bits.div_ceil(64) {
                    let mut part = None;
                    for (offset, piece) in pieces(bits, index) {
                        let from = self.b.offset(address, 8 * i64::from(index) + offset);
                        let piece = self.b.push(op, piece, &[from]);
                        let piece = self.b.resize(piece, container(bits), false);
                        part = Some(part.map_or(piece, |lower| {
                            let piece = self.b.binary_const(Op::Shl, piece, 8 * offset);
                            self.b.binary(Op::Or, lower, piece)
                        }));
                    }
                    parts.extend(part);
                }
                if bits % 8 != 0 {
                    return Ok(self.wrap(bits, parts));
                }
            }
            _ => {
                for member in self.members_in_memory(ty)? {
                    let from = self.b.offset(address, member.offset as i64);
                    parts.extend(self.load_value(op, member.ty, from)?.parts);
                }
            }
        }
        Ok(Operand { ty, parts })
    }

    /// Stores the value that `parts` start with.
    pub(super) fn store_value(
        &mut self,
        op: Op,
        ty: Ty,
        parts: &[Value],
        address: Value,
    ) -> Result<()> {
        if let Some(register) = self.numbers_in(ty) {
            for (index, &part) in (0..self.types.layout(ty).parts as i64).zip(parts) {
                let to = self.b.offset(address, index * i64::from(register.bytes()));
                self.b.effect(op, &[part, to]);
            }
            return Ok(());
        }
        if let Ty::Aggregate(_) | Ty::Vector(_) = ty {
            for member in self.members_in_memory(ty)? {
                let to = self.b.offset(address, member.offset as i64);
                self.store_value(op, member.ty, &parts[member.part as usize..], to)?;
            }
            return Ok(());
        }
        for (index, &part) in (0..ty.bits().div_ceil(64)).zip(parts) {
            for (offset, piece) in pieces(ty.bits(), index) {
                let mut value =
                    if offset > 0 { self.b.binary_const(Op::Srl, part, 8 * offset) } else { part };
                if ty.is_int() {
                    value = self.b.resize(value, piece, false);
                }
                let to = self.b.offset(address, 8 * i64::from(index) + offset);
                self.b.effect(op, &[value, to]);
            }
        }
        Ok(())
    }

    pub(super) fn va_arg(&mut self) -> Result<Operand> {
        let list = self.operand_of(Ty::Ptr)?.value();
        self.cursor.expect(b',')?;
        let ty = self.value_type()?;
        let eightbytes = match (ty, ty.native()) {
            (_, Some(native)) => vec![native],
            (Ty::Int(128), _) => vec![Type::I64; 2],
            (Ty::F80, _) => Vec::new(),
            _ => return self.unsupported("`va_arg`", ty),
        };
        let size = ty.bits().div_ceil(8).next_power_of_two();
        let address =
            varargs::next(&mut self.b, &self.module.abi, list, &eightbytes, size.into(), size);
        self.load_value(Op::Load, ty, address)
    }
}
