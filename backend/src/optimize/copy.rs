//! Copies code from one function into another.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};

use super::edit::Values;
use tdcc_ir::{Block, BlockData, Function, Line, Op, Slot, Value, filled_map};

/// One copy of `source`'s body. Constants, slots and signatures follow the code that uses them.
pub struct Copier<'a> {
    source: &'a Function,
    /// For the operations that have no line of their own.
    line: Line,
    values: SecondaryMap<Value, PackedOption<Value>>,
    slots: SecondaryMap<Slot, PackedOption<Slot>>,
}

impl<'a> Copier<'a> {
    /// `args` stand for the source's parameters.
    pub fn new(source: &'a Function, args: &[Value], line: Line) -> Self {
        let mut values = source.value_map(PackedOption::default());
        for (&param, &arg) in source.blocks[Block::ENTRY].params.iter().zip(args) {
            values[param] = PackedOption::from(arg);
        }
        Copier { source, line, values, slots: SecondaryMap::new() }
    }

    /// Appends the source's entry block to `start`, and adds the others. Gives all of the copies.
    pub fn copy_into(&mut self, target: &mut Function, start: Block) -> Vec<Block> {
        let source = self.source;
        self.add_blocks(target, start, source.reverse_postorder(), |it| source.blocks[it].clone())
    }

    /// The same, where `contents` gives each of the source's blocks.
    fn add_blocks(
        &mut self,
        target: &mut Function,
        start: Block,
        order: Vec<Block>,
        mut contents: impl FnMut(Block) -> BlockData,
    ) -> Vec<Block> {
        let mut blocks = filled_map(order.iter().max().map_or(0, |last| last.index() + 1), start);
        let first = target.blocks.len() - 1;
        (first..).zip(&order).skip(1).for_each(|(at, &block)| blocks[block] = Block::new(at));
        for &block in &order {
            let mut data = contents(block);
            let params = if block == Block::ENTRY { &mut [][..] } else { &mut data.params };
            for param in params {
                let new = target.add_node(Op::Param, self.source.ty(*param), &[], Line::default());
                self.values[std::mem::replace(param, new)] = new.into();
            }
            data.body.iter_mut().for_each(|value| *value = self.node(target, *value));
            let end = &mut data.end;
            end.uses_mut().for_each(|used| *used = self.operand(target, *used));
            end.edges.iter_mut().for_each(|edge| edge.block = blocks[edge.block]);
            end.line = if end.line.number == 0 { self.line } else { end.line };
            if block == Block::ENTRY {
                target.blocks[start].body.extend(data.body);
                target.blocks[start].end = data.end;
            } else {
                target.blocks.push(data);
            }
        }
        order.into_iter().map(|block| blocks[block]).collect()
    }

    #[inline]
    fn operand(&mut self, target: &mut Function, value: Value) -> Value {
        self.values[value].expand().unwrap_or_else(|| self.node(target, value))
    }

    fn node(&mut self, target: &mut Function, value: Value) -> Value {
        let (source, node) = (self.source, self.source.nodes[value]);
        let op = match node.op {
            Op::Call(sig) => Op::Call(target.callees.push(source.callees[sig].clone())),
            Op::Slot(slot, offset) => {
                if self.slots[slot].is_none() {
                    self.slots[slot] = target.slots.push(source.slots[slot]).into();
                }
                Op::Slot(self.slots[slot].unwrap(), offset)
            }
            op => op,
        };
        let mut args = Values::new();
        source.args(value).iter().for_each(|&arg| args.push(self.operand(target, arg)));
        let line = if node.line.number == 0 { self.line } else { node.line };
        let new = target.add_node(op, node.ty, &args, line);
        self.values[value] = new.into();
        new
    }
}

/// Drops the blocks, values, slots and signatures that are no longer in use, so that tables indexed
/// by them stay small.
pub fn compact(function: &mut Function) {
    let mut fresh = Function::new(function.symbol, function.signature.clone());
    (fresh.inlining, fresh.line) = (function.inlining, function.line);
    fresh.attributes = function.attributes;
    fresh.restrict_params = std::mem::take(&mut function.restrict_params);
    let params = fresh.blocks[Block::ENTRY].params.clone();
    let order = function.reverse_postorder();
    fresh.reserve(function.nodes.len(), order.len());
    // The blocks move, so that their lists need no new memory.
    let mut blocks = std::mem::take(&mut function.blocks);
    let entry = std::mem::take(&mut blocks[Block::ENTRY].params);
    function.blocks.push(BlockData { params: entry, ..BlockData::default() });
    let take = |block| std::mem::take(&mut blocks[block]);
    Copier::new(function, &params, Line::default()).add_blocks(
        &mut fresh,
        Block::ENTRY,
        order,
        take,
    );
    *function = fresh;
}
