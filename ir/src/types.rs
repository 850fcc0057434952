//! The types of values. Patterns and the IR share them, so that matching needs no translation.

use std::fmt;

/// The type of a value. Pointers are [`Type::I64`], and integers carry no sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Type {
    /// The type of an operation that gives no value.
    Void,
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
    V4I8,
    V2I16,
    V8I8,
    V4I16,
    V2I32,
    V2I64,
}

use Type::*;

impl Type {
    /// Every type, in the order of its discriminant.
    pub const ALL: [Type; 13] =
        [Void, I8, I16, I32, I64, F32, F64, V4I8, V2I16, V8I8, V4I16, V2I32, V2I64];

    const fn shape(self) -> (&'static str, Type, u32) {
        match self {
            Void => ("void", Void, 0),
            I8 => ("i8", I8, 8),
            I16 => ("i16", I16, 16),
            I32 => ("i32", I32, 32),
            I64 => ("i64", I64, 64),
            F32 => ("f32", F32, 32),
            F64 => ("f64", F64, 64),
            V4I8 => ("v4i8", I8, 32),
            V2I16 => ("v2i16", I16, 32),
            V8I8 => ("v8i8", I8, 64),
            V4I16 => ("v4i16", I16, 64),
            V2I32 => ("v2i32", I32, 64),
            V2I64 => ("v2i64", I64, 128),
        }
    }

    /// The name in `.td` and `.tir` files.
    pub const fn name(self) -> &'static str {
        self.shape().0
    }

    /// The type with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Type> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The integer type of exactly this width.
    pub fn int(bits: u32) -> Option<Type> {
        [I8, I16, I32, I64].into_iter().find(|ty| ty.bits() == bits)
    }

    /// The type of one lane. A scalar is its own lane.
    pub const fn lane(self) -> Type {
        self.shape().1
    }

    /// The width of the whole value.
    pub const fn bits(self) -> u32 {
        self.shape().2
    }

    /// The size in memory.
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// Whether this is a scalar integer.
    pub const fn is_int(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    /// Whether this is `f32` or `f64`.
    pub const fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    /// Whether this has several lanes.
    pub fn is_vector(self) -> bool {
        self.lane() != self
    }

    /// The low bits of `value` that fit this type, as a signed number.
    pub const fn signed(self, value: i64) -> i64 {
        let spare = 64u32.saturating_sub(self.bits()) % 64;
        value << spare >> spare
    }

    /// The low bits of `value` that fit this type, as an unsigned number.
    pub const fn unsigned(self, value: i64) -> u64 {
        let spare = 64u32.saturating_sub(self.bits()) % 64;
        (value as u64) << spare >> spare
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
