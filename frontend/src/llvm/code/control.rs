//! Terminators.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use tdcc_ir::{Block, Cond, Edge, Exit, Type};

use super::Reader;
use crate::llvm::Result;
use crate::llvm::types::Ty;

impl Reader<'_> {
    pub(super) fn terminator(&mut self, opcode: &[u8]) -> Result<()> {
        match opcode {
            b"br" if self.cursor.peek() == b'l' => {
                let target = self.target()?;
                self.b.jump(target);
            }
            b"br" => {
                let condition = self.operand_of(Ty::BOOL)?.value();
                let (yes, no) = (self.next_target()?, self.next_target()?);
                self.b.branch(condition, yes, no);
            }
            b"ret" => self.ret()?,
            b"resume" => self.resume()?,
            b"switch" => self.switch()?,
            b"indirectbr" => self.indirect_branch()?,
            _ => self.b.end(Exit::Unreachable, &[], Vec::new()),
        }
        Ok(())
    }

    #[inline]
    pub(super) fn target(&mut self) -> Result<Block> {
        let start = self.cursor.at;
        self.cursor.expect_word("label")?;
        match self.label()? {
            Block::ENTRY => self.cursor.fail(start, "nothing may branch to the entry block"),
            block => Ok(block),
        }
    }

    fn next_target(&mut self) -> Result<Block> {
        self.cursor.expect(b',')?;
        self.target()
    }

    fn switch(&mut self) -> Result<()> {
        let tested = self.typed_operand()?;
        self.require(tested.ty.is_int(), "an integer", tested.ty)?;
        let mut edges = vec![Edge::from(self.next_target()?)];
        let (mut cases, mut seen) = (Vec::new(), FxHashSet::default());
        // A wide integer is first turned into the number of its case.
        let is_wide = tested.parts.len() > 1;
        let mut selector = if is_wide { self.b.constant(Type::I64, 0) } else { tested.value() };
        self.cursor.expect(b'[')?;
        while !self.cursor.eat(b']') {
            let start = self.cursor.at;
            let case = self.operand_of(tested.ty)?;
            let limbs = case.parts.iter().map(|&part| self.b.function.as_const(part));
            let Some(limbs) = limbs.collect::<Option<SmallVec<[i64; 2]>>>() else {
                return self.cursor.fail(start, "a case must be a number");
            };
            cases.push(if is_wide { edges.len() as i64 } else { limbs[0] });
            if !seen.insert(limbs) {
                return self.cursor.fail(start, "the `switch` already has this case");
            }
            if is_wide {
                let is_equal = self.int_compare(Cond::Eq, &tested, &case);
                let number = self.b.constant(Type::I64, edges.len() as i64);
                selector = self.b.select(is_equal, number, selector);
            }
            edges.push(self.next_target()?.into());
        }
        self.b.end(Exit::Switch(cases.into()), &[selector], edges);
        Ok(())
    }

    fn indirect_branch(&mut self) -> Result<()> {
        let address = self.operand_of(Ty::Ptr)?.value();
        self.cursor.expect(b',')?;
        self.cursor.expect(b'[')?;
        let mut listed = Vec::new();
        while self.cursor.has_item(listed.len(), b']')? {
            listed.push(self.target()?);
        }

        // Edge `i` is that of label `i`. The other listed edges follow, since phis count them.
        let names = self.labels.map_or(&[][..], |labels| &labels.names);
        let mut indices = FxHashMap::default();
        for (index, &(name, at)) in names.iter().enumerate() {
            indices.insert(self.block_named(name, at)?, index);
        }
        let dead_end = self.b.add_block();
        let mut edges = vec![Edge::from(dead_end); names.len()];
        for block in listed {
            match indices.remove(&block) {
                Some(index) => edges[index].block = block,
                None => edges.push(block.into()),
            }
        }
        if self.labels.is_some_and(|labels| !labels.symbols.is_empty()) {
            self.b.end(Exit::Indirect, &[address], edges);
        } else {
            let cases = (1..=edges.len() as i64).collect();
            edges.insert(0, dead_end.into());
            self.b.end(Exit::Switch(cases), &[address], edges);
        }
        Ok(())
    }
}
