//! Writes a function.

use std::fmt::{self, Write};

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Name, Offset, Quoted, write_attributes, write_function_attributes};
use crate::keywords::{self, DIALECTS, INLININGS};
use crate::{
    Block, Edge, Exit, Function, InlineAsm, Line, Module, Op, Passing, Place, Signature,
    Terminator, Type, Value, implied,
};

/// Prints one function, also one that the verifier refuses.
pub(super) struct Printer<'a> {
    pub out: String,
    module: &'a Module,
    function: &'a Function,
    mark: Option<Place>,
    order: Vec<Block>,
    block_numbers: SecondaryMap<Block, usize>,
    value_numbers: SecondaryMap<Value, Option<u32>>,
}

impl<'a> Printer<'a> {
    pub fn new(module: &'a Module, function: &'a Function, mark: Option<Place>) -> Self {
        let mut edges = function.blocks.values().flat_map(|block| &block.end.edges);
        let mut order = match edges.all(|edge| function.blocks.is_valid(edge.block)) {
            true => function.reverse_postorder(),
            false => function.blocks.keys().collect(),
        };
        order.sort_unstable();
        let (mut block_numbers, mut value_numbers) = (SecondaryMap::new(), SecondaryMap::new());
        let mut numbers = 0..;
        for (number, &block) in order.iter().enumerate() {
            block_numbers[block] = number;
            let data = &function.blocks[block];
            for &value in data.params.iter().chain(&data.body) {
                if function.ty(value) != Type::Void {
                    value_numbers[value] = numbers.next();
                }
            }
        }
        Printer { out: String::new(), module, function, mark, order, block_numbers, value_numbers }
    }

    pub fn function(&mut self) -> fmt::Result {
        let function = self.function;
        write!(self.out, "function {}", Name(self.module, function.symbol))?;
        let params = &function.blocks[Block::ENTRY].params;
        self.signature(&function.signature, params, |this, param| {
            this.definition(param)?;
            let mut restricted = function.restrict_params.iter();
            let is_restricted = restricted.any(|&it| params.get(it as usize) == Some(&param));
            this.out.write_str(if is_restricted { " restrict" } else { "" })
        })?;
        write_attributes(&mut self.out, self.module, function.symbol)?;
        write_function_attributes(&mut self.out, function.attributes)?;
        match keywords::name(INLININGS, function.inlining) {
            "" => self.out.push_str(" {"),
            word => write!(self.out, " {word} {{")?,
        }
        self.end_line(function.line, Place::Header)?;
        for (slot, data) in &function.slots {
            writeln!(self.out, "    {slot} = slot {} align {}", data.size, data.align)?;
        }
        for block in std::mem::take(&mut self.order) {
            let data = &function.blocks[block];
            if block != Block::ENTRY {
                write!(self.out, "block{}", self.block_numbers[block])?;
                if !data.params.is_empty() {
                    self.list("(", &data.params, ")", |this, _, &param| this.definition(param))?;
                }
                self.out.push_str(":\n");
            }
            for &value in &data.body {
                self.operation(value)?;
                self.end_line(function.nodes[value].line, Place::Value(value))?;
            }
            self.terminator(&data.end)?;
            self.end_line(data.end.line, Place::End(block))?;
        }
        self.out.write_str("}\n")
    }

    fn end_line(&mut self, line: Line, place: Place) -> fmt::Result {
        match line {
            Line { number: 0, .. } => {}
            Line { file: 0, number } => write!(self.out, " !{number}")?,
            Line { file, number } => write!(self.out, " !{file}:{number}")?,
        }
        self.out.write_str(if self.mark == Some(place) { "  ; <<<<<<<< here\n" } else { "\n" })
    }

    fn list<T>(
        &mut self,
        open: &str,
        items: &[T],
        close: &str,
        item: impl Fn(&mut Self, usize, &T) -> fmt::Result,
    ) -> fmt::Result {
        self.out.push_str(open);
        for (index, each) in items.iter().enumerate() {
            self.out.push_str(if index == 0 { "" } else { ", " });
            item(self, index, each)?;
        }
        self.out.write_str(close)
    }

    /// The parameters or arguments of `signature`, and its results.
    fn signature(
        &mut self,
        signature: &Signature,
        values: &[Value],
        value: impl Fn(&mut Self, Value) -> fmt::Result,
    ) -> fmt::Result {
        let close = match signature.variadic {
            false => ")",
            true if values.is_empty() => "...)",
            true => ", ...)",
        };
        self.list("(", values, close, |this, index, &each| {
            value(this, each)?;
            match signature.params.get(index).map(|param| param.passing) {
                None | Some(Passing::Direct) => Ok(()),
                Some(Passing::WithNext { align }) => write!(this.out, " with_next align {align}"),
                Some(Passing::Copy { size, align }) => {
                    write!(this.out, " copy {size} align {align}")
                }
            }
        })?;
        let x87 = std::iter::repeat_n("f80", signature.f80_offsets().len());
        self.results(signature.callee_results().iter().map(|ty| ty.name()).chain(x87).collect())?;
        self.out.push_str(if signature.returns_twice { " returns_twice" } else { "" });
        self.out.push_str(if signature.must_tail { " must_tail" } else { "" });
        self.out.push_str(if signature.no_track { " no_track" } else { "" });
        if !signature.unwind_actions.is_empty() {
            let actions = &signature.unwind_actions;
            self.list(" catch [", actions, "]", |this, _, action| write!(this.out, "{action}"))?;
        }
        Ok(())
    }

    fn results(&mut self, types: Vec<&str>) -> fmt::Result {
        if types.is_empty() { Ok(()) } else { write!(self.out, " -> {}", types.join(", ")) }
    }

    fn inline_asm(&mut self, asm: &InlineAsm, args: &[Value]) -> fmt::Result {
        let quoted =
            |this: &mut Self, _, text: &String| write!(this.out, "{}", Quoted(text.as_bytes()));
        write!(self.out, " {}", Quoted(asm.template.as_bytes()))?;
        self.list(" [", &asm.constraints, "]", quoted)?;
        self.list("(", args, ")", |this, _, &arg| this.operand(arg, None))?;
        self.results(asm.results.iter().map(|ty| ty.name()).collect())?;
        if !asm.clobbers.is_empty() {
            self.list(" clobbers [", &asm.clobbers, "]", quoted)?;
        }
        self.out.push_str(if asm.is_volatile { " volatile" } else { "" });
        asm.dialect.iter().try_for_each(|&it| write!(self.out, " {}", keywords::name(DIALECTS, it)))
    }

    fn definition(&mut self, value: Value) -> fmt::Result {
        self.operand(value, None)?;
        write!(self.out, ": {}", self.function.ty(value))
    }

    fn number(&mut self, ty: Type, bits: i64) -> fmt::Result {
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits as u64));
        match ty {
            Type::F32 if single.is_finite() => write!(self.out, "{single:?}"),
            Type::F64 if double.is_finite() => write!(self.out, "{double:?}"),
            _ if ty.is_int() => write!(self.out, "{bits}"),
            _ => write!(self.out, "{:#x}", ty.unsigned(bits)),
        }
    }

    /// A use of `value` where a constant without a type would be read as `implied`.
    fn operand(&mut self, value: Value, implied: Option<Type>) -> fmt::Result {
        let (out, ty) = (&mut self.out, self.function.ty(value));
        match (self.function.op(value), self.value_numbers[value]) {
            (Op::Const(bits), _) => {
                if implied != Some(ty) {
                    write!(out, "{ty} ")?;
                }
                self.number(ty, bits)
            }
            (Op::Vector(&bits), _) => {
                let lanes: Vec<i64> = ty.to_lanes(bits).collect();
                self.list(&format!("{ty} ["), &lanes, "]", |this, _, &it| {
                    this.number(ty.lane(), it)
                })
            }
            (Op::Global(symbol, offset), _) => {
                write!(out, "{}{}", Name(self.module, symbol), Offset(offset.into()))
            }
            (Op::Slot(slot, offset), _) => write!(out, "{slot}{}", Offset(offset.into())),
            (_, Some(number)) => write!(out, "v{number}"),
            (op, None) => write!(out, "misplaced_{}_{}", op.name(), value.index()),
        }
    }

    fn operation(&mut self, value: Value) -> fmt::Result {
        let (module, function) = (self.module, self.function);
        let (op, args) = (function.op(value), function.args(value));
        self.out.push_str("    ");
        if function.ty(value) != Type::Void {
            self.definition(value)?;
            self.out.push_str(" = ");
        }
        self.out.push_str(op.name());
        let argument = |this: &mut Self, index, &arg: &Value| {
            this.operand(arg, implied::argument(module, function, value, index))
        };
        match op {
            Op::Call(sig) if function.callees.is_valid(sig) && !args.is_empty() => {
                self.list(" ", &args[..1], "", argument)?;
                let signature = &function.callees[sig];
                self.signature(signature, &args[1..], |this, arg| this.operand(arg, None))
            }
            Op::Intrinsic(id, _) if module.intrinsics.is_valid(id) => {
                write!(self.out, " {}", module.intrinsics[id].name)?;
                self.list("(", args, ")", argument)
            }
            Op::Intrinsic(id, _) => write!(self.out, " {id}"),
            Op::Asm(asm) => self.inline_asm(asm, args),
            Op::Result(index) => self.list(&format!(" {index} "), args, "", argument),
            Op::Lookup(table) | Op::TableAddress(table) => {
                self.list(" ", args, " ", argument)?;
                self.list("[", table.entries(), "]", |this, _, &bits| this.number(table.ty(), bits))
            }
            Op::ThreadLocal(symbol) => write!(self.out, " {}", Name(module, symbol)),
            _ => self.list(if args.is_empty() { "" } else { " " }, args, "", argument),
        }
    }

    fn edge(&mut self, edge: &Edge) -> fmt::Result {
        let function = self.function;
        write!(self.out, "block{}", self.block_numbers[edge.block])?;
        if !edge.args.is_empty() {
            let params = function.blocks.get(edge.block).map_or(&[][..], |block| &block.params);
            self.list("(", &edge.args, ")", |this, index, &arg| {
                this.operand(arg, params.get(index).map(|&param| function.ty(param)))
            })?;
        }
        self.out.write_str(if edge.cold { " cold" } else { "" })
    }

    fn terminator(&mut self, end: &Terminator) -> fmt::Result {
        let word = match end.exit {
            Exit::Unreachable => "unreachable",
            Exit::Return => "return",
            Exit::Jump => "jump",
            Exit::Branch => "branch",
            Exit::Switch(_) => "switch",
            Exit::Table => "table",
            Exit::Indirect => "indirect",
        };
        write!(self.out, "    {word}")?;
        self.list(
            if end.args.is_empty() { "" } else { " " },
            &end.args,
            "",
            |this, index, &arg| {
                this.operand(arg, implied::exit_argument(this.function, end, index))
            },
        )?;
        let edge = |this: &mut Self, _, edge: &Edge| this.edge(edge);
        match &end.exit {
            Exit::Unreachable | Exit::Return => Ok(()),
            Exit::Jump => self.list(" ", &end.edges, "", edge),
            Exit::Branch => self.list(", ", &end.edges, "", edge),
            Exit::Table | Exit::Indirect => self.list(" [", &end.edges, "]", edge),
            Exit::Switch(cases) => {
                self.list(", ", end.edges.get(..1).unwrap_or_default(), " [\n", edge)?;
                for (case, edge) in cases.iter().zip(end.edges.iter().skip(1)) {
                    write!(self.out, "        {case}: ")?;
                    self.edge(edge)?;
                    self.out.push_str(",\n");
                }
                self.out.write_str("    ]")
            }
        }
    }
}
