//! Sees a load from a constant array as a lookup in a table, as a meaning would write it.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tdcc_ir::{Definition, Function, Module, Op, Symbol, Table, Type, Value};

use super::expression::{Expression, Input, TermId};
use crate::optimize::Settings;

const MAX_ENTRIES: u64 = 1 << 16;

/// How far an offset's operations are searched for its alignment.
const MAX_DEPTH: u32 = 4;

/// A load of the entry of `table` that is `(offset + start) >> shift`. A load from outside the array
/// is undefined, so it may as well wrap around, as a lookup does.
pub struct TableRead {
    table: Table,
    pub offset: Value,
    start: i64,
    shift: u32,
}

impl TableRead {
    pub fn push(&self, expression: &mut Expression, mut index: TermId) -> TermId {
        let ty = expression.term(index).ty;
        for (op, number) in [(Op::Add, self.start), (Op::Srl, self.shift.into())] {
            if number != 0 {
                let number = expression.push_constant(ty, number as u128);
                index = expression.push(op, ty, &[index, number]);
            }
        }
        expression.push(Op::Lookup(self.table), self.table.ty(), &[index])
    }
}

/// Some elements of an array.
type Entries = (Symbol, Type, Range<u64>);

/// The constant arrays of a module, each made into a table when it is first read.
pub struct TableReads<'a> {
    module: &'a Module,
    settings: Settings<'a>,
    tables: RefCell<FxHashMap<Entries, Option<Table>>>,
}

impl<'a> TableReads<'a> {
    /// With `pic`, another library may replace the module's global arrays.
    pub fn new(module: &'a Module, pic: bool) -> Self {
        let settings = Settings { pic, ..Settings::default() };
        TableReads { module, settings, tables: RefCell::default() }
    }

    pub(super) fn read(&self, function: &Function, value: Value) -> Option<TableRead> {
        let (Op::Load, &[mut address]) = (function.op(value), function.args(value)) else {
            return None;
        };
        let mut bias = 0;
        if let (Op::Add, &[inner, number]) = (function.op(address), function.args(address))
            && let Some(number) = function.as_const(number)
        {
            (address, bias) = (inner, number);
        }
        let (Op::Add, &[a, b]) = (function.op(address), function.args(address)) else {
            return None;
        };
        let (symbol, start, offset) = match (function.op(a), function.op(b)) {
            (Op::Global(symbol, start), _) => (symbol, start, b),
            (_, Op::Global(symbol, start)) => (symbol, start, a),
            _ => return None,
        };
        let (ty, start) = (function.ty(value), bias.wrapping_add(start.into()));
        let zeros = trailing_zeros(function, offset, 0).min(start.trailing_zeros());
        if !ty.is_int() || zeros < ty.bytes().ilog2() || function.op(offset).is_constant() {
            return None;
        }
        let (mut offset, mut start, mut shift) = (offset, start, ty.bytes().ilog2());
        if let (Op::Shl, &[index, count]) = (function.op(offset), function.args(offset))
            && function.as_const(count) == Some(shift.into())
        {
            (offset, start, shift) = (index, start >> shift, 0);
        }
        // An index of few bits reaches only a part of the array, such as one row.
        let mut entries = 0..u64::MAX;
        if let (0.., Input { bits: bits @ ..=32, is_signed: false, .. }) =
            (start, Input::of(function, offset))
        {
            offset =
                if function.op(offset) == Op::Zext { function.args(offset)[0] } else { offset };
            let narrower = Input::of(function, offset);
            let bits = if narrower.is_signed { bits } else { narrower.bits };
            let first = std::mem::take(&mut start) as u64 >> shift;
            entries = first..first + (1 << bits >> shift);
        }
        let mut tables = self.tables.borrow_mut();
        let table = tables.entry((symbol, ty, entries.clone()));
        let table = (*table.or_insert_with(|| self.table(symbol, ty, entries)))?;
        Some(TableRead { table, offset, start, shift })
    }

    fn table(&self, symbol: Symbol, ty: Type, mut entries: Range<u64>) -> Option<Table> {
        let Definition::Data(data) = &self.module.symbols[symbol].definition else { return None };
        let size = ty.bytes() as usize;
        entries.end = entries.end.min(data.size / size as u64);
        let count = entries.end.saturating_sub(entries.start);
        let is_table =
            data.constant && data.relocs.is_empty() && (2..=MAX_ENTRIES).contains(&count);
        (is_table && self.settings.is_final(self.module, symbol)).then(|| {
            let entry = |index: usize| {
                let bytes =
                    (0..size).rev().map(|at| data.bytes.get(index * size + at).unwrap_or(&0));
                ty.signed(bytes.fold(0, |entry, &byte| entry << 8 | i64::from(byte)))
            };
            Table::new(ty, &entries.map(|index| entry(index as usize)).collect::<Vec<_>>())
        })
    }
}

/// How many low bits of `value` are sure to be zero.
fn trailing_zeros(function: &Function, value: Value, depth: u32) -> u32 {
    let (args, ty) = (function.args(value), function.ty(value));
    let of = |index: usize| trailing_zeros(function, args[index], depth + 1);
    match function.op(value) {
        Op::Const(bits) => bits.trailing_zeros(),
        _ if depth == MAX_DEPTH => 0,
        Op::Zext | Op::Sext => of(0),
        Op::And | Op::Mul => of(0).max(of(1)),
        Op::Add | Op::Sub | Op::Or | Op::Xor => of(0).min(of(1)),
        Op::Shl => function.as_const(args[1]).map_or(0, |it| (it & tdcc_ir::shift_mask(ty)) as u32),
        _ => 0,
    }
}
