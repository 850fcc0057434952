//! What a debugger is told about variables and their types. It holds only without optimisation,
//! where each variable stays in its slot, and it is not part of the text form.

use std::ops::RangeInclusive;

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;

use super::{Line, Slot, Symbol};

/// A [`SourceType`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TypeId(u32);
entity_impl!(TypeId, "type");

/// What the bits of a basic type mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Representation {
    Boolean,
    Signed,
    Unsigned,
    SignedChar,
    UnsignedChar,
    Float,
    ComplexFloat,
}

/// A type as the source has it. Sizes are in bytes.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum SourceType {
    Void,
    Basic {
        name: String,
        size: u64,
        representation: Representation,
    },
    Pointer(TypeId),
    Const(TypeId),
    Volatile(TypeId),
    Typedef(String, TypeId),
    Array(TypeId, Option<u64>),
    /// An array in `function`, with its size and that of an element.
    VariableArray {
        element: TypeId,
        function: Symbol,
        sizes: [Size; 2],
    },
    Vector(TypeId, u64),
    Function(Prototype),
    /// Without a size it is incomplete.
    Record {
        name: Option<String>,
        is_union: bool,
        size: Option<u64>,
        members: Vec<Member>,
    },
    Enumeration {
        name: Option<String>,
        size: u64,
        underlying: TypeId,
        values: Vec<(String, i128)>,
    },
}

/// A number of bytes.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Size {
    Fixed(u64),
    In(Slot),
}

/// The type of a function.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Prototype {
    pub result: TypeId,
    pub params: Vec<TypeId>,
    pub variadic: bool,
    /// It is not in the old style, so arguments are converted.
    pub is_checked: bool,
}

/// A member of a record.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Member {
    pub name: Option<String>,
    pub ty: TypeId,
    pub bit_offset: u64,
    /// That of a bit-field.
    pub width: Option<u8>,
}

/// Where a variable is.
#[derive(Clone, Copy, Debug)]
pub enum Location {
    /// In a slot.
    Slot(Slot),
    /// At the address that a slot holds.
    Indirect(Slot),
    /// At a symbol, if this unit defines it.
    Static(Symbol),
}

/// A variable or a parameter.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Variable {
    pub name: String,
    pub ty: TypeId,
    pub line: Line,
    pub location: Location,
    pub is_parameter: bool,
    /// An index into its function's scopes, unless it is in the outermost block.
    pub scope: Option<usize>,
}

/// A block inside a function, which is all the code of some lines.
#[derive(Clone, Debug)]
pub struct Scope {
    /// The one around it, which has a lower index.
    pub outer: Option<usize>,
    /// The file of those lines.
    pub file: u16,
    /// Their numbers.
    pub lines: RangeInclusive<u32>,
}

/// What is known of a function that this unit defines.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Subprogram {
    pub name: String,
    pub prototype: Prototype,
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
}

/// All that is known of a unit.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct DebugInfo {
    pub types: PrimaryMap<TypeId, SourceType>,
    pub globals: Vec<Variable>,
    pub functions: FxHashMap<Symbol, Subprogram>,
}
