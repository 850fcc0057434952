//! The bytes of a custom instruction: a template with fields for the operands.

/// The result's register number, then each input's register number or immediate.
pub type Operands = [u8; 5];

const REX: u8 = 0x40;
const REX_W: u8 = 8;

/// Where an operand's bits stand. The default holds nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    /// An index into the body.
    pub byte: u8,
    /// The position of the lowest bit.
    pub shift: u8,
    /// The bits of the operand that the byte holds.
    pub mask: u8,
    /// The bit of the REX prefix that holds the operand's bit 3, or zero.
    pub rex: u8,
}

impl Field {
    /// The `reg` field of a ModRM byte.
    pub const fn modrm_reg(byte: u8) -> Field {
        Field { byte, shift: 3, mask: 7, rex: 4 }
    }

    /// The `r/m` field of a ModRM byte, or the base of a SIB byte.
    pub const fn modrm_rm(byte: u8) -> Field {
        Field { byte, shift: 0, mask: 7, rex: 1 }
    }

    /// The index of a SIB byte.
    pub const fn sib_index(byte: u8) -> Field {
        Field { byte, shift: 3, mask: 7, rex: 2 }
    }

    /// A register in half a byte.
    pub const fn nibble(byte: u8, shift: u8) -> Field {
        Field { byte, shift, mask: 15, rex: 0 }
    }

    /// An 8-bit immediate.
    pub const fn immediate(byte: u8) -> Field {
        Field { byte, shift: 0, mask: 255, rex: 0 }
    }

    fn place(self, operand: u8) -> u8 {
        (operand & self.mask).wrapping_shl(self.shift.into())
    }
}

/// An optional prefix, a REX prefix where one is needed, then the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding {
    /// A mandatory prefix, or zero.
    pub prefix: u8,
    /// Whether REX.W is set.
    pub wide: bool,
    length: u8,
    body: [u8; 13],
    /// The place of each of the [`Operands`]. A tied input has the result's.
    pub fields: [Field; 5],
}

impl Encoding {
    /// The size of [`to_bytes`](Self::to_bytes).
    pub const SIZE: usize = 36;

    /// An encoding with no fields yet. `body` has at most 13 bytes, with zeros where fields go.
    pub fn new(prefix: u8, wide: bool, body: &[u8]) -> Encoding {
        let length = body.len() as u8;
        let body = core::array::from_fn(|index| body.get(index).copied().unwrap_or(0));
        Encoding { prefix, wide, length, body, fields: Default::default() }
    }

    /// The bytes after the prefixes, with zeros in the fields.
    pub fn body(&self) -> &[u8] {
        self.body.get(..self.length.into()).unwrap_or_default()
    }

    /// The bits of the body's byte `index` that hold operands.
    pub fn operand_bits(&self, index: usize) -> u8 {
        self.placed(index, [u8::MAX; 5])
    }

    fn placed(&self, index: usize, operands: Operands) -> u8 {
        let here = self.fields.iter().zip(operands).filter(|(it, _)| usize::from(it.byte) == index);
        here.fold(0, |bits, (field, operand)| bits | field.place(operand))
    }

    /// The bytes of one use.
    pub fn encode(&self, operands: Operands) -> impl Iterator<Item = u8> {
        let high = self.fields.iter().zip(operands).filter(|(_, operand)| operand & 8 != 0);
        let rex = high.fold(u8::from(self.wide) * REX_W, |rex, (field, _)| rex | field.rex);
        let body = self.body().iter().enumerate();
        ((self.prefix != 0).then_some(self.prefix).into_iter())
            .chain((rex != 0).then_some(REX | rex))
            .chain(body.map(move |(index, byte)| byte | self.placed(index, operands)))
    }

    /// The operands and the length of the use that starts `code`, if one does.
    pub fn decode(&self, code: &[u8]) -> Option<(Operands, usize)> {
        let mut start = usize::from(self.prefix != 0);
        let rex = code.get(start).copied().filter(|byte| byte & 0xf0 == REX);
        start += usize::from(rex.is_some());
        let body = code.get(start..start + self.body().len()).filter(|body| !body.is_empty())?;
        let operands = self.fields.map(|field| {
            let byte = body.get(usize::from(field.byte)).unwrap_or(&0);
            let high = u8::from(rex.unwrap_or(0) & field.rex != 0) << 3;
            byte.wrapping_shr(field.shift.into()) & field.mask | high
        });
        let length = start + body.len();
        self.encode(operands).eq(code.iter().copied().take(length)).then_some((operands, length))
    }

    /// The stored form.
    pub fn to_bytes(&self) -> impl Iterator<Item = u8> {
        let fields = self.fields.into_iter().flat_map(|it| [it.byte, it.shift, it.mask, it.rex]);
        [self.prefix, self.wide.into(), self.length].into_iter().chain(self.body).chain(fields)
    }

    /// Reads the stored form.
    pub fn from_bytes(bytes: &[u8; Self::SIZE]) -> Encoding {
        let field = |at: usize| Field {
            byte: bytes[at],
            shift: bytes[at + 1],
            mask: bytes[at + 2],
            rex: bytes[at + 3],
        };
        Encoding {
            prefix: bytes[0],
            wide: bytes[1] != 0,
            length: bytes[2],
            body: core::array::from_fn(|index| bytes[3 + index]),
            fields: [field(16), field(20), field(24), field(28), field(32)],
        }
    }
}
