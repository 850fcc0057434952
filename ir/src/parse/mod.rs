//! Reads the text form, `.tir`. This file reads what stands outside function bodies.

mod body;
mod statement;
mod tokens;
mod upgrade;

use std::ops::Range;

use rustc_hash::FxHashMap;

use self::tokens::{Kind, Result, Token, Tokens};
use super::keywords::{self, INLININGS, KINDS, LINKAGES, PROTECTORS, VERSION, VISIBILITIES};
use super::{
    CallDiagnostic, Data, Definition, FunctionAttributes, Hook, Inlining, Line, Linkage, Module,
    ModuleAsm, Place, Reloc, RelocKind, Symbol, SymbolKind, Type,
};
use crate::SourceError;

/// How far into a variable anything but zeros may stand.
const MAX_STORED_BYTES: u64 = 1 << 28;

struct Parser<'a> {
    tokens: Tokens<'a>,
    module: Module,
    version: u32,
    /// Where the verifier's errors point.
    spans: FxHashMap<(Symbol, Place), Range<usize>>,
}

/// Reads and verifies a `.tir` file. `module` is empty but for the target's intrinsics.
///
/// ```
/// use tdcc_ir::{Module, parse, print};
/// let text = "tir 1\n function @twice(x: i32) -> i32 {\n y = add x, x\n return y\n }";
/// let module = parse(text, Module::default()).unwrap();
/// assert!(print(&module).contains("v1: i32 = add v0, v0"));
/// ```
pub fn parse(text: &str, module: Module) -> Result<Module> {
    read(Tokens::new(text)?, module)
}

/// As [`parse`], but a text that names no source is its own source, as the file `path`.
pub fn parse_with_lines(text: &str, path: &str, mut module: Module) -> Result<Module> {
    let mut tokens = Tokens::new(text)?;
    if !tokens.name_a_source() {
        tokens.number_lines(text);
        module.files.push(path.to_owned());
    }
    read(tokens, module)
}

fn read(tokens: Tokens, module: Module) -> Result<Module> {
    let mut parser = Parser { tokens, module, version: VERSION, spans: FxHashMap::default() };
    parser.version()?;
    parser.declare_symbols()?;
    while parser.tokens.peek(0).kind != Kind::End {
        parser.item()?;
        parser.tokens.end_line()?;
    }
    super::verify(&parser.module).map_err(|error| {
        let span = [error.place, Place::Header]
            .into_iter()
            .find_map(|place| parser.spans.remove(&(error.symbol, place)));
        SourceError::new(span.unwrap_or_default(), error.message)
    })?;
    parser.module.functions.iter_mut().for_each(clear_unreachable_blocks);
    Ok(parser.module)
}

/// The verifier has not looked at them, so no later step may.
fn clear_unreachable_blocks(function: &mut crate::Function) {
    let mut is_reached = vec![false; function.blocks.len()];
    function
        .reverse_postorder()
        .iter()
        .for_each(|block| is_reached[block.as_u32() as usize] = true);
    let blocks = function.blocks.values_mut().zip(is_reached);
    blocks.filter(|it| !it.1).for_each(|(data, _)| *data = Default::default());
}

impl Parser<'_> {
    fn version(&mut self) -> Result<()> {
        if !self.tokens.eat("tir") {
            return Err(self.tokens.expected(&format!("`tir {VERSION}`, the format's version")));
        }
        let token = self.tokens.peek(0);
        self.version = self.tokens.integer()?;
        match self.version {
            1..=VERSION => self.tokens.end_line(),
            other => {
                Err(token.error(format!("this tdcc reads versions 1 to {VERSION}, not {other}")))
            }
        }
    }

    /// Declares every symbol first, so that one can be used above its own line.
    fn declare_symbols(&mut self) -> Result<()> {
        for window in self.tokens.all.windows(3) {
            if let [Token { kind: Kind::LineEnd, .. }, word, name] = *window
                && name.kind == Kind::Symbol
                && let Some(kind) = keywords::lookup(KINDS, word.text)
            {
                let symbol = self.module.declare(&name.string()?, kind);
                if self.spans.insert((symbol, Place::Header), name.span()).is_some() {
                    return Err(name.error(format!("`{}` is declared twice", name.text)));
                }
            }
        }
        Ok(())
    }

    fn symbol(&mut self) -> Result<Symbol> {
        let token = self.tokens.expect_kind(Kind::Symbol, "a symbol, such as `@main`")?;
        self.module.lookup(&token.string()?).ok_or_else(|| {
            let name = token.text;
            let note =
                format!("if another file defines it, add `function {name}` or `data {name}`");
            token.error(format!("`{name}` is not declared")).with_note(note)
        })
    }

    fn quoted_name(&mut self) -> Result<String> {
        self.tokens.expect_kind(Kind::String, "a name in quotes")?.string()
    }

    fn item(&mut self) -> Result<()> {
        if self.tokens.eat("optimized") {
            self.module.is_optimized = true;
        } else if self.tokens.eat("file") {
            let name = self.quoted_name()?;
            self.module.files.push(name);
        } else if self.tokens.eat("protect_branches") {
            self.module.cf_protection.branches = true;
        } else if self.tokens.eat("protect_returns") {
            self.module.cf_protection.returns = true;
        } else if self.tokens.eat("personality") {
            self.module.personality = Some(self.symbol()?);
        } else if self.tokens.eat("catch_type") {
            let caught = if self.tokens.eat("any") { None } else { Some(self.symbol()?) };
            self.module.catch_types.push(caught);
        } else if self.tokens.eat("asm") {
            let text = self.quoted_name()?;
            let line = self.tokens.source_line()?;
            let is_known = usize::from(line.file) < self.module.files.len();
            let line = if is_known { line } else { Line::default() };
            self.module.assembly.push(ModuleAsm { text, line });
        } else if self.tokens.eat("constructor") {
            let hook = self.hook()?;
            self.module.constructors.push(hook);
        } else if self.tokens.eat("destructor") {
            let hook = self.hook()?;
            self.module.destructors.push(hook);
        } else if self.tokens.eat_with(|word| keywords::lookup(KINDS, word)).is_some() {
            let symbol = self.symbol()?;
            if self.tokens.peek(0).text == "(" {
                return body::parse(self, symbol);
            }
            let first = self.tokens.peek(0);
            let (_, of_code) = self.attributes(symbol)?;
            if self.module.symbols[symbol].kind != SymbolKind::Function
                && of_code != FunctionAttributes::default()
            {
                let message = "one of these attributes is only for a function";
                return Err(SourceError::new(self.tokens.span_from(first), message).with_note(
                    "a variable's alignment follows the `=`, as in `= align 64 [zeros 64]`",
                ));
            }
            if self.tokens.eat("=") {
                self.module.symbols[symbol].definition = self.definition()?;
            } else if self.module.symbols[symbol].linkage == Linkage::Local {
                return Err(self.tokens.expected("the definition that a local symbol needs"));
            }
        } else {
            let words = "`function`, `data`, `thread_data`, `file`, `constructor` or `destructor`";
            return Err(self.tokens.expected(words));
        }
        Ok(())
    }

    fn hook(&mut self) -> Result<Hook> {
        let mut hook = Hook { function: self.symbol()?, priority: Hook::DEFAULT_PRIORITY };
        if self.tokens.eat("priority") {
            hook.priority = self.tokens.integer()?;
        }
        Ok(hook)
    }

    /// Sets the symbol's attributes, and gives those that belong to a function's body.
    fn attributes(&mut self, symbol: Symbol) -> Result<(Inlining, FunctionAttributes)> {
        let (mut inlining, mut own) = (Inlining::Auto, FunctionAttributes::default());
        while self.tokens.peek(0).kind == Kind::Word {
            let token = self.tokens.take();
            let data = &mut self.module.symbols[symbol];
            match token.text {
                "keep" => data.keep = true,
                "retain" => data.retain = true,
                "error" | "warning" => {
                    let (is_error, message) = (token.text == "error", self.quoted_name()?);
                    self.module.symbols[symbol].call_diagnostic =
                        Some(CallDiagnostic { is_error, message });
                }
                "align" => own.align = self.tokens.integer()?,
                "target" => own.add_target(&self.quoted_name()?),
                "realign_stack" => own.realign_stack = self.tokens.integer()?,
                word if let Some(level) = keywords::lookup(PROTECTORS, word) => {
                    own.stack_protector = Some(level);
                }
                word if let Some((_, flag)) = own.flags().into_iter().find(|it| it.0 == word) => {
                    *flag = true;
                }
                "no_return" => data.no_return = true,
                "cold" => data.cold = true,
                "alloc_size" => {
                    let first = self.tokens.integer()?;
                    let second = self.tokens.eat(",").then(|| self.tokens.integer());
                    data.alloc_size = Some((first, second.transpose()?));
                }
                "section" => self.module.symbols[symbol].section = Some(self.quoted_name()?),
                word if let Some(value) = keywords::lookup(LINKAGES, word) => data.linkage = value,
                word if let Some(value) = keywords::lookup(INLININGS, word) => inlining = value,
                word if let Some(value) = keywords::lookup(VISIBILITIES, word) => {
                    data.visibility = value;
                }
                word => return Err(token.error(format!("`{word}` is not an attribute"))),
            }
        }
        Ok((inlining, own))
    }

    fn definition(&mut self) -> Result<Definition> {
        if self.tokens.eat("alias") {
            return Ok(Definition::Alias(self.symbol()?));
        }
        if self.tokens.eat("resolved") {
            return Ok(Definition::Resolved(self.symbol()?));
        }
        if self.tokens.eat("label") {
            let function = self.symbol()?;
            return Ok(Definition::Label { function, index: self.tokens.integer()? });
        }
        let constant = self.tokens.eat("constant");
        let mut data = Data { constant, align: self.tokens.alignment()?, ..Data::default() };
        self.tokens.expect("[")?;
        while self.tokens.list_goes_on("]")? {
            self.data_item(&mut data)?;
        }
        Ok(Definition::Data(data))
    }

    /// Reads what stands before the symbol, if the next item is an address.
    fn reloc_kind(&mut self) -> Result<Option<RelocKind>> {
        Ok(if self.tokens.eat("relative") {
            Some(RelocKind::Relative)
        } else if self.tokens.eat("difference") {
            Some(RelocKind::Difference { ty: self.tokens.ty()?, origin: self.symbol()? })
        } else {
            (self.tokens.peek(0).kind == Kind::Symbol).then_some(RelocKind::Absolute)
        })
    }

    fn data_item(&mut self, data: &mut Data) -> Result<()> {
        let (first, offset) = (self.tokens.peek(0), data.size);
        if self.tokens.eat("zeros") {
            data.size = offset.saturating_add(self.tokens.integer()?);
        } else if offset > MAX_STORED_BYTES {
            return Err(first.error(format!("only zeros can follow {MAX_STORED_BYTES} bytes")));
        } else if let Some(kind) = self.reloc_kind()? {
            let (symbol, addend) = (self.symbol()?, self.tokens.offset()?);
            data.relocs.push(Reloc { offset, kind, symbol, addend });
            data.size += kind.bytes();
        } else {
            let bytes = if first.kind == Kind::String {
                self.tokens.take().bytes()?
            } else {
                let what = "a string, an address, `zeros` or a number with its type";
                let ty = self
                    .tokens
                    .eat_with(|word| Type::from_name(word).filter(|&ty| ty != Type::Void));
                let ty = ty.ok_or_else(|| self.tokens.expected(what))?;
                let bits = self.tokens.expect_kind(Kind::Number, "a number")?.constant(ty)?;
                i128::from(bits).to_le_bytes()[..ty.bytes() as usize].to_vec()
            };
            data.bytes.resize(offset as usize, 0);
            data.bytes.extend(bytes);
            data.size = data.bytes.len() as u64;
        }
        Ok(())
    }
}
