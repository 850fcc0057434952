//! Keeps the register allocator's work in proportion to a function's size.
//!
//! That work grows with the number of blocks in which each value is live, summed over the values.
//! Where thousands of values cross thousands of blocks, the longest-lived ones go to the stack here.
//! They would end there anyway.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};

use super::analysis::homes;
use super::duplicate::pass_through_slots;
use tdcc_ir::{Block, Cfg, Function, Value};

/// With fewer blocks than this, no number of values matters.
const MIN_BLOCKS: usize = 128;
/// On average, this many values may be live along an edge. Real programs stay below half of it.
const LIVE_PER_EDGE: usize = 96;

pub fn run(function: &mut Function, cfg: &Cfg) {
    if cfg.order.len() < MIN_BLOCKS {
        return;
    }
    let homes = homes(function, &cfg.order);
    let mut uses = Vec::new();
    for &block in &cfg.order {
        function.for_each_use(block, |value| {
            if homes[value] != block && !function.op(value).is_constant() {
                uses.push((value, block));
            }
        });
    }
    // The sort is stable, so each value's last use stays last.
    uses.sort_by_key(|&(value, _)| value);
    let mut ranges: Vec<&[(Value, Block)]> = uses.chunk_by(|a, b| a.0 == b.0).collect();
    ranges.sort_by_cached_key(|uses| {
        let (value, last) = uses[uses.len() - 1];
        cfg.position(last).saturating_sub(cfg.position(homes[value])) as usize / uses.len()
    });

    let edges: usize = cfg.order.iter().map(|&block| cfg.incoming(block).len()).sum();
    let (mut spent, mut worthwhile) = (0, 0);
    let mut last_live = SecondaryMap::<Block, PackedOption<Value>>::new();
    let mut pending = Vec::new();
    for uses in &ranges {
        let value = uses[0].0;
        pending.extend(uses.iter().map(|&(_, block)| block));
        while let Some(block) = pending.pop() {
            if block != homes[value] && last_live[block] != value.into() {
                last_live[block] = value.into();
                pending.extend(cfg.incoming(block).iter().map(|&(from, _)| from));
                spent += cfg.incoming(block).len();
            }
        }
        // Once registers are this scarce, only a few long-lived values can keep one.
        worthwhile += usize::from(spent <= LIVE_PER_EDGE / 8 * edges);
        if spent > LIVE_PER_EDGE * edges {
            let mut spilled = EntitySet::new();
            spilled.extend(ranges[worthwhile..].iter().map(|uses| uses[0].0));
            return pass_through_slots(function, |value| {
                spilled.contains(value).then(|| homes[value])
            });
        }
    }
}
