//! Makes a function safe for a call that returns twice.
//!
//! The allocator does not see the second return, so it would reuse the spill slot of a value that
//! only that path needs. So a value that is defined before such a call and used after it gets its own slot.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use tdcc_ir::{Block, Builder, Cfg, Dominators, Function, Op, Value};

pub(super) fn keep_values_in_slots(function: Function) -> Function {
    let cfg = Cfg::new(&function);
    let later = function.reachable_from(function.blocks_that_resume(&cfg));
    let (dominators, mut earlier) = (Dominators::new(&function, &cfg), EntitySet::new());
    for mut block in function.blocks_that_resume(&cfg) {
        while earlier.insert(block) && block != Block::ENTRY {
            block = dominators.parent(block);
        }
    }
    let order = cfg.order;
    let mut b = Builder::new(function);

    // A stretch ends with its block, or inside a call that returns twice. Only the values of blocks
    // that dominate such a call note theirs.
    let mut stretch = 0;
    let mut defined_in: SecondaryMap<Value, Option<u32>> = SecondaryMap::new();
    let mut homes: SecondaryMap<Value, PackedOption<Value>> = SecondaryMap::new();
    let mut reload = |b: &mut Builder, value: Value, home: Option<u32>, stretch: u32| {
        let ty = b.ty(value);
        if home.is_none_or(|home| home == stretch) || !later.contains(b.block) {
            return value;
        }
        let home = homes[value].expand().unwrap_or_else(|| b.temporary(ty.bytes(), ty.bytes()));
        homes[value] = home.into();
        b.load(ty, home)
    };
    for &block in &order {
        b.block = block;
        stretch += 1;
        b.function.blocks[block]
            .params
            .iter()
            .for_each(|&param| defined_in[param] = earlier.contains(block).then_some(stretch));
        for value in std::mem::take(&mut b.function.blocks[block].body) {
            b.line = b.function.nodes[value].line;
            for index in 0..b.function.args(value).len() {
                let arg = b.function.args(value)[index];
                b.function.args_mut(value)[index] = reload(&mut b, arg, defined_in[arg], stretch);
            }
            stretch += u32::from(
                matches!(b.function.op(value), Op::Call(sig) if b.function.callees[sig].returns_twice),
            );
            defined_in[value] = earlier.contains(block).then_some(stretch);
            b.function.blocks[block].body.push(value);
        }
        let mut end = std::mem::take(&mut b.function.blocks[block].end);
        end.uses_mut().for_each(|arg| *arg = reload(&mut b, *arg, defined_in[*arg], stretch));
        b.function.blocks[block].end = end;
    }

    for block in order {
        b.block = block;
        let mut unsaved = b.function.blocks[block].params.clone();
        let body = std::mem::take(&mut b.function.blocks[block].body);
        for value in body.into_iter().map(Some).chain([None]) {
            if value.is_none_or(|value| !matches!(b.function.op(value), Op::Result(_))) {
                for (value, home) in
                    unsaved.drain(..).filter_map(|value| Some((value, homes[value].expand()?)))
                {
                    b.store(value, home);
                }
            }
            unsaved.extend(value);
            b.function.blocks[block].body.extend(value);
        }
    }
    b.function
}
