//! Calls that are the last thing a function does.

use super::analysis::direct_callee;
use super::edit::{Values, jump, with_builder};
use tdcc_ir::{Block, BlockData, Builder, Edge, Exit, Function, Op, Passing, Terminator, Value};

/// Whether a callee may be handed an address in this function's frame.
fn has_frame(function: &Function) -> bool {
    let mut operations = function.blocks.values().flat_map(|data| &data.body);
    !function.slots.is_empty()
        || function
            .signature
            .params
            .iter()
            .any(|param| matches!(param.passing, Passing::Copy { .. }))
        || operations
            .any(|&value| matches!(function.op(value), Op::Alloca | Op::FrameAddress | Op::VaStart))
}

/// What `data` returns, if it does or if it jumps to a block that does nothing else.
fn returned(function: &Function, data: &BlockData) -> Option<Values> {
    let (Exit::Jump, [edge]) = (&data.end.exit, &data.end.edges[..]) else {
        return (data.end.exit == Exit::Return).then(|| data.end.args.clone());
    };
    let target = &function.blocks[edge.block];
    let passed = |&value: &Value| {
        target.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at])
    };
    (target.end.exit == Exit::Return && target.body.is_empty())
        .then(|| target.end.args.iter().map(passed).collect())
}

/// Gives each such call a return of its own, so that the code generator can make it a jump.
/// Returns whether there was any.
pub fn copy_returns(function: &mut Function) -> bool {
    if has_frame(function) {
        return false;
    }
    let mut has_changed = false;
    for block in function.blocks.keys() {
        let data = &function.blocks[block];
        if let Some(&call) = data.body.last()
            && matches!(function.op(call), Op::Call(_))
            && let Some(args) = returned(function, data)
            && args.iter().all(|&value| value == call)
        {
            let line = data.end.line;
            function.blocks[block].end =
                Terminator { exit: Exit::Return, args, line, ..Terminator::default() };
            has_changed = true;
        }
    }
    has_changed
}

/// A block that returns the result of calling its own function, perhaps plus a value that it had
/// before the call.
struct Recursion {
    block: Block,
    call: Value,
    addend: Option<Value>,
}

/// Whether `value` calls its own function, in the way that the function expects.
pub fn is_recursion(function: &Function, value: Value) -> bool {
    direct_callee(function, value) == Some(function.symbol)
        && matches!(function.op(value), Op::Call(sig) if function.callees[sig] == function.signature)
}

fn find_recursion(function: &Function, block: Block) -> Option<Recursion> {
    let data = &function.blocks[block];
    let (call, addend) = match data.body[..] {
        [.., call, sum] if function.op(sum) == Op::Add => match *function.args(sum) {
            [a, b] if (a == call) != (b == call) => (call, Some(if a == call { b } else { a })),
            _ => return None,
        },
        [.., call] => (call, None),
        [] => return None,
    };
    let gives_result = || match returned(function, data)?[..] {
        [] => Some(addend.is_none()),
        [only] => Some(data.body.last() == Some(&only)),
        _ => None,
    };
    (is_recursion(function, call) && gives_result()?).then_some(Recursion { block, call, addend })
}

/// Turns such recursion into a loop. Returns whether there was any.
pub fn recursion_to_loop(function: &mut Function) -> bool {
    let found = |function: &Function| -> Vec<Recursion> {
        function.blocks.keys().filter_map(|block| find_recursion(function, block)).collect()
    };
    if function.signature.returns_f80 || found(function).is_empty() || has_frame(function) {
        return false;
    }
    let old_entry = std::mem::take(&mut function.blocks[Block::ENTRY]);
    for &param in &old_entry.params {
        function.add_param(Block::ENTRY, function.ty(param));
    }
    let start = function.blocks.push(old_entry);
    let recursions = found(function);
    with_builder(function, |builder| close_loop(builder, start, &recursions));
    true
}

/// The addends are summed on the way down, and each remaining return adds that total.
fn close_loop(builder: &mut Builder, start: Block, recursions: &[Recursion]) {
    let function = &mut builder.function;
    let total_type =
        recursions.iter().find_map(|each| each.addend).map(|addend| function.ty(addend));
    let total = total_type.map(|ty| function.add_param(start, ty));
    let mut first = Edge::new(start, &function.blocks[Block::ENTRY].params);
    first.args.extend(total_type.map(|ty| function.constant(ty, 0)));
    function.blocks[Block::ENTRY].end = jump(first);
    for &Recursion { block, call, addend } in recursions {
        let mut again = Edge::new(start, &builder.function.args(call)[1..]);
        let body = &mut builder.function.blocks[block].body;
        body.truncate(body.len() - 1 - usize::from(addend.is_some()));
        (builder.block, builder.line) = (block, builder.function.nodes[call].line);
        again
            .args
            .extend(total.map(|total| {
                addend.map_or(total, |addend| builder.binary(Op::Add, total, addend))
            }));
        builder.jump(again);
    }
    let Some(total) = total else { return };
    for block in builder.function.blocks.keys() {
        let end = &builder.function.blocks[block].end;
        if let (Exit::Return, &[result]) = (&end.exit, &end.args[..]) {
            (builder.block, builder.line) = (block, end.line);
            let sum = builder.binary(Op::Add, total, result);
            builder.ret(&[sum]);
        }
    }
}
