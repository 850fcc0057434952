//! The attributes that replace a type: `mode` and `vector_size`.

use super::{Parser, attributes::Attributes};
use crate::c::{
    error::{Fault, Result, fail},
    lex::Pos,
    types::{Kind, Ty},
};

/// Operations on vectors are unrolled, so larger ones can only be declared.
const MAX_VECTOR_BYTES: u32 = 1 << 16;

/// A machine mode, which replaces the size of a type.
#[derive(Clone, Copy)]
pub enum Mode {
    Int(u64),
    Type(Ty),
}

impl Parser<'_> {
    /// Reads the operand of `mode`.
    pub(super) fn mode(&mut self) -> Result<Mode> {
        let at = self.token.start;
        let word = &self.attribute_word()?[..];
        let part = match word {
            b"QI" | b"byte" => return Ok(Mode::Int(1)),
            b"HI" => return Ok(Mode::Int(2)),
            b"SI" => return Ok(Mode::Int(4)),
            b"DI" | b"word" | b"pointer" | b"unwind_word" => return Ok(Mode::Int(8)),
            b"TI" => return Ok(Mode::Int(16)),
            b"SF" => return Ok(Mode::Type(Ty::FLOAT)),
            b"DF" => return Ok(Mode::Type(Ty::DOUBLE)),
            b"XF" => return Ok(Mode::Type(Ty::LONG_DOUBLE)),
            b"TF" => return Ok(Mode::Type(Ty::FLOAT128)),
            b"SC" => Ty::FLOAT,
            b"DC" => Ty::DOUBLE,
            b"XC" => Ty::LONG_DOUBLE,
            b"TC" => Ty::FLOAT128,
            _ => {
                return Err(Fault::unsupported(at, &format!("the mode `{}`", word.escape_ascii())));
            }
        };
        Ok(Mode::Type(self.sema.types.complex(part)))
    }

    /// Applies both attributes.
    #[inline]
    pub(super) fn resized(&mut self, ty: Ty, attributes: &Attributes, at: Pos) -> Result<Ty> {
        let ty = self.with_mode(ty, attributes.mode, at)?;
        attributes.vector_size.map_or(Ok(ty), |size| self.vector_of(ty, size, at))
    }

    #[inline]
    pub(super) fn with_mode(&self, ty: Ty, mode: Option<Mode>, at: Pos) -> Result<Ty> {
        let Some(mode) = mode else { return Ok(ty) };
        let resized = match (mode, self.sema.types.kind(ty)) {
            (Mode::Int(bytes), Kind::Int { signed }) => Ty::int(bytes, signed).unwrap_or(ty),
            (Mode::Type(other), Kind::Float(_) | Kind::Complex(_)) => other,
            (Mode::Int(8), Kind::Pointer(_)) => ty,
            _ => return fail(at, "this `mode` does not suit the type"),
        };
        Ok(resized.with(ty.qualifiers()))
    }

    fn vector_of(&mut self, lane: Ty, size: u32, at: Pos) -> Result<Ty> {
        let types = &mut self.sema.types;
        let is_number =
            matches!(types.kind(lane), Kind::Int { .. } | Kind::Float(_) | Kind::Unsupported);
        if !is_number || lane.bare() == Ty::BOOL || !(1..=size.into()).contains(&types.size(lane)) {
            return fail(at, "a vector holds one or more integers or floats");
        }
        let is_simple = types.size(lane) <= 8
            && types.shape(lane).scalar().is_some()
            && types.unqualified(lane) != Ty::FLOAT16
            && types.precise_width(lane).is_none();
        let vector = if is_simple && size <= MAX_VECTOR_BYTES {
            types.vector(lane, size / types.size(lane) as u32)
        } else {
            let spelling = format!("{} __attribute__((vector_size({size})))", types.spell(lane));
            types.unsupported(spelling, size.into(), size)
        };
        Ok(vector.with(lane.qualifiers()))
    }
}
