//! The types of values. Patterns and the IR share them, so that matching needs no translation.

use std::fmt;
use std::ops::{BitAnd, BitOr};

/// The type of a value: a lane type and a count, in at most 128 bits. A scalar has one lane.
/// Pointers are [`Type::I64`], and integers carry no sign.
///
/// Types with one count are ordered by their lanes, with narrower integers first.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Type(u8);

/// A [`Type`] has its lane in this many low bits, and the logarithm of its count above them.
const LANE_FIELD: u32 = 3;

macro_rules! types {
    ($($constant:ident = $name:literal: $count:literal x $lane:literal,)*) => {
        #[allow(missing_docs, non_upper_case_globals)]
        impl Type {
            $(pub const $constant: Type = Type((u8::ilog2($count) << LANE_FIELD | $lane) as u8);)*

            /// Every type, in order.
            pub const ALL: [Type; [$($name),*].len()] = [$(Type::$constant),*];

            /// The name in `.td` and `.tir` files.
            pub const fn name(self) -> &'static str {
                match self { $(Type::$constant => $name,)* _ => unreachable!() }
            }
        }

        /// The constant's path, since target tables are printed as Rust.
        impl fmt::Debug for Type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(match *self {
                    $(Type::$constant => concat!("Type::", stringify!($constant)),)*
                    _ => unreachable!(),
                })
            }
        }
    };
}

types! {
    Void = "void": 1 x 0,
    I8 = "i8": 1 x 1,
    I16 = "i16": 1 x 2,
    I32 = "i32": 1 x 3,
    I64 = "i64": 1 x 4,
    F32 = "f32": 1 x 5,
    F64 = "f64": 1 x 6,
    V2I8 = "v2i8": 2 x 1,
    V2I16 = "v2i16": 2 x 2,
    V2I32 = "v2i32": 2 x 3,
    V2I64 = "v2i64": 2 x 4,
    V2F32 = "v2f32": 2 x 5,
    V2F64 = "v2f64": 2 x 6,
    V4I8 = "v4i8": 4 x 1,
    V4I16 = "v4i16": 4 x 2,
    V4I32 = "v4i32": 4 x 3,
    V4F32 = "v4f32": 4 x 5,
    V8I8 = "v8i8": 8 x 1,
    V8I16 = "v8i16": 8 x 2,
    V16I8 = "v16i8": 16 x 1,
}

impl Type {
    /// The width of the widest types.
    pub const MAX_BITS: u32 = 128;

    /// One more than the largest [`index`](Self::index).
    pub const INDEXES: usize = Type::V16I8.index() + 1;

    /// A small number that no other type has.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// The type with this [`name`](Self::name).
    pub fn from_name(name: &str) -> Option<Type> {
        Self::ALL.into_iter().find(|ty| ty.name() == name)
    }

    /// The integer type of exactly this width.
    pub fn int(bits: u32) -> Option<Type> {
        [Type::I8, Type::I16, Type::I32, Type::I64].into_iter().find(|ty| ty.bits() == bits)
    }

    /// The type of `count` lanes, if that is a power of two and they fit. One lane is a scalar.
    pub fn vector(lane: Type, count: u32) -> Option<Type> {
        let fits = lane != Type::Void && !lane.is_vector() && count <= Type::MAX_BITS / lane.bits();
        (fits && count.is_power_of_two())
            .then(|| Type((count.ilog2() << LANE_FIELD) as u8 | lane.0))
    }

    /// The type with as many lanes of another kind, if they fit.
    pub fn with_lane(self, lane: Type) -> Option<Type> {
        Type::vector(lane, self.lanes())
    }

    /// The type with as many integer lanes of the same width.
    pub fn to_int(self) -> Type {
        Type::int(self.lane().bits()).and_then(|lane| self.with_lane(lane)).unwrap_or(self)
    }

    /// The type of one lane. A scalar is its own lane.
    #[inline]
    pub const fn lane(self) -> Type {
        Type(self.0 % (1 << LANE_FIELD))
    }

    /// How many lanes it has.
    #[inline]
    pub const fn lanes(self) -> u32 {
        1 << (self.0 >> LANE_FIELD)
    }

    /// The width of the whole value.
    #[inline]
    pub const fn bits(self) -> u32 {
        const LANE_BITS: [u32; 1 << LANE_FIELD] = [0, 8, 16, 32, 64, 32, 64, 0];
        LANE_BITS[self.lane().index()] * self.lanes()
    }

    /// The size in memory.
    #[inline]
    pub const fn bytes(self) -> u32 {
        self.bits() / 8
    }

    /// Whether this is a scalar integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        matches!(self, Type::I8 | Type::I16 | Type::I32 | Type::I64)
    }

    /// Whether this is `f32` or `f64`.
    #[inline]
    pub const fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    /// Whether this has several lanes.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// The low bits of `value` that fit this type, as a signed number.
    #[inline]
    pub const fn signed(self, value: i64) -> i64 {
        let spare = 64u32.saturating_sub(self.bits()) % 64;
        value << spare >> spare
    }

    /// The low bits of `value` that fit this type, as an unsigned number.
    #[inline]
    pub const fn unsigned(self, value: i64) -> u64 {
        let spare = 64u32.saturating_sub(self.bits()) % 64;
        (value as u64) << spare >> spare
    }

    /// The low bits of `bits` that fit this type.
    pub const fn truncate(self, bits: u128) -> u128 {
        let spare = (Type::MAX_BITS - self.bits()) % Type::MAX_BITS;
        bits << spare >> spare
    }

    /// Lane `index` of a value with these bits, sign-extended. Lane 0 is the lowest.
    pub const fn get_lane(self, bits: u128, index: u32) -> i64 {
        self.lane().signed((bits >> (index * self.lane().bits())) as i64)
    }

    /// Every lane of a value with these bits, sign-extended.
    pub fn to_lanes(self, bits: u128) -> impl Iterator<Item = i64> + Clone {
        (0..self.lanes()).map(move |index| self.get_lane(bits, index))
    }

    /// The bits of a value with these lanes. Missing lanes are zero.
    pub fn from_lanes(self, lanes: impl IntoIterator<Item = i64>) -> u128 {
        let lane = self.lane();
        let placed = |(index, number)| u128::from(lane.unsigned(number)) << (index * lane.bits());
        (0..self.lanes()).zip(lanes).map(placed).fold(0, u128::bitor)
    }

    /// The bits of a value with `number` in every lane.
    pub fn splat(self, number: i64) -> u128 {
        self.from_lanes(std::iter::repeat(number))
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of [`Type`]s, with a bit for each [`Type::index`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TypeSet(pub u64);

/// The constant set of the types for which a test holds.
macro_rules! types_where {
    ($ty:ident => $test:expr) => {{
        let (mut set, mut at) = (0, 0);
        while at < Type::ALL.len() {
            let $ty = Type::ALL[at];
            set |= ($test as u64) << $ty.index();
            at += 1;
        }
        TypeSet(set)
    }};
}

impl TypeSet {
    /// Every type but [`Type::Void`].
    pub const VALUES: TypeSet = types_where!(ty => ty.bits() > 0);
    /// The types with one lane.
    pub const SCALARS: TypeSet = types_where!(ty => ty.is_int() || ty.is_float());
    /// The types with several lanes.
    pub const VECTORS: TypeSet = types_where!(ty => ty.is_vector());
    /// The scalar integers.
    pub const INTS: TypeSet = types_where!(ty => ty.is_int());
    /// Integers, and vectors of them.
    pub const INT_LANES: TypeSet = types_where!(ty => ty.lane().is_int());
    /// Floats, and vectors of them.
    pub const FLOAT_LANES: TypeSet = types_where!(ty => ty.lane().is_float());
    /// The vectors of bytes.
    pub const BYTE_VECTORS: TypeSet = types_where!(ty => ty.is_vector() && ty.lane().bits() == 8);

    /// The set of these types.
    pub const fn of(types: &[Type]) -> TypeSet {
        match types {
            [] => TypeSet(0),
            [first, rest @ ..] => TypeSet(1 << first.index() | TypeSet::of(rest).0),
        }
    }

    /// The types for which `test` holds.
    pub fn matching(test: impl Fn(Type) -> bool) -> TypeSet {
        Type::ALL.into_iter().filter(|&ty| test(ty)).collect()
    }

    /// Whether `ty` is one of them.
    #[inline]
    pub fn contains(self, ty: Type) -> bool {
        self.0 >> ty.index() & 1 != 0
    }

    /// Whether there is none.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The type, if there is just one.
    pub fn only(self) -> Option<Type> {
        self.0.is_power_of_two().then(|| Type(self.0.ilog2() as u8))
    }

    /// Adds a type.
    #[inline]
    pub fn insert(&mut self, ty: Type) {
        self.0 |= 1 << ty.index();
    }

    /// The types, in order.
    #[inline]
    pub fn iter(self) -> impl DoubleEndedIterator<Item = Type> + Clone {
        let indexes = self.0.trailing_zeros()..u64::BITS - self.0.leading_zeros();
        indexes.map(|index| Type(index as u8)).filter(move |&ty| self.contains(ty))
    }
}

impl From<Type> for TypeSet {
    fn from(ty: Type) -> TypeSet {
        TypeSet(1 << ty.index())
    }
}

impl FromIterator<Type> for TypeSet {
    fn from_iter<I: IntoIterator<Item = Type>>(types: I) -> Self {
        types.into_iter().map(TypeSet::from).fold(TypeSet(0), TypeSet::bitor)
    }
}

impl BitAnd for TypeSet {
    type Output = TypeSet;

    fn bitand(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 & other.0)
    }
}

impl BitOr for TypeSet {
    type Output = TypeSet;

    fn bitor(self, other: TypeSet) -> TypeSet {
        TypeSet(self.0 | other.0)
    }
}

/// The types in words, for a message.
impl fmt::Display for TypeSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(Type::name).collect();
        let is_among = |others: TypeSet| *self & others == *self;
        match names.len() {
            _ if *self == TypeSet::FLOAT_LANES => f.write_str("a float"),
            ..=4 => f.write_str(&names.join(" or ")),
            _ if is_among(TypeSet::INT_LANES & TypeSet::VECTORS) => {
                f.write_str("a vector of integers")
            }
            _ if is_among(TypeSet::VECTORS) => f.write_str("a vector"),
            _ if is_among(TypeSet::INT_LANES) => f.write_str("an integer"),
            _ if is_among(TypeSet::SCALARS) => f.write_str("a scalar"),
            _ => f.write_str("any value"),
        }
    }
}
