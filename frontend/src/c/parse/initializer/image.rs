//! The value that an initialiser has built so far. Constants go straight into bytes, so a huge
//! table takes little more memory than it will in the program.

use std::{collections::BTreeMap, ops::Range};

use crate::c::{
    globals::{Contents, GlobalId, Pointer},
    tree::{ExprId, Store},
    types::{Bits, Ty, Types},
};

/// A part of the object being initialised.
#[derive(Clone, Copy)]
pub struct Part {
    pub ty: Ty,
    pub offset: u64,
    pub size: u64,
    pub bits: Option<Bits>,
}

impl Part {
    /// An object that is no bit-field.
    pub fn whole(ty: Ty, offset: u64, types: &Types) -> Part {
        Part { ty, offset, size: types.size(ty), bits: None }
    }

    fn bit_range(self) -> Range<u64> {
        let start = 8 * self.offset + self.bits.map_or(0, |bits| bits.shift.into());
        start..start + self.bits.map_or(8 * self.size, |bits| bits.width.into())
    }
}

/// What bytes cannot hold.
#[derive(Clone, Copy)]
pub enum Symbolic {
    /// A global plus a number, perhaps less a label.
    Address(GlobalId, i64, Option<GlobalId>),
    Value(ExprId),
}

/// An object's contents. What was never written is zero.
#[derive(Default)]
pub struct Image {
    bytes: Vec<u8>,
    /// By their first bit. They do not overlap.
    symbolic: BTreeMap<u64, (Part, Symbolic)>,
    /// The bit after the last that was written.
    end: u64,
}

impl Image {
    /// The size of what was written.
    pub fn extent(&self) -> u64 {
        self.end.div_ceil(8)
    }

    /// Forgets what a part held, as it is about to be written.
    #[inline]
    pub fn clear(&mut self, part: Part) {
        let range = part.bit_range();
        if range.start < self.end && !range.is_empty() {
            self.erase(range.clone());
        }
        self.end = self.end.max(range.end);
    }

    fn erase(&mut self, range: Range<u64>) {
        while let Some((&start, (part, _))) = self.symbolic.range(..range.end).next_back()
            && part.bit_range().end > range.start
        {
            self.symbolic.remove(&start);
        }
        for index in range.start / 8..range.end.div_ceil(8).min(self.bytes.len() as u64) {
            let below = |bit: u64| (1u16 << bit.saturating_sub(8 * index).min(8)) - 1;
            self.bytes[index as usize] &= !(below(range.end) & !below(range.start)) as u8;
        }
    }

    /// Writes an integer, or the encoding of a float.
    #[inline]
    pub fn put_bits(&mut self, part: Part, value: u128) {
        if let Some((low, Some(high))) = part.bits.map(Bits::halves) {
            self.put_bits(Part { bits: Some(low), ..part }, value);
            return self
                .put_bits(Part { offset: part.offset + 8, bits: Some(high), ..part }, value >> 64);
        }
        let (value, size) = match part.bits {
            Some(bits) => ((value & (u128::MAX >> (128 - bits.width))) << bits.shift, bits.bytes()),
            None => (value, part.size),
        };
        self.put_bytes(part, &value.to_le_bytes()[..size.min(16) as usize]);
    }

    /// Writes the first bytes of a part.
    #[inline]
    pub fn put_bytes(&mut self, part: Part, bytes: &[u8]) {
        self.clear(part);
        if bytes.iter().any(|&byte| byte != 0) {
            let start = part.offset as usize;
            self.bytes.resize(self.bytes.len().max(start + bytes.len()), 0);
            self.bytes[start..].iter_mut().zip(bytes).for_each(|(old, new)| *old |= new);
        }
    }

    pub fn put_symbolic(&mut self, part: Part, value: Symbolic) {
        self.clear(part);
        self.symbolic.insert(part.bit_range().start, (part, value));
    }

    /// Gives the part at `offset` the value of `from`, which is no bit-field.
    pub fn copy(&mut self, from: Part, offset: u64) {
        let written = |at: u64| (at as usize).min(self.bytes.len());
        let bytes = smallvec::SmallVec::<[u8; 16]>::from_slice(
            &self.bytes[written(from.offset)..written(from.offset + from.size)],
        );
        let inside: Vec<_> = self.symbolic.range(from.bit_range()).map(|(_, &it)| it).collect();
        self.put_bytes(Part { offset, ..from }, &bytes);
        for (part, value) in inside {
            self.put_symbolic(Part { offset: part.offset - from.offset + offset, ..part }, value);
        }
    }

    /// What is known before the program runs, and what it must store.
    pub fn finish(self) -> (Contents, Vec<Store>) {
        let mut contents =
            Contents { extent: self.extent(), bytes: self.bytes, pointers: Vec::new() };
        let mut stores = Vec::new();
        for (Part { offset, bits, size, .. }, value) in self.symbolic.into_values() {
            match value {
                Symbolic::Address(target, addend, origin) => contents.pointers.push(Pointer {
                    offset,
                    target,
                    addend,
                    origin,
                    size: size as u8,
                }),
                Symbolic::Value(value) => stores.push(Store { offset, bits, value }),
            }
        }
        (contents, stores)
    }
}
