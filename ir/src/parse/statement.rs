//! Reads one line of a block: a slot, an operation or a terminator.

use super::body::Body;
use super::tokens::{Kind, Result, Token};
use crate::keywords::{self, DIALECTS};
use crate::{
    Block, Edge, Exit, InlineAsm, Line, Op, Place, SlotData, Table, Terminator, Type, Value,
    implied,
};

impl<'a> Body<'_, 'a> {
    pub fn statement(&mut self, block: Block) -> Result<()> {
        let tokens = &mut self.parser.tokens;
        let first = tokens.expect_kind(Kind::Word, "an operation")?;
        let place = if matches!(tokens.peek(0).text, "=" | ":") {
            let ty = if tokens.eat(":") { Some(tokens.ty()?) } else { None };
            tokens.expect("=")?;
            let word = tokens.expect_kind(Kind::Word, "an operation")?;
            if word.text == "slot" {
                let data = SlotData { size: tokens.integer()?, align: tokens.alignment()? };
                let slot = self.function.slots.push(data);
                return self.define(first, Op::Slot(slot, 0), Type::I64, &[]).map(drop);
            }
            Place::Value(self.operation(word, Some(first), ty)?)
        } else if let Some(end) = self.terminator(first)? {
            self.function.blocks[block].end = end;
            self.open = None;
            Place::End(block)
        } else {
            Place::Value(self.operation(first, None, None)?)
        };
        let span = self.parser.tokens.span_from(first);
        self.parser.spans.insert((self.function.symbol, place), span);
        let line = self.parser.tokens.source_line()?;
        if let Place::Value(value) = place {
            self.function.nodes[value].line = line;
            self.function.blocks[block].body.push(value);
        } else {
            self.function.blocks[block].end.line = line;
        }
        Ok(())
    }

    fn operation(
        &mut self,
        word: Token,
        name: Option<Token<'a>>,
        ty: Option<Type>,
    ) -> Result<Value> {
        let (op, args) = match word.text {
            "call" => self.call(ty)?,
            "thread_local" => (Op::ThreadLocal(self.parser.symbol()?), Vec::new()),
            "intrinsic" => (self.intrinsic()?, self.arguments()?),
            "asm" => self.inline_asm()?,
            "lookup" => self.lookup(word, ty)?,
            "result" => (Op::Result(self.parser.tokens.integer()?), self.operands()?),
            "second_result" if self.parser.version == 1 => (Op::Result(1), self.operands()?),
            text => match Op::from_name(text) {
                Some(op) => (op, self.operands()?),
                None => return Err(word.error(format!("there is no operation `{text}`"))),
            },
        };
        let ty = ty
            .or_else(|| implied::result(&self.parser.module, &self.function, op, &args))
            .ok_or_else(|| {
                let example =
                    format!("{}: i32 = {} …", name.map_or("x", |name| name.text), word.text);
                match args.iter().find_map(|&arg| self.undefined_name(arg)) {
                    Some(arg) => {
                        arg.error(format!("`{}` is not defined above", arg.text)).with_note(
                            format!("if it is defined below, state the result's type: `{example}`"),
                        )
                    }
                    None => word
                        .error("the result's type does not follow from the arguments")
                        .with_note(format!("write it after the name, as in `{example}`")),
                }
            })?;
        match name {
            Some(name) if ty == Type::Void => {
                Err(name.error(format!("this `{}` gives no value to name", word.text)))
            }
            Some(name) => self.define(name, op, ty, &args),
            None => Ok(self.function.add_node(op, ty, &args, Line::default())),
        }
    }

    /// `[1, 2, …]`, as numbers of type `ty`.
    fn numbers(&mut self, ty: Type) -> Result<Vec<i64>> {
        let (tokens, mut numbers) = (&mut self.parser.tokens, Vec::new());
        tokens.expect("[")?;
        while tokens.list_goes_on("]")? {
            numbers.push(tokens.expect_kind(Kind::Number, "a number")?.constant(ty)?);
        }
        Ok(numbers)
    }

    fn lookup(&mut self, word: Token, ty: Option<Type>) -> Result<(Op, Vec<Value>)> {
        let ty = ty.filter(|ty| !ty.is_vector()).ok_or_else(|| {
            word.error("this needs the type of its entries, as in `x: i8 = lookup i [1, 2]`")
        })?;
        let index = self.operand()?;
        match &self.numbers(ty)?[..] {
            [] => Err(word.error("a table has at least one entry")),
            entries => Ok((Op::Lookup(Table::new(ty, entries)), vec![index])),
        }
    }

    fn call(&mut self, ty: Option<Type>) -> Result<(Op, Vec<Value>)> {
        let callee = self.operand()?;
        let (mut signature, mut args) = self.signature(Self::operand)?;
        if signature.returns_f80 {
            signature.params.pop();
        } else if signature.results.is_empty() {
            signature.results.extend(ty);
        }
        args.insert(0, callee);
        Ok((Op::Call(self.function.callees.push(signature)), args))
    }

    fn inline_asm(&mut self) -> Result<(Op, Vec<Value>)> {
        let (template, constraints) = (self.parser.quoted_name()?, self.strings()?);
        let mut asm = InlineAsm { template, constraints, ..InlineAsm::default() };
        let args = self.arguments()?;
        while self.parser.tokens.eat(if asm.results.is_empty() { "->" } else { "," }) {
            asm.results.push(self.parser.tokens.ty()?);
        }
        if self.parser.tokens.eat("clobbers") {
            asm.clobbers = self.strings()?;
        }
        asm.is_volatile = self.parser.tokens.eat("volatile");
        asm.dialect = self.parser.tokens.eat_with(|word| keywords::lookup(DIALECTS, word));
        Ok((Op::Asm(asm.leak()), args))
    }

    /// `["a", "b", …]`
    fn strings(&mut self) -> Result<Vec<String>> {
        let mut strings = Vec::new();
        self.parser.tokens.expect("[")?;
        while self.parser.tokens.list_goes_on("]")? {
            strings.push(self.parser.quoted_name()?);
        }
        Ok(strings)
    }

    fn intrinsic(&mut self) -> Result<Op> {
        let name = self.parser.tokens.expect_kind(Kind::Word, "the intrinsic's name")?;
        let found = self.parser.module.intrinsics.iter().find(|(_, each)| each.name == name.text);
        found.map(|(id, _)| self.parser.module.intrinsic_op(id)).ok_or_else(|| {
            let note = "`--isa FILE.td` adds instructions, and `tdcc isa list` shows them";
            name.error(format!("the target has no intrinsic `{}`", name.text)).with_note(note)
        })
    }

    fn operand(&mut self) -> Result<Value> {
        let tokens = &mut self.parser.tokens;
        let first = tokens.peek(0);
        let op = match first.kind {
            Kind::Symbol => Op::Global(self.parser.symbol()?, self.parser.tokens.offset()?),
            Kind::Number => {
                tokens.take();
                return Ok(self.bare_number(first));
            }
            Kind::Word
                if tokens.peek(1).kind == Kind::Number && Type::from_name(first.text).is_some() =>
            {
                let ty = tokens.ty()?;
                return Ok(self.function.constant(ty, tokens.take().constant(ty)?));
            }
            Kind::Word
                if tokens.peek(1).text == "["
                    && Type::from_name(first.text).is_some_and(Type::is_vector) =>
            {
                let ty = tokens.ty()?;
                let lanes = self.numbers(ty.lane())?;
                if lanes.len() != ty.lanes() as usize {
                    let (needed, given) = (ty.lanes(), lanes.len());
                    return Err(first.error(format!("a {ty} has {needed} lanes, not {given}")));
                }
                return Ok(self.function.constant_bits(ty, ty.from_lanes(lanes)));
            }
            Kind::Word => {
                tokens.take();
                let value = self.value_named(first);
                let Op::Slot(slot, _) = self.function.op(value) else { return Ok(value) };
                Op::Slot(slot, self.parser.tokens.offset()?)
            }
            _ => return Err(tokens.expected("a value")),
        };
        Ok(self.function.add_node(op, Type::I64, &[], Line::default()))
    }

    /// Values with commas between them, to the end of the statement.
    fn operands(&mut self) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        if !self.parser.tokens.at_line_end() && self.parser.tokens.peek(0).text != "!" {
            while values.is_empty() || self.parser.tokens.eat(",") {
                values.push(self.operand()?);
            }
        }
        Ok(values)
    }

    /// Values in parentheses, which may be missing if there are none.
    fn arguments(&mut self) -> Result<Vec<Value>> {
        let mut values = Vec::new();
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.list_goes_on(")")? {
                values.push(self.operand()?);
            }
        }
        Ok(values)
    }

    fn edge(&mut self) -> Result<Edge> {
        let name = self.parser.tokens.expect_kind(Kind::Word, "a block's name")?;
        let (block, args) = (self.block_named(name), self.arguments()?.into());
        Ok(Edge { block, args, cold: self.parser.tokens.eat("cold") })
    }

    fn edge_after_comma(&mut self) -> Result<Edge> {
        self.parser.tokens.expect(",")?;
        self.edge()
    }

    /// The terminator that starts with `word`, if one does.
    fn terminator(&mut self, word: Token) -> Result<Option<Terminator>> {
        let (mut args, mut edges) = (Vec::new(), Vec::new());
        if matches!(word.text, "branch" | "switch" | "table" | "indirect") {
            args.push(self.operand()?);
        }
        let exit = match word.text {
            "unreachable" => Exit::Unreachable,
            "return" => {
                args = self.operands()?;
                Exit::Return
            }
            "jump" => {
                edges.push(self.edge()?);
                Exit::Jump
            }
            "branch" => {
                edges.extend([self.edge_after_comma()?, self.edge_after_comma()?]);
                Exit::Branch
            }
            "switch" => {
                edges.push(self.edge_after_comma()?);
                let known = Some(self.function.ty(args[0])).filter(|ty| ty.is_int());
                let mut cases = Vec::new();
                self.parser.tokens.expect("[")?;
                while self.parser.tokens.list_goes_on("]")? {
                    let case = self.parser.tokens.expect_kind(Kind::Number, "a case's number")?;
                    cases.push(case.constant(known.unwrap_or(Type::I64))?);
                    self.parser.tokens.expect(":")?;
                    edges.push(self.edge()?);
                }
                Exit::Switch(cases.into())
            }
            "table" | "indirect" => {
                self.parser.tokens.expect("[")?;
                while self.parser.tokens.list_goes_on("]")? {
                    edges.push(self.edge()?);
                }
                if word.text == "table" { Exit::Table } else { Exit::Indirect }
            }
            _ => return Ok(None),
        };
        Ok(Some(Terminator { exit, args: args.into(), edges: edges.into(), line: Line::default() }))
    }
}
