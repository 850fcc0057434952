//! Replaces calls, or intrinsics, with the bodies of functions.

use super::analysis::F80_BYTES;
use super::copy::Copier;
use super::edit::{Replacements, Values, jump, with_builder};
use tdcc_ir::{Block, Builder, Edge, Exit, Function, Op, Passing, Terminator, Value};

/// Asks `choose` about each call and intrinsic in `function`, given with its block, and puts the body
/// that it answers with in that node's place. The body's parameters and results must be the node's.
/// Returns whether anything changed.
pub fn inline_calls<'a>(
    function: &mut Function,
    mut choose: impl FnMut(&Function, Block, Value) -> Option<&'a Function>,
) -> bool {
    inline_nested(function, |caller, block, call| choose(caller, block?, call))
}

/// The same, but it goes on to ask about the calls in the bodies that it puts in, without a block.
pub fn inline_nested<'a>(
    function: &mut Function,
    mut choose: impl FnMut(&Function, Option<Block>, Value) -> Option<&'a Function>,
) -> bool {
    let mut replacements = Replacements::default();
    let (mut blocks, mut is_nested) = (function.reverse_postorder(), false);
    loop {
        let choose =
            |caller: &Function, block, call| choose(caller, (!is_nested).then_some(block), call);
        blocks = inline_in(function, &blocks, choose, &mut replacements);
        if blocks.is_empty() {
            replacements.apply(function);
            return is_nested;
        }
        is_nested = true;
    }
}

/// Gives the blocks that it copied in.
fn inline_in<'a>(
    function: &mut Function,
    blocks: &[Block],
    mut choose: impl FnMut(&Function, Block, Value) -> Option<&'a Function>,
    replacements: &mut Replacements,
) -> Vec<Block> {
    let (mut chosen, mut copied) = (Vec::new(), Vec::new());
    for &block in blocks {
        for &value in &function.blocks[block].body {
            if matches!(function.op(value), Op::Call(_) | Op::Intrinsic(..)) {
                chosen.extend(choose(function, block, value).map(|callee| (block, value, callee)));
            }
        }
    }
    if chosen.is_empty() {
        return copied;
    }
    with_builder(function, |builder| {
        for mut sites in chosen.chunk_by(|a, b| a.0 == b.0) {
            builder.block = sites[0].0;
            let data = &mut builder.function.blocks[builder.block];
            let (body, end) = (std::mem::take(&mut data.body), std::mem::take(&mut data.end));
            let mut body = body.into_iter().peekable();
            while let Some(value) = body.next() {
                let Some(&(.., callee)) = sites.first().filter(|site| site.1 == value) else {
                    builder.function.blocks[builder.block].body.push(value);
                    continue;
                };
                sites = &sites[1..];
                let results = splice(builder, value, callee, &mut copied);
                results.first().into_iter().for_each(|&first| replacements.insert(value, first));
                while let Some(Op::Result(index)) = body.peek().map(|&it| builder.function.op(it)) {
                    let old = body.next().expect("it was just seen");
                    replacements.insert(old, results[usize::from(index)]);
                }
            }
            builder.function.blocks[builder.block].end = end;
        }
    });
    copied
}

/// Appends what `call` does, moves on to the block after it, and gives its results.
fn splice(
    builder: &mut Builder,
    call: Value,
    callee: &Function,
    copied: &mut Vec<Block>,
) -> Values {
    let catching = match builder.function.op(call) {
        Op::Call(sig) if !builder.function.callees[sig].unwind_actions.is_empty() => {
            Some(super::unwinding::returning_exceptions(callee))
        }
        _ => None,
    };
    let callee = catching.as_ref().unwrap_or(callee);
    let skipped = usize::from(matches!(builder.function.op(call), Op::Call(_)));
    let mut args = Values::from_slice(&builder.function.args(call)[skipped..]);
    builder.line = builder.function.nodes[call].line;
    for (arg, param) in args.iter_mut().zip(&callee.signature.params) {
        if let Passing::Copy { size, align } = param.passing {
            let copy = builder.temporary(size, align);
            builder.copy(copy, std::mem::replace(arg, copy), size.into());
        }
    }
    // The copy has blocks of its own, so that a search for calls in it sees nothing twice.
    let start = builder.add_block();
    builder.jump(start);
    let function = &mut builder.function;
    let blocks = Copier::new(callee, &args, builder.line).copy_into(function, start);
    builder.block = function.add_block();
    for &block in &blocks {
        let end = &mut function.blocks[block].end;
        if end.exit == Exit::Return {
            *end = Terminator { line: end.line, ..jump(Edge::new(builder.block, &end.args)) };
        }
    }
    copied.extend(blocks);
    let results: Values =
        callee.returned_types().iter().map(|&ty| function.add_param(builder.block, ty)).collect();
    if let Some(&last) = callee.signature.f80_offsets().last() {
        builder.copy(args[args.len() - 1], results[0], last as u64 + u64::from(F80_BYTES));
        return Values::new();
    }
    results
}
