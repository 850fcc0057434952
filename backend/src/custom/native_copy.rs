//! Second copies of functions for patch mode, with ordinary code for their custom instructions.
//!
//! A stub costs two jumps, and has to live with the registers that its site leaves it. Where sites
//! are dense or in loops, that is most of the time. So the runtime points the whole function at a
//! copy that was compiled as in expand mode, unless a profile or a debugger has to see each site.

use std::sync::Mutex;

use iced_x86::Encoder;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use tdcc_ir::{Definition, Exit, Function, Linkage, Module, Op, Symbol, SymbolKind};

use super::{Mode, Rewriter, record};
use crate::Machine;
use crate::listing::{Item, Label, Listing};
use crate::optimize::{self, Settings};

/// A use in a loop counts as this many.
const LOOP_WEIGHT: usize = 16;
/// One use outside a loop does about as well with its stub.
const MIN_WEIGHT: usize = 2;
/// The copies have at most this share of a unit's operations, or else the minimum.
const BUDGET_PERCENT: usize = 15;
const MIN_BUDGET: usize = 10_000;

/// A short loop in a copy starts at one of these, so that its speed does not depend on where the
/// copy lands. No one place in a line is the best for all loops.
const CACHE_LINE: u32 = 64;

/// Functions as they were when expand mode would have expanded them. A copy starts from there, since
/// a loop that was shaped around a custom instruction may no longer be vectorised.
#[derive(Default)]
pub struct Drafts(Mutex<FxHashMap<Symbol, Function>>);

impl Drafts {
    /// Keeps a function if it has a custom instruction.
    pub fn keep(&self, machine: &Machine, function: &Function) {
        if has_uses(machine, function) {
            self.0.lock().expect("no thread panicked").insert(function.symbol, function.clone());
        }
    }
}

/// Adds the copies that pay most to `module`, and gives each original's.
pub fn add(
    machine: &Machine,
    module: &mut Module,
    drafts: Drafts,
    settings: &Settings,
) -> FxHashMap<Symbol, Symbol> {
    let weighed =
        module.functions.iter().map(|function| (function, weight(machine, module, function)));
    let mut candidates: Vec<_> = weighed.filter(|&(_, weight)| weight >= MIN_WEIGHT).collect();
    if candidates.is_empty() {
        return FxHashMap::default();
    }
    candidates.sort_by_cached_key(|&(function, weight)| size(function) / weight);
    let total: usize = module.functions.iter().map(size).sum();
    let mut budget = MIN_BUDGET.max(total * BUDGET_PERCENT / 100);
    candidates.retain(|&(function, _)| {
        budget.checked_sub(size(function)).map(|left| budget = left).is_some()
    });

    // A function whose instructions all came from AutoSelect has no draft.
    let mut drafts = drafts.0.into_inner().expect("no thread panicked");
    let start = |(it, _): (&Function, _)| drafts.remove(&it.symbol).unwrap_or_else(|| it.clone());
    let mut copies: Vec<Function> = candidates.into_iter().map(start).collect();
    let mut symbols = FxHashMap::default();
    for copy in &mut copies {
        let original = module.symbols[copy.symbol].clone();
        let stem = format!("{}.native", original.name);
        let symbol = module.define_local(&stem, SymbolKind::Function, Definition::Function);
        module.symbols[symbol].section = original.section;
        symbols.insert(std::mem::replace(&mut copy.symbol, symbol), symbol);
    }
    let rewriter = Rewriter::new(machine, module, Mode::Expand);
    copies.par_iter_mut().for_each(|copy| {
        rewriter.expand(copy);
        optimize::optimize_function(module, settings, copy);
    });
    module.functions.append(&mut copies);
    symbols
}

/// Gives an original its record, and a copy its alignment.
pub fn finish(copies: &FxHashMap<Symbol, Symbol>, listing: &mut Listing) {
    if let Some(&copy) = copies.get(&listing.symbol) {
        let start = listing.add_label();
        listing.items.insert(0, Item::Label(start));
        listing.items.push(record::native_copy(start, copy));
    } else if copies.values().any(|&copy| copy == listing.symbol) {
        for index in 0..listing.items.len() {
            if let [Item::Align(bytes), Item::Label(start), rest @ ..] = &mut listing.items[index..]
                && fits_cache_line(*start, rest)
            {
                *bytes = CACHE_LINE.max(*bytes);
            }
        }
    }
}

/// Whether the code from a loop's start jumps back to it within one cache line.
fn fits_cache_line(start: Label, code: &[Item]) -> bool {
    const SHORT_JUMP: usize = 2;
    let (mut encoder, mut bytes) = (Encoder::new(64), 0);
    let mut within = code.iter().take_while(|item| {
        bytes += match item {
            Item::Real(instruction, _) => encoder.encode(instruction, 0).unwrap_or(0),
            Item::Jump(..) => SHORT_JUMP,
            // Another loop starts, and that one runs more often.
            Item::Align(_) => return false,
            _ => 0,
        };
        bytes <= CACHE_LINE as usize
    });
    within.any(|item| matches!(*item, Item::Jump(_, target) if target == start))
}

fn size(function: &Function) -> usize {
    function.blocks.values().map(|block| block.body.len()).sum()
}

fn is_custom(machine: &Machine, op: Op) -> bool {
    matches!(op, Op::Intrinsic(id, _) if machine.isa().for_intrinsic(id).is_some())
}

fn has_uses(machine: &Machine, function: &Function) -> bool {
    function.target_operations().any(|value| is_custom(machine, function.op(value)))
}

/// How much a function's custom instructions are likely to run. Zero if it cannot have a copy.
fn weight(machine: &Machine, module: &Module, function: &Function) -> usize {
    let operations = |block| function.blocks[block].body.iter().map(|&value| function.op(value));
    if !has_uses(machine, function) {
        return 0;
    }
    // Labels whose addresses are taken, and those in assembly, can stand in one place only.
    let has_labels = function.blocks.iter().any(|(block, data)| {
        data.end.exit == Exit::Indirect
            || operations(block).any(|op| matches!(op, Op::Asm(asm) if asm.has_text()))
    });
    if has_labels || module.symbols[function.symbol].linkage == Linkage::InlineOnly {
        return 0;
    }

    // In this order, a loop's blocks lie between the two ends of an edge that leads back.
    let order = function.reverse_postorder();
    let positions: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let (mut loop_start, mut weight) = (usize::MAX, 0);
    for (position, &block) in order.iter().enumerate().rev() {
        let targets = function.blocks[block].end.edges.iter().map(|edge| positions[&edge.block]);
        loop_start = targets.fold(loop_start, usize::min);
        let uses = operations(block).filter(|&op| is_custom(machine, op)).count();
        weight += uses * if loop_start <= position { LOOP_WEIGHT } else { 1 };
    }
    weight
}
