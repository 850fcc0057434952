//! The container: nested blocks of records, packed into bits by abbreviations.

use std::sync::Arc;

#[derive(Clone, Copy)]
enum Encoding {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Array,
    SixBitCharacter,
    Blob,
}

/// The encodings of a record's code and operands.
type Abbreviation = Arc<[Encoding]>;

pub enum Entry<'a> {
    End,
    Block(u64, Stream<'a>),
    /// With this code. Its operands are in the vector that [`Stream::next`] was given.
    Record(u64),
}

/// A place in one block.
#[derive(Clone)]
pub struct Stream<'a> {
    bytes: &'a [u8],
    /// In bits.
    pub at: usize,
    /// The width of the number that starts each entry.
    width: u32,
    abbreviations: Vec<Abbreviation>,
    /// Those that every block with an id starts with.
    shared: Arc<Vec<(u64, Abbreviation)>>,
    /// That of the latest record that had one.
    pub blob: &'a [u8],
}

impl<'a> Stream<'a> {
    pub fn new(bytes: &'a [u8]) -> Stream<'a> {
        Stream {
            bytes,
            at: 0,
            width: 2,
            abbreviations: Vec::new(),
            shared: Arc::default(),
            blob: &[],
        }
    }

    /// A file may end with padding.
    pub fn is_at_end(&self) -> bool {
        self.at / 8 + 8 >= self.bytes.len()
    }

    /// Reads at most 32 bits.
    #[inline]
    fn fixed(&mut self, width: u32) -> Option<u64> {
        let rest = self.bytes.get(self.at / 8..)?;
        let word = match rest.first_chunk() {
            Some(&chunk) => u64::from_le_bytes(chunk),
            None if self.at % 8 + width as usize > 8 * rest.len() => return None,
            None => rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte)),
        };
        let value = word >> (self.at % 8) & ((1 << width) - 1);
        self.at += width as usize;
        Some(value)
    }

    /// Reads pieces of `width` bits, whose highest says that another follows.
    #[inline]
    pub fn variable(&mut self, width: u32) -> Option<u64> {
        let (more, mut value, mut shift) = (1 << (width - 1), 0, 0);
        loop {
            let piece = self.fixed(width)?;
            value |= (piece & (more - 1)).checked_shl(shift)?;
            if piece < more {
                return Some(value);
            }
            shift += width - 1;
        }
    }

    /// Reads the number of things that follow, each of which takes a bit or more.
    fn count(&mut self, width: u32) -> Option<usize> {
        self.variable(width)
            .map(|it| it as usize)
            .filter(|&it| it <= (8 * self.bytes.len()).saturating_sub(self.at))
    }

    /// Passes whole bytes that have 32-bit boundaries on both sides.
    fn aligned(&mut self, length: usize) -> Option<&'a [u8]> {
        let start = self.at.next_multiple_of(32) / 8;
        let bytes = self.bytes.get(start..)?.get(..length)?;
        self.at = 8 * (start + length.next_multiple_of(4));
        Some(bytes)
    }

    pub fn next(&mut self, operands: &mut Vec<u64>) -> Option<Entry<'a>> {
        operands.clear();
        loop {
            match self.fixed(self.width)? {
                0 => return Some(Entry::End),
                1 => match self.block()? {
                    (0, block) => self.read_shared(block)?,
                    (id, block) => return Some(Entry::Block(id, block)),
                },
                2 => self.define()?,
                3 => {
                    let code = self.variable(6)?;
                    for _ in 0..self.count(6)? {
                        operands.push(self.variable(6)?);
                    }
                    return Some(Entry::Record(code));
                }
                id => return self.abbreviated(id as usize - 4, operands).map(Entry::Record),
            }
        }
    }

    /// Calls `take` with the code and the operands of each record of a block that has no inner ones.
    pub fn for_each(
        &mut self,
        mut take: impl FnMut(&Self, u64, &[u64]) -> Option<()>,
    ) -> Option<()> {
        let mut operands = Vec::new();
        loop {
            match self.next(&mut operands)? {
                Entry::End => return Some(()),
                Entry::Block(..) => return None,
                Entry::Record(code) => take(self, code, &operands)?,
            }
        }
    }

    fn block(&mut self) -> Option<(u64, Stream<'a>)> {
        let (id, width) =
            (self.variable(8)?, self.variable(4).filter(|it| (2..=32).contains(it))? as u32);
        let length = 4 * u32::from_le_bytes(*self.aligned(4)?.first_chunk()?) as usize;
        let at = self.at;
        self.aligned(length)?;
        let abbreviations =
            self.shared.iter().filter(|it| it.0 == id).map(|it| it.1.clone()).collect();
        let bytes = &self.bytes[..at / 8 + length];
        Some((
            id,
            Stream { bytes, at, width, abbreviations, shared: self.shared.clone(), blob: &[] },
        ))
    }

    /// Reads the block that defines abbreviations for other blocks. A record says for which.
    fn read_shared(&mut self, mut block: Stream<'a>) -> Option<()> {
        let (mut shared, mut owner) = (Vec::new(), 0);
        loop {
            match block.fixed(block.width)? {
                0 => break,
                2 => shared.push((owner, block.define().and_then(|()| block.abbreviations.pop())?)),
                3 if block.variable(6)? == 1 && block.variable(6)? == 1 => {
                    owner = block.variable(6)?
                }
                _ => return None,
            }
        }
        self.shared = Arc::new(shared);
        Some(())
    }

    fn define(&mut self) -> Option<()> {
        let count = self.count(5).filter(|&count| count <= 256)?;
        let encoding = |_| {
            if self.fixed(1)? == 1 {
                return self.variable(8).map(Encoding::Literal);
            }
            Some(match self.fixed(3)? {
                kind @ (1 | 2) => match (kind, self.variable(5)?) {
                    (_, 0) => Encoding::Literal(0),
                    (1, width @ ..=32) => Encoding::Fixed(width as u32),
                    (2, width @ 2..=32) => Encoding::Variable(width as u32),
                    _ => return None,
                },
                3 => Encoding::Array,
                4 => Encoding::SixBitCharacter,
                5 => Encoding::Blob,
                _ => return None,
            })
        };
        let abbreviation = (0..count).map(encoding).collect::<Option<_>>()?;
        self.abbreviations.push(abbreviation);
        Some(())
    }

    fn abbreviated(&mut self, index: usize, operands: &mut Vec<u64>) -> Option<u64> {
        let count = self.abbreviations.get(index)?.len();
        let code = self.scalar(*self.abbreviations[index].first()?)?;
        for position in 1..count {
            match self.abbreviations[index][position] {
                Encoding::Array => {
                    let element = *self.abbreviations[index].get(position + 1)?;
                    for _ in 0..self.count(6)? {
                        operands.push(self.scalar(element)?);
                    }
                    break;
                }
                Encoding::Blob => {
                    self.blob = self.count(6).and_then(|length| self.aligned(length))?
                }
                encoding => operands.push(self.scalar(encoding)?),
            }
        }
        Some(code)
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> Option<u64> {
        const CHARACTERS: &[u8; 64] =
            b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
        match encoding {
            Encoding::Literal(value) => Some(value),
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Variable(width) => self.variable(width),
            Encoding::SixBitCharacter => Some(CHARACTERS[self.fixed(6)? as usize].into()),
            Encoding::Array | Encoding::Blob => None,
        }
    }
}

/// A signed number, whose lowest bit is its sign.
pub fn signed(operand: u64) -> i64 {
    match operand {
        1 => i64::MIN,
        _ if operand & 1 == 0 => (operand >> 1) as i64,
        _ => -((operand >> 1) as i64),
    }
}
