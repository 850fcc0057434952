//! C's types, interned: a [`Ty`] is a number, and equal numbers are equal types.

mod arithmetic;
mod compatible;
mod display;
mod record;

use std::{borrow::Cow, rc::Rc};

pub use arithmetic::VECTOR_BYTES;
use cranelift_entity::{PrimaryMap, entity_impl};
pub use record::{Bits, Field, Layout, Member, Record, RecordId};
use rustc_hash::FxHashMap;
use tdcc_ir::Type;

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
}

impl Prototype {
    /// That of a function which takes just these parameters.
    pub fn new(result: Ty, params: Vec<Ty>) -> Prototype {
        Prototype { result, params, variadic: false, unchecked: false, no_cf_check: false }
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

macro_rules! basic_types {
    ($($name:ident $spelling:literal $size:literal $kind:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Basic { $($name,)* }

        impl Ty {
            $(pub const $name: Ty = Ty((Basic::$name as u32) << 4);)*
        }

        const BASIC_TYPES: &[(&str, u64, Kind)] = &[$(($spelling, $size, $kind),)*];
    };
}

const SIGNED: Kind = Kind::Int { signed: true };
const UNSIGNED: Kind = Kind::Int { signed: false };

// The arithmetic types stand by rising rank, each unsigned one right after its signed one.
basic_types! {
    VOID "void" 1 Kind::Void;
    BOOL "_Bool" 1 UNSIGNED;
    CHAR "char" 1 SIGNED;
    SCHAR "signed char" 1 SIGNED;
    UCHAR "unsigned char" 1 UNSIGNED;
    SHORT "short" 2 SIGNED;
    USHORT "unsigned short" 2 UNSIGNED;
    INT "int" 4 SIGNED;
    UINT "unsigned int" 4 UNSIGNED;
    LONG "long" 8 SIGNED;
    ULONG "unsigned long" 8 UNSIGNED;
    LLONG "long long" 8 SIGNED;
    ULLONG "unsigned long long" 8 UNSIGNED;
    INT128 "__int128" 16 SIGNED;
    UINT128 "unsigned __int128" 16 UNSIGNED;
    FLOAT "float" 4 Kind::Float(Precision::Single);
    FLOAT32 "_Float32" 4 Kind::Float(Precision::Single);
    FLOAT32X "_Float32x" 8 Kind::Float(Precision::Double);
    DOUBLE "double" 8 Kind::Float(Precision::Double);
    FLOAT64 "_Float64" 8 Kind::Float(Precision::Double);
    FLOAT64X "_Float64x" 16 Kind::Float(Precision::Extended);
    LONG_DOUBLE "long double" 16 Kind::Float(Precision::Extended);
    FLOAT128 "_Float128" 16 Kind::Float(Precision::Quad);
    VOID_POINTER "" 8 Kind::Pointer(Ty::VOID);
    NULLPTR "nullptr_t" 8 Kind::Pointer(Ty::VOID);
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

    /// The unsigned twin of a signed integer type other than `char`.
    pub fn to_unsigned(self) -> Ty {
        Ty(self.0 + 16)
    }

    /// The integer type of this many bytes.
    pub fn int(bytes: u64, signed: bool) -> Option<Ty> {
        let all = [Ty::SCHAR, Ty::SHORT, Ty::INT, Ty::LONG, Ty::INT128];
        let ty = all.into_iter().find(|ty| BASIC_TYPES[ty.index()].1 == bytes)?;
        Some(if signed { ty } else { ty.to_unsigned() })
    }

    /// The format of a basic floating type.
    pub fn precision(self) -> Precision {
        match BASIC_TYPES[self.index()].2 {
            Kind::Float(precision) => precision,
            _ => unreachable!("not a floating type"),
        }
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
        let (size, align) = (self.size(ty), self.data(ty).align);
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

    fn derive(&mut self, kind: Kind, from: Ty, size: Option<u64>, align: u32) -> Ty {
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
