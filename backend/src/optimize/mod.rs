//! The optimiser, `-O2`. Each pass has a file of its own, `passes` lists them, and `order` runs them.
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
mod join_stores;
mod layout;
mod long_jumps;
mod loops;
mod merge_ranges;
mod order;
mod passes;
mod promote;
mod questions;
mod reassociate;
mod rebuild_offsets;
mod rotate_loops;
mod simplify;
mod sink;
mod spill_early;
mod splice;
mod split_branches;
mod split_slots;
mod tail_calls;
mod thread_jumps;
mod unused_symbols;
mod unwinding;
mod vectorize;
mod widen_loads;
mod widen_params;

pub(crate) use self::analysis::{AddressBase, Aliases, argument, may_speculate, split_address};
pub use self::layout::block_order;
use self::passes::Runner;
pub(crate) use self::questions::cautious_answer;
pub use self::splice::inline_calls;
pub use self::vectorize::records::{PackedArgument, PackedRecords, PackedUse, PackedUses};
use crate::Machine;
use crate::parallel::map_largest_first;
use crate::timing::time;
use tdcc_ir::{Cfg, Function, Linkage, Module, Symbol, Visibility};

/// A pass from outside the optimiser. It returns whether it changed the function.
pub type Step<'a> = &'a (dyn Fn(&Module, &mut Function) -> bool + Sync);

/// What the command line says about loops and vectors.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Tuning {
    /// Leave loops scalar, unless a packed custom instruction serves them.
    pub no_loop_vectors: bool,
    /// Leave neighbouring statements scalar.
    pub no_block_vectors: bool,
    /// Whether to unroll even loops whose count is not known, or none at all.
    pub unrolls: Option<bool>,
}

/// What [`optimize`] aims for and may assume.
#[derive(Clone, Copy)]
pub struct Settings<'a> {
    /// It tells what is cheap.
    pub machine: &'a Machine,
    /// The code may go into a shared library, where other definitions can replace its global ones.
    pub pic: bool,
    /// Make no change that trades size for speed.
    pub for_size: bool,
    /// Which changes to loops are wanted.
    pub tuning: Tuning,
    /// Runs on each function after inlining, when it is in the form that [`simplify_function`] gives.
    pub step: Option<Step<'a>>,
    /// The custom instructions that loops may be vectorised with.
    pub packed_records: Option<&'a dyn PackedRecords>,
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Settings {
            machine: Machine::builtin(),
            pic: false,
            for_size: false,
            tuning: Tuning::default(),
            step: None,
            packed_records: None,
        }
    }
}

/// What every pass may look at. The module's functions are taken out while they change.
#[derive(Clone, Copy)]
struct Context<'a> {
    module: &'a Module,
    settings: &'a Settings<'a>,
}

impl Settings<'_> {
    /// Whether the program is sure to use `module`'s definition of `symbol`.
    pub(crate) fn is_final(&self, module: &Module, symbol: Symbol) -> bool {
        let data = &module.symbols[symbol];
        match data.linkage {
            Linkage::Local | Linkage::InlineOnly => true,
            Linkage::Global => !self.pic || data.visibility != Visibility::Default,
            Linkage::Weak | Linkage::Common => false,
        }
    }
}

impl Context<'_> {
    fn is_final(self, symbol: Symbol) -> bool {
        self.settings.is_final(self.module, symbol)
    }
}

/// Optimises every function, and removes the local symbols that are left unused.
pub fn optimize(module: &mut Module, settings: &Settings) {
    if module.is_optimized {
        return for_each_function(module, settings, |runner| runner.finish_optimized());
    }
    for_each_function(module, settings, |runner| runner.prepare());
    inline_all(module, settings);
    for_each_function(module, settings, |runner| runner.finish());
}

/// The name of the one pass that works on a whole module.
const INLINE: &str = "inline";

/// The names that [`run_pass`] knows.
pub fn pass_names() -> impl Iterator<Item = &'static str> {
    passes::PASSES.iter().map(|pass| pass.name).chain([INLINE])
}

/// Runs the one of [`pass_names`] with this name, and nothing else.
pub fn run_pass(module: &mut Module, settings: &Settings, name: &str) {
    if name == INLINE {
        return inline_all(module, settings);
    }
    let pass = passes::PASSES.iter().find(|pass| pass.name == name).expect("it is a pass's name");
    for_each_function(module, settings, |runner| _ = runner.run(pass));
}

fn inline_all(module: &mut Module, settings: &Settings) {
    let remove_unused =
        |module: &mut Module| time("unused-symbols", || unused_symbols::run(module));
    let mentions = remove_unused(module);
    let functions = std::mem::take(&mut module.functions);
    module.functions = inline::run(Context { module, settings }, functions, &mentions);
    for_each_function(module, settings, |runner| runner.answer_questions());
    remove_unused(module);
}

fn for_each_function(module: &mut Module, settings: &Settings, run: impl Fn(&mut Runner) + Sync) {
    let mut functions = std::mem::take(&mut module.functions);
    let context = Context { module, settings };
    let work = |function: &mut Function| run(&mut Runner::new(context, function));
    map_largest_first(&mut functions, |function| function.nodes.len(), work);
    module.functions = functions;
}

/// Runs all passes but the inliner on one function. It need not be among `module`'s.
pub fn optimize_function(module: &Module, settings: &Settings, function: &mut Function) {
    let mut runner = Runner::new(Context { module, settings }, function);
    runner.prepare();
    runner.finish();
}

/// Brings one function into the form in which [`Settings::step`] sees the program's own. It
/// need not be among `module`'s.
pub fn simplify_function(module: &Module, settings: &Settings, function: &mut Function) {
    let mut runner = Runner::new(Context { module, settings }, function);
    runner.prepare();
    runner.form_selects();
    runner.compact();
}

/// Applies the last rules of simplification to one function.
pub(crate) fn simplify_late(module: &Module, settings: &Settings, function: &mut Function) {
    Runner::new(Context { module, settings }, function).simplify(&passes::SIMPLIFY_LATE);
}

/// Removes what nothing needs. Blocks keep their numbers.
pub(crate) fn remove_dead_code(function: &mut Function) {
    dead_code::run(function, &Cfg::new(function));
}
