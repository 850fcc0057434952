//! Structures and unions: where their members lie, and how they are found.

use cranelift_entity::entity_impl;

use super::{Kind, MAX_SIZE, Qualifiers, Ty, Types};
use crate::c::{
    abi::RecordClasses,
    error::{Result, fail},
    lex::{Name, Names, Pos},
};

/// A [`Record`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RecordId(u32);
entity_impl!(RecordId, "record");

/// A structure or a union.
#[derive(Default)]
pub struct Record {
    pub is_union: bool,
    /// A parameter of this union's type takes any of its members' types.
    pub is_transparent: bool,
    pub(super) member_qualifiers: Qualifiers,
    /// It holds no data, though unnamed bit-fields may give it a size.
    pub is_empty: bool,
    /// What an initialiser fills, in order: all but the unnamed bit-fields.
    pub fields: Vec<Field>,
    pub classes: RecordClasses,
    pub layout: Layout,
}

/// The place of a bit-field, from the first byte that it touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits {
    /// Below 8.
    pub shift: u8,
    pub width: u8,
}

impl Bits {
    /// A field of a 128-bit type as two of 64-bit types, the second 8 bytes further on.
    pub fn halves(self) -> (Bits, Option<Bits>) {
        let high = (self.width > 64).then(|| Bits { width: self.width - 64, ..self });
        (Bits { width: self.width.min(64), ..self }, high)
    }

    /// How many bytes it touches.
    pub fn bytes(self) -> u64 {
        (u64::from(self.shift) + u64::from(self.width)).div_ceil(8)
    }
}

/// A member, once placed.
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// None for an anonymous structure or union.
    pub name: Option<Name>,
    pub ty: Ty,
    pub offset: u64,
    pub align: u32,
    pub bits: Option<Bits>,
}

/// A member, as it is declared.
pub struct Member {
    pub name: Option<Name>,
    pub ty: Ty,
    pub width: Option<u8>,
    pub packed: bool,
    /// What an attribute asks for, or 0.
    pub align: u32,
    pub at: Pos,
}

/// What attributes and pragmas ask of a whole record.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub packed: bool,
    pub align: u32,
    /// `#pragma pack`.
    pub max_align: Option<u32>,
}

impl Types {
    /// A new record, still incomplete.
    pub fn declare_record(&mut self, is_union: bool, spelling: String) -> Ty {
        let id = self.records.push(Record { is_union, ..Record::default() });
        self.add(Kind::Record(id), None, 1, 0, spelling)
    }

    /// Completes a record, with the layout that the System V ABI and gcc give it.
    pub fn define_record(
        &mut self,
        ty: Ty,
        members: &[Member],
        layout: Layout,
        names: &Names,
    ) -> Result<()> {
        let Kind::Record(id) = self.kind(ty) else { unreachable!("not a record") };
        let mut record =
            Record { is_union: self.records[id].is_union, layout, ..Record::default() };
        let (mut end, mut align, mut depth) = (0, layout.align.max(1), 0);
        let mut placed = smallvec::SmallVec::<[Field; 8]>::new();
        for member in members {
            let (start, field) = self.place(member, if record.is_union { 0 } else { end }, layout);
            end = end.max(start + member.width.map_or(8 * self.size(member.ty), u64::from));
            if end / 8 > MAX_SIZE {
                return fail(member.at, "this member makes the type too large");
            }
            placed.push(Field {
                align: if member.packed || layout.packed { 1 } else { self.align(field.ty) },
                ..field
            });
            if member.name.is_none() && member.width.is_some() {
                continue;
            }
            if let Err(twice) = self.index_members(id, field, record.fields.len() as u32) {
                return fail(member.at, format!("duplicate member `{}`", names.text(twice)));
            }
            align = align.max(field.align);
            depth = depth.max(self.depth(member.ty) + 1);
            record.member_qualifiers |= self.inner_qualifiers(member.ty);
            record.fields.push(field);
        }
        let size = end.div_ceil(8).next_multiple_of(align.into());
        record.classes = RecordClasses::new(self, &placed, record.is_union, size);
        record.is_empty = record.fields.iter().all(|field| self.is_empty(field.ty));
        self.records[id] = record;
        let data = &mut self.data[ty.index()];
        data.size = Some(size);
        (data.align, data.depth) = (align, depth);
        Ok(())
    }

    /// What attributes have asked of a type, in its definition or in a `typedef`.
    pub fn asked_layout(&self, ty: Ty) -> Layout {
        let layout = self.record(ty).map(|record| record.layout).unwrap_or_default();
        let is_realigned = ty.bare() != self.unqualified(ty);
        if is_realigned { Layout { align: self.align(ty), ..layout } } else { layout }
    }

    /// Whether a type holds no data.
    pub fn is_empty(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            Kind::Array(element, _) => self.size(ty) == 0 || self.is_empty(element),
            Kind::Record(id) => self.records[id].is_empty,
            _ => false,
        }
    }

    /// Places a member at or after the bit `free`. Gives its first bit too.
    fn place(&self, member: &Member, free: u64, layout: Layout) -> (u64, Field) {
        let (natural, packed) = (self.align(member.ty), member.packed || layout.packed);
        let capped = |align: u32| align.min(layout.max_align.unwrap_or(align));
        let round = |bit: u64, align: u32| bit.next_multiple_of(8 * u64::from(align));
        let mut align = capped(member.align.max(if packed { 1 } else { natural }));
        let start = match member.width.map(u64::from) {
            None => round(free, align),
            Some(0) => round(free, natural.max(member.align)),
            Some(width) => {
                let start = if member.align > 0 { round(free, capped(member.align)) } else { free };
                let unit = 8 * u64::from(natural);
                let straddles =
                    (start % unit + width).div_ceil(unit) > 8 * self.size(member.ty) / unit;
                if layout.max_align.is_some() {
                    align = align.max(capped(natural));
                }
                let moves = straddles && !packed && layout.max_align.is_none();
                if moves { round(start, natural) } else { start }
            }
        };
        let bits = member.width.map(|width| Bits { shift: (start % 8) as u8, width });
        (start, Field { name: member.name, ty: member.ty, offset: start / 8, align, bits })
    }

    /// Notes that field `index` holds the names in `field`. Fails with one that is taken.
    fn index_members(&mut self, id: RecordId, field: Field, index: u32) -> Result<(), Name> {
        match (field.name, self.kind(field.ty)) {
            (Some(name), _) => self.members.insert((id, name), index).map_or(Ok(()), |_| Err(name)),
            (None, Kind::Record(inner)) => (0..self.records[inner].fields.len())
                .try_for_each(|n| self.index_members(id, self.records[inner].fields[n], index)),
            (None, _) => Ok(()),
        }
    }

    /// The index of the field of a record that is the member `name`, or anonymously holds it.
    pub fn field_index(&self, ty: Ty, name: Name) -> Option<usize> {
        let Kind::Record(id) = self.kind(ty) else { return None };
        self.members.get(&(id, name)).map(|&index| index as usize)
    }

    /// A member of a record, with its offset from the start of that record.
    pub fn member(&self, ty: Ty, name: Name) -> Option<Field> {
        let field = *self.record(ty)?.fields.get(self.field_index(ty, name)?)?;
        if field.name.is_some() {
            return Some(field);
        }
        let inner = self.member(field.ty, name)?;
        Some(Field { offset: field.offset + inner.offset, ..inner })
    }
}
