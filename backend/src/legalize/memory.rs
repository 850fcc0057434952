//! Block copies and fills, which are loads and stores when short and otherwise calls of the C
//! library, and the other operations that turn into plain accesses.

use super::{Action, Legalizer};
use tdcc_ir::{Module, Op, Signature, Symbol, SymbolKind, Table, Type, Value};

/// The longest block that is handled inline.
const INLINE_BYTES: i64 = 128;

/// The library functions that generated code may call.
#[derive(Clone, Copy)]
pub(crate) struct Libc {
    memcpy: Symbol,
    memmove: Symbol,
    memset: Symbol,
}

impl Libc {
    pub fn declare(module: &mut Module) -> Libc {
        let mut declare = |op: Op| module.declare(op.name(), SymbolKind::Function);
        Libc {
            memcpy: declare(Op::MemCopy),
            memmove: declare(Op::MemMove),
            memset: declare(Op::MemSet),
        }
    }
}

pub(super) fn is_block_operation(op: Op) -> bool {
    use Op::*;
    matches!(op, MemCopy | MemMove | MemSet | VolatileMemCopy | VolatileMemMove | VolatileMemSet)
}

/// Accesses that together cover `length` bytes. The last may overlap the one before it, unless the
/// memory is volatile.
fn pieces(length: i64, widest: Type, is_volatile: bool) -> Vec<(Type, i64)> {
    let types = [Type::I8, Type::I16, Type::I32, Type::I64, Type::V2I64];
    let bytes = |ty: Type| i64::from(ty.bytes());
    let Some(whole) = types.into_iter().rfind(|&ty| ty <= widest && bytes(ty) <= length) else {
        return Vec::new();
    };
    let mut all: Vec<_> =
        (0..length / bytes(whole)).map(|index| (whole, index * bytes(whole))).collect();
    let rest = length % bytes(whole);
    if is_volatile {
        let last = pieces(rest, widest, true).into_iter();
        all.extend(last.map(|(ty, offset)| (ty, length - rest + offset)));
    } else if rest > 0 {
        all.extend(
            types.into_iter().find(|&ty| bytes(ty) >= rest).map(|ty| (ty, length - bytes(ty))),
        );
    }
    all
}

impl Legalizer<'_> {
    pub(super) fn lower_memory(&mut self, value: Value) -> Action {
        let (op, is_volatile) = match self.b.function.op(value) {
            Op::VolatileMemCopy => (Op::MemCopy, true),
            Op::VolatileMemMove => (Op::MemMove, true),
            Op::VolatileMemSet => (Op::MemSet, true),
            op => (op, false),
        };
        let &[to, source, length] = self.b.function.args(value) else {
            unreachable!("verified to have three arguments")
        };
        let short =
            self.b.function.as_const(length).filter(|length| (0..=INLINE_BYTES).contains(length));
        match (op, short, self.b.function.as_const(source)) {
            (Op::MemSet, Some(length), Some(byte)) => {
                self.fill(to, byte as u8, length, is_volatile)
            }
            (Op::MemCopy | Op::MemMove, Some(length), _) => {
                self.copy(to, source, length, op == Op::MemMove, is_volatile)
            }
            (Op::MemSet, ..) => {
                let byte = self.b.resize(source, Type::I32, false);
                self.call_library(self.libc.memset, [to, byte, length]);
            }
            (Op::MemMove, ..) => self.call_library(self.libc.memmove, [to, source, length]),
            _ => self.call_library(self.libc.memcpy, [to, source, length]),
        }
        Action::Drop
    }

    fn widest_access(&self) -> Type {
        if self.b.function.attributes.no_vector_registers { Type::I64 } else { Type::V2I64 }
    }

    fn fill(&mut self, to: Value, byte: u8, length: i64, is_volatile: bool) {
        for (ty, offset) in
            pieces(length, if byte == 0 { self.widest_access() } else { Type::I64 }, is_volatile)
        {
            let bits = self.b.constant(ty, i64::from_le_bytes([byte; 8]));
            let address = self.b.offset(to, offset);
            self.b.store(bits, address);
        }
    }

    fn copy(&mut self, to: Value, from: Value, length: i64, may_overlap: bool, is_volatile: bool) {
        let pieces = pieces(length, self.widest_access(), is_volatile);
        let load = if is_volatile { Op::VolatileLoad } else { Op::Load };
        for group in pieces.chunks(if may_overlap { pieces.len().max(1) } else { 1 }) {
            let mut loaded = Vec::new();
            for &(ty, offset) in group {
                let address = self.b.offset(from, offset);
                loaded.push((self.b.push(load, ty, &[address]), offset));
            }
            for (piece, offset) in loaded {
                let address = self.b.offset(to, offset);
                self.b.store(piece, address);
            }
        }
    }

    /// A load that is not wanted reads a constant zero, which needs no branch.
    pub(super) fn lower_conditional_load(&mut self, value: Value) -> Action {
        let &[condition, from] = self.b.function.args(value) else {
            unreachable!("verified to have two arguments")
        };
        let zeros = self.b.push(Op::TableAddress(Table::new(Type::I64, &[0, 0])), Type::I64, &[]);
        let address = self.b.select(condition, from, zeros);
        Action::ReplaceWith(self.b.load(self.b.ty(value), address))
    }

    /// A store that is not wanted goes to a scratch slot, which needs no branch.
    pub(super) fn lower_conditional_store(&mut self, value: Value) -> Action {
        let &[condition, stored, to] = self.b.function.args(value) else {
            unreachable!("verified to have three arguments")
        };
        let scratch = self.scratch();
        let address = self.b.select(condition, to, scratch);
        self.b.store(stored, address);
        Action::Drop
    }

    /// The address of room for one value of any type, which lasts until the next node is lowered.
    pub(super) fn scratch(&mut self) -> Value {
        let size = Type::MAX_BITS / 8;
        let slot = *self.scratch.get_or_insert_with(|| self.b.add_slot(size, size));
        self.b.slot_address(slot)
    }

    pub(super) fn lower_lookup(&mut self, table: Table, index: Value) -> Value {
        let (b, length) = (&mut self.b, table.entries().len() as u64);
        let narrowest = match b.function.op(index) {
            Op::Zext => b.ty(b.function.args(index)[0]),
            _ => b.ty(index),
        };
        let wide = b.resize(index, Type::I64, false);
        let position = match length {
            _ if narrowest.unsigned(-1) < length => wide,
            _ if length.is_power_of_two() => b.binary_const(Op::And, wide, length as i64 - 1),
            _ => b.binary_const(Op::URem, wide, length as i64),
        };
        let offset = match table.ty().bytes() {
            1 => position,
            size => b.binary_const(Op::Shl, position, size.ilog2().into()),
        };
        let start = b.push(Op::TableAddress(table), Type::I64, &[]);
        let address = b.binary(Op::Add, start, offset);
        b.load(table.ty(), address)
    }

    fn call_library(&mut self, function: Symbol, args: [Value; 3]) {
        let callee = self.b.global(function);
        self.b.call(Signature::new(&args.map(|arg| self.b.ty(arg)), &[]), callee, &args);
    }
}
