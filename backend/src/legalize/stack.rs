//! Moves of the stack pointer that a function's attributes ask for.

use tdcc_ir::{Builder, Cond, Edge, Op, Type, Value};

/// Rounds the stack pointer down. Rounding again changes nothing, so it is never put back.
pub(super) fn align_stack_pointer(b: &mut Builder, align: u32) {
    let top = b.push(Op::StackSave, Type::I64, &[]);
    let aligned = b.binary_const(Op::And, top, -i64::from(align));
    b.effect(Op::StackRestore, &[aligned]);
}

/// Makes each `alloca` take its memory a page at a time, and touch each page.
pub(super) fn probe_allocas(b: &mut Builder, page: u32) {
    for block in b.function.blocks.keys() {
        let is_alloca = |b: &Builder, value: Value| b.function.op(value) == Op::Alloca;
        if !b.function.blocks[block].body.iter().any(|&value| is_alloca(b, value)) {
            continue;
        }
        let data = &mut b.function.blocks[block];
        let (body, end) = (std::mem::take(&mut data.body), std::mem::take(&mut data.end));
        b.block = block;
        for value in body {
            if is_alloca(b, value) {
                b.line = b.function.nodes[value].line;
                b.function.args_mut(value)[0] = take_pages(b, b.function.args(value)[0], page);
            }
            b.function.blocks[b.block].body.push(value);
            if is_alloca(b, value) {
                touch_top(b);
            }
        }
        b.function.blocks[b.block].end = end;
    }
}

/// Takes the whole pages of `size`, and gives what is left. Successive `alloca`s are adjacent.
fn take_pages(b: &mut Builder, size: Value, page: u32) -> Value {
    let [test, step, done] = [(); 3].map(|()| b.add_block());
    let rest = b.function.add_param(test, Type::I64);
    // The frame's last, partial page has not been touched.
    touch_top(b);
    b.jump(Edge::new(test, &[size]));
    b.block = test;
    let is_long = b.compare_const(Cond::UGt, rest, page.into());
    b.branch(is_long, step, done);
    b.block = step;
    let page = b.constant(Type::I64, page.into());
    b.unary(Op::Alloca, page);
    touch_top(b);
    let less = b.binary(Op::Sub, rest, page);
    b.jump(Edge::new(test, &[less]));
    b.block = done;
    rest
}

fn touch_top(b: &mut Builder) {
    let top = b.push(Op::StackSave, Type::I64, &[]);
    b.push(Op::VolatileLoad, Type::I8, &[top]);
}
