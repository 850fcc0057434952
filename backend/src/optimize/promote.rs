//! Turns slots that are only loaded and stored whole into SSA values.
//!
//! A block gets a parameter for a slot if it is in the iterated dominance frontier of the slot's
//! stores and the slot is live there. A walk of the dominator tree then renames the loads.
//!
//! Each parameter takes an argument on every edge to its block, so a thousand variables around a
//! switch of a thousand cases would take a million. Past a budget, such slots stay in memory.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::edit::Replacements;
use tdcc_ir::{Block, Cfg, Dominators, Function, Op, Slot, Type, Value};

/// A slot that is live along more edges than this is taken to be live everywhere. Dead code removal
/// then takes the parameters that it did not need.
const MAX_LIVE_EDGES: usize = 1024;
/// Frontiers grow with the square of the loop depth. Past this average size the slots stay in memory.
const MAX_FRONTIER: usize = 256;

/// The edges may gain this many arguments for each operation of the function, and some more.
const ARGUMENTS_PER_OPERATION: usize = 2;
const FREE_ARGUMENTS: usize = 8192;

type Blocks = SmallVec<[Block; 4]>;

#[derive(Clone, Default)]
struct Variable {
    /// That of its first access.
    ty: Option<Type>,
    stays_in_memory: bool,
    /// The blocks that store to it.
    writers: Blocks,
    /// The blocks that load it before they store to it.
    readers: Blocks,
    /// The blocks that need a parameter for it, and the number of edges to them.
    joins: Blocks,
    arguments: usize,
}

type Variables = SecondaryMap<Slot, Variable>;

/// Returns whether any slot was promoted.
pub fn run(function: &mut Function, cfg: &Cfg) -> bool {
    let mut variables = find_variables(function, cfg);
    variables.values_mut().filter(|v| v.stays_in_memory).for_each(|variable| variable.ty = None);
    if variables.values().all(|variable| variable.ty.is_none()) {
        return false;
    }
    let dominators = Dominators::new(function, cfg);
    let Some(frontiers) = frontiers(cfg, &dominators) else { return false };
    let operations: usize = cfg.order.iter().map(|&block| function.blocks[block].body.len()).sum();
    let budget = ARGUMENTS_PER_OPERATION * operations + FREE_ARGUMENTS;
    find_joins(function, cfg, &dominators, &frontiers, &mut variables, budget);
    keep_to_budget(&mut variables, budget);
    let mut params = SecondaryMap::<Block, SmallVec<[Slot; 4]>>::new();
    for (slot, variable) in variables.iter() {
        let Some(ty) = variable.ty else { continue };
        for &join in &variable.joins {
            function.add_param(join, ty);
            params[join].push(slot);
        }
    }
    rename(function, &dominators, &variables, &params);
    true
}

fn find_variables(function: &Function, cfg: &Cfg) -> Variables {
    let mut variables = Variables::with_capacity(function.slots.len());
    for &block in &cfg.order {
        let data = &function.blocks[block];
        for &value in &data.body {
            let args = function.args(value);
            for (index, &arg) in args.iter().enumerate() {
                let Op::Slot(slot, offset) = function.op(arg) else { continue };
                let variable = &mut variables[slot];
                let has_written = variable.writers.last() == Some(&block);
                let (ty, list) = match (function.op(value), index) {
                    (Op::Load, 0) => (function.ty(value), &mut variable.readers),
                    (Op::Store, 1) => (function.ty(args[0]), &mut variable.writers),
                    _ => (Type::Void, &mut variable.readers),
                };
                if !has_written && list.last() != Some(&block) {
                    list.push(block);
                }
                let first = *variable.ty.get_or_insert(ty);
                variable.stays_in_memory |=
                    offset != 0 || ty == Type::Void || ty.bits() != first.bits();
            }
        }
        for used in data.end.uses() {
            if let Op::Slot(slot, _) = function.op(used) {
                variables[slot].stays_in_memory = true;
            }
        }
    }
    variables
}

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Option<SecondaryMap<Block, Blocks>> {
    let mut room = MAX_FRONTIER * cfg.order.len();
    let mut frontiers = SecondaryMap::<Block, Blocks>::with_capacity(cfg.order.len());
    for &join in &cfg.order {
        for &(mut block, _) in cfg.incoming(join) {
            while block != dominators.parent(join) && frontiers[block].last() != Some(&join) {
                room = room.checked_sub(1)?;
                frontiers[block].push(join);
                block = dominators.parent(block);
            }
        }
    }
    Some(frontiers)
}

/// The last slot for which each fact held about a block, which spares clearing sets.
#[derive(Clone, Copy, Default)]
struct Marks {
    writes: PackedOption<Slot>,
    is_live: PackedOption<Slot>,
    is_in_frontier: PackedOption<Slot>,
}

/// Sets a mark, and says whether it is new.
fn mark(mark: &mut PackedOption<Slot>, slot: Slot) -> bool {
    std::mem::replace(mark, slot.into()) != slot.into()
}

fn find_joins(
    function: &Function,
    cfg: &Cfg,
    dominators: &Dominators,
    frontiers: &SecondaryMap<Block, Blocks>,
    variables: &mut Variables,
    budget: usize,
) {
    /// What one slot's search may take once the budget's steps are spent.
    const LAST_STEPS: usize = 32;
    let mut steps = 4 * budget;
    let mut marks = vec![Marks::default(); function.blocks.len()];
    let mut pending = Vec::new();
    for (slot, variable) in variables.iter_mut().filter(|entry| entry.1.ty.is_some()) {
        let is_set_once = matches!(variable.writers[..], [writer] if variable.readers.iter()
            .all(|&reader| reader != writer && dominators.dominates(writer, reader)));
        if is_set_once || variable.writers.iter().all(|&writer| frontiers[writer].is_empty()) {
            continue;
        }
        variable.writers.iter().for_each(|writer| marks[writer.index()].writes = slot.into());
        pending.extend_from_slice(&variable.readers);
        let mut edges = 0;
        while let Some(block) = pending.pop().filter(|_| edges <= MAX_LIVE_EDGES) {
            if mark(&mut marks[block.index()].is_live, slot) {
                edges += cfg.incoming(block).len();
                let sources =
                    cfg.incoming(block).iter().take(MAX_LIVE_EDGES).map(|&(from, _)| from);
                pending.extend(sources.filter(|from| marks[from.index()].writes != slot.into()));
            }
        }
        pending.clear();
        pending.extend_from_slice(&variable.writers);
        steps = steps.max(LAST_STEPS);
        while let Some(block) = pending.pop() {
            let Some(rest) = steps.checked_sub(frontiers[block].len()) else {
                variable.ty = None;
                pending.clear();
                break;
            };
            steps = rest;
            for &join in &frontiers[block] {
                let marks = &mut marks[join.index()];
                let is_live = edges > MAX_LIVE_EDGES || marks.is_live == slot.into();
                if is_live && mark(&mut marks.is_in_frontier, slot) {
                    variable.joins.push(join);
                    variable.arguments += cfg.incoming(join).len();
                    pending.push(join);
                }
            }
        }
    }
}

/// If the slots need too many arguments, keeps only those that need the fewest for each access.
fn keep_to_budget(variables: &mut Variables, budget: usize) {
    if variables.values().map(|variable| variable.arguments).sum::<usize>() <= budget {
        return;
    }
    let mut ranked: Vec<_> = variables.values_mut().filter(|it| it.ty.is_some()).collect();
    ranked.sort_by_key(|it| it.arguments / (it.readers.len() + it.writers.len()));
    // The pass runs several times, and so takes only a part.
    let mut spent = 0;
    for variable in ranked {
        spent += variable.arguments;
        variable.ty = variable.ty.filter(|_| spent <= budget / 4 || variable.arguments == 0);
    }
}

fn rename(
    function: &mut Function,
    dominators: &Dominators,
    variables: &Variables,
    params: &SecondaryMap<Block, SmallVec<[Slot; 4]>>,
) {
    let mut current = SecondaryMap::<Slot, PackedOption<Value>>::new();
    // Each store that is in force: its block, its slot and what the slot held before.
    let mut undo = Vec::<(Block, Slot, PackedOption<Value>)>::new();
    let mut replacements = Replacements::default();
    let variable_at = |function: &Function, address: Value| match function.op(address) {
        Op::Slot(slot, _) => variables[slot].ty.map(|ty| (slot, ty)),
        _ => None,
    };
    for &block in &dominators.preorder {
        while let Some((_, slot, old)) = undo.pop_if(|last| !dominators.dominates(last.0, block)) {
            current[slot] = old;
        }
        let own_params = function.blocks[block].params.iter().rev();
        for (&param, &slot) in own_params.zip(params[block].iter().rev()) {
            undo.push((block, slot, std::mem::replace(&mut current[slot], param.into())));
        }
        let mut body = std::mem::take(&mut function.blocks[block].body);
        // An access with another type of the same width stays, as a cast.
        body.retain(|&value| match (function.op(value), function.args(value)) {
            (Op::Load, &[from]) if let Some((slot, ty)) = variable_at(function, from) => {
                let held = current[slot].expand().unwrap_or_else(|| function.constant(ty, 0));
                let is_cast = function.ty(value) != ty;
                match is_cast {
                    true => function.rewrite(value, Op::Bitcast, &[held]),
                    false => replacements.insert(value, held),
                }
                is_cast
            }
            (Op::Store, &[stored, to]) if let Some((slot, ty)) = variable_at(function, to) => {
                let is_cast = function.ty(stored) != ty;
                if is_cast {
                    function.rewrite(value, Op::Bitcast, &[stored]);
                    function.nodes[value].ty = ty;
                }
                let held = if is_cast { value } else { stored };
                undo.push((block, slot, std::mem::replace(&mut current[slot], held.into())));
                is_cast
            }
            _ => true,
        });
        function.blocks[block].body = body;
        for index in 0..function.blocks[block].end.edges.len() {
            for &slot in &params[function.blocks[block].end.edges[index].block] {
                let ty = variables[slot].ty.expect("the slot is promoted");
                let held = current[slot].expand().unwrap_or_else(|| function.constant(ty, 0));
                function.blocks[block].end.edges[index].args.push(held);
            }
        }
    }
    replacements.apply(function);
}
