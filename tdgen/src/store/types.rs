//! Interned types, and the rules for which converts to which.

use super::{ClassId, Kind, Store, Val};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub u32);

impl Type {
    /// The type of `?`.
    pub const UNSET: Type = Type(0);
    pub const BIT: Type = Type(1);
    pub const INT: Type = Type(2);
    pub const STRING: Type = Type(3);
    pub const DAG: Type = Type(4);
    pub const ANY_RECORD: Type = Type(5);
    pub const INT_LIST: Type = Type(6);
}

pub type Classes = SmallVec<[ClassId; 4]>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Unset,
    Bit,
    Int,
    String,
    Dag,
    Bits(usize),
    List(Type),
    /// A record that derives from all of these classes, which are sorted by name.
    Record(Classes),
}

pub struct Types {
    kinds: Vec<TypeKind>,
    ids: FxHashMap<TypeKind, Type>,
}

impl Default for Types {
    fn default() -> Self {
        use TypeKind::*;
        let mut types = Types { kinds: Vec::new(), ids: FxHashMap::default() };
        for kind in [Unset, Bit, Int, String, Dag, Record(Classes::new()), List(Type::INT)] {
            types.intern(kind);
        }
        types
    }
}

impl Types {
    fn intern(&mut self, kind: TypeKind) -> Type {
        *self.ids.entry(kind).or_insert_with_key(|kind| {
            self.kinds.push(kind.clone());
            Type(self.kinds.len() as u32 - 1)
        })
    }

    pub fn bits(&mut self, width: usize) -> Type {
        self.intern(TypeKind::Bits(width))
    }

    pub fn list(&mut self, element: Type) -> Type {
        self.intern(TypeKind::List(element))
    }

    pub fn class(&mut self, class: ClassId) -> Type {
        self.intern(TypeKind::Record(Classes::from_slice(&[class])))
    }

    pub fn width(&self, ty: Type) -> Option<usize> {
        if let TypeKind::Bits(width) = self[ty] { Some(width) } else { None }
    }

    pub fn element(&self, ty: Type) -> Option<Type> {
        if let TypeKind::List(element) = self[ty] { Some(element) } else { None }
    }

    pub fn classes(&self, ty: Type) -> Option<&[ClassId]> {
        if let TypeKind::Record(classes) = &self[ty] { Some(classes) } else { None }
    }
}

impl std::ops::Index<Type> for Types {
    type Output = TypeKind;

    fn index(&self, ty: Type) -> &TypeKind {
        &self.kinds[ty.0 as usize]
    }
}

impl Store {
    #[inline]
    pub fn type_of(&self, value: Val) -> Type {
        match value.kind() {
            Kind::Unset => Type::UNSET,
            Kind::Bit(_) => Type::BIT,
            Kind::SmallInt(_) => Type::INT,
            Kind::Text(_) => Type::STRING,
            Kind::Def(def) => self[self[def].ancestry].ty,
            Kind::Node => self.values.node(value).ty,
        }
    }

    pub fn record_type(&mut self, mut classes: Classes) -> Type {
        classes.sort_by_key(|&class| &self.symbols[self[class].template.name]);
        classes.dedup();
        self.types.intern(TypeKind::Record(classes))
    }

    fn any_derives(&self, classes: &[ClassId], base: ClassId) -> bool {
        classes
            .iter()
            .any(|&class| class == base || self[self[class].body.ancestry].all.contains(&base))
    }

    /// Whether every `from` is a `to` as it stands.
    #[inline]
    pub fn is_subtype(&self, from: Type, to: Type) -> bool {
        from == to || self.is_strict_subtype(from, to)
    }

    fn is_strict_subtype(&self, from: Type, to: Type) -> bool {
        match (&self.types[from], &self.types[to]) {
            (&TypeKind::List(from), &TypeKind::List(to)) => self.is_subtype(from, to),
            (TypeKind::Record(from), TypeKind::Record(to)) => {
                to.iter().all(|&base| self.any_derives(from, base))
            }
            _ => false,
        }
    }

    /// Whether a `from` may become a `to`, if its value fits.
    pub fn is_convertible(&self, from: Type, to: Type) -> bool {
        use TypeKind::*;
        match (&self.types[from], &self.types[to]) {
            (Bit | Bits(_), Int) | (Int, Bit | Bits(_)) | (Bit, Bits(1)) | (Bits(1), Bit) => true,
            (&List(from), &List(to)) => self.is_convertible(from, to),
            _ => self.is_subtype(from, to),
        }
    }

    /// A type that can hold values of both types.
    pub fn common_type(&mut self, a: Type, b: Type) -> Option<Type> {
        if a == b {
            return Some(a);
        }
        if let (Some(ours), Some(theirs)) = (self.types.classes(a), self.types.classes(b)) {
            let (mut pending, mut shared) = (Classes::from_slice(ours), Classes::new());
            while let Some(class) = pending.pop() {
                if self.any_derives(theirs, class) {
                    shared.push(class);
                } else {
                    pending
                        .extend_from_slice(self.types.classes(self[self[class].body.ancestry].ty)?);
                }
            }
            return Some(self.record_type(shared));
        }
        if self.is_convertible(a, b) {
            return Some(b);
        }
        if self.is_convertible(b, a) {
            return Some(a);
        }
        let element = self.common_type(self.types.element(a)?, self.types.element(b)?)?;
        Some(self.types.list(element))
    }
}
