//! `alloca` and `getelementptr`.

use tdcc_ir::{Block, Op, Type, Value};

use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::types::{Shape, Ty};

/// The most that stack slots may take. Beyond it, an `alloca` moves the stack pointer when it runs.
const MAX_SLOT_BYTES: u64 = 1 << 28;

impl Reader<'_> {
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
        let room = MAX_SLOT_BYTES.saturating_sub(self.slot_bytes + u64::from(align));
        let size = match (size, count) {
            (Some(size), _) if self.b.block == Block::ENTRY && size < room => {
                self.slot_bytes += size + u64::from(align);
                return Ok(Operand::new(Ty::Ptr, self.b.temporary(size.max(1) as u32, align)));
            }
            (None, Some(count)) => self.scale(count, layout.size),
            _ => self.b.constant(Type::I64, size.unwrap_or(0) as i64),
        };
        let slack = i64::from(align.saturating_sub(self.module.abi.stack_alignment));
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
        let number = self.b.function.as_splat(value.value())?;
        let is_uniform =
            value.parts[1..].iter().all(|&part| self.b.function.as_splat(part) == Some(number));
        is_uniform.then_some(number << (64 - bits) >> (64 - bits))
    }
}
