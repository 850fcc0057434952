//! Passes a `char` or a `short` from block to block in its extended form.
//!
//! Otherwise a variable that a loop loads in one round would be extended again in the next, although
//! the load does that for free.

use cranelift_entity::SecondaryMap;

use super::analysis::argument;
use super::edit::Replacements;
use tdcc_ir::{Cfg, Function, Op, Type, Value};

pub fn run(function: &mut Function, cfg: &Cfg) {
    let headers = || {
        cfg.order.iter().copied().filter(|&block| !cfg.incoming_by_direction(block).1.is_empty())
    };
    if headers()
        .all(|block| function.blocks[block].params.iter().all(|&it| function.ty(it) >= Type::I32))
    {
        return;
    }
    let mut extensions = SecondaryMap::<Value, Option<Op>>::new();
    let mut users = Vec::new();
    for &value in cfg.order.iter().flat_map(|&block| &function.blocks[block].body) {
        if let (op @ (Op::Zext | Op::Sext), &[narrow]) = (function.op(value), function.args(value))
            && function.ty(value) == Type::I32
            && *extensions[narrow].get_or_insert(op) == op
        {
            users.push((value, narrow));
        }
    }
    let mut wide = SecondaryMap::<Value, Option<Value>>::new();
    for block in headers() {
        for index in 0..function.blocks[block].params.len() {
            let param = function.blocks[block].params[index];
            let Some(extension) = extensions[param] else { continue };
            let is_free = |&edge: &_| {
                matches!(function.op(argument(function, edge, index)), Op::Load | Op::Const(_))
            };
            if !cfg.incoming_by_direction(block).1.iter().all(is_free) {
                continue;
            }
            for &(from, edge) in cfg.incoming(block) {
                let narrow = argument(function, (from, edge), index);
                let extended = match function.as_const(narrow) {
                    Some(bits) if extension == Op::Sext => function.constant(Type::I32, bits),
                    Some(bits) => {
                        function.constant(Type::I32, function.ty(narrow).unsigned(bits) as i64)
                    }
                    None => {
                        let line = function.blocks[from].end.line;
                        let extended = function.add_node(extension, Type::I32, &[narrow], line);
                        function.blocks[from].body.push(extended);
                        extended
                    }
                };
                function.blocks[from].end.edges[edge as usize].args[index] = extended;
            }
            let new = function.add_node(Op::Param, Type::I32, &[], Default::default());
            function.blocks[block].params[index] = new;
            function.rewrite(param, Op::Trunc, &[new]);
            function.blocks[block].body.insert(0, param);
            wide[param] = Some(new);
        }
    }
    let mut replacements = Replacements::default();
    users
        .into_iter()
        .filter_map(|(user, narrow)| Some((user, wide[narrow]?)))
        .for_each(|(user, new)| replacements.insert(user, new));
    replacements.apply(function);
}
