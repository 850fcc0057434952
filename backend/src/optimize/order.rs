//! The order in which the passes run on a function.

use super::passes::*;
use super::{Step, copy, questions};

/// One threaded jump often uncovers the next.
const MAX_BRANCH_ROUNDS: usize = 3;
/// A loop is unrolled only after those inside it.
const MAX_UNROLLED_LEVELS: usize = 3;

impl Runner<'_> {
    /// Before inlining: from a front end's code to a size that says what the function costs.
    pub fn prepare(&mut self) {
        self.run(&LONG_JUMPS);
        self.run(&CONTROL_FLOW);
        self.slots_to_values();
        self.tidy();
    }

    pub fn tidy(&mut self) {
        self.simplify(&SIMPLIFY);
        // A slot's address may have been held in a variable, or passed to a function that is now inlined.
        if self.slots_to_values() {
            self.simplify(&SIMPLIFY);
        }
        for _ in 0..MAX_BRANCH_ROUNDS {
            // Threading comes last: it would pull apart the arms of a minimum, and the two halves of a range.
            if !self.run_all(&[EXTREMES, MERGE_RANGES, THREAD_JUMPS]) {
                break;
            }
            self.simplify(&SIMPLIFY);
        }
        self.compact();
    }

    /// Right after inlining, so that what only a wrong answer would call is removed as unused.
    pub fn answer_questions(&mut self) {
        for pass in [OBJECT_SIZE, IS_CONSTANT] {
            if questions::has_any(self.function) {
                self.run(&pass);
                self.tidy();
            }
        }
    }

    /// After inlining: the changes that would hide a function's meaning from the passes before.
    pub fn finish(&mut self) {
        let settings = self.context.settings;
        self.form_selects();
        self.step(settings.step);
        if !settings.for_size {
            self.run(&ROTATE_LOOPS);
        }
        self.run(&DEAD_STORES);
        self.simplify(&SIMPLIFY_LATE);
        if self.run(&HOIST) {
            self.improve_loops();
            if settings.tuning.unrolls == Some(true) && self.run(&UNROLL_PARTLY) {
                self.simplify(&SIMPLIFY_LATE);
            }
        }
        if !settings.tuning.no_block_vectors && !self.function.attributes.no_vector_registers {
            self.run(&PACK_NEIGHBOURS);
        }
        self.run(&JOIN_STORES);
        self.run(&REASSOCIATE);
        self.fit_to_selection();
        self.run(&CONTROL_FLOW);
        self.compact();
    }

    fn improve_loops(&mut self) {
        if self.context.settings.for_size {
            self.run(&WIDEN_COUNTERS);
            return;
        }
        self.unroll();
        if !self.run(&VECTORIZE_OR_REDUCE) {
            return;
        }
        self.run(&DEAD_CODE);
        // The new loops have yet to be reduced, and may now be short enough to unroll.
        if self.function.nodes.values().any(|node| node.ty.is_vector()) {
            self.simplify(&SIMPLIFY_LATE);
            self.run(&HOIST);
            self.unroll();
            self.run_all(&[WIDEN_COUNTERS, DEAD_CODE]);
        }
    }

    fn unroll(&mut self) {
        for _ in 0..MAX_UNROLLED_LEVELS {
            if self.context.settings.tuning.unrolls == Some(false) || !self.run(&UNROLL) {
                break;
            }
            self.run(&CONTROL_FLOW);
            self.simplify(&SIMPLIFY_LATE);
            if self.slots_to_values() {
                self.simplify(&SIMPLIFY_LATE);
            }
            self.run_all(&[DEAD_STORES, DEAD_CODE, HOIST]);
        }
    }

    /// All that is left to do where another optimiser has been before.
    pub fn finish_optimized(&mut self) {
        let settings = self.context.settings;
        self.answer_questions();
        self.step(settings.step);
        self.run(&SIMPLIFY_LATE);
        // Front ends, not the program, make the copies of a `long double` that are now unread.
        if self.function.nodes.values().any(|node| node.op.f80_operands().is_some()) {
            self.run(&DEAD_STORES);
        }
        self.run_all(&[JOIN_STORES, DEAD_CODE]);
        self.fit_to_selection();
    }

    /// Shapes the code for the selector, which sees one block at a time, and for the allocator.
    fn fit_to_selection(&mut self) {
        self.run_all(&[
            SPLIT_BRANCHES,
            WIDEN_PARAMS,
            WIDEN_LOADS,
            REBUILD_OFFSETS,
            SINK,
            SPILL_EARLY,
            TAIL_CALLS,
        ]);
    }

    pub fn form_selects(&mut self) {
        // A second round takes the branches around those of the first.
        for _ in 0..2 {
            if !self.run(&IF_CONVERT) {
                break;
            }
            self.simplify(&SIMPLIFY);
        }
    }

    fn slots_to_values(&mut self) -> bool {
        !self.function.slots.is_empty() && {
            self.run(&SPLIT_SLOTS);
            self.run(&PROMOTE)
        }
    }

    pub fn simplify(&mut self, rules: &Pass) {
        self.run(rules);
        self.run_all(&[DEAD_CODE, CONTROL_FLOW]);
    }

    pub fn compact(&mut self) {
        self.edit("compact", |function| {
            copy::compact(function);
            true
        });
    }

    fn step(&mut self, step: Option<Step>) {
        let module = self.context.module;
        if let Some(step) = step {
            self.edit("custom instructions", |function| step(module, function));
        }
    }

    fn run_all(&mut self, passes: &[Pass]) -> bool {
        passes.iter().fold(false, |has_changed, pass| self.run(pass) | has_changed)
    }
}
