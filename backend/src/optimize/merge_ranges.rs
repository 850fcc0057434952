//! Joins two branches that test one value against constants, as `c >= '0' && c <= '9'` does, into
//! one test of a range.

use super::analysis::Range;
use super::edit::with_builder;
use tdcc_ir::{Block, Builder, Cfg, Cond, Exit, Function, Op};

/// Returns whether anything changed.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    let mut has_changed = false;
    for &second in cfg.order.iter().rev() {
        if let [(first, onward)] = *cfg.incoming(second)
            && let Some((range, shared)) = joint_range(function, first, onward as usize, second)
        {
            with_builder(function, |builder| merge(builder, first, second, range, shared));
            has_changed = true;
        }
    }
    has_changed
}

/// The edge of `second` that `first` has too, and the values that take one of the two.
fn joint_range(
    function: &Function,
    first: Block,
    onward: usize,
    second: Block,
) -> Option<(Range, usize)> {
    let (above, below) = (&function.blocks[first].end, &function.blocks[second]);
    let only_tests = below.body.len() <= 2
        && below.body.iter().all(|&value| matches!(function.op(value), Op::Add | Op::Compare(_)));
    let are_branches = above.exit == Exit::Branch && below.end.exit == Exit::Branch;
    // An earlier merge may have given `first` other edges.
    if !are_branches
        || above.edges[onward].block != second
        || !only_tests
        || !below.params.is_empty()
    {
        return None;
    }
    let shared = below.end.edges.iter().position(|edge| *edge == above.edges[1 - onward])?;
    let early = Range::on_edge(function, above, 1 - onward)?;
    Some((early.union(Range::on_edge(function, &below.end, shared)?, function)?, shared))
}

fn merge(builder: &mut Builder, first: Block, second: Block, range: Range, shared: usize) {
    let below = std::mem::take(&mut builder.function.blocks[second]);
    builder.function.blocks[first].body.extend(below.body);
    (builder.block, builder.line) = (first, below.end.line);
    // The narrower side of the cut gives the smaller constants.
    let (start, count) = range.bounds();
    let (inside, start, count) = match builder.ty(range.value).signed(count) > 0 {
        true => (shared, start, count),
        false => (1 - shared, start.wrapping_add(count), count.wrapping_neg()),
    };
    let distance = builder.binary_const(Op::Add, range.value, start.wrapping_neg());
    let test =
        builder.compare_const(if inside == 0 { Cond::ULt } else { Cond::UGe }, distance, count);
    builder.end(Exit::Branch, &[test], below.end.edges);
}
