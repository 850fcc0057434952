//! What each node costs in machine instructions, as the selector itself decides.
//!
//! A copy of the function is selected with each node's number in place of its source line. The
//! lines of the instructions then say which node they were made for.

use cranelift_entity::{EntityRef, SecondaryMap};
use regalloc2::{OperandConstraint, OperandKind};
use tdcc_ir::{Block, Function, Line, Module, Value};

use crate::codegen::Codegen;
use crate::selected::{Kind, Selected};

/// A line's file says what its number counts, from 1.
const NODES: u16 = 0;
const TERMINATORS: u16 = 1;

/// The cost of a function's parts.
#[derive(Default)]
pub struct Prices {
    /// Nothing for a node that its user's instruction computes too.
    pub nodes: SecondaryMap<Value, u32>,
    /// Without jumps, which depend on the layout.
    pub blocks: SecondaryMap<Block, u32>,
    /// How often each value is an argument.
    pub uses: SecondaryMap<Value, u32>,
}

impl Prices {
    /// None if the function cannot be selected, which the code generator will report.
    pub(crate) fn of(codegen: &Codegen, module: &Module, mut function: Function) -> Option<Prices> {
        let (mut prices, mut homes) = (Prices::default(), SecondaryMap::with_default(Block::ENTRY));
        function.line = Line::default();
        function.nodes.values_mut().for_each(|node| node.line = Line::default());
        for block in function.reverse_postorder() {
            let line = |file, index: usize| Line { file, number: index as u32 + 1 };
            function.blocks[block].end.line = line(TERMINATORS, block.index());
            function.blocks[block].end.uses().for_each(|arg| prices.uses[arg] += 1);
            for position in 0..function.blocks[block].body.len() {
                let value = function.blocks[block].body[position];
                function.nodes[value].line = line(NODES, value.index());
                function.args(value).iter().for_each(|&arg| prices.uses[arg] += 1);
                homes[value] = block;
            }
        }
        for_each_instruction(&codegen.select(module, function).ok()?, |line, cost| {
            match (line.file, line.number.checked_sub(1)) {
                (_, None) => {}
                (TERMINATORS, Some(block)) => prices.blocks[Block::from_u32(block)] += cost,
                (_, Some(value)) => {
                    prices.nodes[Value::from_u32(value)] += cost;
                    prices.blocks[homes[Value::from_u32(value)]] += cost;
                }
            }
        });
        Some(prices)
    }
}

/// An instruction that overwrites a value that is still needed costs the copy that saves it too.
fn for_each_instruction(selected: &Selected, mut count: impl FnMut(Line, u32)) {
    const UNUSED: u32 = u32::MAX;
    const SEVERAL: u32 = u32::MAX - 1;
    let mut used_in = vec![UNUSED; selected.vreg_count];
    for (block, index) in selected.blocks.iter().zip(0..) {
        let operands = selected.insts_of(block).iter().flat_map(|it| selected.operands_of(it));
        let uses = operands
            .filter(|it| it.kind() == OperandKind::Use && it.as_fixed_nonallocatable().is_none());
        for register in uses.map(|it| it.vreg()).chain(block.args.iter().copied()) {
            let place = &mut used_in[register.vreg()];
            *place = if *place == UNUSED || *place == index { index } else { SEVERAL };
        }
    }
    let mut is_live = vec![false; selected.vreg_count];
    for block in &selected.blocks {
        block.args.iter().for_each(|register| is_live[register.vreg()] = true);
        for inst in selected.insts_of(block).iter().rev() {
            let operands = selected.operands_of(inst);
            let copies = operands.iter().filter(|operand| {
                let OperandConstraint::Reuse(input) = operand.constraint() else { return false };
                let input = operands[input].vreg().vreg();
                is_live.get(input) == Some(&true) || used_in.get(input) == Some(&SEVERAL)
            });
            if !matches!(inst.kind, Kind::Entry | Kind::Copy | Kind::Jump | Kind::Unreachable) {
                count(inst.line, 1 + copies.count() as u32);
            }
            for operand in operands.iter().filter(|it| it.as_fixed_nonallocatable().is_none()) {
                is_live[operand.vreg().vreg()] = operand.kind() == OperandKind::Use;
            }
        }
    }
}
