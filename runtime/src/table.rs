//! The table that an object keeps of its custom instructions and their sites.
//!
//! It is a run of records, so the linker joins tables by putting them end to end. A record is a
//! multiple of 8 bytes long, and starts with its version (`u16`), kind (`u16`) and size (`u32`).
//! An address is an `i32` that counts from the field itself, with zero for none.
//!
//! A layout never changes. A new one gets a new kind, and the types here read all kinds of a thing.
//! The "short" kinds are those that tdcc 0.1.0 wrote.

use crate::Encoding;

/// The version of the header.
pub const VERSION: u16 = 1;

/// Records start at multiples of this. Zeros may pad between them.
pub const ALIGN: usize = 8;

/// The size of the jump that patching writes.
pub const JUMP_SIZE: usize = 5;

/// The bytes that make an instruction with this first byte into one that changes only the flags.
///
/// A debugger's breakpoint hides that byte and puts it back later, so a patch must go on from it.
pub fn harmless_ending(first: u8) -> Option<&'static [u8]> {
    match first {
        // The jump itself ignores these prefixes.
        0x40..=0x4f | 0xf2 | 0xf3 => Some(&[]),
        0x66 => Some(&[0x90]),
        0x0f => Some(&[0x1f, 0xc0]),
        // lock orl $0, (%rsp)
        0xf0 => Some(&[0x83, 0x0c, 0x24, 0]),
        _ => None,
    }
}

/// How many bytes a site that starts with this byte needs, to be patched even under a breakpoint.
pub fn room_to_patch(first: u8) -> usize {
    JUMP_SIZE + harmless_ending(first).map_or(0, |ending| 1 + ending.len())
}

/// The record of an instruction. The constants are its kind and its fields' offsets.
#[derive(Clone, Copy)]
pub struct Instruction<'a>(Record<'a>);

impl<'a> Instruction<'a> {
    /// The kind in the header.
    pub const KIND: u16 = 4;
    /// The address of the [anchor](crate::ANCHOR).
    pub const RUNTIME: usize = 8;
    /// The address of a C function that takes an [`Exchange`](crate::Exchange).
    pub const FUNCTION: usize = 12;
    /// One byte: whether the program has uses that no record lists.
    pub const UNLISTED: usize = 24;
    /// The [`Encoding`].
    pub const ENCODING: usize = 25;
    /// Text that tools read and the runtime does not.
    pub const TEXT: usize = Self::ENCODING + Encoding::SIZE;

    const SHORT_KIND: u16 = 1;
    const SHORT_ENCODING: usize = 16;
    const SHORT_TEXT: usize = Self::SHORT_ENCODING + Encoding::SHORT_SIZE;

    /// Whether its function takes four integers and returns the output, and it has no count.
    pub fn is_short(self) -> bool {
        self.0.is(Self::SHORT_KIND)
    }

    /// Where the function that computes it is.
    pub fn function(self) -> Option<usize> {
        self.0.address(Self::FUNCTION)
    }

    /// Whether the program has uses that no record lists.
    pub fn has_unlisted_uses(self) -> bool {
        !self.is_short() && self.0.field(Self::UNLISTED) != [0]
    }

    /// Its encoding.
    pub fn encoding(self) -> Encoding {
        match self.is_short() {
            true => Encoding::from_short_bytes(&self.0.field(Self::SHORT_ENCODING)),
            false => Encoding::from_bytes(&self.0.field(Self::ENCODING)),
        }
    }

    /// Its description.
    pub fn text(self) -> &'a [u8] {
        self.0.text(if self.is_short() { Self::SHORT_TEXT } else { Self::TEXT })
    }

    /// The record itself. Unless that is short, its count is of the uses that no record lists.
    pub fn record(self) -> Record<'a> {
        self.0
    }
}

/// The record of one use of an instruction. The constants are its kind and its fields' offsets.
#[derive(Clone, Copy)]
pub struct Site<'a>(Record<'a>);

impl<'a> Site<'a> {
    /// The kind in the header.
    pub const KIND: u16 = 5;
    /// The address of the instruction's bytes.
    pub const CODE: usize = 8;
    /// The address of native code that does the same and jumps back.
    pub const STUB: usize = 12;
    /// The address that the stub jumps back to.
    pub const RESUME: usize = 24;
    /// One byte: whether the site is patched at load, and not only for a debugger.
    pub const EAGER: usize = 28;
    /// One byte: the length of the instruction and its padding.
    pub const ROOM: usize = 29;
    /// The length and the bytes of the instruction, or of its start. Likewise, native code that can
    /// take the place of it and its padding. Then text that tools read and the runtime does not.
    pub const EXPECTED: usize = 30;

    const SHORT_KIND: u16 = 2;
    const SHORT_EXPECTED: usize = 24;
    const SHORT_REPLACEMENT: usize = 40;
    const SHORT_TEXT: usize = 56;

    fn is_short(self) -> bool {
        self.0.is(Self::SHORT_KIND)
    }

    /// Where the instruction is.
    pub fn code(self) -> Option<usize> {
        self.0.address(Self::CODE)
    }

    /// Where its stub is.
    pub fn stub(self) -> Option<usize> {
        self.0.address(Self::STUB)
    }

    /// Whether it is to be patched at load.
    pub fn is_eager(self) -> bool {
        self.stub().is_some() && (self.is_short() || self.0.field(Self::EAGER) != [0])
    }

    /// How many bytes a patch may take. None if someone has added or removed code among them.
    pub fn room(self) -> Option<usize> {
        if self.is_short() {
            return Some(self.expected().len().max(JUMP_SIZE));
        }
        let [room] = self.0.field(Self::ROOM).map(usize::from);
        (self.code()? + room == self.0.address(Self::RESUME)?).then_some(room)
    }

    /// The instruction's bytes, as the compiler wrote them.
    pub fn expected(self) -> &'a [u8] {
        self.0.counted(if self.is_short() { Self::SHORT_EXPECTED } else { Self::EXPECTED })
    }

    fn replacement_offset(self) -> usize {
        match self.is_short() {
            true => Self::SHORT_REPLACEMENT,
            false => Self::EXPECTED + 1 + self.expected().len(),
        }
    }

    /// Native code that fits in their place, or nothing.
    pub fn replacement(self) -> &'a [u8] {
        self.0.counted(self.replacement_offset())
    }

    /// Its description.
    pub fn text(self) -> &'a [u8] {
        self.0.text(match self.is_short() {
            true => Self::SHORT_TEXT,
            false => self.replacement_offset() + 1 + self.replacement().len(),
        })
    }

    /// The record itself, which has the count.
    pub fn record(self) -> Record<'a> {
        self.0
    }
}

/// The record of a function that has a second copy, with ordinary code for its custom instructions.
#[derive(Clone, Copy)]
pub struct NativeCopy<'a>(Record<'a>);

impl NativeCopy<'_> {
    /// The kind in the header.
    pub const KIND: u16 = 6;
    /// The address of the function.
    pub const ORIGINAL: usize = 8;
    /// The address of the copy.
    pub const COPY: usize = 12;
    /// The size of the record.
    pub const SIZE: usize = 16;

    /// Where the function and its copy are.
    pub fn addresses(self) -> Option<(usize, usize)> {
        self.0.address(Self::ORIGINAL).zip(self.0.address(Self::COPY))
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

    /// How often a site or an instruction ran, as a `u64`, in a profile's copy of the table.
    pub const COUNT: usize = 16;

    /// The header of a record of this version.
    pub fn header(kind: u16, size: usize) -> u64 {
        u64::from(VERSION) | u64::from(kind) << 16 | (size as u64) << 32
    }

    /// The record that starts at `offset`, if it fits in the table. Padding is an empty one.
    pub fn at(table: &'a [u8], offset: usize) -> Option<Record<'a>> {
        let rest = table.get(offset..)?;
        let size = (u64::from_le_bytes(*rest.first_chunk()?) >> 32) as usize;
        Some(Record { offset, bytes: rest.get(..size)? })
    }

    /// Where it stands in its table.
    pub fn range(self) -> core::ops::Range<usize> {
        self.offset..self.offset + self.bytes.len()
    }

    /// The version of its header.
    pub fn version(self) -> u16 {
        u16::from_le_bytes(self.field(0))
    }

    /// Whether it is of a kind that this version reads.
    pub fn is_known(self) -> bool {
        (1..=NativeCopy::KIND).any(|kind| self.is(kind))
    }

    fn is(self, kind: u16) -> bool {
        self.version() == VERSION && u16::from_le_bytes(self.field(2)) == kind
    }

    /// Itself, if it describes an instruction.
    pub fn instruction(self) -> Option<Instruction<'a>> {
        (self.is(Instruction::KIND) || self.is(Instruction::SHORT_KIND))
            .then_some(Instruction(self))
    }

    /// Itself, if it describes a site.
    pub fn site(self) -> Option<Site<'a>> {
        (self.is(Site::KIND) || self.is(Site::SHORT_KIND)).then_some(Site(self))
    }

    /// Itself, if it describes a function's copy.
    pub fn native_copy(self) -> Option<NativeCopy<'a>> {
        self.is(NativeCopy::KIND).then_some(NativeCopy(self))
    }

    /// Its text, if it describes an alias.
    pub fn alias(self) -> Option<&'a [u8]> {
        self.is(ALIAS_KIND).then(|| self.text(Self::HEADER))
    }

    /// The field [`COUNT`](Self::COUNT).
    pub fn count(self) -> u64 {
        u64::from_le_bytes(self.field(Self::COUNT))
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
    let all = core::iter::from_fn(move || {
        let record = Record::at(table, offset)?;
        offset += record.bytes.len().max(ALIGN);
        Some(record)
    });
    all.filter(|record| !record.bytes.is_empty())
}

/// Whether these bytes start a table of short records, as a profile from tdcc 0.1.0 does.
pub(crate) fn starts_short_table(bytes: &[u8]) -> bool {
    let record = Record { offset: 0, bytes };
    let texts = [
        (Instruction::SHORT_KIND, Instruction::SHORT_TEXT),
        (Site::SHORT_KIND, Site::SHORT_TEXT),
        (ALIAS_KIND, Record::HEADER),
    ];
    texts.into_iter().any(|(kind, text)| record.is(kind) && record.field(text) == *b"{\"")
}
