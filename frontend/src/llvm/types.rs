//! LLVM's types, their layout in memory, and the values of our IR that hold a value of each.

use rustc_hash::FxHashMap;
use tdcc_ir::Type;

use super::MAX_NESTING;
use super::cursor::Name;

/// The most scalars that one value may be split into.
pub const MAX_PARTS: u64 = 1024;
/// The widest integer type.
pub const MAX_BITS: u32 = 16384;
/// The largest size of a type: more than a process can map.
const MAX_SIZE: u64 = 1 << 46;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    Void,
    /// Held zero-extended: in the narrowest integer that fits, or in `i64`s from the lowest on.
    Int(u32),
    Float,
    Double,
    /// Held as its significand and its exponent.
    F80,
    Ptr,
    /// Held in registers where [`Types::packing`] gives their type, and otherwise lane by lane.
    Vector(CompoundId),
    /// An array or a struct, held member by member.
    Aggregate(CompoundId),
    /// `half`, `bfloat` or `fp128`, by width. It has a layout, but no values.
    OtherFloat(u32),
    /// A struct without a body.
    Opaque,
}

impl Ty {
    pub const BOOL: Ty = Ty::Int(1);
    pub const I64: Ty = Ty::Int(64);

    pub fn is_int(self) -> bool {
        matches!(self, Ty::Int(_))
    }

    pub fn is_float(self) -> bool {
        matches!(self, Ty::Float | Ty::Double | Ty::F80)
    }

    /// The width of a scalar. Other types give 0.
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Ty::Int(bits) | Ty::OtherFloat(bits) => bits,
            Ty::Float => 32,
            Ty::Double | Ty::Ptr => 64,
            Ty::F80 => 80,
            Ty::Void | Ty::Vector(_) | Ty::Aggregate(_) | Ty::Opaque => 0,
        }
    }

    /// Our own type that is exactly this one, if there is one.
    #[inline]
    pub fn native(self) -> Option<Type> {
        Some(match self {
            Ty::Int(8) => Type::I8,
            Ty::Int(16) => Type::I16,
            Ty::Int(32) => Type::I32,
            Ty::Int(64) | Ty::Ptr => Type::I64,
            Ty::Float => Type::F32,
            Ty::Double => Type::F64,
            _ => return None,
        })
    }
}

/// The type of each part of an integer of this width.
#[inline]
pub fn container(bits: u32) -> Type {
    match bits {
        ..=8 => Type::I8,
        9..=16 => Type::I16,
        17..=32 => Type::I32,
        _ => Type::I64,
    }
}

/// The type of each register that holds `count` lanes, which is a power of two.
pub fn register_of(lane: Type, count: u32) -> Type {
    Type::vector(lane, count.min(Type::MAX_BITS / lane.bits())).expect("that many lanes fit")
}

fn packing(lane: Ty, count: u64) -> Option<Type> {
    let count = u32::try_from(count).ok().filter(|count| *count > 1 && count.is_power_of_two())?;
    let lane = match lane {
        Ty::BOOL => container(Type::MAX_BITS / count),
        // A vector of addresses is made only to be taken apart.
        Ty::Ptr => return None,
        _ => lane.native()?,
    };
    Some(register_of(lane, count))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CompoundId(u32);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Shape<'a> {
    Array(Ty, u64),
    Vector(Ty, u64),
    Struct { fields: Vec<Ty>, packed: bool, name: Option<Name<'a>> },
}

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// With the padding at the end.
    pub size: u64,
    pub align: u32,
    /// How many of our values hold a value.
    pub parts: u64,
    depth: u32,
}

/// A member of a compound type.
#[derive(Clone, Copy)]
pub struct Member {
    pub ty: Ty,
    pub offset: u64,
    /// The index of its first part.
    pub part: u64,
}

struct Compound<'a> {
    shape: Shape<'a>,
    layout: Layout,
    fields: Vec<Member>,
}

/// How far the definition of a named type has been read.
#[derive(Clone, Copy)]
pub enum Named {
    At(usize),
    BeingRead,
    Read(Ty),
}

/// The compound types. Each function adds its own to a table on top of the unit's, so that
/// functions share nothing that changes.
#[derive(Default)]
pub struct Types<'a> {
    parent: Option<&'a Types<'a>>,
    first_id: u32,
    compounds: Vec<Compound<'a>>,
    by_shape: FxHashMap<Shape<'a>, CompoundId>,
    named: FxHashMap<Name<'a>, Named>,
    /// The alignment of integers above 64 bits, which went from 8 to 16 in LLVM 18.
    wide_align: u32,
}

impl<'a> Types<'a> {
    pub fn new(named: FxHashMap<Name<'a>, Named>, wide_align: u32) -> Types<'a> {
        Types { named, wide_align, ..Types::default() }
    }

    pub fn on_top_of(parent: &'a Types<'a>) -> Types<'a> {
        let first_id = parent.compounds.len() as u32;
        Types { parent: Some(parent), first_id, wide_align: parent.wide_align, ..Types::default() }
    }

    pub fn named(&self, name: Name<'a>) -> Option<Named> {
        self.parent.unwrap_or(self).named.get(&name).copied()
    }

    pub fn set_named(&mut self, name: Name<'a>, state: Named) {
        self.named.insert(name, state);
    }

    #[inline]
    fn compound(&self, CompoundId(id): CompoundId) -> &Compound<'a> {
        match self.parent {
            Some(parent) if id < self.first_id => &parent.compounds[id as usize],
            _ => &self.compounds[(id - self.first_id) as usize],
        }
    }

    pub fn shape(&self, id: CompoundId) -> &Shape<'a> {
        &self.compound(id).shape
    }

    /// The type of this shape, or the limit that it passes.
    pub fn intern(&mut self, shape: Shape<'a>) -> Result<Ty, String> {
        let wrap = if matches!(shape, Shape::Vector(..)) { Ty::Vector } else { Ty::Aggregate };
        let shared = self.parent.and_then(|parent| parent.by_shape.get(&shape));
        if let Some(&id) = shared.or_else(|| self.by_shape.get(&shape)) {
            return Ok(wrap(id));
        }
        let (layout, fields) = self.lay_out(&shape).ok_or("this type is larger than memory")?;
        if layout.depth > MAX_NESTING {
            return Err(format!("types nest more than {MAX_NESTING} deep"));
        }
        let id = CompoundId(self.first_id + self.compounds.len() as u32);
        self.by_shape.insert(shape.clone(), id);
        self.compounds.push(Compound { shape, layout, fields });
        Ok(wrap(id))
    }

    fn lay_out(&self, shape: &Shape) -> Option<(Layout, Vec<Member>)> {
        let mut members = Vec::new();
        let mut layout = match *shape {
            Shape::Array(element, count) => {
                let one = self.layout(element);
                let parts = one.parts.saturating_mul(count);
                Layout { size: one.size.checked_mul(count)?, parts, ..one }
            }
            Shape::Vector(lane, count) => {
                let size = (u64::from(lane.bits()) * count).div_ceil(8).next_power_of_two();
                Layout {
                    size,
                    align: size as u32,
                    parts: packing(lane, count).map_or(self.layout(lane).parts * count, |it| {
                        count / u64::from(it.lanes())
                    }),
                    depth: 0,
                }
            }
            Shape::Struct { ref fields, packed, .. } => {
                let mut whole = Layout { align: 1, ..Layout::default() };
                for &ty in fields {
                    let field = self.layout(ty);
                    let align = if packed { 1 } else { field.align };
                    let offset = whole.size.checked_next_multiple_of(align.into())?;
                    members.push(Member { ty, offset, part: whole.parts });
                    whole = Layout {
                        size: offset.checked_add(field.size)?,
                        align: whole.align.max(align),
                        parts: whole.parts.saturating_add(field.parts),
                        depth: whole.depth.max(field.depth),
                    };
                }
                Layout { size: whole.size.checked_next_multiple_of(whole.align.into())?, ..whole }
            }
        };
        layout.depth += 1;
        (layout.size <= MAX_SIZE).then_some((layout, members))
    }

    #[inline]
    pub fn layout(&self, ty: Ty) -> Layout {
        let align = match ty {
            Ty::Vector(id) | Ty::Aggregate(id) => return self.compound(id).layout,
            Ty::Int(65..) => self.wide_align,
            _ => ty.bits().div_ceil(8).next_power_of_two(),
        };
        let size = ty.bits().div_ceil(8).next_multiple_of(align).into();
        // More than any value may have, so that no value holds one.
        let parts =
            if let Ty::OtherFloat(_) = ty { u64::MAX >> 32 } else { ty.bits().div_ceil(64).into() };
        Layout { size, align, parts, depth: 0 }
    }

    /// How many members a type has.
    pub fn member_count(&self, ty: Ty) -> u64 {
        let (Ty::Vector(id) | Ty::Aggregate(id)) = ty else { return 0 };
        match self.shape(id) {
            Shape::Array(_, count) | Shape::Vector(_, count) => *count,
            Shape::Struct { fields, .. } => fields.len() as u64,
        }
    }

    #[inline]
    pub fn member(&self, ty: Ty, index: u64) -> Option<Member> {
        let (Ty::Vector(id) | Ty::Aggregate(id)) = ty else { return None };
        let compound = self.compound(id);
        match compound.shape {
            Shape::Array(ty, count) | Shape::Vector(ty, count) => (index < count).then(|| {
                let one = self.layout(ty);
                Member { ty, offset: index * one.size, part: index.saturating_mul(one.parts) }
            }),
            Shape::Struct { .. } => compound.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }

    /// The members that have parts. An array of nothing may have very many that do not.
    pub fn members(&self, ty: Ty) -> impl Iterator<Item = Member> {
        let count = if self.layout(ty).parts == 0 { 0 } else { self.member_count(ty) };
        let all = (0..count).filter_map(move |index| self.member(ty, index));
        all.filter(|member| self.layout(member.ty).parts > 0)
    }

    /// The type of a lane and their number, for a vector.
    #[inline]
    pub fn lanes(&self, ty: Ty) -> Option<(Ty, usize)> {
        let Ty::Vector(id) = ty else { return None };
        let Shape::Vector(lane, count) = *self.shape(id) else { return None };
        Some((lane, count as usize))
    }

    /// For a vector that our IR can hold, the type of each of its registers.
    #[inline]
    pub fn packing(&self, ty: Ty) -> Option<Type> {
        self.lanes(ty).and_then(|(lane, count)| packing(lane, count as u64))
    }

    /// The type of a lane. Any other type is its own lane.
    #[inline]
    pub fn lane(&self, ty: Ty) -> Ty {
        self.lanes(ty).map_or(ty, |(lane, _)| lane)
    }

    /// Calls `visit` with the type of each part of a value.
    pub fn for_each_part(&self, ty: Ty, visit: &mut impl FnMut(Type)) {
        match ty {
            Ty::Int(bits) => (0..bits.div_ceil(64)).for_each(|_| visit(container(bits))),
            Ty::F80 => [Type::I64, Type::I16].into_iter().for_each(visit),
            _ if let Some(register) = self.packing(ty) => {
                (0..self.layout(ty).parts).for_each(|_| visit(register))
            }
            Ty::Vector(_) | Ty::Aggregate(_) => {
                self.members(ty).for_each(|member| self.for_each_part(member.ty, visit));
            }
            _ => ty.native().into_iter().for_each(visit),
        }
    }

    /// The type as LLVM writes it, shortened if it is long.
    pub fn show(&self, ty: Ty) -> String {
        match ty {
            Ty::Void => "void".into(),
            Ty::Int(bits) => format!("i{bits}"),
            Ty::Float => "float".into(),
            Ty::Double => "double".into(),
            Ty::F80 => "x86_fp80".into(),
            Ty::Ptr => "ptr".into(),
            Ty::OtherFloat(16) => "half".into(),
            Ty::OtherFloat(_) => "fp128".into(),
            Ty::Opaque => "opaque".into(),
            Ty::Vector(id) | Ty::Aggregate(id) => match self.shape(id) {
                Shape::Array(element, count) => format!("[{count} x {}]", self.show(*element)),
                Shape::Vector(lane, count) => format!("<{count} x {}>", self.show(*lane)),
                Shape::Struct { name: Some(name), .. } => format!("%{name}"),
                Shape::Struct { fields, packed, .. } => {
                    let mut shown: Vec<_> =
                        fields.iter().take(4).map(|&ty| self.show(ty)).collect();
                    shown.extend((fields.len() > 4).then(|| "...".into()));
                    let (open, close) = if *packed { ("<{", "}>") } else { ("{", "}") };
                    format!("{open} {} {close}", shown.join(", "))
                }
            },
        }
    }
}
