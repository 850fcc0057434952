//! Turns a branch on `a & b` or `a | b`, where both are comparisons, into two branches. LLVM joins
//! tests in this way, but two jumps cost less than bringing both results into registers.

use super::analysis::use_counts;
use tdcc_ir::{Block, Edge, Exit, Function, Op, Value};

/// How deep the tree of a condition may be.
const MAX_DEPTH: u32 = 4;

/// Returns whether anything may have changed.
pub fn run(function: &mut Function, order: &[Block]) -> bool {
    let mut pending = order.to_vec();
    pending.retain(|&block| {
        let end = &function.blocks[block].end;
        end.exit == Exit::Branch && is_joined_test(function, end.args[0], MAX_DEPTH)
    });
    if pending.is_empty() {
        return false;
    }
    let uses = use_counts(function, order);
    while let Some(block) = pending.pop() {
        let mut rest = function.blocks[block].end.clone();
        let (op, args) = (function.op(rest.args[0]), function.args(rest.args[0]));
        if !matches!(op, Op::And | Op::Or) || uses[rest.args[0]] > 1 {
            continue;
        }
        let (first, undecided) = (args[0], usize::from(op == Op::Or));
        rest.args[0] = args[1];
        let next = function.add_block();
        let end = &mut function.blocks[block].end;
        end.args[0] = first;
        end.edges[undecided] = Edge::from(next);
        function.blocks[next].end = rest;
        pending.extend([block, next]);
    }
    true
}

fn is_joined_test(function: &Function, value: Value, depth: u32) -> bool {
    let is_test = |&arg: &Value| {
        matches!(function.op(arg), Op::Compare(_) | Op::F80Greater | Op::F80GreaterEqual)
            || is_joined_test(function, arg, depth - 1)
    };
    depth > 0
        && matches!(function.op(value), Op::And | Op::Or)
        && function.args(value).iter().all(is_test)
}
