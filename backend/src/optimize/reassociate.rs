//! Regroups a chain such as `a + b + c + d` so that the term that is ready last is added last.
//!
//! The other terms are then summed while the processor waits for that one. Only one term moves, so
//! only one more value is alive at a time.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::analysis::use_counts;
use super::edit::Values;
use crate::Machine;
use tdcc_ir::{Block, Cfg, Function, Op, Type, Value};

/// Shorter blocks have no chain that matters.
const MIN_OPERATIONS: usize = 6;
const MAX_LINKS: usize = 48;
/// What the last round of a loop has left in a parameter counts as this late, in cycles.
const CARRIED: u32 = 16;

pub fn run(machine: &Machine, function: &mut Function, cfg: &Cfg) {
    let is_link = |function: &Function, value: Value| {
        function.op(value).is_associative() && function.ty(value).is_int()
    };
    let has_chain = |function: &Function, block: Block| {
        let body = &function.blocks[block].body;
        let goes_on = |&value: &Value| {
            is_link(function, value)
                && function.args(value).iter().any(|&arg| function.op(arg) == function.op(value))
        };
        body.len() >= MIN_OPERATIONS && body.iter().filter(|it| goes_on(it)).count() > 1
    };
    let blocks: Vec<Block> =
        cfg.order.iter().copied().filter(|&block| has_chain(function, block)).collect();
    if blocks.is_empty() {
        return;
    }
    let [load_latency, product_latency] =
        [Op::Load, Op::Mul].map(|op| machine.operation_latency(op));
    let uses = use_counts(function, &cfg.order);
    // When each value of the current block is ready, and which user continues its chain.
    let (mut ready, mut user) =
        (SecondaryMap::<Value, u32>::new(), SecondaryMap::<Value, Option<Value>>::new());
    let mut is_here = SecondaryMap::<Value, Option<Block>>::new();
    let (mut added, mut dropped) = (SecondaryMap::<Value, Option<Value>>::new(), EntitySet::new());
    for block in blocks {
        let body = function.blocks[block].body.clone();
        for &(from, edge) in cfg.incoming_by_direction(block).1 {
            for (&param, &next) in function.blocks[block]
                .params
                .iter()
                .zip(&function.blocks[from].end.edges[edge as usize].args)
            {
                let is_counter = function.op(next) == Op::Add
                    && function.as_const(function.args(next)[1]).is_some();
                ready[param] = if is_counter { 0 } else { CARRIED };
            }
        }
        for &value in &body {
            is_here[value] = Some(block);
            for &arg in function.args(value).iter().filter(|_| is_link(function, value)) {
                if function.op(arg) == function.op(value)
                    && uses[arg] == 1
                    && is_here[arg] == Some(block)
                {
                    user[arg] = Some(value);
                }
            }
        }
        for &value in &body {
            let latency = match function.op(value) {
                Op::Load => load_latency,
                Op::Mul => product_latency,
                Op::Trunc | Op::Zext => 0,
                _ => 1,
            };
            ready[value] =
                function.args(value).iter().map(|&arg| ready[arg]).max().unwrap_or(0) + latency;
            if !is_link(function, value) || user[value].is_some() {
                continue;
            }
            // The links from here down to the latest term, each with the side that leads there.
            let mut path = Vec::<(Value, usize)>::new();
            let mut at = value;
            while path.len() < MAX_LINKS && (at == value || user[at].is_some()) {
                let side = usize::from(ready[function.args(at)[1]] > ready[function.args(at)[0]]);
                path.push((at, side));
                at = function.args(at)[side];
            }
            let others: Values =
                path.iter().rev().map(|&(link, side)| function.args(link)[1 - side]).collect();
            let rest =
                others[1..].iter().fold(ready[others[0]], |time, &it| time.max(ready[it]) + 1);
            let variables = others.iter().filter(|&&it| !function.op(it).is_constant()).count();
            if path.len() < 2
                || variables == 0
                || rest.max(ready[at]) + 1 >= ready[value]
                || is_offset(function, value)
            {
                continue;
            }
            // The lowest link goes, and a new last one adds the term. The others keep their places.
            let (op, ty, mut sum) = (function.op(value), function.ty(value), others[0]);
            for (&term, &(link, _)) in others.iter().zip(path.iter().rev()).skip(1) {
                let args = if function.op(sum).is_constant() { [term, sum] } else { [sum, term] };
                sum = if link == value {
                    function.add_node(op, ty, &args, function.nodes[link].line)
                } else {
                    function.rewrite(link, op, &args);
                    link
                };
            }
            function.rewrite(value, op, &[sum, at]);
            ready[value] = rest.max(ready[at]) + 1;
            added[value] = Some(sum);
            dropped.insert(path[path.len() - 1].0);
        }
        body.iter().chain(&function.blocks[block].params).for_each(|&value| ready[value] = 0);
        let kept = body.into_iter().filter(|&value| !dropped.contains(value));
        function.blocks[block].body =
            kept.flat_map(|value| added[value].into_iter().chain([value])).collect();
    }
}

/// An address mode takes a constant only from the outside of a sum.
fn is_offset(function: &Function, value: Value) -> bool {
    function.ty(value) == Type::I64 && function.as_const(function.args(value)[1]).is_some()
}
