//! Changes that several passes make to a function.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use super::analysis::argument;
use tdcc_ir::{Block, Builder, Cfg, Edge, Exit, Function, Signature, Terminator, Value};

pub type Values = SmallVec<[Value; 4]>;

/// Values that stand for others.
#[derive(Default)]
pub struct Replacements {
    map: SecondaryMap<Value, PackedOption<Value>>,
    is_used: bool,
}

impl Replacements {
    pub fn insert(&mut self, old: Value, new: Value) {
        if self.map.get(old).is_none() {
            self.map.resize(2 * old.index() + 1);
        }
        self.map[old] = new.into();
        self.is_used = true;
    }

    /// What stands for `value`, through any number of replacements.
    #[inline]
    pub fn get(&mut self, value: Value) -> Value {
        if self.map[value].is_none() { value } else { self.follow(value) }
    }

    fn follow(&mut self, value: Value) -> Value {
        let mut last = value;
        while let Some(next) = self.map[last].expand() {
            last = next;
        }
        let mut at = value;
        while at != last {
            at = std::mem::replace(&mut self.map[at], last.into()).unwrap();
        }
        last
    }

    pub fn apply(mut self, function: &mut Function) {
        if self.is_used {
            function.replace_uses(|value| self.get(value));
        }
    }
}

/// Makes `end` take its edge `index`, whatever it tested.
pub fn take_edge(end: &mut Terminator, index: usize) {
    let edge = Edge { cold: false, ..end.edges.swap_remove(index) };
    *end = Terminator { line: end.line, ..jump(edge) };
}

/// Lends `function` to a [`Builder`].
pub fn with_builder(function: &mut Function, edit: impl FnOnce(&mut Builder)) {
    let placeholder = Function::new(function.symbol, Signature::default());
    let mut builder = Builder::new(std::mem::replace(function, placeholder));
    edit(&mut builder);
    *function = builder.function;
}

/// A new block that takes the same arguments as `target` and passes them on to it.
pub fn add_block_before(function: &mut Function, target: Block) -> Block {
    let block = function.add_block();
    for index in 0..function.blocks[target].params.len() {
        function.add_param(block, function.ty(function.blocks[target].params[index]));
    }
    function.blocks[block].end = jump(Edge::new(target, &function.blocks[block].params));
    block
}

/// Puts a new, empty block on edge `index` of `from`.
pub fn split_edge(function: &mut Function, from: Block, index: usize) {
    let block = function.add_block();
    let edge = &mut function.blocks[from].end.edges[index];
    let onward = std::mem::replace(edge, Edge { cold: edge.cold, ..block.into() });
    function.blocks[block].end = jump(Edge { cold: false, ..onward });
}

/// Gives each loop one way in, from a block that leads nowhere else. Returns whether any had none.
pub fn add_preheaders(function: &mut Function, cfg: &Cfg) -> bool {
    let block_count = function.blocks.len();
    for &header in &cfg.order {
        let (forward, backward) = cfg.incoming_by_direction(header);
        match *forward {
            _ if backward.is_empty() => {}
            [(from, _)] if function.blocks[from].end.exit == Exit::Jump => {}
            [(from, index)] => split_edge(function, from, index as usize),
            _ => {
                let preheader = add_block_before(function, header);
                for &(from, index) in forward {
                    function.blocks[from].end.edges[index as usize].block = preheader;
                }
                // A counter's start is worth knowing, and is mostly the same on every way in.
                for at in 0..function.blocks[header].params.len() {
                    let start = |&edge: &(Block, u32)| argument(function, edge, at);
                    let Some(first) = forward.first().map(start) else { break };
                    let is_same = |it: Value| {
                        it == first
                            || function.op(it).is_constant()
                                && function.op(it) == function.op(first)
                    };
                    if forward.iter().map(start).all(is_same) {
                        function.blocks[preheader].end.edges[0].args[at] = first;
                    }
                }
            }
        }
    }
    function.blocks.len() > block_count
}

pub fn jump(edge: Edge) -> Terminator {
    Terminator { exit: Exit::Jump, edges: smallvec![edge], ..Terminator::default() }
}
