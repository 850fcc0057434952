//! Reads a function, and lowers each instruction as soon as it is read.

mod abi;
mod address;
mod asm;
mod atomics;
mod call;
mod cast;
mod constant;
mod control;
mod exceptions;
mod floats;
mod instruction;
mod integer;
mod integer_intrinsics;
mod intrinsic;
mod limbs;
mod locals;
mod masked;
mod memory;
mod packed;
mod phi;
mod strict;
mod vector;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::{Block, Builder, Function, Module, Op, Signature, Symbol, SymbolKind, Value};

use super::Result;
use super::attributes::ValueAttributes;
use super::cursor::{Cursor, Name};
use super::metadata::branch_weights;
use super::types::{MAX_PARTS, Ty, Types};
use super::unit::{FunctionHeader, Labels, Unit};
use crate::lower::Library;
use locals::Locals;

/// An edge is cold if another weighs this many times as much. `__builtin_expect` gives 2000.
const COLD_RATIO: u64 = 100;

/// About how much text makes one node.
const BYTES_PER_NODE: usize = 36;

type Parts = SmallVec<[Value; 4]>;

/// An LLVM value, as the scalars or vectors of our IR that hold it.
pub struct Operand {
    ty: Ty,
    pub parts: Parts,
}

impl Clone for Operand {
    /// Much quicker than the derived one for the usual single part.
    #[inline(always)]
    fn clone(&self) -> Operand {
        match *self.parts {
            [only] => Operand::new(self.ty, only),
            _ => Operand { ty: self.ty, parts: Parts::from_slice(&self.parts) },
        }
    }
}

impl Operand {
    #[inline]
    fn new(ty: Ty, value: Value) -> Operand {
        Operand { ty, parts: Parts::from_buf_and_len([value; 4], 1) }
    }

    fn void() -> Operand {
        Operand { ty: Ty::Void, parts: Parts::new() }
    }

    /// The lowest part, which for most types is the only one.
    #[inline]
    fn value(&self) -> Value {
        self.parts[0]
    }
}

/// The library functions that a body calls. Until [`Body::define`] declares them, they have
/// symbols beyond the module's.
struct Imports {
    first: usize,
    names: Vec<String>,
}

impl Library for Imports {
    fn function(&mut self, name: &str) -> Symbol {
        let index = self.names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.names.len() - 1
        });
        Symbol::new(self.first + index)
    }
}

/// A function that has been read.
pub struct Body {
    function: Function,
    imports: Imports,
}

impl Body {
    pub fn define(mut self, module: &mut Module) {
        let Imports { first, names } = self.imports;
        let symbols: Vec<_> =
            names.iter().map(|name| module.declare(name, SymbolKind::Function)).collect();
        if !symbols.is_empty() {
            for node in self.function.nodes.values_mut() {
                if let Op::Global(symbol, _) = &mut node.op
                    && let Some(index) = symbol.index().checked_sub(first)
                {
                    *symbol = symbols[index];
                }
            }
        }
        module.define_function(self.function);
    }
}

/// The state of reading one function or initialiser.
pub struct Reader<'a> {
    unit: &'a Unit<'a>,
    module: &'a Module,
    pub cursor: Cursor<'a>,
    pub types: Types<'a>,
    pub b: Builder,
    imports: Imports,
    locals: Locals<'a>,
    phis: Vec<phi::Phi>,
    /// For a mask, by its parts, its registers with lanes as wide as those compared.
    compared: FxHashMap<Parts, Parts>,
    unwinding: exceptions::Unwinding,
    labels: Option<&'a Labels<'a>>,
    result: abi::Returned,
    /// The most that the slots of `alloca`s take.
    slot_bytes: u64,
    scope_files: FxHashMap<usize, u16>,
    /// Where the instruction or constant expression that is being read starts.
    start: usize,
    /// How deep in constant expressions the cursor is.
    nesting: u32,
}

/// Reads a function. A declaration is only checked.
pub fn read_function<'a>(
    unit: &'a Unit<'a>,
    module: &'a Module,
    header: &FunctionHeader<'a>,
) -> Result<Option<Body>> {
    let mut reader =
        Reader::new(unit, module, Cursor::new(unit.text, header.result_at), header.symbol);
    let result_attributes = ValueAttributes::read(&mut reader.cursor, &mut reader.types)?;
    let result = reader.types.read(&mut reader.cursor)?;
    if reader.cursor.peek() != b'@' {
        return Err(reader.cursor.expected("the function's name"));
    }
    let Some(body) = &header.body else {
        reader.cursor.move_to(header.params_at);
        return reader.params().map(|_| None);
    };
    reader.locals.expect_text(body.len());
    reader.b.function.reserve(body.len() / BYTES_PER_NODE, 0);
    reader.labels = unit.labels.get(&header.name);
    reader.b.function.inlining = header.attributes.inlining;
    reader.b.function.attributes = header.attributes.code;
    if let Some(node) = header.subprogram {
        reader.b.line = unit.metadata.line(node, &mut reader.scope_files)?;
        reader.b.function.line = reader.b.line;
    }
    reader.receive_params(result, result_attributes, header.params_at)?;
    reader.cursor = Cursor::new(&unit.text[..body.end], body.start + 1);
    reader.blocks()?;
    for &(label, at) in reader.labels.into_iter().flat_map(|labels| &labels.names) {
        reader.block_named(label, at)?;
    }
    reader.connect_phis()?;
    reader.connect_landing_pads()?;
    reader.resolve_locals()?;
    Ok(Some(Body { function: reader.b.function, imports: reader.imports }))
}

impl<'a> Reader<'a> {
    pub fn new(unit: &'a Unit<'a>, module: &'a Module, cursor: Cursor<'a>, symbol: Symbol) -> Self {
        Reader {
            unit,
            module,
            cursor,
            types: Types::on_top_of(&unit.types),
            b: Builder::new(Function::new(symbol, Signature::default())),
            imports: Imports { first: module.symbols.len(), names: Vec::new() },
            locals: Locals::default(),
            phis: Vec::new(),
            compared: FxHashMap::default(),
            unwinding: Default::default(),
            labels: None,
            result: abi::Returned::default(),
            slot_bytes: 0,
            scope_files: FxHashMap::default(),
            start: cursor.at,
            nesting: 0,
        }
    }

    fn blocks(&mut self) -> Result<()> {
        let mut is_entry = true;
        while is_entry || !self.cursor.eat(b'}') {
            if self.cursor.eat_word("uselistorder") {
                self.cursor.skip_statement()?;
                continue;
            }
            let (start, mut after) = (self.cursor.at, self.cursor);
            let label = match after.peek() {
                b'%' | b'}' | b'#' => None,
                _ => Some(after.bare_name()?).filter(|_| after.eat(b':')),
            };
            if label.is_some() {
                self.cursor = after;
            }
            let block = self.define_block(label, is_entry, start)?;
            self.b.block = block;
            self.instructions(block)?;
            self.locals.sources.push((block, self.b.block));
            is_entry = false;
        }
        Ok(())
    }

    /// Reads up to a terminator.
    fn instructions(&mut self, block: Block) -> Result<()> {
        let mut may_be_phi = true;
        loop {
            self.start = self.cursor.at;
            let name = match self.cursor.peek() {
                b'%' => {
                    let name = self.cursor.name(b'%')?;
                    self.cursor.expect(b'=')?;
                    Some(name)
                }
                b'#' if self.cursor.text[self.start..].starts_with(b"#dbg_") => {
                    self.cursor.skip_line();
                    continue;
                }
                _ => None,
            };
            let (start, first_node) = (self.start, self.b.function.nodes.len());
            let opcode = self.cursor.peek_word();
            if opcode.is_empty() {
                return Err(self.cursor.expected("an instruction, and at last a terminator"));
            }
            self.cursor.pass(opcode);
            let (mut result, mut is_last) = (Operand::void(), false);
            match opcode {
                b"br" | b"ret" | b"switch" | b"unreachable" | b"indirectbr" | b"resume" => {
                    self.terminator(opcode)?;
                    is_last = true;
                }
                b"invoke" => (result, is_last) = (self.invoke()?, true),
                b"callbr" => (result, is_last) = (self.asm_goto()?, true),
                b"phi" if may_be_phi => result = self.phi(block)?,
                b"landingpad" if may_be_phi => {
                    (result, may_be_phi) = (self.landing_pad(block)?, false)
                }
                _ => {
                    may_be_phi = false;
                    result = self.instruction(opcode)?;
                }
            }
            match (name, result.ty) {
                (None, Ty::Void) => {}
                (Some(_), Ty::Void) => return self.fail("this instruction gives no value to name"),
                _ => self.define_value(name, result, start)?,
            }
            if self.cursor.peek() == b',' {
                self.attachments(first_node, is_last)?;
            }
            if is_last {
                return Ok(());
            }
        }
    }

    /// Reads the metadata after an instruction, whose nodes start at `first_node`.
    fn attachments(&mut self, first_node: usize, is_terminator: bool) -> Result<()> {
        let metadata = &self.unit.metadata;
        while self.cursor.eat(b',') {
            let kind = self.cursor.name(b'!')?;
            if !matches!(kind, Name::Text(b"dbg" | b"prof")) && self.cursor.eat_numbered(b'!') {
                continue;
            }
            let node = metadata.node(&mut self.cursor, self.unit.text)?;
            let function = &mut self.b.function;
            match kind {
                Name::Text(b"dbg") => {
                    self.b.line = metadata.line(node, &mut self.scope_files)?;
                    let nodes = function.nodes.values_mut().skip(first_node);
                    nodes
                        .filter(|node| !node.op.is_constant())
                        .for_each(|node| node.line = self.b.line);
                    function.blocks[self.b.block].end.line = self.b.line;
                }
                Name::Text(b"prof") if is_terminator => {
                    let weights = branch_weights(node).unwrap_or_default();
                    let heaviest = weights.iter().copied().max().unwrap_or(0);
                    for (edge, weight) in
                        function.blocks[self.b.block].end.edges.iter_mut().zip(weights)
                    {
                        edge.cold = weight < heaviest / COLD_RATIO;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The type of a value.
    #[inline]
    fn value_type(&mut self) -> Result<Ty> {
        let start = self.cursor.at;
        let ty = self.types.read_sized(&mut self.cursor)?;
        if !matches!(ty, Ty::Int(_) | Ty::Ptr) {
            self.check_value_type(start, ty)?;
        }
        Ok(ty)
    }

    fn check_value_type(&self, start: usize, ty: Ty) -> Result<()> {
        if self.types.layout(ty).parts <= MAX_PARTS && ty != Ty::Opaque {
            return Ok(());
        }
        let mut error = self
            .cursor
            .error(start, format!("values of type `{}` are not supported", self.types.show(ty)));
        let rule = format!(
            "a value may hold up to {MAX_PARTS} scalars, and no `half`, `bfloat` or `fp128`"
        );
        error.notes.push(rule);
        Err(error)
    }

    /// A type and a value.
    #[inline]
    fn typed_operand(&mut self) -> Result<Operand> {
        let ty = self.value_type()?;
        self.operand(ty)
    }

    /// A comma, a type and a value.
    #[inline]
    fn next_operand(&mut self) -> Result<Operand> {
        self.cursor.expect(b',')?;
        self.typed_operand()
    }

    /// A type that must be `ty`, and a value.
    #[inline]
    fn operand_of(&mut self, ty: Ty) -> Result<Operand> {
        self.expect_type(ty)?;
        self.operand(ty)
    }

    #[inline]
    fn expect_type(&mut self, expected: Ty) -> Result<()> {
        let start = self.cursor.at;
        match self.types.read(&mut self.cursor)? {
            found if found == expected => Ok(()),
            found => {
                let (expected, found) = (self.types.show(expected), self.types.show(found));
                self.cursor.fail(start, format!("expected the type `{expected}`, found `{found}`"))
            }
        }
    }

    /// A value of type `ty`.
    #[inline]
    fn operand(&mut self, ty: Ty) -> Result<Operand> {
        if self.cursor.peek() == b'%' && self.nesting == 0 {
            self.local(ty)
        } else {
            self.constant(ty)
        }
    }

    /// An error about the instruction.
    #[cold]
    fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        self.cursor.fail(self.start, message)
    }

    /// Says that `what`, which LLVM has, cannot be compiled for `ty`.
    #[cold]
    fn unsupported<T>(&self, what: &str, ty: Ty) -> Result<T> {
        self.fail(format!("{what} is not supported for `{}`", self.types.show(ty)))
    }

    /// Fails unless `holds`, because the instruction needs `what` where it has `ty`.
    #[inline]
    fn require(&self, holds: bool, what: &str, ty: Ty) -> Result<()> {
        if holds {
            Ok(())
        } else {
            self.fail(format!("this needs {what}, not `{}`", self.types.show(ty)))
        }
    }
}
