//! The loops that the passes here work on: those with one way in and one way back.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::optimize::analysis::{Loop, Loops, Operand, Test, cold_blocks, homes, size_of};
use tdcc_ir::{Block, Cfg, Dominators, Edge, Exit, Function, Module, Op, Value};

/// How many branches above a loop are asked for what they have shown.
const MAX_GUARD_DISTANCE: usize = 16;

/// A function's loops as they were before a pass changed any. Changing one leaves the rest valid,
/// provided that each is changed after those that come before it in [`Nest::shapes`].
pub struct Nest {
    loops: Loops,
    homes: SecondaryMap<Value, Block>,
    /// In the order of their headers, so outer loops first. Cold loops are left out.
    pub shapes: Vec<Shape>,
}

pub struct Shape {
    own: Loop,
    /// It jumps to the header.
    pub preheader: Block,
    pub header: Block,
    pub latch: Block,
    /// The latch's edge to the header.
    pub back_edge: usize,
    /// Those that are in no inner loop, the header first.
    pub blocks: Vec<Block>,
    /// The branches that run in every round and may leave, each with its edge that stays.
    pub tests: Vec<(Block, usize)>,
    /// What holds on entry.
    pub guards: Vec<Test>,
    /// Its values that later code uses, other than as the arguments of an edge that leaves it.
    pub results: Vec<Value>,
    pub is_innermost: bool,
    /// It lies in another loop.
    pub is_nested: bool,
    /// It holds no loop, only the latch leaves it, and its code may stand twice.
    pub is_simple: bool,
    pub has_call: bool,
    /// In instructions, roughly.
    pub size: usize,
}

impl Nest {
    /// Each loop has a preheader.
    pub fn new(module: &Module, function: &Function, cfg: &Cfg) -> Nest {
        let dominators = Dominators::new(function, cfg);
        let loops = Loops::new(function, cfg, &dominators);
        let (homes, cold) = (homes(function, &cfg.order), cold_blocks(module, function, cfg));
        let mut numbers = SecondaryMap::<Loop, Option<usize>>::new();
        let (mut shapes, mut is_result) = (Vec::<Shape>::new(), EntitySet::new());
        let mut outer_loops = EntitySet::new();
        outer_loops.extend(loops.all.values().filter_map(|data| data.parent));
        for &block in &cfg.order {
            function.for_each_use(block, |value| {
                if let Some(own) = loops.of(homes[value]).filter(|&own| !loops.contains(own, block))
                    && let Some(number) = numbers[own].filter(|_| is_result.insert(value))
                {
                    shapes[number].results.push(value);
                }
            });
            let Some(own) = loops.of(block) else { continue };
            if loops.all[own].header == block
                && !cold.contains(block)
                && let (&[(preheader, _)], &[(latch, back_edge)]) = cfg.incoming_by_direction(block)
                && loops.of(latch) == Some(own)
            {
                // The values of an earlier loop may be gone by the time that this one is looked at.
                let is_outside =
                    |value| loops.of(homes[value]).is_none_or(|it| loops.contains(it, preheader));
                let is_lasting = |test: &Test| {
                    is_outside(test.left)
                        && !matches!(test.right, Operand::Value(it) if !is_outside(it))
                };
                let is_innermost = !outer_loops.contains(own);
                numbers[own] = Some(shapes.len());
                shapes.push(Shape {
                    own,
                    preheader,
                    header: block,
                    latch,
                    back_edge: back_edge as usize,
                    blocks: Vec::new(),
                    tests: Vec::new(),
                    guards: guards(function, cfg, &dominators, preheader)
                        .filter(is_lasting)
                        .collect(),
                    results: Vec::new(),
                    is_innermost,
                    is_nested: loops.all[own].parent.is_some(),
                    is_simple: is_innermost && function.blocks[latch].end.exit == Exit::Branch,
                    has_call: false,
                    size: 0,
                });
            }
            let Some(shape) = numbers[own].map(|number| &mut shapes[number]) else { continue };
            let data = &function.blocks[block];
            shape.blocks.push(block);
            shape.size += data.end.edges.len().saturating_sub(1);
            for &value in &data.body {
                shape.size += size_of(function, value);
                shape.has_call |=
                    matches!(function.op(value), Op::Call(_)) && !cold.contains(block);
                shape.is_simple &= !matches!(function.op(value), Op::Alloca | Op::Asm(_));
            }
            let stays = |edge: &Edge| loops.contains(own, edge.block);
            let leaves = !data.end.edges.iter().all(stays);
            // A cycle with two ways in is no loop of its own, and shows as an edge that goes back.
            let has_cycle = block != shape.header && !cfg.incoming_by_direction(block).1.is_empty();
            shape.is_simple &=
                leaves == (block == shape.latch) && data.end.exit != Exit::Indirect && !has_cycle;
            if leaves && data.end.exit == Exit::Branch && dominators.dominates(block, shape.latch) {
                shape.tests.push((block, usize::from(stays(&data.end.edges[1]))));
            }
        }
        Nest { loops, homes, shapes }
    }

    /// Whether the loop computes `value`. Values that are newer than this nest count as outside.
    pub fn is_inside(&self, shape: &Shape, value: Value) -> bool {
        self.loops.contains(shape.own, self.homes[value])
    }

    pub fn home(&self, value: Value) -> Block {
        self.homes[value]
    }
}

fn guards(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    preheader: Block,
) -> impl Iterator<Item = Test> {
    let above = std::iter::successors(Some(preheader), |&block| Some(dominators.parent(block)));
    above.take(MAX_GUARD_DISTANCE).filter_map(|block| Test::on_entry(function, cfg, block))
}

impl Shape {
    /// What the header's parameters start with.
    pub fn entry_args<'a>(&self, function: &'a Function) -> &'a [Value] {
        &function.blocks[self.preheader].end.edges[0].args
    }

    /// What they get for the next round.
    pub fn next_args<'a>(&self, function: &'a Function) -> &'a [Value] {
        &function.blocks[self.latch].end.edges[self.back_edge].args
    }

    /// The way out of a simple loop.
    pub fn exit_edge<'a>(&self, function: &'a Function) -> &'a Edge {
        &function.blocks[self.latch].end.edges[1 - self.back_edge]
    }

    pub fn operations(&self, function: &Function) -> Vec<Value> {
        self.blocks.iter().flat_map(|&block| &function.blocks[block].body).copied().collect()
    }
}
