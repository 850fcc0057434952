//! The bytes of a custom instruction: a template with fields for the operands.
//!
//! A use is an optional prefix, a REX prefix where one is needed, and the body. Only an address
//! changes the body's length: its SIB byte and displacement go in after its ModRM byte.

use crate::address::{Address, MOD_AND_RM, REX_B, REX_X};

/// Two outputs, four registers, two immediates and an address.
pub const MAX_OPERANDS: usize = 9;

const MAX_BODY: usize = 40;

/// The longest use: two prefixes, the body, a SIB byte and a displacement.
pub const MAX_LENGTH: usize = 2 + MAX_BODY + 5;

const REX: u8 = 0x40;
const REX_W: u8 = 8;

/// The outputs of one use, then its inputs.
pub type Operands = [Operand; MAX_OPERANDS];

/// What one use has in a [`Field`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Operand {
    #[default]
    None,
    Register(u8),
    Immediate(u32),
    Address(Address),
}

/// Where an operand stands. Each `byte` is an index into the body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Field {
    #[default]
    None,
    /// The number's bits in `mask`, from bit `shift` on. Its bit 3 may be the bit `rex` of that prefix.
    Register { byte: u8, shift: u8, mask: u8, rex: u8, vector: bool },
    /// `size` bytes, the lowest first.
    Immediate { byte: u8, size: u8 },
    /// A ModRM byte. A relative address counts from `trailing` bytes after its displacement.
    Address { byte: u8, trailing: u8 },
}

impl Field {
    const SIZE: usize = 6;

    /// The `reg` field of a ModRM byte.
    pub const fn modrm_reg(byte: u8) -> Field {
        Field::Register { byte, shift: 3, mask: 7, rex: 4, vector: false }
    }

    /// The `r/m` field of a ModRM byte, or the base of a SIB byte.
    pub const fn modrm_rm(byte: u8) -> Field {
        Field::Register { byte, shift: 0, mask: 7, rex: REX_B, vector: false }
    }

    /// The index of a SIB byte.
    pub const fn sib_index(byte: u8) -> Field {
        Field::Register { byte, shift: 3, mask: 7, rex: REX_X, vector: false }
    }

    /// A register in half a byte.
    pub const fn nibble(byte: u8, shift: u8) -> Field {
        Field::Register { byte, shift, mask: 15, rex: 0, vector: false }
    }

    /// A register that has no bits, since it is always this one.
    pub const fn implicit(number: u8) -> Field {
        Field::Register { byte: 0, shift: number, mask: 0, rex: 0, vector: false }
    }

    /// The number of an [implicit](Self::implicit) register.
    pub const fn implicit_register(self) -> Option<u8> {
        if let Field::Register { shift, mask: 0, .. } = self { Some(shift) } else { None }
    }

    /// What a register's number or an immediate puts in the body's byte `index`.
    fn bits_at(self, index: usize, number: u32) -> u8 {
        match self {
            Field::Register { byte, shift, mask, .. } if usize::from(byte) == index => {
                (number as u8 & mask).wrapping_shl(shift.into())
            }
            Field::Immediate { byte, size } => match index.checked_sub(byte.into()) {
                Some(at) if at < size.into() => number.wrapping_shr(8 * at as u32) as u8,
                _ => 0,
            },
            _ => 0,
        }
    }

    /// The bits of the REX prefix that it may set.
    fn rex_bits(self) -> u8 {
        match self {
            Field::Register { rex, .. } => rex,
            Field::Address { .. } => REX_X | REX_B,
            _ => 0,
        }
    }

    fn to_bytes(self) -> [u8; Self::SIZE] {
        match self {
            Field::None => [0; Self::SIZE],
            Field::Register { byte, shift, mask, rex, vector } => {
                [1, byte, shift, mask, rex, vector.into()]
            }
            Field::Immediate { byte, size } => [2, byte, size, 0, 0, 0],
            Field::Address { byte, trailing } => [3, byte, trailing, 0, 0, 0],
        }
    }

    fn from_bytes(bytes: &[u8]) -> Field {
        match *bytes {
            [1, byte, shift, mask, rex, vector] => {
                Field::Register { byte, shift, mask, rex, vector: vector != 0 }
            }
            [2, byte, size, ..] => Field::Immediate { byte, size },
            [3, byte, trailing, ..] => Field::Address { byte, trailing },
            _ => Field::None,
        }
    }

    /// From the stored form that has only general registers and an immediate of one byte.
    fn from_short_bytes(bytes: &[u8]) -> Field {
        match *bytes {
            [byte, _, u8::MAX, _] => Field::Immediate { byte, size: 1 },
            [byte, shift, mask @ 1..=15, rex] => {
                Field::Register { byte, shift, mask, rex, vector: false }
            }
            _ => Field::None,
        }
    }
}

/// The template of all uses of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// A mandatory prefix, or zero.
    pub prefix: u8,
    /// Whether REX.W is set.
    pub wide: bool,
    /// How many of the operands are outputs.
    pub outputs: u8,
    length: u8,
    body: [u8; MAX_BODY],
    /// The place of each of the [`Operands`]. A tied input has its output's.
    pub fields: [Field; MAX_OPERANDS],
}

impl Encoding {
    /// The size of [`to_bytes`](Self::to_bytes).
    pub const SIZE: usize = 4 + MAX_BODY + MAX_OPERANDS * Field::SIZE;

    /// The size of the stored form that [`from_short_bytes`](Self::from_short_bytes) reads.
    pub const SHORT_SIZE: usize = 36;

    /// An encoding with one output and no fields yet. `body` has zeros where fields go.
    pub fn new(prefix: u8, wide: bool, body: &[u8]) -> Encoding {
        let length = body.len() as u8;
        let body = core::array::from_fn(|index| body.get(index).copied().unwrap_or(0));
        Encoding { prefix, wide, outputs: 1, length, body, fields: Default::default() }
    }

    /// The bytes after the prefixes, with zeros in the fields.
    pub fn body(&self) -> &[u8] {
        self.body.get(..self.length.into()).unwrap_or_default()
    }

    /// The index in the body of the ModRM byte that starts an address.
    pub fn address_byte(&self) -> Option<usize> {
        self.fields.iter().find_map(|field| match *field {
            Field::Address { byte, .. } => Some(byte.into()),
            _ => None,
        })
    }

    /// The bits of the body's byte `index` that hold operands.
    pub fn operand_bits(&self, index: usize) -> u8 {
        let address = if self.address_byte() == Some(index) { MOD_AND_RM } else { 0 };
        self.fields.iter().fold(address, |bits, field| bits | field.bits_at(index, u32::MAX))
    }

    /// The bytes of one use.
    pub fn encode(&self, operands: &[Operand]) -> impl Iterator<Item = u8> + use<> {
        let (mut body, mut rex, mut address) = (self.body, u8::from(self.wide) * REX_W, None);
        for (field, &operand) in self.fields.iter().zip(operands) {
            let (number, extension) = match operand {
                Operand::None => continue,
                Operand::Register(number) => (number.into(), (number >> 3) * field.rex_bits()),
                Operand::Immediate(number) => (number, 0),
                Operand::Address(it) => (0, address.insert(it).rex()),
            };
            rex |= extension;
            body.iter_mut().enumerate().for_each(|(at, byte)| *byte |= field.bits_at(at, number));
        }
        let address_byte = self.address_byte();
        let body = body.into_iter().take(self.length.into()).enumerate();
        let body = body.flat_map(move |(index, byte)| {
            let here = address.filter(|_| address_byte == Some(index));
            let plain = here.is_none().then_some(byte);
            plain.into_iter().chain(here.into_iter().flat_map(move |it| it.encode(byte)))
        });
        let prefixes = [(self.prefix != 0).then_some(self.prefix), (rex != 0).then_some(REX | rex)];
        prefixes.into_iter().flatten().chain(body)
    }

    /// The operands and the length of the use that starts `code`, if one does. A relative address
    /// comes back as counting from the end of the whole use.
    pub fn decode(&self, code: &[u8]) -> Option<(Operands, usize)> {
        let mut rest = if self.prefix == 0 { code } else { code.strip_prefix(&[self.prefix])? };
        let mut rex = 0;
        if let [first @ 0x41..=0x4f, after @ ..] = rest {
            (rex, rest) = (first - REX, after);
        }
        let (mut body, mut address) = ([0; MAX_BODY], Address::default());
        for (index, (&expected, found)) in self.body().iter().zip(&mut body).enumerate() {
            *found = *rest.first()?;
            if *found != expected && *found & !self.operand_bits(index) != expected {
                return None;
            }
            let mut length = 1;
            if self.address_byte() == Some(index) {
                (address, length) = Address::decode(rest, rex)?;
            }
            rest = rest.get(length..)?;
        }
        let free = self.fields.iter().fold(0, |bits, field| bits | field.rex_bits());
        if self.body().is_empty() || rex & !free != u8::from(self.wide) * REX_W {
            return None;
        }
        let at = |index: u8| body.get(usize::from(index)).copied().unwrap_or(0);
        let operands = self.fields.map(|field| match field {
            Field::None => Operand::None,
            Field::Register { byte, shift, mask, rex: bit, .. } => {
                let low =
                    field.implicit_register().unwrap_or(at(byte).wrapping_shr(shift.into()) & mask);
                Operand::Register((low | u8::from(rex & bit != 0) << 3) % 16)
            }
            Field::Immediate { byte, size } => {
                let bytes = (0..size.min(4)).rev().map(|index| at(byte.wrapping_add(index)));
                Operand::Immediate(bytes.fold(0, |number, byte| number << 8 | u32::from(byte)))
            }
            Field::Address { byte, trailing } => {
                let mut address = address;
                if address.base == crate::Base::InstructionPointer {
                    let beyond = i32::from(self.length) - i32::from(byte) - 1 - i32::from(trailing);
                    address.displacement = address.displacement.wrapping_sub(beyond);
                }
                Operand::Address(address)
            }
        });
        Some((operands, code.len() - rest.len()))
    }

    /// The stored form.
    pub fn to_bytes(&self) -> impl Iterator<Item = u8> {
        let head = [self.prefix, self.wide.into(), self.outputs, self.length];
        head.into_iter().chain(self.body).chain(self.fields.into_iter().flat_map(Field::to_bytes))
    }

    /// Reads the stored form.
    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Encoding {
        let [prefix, wide, outputs, length, rest @ ..] = bytes;
        let (body, fields) = rest.split_at(MAX_BODY);
        let body = body.get(..usize::from(*length)).unwrap_or_default();
        let mut encoding =
            Encoding { outputs: *outputs, ..Encoding::new(*prefix, *wide != 0, body) };
        let stored = fields.chunks_exact(Field::SIZE).map(Field::from_bytes);
        encoding.fields.iter_mut().zip(stored).for_each(|(field, stored)| *field = stored);
        encoding
    }

    /// Reads the stored form that has one output, five fields and a body of up to 13 bytes.
    pub fn from_short_bytes(bytes: &[u8; Self::SHORT_SIZE]) -> Encoding {
        let [prefix, wide, length, rest @ ..] = bytes;
        let (body, fields) = rest.split_at(13);
        let body = body.get(..usize::from(*length)).unwrap_or_default();
        let mut encoding = Encoding::new(*prefix, *wide != 0, body);
        let stored = fields.chunks_exact(4).map(Field::from_short_bytes);
        encoding.fields.iter_mut().zip(stored).for_each(|(field, stored)| *field = stored);
        encoding
    }
}
