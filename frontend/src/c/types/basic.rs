//! The types that every unit has, whose numbers are constants.

use super::{Kind, Ty};
use crate::c::float::Precision;

macro_rules! basic_types {
    ($($name:ident $spelling:literal $size:literal $kind:expr;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Basic { $($name,)* }

        impl Ty {
            $(pub const $name: Ty = Ty((Basic::$name as u32) << 4);)*
        }

        pub const BASIC_TYPES: &[(&str, u64, Kind)] = &[$(($spelling, $size, $kind),)*];
    };
}

pub const SIGNED: Kind = Kind::Int { signed: true };
pub const UNSIGNED: Kind = Kind::Int { signed: false };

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
    FLOAT16 "_Float16" 2 Kind::Float(Precision::Half);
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
    /// The unsigned twin of a signed integer type other than `char`.
    pub fn to_unsigned(self) -> Ty {
        Ty(self.0 + 16)
    }

    /// The integer type of this many bytes.
    pub fn int(bytes: u64, signed: bool) -> Option<Ty> {
        let all = [Ty::SCHAR, Ty::SHORT, Ty::INT, Ty::LONG, Ty::INT128];
        let ty = all.into_iter().find(|ty| ty.basic_size() == bytes)?;
        Some(if signed { ty } else { ty.to_unsigned() })
    }

    /// The size of a basic type.
    pub fn basic_size(self) -> u64 {
        BASIC_TYPES[self.index()].1
    }

    /// The format of a basic floating type.
    pub fn precision(self) -> Precision {
        match BASIC_TYPES[self.index()].2 {
            Kind::Float(precision) => precision,
            _ => unreachable!("not a floating type"),
        }
    }
}
