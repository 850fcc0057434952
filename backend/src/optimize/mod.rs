//! The optimiser, `-O2`. This file is the order of the passes; each pass has a file of its own.
//!
//! A pass sees one function and the module's symbols, so functions run in parallel and the result
//! does not depend on the number of threads. Every search is bounded, which keeps the time linear.

mod analysis;
mod control_flow;
mod copy;
mod dead_code;
mod dead_stores;
mod duplicate;
mod edit;
mod hoist;
mod if_convert;
mod inline;
mod layout;
mod merge_ranges;
mod promote;
mod rebuild_offsets;
mod rotate_loops;
mod simplify;
mod sink;
mod splice;
mod split_branches;
mod split_slots;
mod tail_calls;
mod thread_jumps;
mod unused_symbols;
mod unwinding;
mod widen_loads;

use rayon::prelude::*;

use self::if_convert::Reach;
pub use self::layout::block_order;
use self::simplify::Stage;
pub use self::splice::inline_calls;
use crate::timing::time;
use tdcc_ir::{Cfg, Function, Linkage, Module, Symbol, Visibility};

/// One threaded jump often uncovers the next.
const MAX_BRANCH_ROUNDS: usize = 3;

/// A pass from outside the optimiser. It returns whether it changed the function.
pub type Step<'a> = &'a (dyn Fn(&Module, &mut Function) -> bool + Sync);

/// What [`optimize`] aims for and may assume.
#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// The code may go into a shared library, where other definitions can replace its global ones.
    pub pic: bool,
    /// Make no change that trades size for speed.
    pub for_size: bool,
    /// Runs on each function after inlining, when it is in the form that [`simplify_function`] gives.
    pub early_step: Option<Step<'a>>,
    /// Runs after hoisting and the loop passes, right before the passes for the selector.
    pub late_step: Option<Step<'a>>,
}

/// What every pass may look at. The module's functions are taken out while they change.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    settings: &'a Settings<'a>,
}

impl Context<'_> {
    /// Whether the program is sure to use this module's definition of `symbol`.
    fn is_final(self, symbol: Symbol) -> bool {
        let data = &self.module.symbols[symbol];
        match data.linkage {
            Linkage::Local | Linkage::InlineOnly => true,
            Linkage::Global => !self.settings.pic || data.visibility != Visibility::Default,
            Linkage::Weak | Linkage::Common => false,
        }
    }

    fn step(self, step: Option<Step>, function: &mut Function) {
        if let Some(step) = step {
            self.pass("custom instructions", function, |f| step(self.module, f));
        }
    }

    /// Runs one pass, and in a debug build checks what it leaves.
    fn pass<T>(
        self,
        name: &'static str,
        function: &mut Function,
        run: impl FnOnce(&mut Function) -> T,
    ) -> T {
        let result = time(name, || run(function));
        function.regroup_results();
        if cfg!(debug_assertions)
            && let Err(error) = tdcc_ir::verify_function(self.module, function)
        {
            panic!("after the pass `{name}`:\n{error}");
        }
        result
    }
}

/// Optimises every function, and removes the local symbols that are left unused.
pub fn optimize(module: &mut Module, settings: &Settings) {
    let remove_unused =
        |module: &mut Module| time("unused symbols", || unused_symbols::run(module));
    let for_each_function = |module: &mut Module, passes: fn(Context, &mut Function)| {
        let mut functions = std::mem::take(&mut module.functions);
        functions.par_iter_mut().for_each(|f| passes(Context { module, settings }, f));
        module.functions = functions;
    };
    if module.is_optimized {
        return for_each_function(module, finish_optimized);
    }
    for_each_function(module, prepare);
    let mentions = remove_unused(module);
    let functions = std::mem::take(&mut module.functions);
    module.functions = inline::run(Context { module, settings }, functions, &mentions);
    remove_unused(module);
    for_each_function(module, finish);
}

/// Brings one function into the form in which [`Settings::early_step`] sees the program's own. It
/// need not be among `module`'s.
pub fn simplify_function(module: &Module, settings: &Settings, function: &mut Function) {
    let context = Context { module, settings };
    if !must_stay_as_written(function) {
        prepare(context, function);
        form_selects(context, function);
        copy::compact(function);
    }
}

/// Turns branches into `select`s even where that does not pay by itself.
pub(crate) fn remove_branches(module: &Module, settings: &Settings, function: &mut Function) {
    const MAX_ROUNDS: usize = 8;
    let context = Context { module, settings };
    for _ in 0..MAX_ROUNDS {
        if must_stay_as_written(function)
            || !if_convert::run(function, &Cfg::new(function), Reach::Eager)
        {
            break;
        }
        simplify(context, function, Stage::Early);
    }
}

/// After a long jump only memory can be trusted, and only if it was written where the source said.
fn must_stay_as_written(function: &Function) -> bool {
    function.calls_returns_twice()
}

/// Before inlining: from a front end's code to a size that says what the function costs.
fn prepare(context: Context, function: &mut Function) {
    if !must_stay_as_written(function) {
        context.pass("control flow", function, |f| control_flow::run(f, &Cfg::new(f)));
        slots_to_values(context, function);
        tidy(context, function);
    }
}

fn tidy(context: Context, function: &mut Function) {
    simplify(context, function, Stage::Early);
    // A slot's address may have been held in a variable, or passed to a function that is now inlined.
    if slots_to_values(context, function) {
        simplify(context, function, Stage::Early);
    }
    for _ in 0..MAX_BRANCH_ROUNDS {
        if !remove_tests(context, function) {
            break;
        }
        simplify(context, function, Stage::Early);
    }
    context.pass("compact", function, copy::compact);
}

/// Threading comes last: it would pull apart the arms of a minimum, and the two halves of a range.
fn remove_tests(context: Context, function: &mut Function) -> bool {
    let mut cfg = Cfg::new(function);
    let mut has_changed = false;
    let mut run = |name, pass: fn(&mut Function, &Cfg) -> bool| {
        if context.pass(name, function, |f| pass(f, &cfg)) {
            (cfg, has_changed) = (Cfg::new(function), true);
        }
    };
    run("if-convert", |function, cfg| if_convert::run(function, cfg, Reach::Extremes));
    run("merge ranges", merge_ranges::run);
    run("thread jumps", thread_jumps::run);
    has_changed
}

/// After inlining: the changes that would hide a function's meaning from the passes before.
fn finish(context: Context, function: &mut Function) {
    if must_stay_as_written(function) {
        context.step(context.settings.early_step, function);
        return context.step(context.settings.late_step, function);
    }
    form_selects(context, function);
    context.step(context.settings.early_step, function);
    if !context.settings.for_size {
        context.pass("rotate loops", function, rotate_loops::run);
    }
    context.pass("dead stores", function, |f| dead_stores::run(context.module, f));
    simplify(context, function, Stage::Late);
    context.pass("hoist", function, |f| hoist::run(context.module, f));
    context.step(context.settings.late_step, function);
    context.pass("split branches", function, split_branches::run);
    fit_to_selection(context, function);
    context.pass("control flow", function, |f| control_flow::run(f, &Cfg::new(f)));
    context.pass("compact", function, copy::compact);
}

/// All that is left to do where another optimiser has been before.
fn finish_optimized(context: Context, function: &mut Function) {
    context.step(context.settings.early_step, function);
    context.step(context.settings.late_step, function);
    if !must_stay_as_written(function) {
        let cfg = context.pass("simplify", function, |f| simplify::run(context, f, Stage::Late));
        // Front ends, not the program, make the copies of a `long double` that are now unread.
        if function.nodes.values().any(|node| node.op.f80_operands().is_some()) {
            context.pass("dead stores", function, |f| dead_stores::run(context.module, f));
        }
        context.pass("dead code", function, |f| dead_code::run(f, &cfg));
        context.pass("split branches", function, split_branches::run);
        fit_to_selection(context, function);
    }
}

/// Shapes the code for the selector, which sees one block at a time, and for the allocator.
fn fit_to_selection(context: Context, function: &mut Function) {
    let cfg = Cfg::new(function);
    context.pass("widen loads", function, |f| widen_loads::run(f, &cfg.order));
    context.pass("rebuild offsets", function, |f| rebuild_offsets::run(f, &cfg.order));
    context.pass("sink", function, |f| sink::run(f, &cfg));
    context.pass("tail calls", function, tail_calls::copy_returns);
}

fn form_selects(context: Context, function: &mut Function) {
    // A second round takes the branches around those of the first.
    for _ in 0..2 {
        if !context.pass("if-convert", function, |f| if_convert::run(f, &Cfg::new(f), Reach::Cheap))
        {
            break;
        }
        simplify(context, function, Stage::Early);
    }
}

fn slots_to_values(context: Context, function: &mut Function) -> bool {
    !function.slots.is_empty() && {
        context.pass("split slots", function, split_slots::run);
        context.pass("promote", function, promote::run)
    }
}

fn simplify(context: Context, function: &mut Function, stage: Stage) {
    let cfg = context.pass("simplify", function, |f| simplify::run(context, f, stage));
    context.pass("dead code", function, |f| dead_code::run(f, &cfg));
    context.pass("control flow", function, |f| control_flow::run(f, &cfg));
}
