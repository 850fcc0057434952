//! `invoke`, `landingpad` and `resume`.
//!
//! An `invoke` becomes a call that catches, and a branch on its exception. The pad, which may stand
//! later in the text, says what the call catches, so the two are joined when the function is read.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use tdcc_ir::{Block, Edge, Op, Sig, Signature, Symbol, Type, Value};

use super::call::Manner;
use super::{Operand, Reader};
use crate::llvm::Result;
use crate::llvm::types::Ty;
use crate::lower::{Library, unwind};

/// What a function's invokes and pads have said so far.
#[derive(Default)]
pub struct Unwinding {
    /// The call that was read last, if it catches: its signature, exception and action.
    pub caught: Option<(Sig, [Value; 2])>,
    invokes: Vec<Invoke>,
    /// The position and the actions of each landing pad.
    pads: FxHashMap<Block, (usize, Vec<u32>)>,
}

struct Invoke {
    start: usize,
    /// Its first edge leads to the pad.
    block: Block,
    /// None for an intrinsic or an asm.
    sig: Option<Sig>,
    results: [Value; 2],
}

impl Reader<'_> {
    pub(super) fn invoke(&mut self) -> Result<Operand> {
        if self.module.personality.is_none() {
            return self.fail("a function with an `invoke` needs a `personality`");
        }
        let value = self.call(Manner::Invoke)?;
        let (sig, results) = self.unwinding.caught.take().unzip();
        let results =
            results.unwrap_or_else(|| Signature::UNWIND_RESULTS.map(|ty| self.b.constant(ty, 0)));
        self.cursor.expect_word("to")?;
        let next = self.target()?;
        self.cursor.expect_word("unwind")?;
        let pad = Edge { cold: true, ..self.target()?.into() };
        self.b.branch(results[0], pad, next);
        self.unwinding.invokes.push(Invoke {
            start: self.start,
            block: self.b.block,
            sig,
            results,
        });
        Ok(value)
    }

    pub(super) fn landing_pad(&mut self, block: Block) -> Result<Operand> {
        let ty = self.pair_type(Ty::Ptr, Ty::Int(32))?;
        self.expect_type(ty)?;
        let cleans_up = self.cursor.eat_word("cleanup");
        let mut actions = Vec::new();
        while self.cursor.eat_word("catch") {
            self.cursor.expect_word("ptr")?;
            let caught = self.unit.caught_type(&mut self.cursor)?;
            actions.push(self.action_for(caught));
        }
        if self.cursor.eat_word("filter") {
            return self.fail("`filter` is not supported; in C++, write `noexcept` for `throw()`");
        }
        if block == Block::ENTRY
            || self.module.personality.is_none()
            || !cleans_up && actions.is_empty()
        {
            return self.fail("a `landingpad` needs an `invoke`, and `cleanup` or `catch`");
        }
        actions.extend(cleans_up.then_some(Signature::CLEANUP));
        self.unwinding.pads.insert(block, (self.start, actions));
        let parts = Signature::UNWIND_RESULTS.map(|ty| self.b.function.add_param(block, ty));
        Ok(Operand { ty, parts: parts[..].into() })
    }

    /// A type that no pad catches gets a number that no pad gives.
    fn action_for(&self, caught: Option<Symbol>) -> u32 {
        let types = &self.module.catch_types;
        types.iter().position(|&it| it == caught).unwrap_or(types.len()) as u32 + 1
    }

    /// `llvm.eh.typeid.for`.
    pub(super) fn selector_for(&mut self, caught: Value) -> Operand {
        let symbol = if let Op::Global(symbol, _) = self.b.function.op(caught) {
            Some(symbol)
        } else {
            None
        };
        Operand::new(Ty::Int(32), self.b.constant(Type::I32, self.action_for(symbol).into()))
    }

    pub(super) fn resume(&mut self) -> Result<()> {
        let ty = self.pair_type(Ty::Ptr, Ty::Int(32))?;
        let exception = self.operand_of(ty)?.value();
        unwind::resume(&mut self.b, self.imports.function(unwind::RESUME), exception);
        Ok(())
    }

    /// A pad's own parameters follow those of its phis, so this comes after they are connected.
    pub(super) fn connect_landing_pads(&mut self) -> Result<()> {
        let Unwinding { invokes, pads, .. } = std::mem::take(&mut self.unwinding);
        for Invoke { start, block, sig, results } in invokes {
            let function = &mut self.b.function;
            let edge = &mut function.blocks[block].end.edges[0];
            let Some((_, actions)) = pads.get(&edge.block) else {
                return self
                    .cursor
                    .fail(start, "this `invoke` unwinds to a block without a `landingpad`");
            };
            edge.args.extend(results);
            sig.into_iter().for_each(|sig| function.callees[sig].unwind_actions = actions.clone());
        }
        if pads.is_empty() {
            return Ok(());
        }
        let blocks = &self.b.function.blocks;
        let mut is_entered_otherwise = SecondaryMap::new();
        for edge in blocks.values().flat_map(|data| &data.end.edges) {
            is_entered_otherwise[edge.block] |= edge.args.len() != blocks[edge.block].params.len();
        }
        match pads
            .iter()
            .filter(|(block, _)| is_entered_otherwise[**block])
            .map(|(_, pad)| pad.0)
            .min()
        {
            Some(start) => self.cursor.fail(start, "only unwinding may lead to a `landingpad`"),
            None => Ok(()),
        }
    }
}
