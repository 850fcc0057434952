//! Reads a function: its header, its blocks and the names in it.
//!
//! A value or a block may be used above its definition. So the types of bare numbers, and those of
//! a call's arguments, are settled when the whole function has been read.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::Parser;
use super::tokens::{Kind, Result, Token};
use crate::{
    Block, Function, Line, Op, Param, Passing, Place, Signature, Symbol, Type, Value, implied,
};

pub struct Body<'p, 'a> {
    pub parser: &'p mut Parser<'a>,
    pub function: Function,
    /// The block being filled, until its terminator.
    pub open: Option<Block>,
    values: FxHashMap<&'a str, Value>,
    defined: EntitySet<Value>,
    blocks: FxHashMap<&'a str, Block>,
    /// The blocks in the order of their labels.
    labelled: Vec<Block>,
    is_labelled: EntitySet<Block>,
    /// The first mention of each name.
    value_mentions: Vec<(Value, Token<'a>)>,
    block_mentions: Vec<(Block, Token<'a>)>,
    /// The constants that wait for a type.
    bare_numbers: Vec<(Value, Token<'a>)>,
}

/// Reads from the `(` after the function's name to its `}`.
pub fn parse(parser: &mut Parser, symbol: Symbol) -> Result<()> {
    let mut body = Body {
        parser,
        function: Function::new(symbol, Signature::default()),
        open: Some(Block::ENTRY),
        values: FxHashMap::default(),
        defined: EntitySet::new(),
        blocks: FxHashMap::default(),
        labelled: vec![Block::ENTRY],
        is_labelled: EntitySet::new(),
        value_mentions: Vec::new(),
        block_mentions: Vec::new(),
        bare_numbers: Vec::new(),
    };
    body.header()?;
    body.blocks()?;
    body.check_names()?;
    body.settle_types()?;
    body.renumber_blocks();
    if body.parser.version == 1 {
        body.function = super::upgrade::from_version_1(body.function);
    }
    body.parser.module.define_function(body.function);
    Ok(())
}

impl<'a> Body<'_, 'a> {
    fn header(&mut self) -> Result<()> {
        (self.function.signature, _) = self.signature(|this| {
            let number = this.function.blocks[Block::ENTRY].params.len() as u32;
            let param = this.parameter(Block::ENTRY)?;
            this.function
                .restrict_params
                .extend(this.parser.tokens.eat("restrict").then_some(number));
            Ok(param)
        })?;
        (self.function.inlining, self.function.attributes) =
            self.parser.attributes(self.function.symbol)?;
        self.parser.tokens.expect("{")?;
        self.function.line = self.parser.tokens.source_line()?;
        self.parser.tokens.end_line()
    }

    /// Reads `(items) -> results`, for a function's parameters or a call's arguments.
    pub fn signature(
        &mut self,
        item: impl Fn(&mut Self) -> Result<Value>,
    ) -> Result<(Signature, Vec<Value>)> {
        let (mut signature, mut values) = (Signature::default(), Vec::new());
        self.parser.tokens.expect("(")?;
        while self.parser.tokens.list_goes_on(")")? {
            if self.parser.tokens.eat("...") {
                signature.variadic = true;
                self.parser.tokens.expect(")")?;
                break;
            }
            let value = item(self)?;
            let tokens = &mut self.parser.tokens;
            let passing = if tokens.eat("copy") {
                Passing::Copy { size: tokens.integer()?, align: tokens.alignment()? }
            } else if tokens.eat("with_next") {
                Passing::WithNext { align: tokens.alignment()? }
            } else {
                Passing::Direct
            };
            signature.params.push(Param { ty: self.function.ty(value), passing });
            values.push(value);
        }
        let tokens = &mut self.parser.tokens;
        let mut has_result = tokens.eat("->");
        while has_result {
            if !signature.f80_pair && tokens.eat("f80") {
                signature.f80_pair = std::mem::replace(&mut signature.returns_f80, true);
            } else {
                signature.results.push(tokens.ty()?);
            }
            has_result = tokens.eat(",");
        }
        signature.returns_twice = tokens.eat("returns_twice");
        signature.must_tail = tokens.eat("must_tail");
        signature.no_track = tokens.eat("no_track");
        if tokens.eat("catch") {
            let mut actions = Vec::new();
            tokens.expect("[")?;
            while actions.is_empty() || tokens.eat(",") {
                actions.push(tokens.integer()?);
            }
            tokens.expect("]")?;
            signature.catch(actions);
        }
        Ok((signature, values))
    }

    fn parameter(&mut self, block: Block) -> Result<Value> {
        let name = self.parser.tokens.expect_kind(Kind::Word, "a parameter, such as `x: i32`")?;
        self.parser.tokens.expect(":")?;
        let ty = self.parser.tokens.ty()?;
        let value = self.define(name, Op::Param, ty, &[])?;
        self.function.blocks[block].params.push(value);
        Ok(value)
    }

    fn blocks(&mut self) -> Result<()> {
        loop {
            let tokens = &mut self.parser.tokens;
            let first = tokens.peek(0);
            let is_label = first.kind == Kind::Word
                && (tokens.peek(1).text == "("
                    || tokens.peek(1).text == ":" && tokens.peek(2).text.is_empty());
            let is_entry_label = is_label
                && self.open == Some(Block::ENTRY)
                && self.blocks.is_empty()
                && self.function.blocks[Block::ENTRY].body.is_empty();
            match self.open {
                _ if first.kind == Kind::End => return Err(tokens.expected("`}`")),
                Some(_) if is_entry_label => {
                    self.blocks.insert(tokens.take().text, Block::ENTRY);
                    self.is_labelled.insert(Block::ENTRY);
                    tokens.expect(":")?;
                }
                Some(_) if is_label || first.text == "}" => {
                    let note = "a block ends with `jump`, `branch`, `switch`, `return` or the like";
                    return Err(first.error("the block above has no terminator").with_note(note));
                }
                Some(block) => self.statement(block)?,
                None if is_label => self.label()?,
                None if tokens.eat("}") => return Ok(()),
                None => return Err(tokens.expected("a label or `}` after the terminator")),
            }
            self.parser.tokens.end_line()?;
        }
    }

    fn label(&mut self) -> Result<()> {
        let name = self.parser.tokens.take();
        let block = self.block_named(name);
        if !self.is_labelled.insert(block) {
            return Err(name.error(format!("block `{}` is defined twice", name.text)));
        }
        self.labelled.push(block);
        self.open = Some(block);
        if self.parser.tokens.eat("(") {
            while self.parser.tokens.list_goes_on(")")? {
                self.parameter(block)?;
            }
        }
        self.parser.tokens.expect(":")
    }

    pub fn block_named(&mut self, name: Token<'a>) -> Block {
        *self.blocks.entry(name.text).or_insert_with(|| {
            let block = self.function.add_block();
            self.block_mentions.push((block, name));
            block
        })
    }

    /// The value of this name. It is void until it is defined.
    pub fn value_named(&mut self, name: Token<'a>) -> Value {
        *self.values.entry(name.text).or_insert_with(|| {
            let value = self.function.add_node(Op::Param, Type::Void, &[], Line::default());
            self.value_mentions.push((value, name));
            value
        })
    }

    pub fn define(&mut self, name: Token<'a>, op: Op, ty: Type, args: &[Value]) -> Result<Value> {
        let value = self.value_named(name);
        if !self.defined.insert(value) {
            let note = "a value is set once; to change one in a loop, make it a block parameter";
            return Err(name.error(format!("`{}` is defined twice", name.text)).with_note(note));
        }
        self.function.rewrite(value, op, args);
        self.function.nodes[value].ty = ty;
        Ok(value)
    }

    pub fn bare_number(&mut self, number: Token<'a>) -> Value {
        let value = self.function.constant(Type::Void, 0);
        self.bare_numbers.push((value, number));
        value
    }

    /// The first mention of `value`, if it has had no definition so far.
    pub fn undefined_name(&self, value: Value) -> Option<Token<'a>> {
        let mention = self.value_mentions.iter().find(|mention| mention.0 == value)?;
        (!self.defined.contains(value)).then_some(mention.1)
    }

    fn check_names(&self) -> Result<()> {
        if let Some((_, name)) = self.value_mentions.iter().find(|m| !self.defined.contains(m.0)) {
            return Err(name.error(format!("`{}` is not defined", name.text)));
        }
        match self.block_mentions.iter().find(|m| !self.is_labelled.contains(m.0)) {
            Some((_, name)) => Err(name.error(format!("there is no block `{}`", name.text))),
            None => Ok(()),
        }
    }

    fn settle_types(&mut self) -> Result<()> {
        let (module, function) = (&self.parser.module, &mut self.function);
        let mut implied = SecondaryMap::<Value, Option<Type>>::new();
        for value in function.nodes.keys() {
            for index in 0..function.args(value).len() {
                let arg = function.args(value)[index];
                // A bare number's type may decide that of the next.
                if function.ty(arg) == Type::Void && function.op(arg).is_constant() {
                    implied[arg] = implied::argument(module, function, value, index);
                    function.nodes[arg].ty = implied[arg].unwrap_or(Type::Void);
                }
            }
        }
        for data in function.blocks.values() {
            for (index, &arg) in data.end.args.iter().enumerate() {
                implied[arg] = implied::exit_argument(function, &data.end, index);
            }
            for edge in &data.end.edges {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.block].params) {
                    implied[arg] = Some(function.ty(param));
                }
            }
        }
        for &(value, number) in &self.bare_numbers {
            let ty = implied[value].ok_or_else(|| {
                let note = format!("write its type before it, as in `i32 {}`", number.text);
                number.error("nothing here gives this number a type").with_note(note)
            })?;
            function.nodes[value].op = Op::constant(ty, number.constant(ty)? as u128);
            function.nodes[value].ty = ty;
        }
        for value in function.nodes.keys() {
            if let Op::Call(sig) = function.op(value) {
                for index in 0..function.callees[sig].params.len() {
                    let ty = function.ty(function.args(value)[index + 1]);
                    function.callees[sig].params[index].ty = ty;
                }
            }
        }
        Ok(())
    }

    /// Blocks were numbered by first mention. The code's layout follows the text's order instead.
    fn renumber_blocks(&mut self) {
        let mut old = std::mem::take(&mut self.function.blocks);
        let mut renamed = SecondaryMap::with_default(Block::ENTRY);
        let (symbol, mut spans) = (self.function.symbol, Vec::new());
        for &block in &self.labelled {
            renamed[block] = self.function.blocks.push(std::mem::take(&mut old[block]));
            let span = self.parser.spans.remove(&(symbol, Place::End(block)));
            spans.extend(span.map(|span| ((symbol, Place::End(renamed[block])), span)));
        }
        self.parser.spans.extend(spans);
        for edge in self.function.blocks.values_mut().flat_map(|data| &mut data.end.edges) {
            edge.block = renamed[edge.block];
        }
    }
}
