//! Extends a narrow load once, where it is loaded.
//!
//! The processor extends as it loads, but the code generator can use that only if the extension is
//! the load's one use. Every other user then takes the low bits, which costs nothing.

use cranelift_entity::SecondaryMap;

use super::edit::Replacements;
use tdcc_ir::{Block, Function, Op, Type, Value};

pub fn run(function: &mut Function, blocks: &[Block]) {
    // A load that is extended both ways gets the extension that comes first.
    let mut extensions = SecondaryMap::<Value, Option<Op>>::new();
    let mut users = Vec::new();
    for &value in blocks.iter().flat_map(|&block| &function.blocks[block].body) {
        if let (op @ (Op::Zext | Op::Sext), &[load]) = (function.op(value), function.args(value))
            && function.op(load) == Op::Load
            && *extensions[load].get_or_insert(op) == op
        {
            users.push((value, load));
        }
    }
    if users.is_empty() {
        return;
    }
    let mut widths = SecondaryMap::with_default(Type::I32);
    users.iter().for_each(|&(user, load)| widths[load] = function.ty(user).max(widths[load]));

    let mut wide = SecondaryMap::<Value, Option<Value>>::new();
    for &block in blocks {
        let body = &function.blocks[block].body;
        if body.iter().all(|&value| extensions[value].is_none()) {
            continue;
        }
        for value in std::mem::take(&mut function.blocks[block].body) {
            if let Some(extension) = extensions[value] {
                let (node, address) = (function.nodes[value], function.args(value)[0]);
                let load = function.add_node(Op::Load, node.ty, &[address], node.line);
                let extended = function.add_node(extension, widths[value], &[load], node.line);
                function.blocks[block].body.extend([load, extended]);
                function.rewrite(value, Op::Trunc, &[extended]);
                wide[value] = Some(extended);
            }
            function.blocks[block].body.push(value);
        }
    }
    let mut replacements = Replacements::default();
    for (user, load) in users {
        let extended = wide[load].expect("the load stands in a block");
        if function.ty(user) == function.ty(extended) {
            replacements.insert(user, extended);
        } else {
            function.rewrite(user, Op::Trunc, &[extended]);
        }
    }
    replacements.apply(function);
}
