//! Removes operations and block parameters that nothing needs, and parameters that always get the
//! same value.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::edit::Replacements;
use tdcc_ir::{Block, Cfg, Effect, Function, Op, Value};

/// Each round sees through one more level of nested loops.
const MAX_PARAM_ROUNDS: usize = 4;

pub fn run(function: &mut Function, cfg: &Cfg) {
    replace_fixed_params(function, cfg);
    let live = find_live(function, cfg);
    for &block in &cfg.order {
        function.blocks[block].body.retain(|&value| live.contains(value));
        let params = &function.blocks[block].params;
        if block == Block::ENTRY || params.iter().all(|&param| live.contains(param)) {
            continue;
        }
        let mut params = std::mem::take(&mut function.blocks[block].params);
        for &(from, index) in cfg.incoming(block) {
            let mut stays = params.iter().map(|&param| live.contains(param));
            let args = &mut function.blocks[from].end.edges[index as usize].args;
            args.retain(|_| stays.next() == Some(true));
        }
        params.retain(|&param| live.contains(param));
        function.blocks[block].params = params;
    }
}

fn argument(function: &Function, (from, edge): (Block, u32), index: usize) -> Value {
    function.blocks[from].end.edges[edge as usize].args[index]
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

fn find_live(function: &Function, cfg: &Cfg) -> EntitySet<Value> {
    let mut live = EntitySet::with_capacity(function.nodes.len());
    let mut places = SecondaryMap::with_default((Block::ENTRY, 0));
    let mut pending = Vec::with_capacity(function.nodes.len());
    for &block in &cfg.order {
        let data = &function.blocks[block];
        data.params.iter().zip(0u32..).for_each(|(&param, index)| places[param] = (block, index));
        let has_effect = |&&value: &&Value| function.nodes[value].effect() == Effect::Writes;
        pending.extend(data.body.iter().filter(has_effect));
        pending.extend_from_slice(&data.end.args);
    }
    while let Some(value) = pending.pop() {
        if !live.insert(value) {
            continue;
        }
        if function.op(value) == Op::Param {
            let (block, index) = places[value];
            let edges = cfg.incoming(block).iter();
            pending.extend(edges.map(|&edge| argument(function, edge, index as usize)));
        } else {
            pending.extend(function.args(value).iter().filter(|&&arg| !live.contains(arg)));
        }
    }
    live
}
