//! Turns an integer that is put together from neighbouring bytes of memory into one load.

use super::Simplifier;
use tdcc_ir::{Op, Type, Value};

/// How many operations one search looks at. Eight bytes take about four each.
const MAX_STEPS: u32 = 40;

/// Where one byte of a value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Byte {
    Zero,
    /// The byte at this distance from the address of the first load found.
    Memory(i64),
    Other,
}

/// From the lowest byte up.
type Bytes = [Byte; 8];

struct Search {
    origin: Option<Value>,
    steps: u32,
}

impl Simplifier<'_> {
    /// `a | b` or `a + b` as one load, if that is what it amounts to.
    pub(super) fn joined_loads(&mut self, ty: Type, a: Value, b: Value) -> Option<Value> {
        if self.ones(a) & self.ones(b) != 0 {
            return None;
        }
        let mut search = Search { origin: None, steps: MAX_STEPS };
        let bytes = self.bytes_of_either(a, b, &mut search)?;
        let skipped = bytes.iter().take_while(|&&byte| byte == Byte::Zero).count();
        let count = bytes.iter().rposition(|&byte| byte != Byte::Zero)? + 1 - skipped;
        let (Byte::Memory(low), Byte::Memory(high)) = (bytes[skipped], bytes[skipped + count - 1])
        else {
            return None;
        };
        let step = (high - low).signum();
        let narrow = Type::int(count as u32 * 8).filter(|_| step != 0)?;
        if !(0..count)
            .all(|index| bytes[skipped + index] == Byte::Memory(low + step * index as i64))
        {
            return None;
        }
        let address = self.binary_const(Op::Add, search.origin?, low.min(high));
        let loaded = self.load(narrow, address);
        let ordered = if step < 0 { self.make(Op::Bswap, narrow, &[loaded]) } else { loaded };
        let wide = self.resize(ordered, ty, Op::Zext);
        Some(self.binary_const(Op::Shl, wide, skipped as i64 * 8))
    }

    fn bytes_of_either(&self, a: Value, b: Value, search: &mut Search) -> Option<Bytes> {
        let mut bytes = self.bytes_of(a, search)?;
        for (byte, other) in bytes.iter_mut().zip(self.bytes_of(b, search)?) {
            *byte =
                if other == Byte::Zero { *byte } else { (*byte == Byte::Zero).then_some(other)? };
        }
        Some(bytes)
    }

    fn bytes_of(&self, value: Value, search: &mut Search) -> Option<Bytes> {
        search.steps = search.steps.checked_sub(1)?;
        let size = self.ty(value).bytes() as usize;
        let mut bytes = [Byte::Zero; 8];
        match (self.op(value), self.function.args(value)) {
            (Op::Or | Op::Add, &[a, b]) => bytes = self.bytes_of_either(a, b, search)?,
            (Op::Zext, &[narrow]) => bytes = self.bytes_of(narrow, search)?,
            (Op::Sext, &[narrow]) => {
                bytes = self.bytes_of(narrow, search)?;
                bytes[self.ty(narrow).bytes() as usize..size].fill(Byte::Other);
            }
            (Op::Bswap, &[swapped]) => {
                bytes = self.bytes_of(swapped, search)?;
                bytes[..size].reverse();
            }
            (Op::Shl, &[shifted, count]) => {
                let count = usize::try_from(self.as_const(count)?).ok()?;
                let moved = (count % 8 == 0 && count / 8 < size).then_some(count / 8)?;
                bytes[moved..size]
                    .copy_from_slice(&self.bytes_of(shifted, search)?[..size - moved]);
            }
            (Op::Load, &[address]) => {
                let start = self.distance(address, *search.origin.get_or_insert(address))?;
                if start.unsigned_abs() > 8 || !self.is_up_to_date(value) {
                    return None;
                }
                (start..).zip(&mut bytes[..size]).for_each(|(at, byte)| *byte = Byte::Memory(at));
            }
            _ => return None,
        }
        Some(bytes)
    }
}
