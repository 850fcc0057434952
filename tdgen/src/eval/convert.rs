//! Conversions of values between types.

use super::Operands;
use crate::store::{Kind, Op, Store, Type, TypeKind, Val};

pub type BitBuffer = smallvec::SmallVec<[Val; 64]>;

impl Store {
    /// `value` as a `to`, if that can be done now.
    pub fn convert(&mut self, value: Val, to: Type) -> Option<Val> {
        let from = self.type_of(value);
        if from == to || from == Type::UNSET {
            return Some(value);
        }
        match self.types[to] {
            TypeKind::Int => self.values.to_int(value).map(|int| self.values.int(int)),
            TypeKind::Bit => {
                match (self.values.as_int(value), self.values.parts_of(value, Op::Bits)) {
                    (Some(int @ (0 | 1)), _) => Some(Val::bit(int == 1)),
                    (_, Some(&[bit])) => Some(bit),
                    _ => None,
                }
            }
            TypeKind::Bits(1) if from == Type::BIT => {
                Some(self.values.make(Op::Bits, to, &[value]))
            }
            TypeKind::Bits(width) => {
                let int = self.values.as_int(value)?;
                let fits =
                    width >= 64 || int >> width == 0 || (width > 0 && int >> (width - 1) == -1);
                let bits: BitBuffer =
                    fits.then(|| (0..width).map(|index| bit_of_int(int, index)).collect())?;
                Some(self.values.make(Op::Bits, to, &bits))
            }
            TypeKind::List(element) if self.values.op(value) == Some(Op::List) => {
                let mut items = Operands::from_slice(self.values.operands(value));
                for item in &mut items {
                    *item = self.convert(*item, element)?;
                }
                let is_same = *items == *self.values.operands(value);
                Some(if is_same { value } else { self.values.make(Op::List, to, &items) })
            }
            _ => self.is_subtype(from, to).then_some(value),
        }
    }

    /// `value` as a `to`, wrapped in a `!cast` if the conversion has to wait.
    #[inline]
    pub fn coerce(&mut self, value: Val, to: Type) -> Option<Val> {
        let from = self.type_of(value);
        if self.is_subtype(from, to) {
            return Some(value);
        }
        self.convert(value, to).or_else(|| {
            self.is_convertible(from, to).then(|| self.values.make(Op::Cast, to, &[value]))
        })
    }

    /// `value` as a field of type `ty` holds it. A `bits` field always lists its bits.
    #[inline(always)]
    pub fn coerce_for_field(&mut self, value: Val, ty: Type) -> Option<Val> {
        let is_ready = self.type_of(value) == ty
            && (self.types.width(ty).is_none() || self.values.op(value) == Some(Op::Bits));
        if is_ready { Some(value) } else { self.convert_for_field(value, ty) }
    }

    #[inline(never)]
    fn convert_for_field(&mut self, value: Val, ty: Type) -> Option<Val> {
        let value = self.coerce(value, ty)?;
        match self.types.width(ty) {
            Some(width) if self.values.op(value) != Some(Op::Bits) => {
                let bits: BitBuffer = (0..width).map(|index| self.bit_of(value, index)).collect();
                Some(self.values.make(Op::Bits, ty, &bits))
            }
            _ => Some(value),
        }
    }

    /// Bit `index` of a numeric value, known or not.
    #[inline]
    pub fn bit_of(&mut self, value: Val, index: usize) -> Val {
        match value.kind() {
            Kind::SmallInt(int) => bit_of_int(int, index),
            Kind::Node => {
                let node = self.values.node(value);
                match node.op {
                    Op::Bits if index < node.len() => self.values.operand(node, index),
                    Op::BigInt => bit_of_int(self.values.as_int(value).unwrap_or_default(), index),
                    op if node.ty == Type::BIT && !matches!(op, Op::Cond | Op::Foldl) => value,
                    _ => self.values.make(Op::BitOf, Type::BIT, &[value, Val::index(index)]),
                }
            }
            _ => value,
        }
    }

    /// Whether `value` holds no `?`.
    pub fn is_complete(&self, value: Val) -> bool {
        match self.values.op(value) {
            Some(Op::Bits | Op::List) => {
                self.values.operands(value).iter().all(|&part| self.is_complete(part))
            }
            _ => value != Val::UNSET,
        }
    }
}

fn bit_of_int(int: i64, index: usize) -> Val {
    Val::bit(index < 64 && int >> index & 1 != 0)
}
