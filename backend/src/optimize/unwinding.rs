//! Inlining at a call that catches. The callee's own calls must then catch in its place.

use tdcc_ir::{Builder, Edge, Exit, Function, Op, Signature, Type, Value, Values};

/// Whether `callee` can take the place of a call. Only cleanups compose without new actions.
pub fn can_inline(call: &Signature, callee: &Function) -> bool {
    let only_cleans_up =
        |it: &Signature| it.unwind_actions.iter().all(|&it| it == Signature::CLEANUP);
    call.unwind_actions.is_empty()
        || callee.callees.is_empty()
        || only_cleans_up(call) && callee.callees.values().all(only_cleans_up)
}

/// A function that does what `callee` does, but gives an exception as a catching call gives it.
pub fn returning_exceptions(callee: &Function) -> Function {
    let mut b = Builder::new(callee.clone());
    b.function.signature.results.extend(Signature::UNWIND_RESULTS);
    let types = b.function.signature.results.clone();
    let zeros: Values = types.iter().map(|&ty| b.function.constant_bits(ty, 0)).collect();
    let own = callee.signature.results.len();

    let unwound = b.add_block();
    let mut results = zeros.clone();
    results[own] = b.function.add_param(unwound, Type::I64);
    b.block = unwound;
    b.ret(&results);

    for (block, data) in &callee.blocks {
        b.block = block;
        b.function.blocks[block].body.clear();
        // A call's group ends with its last further result.
        for group in data.body.chunk_by(|_, &next| matches!(callee.op(next), Op::Result(_))) {
            b.function.blocks[b.block].body.extend(group);
            if let Some(exception) = catch_at(&mut b, group[0]) {
                let next = b.add_block();
                b.branch(exception, Edge { cold: true, ..Edge::new(unwound, &[exception]) }, next);
                b.block = next;
            }
        }
        let mut end = data.end.clone();
        if end.exit == Exit::Return {
            end.args.extend_from_slice(&zeros[own..]);
        }
        b.function.blocks[b.block].end = end;
    }
    b.function
}

/// Makes a call catch, and gives its exception. One that catches already passes it on by a call.
fn catch_at(b: &mut Builder, node: Value) -> Option<Value> {
    let Op::Call(sig) = b.function.op(node) else { return None };
    let mut signature = b.function.callees[sig].clone();
    if !signature.unwind_actions.is_empty() {
        return None;
    }
    let index = signature.results.len() as u8;
    signature.catch(vec![Signature::CLEANUP]);
    b.function.nodes[node].ty = signature.results[0];
    b.function.nodes[node].op = Op::Call(b.function.callees.push(signature));
    Some(if index == 0 { node } else { b.push(Op::Result(index), Type::I64, &[node]) })
}
