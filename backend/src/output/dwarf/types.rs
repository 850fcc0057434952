//! The entries that describe types.

use gimli::write::{AttributeValue, Expression, UnitEntryId};
use rustc_hash::FxHashMap;
use tdcc_ir::debug::{Member, Representation, Size, SourceType, TypeId};

use super::unit::{Code, Unit};

fn tag(ty: &SourceType) -> Option<gimli::DwTag> {
    Some(match ty {
        SourceType::Void => return None,
        SourceType::Basic { .. } => gimli::DW_TAG_base_type,
        SourceType::Pointer(_) => gimli::DW_TAG_pointer_type,
        SourceType::Const(_) => gimli::DW_TAG_const_type,
        SourceType::Volatile(_) => gimli::DW_TAG_volatile_type,
        SourceType::Typedef(..) => gimli::DW_TAG_typedef,
        SourceType::Array(..) | SourceType::VariableArray { .. } | SourceType::Vector(..) => {
            gimli::DW_TAG_array_type
        }
        SourceType::Function(_) => gimli::DW_TAG_subroutine_type,
        SourceType::Record { is_union: true, .. } => gimli::DW_TAG_union_type,
        SourceType::Record { .. } => gimli::DW_TAG_structure_type,
        SourceType::Enumeration { .. } => gimli::DW_TAG_enumeration_type,
    })
}

fn encoding(representation: Representation) -> gimli::DwAte {
    match representation {
        Representation::Boolean => gimli::DW_ATE_boolean,
        Representation::Signed => gimli::DW_ATE_signed,
        Representation::Unsigned => gimli::DW_ATE_unsigned,
        Representation::SignedChar => gimli::DW_ATE_signed_char,
        Representation::UnsignedChar => gimli::DW_ATE_unsigned_char,
        Representation::Float => gimli::DW_ATE_float,
        Representation::ComplexFloat => gimli::DW_ATE_complex_float,
    }
}

/// The last index of an array, from its size and that of an element.
fn last_index(sizes: [Size; 2], code: &Code) -> Option<AttributeValue> {
    let mut index = Expression::new();
    for size in sizes {
        match size {
            Size::Fixed(bytes) => index.op_constu(bytes),
            Size::In(slot) => {
                index.op_fbreg(code.slot_offsets[slot]?.into());
                index.op_deref();
            }
        }
    }
    [gimli::DW_OP_div, gimli::DW_OP_lit1, gimli::DW_OP_minus]
        .into_iter()
        .for_each(|op| index.op(op));
    Some(AttributeValue::Exprloc(index))
}

impl Unit<'_> {
    pub(super) fn set_type(&mut self, entry: UnitEntryId, ty: TypeId) {
        if let Some(ty) = self.types[ty] {
            self.set(entry, gimli::DW_AT_type, AttributeValue::UnitRef(ty));
        }
    }

    fn set_size(&mut self, entry: UnitEntryId, bytes: u64) {
        self.set(entry, gimli::DW_AT_byte_size, AttributeValue::Udata(bytes));
    }

    /// Makes every entry before it fills any, since a record may refer to a later type.
    pub(super) fn add_types(&mut self) {
        let (types, root) = (&self.module.debug.types, self.dwarf.unit.root());
        for (id, ty) in types {
            self.types[id] = tag(ty).map(|tag| self.dwarf.unit.add(root, tag));
        }
        let functions: FxHashMap<_, _> = self.code.iter().map(|it| (it.symbol, it)).collect();
        for (id, ty) in types {
            let Some(entry) = self.types[id] else { continue };
            match *ty {
                SourceType::VariableArray { element, function, sizes } => {
                    let last = functions.get(&function).and_then(|code| last_index(sizes, code));
                    self.fill_array(
                        entry,
                        element,
                        last.map(|last| (gimli::DW_AT_upper_bound, last)),
                    );
                }
                _ => self.fill_type(entry, ty),
            }
        }
    }

    fn fill_array(
        &mut self,
        entry: UnitEntryId,
        element: TypeId,
        length: Option<(gimli::DwAt, AttributeValue)>,
    ) {
        self.set_type(entry, element);
        let range = self.dwarf.unit.add(entry, gimli::DW_TAG_subrange_type);
        length.into_iter().for_each(|(attribute, value)| self.set(range, attribute, value));
    }

    fn fill_type(&mut self, entry: UnitEntryId, ty: &SourceType) {
        let counted = |count| (gimli::DW_AT_count, AttributeValue::Udata(count));
        match *ty {
            SourceType::Void | SourceType::VariableArray { .. } => {}
            SourceType::Basic { ref name, size, representation } => {
                self.set_name(entry, name);
                self.set_size(entry, size);
                self.set(
                    entry,
                    gimli::DW_AT_encoding,
                    AttributeValue::Encoding(encoding(representation)),
                );
            }
            SourceType::Pointer(inner) | SourceType::Const(inner) | SourceType::Volatile(inner) => {
                self.set_type(entry, inner)
            }
            SourceType::Typedef(ref name, inner) => {
                self.set_name(entry, name);
                self.set_type(entry, inner);
            }
            SourceType::Array(element, count) => {
                self.fill_array(entry, element, count.map(counted))
            }
            SourceType::Vector(lane, count) => {
                self.set(entry, gimli::DW_AT_GNU_vector, AttributeValue::FlagPresent);
                self.fill_array(entry, lane, Some(counted(count)));
            }
            SourceType::Function(ref prototype) => {
                self.set_type(entry, prototype.result);
                self.set(
                    entry,
                    gimli::DW_AT_prototyped,
                    AttributeValue::Flag(prototype.is_checked),
                );
                for &ty in &prototype.params {
                    let param = self.dwarf.unit.add(entry, gimli::DW_TAG_formal_parameter);
                    self.set_type(param, ty);
                }
                if prototype.variadic {
                    self.dwarf.unit.add(entry, gimli::DW_TAG_unspecified_parameters);
                }
            }
            SourceType::Record { ref name, size, ref members, .. } => {
                name.iter().for_each(|name| self.set_name(entry, name));
                match size {
                    Some(size) => self.set_size(entry, size),
                    None => self.set(entry, gimli::DW_AT_declaration, AttributeValue::FlagPresent),
                }
                members.iter().for_each(|member| self.add_member(entry, member));
            }
            SourceType::Enumeration { ref name, size, underlying, ref values } => {
                name.iter().for_each(|name| self.set_name(entry, name));
                self.set_size(entry, size);
                self.set_type(entry, underlying);
                for (name, value) in values {
                    let enumerator = self.dwarf.unit.add(entry, gimli::DW_TAG_enumerator);
                    let value = u64::try_from(*value)
                        .map_or(AttributeValue::Sdata(*value as i64), AttributeValue::Udata);
                    self.set_name(enumerator, name);
                    self.set(enumerator, gimli::DW_AT_const_value, value);
                }
            }
        }
    }

    fn add_member(&mut self, record: UnitEntryId, member: &Member) {
        let entry = self.dwarf.unit.add(record, gimli::DW_TAG_member);
        member.name.iter().for_each(|name| self.set_name(entry, name));
        self.set_type(entry, member.ty);
        match member.width {
            Some(width) => {
                self.set(entry, gimli::DW_AT_bit_size, AttributeValue::Udata(width.into()));
                self.set(
                    entry,
                    gimli::DW_AT_data_bit_offset,
                    AttributeValue::Udata(member.bit_offset),
                );
            }
            None => self.set(
                entry,
                gimli::DW_AT_data_member_location,
                AttributeValue::Udata(member.bit_offset / 8),
            ),
        }
    }
}
