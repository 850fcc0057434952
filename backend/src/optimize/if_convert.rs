//! Turns a branch around a few cheap operations into `select`s.

use cranelift_entity::SecondaryMap;

use super::analysis::may_speculate;
use super::edit::{Values, take_edge};
use tdcc_ir::{Block, Cfg, Edge, Exit, Function, Op, Value};

/// The most operations that run on a path that did not need them.
const MAX_SPECULATED: usize = 2;
const MAX_SELECTS: usize = 2;

/// Which branches to convert.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// Those that choose one of the two values they compare. Threading would hide the minimum.
    Extremes,
    /// Those where it pays.
    Cheap,
}

/// Returns whether anything changed.
pub fn run(function: &mut Function, cfg: &Cfg, reach: Reach) -> bool {
    let mut incoming = function.block_map(0);
    cfg.order.iter().for_each(|&block| incoming[block] = cfg.incoming(block).len());
    let mut has_changed = false;
    for &block in cfg.order.iter().rev() {
        has_changed |= convert(function, block, &mut incoming, reach).is_some();
    }
    has_changed
}

/// The block of cheap operations that `edge` leads through, if there is one, and the edge after it.
fn arm<'a>(
    function: &'a Function,
    edge: &'a Edge,
    incoming: &SecondaryMap<Block, usize>,
) -> (Option<Block>, &'a Edge) {
    use Op::*;
    let data = &function.blocks[edge.block];
    let is_cheap = |op| {
        matches!(op, Add | Sub | And | Or | Xor | Shl | Srl | Sra | Zext | Sext | Trunc | Select)
            || matches!(op, Compare(_) | SMin | SMax | UMin | UMax)
    };
    if incoming[edge.block] == 1
        && data.params.is_empty()
        && data.end.exit == Exit::Jump
        && data.body.len() <= MAX_SPECULATED
        && data
            .body
            .iter()
            .all(|&value| may_speculate(function.op(value)) && is_cheap(function.op(value)))
    {
        (Some(edge.block), &data.end.edges[0])
    } else {
        (None, edge)
    }
}

fn convert(
    function: &mut Function,
    block: Block,
    incoming: &mut SecondaryMap<Block, usize>,
    reach: Reach,
) -> Option<()> {
    let end = &function.blocks[block].end;
    if end.exit != Exit::Branch || end.edges.iter().any(|edge| edge.cold) {
        return None;
    }
    let [(yes_arm, yes), (no_arm, no)] = [0, 1].map(|i| arm(function, &end.edges[i], incoming));
    let mut differing = yes.args.iter().zip(&no.args).filter(|(yes, no)| yes != no);
    if yes.block != no.block
        || differing.clone().count() > MAX_SELECTS
        || !differing.all(|(&yes, _)| function.ty(yes).is_int())
    {
        return None;
    }
    let is_extreme =
        |(&yes, &no): (&Value, &Value)| chooses_compared(function, end.args[0], [yes, no]);
    if reach == Reach::Extremes && !yes.args.iter().zip(&no.args).any(is_extreme) {
        return None;
    }
    let (condition, line, target) = (end.args[0], end.line, yes.block);
    let (mut args, others): (Values, Values) = (yes.args.clone(), no.args.clone());
    for arm in [yes_arm, no_arm].into_iter().flatten() {
        let moved = std::mem::take(&mut function.blocks[arm]);
        function.blocks[block].body.extend(moved.body);
    }
    for (arg, other) in args.iter_mut().zip(others).filter(|(arg, other)| *arg != other) {
        *arg = function.add_node(Op::Select, function.ty(other), &[condition, *arg, other], line);
        function.blocks[block].body.push(*arg);
    }
    incoming[target] -= 1;
    let end = &mut function.blocks[block].end;
    end.edges[0] = Edge::new(target, &args);
    take_edge(end, 0);
    Some(())
}

/// Whether `test` compares the two `choices`, perhaps at a narrower width.
fn chooses_compared(function: &Function, test: Value, choices: [Value; 2]) -> bool {
    let (Op::Compare(_), &[a, b]) = (function.op(test), function.args(test)) else { return false };
    let is = |choice: Value, compared: Value| {
        choice == compared
            || matches!(function.op(choice), Op::Zext | Op::Sext)
                && function.args(choice) == [compared]
    };
    is(choices[0], a) && is(choices[1], b) || is(choices[0], b) && is(choices[1], a)
}
