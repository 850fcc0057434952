//! Copies code from one function into another.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::edit::Values;
use tdcc_ir::{Block, Function, Line, Op, Slot, Value};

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
        let mut values = SecondaryMap::new();
        values.resize(source.nodes.len());
        for (&param, &arg) in source.blocks[Block::ENTRY].params.iter().zip(args) {
            values[param] = PackedOption::from(arg);
        }
        Copier { source, line, values, slots: SecondaryMap::new() }
    }

    /// Appends the source's entry block to `start`, and adds the others. Gives all of the copies.
    pub fn copy_into(&mut self, target: &mut Function, start: Block) -> Vec<Block> {
        let order = self.source.reverse_postorder();
        let mut blocks = SecondaryMap::with_default(start);
        order[1..].iter().for_each(|&block| blocks[block] = target.add_block());
        for &block in &order {
            let (data, copy) = (&self.source.blocks[block], blocks[block]);
            if block != Block::ENTRY {
                for &param in &data.params {
                    self.values[param] = target.add_param(copy, self.source.ty(param)).into();
                }
            }
            target.blocks[copy].body.reserve(data.body.len());
            for &value in &data.body {
                let new = self.node(target, value);
                target.blocks[copy].body.push(new);
            }
            let mut end = data.end.clone();
            end.uses_mut().for_each(|used| *used = self.operand(target, *used));
            end.edges.iter_mut().for_each(|edge| edge.block = blocks[edge.block]);
            end.line = if end.line.number == 0 { self.line } else { end.line };
            target.blocks[copy].end = end;
        }
        order.into_iter().map(|block| blocks[block]).collect()
    }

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
        let args: Values =
            source.args(value).iter().map(|&arg| self.operand(target, arg)).collect();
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
    Copier::new(function, &params, Line::default()).copy_into(&mut fresh, Block::ENTRY);
    *function = fresh;
}
