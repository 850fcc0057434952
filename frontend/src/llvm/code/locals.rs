//! The names inside a function, and the check that each value is defined wherever it is used.

use rustc_hash::FxHashMap;
use tdcc_ir::{Block, BlockData, Cfg, Dominators, Line, Op, Value};

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::cursor::{Cursor, Name};
use crate::llvm::types::Ty;

#[derive(Clone, Default)]
enum Local {
    #[default]
    Unknown,
    Value {
        value: Operand,
        block: Block,
    },
    /// Used before its definition, first at this position. Its parts stand in for the real ones.
    AwaitedValue(Operand, usize),
    Block(Block),
    AwaitedBlock(Block, usize),
}

/// A use that is only right if the definition dominates it.
struct Use {
    at: usize,
    block: Block,
    /// It comes before the definition in the text.
    is_early: bool,
    /// That of the definition, unless it is early.
    defined_in: Block,
}

#[derive(Default)]
pub struct Locals<'a> {
    numbered: Vec<Local>,
    named: FxHashMap<Name<'a>, Local>,
    /// Numbers below this are in `numbered`. It keeps memory in step with the size of the text.
    dense_limit: usize,
    next_number: u32,
    awaited: usize,
    replacements: FxHashMap<Value, Value>,
    uses: Vec<Use>,
    /// For each of LLVM's blocks: our block that starts it, and the one that ends it.
    pub sources: Vec<(Block, Block)>,
}

impl<'a> Locals<'a> {
    /// Prepares for a body of this many bytes.
    pub fn expect_text(&mut self, length: usize) {
        self.dense_limit = length / 8 + 64;
        self.numbered.reserve(length / 48);
    }

    #[inline]
    fn entry(&mut self, name: Name<'a>) -> &mut Local {
        match name {
            Name::Number(number) if (number as usize) < self.dense_limit => {
                while self.numbered.len() <= number as usize {
                    self.numbered.push(Local::Unknown);
                }
                &mut self.numbered[number as usize]
            }
            _ => self.named.entry(name).or_default(),
        }
    }

    /// The name of something that is defined now. Without one, it has the next number.
    #[inline]
    fn claim(&mut self, name: Option<Name<'a>>) -> Name<'a> {
        let name = name.unwrap_or(Name::Number(self.next_number));
        if let Name::Number(number) = name {
            self.next_number = number.saturating_add(1);
        }
        name
    }
}

impl<'a> Reader<'a> {
    /// Reads the name of a value of type `ty`.
    #[inline]
    pub(super) fn local(&mut self, ty: Ty) -> Result<Operand> {
        let (at, here) = (self.cursor.at, self.b.block);
        let name = self.cursor.name(b'%')?;
        match self.locals.entry(name) {
            Local::Value { value, block } if value.ty == ty => {
                let (value, defined_in) = (value.clone(), *block);
                if defined_in != here && defined_in != Block::ENTRY {
                    self.locals.uses.push(Use { at, block: here, is_early: false, defined_in });
                }
                Ok(value)
            }
            _ => self.early_use(name, ty, at),
        }
    }

    fn early_use(&mut self, name: Name<'a>, ty: Ty, at: usize) -> Result<Operand> {
        let value = match self.locals.entry(name).clone() {
            Local::AwaitedValue(value, _) if value.ty == ty => value,
            Local::Value { value, .. } | Local::AwaitedValue(value, _) => {
                return self.mismatch(at, name, value.ty, ty);
            }
            Local::Block(_) | Local::AwaitedBlock(..) => {
                return self.cursor.fail(at, format!("`%{name}` is a label, not a value"));
            }
            Local::Unknown => {
                let (mut parts, function) = (Parts::new(), &mut self.b.function);
                self.types.for_each_part(ty, &mut |ty| {
                    parts.push(function.add_node(Op::Param, ty, &[], Line::default()));
                });
                let value = Operand { ty, parts };
                self.locals.awaited += 1;
                *self.locals.entry(name) = Local::AwaitedValue(value.clone(), at);
                value
            }
        };
        let block = self.b.block;
        self.locals.uses.push(Use { at, block, is_early: true, defined_in: block });
        Ok(value)
    }

    #[cold]
    fn mismatch<T>(&self, at: usize, name: Name, actual: Ty, used_as: Ty) -> Result<T> {
        let (actual, used_as) = (self.types.show(actual), self.types.show(used_as));
        self.fail_at_name(at, format!("`%{name}` has the type `{actual}`, not `{used_as}`"))
    }

    #[cold]
    fn fail_at_name<T>(&self, at: usize, message: String) -> Result<T> {
        let mut cursor = Cursor::new(self.unit.text, at);
        cursor.at += usize::from(cursor.peek() == b'%');
        cursor.bare_name()?;
        cursor.fail(at, message)
    }

    #[inline]
    pub(super) fn define_value(
        &mut self,
        name: Option<Name<'a>>,
        value: Operand,
        at: usize,
    ) -> Result<()> {
        let (name, block) = (self.locals.claim(name), self.b.block);
        let entry = self.locals.entry(name);
        if let Local::Unknown = entry {
            *entry = Local::Value { value, block };
            return Ok(());
        }
        match std::mem::replace(entry, Local::Value { value: value.clone(), block }) {
            Local::AwaitedValue(awaited, _) if awaited.ty == value.ty => {
                self.locals.awaited -= 1;
                self.locals.replacements.extend(awaited.parts.into_iter().zip(value.parts));
                Ok(())
            }
            Local::AwaitedValue(awaited, used_at) => {
                self.mismatch(used_at, name, value.ty, awaited.ty)
            }
            Local::AwaitedBlock(_, used_at) => {
                self.fail_at_name(used_at, format!("`%{name}` is a value, not a label"))
            }
            _ => self.fail_at_name(at, format!("`%{name}` is defined twice")),
        }
    }

    /// Reads the name of a block.
    #[inline]
    pub(super) fn label(&mut self) -> Result<Block> {
        let at = self.cursor.at;
        let name = self.cursor.name(b'%')?;
        self.block_named(name, at)
    }

    #[inline]
    pub(super) fn block_named(&mut self, name: Name<'a>, at: usize) -> Result<Block> {
        match self.locals.entry(name) {
            Local::Block(block) | Local::AwaitedBlock(block, _) => Ok(*block),
            entry @ Local::Unknown => {
                let block = self.b.add_block();
                *entry = Local::AwaitedBlock(block, at);
                self.locals.awaited += 1;
                Ok(block)
            }
            _ => self.fail_at_name(at, format!("`%{name}` is a value, not a label")),
        }
    }

    pub(super) fn define_block(
        &mut self,
        name: Option<Name<'a>>,
        is_entry: bool,
        at: usize,
    ) -> Result<Block> {
        let name = self.locals.claim(name);
        let block = match *self.locals.entry(name) {
            Local::Unknown if is_entry => Block::ENTRY,
            Local::Unknown => self.b.add_block(),
            Local::AwaitedBlock(block, _) => {
                self.locals.awaited -= 1;
                block
            }
            Local::AwaitedValue(_, used_at) => {
                return self.fail_at_name(used_at, format!("`%{name}` is a label, not a value"));
            }
            _ => return self.fail_at_name(at, format!("`%{name}` is defined twice")),
        };
        *self.locals.entry(name) = Local::Block(block);
        Ok(block)
    }

    /// Fails at the first name that is used and never defined.
    pub(super) fn check_all_defined(&self) -> Result<()> {
        if self.locals.awaited == 0 {
            return Ok(());
        }
        let numbered = (0..).map(Name::Number).zip(&self.locals.numbered);
        let all = numbered.chain(self.locals.named.iter().map(|(&name, local)| (name, local)));
        let awaited = all.filter_map(|(name, local)| match local {
            Local::AwaitedValue(_, at) | Local::AwaitedBlock(_, at) => Some((*at, name)),
            _ => None,
        });
        let (at, name) = awaited.min_by_key(|&(at, _)| at).expect("something is awaited");
        self.fail_at_name(at, format!("`%{name}` is not defined"))
    }

    /// Checks dominance, and puts definitions in place of what stood in for them.
    pub(super) fn resolve_locals(&mut self) -> Result<()> {
        self.check_all_defined()?;
        if self.locals.uses.is_empty() {
            return Ok(());
        }
        let cfg = Cfg::new(&self.b.function);
        let dominators = Dominators::new(&self.b.function, &cfg);
        for Use { at, block, is_early, mut defined_in } in std::mem::take(&mut self.locals.uses) {
            let name = || Cursor::new(self.unit.text, at).name(b'%');
            if is_early && let Local::Value { block, .. } = self.locals.entry(name()?) {
                defined_in = *block;
            }
            let is_defined = defined_in != block
                && cfg.is_reachable(defined_in)
                && cfg.is_reachable(block)
                && dominators.dominates(defined_in, block);
            if cfg.is_reachable(block) && !is_defined {
                let message =
                    format!("the definition of `%{}` does not dominate this use", name()?);
                return self.fail_at_name(at, message);
            }
        }
        if !self.locals.replacements.is_empty() {
            // Only unreachable code can define a value by itself.
            for (block, data) in self.b.function.blocks.iter_mut() {
                if !cfg.is_reachable(block) {
                    *data = BlockData::default();
                }
            }
            let replacements = &mut self.locals.replacements;
            self.b.function.replace_uses(|value| follow(replacements, value));
        }
        Ok(())
    }
}

/// The end of the chain of replacements that starts at `value`. It shortens the chain.
fn follow(replacements: &mut FxHashMap<Value, Value>, mut value: Value) -> Value {
    let mut last = value;
    while let Some(&next) = replacements.get(&last) {
        last = next;
    }
    while value != last {
        value = replacements.insert(value, last).unwrap_or(last);
    }
    last
}
