//! C's types, interned: a [`Ty`] is a number, and equal numbers are equal types.

mod arithmetic;
mod basic;
mod compatible;
mod derived;
mod display;
mod record;

use std::{borrow::Cow, rc::Rc};

pub use arithmetic::VECTOR_BYTES;
use cranelift_entity::{PrimaryMap, entity_impl};
pub use record::{Bits, Field, Layout, Member, Record, RecordId};
use rustc_hash::FxHashMap;
use tdcc_ir::Type;

use self::basic::{BASIC_TYPES, SIGNED, UNSIGNED};
use super::{float::Precision, lex::Name};
use crate::lower::f128;

/// The size of the largest type. Sums of two such sizes, in bits, still fit in 64.
pub const MAX_SIZE: u64 = 1 << 58;

/// A set of qualifiers.
pub type Qualifiers = u32;
pub const CONST: Qualifiers = 1;
pub const VOLATILE: Qualifiers = 2;
pub const RESTRICT: Qualifiers = 4;
pub const ATOMIC: Qualifiers = 8;

/// A type: an index into [`Types`], above four bits of qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Ty(u32);

/// A [`Prototype`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct PrototypeId(u32);
entity_impl!(PrototypeId, "prototype");

/// What a type is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    /// An enumeration too.
    Int {
        signed: bool,
    },
    Float(Precision),
    /// With the type of its two parts.
    Complex(Ty),
    /// With the type of its lanes, and their number.
    Vector(Ty, u32),
    Pointer(Ty),
    Array(Ty, Length),
    Function(PrototypeId),
    Record(RecordId),
    /// One that declarations may mention, but that no code can compute with.
    Unsupported,
}

/// The length of an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// Computed at run time. This hidden variable holds the array's size in bytes.
    Variable(super::tree::LocalId),
}

/// The type of a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prototype {
    pub result: Ty,
    pub params: Vec<Ty>,
    pub variadic: bool,
    /// Declared with `()` or in the old style, so that calls are not checked.
    pub unchecked: bool,
    /// `nocf_check`: it may lack the mark that indirect calls are checked against.
    pub no_cf_check: bool,
    /// `ms_abi`: it is called as on Windows.
    pub is_microsoft: bool,
}

impl Prototype {
    /// That of a function which takes just these parameters.
    pub fn new(result: Ty, params: Vec<Ty>) -> Prototype {
        Prototype {
            result,
            params,
            variadic: false,
            unchecked: false,
            no_cf_check: false,
            is_microsoft: false,
        }
    }
}

/// How the IR holds a value of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Void,
    Scalar(Type),
    Wide,
    F80,
    Memory,
}

impl Shape {
    /// Whether the IR holds only its address.
    pub fn is_in_memory(self) -> bool {
        matches!(self, Shape::F80 | Shape::Memory)
    }

    pub fn scalar(self) -> Option<Type> {
        match self {
            Shape::Scalar(ty) => Some(ty),
            _ => None,
        }
    }
}

#[derive(Clone)]
struct TypeData {
    kind: Kind,
    shape: Shape,
    /// Unknown for an incomplete type and for a variable-length array.
    size: Option<u64>,
    align: u32,
    /// The type itself, unless it is another with a changed alignment.
    plain: Ty,
    /// The type itself, unless it is an enumeration.
    underlying: Ty,
    /// The width of an integer type that has its own, as `_BitInt` has, or else 0.
    width: u8,
    /// How many types lie below it.
    depth: u32,
    /// Empty for a derived type.
    spelling: Cow<'static, str>,
}

impl Ty {
    fn index(self) -> usize {
        (self.0 >> 4) as usize
    }

    /// Its own qualifiers. Those of an array stand on its elements.
    pub fn qualifiers(self) -> Qualifiers {
        self.0 & 15
    }

    /// Whether it has any of these qualifiers.
    pub fn is(self, qualifiers: Qualifiers) -> bool {
        self.0 & qualifiers != 0
    }

    /// Adds qualifiers to a type that is no array.
    pub fn with(self, qualifiers: Qualifiers) -> Ty {
        Ty(self.0 | qualifiers)
    }

    /// Removes its own qualifiers.
    pub fn bare(self) -> Ty {
        Ty(self.0 & !15)
    }
}

/// Every type of a translation unit.
#[derive(Default)]
pub struct Types {
    data: Vec<TypeData>,
    derived: FxHashMap<Kind, Ty>,
    functions: FxHashMap<Rc<Prototype>, Ty>,
    /// Those that are known by their spelling.
    named: FxHashMap<String, Ty>,
    prototypes: PrimaryMap<PrototypeId, Rc<Prototype>>,
    pub records: PrimaryMap<RecordId, Record>,
    /// The index of the field that is, or anonymously holds, a member.
    members: FxHashMap<(RecordId, Name), u32>,
}

impl Types {
    /// The basic types.
    pub fn new(unsigned_char: bool) -> Types {
        let mut types = Types::default();
        for &(spelling, size, kind) in BASIC_TYPES {
            types.add(kind, Some(size).filter(|_| kind != Kind::Void), size as u32, 0, spelling);
        }
        types.data[Ty::CHAR.index()].kind = Kind::Int { signed: !unsigned_char };
        types.derived.insert(Kind::Pointer(Ty::VOID), Ty::VOID_POINTER);
        types
    }

    fn add(
        &mut self,
        kind: Kind,
        size: Option<u64>,
        align: u32,
        depth: u32,
        spelling: impl Into<Cow<'static, str>>,
    ) -> Ty {
        let shape = match kind {
            Kind::Void => Shape::Void,
            Kind::Int { .. } => {
                Type::int(8 * size.unwrap_or(4) as u32).map_or(Shape::Wide, Shape::Scalar)
            }
            Kind::Float(Precision::Half) => Shape::Scalar(Type::I16),
            Kind::Float(Precision::Single) => Shape::Scalar(Type::F32),
            Kind::Float(Precision::Double) => Shape::Scalar(Type::F64),
            Kind::Float(Precision::Extended) => Shape::F80,
            Kind::Float(Precision::Quad) => Shape::Scalar(f128::TYPE),
            Kind::Pointer(_) => Shape::Scalar(Type::I64),
            _ => Shape::Memory,
        };
        let (ty, spelling) = (Ty((self.data.len() as u32) << 4), spelling.into());
        let data = TypeData {
            kind,
            shape,
            size,
            align,
            plain: ty,
            underlying: ty,
            width: 0,
            depth,
            spelling,
        };
        self.data.push(data);
        ty
    }

    #[inline]
    fn data(&self, ty: Ty) -> &TypeData {
        &self.data[ty.index()]
    }

    #[inline]
    pub fn kind(&self, ty: Ty) -> Kind {
        self.data(ty).kind
    }

    #[inline]
    pub fn shape(&self, ty: Ty) -> Shape {
        self.data(ty).shape
    }

    /// The size, if it is a constant.
    #[inline]
    pub fn fixed_size(&self, ty: Ty) -> Option<u64> {
        self.data(self.data(ty).plain).size
    }

    /// The size of a type that is known to have a constant one.
    #[inline]
    pub fn size(&self, ty: Ty) -> u64 {
        self.fixed_size(ty).unwrap_or(0)
    }

    pub fn align(&self, ty: Ty) -> u32 {
        let (data, size) = (self.data(ty), self.size(ty));
        // One that was realigned while incomplete gets no less than its definition needs.
        let align = if data.size.is_none() {
            data.align.max(self.data(data.plain).align)
        } else {
            data.align
        };
        if ty.is(ATOMIC) && matches!(size, 2 | 4 | 8 | 16) { align.max(size as u32) } else { align }
    }

    /// How many types lie below this one, which bounds every recursion over it.
    pub fn depth(&self, ty: Ty) -> u32 {
        self.data(ty).depth
    }

    /// The type of a value that is read from an object of this type.
    #[inline]
    pub fn unqualified(&self, ty: Ty) -> Ty {
        self.data(ty).plain
    }

    /// The same, with an enumeration replaced by its integer type.
    #[inline]
    pub fn underlying(&self, ty: Ty) -> Ty {
        self.data(ty).underlying
    }

    pub fn is_complete(&self, ty: Ty) -> bool {
        self.fixed_size(ty).is_some() || self.is_variable_length(ty)
    }

    pub fn is_variable_length(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Array(_, Length::Variable(_)))
    }

    /// Whether a variable-length array is among what it is derived from.
    pub fn is_variably_modified(&self, ty: Ty) -> bool {
        match self.kind(ty) {
            Kind::Array(_, Length::Variable(_)) => true,
            Kind::Array(inner, _) | Kind::Pointer(inner) => self.is_variably_modified(inner),
            Kind::Function(id) => self.is_variably_modified(self.prototypes[id].result),
            _ => false,
        }
    }

    pub fn is_int(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Int { .. })
    }

    pub fn is_signed(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), SIGNED)
    }

    pub fn is_float(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Float(_))
    }

    pub fn is_scalar(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Int { .. } | Kind::Float(_) | Kind::Pointer(_))
    }

    pub fn is_void(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Void)
    }

    pub fn is_array(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Array(..))
    }

    pub fn is_function(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Function(_))
    }

    /// What a pointer points at.
    pub fn pointee(&self, ty: Ty) -> Option<Ty> {
        match self.kind(ty) {
            Kind::Pointer(pointee) => Some(pointee),
            _ => None,
        }
    }

    /// The prototype of a function.
    pub fn prototype(&self, ty: Ty) -> Option<&Rc<Prototype>> {
        match self.kind(ty) {
            Kind::Function(id) => Some(&self.prototypes[id]),
            _ => None,
        }
    }

    /// The definition of a structure or union.
    pub fn record(&self, ty: Ty) -> Option<&Record> {
        match self.kind(ty) {
            Kind::Record(id) => Some(&self.records[id]),
            _ => None,
        }
    }

    /// What arrays of arrays finally hold. Any other type gives itself.
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// The qualifiers of an object of this type, and those of all its parts.
    pub fn inner_qualifiers(&self, ty: Ty) -> Qualifiers {
        let ty = self.innermost(ty);
        ty.qualifiers() | self.record(ty).map_or(0, |record| record.member_qualifiers)
    }
}
