//! Variables and their initialisers.
//!
//! Scalars go through the same reader as the operands of instructions, into a function that is
//! thrown away. What the linker can compute is then recognised in that function's nodes.

use tdcc_ir::{
    self as ir, Data, Function, Hook, Linkage, Module, Op, Reloc, RelocKind, Signature, Symbol,
    SymbolKind, Value,
};

use super::Result;
use super::code::Reader;
use super::cursor::{Cursor, unescape};
use super::types::Ty;
use super::unit::{Unit, VariableHeader};

/// How far into a variable its last nonzero byte may stand.
const MAX_INITIALIZED: u64 = 1 << 30;
/// How many nodes the scratch function collects before it is replaced.
const SCRATCH_NODES: usize = 4096;

pub const CONSTRUCTORS: &str = "llvm.global_ctors";
pub const DESTRUCTORS: &str = "llvm.global_dtors";

pub struct Variable {
    pub symbol: Symbol,
    /// Nothing, for a declaration.
    pub data: Option<Data>,
    pub section: Option<String>,
}

pub fn read<'a>(
    unit: &'a Unit<'a>,
    module: &'a Module,
    header: &VariableHeader,
) -> Result<Variable> {
    let symbol = header.symbol;
    let mut reader = Reader::new(unit, module, Cursor::new(unit.text, header.type_at), symbol);
    let mut data = None;
    if header.has_initializer {
        let ty = reader.types.read_sized(&mut reader.cursor)?;
        let layout = reader.types.layout(ty);
        let (size, align, constant) = (layout.size, layout.align, header.constant);
        let data = data.insert(Data { size, align, constant, ..Data::default() });
        Initializer { reader: &mut reader, symbol, data }.constant(ty, 0)?;
        let is_zero = data.bytes.is_empty() && data.relocs.is_empty();
        if module.symbols[symbol].linkage == Linkage::Common && !is_zero {
            return reader.cursor.fail(header.type_at, "a `common` variable must be all zeros");
        }
        let is_function = |hook: Hook| module.symbols[hook.function].kind == SymbolKind::Function;
        if [CONSTRUCTORS, DESTRUCTORS].contains(&module.symbols[symbol].name.as_str())
            && !hooks(data).all(is_function)
        {
            return reader
                .cursor
                .fail(header.type_at, "only a function can run before or after `main`");
        }
    } else {
        reader.types.read(&mut reader.cursor)?;
    }

    let (mut cursor, mut section) = (reader.cursor, None);
    while cursor.eat(b',') {
        if cursor.eat_word("align") {
            let align = cursor.alignment()?;
            data.iter_mut().for_each(|data| data.align = align);
        } else if cursor.eat_word("section") {
            section = Some(cursor.utf8_string()?);
        } else if cursor.peek() == b'!' {
            unit.metadata.attachment(&mut cursor, unit.text)?;
        } else if cursor.eat_word("comdat") {
            if cursor.peek() == b'(' {
                cursor.skip_group()?;
            }
        } else if cursor.eat_word("code_model") {
            let start = cursor.at;
            if cursor.string()? != b"small" {
                return cursor.fail(start, "only the small code model is supported");
            }
        } else if cursor.peek_word().starts_with(b"no_sanitize") {
            cursor.word();
        } else {
            return Err(cursor.expected("`align`, `section` or metadata"));
        }
    }
    // A group that names sections has been refused, and nothing else in one applies to a variable.
    if cursor.peek() != b'#' {
        cursor.expect_line_end()?;
    }
    Ok(Variable { symbol, data, section })
}

/// The entries of [`CONSTRUCTORS`] or [`DESTRUCTORS`], each `{ i32 priority, ptr function, ptr }`.
pub fn hooks(data: &Data) -> impl Iterator<Item = Hook> {
    data.relocs.iter().filter(|reloc| reloc.offset % 24 == 8).map(|reloc| {
        let byte = |index| data.bytes.get(reloc.offset as usize - 8 + index).copied().unwrap_or(0);
        let priority = u32::from_le_bytes([0, 1, 2, 3].map(byte));
        Hook {
            function: reloc.symbol,
            priority: priority.try_into().unwrap_or(Hook::DEFAULT_PRIORITY),
        }
    })
}

struct Initializer<'r, 'a> {
    reader: &'r mut Reader<'a>,
    symbol: Symbol,
    data: &'r mut Data,
}

impl Initializer<'_, '_> {
    fn constant(&mut self, ty: Ty, offset: u64) -> Result<()> {
        let start = self.reader.cursor.at;
        if self.reader.eat_zero() {
            return Ok(());
        }
        if let Some(text) = self.reader.eat_string()? {
            let bytes = unescape(text);
            self.reader.check_string(start, ty, bytes.len())?;
            return self.write(start, offset, &bytes);
        }
        self.reader.check_memory_type(start, ty)?;
        if let Some(mut list) = self.reader.open_list(ty)? {
            while let Some(member) = self.reader.next_member(&mut list)? {
                self.constant(member.ty, offset + member.offset)?;
            }
            return Ok(());
        }
        if self.reader.b.function.nodes.len() > SCRATCH_NODES {
            self.reader.b.function = Function::new(self.symbol, Signature::default());
        }
        let value = self.reader.constant(ty)?;
        let lane = self.reader.types.lane(ty);
        let (layout, stored) = (self.reader.types.layout(lane), lane.bits().div_ceil(8) as usize);
        for (index, parts) in
            (0..).zip(self.reader.scalars(&value).chunks(layout.parts.max(1) as usize))
        {
            for (limb, &part) in parts.iter().enumerate() {
                let at = offset + index * layout.size + 8 * limb as u64;
                self.part(start, part, at, (stored - 8 * limb).min(8))?;
            }
        }
        Ok(())
    }

    fn part(&mut self, start: usize, value: Value, offset: u64, size: usize) -> Result<()> {
        let (kind, symbol, addend) = match (evaluate(&self.reader.b.function, value), size) {
            (Some(Sum { plus: None, minus: None, number }), _) => {
                return self.write(start, offset, &number.to_le_bytes()[..size]);
            }
            (Some(Sum { plus: Some(plus), minus: None, number }), 8) => {
                (RelocKind::Absolute, plus, number)
            }
            (Some(Sum { plus: Some(plus), minus: Some(minus), number }), 4)
                if minus == self.symbol =>
            {
                (RelocKind::Relative, plus, number.wrapping_add(offset as i64))
            }
            _ => return self.reader.cursor.fail(start, "the linker cannot compute this constant"),
        };
        self.check_extent(start, offset)?;
        self.data.relocs.push(Reloc { offset, kind, symbol, addend });
        Ok(())
    }

    fn write(&mut self, start: usize, offset: u64, bytes: &[u8]) -> Result<()> {
        if bytes.iter().any(|&byte| byte != 0) {
            self.check_extent(start, offset)?;
            self.data.bytes.resize(offset as usize, 0);
            self.data.bytes.extend_from_slice(bytes);
        }
        Ok(())
    }

    fn check_extent(&self, start: usize, offset: u64) -> Result<()> {
        if offset < MAX_INITIALIZED {
            return Ok(());
        }
        self.reader.cursor.fail(start, "only the first 1 GiB of a variable may be other than zero")
    }
}

/// `plus - minus + number`.
#[derive(Clone, Copy, Default)]
struct Sum {
    plus: Option<Symbol>,
    minus: Option<Symbol>,
    number: i64,
}

impl Sum {
    fn add(self, other: Sum) -> Option<Sum> {
        let either = |a: Option<Symbol>, b| a.zip(b).is_none().then_some(a.or(b));
        let (plus, minus) = (either(self.plus, other.plus)?, either(self.minus, other.minus)?);
        let number = self.number.wrapping_add(other.number);
        Some(if plus == minus {
            Sum { number, ..Sum::default() }
        } else {
            Sum { plus, minus, number }
        })
    }
}

/// The value of `root`, if it is a [`Sum`].
fn evaluate(function: &Function, root: Value) -> Option<Sum> {
    if let Some(number) = function.as_const(root) {
        return Some(Sum { number, ..Sum::default() });
    }
    let mut known = rustc_hash::FxHashMap::<Value, Sum>::default();
    let mut pending = vec![root];
    while let Some(&value) = pending.last() {
        let args = function.args(value);
        match args.iter().find(|arg| !known.contains_key(arg)) {
            Some(&arg) => pending.push(arg),
            None => {
                let sums: Vec<Sum> = args.iter().map(|arg| known[arg]).collect();
                known.insert(value, evaluate_node(function, value, &sums)?);
                pending.pop();
            }
        }
    }
    known.remove(&root)
}

fn evaluate_node(function: &Function, value: Value, args: &[Sum]) -> Option<Sum> {
    let is_number = |sum: &Sum| sum.plus.is_none() && sum.minus.is_none();
    match (function.op(value), args) {
        (Op::Const(number), _) => Some(Sum { number, ..Sum::default() }),
        (Op::Global(symbol, offset), _) => {
            Some(Sum { plus: Some(symbol), minus: None, number: offset.into() })
        }
        (op, _) if args.iter().all(is_number) => {
            let types = function.args(value).iter().map(|&arg| function.ty(arg));
            let args: Vec<_> = types.zip(args.iter().map(|sum| sum.number)).collect();
            Some(Sum { number: ir::evaluate(op, function.ty(value), &args)?, ..Sum::default() })
        }
        (Op::Add, &[left, right]) => left.add(right),
        (Op::Sub, &[left, Sum { plus, minus, number }]) => {
            left.add(Sum { plus: minus, minus: plus, number: number.wrapping_neg() })
        }
        (Op::Trunc, &[sum]) => Some(sum),
        _ => None,
    }
}
