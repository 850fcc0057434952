//! The passes that follow a loop's counters: unrolling, vectorising and strength reduction.
//!
//! They expect rotated loops whose invariant code is hoisted, and leave dead code behind.

mod count;
mod evolution;
mod linear;
mod rounds;
mod shape;
mod strength;
mod unroll;
mod versions;

pub use self::evolution::Evolution;
pub use self::linear::{Claims, Linear};
use self::rounds::Memory;
pub use self::rounds::Rounds;
use self::shape::Nest;
pub use self::shape::Shape;
pub use self::versions::Versions;
use super::analysis::{Aliases, Intervals};
use super::edit::add_preheaders;
use super::{Context, vectorize};
use tdcc_ir::{Block, Cfg, Exit, Function, Op, Value};

/// A loop with more instructions, or more values that go from round to round, is left as it is.
const MAX_SIZE: usize = 2000;
const MAX_PARAMS: usize = 64;

/// What to try on each loop.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Unroll it in full, unless it is better vectorised.
    Unroll,
    UnrollPartly,
    Vectorize,
    /// Reduce its addresses as far as that needs no second version of it.
    WidenCounters,
    /// The same, with a second version where that pays.
    ReduceStrength,
    /// Vectorise it, or else reduce its strength.
    Speed,
}

/// A quick look at a block, which spares most functions the analysis: it heads a loop with a counter.
fn is_promising(function: &Function, cfg: &Cfg, header: Block, goal: Goal) -> bool {
    let &[(latch, back_edge)] = cfg.incoming_by_direction(header).1 else { return false };
    let end = &function.blocks[latch].end;
    let is_step = |value: Value| matches!(function.op(value), Op::Add | Op::Sub);
    let is_fixed = |&limit: &Value| {
        let args = function.args(limit);
        function.op(limit).is_constant() || is_step(limit) && function.op(args[1]).is_constant()
    };
    let may_be_constant = || {
        end.exit == Exit::Branch
            && (!matches!(function.op(end.args[0]), Op::Compare(_))
                || is_fixed(&function.args(end.args[0])[1]))
    };
    end.edges[back_edge as usize].args.iter().any(|&next| is_step(next))
        && (goal != Goal::Unroll || may_be_constant())
}

/// Returns whether anything changed.
pub fn run(context: Context, function: &mut Function, cfg: &Cfg, goal: Goal) -> bool {
    if !cfg.order.iter().any(|&block| is_promising(function, cfg, block, goal)) {
        return false;
    }
    let fresh = add_preheaders(function, cfg).then(|| Cfg::new(function));
    let cfg = fresh.as_ref().unwrap_or(cfg);
    let nest = Nest::new(context.module, function, cfg);
    let has_vectors = !function.attributes.no_vector_registers;
    let may_vectorize = |shape: &Shape| {
        has_vectors
            && matches!(goal, Goal::Unroll | Goal::Vectorize | Goal::Speed)
            && (!context.settings.tuning.no_loop_vectors
                || context.settings.packed_records.is_some())
            && shape.is_simple
            && !shape.has_call
    };
    let aliases = nest
        .shapes
        .iter()
        .any(may_vectorize)
        .then(|| Aliases::new(context.module, function, &cfg.order));
    let (mut intervals, mut has_changed) = (Intervals::default(), false);
    for shape in &nest.shapes {
        let is_huge =
            shape.size > MAX_SIZE || function.blocks[shape.header].params.len() > MAX_PARAMS;
        if is_huge || goal == Goal::Unroll && !shape.is_simple {
            continue;
        }
        let aliases = aliases.as_ref().filter(|_| may_vectorize(shape));
        let plan = |rounds: &mut Rounds| vectorize::loops::plan(context, aliases?, rounds);
        let tries_vectors = aliases.is_some() && goal != Goal::Unroll;
        let memory = if tries_vectors { Memory::AssumedFixed } else { Memory::Changing };
        let mut rounds = Rounds::new(function, &nest, shape, &mut intervals, memory);
        if tries_vectors && let Some(plan) = plan(&mut rounds) {
            plan.remark_on_uses(context);
            vectorize::vector_loop::apply(&mut rounds, plan);
            has_changed = true;
            continue;
        }
        if rounds.has_assumed {
            rounds.discard();
            rounds = Rounds::new(function, &nest, shape, &mut intervals, Memory::Changing);
        }
        rounds.memory = Memory::Changing;
        let is_changed = match goal {
            Goal::Unroll => unroll::run(context, &mut rounds, |rounds| plan(rounds).is_some()),
            Goal::UnrollPartly => unroll::partly(&mut rounds),
            Goal::Vectorize => false,
            _ => strength::run(context, &mut rounds, goal != Goal::WidenCounters),
        };
        if !is_changed {
            rounds.discard();
        }
        has_changed |= is_changed;
    }
    if has_changed && goal != Goal::Unroll {
        strength::remove_copies(function);
    }
    has_changed || fresh.is_some()
}
