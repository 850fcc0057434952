//! The front end's half of the System V calling convention: which values travel in which kind of
//! register. The code generator picks the registers.

use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Param, Passing, Signature, Type};

use super::types::{Field, Kind, Shape, Ty, Types};
use crate::lower::{f80, wide::Wide};

/// The size of the largest record that travels in registers.
const MAX_IN_REGISTERS: u64 = 16;
const INTEGER_REGISTERS: usize = 6;
const FLOAT_REGISTERS: usize = 8;

/// What a byte of a record holds. Where members overlap, the later class here wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    #[default]
    Padding,
    X87,
    Float,
    Integer,
    Memory,
    Unsupported,
}

/// What each of the first bytes of a record holds. It is built once, as the record is laid out.
#[derive(Clone, Copy, Default)]
pub struct ByteClasses {
    classes: [Class; MAX_IN_REGISTERS as usize],
    /// The size of the largest scalar that starts at each byte, to find those that are misaligned.
    scalars: [u8; MAX_IN_REGISTERS as usize],
}

impl ByteClasses {
    /// Adds a member.
    pub fn add(&mut self, types: &Types, field: Field) {
        let size = field.bits.map_or(types.size(field.ty), |bits| bits.bytes());
        let element = types.innermost(field.ty);
        let stride = types.size(element).max(1);
        for at in field.offset..(field.offset + size).min(MAX_IN_REGISTERS) {
            let within = ((at - field.offset) % stride) as usize;
            let scalar = if within == 0 && field.bits.is_none() { stride as u8 } else { 0 };
            let (class, scalar) = match (types.record(element), types.shape(element)) {
                (Some(inner), _) => (inner.classes.classes[within], inner.classes.scalars[within]),
                (_, Shape::Scalar(Type::F32 | Type::F64)) => (Class::Float, scalar),
                (_, Shape::Scalar(_) | Shape::Wide) => (Class::Integer, scalar),
                (_, Shape::F80) => (Class::X87, scalar),
                _ => (Class::Unsupported, 0),
            };
            let at = at as usize;
            self.classes[at] = merge(self.classes[at], class);
            self.scalars[at] = self.scalars[at].max(scalar);
        }
    }

    fn eightbyte(&self, index: usize) -> Class {
        let bytes = &self.classes[8 * index..][..8];
        bytes.iter().copied().fold(Class::Padding, merge)
    }

    fn is_misaligned(&self) -> bool {
        (0u8..).zip(self.scalars).any(|(at, size)| size != 0 && at % size != 0)
    }
}

fn merge(left: Class, right: Class) -> Class {
    match (left.min(right), left.max(right)) {
        (Class::X87, Class::Float) => Class::Memory,
        (_, stronger) => stronger,
    }
}

/// The registers of a record: for each, its offset in the record and the type that carries it.
pub type Pieces = SmallVec<[(i64, Type); 2]>;

/// How a value travels.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Travel {
    /// As one IR value of this type. Small integers are widened to it.
    Scalar(Type),
    Wide,
    /// A record in up to two registers, or nothing at all.
    Pieces(Pieces),
    /// On the stack as an argument, and on the x87 stack as a result.
    X87,
    Memory,
}

/// Whether the ABI of a type depends on a type that is not supported.
pub fn is_unsupported(types: &Types, ty: Ty) -> bool {
    match types.kind(ty) {
        Kind::Record(id) => {
            types.size(ty) <= MAX_IN_REGISTERS
                && types.records[id].classes.classes.contains(&Class::Unsupported)
        }
        kind => kind == Kind::Unsupported,
    }
}

/// How a value travels while registers last.
pub fn classify(types: &Types, ty: Ty) -> Travel {
    match types.shape(ty) {
        Shape::Void => return Travel::Pieces(Pieces::new()),
        Shape::Scalar(ty) => return Travel::Scalar(ty.max(Type::I32)),
        Shape::Wide => return Travel::Wide,
        Shape::F80 => return Travel::X87,
        Shape::Memory => {}
    }
    let size = types.size(ty);
    let classes = match types.record(ty) {
        Some(record) if size <= MAX_IN_REGISTERS && !record.classes.is_misaligned() => {
            record.classes
        }
        _ => return Travel::Memory,
    };
    let mut pieces = Pieces::new();
    for index in 0..size.div_ceil(8) as usize {
        let is_short = size <= 8 * index as u64 + 4;
        let ty = match classes.eightbyte(index) {
            Class::Padding => continue,
            Class::Integer if is_short => Type::I32,
            Class::Integer => Type::I64,
            Class::Float if is_short => Type::F32,
            Class::Float => Type::F64,
            Class::X87 if index == 0 && classes.eightbyte(1) == Class::X87 => return Travel::X87,
            _ => return Travel::Memory,
        };
        pieces.push((8 * index as i64, ty));
    }
    Travel::Pieces(pieces)
}

/// How a whole call travels.
pub struct Convention {
    pub signature: Signature,
    pub result: Travel,
    pub params: SmallVec<[Travel; 6]>,
}

impl Convention {
    /// That of a call with arguments of these types.
    pub fn new(types: &Types, result: Ty, params: impl ExactSizeIterator<Item = Ty>) -> Convention {
        let result = classify(types, result);
        let mut signature = Signature::default();
        signature.params.reserve_exact(params.len());
        match &result {
            Travel::Scalar(ty) => signature.results = vec![*ty],
            Travel::Wide => signature.results = vec![Type::I64; 2],
            Travel::Pieces(pieces) => signature.results.extend(pieces.iter().map(|piece| piece.1)),
            Travel::X87 => signature.returns_f80 = true,
            Travel::Memory => signature = Signature::new(&[Type::I64], &[Type::I64]),
        }
        let mut free = [INTEGER_REGISTERS - signature.params.len(), FLOAT_REGISTERS];
        let mut travels = SmallVec::new();
        for ty in params {
            let mut travel = classify(types, ty);
            // On the stack a record keeps its padding and its alignment, which pieces would lose.
            if !take_registers(&mut free, &travel) && types.record(ty).is_some() {
                travel = Travel::Memory;
            }
            match &travel {
                Travel::Scalar(ty) => signature.params.push((*ty).into()),
                Travel::Wide => signature.params.extend(Wide::PARAMS),
                Travel::Pieces(pieces) => {
                    signature.params.extend(pieces.iter().map(|piece| Param::from(piece.1)));
                }
                Travel::X87 => signature.params.push(f80::PARAM),
                Travel::Memory => {
                    let (size, align) = (types.size(ty) as u32, types.align(ty).max(8));
                    let passing = Passing::Copy { size, align };
                    signature.params.push(Param { ty: Type::I64, passing });
                }
            }
            travels.push(travel);
        }
        Convention { signature, result, params: travels }
    }
}

impl Travel {
    /// A type for each register that an argument needs.
    pub fn registers(&self) -> SmallVec<[Type; 2]> {
        match self {
            Travel::Scalar(ty) => smallvec![*ty],
            Travel::Wide => smallvec![Type::I64; 2],
            Travel::Pieces(pieces) => pieces.iter().map(|piece| piece.1).collect(),
            Travel::X87 | Travel::Memory => SmallVec::new(),
        }
    }
}

/// Takes an argument's integer and float registers, if it can have all that it needs.
fn take_registers(free: &mut [usize; 2], travel: &Travel) -> bool {
    let mut wanted = [0; 2];
    travel.registers().iter().for_each(|ty| wanted[usize::from(ty.is_float())] += 1);
    let fits = *travel != Travel::X87 && wanted[0] <= free[0] && wanted[1] <= free[1];
    if fits {
        *free = [free[0] - wanted[0], free[1] - wanted[1]];
    }
    fits
}
