//! Makes types from other types. Each is made once, so that equal types are equal numbers.

use std::rc::Rc;

use super::{Kind, Length, Prototype, Qualifiers, Ty, TypeData, Types, UNSIGNED};

impl Types {
    /// Adds qualifiers.
    #[inline]
    pub fn qualified(&mut self, ty: Ty, qualifiers: Qualifiers) -> Ty {
        match self.kind(ty) {
            Kind::Array(element, length) if qualifiers != 0 => {
                let element = self.qualified(element, qualifiers);
                let array = self.array(element, length);
                self.aligned(array, self.align(ty))
            }
            Kind::Function(_) => ty,
            _ => ty.with(qualifiers),
        }
    }

    /// Removes qualifiers, also from the elements of an array.
    pub fn without_qualifiers(&mut self, ty: Ty) -> Ty {
        let Kind::Array(element, length) = self.kind(ty) else { return ty.bare() };
        let element = self.without_qualifiers(element);
        self.array(element, length)
    }

    pub(super) fn derive(&mut self, kind: Kind, from: Ty, size: Option<u64>, align: u32) -> Ty {
        if let Some(&known) = self.derived.get(&kind) {
            return known;
        }
        // Recursions stop at a pointer to a record.
        let stops = matches!((kind, self.kind(from)), (Kind::Pointer(_), Kind::Record(_)));
        let ty = self.add(kind, size, align, if stops { 1 } else { self.depth(from) + 1 }, "");
        self.derived.insert(kind, ty);
        ty
    }

    pub fn pointer(&mut self, to: Ty) -> Ty {
        self.derive(Kind::Pointer(to), to, Some(8), 8)
    }

    /// An array, whose size must not exceed [`MAX_SIZE`].
    pub fn array(&mut self, element: Ty, length: Length) -> Ty {
        let size = match length {
            Length::Fixed(count) => Some(count * self.size(element)),
            _ => None,
        };
        self.derive(Kind::Array(element, length), element, size, self.align(element))
    }

    pub fn function(&mut self, prototype: Prototype) -> Ty {
        if let Some(&known) = self.functions.get(&prototype) {
            return known;
        }
        let parts = prototype.params.iter().chain([&prototype.result]);
        let depth = parts.map(|&part| self.depth(part) + 1).max().unwrap_or(0);
        let prototype = Rc::new(prototype);
        let kind = Kind::Function(self.prototypes.push(prototype.clone()));
        let ty = self.add(kind, None, 1, depth, "");
        self.functions.insert(prototype, ty);
        ty
    }

    /// The same type with another alignment, as a `typedef` may give it.
    pub fn aligned(&mut self, ty: Ty, align: u32) -> Ty {
        if align == self.align(ty) && self.is_complete(ty) {
            return ty;
        }
        self.data.push(TypeData { align, ..self.data(ty).clone() });
        Ty((self.data.len() as u32 - 1) << 4).with(ty.qualifiers())
    }

    /// A type that has a name and a layout, and no operations.
    pub fn unsupported(&mut self, spelling: String, size: u64, align: u32) -> Ty {
        self.named.get(&spelling).copied().unwrap_or_else(|| {
            let ty = self.add(Kind::Unsupported, Some(size), align, 0, spelling.clone());
            self.named.insert(spelling, ty);
            ty
        })
    }

    /// A new enumeration, still incomplete.
    pub fn declare_enum(&mut self, spelling: String) -> Ty {
        let ty = self.add(UNSIGNED, None, 4, 0, spelling);
        self.data[ty.index()].underlying = Ty::UINT;
        ty
    }

    /// Completes an enumeration.
    pub fn define_enum(&mut self, ty: Ty, underlying: Ty) {
        let spelling = std::mem::take(&mut self.data[ty.index()].spelling);
        self.data[ty.index()] = TypeData { plain: ty, spelling, ..self.data(underlying).clone() };
    }
}
