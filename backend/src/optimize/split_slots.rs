//! Splits a slot that holds a small struct or array into one slot for each field, which
//! [`promote`](super::promote) then turns into values.
//!
//! A slot is cut wherever an access starts or ends. An access that spans several pieces, as a
//! struct that is returned in a register does, is put together from them with shifts.

use cranelift_entity::SecondaryMap;

use super::edit::{Replacements, with_builder};
use tdcc_ir::{Builder, Function, Op, Slot, Type, Value};

/// One bit of a `u128` stands for each byte.
const MAX_SLOT_BYTES: u32 = 128;
/// Beyond this, moving each piece costs more than a block copy does.
const MAX_PIECES_IF_COPIED: usize = 12;

#[derive(Clone, Copy, Default)]
struct Usage {
    /// The offsets at which an access starts or ends.
    cuts: u128,
    /// The offsets at which a float is accessed.
    floats: u128,
    is_copied: bool,
    is_accessed: bool,
    is_accessed_in_part: bool,
    must_stay_whole: bool,
}

#[derive(Clone, Copy)]
struct Piece {
    offset: u32,
    ty: Type,
    address: Value,
}

type Pieces = SecondaryMap<Slot, Vec<Piece>>;

pub fn run(function: &mut Function) {
    let mut pieces = Pieces::new();
    let plans: Vec<_> = usages(function)
        .iter()
        .filter_map(|(slot, usage)| Some((slot, cut(usage, function.slots[slot].size)?)))
        .collect();
    if plans.is_empty() {
        return;
    }
    let mut replacements = Replacements::default();
    with_builder(function, |builder| {
        for (slot, plan) in plans {
            pieces[slot].extend(plan.into_iter().map(|(offset, ty)| Piece {
                offset,
                ty,
                address: builder.temporary(ty.bytes(), ty.bytes()),
            }));
        }
        for block in builder.function.blocks.keys() {
            builder.block = block;
            for value in std::mem::take(&mut builder.function.blocks[block].body) {
                builder.line = builder.function.nodes[value].line;
                let mut splitter = Splitter { builder, pieces: &pieces };
                if splitter.rewrite(value, &mut replacements).is_none() {
                    builder.function.blocks[block].body.push(value);
                }
            }
        }
    });
    replacements.apply(function);
}

fn usages(function: &Function) -> SecondaryMap<Slot, Usage> {
    let mut usages = SecondaryMap::<Slot, Usage>::new();
    for data in function.blocks.values() {
        for &value in &data.body {
            let args = function.args(value);
            for (index, &arg) in args.iter().enumerate() {
                let Op::Slot(slot, offset) = function.op(arg) else { continue };
                let (usage, size) = (&mut usages[slot], function.slots[slot].size);
                let (length, ty) = match (function.op(value), index) {
                    (Op::Load, 0) => (None, function.ty(value)),
                    (Op::Store, 1) => (None, function.ty(args[0])),
                    (Op::MemCopy, 0 | 1) => (function.as_const(args[2]), Type::Void),
                    (Op::MemSet, 0) => {
                        (function.as_const(args[1]).and(function.as_const(args[2])), Type::Void)
                    }
                    _ => (None, Type::Void),
                };
                usage.record(size, offset.into(), length.unwrap_or(ty.bytes().into()), ty);
            }
        }
        for used in data.end.uses() {
            if let Op::Slot(slot, _) = function.op(used) {
                usages[slot].must_stay_whole = true;
            }
        }
    }
    usages
}

impl Usage {
    /// `ty` is void for a copy or a fill, and `length` is 0 for any other use of the address.
    fn record(&mut self, size: u32, start: i64, length: i64, ty: Type) {
        let fits = start >= 0 && length > 0 && length <= i64::from(size) - start;
        if !fits || size > MAX_SLOT_BYTES || ty.is_vector() {
            self.must_stay_whole = true;
            return;
        }
        self.cuts |= 1 << start | 1u128.unbounded_shl((start + length) as u32);
        self.floats |= u128::from(ty.is_float()) << start;
        self.is_copied |= ty == Type::Void;
        self.is_accessed |= ty != Type::Void;
        self.is_accessed_in_part |= length != i64::from(size);
    }
}

/// The offset and type of each piece, if the slot should be split.
fn cut(usage: &Usage, size: u32) -> Option<Vec<(u32, Type)>> {
    if usage.must_stay_whole || !usage.is_copied && !usage.is_accessed_in_part {
        return None;
    }
    let (mut pieces, mut offset) = (Vec::new(), 0);
    while offset < size {
        let to_next_cut = (usage.cuts >> offset >> 1).trailing_zeros() + 1;
        let bytes = 1 << to_next_cut.min(size - offset).min(8).ilog2();
        let ty = match (bytes, usage.floats >> offset & 1) {
            (4, 1) => Type::F32,
            (8, 1) => Type::F64,
            _ => Type::int(bytes * 8)?,
        };
        pieces.push((offset, ty));
        offset += bytes;
    }
    let limit = if usage.is_accessed { MAX_PIECES_IF_COPIED } else { 2 };
    (!usage.is_copied || pieces.len() <= limit).then_some(pieces)
}

struct Splitter<'a> {
    builder: &'a mut Builder,
    pieces: &'a Pieces,
}

impl<'a> Splitter<'a> {
    /// If `address` is in a split slot: its offset, and the pieces that the next bytes touch.
    fn touched(&self, address: Value, length: u32) -> Option<(u32, &'a [Piece])> {
        let Op::Slot(slot, offset) = self.builder.function.op(address) else { return None };
        let (pieces, start) = (&self.pieces[slot], offset as u32);
        let first = pieces.iter().position(|piece| piece.offset + piece.ty.bytes() > start)?;
        let count =
            pieces[first..].iter().take_while(|piece| piece.offset < start + length).count();
        Some((start, &pieces[first..][..count]))
    }

    /// Appends what replaces `value`, if it touches a split slot.
    fn rewrite(&mut self, value: Value, replacements: &mut Replacements) -> Option<()> {
        let function = &self.builder.function;
        match (function.op(value), function.args(value)) {
            (Op::Load, &[from]) => replacements.insert(value, self.load(function.ty(value), from)?),
            (Op::Store, &[stored, to]) => {
                let (start, pieces) = self.touched(to, function.ty(stored).bytes())?;
                for piece in pieces {
                    let part = self.shifted(stored, start as i32 - piece.offset as i32, piece.ty);
                    let part = self.cast(part, piece.ty);
                    self.builder.store(part, piece.address);
                }
            }
            (Op::MemSet, &[to, byte, length]) => {
                let filling = i64::from_le_bytes([function.as_const(byte)? as u8; 8]);
                for piece in self.touched(to, function.as_const(length)? as u32)?.1 {
                    let constant = self.builder.constant(piece.ty, filling);
                    self.builder.store(constant, piece.address);
                }
            }
            (Op::MemCopy, &[to, from, length]) => {
                self.copy(to, from, function.as_const(length)? as u32)?;
            }
            _ => return None,
        }
        Some(())
    }

    fn copy(&mut self, to: Value, from: Value, length: u32) -> Option<()> {
        if let Some((start, pieces)) = self.touched(to, length) {
            for piece in pieces {
                let source = self.builder.offset(from, (piece.offset - start).into());
                let loaded = self.load(piece.ty, source);
                let loaded = loaded.unwrap_or_else(|| self.builder.load(piece.ty, source));
                self.builder.store(loaded, piece.address);
            }
        } else {
            let (start, pieces) = self.touched(from, length)?;
            for piece in pieces {
                let loaded = self.builder.load(piece.ty, piece.address);
                let target = self.builder.offset(to, (piece.offset - start).into());
                self.builder.store(loaded, target);
            }
        }
        Some(())
    }

    fn load(&mut self, ty: Type, address: Value) -> Option<Value> {
        let (start, pieces) = self.touched(address, ty.bytes())?;
        let mut whole = None;
        for piece in pieces {
            let loaded = self.builder.load(piece.ty, piece.address);
            let part = self.shifted(loaded, piece.offset as i32 - start as i32, ty);
            whole = Some(whole.map_or(part, |whole| self.builder.binary(Op::Or, whole, part)));
        }
        Some(self.cast(whole?, ty))
    }

    /// The bits of `value`, moved up or down by some bytes, as an integer as wide as `like`.
    fn shifted(&mut self, value: Value, bytes_up: i32, like: Type) -> Value {
        let integer = |ty: Type| Type::int(ty.bits()).expect("pieces are scalars");
        let mut value = self.cast(value, integer(self.builder.ty(value)));
        if bytes_up < 0 {
            value = self.builder.binary_const(Op::Srl, value, i64::from(-bytes_up) * 8);
        }
        value = self.builder.resize(value, integer(like), false);
        if bytes_up > 0 {
            value = self.builder.binary_const(Op::Shl, value, i64::from(bytes_up) * 8);
        }
        value
    }

    fn cast(&mut self, value: Value, ty: Type) -> Value {
        if self.builder.ty(value) == ty {
            value
        } else {
            self.builder.push(Op::Bitcast, ty, &[value])
        }
    }
}
