//! Block copies and fills: loads and stores when short, and calls of the C library otherwise.

use super::{Fate, Legalizer};
use tdcc_ir::{Module, Op, Signature, Symbol, SymbolKind, Type, Value};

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

/// Accesses that together cover `length` bytes. The last may overlap the one before it.
fn pieces(length: i64, widest: Type) -> Vec<(Type, i64)> {
    let types = [Type::I8, Type::I16, Type::I32, Type::I64, Type::V2I64];
    let bytes = |ty: Type| i64::from(ty.bytes());
    let Some(whole) = types.into_iter().rfind(|&ty| ty <= widest && bytes(ty) <= length) else {
        return Vec::new();
    };
    let mut pieces: Vec<_> =
        (0..length / bytes(whole)).map(|index| (whole, index * bytes(whole))).collect();
    let rest = length % bytes(whole);
    if rest > 0 {
        pieces.extend(
            types.into_iter().find(|&ty| bytes(ty) >= rest).map(|ty| (ty, length - bytes(ty))),
        );
    }
    pieces
}

impl Legalizer<'_> {
    pub(super) fn lower_memory(&mut self, value: Value) -> Fate {
        let op = self.b.function.op(value);
        let &[to, source, length] = self.b.function.args(value) else {
            unreachable!("verified to have three arguments")
        };
        let short =
            self.b.function.as_const(length).filter(|length| (0..=INLINE_BYTES).contains(length));
        match (op, short, self.b.function.as_const(source)) {
            (Op::MemSet, Some(length), Some(byte)) => self.fill(to, byte as u8, length),
            (Op::MemCopy | Op::MemMove, Some(length), _) => {
                self.copy(to, source, length, op == Op::MemMove)
            }
            (Op::MemSet, ..) => {
                let byte = self.b.resize(source, Type::I32, false);
                self.call_library(self.libc.memset, [to, byte, length]);
            }
            (Op::MemMove, ..) => self.call_library(self.libc.memmove, [to, source, length]),
            _ => self.call_library(self.libc.memcpy, [to, source, length]),
        }
        Fate::Drop
    }

    fn fill(&mut self, to: Value, byte: u8, length: i64) {
        for (ty, offset) in pieces(length, if byte == 0 { Type::V2I64 } else { Type::I64 }) {
            let bits = self.b.constant(ty, i64::from_le_bytes([byte; 8]));
            let address = self.b.offset(to, offset);
            self.b.store(bits, address);
        }
    }

    fn copy(&mut self, to: Value, from: Value, length: i64, may_overlap: bool) {
        let pieces = pieces(length, Type::V2I64);
        for group in pieces.chunks(if may_overlap { pieces.len().max(1) } else { 1 }) {
            let mut loaded = Vec::new();
            for &(ty, offset) in group {
                let address = self.b.offset(from, offset);
                loaded.push((self.b.load(ty, address), offset));
            }
            for (piece, offset) in loaded {
                let address = self.b.offset(to, offset);
                self.b.store(piece, address);
            }
        }
    }

    fn call_library(&mut self, function: Symbol, args: [Value; 3]) {
        let callee = self.b.global(function);
        self.b.call(Signature::new(&args.map(|arg| self.b.ty(arg)), &[]), callee, &args);
    }
}
