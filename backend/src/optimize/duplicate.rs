//! Copies blocks within a function, for jump threading and loop rotation.
//!
//! A copied block's values get a second definition. Rather than mend SSA form here, the values that
//! other blocks use go through new slots, and [`promote`](super::promote) does the rest.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::edit::{Values, with_builder};
use super::promote;
use tdcc_ir::{Block, BlockData, Builder, Cfg, Function, Op, Value};

/// Runs `edit`, which may [`copy_block`] any of `originals` and lead edges to the copies.
pub fn with_copies(function: &mut Function, originals: &[Block], edit: impl FnOnce(&mut Function)) {
    let slot_count = function.slots.len();
    let mut homes = SecondaryMap::<Value, PackedOption<Block>>::new();
    for &block in originals {
        let data = &function.blocks[block];
        data.params.iter().chain(&data.body).for_each(|&value| homes[value] = block.into());
    }
    pass_through_slots(function, |value| homes[value].expand());
    edit(function);
    if function.slots.len() > slot_count {
        promote::run(function, &Cfg::new(function));
    }
}

/// Makes each value for which `home` gives its block reach the other blocks through a new slot.
pub fn pass_through_slots(function: &mut Function, home: impl Fn(Value) -> Option<Block>) {
    with_builder(function, |builder| isolate(builder, home));
}

fn isolate(builder: &mut Builder, home: impl Fn(Value) -> Option<Block>) {
    let mut addresses = FxHashMap::default();
    let mut stores = Vec::new();
    for block in builder.function.blocks.keys() {
        let is_foreign = |value: Value| home(value).is_some_and(|home| home != block);
        let mut uses_foreign = false;
        builder.function.for_each_use(block, |value| uses_foreign |= is_foreign(value));
        if !uses_foreign {
            continue;
        }
        builder.block = block;
        let mut reload = |builder: &mut Builder, value: Value| {
            if !is_foreign(value) {
                return value;
            }
            let ty = builder.ty(value);
            let address = *addresses.entry(value).or_insert_with(|| {
                let address = builder.temporary(ty.bytes(), ty.bytes());
                stores.push((value, address));
                address
            });
            builder.load(ty, address)
        };
        for value in std::mem::take(&mut builder.function.blocks[block].body) {
            for index in 0..builder.function.args(value).len() {
                let arg = reload(builder, builder.function.args(value)[index]);
                builder.function.args_mut(value)[index] = arg;
            }
            builder.function.blocks[block].body.push(value);
        }
        let mut end = std::mem::take(&mut builder.function.blocks[block].end);
        end.uses_mut().for_each(|used| *used = reload(builder, *used));
        builder.function.blocks[block].end = end;
    }
    for (value, address) in stores {
        builder.block = home(value).expect("only such values get a slot");
        builder.store(value, address);
    }
}

/// Adds a block that does what `block` does.
pub fn copy_block(function: &mut Function, block: Block) -> Block {
    let data = with_new_values(function, function.blocks[block].clone(), &mut FxHashMap::default());
    function.blocks.push(data)
}

/// Gives `data` values of its own. `copies` holds those of the blocks before it, and gains these.
pub fn with_new_values(
    function: &mut Function,
    mut data: BlockData,
    copies: &mut FxHashMap<Value, Value>,
) -> BlockData {
    for value in data.params.iter_mut().chain(&mut data.body) {
        let node = function.nodes[*value];
        let args: Values =
            function.args(*value).iter().map(|arg| *copies.get(arg).unwrap_or(arg)).collect();
        let copy = function.add_node(node.op, node.ty, &args, node.line);
        copies.insert(std::mem::replace(value, copy), copy);
    }
    data.end.uses_mut().for_each(|used| *used = *copies.get(used).unwrap_or(used));
    data
}

/// Whether `block` is worth copying, if that may cost `limit` instructions.
pub fn is_small(function: &Function, block: Block, limit: usize) -> bool {
    let body = &function.blocks[block].body;
    body.len() <= 3 * limit
        && body.iter().all(|&value| function.op(value) != Op::Alloca)
        && body.iter().map(|&value| super::analysis::size_of(function, value)).sum::<usize>()
            <= limit
}
