//! The front end's half of the System V calling convention: which values go in which kind of
//! register. The code generator picks the registers. Where the ABI is silent, this follows gcc 12.

use smallvec::{SmallVec, smallvec};
use tdcc_ir::{Abi, Param, Passing, Signature, Type};

use super::{
    float::Precision,
    types::{Field, Kind, Length, Shape, Ty, Types},
};
use crate::lower::f80;

/// The size of the largest value that is passed in registers.
const MAX_IN_REGISTERS: u64 = 16;

/// The ABI's class of an eightbyte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Class {
    #[default]
    None,
    Integer,
    Sse,
    SseUp,
    X87,
    X87Up,
    Memory,
    /// That of a type which tdcc cannot pass.
    Unsupported,
}

impl Class {
    /// The class of an eightbyte that two members share. The order of merging matters.
    fn merge(self, other: Class) -> Class {
        let either = |class| self == class || other == class;
        match (self, other) {
            (class, Class::None) | (Class::None, class) => class,
            _ if self == other => self,
            _ if either(Class::Unsupported) => Class::Unsupported,
            _ if either(Class::Memory) => Class::Memory,
            _ if either(Class::Integer) => Class::Integer,
            _ if either(Class::X87) || either(Class::X87Up) => Class::Memory,
            _ => Class::Sse,
        }
    }
}

/// The classes of the eightbytes that a value touches.
type Classes = [Class; 2];
const IN_MEMORY: Classes = [Class::Memory; 2];

/// A record's classes for each offset that it may have in another, modulo 16. They are found once,
/// as it is laid out, so that classifying never looks into a record.
#[derive(Clone, Copy, Default)]
pub struct RecordClasses([Classes; MAX_IN_REGISTERS as usize]);

impl RecordClasses {
    /// `fields` has the unnamed bit-fields too.
    pub fn new(types: &Types, fields: &[Field], is_union: bool, size: u64) -> RecordClasses {
        RecordClasses(std::array::from_fn(|start| {
            let start = start as u64;
            aggregate(start, size, |classes| {
                for field in fields {
                    let own = field_classes(types, field, start + field.offset, is_union);
                    if own == IN_MEMORY {
                        return classes.fill(Class::Memory);
                    }
                    let first = ((start % 8 + field.offset) / 8) as usize;
                    for (class, own) in classes.iter_mut().skip(first).zip(own) {
                        *class = class.merge(own);
                    }
                }
            })
        }))
    }
}

/// How many eightbytes `size` bytes at `offset` touch.
fn eightbytes(offset: u64, size: u64) -> usize {
    (offset % 8 + size).div_ceil(8) as usize
}

/// The classes of a record or an array, which `fill` merges from those of its parts.
fn aggregate(offset: u64, size: u64, fill: impl FnOnce(&mut [Class])) -> Classes {
    let mut classes = Classes::default();
    let Some(touched) = classes.get_mut(..eightbytes(offset, size)) else { return IN_MEMORY };
    if !touched.is_empty() {
        fill(touched);
    }
    match classes {
        _ if classes.contains(&Class::Memory) => IN_MEMORY,
        [first, Class::X87Up] if first != Class::X87 => IN_MEMORY,
        [first, Class::SseUp] if first != Class::Sse => [first, Class::Sse],
        _ => classes,
    }
}

/// `class` for each eightbyte that a scalar touches, unless it is misaligned.
fn scalar(class: Class, offset: u64, size: u64, align: u64) -> Classes {
    match eightbytes(offset, size) {
        _ if !offset.is_multiple_of(align) => IN_MEMORY,
        1 => [class, Class::None],
        2 => [class; 2],
        _ => IN_MEMORY,
    }
}

fn field_classes(types: &Types, field: &Field, offset: u64, is_union: bool) -> Classes {
    let Some(bits) = field.bits else { return classes(types, field.ty, offset) };
    let size = u64::from(bits.width).div_ceil(8).next_power_of_two();
    // gcc takes some bit-fields for plain integers, which must be aligned.
    let is_whole = u64::from(bits.width) == 8 * size && bits.shift == 0 && field.align > 1;
    match bits.width {
        _ if is_union || (is_whole && field.offset.is_multiple_of(size)) => {
            scalar(Class::Integer, offset, size, size)
        }
        0 => Classes::default(),
        _ => scalar(Class::Integer, offset, bits.bytes(), 1),
    }
}

/// The classes of a value that lies at `offset` in an argument.
fn classes(types: &Types, ty: Ty, offset: u64) -> Classes {
    let size = types.size(ty);
    let whole = |classes| if size == 16 && offset.is_multiple_of(16) { classes } else { IN_MEMORY };
    match types.kind(ty) {
        Kind::Void | Kind::Function(_) | Kind::Array(_, Length::Unknown) => Classes::default(),
        Kind::Int { .. } | Kind::Pointer(_) => {
            scalar(Class::Integer, offset, size, types.align(types.unqualified(ty)).into())
        }
        Kind::Float(Precision::Extended) => whole([Class::X87, Class::X87Up]),
        Kind::Float(Precision::Quad) => whole([Class::Sse, Class::SseUp]),
        Kind::Float(_) => scalar(Class::Sse, offset, size, size),
        Kind::Complex(part) => {
            let class = if types.is_int(part) { Class::Integer } else { Class::Sse };
            scalar(class, offset, size, size / 2)
        }
        Kind::Vector(lane, 1) if types.is_float(lane) => IN_MEMORY,
        Kind::Vector(..) if size <= 4 => scalar(Class::Integer, offset, size, size),
        Kind::Vector(..) if size == 8 => scalar(Class::Sse, offset, size, size),
        Kind::Vector(..) => whole([Class::Sse, Class::SseUp]),
        Kind::Record(id) => types.records[id].classes.0[(offset % MAX_IN_REGISTERS) as usize],
        // gcc looks at the first element alone, even if there is none.
        Kind::Array(element, _) => aggregate(offset, size, |all| {
            let first = classes(types, element, offset);
            let period = eightbytes(offset, types.size(element)).clamp(1, 2);
            all.iter_mut().zip(first[..period].iter().cycle()).for_each(|(to, from)| *to = *from);
        }),
        Kind::Unsupported => scalar(Class::Unsupported, offset, size, 1),
    }
}

/// The registers of a record: for each, its offset in the record and the type that carries it.
pub type Pieces = SmallVec<[(i64, Type); 2]>;

/// How a value is passed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PassMode {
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
        Kind::Record(_) => classes(types, ty, 0).contains(&Class::Unsupported),
        kind => kind == Kind::Unsupported,
    }
}

/// How a value is passed while registers last.
pub fn classify(types: &Types, ty: Ty) -> PassMode {
    match types.shape(ty) {
        Shape::Void => return PassMode::Pieces(Pieces::new()),
        _ if types.unqualified(ty) == Ty::FLOAT16 => return PassMode::Scalar(Type::F32),
        Shape::Scalar(ty) if ty.is_int() && ty.bytes() < 4 => return PassMode::Scalar(Type::I32),
        Shape::Scalar(ty) => return PassMode::Scalar(ty),
        Shape::Wide => return PassMode::Wide,
        Shape::F80 => return PassMode::X87,
        Shape::Memory => {}
    }
    let classes = match classes(types, ty, 0) {
        [Class::X87, Class::X87Up] => return PassMode::X87,
        [Class::Sse, Class::SseUp] => return PassMode::Pieces(smallvec![(0, Type::V2I64)]),
        classes => classes,
    };
    let mut pieces = Pieces::new();
    for (offset, class) in [0, 8].into_iter().zip(classes) {
        let is_short = types.size(ty) as i64 <= offset + 4;
        let ty = match class {
            Class::None => continue,
            Class::Integer if is_short => Type::I32,
            Class::Integer => Type::I64,
            Class::Sse if is_short => Type::F32,
            Class::Sse => Type::F64,
            _ if types.is_empty(ty) => return PassMode::Pieces(Pieces::new()),
            _ => return PassMode::Memory,
        };
        pieces.push((offset, ty));
    }
    PassMode::Pieces(pieces)
}

/// The size and the alignment of an argument on the stack.
pub fn stack_layout(types: &Types, ty: Ty) -> (u64, u32) {
    if types.is_empty(ty) { (0, 8) } else { (types.size(ty), types.align(ty).max(8)) }
}

/// How the values of a whole call are passed.
pub struct Convention {
    pub signature: Signature,
    pub result: PassMode,
    pub params: SmallVec<[PassMode; 6]>,
}

impl Convention {
    /// That of a call with arguments of these types.
    pub fn new(
        types: &Types,
        abi: &Abi,
        result: Ty,
        params: impl Iterator<Item = Ty>,
    ) -> Convention {
        let f80_pair = types.is_complex(result) && types.shape(types.real(result)) == Shape::F80;
        let result = if f80_pair { PassMode::X87 } else { classify(types, result) };
        let mut signature = Signature { f80_pair, ..Signature::default() };
        signature.params.reserve_exact(params.size_hint().0);
        match &result {
            PassMode::Scalar(ty) => signature.results = vec![*ty],
            PassMode::Wide => signature.results = vec![Type::I64; 2],
            PassMode::Pieces(pieces) => {
                signature.results.extend(pieces.iter().map(|piece| piece.1))
            }
            PassMode::X87 => signature.returns_f80 = true,
            PassMode::Memory => signature = Signature::new(&[Type::I64], &[Type::I64]),
        }
        let mut free = abi.banks.map(|bank| bank.arguments as usize);
        free[0] = free[0].saturating_sub(signature.params.len());
        let mut modes = SmallVec::new();
        for ty in params {
            let mut mode = classify(types, ty);
            // On the stack a record keeps its padding and its alignment, which pieces would lose.
            if !take_registers(&mut free, &mode) && types.shape(ty) == Shape::Memory {
                mode = if types.is_empty(ty) {
                    PassMode::Pieces(Pieces::new())
                } else {
                    PassMode::Memory
                };
            }
            match &mode {
                PassMode::Scalar(ty) => signature.params.push((*ty).into()),
                PassMode::Wide => {
                    let low = Param {
                        ty: Type::I64,
                        passing: Passing::WithNext { align: types.align(ty) },
                    };
                    signature.params.extend([low, Type::I64.into()]);
                }
                PassMode::Pieces(pieces) => {
                    signature.params.extend(pieces.iter().map(|piece| Param::from(piece.1)));
                }
                PassMode::X87 => signature.params.push(f80::PARAM),
                PassMode::Memory => {
                    let (size, align) = stack_layout(types, ty);
                    let passing = Passing::Copy { size: size as u32, align };
                    signature.params.push(Param { ty: Type::I64, passing });
                }
            }
            modes.push(mode);
        }
        Convention { signature, result, params: modes }
    }
}

impl PassMode {
    /// A type for each register that an argument needs.
    pub fn registers(&self) -> SmallVec<[Type; 2]> {
        match self {
            PassMode::Scalar(ty) => smallvec![*ty],
            PassMode::Wide => smallvec![Type::I64; 2],
            PassMode::Pieces(pieces) => pieces.iter().map(|piece| piece.1).collect(),
            PassMode::X87 | PassMode::Memory => SmallVec::new(),
        }
    }
}

/// Takes an argument's integer and float registers, if it can have all that it needs.
fn take_registers(free: &mut [usize; 2], mode: &PassMode) -> bool {
    let mut wanted = [0; 2];
    mode.registers().iter().for_each(|ty| wanted[Abi::bank(*ty)] += 1);
    let fits = *mode != PassMode::X87 && wanted[0] <= free[0] && wanted[1] <= free[1];
    if fits {
        *free = [free[0] - wanted[0], free[1] - wanted[1]];
    }
    fits
}
