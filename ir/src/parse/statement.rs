//! Reads one line of a block: a slot, an operation or a terminator.

use super::body::Body;
use super::tokens::{Kind, Result, Token};
use crate::{Block, Edge, Exit, Line, Op, Place, SlotData, Terminator, Type, Value, typing};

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
            text => match Op::from_name(text) {
                Some(op) => (op, self.operands()?),
                None => return Err(word.error(format!("there is no operation `{text}`"))),
            },
        };
        let ty = ty.or_else(|| self.implied_result(op, &args)).ok_or_else(|| {
            let example = format!("{}: i32 = {} …", name.map_or("x", |name| name.text), word.text);
            match args.iter().find_map(|&arg| self.undefined_name(arg)) {
                Some(arg) => arg.error(format!("`{}` is not defined above", arg.text)).with_note(
                    format!("if it is defined below, state the result's type: `{example}`"),
                ),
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

    fn implied_result(&self, op: Op, args: &[Value]) -> Option<Type> {
        let (module, function) = (&self.parser.module, &self.function);
        let mut known = args.iter().map(|&arg| function.ty(arg)).enumerate();
        match op {
            Op::Call(sig) => Some(*function.callees[sig].results.first().unwrap_or(&Type::Void)),
            Op::Compare(_) => {
                Some(known.map(|(_, ty)| ty).find(|ty| ty.is_vector()).unwrap_or(Type::I8))
            }
            Op::SecondResult => match function.op(*args.first()?) {
                Op::Call(sig) => function.callees[sig].results.get(1).copied(),
                _ => None,
            },
            _ => typing::fixed_result(module, op).or_else(|| {
                // No operation asks for this type, so it shows which arguments follow the result.
                let probe = Type::V2I64;
                let follows =
                    |index| typing::fixed_argument(module, op, probe, index) == Some(probe);
                known.find(|&(index, ty)| ty != Type::Void && follows(index)).map(|(_, ty)| ty)
            }),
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

    fn intrinsic(&mut self) -> Result<Op> {
        let name = self.parser.tokens.expect_kind(Kind::Word, "the intrinsic's name")?;
        let found = self.parser.module.intrinsics.iter().find(|(_, each)| each.name == name.text);
        found.map(|(id, _)| Op::Intrinsic(id)).ok_or_else(|| {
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
        Ok(Some(Terminator { exit, args: args.into(), edges, line: Line::default() }))
    }
}
