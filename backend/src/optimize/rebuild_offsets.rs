//! Computes `pointer + constant` again in each block that uses it.
//!
//! Value numbering leaves one copy of a field's address, which would hold a register from its first
//! use to its last. The pointer is usually live anyway, and most users take the offset for free.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use tdcc_ir::{Block, Function, Op, Type, Value};

pub fn run(function: &mut Function, blocks: &[Block]) {
    let mut homes = SecondaryMap::<Value, Option<Block>>::new();
    homes.resize(function.nodes.len());
    for &block in blocks {
        for &value in &function.blocks[block].body {
            if let (Op::Add, &[_, offset]) = (function.op(value), function.args(value))
                && function.ty(value) == Type::I64
                && function.as_const(offset).is_some_and(|bytes| i32::try_from(bytes).is_ok())
            {
                homes[value] = Some(block);
            }
        }
    }
    // A sum that goes on as a block's argument is a step, and takes over its pointer's register.
    for edge in blocks.iter().flat_map(|&block| &function.blocks[block].end.edges) {
        edge.args.iter().for_each(|&arg| homes[arg] = None);
    }
    let mut copies = FxHashMap::default();
    let mut old_body = Vec::new();
    for &block in blocks {
        old_body.append(&mut function.blocks[block].body);
        for user in old_body.drain(..) {
            for index in 0..function.args(user).len() {
                let sum = function.args(user)[index];
                if homes[sum].is_some_and(|home| home != block) && is_cheap_for(function.op(user)) {
                    function.args_mut(user)[index] =
                        *copies.entry((sum, block)).or_insert_with(|| {
                            let args = [0, 1].map(|index| function.args(sum)[index]);
                            let copy = function.add_node(
                                Op::Add,
                                Type::I64,
                                &args,
                                function.nodes[user].line,
                            );
                            function.blocks[block].body.push(copy);
                            copy
                        });
                }
            }
            function.blocks[block].body.push(user);
        }
    }
}

/// Whether `user` folds the sum, or needs a copy of it in any case.
fn is_cheap_for(user: Op) -> bool {
    use Op::*;
    matches!(
        user,
        Load | Store | VolatileLoad | VolatileStore | Add | Call(_) | MemCopy | MemSet | MemMove
    )
}
