//! Decides which calls to inline, and in what order.
//!
//! Callees are finished before their callers, so a decision sees a callee's final size. Functions
//! are grouped by their height in the call graph, and each group runs in parallel.
//!
//! A long chain of `always_inline` functions would be copied again at each link. So a link that will
//! itself vanish into its only caller leaves a large next link to that caller.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Context;
use super::analysis::{Loops, cold_blocks, direct_callee, size_of};
use super::passes::{CONTROL_FLOW, Runner, TAIL_RECURSION};
use super::splice::{inline_calls, inline_nested};
use super::tail_calls::is_recursion;
use super::unused_symbols::Mentions;
use crate::parallel::map_largest_first;
use tdcc_ir::{Block, Cfg, Dominators, Exit, Function, Inlining, Linkage, Op, Symbol, Value};

/// How much larger than its call a callee may be, in instructions.
const ALLOWANCE: usize = 12;
const ALLOWANCE_IN_LOOP: usize = 40;
const ALLOWANCE_IF_HINTED: usize = 70;
const ALLOWANCE_PER_CONSTANT: usize = 6;
/// For a function whose only use is one call, and which therefore disappears.
const ALLOWANCE_IF_ONLY_CALL: usize = 600;
const MAX_SIZE_TO_INLINE_ITSELF: usize = 24;
/// A link of a chain with more than this waits for the chain's end.
const MAX_SIZE_OF_LINK: usize = 40;
/// A caller may always grow to this size, and a larger one may double.
const ROOM: usize = 3000;
/// Even `always_inline` stops here: nesting it doubles the code at each level.
const HARD_LIMIT: usize = 200_000;
/// Slots are not shared, and a caller may be recursive, so its frame grows by at most this.
const MAX_FRAME_GROWTH: u64 = 512;

/// A finished function that may be inlined.
struct Callee {
    size: usize,
    frame: u64,
}

struct Inliner<'a> {
    context: Context<'a>,
    mentions: &'a Mentions,
    /// Indices into the module's functions.
    indices: SecondaryMap<Symbol, Option<usize>>,
    /// The functions that are called by name.
    called: EntitySet<Symbol>,
    finished: Vec<Option<(Function, Option<Callee>)>>,
}

pub fn run(context: Context, functions: Vec<Function>, mentions: &Mentions) -> Vec<Function> {
    let mut indices = SecondaryMap::new();
    functions.iter().enumerate().for_each(|(index, f)| indices[f.symbol] = Some(index));
    let heights = heights(&functions, &indices);
    let finished = functions.iter().map(|_| None).collect();
    let mut called = EntitySet::new();
    if functions.iter().any(|function| function.inlining == Inlining::Always) {
        for function in &functions {
            called.extend(operations(function).filter_map(|value| direct_callee(function, value)));
        }
    }
    let mut inliner = Inliner { context, mentions, indices, called, finished };
    let mut groups = Vec::<Vec<(usize, Function)>>::new();
    groups.resize_with(heights.iter().max().map_or(0, |top| top + 1), Vec::new);
    functions.into_iter().enumerate().for_each(|entry| groups[heights[entry.0]].push(entry));
    for group in groups {
        let finish = |(index, mut function)| {
            let mut runner = Runner::new(context, &mut function);
            if runner.edit("inline", |function| inliner.inline_into(function)) {
                runner.run(&CONTROL_FLOW);
                runner.tidy();
            }
            inliner.unwind_recursion(&mut runner);
            (index, inliner.as_callee(&function), function)
        };
        let done = map_largest_first(group, |(_, function)| function.nodes.len(), finish);
        for (index, callee, function) in done {
            inliner.finished[index] = Some((function, callee));
        }
    }
    inliner.finished.into_iter().flatten().map(|(function, _)| function).collect()
}

fn operations(function: &Function) -> impl Iterator<Item = Value> {
    function.blocks.values().flat_map(|data| &data.body).copied()
}

/// Each function's height above the leaves of the call graph. A call that closes a cycle is ignored.
fn heights(functions: &[Function], indices: &SecondaryMap<Symbol, Option<usize>>) -> Vec<usize> {
    let callees = |index: usize| {
        let function = &functions[index];
        operations(function).filter_map(|value| indices[direct_callee(function, value)?])
    };
    let (mut heights, mut seen) = (vec![None; functions.len()], vec![false; functions.len()]);
    let mut path = Vec::new();
    for root in 0..functions.len() {
        if !std::mem::replace(&mut seen[root], true) {
            path.push((root, callees(root)));
        }
        while let Some((index, rest)) = path.last_mut() {
            if let Some(next) = rest.find(|&next| !seen[next]) {
                seen[next] = true;
                path.push((next, callees(next)));
            } else {
                let below = callees(*index).filter_map(|callee| heights[callee]).max();
                heights[*index] = Some(below.map_or(0, |height: usize| height + 1));
                path.pop();
            }
        }
    }
    heights.into_iter().flatten().collect()
}

fn size(function: &Function) -> usize {
    let ends = function.blocks.values().map(|data| data.end.edges.len().saturating_sub(1));
    ends.chain(operations(function).map(|value| size_of(function, value))).sum()
}

impl Inliner<'_> {
    fn as_callee(&self, function: &Function) -> Option<Callee> {
        use Op::*;
        let needs_own_frame = |value| {
            matches!(function.op(value), VaStart | Alloca | StackSave | StackRestore | FrameAddress)
        };
        // As in gcc, a function that the source calls `inline` is the same in every library.
        let is_replaceable = match function.inlining {
            Inlining::Auto => !self.context.is_final(function.symbol),
            _ => self.context.module.symbols[function.symbol].linkage == Linkage::Weak,
        };
        let is_barred = function.inlining == Inlining::Never
            || is_replaceable
            || function.callees.values().any(|callee| callee.must_tail)
            || function.calls_returns_twice()
            || function.blocks.values().any(|data| data.end.exit == Exit::Indirect)
            || operations(function).any(needs_own_frame);
        let frame = function.slots.values().map(|slot| u64::from(slot.size)).sum();
        (!is_barred).then(|| Callee { size: size(function), frame })
    }

    /// Spares a function some of its calls of itself: by a loop, and if it is small by inlining.
    fn unwind_recursion(&self, runner: &mut Runner) {
        let function = &*runner.function;
        if !operations(function).any(|value| is_recursion(function, value))
            || !self.context.is_final(function.symbol)
            || function.calls_returns_twice()
        {
            return;
        }
        runner.run(&TAIL_RECURSION);
        let is_small =
            |callee: Callee| callee.size <= MAX_SIZE_TO_INLINE_ITSELF && callee.frame == 0;
        if self.as_callee(runner.function).is_some_and(is_small) && !self.context.settings.for_size
        {
            let body = runner.function.clone();
            runner.edit("inline", |function| {
                inline_calls(function, |caller, _, call| {
                    is_recursion(caller, call).then_some(&body)
                })
            });
        }
        runner.tidy();
    }

    /// Whether `function` is sure to be inlined at its one use, and then to disappear.
    fn is_link(&self, function: &Function) -> bool {
        let linkage = self.context.module.symbols[function.symbol].linkage;
        function.inlining == Inlining::Always
            && matches!(linkage, Linkage::Local | Linkage::InlineOnly)
            && self.mentions[function.symbol] == 1
            && self.called.contains(function.symbol)
    }

    /// The body that `call` would run, if it can take the call's place.
    fn callee(&self, caller: &Function, call: Value) -> Option<(&Function, &Callee)> {
        let (body, callee) = self.finished[self.indices[direct_callee(caller, call)?]?].as_ref()?;
        let Op::Call(sig) = caller.op(call) else { return None };
        let (expected, given) = (&body.signature, &caller.callees[sig]);
        let agrees = expected.params == given.params
            && expected.results == given.callee_results()
            && expected.f80_offsets() == given.f80_offsets()
            && (!given.returns_f80 || given.results.is_empty())
            && super::unwinding::can_inline(given, body)
            && (body.inlining == Inlining::Always || caller.attributes.can_hold(body.attributes));
        Some((body, callee.as_ref().filter(|_| agrees)?))
    }

    fn inline_into(&self, function: &mut Function) -> bool {
        let has_callee = operations(function).any(|value| self.callee(function, value).is_some());
        if !has_callee {
            return false;
        }
        let module = self.context.module;
        let cfg = Cfg::new(function);
        let loops = Loops::new(function, &cfg, &Dominators::new(function, &cfg));
        let cold = cold_blocks(module, function, &cfg);
        let (mut own_size, mut frame_growth) = (size(function), 0);
        let room = ROOM.max(2 * own_size);
        let is_link = self.is_link(function) && self.as_callee(function).is_some();
        inline_nested(function, |caller, block, call| {
            let (body, callee) = self.callee(caller, call)?;
            let is_put_off = is_link && (block.is_none() || callee.size > MAX_SIZE_OF_LINK);
            let is_skipped = if self.is_link(body) { is_put_off } else { block.is_none() };
            if is_skipped {
                return None;
            }
            let block = block.unwrap_or(Block::ENTRY);
            let symbol = &module.symbols[body.symbol];
            let args = &caller.args(call)[1..];
            let constants = args.iter().filter(|&&arg| caller.op(arg).is_constant()).count();
            let allowance = match body.inlining {
                _ if cold.contains(block) || symbol.cold => 0,
                _ if symbol.linkage == Linkage::Local && self.mentions[body.symbol] == 1 => {
                    ALLOWANCE_IF_ONLY_CALL
                }
                _ if self.context.settings.for_size => 0,
                Inlining::Hint => ALLOWANCE_IF_HINTED + constants * ALLOWANCE_PER_CONSTANT,
                _ if loops.of(block).is_some() => {
                    ALLOWANCE_IN_LOOP + constants * ALLOWANCE_PER_CONSTANT
                }
                _ => ALLOWANCE + constants * ALLOWANCE_PER_CONSTANT,
            };
            let growth = callee.size.saturating_sub(size_of(caller, call));
            let is_wanted = match body.inlining {
                Inlining::Always => own_size + growth <= HARD_LIMIT,
                _ => {
                    growth <= allowance
                        && (growth == 0 || own_size + growth <= room)
                        && frame_growth + callee.frame <= MAX_FRAME_GROWTH
                }
            };
            is_wanted.then(|| {
                own_size += growth;
                frame_growth += callee.frame;
                body
            })
        })
    }
}
