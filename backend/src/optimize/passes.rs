//! The table of passes, and what runs one on a function.

use super::if_convert::Reach;
use super::loops::Goal;
use super::simplify::Stage;
use super::*;
use crate::timing::time;
use tdcc_ir::{Cfg, Function};

/// A change to one function, which is right on any valid IR.
pub struct Pass {
    /// As `--passes` and `--time-passes` spell it.
    pub name: &'static str,
    run: fn(Context, &mut Function, &Cfg) -> Change,
}

/// How much of a function a pass may have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Nothing,
    /// Operations and arguments, but no edge's ends.
    Code,
    Graph,
}

use Change::{Code, Graph};

/// What a pass returns: whether it did anything, or nothing if it does not tell.
trait Outcome {
    fn at_most(self, change: Change) -> Change;
}

impl Outcome for bool {
    fn at_most(self, change: Change) -> Change {
        if self { change } else { Change::Nothing }
    }
}

impl Outcome for () {
    fn at_most(self, change: Change) -> Change {
        change
    }
}

macro_rules! passes {
    ($($constant:ident = $name:literal, $change:ident: |$($input:pat_param),*| $run:expr;)*) => {
        $(pub(super) const $constant: Pass = Pass { name: $name, run: |$($input),*| $run.at_most($change) };)*
        /// Every pass that works on one function.
        pub const PASSES: &[Pass] = &[$($constant),*];
    };
}

passes! {
    LONG_JUMPS = "long-jumps", Code: |_, f, cfg| long_jumps::run(f, cfg);
    SPLIT_SLOTS = "split-slots", Code: |_, f, _| split_slots::run(f);
    PROMOTE = "promote", Code: |_, f, cfg| promote::run(f, cfg);
    SIMPLIFY = "simplify", Graph: |c, f, cfg| simplify::run(c, f, cfg, Stage::Early);
    SIMPLIFY_LATE = "simplify-late", Graph: |c, f, cfg| simplify::run(c, f, cfg, Stage::Late);
    DEAD_CODE = "dead-code", Code: |_, f, cfg| dead_code::run(f, cfg);
    CONTROL_FLOW = "control-flow", Graph: |_, f, cfg| control_flow::run(f, cfg);
    EXTREMES = "extremes", Graph: |_, f, cfg| if_convert::run(f, cfg, Reach::Extremes);
    MERGE_RANGES = "merge-ranges", Graph: |_, f, cfg| merge_ranges::run(f, cfg);
    THREAD_JUMPS = "thread-jumps", Graph: |_, f, cfg| thread_jumps::run(f, cfg);
    TAIL_RECURSION = "tail-recursion", Graph: |_, f, _| tail_calls::recursion_to_loop(f);
    OBJECT_SIZE = "object-size", Code: |c, f, cfg| questions::answer_object_size(c, f, cfg);
    IS_CONSTANT = "is-constant", Code: |_, f, cfg| questions::answer_is_constant(f, cfg);
    IF_CONVERT = "if-convert", Graph: |_, f, cfg| if_convert::run(f, cfg, Reach::Cheap);
    ROTATE_LOOPS = "rotate-loops", Graph: |_, f, cfg| rotate_loops::run(f, cfg);
    DEAD_STORES = "dead-stores", Code: |c, f, cfg| dead_stores::run(c.module, f, cfg);
    HOIST = "hoist", Graph: |c, f, cfg| hoist::run(c.module, f, cfg);
    UNROLL = "unroll", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::Unroll);
    UNROLL_PARTLY = "unroll-partly", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::UnrollPartly);
    VECTORIZE = "vectorize", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::Vectorize);
    WIDEN_COUNTERS = "widen-counters", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::WidenCounters);
    REDUCE_STRENGTH = "reduce-strength", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::ReduceStrength);
    VECTORIZE_OR_REDUCE = "vectorize-or-reduce", Graph: |c, f, cfg| loops::run(c, f, cfg, Goal::Speed);
    JOIN_STORES = "join-stores", Code: |_, f, cfg| join_stores::run(f, &cfg.order);
    PACK_NEIGHBOURS = "pack-neighbours", Code: |c, f, cfg| vectorize::neighbours::run(c, f, cfg);
    REASSOCIATE = "reassociate", Code: |c, f, cfg| reassociate::run(c.settings.machine, f, cfg);
    SPLIT_BRANCHES = "split-branches", Graph: |_, f, cfg| split_branches::run(f, &cfg.order);
    WIDEN_PARAMS = "widen-params", Code: |_, f, cfg| widen_params::run(f, cfg);
    WIDEN_LOADS = "widen-loads", Code: |_, f, cfg| widen_loads::run(f, &cfg.order);
    REBUILD_OFFSETS = "rebuild-offsets", Code: |_, f, cfg| rebuild_offsets::run(f, &cfg.order);
    SINK = "sink", Code: |_, f, cfg| sink::run(f, cfg);
    TAIL_CALLS = "tail-calls", Graph: |_, f, _| tail_calls::copy_returns(f);
    SPILL_EARLY = "spill-early", Code: |_, f, cfg| spill_early::run(f, cfg);
}

/// One function on its way through the passes, which share its graph until one changes it.
pub(super) struct Runner<'a> {
    pub context: Context<'a>,
    pub function: &'a mut Function,
    cfg: Option<Cfg>,
}

impl<'a> Runner<'a> {
    pub fn new(context: Context<'a>, function: &'a mut Function) -> Self {
        Runner { context, function, cfg: None }
    }

    /// Returns whether the pass may have changed anything.
    pub fn run(&mut self, pass: &Pass) -> bool {
        let Runner { context, cfg, .. } = self;
        let change = time(pass.name, || {
            let cfg = cfg.get_or_insert_with(|| Cfg::new(self.function));
            (pass.run)(*context, self.function, cfg)
        });
        self.check(pass.name, change)
    }

    /// Runs something that is not in the table, and that returns whether it changed the function.
    pub fn edit(&mut self, name: &'static str, edit: impl FnOnce(&mut Function) -> bool) -> bool {
        let has_changed = time(name, || edit(self.function));
        self.check(name, has_changed.at_most(Graph))
    }

    /// In a debug build, this verifies what a pass leaves.
    fn check(&mut self, name: &str, change: Change) -> bool {
        if change == Graph {
            self.cfg = None;
        }
        self.function.regroup_results();
        if cfg!(debug_assertions)
            && let Err(error) = tdcc_ir::verify_function(self.context.module, self.function)
        {
            panic!("after the pass `{name}`:\n{error}");
        }
        change != Change::Nothing
    }
}
