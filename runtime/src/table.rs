//! The table that an object keeps of its custom instructions and their sites.
//!
//! It is a run of records, so the linker joins tables by putting them end to end. A record is a
//! multiple of 8 bytes long, and starts with its version (`u16`), kind (`u16`) and size (`u32`).
//! An address is an `i32` that counts from the field itself, with zero for none.

use crate::Encoding;

/// The version of the layout here.
pub const VERSION: u16 = 1;

/// Records start at multiples of this. Zeros may pad between them.
pub const ALIGN: usize = 8;

/// The size of the jump that patching writes.
pub const PATCH_SIZE: usize = 5;

/// The record of an instruction. The constants are its kind and its fields' offsets.
#[derive(Clone, Copy)]
pub struct Instruction<'a>(Record<'a>);

impl<'a> Instruction<'a> {
    /// The kind in the header.
    pub const KIND: u16 = 1;
    /// The address of the [anchor](crate::ANCHOR).
    pub const RUNTIME: usize = 8;
    /// The address of a C function from the inputs to the result, zero-extended.
    pub const FUNCTION: usize = 12;
    /// The [`Encoding`].
    pub const ENCODING: usize = 16;
    /// Text that tools read and the runtime does not.
    pub const TEXT: usize = Self::ENCODING + Encoding::SIZE;

    /// Where the function that computes it is.
    pub fn function(self) -> Option<usize> {
        self.0.address(Self::FUNCTION)
    }

    /// Its encoding.
    pub fn encoding(self) -> Encoding {
        Encoding::from_bytes(&self.0.field(Self::ENCODING))
    }

    /// Its description.
    pub fn text(self) -> &'a [u8] {
        self.0.text(Self::TEXT)
    }
}

/// The record of one use of an instruction. The constants are its kind and its fields' offsets.
#[derive(Clone, Copy)]
pub struct Site<'a>(Record<'a>);

impl<'a> Site<'a> {
    /// The kind in the header.
    pub const KIND: u16 = 2;
    /// The address of the instruction's bytes.
    pub const CODE: usize = 8;
    /// The address of native code that does the same and jumps back.
    pub const STUB: usize = 12;
    /// How often it ran, as a `u64`, in a profile's copy of the table.
    pub const COUNT: usize = 16;
    /// The instruction's length, then its bytes, in 16 bytes.
    pub const EXPECTED: usize = 24;
    /// Likewise, native code of the same length that can take their place, if there is any.
    pub const REPLACEMENT: usize = 40;
    /// Text that tools read and the runtime does not.
    pub const TEXT: usize = 56;

    /// Where the instruction is.
    pub fn code(self) -> Option<usize> {
        self.0.address(Self::CODE)
    }

    /// Where its stub is.
    pub fn stub(self) -> Option<usize> {
        self.0.address(Self::STUB)
    }

    /// The offset of its count in the table.
    pub fn count_offset(self) -> usize {
        self.0.offset + Self::COUNT
    }

    /// How often it ran.
    pub fn count(self) -> u64 {
        u64::from_le_bytes(self.0.field(Self::COUNT))
    }

    /// The instruction's bytes, as the compiler wrote them.
    pub fn expected(self) -> &'a [u8] {
        self.0.counted(Self::EXPECTED)
    }

    /// Native code that fits in their place, or nothing.
    pub fn replacement(self) -> &'a [u8] {
        self.0.counted(Self::REPLACEMENT)
    }

    /// Its description.
    pub fn text(self) -> &'a [u8] {
        self.0.text(Self::TEXT)
    }
}

/// The kind of a record that holds, after its header, only the text of a real instruction's alias.
pub const ALIAS_KIND: u16 = 3;

/// A record of any version and kind.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    offset: usize,
    bytes: &'a [u8],
}

impl<'a> Record<'a> {
    /// The size of the header.
    pub const HEADER: usize = 8;

    /// The header of a record of this version.
    pub fn header(kind: u16, size: usize) -> u64 {
        u64::from(VERSION) | u64::from(kind) << 16 | (size as u64) << 32
    }

    /// The version of its layout.
    pub fn version(self) -> u16 {
        u16::from_le_bytes(self.field(0))
    }

    fn is(self, kind: u16) -> bool {
        self.version() == VERSION && u16::from_le_bytes(self.field(2)) == kind
    }

    /// Itself, if it describes an instruction.
    pub fn instruction(self) -> Option<Instruction<'a>> {
        self.is(Instruction::KIND).then_some(Instruction(self))
    }

    /// Itself, if it describes a site.
    pub fn site(self) -> Option<Site<'a>> {
        self.is(Site::KIND).then_some(Site(self))
    }

    /// Its text, if it describes an alias.
    pub fn alias(self) -> Option<&'a [u8]> {
        self.is(ALIAS_KIND).then(|| self.text(Self::HEADER))
    }

    fn field<const N: usize>(self, at: usize) -> [u8; N] {
        self.bytes.get(at..).and_then(<[u8]>::first_chunk).copied().unwrap_or([0; N])
    }

    fn counted(self, at: usize) -> &'a [u8] {
        let [length] = self.field(at);
        self.bytes.get(at + 1..at + 1 + usize::from(length)).unwrap_or(&[])
    }

    /// Meaningful only where the table lies in the loaded program.
    fn address(self, at: usize) -> Option<usize> {
        let distance = i32::from_le_bytes(self.field(at)) as isize;
        (distance != 0).then(|| (self.bytes.as_ptr().addr() + at).wrapping_add_signed(distance))
    }

    fn text(self, at: usize) -> &'a [u8] {
        self.bytes.get(at..).and_then(|rest| rest.split(|&byte| byte == 0).next()).unwrap_or(&[])
    }
}

/// The records of a table, up to the first that does not fit in it.
pub fn records(table: &[u8]) -> impl Iterator<Item = Record<'_>> + Clone {
    let mut offset = 0;
    core::iter::from_fn(move || {
        loop {
            let rest = table.get(offset..)?;
            let size = (u64::from_le_bytes(*rest.first_chunk()?) >> 32) as usize;
            let record = Record { offset, bytes: rest.get(..size)? };
            offset += size.max(ALIGN);
            if size != 0 {
                return Some(record);
            }
        }
    })
}
