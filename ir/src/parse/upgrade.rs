//! Gives a function from an older version of the text form its old meaning.

use crate::{Builder, Function, Op, Type};

/// In version 1 a vector shift's count was a vector, whose bits were one number for all lanes.
pub fn from_version_1(function: Function) -> Function {
    let mut b = Builder::new(function);
    for block in b.function.blocks.keys() {
        b.block = block;
        for value in std::mem::take(&mut b.function.blocks[block].body) {
            if let (Op::Shl | Op::Srl | Op::Sra, &[_, count]) =
                (b.function.op(value), b.function.args(value))
                && b.ty(count).is_vector()
                && let Some(whole) = Type::int(b.ty(count).bits())
            {
                b.line = b.function.nodes[value].line;
                let number = b.bitcast(count, whole);
                b.function.args_mut(value)[1] = b.resize(number, b.ty(count).lane(), false);
            }
            b.function.blocks[block].body.push(value);
        }
    }
    b.function
}
