//! An x86 memory operand, and its ModRM, SIB and displacement bytes.

/// `base + index * scale + displacement`, with registers by their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Address {
    pub base: Base,
    pub index: Option<u8>,
    /// 1, 2, 4 or 8. It counts only with an index.
    pub scale: u8,
    pub displacement: i32,
}

/// What an [`Address`] counts from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Base {
    #[default]
    None,
    Register(u8),
    InstructionPointer,
}

/// The bits of a REX prefix that extend the index and the base.
pub(crate) const REX_X: u8 = 2;
pub(crate) const REX_B: u8 = 1;

/// The bits of a ModRM byte that an address fills.
pub(crate) const MOD_AND_RM: u8 = 0xc7;

/// As r/m it announces a SIB byte, and as an index it is none.
const ESCAPE: u8 = 4;
/// With mod 0, this base stands for a displacement of 32 bits alone.
const NO_BASE: u8 = 5;

impl Address {
    pub(crate) fn rex(self) -> u8 {
        let high_base = matches!(self.base, Base::Register(8..));
        u8::from(high_base) * REX_B + u8::from(self.index >= Some(8)) * REX_X
    }

    /// The shortest bytes, from ModRM on. `modrm` has that byte's other bits.
    pub(crate) fn encode(self, modrm: u8) -> impl Iterator<Item = u8> {
        let (mode, base, size) = match self.base {
            Base::None | Base::InstructionPointer => (0, NO_BASE, 4),
            Base::Register(base) if self.displacement == 0 && base & 7 != NO_BASE => (0, base, 0),
            Base::Register(base) if i8::try_from(self.displacement).is_ok() => (1, base, 1),
            Base::Register(base) => (2, base, 4),
        };
        let scaled = |index: u8| (self.scale.trailing_zeros() as u8) << 6 | (index & 7) << 3;
        let has_sib = self.index.is_some() || base & 7 == ESCAPE || self.base == Base::None;
        let sib = has_sib.then(|| self.index.map_or(ESCAPE << 3, scaled) | base & 7);
        let modrm = modrm | mode << 6 | if has_sib { ESCAPE } else { base & 7 };
        [modrm].into_iter().chain(sib).chain(self.displacement.to_le_bytes().into_iter().take(size))
    }

    /// The address whose ModRM byte starts `code`, and how many bytes it takes.
    pub(crate) fn decode(code: &[u8], rex: u8) -> Option<(Address, usize)> {
        let modrm = *code.first()?;
        let sib = if modrm & 7 == ESCAPE { Some(*code.get(1)?) } else { None };
        let extended = |bits: u8, flag: u8| bits & 7 | u8::from(rex & flag != 0) << 3;
        let base = extended(sib.unwrap_or(modrm), REX_B);
        let (base, size) = match modrm >> 6 {
            0 if base & 7 == NO_BASE && sib.is_some() => (Base::None, 4),
            0 if base & 7 == NO_BASE => (Base::InstructionPointer, 4),
            0 => (Base::Register(base), 0),
            1 => (Base::Register(base), 1),
            2 => (Base::Register(base), 4),
            _ => return None,
        };
        let start = 1 + usize::from(sib.is_some());
        let displacement = match *code.get(start..start + size)? {
            [byte] => (byte as i8).into(),
            [a, b, c, d] => i32::from_le_bytes([a, b, c, d]),
            _ => 0,
        };
        let index = sib.map(|sib| extended(sib >> 3, REX_X)).filter(|&index| index != ESCAPE);
        let scale = index.and(sib).map_or(1, |sib| 1 << (sib >> 6));
        Some((Address { base, index, scale, displacement }, start + size))
    }
}
