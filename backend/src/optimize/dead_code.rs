//! Removes operations and block parameters that nothing needs, and parameters that always get the
//! same value.

use cranelift_entity::SecondaryMap;

use super::analysis::{argument, param_places};
use super::edit::Replacements;
use tdcc_ir::{Block, Cfg, Effect, Function, Op, Value};

/// Each round sees through one more level of nested loops.
const MAX_PARAM_ROUNDS: usize = 4;

pub fn run(function: &mut Function, cfg: &Cfg) {
    replace_fixed_params(function, cfg);
    let live = find_live(function, cfg);
    for &block in &cfg.order {
        function.blocks[block].body.retain(|&value| live[value]);
        let params = &function.blocks[block].params;
        if block == Block::ENTRY || params.iter().all(|&param| live[param]) {
            continue;
        }
        let mut params = std::mem::take(&mut function.blocks[block].params);
        for &(from, index) in cfg.incoming(block) {
            let mut stays = params.iter().map(|&param| live[param]);
            let args = &mut function.blocks[from].end.edges[index as usize].args;
            args.retain(|_| stays.next() == Some(true));
        }
        params.retain(|&param| live[param]);
        function.blocks[block].params = params;
    }
}

fn replace_fixed_params(function: &mut Function, cfg: &Cfg) {
    let mut replacements = Replacements::default();
    for _ in 0..MAX_PARAM_ROUNDS {
        let mut has_changed = false;
        for &block in &cfg.order[1..] {
            for (index, &param) in function.blocks[block].params.iter().enumerate() {
                if replacements.get(param) != param {
                    continue;
                }
                let args = cfg.incoming(block).iter().map(|&edge| argument(function, edge, index));
                let mut others = args.map(|arg| replacements.get(arg)).filter(|&arg| arg != param);
                if let Some(first) = others.next()
                    && others.all(|other| other == first)
                {
                    replacements.insert(param, first);
                    has_changed = true;
                }
            }
        }
        if !has_changed {
            break;
        }
    }
    replacements.apply(function);
}

fn find_live(function: &Function, cfg: &Cfg) -> SecondaryMap<Value, bool> {
    let mut live = function.value_map(false);
    // Going backwards, a value is met after all its uses, except those of a loop's parameters.
    let mut pending = Vec::new();
    for &block in cfg.order.iter().rev() {
        let data = &function.blocks[block];
        data.end.args.iter().for_each(|&arg| live[arg] = true);
        for &value in data.body.iter().rev() {
            if live[value] || function.nodes[value].effect() == Effect::Writes {
                live[value] = true;
                function.args(value).iter().for_each(|&arg| live[arg] = true);
            }
        }
        let (forward, backward) = cfg.incoming_by_direction(block);
        for (index, &param) in data.params.iter().enumerate() {
            if live[param] {
                forward.iter().for_each(|&edge| live[argument(function, edge, index)] = true);
                pending.extend(backward.iter().map(|&edge| argument(function, edge, index)));
            }
        }
    }
    pending.retain(|&value| !live[value]);
    if pending.is_empty() {
        return live;
    }
    let places = param_places(function, &cfg.order);
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut live[value], true) {
            continue;
        }
        if function.op(value) == Op::Param {
            let (block, index) = places[value];
            let edges = cfg.incoming(block).iter();
            pending.extend(edges.map(|&edge| argument(function, edge, index as usize)));
        } else {
            pending.extend(function.args(value).iter().filter(|&&arg| !live[arg]));
        }
    }
    live
}
