//! The arithmetic types that are made on demand, and the conversions between all of them.

use tdcc_ir::Type;

use super::{Kind, Shape, Ty, Types};

/// The size of the IR's widest vectors.
pub const VECTOR_BYTES: u64 = 16;

impl Types {
    /// `_BitInt(width)`, for up to 128 bits. It is also the type that gcc computes a bit-field of
    /// more than 32 bits in. The IR holds its values extended to their size.
    pub fn bit_precise(&mut self, width: u8, signed: bool) -> Ty {
        let spelling = format!("{}_BitInt({width})", if signed { "" } else { "unsigned " });
        self.named.get(&spelling).copied().unwrap_or_else(|| {
            let size = u32::from(width).div_ceil(8).next_power_of_two();
            let ty =
                self.add(Kind::Int { signed }, Some(size.into()), size.min(8), 0, spelling.clone());
            self.data[ty.index()].width = width;
            self.named.insert(spelling, ty);
            ty
        })
    }

    /// The width of such a type.
    #[inline]
    pub fn precise_width(&self, ty: Ty) -> Option<u8> {
        Some(self.data(ty).width).filter(|&width| width != 0)
    }

    /// The width of any integer or pointer type.
    #[inline]
    pub fn width(&self, ty: Ty) -> u32 {
        self.precise_width(ty).map_or(8 * self.size(ty).clamp(1, 16) as u32, u32::from)
    }

    pub fn complex(&mut self, part: Ty) -> Ty {
        let part = self.unqualified(part);
        self.derive(Kind::Complex(part), part, Some(2 * self.size(part)), self.align(part))
    }

    /// The type of a complex type's parts. Any other type gives itself.
    pub fn real(&self, ty: Ty) -> Ty {
        if let Kind::Complex(part) = self.kind(ty) { part } else { ty }
    }

    pub fn is_complex(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Complex(_))
    }

    /// A vector, whose lanes are integers or floats of up to 8 bytes. One that fills a register is
    /// one IR value, and the others live in memory.
    pub fn vector(&mut self, lane: Ty, count: u32) -> Ty {
        let (lane, size) = (self.unqualified(lane), self.size(lane) * u64::from(count));
        let ty = self.derive(Kind::Vector(lane, count), lane, Some(size), size as u32);
        let whole = self.shape(lane).scalar().and_then(|lane| Type::vector(lane, count));
        self.data[ty.index()].shape =
            whole.filter(|_| size == VECTOR_BYTES).map_or(Shape::Memory, Shape::Scalar);
        ty
    }

    /// The type and the number of a vector's lanes.
    pub fn lanes(&self, ty: Ty) -> Option<(Ty, u32)> {
        if let Kind::Vector(lane, count) = self.kind(ty) { Some((lane, count)) } else { None }
    }

    /// Whether two vectors differ in no more than the signs and the names of their lanes.
    pub fn are_alike_vectors(&self, left: Ty, right: Ty) -> bool {
        let outline = |ty| self.lanes(ty).map(|(lane, count)| (self.shape(lane), count));
        outline(left).is_some() && outline(left) == outline(right)
    }

    pub fn is_vector(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Vector(..))
    }

    pub fn is_arithmetic(&self, ty: Ty) -> bool {
        matches!(self.kind(ty), Kind::Int { .. } | Kind::Float(_) | Kind::Complex(_))
    }

    /// The type after the integer promotions.
    #[inline]
    pub fn promoted(&self, ty: Ty) -> Ty {
        match self.underlying(ty) {
            Ty::VOID => Ty::VOID,
            ty => ty.max(Ty::INT),
        }
    }

    /// The type that an argument is passed as when no prototype gives one.
    pub fn promoted_argument(&self, ty: Ty) -> Ty {
        match self.promoted(ty) {
            Ty::FLOAT => Ty::DOUBLE,
            ty => ty,
        }
    }

    /// The type that the usual arithmetic conversions give two real operands.
    #[inline]
    pub fn common(&self, left: Ty, right: Ty) -> Ty {
        match (self.promoted(left), self.promoted(right)) {
            (Ty::LLONG, Ty::ULONG) | (Ty::ULONG, Ty::LLONG) => Ty::ULLONG,
            (left, right) if left.max(right) <= Ty::FLOAT128 => left.max(right),
            (left, right) => self.common_with_precise(left.min(right), left.max(right)),
        }
    }

    #[cold]
    fn common_with_precise(&self, other: Ty, precise: Ty) -> Ty {
        let is_standard = self.precise_width(other).is_none();
        match self.width(other).cmp(&self.width(precise)) {
            _ if self.is_float(other) => other,
            std::cmp::Ordering::Greater => other,
            std::cmp::Ordering::Less => precise,
            _ if self.is_signed(precise) || !self.is_signed(other) => other,
            _ if is_standard => other.to_unsigned(),
            _ => precise,
        }
    }
}
