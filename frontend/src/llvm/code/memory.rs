//! Stack memory, addresses, loads, stores and atomics.

use tdcc_backend::ir::{Block, Cond, Op, Type, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::cursor::show;
use crate::llvm::type_syntax::with_vector_advice;
use crate::llvm::types::{Member, Shape, Ty, container};
use crate::lower::{atomic, float, varargs};

/// The largest stack slot. A larger `alloca` moves the stack pointer when it runs.
const MAX_SLOT: u64 = 1 << 24;

/// The accesses that cover the `bytes` bytes of one part of an integer: their offsets and types.
fn pieces(bytes: u32) -> impl Iterator<Item = (i64, Type)> {
    let sizes = [8, 4, 2, 1].into_iter().filter(move |size| bytes & size != 0);
    sizes.map(move |size| (i64::from(bytes & !(2 * size - 1)), container(8 * size)))
}

/// How many bytes of memory part `index` of an integer of `bits` bits takes.
fn part_bytes(bits: u32, index: u32) -> u32 {
    (bits.div_ceil(8) - 8 * index).min(8)
}

impl Reader<'_> {
    /// Reads `, align N`, if it comes next.
    #[inline]
    fn align(&mut self) -> Result<Option<u32>> {
        if !self.cursor.eat_operand_comma() {
            return Ok(None);
        }
        self.cursor.expect_word("align")?;
        self.cursor.alignment().map(Some)
    }

    pub(super) fn alloca(&mut self) -> Result<Operand> {
        let ty = self.types.read_sized(&mut self.cursor)?;
        let layout = self.types.layout(ty);
        let mut after = self.cursor;
        let mut count = None;
        if after.eat(b',') && after.peek() == b'i' {
            let operand = self.next_operand()?;
            self.require(operand.ty.is_int(), "an integer count", operand.ty)?;
            count = Some(self.int_resize(&operand, 64, false).value());
        }
        let align = self.align()?.unwrap_or(layout.align);
        let known = count.map_or(Some(1), |count| self.b.function.as_const(count));
        let size = known.map(|count| layout.size.wrapping_mul(count as u64));
        let size = match (size, count) {
            (Some(size @ ..=MAX_SLOT), _) if self.b.block == Block::ENTRY => {
                return Ok(Operand::new(Ty::Ptr, self.b.temporary(size.max(1) as u32, align)));
            }
            (None, Some(count)) => self.scale(count, layout.size),
            _ => self.b.constant(Type::I64, size.unwrap_or(0) as i64),
        };
        let slack = i64::from(align.saturating_sub(16));
        let size = self.b.offset(size, slack);
        let mut address = self.b.push(Op::Alloca, Type::I64, &[size]);
        if slack > 0 {
            address = self.b.offset(address, slack);
            address = self.b.binary_const(Op::And, address, -i64::from(align));
        }
        Ok(Operand::new(Ty::Ptr, address))
    }

    fn scale(&mut self, index: Value, size: u64) -> Value {
        match size {
            1 => index,
            _ if size.is_power_of_two() => self.b.binary_const(Op::Shl, index, size.ilog2().into()),
            _ => self.b.binary_const(Op::Mul, index, size as i64),
        }
    }

    /// `getelementptr`: the base, plus each scaled index, plus one constant.
    pub(super) fn element_pointer(&mut self) -> Result<Operand> {
        let pointee = self.types.read_sized(&mut self.cursor)?;
        let mut address = self.next_operand()?;
        self.require(self.types.lane(address.ty) == Ty::Ptr, "a pointer", address.ty)?;
        let (mut indexed, mut offset) = (None, 0i64);
        while self.cursor.eat_operand_comma() {
            let start = self.cursor.at;
            let index = self.typed_operand()?;
            self.require(self.types.lane(index.ty).is_int(), "an integer index", index.ty)?;
            if let Ty::Vector(_) = index.ty {
                let ty = self.with_lane(index.ty, Ty::Ptr)?;
                self.require(address.ty == Ty::Ptr || address.ty == ty, "as many lanes", index.ty)?;
                address = self.lanewise(ty, [&address], |_, [base]| Ok(base.clone()))?;
            }
            let known = self.known(&index);
            let element = match indexed {
                None => pointee,
                Some(ty @ (Ty::Aggregate(id) | Ty::Vector(id))) => match *self.types.shape(id) {
                    Shape::Array(element, _) | Shape::Vector(element, _) => element,
                    Shape::Struct { .. } => {
                        let field = known.and_then(|index| self.types.member(ty, index as u64));
                        let Some(field) = field else {
                            return self.cursor.fail(
                                start,
                                format!(
                                    "this is not the number of a field of `{}`",
                                    self.types.show(ty)
                                ),
                            );
                        };
                        (indexed, offset) =
                            (Some(field.ty), offset.wrapping_add(field.offset as i64));
                        continue;
                    }
                },
                Some(ty) => {
                    return self
                        .cursor
                        .fail(start, format!("`{}` has no members", self.types.show(ty)));
                }
            };
            indexed = Some(element);
            let size = self.types.layout(element).size;
            match known {
                Some(index) => offset = offset.wrapping_add(index.wrapping_mul(size as i64)),
                None => {
                    address =
                        self.lanewise(address.ty, [&address, &index], |this, [base, index]| {
                            let index = this.int_resize(index, 64, true).value();
                            let distance = this.scale(index, size);
                            Ok(Operand::new(
                                Ty::Ptr,
                                this.b.binary(Op::Add, base.value(), distance),
                            ))
                        })?;
                }
            }
        }
        address.parts.iter_mut().for_each(|part| *part = self.b.offset(*part, offset));
        Ok(address)
    }

    /// The signed value of an integer constant of up to 64 bits, or of a vector that repeats one.
    #[inline]
    pub(super) fn known(&self, value: &Operand) -> Option<i64> {
        let Ty::Int(bits @ ..=64) = self.types.lane(value.ty) else { return None };
        let number = self.b.function.as_const(value.value())?;
        let is_uniform =
            value.parts[1..].iter().all(|&part| self.b.function.as_const(part) == Some(number));
        is_uniform.then_some(number << (64 - bits) >> (64 - bits))
    }

    /// Reads `atomic` and `volatile`. Tells whether there was the first, and whether either.
    #[inline]
    fn access_flags(&mut self) -> (bool, bool) {
        let is_atomic = self.cursor.eat_word("atomic");
        (is_atomic, self.cursor.eat_word("volatile") || is_atomic)
    }

    /// Reads an ordering, and tells whether it needs more than the processor gives by itself.
    fn ordering(&mut self) -> Result<bool> {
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

    fn atomic_type(&self, ty: Ty) -> Result<Type> {
        ty.native().map_or_else(|| self.unsupported("an atomic access", ty), Ok)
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
                Err(with_vector_advice(self.cursor.error(start, message)))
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
                    for (offset, piece) in pieces(part_bytes(bits, index)) {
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
        if let Ty::Aggregate(_) | Ty::Vector(_) = ty {
            for member in self.members_in_memory(ty)? {
                let to = self.b.offset(address, member.offset as i64);
                self.store_value(op, member.ty, &parts[member.part as usize..], to)?;
            }
            return Ok(());
        }
        for (index, &part) in (0..ty.bits().div_ceil(64)).zip(parts) {
            for (offset, piece) in pieces(part_bytes(ty.bits(), index)) {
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
        let address = varargs::next(&mut self.b, list, &eightbytes, size.into(), size);
        self.load_value(Op::Load, ty, address)
    }
}
