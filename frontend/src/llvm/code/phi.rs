//! Turns `phi` into block parameters. Its incoming values are read when the whole function is,
//! because only then are they all defined, and the edges that take them made.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tdcc_ir::Block;

use super::{Operand, Parts, Reader};
use crate::llvm::Result;
use crate::llvm::types::Ty;

pub struct Phi {
    block: Block,
    ty: Ty,
    start: usize,
    /// The position of the first `[`.
    incoming: usize,
}

/// The edges from one block to another.
struct Edges<'a> {
    /// Our block that they leave.
    from: Block,
    indices: SmallVec<[u32; 2]>,
    /// The last phi that named them, how often it did, and the text of the value that it gave.
    last: (usize, usize, &'a [u8]),
}

impl<'a> Reader<'a> {
    pub(super) fn phi(&mut self, block: Block) -> Result<Operand> {
        if block == Block::ENTRY {
            return self.fail("the entry block cannot have a `phi`");
        }
        self.skip_flags();
        let ty = self.value_type()?;
        self.phis.push(Phi { block, ty, start: self.start, incoming: self.cursor.at });
        while self.cursor.peek() == b'[' {
            self.cursor.skip_group()?;
            if !self.cursor.eat_operand_comma() {
                break;
            }
            if self.cursor.peek() != b'[' {
                return Err(self.cursor.expected("`[`"));
            }
        }
        let (mut parts, function) = (Parts::new(), &mut self.b.function);
        self.types.for_each_part(ty, &mut |ty| parts.push(function.add_param(block, ty)));
        Ok(Operand { ty, parts })
    }

    pub(super) fn connect_phis(&mut self) -> Result<()> {
        self.check_all_defined()?;
        if self.phis.is_empty() {
            return Ok(());
        }
        // Only blocks with a phi have a count.
        let mut edge_counts = cranelift_entity::SecondaryMap::<Block, Option<usize>>::new();
        self.phis.iter().for_each(|phi| edge_counts[phi.block] = Some(0));
        let mut edges = FxHashMap::<(Block, Block), Edges>::default();
        for &(source, from) in &self.locals.sources {
            for (index, edge) in (0..).zip(&self.b.function.blocks[from].end.edges) {
                if let Some(count) = &mut edge_counts[edge.block] {
                    *count += 1;
                    let new = || Edges { from, indices: SmallVec::new(), last: (0, 0, &[]) };
                    edges.entry((source, edge.block)).or_insert_with(new).indices.push(index);
                }
            }
        }
        for phi in std::mem::take(&mut self.phis) {
            self.start = phi.start;
            self.cursor.move_to(phi.incoming);
            let mut count = 0;
            while (count == 0 || self.cursor.eat_operand_comma()) && self.cursor.eat(b'[') {
                self.incoming(&phi, &mut edges)?;
                count += 1;
            }
            let expected = edge_counts[phi.block].unwrap_or(0);
            if count != expected {
                return self
                    .fail(format!("this `phi` has {count} values for {expected} incoming edges"));
            }
        }
        Ok(())
    }

    /// Reads `value, %label ]`.
    fn incoming(
        &mut self,
        phi: &Phi,
        edges: &mut FxHashMap<(Block, Block), Edges<'a>>,
    ) -> Result<()> {
        // The label comes last, but tells in which block the value is used.
        let value_at = self.cursor;
        self.cursor.skip_item()?;
        let (text, comma_at) =
            (self.cursor.text[self.cursor.span_from(value_at.at)].trim_ascii_end(), self.cursor.at);
        self.cursor.expect(b',')?;
        let label_at = self.cursor.at;
        let source = self.label()?;
        let Some(edges) = edges.get_mut(&(source, phi.block)) else {
            return self.cursor.fail(label_at, "this block does not lead to that of the `phi`");
        };
        let seen = if edges.last.0 == phi.start { edges.last.1 } else { 0 };
        let Some(&index) = edges.indices.get(seen).filter(|_| seen == 0 || edges.last.2 == text)
        else {
            return self.cursor.fail(label_at, "the `phi` already has a value for this block");
        };
        edges.last = (phi.start, seen + 1, text);
        self.cursor.expect(b']')?;

        let after = std::mem::replace(&mut self.cursor, value_at);
        self.b.block = edges.from;
        let value = self.operand(phi.ty)?;
        if self.cursor.at != comma_at {
            return Err(self.cursor.expected("`,`"));
        }
        self.cursor = after;
        self.b.function.blocks[edges.from].end.edges[index as usize].args.extend(value.parts);
        Ok(())
    }
}
