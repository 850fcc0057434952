//! The System V calling convention: seeded random signatures, called in both directions between
//! code from tdcc and code from gcc.

#[path = "generators/calls.rs"]
mod calls;
mod support;

use rayon::prelude::*;
use support::{LEVELS, Sandbox, TDCC, compiler::cc_is_gcc};

/// `TDCC_ABI_ROUNDS` makes it longer.
#[test]
fn calls_work_in_both_directions() {
    let rounds = std::env::var("TDCC_ABI_ROUNDS").map_or(2, |rounds| rounds.parse().unwrap());
    (0..rounds).into_par_iter().for_each(|seed| {
        let [header, callees, callers] = calls::program(seed, 60);
        let sandbox = Sandbox::with(&[
            ("types.h", &header),
            ("callees.c", &callees),
            ("callers.c", &callers),
        ]);
        // clang passes some of these types in its own way, so without gcc the levels check each other.
        let other = if cc_is_gcc() { "cc" } else { TDCC };
        sandbox.run(other, &["-w", "-c", "callees.c", "callers.c"]).success();
        for level in LEVELS {
            for [ours, theirs] in [["callees.c", "callers.o"], ["callers.c", "callees.o"]] {
                let outcome = sandbox.tdcc_and_run(&[level, ours, theirs]);
                let name = format!(" {}(", outcome.stdout.split(' ').next().unwrap());
                let failed = callees.lines().find(|line| line.contains(&name)).unwrap_or("");
                assert_eq!(
                    (outcome.status, &*outcome.stdout),
                    (0, "done\n"),
                    "seed {seed}: {ours} {level}\n{failed}\n{header}"
                );
            }
        }
    });
}
